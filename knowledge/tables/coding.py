"""Settles whether a column is a choice or a number, and codes its cells."""

import math
import re
from collections import Counter, defaultdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowledge.arrays import Flags, Ints, narrow_type
from knowledge.errors import InputError
from knowledge.model.attributes import Attribute
from knowledge.tables.cells import AS_A_CHOICE, CODE_NAME
from knowledge.tables.column import Values
from knowledge.tables.profile import Section
from knowledge.tables.table import MISSING
from knowledge.text import fold, listing
from knowledge.values.choices import Choices
from knowledge.values.marks import ANYTHING_ELSE, BLANK, DASHES, TICKS
from knowledge.values.notation import is_amount
from knowledge.values.numerals import write_number
from knowledge.values.spellings import spelling_keys
from knowledge.values.units import unit_in_heading

_MANY_NUMBERS = 10  # More different numbers than this are never codes among words.
_TICKS = {*TICKS, "y", "yes", "true"}
_CODE = re.compile(r"[A-Z\d][A-Z\d /.-]{0,11}|\d*[a-z]\d*")
_TROUBLE_NAME = re.compile(r"error|fault\b|warning|alarm|alert|allerg|complication|defect")


class Coded(NamedTuple):
    """A cell's code is its value's index among the sorted `levels`, or MISSING."""

    attribute: Attribute
    levels: NDArray[Any]
    codes: Ints


def code_attribute(values: Values, section: Section, outcomes: Ints, notes: list[str]) -> Coded:
    """`section` is what the profile says of the column."""
    if "values" in section:
        return _code_declared(values, section["values"])
    declared = section.get("type") or values.declared.kind
    if declared == "number" or (declared is None and _is_number(values)):
        return _code_number(values, section, notes)
    coded = code_choice(values, notes)
    is_blank = values.flag({""})
    is_ticked = len(coded.levels) == 1 and fold(coded.levels[0]) in _TICKS
    if is_ticked and is_blank.any() and not values.declared.choices:
        notes.append(f"{values.name} is ticked or blank, so a blank cell is a value; ? is missing.")
        [tick] = coded.attribute.values
        return _with_blanks(coded, is_blank[values.codes], {tick: "yes", BLANK: "no"})
    if _blank_means_none(values, coded, is_blank, outcomes):
        notes.append(f"A blank {values.name} is the answer none; ? is missing.")
        return _with_blanks(coded, is_blank[values.codes], {BLANK: "none"})
    return coded


def _code_number(values: Values, section: Section, notes: list[str]) -> Coded:
    unit_is_declared = bool(
        section.get("unit") or unit_in_heading(values.name) or values.declared.unit
    )
    values.require_clear_numbers(unit_is_declared=unit_is_declared)
    levels, codes = values.coded_numbers()
    if not len(levels):
        raise InputError(f"The column {values.name} holds no numbers.")
    if (strays := values.is_word).any():
        notes.append(f"{values.cell(strays)} is not a number; it and its like are missing.")
    span = (float(levels[0]), float(levels[-1]))
    if (limits := values.is_limit).any():
        notes.append(f"{values.cell(limits)} and its like count as just beyond their limit.")
        span = (round(span[0], 9), round(span[1], 9))
    attribute = Attribute(
        values.name,
        span=span,
        unit=values.unit,
        unit_is_declared=unit_is_declared,
        is_stored_as_fraction=values.declared.unit == "%",
        is_whole=bool((levels == levels.round()).all()),
    )
    return Coded(attribute, levels, codes)


def _code_declared(values: Values, declared: tuple[str, ...]) -> Coded:
    choices = Choices(declared, {})
    by_text = np.full(len(values.texts), MISSING, narrow_type(len(declared)))
    for index in np.flatnonzero(values.is_value).tolist():
        if value := choices.spelled(values.texts[index]):
            by_text[index] = declared.index(value)
        elif choices.is_open and values.is_filled[index]:
            by_text[index] = declared.index(ANYTHING_ELSE)
    if (strays := values.is_filled & (by_text == MISSING)).any():
        raise InputError(
            f"{values.cell(strays)} is not among the profile's values, {listing(declared)}."
        )
    attribute = Attribute(values.name, declared, others_are_declared=choices.is_open)
    return Coded(attribute, np.array(declared, object), by_text.take(values.codes))


def code_choice(values: Values, notes: list[str], *, is_outcome: bool = False) -> Coded:
    """Give the spellings of a value one code, and show the commonest of them."""
    are_codes = bool(len(values.distinct_numbers)) and not values.is_word.any()
    is_value = values.is_filled if are_codes and not is_outcome else values.is_value
    keys = _keys(values, is_value, are_codes and not values.declared.choices)
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for index, key in keys.items():
        spellings[key][values.texts[index]] += int(values.tallies[index])
    shown = {key: max(sorted(times), key=times.__getitem__) for key, times in spellings.items()}
    if merged := [listing([*times], "=") for times in spellings.values() if len(times) > 1]:
        notes.append(f"Merged spellings in {values.name}: {listing(merged, most=3)}.")
    gaps = {"na", "n/a", "nan", "null", *(() if "+" in shown.values() else DASHES)}
    if (marks := is_value & values.flag(gaps - values.literal)).any():
        mark = next(values.chosen(marks))
        notes.append(f"{mark} is a value of {values.name}; --missing {mark} makes it unknown.")
    order = {key: code for code, key in enumerate(sorted(shown))}
    by_text = np.full(len(values.texts), MISSING, narrow_type(len(order)))
    by_text[list(keys)] = [order[key] for key in keys.values()]
    levels = np.array([shown[key] for key in order], dtype=object)
    return Coded(Attribute(values.name, tuple(shown.values())), levels, by_text.take(values.codes))


