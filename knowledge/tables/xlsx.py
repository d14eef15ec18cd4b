"""Writes columns as an xlsx workbook, in which text stays text and is never a formula."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import Any, BinaryIO

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from knowledge.errors import InputError
from knowledge.reading.figures import Figures
from knowledge.reading.grid import Column, Stored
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


def write_workbook(
    file: BinaryIO, headings: Sequence[str], columns: Sequence[Column], mark: str | None
) -> None:
    """`mark` is the decimal mark of the numerals among the texts, if it is known."""
    _require_room(headings, columns)
    book = Workbook(file, {"constant_memory": True, "use_zip64": True})
    sheet = book.add_worksheet()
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
        raise error.args[0] from None  # the OSError, such as a full disk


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
    if isinstance(texts := column.texts, Figures) and texts.are_numbers:
        assert texts.numbers is not None
        cells = zip(texts, [None] * len(texts.words) + texts.numbers.tolist(), strict=True)
        return [text if n is None or abs(n) >= 1e15 else Stored(text, n) for text, n in cells]
    if declared.kind == "choice":
        return list(column.texts)
    return [_as_number(text, "point" if declared.kind else mark) or text for text in column.texts]


def _as_number(text: str, mark: str | None) -> Stored | None:
    numeral, pair = _NUMERAL.fullmatch(text.strip()), readings(text)
    if not numeral or len(numeral[0]) > 15:
        return None
    if numeral[1] and (pair.needed_mark or mark) != ("comma" if "," in text else "point"):
        return None
    decimals = f"0.{'0' * len(numeral[1])}" if numeral[1] else ""
    return Stored(text, float(numeral[0].replace(",", ".")), decimals)
