"""Finds the header among a table's first rows, by how each cell fits the column below it."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from knowledge.arrays import Flags
from knowledge.errors import Doubt, in_doubt
from knowledge.options import Options
from knowledge.reading.sheet import RawSheet
from knowledge.text import Vocabulary, clip, fold
from knowledge.values.dates import is_date
from knowledge.values.marks import MISSING_MARKS, NO, NO_CONDITION, NOT_A_NUMBER, YES
from knowledge.values.notation import bounds_in, is_amount, shape_of
from knowledge.values.scale import intervals_in

_DEEPEST = 30  # The header is among this many rows that are not blank.
_SAMPLE_ROWS = 300
_SAMPLE_COLUMNS = 60
_MARKS = MISSING_MARKS | NOT_A_NUMBER | NO_CONDITION


class Line(NamedTuple):
    """A row that is not blank, with its cells normalized by `fold`."""

    row: int  # its index in the sheet
    number: int  # its row number in the file
    cells: list[str]
    is_short: bool  # It has fewer separators than the table's rows.
    ends_block: bool  # A blank row follows it.

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def distinct(self) -> int:
        return len(set(self.cells) - {""})


class Start(NamedTuple):
    """Where a table begins among the lines."""

    position: int
    has_header: bool
    doubt: Doubt | None = None


class Fit(Enum):
    """Whether a cell seems to be one of its column's values, or the column's name."""

    VALUE = auto()
    NAME = auto()
    UNCLEAR = auto()


def first_lines(raw: RawSheet, used: list[int], is_filled: Flags, is_short: Flags) -> list[Line]:
    """Return the top of a sheet, in the columns that are `used`."""
    rows = np.flatnonzero(is_filled)[:_SAMPLE_ROWS]
    sampled = [*used[:-1][:_SAMPLE_COLUMNS], used[-1]]  # the first columns, and the last
    columns = []
    for index in sampled:
        cells = raw.columns[index].cells(rows)
        folded = {text: fold(text) for text in set(cells)}
        columns.append([folded[text] for text in cells])
    ends_block = np.append(~is_filled[1:], False)
    return [
        Line(row, int(raw.numbers[row]), cells, bool(is_short[row]), bool(ends_block[row]))
        for row, *cells in zip(rows.tolist(), *columns, strict=True)
    ]


def find_start(lines: Sequence[Line], options: Options, known: Vocabulary | None) -> Start:
    """Find the table's first line. `known` holds names that its header is expected to have."""
    expected = known or Vocabulary(options.names or ())
    matches = [len(set(map(expected.get, line.cells)) - {None}) for line in lines[:_DEEPEST]]
    best = matches.index(max(matches))
    if options.header is not False and matches[best] > lines[best].filled / 2:
        return Start(best, has_header=True)
    first = _count_titles(lines)
    if options.header is not None:
        return Start(first, options.header)
    if options.names:
        return Start(first, has_header=False)
    if known:
        return Start(best, True) if matches[best] and best >= first else Start(first, False)
    fits = fits_of(lines[first], lines[first + 1 :])
    names, values = fits.count(Fit.NAME), fits.count(Fit.VALUE)
    has_repeats = any(
        max(each.values(), default=0) > 1 for each in columns_of(lines[first + 1 :], len(fits))
    )
    if names > values or (has_repeats and not values) or _heads_a_grid(lines[first], fits):
        return Start(first, has_header=True)
    if values and (not names or (values >= 3 * names and fits[-1] is not Fit.NAME)):
        return Start(first, has_header=False)
    row = f"Row {lines[first].number} ({clip(', '.join(lines[first].cells))})"
    question = f"What is {row.lower()}?"
    ways = {"the columns' names": {"header": True}, "a row like the others": {"header": False}}
    if values:
        note = f"{row} could be the header or a case. Give --header or --no-header."
        raise in_doubt(Doubt(question, ways, note))
    note = f"Took row {lines[first].number} for the header; if it is a case, give --no-header."
    return Start(first, True, Doubt(question, ways, note))


def _heads_a_grid(line: Line, fits: list[Fit]) -> bool:
    """After the corner, a grid's headings may be numbers that rise: `drop, 60, 90, 120`."""
    intervals = [*intervals_in(line.cells[1:]).values()]
    are_rising = len(intervals) == len(line.cells) - 1 > 2 and intervals == sorted(intervals)
    return are_rising and (fits[0] is Fit.NAME or not any(map(is_amount, line.cells)))


