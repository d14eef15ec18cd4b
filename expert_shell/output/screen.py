"""Prints replies. Whatever they hold, no control character reaches a terminal raw."""

import errno
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from typing import TextIO

from expert_shell.output import replies
from expert_shell.output.console import enable_escape_codes, is_terminal
from expert_shell.output.progress import working
from expert_shell.output.replies import Reply
from expert_shell.output.typesetting import flow, hanging, tabulate, wrap
from knowledge.text import printable

EXPERT, YOU, INDENT = "expert  ", "   you  ", " " * 8
_RESULTS = (replies.Json, replies.Data)  # These go to standard output in any event.
_STYLES = {"expert": "1;36", "you": "1;32", "key": "1", "quiet": "2", "note": "33", "error": "31"}


def is_dumb() -> bool:
    """Whether the terminal shows escape codes as they are, as an editor's shell window does."""
    return os.environ.get("TERM", "").lower() in ("dumb", "unknown")


def wants_colour(stream: TextIO) -> bool:
    is_wanted = is_terminal(stream) and not os.environ.get("NO_COLOR") and not is_dumb()
    return is_wanted and enable_escape_codes(stream)


def confirm(question: str, *, usually: bool = False, about: str = "Type y or n.") -> bool:
    """Ask the person at the terminal. Enter gives the usual answer, and anything but yes is no."""
    line = _ask(f"{_one_line(question)} {'[Y/n]' if usually else '[y/N]'} ", about)
    return line.strip().lower() in ("y", "yes") or (usually and line == "\n")


def choose(question: str, ways: list[str], about: str) -> str:
    """Ask the person at the terminal for one of some answers. Enter takes the first."""
    width = shutil.get_terminal_size().columns - 1
    lines = wrap(_one_line(question), width)
    for number, way in enumerate(ways, 1):
        lines += hanging(f"  {number}  ", "     ", _one_line(way), width)
    prompt = "\n".join([*lines, "Type a number, or press Enter for 1: "])
    while line := _ask(prompt, about):
        typed = line.strip().lower()
        meant = [way for n, way in enumerate(ways, 1) if typed == str(n)]
        meant = meant or [way for way in ways if typed in way.lower()]
        if len(meant) == 1 or not typed:
            return meant[0]
        prompt = f"Type a number from 1 to {len(ways)}: "
    raise KeyboardInterrupt  # Ctrl-D is no answer, and must not pass for Enter.


