"""Reads one sheet of an xlsx, xls or ods workbook."""

import io
import re
import zipfile
import zlib
from typing import Any

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from knowledge import limits
from knowledge.errors import InputError
from knowledge.tables.cells import Grid, encode_rows
from knowledge.text import Vocabulary, listing


def read_workbook(data: bytes, wanted: str | None) -> Grid:
    try:
        if data.startswith(b"PK"):
            _enforce_limits(zipfile.ZipFile(io.BytesIO(data)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet = _named_sheet(book, wanted) if wanted else _first_table(book)
        limits.enforce("cells", sheet.total_height * sheet.total_width, limits.WORKBOOK_CELLS)
        rows = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
        merges = sheet.merged_cell_ranges or []
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise InputError(f"This workbook cannot be read ({error}). Save it again.") from None
    for (top, left), (bottom, right) in merges:
        if top < len(rows) and left < len(rows[top]):
            for row in rows[top : bottom + 1]:
                row[left : right + 1] = [rows[top][left]] * len(row[left : right + 1])
    others = [name for name in book.sheet_names if name != sheet.name]
    note = f"Read the sheet '{sheet.name}'; --sheet chooses {listing(others, 'or', 5)}."
    notes = (note,) if others and not wanted else ()
    return Grid(encode_rows(rows)[0], np.arange(len(rows)) + 1, notes=notes)


def _named_sheet(book: CalamineWorkbook, wanted: str) -> CalamineSheet:
    names = Vocabulary(book.sheet_names)
    if names.get(wanted) is None and wanted in map(str, range(1, len(names.words) + 1)):
        return book.get_sheet_by_index(int(wanted) - 1)
    return book.get_sheet_by_name(names.find(wanted, "sheet"))


def _first_table(book: CalamineWorkbook) -> CalamineSheet:
    """Pass over hidden sheets, and cover sheets of a single row or column."""
    for entry in book.sheets_metadata:
        if entry.visible == SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(entry.name)
            if sheet.height > 1 and sheet.width > 1:
                return sheet
    return book.get_sheet_by_index(0)


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return str(cell).upper()
    # Spreadsheets show 15 digits, which hides sums such as 0.30000000000000004.
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _enforce_limits(archive: zipfile.ZipFile) -> None:
    """One far-off cell makes the reader allocate the whole rectangle, so look before it does."""
    unpacked = sum(entry.file_size for entry in archive.infolist())
    limits.enforce("bytes once unpacked", unpacked, limits.WORKBOOK_BYTES)
    for name in archive.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            content = archive.read(name)
            rows = max(map(int, re.findall(rb'<row r="(\d{1,9})"', content)), default=0)
            filled = set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>', content))
            columns = max([26, *map(_column_number, filled)])
            limits.enforce("cells in a sheet's used area", rows * columns, limits.WORKBOOK_CELLS)


def _column_number(letters: bytes) -> int:
    return sum(
        (letter - ord("@")) * int(26**place) for place, letter in enumerate(reversed(letters))
    )
