"""Reads further cases with the types of attributes that are already known."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowledge.arrays import Flags, Ints, narrow_type
from knowledge.consulting.answers import LARGEST_FRACTION, plausible_range, spelled_value
from knowledge.errors import InputError, suggestion
from knowledge.files import naming
from knowledge.model.attributes import ANYTHING_ELSE, BLANK, Attribute
from knowledge.model.learned import LearnedTree
from knowledge.model.notation import unit_key
from knowledge.model.tree import Tree
from knowledge.options import Options
from knowledge.reading.layout import Sheet
from knowledge.reading.sheet import read_sheet
from knowledge.reading.totals import is_total_label
from knowledge.tables.profile import profile_path, read_profile
from knowledge.tables.records import case_rows
from knowledge.tables.table import MISSING, Cases
from knowledge.tables.ticks import tick_codes
from knowledge.tables.values import Values
from knowledge.text import Vocabulary, counted, fold, listing


class Matched(NamedTuple):
    """A column's codes, and which of its texts were neither a known value nor missing."""

    levels: NDArray[Any]
    codes: Ints
    is_unseen: Flags


def open_cases(path: Path, tree: Tree, given: Options) -> tuple[Sheet, Options]:
    """Open a table whose header should hold a tree's names, and spell them as the tree does."""
    options = Options(**tree.reading).overridden(**read_profile(profile_path(path)).options.given())
    options = options.overridden(**given.given())
    known = Vocabulary([*tree.position, *tree.lists, tree.target])
    values = (value for each in tree.asked for value in each.values if len(value) < 30)
    # Where "total" is one of the tree's own values, a row that holds it is a case.
    literal = (*(options.literal or ()), *filter(is_total_label, values))
    sheet = read_sheet(path, options.overridden(literal=literal), known)
    return replace(sheet, names=[known.get(name) or name for name in sheet.names]), options


def read_cases(path: Path, tree: Tree, given: Options) -> tuple[Cases, list[str]]:
    """Read a table as answers to a tree's questions. Also return what is worth a note."""
    with naming(path):
        sheet, options = open_cases(path, tree, given)
        cases, notes = match_for(tree, sheet, case_rows(sheet.is_case), options)
    return cases, [*sheet.notes, *notes]


def match_for(
    tree: Tree, sheet: Sheet, rows: Ints | slice, options: Options
) -> tuple[Cases, list[str]]:
    """Match what a tree asks and, if some of that is missing, what its stand-ins might ask."""
    cases, notes = match_cases(sheet, rows, tree.asked, options)
    if not isinstance(tree, LearnedTree) or cases.codes.min(initial=0) != MISSING:
        return cases, notes
    further = tuple(
        each
        for each in tree.asked_instead
        if each.name in sheet.index or each.column in sheet.index
    )
    others, more_notes = match_cases(sheet, rows, further, options)
    codes = np.concatenate([cases.codes, others.codes])
    return Cases(tree.asked + further, cases.levels + others.levels, codes), notes + more_notes


def require_columns(sheet: Sheet, names: Sequence[str]) -> None:
    if absent := [name for name in names if name not in sheet.index]:
        hint = suggestion(absent[0], [name for name in sheet.names if name not in names])
        remedy = hint if sheet.has_header else " Name the columns in a header, or with --names."
        raise InputError(f"There is no column named {listing(absent, 'or', 5)}.{remedy}")


def match_column(values: Values, attribute: Attribute) -> Matched:
    if attribute.ticked_in and values.name != attribute.name:
        levels, is_unseen = np.array(attribute.values, object), np.zeros(len(values.texts), bool)
        return Matched(levels, tick_codes(values, attribute), is_unseen)
    if attribute.is_number:
        levels, is_unseen = values.distinct_numbers, values.is_word
        if _are_fractions(values, attribute):
            levels = np.array([float(f"{level / 100:.15g}") for level in levels.tolist()])
        by_text = values.number_codes()
    else:
        unlisted = [ANYTHING_ELSE] if attribute.takes_others else []
        levels = np.array([*attribute.values, *unlisted], dtype=object)
        code_of: dict[str | None, int] = {value: code for code, value in enumerate(levels)}
        by_text = np.full(len(values.texts), MISSING)
        for index in np.flatnonzero(values.tallies).tolist():
            text = values.texts[index]
            value = attribute.vocabulary.get(text or BLANK)
            if value is None and values.is_filled[index]:
                value = spelled_value(attribute, text) or _other_value(attribute, text)
            by_text[index] = code_of.get(value, MISSING)
        is_unseen = values.is_filled & (by_text == MISSING)
    codes = by_text.astype(narrow_type(len(levels))).take(values.codes)
    return Matched(levels, codes, is_unseen)


