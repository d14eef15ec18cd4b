"""Grows a tree in place of an exact one, when some of what that asks is withheld.

ID3 fits any table, by noise if it must. So the new tree is trusted only as far as it is simple.
"""

import math

import numpy as np

from knowledge.arrays import Flags, Floats, Ints
from knowledge.induction.auto import learn_id3
from knowledge.induction.brief import learn_brief
from knowledge.induction.evidence import BEYOND_CHANCE, RARE, surprise
from knowledge.induction.growing import Limits
from knowledge.induction.id3 import entropy
from knowledge.learned.tree import CONTESTED, LEAF, UNDECIDED, LearnedTree
from knowledge.tables.table import Records

MOST_LEAVES = 2  # times the exact tree's, for the new one to be exact too


def in_place_of_exact(
    parent: LearnedTree, table: Records, limits: Limits, brevity: float
) -> LearnedTree:
    shares = table.outcome_counts / table.cases
    tree = learn_id3(table, limits) if parent.method == "id3" else None
    if tree and _leaves(tree) <= _leaves(parent):
        return tree
    if tree is None or _leaves(tree) > MOST_LEAVES * _leaves(parent):
        # No row of such a table is noise, so a dissent counts if it is sizeable, or rare.
        tree = learn_brief(table, limits, brevity)
        node, outcome, _ = _counts(tree)
        is_rare = (shares[outcome] <= RARE) & (outcome != np.asarray(tree.arrays.conclusion)[node])
        _make_undecided(tree, is_rare | (np.asarray(tree.arrays.doubt)[node] == CONTESTED))
    else:
        # With leaves to spare, a few cases may have come together by chance.
        _, outcome, cases = _counts(tree)
        _make_undecided(tree, surprise(cases, cases, shares[outcome]) < BEYOND_CHANCE)
    if _is_luck(tree, table, limits):
        np.asarray(tree.arrays.doubt)[:] = UNDECIDED
    return tree


def _is_luck(tree: LearnedTree, table: Records, limits: Limits) -> bool:
    """Whether a tree tells less of the outcomes than the bits that it takes to name its splits."""
    node, _, cases = _counts(tree)
    bits = entropy(cases, node, len(tree.arrays.attribute)) * np.bincount(node, cases)
    gain = bits[0] - bits[np.asarray(tree.arrays.attribute) == LEAF].sum()
    splits = sum(len(each) - 1 for a, each in enumerate(table.levels) if a not in limits.withheld)
    forks = _leaves(tree) - 1
    shape = 2 * max(forks - 1, 0)  # There are under 4 ** (n - 1) ways to arrange n forks.
    return bool(gain < forks * math.log2(max(splits, 1)) + shape + BEYOND_CHANCE)


def _leaves(tree: LearnedTree) -> int:
    return tree.arrays.attribute.count(LEAF)


def _counts(tree: LearnedTree) -> tuple[Ints, Ints, Floats]:
    """[entry]: a node, an outcome, and its cases there."""
    arrays = tree.arrays
    node = np.repeat(np.arange(len(arrays.doubt)), np.diff(arrays.count_start))
    return node, np.asarray(arrays.count_outcome), np.asarray(arrays.count_cases)


def _make_undecided(tree: LearnedTree, entries: Flags) -> None:
    """Make the nodes of some entries undecided."""
    node, _, _ = _counts(tree)
    np.asarray(tree.arrays.doubt)[node[entries]] = UNDECIDED
