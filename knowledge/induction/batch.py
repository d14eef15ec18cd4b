"""The nodes that are grown together, and the cases at each of them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from knowledge.arrays import Flags, Floats, Ints, indexes
from knowledge.learned.tree import LEAF
from knowledge.tables.table import Records


@dataclass(frozen=True)
class Batch:
    """A case with a missing value goes down several branches, so it can be in many pairs."""

    # [pair]: an entry for each case at each node
    case: Ints
    node: Ints  # an index into the arrays below
    share: Floats | None  # the part of the case that came here; None while every case is whole

    # [node]
    ids: Ints  # its number in the grown tree
    parent: Ints  # its parent's number there
    last_asked: Ints  # its parent's attribute
    level: Ints  # its depth, once each run of tests on one attribute has become one node
    asked: Flags  # [node, attribute]: whether a fork above it asks that

    depth: int  # the number of forks above each of these nodes
    # [pair]: whether it lacked a value at a fork above, and has followed cases of its own outcome
    # since. Such a case is counted, but is no evidence for any split.
    is_drawn: Flags | None = None

    @classmethod
    def root(cls, table: Records) -> Batch:
        return cls(
            case=np.arange(len(table)),
            node=np.zeros(len(table), np.intp),
            share=None,
            ids=np.array([0]),
            parent=np.array([-1]),
            last_asked=np.array([LEAF]),
            level=np.array([0]),
            asked=np.zeros((1, len(table.attributes)), bool),
            depth=0,
        )

    def __len__(self) -> int:
        return len(self.ids)

    def weights(self, table: Records) -> Floats | None:
        """Return how many cases each pair stands for, or None if each is one."""
        if table.weights is None:
            return self.share
        whole = table.weights.take(self.case)
        return whole if self.share is None else whole * self.share

    def cells(self, table: Records, attribute: Ints) -> Ints:
        """Return each pair's code for its node's attribute."""
        places = (attribute * len(table)).take(self.node)
        places += self.case
        return table.codes.ravel().take(places)

    def with_pairs(self, kept: Flags) -> Batch:
        pairs = indexes(kept)
        share = None if self.share is None else self.share.take(pairs)
        is_drawn = None if self.is_drawn is None else self.is_drawn.take(pairs)
        case, node = self.case.take(pairs), self.node.take(pairs)
        return replace(self, case=case, node=node, share=share, is_drawn=is_drawn)

    @property
    def witnesses(self) -> Batch:
        """The cases that their outcomes did not steer here."""
        if self.is_drawn is None:
            return self
        return replace(self, is_drawn=None).with_pairs(~self.is_drawn)

    def with_nodes(self, kept: Flags) -> Batch:
        if kept.all():
            return self
        fewer = self.with_pairs(kept.take(self.node))
        return replace(
            fewer,
            node=(np.cumsum(kept) - 1).take(fewer.node),
            ids=self.ids[kept],
            parent=self.parent[kept],
            last_asked=self.last_asked[kept],
            level=self.level[kept],
            asked=self.asked[kept],
        )
