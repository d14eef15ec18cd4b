"""Turns columns into Arrow's arrays, for a frame or a Parquet file, and a frame's into text."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute, types

from knowledge.arrays import Flags, Floats
from knowledge.reading.arrow import bytes_of, column_of, texts_to_arrow, to_arrow, to_numpy
from knowledge.reading.columns import Column, Declared, Stored, python_texts
from knowledge.reading.frames import is_number
from knowledge.reading.typed import as_texts

_TYPES = {bool: "bool", int: "int64", float: "float64", date: "M8[ms]", datetime: "M8[ms]"}


def frame_column(cells: pa.Array | pa.ChunkedArray, read: Column) -> Column:
    """Return a frame's cells as text. The column that was `read` is reused if it is exact."""
    kind = cells.type
    if types.is_boolean(kind):
        stored = [Stored(text, text.lower() == "true") if text else None for text in read.texts]
        return read._replace(declared=Declared(stored=stored))
    if zone := getattr(kind, "tz", None):
        with suppress(pa.ArrowInvalid):  # There are fractions of a second.
            cells = cells.cast(pa.timestamp("s", zone))
    elif read.declared.role == "dates":
        return read
    # Reading rounds a decimal, takes inf and nan as missing, and may write ? for a null.
    has_inf = types.is_floating(kind) and not compute.all(compute.is_finite(cells)).as_py()
    if zone or has_inf or types.is_decimal(kind) or "?" in python_texts(read.texts):
        read = column_of(as_texts(cells))
    are_numbers = is_number(kind) or types.is_duration(kind)
    return read._replace(declared=Declared("number" if are_numbers else "choice"))


def table_of(names: list[str], own: list[Column], added: list[Column], pattern: str) -> pa.Table:
    """A column of the sheet's own is numbers if all its texts match the pattern."""
    arrays = [_array(column, _own_values(column, pattern)) for column in own]
    return pa.Table.from_arrays([*arrays, *map(added_array, added)], names)


def added_array(column: Column) -> pa.Array:
    """Its type does not depend on the cases, so that `confidence` is never a whole number."""
    cells = column.declared.stored
    return _array(column, _stored_values(cells, {type(cell.value) for cell in cells if cell}))


def _own_values(column: Column, pattern: str) -> NDArray[Any] | None:
    """Return a value for each of a column's texts, or None if they are to stay texts."""
    is_used = np.bincount(column.codes, minlength=len(column.texts)) > 0
    is_used[[index for index, word in enumerate(python_texts(column.texts)) if not word]] = False
    values = None
    if cells := column.declared.stored:
        cells = [cell if used else None for cell, used in zip(cells, is_used, strict=True)]
        types_used = {type(cell and cell.value) for cell in compress(cells, is_used)}
        values = _stored_values(cells, types_used)
    elif is_used.any() and column.declared.kind != "choice":
        values = _numbers(texts_to_arrow(column.texts), is_used, pattern)
    if values is not None and values.dtype == float and np.abs(values).max() < 2**53:
        return values if (values % 1).any() else values.astype(np.int64)
    return values


def _numbers(texts: pa.Array, is_used: Flags, pattern: str) -> Floats | None:
    numerals = texts.filter(to_arrow(is_used))
    if not to_numpy(compute.match_substring_regex(numerals, pattern)).all():
        return None
    long = numerals.filter(to_arrow(np.diff(bytes_of(numerals)[1]) > 18))
    if to_numpy(compute.match_substring_regex(long, r"[1-9]([.,]?\d){16}[.,]?0*[1-9]")).any():
        return None  # A float would round more than 17 digits.
    numerals = compute.replace_substring(compute.ascii_trim_whitespace(numerals), ",", ".")
    numbers = np.zeros(len(texts))
    numbers[is_used] = to_numpy(numerals.cast(pa.float64()))
    return numbers


def _stored_values(cells: Sequence[Stored | None], kinds: set[type]) -> NDArray[Any] | None:
    """Return None unless the cells' types make one type of array."""
    dtypes = {_TYPES.get(kind) for kind in kinds}
    if len(dtypes) != 1 or None in dtypes:
        return None
    return np.array([cell.value if cell else 0 for cell in cells], dtypes.pop())


def _array(column: Column, values: NDArray[Any] | None) -> pa.Array:
    """Return each row's value, or its text if there are no values. An empty cell is null."""
    is_null = column.where(lambda text: not text, in_arrow=False)
    cells = texts_to_arrow(column.texts) if values is None else to_arrow(values)
    return cells.take(to_arrow(column.codes, is_null if is_null.any() else None))
