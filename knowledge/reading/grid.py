"""A file's cells as text, with whatever its format declares about them.

Each different text is stored, and later interpreted, only once.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, time, timedelta
from itertools import chain, count, islice, repeat, zip_longest
from typing import NamedTuple, TypeVar

import numpy as np

from knowledge import limits
from knowledge.arrays import Flags, Floats, Ints, distinct, narrow_type
from knowledge.errors import InputError
from knowledge.reading.figures import words_of
from knowledge.text import clip, listing
from knowledge.values.marks import BLANK

# A column's role. Any other role is the reason why the column is not asked about.
OUTCOME = "the outcome"
WEIGHT = "counts"
HIDDEN = "hidden"

Cell = TypeVar("Cell", bound=Hashable)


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

    def where(self, test: Callable[[str], object], figures: bool | None = None) -> Flags:
        """Flag the rows whose text passes a test. `figures` is its result for any figure."""
        tried = self.texts if figures is None else words_of(self.texts)
        passed = np.full(len(self.texts), bool(figures))
        passed[: len(tried)] = np.fromiter(map(bool, map(test, tried)), bool, len(tried))
        if passed.all() or not passed.any():
            return np.full(len(self.codes), passed.any())
        return passed.take(self.codes)

    def cell(self, row: int) -> str:
        return self.texts[int(self.codes[row])].strip()

    def cells(self, rows: Ints | list[int] | slice) -> list[str]:
        return [self.texts[code] for code in self.codes[rows].tolist()]


@dataclass(frozen=True)
class Grid:
    """Every row of a file, titles and blank rows included."""

    columns: list[Column]
    numbers: Ints  # each row's number in the file
    widths: Ints | None = None  # how many cells each row really had, where rows can differ
    separator: str = ""  # "" where the format is not delimited text
    is_verbatim: bool = False  # whether a spreadsheet would see the texts as they are here
    has_header: bool = False  # whether the format says that the first row is one
    hidden_rows: frozenset[int] = frozenset()  # by number
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        limits.enforce("rows", len(self.numbers), limits.ROWS)
        for column in self.columns:
            if max(map(len, words_of(column.texts)), default=0) > limits.CELL_LENGTH:
                row = self.numbers[column.where(lambda text: len(text) > limits.CELL_LENGTH)][0]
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
    gap = "" if "?" in choices else "?"
    texts = [spelled.get(text, gap if text in missing else text) for text in column.texts]
    return Column(texts, column.codes, Declared("choice", choices=frozenset(spelled.values())))


def encode_rows(rows: Iterable[Sequence[str]]) -> tuple[list[Column], Ints]:
    """Turn rows into columns, padding the short ones. Also return each row's own width."""
    coded, widths = encode_cells(rows, blank="")
    return [Column(texts, codes) for texts, codes in coded], widths


def encode_cells(
    rows: Iterable[Sequence[Cell]], blank: Cell
) -> tuple[list[tuple[list[Cell], Ints]], Ints]:
    """As `encode_rows`, for cells of any type: each column's different cells, and its codes."""
    books: list[defaultdict[Cell, int]] = []
    parts: list[list[Ints]] = []
    widths: list[int] = []
    remaining = iter(rows)
    while chunk := list(islice(remaining, 2000)):
        done = len(widths)
        widths += map(len, chunk)
        width = max(len(books), *widths[done:])
        limits.enforce("columns", width, limits.COLUMNS)
        limits.enforce("rows", len(widths), limits.ROWS)
        limits.enforce("cells", width * len(widths), limits.CELLS)
        while len(books) < width:
            books.append(defaultdict(count().__next__))
            parts.append([np.full(done, books[-1][blank], np.int8)] if done else [])
        padded = chain(zip_longest(*chunk, fillvalue=blank), repeat([blank] * len(chunk)))
        for book, part, cells in zip(books, parts, padded, strict=False):
            codes = np.fromiter(map(book.__getitem__, cells), np.int32, len(chunk))
            part.append(codes.astype(narrow_type(len(book))))
    columns = [([*book], np.concatenate(part)) for book, part in zip(books, parts, strict=True)]
    return columns, np.array(widths, dtype=np.int32)
