"""Taught corrections. They live in a CSV file beside the table, which is never rewritten."""

import csv
import io
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from knowledge.errors import InputError
from knowledge.files import naming, read_text, update
from knowledge.model.attributes import TICKED, Attribute, Outcome
from knowledge.model.questions import name_for
from knowledge.model.tree import Row, Tree
from knowledge.options import Options
from knowledge.tables.formulas import defused, restored
from knowledge.tables.table import Table
from knowledge.text import Vocabulary, clip, fold, listing, tidy
from knowledge.values.conditions import NOT_KNOWN, Condition, OneOf, point
from knowledge.values.lists import numbers_in, quoted_words
from knowledge.values.marks import ANYTHING_ELSE
from knowledge.values.numerals import COMMA, POINT, read_number
from knowledge.values.scale import Scale

_ANY, _UNKNOWN = "*", "?"
_ASK = "ask: "  # begins the heading of a question that the table does not have
_OWNER = "taught for"  # the suffix of the table, unless that is .csv

AnyTable = TypeVar("AnyTable", bound=Table)


class _File(NamedTuple):
    names: list[str]  # The outcome's is the last.
    rows: dict[int, dict[str, str]]  # by row number


def taught_path(table: Path, options: Options) -> Path:
    """Return NAME.taught.csv, or NAME.SUFFIX.taught.csv if that is another table's."""
    sheet = re.sub(r"\W", "_", fold(options.sheet or ""))
    usual, own = (
        table.with_name(".".join(filter(None, [name, sheet, "taught.csv"])))
        for name in (table.stem, table.name)
    )
    if own.exists() or not usual.exists():
        return own if own.exists() else usual
    owner = next((row.get(_OWNER) for row in _read(usual).rows.values()), None) or ".csv"
    is_anothers = owner != table.suffix and table.with_name(table.stem + owner).exists()
    return own if is_anothers else usual


class Lesson(NamedTuple):
    outcome: str
    conditions: Mapping[str, Condition]
    asking: tuple[str, str] | None = None  # a new question, and this outcome's answer to it


def teach(table: Table, tree: Tree, *lessons: Lesson) -> None:
    """Store corrections beside the table."""
    path = taught_path(table.path, table.options)

    def cells_of(lesson: Lesson) -> dict[str, str]:
        cells = {}
        for each in tree.attributes:
            heading = each.name if each.name in table.position else _ASK + each.question
            condition = lesson.conditions.get(each.name)
            cells[heading] = _ANY if condition is None else write_cell(each, condition)
        if lesson.asking:
            question, answer = lesson.asking
            cells[_ASK + question] = answer
        return cells | {table.target: lesson.outcome}

    def with_lesson() -> bytes:
        earlier = _read(path, table) if path.exists() else _File([table.target], {})
        *names, target = earlier.names
        if target != table.target:
            raise InputError(f"Nothing can be added here: its rows conclude {target}.")
        added = [cells_of(lesson) for lesson in lessons]
        rows = [*earlier.rows.values(), *added]
        if table.path.suffix != ".csv":
            names.insert(0, _OWNER)
            rows = [row | {_OWNER: table.path.suffix} for row in rows]
        header = [*dict.fromkeys([*names, *added[-1]])]
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(map(defused, header))
        writer.writerows([defused(row.get(name, _ANY)) for name in header] for row in rows)
        return text.getvalue().encode("utf-8-sig")

    update(path, with_lesson)


def with_lessons(table: AnyTable) -> AnyTable:
    """Return a table with its taught corrections, and any values and outcomes that they add."""
    path = taught_path(table.path, table.options)
    if not path.exists():
        return table
    with naming(path):
        file = _read(path, table)
        if reason := _why_not_used(file, table):
            return replace(table, remarks=(*table.remarks, f"{path.name} is not used: {reason}."))
        lessons = []
        for number, cells in file.rows.items():
            table, lesson = _with_lesson(table, number, cells)
            lessons.append(lesson)
    return replace(table, lessons=tuple(reversed(lessons)))


def laid_over(tree: Tree, table: Table) -> Tree:
    """Give a tree its table's corrections, and the questions that only they ask.

    Those are no columns of the table, so that they cannot sway what is learned from it.
    """
    taken = [*table.position, *table.left_out, *table.details, table.target]
    questions: dict[str, Attribute] = {}
    for heading in {name: None for each in table.lessons[::-1] for name in each.conditions}:
        if heading not in table.position:
            question = heading.removeprefix(_ASK)
            name = question if Vocabulary(taken).get(name_for(question)) else name_for(question)
            conditions = (each.conditions.get(heading) for each in table.lessons[::-1])
            words = [word for each in conditions if isinstance(each, OneOf) for word in each.values]
            named = [word for word in dict.fromkeys(words) if word != ANYTHING_ELSE]
            values = TICKED if {*words} <= {*TICKED} else (*named, ANYTHING_ELSE)
            questions[heading] = Attribute(name, values, question=question)
            taken.append(name)
    names = {heading: each.name for heading, each in questions.items()}
    lessons = tuple(
        lesson._replace(conditions={names.get(n, n): c for n, c in lesson.conditions.items()})
        for lesson in table.lessons
    )
    return replace(tree, attributes=(*table.attributes, *questions.values()), lessons=lessons)


