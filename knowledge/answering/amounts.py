"""Finds a number or a range in a sentence: "about 39 degrees", "between ten and twelve"."""

import math
import re
from dataclasses import replace

from knowledge.answering.answers import (
    Answer,
    Guess,
    Mixture,
    Range,
)
from knowledge.answering.english import BREAK, CONTRARIES, NEGATIONS, stem, with_figures, words_in
from knowledge.answering.topics import SMALL_WORDS, Topic
from knowledge.model.attributes import Attribute
from knowledge.values.conditions import Interval, both, overlap, point
from knowledge.values.numerals import read_number, write_number
from knowledge.values.units import Unit, symbol_of, unit_named, unit_of

_HEDGES = {"about", "around", "round", "roughly", "approximately", "approx", "circa", "ca", "~"}
_HEDGES |= {
    "≈",
    "ish",
    "maybe",
    "perhaps",
    "near",
    "somewhere",
    "something",
    "exactly",
    "precisely",
}
_LEAD = re.compile(
    r"^(?:yes|yeah|no) , |^(?:the |my )?(?:\w*meter|gauge|scales?|display) (?=\w+s )"
)
_SCALING = re.compile(r"(?:\w+illion|thousand|hundred|dozen|grand|bn|half|quarter|third)s?")
_DEGREES = ("°", "degree", "degrees", "deg")
_BOUND = r"(?:[<>]=?|[≤≥=]|over|under|above|below|at (?:least|most)|up to|(?:not? )?\w+ than)"
_FIGURE = r"(?:[-−+] )?\.?\d[\d.,]*k?"
_STRETCH = re.compile(
    rf"(?<!\S)(?:between |from |{_BOUND} )?{_FIGURE}"
    rf"(?: (?:[-–—]|\.\.+|to|or|and|but)(?: {_BOUND})? {_FIGURE})?"
    r"(?: \+| plus| (?:or|and) (?:more|less|fewer|over|under|above|below|up|\w+er))?(?!\S)"
)


def find_amount(topic: Topic, words: list[str]) -> Answer | Guess:
    """Raise LookupError unless the words hold one number or range."""
    attribute = topic.attribute
    if "many" in topic.question and words in (["none"], ["none", "at", "all"]):
        words = ["0"]
    words, units = _without_units(topic, with_figures(words))
    text = " ".join(word for word in words if word not in _HEDGES)
    text = re.sub(r"between (?=\S+ (?:[-–]|to) )", "", _LEAD.sub("", text))
    found = _STRETCH.search(text)
    rest = f"{text[: found.start()]} {text[found.end() :]}".split() if found else []
    if not found or " 1 of " in f" {text}":
        raise LookupError
    if len(units) > 1 or any(word[-1].isdigit() or word in NEGATIONS for word in rest):
        raise LookupError
    given, wanted = next(iter(units), None), _unit_of(topic)
    after = next(iter(text[found.end() :].split()), "")
    is_strange = after.isalpha() and not (after in SMALL_WORDS or topic.is_harmless(after))
    if after in CONTRARIES or _SCALING.fullmatch(after) or (is_strange and wanted):
        raise LookupError  # "5 below", "2 million", or another unit that is not known here

    apart = {unit_named(word) for word in rest if len(word) > 2} - {wanted}
    if wanted and any(unit and unit.quantity == wanted.quantity for unit in apart):
        raise LookupError  # "10, in pounds"

    # Another unit is converted without a question only if the column's own is certain.
    is_foreign = given not in (None, wanted) and not (
        attribute.scale.unit or attribute.choices.unit
    )
    is_foreign |= given is None and attribute.choices.has_mixed_units
    if given and wanted and given.quantity != wanted.quantity:
        raise LookupError

    scale, unit = attribute.scale, ""
    if given and wanted:
        scale, unit = replace(scale, unit=symbol_of(wanted)), symbol_of(given)
    intervals = []
    for part in re.split(r" or (?=[-−+]? ?\.?\d)", found[0]):
        written = re.sub(r"([-−]) ", r"\1", part)
        if (interval := scale.interval(f"{written} {unit}".strip())) is None:
            raise LookupError
        intervals.append(interval)
    answer = (_as_number if attribute.is_number else _as_value)(attribute, intervals)
    is_a_time = rest[:1] in (["at"], ["by"], ["on"]) and not units
    is_a_time |= rest[:2] == ["i", "was"] and "was" not in topic.question
    is_plain = not (is_foreign or is_a_time) and all(
        word == BREAK or _is_idle(topic, word) for word in rest
    )
    return answer if is_plain or isinstance(answer, Guess) else Guess(answer)


def _is_idle(topic: Topic, word: str) -> bool:
    """Names are often cut short, as `temp` is."""
    is_name = any(len(name) > 3 and word.startswith(name) for name in topic.name)
    return (is_name or topic.is_harmless(word)) and not topic.is_doubt(word)


def names_its_unit(topic: Topic, words: list[str]) -> bool:
    _, units = _without_units(topic, with_figures(words))
    return units == {_unit_of(topic)}


def _unit_of(topic: Topic) -> Unit | None:
    """Return the unit that the column has, or else that its question implies."""
    attribute = topic.attribute
    of_bins = attribute.choices.unit if attribute.choices.bins else ""
    if unit := attribute.unit or of_bins or attribute.scale.unit:
        return unit_named(unit.rpartition(" ")[2]) or unit_of(unit)
    asked = re.findall(r"\b(?:many|in) (\w+)", " ".join(topic.question))
    is_an_age = "age" in topic.name or "old" in topic.question
    return next(
        filter(
            None,
            map(
                unit_named,
                [
                    *asked,
                    *(word for word in topic.name[:1] if len(word) > 3),
                    "years" if is_an_age else "",
                ],
            ),
        ),
        None,
    )


def _without_units(topic: Topic, words: list[str]) -> tuple[list[str], set[Unit]]:
    """Take out the unit that follows each number, and a currency's sign before it."""
    wanted = _unit_of(topic)
    own = words_in(topic.attribute.unit or (wanted.quantity if wanted else ""))
    kept: list[str] = []
    units, rest = set[Unit](), words[:]
    while rest:
        word = rest.pop(0)
        if word in "$€£" and (sign := unit_named(word)):
            units.add(sign)
            continue
        kept.append(word)
        if not word[-1].isdigit():
            continue
        rest = rest[1:] if rest[:1] == ["ish"] else rest
        if wanted and own and [*map(stem, rest[: len(own)])] == [*map(stem, own)]:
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


def _is_own_unit(topic: Topic, word: str) -> bool:
    """Whether a word is to the column as `volts` or `v` is to `Voltage`, or `volts` to `V`."""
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
        numbers = {each.low: 1 / len(intervals) for each in intervals}
        return Mixture(tuple(numbers.items())) if len(numbers) > 1 else intervals[0].low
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
    [first, *others] = intervals
    if (
        first.is_point
        and not others
        and (value := attribute.value_spelled(write_number(first.low)))
    ):
        return value
    stretches = dict(attribute.choices.bins)
    for value in attribute.values:
        if (number := read_number(value)) is not None:
            stretches.setdefault(value, point(number))
    met = [v for v, each in stretches.items() if any(overlap(each, part) for part in intervals)]
    if not met:
        raise LookupError
    if len(met) > 1:
        return Guess(Mixture(tuple((value, 1 / len(met)) for value in met)))
    is_inside = all(both(stretches[met[0]], part) == part for part in intervals)
    return met[0] if is_inside else Guess(met[0])
