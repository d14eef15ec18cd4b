"""Quick measures of whether the outcomes depend on some columns, before any tree is grown."""

import math

import numpy as np

from knowledge.arrays import Flags, Floats, Ints
from knowledge.tables.column import ColumnCells
from knowledge.tables.table import row_keys


def counts_up(cells: ColumnCells) -> bool:
    """Whether nearly every number is larger than the one above it."""
    return bool(np.mean(np.diff(cells.numbers[cells.codes]) > 0) > 0.9)


def is_dense(cells: ColumnCells) -> bool:
    """Whether most whole numbers occur, from the column's least to its greatest."""
    return bool(np.ptp(cells.distinct_numbers) < 1.25 * len(cells.distinct_numbers))


def depends_on(cells: ColumnCells, others: list[ColumnCells], outcomes: Ints) -> bool:
    """Whether the outcomes depend on a column of numbers that could also be serials."""
    numbers = cells.numbers[cells.codes]
    if len(numbers) >= 6 and any(_sorts_outcomes(numbers, each, outcomes) for each in ([], others)):
        if not (is_dense(cells) and counts_up(cells)):
            return True
        # In a table sorted by outcome, serials seem to matter. So see whether the others will do.
        return fewest_errors(others, outcomes) > fewest_errors([], outcomes) / 2
    if len(numbers) < 20 or is_dense(cells):
        return False
    quarters = np.arange(len(numbers)) * 4 // len(numbers)
    return differ_beyond_chance(quarters, outcomes[np.argsort(numbers)], deviations=2)


def _sorts_outcomes(numbers: Floats, columns: list[ColumnCells], outcomes: Ints) -> bool:
    """Whether, among cases alike in some columns, the outcome seldom changes as a number rises."""
    groups = _groups(columns, outcomes)
    order = np.lexsort((numbers, groups))
    changes = int(np.count_nonzero((np.diff(outcomes[order]) != 0) & (np.diff(groups[order]) == 0)))
    owners, sizes = _tally_outcomes(groups, outcomes)
    by_chance = len(outcomes) - float((sizes**2 / np.bincount(groups)[owners]).sum())
    fewest = len(sizes) - (int(groups.max()) + 1)
    return fewest + 0.5 < by_chance and changes <= max(by_chance / 2, fewest)


def differ_beyond_chance(groups: Ints | Flags, outcomes: Ints, deviations: float) -> bool:
    """Whether groups of cases differ in outcome: chi-squared is so many deviations too high."""
    found = np.array([np.bincount(outcomes, groups == each) for each in range(groups.max() + 1)])
    found = found[:, found.any(axis=0)]
    expected = np.outer(found.sum(axis=1), found.sum(axis=0)) / len(outcomes)
    chi_squared = ((found - expected) ** 2 / expected).sum()
    freedom = (found.shape[0] - 1) * (found.shape[1] - 1)
    return bool(chi_squared > freedom + deviations * math.sqrt(2 * freedom))


def fewest_errors(columns: list[ColumnCells], outcomes: Ints) -> int:
    """Count the cases that the best tree on these columns would still get wrong."""
    owners, sizes = _tally_outcomes(_groups(columns, outcomes), outcomes)
    largest = np.zeros(owners.max() + 1, np.intp)
    np.maximum.at(largest, owners, sizes)
    return len(outcomes) - int(largest.sum())


def _groups(columns: list[ColumnCells], outcomes: Ints) -> Ints:
    """Number the cases from 0 up, alike where they have the same cells in these columns."""
    rows = row_keys(np.stack([np.zeros_like(outcomes), *(cells.codes for cells in columns)]))
    return np.unique(rows, return_inverse=True)[1]


def _tally_outcomes(groups: Ints, outcomes: Ints) -> tuple[Ints, Ints]:
    """For each outcome that a group has, return the group, and its cases of that outcome."""
    kinds = int(outcomes.max()) + 1
    pairs, sizes = np.unique(groups * kinds + outcomes, return_counts=True)
    return pairs // kinds, sizes
