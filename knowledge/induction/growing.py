"""The one grower: count the cases, stop or choose a split, divide them, and go on below."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from knowledge import limits
from knowledge.arrays import Flags
from knowledge.errors import InputError
from knowledge.induction.batch import Batch
from knowledge.induction.choosing import Choice, Chooser, Settings, one_value_apart
from knowledge.induction.dividing import divide
from knowledge.induction.draft import Census, Draft, Ledger
from knowledge.induction.overlaps import settle_overlaps
from knowledge.progress import Progress
from knowledge.tables.table import Table

_BATCH_PAIRS = 600_000  # A larger batch is halved, so that its arrays stay in the cache.
_BATCH_SEGMENTS = 4_000_000
_WILDCARD_CELLS = 100_000_000  # to look at, since overlaps can multiply the rows without end


def grow(table: Table, settings: Settings, progress: Progress) -> Draft:
    grower = _Grower(table, settings)
    stack = grower.ask_red_flags()
    all_bits = sum(census.bits.sum() for _, census in stack) or 1
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        chooser = Chooser(table, settings, pool)
        while stack:
            progress(1 - sum(census.bits.sum() for _, census in stack) / all_bits)
            batch, census = stack.pop()
            goes_on = grower.goes_on(batch, census)
            if halves := grower.halves(batch, goes_on):
                stack += [(batch.with_nodes(half), census.with_nodes(half)) for half in halves]
            elif goes_on.any():
                batch, census = batch.with_nodes(goes_on), census.with_nodes(goes_on)
                choice = chooser.choose(batch, census)
                if (choice.attribute >= 0).any():
                    stack.append(grower.split(batch, choice))
    return grower.ledger.draft()


class _Grower:
    def __init__(self, table: Table, settings: Settings) -> None:
        self.table, self.settings, self.ledger = table, settings, Ledger(settings.importance)
        self.cells = 0

    def ask_red_flags(self) -> list[tuple[Batch, Census]]:
        """Begin the tree with a fork for each red flag, and return the nodes that are left."""
        batch, census = self._counted(Batch.root(self.table))
        flagged = []
        for attribute, code in self.settings.red_flags[: self.settings.max_depth]:
            if choice := one_value_apart(self.table, batch, attribute, code):
                batch, census = self.split(batch, choice, is_fixed=True)
                is_flag = np.array([True, False])
                flagged.append((batch.with_nodes(is_flag), census.with_nodes(is_flag)))
                batch, census = batch.with_nodes(~is_flag), census.with_nodes(~is_flag)
        return [*flagged, (batch, census)]

    def goes_on(self, batch: Batch, census: Census) -> Flags:
        """A node is finished when it has one outcome, but for parts of incomplete cases."""
        if batch.depth == self.settings.max_depth or not self.settings.usable:
            return np.zeros(len(batch), bool)
        if self.table.has_wildcards:
            return census.outcomes > 1
        strays = census.cases - np.maximum.reduceat(census.count, census.starts)
        return strays > 0.5 * self.table.least_weight

    def halves(self, batch: Batch, goes_on: Flags) -> tuple[Flags, Flags] | None:
        """Return the two halves of a batch that is too large."""
        nodes, attributes = int(goes_on.sum()), self.table.attributes
        widest = max(len(attributes), *(len(each.values) for each in attributes))
        if nodes < 2 or (len(batch.case) <= _BATCH_PAIRS and nodes * widest <= _BATCH_SEGMENTS):
            return None
        first = goes_on & (np.cumsum(goes_on) <= nodes // 2)
        return goes_on & ~first, first

    def split(self, batch: Batch, choice: Choice, is_fixed: bool = False) -> tuple[Batch, Census]:
        forks = np.flatnonzero(choice.attribute >= 0)
        attribute = choice.attribute[forks]
        children, branches = divide(self.table, batch, choice, self.ledger.nodes)
        is_new = ~batch.asked[forks, attribute]
        self.ledger.add_forks(batch.ids[forks], attribute, is_new, is_fixed, branches)
        return self._counted(children)

    def _counted(self, batch: Batch) -> tuple[Batch, Census]:
        table = self.table
        if table.has_wildcards:
            self.cells += len(batch.case) * len(table.attributes)
            if self.cells > _WILDCARD_CELLS:
                raise InputError(
                    f"{table.path}: Its * rows overlap in too many ways for one tree. "
                    "Name more of their cells, or give --max-depth."
                )
            batch = settle_overlaps(table, batch)
        outcome = table.outcome_codes.take(batch.case)
        census = Census.of(batch.node, outcome, batch.weights(table), self.settings.importance)
        self.ledger.add_nodes(census, batch.depth)
        if self.ledger.nodes > limits.NODES or batch.depth > limits.DEPTH:
            raise InputError(
                f"{table.path}: The tree would pass {limits.NODES:,} nodes or "
                f"{limits.DEPTH:,} levels. Give --method brief or --max-depth."
            )
        return batch, census
