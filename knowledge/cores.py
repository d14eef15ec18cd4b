"""Shares work among the processor's cores. NumPy and Arrow let other threads run meanwhile."""

import os
from collections.abc import Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = min(os.cpu_count() or 1, 8)
_WORTH_A_THREAD = 50_000  # rows


def on_all_cores(work: Callable[[Item], Result], items: Iterable[Item], rows: int) -> list[Result]:
    """Return the work's result for each item, in order. Each item has this many rows."""
    if rows < _WORTH_A_THREAD:
        return list(map(work, items))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, items))