def _ask(prompt: str, about: str) -> str:
    """Return the line that is typed. `help`, `why` and `?` get `about`, and the prompt again."""
    sys.stdout.flush()
    while True:
        print(prompt, end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        if line.strip().lower().strip("/?") not in ("help", "why") and line.strip() != "?":
            return line
        print(*_wrapped(about, "", _width(sys.stderr)), sep="\n", file=sys.stderr)


class Screen:
    """`status` is the exit status that the replies so far call for."""

    def __init__(self, wants_json: Callable[[], bool]) -> None:
        self.wants_json, self.status = wants_json, 0
        self.may_page = is_terminal(sys.stdout) and is_terminal(sys.stdin) and not is_dumb()

    @property
    def chat(self) -> TextIO:
        """With --json, standard output is for the JSON alone."""
        return sys.stderr if self.wants_json() else sys.stdout

    def show_all(self, shown: Iterable[Reply]) -> None:
        for reply in shown:
            self.show(reply)

    def show(self, reply: Reply) -> None:
        if isinstance(reply, replies.Error | replies.Failure | replies.Note):
            self._complain(reply)
            return
        with self._writing(sys.stdout if isinstance(reply, _RESULTS) else self.chat):
            self._print(reply)

    def flush(self) -> None:
        with self._writing(sys.stdout):
            sys.stdout.flush()

    @contextmanager
    def _writing(self, stream: TextIO) -> Iterator[None]:
        """Let the work go on if a stream fails, so that the exit status still tells of the work.

        A reader that leaves early, as `head` does, has had all that it wants. That is no error.
        """
        try:
            yield
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            is_closed_on_windows = sys.platform == "win32" and error.errno == errno.EINVAL
            if not (isinstance(error, BrokenPipeError) or is_closed_on_windows):
                self._complain(replies.Error(f"Output: {error.strerror}."))

    def _print(self, reply: Reply) -> None:
        width, chat = _width(self.chat), self.chat
        match reply:
            case replies.Json():
                import json

                sys.stdout.write(json.dumps(reply.value) + "\n")
            case replies.Data():
                safe = map(printable, reply.parts) if sys.stdout.isatty() else reply.parts
                sys.stdout.writelines(safe)
            case replies.Outline():
                self._page(_outline(reply, width))
            case replies.Grid() if reply.in_chat and len(reply.rows) <= 50:
                self._write(_grid(reply, width))  # If paged, the next answer would go to the pager.
            case replies.Grid():
                self._page(_grid(reply, width))
            case replies.Menu():
                for row in flow([*map(_one_line, reply.items)], (width or 100) - len(INDENT) - 2):
                    self._write(hanging(INDENT, INDENT + "  ", row, width))
            case replies.Say():
                self._write(_turn(reply, width, chat))
            case replies.Aside():
                lines = _wrapped(reply.text, INDENT, width)
                self._write(_styled(line, "quiet", chat) for line in lines)
            case replies.Echo():
                self._write([_styled(YOU, "you", chat) + _one_line(reply.text)])
            case replies.Text():
                self._write(_wrapped(reply.text, "", width))

    def _complain(self, reply: replies.Text) -> None:
        is_note = isinstance(reply, replies.Note)
        if not is_note:
            self.status = max(self.status, 2 if isinstance(reply, replies.Error) else 1)
        self.flush()
        text = reply.text.replace("\n", " ") if isinstance(reply, replies.Error) else reply.text
        with self._writing(sys.stderr):
            for line in _wrapped(text, "", _width(sys.stderr)):
                print(_styled(line, "note" if is_note else "error", sys.stderr), file=sys.stderr)

    def _page(self, lines: Iterator[str]) -> None:
        """Write lines, through the pager if they would fill the terminal."""
        if self.may_page and self.chat is sys.stdout:
            with working("Listing"):
                whole = list(lines)
            if len(whole) >= (os.get_terminal_size().lines or 24) and _shown_in_pager(whole):
                return
            lines = iter(whole)
        self._write(lines)

    def _write(self, lines: Iterable[str]) -> None:
        rest = iter(lines)
        while chunk := list(islice(rest, 1000)):
            self.chat.write("\n".join(chunk) + "\n")


def _turn(turn: replies.Say, width: int | None, stream: TextIO) -> list[str]:
    head, _, tail = turn.text.partition("\n")
    first, *rest = (
        _styled(line.removeprefix(INDENT), "key" if turn.is_key else "", stream)
        for line in _wrapped(head, INDENT, width)
    )
    lines = [_styled(EXPERT, "expert", stream) + first, *(INDENT + line for line in rest)]
    return lines + (_wrapped(tail, INDENT, width) if tail else [])


def _outline(outline: replies.Outline, width: int | None) -> Iterator[str]:
    for first, rest, text in outline.lines:
        yield from hanging(first, rest, _one_line(text), width)


def _grid(grid: replies.Grid, width: int | None) -> Iterator[str]:
    margin = "  "
    if grid.in_chat:
        margin = INDENT if width and width <= 60 else INDENT + margin
    rows = [[*map(_one_line, row)] for row in chain(filter(None, [grid.header]), grid.rows)]
    if width and margin == INDENT and grid.align == "<" and {*map(len, rows)} == {2}:
        for head, text in rows:  # Side by side, each would have a word or two to a line.
            yield from hanging(margin, margin, head, width) if head else ()
            yield from hanging(margin + "  ", margin + "  ", text, width) if text else ()
        return
    for number, lines in enumerate(tabulate(rows, grid.align, width and width - len(margin))):
        if number and not number % len(rows):  # The columns that did not fit begin here.
            yield ""
        yield from ((margin + line).rstrip() for line in lines)


def _shown_in_pager(lines: list[str]) -> bool:
    import subprocess

    pager = os.environ.get("PAGER") or ("more" if sys.platform == "win32" else "less -FRX")
    whole = "".join(f"{line}\n" for line in lines)
    text = whole.encode(sys.stdout.encoding, "backslashreplace")
    if sys.platform == "win32" and pager.lower() in ("more", "more.com"):
        try:  # It reads the console's code page, and Python's own encoding there is UTF-8.
            text = whole.encode(os.device_encoding(0) or "ascii")
        except (UnicodeError, LookupError):
            return False  # The console itself can show any character.
    sys.stdout.flush()
    with subprocess.Popen(
        pager, shell=True, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        while process.returncode is None:
            with suppress(KeyboardInterrupt):  # The pager has the keyboard, and deals with Ctrl-C.
                process.communicate(text)
            text = b""
    return process.returncode == 0


def _width(stream: TextIO) -> int | None:
    """Return None for a file or a pipe, whose lines stay whole."""
    return (os.get_terminal_size(stream.fileno()).columns or 80) if is_terminal(stream) else None


def _wrapped(text: str, margin: str, width: int | None) -> list[str]:
    lines = []
    for line in printable(text).split("\n"):
        indent = line[: len(line) - len(line.lstrip())]
        lines += hanging(margin + indent, margin + indent + indent[:2], line.lstrip(), width)
    return lines


def _one_line(text: str) -> str:
    return printable(text).replace("\n", " ")


def _styled(text: str, style: str, stream: TextIO) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if style and wants_colour(stream) else text
