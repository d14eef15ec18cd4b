"""Reads text whose cells are separated by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np

from knowledge import limits
from knowledge.arrays import Ints
from knowledge.errors import InputError
from knowledge.files import Bytes
from knowledge.reading.columns import Column, encode_rows
from knowledge.reading.sheet import RawSheet

_SEPARATORS = "\t;|,"  # The first wins a tie, since commas are the commonest inside cells.
_ALIGNED = "  "  # Two or more spaces, so that a value may hold one.
_SPACES = (" ", _ALIGNED)
_ONE_COLUMN = "\x1f"
_SAMPLE = 200_000  # characters
_SAMPLE_LINES = 200
_BULK = 1_500_000  # From this many bytes on, Arrow repays the time that it takes to import.


def read_delimited(data: Bytes, *, may_use_spaces: bool = True) -> RawSheet:
    """`data` is UTF-8. A large, regular file is never turned into one text."""
    if data.find(b"\0") >= 0:
        raise InputError("This is not a text file, or not in that encoding. Save it as CSV.")
    first_row, separator = 1, None
    if declared := re.match(r'(?i)"?sep=(.)"?[,;\t ]*(\r\n?|\n)', _sample(data)):
        separator, data, first_row = declared[1], data[len(declared[0].encode()) :], 2
    sample = _sample(data)
    separator = separator or _separator(sample, may_use_spaces)

    # Both readers get the same plain quoting, so that neither needs a dialect of its own.
    has_single_quotes = _without_single_quotes(sample, separator) is not sample
    if has_single_quotes:
        data = _without_single_quotes(str(data, "utf-8"), separator).encode()
    columns, widths = _columns(data, separator, first_row, _regularity(sample, separator).width)
    is_verbatim = not (has_single_quotes or separator in _SPACES)
    raw = RawSheet(columns, np.arange(len(widths)) + first_row, widths, separator, is_verbatim)
    if data.find(b'"') >= 0:
        _refuse_swallowed_rows(raw)
    return raw


def _sample(data: Bytes) -> str:
    top = data[: 4 * _SAMPLE].decode(errors="ignore")[:_SAMPLE]
    return "".join(islice(io.StringIO(top, newline=""), _SAMPLE_LINES))


class _Regularity(NamedTuple):
    """How well a separator parts some rows."""

    share: float  # of the rows that have the commonest width above one
    width: int


def _columns(data: Bytes, separator: str, first_row: int, width: int) -> tuple[list[Column], Ints]:
    is_large = separator in _SEPARATORS and len(data) > _BULK
    # Looking for padding costs more than Arrow's whole read, so do it only if Arrow declines.
    if is_large and (found := _read_in_bulk(data, separator, width)):
        return found
    text = str(data, "utf-8")
    plain = text if separator in _SPACES else _without_padding(text, separator)
    if is_large and plain != text and (found := _read_in_bulk(plain.encode(), separator, width)):
        return found
    return encode_rows(_rows(io.StringIO(plain, newline=""), separator, first_row))


def _separator(sample: str, may_use_spaces: bool) -> str:
    """Choose the separator that gives the most rows the same width."""
    fits = {mark: _regularity(sample, mark) for mark in _SEPARATORS}
    best = max(fits, key=lambda mark: fits[mark].share)
    has_decimal_commas_only = not re.search(r"\D,|,\D", sample)
    if fits[","] > fits[best] and not has_decimal_commas_only and best != "\t":
        best = ","
    may_be_decimal = best == "," and has_decimal_commas_only and " " in sample
    if fits[best].share >= 0.5 and not may_be_decimal:
        return best
    if may_use_spaces:
        aligned, single = _regularity(sample, _ALIGNED), _regularity(sample, " ")
        if aligned.share >= 0.9 and aligned >= single:
            return _ALIGNED
        if single.share >= max(0.5, fits[best].share) and ", " not in sample[-200:]:
            return " "
    return best if fits[best].share >= 0.3 else _ONE_COLUMN


def _regularity(sample: str, separator: str) -> _Regularity:
    lines = io.StringIO(_without_single_quotes(sample, separator), newline="")
    widths: Counter[int] = Counter()
    with suppress(csv.Error):  # The rows so far will do, and the real read names the fault.
        for row in _reader(lines, separator, strict=False):
            if any(map(str.strip, row)) and not row[0].startswith("#"):
                widths[len(row)] += 1
    rows, width = max(((n, width) for width, n in widths.items() if width > 1), default=(0, 1))
    return _Regularity(rows / max(widths.total(), 1), width)


def _reader(lines: Iterator[str], separator: str, *, strict: bool) -> Iterator[list[str]]:
    skips = separator in _SPACES or not strict
    if separator == _ALIGNED:
        lines, separator = (re.sub(r"\s{2,}|\t", "\t", line.strip()) for line in lines), "\t"
    elif separator == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=skips, strict=strict)


def _rows(lines: Iterator[str], separator: str, first_row: int) -> Iterator[list[str]]:
    number = first_row
    try:
        for row in _reader(lines, separator, strict=True):
            yield row
            number += 1
    except csv.Error as error:
        if "field limit" not in str(error):
            raise _unclosed_quote(number) from None
        raise InputError(
            f"Row {number} has an unclosed quote, "
            f"or a cell of over {limits.CELL_LENGTH:,} characters."
        ) from None


def _read_in_bulk(data: Bytes, separator: str, width: int) -> tuple[list[Column], Ints] | None:
    """Read down to the first row of the table's width, and leave the rest to Arrow."""
    from knowledge.reading.large_files import read_large

    top, rows = io.StringIO(_sample(data), newline=""), []
    try:
        for row in _rows(top, separator, 1):
            rows.append(row)
            if len(row) >= width:
                break
    except InputError:  # The sample may end inside a quoted cell.
        return None
    head = top.getvalue()[: top.tell()]
    if len(rows[-1]) != width or len(head) == _SAMPLE or _without_padding(head, separator) != head:
        return None
    return read_large(rows, data, len(head.encode()), separator)


