"""Reads a column of rules or of a key, whose cells are conditions: `>= 38`, `red or amber`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

from knowledge.errors import InputError
from knowledge.model.attributes import ANYTHING_ELSE, BLANK, Attribute
from knowledge.reading.shapes import is_date
from knowledge.text import fold
from knowledge.values.conditions import (
    EVERY_NUMBER,
    Condition,
    OneOf,
    either,
    intervals_of,
    other_numbers,
    overlap,
)
from knowledge.values.marks import NO, YES
from knowledge.values.notation import NumberReader, read_stretch, unit_key
from knowledge.values.numerals import read_number, write_number
from knowledge.values.spellings import spelling_keys
from knowledge.values.times import (
    days_or_months,
    is_day_or_month,
    rest_of_cycle,
    with_times_as_numbers,
)

TICKS = ("x", "×", "✓", "✔", "√")
CROSSES = ("✗", "✘")
OTHER = (ANYTHING_ELSE, "other", "others", "any other", "something else")
_QUOTED = r'"(?:[^"]|"")*"|“[^”]*”'
_NOT = re.compile(
    r"(?i)not ?\((?P<marked>.+)\)|(?:!=|<>|≠|(?:any(?:thing)? |all )?(?:but|except|other than) )"
    r" ?(?P<explicit>.+)|(?:not|neither) (?P<plain>.+)"
)
# "not breathing" and "not sure" name a state, where "not red" names all the other colours.
_STATE = re.compile(r"(?i)(?:\w{3,}(?:ing|ed)|sure|known|applicable|present|done|at all|yet)\b.*")
CODE_NAME = re.compile(r"(.*[\W_])?(code|version)|error")


class CellError(InputError):
    """One text of a column is at fault. The caller knows its row."""

    def __init__(self, text: str, problem: str) -> None:
        super().__init__(problem)
        self.text = text


class ConditionColumn(NamedTuple):
    attribute: Attribute
    conditions: dict[str, Condition]  # by the text of a cell


class Reading(NamedTuple):
    """How a column is to be read, beyond what its cells say."""

    declared: str | None  # "choice" or "number"
    literal: set[str]  # folded texts that are one value, whatever they look like
    read_number: NumberReader
    has_others: bool  # Some rule takes any value here, named or not.


class _Words(NamedTuple):
    words: list[str]
    is_negated: bool = False


def read_conditions(name: str, cells: Mapping[str, int], reading: Reading) -> ConditionColumn:
    """`cells` holds each text that is a condition, with the number of rows that have it."""
    if reading.declared != "choice" and (column := _number_column(name, cells, reading)):
        return column
    if reading.declared is None:
        _refuse_overlapping_times(cells)
    return _choice_column(name, cells, reading)


def read_numbers(text: str, read: NumberReader = read_number) -> tuple[Condition, set[str]] | None:
    """Return the numbers that a cell takes, and the units that it names."""
    if stretch := read_stretch(unquoted(text), read):
        return stretch.interval, set(stretch.units)
    if negation := _NOT.fullmatch(text):
        inner = read_numbers(negation[negation.lastgroup or 0], read)
        return inner and (other_numbers(inner[0]), inner[1])
    # "3 or more" is one condition, so `or` divides only what has a number on both sides.
    parts = re.split(r"(?i),? or (?=\D{0,14}\d)(?!more|less|over|under|above|below)|; ?|, ", text)
    if len(parts) == 1:
        parts = re.split(r"(?i) or |,", text)
    stretches = [*filter(None, (read_stretch(unquoted(part), read) for part in parts))]
    if len(stretches) < len(parts):
        return None
    units = {unit for each in stretches for unit in each.units}
    return either(each.interval for each in stretches), units


def quoted_words(text: str) -> list[str] | None:
    """Read `"Medium","Low"`, or one word in quotes."""
    if not re.fullmatch(rf"(?:{_QUOTED})(?:(?: ?[,;/] ?| or )(?:{_QUOTED}))*", text):
        return None
    return [word[1:-1].replace('""', '"') for word in re.findall(_QUOTED, text)]


def unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 2 and text[0] + text[-1] in ('""', "''", "“”", "‘’") else text


def is_notation(text: str) -> bool:
    """Whether a cell is plainly more than one value, whatever the rest of its column holds."""
    numbers = read_numbers(text)
    if numbers and not all(part.is_point for part in intervals_of(numbers[0])):
        return True
    return bool(re.fullmatch(r"[^\W\d]{3,}(?:(?:/|; ?| or )[^\W\d]{3,})+", text))


def conditions_overlap(texts: Iterable[str]) -> bool:
    """Whether one answer could meet two of a column's different cells."""
    texts = list(texts)
    numbers = [each[0] for text in texts if (each := read_numbers(text))]
    if _any_overlap(numbers):
        return True
    named = set(map(fold, texts))
    for text in named:
        parts = re.split(r" or ", text.removeprefix("not "))
        is_pair = text.startswith("not ") and len(named) == 2
        if parts != [text] and named.intersection(parts) and not is_pair:
            return True
    return False


