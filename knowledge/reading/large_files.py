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
from knowledge.cores import CORES, on_all_cores
from knowledge.reading.arrow import TEXT, column_of, is_varied
from knowledge.reading.columns import ArrowTexts, Column, encode_rows, python_texts

_SAMPLE = 200_000  # bytes


def read_large(
    top_rows: list[list[str]], data: bytes, start: int, separator: str
) -> tuple[list[Column], Ints] | None:
    """Return the columns and each row's width, or None if `csv` might read the file otherwise.

    Arrow takes only rows of one width. So the caller has read the titles and the header, which are
    `top_rows`, and the other rows begin at the byte `start`.
    """
    above, widths = encode_rows(top_rows)
    if data.find(b'"', start) >= 0 and not _is_well_quoted(data, start, separator):
        return None
    try:
        below = _read_texts(memoryview(data)[start:], separator, len(above))
    except pa.ArrowInvalid:
        return None
    limits.enforce("rows", len(top_rows) + len(below), limits.ROWS)
    columns = on_all_cores(
        lambda i: _stacked(above[i], column_of(below[i])), range(len(above)), len(below)
    )
    return columns, np.append(widths, np.full(len(below), len(above), np.int32))


def _read_texts(body: memoryview, separator: str, width: int) -> pa.Table:
    """A column with few different texts is read as a dictionary, which is quicker."""

    def read(part: memoryview, kinds: dict[str, pa.DataType]) -> pa.Table:
        return csv.read_csv(
            pa.py_buffer(part),
            csv.ReadOptions(column_names=[*kinds], block_size=max(1 << 21, width << 12)),
            csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=kinds, check_utf8=False),
        )

    kinds = dict.fromkeys(map(str, range(width)), pa.dictionary(pa.int32(), TEXT))
    if end := bytes(body[:_SAMPLE]).rfind(b"\n") + 1:
        top = read(body[:end], kinds)
        kinds |= {name: TEXT for name in kinds if is_varied(top[name])}
    return read(body, kinds)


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


def _is_well_quoted(data: bytes, start: int, separator: str) -> bool:
    """Whether each quoted cell from `start` on is on one line, with nothing outside its quotes.

    Arrow has no strict mode, so its fast regular expressions check this before it reads.
    """
    from pyarrow import compute

    mark = re.escape(separator) if separator != "\t" else separator
    cell = rf'(?:"(?:[^"\r\n]|"")*"| *(?:[^ "{mark}\r\n][^{mark}\r\n]*)?)'

    def is_regular(part: tuple[int, int]) -> bool:
        ends = pa.py_buffer(struct.pack("=qq", *part))
        lines = pa.Array.from_buffers(pa.large_binary(), 1, [None, ends, pa.py_buffer(data)])
        matches = compute.match_substring_regex(lines, rf"\A{cell}(?:[{mark}\r\n]{cell})*\z")
        return bool(matches[0].as_py())

    places = range(start, len(data), len(data) // CORES + 1)[1:]
    cuts = [start, *(data.find(b"\n", place) + 1 or len(data) for place in places), len(data)]
    return all(on_all_cores(is_regular, pairwise(cuts), len(data) // 100))
