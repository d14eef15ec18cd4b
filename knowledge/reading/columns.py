"""A column's cells as text, with whatever its format declares about them.

Each different text is stored, and later interpreted, only once.
"""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, time, timedelta
from itertools import chain, count, islice, repeat, zip_longest
from typing import Any, NamedTuple

import numpy as np

from knowledge import limits
from knowledge.arrays import Flags, Floats, Ints, distinct, narrow_type
from knowledge.errors import InputError
from knowledge.text import clip, listing
from knowledge.values.marks import BLANK

# A column's role. Any other role is the reason why the column is not asked about.
OUTCOME = "the outcome"
WEIGHT = "counts"
HIDDEN = "hidden"

# Such as 38.5 or P1042. It needs no tidying, and is never a list or a mark for "missing".
NUMERAL_OR_CODE = re.compile(r"-?(?:[A-Za-z][\w.:/@+-]* ?)?\d(?: ?[\w.:/@+-])*", re.ASCII)


@dataclass(frozen=True, eq=False)
class ArrowTexts(Sequence[str]):
    """A long column's texts: first its `words`, and then its numerals and codes, which may repeat.

    Those stay in Arrow until one is asked for, since millions of Python strings would be slow.
    """

    words: list[str]
    cells: Any  # the numerals and codes, in an Arrow array of texts or of numbers
    numbers: Floats | None = None  # for each of the cells, if all are numerals
    mark: str | None = None  # "point" or "comma", if `numbers` took that for the decimal mark

    def __len__(self) -> int:
        return len(self.words) + len(self.cells)

    def __getitem__(self, index: Any) -> str:
        if index < len(self.words):
            return self.words[index]
        return str(self.cells[index - len(self.words)].as_py())

    def __iter__(self) -> Iterator[str]:
        return chain(self.words, map(str, self.cells.to_pylist()))

    @property
    def signs(self) -> str:
        """What the cells may hold besides letters and digits."""
        return "+-.," if self.mark == "comma" else "+-." if self.numbers is not None else " _.:/@+-"


def python_texts(texts: Sequence[str]) -> Sequence[str]:
    """Return the texts that are not kept in Arrow. They always come first."""
    return texts.words if isinstance(texts, ArrowTexts) else texts


class Stored(NamedTuple):
    """A workbook's cell that is not text."""

    text: str  # as it is shown
    value: float | bool | date | time | timedelta
    format: str = ""  # in a spreadsheet's notation, such as 0%


class Declared(NamedTuple):
    """What a format says of a column. Only what it leaves unsaid is guessed from the texts."""

    kind: str | None = None  # "number" or "choice"
    role: str | None = None
    choices: frozenset[str] = frozenset()  # texts that are values just as they are spelled
    numbers: Floats | None = None  # for each text, the number that it is, or NaN
    unit: str = ""
    stored: Sequence[Stored | None] = ()  # for each text, if the column is a workbook's
    has_nulls: bool = False  # whether a blank is declared to be unknown, and so is not "none"


class Column(NamedTuple):
    """The cell in row i is `texts[codes[i]]`."""

    texts: Sequence[str]
    codes: Ints
    declared: Declared = Declared()

    def take(self, rows: Ints | Flags | slice) -> Column:
        return self._replace(codes=self.codes[rows])

    def with_role(self, role: str | None) -> Column:
        return self._replace(declared=self.declared._replace(role=role))

    def where(self, test: Callable[[str], object], in_arrow: bool | None = None) -> Flags:
        """Flag the rows whose text passes a test. `in_arrow` is its result for Arrow's texts."""
        tried = self.texts if in_arrow is None else python_texts(self.texts)
        passed = np.full(len(self.texts), bool(in_arrow))
        passed[: len(tried)] = np.fromiter(map(bool, map(test, tried)), bool, len(tried))
        if passed.all() or not passed.any():
            return np.full(len(self.codes), passed.any())
        return passed.take(self.codes)

    def cell(self, row: int) -> str:
        return self.texts[int(self.codes[row])].strip()

    def cells(self, rows: Ints | list[int] | slice) -> list[str]:
        return [self.texts[code] for code in self.codes[rows].tolist()]


def refuse_long_cells(columns: list[Column], numbers: Ints) -> None:
    for column in columns:
        if max(map(len, python_texts(column.texts)), default=0) > limits.CELL_LENGTH:
            row = numbers[column.where(lambda text: len(text) > limits.CELL_LENGTH)][0]
            raise InputError(f"Row {row} has a cell of over {limits.CELL_LENGTH:,} characters.")


def as_numbers(column: Column, rows: Ints, missing: Collection[str]) -> Column:
    """Declare a column, below its header, to hold numbers as programs write them."""
    numbers = np.full(len(column.texts), np.nan)
    for code in distinct(column.codes[1:]).tolist():
        text = column.texts[code].strip()
        try:
            number = math.nan if text in missing else float(text)
        except ValueError:
            row = rows[1:][column.codes[1:] == code][0]
            name = column.cell(0)
            raise InputError(f"Row {row}, {name}: '{clip(text)}' is not a number.") from None
        numbers[code] = number if math.isfinite(number) else math.nan
    texts = ["?" if text.strip() in missing else text for text in column.texts]
    return Column(texts, column.codes, Declared("number", numbers=numbers))


def as_choices(
    column: Column, rows: Ints, choices: Collection[str], missing: Collection[str]
) -> Column:
    """Declare a column, below its header, to hold some choices and nothing else."""
    allowed = {*choices, *missing}
    if (strays := column.where(lambda text: text not in allowed)[1:]).any():
        position = int(strays.argmax()) + 1
        raise InputError(
            f"Row {rows[position]}, {column.cell(0)}: '{clip(column.cell(position))}' is not one "
            f"of the declared values, {listing(sorted(choices))}."
        )
    spelled = {choice: choice or BLANK for choice in choices}
    respelled = dict.fromkeys(missing, "" if "?" in choices else "?") | spelled
    texts = [respelled.get(text, text) for text in column.texts]
    return Column(texts, column.codes, Declared("choice", choices=frozenset(spelled.values())))


def encode_rows(rows: Iterable[Sequence[Any]]) -> tuple[list[Column], Ints]:
    """Turn rows into columns, padding the short ones. Also return each row's own width."""
    codes_by_cell: list[defaultdict[Any, int]] = []  # for each column
    parts: list[list[Ints]] = []
    widths: list[int] = []
    remaining = iter(rows)
    while chunk := list(islice(remaining, 2000)):
        done = len(widths)
        widths += map(len, chunk)
        width = max(len(codes_by_cell), *widths[done:])
        limits.enforce("columns", width, limits.COLUMNS)
        limits.enforce("rows", len(widths), limits.ROWS)
        limits.enforce("cells", width * len(widths), limits.CELLS)
        while len(codes_by_cell) < width:
            codes_by_cell.append(defaultdict(count().__next__))
            parts.append([np.full(done, codes_by_cell[-1][""], np.int8)] if done else [])
        padded = chain(zip_longest(*chunk, fillvalue=""), repeat([""] * len(chunk)))
        for known, part, cells in zip(codes_by_cell, parts, padded, strict=False):
            codes = np.fromiter(map(known.__getitem__, cells), np.int32, len(chunk))
            part.append(codes.astype(narrow_type(len(known))))
    columns = map(Column, map(list, codes_by_cell), map(np.concatenate, parts))
    return [*columns], np.array(widths, dtype=np.int32)
