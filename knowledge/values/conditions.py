"""What a branch or a rule requires of one answer."""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from knowledge.text import listing
from knowledge.values.numerals import write_number


class OneOf(NamedTuple):
    """A choice has one of these values."""

    values: tuple[str, ...]

    def holds(self, value: str | float) -> bool:
        return value in self.values

    def __str__(self) -> str:
        return listing(self.values, "or", None) or "(no value)"


class Interval(NamedTuple):
    """`low <= number < high`. Either end may be infinite.

    `> 38` begins at the float just above 38, and `<= 38` ends there. So every interval has the
    same form, and only `bounds` needs to know how people write it.
    """

    low: float
    high: float

    def holds(self, value: str | float) -> bool:
        return not isinstance(value, str) and self.low <= value < self.high

    @property
    def is_point(self) -> bool:
        return self.high == just_above(self.low)

    def bounds(self) -> list[tuple[str, float]]:
        """Return a sign and a number for each finite end, such as [(">", 3), ("<=", 6)]."""
        if self.is_point:
            return [("=", self.low)]
        ends = [_bound(self.low, ">=", ">"), _bound(self.high, "<", "<=")]
        return [(sign, end) for sign, end in ends if math.isfinite(end)]

    def example(self) -> float:
        """Return a number inside it, and a round one if there is one."""
        ends = [end for _, end in self.bounds()] or [0.0]
        whole = [float(math.floor(ends[0]) + 1), float(math.ceil(ends[0]) - 1)]
        candidates = [*ends, *whole, ends[0] / 2 + ends[-1] / 2, self.low]
        return next(filter(self.holds, candidates), math.nextafter(self.high, -math.inf))

    def __str__(self) -> str:
        if self.is_point:
            return write_number(self.low)
        ends = [f"{sign} {write_number(end)}" for sign, end in self.bounds()]
        return " and ".join(ends) or "any number"


class AnyOf(NamedTuple):
    """A number lies in one of several intervals, which are in order and do not touch."""

    parts: tuple[Interval, ...]

    def holds(self, value: str | float) -> bool:
        return any(part.holds(value) for part in self.parts)

    def __str__(self) -> str:
        return " or ".join(map(str, self.parts)) or "(no number)"


class NotKnown:
    """The answer is "don't know". Only a taught correction can require that."""

    def holds(self, value: str | float) -> bool:
        return False

    def __str__(self) -> str:
        return "?"


Condition = OneOf | Interval | AnyOf | NotKnown

NOT_KNOWN = NotKnown()
EVERY_NUMBER = Interval(-math.inf, math.inf)


def just_above(number: float) -> float:
    return math.nextafter(number, math.inf)


def point(number: float) -> Interval:
    return Interval(number, just_above(number))


def intervals_of(condition: Condition) -> tuple[Interval, ...]:
    if isinstance(condition, Interval):
        return (condition,)
    return condition.parts if isinstance(condition, AnyOf) else ()


def example_of(condition: Condition) -> str | float | None:
    """Return an answer that meets a condition, or None if only "don't know" or nothing does."""
    if isinstance(condition, OneOf):
        return next(iter(condition.values), None)
    return next((part.example() for part in intervals_of(condition) if part.low < part.high), None)


def either(conditions: Iterable[Condition]) -> Condition:
    """Return the one condition that holds where any of several on the same attribute does."""
    conditions = list(conditions)
    if values := [v for each in conditions if isinstance(each, OneOf) for v in each.values]:
        return OneOf(tuple(dict.fromkeys(values)))
    parts: list[Interval] = []
    for part in sorted(part for each in conditions for part in intervals_of(each)):
        if parts and part.low <= parts[-1].high:
            parts[-1] = Interval(parts[-1].low, max(part.high, parts[-1].high))
        elif part.low < part.high:
            parts.append(part)
    return parts[0] if len(parts) == 1 else AnyOf(tuple(parts))


def both(first: Condition | None, second: Condition) -> Condition:
    """Return the one condition that two tests of the same attribute amount to."""
    if first is None:
        return second
    if isinstance(first, OneOf) and isinstance(second, OneOf):
        allowed = set(first.values)
        return OneOf(tuple(value for value in second.values if value in allowed))
    if isinstance(first, Interval) and isinstance(second, Interval):
        return Interval(max(first.low, second.low), min(first.high, second.high))
    return either(both(a, b) for a in intervals_of(first) for b in intervals_of(second))


def other_numbers(condition: Condition) -> Condition:
    ends = [-math.inf, *(end for part in intervals_of(condition) for end in part), math.inf]
    return either(map(Interval, ends[::2], ends[1::2]))


def overlap(first: Condition, second: Condition) -> bool:
    return example_of(both(first, second)) is not None


def any_overlap(conditions: Iterable[Condition]) -> bool:
    """Whether some number meets two of them. Bins such as 0-5 and 5-10 are not meant to overlap."""
    parts = sorted({part for each in conditions for part in intervals_of(each)})
    return any(
        overlap(first, second) and (first.is_point or first.bounds()[-1][1] != second.low)
        for first, second in pairwise(parts)
    )


def _bound(end: float, sign: str, sign_if_nudged: str) -> tuple[str, float]:
    """Nobody writes 38.00000000000001, so an end like that is the float just above 38."""
    below = math.nextafter(end, -math.inf)
    is_nudged = math.isfinite(end) and len(write_number(below)) + 5 <= len(write_number(end))
    return (sign_if_nudged, below) if is_nudged else (sign, end)
