"""Refuses the rules that would be followed in another way than their author meant."""

from itertools import pairwise

from knowledge.errors import InputError
from knowledge.tables.roles import Cells
from knowledge.text import fold


def refuse_or(cells: Cells) -> None:
    if {"and", "or"} <= set(map(fold, cells.texts[:10])) <= {"and", "or", "and/or"}:
        raise InputError(
            f"The column {cells.name} joins conditions with 'or', and a row applies only where all "
            "its cells do. Give each side of an 'or' its own row, with * for the other."
        )


def refuse_another_order(cells: Cells) -> None:
    """The upper row wins, so a column of priorities must not say otherwise."""
    if cells.heading in ("priority", "order"):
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
