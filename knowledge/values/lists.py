"""Splits a cell of a rule or a key into its alternatives: `red or amber`, `1-3, 7`, `not red`."""

import re
from collections.abc import Callable
from typing import NamedTuple

from knowledge.errors import CellError, Doubt
from knowledge.values.dates import day_or_month
from knowledge.values.notation import bounds_in
from knowledge.values.numerals import COMMA, POINT, read_number, readings

_QUOTED = r'"(?:[^"]|"")*"|“[^”]*”'
_NOT = re.compile(
    r"(?i)not ?\((?P<marked>.+)\)|(?:!=|<>|≠|(?:any(?:thing)? |all )?(?:but|except|other than) )"
    r" ?(?P<marked_too>.+)|(?:not|neither) (?P<plain>.+)"
)
# A comma comes last, since it may be inside a number. In "3 or more", `or` divides nothing.
_BETWEEN_NUMBERS = (r"[;|]", r"(?i),? or (?![a-z]+(?:$|,| or ))", ", ", ",")
_BETWEEN_WORDS = re.compile(r"(?i),? or |[;|]|,(?!\d)|(?<!\d),")


class Listed(NamedTuple):
    """A cell takes any of its parts or, if it is negated, all that they do not."""

    parts: list[str]
    is_negated: bool = False


class Negation(NamedTuple):
    operand: str  # the whole text, if that is no negation
    is_negated: bool = False
    is_plain: bool = False  # It is a plain "not", which could also begin a value's name.


def negation_in(text: str) -> Negation:
    if not (found := _NOT.fullmatch(text)):
        return Negation(text)
    operand = re.sub(r"(?i) nor ", " or ", found[found.lastgroup or 0])
    return Negation(operand, True, bool(found["plain"]) and not quoted_words(operand))


def numbers_in(text: str, decimal: str) -> Listed:
    """Return the numbers, comparisons and ranges in a cell, or none if it holds anything else."""
    if parts := _numbers_listed(text, decimal):  # "not more than 5" is a comparison.
        return Listed(parts)
    operand, is_negated, _ = negation_in(text)
    return Listed(_numbers_listed(operand, decimal) if is_negated else [], is_negated)


def _numbers_listed(text: str, decimal: str) -> list[str]:
    text = unquoted(text)
    if may_be_a_list(text) and decimal != COMMA:
        if decimal != POINT:
            error = CellError(text, "has two readings: its comma may be a decimal mark.")
            error.doubt = Doubt(
                f"What is '{text}'?",
                {"a list": {"decimal": POINT}, "a number with a decimal comma": {"decimal": COMMA}},
                f"{error} Give --decimal comma for a number, or --decimal point for a list.",
            )
            raise error
    elif bounds_in(text):
        return [text]
    for divider in _BETWEEN_NUMBERS:
        if len(parts := re.split(divider, text)) > 1:
            listed = [_numbers_listed(part, decimal) for part in parts]
            return [each for part in listed for each in part] if all(listed) else []
    return []


def may_be_a_list(text: str) -> bool:
    """Whether a cell such as `1,2` reads both with a decimal comma, and as a rising list."""
    if not re.fullmatch(r"[1-9\-–,][\d\-–,]*|0,[\d\-–,]*", text) or ",0" in text:
        return False
    has_comma = any(readings(bound.numeral).needed_mark == COMMA for bound in bounds_in(text))
    ends = [read_number(b.numeral) or 0 for part in text.split(",") for b in bounds_in(part)]
    return has_comma and ends == sorted(set(ends))


def words_listed(text: str, is_a_value: Callable[[str], bool]) -> list[str]:
    """Return the values in a cell. `is_a_value` tells whether other cells name one too.

    A slash divides plain words, as in `red/brown`. It leaves `TCP/IP` and `km/h` whole.
    """
    if words := quoted_words(text):
        return words
    if is_web_address(text):
        return [text]
    words = []
    for part in filter(str.strip, _BETWEEN_WORDS.split(unquoted(text))):
        pieces = [piece.strip() for piece in part.split("/")]
        is_list = all(map(_is_plain_word, pieces)) or any(map(is_a_value, pieces))
        words += pieces if is_list else [part]
    return [unquoted(word) for word in words if word] or [text]


def is_web_address(text: str) -> bool:
    return bool(re.match(r"(?i)[a-z]+://|www\.", text))


def quoted_words(text: str) -> list[str]:
    """Read `"Medium","Low"`, or one word in quotes."""
    if not re.fullmatch(rf"(?:{_QUOTED})(?:(?: ?[,;/|] ?| or )(?:{_QUOTED}))*", text):
        return []
    return [word[1:-1].replace('""', '"') for word in re.findall(_QUOTED, text)]


def unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 2 and text[0] + text[-1] in ('""', "''", "“”", "‘’") else text


def _is_plain_word(text: str) -> bool:
    is_word = bool(re.fullmatch(r"[^\W\d](?:[^\W\d]|[ -]){2,}", text)) and not text.isupper()
    return is_word or text.lower() in ("yes", "no") or bool(day_or_month(text))
