"""Finds the value that a text spells, among a column's choices."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from knowledge.errors import CellError, suggestion
from knowledge.text import Vocabulary, fold
from knowledge.values.conditions import Interval, point
from knowledge.values.dates import day_or_month
from knowledge.values.marks import ANYTHING_ELSE, NO, NO_VALUE, NONE_OF_THESE, YES
from knowledge.values.notation import bounds_in, is_amount, shape_of
from knowledge.values.numerals import read_number
from knowledge.values.scale import Scale, column_unit, intervals_in
from knowledge.values.units import unit_of

_ENDS = re.compile(r"\d ?[-–—] ?\d|\b\w ?[-–—] ?\w$|[<>≤≥]")


class Choices:
    def __init__(self, values: tuple[str, ...], labels: Mapping[str, str]) -> None:
        self.values, self._labels = values, labels
        self.is_open = values[-1:] == (ANYTHING_ELSE,)  # It stands for every unnamed value.

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.values, self._labels.items())

    def spelled(self, text: str) -> str | None:
        """Return the value that a text spells: `1.0` spells 1, `y` true, and `35` 31...40."""
        if (value := self.vocabulary.get(text)) is not None:
            return value
        if self.is_open and fold(text) in NONE_OF_THESE and not self.vocabulary.get("yes"):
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

    def is_new(self, text: str) -> bool:
        """Whether a text could be a further value. `n/a` is not, nor `red or pink` beside red."""
        words = re.split(r"[\s,;/|?!]+", text)
        return fold(text) not in NO_VALUE and not any(map(self.vocabulary.get, filter(None, words)))

    def is_plainly_other(self, text: str) -> bool:
        """Whether a new value can be taken for "anything else" without asking.

        It cannot if it may be a slip for a named value, or lie within one, as `B` does in `A-C`.
        Where values have figures, a new one must be of their form, as `Zone 7` is of `Zone 1`.
        """
        named = self.values[:-1]
        if not self.is_open or self.bins or any(map(_ENDS.search, named)):
            return False
        if re.search(r"\d", text) and re.search(r"\d", "".join(named)):
            return shape_of(fold(text)) in (shape_of(fold(value)) for value in named)
        is_a_part = any(fold(text) in fold(value).split() for value in named)
        return not (is_a_part or suggestion(text.replace(".", ""), named, cutoff=0.75))

    @cached_property
    def unit(self) -> str:
        """The unit that its bins are measured in."""
        return column_unit("", dict.fromkeys(self.values, 1))

    @cached_property
    def bins(self) -> dict[str, Interval]:
        """The values that stand for numbers, if any is a range such as `31...40` or `65+`."""
        bins = intervals_in(self.values)
        if all(each.is_point for each in bins.values()):
            return {}
        return bins | {value: point(0) for value in self.values if fold(value) == "none"}

    @cached_property
    def has_mixed_units(self) -> bool:
        """Among `1-6 days` and `2-4 weeks`, a bare 3 could be in either unit."""
        bounds = (bound for value in self.bins for bound in bounds_in(value))
        return len({unit_of(bound.unit) for bound in bounds if bound.unit}) > 1

    def bins_holding(self, text: str) -> list[str]:
        with suppress(CellError):
            amount = Scale(self.unit).interval(text) if self.bins and is_amount(text) else None
            if amount and (bounds_in(text)[0].unit or not self.has_mixed_units):
                return [value for value, each in self.bins.items() if each.holds(amount.low)]
        return []
