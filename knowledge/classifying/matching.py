"""Reads a table of new cases as answers to a tree's questions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowledge.answering.answers import near_the_cases
from knowledge.arrays import Flags, Floats, Ints, narrow_type
from knowledge.classifying.thresholds import between, thresholds_of
from knowledge.cores import on_all_cores
from knowledge.errors import InputError, suggestion
from knowledge.files import naming
from knowledge.learned.tree import LearnedTree
from knowledge.linked.tree import LinkedTree
from knowledge.model.attributes import TICKED, Attribute
from knowledge.model.tree import Tree
from knowledge.options import Options
from knowledge.reading.non_cases import is_total_label
from knowledge.reading.sheet import Sheet
from knowledge.reading.sources import path_of, read_sheet
from knowledge.tables.column import ColumnCells
from knowledge.tables.decimals import decimal_mark
from knowledge.tables.profile import in_profile, profile_beside
from knowledge.tables.records import case_rows
from knowledge.tables.table import MISSING, Cases
from knowledge.tables.ticks import tick_codes
from knowledge.text import Vocabulary, counted, listing
from knowledge.values.marks import ANYTHING_ELSE, BLANK

if TYPE_CHECKING:
    from knowledge.reading.frames import Frame


class Matched(NamedTuple):
    """A column's codes, and which of its texts were neither a known value nor missing."""

    levels: NDArray[Any]
    codes: Ints
    is_unseen: Flags


def open_cases(source: Path | Frame, tree: Tree, given: Options) -> tuple[Sheet, Options]:
    """Open a table whose header should hold a tree's names, and spell them as the tree does."""
    remembered = Options(**tree.reading)
    options = replace(remembered, decimal=None)  # This table's own numerals come first.
    options = options.overridden(**profile_beside(path_of(source)).options.given())
    options = options.overridden(**given.given())
    known = Vocabulary([*tree.position, *tree.lists, tree.target])
    values = (value for each in tree.asked for value in each.values if len(value) < 30)
    # Where "total" is one of the tree's own values, a row that holds it is a case.
    literal = (*(options.literal or ()), *filter(is_total_label, values))
    wanted = Vocabulary([*known.words, options.weight or ""])
    sheet = read_sheet(source, options.overridden(literal=literal), known, wanted)
    names = [known.get(name) or name for name in sheet.names]
    sheet = replace(sheet, names=names, decimal=remembered.decimal)
    return replace(sheet, decimal=decimal_mark(sheet, options)), options


def read_cases(path: Path, tree: Tree, given: Options) -> tuple[Cases, list[str]]:
    """Read a table as answers to a tree's questions. Also return what is worth a note."""
    with naming(path):
        sheet, options = open_cases(path, tree, given)
        cases, notes = match_for(tree, sheet, case_rows(sheet.is_case), options, exactly=True)
    return cases, [*sheet.notes, *notes]


def match_for(
    tree: Tree, sheet: Sheet, rows: Ints | slice, options: Options, *, exactly: bool = False
) -> tuple[Cases, list[str]]:
    """Match what a tree asks and, if some of that is missing, what its stand-ins might ask.

    To save time, a number is replaced by one that takes the same branches, unless `exactly`.
    """

    def is_present(attribute: Attribute) -> bool:
        return attribute.name in sheet.index or attribute.column in sheet.index

    if isinstance(tree, LinkedTree):
        given = [name for name in tree.derived if name in sheet.index]
        absent = [each.column for each in tree.needed(0, given) if not is_present(each)]
        require_columns(sheet, [*dict.fromkeys(absent)])
        attributes = tuple(filter(is_present, tree.attributes_to_publish))
        cases, notes = _match_cases(sheet, rows, attributes, options, {})
        taken = f"{listing(given)} is taken as given, and worked out only where it is missing."
        return cases, [taken, *notes] if given else notes

    # The table may lack a column that only a taught correction asks.
    own = {each.name for each in tree.untaught.asked}
    asked = tuple(each for each in tree.asked if each.name in own or is_present(each))
    absent = [
        f"There is no column {each.name}, which a taught correction asks, so it is not known."
        for each in tree.asked
        if each not in asked
    ]
    rounded = [tree] if isinstance(tree, LearnedTree) and not (exactly or tree.lessons) else []
    cases, notes = _match_cases(sheet, rows, asked, options, thresholds_of(rounded))
    if isinstance(tree, LearnedTree) and cases.codes.min(initial=0) == MISSING and tree.stand_ins:
        asked += tuple(filter(is_present, tree.asked_instead))
        thresholds = thresholds_of(tree.with_stand_ins() if rounded else [])
        cases, notes = _match_cases(sheet, rows, asked, options, thresholds)
    return cases, absent + notes


def require_columns(sheet: Sheet, names: Sequence[str]) -> None:
    if absent := [name for name in names if name not in sheet.index]:
        hint = suggestion(absent[0], [name for name in sheet.names if name not in names])
        remedy = hint if sheet.has_header else " Name the columns in a header, or with --names."
        raise InputError(f"There is no column named {listing(absent, 'or', 5)}.{remedy}")


