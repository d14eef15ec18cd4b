"""Writes a tree in a form that works without this package. The suffix chooses the form."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from knowledge.errors import InputError
from knowledge.exports import book, clips, dot, markdown, page, python, sql
from knowledge.exports.program import SIGNATURE
from knowledge.files import PathLike, naming, write_bytes
from knowledge.model.tree import Tree
from knowledge.progress import Progress, unwatched
from knowledge.storage import format_of
from knowledge.text import Vocabulary, listing

FORMATS: dict[str, Callable[[Tree, Progress], str | bytes]] = {
    ".html": page.write,
    ".md": markdown.write,
    ".dot": dot.write,
    ".sql": sql.write,
    ".py": python.write,
    ".clp": clips.write,
    ".pkl": book.write,
}
_ALIASES = [("postgresql", "postgres")]


def export(
    tree: Tree, path: PathLike, *, dialect: str | None = None, progress: Progress = unwatched
) -> None:
    path = Path(path)
    with naming(path):
        if path.suffix.lower() not in FORMATS:
            raise InputError(f"End the name in {listing([*FORMATS], 'or')}.")
        write = FORMATS[path.suffix.lower()]
        if dialect is not None:
            if write is not sql.write:
                raise InputError("Only SQL has dialects. End the name in .sql.")
            name = Vocabulary(sql.DIALECTS, _ALIASES).find(dialect, "dialect")
            write = partial(sql.write, dialect=sql.DIALECTS[name])
        content = write(tree, progress)
    if isinstance(content, str):
        content = content.replace("\0", "\ufffd").encode()  # A null would end a C parser's input.
    write_bytes(path, content)


def notes_on(tree: Tree, path: Path) -> list[str]:
    """Return what the user should know of an export under that name."""
    names = [each.name for each in tree.asked if each.is_open and not each.others_are_declared]
    if not names or path.suffix.lower() not in (".py", ".sql", ".clp"):
        return []
    return [
        f"The program gives no conclusion for a value of {listing(names, 'or', None)} that the "
        "table does not name. To allow more, list them under values in the profile's section for "
        'the column. End the list with "anything else" to allow them all.'
    ]


def is_export(path: Path) -> bool:
    """Whether a file is evidently what `export` writes under that name."""
    if path.suffix.lower() == ".pkl":
        return format_of(path) == "book"
    with naming(path), path.open("rb") as file:
        return SIGNATURE.encode() in file.read(100)
