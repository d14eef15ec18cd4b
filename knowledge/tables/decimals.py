"""Settles a sheet's decimal mark, which says whether 1.234 is near one or over a thousand."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from knowledge.arrays import distinct
from knowledge.options import Options
from knowledge.reading.columns import ArrowTexts
from knowledge.reading.sheet import Sheet
from knowledge.values.lists import may_be_a_list
from knowledge.values.notation import bounds_in
from knowledge.values.numerals import COMMA, LIKELY_POINT, POINT, UNSETTLED, readings

_ROWS, _COLUMNS, _FIGURES, _TEXTS = 5000, 100, 300, 20  # the most that are looked at
# Most numerals with a mark show which it is. Those with just three digits after it do not.
_TELLING = re.compile(r"[.,](?:\d\d?|\d{4,}|\d+[.,]\d+)(?!\d)|(?:\d{4}|\b0)[.,]\d")
_POINTED = re.compile(r"\d\.\d{3}")


def decimal_mark(sheet: Sheet, options: Options, *, has_lists: bool = False) -> str:
    """Go by the option, or by numerals such as 38,5 that read only one way, or by the separator.

    With `has_lists`, as in rules, a cell such as `1,2` shows nothing: it may be a list.
    """
    if options.decimal:
        return options.decimal
    marks, may_have_lists = set[str | None](), False
    for text in _marked_texts(sheet, _TELLING):
        if has_lists and may_be_a_list(text):
            may_have_lists = True
        else:
            marks.update(readings(bound.numeral).needed_mark for bound in bounds_in(text))
    may_have_commas = sheet.separator == ";" or sheet.decimal == COMMA
    if POINT in marks:  # The point may be that of a clause number, such as 4.1.
        return UNSETTLED if COMMA in marks else LIKELY_POINT if may_have_commas else POINT
    if COMMA in marks:  # Where commas part the cells, 3,4 may as well be a list.
        return UNSETTLED if sheet.separator == "," else COMMA
    if sheet.separator == "," and not may_have_lists:
        return UNSETTLED if may_have_commas else POINT
    if has_lists and sheet.separator != "," and sheet.frame is None:  # Experts write < 15.000.
        may_have_commas |= any(_marked_texts(sheet, _POINTED))
    return sheet.decimal or (UNSETTLED if may_have_commas else LIKELY_POINT)


def _marked_texts(sheet: Sheet, pattern: re.Pattern[str]) -> Iterator[str]:
    """A workbook's own numbers are passed over, since its author did not spell them."""
    rows = np.flatnonzero(sheet.is_case[:_ROWS])
    for texts, codes, declared in sheet.columns[:_COLUMNS]:
        used = distinct(codes[rows])
        if declared.numbers is not None:
            used = used[np.isnan(declared.numbers[used])]
        if isinstance(texts, ArrowTexts):  # These are many, and slow to fetch.
            are_whole = texts.numbers is not None and not texts.mark
            used = used[: len(texts.words) + (0 if are_whole else _FIGURES)]
        found = map(texts.__getitem__, used.tolist())
        yield from islice(filter(pattern.search, found), _TEXTS)
