"""What a tree asks about, and what it concludes."""

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from types import MappingProxyType
from typing import NamedTuple

from knowledge.model.questions import question_for
from knowledge.text import Vocabulary, fold, listing, word_key
from knowledge.values.choices import Choices
from knowledge.values.conditions import (
    EVERY_NUMBER,
    Condition,
    Interval,
    NotKnown,
    OneOf,
    intervals_of,
    just_above,
    other_numbers,
)
from knowledge.values.marks import ANYTHING_ELSE
from knowledge.values.numerals import LIKELY_POINT, UNSETTLED, write_number
from knowledge.values.ordering import natural_order
from knowledge.values.scale import Scale, Seam
from knowledge.values.units import CURRENCIES, unit_in_heading, unit_named

TICKED = ("yes", "no")  # the values of one tick in a column of lists
URGENT = 5  # the least importance at which an outcome is marked as urgent
_WORDING = {"=": "{}", "<": "under {}", "<=": "{} or less", ">": "over {}", ">=": "{} or more"}


def ticks_in(text: str) -> list[str]:
    """Return the things that a cell such as `vpn; email` lists."""
    parts = (part.strip() for part in re.split("[,;]", text))
    return [part for part in parts if part and word_key(part) != "none"]


@dataclass(frozen=True)
class Attribute:
    """A choice among `values`, or a number that lay within `span` in the table.

    In rules and keys a number has no cases, so its span is `EVERY_NUMBER`. In a saved tree, an
    attribute that is never asked has only its name.
    """

    name: str
    values: tuple[str, ...] = ()
    span: tuple[float, float] | None = None
    question: str = ""
    help: str = ""
    unit: str = ""
    labels: Mapping[str, str] = field(default_factory=dict)
    words: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # more ways to say a value
    cost: float = 1.0
    takes_others: bool = False  # It takes "anything else" for an answer, and does not offer it.
    others_are_declared: bool = False  # The profile's `values` has "anything else".
    seams: tuple[Seam, ...] = ()
    unit_is_declared: bool = False  # by the heading or the profile, and not only by the cells
    has_decimal_comma: bool = False  # Its table has, or may have, decimal commas.
    is_stored_as_fraction: bool = False  # A workbook shows 60%, and holds 0.6.
    is_whole: bool = False  # Every number in the table was a whole one.
    ticked_in: tuple[str, str] | None = None  # a column of lists, and what this looks for there
    range: tuple[float, float] = EVERY_NUMBER  # the lowest and highest answers that it takes

    @property
    def is_number(self) -> bool:
        return self.span is not None

    @property
    def has_span(self) -> bool:
        return self.span not in (None, EVERY_NUMBER)

    @property
    def allowed(self) -> Interval:
        low, high = self.range
        return Interval(low, just_above(high))

    @property
    def is_yes_or_no(self) -> bool:
        labels = {fold(self.label(value)) for value in self.values[:3]}
        return labels in ({"yes", "no"}, {"y", "n"}, {"true", "false"})

    @property
    def is_open(self) -> bool:
        """Whether "anything else" stands for every value that the table does not name."""
        return self.choices.is_open

    @property
    def column(self) -> str:
        """The column of a table that its answers come from."""
        return self.ticked_in[0] if self.ticked_in else self.name

    @property
    def prompt(self) -> str:
        """The question as it is put to a person."""
        if self.question:
            return self.question
        if self.ticked_in:
            return f"{self.name}?"
        return question_for(self.name)

    @cached_property
    def in_order(self) -> tuple[str, ...]:
        """The values as a person is shown them. Trees, ties and menu numbers go by `values`."""
        if self.is_yes_or_no:
            return tuple(sorted(self.values, key=lambda value: fold(self.label(value))))  # no, yes
        order = natural_order([self.label(value) for value in self.values])
        if order is None and self.labels.keys() == {*self.values}:
            return tuple(self.labels)
        order = order or natural_order(self.values)
        return tuple(self.values[index] for index in order) if order else self.values

    @cached_property
    def choices(self) -> Choices:
        return Choices(self.values, self.labels)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.choices.vocabulary

    @cached_property
    def scale(self) -> Scale:
        """How the numbers in answers are read. Each person may type either decimal mark."""
        unit, mark = (
            self.unit or unit_in_heading(self.name),
            UNSETTLED if self.has_decimal_comma else LIKELY_POINT,
        )
        return Scale(unit, mark, self.span, self.unit == "%", self.is_stored_as_fraction)

    def is_asked_by(self, text: str) -> bool:
        """Whether a text is its question, its name, or "What is the NAME?"."""
        asked, own = fold(text).rstrip("?"), (fold(self.prompt).rstrip("?"), fold(self.name))
        return asked in own or asked.removeprefix("what is the ") in own

    def value_spelled(self, text: str) -> str | None:
        if self.takes_others and fold(text) == ANYTHING_ELSE:
            return ANYTHING_ELSE
        return self.choices.spelled(text)

    def counts_as_other(self, text: str) -> bool:
        """Whether a text that spells no value is "anything else", where nobody can be asked."""
        if not self.choices.is_new(text):
            return False
        return self.others_are_declared or self.choices.is_plainly_other(text)

    def seam_at(self, answer: object) -> Seam | None:
        """Return the ends of the two bands that an answer lies between, if it does."""
        if not isinstance(answer, float):
            return None
        return next(((low, high) for low, high in self.seams if low < answer < high), None)

    def with_rounded_span(self) -> "Attribute":
        """Round the range outwards to two digits, so that its ends are nobody's own numbers."""
        if not (self.span and self.has_span):
            return self
        from decimal import ROUND_CEILING, ROUND_FLOOR, Context

        down, up = (Context(2, way).create_decimal for way in (ROUND_FLOOR, ROUND_CEILING))
        low, high = float(down(repr(self.span[0]))), float(up(repr(self.span[1])))
        return replace(self, span=(max(low, -sys.float_info.max), min(high, sys.float_info.max)))

    def answer_in(self, cell: str) -> str:
        """Return whether a cell of the column `ticked_in` lists this one."""
        assert self.ticked_in
        _, tick = self.ticked_in
        return "yes" if word_key(tick) in map(word_key, ticks_in(cell)) else "no"

    def cut_by(self, conditions: Iterable[Condition]) -> list[Condition]:
        """Return, in order, the groups of its answers that the conditions treat alike."""
        if not self.is_number:
            return [OneOf((value,)) for value in self.values]
        ends = {end for each in conditions for part in intervals_of(each) for end in part}
        return [Interval(*pair) for pair in pairwise(sorted(ends | {*EVERY_NUMBER}))]

    def other_than(self, condition: Condition) -> Condition:
        """Return the condition that an answer is known, and does not meet this one."""
        if self.is_number:
            return other_numbers(condition)
        met = set(condition.values if isinstance(condition, OneOf) else ())
        return OneOf(tuple(value for value in self.values if value not in met))

    def label(self, value: str) -> str:
        return self.labels.get(value, value)

    @property
    def affixes(self) -> tuple[str, str]:
        """What is written before a number, and what after it."""
        unit = self.scale.unit
        if unit in CURRENCIES:
            return unit, ""
        # "Points is 4 points" says it twice. A unit that converts is always worth saying.
        is_its_name = fold(unit) == fold(self.name) and not unit_named(unit)
        return "", "" if is_its_name else f" {self.unit}".rstrip()

    def measure(self, number: float, *, starts_range: bool = False) -> str:
        """Write a number with its unit. In "1 to 5 kg", one unit serves both ends."""
        before, after = self.affixes
        signed = f"{'-' if number < 0 else ''}{before}{write_number(abs(number))}"
        return signed if starts_range else signed + after

    def describe_span(self) -> str:
        """Write a number's lowest and highest values in the table."""
        assert self.span
        return f"{self.measure(self.span[0], starts_range=True)} to {self.measure(self.span[1])}"

    def describe(self, condition: Condition) -> str:
        """Write a condition for the person who answers. `str` writes it in the table's words."""
        if isinstance(condition, OneOf):
            return listing([self.label(value) for value in condition.values], "or", 8)
        if isinstance(condition, NotKnown):
            return "not known"
        return ", or ".join(map(self._describe_interval, intervals_of(condition)))

    def _describe_interval(self, interval: Interval) -> str:
        match interval.bounds():
            case [(lower, low), (upper, high)]:
                start = ("over " if lower == ">" else "") + self.measure(low, starts_range=True)
                end = f"under {self.measure(high)}" if upper == "<" else self.measure(high)
                return f"{start} to {end}"
            case [(sign, end)]:
                return _WORDING[sign].format(self.measure(end))
        return "any number"


class Outcome(NamedTuple):
    """A possible conclusion. `importance` is the cost of missing it."""

    name: str
    advice: str = ""
    importance: float = 1.0
    details: Mapping[str, str] = MappingProxyType({})  # in records, from further outcome columns
    label: str = ""  # what people see in place of its name

    @property
    def is_urgent(self) -> bool:
        return self.importance >= URGENT


class Heading(NamedTuple):
    """What people see in place of an outcome column's name and, for a detail, of its cells."""

    label: str = ""
    labels: Mapping[str, str] = MappingProxyType({})


def outcome_vocabulary(outcomes: Sequence[Outcome]) -> Vocabulary:
    """Return what finds an outcome's name, by that name or by its label."""
    labels = ((each.name, each.label) for each in outcomes if each.label)
    return Vocabulary((each.name for each in outcomes), labels)
