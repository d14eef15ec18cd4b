"""Reads what a column's different texts mean: numbers, words, or nothing."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from knowledge.arrays import Flags, Floats, Ints, narrow_type, run_starts
from knowledge.cores import cached_property
from knowledge.errors import CellError
from knowledge.options import Options
from knowledge.reading.columns import NUMERAL_OR_CODE, ArrowTexts, python_texts
from knowledge.reading.sheet import Sheet
from knowledge.tables.table import MISSING
from knowledge.text import clip, fold, tidy
from knowledge.values.conditions import EVERY_NUMBER, Interval, just_above, point
from knowledge.values.marks import MISSING_MARKS, NOT_A_NUMBER
from knowledge.values.notation import bounds_in
from knowledge.values.numerals import LIKELY_POINT, POINT, readings, unambiguous, write_number
from knowledge.values.scale import (
    LARGEST_FRACTION,
    AmbiguousNumber,
    Scale,
    column_unit,
    refuse_bare_numbers,
)

# Lines of these mean the same to NumPy as to `Scale`, which is a hundred times slower.
_PLAIN_NUMBERS = re.compile(r"(?:-?\d{1,15}+(?:\.\d++)?+(?:e-\d\d?)?+\n)*+", re.ASCII)
_FEW_NUMBERS = 5  # Beside so few numbers, <1 and >5 are choices, and not limits.


class _Numbers(NamedTuple):
    numbers: Floats  # NaN for a text that is no number
    unit: str
    limits: list[int]  # the texts such as <0.5
    spelled: list[str]  # the texts that were read one by one, and an example of the others
    errors: list[CellError]  # They matter only if the column turns out to be one of numbers.


class ColumnCells:
    """A column's cells in some rows. Row i has the text `texts[codes[i]]`.

    Each different text is read once, so tallies, numbers and flags have an entry for each text.

    `scale` has the unit that a profile declares. In cases to classify, it is the tree's own scale,
    and `thresholds` are the numbers that the tree compares with.
    """

    def __init__(
        self,
        sheet: Sheet,
        name: str,
        rows: Ints | Flags | slice,
        options: Options,
        scale: Scale | None = None,
        thresholds: Floats | None = None,
    ) -> None:
        self._thresholds = thresholds
        self._scale = replace(scale or Scale(), decimal=sheet.decimal or LIKELY_POINT)
        self.name, self.sheet, self.options, self._rows = name, sheet, options, rows
        texts, self.codes, self.declared = sheet.columns[sheet.index[name]].take(rows)
        self.tallies: Ints = np.bincount(self.codes, minlength=len(texts)).astype(np.int32)
        self.occurs = self.tallies > 0
        self.is_first, self.heading = name == sheet.names[0], fold(name)
        self.notes: list[str] = []  # for the author, on what was merged or assumed
        self.words = _each(tidy, python_texts(texts))  # The later texts stay in Arrow.
        self._in_arrow = texts if isinstance(texts, ArrowTexts) else None
        self.texts = replace(self._in_arrow, words=self.words) if self._in_arrow else self.words

    def flag(self, marks: frozenset[str] | set[str]) -> Flags:
        """Flag the texts that are among some marks, in any letter case."""
        flags = np.zeros(len(self.texts), bool)
        if not marks.isdisjoint(self._folded):
            flags[: len(self.words)] = [text in marks for text in self._folded]
        if self._in_arrow and (numerals := [mark for mark in marks if NUMERAL_OR_CODE.match(mark)]):
            candidates = np.ones(len(self._in_arrow.cells), bool)
            if self._in_arrow.numbers is not None:
                meant = [each for mark in numerals for each in readings(mark) if each is not None]
                candidates = np.isin(self._in_arrow.numbers, meant)
            for index in (np.flatnonzero(candidates) + len(self.words)).tolist():
                flags[index] = fold(self.texts[index]) in marks
        return flags & self.occurs

    @cached_property
    def _folded(self) -> list[str]:
        return _each(fold, self.words)

    @cached_property
    def literal(self) -> set[str]:
        """The folded texts that are values, whatever they would otherwise stand for."""
        declared = folded(self.declared.choices) - folded(self.options.missing)
        return declared | folded(self.options.literal)

    @cached_property
    def is_missing(self) -> Flags:
        named = folded(self.options.missing) | folded(self.options.wildcard)
        return self.flag({*MISSING_MARKS, "*", *named} - self.literal)

    @cached_property
    def is_value(self) -> Flags:
        """The texts that occur, and are not missing."""
        return self.occurs & ~self.is_missing

    @cached_property
    def is_filled(self) -> Flags:
        """The values, less those such as NA that say there is none."""
        return self.is_value & ~self.flag(NOT_A_NUMBER - self.literal)

    @cached_property
    def is_word(self) -> Flags:
        """The values that could not stand in a column of numbers."""
        return self.is_filled & np.isnan(self.numbers)

    @property
    def are_numerals(self) -> bool:
        return bool(len(self.distinct_numbers)) and not self.is_word.any()

    @property
    def is_limit(self) -> Flags:
        """The numbers that were written with a sign, as <0.5 is."""
        flags = np.zeros(len(self.texts), bool)
        flags[self._read.limits] = True
        return flags & ~np.isnan(self.numbers)

    @property
    def distinct_numbers(self) -> Floats:
        return self._ranked[0]

    @property
    def numbers(self) -> Floats:
        """The number that each text spells, or NaN."""
        return self._read.numbers

    @property
    def unit(self) -> str:
        return self._read.unit

    def coded_numbers(self) -> tuple[Floats, Ints]:
        """Return the distinct numbers, and each case's index among them, or MISSING."""
        distinct, by_text = self._ranked
        return distinct, by_text.take(self.codes)

    @cached_property
    def _ranked(self) -> tuple[Floats, Ints]:
        is_nan = np.isnan(self.numbers)  # These would slow the sort.
        order = np.argsort(np.where(is_nan, np.inf, self.numbers))[: np.count_nonzero(~is_nan)]
        ordered = self.numbers.take(order)
        is_new = run_starts(ordered)
        by_text = np.full(len(self.texts), MISSING, narrow_type(int(is_new.sum())))
        by_text[order] = np.cumsum(is_new, dtype=by_text.dtype) - 1
        return ordered.compress(is_new), by_text

    def chosen(self, flags: Flags, most: int | None = None) -> Iterator[str]:
        return (self.texts[index] for index in np.flatnonzero(flags)[:most].tolist())

    def count(self, flags: Flags) -> int:
        """Count the cells whose text is flagged."""
        return int(self.tallies[flags].sum())

    def cell(self, flags: Flags) -> str:
        """Name the first cell whose text is flagged, as "Row 4, age: 'old'"."""
        return self.cell_at(int(flags[self.codes].argmax()))

    def cell_at(self, position: int) -> str:
        return f"{self.place(position)}: '{clip(self.texts[self.codes[position]])}'"

    def require_clear_numbers(self, *, unit_is_declared: bool) -> None:
        """Refuse a number that has two readings, or the wrong unit, or lacks one that it needs."""
        try:
            for error in self._read.errors:
                raise error
            if not unit_is_declared:
                refuse_bare_numbers(self._read.spelled)
        except CellError as error:
            codes = [code for code, text in enumerate(self.texts) if text == error.text]
            place = self.place(int(np.isin(self.codes, codes).argmax())) if codes else self.name
            raise error.at(place) from None

    def place(self, position: int) -> str:
        return f"Row {self.sheet.numbers[self._rows][position]}, {self.name}"

    @cached_property
    def _read(self) -> _Numbers:
        """Take plain numbers all at once, and give each other text to the column's scale."""
        numbers, stored_unit = self._plain_numbers(), self.declared.unit
        plain, texts = np.flatnonzero(~np.isnan(numbers)), self._other_texts(numbers)
        tallies = {text: int(self.tallies[index]) for index, text in texts.items()}
        top = int(plain[numbers.take(plain).argmax()]) if plain.size else None
        largest = "" if top is None else self.texts[top]
        example = f"1{stored_unit}" if stored_unit else largest  # It stands for the plain numbers.
        scale = self._scale
        if scale.span is None:
            tallies |= {example: int(self.tallies[plain].sum())} if plain.size else {}
            scale = replace(scale, unit=column_unit(self.name, tallies, scale.unit))
        if top is not None and numbers[top] > LARGEST_FRACTION:  # Then none of them is a fraction.
            scale = replace(scale, shows_percent=False)
        if stored_unit != scale.unit and (stored_unit or scale.shows_percent):
            for index in plain.tolist():
                texts[index] = unambiguous(write_number(numbers[index])) + stored_unit

        limits, errors = {}, []
        for index, text in texts.items():
            try:
                interval = scale.interval(text)
            except CellError as error:
                errors.append(error)
                interval = point(error.numbers[0]) if isinstance(error, AmbiguousNumber) else None
            numbers[index] = interval.low if interval and interval.is_point else math.nan
            if interval and not interval.is_point:
                limits[index] = interval
        numbers[[*limits]] = self._beyond_limits([*limits.values()], numbers)
        spelled = [text for index, text in texts.items() if not math.isnan(numbers[index])]
        return _Numbers(numbers, scale.unit, [*limits], [*spelled, example], errors)

    def _other_texts(self, numbers: Floats) -> dict[int, str]:
        """Return the texts that are no plain numbers, unless a sample shows them to be words."""
        others = np.flatnonzero(self.is_filled & np.isnan(numbers)).tolist()
        sample = (self.texts[index] for index in others[:: len(others) // 100 or 1])
        if len(others) > 200 and not any(map(bounds_in, sample)):
            return {}
        return {index: self.texts[index] for index in others}

    def _plain_numbers(self) -> Floats:
        """Return the numbers that the file declares, or spells in the plainest way, or NaN."""
        numbers, mark = np.full(len(self.texts), np.nan), self._scale.decimal
        if self.declared.numbers is not None:
            numbers[:] = self.declared.numbers
        in_arrow, mark = self._in_arrow, POINT if mark == LIKELY_POINT else mark
        if in_arrow and in_arrow.numbers is not None and in_arrow.mark in (None, mark):
            numbers[len(self.words) :] = in_arrow.numbers
        numbers[~self.is_filled] = np.nan
        wanted = self.is_filled & np.isnan(numbers)
        if _PLAIN_NUMBERS.fullmatch("\n".join([*self.chosen(wanted, 20), ""])):
            texts = list(self.chosen(wanted))
            joined = "\n".join([*texts, ""])
            if _PLAIN_NUMBERS.fullmatch(joined) and (mark == POINT or "." not in joined):
                numbers[wanted] = np.array(texts, dtype=np.float64)
        return numbers

    def _beyond_limits(self, limits: list[Interval], numbers: Floats) -> list[float]:
        """A laboratory writes <0.5 for what is too small to measure. That counts as just under."""
        if not limits:
            return []
        if self._scale.span is None:
            ends = numbers[~np.isnan(numbers)]
            ends = ends if len(ends) > _FEW_NUMBERS else ends[:0]
        else:
            ends = np.array(self._scale.span) if self._thresholds is None else self._thresholds
        least, most = (ends.min(), ends.max()) if ends.size else EVERY_NUMBER
        if self._thresholds is None:  # Then <=0.5 is a limit too, where 0.5 is the least.
            least = just_above(least)

        def beyond(limit: Interval) -> float:
            if limit.low == -math.inf and limit.high <= least:
                return math.nextafter(limit.high, -math.inf)
            return limit.low if limit.high == math.inf and limit.low >= most else math.nan

        return [*map(beyond, limits)]


def folded(texts: Iterable[str] | None) -> set[str]:
    return set(map(fold, texts or ()))


def _each(respell: Callable[[str], str], texts: Sequence[str]) -> list[str]:
    """Tidy or fold texts in one call, which for a million names is several times as fast."""
    parts = respell("\0".join(texts)).split("\0")
    return list(map(str.strip, parts) if len(parts) == len(texts) else map(respell, texts))
