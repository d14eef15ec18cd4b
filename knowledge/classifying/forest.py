"""A learned tree and its stand-ins, each made ready for the same cases when it is first needed."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from knowledge.arrays import Flags, Floats, Ints, distinct, indexes, ranges
from knowledge.classifying.routing import NOWHERE, Router
from knowledge.learned.tree import LEAF, UNDECIDED, LearnedTree
from knowledge.tables.table import Cases, row_keys

UNSURE = -1  # in place of a number of questions


class BulkTree(Router):
    """The arrays are [node]."""

    def __init__(self, tree: LearnedTree, cases: Cases) -> None:
        super().__init__(tree, cases)
        doubt = np.asarray(tree.arrays.doubt)
        self.is_decided: Flags = doubt != UNDECIDED
        # These labels are equal for the nodes that have the same `Prediction`, or `Decision`.
        self.predictions = row_keys(np.array([self.conclusion, doubt]))
        self.decisions = row_keys(np.array([self.conclusion, self.is_decided]))
        self.importance = np.array([outcome.importance for outcome in tree.outcomes])
        self._stand_ins: dict[int, BulkTree | None] = {}

    def stand_ins_at(self, forks: Ints) -> Iterator[tuple[BulkTree, Ints]]:
        """Yield each stand-in for some of these forks, with the indexes of those forks."""
        columns = self.column[forks]
        for column in distinct(columns).tolist():
            if column not in self._stand_ins:
                tree = self.tree.stand_ins.get(self.cases.attributes[column].name)
                self._stand_ins[column] = None if tree is None else BulkTree(tree, self.cases)
            if stand_in := self._stand_ins[column]:
                stand_in.importance = self.importance  # A lesson may have added an outcome since.
                yield stand_in, np.flatnonzero(columns == column)

    def by_outcome(self, owner: Ints, node: Ints, weight: Floats, owners: int) -> Floats:
        """Return [owner, outcome]: the weights at some nodes, parted as the nodes' cases are."""
        starts, outcome, share = self._counts
        first, outcomes = starts.take(node), len(self.importance)
        entry, of = ranges(first, starts.take(node + 1) - first)
        keys = (owner * outcomes).take(of) + outcome.take(entry)
        totals = np.bincount(keys, weight.take(of) * share.take(entry), owners * outcomes)
        return totals.astype(float, copy=False).reshape(owners, outcomes)

    @cached_property
    def _counts(self) -> tuple[Ints, Ints, Floats]:
        """Each node's first entry, and each entry's outcome and its share of the node."""
        arrays = self.tree.arrays
        starts = np.asarray(arrays.expected_start, np.intp)
        shares = np.asarray(arrays.expected_cases) / np.repeat(self.weight, np.diff(starts))
        return starts, np.asarray(arrays.expected_outcome, np.intp), shares

    def asked_down_to(self, forks: Ints) -> Flags:
        """Return [fork, column]: what each fork and those above it ask. NOWHERE asks nothing."""
        asked = np.zeros((len(forks), len(self.cases.attributes)), bool)
        row = np.arange(len(forks))
        while (live := indexes(forks != NOWHERE)).size:
            row, forks = row.take(live), forks.take(live)
            asked[row, self.column.take(forks)] = True
            forks = self.previous_question.take(forks)
        return asked

    @cached_property
    def latest_question(self) -> Ints:
        """The nearest fork, from a node up, that is the first to ask its attribute, or NOWHERE."""
        latest = np.where(self._is_new, np.arange(len(self.column)), NOWHERE)
        for level in self._by_depth:
            latest[level] = np.maximum(latest[level], latest[self.parent[level]])
        return latest

    @cached_property
    def previous_question(self) -> Ints:
        """As `latest_question`, from a node's parent up."""
        return np.append(NOWHERE, self.latest_question[self.parent[1:]])

    @cached_property
    def questions(self) -> Ints:
        """How many questions lead to a node, or UNSURE if some answers may make one needless.

        A question surely matters if two predictions are reached from it by new questions alone.
        If the last question matters, so did those before it.
        """
        is_new, is_leaf = self._is_new, self.column == LEAF
        lowest = np.where(is_leaf, self.predictions, self.predictions.max())
        highest = np.where(is_leaf, self.predictions, -1)
        for level in reversed(self._by_depth):
            children = np.flatnonzero(is_new[self.parent[level]]) + level.start
            np.minimum.at(lowest, self.parent[children], lowest[children])
            np.maximum.at(highest, self.parent[children], highest[children])
        questions = is_new.astype(np.intp)
        for level in self._by_depth:
            questions[level] += questions[self.parent[level]]
        return np.where((lowest < highest)[self.latest_question], questions, UNSURE)

    @cached_property
    def _is_new(self) -> Flags:
        """Flag the forks that are the first on their path to ask their attribute."""
        is_new: Flags = self.column != LEAF
        forks = np.flatnonzero(is_new)[1:]
        above = self.parent[forks]
        while forks.size:
            is_new[forks] = self.column[above] != self.column[forks]
            goes_on = (above > 0) & is_new[forks]
            forks, above = forks[goes_on], self.parent[above[goes_on]]
        return is_new

    @cached_property
    def _by_depth(self) -> list[slice]:
        """The nodes at each depth below the root."""
        levels = [slice(0, 1)]
        while (end := int(self.child_start[levels[-1].stop])) > levels[-1].stop:
            levels.append(slice(levels[-1].stop, end))
        return levels[1:]
