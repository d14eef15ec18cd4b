"""One test of evidence, which keeps pruning from hiding what the cases plainly show.

A group of cases stands out if some outcome is far likelier in it than was expected, and if that is
too surprising for chance, given the number of groups that were looked at. The test is put to the
forks that pruning would remove, and to the rare groups that greedy growth scatters over the leaves.
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from knowledge.answering.answers import Answer, Range
from knowledge.arrays import (
    Flags,
    Floats,
    Ints,
    first_best,
    group_by,
    indexes,
    run_starts,
    running_sums,
)
from knowledge.classifying.routing import Router
from knowledge.induction.batch import Batch
from knowledge.induction.counting import OutcomeCounts, ValueCounts
from knowledge.induction.dividing import RareGroup
from knowledge.induction.growing import Grower
from knowledge.induction.grown import GrownTree
from knowledge.learned.routing import Place, follow
from knowledge.learned.tree import DECIDING_SHARE, SIZEABLE_SHARE, LearnedTree
from knowledge.tables.table import MISSING, Records

GREAT_ODDS = 12  # An outcome is far likelier if its odds are this many times as high.
BEYOND_CHANCE = math.log2(20)  # bits: one table of noise in twenty would show as much
BEYOND_LUCK = math.log2(100)  # bits, for a single test of a group that stands out already
RARE = 0.1  # of all cases
CLEAR_SHARE = 0.8  # of a rare group's cases
FEWEST_CASES = 4
MOST_GROUPS = 20


def surprise(hits: Any, cases: Any, expected: Any) -> Any:
    """Return -log2 of the chance of so many hits, if each case is a hit with the expected chance.

    This is Chernoff's bound: exact if every case is a hit, and otherwise on the cautious side.
    """
    expected = np.clip(expected, 1e-12, 1 - 1e-12)
    share = np.clip(hits / cases, expected, 1 - 1e-15)
    per_case = share * np.log2(share / expected)
    per_case += (1 - share) * np.log2((1 - share) / (1 - expected))
    return cases * per_case


def with_evident_forks(table: Records, grown: GrownTree, keeps: Flags, brevity: float) -> Flags:
    """Return `keeps` with the way to each pruned node that stands out from the leaf above it."""
    keeps, parent = keeps & grown.reachable(keeps), grown.branches.parent
    while True:
        leaf, naming_bits = _leaves_above(table, grown, keeps)
        needed = max(brevity, 1) * (BEYOND_CHANCE + math.log2(keeps.sum() + 1) + naming_bits)
        node, bits = _far_likelier(grown.outcomes, leaf)
        margin = bits - needed[node]
        node, margin = node[margin >= 0], margin[margin >= 0]
        if not node.size:
            return keeps
        # Each leaf gives way to its surest node, and the others are judged again beside that.
        order = np.argsort(leaf[node], kind="stable")
        starts = np.flatnonzero(run_starts(leaf[node][order]))
        way = node[order][first_best(margin[order], starts, 1e-9)]
        while way.size:
            keeps[parent[way]] = True
            way = parent[way][parent[way] != leaf[way]]


def _leaves_above(table: Records, grown: GrownTree, keeps: Flags) -> tuple[Ints, Floats]:
    """[node]: the leaf that it was pruned into, or itself, and the bits to name it from there."""
    parent = grown.branches.parent
    values = np.array([len(levels) for levels in table.levels])[grown.attribute]
    per_fork = np.log2(2 * len(table.attributes) * np.maximum(values - 1, 1))
    leaf, bits = np.arange(len(keeps)), np.zeros(len(keeps))
    for level in grown.by_depth:
        pruned = level[~keeps[parent[level]]]
        leaf[pruned] = leaf[parent[pruned]]
        bits[pruned] = bits[parent[pruned]] + per_fork[parent[pruned]]
    return leaf, bits


def _far_likelier(counts: OutcomeCounts, leaf: Ints) -> tuple[Ints, Floats]:
    """Return the nodes where a rival of their leaf's outcome is far likelier, and the surprise."""
    its_leaf = leaf[counts.node]
    is_rival = (its_leaf != counts.node) & (counts.outcome != counts.conclusion[its_leaf])
    node, outcome, hits = counts.node[is_rival], counts.outcome[is_rival], counts.cases[is_rival]
    outcomes = len(counts.importance)
    at_leaf = np.searchsorted(
        counts.node * outcomes + counts.outcome, leaf[node] * outcomes + outcome
    )
    expected = counts.cases[at_leaf] / counts.size[leaf[node]]

    # The node's cases, and the leaf's other cases, each with that outcome or without.
    misses = counts.size[node] - hits
    other_hits = counts.cases[at_leaf] - hits
    other_misses = counts.size[leaf[node]] - counts.cases[at_leaf] - misses
    others = np.maximum(other_hits + other_misses, 1e-9)
    bits = surprise(hits, hits + misses, expected) + surprise(other_misses, others, 1 - expected)
    is_far = hits * other_misses >= GREAT_ODDS * other_hits * misses
    is_far &= hits >= SIZEABLE_SHARE * (hits + misses)
    return node[is_far], bits[is_far]


