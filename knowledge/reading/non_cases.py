"""Finds the rows under a header that are not cases: totals, units, repeated headers, footers.

A rule may be mostly blank, or hold an outcome and nothing else, so few cells alone prove nothing.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from knowledge.arrays import Flags, Ints
from knowledge.reading.columns import Column, python_texts
from knowledge.reading.header import Fit, Line, columns_of, fit, holds_numbers
from knowledge.text import fold
from knowledge.values.dates import is_date
from knowledge.values.marks import DASHES
from knowledge.values.notation import bounds_in, is_amount
from knowledge.values.numerals import read_number

_MEAN = r"average|mean|avg\.?"
_SUM = r"(?:sub-? ?)?totals?|sum|summe|gesamt|totale|totaal|итого|[合总總小][计計]|count"
_TOTAL_LABEL = re.compile(rf"(?i)\s*(?:\w+ )?(?:{_SUM}|{_MEAN}):?\s*|number of \w+")
_MOST_SUBHEADINGS = 3
_MOST_FOOTERS = 5
# A ruled line, a remark in brackets, or the question in full.
_EXPLANATION = re.compile(r":?[-=]{3,}:?|[(\[].*[)\]]|.{8,}\?")


def is_total_label(text: str) -> bool:
    return bool(_TOTAL_LABEL.fullmatch(text))


def totals(
    columns: list[Column], cases: Ints, outcome: Column | None, literal: Collection[str]
) -> list[int]:
    """Return the rows that have a label such as `Total`, and that add up or have no outcome.

    `literal` holds folded words that are known to be values.
    """

    def is_label(text: str) -> bool:
        return is_total_label(text) and fold(text) not in literal

    found: set[int] = set()
    for column in columns if len(cases) > 2 and len(columns) > 1 else ():
        if column is outcome or not any(map(is_total_label, python_texts(column.texts))):
            continue
        is_labelled = column.take(cases).where(is_label, in_arrow=False)
        rows, others = cases[is_labelled].tolist(), cases[~is_labelled]
        rest = [each for each in columns if each is not column]
        # A word that labels a case anywhere is a value, even where the numbers happen to fit.
        if all(
            _is_total(column, rest, outcome, row, others[others < row], start)
            for row, start in zip(rows, [-1, *rows], strict=False)
        ):
            found.update(rows)
    return sorted(found)


def _is_total(
    labels: Column, rest: list[Column], outcome: Column | None, row: int, above: Ints, start: int
) -> bool:
    """Whether a row sums up the cases `above` it, or just those below the total in row `start`."""
    if not above.size:
        return False
    if outcome is not None and all(_is_blank_or_number(each.cell(row)) for each in rest):
        # Under a column of words, a number is a count and no outcome.
        has_words = not any(map(_is_blank_or_number, set(outcome.cells(above))))
        if has_words or not outcome.cell(row):
            return True
    is_mean = bool(re.search(rf"(?i){_MEAN}", labels.cell(row)))
    if is_mean and len(set(labels.cells(above))) < len(above):
        return False  # Among low and high, "average" is a value, whatever its numbers.
    sections = [above] if is_mean else [above, above[above > start]]
    amounts = [each for each in rest if is_amount(each.cell(row))]
    agreeing = [any(_adds_up(c, row, rows, is_mean) for rows in sections) for c in amounts]
    # "Class average" is a label, but "below average" is a value whose one number may happen to fit.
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


def _is_blank_or_number(cell: str) -> bool:
    return not cell or cell[0].isdigit() or is_amount(cell)


def repeated_headers(columns: list[Column], headings: list[str], cases: Ints) -> Ints:
    """Return the rows that repeat the header, as files that were joined end to end have."""
    pairs = zip(columns, headings, strict=True)
    for column, heading in sorted(pairs, key=lambda pair: len(pair[0].texts)):
        if cases.size:
            cases = cases[column.take(cases).where(heading.__eq__)]
    return cases


def subheadings(lines: Sequence[Line]) -> list[int]:
    """Return the rows of units or explanations that come first among the lines under a header."""
    rows = []
    for position, line in enumerate(lines[:-1][:_MOST_SUBHEADINGS]):
        *conditions, outcome = ["" if cell in DASHES else cell for cell in line.cells]
        columns = columns_of(lines[position + 1 :], len(line.cells))
        if outcome and not any(conditions):
            break
        if not all(map(_describes, [*conditions, outcome], columns)):
            break
        rows.append(line.row)
    return rows


def _describes(cell: str, column: Counter[str]) -> bool:
    """Whether a cell is about its column, and so cannot be one of its values."""
    if not cell:
        return True
    if fit(cell, column) is Fit.VALUE:
        return False
    lists_every_choice = cell.count("/") + 1 >= max(len(column.keys() - {"", "?"}), 2)
    is_unit = holds_numbers(column) and not cell[0].isdigit()
    return is_unit or lists_every_choice or bool(_EXPLANATION.fullmatch(cell))


def footers(columns: list[Column], outcome: int, cases: Ints, is_filled: Flags) -> Ints:
    """Return the last rows, if a blank row sets them apart and none of them could be a case."""
    ending = cases[-2 * _MOST_FOOTERS :]
    are_apart = ~is_filled[ending - 1]
    for start in ending[are_apart][-_MOST_FOOTERS:].tolist():
        body, below = cases[cases < start], cases[cases >= start]
        is_spaced = not is_filled[body[1:][-2:] - 1].all()  # blank rows between all of its rows
        if len(below) >= min(len(body), _MOST_FOOTERS + 1) or is_spaced:
            continue
        counts = [_count_cells(column, body) for column in columns]
        rows = ([fold(column.cell(row)) for column in columns] for row in below.tolist())
        if all(_is_footer(cells, counts, outcome) for cells in rows):
            return cases[len(body) :]
    return cases[:0]


def _count_cells(column: Column, rows: Ints) -> Counter[str]:
    counts: Counter[str] = Counter()
    for code, times in enumerate(np.bincount(column.codes[rows]).tolist()):
        if times:
            counts[fold(column.texts[code])] += times
    return counts


def _is_footer(cells: list[str], columns: list[Counter[str]], outcome: int) -> bool:
    """A footer begins at the left, and shares no value with the cases above it.

    A rule may share none either. So a row with an outcome must be unlike them in every column.
    """
    fits = [*map(fit, cells, columns)]
    has_a_range = any(bounds_in(cell) and not (is_amount(cell) or is_date(cell)) for cell in cells)
    if not cells[0] or Fit.VALUE in fits or has_a_range:
        return False
    return not cells[outcome] or cells[0].endswith(":") or set(fits) == {Fit.NAME}
