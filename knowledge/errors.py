"""The errors that bad input raises."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple


class Doubt(NamedTuple):
    """A table can be read in several ways, and its author can say which."""

    question: str
    ways: Mapping[str, Mapping[str, Any]]  # each answer with its options, the likeliest first
    note: str  # for a script, which cannot be asked: the doubt, and the options that settle it


class InputError(Exception):
    """A file, option or answer cannot be used. The message gives the cause and what to do."""

    doubt: Doubt | None = None  # A terminal asks this, in place of giving the error.


def in_doubt(doubt: Doubt) -> InputError:
    error = InputError(doubt.note)
    error.doubt = doubt
    return error


class CellError(InputError):
    """A text cannot be read. Whoever knows its row and column puts them before the message."""

    def __init__(self, text: str, problem: str) -> None:
        super().__init__(f"'{text if len(text) <= 60 else text[:57] + '...'}' {problem}")
        self.text = text

    def at(self, place: str) -> InputError:
        """Return the error for a cell of a table. `place` is such as "Row 4, age"."""
        if self.doubt is None:
            return InputError(f"{place}: {self}")
        question, ways, note = self.doubt
        return in_doubt(Doubt(f"{place}: {question}", ways, f"{place}: {note}"))


def suggestion(word: str, candidates: Iterable[str], cutoff: float = 0.6) -> str:
    """Return " Did you mean ...?" for the nearest candidate, or "" if none is near."""
    import difflib

    spellings = {candidate.casefold(): candidate for candidate in candidates}
    nearest = difflib.get_close_matches(word.casefold()[:100], spellings, n=1, cutoff=cutoff)
    return f" Did you mean '{spellings[nearest[0]]}'?" if nearest else ""
