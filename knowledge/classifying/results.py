"""Consults many cases at once.

Cases are first sorted into groups that must get the same reply. What NumPy cannot tell of a group
comes from a real consultation of one of its cases.
"""

import gc
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from knowledge.arrays import Flags, Floats, Ints
from knowledge.classifying.agreement import Asked
from knowledge.classifying.by_rows import atoms_of_cases, walk
from knowledge.classifying.by_tree import Course, by_every_branch, courses_of_all, replies_to
from knowledge.classifying.forest import BulkTree
from knowledge.classifying.questions import ask
from knowledge.consulting import consultation_of
from knowledge.cores import on_all_cores
from knowledge.learned.tree import LearnedTree, is_decided
from knowledge.model.tree import KEY, Tree
from knowledge.progress import Progress, unwatched
from knowledge.tables.table import Cases, row_keys
from knowledge.written.rulebook import Rulebook
from knowledge.written.tree import WrittenTree

NONE = -1  # in place of a conclusion
_CHUNK = 65_536  # cases routed together, so that their arrays stay in the cache
_WALKED_AT_ONCE = 40_000  # With missing values, each case meets several situations of its own.


class Results(NamedTuple):
    """[case]: what a consultation would give."""

    conclusion: Ints  # an index into the tree's outcomes, or NONE
    confidence: Floats  # NaN where there is no share
    decided: Flags
    questions: Ints
    details: Ints  # an index into `detail_sets`
    detail_sets: list[Mapping[str, str]]


def consult_all(tree: Tree, cases: Cases, progress: Progress = unwatched) -> Results:
    """An attribute that the cases lack is not known."""
    used = cases.of(tree.asked)
    if isinstance(tree, WrittenTree):
        results, is_hard = _by_rows(tree.untaught, used, progress)
        likeness = list(atoms_of_cases(tree.book, used).values()) if tree.lessons else []
    else:
        assert isinstance(tree, LearnedTree)
        results, is_hard, ends = _by_routing(tree, used, cases, progress)
        likeness = [np.maximum(ends, 0), results.questions]
    _consult_some(tree, cases, results, np.flatnonzero(is_hard), cases.codes, progress)
    if tree.lessons:
        taught = atoms_of_cases(Rulebook(tree.asked, tree.lessons), used)
        keys = np.stack([*likeness, *taught.values()])
        is_alike = ~is_hard if isinstance(tree, WrittenTree) else ends >= 0
        _consult_some(tree, used, results, np.flatnonzero(is_alike), keys, progress)
    return results


def shares_of_all(tree: LearnedTree, cases: Cases) -> Floats:
    """Return [case, outcome]: the shares of each case's consultation, lessons apart."""
    shares = np.zeros((len(cases), len(tree.outcomes)))
    bulk = BulkTree(tree, cases.of(tree.asked))
    ends, is_stopped = _routed(bulk)
    reached = np.flatnonzero(np.bincount(ends))
    at_ends = bulk.by_outcome(np.arange(len(reached)), reached, np.ones(len(reached)), len(reached))
    at_ends.take(np.searchsorted(reached, np.arange(len(bulk.column)))[ends], axis=0, out=shares)
    stopped = np.flatnonzero(is_stopped)
    rest = BulkTree(tree, cases.of(tree.attributes, stopped))

    def follow(course: Course) -> None:
        shares[stopped[course.case]] = by_every_branch(course.tree, course.case).shares

    on_all_cores(follow, courses_of_all(rest, Asked(rest.cases)), len(stopped))
    return shares


def _routed(tree: BulkTree) -> tuple[Ints, Flags]:
    cases = len(tree.cases)
    chunks = np.split(np.arange(cases), range(_CHUNK, cases, _CHUNK))
    ends, is_stopped = map(
        np.concatenate, zip(*on_all_cores(tree.route, chunks, cases), strict=True)
    )
    return ends, is_stopped


