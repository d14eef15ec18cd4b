"""Reads text whose cells are separated by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress, islice, repeat
from typing import Any, NamedTuple

import numpy as np

from knowledge import limits
from knowledge.arrays import Ints, narrow_type
from knowledge.cores import on_all_cores
from knowledge.errors import InputError
from knowledge.reading.figures import Figures, words_of
from knowledge.reading.grid import Column, Grid, encode_rows
from knowledge.reading.quotes import well_quoted, without_padding, without_single_quotes

_MARKS = "\t;|,"  # The first wins a tie: commas are common inside cells, and tabs are not.
_ALIGNED = "  "  # Two or more spaces, so that a value may hold one.
_ONE_COLUMN = "\x1f"
_SAMPLE = 200_000  # characters
_SAMPLE_LINES = 200
_BULK = 1_500_000  # From this many bytes on, Arrow repays the time that it takes to import.


def read_delimited(data: bytes, *, may_use_spaces: bool = True) -> Grid:
    """`data` is UTF-8. A large, regular file is never turned into one text."""
    if b"\0" in data:
        raise InputError("This is not a text file, or not in that encoding. Save it as CSV.")
    first_row, separator = 1, None
    if declared := re.match(r'(?i)"?sep=(.)"?[,;\t ]*(\r\n?|\n)', _top(data)):
        separator, data, first_row = declared[1], data[len(declared[0].encode()) :], 2
    sample = "".join(islice(io.StringIO(_top(data), newline=""), _SAMPLE_LINES))
    separator = separator or _separator(sample, may_use_spaces)

    # Both readers get the same plain quoting, so that neither needs a dialect of its own.
    has_single_quotes = without_single_quotes(sample, separator) is not sample
    if has_single_quotes:
        data = without_single_quotes(data.decode(), separator).encode()
    columns, widths = _columns(data, separator, first_row, _fit(sample, separator).width)
    is_verbatim = not (has_single_quotes or _is_spaces(separator))
    grid = Grid(columns, np.arange(len(widths)) + first_row, widths, separator, is_verbatim)
    if b'"' in data:
        _refuse_swallowed_rows(grid)
    return grid


def _top(data: bytes) -> str:
    return data[: 4 * _SAMPLE].decode(errors="ignore")[:_SAMPLE]


class _Fit(NamedTuple):
    """How well a separator parts some rows."""

    share: float  # of the rows that have the commonest width above one
    width: int


def _columns(data: bytes, separator: str, first_row: int, width: int) -> tuple[list[Column], Ints]:
    is_large = separator in _MARKS and len(data) > _BULK
    # Looking for padding costs more than Arrow's whole read, so do it only if Arrow declines.
    if is_large and (found := _read_in_bulk(data, separator, width)):
        return found
    text = data.decode()
    plain = text if _is_spaces(separator) else without_padding(text, separator)
    if is_large and plain != text and (found := _read_in_bulk(plain.encode(), separator, width)):
        return found
    return encode_rows(_rows(_lines(plain, separator), separator, first_row))


def _separator(sample: str, may_use_spaces: bool) -> str:
    """Choose the separator that gives the most rows the same width."""
    fits = {mark: _fit(sample, mark) for mark in _MARKS}
    best = max(fits, key=lambda mark: fits[mark].share)
    has_decimal_commas_only = not re.search(r"\D,|,\D", sample)
    if fits[","] > fits[best] and not has_decimal_commas_only and best != "\t":
        best = ","
    may_be_decimal = best == "," and has_decimal_commas_only and " " in sample
    if fits[best].share >= 0.5 and not may_be_decimal:
        return best
    if may_use_spaces:
        aligned, single = _fit(sample, _ALIGNED), _fit(sample, " ")
        if aligned.share >= 0.9 and aligned >= single:
            return _ALIGNED
        if single.share >= max(0.5, fits[best].share) and ", " not in sample[-200:]:
            return " "
    return best if fits[best].share >= 0.3 else _ONE_COLUMN


def _fit(sample: str, separator: str) -> _Fit:
    lines = _lines(without_single_quotes(sample, separator), separator)
    reader = csv.reader(lines, delimiter=_delimiter(separator), skipinitialspace=True)
    widths: Counter[int] = Counter()
    try:
        for row in reader:
            if any(map(str.strip, row)) and not row[0].startswith("#"):
                widths[len(row)] += 1
    except csv.Error:
        pass  # The rows so far are evidence enough, and reading in earnest names the fault.
    rows, width = max(((n, width) for width, n in widths.items() if width > 1), default=(0, 1))
    return _Fit(rows / max(widths.total(), 1), width)


def _is_spaces(separator: str) -> bool:
    return separator in (" ", _ALIGNED)


def _delimiter(separator: str) -> str:
    return "\t" if separator == _ALIGNED else separator


def _lines(text: str, separator: str) -> Iterator[str]:
    lines = io.StringIO(text, newline="")
    if separator == _ALIGNED:
        return (re.sub(r"\s{2,}|\t", "\t", line.strip()) for line in lines)
    if separator == " ":
        return (line.strip().replace("\t", " ") for line in lines)
    return lines


def _rows(lines: Iterator[str], separator: str, first_row: int) -> Iterator[list[str]]:
    reader = csv.reader(
        lines, delimiter=_delimiter(separator), skipinitialspace=_is_spaces(separator), strict=True
    )
    number = first_row
    try:
        for row in reader:
            yield row
            number += 1
    except csv.Error as error:
        if "field limit" not in str(error):
            raise _unclosed_quote(number) from None
        raise InputError(
            f"Row {number} has an unclosed quote, "
            f"or a cell of over {limits.CELL_LENGTH:,} characters."
        ) from None


def _read_in_bulk(data: bytes, separator: str, width: int) -> tuple[list[Column], Ints] | None:
    """Read a regular file with Arrow. Return None for any that the `csv` module may read otherwise.

    Arrow takes only rows of one width, so titles and the header are left to `csv` in any case.
    """
    limits.enforce("columns", width, limits.COLUMNS)
    top, rows = io.StringIO(_top(data), newline=""), []
    try:
        for row in _rows(top, separator, 1):
            rows.append(row)
            if len(row) >= width:
                break
    except InputError:
        return None
    head = _top(data)[: top.tell()]
    if len(rows[-1]) != width or len(head) == _SAMPLE or without_padding(head, separator) != head:
        return None
    start = len(head.encode())
    if data.find(b'"', start) >= 0 and not well_quoted(data, start, separator):
        return None
    if (below := _read_with_arrow(memoryview(data)[start:], separator, width)) is None:
        return None
    from knowledge.reading.arrow import column_of

    above, widths = encode_rows(rows)
    columns = on_all_cores(
        lambda index: _stacked(above[index], column_of(below[index])), range(width), len(below)
    )
    return columns, np.append(widths, np.full(len(below), width, np.int32))


def _read_with_arrow(body: memoryview, separator: str, width: int) -> Any:
    """Return an Arrow table of texts, or None. Columns of few texts are coded as they are read."""
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    from knowledge.reading.arrow import TEXT, is_varied

    def read(part: memoryview, kinds: dict[str, Any]) -> Any:
        return arrow_csv.read_csv(
            pa.py_buffer(part),
            arrow_csv.ReadOptions(column_names=[*kinds], block_size=max(1 << 21, width << 12)),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=kinds, check_utf8=False),
        )

    names, coded = list(map(str, range(width))), pa.dictionary(pa.int32(), TEXT)
    kinds = dict.fromkeys(names, coded)
    end = bytes(body[:_SAMPLE]).rfind(b"\n") + 1
    try:
        if end:
            top = read(body[:end], dict.fromkeys(names, TEXT))
            kinds |= {name: TEXT for name in names if is_varied(top[name])}
        table = read(body, kinds)
    except pa.ArrowInvalid:
        return None
    limits.enforce("rows", len(table), limits.ROWS)
    return table


def _stacked(above: Column, below: Column) -> Column:
    """Put a few cells on top of many, with each word still listed once, in order of appearance."""
    known, words = {text: code for code, text in enumerate(above.texts)}, words_of(below.texts)
    recoded = np.full(len(below.texts), -1, np.int32)
    recoded[: len(words)] = np.fromiter(map(known.get, words, repeat(-1)), np.int32, len(words))
    is_new = recoded < 0
    words = [*above.texts, *compress(words, is_new[: len(words)].tolist())]
    texts = replace(below.texts, words=words) if isinstance(below.texts, Figures) else words
    recoded[is_new] = np.arange(len(above.texts), len(texts))
    narrow = recoded.astype(narrow_type(len(texts)))
    codes = below.codes + narrow[0] if is_new.all() else narrow.take(below.codes)  # + is faster
    return Column(texts, np.concatenate([above.codes, codes]))


def _refuse_swallowed_rows(grid: Grid) -> None:
    """Two stray quotes in one column make a single, well-formed cell of the rows between them."""
    marks = len(grid.columns) - 1

    def holds_rows(text: str) -> bool:
        return "\n" in text and text.count(grid.separator) == marks * text.count("\n") > 1

    for column in grid.columns:
        if (rows := grid.numbers[column.where(holds_rows, figures=False)]).size:
            raise _unclosed_quote(int(rows[0]))


def _unclosed_quote(row: int) -> InputError:
    return InputError(
        f"Row {row} has a quote that is not closed at the end of its cell. "
        'Close it, or write "" for a quote inside a quoted cell.'
    )
