"""Other layouts that people give to rules and keys. Each is read, or refused with its remedy."""

import re
from collections import Counter
from dataclasses import replace
from itertools import compress, pairwise

import numpy as np

from knowledge.errors import InputError
from knowledge.reading.grid import Column
from knowledge.reading.layout import Sheet
from knowledge.tables.roles import Cells
from knowledge.text import fold
from knowledge.values.marks import NO_CONDITION
from knowledge.values.notation import bounds_in

_ROWS_SEEN = 1000
_ORDER_NAME = re.compile(r"priority|order")
_LOW = re.compile(r"(?i)[ _(]*(?<![^\W_])(?:from|min(?:imum|\.)?|lowest)(?![^\W_])[ _)]*")
_HIGH = re.compile(r"(?i)[ _(]*(?<![^\W_])(?:(?:up )?to|max(?:imum|\.)?|highest)(?![^\W_])[ _)]*")


def with_ranges_joined(sheet: Sheet) -> Sheet:
    """Join each pair of columns such as "income from" and "income to" into one of ranges."""
    for index, (first, second) in enumerate(pairwise(sheet.names[:-1])):
        (stem, lows), (other, highs) = _LOW.subn(" ", first), _HIGH.subn(" ", second)
        name = stem.strip() or "amount"
        if not (lows and highs and fold(stem) == fold(other)) or sheet.vocabulary.get(name):
            continue
        low, high = (map(str.strip, each.cells(slice(None))) for each in sheet.columns[index:][:2])
        cells = list(map(_range, low, high))
        texts, codes = np.unique(np.array(cells, object), return_inverse=True)
        if all(bounds_in(cell) for cell in compress(cells, sheet.is_case) if cell):
            names, headings, columns = [*sheet.names], [*sheet.headings], [*sheet.columns]
            names[index : index + 2] = headings[index : index + 2] = [name]
            columns[index : index + 2] = [Column(texts.tolist(), codes)]
            return with_ranges_joined(
                replace(sheet, names=names, headings=headings, columns=columns)
            )
    return sheet


def _range(low: str, high: str) -> str:
    low, high = ("" if fold(end) in NO_CONDITION else end for end in (low, high))
    if low and high:
        return f"{low} to {high}"
    return f">= {low}" if low else high and f"<= {high}"


def refuse_other_layouts(sheet: Sheet) -> None:
    """These are no table of any kind, as they stand."""
    rows = np.flatnonzero(sheet.is_case)[:_ROWS_SEEN]

    def cells(name: str) -> list[str]:
        return [fold(text) for text in sheet.columns[sheet.index[name]].cells(rows)]

    _refuse_rules_in_columns(sheet)
    first, *_, last = sheet.names
    if _are_couplets(cells(first), cells(last)):
        raise InputError(
            f"This is a key in numbered steps, where {last} leads to the next. Give each outcome "
            "a row of its own, with a column for each character."
        )
    for name, column in zip(sheet.names[1:-1], sheet.columns[1:-1], strict=True):
        has_or = len(column.texts) < 10 and "or" in map(fold, column.texts)
        if has_or and {"and", "or"} <= {*cells(name)} <= {"and", "or", "and/or", ""}:
            raise InputError(
                f"The column {name} joins conditions with 'or', and a row applies only where all "
                "its cells do. Give each side of an 'or' its own row, with * for the other."
            )


def _are_couplets(leads: list[str], ends: list[str]) -> bool:
    """Whether rows go 1a, 1b, 2a, 2b, and each step but the first is the end of one row."""
    found = [re.fullmatch(r"(\d+) ?[a-d'’′]?\.?", lead) for lead in leads]
    if not all(found):
        return False
    steps = Counter(each[1] for each in found if each)
    goes_to = [end.removeprefix("go to ") for end in ends if end[-1:].isdigit()]
    return len(steps) > 1 and min(steps.values()) > 1 and sorted(goes_to) == sorted([*steps][1:])


def _refuse_rules_in_columns(sheet: Sheet) -> None:
    numbered = [re.fullmatch(r"(?:r|rule)[ _#]*(\d+)", fold(name)) for name in sheet.names]
    numbers = [int(each[1]) for each in numbered if each]
    is_across = len(numbers) >= max(2, len(numbered) - 2) and numbered[-1] and not numbered[0]
    if is_across and numbers == [*range(1, len(numbers) + 1)]:
        raise InputError(
            f"The rules run down the columns ({sheet.names[-1]} is the last). Turn the table so "
            "that each rule is a row: in a spreadsheet, copy it, and paste it transposed."
        )


def refuse_another_order(cells: Cells) -> None:
    """The upper row wins, so a column of priorities must not say otherwise."""
    if _ORDER_NAME.fullmatch(fold(cells.name)):
        texts = cells.column.cells(slice(None))
        numbers = [int(text) for text in texts if text.strip().isdecimal()]
        if numbers != sorted(numbers):
            raise InputError(
                f"The upper row wins, and the column {cells.name} gives another order. Sort the "
                f"rows by it, or give --ignore {cells.name} if they are in order already. If it is "
                f"a condition, give --keep {cells.name}."
            )


def refuse_groups(name: str, texts: list[str], beside: list[str], numbers: list[int]) -> None:
    """A value that is written once, over several rows, may be meant for all of them.

    `beside` is the next column, which would then tell the rows of a group apart.
    """
    starts = [position for position, text in enumerate(texts) if text]
    groups = [(start, beside[start:end]) for start, end in pairwise([*starts, len(texts)])]
    long = [(start, cells) for start, cells in groups if len(cells) > 1 and all(cells[:2])]
    is_written_once = len({texts[start] for start in starts}) == len(starts)
    if starts[:1] == [0] and is_written_once and len(long) > 1:
        start = long[0][0]
        raise InputError(
            f"Row {numbers[start + 1]}, {name}: the blank could mean '{texts[start]}', as above, "
            "or any value. Fill in the column, with * for any value. --kind rules takes each "
            "blank for *."
        )