def _without_single_quotes(text: str, separator: str) -> str:
    """Write 'cells like this' with double quotes.

    If a cell opens a single quote and does not close it, they are apostrophes, and the same
    string is returned.
    """
    if "'" not in text:
        return text
    mark = re.escape(separator[0])
    end = rf" *(?:[{mark}\r\n]|\Z)"
    quoted = rf"'((?:\\'|''(?!{end})|[^'\r\n]|'(?!{end}))*+)'"
    cell = re.compile(rf"""(?<![^{mark}\r\n])( *+)(?:"(?:[^"]|"")*+"|{quoted}|('))""")
    closed = unclosed = 0

    def doubled(match: re.Match[str]) -> str:
        nonlocal closed, unclosed
        padding, content, stray = match.groups()
        if content is None:
            unclosed += stray is not None
            return match[0]
        closed += 1
        content = content.replace("\\'", "'").replace("''", "'").replace('"', '""')
        return f'{padding}"{content}"'

    requoted = cell.sub(doubled, text)
    return requoted if closed and not unclosed else text


def _without_padding(text: str, separator: str) -> str:
    """Remove the spaces between a quoted cell and its separators.

    Those before the cell move inside it, because they keep a spreadsheet from running =1+1.
    """
    mark = re.escape(separator)
    if '"' not in text or not re.search(rf'"(?:(?<= ")| +(?:[{mark}\r\n]|\Z))', text):
        return text
    cell = rf'(?<![^{mark}\r\n])( *+)"((?:[^"]++|"")*+)" *+(?![^{mark}\r\n])'
    return re.sub(cell, lambda match: f'"{match[1]}{match[2]}"', text)


def _refuse_swallowed_rows(raw: RawSheet) -> None:
    """Two stray quotes in one column make a single, well-formed cell of the rows between them."""
    marks = len(raw.columns) - 1

    def holds_rows(text: str) -> bool:
        return "\n" in text and text.count(raw.separator) == marks * text.count("\n") > 1

    for column in raw.columns:
        if (rows := raw.numbers[column.where(holds_rows, in_arrow=False)]).size:
            raise _unclosed_quote(int(rows[0]))


def _unclosed_quote(row: int) -> InputError:
    return InputError(
        f"Row {row} has a quote that is not closed at the end of its cell. "
        'Close it, or write "" for a quote inside a quoted cell.'
    )
