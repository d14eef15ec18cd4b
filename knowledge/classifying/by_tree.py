"""Repeats `learned/consultation.py` for many cases at once, some of which lack answers."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from knowledge.arrays import Flags, Floats, Ints, indexes
from knowledge.classifying.agreement import Agreement, ends_alike
from knowledge.classifying.forest import BulkTree
from knowledge.classifying.routing import NOWHERE

_CASES_AT_ONCE = 30_000
_CELLS_AT_ONCE = 1_000_000  # cases times outcomes, or times attributes


class CaseGroup(NamedTuple):
    """Some cases that end with the same tree in force. The arrays are [case]."""

    tree: BulkTree
    earlier_trees: list[BulkTree]  # those that it stands in for
    case: Ints
    end: Ints  # the node that its definite answers lead to
    goes_on: Flags  # An answer is unknown there, and the questions go on down every branch.
    asked: Flags  # [case, column]: what the earlier trees asked


class Conclusions(NamedTuple):
    """[case]"""

    shares: Floats  # [case, outcome]
    conclusion: Ints
    decided: Flags


def groups_by_tree(tree: BulkTree) -> list[CaseGroup]:
    """Group all the cases by their last tree, in pieces that stay in the processor's cache."""
    pieces = []
    nothing = np.zeros((len(tree.cases), len(tree.cases.attributes)), bool)
    for last, earlier, *arrays in _groups(tree, [], np.arange(len(tree.cases)), nothing):
        widest = max(len(last.importance), len(last.tree.asked), 1)
        count = math.ceil(len(arrays[0]) / max(min(_CELLS_AT_ONCE // widest, _CASES_AT_ONCE), 1))
        parts = zip(*(np.array_split(each, count) for each in arrays), strict=True)
        pieces += [CaseGroup(last, earlier, *part) for part in parts]
    return pieces


def _groups(
    tree: BulkTree, earlier: list[BulkTree], case: Ints, asked: Flags
) -> Iterator[CaseGroup]:
    end, is_unknown = tree.route(case)
    unknown, stays = indexes(is_unknown), np.ones(len(case), bool)
    goes_on = is_unknown.copy()
    for stand_in, chosen in tree.stand_ins_at(end[unknown]):
        chosen = unknown[chosen]
        goes_on[chosen] = False
        so_far = asked[chosen] | tree.asked_down_to(end[chosen])
        is_needed = ~ends_alike(tree, tree.decisions, case[chosen], end[chosen], so_far)
        if (leaving := chosen[is_needed]).size:
            stays[leaving] = False
            yield from _groups(stand_in, [*earlier, tree], case[leaving], so_far[is_needed])
    if stays.any():
        yield CaseGroup(tree, earlier, case[stays], end[stays], goes_on[stays], asked[stays])


def consult_group(group: CaseGroup) -> tuple[Conclusions, Flags]:
    """Also return [case, column]: the questions that each case is asked."""
    tree, last = group.tree, _last_question(group)
    on_every_branch = np.zeros_like(group.asked)
    conclusions = by_every_branch(tree, group.case, group.earlier_trees, on_every_branch)
    on_every_branch[~group.goes_on | (last != group.end)] = False
    return conclusions, group.asked | tree.asked_down_to(last) | on_every_branch


def _last_question(group: CaseGroup) -> Ints:
    """Return the last fork on the way to each case's end whose answer matters, or NOWHERE."""
    tree = group.tree
    last = tree.latest_question[group.end]
    live = indexes(last != NOWHERE)
    while live.size:
        before = tree.previous_question[last[live]]
        so_far = group.asked[live] | tree.asked_down_to(before)
        is_needless = ends_alike(tree, tree.predictions, group.case[live], last[live], so_far)
        last[live[is_needless]] = before[is_needless]
        live = live[is_needless & (before != NOWHERE)]
    return last


def by_every_branch(
    tree: BulkTree, case: Ints, earlier_trees: Sequence[BulkTree] = (), asked: Flags | None = None
) -> Conclusions:
    """Conclude with no further stand-in. For `asked`, see `Router.spread`."""
    shares = np.zeros((len(case), len(tree.importance)))
    agreement = Agreement(tree.decisions, len(case))
    for owner, node, share in tree.spread(case, asked):
        agreement.add(owner, node)
        shares += tree.by_outcome(owner, node, share, len(case))
    own = tree.conclusion[agreement.node]
    decided = agreement.holds & tree.is_decided[agreement.node]

    # A stand-in is not decided on an outcome that an earlier tree cannot conclude.
    for earlier in earlier_trees:
        may_agree = np.zeros(len(case), bool)
        for owner, node, share in earlier.spread(case):
            may_agree[owner[earlier.conclusion[node] == own[owner]]] = True
            shares += earlier.by_outcome(owner, node, share, len(case))
        decided &= may_agree
    shares /= len(earlier_trees) + 1
    likeliest = np.round(shares * tree.importance, 9).argmax(axis=1)
    conclusion = likeliest if earlier_trees else np.where(agreement.holds, own, likeliest)
    return Conclusions(shares, conclusion, decided & (conclusion == own))
