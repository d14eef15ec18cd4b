"""Reads a stretch of numbers as people write it: `>= 38`, `65+`, `12-18 mm`, `(1..10]`."""

import math
import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from knowledge.text import tidy
from knowledge.values.conditions import Interval, just_above, point
from knowledge.values.numerals import read_number

NumberReader = Callable[[str], float | None]

_SIGNS = {
    ">=": r">=|=>|≥|⩾|>/=|at least|from|min(?:imum|\.)?|(?:no|not) (?:less|fewer) than",
    "<=": r"<=|=<|≤|⩽|</=|at most|within|up to(?: and including)?|max(?:imum|\.)?|not? more than",
    ">": r">|over|above|(?:more|greater|older|higher|longer|larger) than",
    "<": r"<|under|below|(?:less|fewer|younger|lower|shorter|smaller) than",
    "=": r"==?|exactly",
}
_SIGNS_AFTER = {
    ">=": r"\+|plus|(?:or|and|&) (?:more|over|above|up|greater|older|higher|longer|larger)",
    "<=": r"(?:or|and|&) (?:less|fewer|under|below|younger|lower|shorter|smaller)",
}
_WORD = r"(?!(?:or|and|to|plus)\b)[^\W\d]{1,12}[23²³]?\.?"
_AMOUNT = re.compile(
    r"(?P<minus>[-+−]?)(?P<currency>[$€£¥₹]?) ?"
    r"(?P<digits>[-−]?[.,]?\d(?:[\d.,'’ ]*\d)?(?:e[-+]?\d+)?)"
    rf"(?P<thousands>k\b)? ?(?P<unit>[$€£¥₹%°]|(?:° ?)?(?:{_WORD})?(?:/{_WORD})?)(?: old)?",
    re.IGNORECASE,
)
_DASH = re.compile(r"\.{2,3}|…|[-–—~]| to | through ")
_AND = re.compile(r"(?i) and | but | ?&&? ?|, ?(?=[<>≤≥])| (?=[<>≤≥])")
_BRACKETS = re.compile(r"([\[(\]])(.+)([\[)\]])")
_CHAIN = re.compile(r"(.+?) ?(<=|≤|<) ?[^\W\d][\w ]* ?((?:<=|≤|<).+)")
_FRACTION = re.compile(r"(?:(?<=\d) )?[¼½¾]")
# A flora writes (5-)7-12(-14) for what is usually 7 to 12, and may be anything from 5 to 14.
_RARE_LOW = re.compile(r"^\(([\d.,]+)[-–]\) ?[\d.,]+(?= ?[-–])")
_RARE_HIGH = re.compile(r"(?<=[-–]) ?[\d.,]+ ?\([-–]([\d.,]+)\)")
_LONGEST = 80


class Stretch(NamedTuple):
    interval: Interval
    units: frozenset[str]  # all that were written, which should be one at most


def read_stretch(text: str, read: NumberReader = read_number) -> Stretch | None:
    """Read a number, a comparison or a range. `read` reads the digits."""
    if len(text) > _LONGEST or not any(map(str.isnumeric, text)):
        return None
    text = _FRACTION.sub(lambda found: str(unicodedata.numeric(found[0][-1]))[1:], text)
    text = _RARE_HIGH.sub(r"\1", _RARE_LOW.sub(r"\1", tidy(text)))
    readers = (_read_comparison, _read_brackets, _read_range, _read_two_comparisons)
    found = next(filter(None, (reader(text, read) for reader in readers)), None)
    return found if found and found.interval.low < found.interval.high else None


def _read_comparison(text: str, read: NumberReader, usual_sign: str = "=") -> Stretch | None:
    text = text.strip()
    for sign, spellings in _SIGNS.items():
        if before := re.fullmatch(rf"(?i)(?:{spellings}) ?(?!=)(.+)", text):
            return _compared(sign, before[1], read)
    for sign, spellings in _SIGNS_AFTER.items():
        if after := re.fullmatch(rf"(?i)(.+?) ?(?:{spellings})( ?[^\d]*)", text):
            return _compared(sign, after[1] + after[2], read)
    return _compared(usual_sign, text, read)


def _compared(sign: str, text: str, read: NumberReader) -> Stretch | None:
    amount = _AMOUNT.fullmatch(text.strip())
    if not amount or (number := read(amount["minus"] + amount["digits"])) is None:
        return None
    if amount["thousands"]:
        number = round(1000 * number, 9)
    interval = {
        ">=": Interval(number, math.inf),
        ">": Interval(just_above(number), math.inf),
        "<": Interval(-math.inf, number),
        "<=": Interval(-math.inf, just_above(number)),
        "=": point(number),
    }[sign]
    return Stretch(interval, frozenset({amount["currency"], amount["unit"]} - {""}))


def _read_range(text: str, read: NumberReader) -> Stretch | None:
    """Both ends are in, unless one says otherwise, as in `18 to under 65`."""
    if between := re.fullmatch(r"(?i)between (.+) and (.+)", text):
        text = f"{between[1]} to {between[2]}"
    return _read_ends(text, _DASH, ">=", "<=", read)


def _read_brackets(text: str, read: NumberReader) -> Stretch | None:
    if not (parts := _BRACKETS.fullmatch(text)):
        return None
    opening, inside, closing = parts.groups()
    if opening + closing == "()" and ".." not in inside:  # (18-65) is a range in brackets.
        return _read_range(inside, read)
    lower, upper = ">=" if opening == "[" else ">", "<=" if closing == "]" else "<"
    return _read_ends(inside, re.compile(f"{_DASH.pattern}|[,;] "), lower, upper, read)


def _read_two_comparisons(text: str, read: NumberReader) -> Stretch | None:
    if chain := _CHAIN.fullmatch(text):  # 18 <= age < 65
        text = f"{'>' if chain[2] == '<' else '>='} {chain[1]} and {chain[3]}"
    return _read_ends(text, _AND, "=", "=", read)


def _read_ends(
    text: str, divider: re.Pattern[str], lower: str, upper: str, read: NumberReader
) -> Stretch | None:
    """Try each divider in turn, since a dash may also be a minus sign."""
    for found in divider.finditer(text, 1):
        low = _read_comparison(text[: found.start()], read, lower)
        high = _read_comparison(text[found.end() :], read, upper)
        if low and high and low.interval.high == math.inf and high.interval.low == -math.inf:
            return Stretch(Interval(low.interval.low, high.interval.high), low.units | high.units)
    return None


def unit_key(unit: str) -> str:
    """Return what two spellings of one unit share: `1 day` and `3 Days`, or `°C` and `C`."""
    key = unit.casefold().replace("°", "").strip(" .")
    return key.removesuffix("s") if len(key) > 2 else key