class Candidate(NamedTuple):
    """A rare group that points clearly to one outcome."""

    group: RareGroup
    outcome: int
    bits: float  # of surprise, beside the whole table
    needed: float


def lost_groups(
    candidates: list[Candidate],
    table: Records,
    tree: LearnedTree,
    will_shrink: bool,
    limit: int | None,
) -> list[RareGroup]:
    """Return the rare groups that point clearly to an outcome which the tree does not give them.

    A group is one value of a choice, such as chest pain, or a tail of a number. If the tree
    `will_shrink`, the groups that it gets right now are returned too. Each group takes a question,
    so under a `limit` on questions they get half of it, and none if together they are not rare.
    """
    surest = sorted(candidates, key=lambda each: each.needed - each.bits)
    if limit is not None and surest:
        codes = table.codes
        members = [each.group.holds(codes[each.group.attribute]) for each in surest]
        if np.average(np.any(members, axis=0), weights=table.weights) > 2 * RARE:
            return []
    if not (surest := surest[:MOST_GROUPS]):
        return []
    router = Router(tree, table)
    lost = [each for each in surest if _is_lost(table, router, each, will_shrink)]
    return [each.group for each in lost[: None if limit is None else limit // 2]]


def rare_signs(grower: Grower) -> list[Candidate]:
    """Return the rare groups that point clearly to an outcome, whatever the tree is."""
    table, (root, outcomes) = grower.table, grower.root
    unweighted = replace(outcomes, importance=np.ones(len(table.outcomes)))
    shares = table.outcome_counts / table.cases
    values: list[Candidate] = []
    tails: list[Candidate] = []
    rare_values = 0
    for block in grower.counter.blocks(grower.usable, root, outcomes):
        rare = _in_tails(table, root, int(block[0])) if len(block) == 1 else root
        counts = grower.counter.count(block, rare, unweighted, rare.weights(table))
        sides = (0, 1) if counts.are_numbers else (None,)
        for side in sides if len(counts.code) else ():
            entry, hits, cases = _rare_groups(counts, side, RARE * table.cases)
            looked_at = np.bincount(counts.segment[entry[counts.starts_value[entry]]])
            rare_values += int(looked_at.sum()) if side is None else 0
            is_clear = hits >= CLEAR_SHARE * cases
            entry = entry[is_clear]
            code, outcome = counts.code[entry], counts.outcome[entry]
            bits = surprise(hits[is_clear], cases[is_clear], shares[outcome])
            bits += np.log2(outcomes.importance[outcome])
            for place, mine in enumerate(group_by(counts.segment[entry])):
                attribute = int(block[place])
                found = [
                    Candidate(RareGroup(attribute, int(code[i]), side), int(outcome[i]), bits[i], 0)
                    for i in mine[np.argsort(-bits[mine])[:MOST_GROUPS]]
                ]
                if side is None:
                    values += found
                elif found:  # Tails lie inside one another, so only the surest is taken.
                    tails.append(_among(found[0], 2 * len(grower.usable) * looked_at[place]))
    values = [_among(each, rare_values) for each in values]
    tails.sort(key=lambda each: each.group.attribute)  # A tie must not depend on the blocks.
    return [each for each in (*values, *tails) if each.bits >= each.needed]


def _in_tails(table: Records, root: Batch, attribute: int) -> Batch:
    """Leave out the cases in the middle of a number, which are slow to count and in no tail."""
    if not table.attributes[attribute].is_number:
        return root
    codes = table.codes[attribute] - np.intp(MISSING)
    up_to = np.bincount(codes, table.weights, minlength=2)[1:].cumsum()  # A sample may have none.
    low, high = up_to.searchsorted([RARE * table.cases, up_to[-1] - RARE * table.cases])
    case = indexes((codes <= low + 2) | (codes >= high))
    return replace(root, case=case, node=root.node[: len(case)])


def _among(candidate: Candidate, groups: int) -> Candidate:
    return candidate._replace(needed=BEYOND_CHANCE + math.log2(groups))


def _rare_groups(counts: ValueCounts, side: int | None, most: float) -> tuple[Ints, Floats, Floats]:
    """Return the entries whose value gives a rare group, its cases of their outcome, and all."""
    value, segment, cases = counts.by_value
    step = -1 if side else 1  # A tail is summed from its own end.
    if side is not None:
        cases = running_sums(cases[::step], indexes(run_starts(segment[::step])))[::step]
    entry = indexes((cases <= most)[value])
    hits, cases = counts.cases[entry], cases[value[entry]]
    if side is not None:
        alike = counts.outcome[entry] * counts.segments + counts.segment[entry]
        order = alike.argsort(kind="stable")[::step]
        hits[order] = running_sums(hits[order], indexes(run_starts(alike[order])))
    is_enough = cases >= FEWEST_CASES
    return entry[is_enough], hits[is_enough], cases[is_enough]


def _is_lost(table: Records, router: Router, candidate: Candidate, will_shrink: bool) -> bool:
    tree, group, outcome = router.tree, candidate.group, candidate.outcome
    members = indexes(group.holds(table.codes[group.attribute]))
    size = len(members) if table.weights is None else table.weights[members].sum()
    member, ends, weights = map(np.concatenate, zip(*router.spread(members), strict=True))
    case = members[member]
    if table.weights is not None:
        weights *= table.weights[case]
    shares = router.share_of(np.full(len(router.column), outcome))
    is_missed = router.conclusion[ends] != outcome
    if (elsewhere := weights[is_missed].sum()) > 0:
        # The group stands out already, so one plain test will do for the part that is missed.
        wrong = weights[is_missed & (table.outcome_codes[case] == outcome)].sum()
        expected = np.average(shares[ends][is_missed], weights=weights[is_missed])
        if (
            wrong >= DECIDING_SHARE * elsewhere
            and surprise(wrong, elsewhere, expected) >= BEYOND_LUCK
        ):
            return True

    # A tree may give the group its outcome on only some branches. That is safe if the group's
    # cases belong on those branches, and not if they fell there by luck.
    name = table.attributes[group.attribute].name
    places = follow(Place(tree.root, 1.0, {name: _answer_for(table, group)}), lambda *_: False)
    missed = sum(s.weight for s in places if s.node.conclusion != table.outcomes[outcome].name)
    if missed < 1e-9:
        return will_shrink or _is_asked_of_all(tree, name)
    is_sure_sign = group.side is None and (table.outcome_codes[members] == outcome).all()
    return bool(is_sure_sign and surprise(size - elsewhere, size, 1 - missed) < BEYOND_LUCK)


def _is_asked_of_all(tree: LearnedTree, name: str) -> bool:
    """Whether every path asks it, though not first. Then asking it first costs nothing."""
    halts = follow(Place(tree.root, 1.0, {}), lambda _, asked: asked == name)
    weights = [place.weight for place in halts if place.is_waiting]
    return len(weights) > 1 and sum(weights) > 1 - 1e-9


def _answer_for(table: Records, group: RareGroup) -> Answer:
    levels = table.levels[group.attribute]
    if group.side is None:
        return str(levels[group.code])
    low, high = (levels[group.code], levels[-1]) if group.side else (levels[0], levels[group.code])
    return Range(float(low), float(high)) if low < high else float(low)
