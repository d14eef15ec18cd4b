"""Chooses each node's split. This is where `id3` and `brief` differ while a tree grows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from knowledge.arrays import Flags, Floats, Ints
from knowledge.induction import splits
from knowledge.induction.batch import Batch
from knowledge.induction.counting import Counter
from knowledge.induction.draft import Census
from knowledge.induction.splits import Routes, Splits
from knowledge.tables.table import Table
import os
P=lambda k,d: float(os.environ.get(k,d))

LEAST_BRANCH = P("LEAST",1)  # cases on either side of a `brief` split
ORDERS_TRIED = int(P("ORD",3))  # outcomes whose shares are used to order the values for grouping
QUESTION_BITS = P("QB",0.05)  # per case: what a split must gain to be worth a new question
LARGE_NODE = 200  # From this many cases on, a gain that chance could give is a reason to stop.
PATIENCE = 3  # Such splits are still tried this often in a row where no outcome dominates.
DOMINANT = 0.8

Mapper = Callable[[Callable[[list[int]], Splits], list[list[int]]], Iterator[Splits]]


class Choice(NamedTuple):
    """The splits of a batch. The routes' segments are its nodes."""

    attribute: Ints  # by node; -1 for a leaf
    routes: Routes
    is_idle: Flags


@dataclass(frozen=True)
class Chooser:
    table: Table
    counter: Counter
    usable: list[int]
    is_brief: bool
    map: Mapper = map

    def choose(self, batch: Batch, census: Census) -> Choice:
        blocks, found = self.candidates(batch, census)
        shape = (len(self.table.attributes), len(batch))
        gain, options = np.full(shape, -np.inf), np.zeros(shape)
        for block, each in zip(blocks, found, strict=True):
            gain[block] = each.gain.reshape(len(block), -1)
            options[block] = each.options.reshape(len(block), -1)
        score = self._brief_score(gain - options, batch, census) if self.is_brief else gain
        # Among equals, the leftmost column wins.
        best = np.argmax(score >= score.max(axis=0) - _tolerance(census), axis=0)
        nodes = np.arange(len(batch))
        goes_on = np.isfinite(score[best, nodes])
        is_idle = np.zeros(len(batch), bool)
        if self.is_brief:
            is_idle = self._is_chance((gain - options).max(axis=0), census)
            is_dominated = census.errors <= (1 - DOMINANT) * census.weight
            goes_on &= ~(is_idle & (is_dominated | (batch.idle >= PATIENCE)))
        attribute = np.where(goes_on, best, -1)
        return Choice(attribute, _routes_of(attribute, blocks, found), is_idle)

    def candidates(self, batch: Batch, census: Census) -> tuple[list[list[int]], list[Splits]]:
        """Return blocks of attributes, and each block's best splits."""
        weights, tolerance = batch.weights(self.table), _tolerance(census)
        least = LEAST_BRANCH * self.table.least_weight if self.is_brief else 0
        leaders = census.leaders(ORDERS_TRIED) if self.is_brief else None

        def split(block: list[int]) -> Splits:
            counts, segments = self.counter.count(block, batch, weights), len(block) * len(batch)
            if not len(counts.code):
                return splits.no_splits(segments)
            if self.table.attributes[block[0]].is_number:
                return splits.by_threshold(counts, segments, least, tolerance)
            if leaders is None:
                found = splits.by_value(counts, segments)
                found.gain[batch.asked[:, block].T.ravel()] = -np.inf
                return found
            return splits.by_groups(counts, segments, np.tile(leaders, len(block)), least, tolerance)

        blocks = list(self.counter.blocks(self.usable, batch))
        return blocks, list((self.map if len(batch.case) > 20_000 else map)(split, blocks))

    def _brief_score(self, gain: Floats, batch: Batch, census: Census) -> Floats:
        costs = np.array([attribute.cost for attribute in self.table.attributes])
        return gain - QUESTION_BITS * (costs[:, None] * ~batch.asked.T) * census.bits

    def _is_chance(self, gain: Floats, census: Census) -> Flags:
        """Whether a large node's best gain is within what the best of many useless splits gets."""
        chance = np.log2(len(self.usable) * 20) + census.outcomes - 1
        return (census.weight >= LARGE_NODE) & (gain < chance)


def _tolerance(census: Census) -> float:
    """Gains this close are equal. Running sums span the batch, so their rounding grows with it."""
    return 1e-11 * float(census.weight.sum())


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
