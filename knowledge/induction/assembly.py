"""Turns a grown and pruned tree into a `LearnedTree`."""

from array import array
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowledge.arrays import Flags, Floats, Ints, group_by, ranges
from knowledge.classifying.routing import Router
from knowledge.induction.counting import OutcomeCounts
from knowledge.induction.grown import GrownTree
from knowledge.induction.likeness import without_alike_branches
from knowledge.induction.watching import NOBODY, Watcher
from knowledge.learned.tree import (
    CLEAR,
    CONTESTED,
    DECIDING_SHARE,
    LEAF,
    SIZEABLE_SHARE,
    TYPECODES,
    UNDECIDED,
    Arrays,
    LearnedTree,
)
from knowledge.tables.table import MISSING, Records, row_keys


def assemble(
    table: Records,
    grown: GrownTree,
    unpruned: Flags,
    method: str,
    watcher: Watcher = NOBODY,
    *,
    must_agree: bool = False,
) -> LearnedTree:
    """Only the `unpruned` forks can stay. With `must_agree`, any dissent makes a node undecided."""
    importance = np.array([outcome.importance for outcome in table.outcomes])
    outcomes = replace(grown.with_drawn, importance=importance)
    # [node]: a label that is equal for the nodes that have the same `Prediction`
    prediction = row_keys(np.array([outcomes.conclusion, doubt_of(outcomes, must_agree)]))
    keeps = _without_needless_forks(grown, unpruned, prediction)
    plainer = grown
    if outcomes.cases.sum() == grown.outcomes.cases.sum():  # Lots could not be drawn again.
        plainer, keeps = without_alike_branches(table, grown, keeps, prediction)
    watcher.finish(grown, unpruned, plainer, keeps)
    columns, nodes, above, sizes = _in_order(table, plainer, keeps)

    def tree_with(at_leaves: OutcomeCounts) -> LearnedTree:
        counts = summed_up(at_leaves, above, sizes)
        arrays = as_arrays(
            **columns,
            conclusion=counts.conclusion,
            doubt=doubt_of(counts, must_agree),
            **count_columns("count", counts),
            **count_columns("expected", counts),
        )
        return LearnedTree(**table.for_tree(), method=method, cases=table.cases, arrays=arrays)

    leaves = np.flatnonzero(columns["attribute"] == LEAF)
    entry, owner = ranges(outcomes.starts[nodes[leaves]], outcomes.different[nodes[leaves]])
    tree = tree_with(
        OutcomeCounts(leaves[owner], outcomes.outcome[entry], outcomes.cases[entry], importance)
    )
    if plainer is not grown:  # A branch that stands for its siblings too has their cases as well.
        tree = tree_with(_recounted(table, tree, importance))
    if method == "id3":
        _make_undecided_by_blanks(table, tree)
    return tree


def doubt_of(counts: OutcomeCounts, must_agree: bool) -> Ints:
    others = counts.cases.copy()
    others[counts.leading] = 0
    runner_up = np.maximum.reduceat(others, counts.starts)
    is_contested = runner_up >= (SIZEABLE_SHARE - 1e-9) * counts.size
    most_errors = 0 if must_agree else 1 - DECIDING_SHARE
    is_undecided = counts.errors > (most_errors + 1e-9) * counts.weight
    return np.select([is_undecided, is_contested], [UNDECIDED, CONTESTED], CLEAR)


def _recounted(table: Records, tree: LearnedTree, importance: Floats) -> OutcomeCounts:
    parts = []
    router = Router(tree, table)
    for case, node, share in router.spread(np.arange(len(table)), always_to_leaves=True):
        weight = share if table.weights is None else share * table.weights[case]
        parts.append((node[share > 0], table.outcome_codes[case[share > 0]], weight[share > 0]))
    node, outcome, weight = map(np.concatenate, zip(*parts, strict=True))
    return OutcomeCounts.of(node, outcome, weight, importance)


def _make_undecided_by_blanks(table: Records, tree: LearnedTree) -> None:
    """An exact tree is never decided against a row with blanks that the answers fit.

    Such a row may be a rule, whose blanks mean that the value does not matter.
    """
    incomplete = np.flatnonzero((table.codes == MISSING).any(axis=0))
    conclusion, doubt = np.asarray(tree.arrays.conclusion), np.asarray(tree.arrays.doubt)
    for case, node, _ in Router(tree, table).spread(incomplete) if incomplete.size else ():
        doubt[node[conclusion[node] != table.outcome_codes[incomplete[case]]]] = UNDECIDED


def _in_order(
    table: Records, grown: GrownTree, keeps: Flags
) -> tuple[dict[str, NDArray[Any]], Ints, Ints, list[int]]:
    """Number the nodes level by level. Siblings go by threshold, or by their first value.

    Return the arrays that give the tree's shape and, in that order, each node's number in the
    grown tree and its parent's new number. Also return the number of nodes on each level.
    """
    stays, parent, high, depth = _merge_chains(grown, keeps)
    value_node, value = _values(table, grown, stays)
    first_value = np.full(len(parent), np.iinfo(np.intp).max)
    np.minimum.at(first_value, value_node, value)

    number, order = np.zeros(len(parent), np.intp), [np.zeros(1, np.intp)]
    kept, done = np.flatnonzero(stays), 1
    for level in (kept[each] for each in group_by(depth[kept])[1:]):
        order.append(level[np.lexsort((first_value[level], high[level], number[parent[level]]))])
        number[order[-1]] = done + np.arange(len(level))
        done += len(level)
    nodes = np.concatenate(order)
    attribute = np.where(keeps[nodes], grown.attribute[nodes], LEAF)
    above = number[parent[nodes]]
    value_start = _starts(number[value_node], len(nodes))
    child_start = _starts(above[1:], len(nodes)) + 1
    columns: dict[str, NDArray[Any]] = {
        "attribute": attribute,
        "gap": _lacks_branch(table, attribute, above, value_start, child_start),
        "child_start": child_start,
        "high": high[nodes],
        "value_start": value_start,
        "value": value[np.lexsort((value, number[value_node]))],
    }
    return columns, nodes, above, [len(level) for level in order]


