"""Reads records for training: chooses the outcome and the attributes, and codes them."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from knowledge.arrays import Flags, Floats, Ints, distinct
from knowledge.cores import on_all_cores
from knowledge.errors import InputError
from knowledge.model.attributes import Outcome
from knowledge.options import Options
from knowledge.reading.sheet import Sheet
from knowledge.tables.coding import Coded, code_attribute, code_choice
from knowledge.tables.column import Values
from knowledge.tables.decimals import decimal_mark
from knowledge.tables.profile import Profile
from knowledge.tables.relevance import (
    left_out,
    looks_like_counts,
    refuse_unlikely_outcome,
    which_outcome,
)
from knowledge.tables.roles import named_targets
from knowledge.tables.table import Records
from knowledge.tables.taught import taught_path
from knowledge.tables.ticks import code_ticks
from knowledge.text import Vocabulary, counted, fold, rows_named
from knowledge.values.marks import NO_DATA, TICKS
from knowledge.values.scale import Scale


def case_rows(is_case: Flags) -> Ints | slice:
    """Return an index of the cases. A slice saves copying every column of a clean table."""
    return slice(None) if is_case.all() else np.flatnonzero(is_case)


def read_weights(values: Values) -> Floats:
    """Return a column of counts, checked."""
    values.require_clear_numbers(unit_is_declared=True)
    bad = (values.tallies > 0) & ~((values.numbers >= 0) & (values.numbers <= 1e12))
    if bad.any():
        raise InputError(f"{values.cell(bad)} is not a count, which --weight needs in every row.")
    return values.numbers[values.codes]


def read_records(path: Path, sheet: Sheet, options: Options, profile: Profile) -> Records:
    notes, sheet = list(sheet.notes), replace(sheet, decimal=decimal_mark(sheet, options))
    ignored, kept = sheet.columns_named(options.ignore), sheet.columns_named(options.keep)
    counts = sheet.columns_named([options.weight or sheet.weight or ""])
    unused = {*ignored, *counts}
    target, *details = _targets(sheet, options, unused)
    unused.update(details)
    rows, weights = _cases(sheet, options, target, counts, notes)

    outcome_values = Values(sheet, target, rows, options)
    if not options.target:
        refuse_unlikely_outcome(outcome_values)
    outcome = code_choice(outcome_values, notes, is_outcome=True)
    if len(outcome.levels) == 1 and not options.target:
        notes.append(f"Every case has the same {target}. Is the outcome elsewhere? Give --target.")
    totals = np.bincount(outcome.codes, weights)
    # Rounded, since the last bits of a sum of fractions depend on the order of the rows.
    order = np.argsort(-np.round(totals / totals.sum(), 10), kind="stable")

    names = [name for name in sheet.names if name not in unused | {target}]
    size = len(outcome.codes)
    units = {
        sheet.vocabulary.get(n): each.get("unit", "") for n, each in profile.attributes.items()
    }
    columns = on_all_cores(
        lambda name: Values(sheet, name, rows, options, Scale(units.get(name, ""))), names, size
    )
    ticks = _ticks(columns, profile, notes)
    of_ticks = [each.attribute.name for listed in ticks.values() for each in listed]
    sections = profile.for_columns(Vocabulary([*sheet.names, *of_ticks]))
    unasked = left_out(columns, {*kept, *sections, *ticks}, weights, outcome.codes)
    for name in (values.name for values in columns if not counts and looks_like_counts(values)):
        notes.append(f"If {name} is how many cases a row stands for, give --weight {name}.")

    def code(values: Values) -> tuple[list[Coded], list[str]]:
        its_notes: list[str] = []
        section = sections.get(values.name, {})
        found = ticks.get(values.name) or [
            code_attribute(values, section, outcome.codes, its_notes)
        ]
        return found, its_notes

    done = on_all_cores(code, (values for values in columns if values.name not in unasked), size)
    coded = [each for found, _ in done for each in found]
    notes += (note for _, its_notes in done for note in its_notes)
    outcomes = profile.word_outcomes(
        outcome.levels[order].tolist(), may_add=taught_path(path, options).exists()
    )
    outcome_codes = np.argsort(order).astype(outcome.codes.dtype).take(outcome.codes)
    for name in details:
        outcomes = _with_detail(outcomes, outcome_codes, Values(sheet, name, rows, options))
    return Records(
        tuple(
            profile.word_attribute(c.attribute, sections.get(c.attribute.name, {})) for c in coded
        ),
        tuple(column.levels for column in coded),
        np.stack([column.codes for column in coded]),
        target=target,
        details=tuple(details),
        outcomes=outcomes,
        outcome_codes=outcome_codes,
        weights=weights,
        rows=sheet.numbers[rows],
        path=path,
        options=options,
        title=profile.title or path.stem,
        left_out=unasked | dict.fromkeys(ignored, "ignored") | dict.fromkeys(counts, "counts"),
        remarks=tuple(notes),
        doubts=sheet.doubts,
        decimal=sheet.decimal,
    )


def _targets(sheet: Sheet, options: Options, unused: set[str]) -> list[str]:
    """Return the outcome's column, and then any that go with it."""
    named = named_targets(sheet, options)
    usable = [name for name in named or sheet.outcomes if name not in unused]
    if not usable:
        raise InputError("The outcome's column cannot be ignored, or be the weight.")
    return usable if named else usable[-1:]


