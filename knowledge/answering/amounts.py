"""Finds a number or a range in a sentence: "about 39 degrees", "between ten and twelve"."""

import math
import re
from dataclasses import replace

from knowledge.answering import english
from knowledge.answering.answers import Answer, Guess, Range, either_of
from knowledge.answering.english import BREAK, CONTRARIES, stem, with_figures
from knowledge.answering.topics import SMALL_WORDS, Topic
from knowledge.model.attributes import Attribute
from knowledge.values.conditions import Interval, both, overlap, point
from knowledge.values.notation import bounds_in
from knowledge.values.numerals import read_number, write_number
from knowledge.values.units import CURRENCIES, Unit, symbol_of, unit_in_heading, unit_named, unit_of

_LEAD = re.compile(
    r"^(?:yes|yeah|no) , |^(?:the |my )?(?:\w*meter|gauge|scales?|display) (?=\w+s )"
)
_SCALING = re.compile(r"(?:\w+illion|thousand|hundred|dozen|grand|bn|half|quarter|third)s?")
_DEGREES = ("°", "degree", "degrees", "deg")
# In a cell these compare. In a sentence they may not: "it rose to 39", "my max was 39".
_NOT_COMPARING = ("to", "within", "min", "max", "minimum", "maximum")


def find_amount(topic: Topic, words: list[str]) -> Answer | Guess:
    """Raise LookupError unless the words hold one number or range."""
    attribute, wanted = topic.attribute, _unit_of(topic)
    if "many" in topic.question and words in (["none"], ["none", "at", "all"]):
        words = ["0"]
    words, units = _without_units(topic, with_figures(words))
    text = " ".join(word for word in words if word not in english.HEDGES)
    text = re.sub(r"between (?=\S+ (?:[-–]|to) )", "", _LEAD.sub("", text))
    before, amounts, after = _around_amounts(text.split())
    rest, next_word = before + after, next(iter(after), "")
    if len(units) > 1 or english.is_negated(rest) or re.search(r"(?:^| )1 of |\d \d", text):
        raise LookupError  # "1 of them", or "5 kg 100", which is not 5100
    if CONTRARIES.intersection([*before[-1:], next_word]) or _SCALING.fullmatch(next_word):
        raise LookupError  # "bigger than 5", "5 below", "2 million"
    is_known = next_word in SMALL_WORDS or _is_idle(topic, next_word)
    if (next_word.isalpha() and not is_known) or (next_word == "or" and after[1:]):
        raise LookupError  # a unit that is not known here, or "39 or warmer"
    apart = {unit_named(word) for word in rest if len(word) > 2} - {wanted}
    if wanted and any(unit and unit.quantity == wanted.quantity for unit in apart):
        raise LookupError  # "10, in pounds"

    given, scale, unit = next(iter(units), None), attribute.scale, ""
    if given:
        if not wanted or given.quantity != wanted.quantity:
            raise LookupError  # Without its unit, 101 F would be another amount.
        scale, unit = replace(scale, unit=symbol_of(wanted)), symbol_of(given)
    intervals = [*filter(None, (scale.interval(f"{each} {unit}".strip()) for each in amounts))]
    if len(intervals) < len(amounts):
        raise LookupError
    answer = (_as_number if attribute.is_number else _as_value)(attribute, intervals)

    # Another unit is converted without a question only if the column's own is certain.
    is_certain = given == wanted or attribute.scale.unit or attribute.choices.unit
    is_unit_clear = is_certain if given else not attribute.choices.has_mixed_units
    is_a_time = rest[:1] in (["at"], ["by"], ["on"]) and not units
    is_a_time |= rest[:2] == ["i", "was"] and "was" not in topic.question
    is_plain = is_unit_clear and not is_a_time and all(_is_idle(topic, word) for word in rest)
    return answer if is_plain or isinstance(answer, Guess) else Guess(answer)


def _around_amounts(words: list[str]) -> tuple[list[str], list[str], list[str]]:
    """Find the longest run of words that holds every number and reads as a table's cell would.

    "it is 38 or 39 now" gives the words `it is`, the amounts `38` and `39`, and the word `now`.
    """
    numbers = [i for i, word in enumerate(words) if any(map(str.isdecimal, word))]
    if len(numbers) not in (1, 2):
        raise LookupError
    for start in range(max(numbers[0] - 5, 0), numbers[0] + 1):  # Room for "no more than minus".
        for end in range(min(numbers[-1] + 3, len(words)), numbers[-1], -1):
            text = re.sub(r"([-−]) ", r"\1", " ".join(words[start:end]))
            amounts = re.split(r" or (?=[-−+]? ?\.?\d)", text)
            is_read = all(each and not each[-1].unit for each in map(bounds_in, amounts))
            if is_read and words[start] not in _NOT_COMPARING:
                return words[:start], amounts, words[end:]
    raise LookupError


