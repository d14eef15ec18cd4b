"""Finds the value that a text spells, among a column's choices."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from knowledge.errors import CellError, suggestion
from knowledge.text import Vocabulary, fold
from knowledge.values.conditions import Interval
from knowledge.values.dates import day_or_month
from knowledge.values.marks import ANYTHING_ELSE, NO, OTHER, YES
from knowledge.values.notation import bounds_in
from knowledge.values.numerals import POINT, read_number
from knowledge.values.scale import Scale, column_unit
from knowledge.values.units import unit_of

_NONE_OF_THESE = {*OTHER, "none", "neither", "none of these", "no", "normal"}


class Choices:
    def __init__(self, values: tuple[str, ...], labels: Mapping[str, str]) -> None:
        self.values, self.vocabulary = values, Vocabulary(values, labels.items())
        self.is_open = values[-1:] == (ANYTHING_ELSE,)

    def spelled(self, text: str) -> str | None:
        """Return the value that a text spells: `1.0` spells 1, `y` true, and `35` 31...40."""
        if (value := self.vocabulary.get(text)) is not None:
            return value
        if self.is_open and fold(text) in _NONE_OF_THESE and not self.vocabulary.get("yes"):
            return ANYTHING_ELSE
        if name := day_or_month(text):
            return next((value for value in self.values if day_or_month(value) == name), None)
        if bins := self.bins_holding(text):
            return bins[0] if len(bins) == 1 else None
        if (number := read_number(text)) is not None:
            equal = [value for value in self.values if read_number(value) == number]
            if self.is_open and not equal and None not in map(read_number, self.values[:-1]):
                return ANYTHING_ELSE
            return equal[0] if len(equal) == 1 else None
        yes, no = (next(filter(None, map(self.vocabulary.get, each)), None) for each in (YES, NO))
        if self.is_open and (yes is None) != (no is None):  # Format version 1 has `yes` and `*`.
            yes, no = yes or ANYTHING_ELSE, no or ANYTHING_ELSE
        if yes and no and fold(text) in YES + NO:
            return yes if fold(text) in YES else no
        return None

    def is_plainly_other(self, text: str) -> bool:
        """Whether a value that no row names can be taken for "anything else" without asking.

        It cannot if it may be a slip for a named value. Nor can it if it may lie within one, as
        12:00 does in `08:00-18:00`. Values such as `E12` or `Zone 1` hold no others.
        """
        if not self.is_open or self._may_hold_others:
            return False
        if any(map(self.vocabulary.get, re.split(r"[\s,;/|]+", text))):  # `red or amber`
            return False
        if bounds_in(text):  # 70 may lie within `ab 65`.
            return not re.search(r"\d", "".join(self.values))
        return bool(re.search(r"\d", text)) or not suggestion(text, self.values[:-1], cutoff=0.75)

    @cached_property
    def _may_hold_others(self) -> bool:
        with_figures = [value for value in self.values if re.search(r"\d", value)]
        phrases = {re.sub(r"\d+", "", fold(value)) for value in with_figures if " " in value}
        has_ends = any(re.search(r"\d ?[-–—] ?\d|[<>≤≥]", value) for value in with_figures)
        return bool(self.bins) or has_ends or len(phrases) > 1

    @cached_property
    def unit(self) -> str:
        """The unit that its bins are measured in."""
        return column_unit("", dict.fromkeys(self.values, 1))

    @cached_property
    def bins(self) -> dict[str, Interval]:
        """The values that stand for numbers, if any is a range such as `31...40` or `65+`."""
        bins = {}
        for value in self.values:
            with suppress(CellError):
                if interval := Scale(self.unit, POINT).interval(value):
                    bins[value] = interval
        return {} if all(each.is_point for each in bins.values()) else bins

    @cached_property
    def has_mixed_units(self) -> bool:
        """Among `1-6 days` and `2-4 weeks`, a bare 3 could be in either unit."""
        bounds = (bound for value in self.bins for bound in bounds_in(value))
        return len({unit_of(bound.unit) for bound in bounds if bound.unit}) > 1

    def bins_holding(self, text: str) -> list[str]:
        with suppress(CellError):
            number = Scale(self.unit).number(text) if self.bins and bounds_in(text) else None
            if number is not None and (bounds_in(text)[0].unit or not self.has_mixed_units):
                return [value for value, each in self.bins.items() if each.holds(number)]
        return []
