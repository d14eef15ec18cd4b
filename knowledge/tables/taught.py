"""Reads the taught corrections that are kept in a CSV file beside a table."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from knowledge.errors import InputError
from knowledge.files import naming
from knowledge.model.attributes import TICKED, Attribute, Outcome, outcome_vocabulary
from knowledge.model.questions import name_for
from knowledge.model.tree import Row, Tree
from knowledge.options import Options
from knowledge.tables.csv_file import CsvFile
from knowledge.tables.formulas import restored
from knowledge.tables.table import Table
from knowledge.text import Vocabulary, clip, fold, listing, tidy
from knowledge.values.conditions import EVERY_NUMBER, NOT_KNOWN, Condition, OneOf, point
from knowledge.values.lists import numbers_in, quoted_words
from knowledge.values.marks import ANYTHING_ELSE
from knowledge.values.numerals import COMMA, POINT, read_number
from knowledge.values.scale import Scale

ANY, UNKNOWN = "*", "?"
ASK = "ask: "  # begins the heading of a question that the table does not have
OWNER = "taught for"  # heads a column with the table's suffix, unless that is .csv

AnyTable = TypeVar("AnyTable", bound=Table)


class Taught(NamedTuple):
    names: list[str]  # The outcome's is the last.
    rows: dict[int, dict[str, str]]  # by row number


def taught_path(table: Path, options: Options) -> Path:
    """Return NAME.taught.csv, or NAME.SUFFIX.taught.csv if that is another table's."""
    sheet = re.sub(r"\W", "_", fold(options.sheet or ""))
    usual, own = (
        table.with_name(".".join(filter(None, [name, sheet, "taught.csv"])))
        for name in (table.stem, table.name)
    )
    if own.exists():
        return own
    if not usual.exists():
        return usual
    owner = next((row.get(OWNER) for row in read_taught(usual).rows.values()), None) or ".csv"
    is_anothers = owner != table.suffix and table.with_name(table.stem + owner).exists()
    return own if is_anothers else usual


def with_lessons(table: AnyTable) -> AnyTable:
    """Return a table with its taught corrections, and any values and outcomes that they add."""
    path = taught_path(table.path, table.options)
    if not path.exists():
        return table
    with naming(path):
        file = read_taught(path, table)
        if reason := _why_not_used(file, table):
            return replace(table, remarks=(*table.remarks, f"{path.name} is not used: {reason}."))
        lessons = []
        for number in file.rows:
            table, lesson = _with_lesson(table, file, number)
            lessons.append(lesson)
    return replace(table, lessons=tuple(reversed(lessons)))


def laid_over(tree: Tree, table: Table) -> Tree:
    """Give a tree its table's corrections, and the questions that only they ask."""
    questions = questions_taught(table)
    names = {heading: each.name for heading, each in questions.items()}
    lessons = tuple(
        lesson._replace(conditions={names.get(n, n): c for n, c in lesson.conditions.items()})
        for lesson in table.lessons
    )
    return replace(tree, attributes=(*table.attributes, *questions.values()), lessons=lessons)


def questions_taught(table: Table) -> dict[str, Attribute]:
    """Return the questions that only corrections ask, by their headings.

    They are kept out of the table, so that they do not change what is learned from it.
    """
    taken = [*table.position, *table.left_out, *table.details, table.target]
    questions: dict[str, Attribute] = {}
    for heading in {name: None for each in table.lessons[::-1] for name in each.conditions}:
        if heading not in table.position:
            question = heading.removeprefix(ASK)
            name = question if Vocabulary(taken).get(name_for(question)) else name_for(question)
            conditions = [each.conditions.get(heading) for each in table.lessons[::-1]]
            words = [word for each in conditions if isinstance(each, OneOf) for word in each.values]
            named = [word for word in dict.fromkeys(words) if word != ANYTHING_ELSE]
            values = TICKED if {*words} <= {*TICKED} else (*named, ANYTHING_ELSE)
            questions[heading] = Attribute(name, values, question=question)
            if not words and {*conditions} - {None, NOT_KNOWN}:
                questions[heading] = Attribute(name, span=EVERY_NUMBER, question=question)
            taken.append(name)
    return questions


def read_condition(attribute: Attribute, text: str) -> Condition | None:
    """Read a cell as `teach` writes it, or as a person might. A new word is a new value."""
    if text in (UNKNOWN, ""):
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


def read_taught(path: Path, table: Table | None = None) -> Taught:
    """Read a file of corrections, with its headings spelled as the table spells them."""
    file = CsvFile.read(path)
    if not file.rows:
        return Taught([table.target] if table else [], {})
    known = Vocabulary([*table.position, *table.left_out, table.target] if table else [])
    names = [known.get(name) or name for name in map(restored, map(tidy, file.header))]
    rows = {}
    with naming(path):
        for number, cells in file.body.items():
            if len(cells) != len(names):
                raise InputError(f"Row {number} has {len(cells)} cells, not {len(names)}.")
            rows[number] = dict(zip(names, map(restored, map(tidy, cells)), strict=True))
    return Taught(names, rows)


def _why_not_used(file: Taught, table: Table) -> str:
    """Say why the corrections do not apply under these options, or return "" if they do.

    If the table has lost a column that they need, that is an error, so that none is dropped unseen.
    """
    *names, target = file.names
    needed = [
        name
        for name in names
        if name != OWNER
        and not name.startswith(ASK)
        and any(row[name] != ANY for row in file.rows.values())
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


def _question_under(heading: str, file: Taught) -> Attribute:
    """A taught question is a number if each answer is one, written as `teach` writes numbers."""
    number = Attribute(heading, span=EVERY_NUMBER)
    texts = {row[heading] for row in file.rows.values()} - {ANY, UNKNOWN, ""}
    numbers = [text for text in texts if re.fullmatch(r"(?:[-\d.<>= ]|and|or)+", text)]
    is_number = all(text in numbers and str(read_condition(number, text)) == text for text in texts)
    return number if is_number else Attribute(heading, TICKED)


def _with_lesson(table: AnyTable, file: Taught, number: int) -> tuple[AnyTable, Row]:
    """Read a row. Also return the table with any value or outcome that the row adds."""
    conditions, cells = {}, file.rows[number]
    for attribute in table.attributes:
        text = cells.get(attribute.name, ANY)
        listed = cells.get(attribute.column, ANY)
        if attribute.ticked_in and text == ANY and listed != ANY:
            text = listed if listed == UNKNOWN else attribute.answer_in(listed)
        if text == ANY:
            continue
        if (condition := read_condition(attribute, text)) is None:
            raise InputError(f"Row {number}, {attribute.name}: '{clip(text)}' is not a number.")
        conditions[attribute.name] = condition
        if isinstance(condition, OneOf):
            new = [value for value in condition.values if attribute.value_spelled(value) is None]
            table = table.with_values(attribute.name, new)
    for heading, text in cells.items():
        is_question = heading.startswith(ASK) and heading not in (*table.position, table.target)
        if is_question and text != ANY:
            answer = read_condition(_question_under(heading, file), text)
            conditions[heading] = answer or NOT_KNOWN
    if (text := cells[table.target]) in ("", ANY, UNKNOWN):
        raise InputError(f"Row {number} has no outcome.")
    outcome = outcome_vocabulary(table.outcomes).get(text)
    if outcome is None:
        table = replace(table, outcomes=(*table.outcomes, Outcome(text)))
    return table, Row(number, conditions, outcome or text)
