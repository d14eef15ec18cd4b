"""Reads a table: finds its layout and its kind, reads it so, and adds its taught corrections."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from knowledge import limits
from knowledge.errors import InputError
from knowledge.files import PathLike, naming
from knowledge.model.tree import KEY, RECORDS, RULES
from knowledge.options import Options
from knowledge.reading.columns import OUTCOME, WEIGHT
from knowledge.reading.sheet import Sheet
from knowledge.reading.sources import FRAME, open_source, path_of, read_sheet
from knowledge.tables.column import Values
from knowledge.tables.expert_rows import read_written
from knowledge.tables.kinds import Guess, guess_kind
from knowledge.tables.layouts import (
    layout_doubt,
    refuse_other_layouts,
    rewritten,
    with_ranges_joined,
)
from knowledge.tables.profile import Profile, profile_beside, read_profile
from knowledge.tables.records import case_rows, read_records
from knowledge.tables.relevance import refuse_unlikely_outcome
from knowledge.tables.roles import Cells, Roles, is_outcome_heading, outcome_doubt
from knowledge.tables.table import Table
from knowledge.tables.taught import with_lessons
from knowledge.values.marks import ANY, NOT_APPLICABLE
from knowledge.values.numerals import COMMA, EITHER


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
        table = _table(path, _sheet(source, settled), settled, wording)
        has_comma = table.decimal in (COMMA, EITHER)
        table = replace(
            table,
            profile=wording.path,
            language=wording.language,
            attributes=tuple(
                replace(a, has_decimal_comma=has_comma and a.is_number) for a in table.attributes
            ),
        )
        if path is FRAME:
            return replace(table, title=wording.title or table.target)
        return with_lessons(table)


def _sheet(source: Any, options: Options) -> Sheet:
    has_headings = options.layout in ("columns", "grid") and options.header is None
    sheet = read_sheet(source, replace(options, header=True) if has_headings else options)
    if any(map(is_outcome_heading, sheet.names)):  # Then the first row is surely the header.
        sheet = replace(sheet, doubts=())
    if len(sheet.names) < 2:
        raise InputError("This has one column. A table needs attributes and an outcome.")
    if not sheet.is_case.any():
        remedy = "" if sheet.frame else " If that row is a case, give --no-header."
        raise InputError(f"This has a header and no cases.{remedy}")
    if options.names and len(options.names) > len(sheet.names):
        raise InputError(f"--names gives more names than the {len(sheet.names)} columns.")
    return sheet


def _table(path: Path, sheet: Sheet, options: Options, profile: Profile) -> Table:
    if options.layout not in (None, "rows"):
        sheet, implied = rewritten(sheet, options.layout or "")
        options = Options(**implied.options).overridden(**options.given())
        sections = {name: {**each} for name, each in implied.sections.items()}
        for name, section in profile.attributes.items():
            sections.setdefault(name, {}).update(section)
        profile = replace(profile, attributes=sections)
    return _in_rows(path, sheet, options, profile)


def _in_rows(path: Path, sheet: Sheet, options: Options, profile: Profile) -> Table:
    kind, rows = options.kind or (RULES if options.policy else None), int(sheet.is_case.sum())
    # ARFF and Orange's files hold cases, and say so by declaring their columns.
    is_declared = sheet.frame is None and any(
        each.declared.choices or each.declared.role in (OUTCOME, WEIGHT) for each in sheet.columns
    )
    if kind in (RULES, KEY):
        limits.enforce(f"rows for --kind {kind}", rows, limits.WRITTEN_ROWS)
    elif kind or options.weight or is_declared or rows > limits.WRITTEN_ROWS:
        return _records(path, sheet, options, profile)

    if options.layout is None:
        refuse_other_layouts(sheet, options)
    roles = Roles(sheet, options)
    guess = Guess(kind) if kind else guess_kind(sheet, roles)
    layout = (
        layout_doubt([*roles.cells.values()])
        if not (options.layout or options.target or kind)
        else None
    )
    doubts = [layout, *roles.doubts] if layout else roles.doubts
    if not kind and (
        options.method == "brief" or options.brevity is not None
    ):  # It is to be learned.
        guess = Guess(RECORDS) if guess.kind == KEY or guess.could_be == RECORDS else guess
    if guess.kind == RECORDS and guess.could_be:
        # If it holds rules after all, these marks must not be taken for values.
        marks = [
            m
            for m in sorted(ANY | NOT_APPLICABLE)
            if any(c.among({m}).any() for c in roles.conditions)
        ]
        options = options.overridden(missing=[*(options.missing or ()), *marks] or None)
    sheet = replace(sheet, doubts=(*sheet.doubts, *doubts, *guess.doubts))
    if guess.kind == RECORDS:
        return _records(path, sheet, options, profile)
    if guess.kind == KEY and not (
        options.target or kind or any(c.ranges for c in roles.conditions)
    ):
        refuse_unlikely_outcome(
            Values(sheet, roles.outcome.name, case_rows(sheet.is_case), options)
        )
    if (joined := with_ranges_joined(sheet)) is not sheet:
        sheet, roles = joined, Roles(joined, options)
    return read_written(path, sheet, options, profile, guess, roles)


def _records(path: Path, sheet: Sheet, options: Options, profile: Profile) -> Table:
    """The last column is the outcome, though another's heading may say that it is."""
    last = sheet.outcomes[-1]
    others = [name for name in sheet.outcomes if is_outcome_heading(name)]
    if others and not (options.target or is_outcome_heading(last) or sheet.doubts):
        taken, other = (Cells(sheet, name, options) for name in (last, others[0]))
        sheet = replace(sheet, doubts=(outcome_doubt(taken, other, is_other_likelier=True),))
    return read_records(path, sheet, options, profile)
