"""Writes columns as an xlsx workbook, in which text stays text and is never a formula."""

import re
from collections.abc import Sequence
from contextlib import closing, suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from io import BytesIO
from tempfile import TemporaryDirectory
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from knowledge.errors import InputError
from knowledge.reading.columns import Column, Stored
from knowledge.values.numerals import readings

_MOST_ROWS = 1_048_576
_MOST_COLUMNS = 16_384
_LONGEST_TEXT = 32_767
_TIME_FORMATS = {
    date: "yyyy-mm-dd",
    datetime: "yyyy-mm-dd hh:mm:ss",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}
# Any other numeral, such as 00123 or 7E3, would not be shown as it was written.
_NUMERAL = re.compile(r"-?(?:0|[1-9]\d{0,10})(?:[.,](\d+))?", re.ASCII)
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?")


def workbook_of(headings: Sequence[str], columns: Sequence[Column], mark: str | None) -> bytes:
    """`mark` is the decimal mark of the numerals among the texts, if it is known."""
    _require_room(headings, columns)
    # The library keeps the rows in files of its own, and deletes them only if all goes well.
    with TemporaryDirectory() as folder:
        packed = BytesIO()  # After a failure, the library still writes to this when it is freed.
        book = Workbook(packed, {"constant_memory": True, "use_zip64": True, "tmpdir": folder})
        with closing(book.add_worksheet().row_data_fh):  # Windows cannot delete an open file.
            _fill(book, headings, columns, mark)
    return packed.getvalue()


def _fill(book: Any, headings: Sequence[str], columns: Sequence[Column], mark: str | None) -> None:
    [sheet] = book.worksheets()
    sheet.freeze_panes(1, 0)

    @cache
    def style(number_format: str) -> Any:
        return book.add_format({"num_format": number_format}) if number_format else None

    def put(row: int, column: int, cell: Stored | str) -> None:
        if not isinstance(cell, str):
            number_format = cell.format or _TIME_FORMATS.get(type(cell.value), "")
            sheet.write(row, column, cell.value, style(number_format))
        elif cell:
            sheet.write_string(row, column, cell, style("@"))

    for index, heading in enumerate(headings):
        put(0, index, heading)
    cells = [_cells(column, mark) for column in columns]
    # To keep memory constant, the rows have to be written in order.
    for row, codes in enumerate(zip(*(column.codes for column in columns), strict=True), 1):
        for index, code in enumerate(codes):
            put(row, index, cells[index][code])
    try:
        book.close()
    except FileCreateError as error:
        raise OSError(*error.args[0].args) from None  # such as a full disk


def _require_room(headings: Sequence[str], columns: Sequence[Column]) -> None:
    texts = (headings, *(column.texts for column in columns))
    sizes = (
        (len(columns[0].codes) + 1, _MOST_ROWS, "rows"),
        (len(columns), _MOST_COLUMNS, "columns"),
        (
            max(max(map(len, each), default=0) for each in texts),
            _LONGEST_TEXT,
            "characters in a cell",
        ),
    )
    for size, most, what in sizes:
        if size > most:
            raise InputError(f"A workbook holds at most {most:,} {what}. End the name in .csv.")


def _cells(column: Column, mark: str | None) -> list[Stored | str]:
    """Return what to write for each text. Only where the file gave no types are they guessed."""
    declared = column.declared
    if declared.stored:
        return [cell or text for cell, text in zip(declared.stored, column.texts, strict=True)]
    if declared.kind == "choice":
        return list(column.texts)
    if declared.kind == "number":
        return [_exactly(text) or text for text in column.texts]
    if declared.role == "dates":
        return [_as_date(text) or text for text in column.texts]
    return [_as_number(text, mark) or text for text in column.texts]


def _exactly(text: str) -> Stored | None:
    """Return None for a number that a workbook would round, or cannot hold."""
    with suppress(ValueError):
        number = float(text)
        if abs(number) < 1e15 and (len(text) < 16 or Decimal(repr(number)) == Decimal(text)):
            return Stored(text, number)
    return None


def _as_date(text: str) -> Stored | None:
    with suppress(ValueError):
        if _MOMENT.fullmatch(text) and text > "1901":  # A workbook's calendar is wrong before.
            return Stored(text, (datetime if " " in text else date).fromisoformat(text))
    return None


def _as_number(text: str, mark: str | None) -> Stored | None:
    numeral, pair = _NUMERAL.fullmatch(text.strip()), readings(text)
    if not numeral or len(numeral[0]) > 15:
        return None
    if numeral[1] and (pair.needed_mark or mark) != ("comma" if "," in text else "point"):
        return None
    decimals = f"0.{'0' * len(numeral[1])}" if numeral[1] else ""
    return Stored(text, float(numeral[0].replace(",", ".")), decimals)
