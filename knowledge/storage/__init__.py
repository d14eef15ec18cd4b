"""Saves and loads trees as pickles. Loading runs no code from the file."""

import re
import zlib
from pathlib import Path
from typing import Any

from knowledge import limits
from knowledge.errors import InputError
from knowledge.files import PathLike, naming, read_bytes, write_bytes
from knowledge.model.tree import Tree
from knowledge.storage import native
from knowledge.storage.unpickler import unpickle

# How pickles begin: protocols 2 to 5, and in 0 and 1 a dict, a list, a callable or a lone leaf.
# Each form runs to the end of a line or to a control character, so that no header has it.
_PICKLE_START = re.compile(
    rb"\x80[\x02-\x05]|\([dl]p\d+\r?\n|\(d[SVI].*\n\(d|[}\]]q[\0\1]"
    rb"|c[\w.]+\r?\n[\w.]+\r?\n(\(|p\d+\r?\n|q[\0\1])|[SV].*\r?\np\d+\r?\n\.\Z"
)
# The book's tree as print() writes it, perhaps after a byte order mark.
_DICT_START = re.compile(rb"""[\x80-\xff]{0,3}\s*\{\s*u?('[^']*'|"[^"]*"|\d+)\s*:\s*\{""")
# A saved tree ends with this and eight hex digits. They follow the pickle, so Python ignores them.
_CHECKSUM = b"\ncrc32 "
_FIRST_VERSION_WITH_CHECKSUM = 5


def is_pickle(path: Path) -> bool:
    """Whether a file is a tree. The book names its pickles .txt, so the content decides."""
    start = _start_of(path)
    return bool(_PICKLE_START.match(start)) or _is_dict_text(start)


def format_of(path: Path) -> str | None:
    """Return "native" for a tree that `save` wrote, "book" for nested dicts, and otherwise None."""
    start = _start_of(path)
    if not _PICKLE_START.match(start):
        return None
    if native.FORMAT.encode() in start:
        return "native"
    try:
        load(path)
    except InputError:
        return None
    return "book"


def save(tree: Tree, path: PathLike) -> None:
    """Write a tree as a pickle of built-in types, followed by its checksum."""
    import pickle  # Loading does without it.

    data = pickle.dumps(native.to_plain(tree), protocol=4)
    data += _checksum_of(data)
    with naming(Path(path)):
        limits.enforce("bytes", len(data), limits.PICKLE_BYTES)
        unpickle(data)  # What is saved must load, so a tree over the limits is refused now.
    write_bytes(Path(path), data)


def load(path: PathLike) -> Tree:
    """Read one of our saved trees, or the nested dicts of *Machine Learning in Action*."""
    path = Path(path)
    with naming(path):
        data = read_bytes(path, limits.PICKLE_BYTES)
        end = data[-len(_checksum_of(b"")) :]
        has_checksum = end.startswith(_CHECKSUM)
        if has_checksum and end != _checksum_of(memoryview(data)[: -len(end)]):
            raise native.damaged("checksum")
        plain = _parsed(data)
        if not native.is_ours(plain):
            from knowledge.storage import book

            return book.from_dicts(plain, title=path.stem)
        tree = native.from_plain(plain)
        if plain["version"] >= _FIRST_VERSION_WITH_CHECKSUM and not has_checksum:
            raise native.damaged("checksum")
        return tree


def _parsed(data: bytes) -> Any:
    if _PICKLE_START.match(data[:500]):
        return unpickle(data)
    if not _is_dict_text(data[:500]):
        raise InputError("This is not a saved tree. If it is a table, use train.")
    from knowledge.storage.book import read_dicts

    return read_dicts(data)


def _checksum_of(data: bytes | memoryview) -> bytes:
    return _CHECKSUM + b"%08x" % zlib.crc32(data)


def _start_of(path: Path) -> bytes:
    with naming(path), path.open("rb") as file:
        return file.read(500)


def _is_dict_text(start: bytes) -> bool:
    return bool(_DICT_START.match(start.replace(b"\0", b"")))  # In UTF-16 every other byte is 0.
