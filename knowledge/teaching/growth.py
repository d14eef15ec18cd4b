"""Tables that are taught from nothing. Each lesson adds a row, and the questions that it needs."""

import os
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from knowledge import files
from knowledge.errors import InputError
from knowledge.model.questions import name_for
from knowledge.model.tree import KEY
from knowledge.tables.csv_file import CsvFile
from knowledge.tables.formulas import defused, restored
from knowledge.tables.profile import as_toml, profile_path, read_profile
from knowledge.tables.reader import read_table
from knowledge.tables.table import Table, WrittenTable
from knowledge.tables.taught import UNKNOWN
from knowledge.text import fold
from knowledge.values.conditions import overlap

_CHANGED = "It has changed since it was read. Open it again."


class Difference(NamedTuple):
    """A question that tells a new row from an old one, its rival."""

    question: str
    column: str | None  # None if the table does not ask it yet
    answer: str  # the new row's
    row: int  # the rival's number
    rival: str  # its outcome
    rival_answer: str | None  # None if its row has the answer already


def grows(table: Table) -> bool:
    """Whether lessons go into the table itself. Not if it has corrections, which overrule rows."""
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
    file = CsvFile([[defused(target)], [defused(difference.rival)]])
    data, sections = _revised(file, profile, defused(target), outcome, {}, [difference])
    refuse_to_overwrite(path)
    files.write_bytes(path, data)
    files.write_bytes(profile_path(path), (profile + sections).encode())


def add_row(
    table: Table, outcome: str, cells: Mapping[str, str], differences: Sequence[Difference]
) -> None:
    """Add a lesson to the file as it is now. Every other cell stays as it was."""
    profile_file, sections = table.profile, ""
    assert profile_file

    def revised() -> bytes:
        nonlocal sections
        file = CsvFile.read(table.path, table.options.encoding)
        for number, row in enumerate(file.rows, 1):  # A title may stand above the header.
            if fold(table.target) in map(fold, row):
                file.header_row = number
                break
        else:
            raise InputError(_CHANGED)
        profile = files.read_text(profile_file)
        data, sections = _revised(file, profile, table.target, outcome, cells, differences)
        return data

    # The table is written first, since a profile that names a missing column would not open.
    files.update(table.path, revised)
    if sections:
        files.update(profile_file, lambda: (files.read_text(profile_file) + sections).encode())


def _revised(
    original: CsvFile,
    profile: str,
    target: str,
    outcome: str,
    cells: Mapping[str, str],
    differences: Sequence[Difference],
) -> tuple[bytes, str]:
    """Return the table with the new row, and the sections to add to its profile.

    A new column gets a short name. If the table then reads back wrongly, as it would with a column
    named `notes`, the whole question is tried as the name.
    """
    for name_of in (name_for, str):
        file, row, sections = deepcopy(original), {**cells, target: outcome}, ""
        columns = {each.question: each.column for each in differences if each.column}
        for each in differences:
            rival = file.body.get(each.row, [])[file.index(target) :]
            if not rival or fold(restored(rival[0])) != fold(each.rival):
                raise InputError(_CHANGED)
            if each.question not in columns:
                name = _add_column(file, target, name_of(each.question), each.question)
                sections += f"\n[attributes.{as_toml(name)}]\nquestion = {as_toml(each.question)}\n"
                columns[each.question] = name
            row[columns[each.question]] = each.answer
            if each.rival_answer is not None:
                file.set(each.row, columns[each.question], each.rival_answer)
        file.add_row(row, target, UNKNOWN)
        data = file.to_bytes()
        if _reads_back(data, profile + sections, len(file.rows), outcome, differences, columns):
            return data, sections
    raise InputError("Nothing was stored: a table would not hold these words. Put it another way.")


def _add_column(file: CsvFile, target: str, name: str, question: str) -> str:
    """Return the new column's heading: the name, or the question if the name is taken."""
    heading = defused(question if fold(defused(name)) in map(fold, file.header) else name)
    is_outcome_first = file.index(target) == 0 and len(file.header) > 1
    file.add_column(heading, len(file.header) if is_outcome_first else file.index(target), UNKNOWN)
    return heading


def _reads_back(
    data: bytes,
    profile: str,
    number: int,
    outcome: str,
    differences: Sequence[Difference],
    columns: Mapping[str, str],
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
        own, name = rows[number].conditions, columns[each.question]
        rivals = rows[each.row].conditions if each.row in rows else {}
        if name not in own or name not in rivals or overlap(own[name], rivals[name]):
            return False
    return True