def _any_overlap(conditions: Iterable[Condition]) -> bool:
    """Bins such as 0-5 and 5-10 share only an end. People mean no overlap by that."""
    parts = sorted({part for each in conditions for part in intervals_of(each)})
    return any(
        overlap(first, second) and (first.is_point or first.bounds()[-1][1] != second.low)
        for first, second in pairwise(parts)
    )


def _number_column(name: str, cells: Iterable[str], reading: Reading) -> ConditionColumn | None:
    found = {}
    for text in cells:
        try:
            is_literal = fold(text) in reading.literal
            bare = re.sub(rf"(?i)^{re.escape(name)} ?(?=[<>≤≥=])", "", text)  # BMI < 18.5
            found[text] = None if is_literal else read_numbers(bare, reading.read_number)
        except InputError as error:
            raise CellError(text, str(error)) from None
    numbers = {text: each for text, each in found.items() if each}
    conditions = {text: condition for text, (condition, _) in numbers.items()}
    parts = {part for each in conditions.values() for part in intervals_of(each)}
    has_ranges = not all(part.is_point for part in parts)
    if words := [text for text in found if text not in numbers]:
        if has_ranges and (date := next(filter(is_date, words), None)):
            raise CellError(
                date, "may be a range that a spreadsheet made a date. Write it as 3 to 6."
            )
        if reading.declared or (has_ranges and _any_overlap(conditions.values())):
            problem = "is not a number, a comparison or a range, as the rest of its column is."
            raise CellError(
                words[0], f'{problem} For a choice, set type = "choice" in the profile.'
            )
        return None

    units: dict[str, tuple[str, str]] = {}
    for text, (_, written) in numbers.items():
        for unit in sorted(written):
            units.setdefault(unit_key(unit), (unit, text))
    are_codes = len(units) > 1 or _are_codes(name, [*numbers], {part.low for part in parts})
    if are_codes and not (has_ranges or reading.declared):
        return None
    if len(units) > 1:
        (first, _), (second, text) = [*units.values()][:2]
        raise CellError(text, f"is in {second}, and its column has {first} too. Use one unit.")
    unit = next((unit for unit, _ in units.values()), "")
    return ConditionColumn(Attribute(name, span=EVERY_NUMBER, unit=unit), conditions)


def _refuse_overlapping_times(cells: Iterable[str]) -> None:
    """Stretches of time are choices, which will not do where one moment lies in two of them."""
    earlier: list[Condition] = []
    for text in cells:
        if (numeral := with_times_as_numbers(text)) != text and (found := read_numbers(numeral)):
            earlier.append(found[0])
            if len(earlier) <= 100 and _any_overlap(earlier):
                raise CellError(
                    text,
                    "overlaps another cell, and times and dates are not compared. Write them as "
                    "numbers, such as 8 to 17.5 for hours, or as stretches that do not overlap.",
                )


def _are_codes(name: str, texts: list[str], numbers: set[float]) -> bool:
    if any(
        re.search(r"\d(?: [^\W\d]| ?[°%])|[$€£¥₹]", text) and " or " not in text for text in texts
    ):
        return False  # 5 mm is a measurement, where 4G is a code.
    are_digits = len(numbers) <= 5 and numbers <= set(range(10))
    are_padded = any(re.fullmatch(r"0\d\d+", text) for text in texts)
    return len(numbers) <= 2 or are_digits or are_padded or bool(CODE_NAME.fullmatch(fold(name)))


def _choice_column(name: str, cells: Mapping[str, int], reading: Reading) -> ConditionColumn:
    named = _named_words(cells)
    parsed = {
        text: _Words([text]) if fold(text) in reading.literal else _read_words(text, named, cells)
        for text in cells
    }
    words = [word for each in parsed.values() for word in each.words]
    is_yes_or_no = all(fold(word) in (*YES, *NO, *TICKS, *CROSSES) for word in words)
    # Alone, F may be female, N north and X a size. Beside a word for yes or no, they are plain.
    is_yes_or_no &= bool({*map(fold, words)} - {"f", "t"}) or len({*map(fold, words)}) == 2
    letters = {fold(word) for word in words if len(word) == 1 and word.isalpha()}
    is_yes_or_no &= len(letters) == len(set(map(_yes_or_no, letters)))  # X and Y differ.
    keys = {word: _yes_or_no(word) for word in words} if is_yes_or_no else _word_keys(words)
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text, each in parsed.items():
        for word in each.words:
            spellings[keys[word]][word] += cells[text]
    shown = {each: times.most_common(1)[0][0] for each, times in spellings.items()}

    is_open = reading.has_others or any(each.is_negated for each in parsed.values())
    if len(shown) == 2 and any(f"not {each}" in shown for each in shown):
        is_open = False  # "blank" and "not blank" leave nothing else.
    if is_yes_or_no:
        attribute = _yes_or_no_attribute(name, shown, takes_others=is_open)
    else:
        other = [shown.pop(ANYTHING_ELSE)] if ANYTHING_ELSE in shown else []
        if is_open and not other:  # Sunday is an answer, though only Mon-Fri has a row.
            shown |= {fold(name)[:3]: name for name in rest_of_cycle(words)}
            other = [ANYTHING_ELSE]
        attribute = Attribute(name, (*shown.values(), *other))
        shown[ANYTHING_ELSE] = "".join(other)
    conditions: dict[str, Condition] = {}
    for text, each in parsed.items():
        listed = OneOf(tuple(dict.fromkeys(shown[keys[word]] for word in each.words)))
        conditions[text] = attribute.other_than(listed) if each.is_negated else listed
    return ConditionColumn(attribute, conditions)


