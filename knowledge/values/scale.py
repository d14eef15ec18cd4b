"""Reads numbers, comparisons and ranges as their column means them.

Rules, records, further cases and answers all come to `Scale.interval`. The one exception is that,
for speed, a table's plain numerals, such as 38.5, are read in bulk by `tables/column.py`.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from knowledge.errors import CellError, Doubt
from knowledge.text import clip, fold
from knowledge.values import conditions, numerals, units
from knowledge.values.conditions import EVERY_NUMBER, Condition, Interval, just_above
from knowledge.values.lists import Listed
from knowledge.values.notation import Bound, Bounds, bounds_in
from knowledge.values.numerals import COMMA, LIKELY_POINT, POINT, UNSETTLED, readings, write_number
from knowledge.values.units import Unit, converts, unit_named, unit_of

LARGEST_FRACTION = 2  # A spreadsheet holds 200% as 2. A larger number is not taken for a share.
Seam = tuple[float, float]  # the space between two bands: (4, 5) for `1-4` and `5-9`


class WrongUnit(CellError):
    """A number has a known unit that does not convert to its column's."""


class AmbiguousNumber(CellError):
    """The `numeral` in a text could mean two numbers. The first is the one as written."""

    def __init__(self, text: str, numeral: str, numbers: tuple[float, float], unit: str) -> None:
        self.numeral, self.numbers = numeral, numbers
        self.spellings = [numerals.unambiguous(write_number(number)) + unit for number in numbers]
        first, second = (write_number(number) + unit for number in numbers)
        rewritten = " or ".join(clip(text.replace(numeral, each, 1)) for each in self.spellings)
        super().__init__(text, f"could be {first} or {second}. Write {rewritten}.")
        if not unit:
            self.doubt = Doubt(
                f"Which number is '{clip(text)}'?",
                {first: {"decimal": POINT}, second: {"decimal": COMMA}},
                f"'{clip(text)}' could be {first} or {second}. "
                "Give --decimal point or --decimal comma.",
            )


@dataclass(frozen=True)
class Scale:
    """A column's unit and decimal mark. `span` is its range of numbers, once it has been read."""

    unit: str = ""
    decimal: str = LIKELY_POINT
    span: tuple[float, float] | None = None
    shows_percent: bool = False  # Its cells have a %, so a bare 0.6 may mean 60%.
    holds_fractions: bool = False  # Its workbook shows 60%, and holds 0.6.

    def interval(self, text: str) -> Interval | None:
        """Return the numbers that a text takes in, or None if it is not about numbers."""
        bounds = self._bounds(text)
        numbers = [self._number(text, bound) for bound in bounds]
        if not bounds or math.isnan(sum(numbers)):
            return None
        low, high = EVERY_NUMBER
        for bound, number in zip(bounds, numbers, strict=True):
            if bound.sign in (">=", "=", ">"):
                low = just_above(number) if bound.sign == ">" else number
            if bound.sign in ("<=", "=", "<"):
                high = number if bound.sign == "<" else just_above(number)
        return Interval(low, high) if low < high else None

    def condition(self, listed: Listed) -> Condition | None:
        """Return None unless every part of a cell is about numbers."""
        intervals = [*filter(None, map(self.interval, listed.parts))]
        if not intervals or len(intervals) < len(listed.parts):
            return None
        named = conditions.either(intervals)
        return conditions.other_numbers(named) if listed.is_negated else named

    def seams(self, texts: Iterable[str]) -> tuple[Seam, ...]:
        """Return each space where a band ends, and the next begins one last digit further on."""
        ends, steps, of_bands = set[float](), set[Seam](), set[float]()
        lows, highs = set[float](), set[float]()
        for text in texts:
            for bound in (bounds := self._bounds(text)):
                ends.add(end := self._number(text, bound))
                of_bands.update([end] if len(bounds) == 2 else [])
                if bound.sign in ("<=", "="):
                    highs.add(end)
                    steps.add((end, self._number(text, bound, step=1)))
                if bound.sign in (">=", "="):
                    lows.add(end)
                    steps.add((self._number(text, bound, step=-1), end))
        return tuple(
            (high, low)
            for high, low in pairwise(sorted(ends))
            if (high, low) in steps and high in highs and low in lows and {high, low} & of_bands
        )

    def _bounds(self, text: str) -> Bounds:
        """The column's own unit may be any words, so it is tried where the grammar finds none."""
        own = fold(self.unit)
        match bounds_in(text) or bounds_in(fold(text).removesuffix(own).removeprefix(own)):
            case (low, high) if high.in_thousands and not low.in_thousands:
                # 30-60k begins at 30,000, but 500-2k begins at 500.
                is_shared = self._as_written(text, low) < self._as_written(text, high)
                return low._replace(in_thousands=is_shared), high
            case bounds:
                return bounds

    def _as_written(self, text: str, bound: Bound) -> float:
        numeral, mark = bound.numeral, self.decimal
        if "," in numeral and (bound.unit or self.unit) in ("£", "$"):
            mark = POINT
        with_point, with_comma = found = readings(numeral)
        is_in_doubt = mark == UNSETTLED or (mark == LIKELY_POINT and "," in numeral)
        if is_in_doubt and with_point and with_comma and found.is_ambiguous:
            raise AmbiguousNumber(text, numeral, (with_point, with_comma), "")
        return found.preferring(mark) or 0.0

    def _number(self, text: str, bound: Bound, step: int = 0) -> float:
        """Return NaN if its unit means nothing here. `step` is added to its last digit."""
        number = self._as_written(text, bound)
        if step:
            digits = re.sub(r"\D", "", bound.numeral)  # 2.50 has two decimals, and 2,500 none.
            decimals = round(math.log10(int(digits) / abs(number))) if number else len(digits) - 1
            number = round(number + step / 10**decimals, decimals)
        if bound.in_thousands and fold(self.unit) != "k":
            number = round(1000 * number, 9)
        if not bound.unit:
            return self._percentage(text, bound, number) if self.shows_percent else number
        if self.unit and converts(bound.unit, self.unit):
            return units.converted(number, unit_of(bound.unit), unit_of(self.unit))
        if not self.unit and bound.unit in units.CURRENCIES:
            return number
        if not self.unit and bound.unit == "%" and self.span and self.span != EVERY_NUMBER:
            return round(number / 100, 12) if self.span[1] <= LARGEST_FRACTION else number
        if bound.has_stuck_letter or not unit_named(bound.unit):
            return math.nan
        lack = 'has no unit. Put unit = "..." under [attributes.COLUMN] in the profile.'
        own = f"is in {self.unit}" if self.unit else lack
        raise WrongUnit(text, f"is in {bound.unit}, and its column {own}.")

    def _percentage(self, text: str, bound: Bound, number: float) -> float:
        """A bare 0.6 may be 60%. The column's own range tells which, or else it is in doubt."""
        scaled = round(100 * number, 10)
        if not (self.span and 0 < abs(number) <= LARGEST_FRACTION):
            return number
        low, high = self.span
        is_usual = low <= number <= high and self.span != EVERY_NUMBER
        if not low / 2 <= scaled <= high * 2:
            return number
        if self.holds_fractions and not is_usual:
            return scaled
        if not self.holds_fractions and (is_usual or abs(number) >= 1):
            return number
        raise AmbiguousNumber(text, bound.numeral, (number, scaled), "%")


