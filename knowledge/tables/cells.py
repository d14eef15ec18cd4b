"""Reads a column of rules or of a key, whose cells are conditions: `>= 38`, `red or amber`."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

from knowledge.errors import CellError
from knowledge.model.attributes import Attribute
from knowledge.text import fold, listing
from knowledge.values.choices import Choices
from knowledge.values.conditions import (
    EVERY_NUMBER,
    Condition,
    OneOf,
    either,
    intervals_of,
    other_numbers,
    overlap,
)
from knowledge.values.dates import (
    DAYS,
    MONTHS,
    day_or_month,
    days_or_months,
    has_a_time,
    holds_a_date,
    with_times_as_numbers,
)
from knowledge.values.lists import Listed, negation_in, numbers_in, words_listed
from knowledge.values.marks import ANYTHING_ELSE, BLANK, CROSSES, NO, OTHER, TICKS, YES
from knowledge.values.notation import bounds_in, looks_like_a_comparison
from knowledge.values.numerals import POINT, write_number
from knowledge.values.scale import Scale, column_unit, refuse_bare_numbers
from knowledge.values.spellings import spelling_keys
from knowledge.values.units import unit_in_heading

# "not breathing" and "not sure" name a state, where "not red" names all the other colours.
_STATE = re.compile(r"(?i)(?:\w{3,}(?:ing|ed)|sure|known|applicable|present|done|at all|yet)\b.*")
CODE_NAME = re.compile(r"(.*[\W_])?(code|version)|error")
AS_A_CHOICE = 'If its column is a choice, set type = "choice" in the profile.'
NOT_COMPARED = (
    "is a date, and dates are not compared. Ask for an age or a number of days instead, or leave "
    "the column out with --ignore. If a spreadsheet made it of a range, write that as 3 to 6."
)


class ConditionColumn(NamedTuple):
    attribute: Attribute
    conditions: dict[str, Condition]  # by the text of a cell


class Reading(NamedTuple):
    """How a column is to be read, beyond what its cells say."""

    decimal: str
    literal: set[str]  # folded texts that are one value, whatever they look like
    has_others: bool  # Some rule takes any value here, named or not.
    type: str | None  # These three are from the profile.
    unit: str
    values: tuple[str, ...]


def read_conditions(name: str, cells: Mapping[str, int], reading: Reading) -> ConditionColumn:
    """`cells` holds each text that is a condition, with the number of rows that have it."""
    if reading.type != "choice" and not reading.values:
        if column := _number_column(name, cells, reading):
            return column
        _refuse_overlapping_times(cells)
    return _choice_column(name, cells, reading)


def any_overlap(conditions: Iterable[Condition]) -> bool:
    """Bins such as 0-5 and 5-10 share only an end. People mean no overlap by that."""
    parts = sorted({part for each in conditions for part in intervals_of(each)})
    return any(
        overlap(first, second) and (first.is_point or first.bounds()[-1][1] != second.low)
        for first, second in pairwise(parts)
    )


def _number_column(name: str, cells: Mapping[str, int], reading: Reading) -> ConditionColumn | None:
    """Return None if the column is a choice."""
    own_name = re.compile(rf"(?i)^{re.escape(name)} ?(?=[<>≤≥=])")  # as in `BMI < 18.5`
    texts = [text for text in cells if fold(text) not in {*reading.literal, *OTHER}]
    listed = {text: numbers_in(own_name.sub("", text), reading.decimal) for text in texts}
    parts = Counter(part for text in texts for part in listed[text].parts * cells[text])
    scale = Scale(column_unit(name, parts, reading.unit), reading.decimal)
    found = {text: scale.condition(listed[text]) for text in texts}
    conditions = {text: each for text, each in found.items() if each}
    words = [text for text in cells if text not in conditions and fold(text) not in OTHER]

    for word in (word for word in words if word in found):
        if holds_a_date(word):
            raise CellError(word, NOT_COMPARED)
        if looks_like_a_comparison(word) and not (word[0] in "<>" and has_a_time(word)):
            remedy = (
                "Compare with a plain number, as in >= 38. A formula needs a column of its own."
            )
            raise CellError(word, f"is not a comparison that can be read. {remedy}")
    intervals = {part for each in conditions.values() for part in intervals_of(each)}
    has_ranges = not all(part.is_point for part in intervals)
    with_digits = [word for word in words if re.search(r"\d", word)]
    numbers = {part.low for part in intervals}
    if not (reading.type or has_ranges) and _are_codes(name, parts, numbers, len(with_digits)):
        return None
    if words:
        is_one_slip = sum(map(cells.__getitem__, words)) == 1 and fold(words[0]) != "none"
        has_comparisons = any(math.isinf(end) for each in intervals for end in each)
        is_like_a_range = bool(re.search(r"[-–+]", "".join(with_digits)))
        is_outnumbered = len(words) < len(conditions) or has_comparisons or is_like_a_range
        are_slips = is_outnumbered and (is_one_slip or (has_ranges and with_digits))
        if reading.type or are_slips or (has_ranges and any_overlap(conditions.values())):
            problem = "is not a number, a comparison or a range, as the rest of its column is."
            problem += " Write it like 5 kg, >= 38 or 18-65."
            raise CellError([*with_digits, *words][0], f"{problem} {AS_A_CHOICE}")
        return None

    unit_is_declared = bool(reading.unit or unit_in_heading(name))
    if not unit_is_declared:
        refuse_bare_numbers(parts)
    others = other_numbers(either(conditions.values()))
    attribute = Attribute(
        name,
        span=EVERY_NUMBER,
        unit=scale.unit,
        unit_is_declared=unit_is_declared,
        seams=scale.seams(parts),
    )
    return ConditionColumn(attribute, {text: conditions.get(text, others) for text in cells})


def _are_codes(name: str, texts: Iterable[str], numbers: set[float], mistyped: int) -> bool:
    """Whether a column's single numbers only name things, as the 1, 2 and 3 of a grade do."""
    bounds = [bound for text in texts for bound in bounds_in(text)]
    if numbers and any(bound.unit and not bound.has_stuck_letter for bound in bounds):
        return False  # 5 mm is a measurement, where 4G is a code.
    are_few = len(numbers) + min(mistyped, 1) <= 2 or (
        len(numbers) <= 5 and numbers <= {*range(10)}
    )
    are_padded = any(re.fullmatch(r"0\d\d+", bound.numeral) for bound in bounds)
    return are_few or are_padded or bool(CODE_NAME.fullmatch(fold(name)))


