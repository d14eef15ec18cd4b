"""Holds many consultations of a learned tree in step, to find which questions each is asked.

It follows `consulting/learned.py`, a round of questions at a time.
"""

from typing import NamedTuple

import numpy as np

from knowledge.arrays import Flags, Floats, Ints
from knowledge.bulk.agreement import Asked
from knowledge.bulk.forest import BulkTree
from knowledge.bulk.learned import Course
from knowledge.bulk.routing import GAP, UNKNOWN
from knowledge.model.learned import LEAF, MIXED, decides_on

_MOST_STOPS = 4_000_000
_NO_VERDICT = np.iinfo(np.intp).max


class _Stops(NamedTuple):
    """[stop]: where parts of the cases are."""

    owner: Ints  # an index into the round's cases
    node: Ints
    weight: Floats

    def take(self, kept: Flags) -> "_Stops":
        indexes = np.flatnonzero(kept)
        return _Stops(self.owner.take(indexes), self.node.take(indexes), self.weight.take(indexes))


def ask(course: Course, asked: Asked) -> None:
    """Add to `asked` what the tree in force asks of its cases."""
    tree, parts = course.tree, [np.arange(len(course.case))]
    while parts:
        part = parts.pop()
        before = asked.saved(course.case[part])
        if not _Rounds(tree, course.case[part], course.needless_at[part], asked).run():
            asked.restore(course.case[part], before, slice(None))
            parts += np.array_split(part, 2)


class _Rounds:
    """The arrays are [case]."""

    def __init__(self, tree: BulkTree, case: Ints, needless_at: Ints, asked: Asked) -> None:
        self.tree, self.case, self.needless_at, self.asked = tree, case, needless_at, asked
        # Of the parts that have ended: the span of their verdicts, and their weight by outcome.
        self.lowest, self.highest = np.full(len(case), _NO_VERDICT), np.full(len(case), MIXED)
        self.standings = np.zeros((len(case), len(tree.importance)))

    def run(self) -> bool:
        """Ask until every case is done. Return False if there are too many cases at once."""
        cases = len(self.case)
        waiting = self._advance(_Stops(np.arange(cases), np.zeros(cases, np.intp), np.ones(cases)))
        while waiting is not None and waiting.owner.size:
            verdict = self.tree.verdicts.common(self.case[waiting.owner], waiting.node, self.asked)
            goes_on = self._goes_on(waiting, verdict)[waiting.owner]
            waiting, verdict = waiting.take(goes_on), verdict[goes_on]
            owner, column = self._questions(waiting, verdict)
            self.asked.add(column, self.case[owner])
            waiting = self._advance(waiting)
        return waiting is not None

    def _advance(self, stops: _Stops) -> _Stops | None:
        """Follow the answers given, and return the stops at forks that have no answer yet."""
        tree, waiting, ended = self.tree, [stops.take(stops.owner < 0)], []
        while stops.owner.size:
            if len(stops.owner) > _MOST_STOPS and len(self.case) > 1:
                return None
            column = tree.column.take(stops.node)
            is_fork = column != LEAF
            is_asked = self.asked.has(column, self.case.take(stops.owner))
            ended.append(stops.take(~is_fork))
            waiting.append(stops.take(is_fork & ~is_asked))
            stops = stops.take(is_fork & is_asked)

            target = tree.step(stops.node, self.case.take(stops.owner))
            is_needless = stops.node == self.needless_at.take(stops.owner)
            unknown = stops.take((target == UNKNOWN) & ~is_needless)
            in_gaps = unknown.take(tree.has_gap[unknown.node])
            ended += [stops.take(target == GAP), in_gaps._replace(weight=0 * in_gaps.weight)]
            child, of = tree.children_of(unknown.node)
            parts = (unknown.weight / tree.weight[unknown.node])[of] * tree.weight[child]
            known = stops._replace(node=target).take(target >= 0)
            stops = _joined([known, _Stops(unknown.owner[of], child, parts)])
        self._end(_joined([stops, *ended]))
        return _joined(waiting)

    def _end(self, stops: _Stops) -> None:
        verdict = self.tree.verdict[stops.node]
        np.minimum.at(self.lowest, stops.owner, verdict)
        np.maximum.at(self.highest, stops.owner, verdict)
        self.standings += self.tree.by_outcome(*stops, len(self.case))

    def _goes_on(self, waiting: _Stops, verdict: Ints) -> Flags:
        """Flag the cases that an answer could still matter to."""
        lowest, highest = self.lowest.copy(), self.highest.copy()
        np.minimum.at(lowest, waiting.owner, verdict)
        np.maximum.at(highest, waiting.owner, verdict)
        goes_on = np.zeros(len(self.case), bool)
        goes_on[waiting.owner] = True
        goes_on &= (lowest == MIXED) | (lowest < highest)
        has_ended = goes_on & (self.highest != MIXED)
        goes_on[has_ended] = ~self._leader_is_safe(has_ended, waiting, verdict)
        return goes_on

    def _leader_is_safe(self, chosen: Flags, waiting: _Stops, verdict: Ints) -> Flags:
        is_theirs, standings = chosen[waiting.owner], self.standings[chosen]
        (owner, node, weight), verdict = waiting.take(is_theirs), verdict[is_theirs]
        owner, rows = (np.cumsum(chosen) - 1)[owner], np.arange(len(standings))
        leader = (standings * self.tree.importance).argmax(axis=1)
        secured = standings[rows, leader] * self.tree.importance[leader]
        rival = ~decides_on(verdict, leader[owner])
        standings += self.tree.by_outcome(
            owner[rival], node[rival], weight[rival], len(rows), is_whole=True
        )
        standings[rows, leader] = 0
        return secured > (standings * self.tree.importance).max(axis=1) + 1e-8

    def _questions(self, waiting: _Stops, verdict: Ints) -> tuple[Ints, Ints]:
        """Return the cases that are waiting, and the column that each is asked."""
        tree, cases = self.tree, len(self.case)
        keys = waiting.owner * (len(tree.tree.asked) + 1) + tree.slot.take(waiting.node)
        unsettled, total = (
            np.rint(np.bincount(keys, weight).take(keys) * 1e9).astype(np.int64)
            for weight in (waiting.weight * (verdict == MIXED), waiting.weight)
        )
        best = _greatest(unsettled << 31 | total, waiting.owner, cases)
        best = best[_greatest(-tree.place[waiting.node[best]], waiting.owner[best], cases)]
        return waiting.owner[best], tree.column[waiting.node[best]]


def _greatest(values: Ints, owner: Ints, owners: int) -> Ints:
    """Return the indexes of each owner's greatest values."""
    greatest = np.full(owners, np.iinfo(np.int64).min)
    np.maximum.at(greatest, owner, values)
    return np.flatnonzero(values == greatest.take(owner))


def _joined(parts: list[_Stops]) -> _Stops:
    return _Stops(*map(np.concatenate, zip(*parts, strict=True)))
