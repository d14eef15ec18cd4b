"""Finds the table in a grid: its header, its columns, and which of its rows are cases.

The steps run once each, in this order: the table's extent, the header, the names, and then the
rows that are not cases. No step looks at what a later one finds.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from knowledge.arrays import Flags, Ints
from knowledge.errors import Doubt, InputError
from knowledge.options import Options
from knowledge.reading import asides
from knowledge.reading.grid import OUTCOME, WEIGHT, Column, Grid
from knowledge.reading.header import Line, Start, find_start, first_lines
from knowledge.reading.names import column_names
from knowledge.reading.totals import find_totals
from knowledge.text import Vocabulary, fold, rows_named

if TYPE_CHECKING:
    from knowledge.reading.frames import Frame


@dataclass(frozen=True)
class Sheet:
    """The rows under the header, in named columns."""

    names: list[str]
    headings: list[str]  # the header's cells as they were written
    columns: list[Column]
    numbers: Ints
    is_case: Flags
    has_header: bool
    separator: str  # "" unless the file is delimited text
    is_verbatim: bool  # whether a spreadsheet would see the texts as they are here
    hidden_rows: frozenset[int]  # by number
    notes: list[str]
    doubts: tuple[Doubt, ...] = ()
    decimal: str | None = None  # the decimal mark to go by where its own numerals show none
    frame: Frame | None = None  # what it was read from, if that has types

    def without_blank_rows(self) -> Sheet:
        is_filled = np.zeros(len(self.numbers), bool)
        for column in self.columns:
            if not is_filled.all():
                is_filled |= column.where(str.strip, figures=True)
        return replace(self, is_case=self.is_case & is_filled)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.names)

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    def columns_named(self, names: Iterable[str] | None) -> list[str]:
        return [self.vocabulary.find(name, "column") for name in names or () if name]

    @property
    def outcomes(self) -> list[str]:
        """The columns that may be taken for the outcome. The last is the likeliest."""
        return _possible_outcomes(self.names, self.columns)

    @property
    def weight(self) -> str | None:
        """The column that the file declares to hold the rows' weights."""
        return next(iter(_with_role(self.names, self.columns, WEIGHT)), None)


class _Extent(NamedTuple):
    """Which part of a grid holds anything."""

    width: int  # how many cells the table's rows have
    last_rows: dict[int, int]  # for each of those columns that is in use, its last filled row
    is_filled: Flags
    is_short: Flags
    is_long: Flags


def lay_out(grid: Grid, options: Options, known: Vocabulary | None = None) -> Sheet:
    """Find the table. `known` holds names that its header is expected to have."""
    notes = list(grid.notes)
    extent = _extent(grid)
    lines = first_lines(grid, [*extent.last_rows], extent.is_filled, extent.is_short)
    start = Start(0, has_header=True) if grid.has_header else find_start(lines, options, known)
    _refuse_ragged_start(grid, extent, lines, start)
    top = lines[start.position]
    is_case = extent.is_filled.copy()

    def skip(rows: Ints | Sequence[int], what: str) -> None:
        if len(rows):
            is_case[rows] = False
            notes.append(f"Skipped {rows_named(grid.numbers[rows].tolist())}: {what}.")

    skip([line.row for line in lines[: start.position]], "above the table")
    is_case[top.row] = not start.has_header

    used = [index for index, last in extent.last_rows.items() if last >= top.row] or [0]
    columns = [grid.columns[index] for index in used]
    headings = [column.cells([top.row])[0] if start.has_header else "" for column in columns]
    given = None if known and start.has_header else options.names
    names = column_names(headings, given, notes)
    if not (start.has_header or given or options.header is False):
        notes.append("There is no header; --names gives the columns names.")

    outcome = _outcome(names, columns, options)
    is_plain = not grid.has_header and options.layout in (None, "rows")
    if is_plain:
        outcomes = None if known else columns[outcome]  # Further cases need not have any.
        literal = set(map(fold, options.literal or ()))
        skip(find_totals(columns, np.flatnonzero(is_case), outcomes, literal), "totals")
    is_ragged = is_case & (extent.is_short | extent.is_long)
    skip(asides.remarks(grid, np.flatnonzero(is_ragged), extent.width), "a remark, not a case")
    if is_plain:
        if start.has_header:
            repeats = asides.repeated_headers(columns, headings, np.flatnonzero(is_case))
            skip(repeats, "the header again")
            body = [line for line in lines if is_case[line.row]]
            skip(asides.subheadings(body), "units or headings")
        if known is None:
            footers = asides.footers(columns, outcome, np.flatnonzero(is_case), extent.is_filled)
            skip(footers, "below the table")
    if grid.hidden_rows and known is None:
        hidden = grid.numbers[is_case & np.isin(grid.numbers, sorted(grid.hidden_rows))]
        if hidden.size:
            notes.append(f"Hidden rows are read like any other: {rows_named(hidden.tolist())}.")

    rows = slice(top.row + 1 if start.has_header else top.row, None)
    return Sheet(
        names,
        headings if start.has_header and not given else names,
        [column.take(rows) for column in columns],
        grid.numbers[rows],
        is_case[rows],
        start.has_header,
        grid.separator,
        grid.is_verbatim,
        grid.hidden_rows,
        notes,
        (start.doubt,) if start.doubt else (),
    )


def _extent(grid: Grid) -> _Extent:
    filled = [column.where(str.strip, figures=True) for column in grid.columns]
    no_rows = np.zeros(len(grid.numbers), bool)
    is_filled = reduce(np.logical_or, filled, no_rows)
    if not is_filled.any():
        raise InputError("There is no table in this file: it is empty.")
    width = len(filled) if grid.widths is None else _usual_width(grid.widths[is_filled])
    last_rows = {
        index: len(rows) - 1 - int(rows[::-1].argmax())
        for index, rows in enumerate(filled[:width])
        if rows.any()
    }
    last_rows = last_rows or {0: 0}
    is_short = no_rows if grid.widths is None else grid.widths <= max(last_rows)
    is_long = reduce(np.logical_or, filled[width:], no_rows)
    return _Extent(width, last_rows, is_filled, is_short, is_long)


def _usual_width(widths: Ints) -> int:
    """Return the commonest width, or the greater of two. Remarks of one cell do not count."""
    rows = np.bincount(widths)
    rows[1] = min(int(rows[1]), 1)
    return int(np.flatnonzero(rows == rows.max())[-1])


def _refuse_ragged_start(grid: Grid, extent: _Extent, lines: list[Line], start: Start) -> None:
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
            raise asides.ragged(grid, above.row, width)


def _outcome(names: list[str], columns: list[Column], options: Options) -> int:
    known, target = Vocabulary(names), options.target or ""
    named = known.get(target) or known.get(target.partition(",")[0])
    return names.index(named or _possible_outcomes(names, columns)[-1])


def _possible_outcomes(names: list[str], columns: list[Column]) -> list[str]:
    return _with_role(names, columns, OUTCOME) or _with_role(names, columns, None) or names


def _with_role(names: list[str], columns: list[Column], role: str | None) -> list[str]:
    return [name for name, each in zip(names, columns, strict=True) if each.declared.role == role]