def columns_of(lines: Sequence[Line], width: int) -> list[Counter[str]]:
    """Count the cells in each column of some lines."""
    rows = [line.cells for line in lines if not line.is_short]
    return [Counter(cells[index] for cells in rows) for index in range(width)]


def fits_of(line: Line, others: Sequence[Line]) -> list[Fit]:
    """Judge each cell by its column in `others`, ignoring rare copies (a repeated header)."""
    unlike = [other for other in others if other.cells != line.cells]
    is_common = len(others) - len(unlike) > max(len(others) / 5, 1)
    return [*map(fit, line.cells, columns_of(others if is_common else unlike, len(line.cells)))]


def fit(cell: str, column: Counter[str]) -> Fit:
    """Over `red, blue, red`, the cell `red` is a value, and `colour` is a name.

    Over numbers, `7` is a value, and `age` and `1st` are names.
    """
    texts = [text for text in column if text not in _MARKS]
    if cell == "?" or cell in NO_CONDITION:
        return Fit.VALUE
    if cell in _MARKS or not texts:
        return Fit.UNCLEAR
    if cell in column:  # The column "smoker" may well hold smoker and non-smoker.
        is_negated = any(prefix + cell in column for prefix in ("no ", "non-", "not "))
        return Fit.UNCLEAR if is_negated else Fit.VALUE
    if holds_numbers(column):
        is_value = _is_number_or_date(cell) and not (is_amount(cell) and cell[-1].isalpha())
        return Fit.VALUE if is_value or shape_of(cell) in map(shape_of, texts) else Fit.NAME
    mostly_repeats = sum(column[t] == 1 for t in texts) <= sum(column[t] for t in texts) / 4
    if mostly_repeats or ({*texts} <= {*YES, *NO} and cell not in YES + NO):
        return Fit.NAME
    if len(texts) > 1 and len(shapes := set(map(shape_of, texts))) == 1:  # codes such as E01
        return Fit.VALUE if shape_of(cell) in shapes else Fit.NAME
    is_a_word_over_phrases = " " not in cell and len(texts) > 3 and all(" " in t for t in texts)
    return Fit.NAME if is_a_word_over_phrases else Fit.UNCLEAR


def holds_numbers(column: Counter[str]) -> bool:
    sample = [text for text in column if text not in _MARKS][:20]
    return sum(map(_is_number_or_date, sample)) > 0.8 * len(sample)


def _is_number_or_date(cell: str) -> bool:
    return bool(bounds_in(cell)) or is_date(cell)


def _count_titles(lines: Sequence[Line]) -> int:
    most_filled = max(line.filled for line in lines[:_DEEPEST])
    for position in range(min(_DEEPEST, len(lines) - 1)):
        if not _is_title(lines[position:], most_filled):
            return position
    return next((position for position, line in enumerate(lines) if not line.is_short), 0)


def _is_title(lines: Sequence[Line], most_filled: int) -> bool:
    """A title fills at most half of the columns, or has a better header below it."""
    line = lines[0]
    if line.is_short or (line.cells[0].endswith(":") and not line.cells[-1].endswith(":")):
        return True
    is_set_apart = (
        line.ends_block or line.cells[0].startswith("# ") or any(map(is_date, line.cells))
    )
    is_thin = line.filled <= most_filled / 2 and (is_set_apart or not line.cells[-1])
    if is_thin and Fit.VALUE not in fits_of(line, lines[1:]):
        return True
    has_merged_cells = any(first == second != "" for first, second in pairwise(line.cells))
    after_blank = [place + 1 for place, each in enumerate(lines[:5]) if each.ends_block][:1]
    for place in (place for place in {1, *after_blank} if place < len(lines)):
        if any(each.cells == lines[place].cells for each in lines[place + 1 : place + 5]):
            continue  # A header does not come again so soon.
        header, fits = lines[place], fits_of(lines[place], lines[place + 1 :])
        is_better = line.distinct < header.distinct == most_filled or (place == 1 and is_set_apart)
        are_names = Fit.VALUE not in fits and not any(cell[:1] in "([-" for cell in header.cells)
        if is_better and are_names and (has_merged_cells or fits.count(Fit.NAME) >= len(fits) / 2):
            return True
    return False
