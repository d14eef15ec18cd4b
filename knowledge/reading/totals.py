"""Finds the rows that sum up other rows.

Such a row has a label such as `Total` outside the outcome, and it adds up or has no outcome.
"""

import re
from collections.abc import Collection

import numpy as np

from knowledge.arrays import Ints
from knowledge.reading.figures import words_of
from knowledge.reading.grid import Column
from knowledge.text import fold
from knowledge.values.notation import bounds_in, is_amount
from knowledge.values.numerals import read_number

_MEAN = r"average|mean|avg\.?"
_SUM = r"(?:sub-? ?)?totals?|sum|summe|gesamt|totale|totaal|итого|[合总總小][计計]|count"
_LABEL = re.compile(rf"(?i)\s*(?:\w+ )?(?:{_SUM}|{_MEAN}):?\s*|number of \w+")


def is_total_label(text: str) -> bool:
    return bool(_LABEL.fullmatch(text))


def find_totals(
    columns: list[Column], cases: Ints, outcome: Column | None, literal: Collection[str]
) -> list[int]:
    """`literal` holds folded words that are known to be values."""

    def is_label(text: str) -> bool:
        return is_total_label(text) and fold(text) not in literal

    totals: set[int] = set()
    for column in columns if len(cases) > 2 and len(columns) > 1 else ():
        if column is outcome or not any(map(is_total_label, words_of(column.texts))):
            continue
        is_labelled = column.take(cases).where(is_label, figures=False)
        rows, others = cases[is_labelled].tolist(), cases[~is_labelled]
        rest = [each for each in columns if each is not column]
        # A word that labels a case anywhere is a value, even where the figures happen to fit.
        if all(
            _is_total(column, rest, outcome, row, others[others < row], start)
            for row, start in zip(rows, [-1, *rows], strict=False)
        ):
            totals.update(rows)
    return sorted(totals)


def _is_total(
    labels: Column, rest: list[Column], outcome: Column | None, row: int, above: Ints, start: int
) -> bool:
    """`start` is the row after which the row's own section begins."""
    if not above.size:
        return False
    if outcome is not None and all(_is_blank_or_figure(each.cell(row)) for each in rest):
        # Under a column of words, a figure is a count and no outcome.
        has_words = not any(map(_is_blank_or_figure, set(outcome.cells(above))))
        if has_words or not outcome.cell(row):
            return True
    is_mean = bool(re.search(rf"(?i){_MEAN}", labels.cell(row)))
    if is_mean and len(set(labels.cells(above))) < len(above):
        return False  # Among low and high, "average" is a value, and its figures are middling.
    sections = [above] if is_mean else [above, above[above > start]]
    figures = [each for each in rest if is_amount(each.cell(row))]
    agreeing = [any(_adds_up(c, row, rows, is_mean) for rows in sections) for c in figures]
    # "Class average" is a label, but "below average" is a value whose one figure may happen to fit.
    is_plain = re.fullmatch(rf"(?i)(?:grand |sub ?)?(?:{_SUM}|{_MEAN}):?", labels.cell(row))
    return sum(agreeing) > max(len(agreeing) / 2, 0 if is_plain else 1)


@np.errstate(over="ignore", invalid="ignore")  # A sum that overflows equals no cell.
def _adds_up(column: Column, row: int, rows: Ints, is_mean: bool) -> bool:
    codes, places = np.unique(column.codes[rows], return_inverse=True)
    numbers = np.array([_number(column.texts[code]) for code in codes.tolist()], float)[places]
    numbers, cell = numbers[~np.isnan(numbers)], column.cell(row)
    decimals = re.search(r"[.,](\d+)", cell)
    rounding = 0.51 * 10.0 ** -(len(decimals[1]) if decimals else 0)
    if len(numbers) < 2:
        return False
    return bool(abs((numbers.mean() if is_mean else numbers.sum()) - _number(cell)) <= rounding)


def _number(cell: str) -> float | None:
    return read_number(bounds_in(cell)[0].numeral) if is_amount(cell) else None


def _is_blank_or_figure(cell: str) -> bool:
    return not cell or cell[0].isdigit() or is_amount(cell)
