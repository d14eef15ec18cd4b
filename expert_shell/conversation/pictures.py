"""The way that any picture reaches the user: in a file, or in a window."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from expert_shell.conversation.session import Session
from expert_shell.conversation.targets import replaceable
from expert_shell.output.progress import working
from expert_shell.output.replies import Note, Reply, Text
from expert_shell.plotting import SUFFIXES, is_our_picture
from knowledge.errors import InputError
from knowledge.text import listing

if TYPE_CHECKING:
    from expert_shell.plotting.canvas import Picture


def picture_path(
    session: Session, name: str | None, inputs: Iterable[Path], force: bool
) -> Path | None:
    """Check a picture's file name before the work of drawing it."""
    if not name:
        return None
    if not name.lower().endswith(SUFFIXES):
        raise InputError(f"{name}: End a picture's name in {listing(SUFFIXES, 'or')}.")
    what = "a picture that was drawn here"
    return replaceable(session, name, inputs, what=what, is_earlier=is_our_picture, force=force)


def deliver(
    session: Session, picture: Picture, path: Path | None, stem: str, is_aside: bool = False
) -> Iterator[Reply]:
    """Write a picture, or show it in a window. Where there can be no window, write it anyway."""
    from expert_shell.plotting.window import open_window

    say = Note if is_aside else Text
    if picture.font_advice and not session.has_font_advice:
        session.has_font_advice = True
        yield Note(picture.font_advice)
    if path:
        with working("Drawing"):
            picture.save(path)
        yield say(f"Wrote {path}.")
    elif open_window(picture):
        yield say("The picture is in a window of its own.")
        return
    else:
        path = _unused_name(stem)
        with working("Drawing"):
            picture.save(path)
        yield say(f"There is no display, so the picture is in {path}")
    if picture.hidden:
        yield say(picture.hidden)


def _unused_name(stem: str) -> Path:
    names = (f"{stem}.png" if number == 1 else f"{stem}-{number}.png" for number in count(1))
    return next(Path(name) for name in names if not Path(name).exists()).absolute()