def _refuse_overlapping_times(cells: Iterable[str]) -> None:
    """Stretches of time are choices, which will not do where one moment lies in two of them."""
    earlier: list[Condition] = []
    for text in cells:
        minutes = with_times_as_numbers(text)
        if minutes != text and (found := Scale().condition(numbers_in(minutes, POINT))):
            earlier.append(found)
            if len(earlier) <= 100 and any_overlap(earlier):
                raise CellError(
                    text,
                    "overlaps another cell, and times are not compared. Write them as numbers, "
                    "such as 8 to 17.5 for hours, or as stretches that do not overlap.",
                )


def _choice_column(name: str, cells: Mapping[str, int], reading: Reading) -> ConditionColumn:
    listed = _read_words(cells, reading)
    tallies = Counter(word for text, each in listed.items() for word in each.parts * cells[text])
    is_open = reading.has_others or any(each.is_negated for each in listed.values())
    if reading.values:
        attribute, meanings = _declared_choices(name, listed, reading.values)
    elif _are_yes_and_no(tallies):
        attribute, meanings = _yes_and_no(name, tallies, is_open)
    else:
        attribute, meanings = _choices(name, tallies, is_open)
    conditions: dict[str, Condition] = {}
    for text, (words, is_negated) in listed.items():
        named = OneOf(tuple(dict.fromkeys(value for word in words for value in meanings[word])))
        conditions[text] = attribute.other_than(named) if is_negated else named
    return ConditionColumn(attribute, conditions)


Meanings = dict[str, list[str]]  # the values that each word stands for


def _declared_choices(
    name: str, listed: Mapping[str, Listed], values: tuple[str, ...]
) -> tuple[Attribute, Meanings]:
    choices, meanings, others = Choices(values, {}), Meanings(), []
    for text, each in listed.items():
        for word in each.parts:
            if fold(word) in OTHER and fold(word) not in map(
                fold, values[: -1 if choices.is_open else None]
            ):
                others.append(word)
            elif (value := choices.spelled(word)) and value != ANYTHING_ELSE:
                meanings[word] = [value]
            else:
                raise CellError(text, f"is not among the profile's values, {listing(values)}.")
    unnamed = [value for value in values if [value] not in meanings.values()]
    attribute = Attribute(name, values, others_are_declared=choices.is_open)
    return attribute, meanings | dict.fromkeys(others, unnamed)


