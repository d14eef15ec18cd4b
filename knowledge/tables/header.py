"""Finds the header among a table's first rows, by how each cell fits the column below it."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from knowledge.errors import InputError
from knowledge.numerals import read_number
from knowledge.tables.shapes import MISSING_MARKS, NOT_A_NUMBER, is_date, is_quantity
from knowledge.text import clip

_DEEPEST = 30  # The header is among this many rows that are not blank.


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


class Votes(NamedTuple):
    """How many of a row's cells look like a name, and how many like a case's value."""

    name: int
    value: int
    word_over_numbers: int  # the strongest of the votes for a name
    last_is_name: bool


def skip_titles(lines: Sequence[Line]) -> int:
    """Return the position of the first line that belongs to the table."""
    usual = sorted(line.filled for line in lines)[len(lines) * 3 // 4]
    for position, line in enumerate(lines[: min(_DEEPEST, len(lines) - 1)]):
        below, following = lines[position + 2 :], lines[position + 1]
        if line.is_short or line.cells[0].startswith("# "):
            continue
        if line.different < following.different or line.ends_block or following.is_short:
            mine, theirs = vote(line, lines[position + 1 :]), vote(following, below)
            is_one_text = line.different == 1 < usual and any(line.cells[:-1])
            is_sparse = line.filled <= usual / 2 and (
                line.ends_block or following.filled <= usual / 2
            )
            if (is_one_text or is_sparse) and not mine.value:
                continue
            is_over_header = theirs.name >= max(following.filled / 2, 2) and not theirs.value
            if is_over_header and not _is_units(following):
                continue
        return position
    return next((position for position, line in enumerate(lines) if not line.is_short), 0)


def is_header(lines: Sequence[Line]) -> bool:
    """Whether the first line is a header. Where the evidence is mixed, say so."""
    first = lines[0]
    others = [line for line in lines[1:] if line.cells != first.cells]
    votes = vote(first, others)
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


def count_subheadings(lines: Sequence[Line]) -> int:
    """Count the rows of units or explanations that come first among the lines under a header."""
    for position, line in enumerate(lines[:3]):
        votes = vote(line, lines[position + 1 :])
        is_rule = all(re.fullmatch(r":?[-=]{3,}:?|", cell) for cell in line.cells)
        is_worded = votes.name == len(line.cells) > 2 and len(lines) > 12
        if not (is_rule or is_worded or (votes.word_over_numbers and not votes.value)):
            return position
    return min(3, len(lines))


def vote(line: Line, below: Sequence[Line]) -> Votes:
    kinds = [
        _kind(cell, Counter(other.cells[index] for other in below if not other.is_short))
        for index, cell in enumerate(line.cells)
    ]
    over_numbers = kinds.count("word over numbers")
    is_last_a_name = kinds[-1] in ("name", "word over numbers")
    return Votes(
        kinds.count("name") + over_numbers, kinds.count("value"), over_numbers, is_last_a_name
    )


def _is_units(line: Line) -> bool:
    return line.filled < len(line.cells) or all(cell[:1] in "([-" for cell in line.cells)


def _kind(cell: str, column: Counter[str]) -> str:
    if cell in ("?", "*"):
        return "value"
    if cell in MISSING_MARKS | NOT_A_NUMBER:
        return ""
    if cell in column:
        return "value"
    texts = [text for text in column if text not in MISSING_MARKS and text not in NOT_A_NUMBER]
    if not texts:
        return ""
    sample = texts[:20]
    if sum(is_quantity(text) or is_date(text) for text in sample) > 0.8 * len(sample):
        is_alike = read_number(cell) is not None or is_date(cell)
        has_units = any(read_number(text) is None for text in sample)
        return "value" if is_alike or (has_units and is_quantity(cell)) else "word over numbers"
    if sum(column[text] == 1 for text in texts) <= 0.25 * sum(column[text] for text in texts):
        return "name"
    # Where many values occur only once, one more proves nothing, unless they are codes like E01.
    patterns = {re.sub(r"\d+", "0", text) for text in sample}
    if len(patterns) == 1 and len(sample) > 1:
        return "value" if re.sub(r"\d+", "0", cell) in patterns else "name"
    return ""
