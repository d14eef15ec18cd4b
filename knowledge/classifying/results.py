"""Consults many cases at once.

NumPy does nearly all of it. Taught corrections, and unknowns in linked tables, are left to a real
consultation. That is held once for each group of cases that must get the same result.
"""

from functools import partial

import numpy as np

from knowledge.arrays import Flags, Floats, Ints
from knowledge.classifying.by_hits import ByAll, BySum
from knowledge.classifying.by_key import ByKey
from knowledge.classifying.by_rows import atoms_of_cases
from knowledge.classifying.by_rules import ByRules
from knowledge.classifying.by_tables import by_tables
from knowledge.classifying.by_tree import CaseGroup, by_every_branch, consult_group, groups_by_tree
from knowledge.classifying.columns import Results, indexes_of
from knowledge.classifying.forest import UNSURE, BulkTree
from knowledge.classifying.routing import NOWHERE
from knowledge.consulting import consultation_of
from knowledge.cores import on_all_cores
from knowledge.learned.tree import LearnedTree
from knowledge.linked.tree import LinkedTree
from knowledge.model.tree import KEY, RECORDS, Tree
from knowledge.options import ALL, SUM
from knowledge.progress import Progress, unwatched
from knowledge.tables.table import MISSING, Cases, row_keys
from knowledge.written.rulebook import Rulebook
from knowledge.written.tree import WrittenTree

_CHUNK = 65_536  # cases routed together, so that their arrays stay in the cache


def consult_all(tree: Tree, cases: Cases, progress: Progress = unwatched) -> Results:
    """An attribute that the cases lack is not known."""
    used = cases.of(tree.asked)
    if isinstance(tree, LearnedTree):
        results, needs_consulting, ends = _by_routing(tree, used, cases, progress)
        is_alike, likeness = ends != NOWHERE, [np.maximum(ends, 0), results.questions]
    elif isinstance(tree, LinkedTree):
        results, needs_consulting = by_tables(tree, cases, partial(consult_all, progress=progress))
        is_known = cases.codes.T != MISSING
        is_alike = ~needs_consulting & _may_be_taught(tree, cases, np.arange(len(cases)), is_known)
        used, likeness = cases, [*cases.codes]
    else:
        assert isinstance(tree, WrittenTree)
        usual = ByKey if tree.kind == KEY else ByRules
        by_kind = {ALL: ByAll, SUM: BySum}.get(tree.policy or "", usual)
        results = by_kind(tree.untaught).consult(used, progress)
        needs_consulting = np.zeros(len(cases), bool)
        is_alike = ~needs_consulting
        likeness = list(atoms_of_cases(tree.book, used).values()) if tree.lessons else []
    _consult_some(tree, cases, results, np.flatnonzero(needs_consulting), cases.codes, progress)
    if tree.lessons:
        taught = atoms_of_cases(Rulebook(tree.asked, tree.lessons), used)
        keys = np.stack([*likeness, *taught.values()])
        _consult_some(tree, used, results, np.flatnonzero(is_alike), keys, progress)
    return results


def shares_of_all(tree: LearnedTree, cases: Cases) -> Floats:
    """Return [case, outcome]: the shares of each case's consultation, lessons apart."""
    shares = np.zeros((len(cases), len(tree.outcomes)))
    bulk = BulkTree(tree, cases.of(tree.asked))
    ends, is_unknown = _routed(bulk)
    reached = np.flatnonzero(np.bincount(ends))
    at_ends = bulk.by_outcome(np.arange(len(reached)), reached, np.ones(len(reached)), len(reached))
    at_ends.take(np.searchsorted(reached, np.arange(len(bulk.column)))[ends], axis=0, out=shares)
    unknown = np.flatnonzero(is_unknown)
    rest = BulkTree(tree, cases.of(tree.attributes, unknown))

    def follow(group: CaseGroup) -> None:
        found = by_every_branch(group.tree, group.case, group.earlier_trees)
        shares[unknown[group.case]] = found.shares

    on_all_cores(follow, groups_by_tree(rest), len(unknown))
    return shares


def _routed(tree: BulkTree) -> tuple[Ints, Flags]:
    cases = len(tree.cases)
    chunks = np.split(np.arange(cases), range(_CHUNK, cases, _CHUNK))
    ends, is_unknown = map(
        np.concatenate, zip(*on_all_cores(tree.route, chunks, cases), strict=True)
    )
    return ends, is_unknown


def _by_routing(
    tree: LearnedTree, used: Cases, cases: Cases, progress: Progress
) -> tuple[Results, Flags, Ints]:
    """Also flag the cases with missing values that a lesson bears on.

    The last array is the node where each case ended, or NOWHERE if it met a missing value.
    """
    bulk = BulkTree(tree, used)
    ends, is_unknown = _routed(bulk)
    conclusion, confidence = bulk.conclusion[ends], bulk.share_of(bulk.conclusion)[ends]
    decided, questions = bulk.is_decided[ends], bulk.questions[ends]
    needs_consulting = np.zeros(len(cases), bool)

    others = np.flatnonzero(is_unknown | (questions == UNSURE))
    groups = groups_by_tree(BulkTree(tree, cases.of(tree.attributes, others)))

    def follow(index: int) -> None:
        progress(index / len(groups))
        group, its = groups[index], others[groups[index].case]
        (shares, conclusion[its], decided[its]), asked = consult_group(group)
        confidence[its] = shares[np.arange(len(its)), conclusion[its]]
        questions[its] = asked.sum(axis=1)
        needs_consulting[its] = is_unknown[its] & _may_be_taught(
            tree, group.tree.cases, group.case, asked
        )

    on_all_cores(follow, range(len(groups)), len(others))
    details = np.where(decided, conclusion + 1, 0)
    detail_sets = [{}, *(outcome.details for outcome in tree.outcomes)]
    results = Results(
        conclusion, confidence, decided, questions, details, detail_sets, dict(tree.rank)
    )
    return results, needs_consulting, np.where(is_unknown, NOWHERE, ends)


def _may_be_taught(tree: Tree, cases: Cases, chosen: Ints, asked: Flags) -> Flags:
    """Flag the chosen cases whose answers to what is `asked` do not rule out every lesson."""
    may_be = np.zeros(len(chosen), bool)
    for lesson in tree.lessons:
        fits = np.ones(len(chosen), bool)
        for name, condition in lesson.conditions.items():
            if (column := cases.position.get(name)) is not None:
                by_level = np.array([*map(condition.holds, cases.levels[column].tolist()), True])
                fits &= by_level[cases.codes[column, chosen]] | ~asked[:, column]
        may_be |= fits
    return may_be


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
        [leader] = indexes_of([each.conclusion], results.names)
        share = each.shares.get(each.conclusion or "", np.nan)
        is_counted = tree.kind != RECORDS and not tree.lessons  # already, and far more quickly
        questions = results.questions[case] if is_counted else len(each.asked)
        replies.append((leader, share, each.decided, questions, len(results.detail_sets)))
        results.detail_sets.append(each.details)
    for column, values in zip(results[:5], zip(*replies, strict=True), strict=True):
        column[chosen] = np.array(values)[group]
