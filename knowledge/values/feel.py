"""Reads the constants and the simple tests of FEEL, the language of a DMN file's cells."""

import json
import math
import re
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from knowledge.errors import CellError
from knowledge.text import fold, printable
from knowledge.values.conditions import Interval, just_above, point
from knowledge.values.marks import ANYTHING_ELSE
from knowledge.values.numerals import write_number

TEXT, NUMBER, BOOLEAN = "a string", "a number", "a boolean"  # the types
NULL, EMPTY = "null", "(empty)"  # how null and "" are shown

_STRING = r'"(?:[^"\\]|\\.)*+"'
_NUMERAL = r"-?(?:[0-9]++(?:\.[0-9]++)?|\.[0-9]++)(?:[eE][+-]?[0-9]{1,3})?"
_RANGE = re.compile(rf"([\[\](])\s*({_NUMERAL})\s*\.\.\s*({_NUMERAL})\s*([\[\])])")
_COMPARISON = re.compile(rf"(<=|>=|<|>|=|)\s*({_NUMERAL})")
_PART = re.compile(rf'(?:{_STRING}|[^,"])++')
_WORD = r"(?!(?:and|or|in|if|between|instance|true|false|null)\b)[\w?]++"
_NAME = re.compile(rf"(?!\d){_WORD}(?:[ .]{_WORD})*")


class Constant(NamedTuple):
    type: str  # null has the type NULL
    shown: str  # Two constants of one type are shown alike only if they are equal.


class Test(NamedTuple):
    """An answer passes if it is in any of the parts or, where that is negated, in none."""

    parts: tuple[Constant | Interval, ...]
    is_negated: bool = False

    def place_of(self, constant: Constant) -> int:
        """Return where a constant is listed among the parts, or -1."""
        part = point(float(constant.shown)) if constant.type == NUMBER else constant
        return self.parts.index(part) if part in self.parts and not self.is_negated else -1


NOTHING = Constant(NULL, NULL)


def is_name(text: str) -> bool:
    """Whether a text is a name such as `Monthly income` or `applicant.age`, and no formula."""
    return bool(_NAME.fullmatch(text))


def read_output(text: str) -> Constant | None:
    return _constant(text) if text else None


def _constant(text: str) -> Constant:
    if text in ("true", "false", NULL):
        return NOTHING if text == NULL else Constant(BOOLEAN, text)
    if re.fullmatch(_NUMERAL, text):
        return Constant(NUMBER, write_number(_number(text)))
    with suppress(ValueError):
        if re.fullmatch(_STRING, text):
            return Constant(TEXT, _shown(json.loads(text, strict=False)))
    raise CellError(
        text, 'is not read. A cell takes constants, such as "gold", 18 or true, and no formulas.'
    )


def read_test(text: str) -> Test | None:
    """Read a cell such as `"red", "amber"` or `not([1..5])`. Return None if it takes anything."""
    if text in ("", "-"):
        return None
    negation = re.fullmatch(r"not\s*\((.*)\)", text, re.S)
    listed = negation[1] if negation else text
    parts = _PART.findall(listed)
    with suppress(CellError):
        if ",".join(parts) == listed and parts and all(map(str.strip, parts)):
            return Test(tuple(_part(part.strip()) for part in parts), bool(negation))
    raise CellError(
        text, 'is not a simple test, such as "gold", true, >= 18 or [1..5], so it is not read.'
    )


def _part(text: str) -> Constant | Interval:
    if found := _RANGE.fullmatch(text):
        low, high = _number(found[2]), _number(found[3])
        return Interval(
            low if found[1] == "[" else just_above(low),
            just_above(high) if found[4] == "]" else high,
        )
    if found := _COMPARISON.fullmatch(text):
        number = _number(found[2])
        return {
            "<": Interval(-math.inf, number),
            "<=": Interval(-math.inf, just_above(number)),
            ">": Interval(just_above(number), math.inf),
            ">=": Interval(number, math.inf),
        }.get(found[1], point(number))
    return _constant(text)


def _number(numeral: str) -> float:
    if Decimal(repr(float(numeral))) != Decimal(numeral):  # It would merge with its neighbours.
        raise CellError(numeral, "has too many digits. Round it to 15, or put it in quotes.")
    return float(numeral)


def _shown(string: str) -> str:
    """A string keeps its quotes if it would be unseen, or be taken for something else."""
    is_plain = fold(string) not in ("", NULL, EMPTY, ANYTHING_ELSE) and string[0] != '"'
    if is_plain and printable(string) == string and "\n" not in string:
        return string
    return printable(json.dumps(string, ensure_ascii=False)) if string else EMPTY
