"""What a command can reply. Commands yield these, and only the screen prints."""

from collections.abc import Iterable, Sequence

MOST_LINES = 12  # of a list in the chat


class Reply:
    """Plain classes, because each dataclass adds a millisecond to every start."""


class Text(Reply):
    """Lines of a report. They wrap under their own indent."""

    def __init__(self, text: str) -> None:
        self.text = text


class Say(Text):
    """The expert's turn in the chat. The first line is stressed if `is_key`."""

    def __init__(self, text: str, is_key: bool = False) -> None:
        self.text, self.is_key = text, is_key


class Aside(Text):
    """A quiet line under a turn."""


class Echo(Text):
    """An answer that was not typed, shown as the user's turn."""


class Note(Text):
    """Something to know that is not the result, so it goes to standard error."""


class Failure(Text):
    """An expectation or a check did not hold: exit status 1."""


class Error(Text):
    """Bad input or usage: exit status 2."""


class Menu(Reply):
    """The choices at a question, as many to a line as fit."""

    def __init__(self, items: Sequence[str]) -> None:
        self.items = items


class Outline(Reply):
    """Lines of (margin, margin once wrapped, text). A long outline is paged."""

    def __init__(self, lines: Iterable[tuple[str, str, str]]) -> None:
        self.lines = lines


class Grid(Reply):
    """A table. `align` has a < or a > for each column, and the last stands for the rest."""

    def __init__(
        self,
        rows: Sequence[Sequence[str]],
        align: str = "<",
        *,
        header: Sequence[str] = (),
        in_chat: bool = False,
    ) -> None:
        self.rows, self.align, self.header, self.in_chat = rows, align, header, in_chat


class Json(Reply):
    def __init__(self, value: object) -> None:
        self.value = value


class Data(Reply):
    """A file's content, for standard output."""

    def __init__(self, parts: Iterable[str]) -> None:
        self.parts = parts
