"""Tells whether a table holds records of cases, an expert's rules, or an identification key."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from knowledge import limits
from knowledge.arrays import Flags, distinct
from knowledge.errors import CellError, InputError
from knowledge.model.tree import KEY, RECORDS, RULES, describe_kind
from knowledge.options import Options
from knowledge.reading.grid import OUTCOME, WEIGHT
from knowledge.reading.layout import Sheet
from knowledge.tables.cells import any_overlap
from knowledge.tables.layouts import refuse_other_layouts
from knowledge.tables.roles import (
    Cells,
    Roles,
    find_roles,
    last_resort,
    named_targets,
)
from knowledge.tables.table import row_keys
from knowledge.tables.ticks import find_ticks
from knowledge.text import fold
from knowledge.values.marks import ANY, FORMULA_ERRORS, NOT_APPLICABLE, OTHERWISE, UNKNOWN
from knowledge.values.numerals import POINT, read_number
from knowledge.values.scale import Scale, column_unit

_FEW_REPEATS = 0.05  # of the rows; an author repeats a row only by mistake
_SOME_REPEATS = 0.25
_WIDE_COVER = 0.1  # of all possible cases; a log without repeats covers next to none
_FEW_MARKS = 0.05  # of the cells

_INSTEAD = {
    RECORDS: "If it is a log of cases, give --kind records.",
    RULES: "If it holds rules, of which the upper one wins, give --kind rules.",
    KEY: "If each row describes its outcome, and their order means nothing, give --kind key.",
}


class Guess(NamedTuple):
    kind: str
    could_be: str | None = None

    @property
    def notes(self) -> list[str]:
        name = describe_kind(self.kind)
        return [f"Read as {name}. {_INSTEAD[self.could_be]}"] if self.could_be else []


class Survey:
    """A first look at a table, as if it had been written by hand."""

    def __init__(self, sheet: Sheet, options: Options) -> None:
        def named(names: tuple[str, ...] | None) -> set[str]:
            return {sheet.vocabulary.find(name, "column") for name in names or () if name}

        self.targets = named_targets(sheet, options)
        self.ignored = named(options.ignore) - set(self.targets)
        names = [name for name in sheet.names if name not in self.ignored]
        self.hidden = []  # Before the outcome, a hidden column is still part of each rule.
        while names and names[-1] not in (*sheet.outcomes, *self.targets):
            self.hidden.append(names.pop())
        self.cells = {name: Cells(sheet, name, options) for name in names}
        if len(self.cells) < 2:
            raise InputError("There is no column to ask about.")
        self.roles: Roles = find_roles([*self.cells.values()], self.targets, named(options.keep))
        self.conditions = [self.cells[name] for name in self.roles.conditions]
        self.outcome = self.cells[self.roles.outcomes[0]]
        self.last_resort = last_resort([*self.cells.values()])


def settle_kind(sheet: Sheet, options: Options) -> tuple[Guess, Survey | None]:
    """Return the kind that was asked for, or else the one that the table looks like."""
    rows = int(sheet.is_case.sum())
    if options.policy and not options.kind:
        refuse_other_layouts(sheet)
        options = options.overridden(kind=RULES)
    if options.kind in (RULES, KEY):
        limits.enforce(f"rows for --kind {options.kind}", rows, limits.WRITTEN_ROWS)
        return Guess(options.kind), Survey(sheet, options)
    # ARFF and Orange's files hold cases, and say so by declaring their columns.
    is_declared = sheet.frame is None and any(
        each.declared.choices or each.declared.role in (OUTCOME, WEIGHT) for each in sheet.columns
    )
    if options.kind or options.weight or is_declared or rows > limits.WRITTEN_ROWS:
        return Guess(RECORDS), None
    refuse_other_layouts(sheet)
    survey = Survey(sheet, options)
    guess = _guess(survey) if survey.conditions else Guess(RECORDS)
    is_to_be_learned = options.method == "brief" or options.brevity is not None
    if is_to_be_learned and (guess.kind == KEY or guess.could_be == RECORDS):
        return Guess(RECORDS), None
    return guess, survey


def _guess(survey: Survey) -> Guess:
    columns, outcome = survey.conditions, survey.outcome
    sets_nothing = np.logical_and.reduce([cells.is_free for cells in columns]) & ~outcome.is_free
    if sets_nothing.any():  # A row of ? is a case of which nothing is known.
        sets_nothing &= ~np.logical_or.reduce([cells.is_unknown for cells in columns])
    has_default = survey.last_resort is not None or sets_nothing.any()
    has_stars = any(cells.is_star.any() for cells in columns)
    marks = _share([cells.is_marked for cells in columns])

    if outcome.is_all_different and len(outcome.codes) > 1 and not has_default:
        has_unknowns = any(cells.among(UNKNOWN).any() for cells in columns)
        describes_fully = len(outcome.codes) >= 5 and marks < 0.2
        is_described = (has_unknowns or describes_fully) and not has_stars
        if survey.roles.names_each_row or is_described:
            is_open = marks or any(conditions_overlap(cells.texts) for cells in columns)
            return Guess(
                KEY, RULES if (is_open and not survey.roles.names_each_row) or has_stars else None
            )
    if has_stars or survey.last_resort is not None or columns[0].among(OTHERWISE).any():
        return Guess(RULES)

    repeats = _repeats(columns)
    is_by_hand = repeats <= _FEW_REPEATS and not _has_marks_of_a_log(columns, sets_nothing)
    if repeats <= _SOME_REPEATS and any(cells.among(ANY).any() for cells in columns):
        is_by_hand = True  # Nobody logs a gap as "any".
    # Where a row lists what was seen together, it is a case. A key lists what may be seen.
    is_key = _most_outcomes_have_one_row(outcome) and (
        outcome.is_all_different or not any(find_ticks(cells.texts) for cells in columns)
    )
    if is_by_hand and _reads_as_rules(survey, sets_nothing, marks):
        return Guess(RULES, KEY if outcome.is_all_different and not has_default else RECORDS)
    blanks = _share([cells.among(frozenset({""})) for cells in columns])
    could_be_rules = is_by_hand and (marks or blanks >= 0.2)
    return Guess(KEY if is_key else RECORDS, RULES if could_be_rules else None)


def _reads_as_rules(survey: Survey, sets_nothing: Flags, marks: float) -> bool:
    """Whether a table that could be written by hand has the signs of rules."""
    columns = survey.conditions
    if sets_nothing[0] or sets_nothing[-1] or any(cells.among(ANY).any() for cells in columns):
        return True
    if any(conditions_overlap(cells.texts) for cells in columns):
        return True
    if any(c.says_all.any() for c in columns) and any(c.has_notation for c in columns):
        return True
    cover = _cover(columns)
    if len(survey.targets) > 1 and not _most_outcomes_have_one_row(survey.outcome):
        return cover >= _WIDE_COVER
    has_signs = sets_nothing.any() or any(cells.among(NOT_APPLICABLE).any() for cells in columns)
    needed = _WIDE_COVER if marks >= _FEW_MARKS or sets_nothing.any() else 0.5
    return bool(has_signs) and cover >= needed


def conditions_overlap(texts: list[str]) -> bool:
    """Whether one answer could meet two of a column's different cells."""
    scale = Scale(column_unit("", dict.fromkeys(texts, 1)), POINT)
    with suppress(CellError):
        if any_overlap(filter(None, map(scale.interval, texts))):
            return True
    named = set(map(fold, texts))
    for text in named:
        parts = text.removeprefix("not ").split(" or ")
        is_pair = text.startswith("not ") and len(named) == 2
        if parts != [text] and named.intersection(parts) and not is_pair:
            return True
    return False


