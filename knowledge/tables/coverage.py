"""Finds the faults of records: rows that clash, and combinations that no row covers."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from knowledge.arrays import Ints, distinct, run_starts
from knowledge.model.rules import Clause
from knowledge.tables.table import MISSING, Records, row_keys
from knowledge.values.conditions import OneOf

Region = dict[int, Ints]  # by column: the codes that it is confined to


class Coverage(NamedTuple):
    """Combinations of the choices' values. Numbers have no combinations to count."""

    combinations: int
    uncovered: int
    examples: list[tuple[Clause, ...]]  # Each stands for all the combinations that meet it.


def clashes(table: Records) -> list[Ints]:
    """Return the groups of cases that the same answers lead to and that differ in outcome."""
    keys = row_keys(table.codes)
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(run_starts(keys[order]))
    outcomes, ends = table.outcome_codes[order], np.append(starts[1:], len(order))
    differ = np.minimum.reduceat(outcomes, starts) < np.maximum.reduceat(outcomes, starts)
    groups = (order[start:end] for start, end in zip(starts[differ], ends[differ], strict=True))
    return sorted(groups, key=lambda group: int(group[0]))


def coverage(table: Records, examples: int | None = 5) -> Coverage:
    choices = [index for index, each in enumerate(table.attributes) if not each.is_number]
    codes = table.codes[choices]
    codes = codes[:, (codes != MISSING).all(axis=0)]
    if not codes.size:
        return Coverage(1, 0, [])
    codes = codes[:, np.unique(row_keys(codes), return_index=True)[1]]
    attributes, levels = [table.attributes[i] for i in choices], [table.levels[i] for i in choices]
    widths = [len(each) for each in levels]
    found = [
        tuple(Clause(attributes[i], OneOf(tuple(levels[i][each]))) for i, each in region.items())
        for region in islice(_uncovered(codes, widths), examples)
    ]
    return Coverage(math.prod(widths), math.prod(widths) - codes.shape[1], found)


def _uncovered(codes: Ints, widths: list[int]) -> Iterator[Region]:
    """Yield regions that hold no row, the wider ones first. The rows must all differ."""
    stack: list[tuple[Ints, Region]] = [(codes, {})]
    while stack:
        rows, region = stack.pop()
        free = [column for column in range(len(widths)) if column not in region]
        if rows.shape[1] == math.prod(widths[column] for column in free):
            continue
        named = {column: distinct(rows[column]) for column in free[:50]}
        column = min(named, key=lambda each: len(named[each]) == widths[each])
        if (absent := np.setdiff1d(np.arange(widths[column]), named[column])).size:
            yield region | {column: absent}
        for code in named[column][::-1]:
            stack.append((rows[:, rows[column] == code], region | {column: np.array([code])}))
