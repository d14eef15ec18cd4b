"""A tree as the grower leaves it, before it is pruned and put in order."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knowledge.arrays import (
    Flags,
    Floats,
    Ints,
    first_best,
    group_by,
    run_lengths,
    run_starts,
    tally,
)
from knowledge.induction.scoring import n_log_n


@dataclass(frozen=True)
class Census:
    """The cases of each outcome at each of some nodes, in order of node and outcome.

    Every node has at least one entry. What is derived from the counts allows for importance.
    """

    node: Ints
    outcome: Ints
    count: Floats
    importance: Floats

    @classmethod
    def of(cls, node: Ints, outcome: Ints, weights: Floats | None, importance: Floats) -> Census:
        outcomes = len(importance)
        keys, count = tally(node * outcomes + outcome, weights, (int(node.max()) + 1) * outcomes)
        return cls(keys // outcomes, keys % outcomes, count, importance)

    def with_nodes(self, kept: Flags) -> Census:
        mine = kept[self.node]
        node = (np.cumsum(kept) - 1)[self.node[mine]]
        return Census(node, self.outcome[mine], self.count[mine], self.importance)

    @cached_property
    def starts(self) -> Ints:
        return np.flatnonzero(run_starts(self.node))

    @cached_property
    def outcomes(self) -> Ints:
        """How many different outcomes each node has."""
        return run_lengths(self.starts, len(self.node))

    @cached_property
    def cases(self) -> Floats:
        return np.add.reduceat(self.count, self.starts)

    @cached_property
    def weight(self) -> Floats:
        return np.add.reduceat(self._weighted, self.starts)

    @cached_property
    def errors(self) -> Floats:
        return np.maximum(self.weight - self._weighted[self._leading], 0)

    @cached_property
    def bits(self) -> Floats:
        return n_log_n(self.weight) - np.add.reduceat(n_log_n(self._weighted), self.starts)

    @property
    def conclusion(self) -> Ints:
        return self.outcome[self._leading]

    @property
    def tied(self) -> Flags:
        enough = self._weighted[self._leading] - 1e-9 * self.weight
        is_level = self._weighted >= np.repeat(enough, self.outcomes)
        return np.add.reduceat(is_level, self.starts, dtype=np.intp) > 1

    def leaders(self, most: int) -> Ints:
        """Return each node's commonest outcomes, as [place, node]. The last one adds nothing."""
        order = np.lexsort((-np.round(self._weighted, 9), self.node))
        widest = int(self.outcomes.max())
        places = np.arange(min(most, widest) if widest > 2 else 1)[:, None]
        return self.outcome[order[self.starts + np.minimum(places, self.outcomes - 1)]]

    @cached_property
    def _weighted(self) -> Floats:
        return self.count * self.importance[self.outcome]

    @cached_property
    def _leading(self) -> Ints:
        return first_best(self._weighted, self.starts, 1e-9 * self.weight)


class Branches(NamedTuple):
    """New nodes, with the conditions that lead to them."""

    parent: Ints
    high: Floats  # under a number: the threshold, or infinity
    value_node: Ints  # under a choice: a (node, code) entry for each value that leads there
    value_code: Ints


@dataclass(frozen=True)
class Draft:
    """Nodes in the order they were made, so a parent comes before its children."""

    branches: Branches
    depth: Ints
    attribute: Ints  # -1 for a leaf
    is_new_question: Flags
    is_fixed: Flags  # the forks that ask for red flags, which are never pruned
    census: Census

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


class Ledger:
    """Collects a draft, batch by batch."""

    def __init__(self, importance: Floats) -> None:
        none = np.zeros(0, np.intp)
        self.nodes, self._importance = 0, importance
        self._branches = [Branches(np.array([-1]), np.array([np.inf]), none, none)]
        self._forks: list[tuple[Ints, Ints, Flags, bool]] = []
        self._counts: list[tuple[Ints, Ints, Floats]] = []
        self._depths: list[Ints] = []

    def add_nodes(self, census: Census, depth: int) -> None:
        self._counts.append((census.node + self.nodes, census.outcome, census.count))
        self._depths.append(np.full(len(census.starts), depth))
        self.nodes += len(census.starts)

    def add_forks(
        self, nodes: Ints, attribute: Ints, is_new: Flags, is_fixed: bool, branches: Branches
    ) -> None:
        self._forks.append((nodes, attribute, is_new, is_fixed))
        self._branches.append(branches)

    def draft(self) -> Draft:
        attribute = np.full(self.nodes, -1)
        is_new, is_fixed = np.zeros((2, self.nodes), bool)
        for nodes, *columns in self._forks:
            attribute[nodes], is_new[nodes], is_fixed[nodes] = columns
        node, outcome, count = map(np.concatenate, zip(*self._counts, strict=True))
        census = Census(node, outcome, count, self._importance)
        branches = Branches(*map(np.concatenate, zip(*self._branches, strict=True)))
        return Draft(branches, np.concatenate(self._depths), attribute, is_new, is_fixed, census)