def _is_idle(topic: Topic, word: str) -> bool:
    """Whether a word adds nothing. `temperature` adds nothing if the column is called `temp`."""
    is_name = any(len(name) > 3 and word.startswith(name) for name in topic.name)
    return (word == BREAK or is_name or topic.is_harmless(word)) and not topic.is_doubt(word)


def names_its_unit(topic: Topic, words: list[str]) -> bool:
    _, units = _without_units(topic, with_figures(words))
    return units == {_unit_of(topic)}


def _unit_of(topic: Topic) -> Unit | None:
    """Return the unit that the column has, or else that its question implies."""
    attribute = topic.attribute
    of_bins = attribute.choices.unit if attribute.choices.bins else ""
    if unit := attribute.unit or of_bins or attribute.scale.unit:
        return unit_named(unit.rpartition(" ")[2]) or unit_of(unit)
    hints = [unit_in_heading(attribute.prompt)]  # "How long is it (mm)?"
    hints += re.findall(r"\b(?:many|in) (\w+)", " ".join(topic.question))  # "How many days?"
    hints += [word for word in topic.name[:1] if len(word) > 3]  # "days ill"
    hints += ["years"] if "age" in topic.name or "old" in topic.question else []
    return next(filter(None, map(unit_named, hints)), None)


def _without_units(topic: Topic, words: list[str]) -> tuple[list[str], set[Unit]]:
    """Take out the unit that follows each number, and a currency's sign before it."""
    wanted = _unit_of(topic)
    own = english.words_in(topic.attribute.unit or (wanted.quantity if wanted else ""))
    kept: list[str] = []
    units, rest = set[Unit](), words[:]
    while rest:
        word = rest.pop(0)
        if word in CURRENCIES:
            units.add(unit_of(word))
            continue
        kept.append(word)
        if not word[-1].isdigit():
            continue
        rest = rest[1:] if rest[:1] == ["ish"] else rest
        if wanted and own and _as_units(rest[: len(own)]) == _as_units(own):
            rest = rest[len(own) :]
            units.add(wanted)
            continue
        if rest and _is_own_unit(topic, rest[0]):
            rest = rest[1:]
            units.update([wanted] if wanted else [])
            continue
        in_degrees = bool(rest) and rest[0] in _DEGREES
        rest = rest[1:] if in_degrees else rest
        is_preposition = rest[:1] == ["in"] and len(rest) > 1  # "39 in the morning"
        if rest and not is_preposition and (unit := unit_named(rest[0])):
            units.add(unit)
            rest = rest[2:] if rest[1:2] == ["old"] else rest[1:]
        elif in_degrees and wanted:
            is_own = wanted.quantity in ("temperature", "", "degree", "deg")
            units.add(wanted if is_own else Unit("degrees"))
    return kept, units


def _as_units(words: list[str]) -> list[Unit | str]:
    """A known unit is not compared by its stem, since `mm` and `m` have the same one."""
    return [unit_named(word) or stem(word) for word in words]


def _is_own_unit(topic: Topic, word: str) -> bool:
    """Whether a word is an unlisted unit of the column, such as `volts` for `Voltage` or `V`."""
    symbol = topic.attribute.unit.casefold()
    if unit_named(word) or unit_named(symbol) or word in SMALL_WORDS or _SCALING.fullmatch(word):
        return False
    if symbol:
        return word.startswith(symbol) and (word.endswith("s") or _begins_name(topic, word))
    return word != "k" and _unit_of(topic) is None and _begins_name(topic, word)


def _begins_name(topic: Topic, word: str) -> bool:
    return word.isalpha() and any(name.startswith(stem(word)) for name in topic.name)


def _as_number(attribute: Attribute, intervals: list[Interval]) -> Answer | Guess:
    if all(each.is_point for each in intervals):
        return either_of(each.low for each in intervals)
    if len(intervals) > 1:
        raise LookupError
    low, high = Range.of(intervals[0])
    if not attribute.has_span or math.isfinite(high - low):
        return Range(low, high)
    # Cases are weighed over a range, so it needs two ends. The table's own is only a suggestion.
    assert attribute.span
    least, most = attribute.span
    closed = Range(least if low == -math.inf else low, most if high == math.inf else high)
    if not closed.mass:
        raise LookupError
    return Guess(closed)


def _as_value(attribute: Attribute, intervals: list[Interval]) -> Answer | Guess:
    """Return the bin or the numeral that takes in some numbers."""
    is_one_number = len(intervals) == 1 and intervals[0].is_point
    if is_one_number and (value := attribute.value_spelled(write_number(intervals[0].low))):
        return value
    bins = dict(attribute.choices.bins)
    for value in attribute.values:
        if (number := read_number(value)) is not None:
            bins.setdefault(value, point(number))
    met = [v for v, each in bins.items() if any(overlap(each, part) for part in intervals)]
    if not met:
        raise LookupError
    is_inside = len(met) == 1 and all(both(bins[met[0]], part) == part for part in intervals)
    return met[0] if is_inside else Guess(either_of(met))
