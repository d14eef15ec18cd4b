"""The texts of a column of measurements or identifiers, of which there may be millions."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from knowledge.arrays import Floats

# A figure has a digit, is tidy, and is neither a list nor a mark for "no value".
FIGURE = re.compile(r"-?(?:[A-Za-z][\w.:/@+-]* ?)?\d(?: ?[\w.:/@+-])*", re.ASCII)


@dataclass(frozen=True, eq=False)
class Figures(Sequence[str]):
    """Some ordinary texts, and then figures, which stay in an Arrow array until one is asked for.

    Numerals are not worth making unique, so the same one may be listed twice.
    """

    words: list[str]
    cells: Any  # texts, or numbers
    numbers: Floats | None = None  # for each of the cells, if all are numerals
    mark: str | None = None  # "point" or "comma", if `numbers` took that for the decimal mark

    def __len__(self) -> int:
        return len(self.words) + len(self.cells)

    def __getitem__(self, index: Any) -> str:
        if index < len(self.words):
            return self.words[index]
        return str(self.cells[index - len(self.words)].as_py())

    def __iter__(self) -> Iterator[str]:
        return chain(self.words, map(str, self.cells.to_pylist()))

    @property
    def signs(self) -> str:
        """What the figures may hold besides letters and digits."""
        return "+-.," if self.mark == "comma" else "+-." if self.numbers is not None else " _.:/@+-"


def words_of(texts: Sequence[str]) -> Sequence[str]:
    """Return the first of the texts: those that are not known to be figures."""
    return texts.words if isinstance(texts, Figures) else texts
