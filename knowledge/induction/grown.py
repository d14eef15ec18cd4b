"""A tree as the grower leaves it, before it is pruned and put in order."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knowledge.arrays import Flags, Floats, Ints, group_by
from knowledge.induction.counting import OutcomeCounts


class Branches(NamedTuple):
    """Some nodes, with the conditions that lead to them."""

    parent: Ints  # [node]; -1 for the root
    high: Floats  # [node]: under a number, the threshold or infinity
    value_node: Ints  # [entry]: under a choice, a (node, code) pair for each value that leads there
    value_code: Ints


@dataclass(frozen=True)
class GrownTree:
    """The arrays are [node], in the order that the nodes were made: parents before children."""

    branches: Branches
    depth: Ints
    attribute: Ints  # LEAF for a leaf
    is_new_question: Flags
    is_fixed: Flags  # the forks that were prescribed, which are never pruned
    outcomes: OutcomeCounts
    with_drawn: OutcomeCounts  # These count the cases that are no witnesses too. See `Batch`.

    @cached_property
    def by_depth(self) -> list[Ints]:
        """The nodes at each depth below the root."""
        return group_by(self.depth)[1:]

    def reachable(self, keeps: Flags) -> Flags:
        """Flag the nodes that remain if only the forks in `keeps` keep their children."""
        remains = np.ones(len(keeps), bool)
        for level in self.by_depth:
            above = self.branches.parent[level]
            remains[level] = remains[above] & keeps[above]
        return remains
