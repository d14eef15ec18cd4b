"""Finds the faults of a table: rows that clash, and combinations that no row covers."""

import math
from typing import NamedTuple

import numpy as np

from knowledge.arrays import Ints, run_starts
from knowledge.attributes import OneOf
from knowledge.rules import Clause
from knowledge.tables.table import ANY, MISSING, Table

_SEARCH_STEPS = 3000


class Coverage(NamedTuple):
    """Combinations of the choices' values. Numbers have no combinations to count."""

    combinations: int
    uncovered: int | None  # None if `*` rows overlap in too many ways to count
    examples: list[tuple[Clause, ...]]  # Each stands for all the combinations that meet it.


def clashes(table: Table) -> list[Ints]:
    """Return the groups of cases that the same answers lead to and that differ in outcome."""
    keys = _row_keys(table.codes)
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(run_starts(keys[order]))
    outcomes, ends = table.outcome_codes[order], np.append(starts[1:], len(order))
    differ = np.minimum.reduceat(outcomes, starts) < np.maximum.reduceat(outcomes, starts)
    groups = [order[start:end] for start, end in zip(starts[differ], ends[differ], strict=True)]
    if table.has_wildcards:
        groups += _even_overlaps(table, keys)
    return sorted(groups, key=lambda group: int(group[0]))


def coverage(table: Table, examples: int = 5) -> Coverage:
    choices = [index for index, each in enumerate(table.attributes) if not each.is_number]
    if not choices:
        return Coverage(1, 0, [])
    # "anything else" is offered to the person who answers. The author need not cover it.
    attributes = [table.attributes[index] for index in choices]
    offered = [
        np.flatnonzero(np.isin(table.levels[i], each.values[: len(each.values) - each.is_open]))
        for i, each in zip(choices, attributes, strict=True)
    ]
    widths = [len(codes) for codes in offered]
    codes = table.codes[choices]
    codes = codes[:, (codes != MISSING).all(axis=0)]
    codes = codes[:, np.unique(_row_keys(codes), return_index=True)[1]]

    def clause(column: int, chosen: Ints) -> Clause:
        return Clause(attributes[column], OneOf(tuple(table.levels[choices[column]][chosen])))

    found: list[tuple[int, tuple[Clause, ...]]] = []
    stack: list[tuple[Ints, list[int], tuple[Clause, ...]]] = [(codes, [*range(len(choices))], ())]
    for _ in range(_SEARCH_STEPS if codes.size else 0):
        if not stack or (len(found) >= examples and not table.has_wildcards):
            break
        rows, free, clauses = stack.pop()
        is_any = rows[free] == ANY
        size = math.prod(widths[column] for column in free)
        if is_any.all(axis=0).any() or (rows.shape[1] == size and not is_any.any()):
            continue
        named = {column: np.unique(rows[column]) for column in free[:50]}
        column = min(named, key=lambda c: (named[c][0] == ANY, len(named[c]) >= widths[c]))
        absent = np.setdiff1d(offered[column], named[column])
        if absent.size and named[column][0] != ANY:
            found.append((size // widths[column] * len(absent), (*clauses, clause(column, absent))))
        rest = [other for other in free if other != column]
        for code in (offered[column] if named[column][0] == ANY else named[column])[::-1]:
            mine = rows[:, (rows[column] == code) | (rows[column] == ANY)]
            stack.append((mine, rest, (*clauses, clause(column, np.array([code])))))
    total = math.prod(widths)
    uncovered: int | None = total - codes.shape[1]
    if table.has_wildcards:
        uncovered = None if stack else sum(size for size, _ in found)
    largest = sorted(found, key=lambda each: -each[0])[:examples]
    return Coverage(total, uncovered, [clauses for _, clauses in largest])


def _row_keys(codes: Ints) -> Ints:
    """Return a number for each case that is the same only for the same cells."""
    keys, size = np.zeros(codes.shape[1], np.intp), 1
    for column in codes:
        width = int(column.max(initial=0)) + 1 - ANY
        if size * width >= 2**62:
            distinct, keys = np.unique(keys, return_inverse=True)
            size = len(distinct)
        keys, size = keys * width + column - ANY, size * width
    return keys


def _even_overlaps(table: Table, keys: Ints) -> list[Ints]:
    """Return the pairs of `*` rows that overlap, with no row of fewer `*` to settle it."""
    rows = table.codes.T
    stars = (rows == ANY).sum(axis=1)
    pairs = []
    for case in np.flatnonzero(stars).tolist():
        row = rows[case]
        is_rival = (stars == stars[case]) & (table.outcome_codes != table.outcome_codes[case])
        rivals = np.flatnonzero(is_rival & (keys != keys[case]))
        rivals = rivals[rivals > case]
        rivals = rivals[((rows[rivals] == row) | (rows[rivals] == ANY) | (row == ANY)).all(axis=1)]
        stronger = rows[stars < stars[case]] if rivals.size else rows[:0]
        for rival in rivals.tolist():
            overlap = np.where(row == ANY, rows[rival], row)
            if not ((stronger == overlap) | (stronger == ANY)).all(axis=1).any():
                pairs.append(np.array([case, rival]))
    return pairs
