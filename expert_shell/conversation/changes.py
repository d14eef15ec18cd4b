"""Makes the changes that teaching asks for, and remembers them for `undo`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from expert_shell.conversation import dialogue
from expert_shell.conversation.session import Session
from expert_shell.conversation.sources import Source, read_source
from knowledge.errors import InputError

if TYPE_CHECKING:
    from knowledge.teaching.edits import Plan


def refuse_after_failure(session: Session) -> None:
    if session.has_failed:
        raise InputError("Nothing is taught, because an earlier line failed.")


@contextmanager
def changing(session: Session, path: Path, what: str, plan: Plan) -> Iterator[None]:
    """Change the files of the table at `path`, unless the block fails or is stopped."""
    from knowledge.teaching.edits import making

    refuse_after_failure(session)
    with making(path, plan) as edits:
        yield
    session.changes.setdefault(path.resolve(), []).append((what, edits))


def start_over(session: Session, path: Path, options: dict[str, Any]) -> Source:
    """Read a table again, and begin a consultation with it."""
    source = read_source(path, options)
    source.train()
    session.source, session.is_unsaved = source, False
    dialogue.begin(session, source)
    return source
