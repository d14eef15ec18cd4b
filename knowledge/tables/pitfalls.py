"""Refuses the rules that would be followed in another way than their author meant."""

from collections.abc import Sequence
from itertools import combinations

from knowledge.answering.answers import write_answer
from knowledge.errors import InputError
from knowledge.model.tree import Row
from knowledge.tables.roles import WrittenCells
from knowledge.text import fold
from knowledge.values.conditions import both, example_of


def refuse_or(cells: WrittenCells) -> None:
    if {"and", "or"} <= set(map(fold, cells.stated[:10])) <= {"and", "or", "and/or"}:
        raise InputError(
            f"The column {cells.name} joins conditions with 'or', and a row applies only where all "
            "its cells do. Give each side of an 'or' its own row, with * for the other."
        )


def refuse_another_order(cells: WrittenCells) -> None:
    """The upper row wins, so a column of priorities must not say otherwise."""
    if cells.heading in ("priority", "order"):
        texts = cells.by_row
        numbers = [int(text) for text in texts if text.strip().isdecimal()]
        if numbers != sorted(numbers):
            raise InputError(
                f"The upper row wins, and the column {cells.name} gives another order. Sort the "
                f"rows by it, or give --ignore {cells.name} if they are in order already. If it is "
                f"a condition, give --keep {cells.name}."
            )


def refuse_groups(name: str, rows: list[tuple[str, ...]], numbers: list[int]) -> None:
    """Refuse a first column such as `UK`, blank, `EU`, blank, where a blank may mean "as above".

    `rows` has the conditions. A group's second row is indented: it starts under a filled cell.
    """
    starts = [position for position, row in enumerate(rows) if row[0]]
    groups = []
    for start in starts:
        below = next(iter(rows[start + 1 : start + 2]), ())
        indent = next((place for place, cell in enumerate(below) if cell), 0)
        if indent and all(rows[start][: indent + 1]):
            groups.append(start)
    is_written_once = len({rows[start][0] for start in starts}) == len(starts)
    if starts[:1] == [0] and is_written_once and len(groups) > 1:
        raise InputError(
            f"Row {numbers[groups[0] + 1]}, {name}: the blank could mean '{rows[groups[0]][0]}', "
            "as above, or any value. Fill in the column, with * for any value. --kind rules takes "
            "each blank for *."
        )


def refuse_double_counting(rows: Sequence[Row]) -> None:
    """A scorecard's question has one answer, so two of its rows should not both fit."""
    for first, second in combinations(rows, 2):
        for name in first.conditions.keys() & second.conditions.keys():
            answer = example_of(both(first.conditions[name], second.conditions[name]))
            if answer is not None:
                raise InputError(
                    f"Rows {first.number} and {second.number} both fit where {name} is "
                    f"{write_answer(answer)}. Change one. If both should count, give --policy sum."
                )