def _keys(values: Values, is_value: Flags, are_numerals: bool) -> dict[int, str]:
    """Return a key for each text, by its index, that is the same for spellings of one value."""
    indexes = np.flatnonzero(is_value).tolist()
    tallies: Counter[str] = Counter()
    for index in indexes:
        tallies[values.texts[index]] += int(values.tallies[index])
    by_text = spelling_keys(tallies, {*values.declared.choices, *(values.options.literal or ())})
    keys = {}
    for index in indexes:
        text, number = values.texts[index], float(values.numbers[index])
        # 1.0 is 1. But 007 is not 7, and a float cannot tell long numerals apart.
        is_whole = are_numerals and number.is_integer() and not re.match(r"0\d|.{16}", text)
        keys[index] = write_number(number) if is_whole else by_text[text]
    return keys


def _blank_means_none(values: Values, coded: Coded, is_blank: Flags, outcomes: Ints) -> bool:
    """Whether a column names what went wrong, if anything did, as one of error codes does."""
    names_none = any(map(coded.attribute.vocabulary.get, ("none", "no", "0", "ok")))
    if values.declared.has_nulls or names_none:
        return False
    if values.tallies[is_blank].sum() < 0.1 * len(values.codes):
        return False
    are_codes = all(re.fullmatch(r"(?i)e(rr)?[- ]?\d+|0x[\da-f]+", each) for each in coded.levels)
    is_called_so = bool(_TROUBLE_NAME.search(fold(values.name)))
    return are_codes or is_called_so or _is_filled_for_a_reason(is_blank[values.codes], outcomes)


def _is_filled_for_a_reason(is_blank: Flags, outcomes: Ints) -> bool:
    """Whether most cells are blank, and the others' outcomes differ from theirs beyond chance."""
    share = 1 - float(is_blank.mean())
    if not 0 < share <= 0.5:
        return False
    cases = np.maximum(np.bincount(outcomes), 1)
    filled = np.bincount(outcomes[~is_blank], minlength=len(cases))
    chi_squared = ((filled - share * cases) ** 2 / (share * (1 - share) * cases)).sum()
    freedom = len(cases) - 1
    return bool(chi_squared > freedom + 7 * math.sqrt(2 * freedom))  # about one chance in 1,000


def _with_blanks(coded: Coded, is_blank: Flags, labels: dict[str, str]) -> Coded:
    attribute = Attribute(coded.attribute.name, (*coded.attribute.values, BLANK), labels=labels)
    codes = np.where(is_blank, len(coded.levels), coded.codes).astype(
        narrow_type(len(coded.levels))
    )
    return Coded(attribute, np.append(coded.levels, np.array([BLANK], object)), codes)


def _is_number(values: Values) -> bool:
    numbers = values.distinct_numbers
    are_digits = len(numbers) <= 5 and np.isin(numbers, range(10)).all()
    strays = values.is_word
    is_mistyped = any(re.match(r"\d|.\d", text) for text in values.chosen(strays, 1))
    are_few = len(numbers) + is_mistyped <= 2 or are_digits
    if are_few or _are_labels(values) or _are_among_codes(values):
        return False
    if not strays.any():
        return True
    stray_cells = values.tallies[strays].sum()
    share = stray_cells / values.tallies[values.is_value | strays].sum()
    is_lone_slip = share < 0.05 or stray_cells == 1
    words = sum(not is_amount(text) for text in values.chosen(strays))
    is_too_many = len(numbers) > max(_MANY_NUMBERS, words)
    if is_too_many or is_lone_slip:
        values.require_clear_numbers(unit_is_declared=True)
        raise InputError(
            f"{values.cell(strays)} is not a number, as the rest of its column is. Correct it, or "
            f"give --missing with that word. {AS_A_CHOICE}"
        )
    return False


def _are_labels(values: Values) -> bool:
    """Whether the numerals are labels, as 007 and 042 are. Padding to two digits proves nothing."""
    if CODE_NAME.fullmatch(fold(values.name)):
        return True
    if not any(re.fullmatch(r"0\d\d+", text) for text in values.chosen(values.is_value, 200)):
        return False
    # Measurements are padded too, and fill their range. Postcodes are scattered, and come back.
    numbers, cases = values.distinct_numbers, values.tallies[values.is_filled].sum()
    are_scattered = len(numbers) < 0.05 * (numbers[-1] - numbers[0])
    return len(numbers) <= _MANY_NUMBERS or (are_scattered and cases >= 3 * len(numbers))


def _are_among_codes(values: Values) -> bool:
    """Whether whole numbers are mixed with codes of their own kind, such as D or 12a."""
    numbers, codes = values.distinct_numbers, int(values.is_word.sum())
    if values.tallies[values.is_word].sum() < 2 or (numbers % 1).any():
        return False
    if not all(map(_CODE.fullmatch, values.chosen(values.is_word))):
        return False
    # A mark such as NK among ages is one code among many numbers.
    are_few = len(numbers) <= 2 * _MANY_NUMBERS or codes >= max(3, len(numbers) / 10)
    return are_few and (codes > 1 or values.tallies[values.is_filled].sum() >= 3 * len(numbers))
