"""Gives columns back with types, for a frame or a Parquet file, and a frame's own as text."""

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
from knowledge.reading.arrow import (
    bytes_of,
    column_of,
    texts_to_arrow,
    to_arrow,
    to_numpy,
)
from knowledge.reading.columns import Column, Declared, Stored, python_texts
from knowledge.reading.frames import is_number
from knowledge.reading.typed import as_texts

_TYPES = {bool: "bool", int: "int64", float: "float64", date: "M8[ms]", datetime: "M8[ms]"}


def unchanged(cells: pa.Array | pa.ChunkedArray, read: Column) -> Column:
    """Return a frame's cells as text. To save time, `read` stands in where it lost nothing."""
    kind = cells.type
    if types.is_boolean(kind):
        stored = [Stored(text, text.lower() == "true") if text else None for text in read.texts]
        return read._replace(declared=Declared(stored=stored))
    if zone := getattr(kind, "tz", None):
        with suppress(pa.ArrowInvalid):  # There are fractions of a second.
            cells = cells.cast(pa.timestamp("s", zone))
    elif read.declared.role == "dates":
        return read
    # Reading rounds a decimal, takes inf and nan for gaps, and may write ? for a null.
    has_inf = types.is_floating(kind) and not compute.all(compute.is_finite(cells)).as_py()
    if zone or has_inf or types.is_decimal(kind) or "?" in python_texts(read.texts):
        read = column_of(as_texts(cells))
    are_numbers = is_number(kind) or types.is_duration(kind)
    return read._replace(declared=Declared("number" if are_numbers else "choice"))


def typed(column: Column) -> pa.Array:
    """Return a column's stored values if they have one type, and else its texts. Empty is null."""
    cells = column.declared.stored
    kinds = {type(cell.value) for cell in cells if cell}
    return _with_nulls(column, _values(cells, kinds))


def guessed(column: Column, mark: str | None) -> pa.Array:
    """As `typed`, for a column of a file, which is numbers if it has nothing but plain numerals."""
    is_used = np.bincount(column.codes, minlength=len(column.texts)) > 0
    is_used[[index for index, word in enumerate(python_texts(column.texts)) if not word]] = False
    if cells := column.declared.stored:
        cells = [cell if used else None for cell, used in zip(cells, is_used, strict=True)]
        kinds = {type(cell and cell.value) for cell in compress(cells, is_used)}
        values = _values(cells, kinds)
    elif is_used.any() and column.declared.kind != "choice":
        values = _numbers(texts_to_arrow(column.texts), is_used, mark)
    else:
        values = None
    if values is not None and values.dtype == float and np.abs(values).max() < 2**53:
        values = values if (values % 1).any() else values.astype(np.int64)
    return _with_nulls(column, values)


def _numbers(texts: pa.Array, is_used: Flags, mark: str | None) -> Floats | None:
    """A numeral such as 007, or one of many digits, would lose something as a number."""
    numerals = texts.filter(to_arrow(is_used))
    fraction = {"point": r"(\.\d+)?", "comma": r"(,\d+)?"}.get(mark or "", "")
    plain = rf"^-?(0|[1-9]\d{{0,14}}){fraction}(e[-+]\d\d?)?$"
    if not to_numpy(compute.match_substring_regex(numerals, plain)).all():
        return None
    long = numerals.filter(to_arrow(np.diff(bytes_of(numerals)[1]) > 18))
    if to_numpy(compute.match_substring_regex(long, r"[1-9]([.,]?\d){16}[.,]?0*[1-9]")).any():
        return None  # Programs write a double with at most 17 digits.
    numbers = np.zeros(len(texts))
    numbers[is_used] = to_numpy(compute.replace_substring(numerals, ",", ".").cast(pa.float64()))
    return numbers


def _values(cells: Sequence[Stored | None], kinds: set[type]) -> NDArray[Any] | None:
    dtypes = {_TYPES.get(kind) for kind in kinds}
    if len(dtypes) != 1 or None in dtypes:
        return None
    return np.array([cell.value if cell else 0 for cell in cells], dtypes.pop())


def _with_nulls(column: Column, values: NDArray[Any] | None) -> pa.Array:
    is_null = column.where(lambda text: not text, in_arrow=False)
    cells = texts_to_arrow(column.texts) if values is None else to_arrow(values)
    return cells.take(to_arrow(column.codes, is_null if is_null.any() else None))
