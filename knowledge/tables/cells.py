"""Reads a column of rules or of a key, whose cells are conditions: `>= 38`, `red or amber`."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from knowledge.errors import CellError
from knowledge.model.attributes import Attribute
from knowledge.tables.coding import PADDED, are_codes, as_a_choice
from knowledge.text import fold, listing
from knowledge.values import conditions, dates
from knowledge.values.choices import Choices
from knowledge.values.conditions import EVERY_NUMBER, Condition, OneOf, any_overlap
from knowledge.values.lists import Listed, negation_in, numbers_in, words_listed
from knowledge.values.marks import ANYTHING_ELSE, BLANK, CROSSES, NO, OTHER, TICKS, YES
from knowledge.values.notation import bounds_in, looks_like_a_comparison
from knowledge.values.numerals import POINT, write_number
from knowledge.values.scale import Scale, column_unit, refuse_bare_numbers
from knowledge.values.spellings import commonest_spellings, spelling_keys

# "not breathing" and "not sure" name a state, where "not red" names all the other colours.
_STATE = re.compile(r"(?i)(?:\w{3,}(?:ing|ed)|sure|known|applicable|present|done|at all|yet)\b.*")
NOT_COMPARED = (
    "is a date, and dates are not compared. Ask for an age or a number of days instead, or leave "
    "the column out with --ignore. If a spreadsheet made it of a range, write that as 3 to 6."
)


Conditions = dict[str, Condition]  # by the text of a cell
Meanings = dict[str, list[str]]  # the values that each word stands for


class ColumnSettings(NamedTuple):
    """How a column is to be read, beyond what its cells say."""

    name: str
    decimal: str
    literal: set[str]  # folded texts that are one value, whatever they look like
    has_others: bool  # Some rule takes any value here, named or not.
    unit_is_declared: bool
    type: str | None  # These three are from the profile.
    unit: str
    values: tuple[str, ...]


def read_conditions(cells: Counter[str], column: ColumnSettings) -> tuple[Attribute, Conditions]:
    """`cells` holds each text that is a condition, with the number of rows that have it."""
    if column.type != "choice" and not column.values:
        if numbers := _as_numbers(cells, column):
            return numbers
        _refuse_overlapping_times(cells)
    return _as_choices(cells, column)


def _as_numbers(cells: Counter[str], column: ColumnSettings) -> tuple[Attribute, Conditions] | None:
    """Return None if the column is a choice."""
    own_name = re.compile(rf"(?i)^{re.escape(column.name)} ?(?=[<>≤≥=])")  # as in `BMI < 18.5`
    texts = [text for text in cells if fold(text) not in {*column.literal, *OTHER}]
    listed = {text: numbers_in(own_name.sub("", text), column.decimal) for text in texts}
    parts = _tally_parts(listed, cells)
    scale = Scale(column_unit(column.name, parts, column.unit), column.decimal)
    found = {text: each for text in texts if (each := scale.condition(listed[text]))}
    words = [text for text in cells if text not in found and fold(text) not in OTHER]
    _refuse_unreadable(word for word in words if word in listed)

    intervals = {part for each in found.values() for part in conditions.intervals_of(each)}
    has_ranges = not all(part.is_point for part in intervals)
    with_digits = [word for word in words if re.search(r"\d", word)]
    numbers = {part.low for part in intervals}
    if not (column.type or has_ranges) and _are_codes(column.name, parts, numbers, with_digits):
        return None
    if words:
        is_one_slip = sum(map(cells.__getitem__, words)) == 1 and fold(words[0]) != "none"
        has_comparisons = any(math.isinf(end) for each in intervals for end in each)
        is_like_a_range = bool(re.search(r"[-–+]", "".join(with_digits)))
        is_outnumbered = len(words) < len(found) or has_comparisons or is_like_a_range
        are_slips = is_outnumbered and (is_one_slip or (has_ranges and with_digits))
        if column.type or are_slips or (has_ranges and any_overlap(found.values())):
            problem = "is not a number, a comparison or a range, but the rest of its column is."
            problem += " Write it like 5 kg, >= 38 or 18-65."
            raise CellError([*with_digits, *words][0], f"{problem} {as_a_choice(column.name)}")
        return None

    if not column.unit_is_declared:
        refuse_bare_numbers(parts)
    others = conditions.other_numbers(conditions.either(found.values()))
    attribute = Attribute(
        column.name,
        span=EVERY_NUMBER,
        unit=scale.unit,
        unit_is_declared=column.unit_is_declared,
        seams=scale.seams(parts),
    )
    return attribute, {text: found.get(text, others) for text in cells}


def _tally_parts(listed: Mapping[str, Listed], cells: Counter[str]) -> Counter[str]:
    """Count the rows that name each alternative."""
    return Counter(part for text, each in listed.items() for part in each.parts * cells[text])


def _refuse_unreadable(words: Iterable[str]) -> None:
    """A date, or a comparison that cannot be read, must not be taken for a word."""
    for word in words:
        if dates.holds_a_date(word):
            raise CellError(word, NOT_COMPARED)
        if looks_like_a_comparison(word) and not (word[0] in "<>" and dates.has_a_time(word)):
            raise CellError(
                word,
                "is not a comparison that can be read. Compare with a plain number, as in >= 38. "
                "A formula needs a column of its own.",
            )


def _are_codes(name: str, texts: Iterable[str], numbers: set[float], slips: list[str]) -> bool:
    bounds = [bound for text in texts for bound in bounds_in(text)]
    if numbers and any(bound.unit and not bound.has_stuck_letter for bound in bounds):
        return False  # 5 mm is a measurement, where 4G is a code.
    are_padded = any(PADDED.fullmatch(bound.numeral) for bound in bounds)
    return are_padded or are_codes(name, numbers, has_slip=bool(slips))


def _refuse_overlapping_times(cells: Iterable[str]) -> None:
    """Stretches of time are choices, which will not do where one moment lies in two of them."""
    earlier: list[Condition] = []
    for text in cells:
        minutes = dates.with_times_as_numbers(text)
        if minutes != text and (found := Scale().condition(numbers_in(minutes, POINT))):
            earlier.append(found)
            if len(earlier) <= 100 and any_overlap(earlier):
                raise CellError(
                    text,
                    "overlaps another cell, and times are not compared. Write them as numbers, "
                    "such as 8 to 17.5 for hours, or as stretches that do not overlap.",
                )


def _as_choices(cells: Counter[str], column: ColumnSettings) -> tuple[Attribute, Conditions]:
    listed = _read_words(cells, column)
    tallies = _tally_parts(listed, cells)
    is_open = column.has_others or any(each.is_negated for each in listed.values())
    if column.values:
        attribute, meanings = _declared_choices(column.name, listed, column.values)
    elif _are_yes_and_no(tallies):
        attribute, meanings = _yes_and_no(column.name, tallies, is_open)
    else:
        attribute, meanings = _choices(column.name, tallies, is_open)
    found: Conditions = {}
    for text, (words, is_negated) in listed.items():
        named = OneOf(tuple(dict.fromkeys(value for word in words for value in meanings[word])))
        found[text] = attribute.other_than(named) if is_negated else named
    return attribute, found


def _declared_choices(
    name: str, listed: Mapping[str, Listed], values: tuple[str, ...]
) -> tuple[Attribute, Meanings]:
    choices, meanings, others = Choices(values, {}), Meanings(), []
    words_for_other = {*OTHER} - {fold(value) for value in values if value != ANYTHING_ELSE}
    for text, each in listed.items():
        for word in each.parts:
            if fold(word) in words_for_other:
                others.append(word)
            elif (value := choices.spelled(word)) and value != ANYTHING_ELSE:
                meanings[word] = [value]
            else:
                raise CellError(text, f"is not among the profile's values, {listing(values)}.")
    unnamed = [value for value in values if [value] not in meanings.values()]
    attribute = Attribute(name, values, others_are_declared=choices.is_open)
    return attribute, meanings | dict.fromkeys(others, unnamed)


def _choices(name: str, tallies: Counter[str], is_open: bool) -> tuple[Attribute, Meanings]:
    keys = spelling_keys(tallies)
    others = [word for word in keys if fold(word) in OTHER]
    named = [word for word in keys if word not in others]
    is_calendar = len(named) > 1 and all(map(dates.day_or_month, named))
    days = {}
    for word in named:
        if re.fullmatch(r"(0|-?[1-9]\d{0,14})(\.0+)?", word):  # 1.0 is 1.
            keys[word] = write_number(float(word))
        elif (day := dates.day_or_month(word)) and (is_calendar or day in tallies):
            days[word] = day
    shown = commonest_spellings(tallies, keys | dict.fromkeys(others, ANYTHING_ELSE)) | days
    values = [*dict.fromkeys(shown[word] for word in named + others)]
    different = {*(keys | days).values()}
    is_a_pair = len(different) == 2 and any(f"not {key}" in different for key in different)
    if is_open and not (others or is_a_pair):  # "blank" and "not blank" leave nothing else.
        for cycle in (dates.DAYS, dates.MONTHS):
            if is_calendar and {*values} <= {*cycle}:
                values += [day for day in cycle if day not in values]
        values.append(ANYTHING_ELSE)
    return Attribute(name, tuple(values)), {word: [value] for word, value in shown.items()}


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
    spellings = commonest_spellings(tallies, {word: _yes_or_no(word) for word in tallies})
    shown = {_yes_or_no(word): word for word in spellings.values()}
    meanings = {word: [value] for word, value in spellings.items()}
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


def _read_words(cells: Mapping[str, int], column: ColumnSettings) -> dict[str, Listed]:
    """Return the words that each cell lists."""
    whole = {*column.literal, *map(fold, column.values)}
    named = Counter(
        part.strip() for text in cells for part in {*re.split(r"[,;/|]| or ", fold(text))}
    )

    def is_a_value(word: str) -> bool:
        is_plain_word = word.isalpha() and not word.isupper() and len(word) > 2
        return word in cells or (is_plain_word and named[fold(word)] > 1)

    def alternatives(text: str) -> list[str]:
        if fold(text) in whole:
            return [text]
        words = numbers_in(text, column.decimal).parts or words_listed(text, is_a_value)
        return [name for word in words for name in dates.days_or_months(word) or [word]]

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
