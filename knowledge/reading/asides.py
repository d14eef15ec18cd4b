"""Finds the rows under a header that are not cases: remarks, units, repeated headers, footers.

A rule may be mostly blank, or hold an outcome and nothing else, so being thin is never enough.
"""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from knowledge.arrays import Flags, Ints
from knowledge.errors import InputError
from knowledge.reading.grid import Column, Grid
from knowledge.reading.header import Fit, Line, columns_of, fit, holds_figures
from knowledge.text import counted, fold
from knowledge.values.dates import is_date
from knowledge.values.marks import DASHES
from knowledge.values.notation import bounds_in, is_amount

_MOST_SUBHEADINGS = 3
_MOST_FOOTERS = 5
# A ruled line, a remark in brackets, or the question in full.
_EXPLANATION = re.compile(r":?[-=]{3,}:?|[(\[].*[)\]]|.{8,}\?")


def remarks(grid: Grid, rows: Ints, width: int) -> Ints:
    """Return rows of the wrong width, which are harmless only as one cell or a # comment."""
    if grid.widths is not None:
        for row, text in zip(rows.tolist(), grid.columns[0].cells(rows), strict=True):
            if grid.widths[row] > 1 and not text.lstrip().startswith("#"):
                raise ragged(grid, row, width)
    return rows


def ragged(grid: Grid, row: int, width: int) -> InputError:
    assert grid.widths is not None
    cells = counted(int(grid.widths[row]), "cell")
    if grid.widths[row] > width:
        remedy = "Put quotes around a value that holds the separator."
    else:
        remedy = "Add what is lacking; ? is a missing value."
    return InputError(
        f"Row {grid.numbers[row]} has {cells} where the others have {width}. {remedy}"
    )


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
    is_unit = holds_figures(column) and not cell[0].isdigit()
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

    A rule may be as unlike them, so a row with an outcome must be strange in every column.
    """
    fits = [*map(fit, cells, columns)]
    has_a_range = any(bounds_in(cell) and not (is_amount(cell) or is_date(cell)) for cell in cells)
    if not cells[0] or Fit.VALUE in fits or has_a_range:
        return False
    return not cells[outcome] or cells[0].endswith(":") or set(fits) == {Fit.NAME}
