"""The errors that bad input raises."""

from collections.abc import Iterable


class InputError(Exception):
    """A file, option or answer cannot be used. The message gives the cause and what to do."""


class CellError(InputError):
    """A text cannot be read. Whoever knows its row and column puts them before the message."""

    def __init__(self, text: str, problem: str) -> None:
        super().__init__(f"'{text if len(text) <= 60 else text[:57] + '...'}' {problem}")
        self.text = text

    def for_a_table(self) -> str:
        """The message, where the remedy can be an option."""
        return str(self)


def suggestion(word: str, candidates: Iterable[str], cutoff: float = 0.6) -> str:
    """Return " Did you mean ...?" for the nearest candidate, or "" if none is near."""
    import difflib

    spellings = {candidate.casefold(): candidate for candidate in candidates}
    nearest = difflib.get_close_matches(word.casefold()[:100], spellings, n=1, cutoff=cutoff)
    return f" Did you mean '{spellings[nearest[0]]}'?" if nearest else ""
