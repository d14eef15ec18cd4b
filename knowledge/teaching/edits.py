"""Changes the user's files, all or none, in a way that can be taken back."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from knowledge import files, limits
from knowledge.errors import InputError


class Edit(NamedTuple):
    """A file's content before and after. None means that there is no such file."""

    path: Path
    before: bytes | None
    after: bytes | None


Plan = Callable[[], Sequence[Edit]]


def content_of(path: Path) -> bytes | None:
    return files.read_bytes(path, limits.TEXT_BYTES) if path.exists() else None


def edit(path: Path, after: bytes) -> Edit:
    return Edit(path, content_of(path), after)


def opposite(edits: Sequence[Edit]) -> list[Edit]:
    return [Edit(path, after, before) for path, before, after in reversed(edits)]


@contextmanager
def making(table: Path, plan: Plan) -> Iterator[Sequence[Edit]]:
    """Make a plan's edits in order. An error or Ctrl-C, here or in the block, takes them back."""
    begun = []
    try:
        with files.locked(table):
            edits = plan()
            for each in edits:
                if content_of(each.path) != each.before:
                    raise InputError(
                        f"{each.path.name} was edited meanwhile. Nothing was changed, so that the "
                        "edit is not lost."
                    )
                begun.append(each)
                _write(each)
        yield edits
    except BaseException:
        for each in opposite(begun):
            if content_of(each.path) == each.before:
                _write(each)
        raise


def _write(each: Edit) -> None:
    if each.after is None:
        each.path.unlink()
    elif each.after != each.before:
        files.write_bytes(each.path, each.after)
