"""Gives a sheet back as it came, with columns added: as text, a workbook or a frame."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from knowledge.arrays import Flags, Ints
from knowledge.classifying.joining import delimited, needs_signature
from knowledge.errors import InputError
from knowledge.files import replacing, same_file
from knowledge.reading.columns import HIDDEN, ArrowTexts, Column, Declared, Stored
from knowledge.reading.sheet import Sheet
from knowledge.tables.formulas import defused
from knowledge.text import counted, listing
from knowledge.values.numerals import COMMA, EITHER, POINT, write_number

_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet", "")


def require_known_suffix(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path}: End the name in .parquet, .csv, .tsv or .xlsx.")


def shown_rows(sheet: Sheet) -> Flags:
    return np.isin(sheet.numbers, sorted(sheet.hidden_rows), invert=True)


def hidden_notes(sheet: Sheet) -> list[str]:
    """Say what a workbook hides, which is then not given back."""
    rows = int(np.count_nonzero(sheet.is_case & ~shown_rows(sheet)))
    columns = sum(column.declared.role == HIDDEN for column in sheet.columns)
    parts = [counted(count, noun) for count, noun in ((rows, "row"), (columns, "column")) if count]
    return [f"Left out what the workbook hides: {listing(parts)}."] if parts else []


def stored_column(values: Sequence[float | bool | None], codes: Ints) -> Column:
    """Make a column to add, whose cells are numbers or truth values, or else are empty."""

    def stored(value: float | bool) -> Stored:
        return Stored(str(value).lower() if isinstance(value, bool) else write_number(value), value)

    cells = [None if value is None else stored(value) for value in values]
    return Column([cell.text if cell else "" for cell in cells], codes, Declared(stored=cells))


@dataclass(frozen=True)
class Output:
    source: Path
    sheet: Sheet
    added: Mapping[str, Column]  # by name, each with a cell for each of the sheet's cases

    def text(self, separator: str | None = None) -> Iterator[str]:
        """Yield the table as delimited text, many rows at a time."""
        parts = delimited(*self._as_text(), separator or self._separator_for(""))
        return (str(part, "utf-8") for part in parts)

    def frame(self) -> Any:
        """Return the frame that the sheet was read from, with the added columns."""
        from knowledge.classifying.typed_output import typed

        assert self.sheet.frame
        return self.sheet.frame.with_columns({n: typed(each) for n, each in self.added.items()})

    def write(self, path: Path) -> None:
        require_known_suffix(path)
        if same_file(path, self.source):
            raise InputError(f"{path}: That is the input. Choose another name.")
        with replacing(path) as file:
            if path.suffix.lower() == ".parquet":
                from pyarrow import parquet

                parquet.write_table(self.frame() if self.sheet.frame else self._as_arrow(), file)
                return
            if path.suffix.lower() == ".xlsx":
                from knowledge.classifying.xlsx import workbook_of

                headings, columns = self._own(self.sheet.headings)
                columns += self._added()
                file.write(workbook_of([*headings, *self.added], columns, self._mark))
                return
            headings, columns = self._as_text()
            if needs_signature(headings, columns):
                file.write("\ufeff".encode())
            file.writelines(delimited(headings, columns, self._separator_for(path.suffix.lower())))

    def _as_arrow(self) -> Any:
        from pyarrow import Table

        from knowledge.classifying.typed_output import guessed, typed

        mark = self._mark or ("point" if self.sheet.separator == "," else None)
        names, columns = self._own(self.sheet.names)
        arrays = [*(guessed(column, mark) for column in columns), *map(typed, self._added())]
        return Table.from_arrays(arrays, [*names, *self.added])

    def _separator_for(self, suffix: str) -> str:
        """Keep the sheet's separator, unless it had none or the new suffix asks for another."""
        own = self.sheet.separator
        if suffix == ".tsv":
            return "\t"
        if own == "\t" and suffix == ".csv" and self.source.suffix.lower() != ".csv":
            return ","
        if own == "\t" or (own.isprintable() and own.strip()):
            return own
        return "\t" if suffix == ".txt" else ","

    @cached_property
    def _mark(self) -> str | None:
        """The decimal mark of the sheet's numerals, "point" or "comma", if anything shows it."""
        return self.sheet.decimal if self.sheet.decimal in (POINT, COMMA) else None

    @cached_property
    def _rows(self) -> Flags | slice:
        return shown_rows(self.sheet) if self.sheet.hidden_rows else slice(None)

    def _own(self, names: list[str]) -> tuple[list[str], list[Column]]:
        """Return the columns that the sheet shows, and those of `names` that are theirs."""
        columns, frame = self.sheet.columns, self.sheet.frame
        if frame:
            from knowledge.classifying.typed_output import unchanged

            columns = [unchanged(frame.cells(i), column) for i, column in enumerate(columns)]
        shown = [i for i, column in enumerate(columns) if column.declared.role != HIDDEN]
        return [names[i] for i in shown], [columns[i].take(self._rows) for i in shown]

    def _added(self) -> list[Column]:
        """Spread the added cells over all the rows. Blank rows and totals get empty ones."""
        if self.sheet.is_case.all():
            return [column.take(self._rows) for column in self.added.values()]
        columns = []
        for texts, codes, declared in self.added.values():
            spread = np.full(len(self.sheet.is_case), len(texts))
            spread[self.sheet.is_case] = codes
            stored = [*declared.stored, None] if declared.stored else ()
            columns.append(Column([*texts, ""], spread[self._rows], Declared(stored=stored)))
        return columns

    def _as_text(self) -> tuple[list[str], list[Column]]:
        sheet = self.sheet
        headings, columns = self._own(sheet.headings)
        if not (sheet.is_verbatim and sheet.has_header):
            headings = list(map(defused, headings))
        if not sheet.is_verbatim:  # Its own format knew these for text. In CSV nothing says so.
            columns = [_spelled(column, ".") for column in columns]
        # Spreadsheets save with semicolons where the comma is the decimal mark.
        has_commas = sheet.decimal == COMMA or (sheet.decimal, sheet.separator) == (EITHER, ";")
        sign = "," if has_commas and sheet.separator else "."
        added = [_spelled(column, sign) for column in self._added()]
        return [*headings, *map(defused, self.added)], [*columns, *added]


def _spelled(column: Column, decimal_sign: str) -> Column:
    """Keep text from being taken for a formula, and write numbers with a decimal sign."""
    if column.declared.kind == "number":
        return column
    if isinstance(figures := column.texts, ArrowTexts) and figures.numbers is not None:
        return Column(replace(figures, words=list(map(defused, figures.words))), column.codes)
    stored = column.declared.stored or [None] * len(column.texts)
    texts = [
        defused(text) if cell is None else text.replace(".", decimal_sign)
        for text, cell in zip(column.texts, stored, strict=True)
    ]
    return Column(texts, column.codes)
