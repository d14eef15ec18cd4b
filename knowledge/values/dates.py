"""Recognises dates and times, which are never compared, and the names of days and months."""

import re

from knowledge.text import fold

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS: tuple[str, ...] = ("January", "February", "March", "April", "May", "June", "July", "August")
MONTHS += ("September", "October", "November", "December")

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_MONTH += r"(?:r?uary|ch|il|e|y|ust|t|t?ember|ober)?\.?"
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
# These stay texts, to be compiled only if a table is read.
_DATE = rf"(?:[^\W\d]{{2,10}}\.?,? )?(?:{'|'.join(_DATES)})(?:(?:t|,? | at ){_TIME})?(?: \d{{4}})?"
_TIME_OR_SHORT_DATE = rf"{_TIME}|[0-3]?\d\.[01]?\d\.\d\d"
_CLOCK = r"(?i)\b(\d\d?)(?::(\d\d) ?([ap]m)?| ?([ap]m))\b"


def is_date(text: str) -> bool:
    return len(text) < 60 and bool(re.fullmatch(_DATE, fold(text)))


def may_be_date(text: str) -> bool:
    return is_date(text) or bool(re.fullmatch(_TIME_OR_SHORT_DATE, fold(text[:60])))


def holds_a_date(text: str) -> bool:
    """As in `before 06/04/1960` or `1 May 2026 to 3 May 2026`."""
    return bool(re.search(rf"(?<![\w.])(?:{'|'.join(_DATES)})(?![\w.])", fold(text[:200])))


def day_or_month(word: str) -> str | None:
    """Return the full name that `Tue`, `sept.` or `March` spells."""
    start = fold(word).removesuffix(".")
    names = (name for name in DAYS + MONTHS if name.lower().startswith(start))
    return next(names, None) if len(start) >= 3 else None


def days_or_months(text: str) -> list[str]:
    """Return the names that a range such as `Mon-Fri` or `Nov to Feb` takes in, or none."""
    ends = [*map(day_or_month, re.split(r"(?i) ?[-–—] ?| to ", text.strip("[]")))]
    for cycle in (DAYS, MONTHS):
        if len(ends) == 2 and ends[0] in cycle and ends[1] in cycle:
            first, last = cycle.index(ends[0]), cycle.index(ends[1])
            return [*(cycle * 2)[first : first + (last - first) % len(cycle) + 1]]
    return []


def has_a_time(text: str) -> bool:
    return bool(re.search(_CLOCK, text))


def with_times_as_numbers(text: str) -> str:
    """Write each time of day as minutes, to see whether two stretches of time overlap."""
    text = re.sub(r"(?i)^before\b", "<", re.sub(r"(?i)^after\b", ">", text))
    return re.sub(_CLOCK, _minutes, text)


def _minutes(clock: re.Match[str]) -> str:
    hours, half = int(clock[1]), fold(clock[3] or clock[4] or "")
    if half:
        hours = hours % 12 + 12 * (half == "pm")
    return str(60 * hours + int(clock[2] or 0))
