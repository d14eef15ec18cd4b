"""Reads the two rows under the names in Orange's .tab files: each column's type, and its role."""

import re
from dataclasses import replace

import numpy as np

from knowledge.arrays import Ints, distinct
from knowledge.reading.columns import OUTCOME, WEIGHT, Column, as_choices, as_numbers
from knowledge.reading.sheet import RawSheet

_NUMBER = ("c", "continuous")
_CHOICE = ("d", "discrete")
_OTHER = {
    "s": "free text",
    "string": "free text",
    "text": "free text",
    "t": "dates",
    "time": "dates",
}
_ROLES = {"class": OUTCOME, "weight": WEIGHT, "meta": "remarks", "ignore": "ignored"}
_FLAGS = _ROLES | {word[0]: role for word, role in _ROLES.items()}
_MISSING = frozenset({"", "?", "~", ".", "nan", "NA"})


def with_orange_header(raw: RawSheet, *, is_expected: bool) -> RawSheet:
    """Apply the rows of types and roles, if a sheet has them. `is_expected`: the suffix is .tab."""
    if len(raw.numbers) < 4 or not _has_header(raw, is_expected):
        return raw
    rows = np.delete(np.arange(len(raw.numbers)), [1, 2])
    numbers = raw.numbers[rows]
    columns = [_declared(column, rows, numbers) for column in raw.columns]
    return replace(raw, columns=columns, numbers=numbers, widths=raw.widths[rows], has_header=True)


def _has_header(raw: RawSheet, is_expected: bool) -> bool:
    types = [column.cell(1) for column in raw.columns]
    flags = [word for column in raw.columns for word in _words(column.cell(2)) or [""]]
    named = {*_NUMBER, *_CHOICE, *_OTHER}
    if not all(each in named or len(_words(each)) != 1 for each in types):
        return False
    if not all(not flag or flag in _FLAGS or "=" in flag for flag in flags):
        return False
    # Cases can be coded c, d and m too, so letters alone prove nothing.
    return "class" in flags or (is_expected and "" in flags and bool(named.intersection(types)))


def _declared(column: Column, rows: Ints, numbers: Ints) -> Column:
    kind, flags = column.cell(1), _words(column.cell(2))
    role = next((_FLAGS[flag] for flag in flags if flag in _FLAGS), _OTHER.get(kind))
    column = Column([text.strip() for text in column.texts], column.codes[rows])
    if kind in _NUMBER:
        column = as_numbers(column, numbers, _MISSING)
    elif kind in _CHOICE:
        found = {column.texts[code] for code in distinct(column.codes[1:]).tolist()}
        column = as_choices(column, numbers, found - _MISSING, _MISSING)
    elif len(listed := _words(kind)) > 1:
        column = as_choices(column, numbers, set(listed), _MISSING)
    return column.with_role(role)


def _words(cell: str) -> list[str]:
    """Split a cell at the spaces that have no backslash before them."""
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) ", cell) if word]
