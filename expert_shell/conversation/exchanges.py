"""An exchange is whatever waits for the next line. Each line that is no command goes to it.

A consultation's exchanges are in `lines/waiting.py`. A lesson is written as a generator, which
yields replies, and an `Ask` where it needs a line. `Teaching` runs it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from expert_shell.output.replies import Reply, Say

T = TypeVar("T")

# In a lesson any words may be a name, so only these are commands without their slash.
_LESSON_COMMANDS = ("back", "undo", "again", "help", "why", "quit", "exit")


class Exchange(ABC):
    expects_an_answer = False  # If so, "save me" may be an answer, and is kept out of the history.

    @abstractmethod
    def take(self, line: str) -> Iterator[Reply]:
        """Act on a line. If that raises an `InputError`, the question stays open."""

    def claims(self, line: str) -> bool:
        """Whether a line that looks like a command, or like a comment, is a reply to this."""
        return False

    def understands(self, line: str) -> bool:
        """Whether to take a line that was tried as a command, and had the wrong arguments."""
        return False


class Ask(NamedTuple):
    """A question in a lesson. The generator is sent what `read` makes of the line."""

    question: str
    read: Callable[[str], Any]
    hints: Sequence[Reply] = ()
    is_optional: bool = False  # Enter skips it. So does a script that has no reply to it.


Steps = Generator[Reply | Ask, Any, T]


class Teaching(Exchange):
    """A lesson that is being given."""

    expects_an_answer = True

    def __init__(self, lesson: Callable[[], Steps[None]]) -> None:
        self._lesson, self._steps = lesson, lesson()
        self._sent: list[object] = []
        self.asking: Ask | None = None  # None once it is over, however it ended

    def step_back(self) -> bool:
        """Return to the question before, if there is one, by giving the earlier replies again.

        That is safe, because a lesson stores nothing until its last question is answered.
        """
        earlier, self._sent, self._steps = self._sent[:-1], [], self._lesson()
        self.asking = None
        for sent in earlier:
            list(self.advance(sent))
        return self.asking is not None

    def advance(self, sent: object = None) -> Iterator[Reply]:
        """Go on to the next question."""
        self.asking = None
        self._sent.append(sent)
        try:
            step = self._steps.send(sent)
            while not isinstance(step, Ask):
                yield step
                step = next(self._steps)
        except StopIteration:
            return
        self.asking = step

    def take(self, line: str) -> Iterator[Reply]:
        assert self.asking
        return self.advance(self.asking.read(line))

    def claims(self, line: str) -> bool:
        return not (line.startswith(("---", "=>")) or line.lower() in _LESSON_COMMANDS)

    def question(self) -> list[Reply]:
        assert self.asking
        return [Say(self.asking.question, is_key=True), *self.asking.hints]
