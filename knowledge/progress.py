"""How long work tells its caller what share of it is done."""

from collections.abc import Callable

Progress = Callable[[float], None]


def unwatched(done: float) -> None:
    """Stand in where nobody is watching."""
