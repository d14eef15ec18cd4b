"""A sheet as its file has it, and the table that is found in it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from knowledge.arrays import Flags, Ints
from knowledge.errors import Doubt
from knowledge.reading.columns import OUTCOME, WEIGHT, Column
from knowledge.text import Vocabulary

if TYPE_CHECKING:
    from knowledge.reading.frames import Frame

SHEET_NOTE = "Read the sheet"  # begins the note that says which sheet of a workbook was taken


@dataclass(frozen=True)
class RawSheet:
    """Every row of a file, titles and blank rows included, before its table has been found."""

    columns: list[Column]
    numbers: Ints  # each row's number in the file
    widths: Ints  # how many cells each row had, before the short ones were padded
    separator: str = ""  # "" where the format is not delimited text
    is_verbatim: bool = False  # whether a spreadsheet would see the texts as they are here
    has_header: bool = False  # whether the format says that the first row is one
    hidden_rows: frozenset[int] = frozenset()  # by number
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Sheet:
    """A table: the rows under the header, in named columns."""

    names: list[str]
    headings: list[str]  # the header's cells as they were written
    columns: list[Column]
    numbers: Ints  # each row's number in the file
    is_case: Flags  # false for a blank row, a total and the like
    notes: list[str]
    has_header: bool = True
    separator: str = ""  # "" unless the file is delimited text
    is_verbatim: bool = False  # whether a spreadsheet would see the texts as they are here
    hidden_rows: frozenset[int] = frozenset()  # by number
    doubts: tuple[Doubt, ...] = ()
    decimal: str | None = None  # the decimal mark to go by where its own numerals show none
    frame: Frame | None = None  # what it was read from, if that has types

    def without_blank_rows(self) -> Sheet:
        is_filled = np.zeros(len(self.numbers), bool)
        for column in self.columns:
            if not is_filled.all():
                is_filled |= column.where(str.strip, in_arrow=True)
        return replace(self, is_case=self.is_case & is_filled)

    def without_sheet_note(self) -> Sheet:
        return replace(self, notes=[note for note in self.notes if not note.startswith(SHEET_NOTE)])

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.names)

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    def columns_named(self, names: Iterable[str] | None) -> list[str]:
        return [self.vocabulary.find(name, "column") for name in names or () if name]

    @property
    def outcomes(self) -> list[str]:
        """The columns that may be taken for the outcome. The last is the likeliest."""
        return self._with_role(OUTCOME) or self._with_role(None) or self.names

    @property
    def weight(self) -> str | None:
        """The column that the file declares to hold the rows' weights."""
        return next(iter(self._with_role(WEIGHT)), None)

    def _with_role(self, role: str | None) -> list[str]:
        return [self.names[i] for i, each in enumerate(self.columns) if each.declared.role == role]
