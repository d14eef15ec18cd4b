"""A learned tree and its stand-ins, each made ready for the same cases when it is first needed."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from knowledge.arrays import Flags, Floats, Ints, distinct, ranges
from knowledge.classifying.agreement import Agreement
from knowledge.classifying.routing import Router
from knowledge.learned.tree import LEAF, LearnedTree, gist_of, verdict_of
from knowledge.tables.table import Cases

_FEW_OUTCOMES = 8  # Up to this many, a pass for each beats listing those that each node has.


class BulkTree(Router):
    """The arrays are [node]."""

    def __init__(self, tree: LearnedTree, cases: Cases) -> None:
        super().__init__(tree, cases)
        self.verdict: Ints = verdict_of(
            np.asarray(tree.arrays.conclusion), np.asarray(tree.arrays.doubt)
        )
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
                yield stand_in, np.flatnonzero(columns == column)

    def by_outcome(
        self, owner: Ints, node: Ints, weight: Floats, owners: int, *, is_whole: bool = False
    ) -> Floats:
        """Return [owner, outcome]: the weights at some nodes, parted as the nodes' cases are.

        With `is_whole`, every outcome that a node has gets all of its weight.
        """
        if len(self.importance) <= _FEW_OUTCOMES:
            columns = self._shares > 0 if is_whole else self._shares
            sums = [np.bincount(owner, each.take(node) * weight, owners) for each in columns]
            return np.array(sums, float).T
        starts, outcome, share = self._counts
        first, outcomes = starts.take(node), len(self.importance)
        entry, of = ranges(first, starts.take(node + 1) - first)
        parts = weight.take(of) if is_whole else weight.take(of) * share.take(entry)
        keys = (owner * outcomes).take(of) + outcome.take(entry)
        totals = np.bincount(keys, parts, owners * outcomes).astype(float, copy=False)
        return totals.reshape(owners, outcomes)

    @cached_property
    def _shares(self) -> Floats:
        """[outcome, node]"""
        starts, outcome, share = self._counts
        shares = np.zeros((len(self.importance), len(self.column)))
        shares[outcome, np.arange(len(self.column)).repeat(np.diff(starts))] = share
        return shares

    @cached_property
    def _counts(self) -> tuple[Ints, Ints, Floats]:
        """Each node's first entry, and each entry's outcome and its share of the node."""
        arrays = self.tree.arrays
        starts = np.asarray(arrays.count_start, np.intp)
        shares = np.asarray(arrays.count_cases) / np.repeat(self.weight, np.diff(starts))
        return starts, np.asarray(arrays.count_outcome, np.intp), shares

    @cached_property
    def verdicts(self) -> Agreement:
        return Agreement(self, self.verdict)

    @cached_property
    def gists(self) -> Agreement:
        return Agreement(self, gist_of(self.verdict))

    @cached_property
    def slot(self) -> Ints:
        """As `column`, but numbering only the columns that this tree asks."""
        return np.searchsorted(distinct(self.column), self.column)

    @cached_property
    def place(self) -> Ints:
        """How many leaves lie to a node's left."""
        leaves = (self.column == LEAF).astype(np.intp)
        for level in reversed(self._by_depth):
            np.add.at(leaves, self.parent[level], leaves[level])
        before = np.cumsum(leaves) - leaves
        place = before - before[self.child_start[self.parent]]
        place[0] = 0
        for level in self._by_depth:
            place[level] += place[self.parent[level]]
        return place

    @cached_property
    def plain_questions(self) -> Ints:
        """The questions on the way to a node, or -1 if it takes a search to see that all matter.

        A question surely matters if two verdicts are reached from it by new questions alone.
        """
        is_new, is_leaf = self._is_new(), self.column == LEAF
        lowest = np.where(is_leaf, self.verdict, self.verdict.max())
        highest = np.where(is_leaf, self.verdict, -1)
        for level in reversed(self._by_depth):
            children = np.flatnonzero(is_new[self.parent[level]]) + level.start
            np.minimum.at(lowest, self.parent[children], lowest[children])
            np.maximum.at(highest, self.parent[children], highest[children])
        # If the last question matters, so did those before it.
        questions, last_matters = is_new.astype(np.intp), ~is_new | (lowest < highest)
        for level in self._by_depth:
            questions[level] += questions[self.parent[level]]
            last_matters[level] &= is_new[level] | last_matters[self.parent[level]]
        return np.where(last_matters, questions, -1)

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
