"""Reads one sheet of an xlsx, xls or ods workbook."""

import io
import math
import re
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import time, timedelta
from functools import lru_cache, partial
from typing import Any

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetVisibleEnum,
)

from knowledge import limits
from knowledge.arrays import Ints
from knowledge.errors import InputError
from knowledge.reading import formatting
from knowledge.reading.columns import HIDDEN, Column, Declared, Stored, encode_rows
from knowledge.reading.formatting import Formatting, RowAndColumn, is_padding, is_percentage
from knowledge.reading.sheet import SHEET_NOTE, RawSheet
from knowledge.text import Vocabulary, fold, listing
from knowledge.values.marks import MISSING_MARKS

OpenSheet = Callable[[str], CalamineSheet]

_UNREADABLE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    LookupError,
    RuntimeError,
    ValueError,
    SyntaxError,
)
_ISO_DURATION = re.compile(r"PT(\d{1,7})H(\d\d)M(\d\d(?:\.\d+)?)S")
_HOUR = timedelta(hours=1)
_FILLED_CELL = re.compile(rb'<c r="[A-Z]+(\d{1,9})"[^>/]*>(?!</c>)')


def names_of_sheets(data: bytes, wanted: str | None, hidden: Iterable[str]) -> list[str]:
    """Name the sheet that `read_workbook` takes, then the visible ones and some `hidden` ones."""
    with _opened(data) as (book, _, open_sheet):
        named = map(Vocabulary(book.sheet_names).get, hidden)
        names = [*dict.fromkeys([*_visible(book), *filter(None, named)])]
        if wanted or len(names) != 1:  # A large sheet is slow to open.
            names.insert(0, _named(book, wanted) if wanted else _first_table(book, open_sheet).name)
    return [*dict.fromkeys(names)]


