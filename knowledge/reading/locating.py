"""Finds the table in a raw sheet: its header, its columns, and which of its rows are cases.

The steps run once each, in this order: the table's extent, the header, the names, and then the
rows that are not cases. No step looks at what a later one finds.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from knowledge.arrays import Flags, Ints
from knowledge.errors import InputError
from knowledge.options import Options
from knowledge.reading import non_cases
from knowledge.reading.columns import refuse_long_cells
from knowledge.reading.header import Line, Start, find_start, first_lines
from knowledge.reading.names import column_names
from knowledge.reading.sheet import RawSheet, Sheet
from knowledge.text import Vocabulary, counted, fold, rows_named


class _Extent(NamedTuple):
    """Which part of a raw sheet holds anything. The flags are for its rows."""

    width: int  # how many cells the table's rows have
    last_rows: dict[int, int]  # for each of those columns that is in use, its last filled row
    is_filled: Flags
    is_short: Flags
    is_long: Flags


def find_table(raw: RawSheet, options: Options, known: Vocabulary | None = None) -> Sheet:
    """Find the table. `known` holds names that its header is expected to have."""
    refuse_long_cells(raw.columns, raw.numbers)
    notes, extent = list(raw.notes), _extent(raw)
    lines = first_lines(raw, [*extent.last_rows], extent.is_filled, extent.is_short)
    start = Start(0, has_header=True) if raw.has_header else find_start(lines, options, known)
    _refuse_ragged_start(raw, extent, lines, start)
    top = lines[start.position]
    is_case = extent.is_filled.copy()

    def skip(rows: Ints | Sequence[int], what: str) -> None:
        if len(rows):
            is_case[rows] = False
            notes.append(f"Skipped {rows_named(raw.numbers[rows].tolist())}: {what}.")

    skip([line.row for line in lines[: start.position]], "above the table")
    is_case[top.row] = not start.has_header

    used = [index for index, last in extent.last_rows.items() if last >= top.row] or [0]
    columns = [raw.columns[index] for index in used]
    headings = [column.cells([top.row])[0] if start.has_header else "" for column in columns]
    given = None if known and start.has_header else options.names
    names = column_names(headings, given, notes)
    if not (start.has_header or given or options.header is False):
        notes.append("There is no header; --names gives the columns names.")

    sheet = Sheet(names, names, columns, raw.numbers, is_case, notes, start.has_header)
    outcome = _outcome(sheet, options.target or "")
    is_plain = not raw.has_header and options.layout in (None, "rows")
    if is_plain:
        outcomes = None if known else columns[outcome]  # Further cases need not have any.
        literal = set(map(fold, options.literal or ()))
        skip(non_cases.totals(columns, np.flatnonzero(is_case), outcomes, literal), "totals")
    skip(_remarks(raw, extent, is_case), "a remark, not a case")
    if is_plain:
        if start.has_header:
            repeats = non_cases.repeated_headers(columns, headings, np.flatnonzero(is_case))
            skip(repeats, "the header again")
            body = [line for line in lines if is_case[line.row]]
            skip(non_cases.subheadings(body), "units or headings")
        if known is None:
            footers = non_cases.footers(columns, outcome, np.flatnonzero(is_case), extent.is_filled)
            skip(footers, "below the table")
    if raw.hidden_rows and known is None:
        hidden = raw.numbers[is_case & np.isin(raw.numbers, sorted(raw.hidden_rows))]
        if hidden.size:
            notes.append(f"Hidden rows are read like any other: {rows_named(hidden.tolist())}.")

    rows = slice(top.row + 1 if start.has_header else top.row, None)
    return replace(
        sheet,
        headings=headings if start.has_header and not given else names,
        columns=[column.take(rows) for column in columns],
        numbers=raw.numbers[rows],
        is_case=is_case[rows],
        separator=raw.separator,
        is_verbatim=raw.is_verbatim,
        hidden_rows=raw.hidden_rows,
        doubts=(start.doubt,) if start.doubt else (),
    )


def _extent(raw: RawSheet) -> _Extent:
    filled = [column.where(str.strip, in_arrow=True) for column in raw.columns]
    no_rows = np.zeros(len(raw.numbers), bool)
    is_filled = reduce(np.logical_or, filled, no_rows)
    if not is_filled.any():
        raise InputError("There is no table in this file: it is empty.")
    width = _usual_width(raw.widths[is_filled])
    last_rows = {
        index: len(rows) - 1 - int(rows[::-1].argmax())
        for index, rows in enumerate(filled[:width])
        if rows.any()
    }
    last_rows = last_rows or {0: 0}
    is_long = reduce(np.logical_or, filled[width:], no_rows)
    return _Extent(width, last_rows, is_filled, raw.widths <= max(last_rows), is_long)


def _usual_width(widths: Ints) -> int:
    """Return the commonest width, or the greater of two. Remarks of one cell do not count."""
    rows = np.bincount(widths)
    rows[1] = min(int(rows[1]), 1)
    return int(np.flatnonzero(rows == rows.max())[-1])


def _refuse_ragged_start(raw: RawSheet, extent: _Extent, lines: list[Line], start: Start) -> None:
    """A header or a first case with a cell too few must not pass for a title."""
    first, width = lines[start.position], extent.width
    if start.has_header and extent.is_long[first.row]:
        raise InputError(
            f"Row {first.number}, the header, has more cells than the others' {width}."
        )
    if start.position and not start.has_header:
        above = lines[start.position - 1]
        is_near = above.filled > max(width / 2, 1) and not above.ends_block
        if above.is_short and is_near:
            raise _wrong_width(raw, above.row, width)


def _remarks(raw: RawSheet, extent: _Extent, is_case: Flags) -> Ints:
    """Return the rows of the wrong width. Each must be one cell, or a # comment."""
    rows = np.flatnonzero(is_case & (extent.is_short | extent.is_long))
    for row in rows.tolist():
        if raw.widths[row] > 1 and not raw.columns[0].cell(row).startswith("#"):
            raise _wrong_width(raw, row, extent.width)
    return rows


def _wrong_width(raw: RawSheet, row: int, width: int) -> InputError:
    cells = counted(int(raw.widths[row]), "cell")
    if raw.widths[row] > width:
        remedy = "Put quotes around a value that holds the separator."
    else:
        remedy = "Add what is lacking; ? is a missing value."
    return InputError(f"Row {raw.numbers[row]} has {cells} where the others have {width}. {remedy}")


def _outcome(sheet: Sheet, target: str) -> int:
    named = sheet.vocabulary.get(target) or sheet.vocabulary.get(target.partition(",")[0])
    return sheet.index[named or sheet.outcomes[-1]]
