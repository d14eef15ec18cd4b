"""Reads what calamine does not report of a sheet: what is hidden, formatted or uncalculated."""

import io
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from knowledge import limits

RowAndColumn = tuple[int, int]  # a row and a column, from 0

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_BUILT_IN = {"9": "0%", "10": "0.00%"}
_ODS_SIGNS = re.compile(rb'-spanned="(?!1")|"percentage"|"error"|:visibility=|:formula="[^>]*/>')
_LAST_COLUMN = 16_384


@dataclass
class Formatting:
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    formats: dict[RowAndColumn, str] = field(default_factory=dict)  # only percentages and padding
    merges: list[tuple[RowAndColumn, RowAndColumn]] = field(default_factory=list)
    errors: list[RowAndColumn] = field(default_factory=list)
    is_uncalculated: bool = False  # whether a formula's result is not in the file


def is_percentage(number_format: str) -> bool:
    """A % that is quoted or escaped is only a label, and does not scale the number."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format)


def is_padding(number_format: str) -> bool:
    return bool(re.fullmatch("00+", number_format))


def column_index(letters: str) -> int:
    """A is 0, and AA is 26."""
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def of_xlsx(archive: ZipFile, name: str) -> Formatting:
    found = Formatting()
    if "xl/workbook.xml" not in archive.namelist():  # an xlsb, whose parts are not XML
        return found
    content, formats = archive.read(_sheet_part(archive, name)), _xlsx_formats(archive)
    found.is_uncalculated = _is_uncalculated(content, archive.read("xl/workbook.xml"))
    if not formats and not re.search(rb"""hidden=["'](?:1|true)""", content):
        return found
    row = -1
    for _, element in ElementTree.iterparse(io.BytesIO(content)):
        is_hidden = element.get("hidden") in ("1", "true")
        if element.tag.endswith("}col") and is_hidden:
            last = min(int(element.attrib["max"]), _LAST_COLUMN)
            found.hidden_columns.update(range(int(element.attrib["min"]) - 1, last))
        elif element.tag.endswith("}row"):
            # Rows and cells may leave out their places, and then follow the one before.
            row = int(element.get("r", row + 2)) - 1
            if is_hidden:
                found.hidden_rows.add(row)
            column = -1
            for cell in element if formats else ():
                letters = cell.get("r", "").rstrip("0123456789")
                column = column_index(letters) if letters else column + 1
                if len(cell) and (number_format := formats.get(cell.get("s", "0"))):
                    found.formats[row, column] = number_format
            element.clear()
    return found


def _is_uncalculated(sheet: bytes, book: bytes) -> bool:
    """For a formula's result, a program stores nothing, or stores 0 and asks for a calculation.

    A cell is `<c t="TYPE"><f>FORMULA</f><v>RESULT</v></c>`. Parsing each would be slow.
    """
    prefix = root[1] if (root := re.search(rb"<(\w+:|)sheetData", sheet)) else b""
    formula = rb"<%bf\b[^>]*+(?:(?<=/)>|(?<!/)>[^<]*+<[^>]*+>)\s*+" % prefix
    if not re.search(formula, sheet):
        return False
    for empty in re.finditer(formula + rb"(?!<[^/>]*+>[^<]|<%bis>)" % prefix, sheet):
        cell = sheet[sheet.rfind(b"<", 0, empty.start()) : empty.start()]
        if b"str" not in cell or sheet.startswith(b"</", empty.end()):  # An empty text is a result.
            return True
    has_result = re.search(formula + rb"<[^/>]*+>(?!0<|0\.0<|</)", sheet)
    return not has_result and bool(re.search(rb"fullCalcOnLoad=.(?:1|true)", book))


def _sheet_part(archive: ZipFile, name: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    attributes = {sheet.get("name"): sheet.attrib for sheet in sheets}[name]
    [link] = [value for key, value in attributes.items() if key.endswith("}id")]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {each.get("Id"): each.attrib["Target"] for each in links}[link]
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _xlsx_formats(archive: ZipFile) -> dict[str, str]:
    """Return the number formats that matter, by the number of the style that has them."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    own = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = _BUILT_IN | {each.get("numFmtId", ""): each.get("formatCode", "") for each in own}
    used = (codes.get(xf.get("numFmtId", ""), "") for xf in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(style): code for style, code in enumerate(used) if _matters(code)}


def _matters(number_format: str) -> bool:
    return is_percentage(number_format) or is_padding(number_format)


def of_xls(data: bytes, name: str) -> Formatting:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=data,
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
            logfile=io.StringIO(),
        )
        sheet = book.sheet_by_name(name)
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, AssertionError) as error:
        raise ValueError(error) from None
    codes = {key: each.format_str or "" for key, each in book.format_map.items()}
    used = (codes.get(style.format_key, "") for style in book.xf_list)
    formats = {style: code for style, code in enumerate(used) if _matters(code)}
    found = Formatting(
        hidden_rows={row for row, info in sheet.rowinfo_map.items() if info.hidden},
        hidden_columns={column for column, info in sheet.colinfo_map.items() if info.hidden},
    )
    for row in range(sheet.nrows):
        for column, cell in enumerate(sheet.row(row)):
            if cell.xf_index in formats:
                found.formats[row, column] = formats[cell.xf_index]
    return found


def of_ods(archive: ZipFile, name: str) -> Formatting:
    """Here calamine reports neither merged cells nor errors, so those are read as well."""
    found, content = Formatting(), archive.read("content.xml")
    if not _ODS_SIGNS.search(content):
        return found
    sheets = ElementTree.fromstring(content).iter(f"{_TABLE}table")
    sheet = {each.get(f"{_TABLE}name"): each for each in sheets}[name]
    for columns, element in _repeated(sheet.iter(f"{_TABLE}table-column"), "columns"):
        if _is_hidden(element):
            found.hidden_columns.update(columns[:_LAST_COLUMN])
    for rows, element in _repeated(sheet.iter(f"{_TABLE}table-row"), "rows"):
        if _is_hidden(element) and any(map(len, element)):
            found.hidden_rows.update(rows[: limits.ROWS])
        for columns, cell in _repeated(iter(element), "columns"):
            bottom = rows.start + _count(cell, "rows-spanned") - 1
            right = columns.start + _count(cell, "columns-spanned") - 1
            if (bottom, right) != (rows.start, columns.start):
                found.merges.append(((rows.start, columns.start), (bottom, right)))
            if cell.get(f"{_TABLE}formula") and not (len(cell) or cell.get(_VALUE_TYPE)):
                found.is_uncalculated = True
            places = ((row, column) for row in rows for column in columns)
            if cell.get(_CALC_TYPE) == "error":
                limits.enforce("cells", len(rows) * len(columns), limits.WORKBOOK_CELLS)
                found.errors.extend(places)
            elif cell.get(_VALUE_TYPE) == "percentage":
                found.formats.update(dict.fromkeys(places, "0.0#%"))
    return found


def _repeated(elements: Iterator[Element], direction: str) -> Iterator[tuple[range, Element]]:
    """Yield each element with the rows, or the columns, that it stands for."""
    start = 0
    for element in elements:
        stop = start + _count(element, f"{direction}-repeated")
        yield range(start, stop), element
        start = stop


def _count(element: Element, key: str) -> int:
    return int(element.get(f"{_TABLE}number-{key}", 1))


def _is_hidden(element: Element) -> bool:
    return element.get(f"{_TABLE}visibility", "visible") != "visible"
