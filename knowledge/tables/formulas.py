"""Keeps text that a spreadsheet would run as a formula inert."""

import re

from knowledge.values.numerals import read_number

_FORMULA = re.compile(r"'*\s*[-+=@]")


def defused(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    is_harmless = not _FORMULA.match(text) or text in ("+", "-") or read_number(text) is not None
    return text if is_harmless else f"'{text}"


def restored(text: str) -> str:
    """Undo `defused`."""
    text = text.lstrip(" ")
    return text[1:] if text.startswith("'") and defused(text[1:]) == text else text
