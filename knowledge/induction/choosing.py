"""Chooses each node's split. This is where `id3` and `brief` differ while a tree grows."""

from collections.abc import Sequence
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from knowledge.arrays import Flags, Floats, Ints
from knowledge.induction import splits
from knowledge.induction.batch import Batch
from knowledge.induction.counting import CaseCounter
from knowledge.induction.draft import Census
from knowledge.induction.splits import Routes, Splits
from knowledge.tables.table import Table

ORDERS_TRIED = 2  # the outcomes whose shares are used to order the values for grouping
RETEST_BITS = 2  # taken off a test of an attribute that is known, lest free splits chase noise
# These three only save time, by not growing what pruning would remove.
LARGE_NODE = 200  # From this many cases on, a gain that chance could give is a reason to stop,
DOMINANT = 0.8  # at once if an outcome has this share,
PATIENCE = 3  # and otherwise after this many such splits in a row.


class Settings(NamedTuple):
    is_brief: bool
    usable: list[int]  # the attributes that may be asked
    importance: Floats  # by outcome
    costs: Floats  # by attribute
    max_depth: int | None = None
    red_flags: Sequence[tuple[int, int]] = ()  # (attribute, code)


class Choice(NamedTuple):
    """The splits of a batch. The routes' segments are its nodes."""

    attribute: Ints  # by node; -1 for a leaf
    routes: Routes
    is_idle: Flags


class Chooser:
    def __init__(self, table: Table, settings: Settings, pool: Executor | None = None) -> None:
        self.table, self.settings, self.pool = table, settings, pool
        self.counter = CaseCounter(table, settings.importance)
        self.widths = np.array([len(levels) for levels in table.levels])

    def choose(self, batch: Batch, census: Census) -> Choice:
        blocks, found = self._splits(batch, census)
        score = _scores(blocks, found, (len(self.table.attributes), len(batch)))
        is_idle = goes_on = np.ones(len(batch), bool)
        if self.settings.is_brief:
            is_idle = self._is_chance(score.max(axis=0), census)
            is_dominated = census.errors <= (1 - DOMINANT) * census.weight
            goes_on = ~(is_idle & (is_dominated | (batch.idle >= PATIENCE)))
            score = self._per_question(score, batch.asked.T)
        top = score.max(axis=0)
        leftmost_best = np.argmax(score >= top - _tolerance(census), axis=0)
        attribute = np.where(goes_on & np.isfinite(top), leftmost_best, -1)
        return Choice(attribute, _routes_of(attribute, blocks, found), is_idle)

    def gains(self, batch: Batch, census: Census) -> Floats:
        """Return each attribute's score at each node, before questions are priced."""
        blocks, found = self._splits(batch, census)
        return _scores(blocks, found, (len(self.table.attributes), len(batch)))

    def _splits(self, batch: Batch, census: Census) -> tuple[list[list[int]], list[Splits]]:
        """Return blocks of attributes, and the best splits in each block."""
        blocks = list(self.counter.blocks(self.settings.usable, batch, len(census.node)))
        weights, tolerance = batch.weights(self.table), _tolerance(census)
        is_brief = self.settings.is_brief
        least = self.table.least_weight if is_brief else 0
        leaders = census.leaders(ORDERS_TRIED) if is_brief else None

        def split(block: list[int]) -> Splits:
            counts, segments = self.counter.count(block, batch, weights), len(block) * len(batch)
            is_number = self.table.attributes[block[0]].is_number
            if is_number and self.table.has_wildcards:  # `*` has no say in a threshold.
                counts = counts.take(np.flatnonzero(counts.code >= 0))
            if not len(counts.code):
                return splits.no_splits(segments)
            if is_number:
                return splits.by_threshold(counts, segments, least, tolerance, is_brief)
            if leaders is not None:
                return splits.by_groups(counts, np.tile(leaders, len(block)), least, tolerance)
            found = splits.by_value(counts, np.repeat(self.widths[block], len(batch)))
            found.gain[batch.asked[:, block].T.ravel()] = -np.inf  # `*` rows could split again.
            return found

        if self.pool and len(blocks) > 1 and len(batch.case) > 10_000:
            return blocks, list(self.pool.map(split, blocks))
        return blocks, list(map(split, blocks))

    def _per_question(self, score: Floats, asked: Flags) -> Floats:
        """Favour the attributes that are known: at cost 1, a new one must gain twice as much."""
        score = score - RETEST_BITS * asked
        divisor = 1 + self.settings.costs[:, None] * ~asked
        return np.where(score > 0, score / divisor, score)

    def _is_chance(self, score: Floats, census: Census) -> Flags:
        """Whether a large node's best score is within what the best useless attribute gets."""
        chance = np.log2(20 * len(self.settings.usable)) + census.outcomes - 1
        return np.where(census.weight >= LARGE_NODE, score < chance, False)


def one_value_apart(table: Table, batch: Batch, attribute: int, code: int) -> Choice | None:
    """Return the split of a single node into one value and the others, if it has both."""
    present = np.unique(table.codes[attribute, batch.case]).astype(np.intp)
    present = present[present >= 0]
    if code not in present or len(present) < 2:
        return None
    routes = Routes(np.zeros_like(present), present, (present != code).astype(np.intp))
    return Choice(np.array([attribute]), routes, np.zeros(1, bool))


def _tolerance(census: Census) -> float:
    """Gains this close are equal. Running sums span the batch, so their rounding grows with it."""
    return 1e-11 * float(census.weight.sum())


def _scores(blocks: list[list[int]], found: list[Splits], shape: tuple[int, int]) -> Floats:
    """Return, by attribute and node, the gain less the bits that it takes to name the split."""
    score = np.full(shape, -np.inf)
    for block, each in zip(blocks, found, strict=True):
        score[block] = (each.gain - each.naming_bits).reshape(len(block), -1)
    return score


def _routes_of(attribute: Ints, blocks: list[list[int]], found: list[Splits]) -> Routes:
    parts = [splits.no_splits(0).routes]
    for block, each in zip(blocks, found, strict=True):
        is_chosen = (np.array(block)[:, None] == attribute).ravel()
        if is_chosen.any():
            segment, code, branch = each.routes
            kept = np.flatnonzero(is_chosen.take(segment))
            parts.append(Routes(segment[kept] % len(attribute), code[kept], branch[kept]))
    node, code, branch = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(node, kind="stable")
    return Routes(node[order], code[order], branch[order])
