"""Shares work among the processor's cores. NumPy and Arrow let other threads run meanwhile."""

import functools
import os
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import TYPE_CHECKING, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = min(os.cpu_count() or 1, 8)
_WORTH_A_THREAD = 50_000  # rows

if TYPE_CHECKING:
    cached_property = functools.cached_property
else:

    class cached_property(functools.cached_property):
        """Python 3.11's takes one lock for all instances, so the cores would work in turn."""

        def __init__(self, function: Callable[..., object]) -> None:
            super().__init__(function)
            self.lock = nullcontext()


def on_all_cores(work: Callable[[Item], Result], items: Iterable[Item], rows: int) -> list[Result]:
    """Return the work's result for each item, in order. Each item has this many rows."""
    if rows < _WORTH_A_THREAD:
        return list(map(work, items))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, items))


def meanwhile(work: Callable[[], Result], rows: int) -> Callable[[], Result]:
    """Begin some work on another core, and return what fetches its result."""
    if rows < _WORTH_A_THREAD:
        return work
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(1)
    future = pool.submit(work)
    pool.shutdown(wait=False)
    return future.result
