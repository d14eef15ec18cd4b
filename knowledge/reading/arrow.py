"""Moves cells between Arrow's arrays and our columns.

Arrow's own `array`, `scalar`, `table` and `to_numpy` import pandas wherever it is installed, which
takes longer than reading a million rows. So arrays are made from their buffers here.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from knowledge import limits
from knowledge.arrays import Flags, Floats, Ints, narrow_type, pieces
from knowledge.reading.columns import NUMERAL_OR_CODE, ArrowTexts, Column

TEXT = pa.large_string()
_MANY = 5000  # different texts. Fewer are quick enough to look at one by one.
_AT_ONCE = 64_000  # cells, which stay in the cache


def to_numpy(cells: pa.Array) -> NDArray[Any]:
    """The cells are numbers or truth values, and none is null."""
    if pa.types.is_boolean(cells.type):
        return to_numpy(cells.cast(pa.uint8())).view(bool)
    return np.from_dlpack(cells)


def to_arrow(values: NDArray[Any], is_null: Flags | None = None) -> pa.Array:
    def bits(flags: Flags) -> pa.Buffer:
        return pa.py_buffer(np.packbits(flags, bitorder="little"))

    data = bits(values) if values.dtype == bool else pa.py_buffer(values.ravel().view(np.uint8))
    buffers = [None if is_null is None else bits(~is_null), data]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def texts_to_arrow(texts: Sequence[str]) -> pa.Array:
    if isinstance(texts, ArrowTexts):
        return pa.concat_arrays([texts_to_arrow(texts.words), whole(texts.cells.cast(TEXT))])
    encoded = [text.encode(errors="replace") for text in texts]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(TEXT, len(texts), buffers)


def bytes_of(texts: pa.Array) -> tuple[NDArray[np.uint8], Ints]:
    """Return the texts end to end, and where each starts and the last one ends."""
    _, ends, data = texts.buffers()
    ends = np.frombuffer(ends, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    return np.frombuffer(data or b"", np.uint8)[ends[0] : ends[-1]], ends - ends[0]


def encoded(cells: pa.Array | pa.ChunkedArray) -> tuple[pa.Array, Ints]:
    """Return the different cells in order of appearance, null too, and each cell's index there."""
    if not pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_encode(null_encoding="encode")
    cells = whole(cells)
    return cells.dictionary, to_numpy(cells.indices)


def whole(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(cells, pa.ChunkedArray):
        return cells
    if not cells.num_chunks:
        return pa.nulls(0, cells.type)
    return cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()


def is_varied(cells: pa.Array | pa.ChunkedArray) -> bool:
    """Whether the top of a column suggests thousands of different cells."""
    top = cells.slice(0, 2000)
    tallies = np.bincount(encoded(top)[1])
    # The commonest cell is not counted, since it may be the empty one.
    different = np.count_nonzero(tallies)
    return bool(different > 20 and different > 0.8 * (len(top) - tallies.max()))


def column_of(cells: pa.Array | pa.ChunkedArray) -> Column:
    """Make a column of numbers, TEXT, or a dictionary of TEXT. A null becomes an empty text."""
    is_long = len(cells) > limits.WRITTEN_ROWS and not pa.types.is_dictionary(cells.type)
    if is_long and is_varied(cells) and (column := _with_numerals(cells)):
        return column
    different, indexes = encoded(cells)
    if different.type == TEXT and len(different) <= _MANY:
        texts = [text or "" for text in different.to_pylist()]
        return Column(texts, indexes.astype(narrow_type(len(texts))))
    column = _with_numerals(different) or _partly_in_arrow(different, _may_stay(different))
    return column._replace(codes=column.codes.take(indexes))


def _with_numerals(cells: pa.Array | pa.ChunkedArray) -> Column | None:
    """Make a column of numbers, or return None if a cell that looks like one does not parse."""
    if cells.type != TEXT:
        cells = whole(cells)
        is_number = to_numpy(cells.is_valid())
        numbers = to_numpy(cells.drop_null()).astype(np.float64, copy=False)
        return _partly_in_arrow(cells, is_number, numbers)
    try:
        found = [_numerals_among(whole(cells[piece])) for piece in pieces(len(cells), _AT_ONCE)]
    except pa.ArrowInvalid:
        return None
    flags, parts, own_marks = zip(*found, strict=True)
    numbers, marks = np.concatenate(parts), set(filter(None, own_marks))
    if len(marks) > 1 or len(numbers) < _MANY or not np.isfinite(numbers).all():
        return None
    return _partly_in_arrow(cells, np.concatenate(flags), numbers, min(marks, default=None))


def _numerals_among(cells: pa.Array) -> tuple[Flags, Floats, str | None]:
    """Flag the cells that look like numerals. Also return their numbers and their decimal mark."""
    data, ends = bytes_of(cells)
    if not data.size:
        return np.zeros(len(cells), bool), np.zeros(0), None
    first, last = data.take(ends[:-1], mode="clip"), data.take(ends[1:] - 1, mode="clip")
    is_numeral = (_is_digit(first) | (first == ord("-"))) & _is_digit(last)
    lengths = np.diff(ends)
    is_numeral &= (lengths > 0) & (lengths <= limits.CELL_LENGTH)
    if not is_numeral.all():
        cells = cells.filter(to_arrow(is_numeral))
        data, ends = bytes_of(cells)
    mark = "point" if ord(".") in data else "comma" if ord(",") in data else None
    if mark == "comma":
        pointed = np.where(data == ord(","), np.uint8(ord(".")), data)
        buffers = [None, pa.py_buffer(ends), pa.py_buffer(pointed)]
        cells = pa.Array.from_buffers(TEXT, len(cells), buffers)
    cells[:100].cast(pa.float64())  # A failing cast still goes through every cell.
    return is_numeral, to_numpy(cells.cast(pa.float64())), mark


def _is_digit(letters: NDArray[np.uint8]) -> Flags:
    return (letters >= ord("0")) & (letters <= ord("9"))


def _may_stay(texts: pa.Array) -> Flags:
    """Flag the numerals and codes, which need not become Python's strings."""
    from pyarrow import compute

    matches = compute.match_substring_regex(texts, f"^(?:{NUMERAL_OR_CODE.pattern})$")
    is_short = np.diff(bytes_of(texts)[1]) <= limits.CELL_LENGTH
    return to_numpy(compute.and_kleene(matches, texts.is_valid())) & is_short


def _partly_in_arrow(
    cells: pa.Array | pa.ChunkedArray,
    stays: Flags,
    numbers: Floats | None = None,
    mark: str | None = None,
) -> Column:
    """Make a column of the cells. `stays` flags those that stay in Arrow."""
    if stays.all():
        codes = np.arange(len(cells), dtype=narrow_type(len(cells)))
        return Column(ArrowTexts([], cells, numbers, mark), codes)
    others, indexes = encoded(cells.filter(to_arrow(~stays)))
    words = [text or "" for text in others.to_pylist()]
    texts = ArrowTexts(words, cells.filter(to_arrow(stays)), numbers, mark)
    codes = np.cumsum(stays, dtype=narrow_type(len(texts))) + (len(words) - 1)
    codes = codes.astype(narrow_type(len(texts)), copy=False)
    codes[~stays] = indexes
    return Column(texts, codes)
