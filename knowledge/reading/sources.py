"""Opens a frame, or a file of any supported format, as a sheet. The content tells the format."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from knowledge import limits
from knowledge.errors import InputError
from knowledge.files import Bytes, decode, encoding_of, map_bytes, read_bytes
from knowledge.options import Options
from knowledge.reading.arff import is_arff, read_arff
from knowledge.reading.delimited import read_delimited
from knowledge.reading.locating import find_table
from knowledge.reading.orange import with_orange_header
from knowledge.reading.sheet import RawSheet, Sheet
from knowledge.storage import is_pickle
from knowledge.text import Vocabulary

if TYPE_CHECKING:
    from knowledge.reading.frames import Frame

FRAME = Path("<frame>")  # what messages call a table that is in no file
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET = b"PAR1"
_OTHER_FORMATS = {
    "JSON": rb'\s*(?:\[\s*)*(?:\{\s*"[^"]*"\s*:|(?<=\[)\s*\[)',
    "HTML": rb"(?i)\s*<(?:!doctype html|html|table)\b",
    "XML": rb"\s*<(?:\?xml|!--|[A-Za-z][\w:.-]*\s+[\w:]+=|(\w+)>[^\0]*<(?!\1>)\w+>)",
    "NEXUS": rb"(?i)\s*#nexus",
    "DELTA": rb"\s*\*[A-Z]{4,}[ \r\n]",
    "YAML": rb"%YAML|---\r?\n",
    "PDF": rb"%PDF-",
    "RTF": rb"\{\\rtf",
    "SQLite": rb"SQLite format 3",
    "gzip": rb"\x1f\x8b",
}


def open_source(given: Any) -> Path | Frame:
    if isinstance(given, str | os.PathLike):
        return Path(given)
    from knowledge.reading.frames import open_frame

    return open_frame(given)


def path_of(source: Path | Frame) -> Path:
    return source if isinstance(source, Path) else FRAME


def sheet_names(path: Path, wanted: str | None, hidden: Iterable[str]) -> list[str]:
    """Name a workbook's sheets, first the one that `read_sheet` takes. Other files have none."""
    if not path.is_file():
        return []
    with path.open("rb") as file:
        if not file.read(4).startswith(_WORKBOOK_STARTS):
            return []
    from knowledge.reading.workbook import names_of_sheets

    return names_of_sheets(read_bytes(path, limits.TABLE_BYTES), wanted, hidden)


def read_sheet(
    source: Path | Frame,
    options: Options,
    known: Vocabulary | None = None,
    wanted: Vocabulary | None = None,
) -> Sheet:
    """`known` holds names that the header should have. A frame gives only `wanted` columns."""
    if isinstance(source, Path):
        data = map_bytes(source, limits.TABLE_BYTES)
        # A CSV file may begin with PAR1 too, but it has no zero bytes.
        if not (data[:4] == _PARQUET and b"\0" in data[:1000]):
            return find_table(_read_file(source, data, options, known), options, known)
        from knowledge.reading.frames import read_parquet

        source, wanted = read_parquet(data[:]), None
    from knowledge.reading.typed import read_frame

    if known and any(map(known.get, source.headings)):
        options = replace(options, names=None)
    sheet = read_frame(source, options, wanted)
    return sheet if known else sheet.without_blank_rows()


def _read_file(path: Path, data: Bytes, options: Options, known: Vocabulary | None) -> RawSheet:
    _refuse_other_formats(data)
    if is_pickle(path):
        raise InputError("This is a saved tree, and a table of cases is needed here.")
    if data[:4] in _WORKBOOK_STARTS:
        from knowledge.reading.workbook import read_workbook

        return read_workbook(data[:], options.sheet)
    if options.sheet:
        raise InputError("This is not a workbook, so it has no sheets. Leave out --sheet.")
    encoding = "utf-8"
    is_ascii = np.frombuffer(data, np.uint8).max(initial=0) < 128
    if options.encoding or not is_ascii or b"\0" in data[:1000]:
        data = data[:]
        encoding = options.encoding or encoding_of(data)
        text = decode(data, encoding)
        is_utf_8 = encoding in ("utf-8", "utf-8-sig")
        data = data.removeprefix(codecs.BOM_UTF8) if is_utf_8 else text.encode(errors="replace")
    if is_arff(data):
        raw = read_arff(str(data, "utf-8"))
    else:
        top = data[:2000].decode(errors="ignore").splitlines()
        # A line that is one known name, such as `chest pain`, must not be split at its space.
        is_one_name = known is not None and any(map(known.get, top))
        raw = read_delimited(data, may_use_spaces=not is_one_name)
        raw = with_orange_header(raw, is_expected=path.suffix.lower() == ".tab")
    if options.encoding or encoding.startswith("utf"):
        return raw
    note = f"Read as {encoding} text; if letters look wrong, give --encoding."
    return replace(raw, notes=(note,))


def _refuse_other_formats(data: Bytes) -> None:
    start = data[:2000].lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\0", b"")  # UTF-16 has zeros.
    for name, opening in _OTHER_FORMATS.items():
        if re.match(opening, start):
            raise InputError(
                f"This is a file in the {name} format, which is not read. Save its table as CSV "
                "or xlsx, with a column for each question."
            )
