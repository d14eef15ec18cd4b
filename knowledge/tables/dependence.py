"""Quick measures of whether the outcomes depend on some columns, before any tree is grown."""

import math

import numpy as np

from knowledge.arrays import Floats, Ints
from knowledge.tables.column import Values
from knowledge.tables.table import row_keys


def depends_on(values: Values, others: list[Values], outcomes: Ints) -> bool:
    """Whether the outcomes depend on a column of numbers that could also be serials."""
    numbers = values.numbers[values.codes]
    counts_up = np.mean(np.diff(numbers) > 0) > 0.9
    is_run = np.ptp(values.distinct_numbers) < 1.25 * len(values.distinct_numbers)
    if len(numbers) < 6 or not any(
        _sorts_outcomes(numbers, columns, outcomes) for columns in ([], others)
    ):
        return not is_run and len(numbers) >= 20 and _differ_by_quarter(numbers, outcomes)
    # A table that is sorted by its outcome follows its serials too, but can do without them.
    return not (is_run and counts_up) or overruled(others, outcomes) > overruled([], outcomes) / 2


def _sorts_outcomes(numbers: Floats, columns: list[Values], outcomes: Ints) -> bool:
    """Whether, among cases alike in some columns, the outcome seldom changes as a number rises."""
    groups = _groups(columns, outcomes)
    order = np.lexsort((numbers, groups))
    changes = int(np.count_nonzero((np.diff(outcomes[order]) != 0) & (np.diff(groups[order]) == 0)))
    owners, sizes = _tally_outcomes(groups, outcomes)
    by_chance = len(outcomes) - float((sizes**2 / np.bincount(groups)[owners]).sum())
    fewest = len(sizes) - (int(groups.max()) + 1)
    return fewest + 0.5 < by_chance and changes <= max(by_chance / 2, fewest)


def _differ_by_quarter(numbers: Floats, outcomes: Ints) -> bool:
    """Whether the outcomes of low and high numbers differ by more than chance, by chi-squared."""
    _, in_order = np.unique(outcomes[np.argsort(numbers)], return_inverse=True)
    kinds = int(in_order.max()) + 1
    found = np.array([np.bincount(part, minlength=kinds) for part in np.array_split(in_order, 4)])
    expected = np.outer(found.sum(axis=1), found.sum(axis=0)) / len(outcomes)
    freedom = 3 * (kinds - 1)
    return bool(((found - expected) ** 2 / expected).sum() > freedom + 2 * math.sqrt(2 * freedom))


def overruled(columns: list[Values], outcomes: Ints) -> int:
    """Count the cases that the best tree on these columns would still get wrong."""
    owners, sizes = _tally_outcomes(_groups(columns, outcomes), outcomes)
    largest = np.zeros(owners.max() + 1, np.intp)
    np.maximum.at(largest, owners, sizes)
    return len(outcomes) - int(largest.sum())


def _groups(columns: list[Values], outcomes: Ints) -> Ints:
    """Number the cases from 0 up, alike where they have the same cells in these columns."""
    rows = row_keys(np.stack([np.zeros_like(outcomes), *(values.codes for values in columns)]))
    return np.unique(rows, return_inverse=True)[1]


def _tally_outcomes(groups: Ints, outcomes: Ints) -> tuple[Ints, Ints]:
    """For each outcome that a group has, return the group, and its cases of that outcome."""
    kinds = int(outcomes.max()) + 1
    pairs, sizes = np.unique(groups * kinds + outcomes, return_counts=True)
    return pairs // kinds, sizes
