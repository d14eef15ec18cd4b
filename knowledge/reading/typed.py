"""Reads a frame as a sheet. Its names and types are declared, so no layout is guessed.

A cell is spelled as it would be in the frame's CSV file, so that both give the same rules.
"""

from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute, types

from knowledge import limits
from knowledge.arrays import narrow_type
from knowledge.cores import on_all_cores
from knowledge.errors import InputError
from knowledge.options import Options
from knowledge.reading.arrow import (
    TEXT,
    column_of,
    encoded,
    texts_to_arrow,
    to_arrow,
    to_numpy,
    whole,
)
from knowledge.reading.columns import Column, Declared, python_texts, refuse_long_cells
from knowledge.reading.frames import Frame, is_number, refusing
from knowledge.reading.names import column_names
from knowledge.reading.sheet import Sheet
from knowledge.text import Vocabulary, fold, tidy
from knowledge.values.marks import MISSING_MARKS

_PER_HOUR = {"s": 3600, "ms": 3600e3, "us": 3600e6, "ns": 3600e9}


def read_frame(frame: Frame, options: Options, wanted: Vocabulary | None = None) -> Sheet:
    """Rows are numbered as in a file with a header. Columns that are not `wanted` are blank."""
    limits.enforce("rows", frame.rows, limits.ROWS)
    limits.enforce("columns", len(frame.headings), limits.COLUMNS)
    if not frame.headings:
        raise InputError("There is no table here: it has no columns.")
    if options.sheet or options.header is False:
        raise InputError("This names its own columns and has no sheets. Leave out those options.")
    notes: list[str] = []
    names = column_names(frame.headings, options.names, notes)

    def read(position: int) -> Column:
        if wanted is not None and wanted.get(names[position]) is None:
            return Column([""], np.zeros(frame.rows, np.int8))
        with refusing(f"The column {names[position]}"):
            return _column(frame.cells(position), frame)

    columns = on_all_cores(read, range(len(names)), frame.rows)
    numbers, is_case = np.arange(frame.rows) + 2, np.ones(frame.rows, bool)
    refuse_long_cells(columns, numbers)
    headings = names if options.names else frame.headings
    return Sheet(names, headings, columns, numbers, is_case, notes, frame=frame)


def _column(cells: pa.Array | pa.ChunkedArray, frame: Frame) -> Column:
    kind = cells.type
    if types.is_dictionary(kind):
        return _categories(cells, frame)
    if is_number(kind):
        return _declaring(column_of(_numbers(cells)), kind=frame.number_kind)
    if types.is_duration(kind):
        ticks = cells.cast(pa.int64()).cast(pa.float64(), safe=False)
        hours = column_of(_numbers(ticks, _PER_HOUR[kind.unit]))
        return _declaring(hours, kind=frame.number_kind, unit="h")
    if types.is_boolean(kind):
        different, codes = encoded(cells)
        spell = str if frame.is_from_pandas else lambda truth: str(truth).lower()
        texts = ["" if truth is None else spell(truth) for truth in different.to_pylist()]
        return _choice(Column(texts, codes.astype(np.int8)))
    if types.is_date(kind) or types.is_timestamp(kind):
        return _declaring(column_of(_dates(cells)), role="dates")
    return _text(as_texts(cells), frame)


def _declaring(column: Column, has_nulls: bool = True, **facts: Any) -> Column:
    return column._replace(declared=Declared(has_nulls=has_nulls, **facts))


def _text(cells: pa.Array | pa.ChunkedArray, frame: Frame) -> Column:
    column, has_nulls = column_of(cells), bool(cells.null_count)
    # Numerals that are kept as text, beside columns that are kept as numbers, are codes.
    are_codes = frame.has_numbers and all(text.isdecimal() for text in column.texts if text)
    if python_texts(column.texts).count("") > 1:
        # Beside empty texts, which may mean "none", the nulls need a mark of their own.
        is_null, mark = to_numpy(whole(cells.is_null())), np.int32(len(column.texts))
        column = Column([*column.texts, "?"], np.where(is_null, mark, column.codes))
        has_nulls = False
    return _declaring(column, has_nulls, kind="choice" if are_codes else None)


