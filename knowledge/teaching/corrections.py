"""Stores taught corrections in a file beside the table. `tables/taught.py` reads them back."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from knowledge.errors import InputError
from knowledge.files import naming
from knowledge.model.attributes import Attribute
from knowledge.model.tree import Tree
from knowledge.tables.csv_file import CsvFile
from knowledge.tables.formulas import defused
from knowledge.tables.table import Table
from knowledge.tables.taught import ANY, ASK, OWNER, UNKNOWN, read_taught, taught_path
from knowledge.teaching.edits import Edit, edit
from knowledge.values.conditions import Condition, OneOf


class Lesson(NamedTuple):
    outcome: str
    conditions: Mapping[str, Condition]
    asking: tuple[str, str] | None = None  # a new question, and this outcome's answer to it


def add_lessons(table: Table, tree: Tree, *lessons: Lesson) -> list[Edit]:
    """Plan a row for each lesson, and a column for each question that the file lacks."""
    path, target = taught_path(table.path, table.options), defused(table.target)
    names, rows = read_taught(path, table) if path.exists() else ([table.target], {})
    if names[-1] != table.target:
        with naming(path):
            raise InputError(f"Nothing can be added here: its rows conclude {names[-1]}.")
    file = CsvFile([[*map(defused, dict.fromkeys(names))]])
    for cells in [*rows.values(), *(_cells(lesson, table, tree) for lesson in lessons)]:
        if table.path.suffix != ".csv":
            cells = cells | {OWNER: table.path.suffix}
        cells = {defused(name): text for name, text in cells.items()}
        for heading in cells:
            if heading not in file.header:
                file.add_column(heading, 0 if heading == OWNER else file.index(target), ANY)
        file.add_row(cells, target, ANY)
    return [edit(path, file.to_bytes())]


def _cells(lesson: Lesson, table: Table, tree: Tree) -> dict[str, str]:
    cells = {}
    for each in tree.attributes:
        heading = each.name if each.name in table.position else ASK + each.question
        condition = lesson.conditions.get(each.name)
        cells[heading] = ANY if condition is None else write_cell(each, condition)
    if lesson.asking:
        question, answer = lesson.asking
        cells[ASK + question] = answer
    return cells | {table.target: lesson.outcome}


def write_cell(attribute: Attribute, condition: Condition, unit: str = "") -> str:
    """Write a condition so that `read_condition` reads it back."""
    if not isinstance(condition, OneOf):
        sign = "%" if attribute.is_stored_as_fraction else f" {unit}".rstrip()
        return re.sub(r"(?<=\d)(?= |$)", lambda _: sign, str(condition))
    if len(condition.values) == 1 and condition.values[0] not in (ANY, UNKNOWN):
        return condition.values[0]
    return ",".join('"' + value.replace('"', '""') + '"' for value in condition.values)