def _other_value(attribute: Attribute, text: str) -> str | None:
    """A value that no rule names is "anything else", unless it may be a slip for one that is."""
    if not attribute.takes_any_word:
        return None
    is_code = any(map(str.isdigit, text))
    is_slip = not is_code and suggestion(text, attribute.values[:-1], cutoff=0.75)
    return None if is_slip else ANYTHING_ELSE


def match_cases(
    sheet: Sheet, rows: Ints | slice, attributes: tuple[Attribute, ...], options: Options
) -> tuple[Cases, list[str]]:
    """Return the rows as answers, and a note for each column that has unseen values."""
    # A tick may have a column of its own, or stand in the list that it came from.
    names = [each.name if each.name in sheet.index else each.column for each in attributes]
    require_columns(sheet, [*dict.fromkeys(names)])
    columns, notes = [], []
    for attribute, name in zip(attributes, names, strict=True):
        values = Values(sheet, name, rows, options, attribute.span)
        columns.append(match_column(values, attribute))
        if unseen := int(values.tallies[columns[-1].is_unseen].sum()):
            notes.append(
                f"{counted(unseen, 'unseen value')} of {attribute.name} taken as unknown. "
                f"{values.cell(columns[-1].is_unseen)} is the first."
            )
        if attribute.is_open and (others := _others(values, attribute, columns[-1])).any():
            notes.append(
                f"{counted(int(values.tallies[others].sum()), 'value')} of {attribute.name} that "
                f"no row names taken as {ANYTHING_ELSE}. {values.cell(others)} is the first."
            )
        if attribute.is_number and not _are_fractions(values, attribute):
            notes += _check_scale(values, attribute)
    codes = [column.codes for column in columns]
    stacked = np.stack(codes) if codes else np.zeros((0, len(sheet.numbers[rows])), np.int8)
    return Cases(attributes, tuple(column.levels for column in columns), stacked), notes


def _others(values: Values, attribute: Attribute, matched: Matched) -> Flags:
    """Flag the texts that were taken for "anything else", and do not say so themselves."""
    flags = np.zeros(len(values.texts), bool)
    flags[values.codes[matched.codes == len(attribute.values) - 1]] = True
    return flags & ~values.flag({ANYTHING_ELSE})


def _are_fractions(values: Values, attribute: Attribute) -> bool:
    """Whether a workbook's 60% is, for this tree, the 0.6 that the cell holds."""
    if values.declared.unit != "%" or attribute.unit or not len(values.distinct_numbers):
        return False
    assert attribute.span
    (low, high), numbers = attribute.span, values.distinct_numbers
    as_shown = np.count_nonzero((low <= numbers) & (numbers <= high))
    as_held = np.count_nonzero((low <= numbers / 100) & (numbers / 100 <= high))
    # A span from 0 to 100 takes in both readings, but few shares are far above one.
    return high < 5 and bool(as_held >= as_shown or high <= 1)


def _may_be_fractions(values: Values, attribute: Attribute) -> bool:
    """A spreadsheet that loses the format of 95% shows 0.95."""
    assert attribute.span
    numbers = values.distinct_numbers
    if attribute.unit != "%" or values.unit or not 0 < numbers.max(initial=0) <= LARGEST_FRACTION:
        return False
    return bool(numbers.max() < attribute.span[0] if attribute.has_span else (numbers % 1).any())


def _check_scale(values: Values, attribute: Attribute) -> list[str]:
    """Refuse numbers that are plainly in another unit, and note any that are far out."""
    assert attribute.span
    if _may_be_fractions(values, attribute):
        raise InputError(
            f"{values.cell(values.is_value)} may be a fraction, and is not on the scale of the "
            "tree, which is in %. Write the column's numbers with the sign."
        )
    if not attribute.has_span:
        if len({unit_key(values.unit), unit_key(attribute.unit)} - {""}) > 1:
            raise InputError(
                f"{values.cell(values.is_value)} is not in {attribute.unit}. Convert it."
            )
        return []
    low, high = plausible_range(attribute)
    is_far = (values.numbers < low) | (values.numbers > high)
    far = int(values.tallies[is_far].sum())
    units = {fold(values.unit), fold(attribute.unit)}
    is_mostly_far = far > values.tallies[values.is_value].sum() / 2
    if len(units) == 2 and ("" not in units or (values.unit and is_mostly_far)):
        known = attribute.describe_span()
        cell = values.cell(values.is_value)
        raise InputError(f"{cell} is not on the scale of the tree's cases, {known}. Convert it.")
    if not far:
        return []
    return [
        f"{counted(far, 'number')} far from the tree's cases. {values.cell(is_far)} is the first."
    ]