@contextmanager
def _opened(data: bytes) -> Iterator[tuple[CalamineWorkbook, zipfile.ZipFile | None, OpenSheet]]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        if archive:
            _enforce_limits(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        yield book, archive, partial(book.get_sheet_by_name, load_merged_cells=not _is_ods(archive))
    except _UNREADABLE as error:
        raise InputError(f"This workbook cannot be read ({error}). Save it again.") from None


def _is_ods(archive: zipfile.ZipFile | None) -> bool:
    return archive is not None and "content.xml" in archive.namelist()


def read_workbook(data: bytes, wanted: str | None) -> RawSheet:
    with _opened(data) as (book, archive, open_sheet):
        is_ods = _is_ods(archive)
        sheet = open_sheet(_named(book, wanted)) if wanted else _first_table(book, open_sheet)
        limits.enforce("cells", sheet.total_height * sheet.total_width, limits.WORKBOOK_CELLS)
        if archive is None:
            details = formatting.of_xls(data, sheet.name)
        elif is_ods:
            details = formatting.of_ods(archive, sheet.name)
        else:
            details = formatting.of_xlsx(archive, sheet.name)
        rows = _rows(sheet, details)
        _fill_merges(rows, details.merges if is_ods else sheet.merged_cell_ranges, sheet.width)
    if details.is_uncalculated:
        raise InputError(
            f"The formulas in the sheet '{sheet.name}' were never calculated. Open the workbook in "
            "Excel and save it. In LibreOffice, press Ctrl+Shift+F9 before you save."
        )
    coded, widths = encode_rows(rows)
    columns = [
        _column(cells, codes).with_role(HIDDEN if index in details.hidden_columns else None)
        for index, (cells, codes, _) in enumerate(coded)
    ]
    others = [name for name in book.sheet_names if name != sheet.name]
    note = f"{SHEET_NOTE} '{sheet.name}'; --sheet chooses {listing(others, 'or', 5)}."
    return RawSheet(
        columns,
        np.arange(len(rows)) + 1,
        widths,
        hidden_rows=frozenset(row + 1 for row in details.hidden_rows),
        notes=(note,) if others and not wanted else (),
    )


def _named(book: CalamineWorkbook, wanted: str) -> str:
    numbered = {str(number): name for number, name in enumerate(book.sheet_names, 1)}
    names = Vocabulary(book.sheet_names)
    return names.get(wanted) or numbered.get(wanted) or names.find(wanted, "sheet")


def _visible(book: CalamineWorkbook) -> list[str]:
    return [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]


def _first_table(book: CalamineWorkbook, open_sheet: OpenSheet) -> CalamineSheet:
    """Pass over hidden sheets and cover sheets: a single row or column, or a few facts."""
    tables = (s for s in map(open_sheet, _visible(book)) if s.height > 1 and s.width > 1)
    first = next(tables, None) or open_sheet(_named(book, "1"))
    if first.width == 2 and first.height < 15:
        return next((s for s in tables if s.width > 2 and s.height > first.height), first)
    return first


def _rows(sheet: CalamineSheet, details: Formatting) -> list[list[Any]]:
    """Return the cells. Plain numbers and texts, which are nearly all, are left as they are."""
    rows: list[list[Any]] = [
        [cell if type(cell) in (str, float) else _stored(cell) for cell in row]
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    for (row, column), number_format in details.formats.items():
        if _has_cell(rows, (row, column)) and isinstance(rows[row][column], int | float):
            rows[row][column] = _number(rows[row][column], number_format)
    for row, column in filter(partial(_has_cell, rows), details.errors):
        rows[row][column] = "#N/A"
    return rows


def _has_cell(rows: list[list[Any]], place: RowAndColumn) -> bool:
    row, column = place
    return row < len(rows) and column < len(rows[row])


def _stored(cell: Any) -> str | float | Stored:
    if isinstance(cell, CellError):
        return cell.value if fold(cell.value) in MISSING_MARKS else "#N/A"
    if isinstance(cell, bool):
        return Stored(str(cell).upper(), cell)
    if isinstance(cell, int):
        return float(cell)
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(abs(cell).total_seconds()), 60)
        sign = "-" if cell < timedelta(0) else ""
        return Stored(f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}", cell)
    return Stored(str(cell), cell)


def _number(value: float, number_format: str = "") -> Stored:
    if is_percentage(number_format):
        return Stored(f"{_digits(100 * value)}%", value, number_format)
    width = len(number_format) if is_padding(number_format) else 0
    return Stored(_digits(value).zfill(width), value, number_format)


def _digits(number: float) -> str:
    """Spreadsheets show 15 digits, which hides sums such as 0.30000000000000004."""
    return f"{number:.0f}" if 1e15 <= abs(number) < 1e17 else f"{number:.15g}"


def _fill_merges(
    rows: list[list[Any]], merges: list[tuple[RowAndColumn, RowAndColumn]], width: int
) -> None:
    for (top, left), (bottom, right) in merges:
        is_band = top == bottom and right - left + 1 >= width  # a title, a section's name or a note
        if _has_cell(rows, (top, left)) and not is_band:
            for row in rows[top : bottom + 1]:
                row[left : right + 1] = [rows[top][left]] * len(row[left : right + 1])


def _column(cells: Sequence[Any], codes: Ints) -> Column:
    """Declare a column's numbers, all in the unit that most of them are shown in."""
    cells = [_number(cell) if isinstance(cell, float) else cell for cell in cells]
    if any(isinstance(cell, str) and _ISO_DURATION.fullmatch(cell) for cell in cells):
        cells = list(map(_as_duration, cells))
    stored = [None if isinstance(cell, str) else cell for cell in cells]
    texts = [cell if isinstance(cell, str) else cell.text for cell in cells]
    units = np.array([_unit(cell) for cell in stored], dtype=object)
    tallies = np.bincount(codes, minlength=len(cells))
    unit = max(("", "%", "h"), key=lambda each: tallies[units == each].sum())
    numbers = np.array([_amount(cell, unit) for cell in stored], dtype=np.float64)
    return Column(texts, codes, Declared(numbers=numbers, unit=unit, stored=stored))


def _as_duration(cell: Any) -> Any:
    """From an ods file, calamine gives a day or more as text, and less as a time of day."""
    if isinstance(cell, str) and (parts := _ISO_DURATION.fullmatch(cell)):
        hours, minutes, seconds = map(float, parts.groups())
    elif isinstance(cell, Stored) and isinstance(cell.value, time):
        hours, minutes, seconds = cell.value.hour, cell.value.minute, cell.value.second
    else:
        return cell
    return _stored(timedelta(hours=hours, minutes=minutes, seconds=seconds))


def _unit(cell: Stored | None) -> str | None:
    """Return None for a cell that is no number."""
    if cell is None or not isinstance(cell.value, float | timedelta):
        return None
    if isinstance(cell.value, timedelta):
        return "h"
    return "%" if cell.text.endswith("%") else ""


def _amount(cell: Stored | None, unit: str) -> float:
    if cell and isinstance(cell.value, timedelta):
        return cell.value / _HOUR if unit == "h" else math.nan
    if cell and isinstance(cell.value, float):
        # A cell that lost its format still holds a fraction, or a number of days.
        return float(_digits(cell.value * {"%": 100, "h": 24}.get(unit, 1)))
    return math.nan


@lru_cache(1)  # Each sheet of a workbook may be read in turn.
def _enforce_limits(data: bytes) -> None:
    """One far-off value makes the reader allocate the whole rectangle, so look before it does."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    unpacked = sum(entry.file_size for entry in archive.infolist())
    limits.enforce("bytes once unpacked", unpacked, limits.WORKBOOK_BYTES)
    for name in archive.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            content = archive.read(name)
            rows = max(map(int, re.findall(rb'<row r="(\d{1,9})"', content)), default=0)
            far_right = set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>(?!</c>)', content))
            columns = 1 + max([25, *(formatting.column_index(each.decode()) for each in far_right)])
            if rows * columns > limits.WORKBOOK_CELLS:
                # Rows may be there only for their formatting, so take the slower count.
                rows = max((int(cell[1]) for cell in _FILLED_CELL.finditer(content)), default=0)
            limits.enforce("cells in a sheet's used area", rows * columns, limits.WORKBOOK_CELLS)
