"""Settles whether a column is a choice or a number, and codes its cells."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowledge.arrays import Flags, Ints, narrow_type
from knowledge.errors import InputError
from knowledge.model.attributes import Attribute
from knowledge.tables.column import ColumnCells
from knowledge.tables.dependence import differ_beyond_chance
from knowledge.tables.profile import Section, in_profile
from knowledge.tables.table import MISSING
from knowledge.text import fold, listing
from knowledge.values.choices import Choices
from knowledge.values.marks import ANYTHING_ELSE, BLANK, DASHES, TICKS, YES
from knowledge.values.notation import is_amount
from knowledge.values.numerals import write_number
from knowledge.values.spellings import commonest_spellings, spelling_keys
from knowledge.values.units import unit_in_heading

PADDED = re.compile(r"0\d\d+")  # as 007 is. Padding to two digits proves nothing.

_MANY_NUMBERS = 10  # More different numbers than this are never codes among words.
_TICKS = {*TICKS, *YES} - {"t"}  # Alone, T may be a size.
_CODE_NAME = re.compile(r"(.*[\W_])?(code|version)|error")
_CODE = re.compile(r"[A-Z\d][A-Z\d /.-]{0,11}|\d*[a-z]\d*")
_TROUBLE_NAME = re.compile(r"error|fault\b|warning|alarm|alert|allerg|complication|defect")


class Coded(NamedTuple):
    """A cell's code is its value's index among the sorted `levels`, or MISSING."""

    attribute: Attribute
    levels: NDArray[Any]
    codes: Ints


def are_codes(name: str, numbers: Collection[float], *, has_slip: bool) -> bool:
    """Whether a column's different numbers only name things, as the 1, 2 and 3 of a grade do.

    `has_slip` says that a further text, such as 4O, may be meant for one more number.
    """
    are_digits = len(numbers) <= 5 and {*numbers} <= {*range(10)}
    return len(numbers) + has_slip <= 2 or are_digits or bool(_CODE_NAME.fullmatch(fold(name)))


def has_declared_unit(name: str, section: Section) -> bool:
    return bool(section.get("unit") or unit_in_heading(name))


def code_attribute(cells: ColumnCells, section: Section, outcomes: Ints) -> Coded:
    """`section` is what the profile says of the column."""
    if "values" in section:
        return _code_declared(cells, section["values"])
    declared = section.get("type") or cells.declared.kind
    if declared == "number" or (declared is None and _is_number(cells)):
        return _code_number(cells, section)
    coded = code_choice(cells)
    is_blank = cells.flag({""})
    is_ticked = len(coded.levels) == 1 and fold(coded.levels[0]) in _TICKS
    if is_ticked and is_blank.any() and not cells.declared.choices:
        note = f"{cells.name} is ticked or blank, so a blank cell is a value; ? is missing."
        labels = {coded.levels[0]: "yes", BLANK: "no"}
    elif _blank_means_none(cells, coded, is_blank, outcomes):
        note, labels = f"A blank {cells.name} is the answer none; ? is missing.", {BLANK: "none"}
    else:
        return coded
    cells.notes.append(note)
    attribute = Attribute(cells.name, (*coded.attribute.values, BLANK), labels=labels)
    levels = np.array([*coded.levels, BLANK], object)
    codes = coded.codes.astype(narrow_type(len(coded.levels)))
    codes[is_blank[cells.codes]] = len(coded.levels)
    return Coded(attribute, levels, codes)


def _code_number(cells: ColumnCells, section: Section) -> Coded:
    unit_is_declared = has_declared_unit(cells.name, section) or bool(cells.declared.unit)
    cells.require_clear_numbers(unit_is_declared=unit_is_declared)
    levels, codes = cells.coded_numbers()
    if not len(levels):
        raise InputError(f"The column {cells.name} holds no numbers.")
    if (strays := cells.is_word).any():
        cells.notes.append(f"{cells.cell(strays)} is not a number; such cells are read as missing.")
    span = (float(levels[0]), float(levels[-1]))
    if (limits := cells.is_limit).any():
        cells.notes.append(
            f"{cells.cell(limits)} and others like it count as just beyond their limit."
        )
        span = (round(span[0], 9), round(span[1], 9))
    attribute = Attribute(
        cells.name,
        span=span,
        unit=cells.unit,
        unit_is_declared=unit_is_declared,
        is_stored_as_fraction=cells.declared.unit == "%",
        is_whole=bool((levels == levels.round()).all()),
    )
    return Coded(attribute, levels, codes)


def _code_declared(cells: ColumnCells, declared: tuple[str, ...]) -> Coded:
    choices = Choices(declared, {})
    by_text = np.full(len(cells.texts), MISSING, narrow_type(len(declared)))
    for index in np.flatnonzero(cells.is_value).tolist():
        if value := choices.spelled(cells.texts[index]):
            by_text[index] = declared.index(value)
        elif choices.is_open and cells.is_filled[index]:
            by_text[index] = declared.index(ANYTHING_ELSE)
    if (strays := cells.is_filled & (by_text == MISSING)).any():
        raise InputError(
            f"{cells.cell(strays)} is not among the profile's values, {listing(declared)}."
        )
    attribute = Attribute(cells.name, declared, others_are_declared=choices.is_open)
    return Coded(attribute, np.array(declared, object), by_text.take(cells.codes))


def code_choice(cells: ColumnCells, *, is_outcome: bool = False) -> Coded:
    """Give the spellings of a value one code, and show the commonest of them."""
    is_value = cells.is_filled if cells.are_numerals and not is_outcome else cells.is_value
    texts = {index: cells.texts[index] for index in np.flatnonzero(is_value).tolist()}
    tallies = Counter(dict.fromkeys(sorted(texts.values()), 0))  # so that row order breaks no tie
    for index, text in texts.items():
        tallies[text] += int(cells.tallies[index])
    keys = spelling_keys(tallies, {*cells.declared.choices, *(cells.options.literal or ())})
    for index, text in texts.items() if cells.are_numerals and not cells.declared.choices else ():
        # 1.0 is 1. But 007 is not 7, and a float cannot tell long numerals apart.
        if cells.numbers[index].is_integer() and not re.match(r"0\d|.{16}", text):
            keys[text] = write_number(cells.numbers[index])
    shown, spellings = commonest_spellings(tallies, keys), defaultdict[str, list[str]](list)
    for text in dict.fromkeys(texts.values()):
        spellings[shown[text]].append(text)

    if merged := [listing(each, "=") for each in spellings.values() if len(each) > 1]:
        cells.notes.append(f"Merged spellings in {cells.name}: {listing(merged, most=3)}.")
    like_missing = {"na", "n/a", "nan", "null", *(() if "+" in spellings else DASHES)}
    for mark in cells.chosen(is_value & cells.flag(like_missing - cells.literal), 1):
        cells.notes.append(f"{mark} is a value of {cells.name}; --missing {mark} makes it unknown.")
    code_of = {value: code for code, value in enumerate(sorted(spellings, key=keys.__getitem__))}
    by_text = np.full(len(cells.texts), MISSING, narrow_type(len(code_of)))
    by_text[list(texts)] = [code_of[shown[text]] for text in texts.values()]
    levels = np.array([*code_of], dtype=object)
    return Coded(Attribute(cells.name, tuple(spellings)), levels, by_text.take(cells.codes))


def _blank_means_none(cells: ColumnCells, coded: Coded, is_blank: Flags, outcomes: Ints) -> bool:
    """Whether a column names what went wrong, if anything did, as one of error codes does."""
    names_none = any(map(coded.attribute.vocabulary.get, ("none", "no", "0", "ok")))
    share = cells.count(is_blank) / len(cells.codes)
    if cells.declared.has_nulls or names_none or share < 0.1:
        return False
    are_errors = all(re.fullmatch(r"(?i)e(rr)?[- ]?\d+|0x[\da-f]+", each) for each in coded.levels)
    if are_errors or _TROUBLE_NAME.search(cells.heading):
        return True
    # Seven deviations are about one chance in 1,000.
    return 0.5 <= share < 1 and differ_beyond_chance(is_blank[cells.codes], outcomes, deviations=7)


def as_a_choice(name: str) -> str:
    return f'If its column is a choice, write type = "choice" {in_profile(name)}.'


def _is_number(cells: ColumnCells) -> bool:
    numbers, strays = cells.distinct_numbers, cells.is_word
    has_slip = any(re.match(r"\d|.\d", text) for text in cells.chosen(strays, 1))
    if are_codes(cells.name, numbers, has_slip=has_slip) or _are_padded_codes(cells):
        return False
    if not strays.any():
        return True
    are_rare = cells.count(strays) == 1 or cells.count(strays) < 0.05 * cells.count(cells.is_value)
    words = sum(not is_amount(text) for text in cells.chosen(strays))
    if (are_rare or len(numbers) > max(_MANY_NUMBERS, words)) and not _are_among_codes(cells):
        cells.require_clear_numbers(unit_is_declared=True)
        raise InputError(
            f"{cells.cell(strays)} is not a number, but the rest of its column is. Correct it, or "
            f"give --missing with that word. {as_a_choice(cells.name)}"
        )
    return False


def _are_padded_codes(cells: ColumnCells) -> bool:
    """Whether the numerals are codes such as 007 and 042."""
    if not any(map(PADDED.fullmatch, cells.chosen(cells.is_value, 200))):
        return False
    # Measurements may be padded too. Postcodes differ in being scattered, and in repeating.
    numbers, cases = cells.distinct_numbers, cells.count(cells.is_filled)
    are_scattered = len(numbers) < 0.05 * (numbers[-1] - numbers[0])
    return len(numbers) <= _MANY_NUMBERS or (are_scattered and cases >= 3 * len(numbers))


def _are_among_codes(cells: ColumnCells) -> bool:
    """Whether whole numbers are mixed with codes of their own kind, such as D or 12a."""
    numbers, codes = cells.distinct_numbers, int(cells.is_word.sum())
    if cells.count(cells.is_word) < 2 or (numbers % 1).any():
        return False
    if not all(map(_CODE.fullmatch, cells.chosen(cells.is_word))):
        return False
    # A mark such as NK among ages is one code among many numbers.
    are_few = len(numbers) <= 2 * _MANY_NUMBERS or codes >= max(3, len(numbers) / 10)
    return are_few and (codes > 1 or cells.count(cells.is_filled) >= 3 * len(numbers))