def _without_needless_forks(grown: GrownTree, keeps: Flags, prediction: Ints) -> Flags:
    """Make a leaf of each fork whose every answer gives the same conclusion."""
    parent = grown.branches.parent
    lowest, highest = np.where(keeps, prediction.max(), prediction), np.where(keeps, -1, prediction)
    for level in reversed(grown.by_depth):
        level = level[keeps[parent[level]]]
        np.minimum.at(lowest, parent[level], lowest[level])
        np.maximum.at(highest, parent[level], highest[level])
    return keeps & (lowest < highest)


def _merge_chains(grown: GrownTree, keeps: Flags) -> tuple[Flags, Ints, Floats, Ints]:
    """Dissolve each fork that tests its parent's attribute again, so that one node asks it.

    Return the nodes that stay, and each node's new parent, threshold and depth.
    """
    parent, high = grown.branches.parent.copy(), grown.branches.high.copy()
    depth = grown.depth.copy()
    dissolves = keeps & (grown.attribute == grown.attribute[parent]) & (parent >= 0)
    for level in grown.by_depth:
        moved = level[dissolves[parent[level]]]
        high[moved] = np.minimum(high[moved], high[parent[moved]])
        parent[moved] = parent[parent[moved]]
        depth[level] = depth[parent[level]] + 1
    return grown.reachable(keeps) & ~dissolves, parent, high, depth


def _values(table: Records, grown: GrownTree, stays: Flags) -> tuple[Ints, Ints]:
    """Return the (node, value) entries, with values as indexes into their attribute's own list."""
    places: list[int] = []
    for attribute, levels in zip(table.attributes, table.levels, strict=True):
        place = {value: index for index, value in enumerate(attribute.values)}
        places += [place[value] for value in levels] if place else []
    widths = np.array([len(attribute.values) for attribute in table.attributes])
    parent, _, node, code = grown.branches
    node, code = node[stays[node]], code[stays[node]]
    first = (np.cumsum(widths) - widths)[grown.attribute[parent[node]]]
    return node, np.array(places, dtype=np.intp)[first + code]


def summed_up(at_leaves: OutcomeCounts, above: Ints, sizes: list[int]) -> OutcomeCounts:
    """Count each fork from its leaves, level by level from the bottom."""
    node, outcome, cases = at_leaves.node, at_leaves.outcome, at_leaves.cases
    bounds = np.searchsorted(node, np.cumsum([0, *sizes]))
    levels: list[tuple[Ints, Ints, Floats]] = [(node[:0], outcome[:0], cases[:0])]
    for start, end in zip(bounds[-2::-1], bounds[:0:-1], strict=True):
        deeper, their_outcome, their_cases = levels[-1]
        level = OutcomeCounts.of(
            np.append(node[start:end], above[deeper]),
            np.append(outcome[start:end], their_outcome),
            np.append(cases[start:end], their_cases),
            at_leaves.importance,
        )
        levels.append((level.node, level.outcome, level.cases))
    node, outcome, cases = map(np.concatenate, zip(*reversed(levels), strict=True))
    return OutcomeCounts(node, outcome, cases, at_leaves.importance)


def _lacks_branch(
    table: Records, attribute: Ints, above: Ints, value_start: Ints, child_start: Ints
) -> Flags:
    """Flag the forks whose branches have fewer values than can come there."""
    widths = np.array([*(len(each.values) for each in table.attributes), 0])
    covered = np.diff(value_start[child_start])
    possible = widths[attribute]
    forks = np.flatnonzero(covered < possible)
    via: Ints = forks
    while (is_below := via > 0).any():  # An earlier test of the attribute narrows what is possible.
        forks, via = forks[is_below], via[is_below]
        is_test = attribute[above[via]] == attribute[forks]
        possible[forks[is_test]] = value_start[via[is_test] + 1] - value_start[via[is_test]]
        forks, via = forks[~is_test], above[via[~is_test]]
    return covered < possible


def _starts(owners: Ints, nodes: int) -> Ints:
    return np.append(0, np.cumsum(np.bincount(owners, minlength=nodes)))


def count_columns(name: str, counts: OutcomeCounts) -> dict[str, NDArray[Any]]:
    start = np.append(counts.starts, len(counts.node))
    return {
        f"{name}_start": start,
        f"{name}_outcome": counts.outcome,
        f"{name}_cases": counts.cases,
    }


def as_arrays(**columns: NDArray[Any]) -> Arrays:
    typed: dict[str, Any] = {
        name: array(code, columns[name].astype(code).tobytes()) for name, code in TYPECODES.items()
    }
    return Arrays(**typed)
