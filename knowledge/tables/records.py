"""Reads records for training: chooses the outcome and the attributes, and codes them."""

from collections import defaultdict
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from knowledge.arrays import Flags, Floats, Ints, distinct
from knowledge.cores import on_all_cores
from knowledge.errors import InputError
from knowledge.model.attributes import Outcome
from knowledge.options import Options
from knowledge.reading.sheet import Sheet
from knowledge.tables import relevance
from knowledge.tables.coding import Coded, code_attribute, code_choice
from knowledge.tables.column import ColumnCells, folded
from knowledge.tables.decimals import decimal_mark
from knowledge.tables.labelling import labelled
from knowledge.tables.profile import Profile
from knowledge.tables.roles import named_targets
from knowledge.tables.table import LARGE_TABLE, Records
from knowledge.tables.taught import taught_path
from knowledge.tables.ticks import code_ticks
from knowledge.text import Vocabulary, counted, fold, rows_named
from knowledge.values.marks import NO_DATA, TICKS
from knowledge.values.scale import Scale


def case_rows(is_case: Flags) -> Ints | slice:
    """Return an index of the cases. A slice saves copying every column of a clean table."""
    return slice(None) if is_case.all() else np.flatnonzero(is_case)


def skipped_note(rows: list[int]) -> str:
    return f"Skipped {counted(len(rows), 'row')} with no outcome: {rows_named(rows)}."


def read_weights(cells: ColumnCells) -> Floats:
    """Return a column of counts, checked."""
    cells.require_clear_numbers(unit_is_declared=True)
    bad = cells.occurs & ~((cells.numbers >= 0) & (cells.numbers <= 1e12))
    if bad.any():
        raise InputError(f"{cells.cell(bad)} is not a count, which --weight needs in every row.")
    return cells.numbers[cells.codes]


def read_records(path: Path, sheet: Sheet, options: Options, profile: Profile) -> Records:
    notes, sheet = list(sheet.notes), replace(sheet, decimal=decimal_mark(sheet, options))
    ignored, kept = sheet.columns_named(options.ignore), sheet.columns_named(options.keep)
    counts = sheet.columns_named([options.weight or sheet.weight or ""])
    unused = {*ignored, *counts}
    target, *details = _targets(sheet, options, unused)
    unused.update(details)
    rows, weights = _cases(sheet, options, target, counts, notes)

    outcome_cells = ColumnCells(sheet, target, rows, options)
    if not options.target:
        relevance.refuse_unlikely_outcome(outcome_cells)
    outcome = code_choice(outcome_cells, is_outcome=True)
    notes += outcome_cells.notes
    if len(outcome.levels) == 1 and not options.target:
        notes.append(f"Every case has the same {target}. Is the outcome elsewhere? Give --target.")
    totals = np.bincount(outcome.codes, weights)
    # Rounded, since the last bits of a sum of fractions depend on the order of the rows.
    order = np.argsort(-np.round(totals / totals.sum(), 10), kind="stable")

    names = [name for name in sheet.names if name not in unused | {target}]
    sections = {sheet.vocabulary.get(name): each for name, each in profile.attributes.items()}

    def read(name: str) -> ColumnCells:
        unit = sections.get(name, {}).get("unit", "")
        return ColumnCells(sheet, name, rows, options, Scale(unit))

    def code(cells: ColumnCells) -> list[Coded]:
        section = sections.get(cells.name, {})
        return ticks.get(cells.name) or [code_attribute(cells, section, outcome.codes)]

    columns = on_all_cores(read, names, len(outcome.codes))
    ticks, taken = dict[str, list[Coded]](), folded(sheet.names)
    for cells in columns:
        is_one_choice = {"type", "labels", "values"} & {*sections.get(cells.name, {})}
        if not is_one_choice and (found := code_ticks(cells, taken)):
            ticks[cells.name] = found
            taken |= folded(each.attribute.name for each in found)
            notes.append(f"{cells.name} lists ticks: {len(found)} things, each asked as yes or no.")
    of_ticks = [each.attribute.name for found in ticks.values() for each in found]
    wording = profile.for_columns(Vocabulary([*sheet.names, *of_ticks]))
    unasked = relevance.left_out(columns, {*kept, *wording, *ticks}, weights, outcome.codes)
    for name in (each.name for each in columns if not counts and relevance.looks_like_counts(each)):
        notes.append(f"If {name} is how many cases a row stands for, give --weight {name}.")
    asked = [cells for cells in columns if cells.name not in unasked]
    coded = [*chain.from_iterable(on_all_cores(code, asked, len(outcome.codes)))]
    notes += (note for cells in asked for note in cells.notes)

    outcomes = profile.word_outcomes(outcome.levels[order].tolist(), taught_path(path, options))
    outcome_codes = np.argsort(order).astype(outcome.codes.dtype).take(outcome.codes)
    for name in details:
        outcomes = _with_detail(outcomes, outcome_codes, read(name))
    table = Records(
        tuple(profile.word_attribute(column.attribute, wording) for column in coded),
        tuple(column.levels for column in coded),
        np.stack([column.codes for column in coded]),
        target=target,
        details=tuple(details),
        outcomes=outcomes,
        outcome_codes=outcome_codes,
        weights=weights,
        rows=sheet.numbers[rows],
        is_large=len(outcome_codes) >= LARGE_TABLE and weights is None,
        path=path,
        options=options,
        title=profile.title or path.stem,
        left_out=unasked | dict.fromkeys(ignored, "ignored") | dict.fromkeys(counts, "counts"),
        remarks=tuple(notes),
        doubts=sheet.doubts,
        decimal=sheet.decimal,
    )
    return labelled(table, profile)


