"""Writes columns as an xlsx workbook, in which text stays text and is never a formula."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from io import BytesIO
from itertools import chain
from tempfile import TemporaryDirectory
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from knowledge.errors import InputError
from knowledge.reading.columns import Column, Stored

_TIME_FORMATS = {
    date: "yyyy-mm-dd",
    datetime: "yyyy-mm-dd hh:mm:ss",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}
_DATE = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?")


def workbook_of(headings: Sequence[str], columns: Sequence[Column], pattern: str) -> bytes:
    """A text whose file gave it no type is a number if it matches the pattern."""
    texts = chain(headings, *(column.texts for column in columns))
    _require_room(len(columns[0].codes) + 1, 1_048_576, "rows")
    _require_room(len(columns), 16_384, "columns")
    _require_room(max(map(len, texts)), 32_767, "characters in a cell")
    # The library keeps the rows in files of its own, and deletes them only if all goes well.
    with TemporaryDirectory() as folder:
        packed = BytesIO()  # After a failure, the library still writes to this when it is freed.
        book = Workbook(packed, {"constant_memory": True, "use_zip64": True, "tmpdir": folder})
        with closing(book.add_worksheet().row_data_fh):  # Windows cannot delete an open file.
            rows = zip(*(_cells(column, re.compile(pattern)) for column in columns), strict=True)
            _fill(book, chain([headings], rows))
    return packed.getvalue()


def _fill(book: Any, rows: Iterable[Sequence[Stored | str]]) -> None:
    [sheet] = book.worksheets()
    sheet.freeze_panes(1, 0)

    @cache
    def style(number_format: str) -> Any:
        return book.add_format({"num_format": number_format}) if number_format else None

    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            if not isinstance(cell, str):
                number_format = cell.format or _TIME_FORMATS.get(type(cell.value), "")
                sheet.write(row, column, cell.value, style(number_format))
            elif cell:
                sheet.write_string(row, column, cell, style("@"))
    try:
        book.close()
    except FileCreateError as error:
        raise OSError(*error.args[0].args) from None  # such as a full disk


def _require_room(size: int, most: int, what: str) -> None:
    if size > most:
        raise InputError(f"A workbook holds at most {most:,} {what}. End the name in .csv.")


def _cells(column: Column, pattern: re.Pattern[str]) -> Iterator[Stored | str]:
    """Return what to write in each row: a value with a type, or else the text."""
    texts, codes, declared = column
    values: Iterable[Stored | None]
    if declared.stored or declared.kind == "choice":
        values = declared.stored or [None] * len(texts)
    elif declared.kind == "number":
        values = map(_as_number, texts)
    elif declared.role == "dates":
        values = map(_as_date, texts)
    else:
        values = (_as_written(text.strip()) if pattern.match(text) else None for text in texts)
    cells = [value or text for value, text in zip(values, texts, strict=True)]
    return map(cells.__getitem__, codes)


def _as_number(text: str, number_format: str = "") -> Stored | None:
    """Return None for a number that a workbook would round, or cannot hold."""
    with suppress(ValueError):
        number = float(text)
        if abs(number) < 1e15 and (len(text) < 16 or Decimal(repr(number)) == Decimal(text)):
            return Stored(text, number, number_format)
    return None


def _as_written(numeral: str) -> Stored | None:
    """Return a number with the format that shows it as it was written: 0.00 for 1.50."""
    numeral = numeral.replace(",", ".")
    if "e" in numeral:
        return _as_number(numeral)
    decimals = "0" * len(numeral.partition(".")[2])
    # A spreadsheet shows only 15 digits, and would show any more as zeros.
    return _as_number(numeral, f"0.{decimals}".rstrip(".")) if len(numeral) <= 15 else None


def _as_date(text: str) -> Stored | None:
    with suppress(ValueError):
        if _DATE.fullmatch(text) and text > "1901":  # A workbook's calendar is wrong before.
            return Stored(text, (datetime if " " in text else date).fromisoformat(text))
    return None
