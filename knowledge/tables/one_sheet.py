"""Reads one sheet as a table: finds its layout and its kind, and reads it so."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from knowledge import limits
from knowledge.errors import InputError, in_doubt
from knowledge.model.tree import KEY, RECORDS, RULES
from knowledge.options import Options
from knowledge.reading.columns import OUTCOME, WEIGHT
from knowledge.reading.sheet import Sheet
from knowledge.reading.sources import read_sheet
from knowledge.tables import layouts
from knowledge.tables.expert_rows import read_written
from knowledge.tables.kinds import KindGuess, guess_kind
from knowledge.tables.pitfalls import refuse_double_counting
from knowledge.tables.profile import Profile, Section
from knowledge.tables.records import read_records
from knowledge.tables.relevance import refuse_unlikely_outcome
from knowledge.tables.roles import (
    Roles,
    WrittenCells,
    is_outcome_heading,
    outcome_doubt,
    outcome_note,
)
from knowledge.tables.table import Table, WrittenTable
from knowledge.values.marks import ANY, NOT_APPLICABLE
from knowledge.values.numerals import COMMA, UNSETTLED


def table_of(
    path: Path,
    sheet: Sheet,
    options: Options,
    profile: Profile,
    sections: Mapping[str, Section] = {},
) -> Table:
    """`sections` adds to the profile's, for whichever of those columns the sheet has."""
    may_overlap = options.layout != "scorecard" or options.policy is not None
    if options.layout not in (None, "rows"):
        sheet, options, profile = layouts.in_rows(sheet, options, profile)
    table = _table(path, sheet, options, profile.with_sections(sections, sheet.vocabulary))
    if isinstance(table, WrittenTable) and not may_overlap:
        refuse_double_counting(table.rows)
    if table.decimal in (COMMA, UNSETTLED):
        marked = (replace(each, has_decimal_comma=each.is_number) for each in table.attributes)
        table = replace(table, attributes=tuple(marked))
    return table


def open_sheet(source: Any, options: Options) -> Sheet:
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
        layouts.refuse_other_layouts(sheet, options)
    roles = Roles(sheet, options)
    guess = KindGuess(kind) if kind else guess_kind(roles)
    arranged = [] if options.layout or options.target or kind else layouts.doubts(roles)
    is_to_be_learned = options.method == "brief" or options.brevity is not None
    if is_to_be_learned and not kind and (guess.kind == KEY or guess.could_be == RECORDS):
        guess = KindGuess(RECORDS)
    sheet = replace(sheet, doubts=(*sheet.doubts, *arranged, *roles.doubts, *guess.doubts))
    if guess.kind == RECORDS:
        # If it holds rules after all, marks such as `any` must not be taken for values.
        marks = sorted(ANY | NOT_APPLICABLE) if guess.could_be else []
        marks = [mark for mark in marks if any(c.among({mark}).any() for c in roles.conditions)]
        options = options.overridden(missing=[*(options.missing or ()), *marks] or None)
        return _records(path, sheet, options, profile)
    is_guessed_key = guess.kind == KEY and not (options.target or kind)
    if is_guessed_key and not any(cells.ranges for cells in roles.conditions):
        refuse_unlikely_outcome(roles.outcome)
    if (joined := layouts.with_ranges_joined(sheet)) is not sheet:
        sheet, roles = joined, Roles(joined, options)
    try:
        return read_written(path, sheet, options, profile, guess, roles)
    except InputError as error:
        if error.doubt or not arranged:
            raise
        # A sheet that is read in the wrong layout gives misleading errors.
        raise in_doubt(arranged[0]._replace(note=f"{arranged[0].note} If not: {error}")) from None


def _records(path: Path, sheet: Sheet, options: Options, profile: Profile) -> Table:
    """The last column is the outcome, though another's heading may say that it is."""
    last = sheet.outcomes[-1]
    others = [name for name in sheet.outcomes if is_outcome_heading(name)]
    if others and not (options.target or is_outcome_heading(last) or sheet.doubts):
        offered = [WrittenCells(sheet, name, options) for name in (others[0], last)]
        sheet = replace(sheet, doubts=(outcome_doubt(offered, outcome_note(last, others[0])),))
    return read_records(path, sheet, options, profile)
