"""Removes each question whose branches all go on alike, in whatever order they ask the rest.

Each subtree gets a fingerprint (Blum, Chandra and Wegman, 1980). Every value has a random weight,
and an attribute's weights add up to 1. A fork's fingerprint is the weighted sum of its branches',
so two subtrees have the same one just when they give the same reply to all answers.
"""

from dataclasses import replace

import numpy as np

from knowledge.arrays import Flags, Ints
from knowledge.induction.grown import GrownTree
from knowledge.tables.table import Records

_PRIME = 2**31 - 1  # Sums are taken modulo this, twice over, so that chance never makes two equal.


def without_alike_branches(
    table: Records, grown: GrownTree, keeps: Flags, prediction: Ints
) -> tuple[GrownTree, Flags]:
    """Put each such fork's first branch in its place. That branch's counts are then too low."""
    parent = grown.branches.parent
    remains = grown.reachable(keeps)
    levels = [level[remains[level]] for level in grown.by_depth]
    prints = _fingerprints(table, grown, keeps & remains, prediction, levels)
    children = np.flatnonzero(remains)[1:]
    first = np.full(len(parent), len(parent) - 1)
    np.minimum.at(first, parent[children], children)
    is_odd = (prints[children] != prints[first[parent[children]]]).any(axis=1)
    differs = np.bincount(parent[children[is_odd]], minlength=len(parent)) > 0
    is_alike = keeps & remains & ~differs & ~grown.is_fixed
    if not is_alike.any():
        return grown, keeps

    # From the bottom up, such a fork takes over its first child's attribute and children. Its own
    # children are hung from a leaf, where nothing reaches them.
    leaf = len(parent) - 1  # The last node to be made has no children.
    parent = parent.copy()
    heir = np.arange(len(parent))  # the node whose children a node ends up with
    owner = np.arange(len(parent))  # and the other way round
    for level in [*reversed(levels), np.zeros(1, np.intp)]:
        forks = level[is_alike[level]]
        heir[forks] = heir[first[forks]]
        owner[heir[forks]] = forks
    parent[1:] = np.where(is_alike[parent[1:]], leaf, owner[parent[1:]])
    attribute, keeps = grown.attribute[heir], keeps[heir]
    return replace(
        grown, branches=grown.branches._replace(parent=parent), attribute=attribute
    ), keeps


def _fingerprints(
    table: Records, grown: GrownTree, keeps: Flags, prediction: Ints, levels: list[Ints]
) -> Ints:
    """Return [node, 2]. A value with no branch adds nothing, as if it had a reply of its own."""
    parent, weight = grown.branches.parent, _branch_weights(table, grown, keeps)
    prints = np.where(keeps[:, None], 0, _scrambled(prediction))
    for level in reversed(levels):
        np.add.at(prints, parent[level], prints[level] % _PRIME * weight[level] % _PRIME)
    return prints % _PRIME


def _branch_weights(table: Records, grown: GrownTree, keeps: Flags) -> Ints:
    """Return [node, 2]: the weight of the values that lead to each node."""
    parent, high, node, code = grown.branches
    node, code = node[keeps[parent[node]]], code[keeps[parent[node]]]
    attribute = grown.attribute[parent]
    last = np.array([len(levels) - 1 for levels in table.levels])[attribute[node]]

    def below(code: Ints) -> Ints:
        """The weight of all the values before one."""
        sums = _scrambled(attribute[node] << 32 | code)
        return np.where((code > last)[:, None], 1, np.where((code == 0)[:, None], 0, sums))

    weight = np.zeros((len(parent), 2), np.int64)
    np.add.at(weight, node, below(code + 1) - below(code))
    left = np.flatnonzero(np.isfinite(high))  # The node after it is the threshold's other side.
    weight[left] = _scrambled(high[left].view(np.int64) ^ attribute[left])
    weight[left + 1] = 1 - weight[left]
    return weight % _PRIME


def _scrambled(numbers: Ints) -> Ints:
    """Return two random-looking residues for each number, by multiplying and shifting."""
    bits = numbers.astype(np.uint64)[:, None] * np.uint64(2) + np.arange(1, 3, dtype=np.uint64)
    for _ in range(3):
        bits = (bits ^ bits >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15)
    return (bits % np.uint64(_PRIME)).astype(np.int64)
