"""Finds the bounds in a number, a comparison or a range: `38.5`, `65+`, `12-18 mm`, `(1..10]`.

This is only grammar. What number a bound stands for depends on its column: see `scale.py`.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from knowledge.text import tidy
from knowledge.values.numerals import read_number

_SIGNS = {
    ">=": r">=|=>|≥|⩾|>/=|at least|from|min(?:imum|\.)?|(?:no|not) (?:less|fewer) than",
    "<=": r"<=|=<|≤|⩽|</=|at most|within|(?:up )?to(?: and including)?|max(?:imum|\.)?"
    r"|not? more than",
    ">": r">|over|above|(?:more|greater|older|higher|longer|larger) than",
    "<": r"<|under|below|(?:less|fewer|younger|lower|shorter|smaller) than",
    "=": r"==?|exactly",
}
_SIGNS_AFTER = {
    ">=": r"\+|plus|(?:or|and|&) (?:more|over|above|up|later|greater|older|higher|longer"
    r"|larger)",
    "<=": r"(?:or|and|&) (?:less|fewer|under|below|earlier|younger|lower|shorter|smaller)",
}
_WORD = r"(?!(?:or|and|to|plus)\b)[^\W\d]{1,12}[23²³]?\.?"
_AMOUNT = re.compile(
    r"(?P<minus>[-+−]?)(?P<currency>[$€£¥₹]?) ?"
    r"(?P<digits>[-−]?[.,\u066b]?\d(?:[\d.,\u066b\u066c'’ ]*\d)?\.?(?:e[-+]?\d+)?)"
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
# Accountants write a debt in brackets, and nothing as a dash.
_DEBT = re.compile(r"(?=.*[$€£¥₹])([$€£¥₹]?) ?\(([$€£¥₹]?[\d.,]+)\)|()\(([\d.,]+)\)")
_NO_MONEY = re.compile(r"(?<=^[$€£¥₹]) ?-$")
_LONGEST = 80


class Bound(NamedTuple):
    """`under 25k km` has the sign <, the numeral 25, thousands, and the unit km."""

    sign: str
    numeral: str
    in_thousands: bool
    unit: str
    has_stuck_letter: bool  # Its unit is one letter with no space, so may be a slip, as in 4O.


Bounds = tuple[Bound, ...]  # one, or the lower and then the upper


@lru_cache(maxsize=10_000)
def bounds_in(text: str) -> Bounds:
    """Return no bounds if the text is not a number, a comparison or a range."""
    if len(text) > _LONGEST:
        return ()
    text = _NO_MONEY.sub("0", tidy(text))
    if not any(map(str.isnumeric, text)):
        return ()
    if debt := _DEBT.fullmatch(text):
        text = "-" + "".join(debt.groups(""))
    text = _FRACTION.sub(lambda found: str(unicodedata.numeric(found[0][-1]))[1:], text)
    text = _RARE_HIGH.sub(r"\1", _RARE_LOW.sub(r"\1", text))
    return _comparison(text) or _brackets(text) or _range(text) or _two_comparisons(text)


def is_amount(text: str) -> bool:
    """Whether a text is one number, with or without a unit."""
    return [bound.sign for bound in bounds_in(text)] == ["="]


def shape_of(text: str) -> str:
    """Return what `E01` and `E7` share, or `1.5 kg` and `20 kg`."""
    return re.sub(r"\d+(?:[.,]\d+)*", "0", text)


def differ_only_in_digits(texts: Iterable[str]) -> bool:
    """As `D1`, `D2` and `D10` do."""
    return len({re.sub(r"\d+", "", text) for text in texts}) == 1


def looks_like_a_comparison(text: str) -> bool:
    """Whether a text is meant for a comparison, though it may not be one that can be read."""
    words = "|".join(_SIGNS.values())
    ends = "|".join(_SIGNS_AFTER.values()).removeprefix(r"\+|plus|")
    return bool(
        re.fullmatch(rf"(?i)[<>≤≥](?!>).*[^>]|(?:{words}) ?\d\S*|(?:\w|.*\d.*) (?:{ends})", text)
    )


def _comparison(text: str, usual_sign: str = "=") -> Bounds:
    text = text.strip()
    if plain := _amount(usual_sign, text):
        return plain
    for sign, spellings in _SIGNS.items():
        if before := re.fullmatch(rf"(?i)(?:{spellings}) ?(?!=)(.+)", text):
            return _amount(sign, before[1])
    for sign, spellings in _SIGNS_AFTER.items():
        if after := re.fullmatch(rf"(?i)(.+?) ?(?:{spellings})( ?[^\d]*)", text):
            return _amount(sign, after[1] + after[2])
    return ()


def _amount(sign: str, text: str) -> Bounds:
    found = _AMOUNT.fullmatch(text.strip())
    if not found or read_number(numeral := found["minus"] + found["digits"]) is None:
        return ()
    unit = found["unit"]
    if found["currency"] and unit:
        return ()  # such as £2m
    is_stuck = len(unit) == 1 and unit.isalpha() and found.start("unit") == found.end("digits")
    return (Bound(sign, numeral, bool(found["thousands"]), found["currency"] or unit, is_stuck),)


def _range(text: str) -> Bounds:
    """Both ends are in, unless one says otherwise, as in `18 to under 65`."""
    if between := re.fullmatch(r"(?i)between (.+) and (.+)", text):
        text = f"{between[1]} to {between[2]}"
    return _two_ends(text, _DASH, ">=", "<=")


def _brackets(text: str) -> Bounds:
    if not (parts := _BRACKETS.fullmatch(text)):
        return ()
    opening, inside, closing = parts.groups()
    if opening + closing == "()" and ".." not in inside:  # (18-65) is a range in brackets.
        return _range(inside)
    lower, upper = ">=" if opening == "[" else ">", "<=" if closing == "]" else "<"
    return _two_ends(inside, re.compile(f"{_DASH.pattern}|[,;] "), lower, upper)


def _two_comparisons(text: str) -> Bounds:
    if chain := _CHAIN.fullmatch(text):  # 18 <= age < 65
        text = f"{'>' if chain[2] == '<' else '>='} {chain[1]} and {chain[3]}"
    return _two_ends(text, _AND, "=", "=")


def _two_ends(text: str, divider: re.Pattern[str], lower: str, upper: str) -> Bounds:
    """Try each divider in turn, since a dash may also be a minus sign."""
    for found in divider.finditer(text, 1):
        ends = _comparison(text[: found.start()], lower) + _comparison(text[found.end() :], upper)
        if [end.sign[0] for end in ends] == [">", "<"]:
            _, _, _, unit, is_stuck = ends[0] if ends[0].unit else ends[1]  # for both ends
            return tuple(
                end if end.unit else end._replace(unit=unit, has_stuck_letter=is_stuck)
                for end in ends
            )
    return ()
