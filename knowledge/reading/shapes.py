"""Tells from its shape whether a cell is a date, a quantity, a bound, or a mark for "no value"."""

import re

from knowledge.text import fold
from knowledge.values.numerals import read_number

MISSING_MARKS = frozenset({"", "?", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!"})
MISSING_MARKS |= {"#null!", "#spill!", "#calc!", "#error!", "#nv", "#wert!"}
# Among numbers these can only mean "no value". Among words they may be values.
NOT_A_NUMBER = frozenset({"na", "n/a", "n.a.", "nan", "null", "<na>", "\\n", "-", "–", "—", "."})
DASHES = frozenset({"-", "–", "—"})
# What the author of a rule writes in place of a condition.
NO_CONDITION = DASHES | {"*", "any", "n/a", "otherwise", "else"}

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"(?:[0-2]?\d|3[01])(?:st|nd|rd|th|er|\.)?"
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]\.?m\.?)? ?(?:z|utc|gmt|[+-]\d\d:?\d\d)?"
_DATES = (
    r"(?:19|20)\d\d ?[-/.年년] ?[01]?\d ?[-/.月월] ?[0-3]?\d ?[日일.]?",
    r"(?:19|20)\d\d(?:[-/][01]\d|年[01]?\d月)",
    r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:t?\d{6}z?)?",
    r"[0-3]?\d[-/.] ?[0-3]?\d[-/.] ?(?:19|20)\d\d",
    r"[0-3]?\d[-/][0-3]?\d[-/]\d\d|[0-3]\d\.[01]\d\.\d\d",
    r"[01]?\d/(?:19|20)\d\d",
    r"[01]?\d月[0-3]?\d日",
    rf"{_DAY}[-/ ]?(?:of )?{_MONTH}(?:[-/, ]{{0,2}}\d\d(?:\d\d)?)?",
    rf"{_DAY}[- ](?:de )?[^\W\d]{{3,10}}\.?[- ](?:de )?(?:19|20)\d\d",
    rf"{_MONTH}[-/ ](?:{_DAY}(?:[-/, ]{{1,2}}\d\d(?:\d\d)?)?|'?\d\d|\d{{4}})",
    rf"(?:19|20)\d\d[-/ ]{_MONTH}(?:[-/ ]{_DAY})?",
)
_DATE = re.compile(
    rf"(?:[^\W\d]{{2,10}}\.?,? )?(?:{'|'.join(_DATES)})(?:(?:t|,? |\ at\ ){_TIME})?(?: \d{{4}})?"
)
_TIME_OR_SHORT_DATE = re.compile(rf"{_TIME}|[0-3]?\d\.[01]?\d\.\d\d")
_QUANTITY = re.compile(
    r"([-+−]?)([$€£¥₹]?) ?([-+−]?[\d.,][\d.,'’ ]*?) ?([$€£¥₹%]|°?[^\W\d]{0,8}(?:/[^\W\d]{1,4})?)"
)
_AMOUNT = r"[$€£¥₹]?[-+−]?\d[\d.,]* ?[^\s\d]{0,8}?"
_BOUND = re.compile(
    rf"(?:[<>≤≥]=?|under|over) ?{_AMOUNT}|{_AMOUNT}\+"
    rf"|[\[\](]?{_AMOUNT} ?(?:-|–|to|\.\.+) ?{_AMOUNT}[\[\])]?"
)
_ACCOUNTING = re.compile(r"([$€£¥₹]?) *\((.*\d.*)\)")
_ACCOUNTING_ZERO = re.compile(r"([$€£¥₹]) *-")


def is_date(text: str) -> bool:
    return len(text) < 60 and bool(_DATE.fullmatch(fold(text)))


def may_be_date(text: str) -> bool:
    return is_date(text) or bool(_TIME_OR_SHORT_DATE.fullmatch(fold(text[:60])))


def is_bound(text: str) -> bool:
    """Whether a cell is a comparison or a range, such as ">= 38", "12-18 mm" or "[1..2]"."""
    return len(text) < 60 and bool(_BOUND.fullmatch(fold(text)))


def without_unit(text: str) -> tuple[str, str]:
    """Split "38 kg" or "$5" into a numeral and its unit. Other text comes back whole."""
    if len(text) > 60 or read_number(text) is not None:
        return text, ""
    if negative := _ACCOUNTING.fullmatch(text):
        text = f"-{negative[1]}{negative[2]}"
    elif zero := _ACCOUNTING_ZERO.fullmatch(text):
        text = f"{zero[1]}0"
    parts = _QUANTITY.fullmatch(text)
    if not parts:
        return text, ""
    sign, currency, numeral, unit = parts.groups()
    return sign + numeral, currency or unit


def read_quantity(text: str) -> float | None:
    """Return the number in a cell such as "38 kg", whatever its unit."""
    numeral, _ = without_unit(text.strip())
    return read_number(numeral)


def is_quantity(text: str) -> bool:
    return read_quantity(text) is not None
