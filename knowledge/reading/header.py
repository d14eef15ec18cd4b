"""Finds the header among a table's first rows, by how each cell fits the column below it."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from knowledge.arrays import Flags
from knowledge.errors import InputError
from knowledge.options import Options
from knowledge.reading.grid import Grid
from knowledge.text import Vocabulary, clip, fold
from knowledge.values.dates import is_date
from knowledge.values.marks import MISSING_MARKS, NO, NO_CONDITION, NOT_A_NUMBER, YES
from knowledge.values.notation import bounds_in
from knowledge.values.numerals import read_number

UNLIKELY = 0.01  # A row whose chance of being a case is below this is not one.
_DEEPEST = 30  # The header is among this many rows that are not blank.
_SAMPLE_ROWS = 300
_SAMPLE_COLUMNS = 60
_MARKS = MISSING_MARKS | NOT_A_NUMBER | NO_CONDITION


class Line(NamedTuple):
    """A row that is not blank, with its cells folded."""

    row: int
    number: int
    cells: list[str]
    is_short: bool  # It has fewer separators than the table's rows.
    ends_block: bool  # A blank row follows it.

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def different(self) -> int:
        return len(set(self.cells) - {""})


class Start(NamedTuple):
    """Where a table begins among the lines."""

    position: int
    has_header: bool
    is_doubtful: bool = False  # What was taken for the header may be a case.


class Fit(Enum):
    """What a cell seems to be, beside the rest of its column."""

    VALUE = auto()
    NAME = auto()
    WORD_OVER_NUMBERS = auto()  # the strongest sign of a name
    UNCLEAR = auto()


class Votes(NamedTuple):
    """How many of a row's cells look like a name, and how many like a case's value."""

    name: int
    value: int
    word_over_numbers: int
    last_is_name: bool


def first_lines(grid: Grid, used: list[int], is_filled: Flags, is_short: Flags) -> list[Line]:
    """Return the top of a grid, in the columns that are `used`."""
    rows = np.flatnonzero(is_filled)[:_SAMPLE_ROWS]
    sampled = [*used[:-1][:_SAMPLE_COLUMNS], used[-1]]
    columns = []
    for index in sampled:
        cells = grid.columns[index].cells(rows)
        folded = {text: fold(text) for text in set(cells)}
        columns.append([folded[text] for text in cells])
    ends_block = np.append(~is_filled[1:], False)
    return [
        Line(row, int(grid.numbers[row]), cells, bool(is_short[row]), bool(ends_block[row]))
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
    if not _is_header(lines[first:]):
        return Start(first, has_header=False)
    return Start(first, has_header=True, is_doubtful=_may_be_a_case(lines[first:]))


def chance_of_a_new_value(tallies: Collection[int]) -> float:
    """Good and Turing's estimate: a new value is about as common as those that occur once."""
    return (sum(times == 1 for times in tallies) + 1) / (sum(tallies) + 1)


def chance_of_a_new_kind(cases: int) -> float:
    """A new kind of cell, such as a word among numbers, is rarer than a new value."""
    return 0.2 / (cases + 1)


def columns_of(lines: Sequence[Line], width: int) -> list[Counter[str]]:
    """Count the cells in each column of some lines."""
    rows = [line.cells for line in lines if not line.is_short]
    return [Counter(cells[index] for cells in rows) for index in range(width)]


def fit(cell: str, column: Counter[str]) -> Fit:
    if cell == "?" or cell in NO_CONDITION:
        return Fit.VALUE
    if cell in _MARKS:
        return Fit.UNCLEAR
    if cell in column:
        # The column "smoker" may well hold smoker and non-smoker.
        is_negated = any(prefix + cell in column for prefix in ("no ", "non-", "not "))
        return Fit.UNCLEAR if is_negated else Fit.VALUE
    texts = [text for text in column if text not in _MARKS]
    if not texts:
        return Fit.UNCLEAR
    sample = texts[:20]
    if sum(map(_is_figure, sample)) > 0.8 * len(sample):
        are_plain = all(read_number(text) is not None for text in sample)
        is_alike = read_number(cell) is not None if are_plain else _is_figure(cell)
        return Fit.VALUE if is_alike else Fit.WORD_OVER_NUMBERS
    if sum(column[text] == 1 for text in texts) <= 0.25 * sum(column[text] for text in texts):
        return Fit.NAME
    # Where many values occur only once, one more proves nothing, unless they are codes like E01.
    patterns = {re.sub(r"\d+", "0", text) for text in sample}
    if len(patterns) == 1 and len(sample) > 1:
        return Fit.VALUE if re.sub(r"\d+", "0", cell) in patterns else Fit.NAME
    return Fit.UNCLEAR


