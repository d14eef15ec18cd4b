"""What the shell remembers between lines."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from expert_shell.conversation.exchanges import Steps, Teaching
from expert_shell.conversation.interview import Interview
from expert_shell.conversation.sources import Source
from expert_shell.output.replies import Reply
from knowledge.consultation import Consultation
from knowledge.errors import InputError
from knowledge.files import same_file

if TYPE_CHECKING:
    from knowledge.teaching.edits import Edit


class Feed:
    """A supply of lines: the command line, the keyboard, a script or an answer file."""

    def __init__(
        self,
        path: Path | None = None,
        *,
        is_typed: bool = False,
        is_replay: bool = False,
        wants_json: bool = False,
    ) -> None:
        self.path = path
        self.is_typed = is_typed  # Someone at a terminal can be asked.
        self.is_replay = is_replay  # It is an answer file, of which only the results are shown.
        self.wants_json = wants_json  # Standard output is for JSON alone while this feed lasts.
        self.has_failed = False  # An earlier line was an error.
        self.add_to_history: Callable[[str], None] = lambda command: None


class Session:
    def __init__(self, *feeds: Feed) -> None:
        self.feeds = [*feeds]  # The command line is first, and a line can open a further feed.
        self.source: Source | None = None  # what a command works on if it is given no SOURCE
        self.interview: Interview | None = None
        self._teaching: Teaching | None = None
        self.changes: dict[Path, list[tuple[str, Sequence[Edit]]]] = {}  # by table, for `undo`
        self.has_font_advice = False
        self.is_unsaved = False
        self.is_over = False

    @property
    def feed(self) -> Feed:
        return self.feeds[-1]

    @property
    def in_shell(self) -> bool:
        return len(self.feeds) > 1

    @property
    def is_typed(self) -> bool:
        return self.feed.is_typed

    @property
    def is_replay(self) -> bool:
        return self.feed.is_replay

    @property
    def has_failed(self) -> bool:
        return any(feed.has_failed for feed in self.feeds)

    @property
    def wants_json(self) -> bool:
        is_asked_for = self.interview is not None and self.interview.as_json
        return is_asked_for or any(feed.wants_json for feed in self.feeds)

    @property
    def scripts(self) -> list[Path]:
        """The files whose lines are being taken."""
        return [feed.path for feed in self.feeds if feed.path]

    @contextmanager
    def reading(self, feed: Feed) -> Iterator[None]:
        if feed.path and any(same_file(feed.path, script) for script in self.scripts):
            raise InputError(f"{feed.path}: This file is already running, and would never end.")
        self.feeds.append(feed)
        try:
            yield
        finally:
            self.feeds.remove(feed)

    @property
    def teaching(self) -> Teaching | None:
        """The lesson, while one of its questions is waiting for a line."""
        return self._teaching if self._teaching and self._teaching.asking else None

    def begin_teaching(self, lesson: Callable[[], Steps[None]]) -> Iterator[Reply]:
        if self.is_replay:
            raise InputError("An answer file cannot teach by conversation. Use a script.")
        self._teaching = Teaching(lesson)
        return self._teaching.advance()

    def stop_teaching(self) -> bool:
        """Drop a lesson that is half given, and return whether there was one."""
        was_teaching, self._teaching = self.teaching is not None, None
        return was_teaching

    def consulted_source(self) -> Source:
        """The source of the consultation in hand or, without one, the current source."""
        return self.interview.source if self.interview else self.current_source()

    def consultation_on(self, source: Source) -> Consultation | None:
        """Return the consultation in hand, if it is with this source's tree."""
        interview = self.interview
        return interview.consultation if interview and interview.source is source else None

    def current_source(self) -> Source:
        if self.source is None:
            raise InputError("There is no tree yet. Type train TABLE, load FILE or consult lenses.")
        return self.source

    def current_interview(self) -> Interview:
        if self.interview is None:
            start = "consult" if self.in_shell else "expert-shell SOURCE"
            raise InputError(f"That belongs in a consultation. Begin one with: {start}")
        return self.interview
