"""Reads a table: finds its kind, reads it as that kind, and adds its taught corrections."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from knowledge.errors import InputError
from knowledge.files import PathLike, naming
from knowledge.model.tree import KEY, RECORDS, RULES
from knowledge.options import Options
from knowledge.reading.layout import Sheet
from knowledge.reading.sheet import FRAME, open_source, path_of, read_sheet
from knowledge.tables.kinds import Survey, settle_kind
from knowledge.tables.layouts import with_ranges_joined
from knowledge.tables.matching import profile_beside
from knowledge.tables.profile import Profile, read_profile
from knowledge.tables.records import case_rows, read_records
from knowledge.tables.relevance import NAMES, refuse_unlikely_outcome, target_option
from knowledge.tables.roles import looks_like_an_outcome
from knowledge.tables.table import Table
from knowledge.tables.taught import with_lessons
from knowledge.tables.values import Values
from knowledge.tables.written import read_written
from knowledge.values.marks import ANY, NOT_APPLICABLE
from knowledge.values.numerals import COMMA, EITHER

_LARGEST_KEY = 300  # rows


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
            attributes=tuple(
                replace(each, has_decimal_comma=True)
                if each.is_number and table.decimal in (COMMA, EITHER)
                else each
                for each in table.attributes
            ),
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
            m
            for m in ANY | NOT_APPLICABLE
            if any(c.among(frozenset({m})).any() for c in survey.conditions)
        ]
        options = options.overridden(missing=[*(options.missing or ()), *sorted(marks)] or None)
    return read_records(path, replace(sheet, notes=[*sheet.notes, *guess.notes]), options, profile)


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
