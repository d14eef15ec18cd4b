"""What a person can answer, and how it is read from text. An answer is never guessed."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from knowledge.errors import InputError
from knowledge.model.attributes import Attribute
from knowledge.model.questions import words_of
from knowledge.model.tree import Tree
from knowledge.text import clip, fold, listing
from knowledge.values.conditions import (
    EVERY_NUMBER,
    NOT_KNOWN,
    Condition,
    Interval,
    OneOf,
    either,
    intervals_of,
    just_above,
    overlap,
    point,
)
from knowledge.values.marks import ANYTHING_ELSE
from knowledge.values.notation import bounds_in
from knowledge.values.numerals import ARABIC_COMMA, read_number, write_number
from knowledge.values.scale import WrongUnit
from knowledge.values.units import other_unit


class Mixture(NamedTuple):
    """An answer such as `young or pre`: several values, each with its share."""

    shares: tuple[tuple[str | float, float], ...]

    def within(self, condition: Condition) -> "Mixture":
        return Mixture(tuple(pair for pair in self.shares if condition.holds(pair[0])))

    @property
    def mass(self) -> float:
        return sum(share for _, share in self.shares)


class Range(NamedTuple):
    """An answer such as `37 to 39`. Each number in it is equally likely, and both ends are in."""

    low: float
    high: float

    @classmethod
    def of(cls, interval: Interval) -> "Range":
        low, high = interval
        return cls(low, high if high == math.inf else math.nextafter(high, -math.inf))

    @property
    def interval(self) -> Interval:
        return Interval(self.low, just_above(self.high))

    def within(self, condition: Condition) -> "Range":
        assert isinstance(condition, Interval)
        return Range(max(self.low, condition.low), min(self.high, condition.high))

    @property
    def mass(self) -> float:
        return max(self.high / 2 - self.low / 2, 0.0)  # Halves cannot overflow.


# A value, a number, several of them, or None for "don't know".
Answer = str | float | Mixture | Range | None
Answers = Mapping[str, Answer]  # by attribute name


class Guess(NamedTuple):
    """What some words may mean. It is put to the person, and never taken without a yes."""

    answer: Answer


class NotAValue(InputError):
    """No nearest value is suggested, because the nearest in spelling may be the opposite."""

    def __init__(self, attribute: Attribute, text: str) -> None:
        super().__init__(attribute, text)
        self.attribute, self.text = attribute, text

    @property
    def note(self) -> str:
        name = self.attribute.name
        return f"No row names '{clip(self.text)}', so {name} is taken as {ANYTHING_ELSE}."

    def __str__(self) -> str:
        attribute = self.attribute
        labels = [attribute.label(value) for value in attribute.in_order]
        unlisted = f" If it is none of these, answer {ANYTHING_ELSE}." if attribute.is_open else ""
        return (
            f"'{clip(self.text)}' is not a value of {' '.join(words_of(attribute.name))}."
            f" The choices are {listing(labels)}.{unlisted} If you don't know, answer ?."
        )


_DONT_KNOW = {"?", "don't know", "dont know"}
_NEVER_PREFIXES = {"yes", "y", "no", "n"}


def is_definite(answer: Answer) -> bool:
    return isinstance(answer, str | float)


def either_of(values: Iterable[str | float]) -> Answer:
    """Return the one value, or several with equal shares."""
    first, *others = different = dict.fromkeys(values)
    return Mixture(tuple((each, 1 / len(different)) for each in different)) if others else first


def as_condition(answer: Answer) -> Condition:
    """Return the condition that holds for just what an answer allows."""
    match answer:
        case None:
            return NOT_KNOWN
        case Range():
            return answer.interval
        case Mixture(shares):
            return either(as_condition(value) for value, _ in shares)
        case str():
            return OneOf((answer,))
    return point(answer)


def may_meet(answer: Answer, condition: Condition) -> bool:
    """Whether the truth behind an answer could meet a condition."""
    if isinstance(answer, str | float):
        return condition.holds(answer)
    return answer is None or overlap(as_condition(answer), condition)


def across_seams(attribute: Attribute, answer: Answer) -> Answer:
    """Between the bands `1-4` and `5-64`, the answer 4.5 is either 4 or 5."""
    match answer:
        case Mixture(shares) if any(attribute.seam_at(value) for value, _ in shares):
            return either_of(end for each, _ in shares for end in attribute.seam_at(each) or [each])
        case Range(low, high):  # But `over 4` does not take in 4, nor `under 5` 5.
            for start, end in attribute.seams:
                low = start if just_above(start) < low < end else low
                high = end if start < high and just_above(high) < end else high
            return Range(low, high)
    seam = attribute.seam_at(answer)
    return either_of(seam) if seam else answer


def has_menu(attribute: Attribute) -> bool:
    """Whether choices are numbered as they are shown.

    Menu numbers in answer files count in the table's order, so a menu in another order has none.
    A menu of yes and no has none either, or 1 would mean yes in one question and no in the next.
    """
    if attribute.is_yes_or_no:
        return False
    return takes_menu_numbers(attribute) and attribute.in_order == attribute.values


def takes_menu_numbers(attribute: Attribute) -> bool:
    """Whether 2 can mean the second value. It cannot if any value or label has a digit."""
    spellings = (*attribute.values, *attribute.labels.values())
    return not any(map(str.isdigit, "".join(spellings)))


def read_answer(attribute: Attribute, text: str, *, menu: bool = False) -> Answer:
    """Read an answer. `menu` allows menu numbers, which mean something only at the question."""
    if (value := attribute.vocabulary.get(text)) is not None:
        return value
    text = text.strip()
    if fold(text) in _DONT_KNOW:
        return None
    if not (attribute.values or attribute.is_number):  # It is never asked, so any answer will do.
        return text
    try:
        return _read_definite(attribute, text, menu)
    except InputError:
        if (several := _read_several(attribute, text, menu)) is None:
            raise
        return several


def write_answer(answer: Answer) -> str:
    """Write an answer so that `read_answer` reads it back."""
    match answer:
        case None:
            return "?"
        case Range(low, high):
            is_closed = [sign for sign, _ in answer.interval.bounds()] == [">=", "<="]
            closed = f"{write_number(low)} to {write_number(high)}"
            return closed if is_closed else str(answer.interval)
        case Mixture(shares):
            return ", ".join(f"{write_answer(value)}:{share!r}" for value, share in shares)
        case str():
            return answer
    return write_number(answer)


def write_fact(attribute: Attribute, answer: Answer) -> str:
    """Write an answer by name, as an answer file has it."""
    text = write_answer(answer)
    if attribute.unit == "%":
        ends = r"(?=:)" if isinstance(answer, Mixture) else r"(?<=\d)(?= to |$)"
        text = re.sub(ends, "%", text)
    return f"{attribute.name} = {text}"


def describe_answer(attribute: Attribute, answer: Answer) -> str:
    """Write an answer for a person to read."""
    match answer:
        case None:
            return "not known"
        case Range():
            return attribute.describe(answer.interval)
        case Mixture(shares) if len({share for _, share in shares}) == 1:
            values = [value for value, _ in shares]
            if attribute.is_number and len(values) > 3:
                return describe_answer(attribute, Range(float(min(values)), float(max(values))))
            return listing([describe_answer(attribute, value) for value in values], "or", None)
        case Mixture(shares):
            parts = (f"{describe_answer(attribute, v)} ({share:.0%})" for v, share in shares)
            return " or ".join(parts)
        case str():
            return attribute.label(answer)
    return attribute.measure(answer)


def require_in_range(attribute: Attribute, answer: Answer) -> None:
    if not all(map(attribute.allowed.holds, _numbers_in(answer))):
        other = other_unit(attribute.scale.unit)
        hint = f" If you meant {other}, type that after the number." if other else ""
        raise InputError(
            f"{describe_answer(attribute, answer)} is out of range for {attribute.name}. "
            f"It must be {attribute.describe(attribute.allowed)}.{hint}"
        )


def is_far_out(tree: Tree, attribute: Attribute, answer: Answer, *, is_typed: bool = True) -> bool:
    """Whether a number is so far from the table's that it may be a slip or in another unit.

    A file confirms only what is far from the cases, and not what is merely too small.
    """
    if attribute.has_span:
        low, high = near_the_cases(attribute, or_tiny=is_typed)
    else:
        low, high = near_the_rules(tree, attribute) if is_typed else EVERY_NUMBER
    return any(not low <= number <= high for number in _numbers_in(answer))


def describe_far_out(attribute: Attribute, answer: Answer) -> str:
    shown = describe_answer(attribute, answer)
    reason = f": {describe_span(attribute)}" if attribute.has_span else ""
    return f"{shown} is unusual for {attribute.name}{reason}."


def describe_span(attribute: Attribute) -> str:
    return f"the cases range from {attribute.describe_span()}"


def near_the_cases(attribute: Attribute, *, or_tiny: bool = True) -> tuple[float, float]:
    """Return the table's span, widened by its own length at each end, but not down past zero.

    If the table starts at 30,000, the answer 200 may mean thousands. So with `or_tiny`, the range
    also stops at about a hundredth of the table's lowest number.
    """
    low, high = attribute.span or EVERY_NUMBER
    margin = (high - low) or abs(high)
    least = low // 1000 * 10 if or_tiny else 0
    return max(low - margin, least) if low >= 0 else low - margin, high + margin


def near_the_rules(tree: Tree, attribute: Attribute) -> tuple[float, float]:
    """A rule such as `age < 2` says little of what is usual, so the limits are wide."""
    tables = tree.tables if attribute.is_number else ()
    tests = (test for table in tables for test in table.written_tests(attribute.name))
    bounds = [bound for test in tests for part in intervals_of(test) for bound in part.bounds()]
    if not bounds:
        return EVERY_NUMBER
    most = max(200, *(5 * abs(figure) for _, figure in bounds))
    expects_negatives = any(figure < 0 or (figure == 0 and "<" in sign) for sign, figure in bounds)
    low, high = attribute.range  # An end that the author gave is not second-guessed.
    least = -most if expects_negatives else 0
    return least if math.isinf(low) else low, most if math.isinf(high) else high


def _numbers_in(answer: Answer) -> list[float]:
    """Return the numbers that an answer names. `over 38` names one."""
    if isinstance(answer, Mixture):
        return [value for value, _ in answer.shares if isinstance(value, float)]
    if isinstance(answer, Range):
        return [*filter(math.isfinite, answer)]
    return [] if answer is None or isinstance(answer, str) else [answer]


def _read_definite(attribute: Attribute, text: str, menu: bool) -> str | float:
    if attribute.is_number:
        if (interval := _read_interval(attribute, text)) and interval.is_point:
            return interval.low
        unit = f" in {attribute.scale.unit}" if attribute.scale.unit else ""
        if not unit and any(bound.unit for bound in bounds_in(text)):
            raise InputError(
                f"I cannot convert '{clip(text)}': the table names no unit for this. "
                "Give a number if you know which unit it uses, or ?."
            )
        raise InputError(
            f"'{clip(text)}' is not a number{unit}. Give a number, or a range such as 10 to 20. "
            "If you don't know, answer ?."
        )
    if (value := attribute.value_spelled(text)) is not None:
        return value
    is_menu_number = menu and text.isdecimal() and len(text) < 9 and takes_menu_numbers(attribute)
    if is_menu_number and 1 <= int(text) <= len(attribute.values):
        return attribute.values[int(text) - 1]
    # 3 does not complete to 30-39, nor 1 to 10: a number means itself.
    is_prefix = text and fold(text) not in _NEVER_PREFIXES and read_number(text) is None
    matches = attribute.choices.bins_holding(text)
    if is_prefix and not matches:
        matches = attribute.vocabulary.starting_with(text)
    if len(matches) == 1:
        return matches[0]
    if matches:
        options = listing([attribute.label(value) for value in matches], "or")
        raise InputError(f"'{clip(text)}' could be {options}. If you don't know, answer ?.")
    raise NotAValue(attribute, text)


def _read_interval(attribute: Attribute, text: str) -> Interval | None:
    try:
        return attribute.scale.interval(text.replace(ARABIC_COMMA, ","))
    except WrongUnit:
        return None


def _read_several(attribute: Attribute, text: str, menu: bool) -> Answer:
    """Read "37 to 39", "young:0.7, pre:0.3" or "young or pre". Return None for anything else."""
    if attribute.is_number:
        turned = " to ".join(reversed(text.split(" to ")))
        interval = _read_interval(attribute, text) or _read_interval(attribute, turned)
        # Cases are weighed over a range, so it needs two ends. Rules and keys also take `>= 38`.
        if interval and (all(map(math.isfinite, interval)) or not attribute.has_span):
            return Range.of(interval)
    parts = _weighted_parts(text) or [(part, 1.0) for part in re.split(r"(?i) or ", text)]
    if len(parts) == 1:
        return None
    shares: dict[str | float, float] = {}
    total = math.fsum(weight for _, weight in parts)
    for part, weight in parts:
        value = _read_definite(attribute, part.strip(), menu)
        if weight:
            shares[value] = shares.get(value, 0) + weight / total
    return Mixture(tuple(shares.items())) if len(shares) > 1 else next(iter(shares))


def _weighted_parts(text: str) -> list[tuple[str, float]]:
    *pieces, rest = re.split(r":\s*(\d{0,3}[.,]?\d{1,20}(?:e-\d+)?)\s*(%?)\s*(?:[,;]|$)", text)
    if rest or len(pieces) < 6:  # Shares come two or more together, and 12:30 is a time.
        return []
    weights = [float(weight.replace(",", ".")) for weight in pieces[1::3]]
    total = sum(weights)
    if not math.isclose(total, 100 if any(pieces[2::3]) or total > 50 else 1, rel_tol=0.02):
        raise InputError(
            f"The shares in '{clip(text)}' add up to {total:g}. Make them add up to 1."
        )
    return list(zip(pieces[0::3], weights, strict=True))
