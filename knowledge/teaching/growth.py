"""Tables that are taught from nothing. Each lesson adds a row, and the questions that it needs."""

import csv
import io
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from knowledge import files, limits
from knowledge.errors import InputError
from knowledge.model.questions import name_for
from knowledge.model.tree import KEY
from knowledge.tables.formulas import defused, restored
from knowledge.tables.profile import as_toml, profile_path, read_profile
from knowledge.tables.reader import read_table
from knowledge.tables.table import Table, WrittenTable
from knowledge.tables.taught import separator_of
from knowledge.text import Vocabulary, fold, tidy
from knowledge.values.conditions import overlap

_NOT_KNOWN = "?"


class Difference(NamedTuple):
    """A question that tells a new row from an old one, with each one's cell."""

    question: str
    column: str | None  # None if the table does not ask it yet
    own: str
    row: int
    rival: str
    rivals: str | None  # None if its row has the answer already


class Draft(NamedTuple):
    table: bytes
    sections: str  # to add to the profile


def grows(table: Table) -> bool:
    """Whether lessons go into the table itself. Taught corrections would overrule them."""
    is_plain_key = table.kind == KEY and table.path.suffix.lower() == ".csv" and not table.lessons
    return is_plain_key and table.profile is not None and read_profile(table.profile).grows


def refuse_to_overwrite(path: Path) -> None:
    for each in (path, profile_path(path), path.with_suffix(".taught.csv")):
        if os.path.lexists(each):
            raise InputError(f"{each} exists, and is left as it is. Choose another name.")


def begin_table(path: Path, target: str, outcome: str, difference: Difference) -> None:
    """Write a table of two rows, and its profile."""
    profile = (
        f"title = {as_toml(f'Which {target} is it?')}\n"
        f'kind = "key"\ntarget = {as_toml(defused(target))}\nheader = true\n'
        "grows = true  # teach writes its lessons into the table\n"
    )
    text = _as_text([[defused(target)], [defused(difference.rival)]], ",", "\n")
    draft = _draft(text, "utf-8-sig", profile, defused(target), outcome, {}, [difference])
    refuse_to_overwrite(path)
    files.write_bytes(path, draft.table)
    files.write_bytes(profile_path(path), (profile + draft.sections).encode())


def add_row(
    table: Table, outcome: str, cells: Mapping[str, str], differences: Sequence[Difference]
) -> None:
    """Add a lesson to the file as it is now. Every other cell stays as it was."""
    path, profile_file = table.path, table.profile
    assert profile_file
    sections = ""

    def revised() -> bytes:
        nonlocal sections
        data, profile = files.read_bytes(path, limits.TABLE_BYTES), files.read_text(profile_file)
        encoding = table.options.encoding or files.encoding_of(data)
        text = files.decode(data, encoding)
        data, sections = _draft(text, encoding, profile, table.target, outcome, cells, differences)
        return data

    # The table goes first: it opens without the new wording, but not the other way round.
    files.update(path, revised)
    if sections:
        files.update(profile_file, lambda: (files.read_text(profile_file) + sections).encode())


def _draft(
    text: str,
    encoding: str,
    profile: str,
    target: str,
    outcome: str,
    cells: Mapping[str, str],
    differences: Sequence[Difference],
) -> Draft:
    """Return the revised files, once they are seen to read back as they are meant."""
    separator, line_end = separator_of(text), "\r\n" if "\r\n" in text else "\n"
    for is_brief in (True, False):  # A brief name such as `notes` has a meaning of its own.
        try:
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
        except csv.Error as error:
            raise InputError(f"This is not valid CSV ({error}).") from None
        sheet = _Sheet(rows, target)
        names = sheet.add_lesson(outcome, cells, differences, is_brief)
        revised = _as_text(rows, separator, line_end)
        try:
            data = revised.encode(encoding)
        except UnicodeError:
            data = revised.encode("utf-8-sig")
        questions = {names[each.question]: each.question for each in differences if not each.column}
        sections = "".join(
            f"\n[attributes.{as_toml(name)}]\nquestion = {as_toml(question)}\n"
            for name, question in questions.items()
        )
        if _reads_back(data, profile + sections, sheet.last, outcome, differences, names):
            return Draft(data, sections)
    raise InputError("Nothing was stored: a table would not hold these words. Put it another way.")


class _Sheet:
    """The rows of a file, which are changed in place."""

    def __init__(self, rows: list[list[str]], target: str) -> None:
        self.rows, self.target = rows, target
        self.header = next((row for row in rows if fold(target) in map(fold, row)), [])
        while rows and not "".join(rows[-1]).strip():
            rows.pop()
        self.last = len(rows) + 1

    def add_lesson(
        self,
        outcome: str,
        cells: Mapping[str, str],
        differences: Sequence[Difference],
        is_brief: bool,
    ) -> dict[str, str]:
        """Return the column of each question."""
        names: dict[str, str] = {}
        cells = {**cells, self.target: outcome}
        for each in differences:
            rival = self.rows[each.row - 1] if each.row < self.last else []
            if fold(restored("".join(rival[self._index(self.target) :][:1]))) != fold(each.rival):
                raise InputError("It has changed since it was read. Open it again.")
            if each.question not in names:
                names[each.question] = each.column or self._add_column(each.question, is_brief)
            cells[names[each.question]] = each.own
            if each.rivals is not None:
                rival += [""] * (len(self.header) - len(rival))
                rival[self._index(names[each.question])] = defused(each.rivals)
        row = [_NOT_KNOWN if i < self._index(self.target) else "" for i in range(len(self.header))]
        for name, cell in cells.items():
            row[self._index(name)] = defused(cell)
        self.rows.append(row)
        return names

    def _index(self, name: str) -> int:
        names = [*map(tidy, self.header)]
        return names.index(Vocabulary(names).find(name, "column"))

    def _add_column(self, question: str, is_brief: bool) -> str:
        name = defused(name_for(question))
        if not is_brief or fold(name) in map(fold, self.header):
            name = defused(question)
        index = self._index(self.target)
        if not index and len(self.header) > 1:  # Someone has moved the outcome to the front.
            index = len(self.header)
        for row in self.rows[self.rows.index(self.header) :]:
            if "".join(row).strip():
                row += [""] * (index - len(row))
                row.insert(index, name if row is self.header else _NOT_KNOWN)
        return name


def _as_text(rows: list[list[str]], separator: str, line_end: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end).writerows(rows)
    return text.getvalue()


def _reads_back(
    data: bytes,
    profile: str,
    number: int,
    outcome: str,
    differences: Sequence[Difference],
    names: Mapping[str, str],
) -> bool:
    """Whether the new row has its outcome, and each question tells it from its rival."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "draft.csv")
        path.write_bytes(data)
        profile_path(path).write_text(profile, "utf-8")
        try:
            table = read_table(path)
        except InputError:
            return False
    rows = {row.number: row for row in table.rows} if isinstance(table, WrittenTable) else {}
    if number not in rows or rows[number].outcome != outcome:
        return False
    for each in differences:
        own, name = rows[number].conditions, names[each.question]
        rivals = rows[each.row].conditions if each.row in rows else {}
        if name not in own or name not in rivals or overlap(own[name], rivals[name]):
            return False
    return True
