"""Reads and writes numbers as people spell them."""

import math
import re
import unicodedata
from typing import NamedTuple

# A decimal mark says how to read a numeral such as 1.234 or 1,234, which could be two numbers.
POINT, COMMA = "point", "comma"
LIKELY_POINT = "likely point"  # 1.234 is taken for a little over one, and 1,234 is in doubt.
UNSETTLED = "unsettled"  # Either may be the decimal mark, so both numerals are in doubt.
ARABIC_POINT, ARABIC_THOUSANDS, ARABIC_COMMA = "\u066b", "\u066c", "\u060c"


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    # Groups of two before the last group of three are the Indian style: 12,34,567.
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands}]\d\d)*(?:[{thousands}]\d{{3}})+)"
    return re.compile(rf"[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?")


_WITH_POINT = _pattern(".", ", '’")
_WITH_COMMA = _pattern(",", ". '’")
_FROM_POINT = str.maketrans("", "", ", '’")
_FROM_COMMA = str.maketrans(",", ".", ". '’")


class Readings(NamedTuple):
    """The number that a text spells with a decimal point, and with a decimal comma."""

    with_point: float | None
    with_comma: float | None

    @property
    def is_ambiguous(self) -> bool:
        return None not in self and self.with_point != self.with_comma

    @property
    def needed_mark(self) -> str | None:
        """The decimal mark, if the text is a number with only one of them."""
        if self.with_point is None:
            return None if self.with_comma is None else COMMA
        return POINT if self.with_comma is None else None

    def preferring(self, mark: str) -> float | None:
        return self.with_comma if (self.needed_mark or mark) == COMMA else self.with_point


def readings(text: str) -> Readings:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
        text = re.sub(r"\d", lambda digit: str(int(digit[0])), text).replace(ARABIC_THOUSANDS, "'")
        if ARABIC_POINT in text:  # It never groups thousands.
            return Readings(readings(text.replace(ARABIC_POINT, ".")).with_point, None)
    text = text.strip()
    return Readings(_read(text, _WITH_POINT, _FROM_POINT), _read(text, _WITH_COMMA, _FROM_COMMA))


def read_number(text: str) -> float | None:
    """Return the number that a text spells. Where it could be either, a point is decimal."""
    return readings(text).preferring(POINT)


def write_number(number: float) -> str:
    """Return the shortest text that reads back as exactly this number."""
    return repr(float(number) + 0.0).removesuffix(".0")


def unambiguous(numeral: str) -> str:
    """Write 3.125 as 3.1250, in which nobody can take the point for a thousands mark."""
    return f"{numeral}0" if readings(numeral).is_ambiguous else numeral


def _read(text: str, pattern: re.Pattern[str], plain: dict[int, int | None]) -> float | None:
    if not pattern.fullmatch(text):
        return None
    number = float(text.translate(plain))
    return number if math.isfinite(number) else None
