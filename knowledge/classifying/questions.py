"""Holds many consultations of a learned tree in step, to find which questions each is asked.

It follows `learned/consultation.py`, a round of questions at a time.
"""

from typing import NamedTuple

import numpy as np

from knowledge.arrays import Flags, Floats, Ints, indexes
from knowledge.classifying.agreement import NO_REPLY, Asked, with_replies
from knowledge.classifying.by_tree import Course
from knowledge.classifying.forest import BulkTree
from knowledge.classifying.routing import GAP, UNKNOWN
from knowledge.learned.tree import CLEAR, LEAF, MIXED, gist_of, verdict_of

_MOST_STOPS = 4_000_000


class _Stops(NamedTuple):
    """[stop]: where parts of the cases are."""

    owner: Ints  # an index into the round's cases
    node: Ints
    weight: Floats

    def take(self, kept: Flags) -> "_Stops":
        chosen = indexes(kept)
        return _Stops(self.owner.take(chosen), self.node.take(chosen), self.weight.take(chosen))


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
        self.may_split = len(case) > 1
        # Of the parts that have ended: their one verdict, and their weight as [outcome, case].
        self.verdict = np.full(len(case), NO_REPLY)
        self.standings = np.zeros((len(tree.importance), len(case)))

    def run(self) -> bool:
        """Ask until every case is done. Return False if there are too many cases at once."""
        cases = len(self.case)
        waiting = self._advance(_Stops(np.arange(cases), np.zeros(cases, np.intp), np.ones(cases)))
        while waiting is not None and waiting.owner.size:
            verdict = self.tree.verdicts.common(self.case[waiting.owner], waiting.node, self.asked)
            goes_on = self._may_differ(waiting, verdict) & ~self._leader_is_safe(waiting, verdict)
            stays = goes_on.take(waiting.owner)
            waiting, verdict = self._keep(goes_on, waiting.take(stays)), verdict.compress(stays)
            question = self._questions(waiting, verdict)
            self.asked.add(question, self.case)
            moves = self.tree.column.take(waiting.node) == question.take(waiting.owner)
            moved = self._advance(waiting.take(moves))
            waiting = None if moved is None else _joined([waiting.take(~moves), moved])
        return waiting is not None

    def _keep(self, kept: Flags, waiting: _Stops) -> _Stops:
        """Forget the cases that are done, and number the others afresh."""
        chosen = indexes(kept)
        self.case, self.needless_at = self.case[chosen], self.needless_at[chosen]
        self.verdict, self.standings = self.verdict[chosen], self.standings.take(chosen, axis=1)
        return waiting._replace(owner=(np.cumsum(kept) - 1).take(waiting.owner))

    def _advance(self, stops: _Stops) -> _Stops | None:
        """Follow the answers given, and return the stops at forks that have no answer yet."""
        tree, waiting, ended = self.tree, [stops.take(stops.owner < 0)], []
        while stops.owner.size:
            if len(stops.owner) > _MOST_STOPS and self.may_split:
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
        self.verdict = with_replies(self.verdict, stops.owner, self.tree.verdict.take(stops.node))
        self.standings += self.tree.by_outcome(*stops, len(self.case)).T

    def _may_differ(self, waiting: _Stops, verdict: Ints) -> Flags:
        """Flag the cases that have a question open, and more than one verdict."""
        is_waiting = np.zeros(len(self.case), bool)
        is_waiting[waiting.owner] = True
        return is_waiting & (with_replies(self.verdict, waiting.owner, verdict) == MIXED)

    def _leader_is_safe(self, waiting: _Stops, verdict: Ints) -> Flags:
        importance, cases = self.tree.importance[:, None], np.arange(len(self.case))
        standings = self.standings * importance
        leader = standings.argmax(axis=0)
        secured = standings[leader, cases]
        gist = np.append(gist_of(np.arange(3 * len(importance))), MIXED).take(verdict)
        is_rival = gist != verdict_of(leader, CLEAR).take(waiting.owner)
        rivals = waiting.take(is_rival & (secured > 0).take(waiting.owner))
        standings += self.tree.by_outcome(*rivals, len(cases), is_whole=True).T * importance
        standings[leader, cases] = 0
        return secured > standings.max(axis=0) + 1e-8

    def _questions(self, waiting: _Stops, verdict: Ints) -> Ints:
        """Return the column that each case is asked."""
        tree, cases = self.tree, len(self.case)
        keys = waiting.owner * (len(tree.tree.asked) + 1) + tree.slot.take(waiting.node)
        unsettled, total = (
            np.rint(np.bincount(keys, weight).take(keys) * 1e9).astype(np.int64)
            for weight in (waiting.weight * (verdict == MIXED), waiting.weight)
        )
        best = _greatest(unsettled << 31 | total, waiting.owner, cases)
        best = best[_greatest(-tree.place[waiting.node[best]], waiting.owner[best], cases)]
        question = np.zeros(cases, np.intp)
        question[waiting.owner[best]] = tree.column[waiting.node[best]]
        return question


def _greatest(values: Ints, owner: Ints, owners: int) -> Ints:
    """Return the indexes of each owner's greatest values."""
    greatest = np.full(owners, np.iinfo(np.int64).min)
    np.maximum.at(greatest, owner, values)
    return indexes(values == greatest.take(owner))


def _joined(parts: list[_Stops]) -> _Stops:
    return _Stops(*map(np.concatenate, zip(*parts, strict=True)))
