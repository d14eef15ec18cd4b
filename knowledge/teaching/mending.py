"""Renames and forgets what was taught, in a table that grows or else in its corrections."""

import re
import tomllib
from collections.abc import Callable
from functools import partial

from knowledge import files
from knowledge.errors import InputError, suggestion
from knowledge.model.attributes import Attribute
from knowledge.model.questions import name_for
from knowledge.model.tree import Tree
from knowledge.tables.csv_file import CsvFile
from knowledge.tables.formulas import defused, restored
from knowledge.tables.profile import as_toml
from knowledge.tables.table import Table
from knowledge.tables.taught import ANY, ASK, UNKNOWN, taught_path
from knowledge.teaching import growth
from knowledge.teaching.edits import Edit, edit
from knowledge.text import clip, fold, listing, tidy


class Taught:
    """The file that holds a table's lessons. Only a table that grows has its profile changed."""

    def __init__(self, table: Table, tree: Tree) -> None:
        self.table, self.tree, self.grows = table, tree, growth.grows(table)
        self.path = table.path if self.grows else taught_path(table.path, table.options)
        if not (self.grows or table.lessons):
            raise InputError("Nothing has been taught here. The table itself is for you to edit.")
        self.file = growth.file_of(table) if self.grows else CsvFile.read(self.path)
        self.profile = files.read_text(table.profile) if self.grows and table.profile else ""

    def rename(self, old: str, new: str, column: str | None = None) -> list[Edit]:
        """Rename an outcome, or else a question or a value. `column` says whose value it is."""
        target = self.table.target
        headings = {target: target} | {each.name: self._heading(each) for each in self._asked()}
        if column:
            name = target if fold(column) == fold(target) else self.tree.attribute(column).name
            headings = {n: heading for n, heading in headings.items() if n == name}
        found = [name for name, heading in headings.items() if self._rows_with(heading, old)]
        if len(found) > 1:
            raise InputError(f"{listing(found)} have '{old}'. Say which, as in: --in {found[0]}")
        if not found:
            return self._reword(old, new)
        if found == [target]:
            is_merged = fold(old) != fold(new) and self._rows_with(target, new)
            self._revise("outcomes", old, lambda text: "" if is_merged else _headed(new, "", text))
        for number in self._rows_with(headings[found[0]], old):
            self.file.set(number, headings[found[0]], new)
        return self._edits()

    def forget(self, outcome: str) -> list[Edit]:
        if not (numbers := self._rows_with(self.table.target, outcome)):
            raise self._not_taught(outcome)
        numbers += [number - 1 for number in numbers if self._begins_a_question(number - 1)]
        self.file.rows = [row for n, row in enumerate(self.file.rows, 1) if n not in numbers]
        self._revise("outcomes", outcome, lambda text: "")
        for each in self._asked():  # A question that no row answers goes too.
            heading = self._heading(each)
            if {*self._cells(heading).values()} <= {UNKNOWN if self.grows else ANY}:
                index = self.file.index(heading)
                for row in (self.file.header, *self.file.body.values()):
                    del row[index : index + 1]
                self._revise("attributes", each.name, lambda text: "")
        return self._edits()

    def _begins_a_question(self, number: int) -> bool:
        """Whether a correction is just the rival's answer to a question of the next one's."""
        body, asked = self.file.body, [name.startswith(ASK) for name in self.file.header]
        if number not in body:
            return False
        pairs = enumerate(zip(body[number][:-1], body[number + 1][:-1], strict=False))
        match [index for index, (own, following) in pairs if own != following]:
            case [index] if asked[index] and body[number][index] != ANY:
                return all(row[index] == ANY for n, row in body.items() if n < number)
        return False

    def _reword(self, old: str, new: str) -> list[Edit]:
        attribute = next((each for each in self._asked() if each.is_asked_by(old)), None)
        if attribute is None or not (self.grows or self._heading(attribute).startswith(ASK)):
            raise self._not_taught(old)
        if any(each.is_asked_by(new) for each in self.tree.attributes if each != attribute):
            raise InputError(f"There is a question '{new}' already.")
        index = self.file.index(self._heading(attribute))
        is_question = new.endswith(("?", "？")) or fold(old) != fold(attribute.name)
        question = new if is_question else attribute.prompt.replace(attribute.name, new)
        question += "" if question.endswith(("?", "？")) else "?"
        if not self.grows:
            self.file.header[index] = ASK + question
            return self._edits()
        profile, wording = self.profile, f"question = {as_toml(question)}\n"
        for name in map(defused, (name_for(new), question)):  # `notes` would be left out.
            self.file.header[index], self.profile = name, profile
            self._revise("attributes", attribute.name, partial(_headed, name, wording))
            table = growth.read_back(self.file.to_bytes(), self.profile)
            if table and name in table.position and len(table.position) == len(self.table.position):
                return self._edits()
        raise InputError(growth.NOT_HELD)

    def _asked(self) -> list[Attribute]:
        header = {fold(restored(each)) for each in self.file.header}
        return [
            each for each in self.tree.attributes if fold(restored(self._heading(each))) in header
        ]

    def _heading(self, attribute: Attribute) -> str:
        return attribute.name if attribute.name in self.table.position else ASK + attribute.question

    def _cells(self, heading: str) -> dict[int, str]:
        index = self.file.index(heading)
        return {n: restored(tidy("".join(row[index:][:1]))) for n, row in self.file.body.items()}

    def _rows_with(self, heading: str, text: str) -> list[int]:
        cells = self._cells(heading)
        return [n for n, cell in cells.items() if fold(cell) == fold(text) not in (ANY, UNKNOWN)]

    def _revise(self, group: str, name: str, revised: Callable[[str], str]) -> None:
        """Revise the text of one section of the profile, and leave the rest as it was written."""
        parts = re.split(r"(?m)^(?=\[)", self.profile)
        for index, text in enumerate(parts):
            if text.startswith(f"[{group}."):
                [own] = tomllib.loads(text.partition("\n")[0])[group]
                parts[index] = revised(text) if fold(own) == fold(name) else text
        self.profile = "".join(parts)

    def _edits(self) -> list[Edit]:
        if self.grows:
            return growth.edits_of(self.table, self.file.to_bytes(), self.profile)
        return [edit(self.path, self.file.to_bytes())]

    def _not_taught(self, name: str) -> InputError:
        hint = suggestion(name, [cell for row in self.file.rows for cell in row])
        rest = "" if self.grows else " The table itself is for you to edit."
        return InputError(f"'{clip(name)}' is not among what was taught.{hint or rest}")


def _headed(name: str, wording: str, section: str) -> str:
    """Give a section another name. `wording` is a line to take the place of its question."""
    heading, _, body = section.partition("\n")
    body = re.sub(r"(?m)^question *=.*\n?", "", body) if wording else body
    return f"{heading.partition('.')[0]}.{as_toml(name)}]\n{wording}{body}"
