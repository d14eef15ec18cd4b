"""Tables that are taught from nothing. Each lesson sets some cells, often in a new row."""

import os
from collections.abc import Iterable, Iterator
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

from knowledge import files
from knowledge.errors import InputError
from knowledge.model.questions import name_for
from knowledge.model.tree import KEY, Row
from knowledge.tables.csv_file import CsvFile
from knowledge.tables.formulas import defused, restored
from knowledge.tables.profile import as_toml, profile_path, read_profile
from knowledge.tables.reader import read_table
from knowledge.tables.table import Table, WrittenTable
from knowledge.tables.taught import UNKNOWN
from knowledge.teaching.edits import Edit, content_of, edit
from knowledge.text import fold
from knowledge.values.conditions import Condition, overlap
from knowledge.values.numerals import read_number

NEW_ROW = 0  # the number of a row that the file does not have yet
NOT_HELD = "Nothing was stored: a table would not hold these words. Put it another way."


class Draft:
    """A table's rows as a lesson will leave them. A new column is named by its question."""

    def __init__(self, rows: Iterable[Row], columns: Iterable[str] = ()) -> None:
        self.before = {row.number: row for row in rows}
        self.rows, self.columns = dict(self.before), {*columns}
        self.cells: dict[int, dict[str, str]] = {}  # by row number and column

    def take_up(self, row: Row) -> None:
        """Make a row part of the lesson, so that it must be told from every other outcome."""
        self.rows[row.number] = row
        self.cells.setdefault(row.number, {})

    def set(self, number: int, name: str, condition: Condition, text: str) -> None:
        row = self.rows[number]
        self.take_up(row._replace(conditions={**row.conditions, name: condition}))
        self.cells[number][name] = text

    def clash(self) -> tuple[Row, Row] | None:
        """Return a row of the lesson, and a rival that nothing tells from it."""
        return next(_clashes(self.rows, self.cells), None)


def _clashes(rows: dict[int, Row], numbers: Iterable[int]) -> Iterator[tuple[Row, Row]]:
    for row in map(rows.__getitem__, numbers):
        for rival in rows.values():
            shared = row.conditions.keys() & rival.conditions.keys()
            is_alike = all(overlap(row.conditions[n], rival.conditions[n]) for n in shared)
            if is_alike and rival.outcome != row.outcome:
                yield row, rival


def grows(table: Table) -> bool:
    """Whether lessons go into the table itself. Not if it has corrections, which overrule rows."""
    is_plain_key = table.kind == KEY and table.path.suffix.lower() == ".csv" and not table.lessons
    return is_plain_key and table.profile is not None and read_profile(table.profile).grows


def refuse_to_overwrite(path: Path) -> None:
    for each in (path, profile_path(path), path.with_suffix(".taught.csv")):
        if os.path.lexists(each) and not _is_left_over(each):
            raise InputError(f"{each} exists, and is left as it is. Choose another name.")


def _is_left_over(path: Path) -> bool:
    """Whether this is the first file that `new` writes, with nothing added to it."""
    try:
        target = read_profile(path).options.target
    except InputError:
        return False
    return target is not None and content_of(path) == _bare_profile(restored(target)).encode()


def _bare_profile(target: str) -> str:
    return (
        f"title = {as_toml(f'Which {target} is it?')}\n"
        f'kind = "key"\ntarget = {as_toml(defused(target))}\nheader = true\n'
        "grows = true  # teach writes its lessons into the table\n"
    )


def begin_table(path: Path, target: str, draft: Draft) -> list[Edit]:
    """Plan a table and its profile. `new` can go on from any of these edits, if it is killed."""
    refuse_to_overwrite(path)
    bare = _bare_profile(target)
    file = CsvFile([[defused(target)], *([defused(row.outcome)] for row in draft.before.values())])
    data, profile = _revised(file, bare, defused(target), draft)
    return [
        edit(profile_path(path), bare.encode()),
        Edit(path, None, data),
        Edit(profile_path(path), bare.encode(), profile.encode()),
    ]


def add_lesson(table: Table, draft: Draft) -> list[Edit]:
    """Plan a lesson for the file as it is now. Every other cell stays as it is."""
    assert table.profile
    now = _rows_of(read_table(table.path, profile=table.profile, **table.options.given()))
    for number in draft.cells.keys() - {NEW_ROW}:
        if now.get(number) != draft.before[number]:
            raise InputError(
                f"Row {number} was edited meanwhile, so nothing was taught. Try again."
            )
    data, profile = _revised(file_of(table), files.read_text(table.profile), table.target, draft)
    return edits_of(table, data, profile)


def file_of(table: Table) -> CsvFile:
    file = CsvFile.read(table.path, table.options.encoding)
    for number, row in enumerate(file.rows, 1):  # A title may stand above the header.
        if fold(table.target) in map(fold, row):
            file.header_row = number
            break
    return file


def edits_of(table: Table, data: bytes, profile: str) -> list[Edit]:
    """The table comes first, since a profile that names a missing column would not open."""
    assert table.profile
    is_same = profile == files.read_text(table.profile)
    return [edit(table.path, data), *([] if is_same else [edit(table.profile, profile.encode())])]


def _revised(original: CsvFile, profile: str, target: str, draft: Draft) -> tuple[bytes, str]:
    """Return the table and the profile with the lesson.

    A new column gets a short name. If the table then reads back wrongly, as it would with a column
    named `notes`, the whole question is tried as the name.
    """
    for name_of in (name_for, str):
        file, sections = deepcopy(original), ""
        headings = {name: name for name in draft.columns}
        for question in (name for cells in draft.cells.values() for name in cells):
            if question not in headings:
                headings[question] = name = _add_column(file, target, name_of(question), question)
                sections += f"\n[attributes.{as_toml(name)}]\nquestion = {as_toml(question)}\n"
                texts = [cells[question] for cells in draft.cells.values() if question in cells]
                sections += "" if None in map(read_number, texts) else 'type = "number"\n'
        outcomes = {}
        for drafted, cells in draft.cells.items():
            if drafted == NEW_ROW:
                file.add_row({target: draft.rows[NEW_ROW].outcome}, target, UNKNOWN)
            number = drafted or len(file.rows)
            outcomes[number] = draft.rows[drafted].outcome
            for name, text in cells.items():
                file.set(number, headings[name], text)
        rows = _rows_of(read_back(file.to_bytes(), profile + sections))
        is_held = all(n in rows and rows[n].outcome == each for n, each in outcomes.items())
        if is_held and not any(_clashes(rows, outcomes)):
            return file.to_bytes(), profile + sections
    raise InputError(NOT_HELD)


def _add_column(file: CsvFile, target: str, name: str, question: str) -> str:
    """Return the new column's heading: the name, or the question if the name is taken."""
    heading = defused(question if fold(defused(name)) in map(fold, file.header) else name)
    is_outcome_first = file.index(target) == 0 and len(file.header) > 1
    file.add_column(heading, len(file.header) if is_outcome_first else file.index(target), UNKNOWN)
    return heading


def read_back(data: bytes, profile: str) -> Table | None:
    with TemporaryDirectory() as folder:
        path = Path(folder, "draft.csv")
        path.write_bytes(data)
        profile_path(path).write_text(profile, "utf-8")
        try:
            return read_table(path)
        except InputError:
            return None


def _rows_of(table: Table | None) -> dict[int, Row]:
    return {row.number: row for row in table.rows} if isinstance(table, WrittenTable) else {}
