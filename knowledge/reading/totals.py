"""Finds the rows that sum up other rows.

Such a row has a word for total outside the outcome, and it adds up or has no outcome. Only the
last row may be labelled otherwise, and then its figures have to prove it.
"""

import re
from collections.abc import Collection

import numpy as np

from knowledge.arrays import Floats, Ints, distinct
from knowledge.reading.figures import words_of
from knowledge.reading.grid import Column
from knowledge.text import fold
from knowledge.values.notation import bounds_in, is_amount
from knowledge.values.numerals import read_number

_SUM = r"(?:grand |sub-? ?)?totals?|sum|summe|gesamt|totale|totaal|итого|[合总總小][计計]"
_MEAN = r"average|mean|avg\.?"
_LABEL = re.compile(rf"(?i)\s*(?:{_SUM}|{_MEAN}|count):?\s*")
_WORD = re.compile(rf"(?i)\b(?:{_SUM}|{_MEAN})\b")
_TALLY = re.compile(r"(?:\D+[:=] ?)?(\d+)")


def read_quantity(cell: str) -> float | None:
    return read_number(bounds_in(cell)[0].numeral) if is_amount(cell) else None


def is_total_label(text: str) -> bool:
    return bool(_LABEL.fullmatch(text))


def find_totals(
    columns: list[Column], cases: Ints, outcome: Column | None, literal: Collection[str]
) -> list[int]:
    """`literal` holds folded words that are known to be values."""
    if len(cases) < 3 or len(columns) < 2:
        return []

    def is_label(text: str) -> bool:
        return is_total_label(text) and fold(text) not in literal

    totals: list[int] = []
    for column in columns:
        if column is outcome or not any(map(is_total_label, words_of(column.texts))):
            continue
        is_labelled = column.take(cases).where(is_label, figures=False)
        rows, others = cases[is_labelled].tolist(), cases[~is_labelled]
        rest = [each for each in columns if each is not column]
        # A word that labels a case anywhere is a value, even where the figures happen to fit.
        starts = [-1, *rows]
        if all(
            _is_total(column, rest, outcome, row, others[others < row], start)
            for row, start in zip(rows, starts, strict=False)
        ):
            totals += rows
    last, above = int(cases[-1]), np.setdiff1d(cases[:-1], totals, assume_unique=True)
    if (
        last not in totals
        and outcome is not None
        and _ends_in_totals(columns, outcome, last, above)
    ):
        totals.append(last)
    return sorted(set(totals))


def _is_total(
    labels: Column, rest: list[Column], outcome: Column | None, row: int, above: Ints, start: int
) -> bool:
    """`start` is the row after which the row's own section begins."""
    if not above.size:
        return False
    has_only_figures = all(_is_blank_or_figure(column.cell(row)) for column in rest)
    if has_only_figures and outcome is not None and _lacks_outcome(outcome, row, above):
        return True
    if re.match(rf"(?i){_MEAN}", labels.cell(row)):
        # Among low and high, "average" is a value, and its figures are bound to be middling.
        if len(distinct(labels.codes[above])) < len(above):
            return False
        agreements = _agreements(rest, row, [above], as_means=True)
    else:
        agreements = _agreements(rest, row, [above, above[above > start]], as_means=False)
    return sum(agreements) > len(agreements) / 2


def _ends_in_totals(columns: list[Column], outcome: Column, row: int, above: Ints) -> bool:
    """A last row may word its label freely, if its figures are too good for chance."""
    if _counts_the_cases(columns, outcome, row, above):
        return True
    words = [column for column in columns if not _is_blank_or_figure(column.cell(row))]
    labels = [column for column in words if column is not outcome]
    if len(labels) > 1 or not all(_WORD.search(column.cell(row)) for column in labels):
        return False
    if any(column.codes[row] in column.codes[above] for column in labels):
        return False
    if not labels and all(column.cell(row) for column in columns):
        return False
    as_means = any(re.search(rf"(?i){_MEAN}", column.cell(row)) for column in labels)
    agreements = _agreements(columns, row, [above], as_means)
    return len(agreements) > 1 and all(agreements)


def _counts_the_cases(columns: list[Column], outcome: Column, row: int, above: Ints) -> bool:
    """Whether a row has the number of cases where they have words, and no value of theirs."""
    tally = _TALLY.fullmatch(outcome.cell(row))
    if not tally or tally[1] != str(len(above)):
        return False
    if any(column.cell(row) and column.codes[row] in column.codes[above] for column in columns):
        return False
    outcomes = set(outcome.cells(above))
    return len(outcomes) < len(above) and not re.search(r"\d", "".join(outcomes))


def _is_blank_or_figure(cell: str) -> bool:
    return not cell or cell[0].isdigit() or read_quantity(cell) is not None


def _lacks_outcome(outcome: Column, row: int, above: Ints) -> bool:
    """Under a column of words, a figure is a count and no outcome."""
    return not outcome.cell(row) or not any(map(_is_blank_or_figure, set(outcome.cells(above))))


@np.errstate(over="ignore", invalid="ignore")  # A sum that overflows equals no cell.
def _agreements(
    columns: list[Column], row: int, sections: list[Ints], as_means: bool
) -> list[bool]:
    """For each of a row's figures, whether it is the sum, or the mean, of one of the sections."""
    agreements = []
    for column in columns:
        cell = column.cell(row)
        if (shown := read_quantity(cell)) is None:
            continue
        decimals = re.search(r"[.,](\d+)", cell)
        rounding = 0.51 * 10.0 ** -(len(decimals[1]) if decimals else 0)
        parts = [_numbers(column, rows) for rows in sections]
        figures = [part.mean() if as_means else part.sum() for part in parts if len(part) > 1]
        if figures:
            agreements.append(any(abs(shown - figure) <= rounding for figure in figures))
    return agreements


def _numbers(column: Column, rows: Ints) -> Floats:
    codes, positions = np.unique(column.codes[rows], return_inverse=True)
    by_code = np.array([read_quantity(column.texts[code]) for code in codes.tolist()], dtype=float)
    numbers = by_code[positions]
    return numbers.compress(~np.isnan(numbers))
