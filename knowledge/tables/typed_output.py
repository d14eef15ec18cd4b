"""Gives columns back with types: added to a frame, or as a Parquet file."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from knowledge.reading.arrow import texts_to_arrow, to_arrow
from knowledge.reading.figures import Figures, words_of
from knowledge.reading.grid import Column, Stored
from knowledge.tables.xlsx import as_number, stored_cells

_TYPES = {bool: "bool", int: "int64", float: "float64", date: "M8[ms]", datetime: "M8[ms]"}


def typed(column: Column) -> pa.Array:
    """Return a column's stored values if they have one type, and else its texts. Empty is null."""
    cells = column.declared.stored
    kinds = {type(cell.value) for cell in cells if cell}
    return _with_nulls(column, _values(cells, kinds))


def guessed(column: Column, mark: str | None) -> pa.Array:
    """As `typed`, for a column of a file. Numerals are numbers where a workbook has them so."""
    texts, words = column.texts, words_of(column.texts)
    cells = stored_cells(column._replace(texts=words), mark)
    tallies = np.bincount(column.codes, minlength=len(texts)).tolist()
    used = [cell if tally else "" for cell, tally in zip(cells, tallies, strict=False)]
    kinds = {type(cell.value if isinstance(cell, Stored) else cell) for cell in used if cell}
    stored = [cell if isinstance(cell, Stored) else None for cell in used]
    if not isinstance(texts, Figures):
        values = _values(stored, kinds)
    elif texts.numbers is not None and all(as_number(each, mark) for each in texts.sample):
        values = _values(stored, kinds | {float})
        values = None if values is None else np.append(values, texts.numbers)
    else:
        values = None
    if values is not None and values.dtype == float and np.abs(values).max() < 2**53:
        values = values if (values % 1).any() else values.astype(np.int64)
    return _with_nulls(column, values)


def write_parquet(file: BinaryIO, table: pa.Table | Mapping[str, pa.Array]) -> None:
    from pyarrow import parquet

    if isinstance(table, Mapping):
        table = pa.Table.from_arrays([*table.values()], [*table])
    parquet.write_table(table, file)


def _values(cells: Any, kinds: set[type]) -> NDArray[Any] | None:
    dtypes = {_TYPES.get(kind) for kind in kinds}
    if len(dtypes) != 1 or None in dtypes:
        return None
    return np.array([cell.value if cell else 0 for cell in cells], dtypes.pop())


def _with_nulls(column: Column, values: NDArray[Any] | None) -> pa.Array:
    is_null = column.where(lambda text: not text, figures=False)
    cells = texts_to_arrow(column.texts) if values is None else to_arrow(values)
    return cells.take(to_arrow(column.codes, is_null if is_null.any() else None))