def _cover(columns: list[Cells]) -> float:
    """Return the share of all possible cases that the rows would cover, if each were typical."""
    shares = np.ones(len(columns[0].codes))
    for cells in columns:
        shares *= np.where(cells.is_free, 1, 1 / max(len(cells.texts), 2))
    return float(np.sort(shares)[len(shares) // 2]) * len(shares)


def _repeats(columns: list[Cells]) -> float:
    """Return the share of rows whose conditions repeat another's. One slip does not count."""
    keys = row_keys(np.stack([cells.codes for cells in columns]))
    return max(len(keys) - len(distinct(keys)) - 1, 0) / len(keys)


def _has_marks_of_a_log(columns: list[Cells], sets_nothing: Flags) -> bool:
    """A log has measurements, failed formulas, or several empty rows. A tariff has every figure."""
    if sets_nothing.sum() > 1 or any(cells.among(FORMULA_ERRORS).any() for cells in columns):
        return True
    figures = [
        cells
        for cells in columns
        if len(cells.texts) > 5 and all(read_number(text) is not None for text in cells.texts[:50])
    ]
    if any(len(cells.texts) > np.count_nonzero(~cells.is_free) / 2 for cells in figures):
        return True
    return bool(figures) and not 0.8 <= _cover(columns) <= 1.25


def _most_outcomes_have_one_row(outcome: Cells) -> bool:
    rows = np.bincount(outcome.codes[~outcome.is_free])
    rows = rows[rows > 0]
    # A log whose outcomes have a few slips in their spelling is no key.
    return bool(len(rows) > 1 and np.mean(rows == 1) > 0.5 and rows.mean() <= 2)


def _share(flags: list[Flags]) -> float:
    return float(np.mean([each.mean() for each in flags]))
