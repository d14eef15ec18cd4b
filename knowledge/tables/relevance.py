"""Spots the columns that have the highest gain and no meaning: serials, names, dates, free text."""

import re

import numpy as np

from knowledge.arrays import Floats
from knowledge.tables.shapes import is_date
from knowledge.tables.values import Values
from knowledge.text import fold

EMPTY = "empty"

_SERIAL_NAME = re.compile(
    r"(.*[\W_])?(id|uid|no|nr|serial|index|idx|row|ref|ticket|phone)\.?|.*#|unnamed: ?0"
    r"|(case|patient|record|serial|row|ticket|order|sample|account|phone)[ _]?(number|num|id)?"
    r"|number|.*[编編序番]号"
)
_MEASURE_NAME = re.compile(
    r"(.*[\W_])?(x|age|temp\w*|score|weight|height|size|days|years?)([\W_].*)?"
)
_PROSE_NAME = re.compile(r"(.*[\W_])?(name|surname|notes?|comments?|remarks?|e-?mail)|姓名|备注")
_DATE_NAME = re.compile(r"(.*[\W_])?(date|datum|timestamp|dob)([\W_].*)?|.*日期")


def reason_to_leave_out(values: Values, weights: Floats | None = None) -> str | None:
    """Return what the column holds, if it should not be asked about."""
    is_value = values.is_value & ~values.is_not_a_number
    if not is_value.any():
        return EMPTY
    if values.is_any.any():
        return None  # Its author wrote it to be asked.
    tallies = values.tallies
    if weights is not None:
        tallies = np.bincount(values.codes, np.maximum(weights, 1), len(tallies))
    name, cases = fold(re.sub(r"(?<=[a-z])(?=I[dD]$)", " ", values.name)), tallies[is_value].sum()
    sample = list(values.chosen(is_value, 100))
    if sum(map(is_date, sample)) >= 0.8 * len(sample):
        return "dates"
    if values.tallies[values.is_word].sum() > 0.1 * values.tallies[is_value].sum():
        different = int(is_value.sum())
        if different <= 10_000:
            different = len(set(map(fold, values.chosen(is_value))))
        return _about_words(name, sample, different, cases)
    return _about_numbers(name, values, cases)


def _about_words(name: str, sample: list[str], different: int, cases: float) -> str | None:
    is_named_so = bool(_PROSE_NAME.fullmatch(name) or _SERIAL_NAME.fullmatch(name))
    words = sum(text.count(" ") + 1 for text in sample) / len(sample)
    if (
        (different >= 7 and different >= 0.9 * cases)
        or (different > 20 and different > 0.5 * cases)
        or (is_named_so and (different > 0.6 * cases or different > 20))
        or (words >= 6 and different > 10 and different > 0.2 * cases)
    ):
        return "free text" if words >= 4 else "names or codes, one to a case"
    return None


def _about_numbers(name: str, values: Values, cases: float) -> str | None:
    numbers = values.distinct_numbers
    if len(numbers) < 3:
        return None
    if _DATE_NAME.fullmatch(name) and numbers[0] > 20_000:
        return "dates"  # as spreadsheets and clocks count them
    if (numbers % 1).any() or numbers[0] < 0 or _MEASURE_NAME.fullmatch(name):
        return None
    are_unique = len(numbers) == cases
    is_dense = numbers[-1] - numbers[0] < 1.25 * len(numbers)
    if _SERIAL_NAME.fullmatch(name):
        is_serial = len(numbers) > 0.8 * cases or (len(numbers) > 20 and name.endswith("id"))
    else:
        comes_first = values.name == values.sheet.names[0]
        counts_up = bool((np.diff(values.numbers[values.codes]) > 0).all())
        starts_like_one = numbers[0] <= 1 or numbers[0] >= 100 or cases >= 50
        is_run = is_dense and cases >= 5 and starts_like_one and (comes_first or counts_up)
        is_long = cases >= 10 and numbers[0] >= max(1e8, numbers[-1] / 10)  # accounts, phones
        is_serial = are_unique and (is_run or is_long)
    return "serial numbers" if is_serial else None
