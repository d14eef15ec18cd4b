"""Reads a table: finds its kind, reads it as that kind, and adds its taught corrections."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from knowledge.arrays import distinct
from knowledge.errors import InputError
from knowledge.files import PathLike, naming
from knowledge.model.tree import KEY, RECORDS, RULES
from knowledge.options import Options
from knowledge.reading.figures import Figures, words_of
from knowledge.reading.layout import Sheet
from knowledge.reading.sheet import FRAME, open_source, path_of, read_sheet
from knowledge.tables.kinds import Survey, settle_kind
from knowledge.tables.layouts import with_ranges_joined
from knowledge.tables.matching import profile_beside
from knowledge.tables.profile import Profile, read_profile
from knowledge.tables.records import case_rows, read_records
from knowledge.tables.relevance import NAMES, refuse_unlikely_outcome, target_option
from knowledge.tables.roles import ANY, GAPS, looks_like_an_outcome
from knowledge.tables.table import Table
from knowledge.tables.taught import with_lessons
from knowledge.tables.values import Values
from knowledge.tables.written import read_written
from knowledge.values.numerals import readings

_LARGEST_KEY = 300  # rows
_MARKED_NUMERAL = re.compile(r"(?<!\d)\d++(?:[.,]\d++)+")


def read_table(path: Any, *, profile: PathLike | None = None, **options: Any) -> Table:
    """Read a file or a frame. A file's profile and taught corrections are found beside it.

    Options override the profile's. `profile` names one to use in place of any beside the file.
    """
    source = open_source(path)
    path = path_of(source)
    if path.suffix == ".toml" or not path.name:
        raise InputError(f"{path}: This is not a table. A profile is found beside its table.")
    if profile is not None and not Path(profile).is_file():
        raise InputError(f"{profile}: There is no such profile.")
    with naming(path):
        wording = profile_beside(path) if profile is None else read_profile(Path(profile))
        settled = wording.options.overridden(**options)
        sheet = read_sheet(source, settled)
        table = _table(path, sheet, settled, wording)
        table = replace(
            table,
            profile=wording.path,
            language=wording.language,
            notes=(*table.notes, *_header_doubt(sheet, table), *_other_outcome(sheet, table)),
            decimal=_decimal_comma(sheet, table),
        )
        if path is FRAME:
            return replace(table, title=wording.title or table.target)
        return with_lessons(table)


def _table(path: Path, sheet: Sheet, options: Options, profile: Profile) -> Table:
    if len(sheet.names) < 2:
        raise InputError("This has one column. A table needs attributes and an outcome.")
    if not sheet.is_case.any():
        remedy = "" if sheet.frame else " If that row is a case, give --no-header."
        raise InputError(f"This has a header and no cases.{remedy}")
    if options.names and len(options.names) > len(sheet.names):
        raise InputError(f"--names gives more names than the {len(sheet.names)} columns.")
    guess, survey = settle_kind(sheet, options)
    if survey and guess.kind != RECORDS:
        if (joined := with_ranges_joined(sheet)) is not sheet:
            sheet, survey = joined, Survey(joined, options)
        is_plain = not any(cells.has_notation for cells in survey.conditions)
        if guess.kind == KEY and is_plain and not (options.target or options.kind):
            outcome = Values(sheet, survey.outcome.name, case_rows(sheet.is_case), options)
            refuse_unlikely_outcome(outcome)
        return read_written(path, sheet, options, profile, guess, survey)
    if survey and guess.could_be == RULES:
        # If it holds rules after all, these marks must not be taken for values.
        marks = [
            m for m in ANY | GAPS if any(c.among(frozenset({m})).any() for c in survey.conditions)
        ]
        options = options.overridden(missing=[*(options.missing or ()), *sorted(marks)] or None)
    return read_records(path, replace(sheet, notes=[*sheet.notes, *guess.notes]), options, profile)


def _decimal_comma(sheet: Sheet, table: Table) -> str | None:
    """Return "comma" if the numbers show that mark, which then settles a later 1.500."""
    if table.kind != RECORDS and sheet.separator == ",":
        return None  # There 1,2 is a list.
    choices = {table.target, *table.details, *table.left_out}
    choices.update(each.column for each in table.attributes if not each.is_number)
    marks = set()
    for name in sheet.index.keys() - choices:
        column = sheet.columns[sheet.index[name]].take(case_rows(sheet.is_case))
        words, used = words_of(column.texts), distinct(column.codes[:5000])
        sample = column.texts.sample if isinstance(column.texts, Figures) else []
        texts = "\n".join([*(words[code] for code in used[used < len(words)].tolist()), *sample])
        marks |= {readings(each).needed_mark for each in _MARKED_NUMERAL.findall(texts)[:200]}
    return "comma" if marks - {None} == {"comma"} else None


def _other_outcome(sheet: Sheet, table: Table) -> list[str]:
    """Offer the column that looks more like the outcome than the one that was taken."""
    if table.options.target or looks_like_an_outcome(table.target):
        return []
    others = [name for name in sheet.names if name not in (table.target, *table.details)]
    likelier = [name for name in others if looks_like_an_outcome(name)]
    if table.left_out.get(sheet.names[0]) == NAMES and table.cases <= _LARGEST_KEY:
        likelier.append(sheet.names[0])  # It may be a key, with the names first.
    return [
        f"It concludes {table.target}. To conclude {name}, give {target_option(name)}."
        for name in likelier[:1]
    ]


def _header_doubt(sheet: Sheet, table: Table) -> list[str]:
    """The layout alone may leave a doubt that the meaning of the columns removes."""
    is_over_conditions = table.kind != RECORDS and any(each.is_number for each in table.attributes)
    if (
        sheet.doubtful_header is None
        or is_over_conditions
        or any(map(looks_like_an_outcome, sheet.names))
    ):
        return []
    return [f"Took row {sheet.doubtful_header} for the header; if it is a case, give --no-header."]