def _by_routing(
    tree: LearnedTree, used: Cases, cases: Cases, progress: Progress
) -> tuple[Results, Flags, Ints]:
    """Also flag the cases with missing values that a lesson bears on.

    The last array is the node where each case ended, or -1 if it met a missing value.
    """
    bulk = BulkTree(tree, used)
    ends, is_stopped = _routed(bulk)
    leader = np.asarray(tree.arrays.conclusion)
    conclusion, confidence = leader[ends], bulk.share_of(leader)[ends]
    decided, questions = is_decided(bulk.verdict)[ends], bulk.plain_questions[ends]
    is_hard = np.zeros(len(cases), bool)

    others = np.flatnonzero(is_stopped | (questions < 0))
    rest = BulkTree(tree, cases.of(tree.attributes, others))
    asked = Asked(rest.cases)
    courses = courses_of_all(rest, asked)

    def follow(index: int) -> None:
        progress(index / len(courses))
        ask(courses[index], asked)
        replies, its = replies_to(courses[index]), others[courses[index].case]
        conclusion[its], decided[its] = replies.conclusion, replies.decided
        confidence[its] = replies.shares[np.arange(len(its)), replies.conclusion]

    on_all_cores(follow, range(len(courses)), len(others))
    questions[others] = asked.flags.sum(axis=0)
    is_hard[others] = is_stopped[others] & _may_be_taught(tree, rest.cases, asked)

    details = np.where(decided, conclusion + 1, 0)
    detail_sets = [{}, *(outcome.details for outcome in tree.outcomes)]
    results = Results(conclusion, confidence, decided, questions, details, detail_sets)
    return results, is_hard, np.where(is_stopped, -1, ends)


def _may_be_taught(tree: Tree, cases: Cases, asked: Asked) -> Flags:
    """Flag the cases whose answers to the tree's own questions do not rule out every lesson."""
    may_be = np.zeros(len(cases), bool)
    for lesson in tree.lessons:
        fits = np.ones(len(cases), bool)
        for name, condition in lesson.conditions.items():
            column = cases.position[name]
            by_level = np.array([*map(condition.holds, cases.levels[column].tolist()), True])
            fits &= by_level[cases.codes[column]] | ~asked.flags[column]
        may_be |= fits
    return may_be


def _by_rows(tree: WrittenTree, cases: Cases, progress: Progress) -> tuple[Results, Flags]:
    """Also return which cases fit no row of a key, so that the nearest row must be sought."""
    parts, detail_sets = [], list[Mapping[str, str]]()
    for start in range(0, max(len(cases), 1), _WALKED_AT_ONCE):
        progress(start / max(len(cases), 1))
        with _collector_paused():
            part = cases.of(cases.attributes, slice(start, start + _WALKED_AT_ONCE))
            situations, ends, questions = walk(tree, part)
            leaders = [next(iter(each.open_rows), None) for each in situations]
            conclusion = np.array([tree.rank[row.outcome] if row else NONE for row in leaders], int)
            shares = np.array([next(iter(each.shares.values()), np.nan) for each in situations])
            decided = np.array([each.is_decided for each in situations], bool)
        details = ends + len(detail_sets)
        parts.append((conclusion[ends], shares[ends], decided[ends], questions, details))
        detail_sets += [each.details for each in situations]
    conclusion, shares, decided, questions, details = map(np.concatenate, zip(*parts, strict=True))
    results = Results(conclusion, shares, decided, questions, details, detail_sets)
    return results, (conclusion == NONE) & (tree.kind == KEY)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Looking for garbage among situations that are all in use takes a third of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _consult_some(
    tree: Tree, cases: Cases, results: Results, chosen: Ints, keys: Ints, progress: Progress
) -> None:
    """Consult one of the chosen cases for each different key, which is [column, case]."""
    if not chosen.size:
        return
    _, firsts, group = np.unique(row_keys(keys[:, chosen]), return_index=True, return_inverse=True)
    replies, unknown = [], dict.fromkeys(tree.position)
    for done, case in enumerate(chosen[firsts].tolist()):
        progress(done / len(firsts))
        each = consultation_of(tree, unknown | cases.answers(case))
        leader = NONE if each.conclusion is None else tree.rank[each.conclusion]
        share = each.shares.get(each.conclusion or "", np.nan)
        replies.append((leader, share, each.decided, len(each.asked), len(results.detail_sets)))
        results.detail_sets.append(each.details)
    for column, values in zip(results[:-1], zip(*replies, strict=True), strict=True):
        column[chosen] = np.array(values)[group]