def intervals_in(texts: Sequence[str]) -> dict[str, Interval]:
    """Read those of a column's texts that are about numbers, all in the same unit."""
    scale, intervals = Scale(column_unit("", dict.fromkeys(texts, 1)), POINT), {}
    for text in texts:
        with suppress(CellError):
            if interval := scale.interval(text):
                intervals[text] = interval
    return intervals


def column_unit(name: str, texts: Mapping[str, int], declared: str = "") -> str:
    """Return the unit to read a column in. `texts` has the number of cells with each text.

    It is the declared unit, or the heading's, or else the commonest in the cells. A unit that is
    not known, or that may be a slip, must be in most of the cells.
    """
    cells, examples = Counter[Unit](), dict[Unit, Bound]()
    for text, times in texts.items():
        for bound in bounds_in(text)[-1:]:
            cells[unit := unit_of(bound.unit)] += times
            if len(bound.unit) > len(examples.setdefault(unit, bound).unit):
                examples[unit] = bound  # "3 days" spells it better than "1 day"
    written = [unit for unit in cells if examples[unit].unit]
    if not written:
        return declared
    commonest = min(written, key=lambda unit: (-cells[unit], unit.size))
    example, heading = examples[commonest], units.unit_in_heading(name)
    if declared:  # It gives way only to an unrelated unit that every cell has.
        return declared if len(cells) > 1 or converts(example.unit, declared) else example.unit
    if heading and converts(example.unit, heading):
        return heading
    is_in_most = cells[commonest] > max(cells.total() / 2, 1 if example.has_stuck_letter else 0)
    return example.unit if is_in_most or not _has_doubtful_unit(example) else ""


def refuse_bare_numbers(texts: Iterable[str]) -> None:
    """Refuse a number with no unit, where it may not have the unit of the other cells.

    `65+` beside `< 3 months` is not in months. The caller checks that no unit is declared.
    """
    bounds = [(text, bound) for text in texts for bound in bounds_in(text)]
    with_units = [bound for _, bound in bounds if bound.unit]
    named = {unit_of(bound.unit): bound.unit for bound in with_units}
    is_time = any(unit.quantity == "time" for unit in named)
    if len(named) > 1 or is_time or any(map(_has_doubtful_unit, with_units)):
        for text, bound in bounds:
            if not bound.unit and any(readings(bound.numeral)):
                raise CellError(
                    text,
                    f"has no unit, and its column has {' and '.join(named.values())}. Write its "
                    "unit, or give the column a unit in its heading or its profile.",
                )


def _has_doubtful_unit(bound: Bound) -> bool:
    return bound.has_stuck_letter or not unit_named(bound.unit)
