"""Reads a large delimited file with Arrow, which is many times as fast as the `csv` module."""

import re
import struct
from dataclasses import replace
from itertools import compress, pairwise, repeat

import numpy as np
import pyarrow as pa
from pyarrow import csv

from knowledge import limits
from knowledge.arrays import Ints, narrow_type
from knowledge.cores import on_all_cores
from knowledge.files import Bytes
from knowledge.reading.arrow import TEXT, column_of, is_varied
from knowledge.reading.columns import ArrowTexts, Column, encode_rows, python_texts

_SAMPLE, _PIECE = 200_000, 2_000_000  # bytes
_BYTES_AS_A_ROW = 50


def read_large(
    top_rows: list[list[str]], data: Bytes, start: int, separator: str
) -> tuple[list[Column], Ints] | None:
    """Return the columns and each row's width, or None if `csv` might read the file otherwise.

    Arrow takes only rows of one width. So the caller has read the titles and the header, which are
    `top_rows`, and the other rows begin at the byte `start`.
    """
    above, widths = encode_rows(top_rows)
    below = _read_texts(data, start, separator, len(above))
    if below is None:
        return None
    rows = len(below)
    limits.enforce("rows", len(top_rows) + rows, limits.ROWS)
    columns = on_all_cores(
        lambda pair: _stacked(pair[0], column_of(pair[1])),
        zip(above, below.columns, strict=True),
        rows,
    )
    del below
    pa.default_memory_pool().release_unused()  # Otherwise NumPy could not use that memory again.
    return columns, np.append(widths, np.full(rows, len(above), np.int32))


def _read_texts(data: Bytes, start: int, separator: str, width: int) -> pa.Table | None:
    """Read a piece at a time. Given the whole file, Arrow takes twice as much memory."""
    size = max(_PIECE, width << 12)
    kinds = dict.fromkeys(map(str, range(width)), pa.dictionary(pa.int32(), TEXT))

    def line_after(place: int) -> int:
        return data.find(b"\n", place) + 1 or len(data)

    def read(ends: tuple[int, int]) -> pa.Table:
        # It starts at the line end before it, or Arrow would drop a leading byte order mark.
        piece = pa.py_buffer(data)[ends[0] - 1 : ends[1]]
        if data.find(b'"', *ends) >= 0 and not _is_well_quoted(piece, separator):
            raise pa.ArrowInvalid
        return csv.read_csv(
            piece,
            csv.ReadOptions(
                use_threads=False, skip_rows=1, column_names=[*kinds], block_size=2 * size
            ),
            csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=kinds, check_utf8=False),
        )

    cuts = sorted({start, *map(line_after, range(start + size, len(data), size)), len(data)})
    try:
        top = read((start, line_after(start + _SAMPLE)))
        # A dictionary is quicker only for a column with few different texts.
        kinds |= {name: TEXT for name in kinds if is_varied(top[name])}
        return pa.concat_tables(on_all_cores(read, pairwise(cuts), len(data) // _BYTES_AS_A_ROW))
    except pa.ArrowInvalid:
        return None


def _stacked(above: Column, below: Column) -> Column:
    """Put a few cells on top of many, with each word still listed once, in order of appearance."""
    known, words = {text: code for code, text in enumerate(above.texts)}, python_texts(below.texts)
    recoded = np.full(len(below.texts), -1, np.int32)
    recoded[: len(words)] = np.fromiter(map(known.get, words, repeat(-1)), np.int32, len(words))
    is_new = recoded < 0
    words = [*above.texts, *compress(words, is_new[: len(words)].tolist())]
    texts = replace(below.texts, words=words) if isinstance(below.texts, ArrowTexts) else words
    recoded[is_new] = np.arange(len(above.texts), len(texts))
    narrow = recoded.astype(narrow_type(len(texts)))
    codes = below.codes + narrow[0] if is_new.all() else narrow.take(below.codes)  # + is faster
    return Column(texts, np.concatenate([above.codes, codes]))


def _is_well_quoted(piece: pa.Buffer, separator: str) -> bool:
    """Whether each quoted cell is on one line, with nothing outside its quotes.

    Arrow has no strict mode, so its fast regular expressions check this before it reads.
    """
    from pyarrow import compute

    mark = re.escape(separator) if separator != "\t" else separator
    cell = rf'(?:"(?:[^"\r\n]|"")*"| *(?:[^ "{mark}\r\n][^{mark}\r\n]*)?)'
    ends = pa.py_buffer(struct.pack("=qq", 0, len(piece)))
    lines = pa.Array.from_buffers(pa.large_binary(), 1, [None, ends, piece])
    matches = compute.match_substring_regex(lines, rf"\A{cell}(?:[{mark}\r\n]{cell})*\z")
    return bool(matches[0].as_py())
