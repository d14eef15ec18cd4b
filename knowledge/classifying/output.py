"""Gives a sheet back as it came, with columns added. Each format's writer gets the same columns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from knowledge.arrays import Flags
from knowledge.classifying.csv_writer import csv_lines, for_csv, is_ascii
from knowledge.errors import InputError
from knowledge.files import replacing, same_file
from knowledge.reading.columns import HIDDEN, Column, Declared
from knowledge.reading.sheet import Sheet
from knowledge.tables.formulas import defused
from knowledge.text import counted, listing
from knowledge.values.numerals import COMMA, POINT, UNSETTLED


def require_known_suffix(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".tsv", ".txt", ".xlsx", ".parquet", ""):
        raise InputError(f"{path}: End the name in .parquet, .csv, .tsv or .xlsx.")


def shown_rows(sheet: Sheet) -> Flags:
    return np.isin(sheet.numbers, sorted(sheet.hidden_rows), invert=True)


def hidden_notes(sheet: Sheet) -> list[str]:
    """Say what a workbook hides, which is then not given back."""
    rows = int(np.count_nonzero(sheet.is_case & ~shown_rows(sheet)))
    columns = sum(column.declared.role == HIDDEN for column in sheet.columns)
    parts = [counted(count, noun) for count, noun in ((rows, "row"), (columns, "column")) if count]
    return [f"Left out what the workbook hides: {listing(parts)}."] if parts else []


def number_pattern(sheet: Sheet) -> str:
    """Return the pattern of the texts that are numbers, for a format that has types.

    -12, 1.50 and 1e-05 are numbers. 007, 7E3 and sixteen digits may be codes, so they stay text.
    """
    whole = "(?:0|[1-9][0-9]{0,14})"
    if sheet.decimal == COMMA:
        digits = rf"{whole}(?:,[0-9]+)?"
    elif sheet.decimal == POINT or sheet.separator == ",":
        digits = rf"{whole}(?:\.[0-9]+)?"
    else:  # Three digits after the point, as in 1.500, could be thousands.
        digits = rf"(?:0\.[0-9]+|{whole}(?:\.[0-9]{{1,2}}|\.[0-9]{{4,}})?)"
    return rf"^ *-?{digits}(?:e[-+][0-9][0-9]?)? *$"


@dataclass(frozen=True)
class Output:
    source: Path
    sheet: Sheet
    added: Mapping[str, Column]  # by name, each with a cell for each of the sheet's cases

    def text(self, separator: str | None = None) -> Iterator[str]:
        """Yield the table as delimited text, many rows at a time."""
        parts = csv_lines(*self._for_csv(), separator or self._separator_for(""))
        return (str(part, "utf-8") for part in parts)

    def frame(self) -> Any:
        """Return the frame that the sheet was read from, with the added columns."""
        from knowledge.classifying.arrow_writer import added_array

        assert self.sheet.frame
        return self.sheet.frame.with_columns({n: added_array(c) for n, c in self.added.items()})

    def write(self, path: Path) -> None:
        require_known_suffix(path)
        if same_file(path, self.source):
            raise InputError(f"{path}: That is the input. Choose another name.")
        suffix = path.suffix.lower()
        with replacing(path) as file:
            if suffix == ".parquet":
                from pyarrow import parquet

                parquet.write_table(self.frame() if self.sheet.frame else self._for_arrow(), file)
            elif suffix == ".xlsx":
                from knowledge.classifying.xlsx_writer import workbook_of

                headings, own, added = self._columns(self.sheet.headings)
                file.write(workbook_of(headings, own + added, number_pattern(self.sheet)))
            else:
                headings, columns = self._for_csv()
                if not is_ascii(headings, columns):
                    file.write("\ufeff".encode())  # Without this, Excel misreads UTF-8.
                file.writelines(csv_lines(headings, columns, self._separator_for(suffix)))

    def _columns(self, names: list[str]) -> tuple[list[str], list[Column], list[Column]]:
        """Return all the names, the sheet's own columns and the added ones, with nothing hidden."""
        sheet, own = self.sheet, self.sheet.columns
        if sheet.frame:
            from knowledge.classifying.arrow_writer import frame_column

            own = [frame_column(sheet.frame.cells(i), column) for i, column in enumerate(own)]
        shown = [i for i, column in enumerate(own) if column.declared.role != HIDDEN]
        rows = shown_rows(sheet) if sheet.hidden_rows else slice(None)
        return (
            [*(names[i] for i in shown), *self.added],
            [own[i].take(rows) for i in shown],
            [_spread(column, sheet.is_case).take(rows) for column in self.added.values()],
        )

    def _for_arrow(self) -> Any:
        from knowledge.classifying.arrow_writer import table_of

        return table_of(*self._columns(self.sheet.names), number_pattern(self.sheet))

    def _for_csv(self) -> tuple[list[str], list[Column]]:
        """What a spreadsheet saw in the input is kept as it was. All other text is defused."""
        sheet = self.sheet
        headings, own, added = self._columns(sheet.headings)
        kept = len(own) if sheet.is_verbatim and sheet.has_header else 0
        headings[kept:] = map(defused, headings[kept:])
        if not sheet.is_verbatim:
            own = [for_csv(column, ".") for column in own]
        # Spreadsheets save with semicolons where the comma is the decimal mark.
        has_commas = sheet.decimal == COMMA or (sheet.decimal, sheet.separator) == (UNSETTLED, ";")
        sign = "," if has_commas and sheet.separator else "."
        return headings, own + [for_csv(column, sign) for column in added]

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


def _spread(column: Column, is_case: Flags) -> Column:
    """Give an added column an empty cell in each row that is not a case, such as a total."""
    if is_case.all():
        return column
    codes = np.full(len(is_case), len(column.texts))
    codes[is_case] = column.codes
    stored = [*column.declared.stored, None] if column.declared.stored else ()
    return Column([*column.texts, ""], codes, Declared(stored=stored))