def match_column(
    values: ColumnCells, attribute: Attribute, thresholds: Floats | None = None
) -> Matched:
    """Code a column's cells as an attribute's values. Any other cell is MISSING."""
    if attribute.ticked_in and values.name != attribute.name:
        levels, is_unseen = np.array(attribute.values, object), np.zeros(len(values.texts), bool)
        return Matched(levels, tick_codes(values, attribute), is_unseen)
    if attribute.is_number:
        values.require_clear_numbers(unit_is_declared=attribute.unit_is_declared)
        if thresholds is None or not thresholds.size:
            numbers, codes = values.coded_numbers()
        else:
            numbers, by_text = between(thresholds, values.numbers)
            codes = by_text.take(values.codes)
        if (is_refused := _is_outside(values, attribute.range)).any():
            codes[is_refused[values.codes]] = MISSING
        return Matched(numbers, codes, values.is_word)
    unlisted = [ANYTHING_ELSE] if attribute.takes_others else []
    levels = np.array([*attribute.values, *unlisted], dtype=object)
    code_of: dict[str | None, int] = {value: code for code, value in enumerate(levels)}
    by_text = np.full(len(values.texts), MISSING, narrow_type(len(levels)))
    present = np.flatnonzero(values.tallies).tolist()
    truths = _yes_no_as_digits(attribute, [values.texts[i] for i in present if values.is_filled[i]])
    for index in present:
        text = values.texts[index]
        value = attribute.vocabulary.get(text or BLANK) or truths.get(text)
        if value is None and values.is_filled[index]:
            value = attribute.value_spelled(text)
            value = value or (ANYTHING_ELSE if attribute.counts_as_other(text) else None)
        by_text[index] = code_of.get(value, MISSING)
    return Matched(levels, by_text.take(values.codes), values.is_filled & (by_text == MISSING))


def _is_outside(values: ColumnCells, ends: tuple[float, float]) -> Flags:
    return (values.numbers < ends[0]) | (values.numbers > ends[1])


def _yes_no_as_digits(attribute: Attribute, texts: list[str]) -> dict[str, str]:
    """Match a column of nothing but 1 and 0 to yes and no, or the other way round."""
    if len(attribute.values) != 2 or len(texts) > 8:
        return {}
    words, digits = Attribute("", TICKED), Attribute("", ("1", "0"))
    for theirs, ours in ((digits, words), (words, digits)):
        own = [attribute.value_spelled(value) for value in ours.values]
        meanings: dict[str | None, str | None] = dict(zip(theirs.values, own, strict=True))
        found = {text: meanings.get(theirs.value_spelled(text)) for text in texts}
        if all(own) and all(found.values()) and not attribute.choices.bins:
            return {text: value for text, value in found.items() if value}
    return {}


def _match_cases(
    sheet: Sheet,
    rows: Ints | slice,
    attributes: tuple[Attribute, ...],
    options: Options,
    thresholds: Mapping[str, Floats],
) -> tuple[Cases, list[str]]:
    """Return the rows as answers, and a note for each column that has unseen values."""
    # A tick may have a column of its own, or stand in the list that it came from.
    names = [each.name if each.name in sheet.index else each.column for each in attributes]
    require_columns(sheet, [*dict.fromkeys(names)])
    size = len(sheet.numbers[rows])

    def match(index: int) -> tuple[Matched, list[str]]:
        attribute = attributes[index]
        its_thresholds = thresholds.get(attribute.name)
        values = ColumnCells(sheet, names[index], rows, options, attribute.scale, its_thresholds)
        matched = match_column(values, attribute, its_thresholds)
        return matched, list(_notes(values, attribute, matched))

    done = on_all_cores(match, range(len(names)), size)
    codes = np.stack([each.codes for each, _ in done]) if done else np.zeros((0, size), np.int8)
    cases = Cases(attributes, tuple(each.levels for each, _ in done), codes)
    return cases, [note for _, notes in done for note in notes]


def _notes(values: ColumnCells, attribute: Attribute, matched: Matched) -> Iterator[str]:
    def note(flags: Flags, noun: str, what: str, remedy: str = "") -> Iterator[str]:
        if cells := values.count(flags):
            yield f"{counted(cells, noun)} {what}. {values.cell(flags)} is the first.{remedy}"

    name, is_undeclared = attribute.name, attribute.is_open and not attribute.others_are_declared
    remedy = f" If it is a real value, add it to values, {in_profile(name)}."
    remedy = remedy if is_undeclared else ""
    yield from note(matched.is_unseen, "unseen value", f"of {name} taken as unknown", remedy)
    if is_undeclared:
        is_other = np.zeros(len(values.texts), bool)
        is_other[values.codes[matched.codes == len(attribute.values) - 1]] = True
        is_other &= ~values.flag({ANYTHING_ELSE})
        yield from note(is_other, "value", f"of {name} that no row names taken as {ANYTHING_ELSE}")
    if attribute.is_number:
        is_refused = _is_outside(values, attribute.range)
        yield from note(is_refused, "number", f"outside the range of {name} taken as unknown")
        if attribute.has_span:
            is_far = _is_outside(values, near_the_cases(attribute)) & ~is_refused
            yield from note(is_far, "number", "far from the tree's cases")
