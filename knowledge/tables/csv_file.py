"""A user's CSV file that teaching changes: read as rows of text, edited, and written back."""

import csv
import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from knowledge import files, limits
from knowledge.errors import InputError
from knowledge.tables.formulas import defused
from knowledge.text import Vocabulary, tidy

UTF_8 = "utf-8-sig"  # Without a byte order mark, Excel misreads UTF-8.


@dataclass
class CsvFile:
    """Rows are numbered from 1. Cells that are not set stay as they were.

    A cell that is set is defused, so that it cannot be a formula. A heading is given as the file
    has it, and so is defused already.
    """

    rows: list[list[str]]
    separator: str = ","
    line_end: str = "\n"
    encoding: str = UTF_8
    header_row: int = 1

    @classmethod
    def read(cls, path: Path, encoding: str | None = None) -> Self:
        """A spreadsheet may have saved it with semicolons or tabs, in any encoding."""
        with files.naming(path):
            data = files.read_bytes(path, limits.TEXT_BYTES)
            encoding = encoding or files.encoding_of(data)
            text = files.decode(data, encoding)
            try:
                top, lines = text.splitlines()[:1], io.StringIO(text, newline="")
                separator = max(",;\t", key=lambda s: len(next(csv.reader(top, delimiter=s), [])))
                rows = [*csv.reader(lines, delimiter=separator, strict=True)]
            except csv.Error as error:
                raise InputError(f"This is not valid CSV ({error}).") from None
        filled = [number for number, row in enumerate(rows, 1) if _is_filled(row)]
        line_end = "\r\n" if "\r\n" in text else "\n"
        rows = rows[: max(filled, default=0)]
        return cls(rows, separator, line_end, encoding, min(filled, default=1))

    @property
    def header(self) -> list[str]:
        return self.rows[self.header_row - 1]

    @property
    def body(self) -> dict[int, list[str]]:
        """The rows under the header that are not blank, by number."""
        numbered = enumerate(self.rows[self.header_row :], self.header_row + 1)
        return {number: row for number, row in numbered if _is_filled(row)}

    def index(self, heading: str) -> int:
        if heading in self.header:
            return self.header.index(heading)
        names = [*map(tidy, self.header)]
        return names.index(Vocabulary(names).find(heading, "column"))

    def set(self, number: int, heading: str, text: str) -> None:
        row = self.rows[number - 1]
        row += [""] * (len(self.header) - len(row))
        row[self.index(heading)] = defused(text)

    def add_column(self, heading: str, index: int, filler: str) -> None:
        self.header.insert(index, heading)
        for row in self.body.values():
            row += [""] * (index - len(row))
            row.insert(index, filler)

    def add_row(self, cells: Mapping[str, str], target: str, filler: str) -> None:
        """Other cells get the filler if they come before the target's, and else are empty."""
        self.rows.append([filler] * self.index(target))
        for heading, text in cells.items():
            self.set(len(self.rows), heading, text)

    def to_bytes(self) -> bytes:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.separator, lineterminator=self.line_end)
        writer.writerows(self.rows)
        try:
            return text.getvalue().encode(self.encoding)
        except UnicodeError:  # A new word has a letter that the file's encoding lacks.
            return text.getvalue().encode(UTF_8)


def _is_filled(row: list[str]) -> bool:
    return any(map(str.strip, row))