def _choices(name: str, tallies: Counter[str], is_open: bool) -> tuple[Attribute, Meanings]:
    keys = spelling_keys(tallies, ())
    named = [word for word in tallies if fold(word) not in OTHER]
    is_calendar = len(named) > 1 and all(map(day_or_month, named))
    for word in keys:
        if fold(word) in OTHER:
            keys[word] = ANYTHING_ELSE
        elif re.fullmatch(r"(0|-?[1-9]\d{0,14})(\.0+)?", word):
            keys[word] = write_number(float(word))
        elif (day := day_or_month(word)) and (is_calendar or day in tallies):
            keys[word] = day
    shown = _commonest_spellings(tallies, keys)
    shown |= {key: key for key in shown if key in DAYS + MONTHS}
    values = [value for key, value in shown.items() if key != ANYTHING_ELSE]
    is_a_pair = len(shown) == 2 and any(f"not {key}" in shown for key in shown)
    if ANYTHING_ELSE in shown:
        values.append(shown[ANYTHING_ELSE])
    elif is_open and not is_a_pair:  # "blank" and "not blank" leave nothing else.
        cycle = next((each for each in (DAYS, MONTHS) if is_calendar and {*values} <= {*each}), ())
        values += [*(day for day in cycle if day not in values), ANYTHING_ELSE]
    return Attribute(name, tuple(values)), {word: [shown[key]] for word, key in keys.items()}


def _commonest_spellings(tallies: Counter[str], keys: Mapping[str, str]) -> dict[str, str]:
    spellings: defaultdict[str, list[str]] = defaultdict(list)
    for word, key in keys.items():
        spellings[key].append(word)
    return {key: max(words, key=tallies.__getitem__) for key, words in spellings.items()}


def _are_yes_and_no(tallies: Iterable[str]) -> bool:
    """Alone, F may be female and T a size. X and Y are two values, though both can mean yes."""
    words = set(map(fold, tallies))
    letters = [_yes_or_no(word) for word in words if len(word) == 1 and word.isalpha()]
    is_plain = words not in ({"f"}, {"t"}) and len(letters) == len(set(letters))
    return is_plain and words <= {*YES, *NO, *TICKS, *CROSSES}


def _yes_or_no(word: str) -> str:
    return "yes" if fold(word) in (*YES, *TICKS) else "no"


def _yes_and_no(name: str, tallies: Counter[str], is_open: bool) -> tuple[Attribute, Meanings]:
    """Supply the answer that the column does not name, in the style of the one that it does."""
    shown = _commonest_spellings(tallies, {word: _yes_or_no(word) for word in tallies})
    meanings = {word: [shown[_yes_or_no(word)]] for word in tallies}
    if fold(shown.get("yes", "")) in TICKS:
        tick, untick = shown["yes"], shown.get("no", BLANK)
        return Attribute(name, (tick, untick), labels={tick: "yes", untick: "no"}), meanings
    values = list(shown.values())
    if len(values) == 1:
        [word] = values
        opposite = dict(zip((*YES, *NO), (*NO, *YES), strict=True)).get(fold(word), "yes")
        opposite = opposite.upper() if word.isupper() else opposite
        opposite = opposite.title() if word.istitle() else opposite
        values = [word, opposite] if "yes" in shown else [opposite, word]
    return Attribute(name, tuple(values), takes_others=is_open), meanings


def _read_words(cells: Mapping[str, int], reading: Reading) -> dict[str, Listed]:
    """Return the words that each cell lists."""
    whole = {*reading.literal, *map(fold, reading.values)}
    named = Counter(
        part.strip() for text in cells for part in {*re.split(r"[,;/|]| or ", fold(text))}
    )

    def is_a_value(word: str) -> bool:
        return word in cells or (
            word.isalpha() and not word.isupper() and len(word) > 2 and named[fold(word)] > 1
        )

    def alternatives(text: str) -> list[str]:
        if fold(text) in whole:
            return [text]
        words = numbers_in(text, reading.decimal).parts or words_listed(text, is_a_value)
        return [name for word in words for name in days_or_months(word) or [word]]

    listed = {}
    for text in cells:
        operand, is_negated, is_plain = negation_in(text)
        words = alternatives(operand)
        is_a_value_itself = is_plain and len(words) == 1 and _names_a_state(text, operand, cells)
        is_whole = fold(text) in whole or is_a_value_itself
        listed[text] = Listed([text]) if is_whole else Listed(words, is_negated)
    return listed


def _names_a_state(text: str, operand: str, cells: Mapping[str, int]) -> bool:
    """Whether `not X` is a value, as it is in a column of only `drinking` and `not drinking`."""
    others = set(map(fold, cells)) - {fold(text)}
    if others == {fold(operand)}:
        return True
    if not (others and _STATE.fullmatch(operand)):
        return False
    if any(re.search(rf"\b{re.escape(fold(operand))}\b", other) for other in others):
        remedy = f'Write not("{operand}"), or give --literal "{text}".'
        raise CellError(text, f"could be a value, or anything but {operand}. {remedy}")
    return True
