"""Shows that work is going on, once it has lasted a second and only on a terminal."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from expert_shell.output.replies import Reply

_DELAY, _TICK = 1.0, 0.2


@contextmanager
def working(what: str) -> Iterator[Callable[[float], None]]:
    """Yield a function for the work to call with the share of it that is done."""
    done = [0.0]

    def report(share: float) -> None:
        done[0] = max(done[0], min(share, 0.99))

    if not sys.stderr.isatty():
        yield report
        return
    import threading

    started, finished = time.monotonic(), threading.Event()

    def tick() -> None:
        line = ""
        while not finished.wait(_TICK if line else _DELAY):
            share = f" {done[0]:.0%}" if done[0] else ""
            line = f"{what}{share}, {time.monotonic() - started:.0f} s. Ctrl-C stops."
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
        if line:
            print("\r" + " " * (len(line) + 2), end="\r", file=sys.stderr, flush=True)

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield report
    finally:
        finished.set()
        ticker.join()


def worked_out(replies: Iterable[Reply]) -> list[Reply]:
    """Make some replies before any is shown, so that a long search among rules shows progress."""
    with working("Thinking"):
        return [*replies]
