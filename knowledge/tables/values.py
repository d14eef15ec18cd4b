"""Reads what a column's different texts mean: numbers, words, or nothing."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knowledge.arrays import Flags, Floats, Ints, distinct, narrow_type, run_starts
from knowledge.errors import InputError
from knowledge.options import Options
from knowledge.reading.figures import FIGURE, Figures, words_of
from knowledge.reading.layout import Sheet
from knowledge.reading.shapes import MISSING_MARKS, NOT_A_NUMBER, is_quantity, without_unit
from knowledge.tables.table import MISSING
from knowledge.text import clip, fold, tidy
from knowledge.values.numerals import Readings, readings, write_number

_PLAIN_NUMBERS = re.compile(r"(?:-?\d{1,15}+(?:\.\d++)?+(?:e-\d\d?)?+\n)*+", re.ASCII)
_CLEARLY_DECIMAL = re.compile(r"\.(?!\d{3}\n)|\d{4}\.|\b0\.")
_FEW_NUMBERS = 5  # These, with <1 or >5 beside them, are choices.
_LIMIT = re.compile(r"([<>≤≥])=? ?")
_WRITTEN_WITH_A_POINT = ("$", "£", "¥", "₹")
_NO_NUMBER = Readings(None, None)
_NO_VALUE = MISSING_MARKS | NOT_A_NUMBER


class _Quantities(NamedTuple):
    numbers: Floats
    unit: str
    side: Ints  # -1 where a text starts with <, 1 where with >, and otherwise 0


class Values:
    """A column's cells in the rows that are cases. Each array has an entry for each text.

    `span` is the range of the column's numbers in a tree that is trained already.
    """

    def __init__(
        self,
        sheet: Sheet,
        name: str,
        rows: Ints | slice,
        options: Options,
        span: tuple[float, float] | None = None,
    ) -> None:
        self._span = span
        self.name, self.sheet, self.options, self._rows = name, sheet, options, rows
        texts, self.codes, self.declared = sheet.columns[sheet.index[name]].take(rows)
        self.tallies = np.bincount(self.codes, minlength=len(texts))
        self.words = _each(tidy, words_of(texts))  # the first of the texts
        self._figures = texts if isinstance(texts, Figures) else None
        self.texts = replace(self._figures, words=self.words) if self._figures else self.words

    def flag(self, marks: frozenset[str] | set[str]) -> Flags:
        """Flag the texts that are among some marks, in any letter case."""
        flags = np.zeros(len(self.texts), bool)
        if not marks.isdisjoint(self._folded):
            flags[: len(self.words)] = [text in marks for text in self._folded]
        if self._figures and (figures := [mark for mark in marks if FIGURE.match(mark)]):
            candidates = np.ones(len(self._figures.cells), bool)
            if self._figures.numbers is not None:
                meant = [each for mark in figures for each in readings(mark) if each is not None]
                candidates = np.isin(self._figures.numbers, meant)
            for index in (np.flatnonzero(candidates) + len(self.words)).tolist():
                flags[index] = fold(self.texts[index]) in marks
        return flags & self._occurs

    @cached_property
    def _folded(self) -> list[str]:
        return _each(fold, self.words)

    @cached_property
    def _occurs(self) -> Flags:
        return self.tallies > 0

    @cached_property
    def literal(self) -> set[str]:
        """The folded texts that are values, whatever they would otherwise stand for."""
        declared = set(map(fold, self.declared.choices)) - set(
            map(fold, self.options.missing or ())
        )
        return declared | set(map(fold, self.options.literal or ()))

    @cached_property
    def is_missing(self) -> Flags:
        named = [*(self.options.missing or ()), *(self.options.wildcard or ())]
        return self.flag({*MISSING_MARKS, "*", *map(fold, named)} - self.literal)

    @cached_property
    def is_value(self) -> Flags:
        """The texts that occur, and are not missing."""
        return self._occurs & ~self.is_missing

    @cached_property
    def is_not_a_number(self) -> Flags:
        return self.is_value & self.flag(NOT_A_NUMBER - self.literal)

    @cached_property
    def is_filled(self) -> Flags:
        """The values, less those such as NA that say there is none."""
        return self.is_value & ~self.is_not_a_number

    @cached_property
    def is_word(self) -> Flags:
        """The values that could not stand in a column of numbers."""
        return self.is_filled & np.isnan(self.numbers)

    @property
    def is_limit(self) -> Flags:
        """The numbers that were written with a sign, as <0.5 is."""
        return (self._quantities.side != 0) & ~np.isnan(self.numbers)

    @cached_property
    def distinct_numbers(self) -> Floats:
        ordered = np.sort(self.numbers)  # NaN comes last.
        ordered = ordered[: np.searchsorted(ordered, np.nan)]
        return ordered[run_starts(ordered)]

    @property
    def numbers(self) -> Floats:
        """The number that each text spells, or NaN."""
        return self._quantities.numbers

    @property
    def unit(self) -> str:
        return self._quantities.unit

    def coded_numbers(self) -> tuple[Floats, Ints]:
        """Return the distinct numbers, and each case's index among them, or MISSING."""
        is_nan = np.isnan(self.numbers)  # These would slow the sort.
        order = np.argsort(np.where(is_nan, np.inf, self.numbers))[: np.count_nonzero(~is_nan)]
        ordered = self.numbers.take(order)
        is_new = run_starts(ordered)
        by_text = np.full(len(self.texts), MISSING, narrow_type(int(is_new.sum())))
        by_text[order] = np.cumsum(is_new, dtype=by_text.dtype) - 1
        return ordered.compress(is_new), by_text.take(self.codes)

    def chosen(self, flags: Flags, most: int | None = None) -> Iterator[str]:
        return (self.texts[index] for index in np.flatnonzero(flags)[:most].tolist())

    def cell(self, flags: Flags) -> str:
        """Name the first cell whose text is flagged, as "Row 4, age: 'old'"."""
        position = int(flags[self.codes].argmax())
        row = self.sheet.numbers[self._rows][position]
        return f"Row {row}, {self.name}: '{clip(self.texts[self.codes[position]])}'"

    @cached_property
    def _quantities(self) -> _Quantities:
        """Take the numbers that the file declares as they are, and read the rest from the texts."""
        numbers, side = np.full(len(self.texts), np.nan), np.zeros(len(self.texts), np.int8)
        if self.declared.numbers is not None:
            numbers[self.is_filled] = self.declared.numbers[self.is_filled]
        if self._figures and self._are_read(self._figures):
            numbers[len(self.words) :] = self._figures.numbers
            numbers[~self.is_filled] = np.nan
        wanted = self.is_filled & np.isnan(numbers)
        indexes = np.flatnonzero(wanted)
        sample = (self.texts[index] for index in indexes[:: len(indexes) // 100 + 1].tolist())
        if not indexes.size or (len(indexes) > 200 and not any(map(is_quantity, sample))):
            return _Quantities(numbers, self.declared.unit, side)
        texts = list(self.chosen(wanted))
        joined = "\n".join([*texts, ""])
        is_clear = "." not in joined or _CLEARLY_DECIMAL.search(joined)
        if self.options.decimal != "comma" and is_clear and _PLAIN_NUMBERS.fullmatch(joined):
            numbers[wanted] = np.array(texts, dtype=np.float64)
            return _Quantities(numbers, self.declared.unit, side)
        signs = [_LIMIT.match(text) for text in texts]
        texts = [
            text[sign.end() :] if sign else text for text, sign in zip(texts, signs, strict=True)
        ]
        spelled = [(readings(numeral), unit) for numeral, unit in map(without_unit, texts)]
        units = [unit for pair, unit in spelled if pair != _NO_NUMBER]
        units += [""] * int(np.count_nonzero(~np.isnan(numbers)))
        unit = self.declared.unit or _shared_unit(units)
        pairs = [pair if own in ("", unit) else _NO_NUMBER for pair, own in spelled]
        is_pointed = unit in _WRITTEN_WITH_A_POINT and self.sheet.separator != ";"
        mark = self._decimal_mark(pairs, indexes, is_pointed)
        numbers[wanted] = [pair.preferring(mark) for pair in pairs]
        side[wanted] = [0 if sign is None else -1 if sign[1] in "<≤" else 1 for sign in signs]
        numbers[(side != 0) & ~self._are_limits(numbers, side)] = np.nan
        is_beyond = indexes[[bool(sign and sign[0].strip() in "<>") for sign in signs]]
        numbers[is_beyond] = np.nextafter(numbers[is_beyond], side[is_beyond] * np.inf)
        return _Quantities(numbers, unit, side)

    def _are_read(self, figures: Figures) -> bool:
        """Whether figures come as numbers, read with the decimal mark that would be chosen here."""
        if figures.numbers is None or figures.mark is None:
            return figures.numbers is not None
        if self.options.decimal:
            return self.options.decimal == figures.mark
        marks = _needed_marks(list(map(readings, figures.sample))) or decimal_marks(self.sheet)
        if not (marks or self.sheet.decimal) and self.sheet.separator == ",":
            return figures.mark == "point"
        return marks == {figures.mark}

    def _are_limits(self, numbers: Floats, side: Ints) -> Flags:
        """A laboratory writes <0.5 for what is too small to measure. That counts as just under."""
        measured = numbers[(side == 0) & ~np.isnan(numbers)]
        if self._span is None and len(measured) <= _FEW_NUMBERS:
            return np.zeros(len(numbers), bool)
        low, high = self._span or (measured.min(), measured.max())
        return np.where(side < 0, numbers <= low, numbers >= high)

    def _decimal_mark(self, pairs: list[Readings], indexes: Ints, is_pointed: bool) -> str:
        """Return "point" if 1.234 is a little over one, and "comma" if it is over a thousand."""
        if self.options.decimal:
            return self.options.decimal
        doubtful = next((i for i, pair in enumerate(pairs) if pair.is_ambiguous), None)
        if doubtful is None or self.declared.kind or pairs.count(_NO_NUMBER) >= len(pairs) / 2:
            return "point"
        if len(marks := _needed_marks(pairs)) == 1:
            return marks.pop()
        text, separator = self.texts[indexes[doubtful]], self.sheet.separator
        marks = decimal_marks(self.sheet)
        # Where commas part the cells, a 3,4 in another column may as well be a list.
        if len(marks) == 1 and not (separator == "," and marks == {"comma"}):
            return marks.pop()
        if self.sheet.decimal == "comma" and separator == "," and self._span:
            # The tree's mark and this file's separator point different ways.
            low, high = self._span
            number = pairs[doubtful].preferring
            fitting = [mark for mark in ("point", "comma") if low <= (number(mark) or 0) <= high]
            return fitting[0] if len(fitting) == 1 else self.sheet.decimal
        if self.sheet.decimal:
            return self.sheet.decimal
        is_usual = is_pointed or separator == "," or (separator != ";" and "," not in text)
        if is_usual and marks != {"comma"}:
            return "point"
        either = " or ".join(write_number(number or 0) for number in pairs[doubtful])
        cell = self.cell(np.arange(len(self.texts)) == indexes[doubtful])
        raise InputError(f"{cell} could be {either}. Give --decimal point or --decimal comma.")


def _each(respell: Callable[[str], str], texts: Sequence[str]) -> list[str]:
    """Tidy or fold texts in one call, which for a million names is several times as fast."""
    parts = respell("\0".join(texts)).split("\0")
    return list(map(str.strip, parts) if len(parts) == len(texts) else map(respell, texts))


def decimal_marks(sheet: Sheet) -> set[str]:
    """Return the decimal marks that a sheet's columns of numerals show.

    A workbook's own numbers show none, since they were not spelled by its author.
    """
    rows, marks = np.flatnonzero(sheet.is_case)[:200], set()
    for column in sheet.columns[:100]:
        numbers = column.declared.numbers
        codes = distinct(column.codes[rows]).tolist()
        texts = [column.texts[code] for code in codes if numbers is None or np.isnan(numbers[code])]
        filled = [text.strip() for text in texts if fold(text) not in _NO_VALUE]
        pairs = [readings(numeral) for numeral, _ in map(without_unit, filled)]
        if pairs.count(_NO_NUMBER) < len(pairs) / 4:
            marks |= _needed_marks(pairs)
    return marks


def _needed_marks(pairs: list[Readings]) -> set[str]:
    """Return the decimal marks that some text can only be read with."""
    return {pair.needed_mark for pair in pairs if pair.needed_mark}


def _shared_unit(units: list[str]) -> str:
    """Return the unit that the numbers carry. In 2, 3, 4, 5more there is none."""
    if not any(units):
        return ""
    [(unit, times)] = Counter(filter(None, units)).most_common(1)
    return unit if times >= 0.8 * len(units) or not unit[0].isalpha() else ""
