"""Runs of the shell's own questions, such as those of a lesson.

A run is written as a generator. It yields replies, and an `Ask` where it needs a line.
"""

from collections.abc import Callable, Generator, Iterator
from typing import Any, NamedTuple, TypeVar

from expert_shell.output.replies import Aside, Reply, Say

T = TypeVar("T")


class Ask(NamedTuple):
    """`read` turns the line into what the run is sent. If it raises, the question stays open."""

    question: str
    hint: str
    read: Callable[[str], Any]
    is_optional: bool = False  # Enter passes it by. So does a script that has no reply to it.


Steps = Generator[Reply | Ask, Any, T]


class Exchange:
    def __init__(self, steps: Steps[None]) -> None:
        self._steps = steps
        self.asking: Ask | None = None  # None once it is over, however it ended

    def advance(self, sent: object = None) -> Iterator[Reply]:
        """Go on to the next question."""
        self.asking = None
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

    def question(self) -> Iterator[Reply]:
        assert self.asking
        yield Say(self.asking.question, is_key=True)
        if self.asking.hint:
            yield Aside(self.asking.hint)