def _targets(sheet: Sheet, options: Options, unused: set[str]) -> list[str]:
    """Return the outcome's column, and then any that go with it."""
    named = named_targets(sheet, options)
    usable = [name for name in named or sheet.outcomes if name not in unused]
    if not usable:
        raise InputError("The outcome's column cannot be ignored, or be the weight.")
    return usable if named else usable[-1:]


def _with_detail(
    outcomes: tuple[Outcome, ...], codes: Ints, cells: ColumnCells
) -> tuple[Outcome, ...]:
    """Give each outcome its text in a further column, if all its cases that have one agree."""
    texts: defaultdict[int, list[str]] = defaultdict(list)
    pairs = distinct(codes.astype(np.intp) * len(cells.texts) + cells.codes)
    for outcome, code in (divmod(pair, len(cells.texts)) for pair in pairs.tolist()):
        if cells.is_value[code]:
            texts[outcome].append(cells.texts[code])
    return tuple(
        outcome._replace(details={**outcome.details, cells.name: texts[index][0]})
        if len(folded(texts[index])) == 1
        else outcome
        for index, outcome in enumerate(outcomes)
    )


def _cases(
    sheet: Sheet, options: Options, target: str, counts: list[str], notes: list[str]
) -> tuple[Ints | slice, Floats | None]:
    """Return the rows that have an outcome and some weight, and their weights."""
    outcome = ColumnCells(sheet, target, case_rows(sheet.is_case), options)
    is_named = outcome.is_value
    if outcome.are_numerals:  # R writes NA for a missing number.
        is_named = is_named & ~outcome.flag(NO_DATA - outcome.literal)
    is_case = sheet.is_case.copy()
    is_case[sheet.is_case] = is_named.take(outcome.codes)
    if (skipped := sheet.numbers[sheet.is_case & ~is_case]).size:
        problem = f"is empty in {counted(len(skipped), 'row')} of {sheet.is_case.sum():,}"
        is_a_tick = is_named.sum() == 1 and fold(next(outcome.chosen(is_named))) in TICKS
        if not options.target and (len(skipped) > is_case.sum() or is_a_tick):
            raise relevance.which_outcome(outcome, problem)
        if is_a_tick or not is_case.any():
            remedy = "Give each row an outcome."
            raise InputError(f"The outcome's column, {target}, {problem}. {remedy}")
        notes.append(skipped_note(skipped.tolist()))
    if not counts:
        return case_rows(is_case), None
    weights = read_weights(ColumnCells(sheet, counts[0], case_rows(is_case), options))
    if not (is_counted := weights > 1e-9).any():
        raise InputError(f"Every count in {counts[0]} is zero.")
    is_case[is_case.copy()] = is_counted
    return case_rows(is_case), weights[is_counted]