def _is_figure(cell: str) -> bool:
    return bool(bounds_in(cell)) or is_date(cell)


def _vote(line: Line, others: Sequence[Line]) -> Votes:
    fits = list(map(fit, line.cells, columns_of(others, len(line.cells))))
    over_numbers = fits.count(Fit.WORD_OVER_NUMBERS)
    return Votes(
        name=fits.count(Fit.NAME) + over_numbers,
        value=fits.count(Fit.VALUE),
        word_over_numbers=over_numbers,
        last_is_name=fits[-1] in (Fit.NAME, Fit.WORD_OVER_NUMBERS),
    )


def _count_titles(lines: Sequence[Line]) -> int:
    usual = sorted(line.filled for line in lines)[len(lines) * 3 // 4]
    for position in range(min(_DEEPEST, len(lines) - 1)):
        if not _is_title(lines[position:], usual):
            return position
    return next((position for position, line in enumerate(lines) if not line.is_short), 0)


def _is_title(lines: Sequence[Line], usual: int) -> bool:
    """Whether the first line is above the table. `usual` is how many cells a row fills."""
    line, following = lines[:2]
    texts = [cell for cell in line.cells if cell]
    is_labelled_fact = bool(texts) and texts[0].endswith(":") and not texts[-1].endswith(":")
    if line.is_short or is_labelled_fact:
        return True
    mine, theirs = _vote(line, lines[1:]), _vote(following, lines[2:])
    if not mine.value and _is_thin(lines, usual):
        return True
    are_units = all(not cell or cell[0] in "([-" for cell in following.cells)
    if theirs.value or not theirs.name or are_units or not all(following.cells):
        return False
    # The following line would do for a header, so this one has to be the better of the two.
    if line.cells[0].startswith("# ") or (any(map(is_date, texts)) and not mine.value):
        return True
    is_lesser = line.different < following.different or line.ends_block
    return is_lesser and theirs.name >= max(following.filled / 2, 2)


def _is_thin(lines: Sequence[Line], usual: int) -> bool:
    """Whether the first line, or the block that it opens, has too few cells for the table."""
    line, following = lines[:2]
    if line.different == 1 < usual and any(line.cells[:-1]):
        return True
    # Rules may leave most cells blank, so a header's own width counts too.
    width = max(usual, *(each.filled for each in lines[:_DEEPEST]))
    if max(line.filled, following.filled) <= usual / 2:
        return True
    for each in lines[:_DEEPEST]:
        if each.filled >= width or each.filled >= usual > width / 2:
            return False
        if each.ends_block:
            return True
    return False


def _is_header(lines: Sequence[Line]) -> bool:
    first = lines[0]
    others = [line for line in lines[1:] if line.cells != first.cells]
    votes = _vote(first, others)
    is_repeated_often = len(lines) - len(others) > max(len(lines) / 5, 1)
    if not votes.value and (votes.word_over_numbers or not is_repeated_often):
        return True
    if votes.value and not votes.name:
        return False
    if votes.name > votes.value > 0 or (votes.word_over_numbers > 1 and votes.last_is_name):
        return True
    if votes.value >= 3 * votes.name > 0 and not (votes.last_is_name or votes.word_over_numbers):
        return False
    raise InputError(
        f"Row {first.number} ({clip(', '.join(first.cells))}) could be the header or a case. "
        "Give --header or --no-header."
    )


def _may_be_a_case(lines: Sequence[Line]) -> bool:
    """Whether a case with as many new values as the first line has could well occur."""
    first = lines[0]
    others = [line for line in lines[1:] if line.cells != first.cells]
    chance = 1.0
    for cell, column in zip(first.cells, columns_of(others, len(first.cells)), strict=True):
        verdict = fit(cell, column)
        if verdict is Fit.VALUE:
            return True
        is_yes_or_no = _MARKS.issuperset(column.keys() - {*YES, *NO}) and cell not in YES + NO
        is_over_codes = verdict is Fit.NAME and max(column.values()) == 1
        if verdict is Fit.WORD_OVER_NUMBERS or is_over_codes or (cell and is_yes_or_no):
            chance *= chance_of_a_new_kind(len(others))
        elif cell:
            chance *= chance_of_a_new_value(column.values())
    return chance >= UNLIKELY
