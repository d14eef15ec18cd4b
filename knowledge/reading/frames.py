"""Opens a pandas, polars or Arrow table, or a Parquet file, as named Arrow arrays."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from knowledge import limits
from knowledge.arguments import is_a
from knowledge.errors import InputError
from knowledge.reading.arrow import TEXT, to_arrow, whole
from knowledge.text import clip

_UNCONVERTIBLE = (pa.ArrowException, TypeError, ValueError, OverflowError)


class Frame:
    """An Arrow table. Its columns are those with names, after any index that pandas named."""

    number_kind: str | None = None  # If this is "number", a few small numbers are no choice.

    def __init__(self, table: pa.Table | pa.RecordBatch) -> None:
        self.table = table
        described = table.schema.pandas_metadata or {}
        index = described.get("index_columns", ())
        named = [*zip(table.column_names, table.columns, strict=True)]
        named = [each for each in named if not each[0].startswith("__index_level_")]
        named.sort(key=lambda each: each[0] not in index)
        match index:  # Of an index that counts in even steps, pandas stores only the ends.
            case [{"name": str(name), "start": start, "stop": stop, "step": step}]:
                if len(range(start, stop, step)) == len(table) and name not in table.column_names:
                    named.insert(0, (name, to_arrow(np.arange(start, stop, step))))
        self.headings: list[str] = [name for name, _ in named]
        self._columns = [column for _, column in named]
        self.rows: int = len(table)
        self.is_from_pandas = bool(described)
        self.has_numbers = any(is_number(column.type) for column in self._columns)

    def cells(self, position: int) -> pa.Array | pa.ChunkedArray:
        return self._columns[position]

    def is_text(self, position: int) -> bool:
        kind = self.cells(position).type
        kind = kind.value_type if pa.types.is_dictionary(kind) else kind
        return kind in (pa.string(), TEXT, pa.string_view())

    def with_columns(self, added: Mapping[str, pa.Array]) -> Any:
        """Return a frame of the sort that was given, with more columns."""
        table = self.table
        for name, cells in added.items():
            table = table.append_column(name, cells)
        return table


class _Polars(Frame):
    def __init__(self, frame: Any) -> None:
        self._is_lazy = is_a(frame, "polars", "LazyFrame")
        self._frame = frame.collect() if self._is_lazy else frame
        objects = sys.modules["polars"].selectors.object()  # Arrow would get their addresses.
        plain = self._frame.with_columns(objects.map_elements(str, return_dtype=str))
        super().__init__(pa.RecordBatchReader.from_stream(plain).read_all())

    def with_columns(self, added: Mapping[str, pa.Array]) -> Any:
        series = (sys.modules["polars"].Series(name, cells) for name, cells in added.items())
        frame = self._frame.with_columns(*series)
        return frame.lazy() if self._is_lazy else frame


class _Pandas(Frame):
    """Each column is converted only when it is needed."""

    def __init__(self, frame: Any) -> None:
        self._frame, index = frame, frame.index
        levels = [level for level, name in enumerate(index.names) if name is not None]
        levels = [level for level in levels if index.names[level] not in list(frame.columns)]
        named = [(index.names[level], index.get_level_values(level)) for level in levels]
        named += frame.items()
        self._columns = [column for _, column in named]
        self.headings = [_heading(name) for name, _ in named]
        self.rows, self.is_from_pandas = len(frame), True
        self.has_numbers = any(dtype.kind in "iuf" for dtype in frame.dtypes)

    def cells(self, position: int) -> pa.Array | pa.ChunkedArray:
        return _from_pandas(self._columns[position])

    def with_columns(self, added: Mapping[str, pa.Array]) -> Any:
        frame = self._frame.assign()  # a copy, which is deep unless pandas copies on writing
        for name, cells in added.items():
            below = [""] * (frame.columns.nlevels - 1)
            frame[(name, *below) if below else name] = cells.to_pandas().array
        return frame


class Matrix(Frame):
    """A NumPy array of [row, column]. Its columns have scikit-learn's names: x0, x1 and so on."""

    def __init__(self, array: NDArray[Any]) -> None:
        self._array, self.rows = array, len(array)
        self.headings = [f"x{index}" for index in range(array.shape[1])]
        self.is_from_pandas, self.has_numbers = True, False

    def cells(self, position: int) -> pa.Array:
        column = self._array[:, position]
        is_plain = column.dtype.kind in "biuf" and column.dtype.isnative
        return to_arrow(column) if is_plain else _from_objects(column)


def open_frame(given: Any) -> Frame:
    if is_a(given, "pandas", "DataFrame"):
        return _Pandas(given)
    with refusing("This frame"):
        if is_a(given, "polars", "DataFrame") or is_a(given, "polars", "LazyFrame"):
            return _Polars(given)
        if isinstance(given, pa.Table | pa.RecordBatch):
            return Frame(given)
        return Frame(pa.RecordBatchReader.from_stream(given).read_all())


def read_parquet(data: bytes) -> Frame:
    from pyarrow import parquet

    with refusing("This Parquet file"):
        file = parquet.ParquetFile(pa.BufferReader(data))
        limits.enforce("rows", file.metadata.num_rows, limits.ROWS)
        limits.enforce("cells", file.metadata.num_rows * file.metadata.num_columns, limits.CELLS)
        return Frame(file.read())


def is_number(kind: pa.DataType) -> bool:
    return bool(
        pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    )


@contextmanager
def refusing(what: str) -> Iterator[None]:
    try:
        yield
    except (*_UNCONVERTIBLE, OSError) as error:
        raise InputError(f"{what} cannot be read ({clip(str(error), 200)}).") from None


def _heading(name: object) -> str:
    parts = name if isinstance(name, tuple) else (name,)
    return " ".join(str(part) for part in parts if part is not None).strip()


def _from_pandas(column: Any) -> pa.Array | pa.ChunkedArray:
    if column.dtype.name == "category":
        codes = pa.array(column.array.codes, mask=column.array.codes < 0)
        categories = whole(_from_pandas(column.dtype.categories))
        return pa.DictionaryArray.from_arrays(codes, categories, ordered=bool(column.dtype.ordered))
    if column.dtype != object:
        with suppress(*_UNCONVERTIBLE):
            cells = pa.array(column, from_pandas=True)
            if not isinstance(cells.type, pa.BaseExtensionType):
                return cells
    return _from_objects(column.to_numpy(object))


def _from_objects(cells: NDArray[Any]) -> pa.Array | pa.ChunkedArray:
    """Cells that have no type in common are what they would be in a CSV file."""
    with suppress(*_UNCONVERTIBLE):
        typed = pa.array(cells, from_pandas=True)
        # Among numbers, Arrow would take True for 1.
        if not (is_number(typed.type) and bool in set(map(type, cells))):
            return typed
    return pa.array([None if _is_missing(cell) else str(cell) for cell in cells], TEXT)


def _is_missing(cell: Any) -> bool:
    """NaN and NaT differ from themselves. A dict is no answer to any question."""
    if cell is None or isinstance(cell, dict) or is_a(cell, "pandas.api.typing", "NAType"):
        return True
    return (cell != cell) is True or (cell != cell) is np.True_
