"""Keeps text that a spreadsheet would run as a formula inert."""

import re

from knowledge.values.numerals import read_number

_FORMULA = re.compile(r"'*\s*[-+=@]")


def defused(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    is_harmless = text in ("+", "-") or read_number(text) is not None
    return f"'{text}" if _FORMULA.match(text) and not is_harmless else text


def restored(text: str) -> str:
    """Undo `defused`."""
    text = text.lstrip(" ")
    return text[1:] if text.startswith("'") and defused(text[1:]) == text else text
