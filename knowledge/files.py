"""Reads and writes files so that a failure names the file and leaves the old one whole."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import BinaryIO

from knowledge import limits
from knowledge.errors import InputError

PathLike = str | os.PathLike[str]
Bytes = bytes | mmap  # A slice of either is `bytes`.

_WORTH_MAPPING = 10_000_000  # bytes

# What editors and spreadsheets save today. Rarer ones are often guessed wrongly for short files.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = ("cp1252", "cp1251", "gb18030", "big5hkscs", "cp932", "cp949")
# Signs such as ° and £ score next to nothing in any code page, so cp1252 wins unless another code
# page finds real words.
_HEAD_START: dict[str | None, float] = {"cp1252": 0.07}
_ASCII = bytes(range(128))
# A word with a byte beyond ASCII. The second byte of a character may be a letter or a sign.
_FOREIGN_WORD = re.compile(rb"[A-Za-z]{0,20}+(?:[\x80-\xff][@-~]*+(?:\d[\x81-\xfe]\d)?)++")


class _NamedError(InputError):
    """Its message already names the file at fault."""


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name on any bad input or system error that comes up inside."""
    try:
        yield
    except _NamedError:
        raise
    except InputError as error:
        named = _NamedError(f"{path}: {error}")
        named.doubt = error.doubt
        raise named from None
    except OSError as error:
        raise _NamedError(f"{path}: {error.strerror or error}.") from None


def read_bytes(path: Path, limit: int) -> bytes:
    with naming(path):
        limits.enforce("bytes", path.stat().st_size, limit)
        if not path.is_file():
            raise InputError("This is not a file.")
        return path.read_bytes()


def map_bytes(path: Path, limit: int) -> Bytes:
    """Like `read_bytes`, but a large file is not copied into memory.

    If another program shortens such a file while it is read, the system ends this one.
    """
    with naming(path):
        if not _WORTH_MAPPING < path.stat().st_size <= limit:
            return read_bytes(path, limit)
        with path.open("rb") as file:
            return mmap(file.fileno(), 0, access=ACCESS_READ)


def encoding_of(data: bytes) -> str:
    import chardet

    ranked = chardet.detect_all(
        _telling_bytes(data),
        ignore_threshold=True,
        include_encodings=_UNICODE + _CODE_PAGES,
        compat_names=False,
    )
    best = max(ranked, key=lambda each: each["confidence"] + _HEAD_START.get(each["encoding"], 0))
    return best["encoding"] or "utf-8"


def _telling_bytes(data: bytes) -> bytes:
    """Return what shows an encoding: the different words that are not ASCII.

    chardet expects prose. A table's numbers and repeats would outweigh its few such words.
    """
    if b"\0" in data[:1000]:  # In UTF-16 and 32, every byte is evidence.
        return data
    first = data.find(data.translate(None, _ASCII)[:1])
    end = data.find(b"\n", first + 100_000)
    words = _FOREIGN_WORD.findall(data, max(first - 20, 0), len(data) if end < 0 else end)
    return b" ".join(dict.fromkeys(words))


def decode(data: bytes, encoding: str | None = None) -> str:
    """Turn a file's bytes into text."""
    encoding = encoding or encoding_of(data)
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(f"This is not {encoding} text. Save it as UTF-8.") from None
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding '{encoding}'. Try utf-8 or cp1252.") from None


def read_text(path: Path) -> str:
    """Read a profile, a script or an answer file, with every line end as a line feed."""
    with naming(path):
        text = decode(read_bytes(path, limits.TEXT_BYTES))
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file whose content takes the place of `path` only once it is complete."""
    with naming(path):
        real = path.resolve()
        if real.exists() and not (real.is_file() and os.access(real, os.W_OK)):
            raise InputError("This is not a file that can be written. Choose another name.")
        draft = real.with_name(f".{real.name[:100]}.{os.urandom(4).hex()}.tmp")
        try:
            with draft.open("xb") as file:
                if real.exists():
                    draft.chmod(real.stat().st_mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(real)
        finally:
            if draft.exists():
                draft.unlink()


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def update(path: Path, revise: Callable[[], bytes]) -> None:
    """Replace a file by a revision of itself. A lock keeps other writers out meanwhile."""
    with locked(path):
        write_bytes(path, revise())


@contextmanager
def locked(path: Path) -> Iterator[None]:
    from filelock import SoftFileLock, Timeout

    with naming(path):
        real = path.resolve()
        lock = real.with_name(f".{real.name}.lock")
        try:
            with SoftFileLock(lock, timeout=20):
                yield
        except Timeout:
            raise InputError(
                f"Another program is writing to it. If not, delete {lock.name}."
            ) from None


def same_file(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:  # One of them is not there yet.
        return os.path.realpath(first) == os.path.realpath(second)


def is_unicode(path: Path) -> bool:
    return encoding_of(read_bytes(path, limits.TABLE_BYTES)) in _UNICODE