def _ticks(columns: list[Values], profile: Profile, notes: list[str]) -> dict[str, list[Coded]]:
    """Return the attributes of each column of lists, unless the profile words it as one choice."""
    worded = {
        fold(name)
        for name, section in profile.attributes.items()
        if {"type", "labels", "values"} & section.keys()
    }
    taken = {fold(name) for values in columns[:1] for name in values.sheet.names}
    found = {}
    for values in columns:
        if fold(values.name) not in worded and (coded := code_ticks(values, taken)):
            found[values.name] = coded
            taken.update(fold(each.attribute.name) for each in coded)
            notes.append(
                f"{values.name} lists ticks: {len(coded)} things, each asked as yes or no."
            )
    return found


def _with_detail(outcomes: tuple[Outcome, ...], codes: Ints, values: Values) -> tuple[Outcome, ...]:
    """Give each outcome its text in a further column, if all its cases that have one agree."""
    texts: defaultdict[int, list[str]] = defaultdict(list)
    pairs = distinct(codes.astype(np.intp) * len(values.texts) + values.codes)
    for outcome, code in (divmod(pair, len(values.texts)) for pair in pairs.tolist()):
        if values.is_value[code]:
            texts[outcome].append(values.texts[code])
    return tuple(
        outcome._replace(details={**outcome.details, values.name: texts[index][0]})
        if len(set(map(fold, texts[index]))) == 1
        else outcome
        for index, outcome in enumerate(outcomes)
    )


def _cases(
    sheet: Sheet, options: Options, target: str, counts: list[str], notes: list[str]
) -> tuple[Ints | slice, Floats | None]:
    """Return the rows that have an outcome and some weight, and their weights."""
    outcome = Values(sheet, target, case_rows(sheet.is_case), options)
    is_named = outcome.is_value
    if len(outcome.distinct_numbers) and not outcome.is_word.any():  # R writes NA for a gap.
        is_named = is_named & ~outcome.flag(NO_DATA - outcome.literal)
    is_case = sheet.is_case.copy()
    is_case[sheet.is_case] = is_named.take(outcome.codes)
    if (skipped := sheet.numbers[sheet.is_case & ~is_case]).size:
        problem = f"is empty in {counted(len(skipped), 'row')} of {sheet.is_case.sum():,}"
        is_a_tick = is_named.sum() == 1 and fold(next(outcome.chosen(is_named))) in TICKS
        if not options.target and (len(skipped) > is_case.sum() or is_a_tick):
            raise which_outcome(outcome, problem)
        if is_a_tick or not is_case.any():
            raise InputError(
                f"The outcome's column, {target}, {problem}. Give each row an outcome."
            )
        named = rows_named(skipped.tolist())
        notes.append(f"Skipped {counted(len(skipped), 'row')} with no outcome: {named}.")
    if not counts:
        return case_rows(is_case), None
    weights = read_weights(Values(sheet, counts[0], case_rows(is_case), options))
    if not (is_counted := weights > 1e-9).any():
        raise InputError(f"Every count in {counts[0]} is zero.")
    is_case[is_case.copy()] = is_counted
    return case_rows(is_case), weights[is_counted]