def _numbers(cells: pa.Array | pa.ChunkedArray, per_unit: float = 1) -> pa.Array:
    """Return whole numbers, or else doubles with a null for each that is not finite."""
    if types.is_integer(cells.type):
        return cells
    if types.is_decimal(cells.type) and cells.type.bit_width < 128:  # Arrow does little with these.
        cells = cells.cast(pa.decimal128(cells.type.precision, cells.type.scale))
    if types.is_decimal(cells.type) and not cells.type.scale:
        with suppress(pa.ArrowInvalid):
            return cells.cast(pa.int64())
    cells = whole(cells)
    if types.is_float16(cells.type):
        cells = cells.cast(pa.float32())
    if not types.is_float64(cells.type):  # The 0.7 of a float32 is not 0.699999988.
        different, codes = encoded(cells)
        cells = different.cast(TEXT).cast(pa.float64()).take(to_arrow(codes))
    numbers = to_numpy(cells.fill_null(to_arrow(np.array([np.nan]))[0]))
    numbers = numbers if per_unit == 1 else numbers / per_unit
    if (is_known := np.isfinite(numbers)).all():
        return to_arrow(numbers)
    # pandas turns a column of whole numbers into floats as soon as it has a missing value.
    numbers = np.where(is_known, numbers, 0)
    are_whole = (np.rint(numbers) == numbers).all() and np.abs(numbers).max() < 2**53
    return to_arrow(numbers.astype(np.int64) if are_whole else numbers, ~is_known)


def _dates(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Write dates and times, leaving out the time or its fractions if all of them are zero."""
    if types.is_timestamp(cells.type):
        try:
            local = compute.local_timestamp(cells) if cells.type.tz else cells
        except pa.ArrowInvalid:
            return as_texts(cells)
        for coarser in (pa.date32(), pa.timestamp("s")):
            rounded = local.cast(coarser, safe=False)
            if rounded.cast(local.type).equals(local):
                return rounded.cast(TEXT)
    return cells.cast(TEXT)


def as_texts(cells: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if types.is_time(cells.type):
        return compute.replace_substring_regex(cells.cast(TEXT), r"\.0+$", "")
    if not isinstance(cells.type, pa.BaseExtensionType):
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return cells.cast(TEXT)
    if types.is_timestamp(cells.type):  # Arrow does not know its zone, but the cells are in UTC.
        in_utc = cells.cast(pa.timestamp(cells.type.unit)).cast(TEXT)
        return compute.replace_substring_regex(in_utc, ".+", r"\0Z")
    places = to_arrow(np.arange(len(cells)), to_numpy(whole(cells.is_null())))
    return texts_to_arrow(list(map(_spelled, cells.to_pylist()))).take(places)


def _spelled(cell: object) -> str:
    """A list becomes `vpn; email`, as a cell with several ticks is written."""
    return "; ".join(map(str, cell)) if isinstance(cell, list) else str(cell)


def _categories(cells: pa.Array | pa.ChunkedArray, frame: Frame) -> Column:
    """Categories with an order are offered in it, and any others in order of appearance."""
    chunks = getattr(cells, "chunks", ())
    if any(chunk.dictionary.null_count for chunk in chunks):  # Arrow cannot join such chunks.
        cells = pa.chunked_array(map(_without_null_category, chunks))
    cells = whole(cells)
    used, codes = encoded(cells.indices)
    if cells.type.ordered:
        order = to_numpy(compute.sort_indices(used)).astype(np.intp)
        used, codes = used.take(to_arrow(order)), np.argsort(order).take(codes)
    names = _column(cells.dictionary, frame)
    texts = names.cells(slice(None))
    texts = ["" if index is None else texts[index] for index in used.to_pylist()]
    column = Column(texts, codes.astype(narrow_type(len(texts))))
    return _choice(column).with_role(names.declared.role)


def _without_null_category(cells: pa.Array) -> pa.Array:
    names = cells.dictionary.dictionary_encode()
    codes = names.indices.take(cells.indices)
    return pa.DictionaryArray.from_arrays(codes, names.dictionary, ordered=cells.type.ordered)


def _choice(column: Column) -> Column:
    choices = frozenset(tidy(text) for text in column.texts if fold(text) not in MISSING_MARKS)
    return _declaring(column, kind="choice", choices=choices - {"*"})
