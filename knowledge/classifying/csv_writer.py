"""Writes columns as delimited text, a million rows in well under a second."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from knowledge.cores import CORES, on_all_cores
from knowledge.reading.columns import ArrowTexts, Column, python_texts
from knowledge.tables.formulas import defused

_CELLS_AT_ONCE = 400_000
_MOST_PAIRS = 2000


def for_csv(column: Column, decimal_sign: str) -> Column:
    """Keep text from being taken for a formula, and write stored numbers with a decimal sign."""
    if column.declared.kind == "number":
        return column
    if isinstance(figures := column.texts, ArrowTexts) and figures.numbers is not None:
        return Column(replace(figures, words=list(map(defused, figures.words))), column.codes)
    stored = column.declared.stored or [None] * len(column.texts)
    texts = [
        defused(text) if cell is None else text.replace(".", decimal_sign)
        for text, cell in zip(column.texts, stored, strict=True)
    ]
    return Column(texts, column.codes)


def csv_lines(headings: Sequence[str], columns: Sequence[Column], separator: str) -> Iterator[Any]:
    """Yield the header and the rows, many rows at a time, as buffers of UTF-8."""
    special = re.compile(f'[{re.escape(separator)}"\r\n]')

    def quoted(text: str) -> str:
        return '"' + text.replace('"', '""') + '"' if special.search(text) else text

    def with_quotes(column: Column) -> Column:
        texts = column.texts
        if isinstance(texts, ArrowTexts) and not special.search(texts.signs):
            return Column(replace(texts, words=list(map(quoted, texts.words))), column.codes)
        return Column(list(map(quoted, texts)), column.codes)

    yield (separator.join(map(quoted, headings)) + "\n").encode()
    columns = list(map(with_quotes, columns))
    if len(columns) * len(columns[0].codes) > _CELLS_AT_ONCE:
        yield from _joined_by_arrow(_paired(columns, separator), separator)
        return
    rows = zip(*(column.cells(slice(None)) for column in columns), strict=True)
    yield "".join(separator.join(row) + "\n" for row in rows).encode()


def _paired(columns: Sequence[Column], separator: str) -> list[Column]:
    """Join neighbouring columns that have few texts in advance, so that fewer cells are left."""
    merged = [columns[0]]
    for right in columns[1:]:
        left = merged[-1]
        if len(left.texts) * len(right.texts) > min(_MOST_PAIRS, len(right.codes) / 10):
            merged.append(right)
            continue
        texts = [first + separator + second for first in left.texts for second in right.texts]
        codes = left.codes.astype(np.int16) * len(right.texts)
        merged[-1] = Column(texts, np.add(codes, right.codes, out=codes, casting="unsafe"))
    return merged


def _joined_by_arrow(columns: Sequence[Column], separator: str) -> Iterator[Any]:
    """Arrow's own CSV writer would put every text in quotes, and so change the user's cells."""
    from pyarrow import compute

    from knowledge.reading.arrow import bytes_of, texts_to_arrow, to_arrow

    rows = len(columns[0].codes)
    *inner, last = on_all_cores(texts_to_arrow, (column.texts for column in columns), rows)
    between, line_feed, nothing = texts_to_arrow([separator, "\n", ""])
    texts = [*inner, compute.binary_join_element_wise(last, line_feed, nothing)]
    step = max(_CELLS_AT_ONCE // len(columns), 1)

    def lines(start: int) -> Any:
        codes = (to_arrow(column.codes[start : start + step]) for column in columns)
        cells = (each.take(its) for each, its in zip(texts, codes, strict=True))
        return bytes_of(compute.binary_join_element_wise(*cells, between))[0].data

    starts = range(0, rows, step)
    for first in range(0, len(starts), 2 * CORES):
        yield from on_all_cores(lines, starts[first : first + 2 * CORES], rows)


def is_ascii(headings: Sequence[str], columns: Sequence[Column]) -> bool:
    words = (python_texts(column.texts) for column in columns)
    return all("".join(texts).isascii() for texts in (headings, *words))