def read_condition(attribute: Attribute, text: str) -> Condition | None:
    """Read a cell as `teach` writes it, or as a person might. A new word is a new value."""
    if text in (_UNKNOWN, ""):
        return NOT_KNOWN
    if attribute.is_number:
        if attribute.is_stored_as_fraction and (fraction := read_number(text)) is not None:
            return point(round(100 * fraction, 10))
        # `teach` writes decimal points. A spreadsheet that saves the file again may write commas.
        listed = numbers_in(text, COMMA)
        return Scale(attribute.scale.unit, POINT).condition(listed)
    if (value := attribute.value_spelled(text)) is not None:
        return OneOf((value,))
    words = quoted_words(text) or re.split(r"(?i) or ", text)
    return OneOf(tuple(attribute.value_spelled(word) or word for word in words))


def write_cell(attribute: Attribute, condition: Condition) -> str:
    if not isinstance(condition, OneOf):
        sign = "%" if attribute.is_stored_as_fraction else ""
        return re.sub(r"(?<=\d)(?= |$)", sign, str(condition))
    if len(condition.values) == 1 and condition.values[0] not in (_ANY, _UNKNOWN):
        return condition.values[0]
    return ",".join('"' + value.replace('"', '""') + '"' for value in condition.values)


def separator_of(text: str) -> str:
    """Return the separator of a file that was written here, and may have been saved again."""
    header = next(iter(text.splitlines()), "")
    return max(",;\t", key=lambda each: len(next(csv.reader([header], delimiter=each), [])))


def _read(path: Path, table: Table | None = None) -> _File:
    """Read the file as it was written, or as a spreadsheet saves it with semicolons or tabs."""
    text = read_text(path)
    separator = separator_of(text)
    with naming(path):
        try:
            lines = list(csv.reader(io.StringIO(text), delimiter=separator, strict=True))
        except csv.Error as error:
            raise InputError(f"This is not valid CSV ({error}).") from None
        numbered = {
            number: [restored(tidy(cell)) for cell in line]
            for number, line in enumerate(lines, 1)
            if any(map(str.strip, line))
        }
        if not numbered:
            return _File([table.target] if table else [], {})
        known = Vocabulary([*table.position, *table.left_out, table.target] if table else [])
        names = [known.get(name) or name for name in numbered.pop(min(numbered))]
        for number, cells in numbered.items():
            if len(cells) != len(names):
                raise InputError(f"Row {number} has {len(cells)} cells, not {len(names)}.")
    return _File(names, {n: dict(zip(names, row, strict=True)) for n, row in numbered.items()})


def _why_not_used(file: _File, table: Table) -> str:
    """Options can make the corrections beside the point. A change to the table must not."""
    *names, target = file.names
    needed = [
        name
        for name in names
        if name != _OWNER
        and not name.startswith(_ASK)
        and any(row[name] != _ANY for row in file.rows.values())
    ]
    asked = {*table.position, *(attribute.column for attribute in table.attributes)}
    columns = {*asked, *table.left_out, *table.details, table.target}
    if absent := [name for name in [*needed, target] if name not in columns]:
        raise InputError(
            f"Its corrections use {listing(absent, most=5)}, and {table.path.name} has no such "
            "column. Rename the column here too, or delete this file."
        )
    if target != table.target:
        return f"its rows conclude {target}, not {table.target}"
    if unasked := [name for name in needed if name not in asked]:
        if any(table.left_out.get(name) != "ignored" for name in unasked):
            raise InputError(f"Its corrections use {listing(unasked)}. Give --keep with that.")
        return f"its rows depend on {listing(unasked)}, which is ignored"
    return ""


def _with_lesson(table: AnyTable, number: int, cells: dict[str, str]) -> tuple[AnyTable, Row]:
    conditions = {}
    for attribute in table.attributes:
        text = cells.get(attribute.name, _ANY)
        if (
            attribute.ticked_in
            and text == _ANY
            and (listed := cells.get(attribute.column, _ANY)) != _ANY
        ):
            text = listed if listed == _UNKNOWN else attribute.answer_in(listed)
        if text == _ANY:
            continue
        if (condition := read_condition(attribute, text)) is None:
            raise InputError(f"Row {number}, {attribute.name}: '{clip(text)}' is not a number.")
        conditions[attribute.name] = condition
        if isinstance(condition, OneOf):
            known = [v for v in condition.values if attribute.value_spelled(v) is not None]
            table = table.with_values(
                attribute.name, [v for v in condition.values if v not in known]
            )
    for heading, text in cells.items():
        is_question = heading.startswith(_ASK) and heading not in (*table.position, table.target)
        if is_question and text != _ANY:
            answer = read_condition(Attribute(heading, TICKED), text)
            conditions[heading] = answer or NOT_KNOWN
    if (text := cells[table.target]) in ("", _ANY, _UNKNOWN):
        raise InputError(f"Row {number} has no outcome.")
    outcome = Vocabulary(each.name for each in table.outcomes).get(text)
    if outcome is None:
        table = replace(table, outcomes=(*table.outcomes, Outcome(text)))
    return table, Row(number, conditions, outcome or text)
