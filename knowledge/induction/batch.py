"""The nodes that are grown together, and the cases at each of them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from knowledge.arrays import Flags, Floats, Ints
from knowledge.tables.table import Table


@dataclass(frozen=True)
class Batch:
    """A case with a missing or `*` cell goes down several branches, so it can be in many pairs."""

    # One entry for each (case, node) pair.
    case: Ints
    node: Ints  # an index into the arrays below
    share: Floats | None  # the part of the case that came here; None while every case is whole

    # One entry for each node.
    ids: Ints  # its number in the draft
    asked: Flags  # [node, attribute]: whether a fork above it asks that
    idle: Ints  # how many splits in a row above it gained no more than chance would
    depth: int

    @classmethod
    def root(cls, table: Table) -> Batch:
        zero, asked = np.zeros(1, np.intp), np.zeros((1, len(table.attributes)), bool)
        return cls(np.arange(len(table)), np.zeros(len(table), np.intp), None, zero, asked, zero, 0)

    def __len__(self) -> int:
        return len(self.ids)

    def weights(self, table: Table) -> Floats | None:
        if table.weights is None:
            return self.share
        whole = table.weights.take(self.case)
        return whole if self.share is None else whole * self.share

    def with_pairs(self, pairs: Ints) -> Batch:
        share = None if self.share is None else self.share.take(pairs)
        return replace(self, case=self.case.take(pairs), node=self.node.take(pairs), share=share)

    def with_nodes(self, kept: Flags) -> Batch:
        if kept.all():
            return self
        batch = self.with_pairs(np.flatnonzero(kept.take(self.node)))
        node = (np.cumsum(kept) - 1).take(batch.node)
        return replace(
            batch, node=node, ids=self.ids[kept], asked=self.asked[kept], idle=self.idle[kept]
        )
