"""What a learned tree and its stand-ins conclude of many cases that lack some answers."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from knowledge.arrays import Flags, Floats, Ints
from knowledge.classifying.agreement import NO_REPLY, Asked, with_replies
from knowledge.classifying.forest import BulkTree
from knowledge.learned.tree import MIXED, gist_of, is_decided, leading_outcome

NOWHERE = -1
_CASES_AT_ONCE = 30_000
_CELLS_AT_ONCE = 1_000_000  # cases times outcomes, or times attributes


class Course(NamedTuple):
    """The cases that end with one tree in force. The arrays are [case]."""

    tree: BulkTree
    case: Ints
    needless_at: Ints  # the fork where a stand-in could take over and need not, or NOWHERE
    passed: list[BulkTree]  # the trees that were left for it


class Replies(NamedTuple):
    """[case]"""

    shares: Floats  # [case, outcome]
    conclusion: Ints
    decided: Flags


def courses_of_all(tree: BulkTree, asked: Asked) -> list[Course]:
    """Part the cases by their last tree, in pieces that stay in the cache.

    What the trees before the last one ask is added to `asked`.
    """
    pieces = []
    for last, case, needless_at, passed in _courses(tree, np.arange(len(tree.cases)), asked, []):
        widest = max(len(last.importance), len(last.tree.asked), 1)
        count = math.ceil(len(case) / max(min(_CELLS_AT_ONCE // widest, _CASES_AT_ONCE), 1))
        for piece in np.array_split(np.arange(len(case)), count):
            pieces.append(Course(last, case[piece], needless_at[piece], passed))
    return pieces


def _courses(tree: BulkTree, case: Ints, asked: Asked, passed: list[BulkTree]) -> Iterator[Course]:
    forks, is_stopped = tree.route(case)
    stopped = np.flatnonzero(is_stopped)
    stays, needless_at = np.ones(len(case), bool), np.full(len(case), NOWHERE)
    for stand_in, chosen in tree.stand_ins_at(forks[stopped]):
        chosen = stopped[chosen]
        before = asked.saved(case[chosen])
        asked.add_ways(tree, forks[chosen], case[chosen])
        agree = tree.gists.common(case[chosen], forks[chosen], asked) != MIXED
        asked.restore(case[chosen], before, agree)
        needless_at[chosen[agree]] = forks[chosen[agree]]
        if (leaving := chosen[~agree]).size:
            stays[leaving] = False
            yield from _courses(stand_in, case[leaving], asked, [*passed, tree])
    if stays.any():
        yield Course(tree, case[stays], needless_at[stays], passed)


def replies_to(course: Course) -> Replies:
    """A stand-in is not decided on what a tree before it cannot conclude."""
    shares, conclusion, decided = by_every_branch(course.tree, course.case)
    for tree in course.passed:
        firm, leader = np.flatnonzero(decided), leading_outcome(tree.verdict)
        decided[firm] = False
        for owner, node, _ in _spread(tree, course.case[firm]):
            decided[firm[owner[leader[node] == conclusion[firm[owner]]]]] = True
    return Replies(shares, conclusion, decided)


def by_every_branch(tree: BulkTree, case: Ints) -> Replies:
    shares = np.zeros((len(case), len(tree.importance)))
    gists, (verdict, gist) = gist_of(tree.verdict), np.full((2, len(case)), NO_REPLY)
    for owner, node, share in _spread(tree, case):
        verdict = with_replies(verdict, owner, tree.verdict.take(node))
        gist = with_replies(gist, owner, gists.take(node))
        shares += tree.by_outcome(owner, node, share, len(case))
    likeliest = np.round(shares * tree.importance, 9).argmax(axis=1)
    conclusion = np.where(verdict == MIXED, likeliest, leading_outcome(verdict))
    return Replies(shares, conclusion, is_decided(gist))


def _spread(tree: BulkTree, case: Ints) -> Iterator[tuple[Ints, Ints, Floats]]:
    """As `Router.spread`, with each case given by its place among these."""
    place = np.zeros(len(tree.cases), np.intp)
    place[case] = np.arange(len(case))
    return ((place[reaching], node, share) for reaching, node, share in tree.spread(case))
