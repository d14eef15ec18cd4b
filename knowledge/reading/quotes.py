"""Brings the quotes in delimited text to the one form that every CSV reader agrees on."""

import re
import struct
from itertools import pairwise

from knowledge.cores import CORES, on_all_cores


def without_single_quotes(text: str, separator: str) -> str:
    """Write 'cells like this' with double quotes.

    If a cell opens a single quote and does not close it, they are apostrophes, and the same
    string is returned.
    """
    if "'" not in text:
        return text
    mark = re.escape(separator[0])
    end = rf" *(?:[{mark}\r\n]|\Z)"
    quoted = rf"'((?:\\'|''(?!{end})|[^'\r\n]|'(?!{end}))*+)'"
    cell = re.compile(rf"""(?<![^{mark}\r\n])( *+)(?:"(?:[^"]|"")*+"|{quoted}|('))""")
    closed = unclosed = 0

    def doubled(match: re.Match[str]) -> str:
        nonlocal closed, unclosed
        padding, content, stray = match.groups()
        if content is None:
            unclosed += stray is not None
            return match[0]
        closed += 1
        content = content.replace("\\'", "'").replace("''", "'").replace('"', '""')
        return f'{padding}"{content}"'

    requoted = cell.sub(doubled, text)
    return requoted if closed and not unclosed else text


def without_padding(text: str, separator: str) -> str:
    """Remove the spaces between a quoted cell and its separators.

    Those before the cell move inside it, because they keep a spreadsheet from running =1+1.
    """
    mark = re.escape(separator)
    if '"' not in text or not re.search(rf'"(?:(?<= ")| +(?:[{mark}\r\n]|\Z))', text):
        return text
    cell = rf'(?<![^{mark}\r\n])( *+)"((?:[^"]++|"")*+)" *+(?![^{mark}\r\n])'
    return re.sub(cell, lambda match: f'"{match[1]}{match[2]}"', text)


def well_quoted(data: bytes, start: int, separator: str) -> bool:
    """Whether each quoted cell from `start` on is on one line, with nothing outside its quotes.

    Arrow has no strict mode, so this is asked first, of its own fast regular expressions.
    """
    import pyarrow as pa
    from pyarrow import compute

    mark = re.escape(separator) if separator != "\t" else separator
    cell = rf'(?:"(?:[^"\r\n]|"")*"| *(?:[^ "{mark}\r\n][^{mark}\r\n]*)?)'

    def is_regular(part: tuple[int, int]) -> bool:
        ends = pa.py_buffer(struct.pack("=qq", *part))
        lines = pa.Array.from_buffers(pa.large_binary(), 1, [None, ends, pa.py_buffer(data)])
        matches = compute.match_substring_regex(lines, rf"\A{cell}(?:[{mark}\r\n]{cell})*\z")
        return bool(matches[0].as_py())

    places = range(start, len(data), len(data) // CORES + 1)[1:]
    cuts = [start, *(data.find(b"\n", place) + 1 or len(data) for place in places), len(data)]
    return all(on_all_cores(is_regular, pairwise(cuts), len(data) // 100))
