"""Reads Weka's ARFF, dense or sparse, as Weka does."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from knowledge.arrays import Ints
from knowledge.errors import InputError
from knowledge.files import Bytes
from knowledge.reading.columns import WEIGHT, Column, as_choices, as_numbers, encode_rows
from knowledge.reading.sheet import RawSheet

# Commas and spaces only part the tokens, however many there are.
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|%.*|[{}'"]|[^\0- ,%{}'"]+""")
_NEEDS_CARE = re.compile(r"""[^\w ,\t.?+-]""")
# A quoted ? or brace is a word. The bare ones are marked with a NUL, which text does not hold.
_MISSING, _OPEN, _CLOSE = "\0?", "\0{", "\0}"
_BARE = {"?": _MISSING, "{": _OPEN, "}": _CLOSE}


class _Attribute(NamedTuple):
    name: str
    type: str
    choices: list[str]
    default: str  # what a sparse row means by leaving its cell out


def is_arff(data: Bytes) -> bool:
    return bool(re.match(rb"(?i)(?:\s*+%[^\r\n]*+)*+\s*+@relation\s", data))


def read_arff(text: str) -> RawSheet:
    lines = _lines(text)
    attributes = [*_attributes(lines), _Attribute("row weight", "numeric", [], "1")]
    defaults = [attribute.default for attribute in attributes[:-1]]
    numbers = [0]

    def rows() -> Iterator[list[str]]:
        yield [attribute.name for attribute in attributes]
        for number, tokens in lines:
            numbers.append(number)
            yield _row(tokens, defaults, number)

    columns, widths = encode_rows(rows())
    row_numbers = np.array(numbers)
    *columns, weights = (
        _declared(column, attribute, row_numbers)
        for column, attribute in zip(columns, attributes, strict=True)
    )
    if set(weights.texts[1:]) - {"1"}:
        columns.append(weights.with_role(WEIGHT))
    return RawSheet(columns, row_numbers, widths, has_header=True)


def _lines(text: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the number and the tokens of each line that has any."""
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if not _NEEDS_CARE.search(line):
            words = line.replace(",", " ").split()
            tokens = [_BARE.get(word, word) for word in words] if "?" in line else words
        else:
            words = [word for word in _TOKEN.findall(line) if not word.startswith("%")]
            if "'" in words or '"' in words:
                raise InputError(f"Row {number} has a quote that is not closed.")
            tokens = [_BARE.get(word) or _unquoted(word) for word in words]
        if tokens:
            yield number, tokens


def _unquoted(word: str) -> str:
    if not word.startswith(("'", '"')):
        return word
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], word[1:-1])


def _attributes(lines: Iterator[tuple[int, list[str]]]) -> Iterator[_Attribute]:
    """Read the lines up to @data."""
    next(lines)  # @relation
    for number, (keyword, *rest) in lines:
        match keyword.lower(), rest:
            case "@data", _:
                return
            case "@attribute", [name, first, *choices] if first == _OPEN and _CLOSE in choices:
                listed = [each for each in choices[: choices.index(_CLOSE)] if each != _MISSING]
                yield _Attribute(name, "nominal", listed, listed[0] if listed else _MISSING)
            case "@attribute", [name, kind, *_] if kind.lower() in ("numeric", "real", "integer"):
                yield _Attribute(name, "numeric", [], "0")
            case "@attribute", [name, kind, *_] if kind.lower() in ("string", "date"):
                yield _Attribute(name, kind.lower(), [], _MISSING)
            case _:
                raise InputError(
                    f"Line {number} is not an @attribute with a name and a type: "
                    "numeric, string, date or {a, b}."
                )


def _row(tokens: list[str], defaults: list[str], number: int) -> list[str]:
    """Return a row's cells, and then its weight."""
    weight = "1"
    if len(tokens) > 3 and tokens[-3] == _OPEN and tokens[-1] == _CLOSE:
        tokens, weight = tokens[:-3], tokens[-2]
    cells = _sparse(tokens, defaults, number) if tokens[0] == _OPEN else tokens
    if len(cells) != len(defaults):
        raise InputError(
            f"Row {number} has {len(cells)} cells, not {len(defaults)}. "
            "Write ? for a missing value, and quotes round one that has a space."
        )
    return [*cells, weight]


def _sparse(tokens: list[str], defaults: list[str], number: int) -> list[str]:
    pairs = tokens[1:-1]
    if tokens[-1] != _CLOSE or len(pairs) % 2:
        raise InputError(f"Row {number} is not of the form {{index value, index value}}.")
    cells = defaults.copy()
    for index, value in zip(pairs[::2], pairs[1::2], strict=True):
        if not re.fullmatch(r"[0-9]{1,9}", index) or int(index) >= len(cells):
            raise InputError(f"Row {number} has a cell for attribute {index}, which is not there.")
        cells[int(index)] = value
    return cells


def _declared(column: Column, attribute: _Attribute, rows: Ints) -> Column:
    if attribute.type == "numeric":
        return as_numbers(column, rows, {_MISSING})
    if attribute.type == "nominal":
        return as_choices(column, rows, set(attribute.choices), {_MISSING})
    column = Column([text.removeprefix("\0") for text in column.texts], column.codes)
    return column.with_role("dates" if attribute.type == "date" else None)
