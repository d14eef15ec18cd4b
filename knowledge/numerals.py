"""Reads and writes numbers as people spell them."""

import math
import re
import unicodedata


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    # Groups of two before the last group of three are the Indian style: 12,34,567.
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands}]\d\d)*(?:[{thousands}]\d{{3}})+)"
    return re.compile(rf"[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?")


_WITH_POINT = _pattern(".", ", '’")
_WITH_COMMA = _pattern(",", ". '’")
_FROM_POINT = str.maketrans("", "", ", '’")
_FROM_COMMA = str.maketrans(",", ".", ". '’")


def readings(text: str) -> tuple[float | None, float | None]:
    """Return the number that a text spells with a decimal point, and with a decimal comma."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    text = text.strip()
    return _read(text, _WITH_POINT, _FROM_POINT), _read(text, _WITH_COMMA, _FROM_COMMA)


def read_number(text: str) -> float | None:
    """Return the number that a text spells. Where it could be either, a point is decimal."""
    with_point, with_comma = readings(text)
    return with_comma if with_point is None else with_point


def write_number(number: float) -> str:
    """Return the shortest text that reads back as exactly this number."""
    return repr(float(number) + 0.0).removesuffix(".0")


def _read(text: str, pattern: re.Pattern[str], plain: dict[int, int | None]) -> float | None:
    if not pattern.fullmatch(text):
        return None
    number = float(text.translate(plain))
    return number if math.isfinite(number) else None