def _yes_or_no(word: str) -> str:
    return "yes" if fold(word) in (*YES, *TICKS) else "no"


def _word_keys(words: list[str]) -> dict[str, str]:
    """Return a key for each word that is the same only for spellings of one value."""
    keys = spelling_keys(Counter(words), ())
    is_calendar = all(is_day_or_month(word) or fold(word) in OTHER for word in keys)
    for word in keys:
        if fold(word) in OTHER:
            keys[word] = ANYTHING_ELSE
        elif is_calendar:
            keys[word] = fold(word)[:3]
        elif re.fullmatch(r"(0|-?[1-9]\d{0,14})(\.0+)?", word):
            keys[word] = write_number(float(word))
    return keys


def _yes_or_no_attribute(name: str, shown: dict[str, str], takes_others: bool) -> Attribute:
    """Supply the answer that the column does not name, in the style of the one that it does."""
    if fold(shown.get("yes", "")) in TICKS:
        tick, untick = shown["yes"], shown.get("no", BLANK)
        return Attribute(name, (tick, untick), labels={tick: "yes", untick: "no"})
    values = list(shown.values())
    if len(values) == 1:
        [word] = values
        opposites = dict(zip((*YES, *NO), (*NO, *YES), strict=True))
        opposite = opposites.get(fold(word), "yes")
        opposite = opposite.upper() if word.isupper() else opposite
        opposite = opposite.title() if word.istitle() else opposite
        values = [word, opposite] if "yes" in shown else [opposite, word]
    return Attribute(name, tuple(values), takes_others=takes_others)


def _named_words(cells: Iterable[str]) -> Counter[str]:
    """Count the different cells that name each word, alone or in a list."""
    named: Counter[str] = Counter()
    for text in cells:
        parts = re.split(r"[,;/]| or ", fold(text))
        named.update({fold(text), *(unquoted(part) for part in parts)})
    return named


def _read_words(text: str, named: Counter[str], cells: Mapping[str, int]) -> _Words:
    negation = _NOT.fullmatch(text)
    if negation is None:
        return _Words(_alternatives(text, named, cells))
    operand = re.sub(r"(?i) nor ", " or ", negation[negation.lastgroup or 0])
    words = _alternatives(operand, named, cells)
    if negation["plain"] and len(words) == 1 and not quoted_words(operand):
        is_named, is_state = fold(operand) in named, _STATE.fullmatch(operand)
        if (is_named and len(cells) == 2) or (is_state and not is_named and len(cells) > 1):
            return _Words([text])
        if is_state and len(cells) > 1:
            remedy = f'Write not("{operand}"), or give --literal "{text}".'
            raise CellError(text, f"could be a value, or anything but {operand}. {remedy}")
    return _Words(words, is_negated=True)


def _alternatives(text: str, named: Counter[str], cells: Mapping[str, int]) -> list[str]:
    """Split a cell into the values that it names, where that makes sense of the column."""
    if words := quoted_words(text):
        return words
    if read_stretch(text):
        return [text]
    if names := days_or_months(text):
        return names
    is_list = re.search(r"(?i) or ", text)
    words = []
    for part in re.split(r"(?i),? or |;|, " if is_list else ";", unquoted(text)):
        pieces = [piece.strip() for piece in re.split("[/,]", part)]
        are_plain_words = "," not in part and all(_is_plain_word(piece) for piece in pieces)
        is_named_elsewhere = any(
            piece in cells or (_is_plain_word(piece) and named[fold(piece)] > 1) for piece in pieces
        )
        words += pieces if are_plain_words or is_named_elsewhere else [part]
    return [unquoted(word) for word in words if word.strip()] or [text]


def _is_plain_word(text: str) -> bool:
    """`red` and `Dark brown` are. The halves of `TCP/IP`, `km/h` and `24/7` are not."""
    is_yes_or_no = fold(text) in ("yes", "no")
    return is_yes_or_no or (
        bool(re.fullmatch(r"[^\W\d](?:[^\W\d]|[ -]){2,}", text)) and not text.isupper()
    )
