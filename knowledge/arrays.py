"""Names for NumPy's array types, and the few array idioms that several modules share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


def narrow_type(largest: int) -> np.dtype[Any]:
    """Return the smallest signed integer type that holds `largest`."""
    return np.min_scalar_type(-largest - 1)


def pieces(size: int, length: int = 32_000) -> list[slice]:
    """Cut a long array into pieces that stay in the cache."""
    return [slice(start, start + length) for start in range(0, size, length)]


def is_dense(size: int, keys: int) -> bool:
    """Whether to count some keys in a table of `size` places, rather than by sorting them."""
    return size <= 4 * keys + 1000


def tally(keys: Ints, weights: Floats | None, size: int) -> tuple[Ints, Floats]:
    """Return the different keys in order, and each one's total weight. Keys are below `size`."""
    if is_dense(size, len(keys)):
        totals = np.bincount(keys, weights)
        found = indexes(totals != 0)
        return found, totals.take(found).astype(np.float64, copy=False)
    if weights is None:
        keys = np.sort(keys.astype(np.int32) if size < 2**31 else keys)
        starts = indexes(run_starts(keys))
        return keys.take(starts).astype(np.intp), run_lengths(starts, len(keys)).astype(np.float64)
    order = sorting_order(keys, size)
    keys = keys.take(order)
    starts = indexes(run_starts(keys))
    return keys.take(starts), np.add.reduceat(weights.take(order), starts)


def sorting_order(keys: Ints, size: int) -> Ints:
    """A stable `argsort` of keys below `size`. Sorting them with their indexes is far quicker."""
    bits = len(keys).bit_length()
    if size << bits >= 2**63:
        return keys.argsort(kind="stable")
    kind = narrow_type(size << bits)
    both: Ints = keys.astype(kind, copy=False) << bits
    both |= np.arange(len(keys), dtype=kind)
    both.sort()
    return (both & (1 << bits) - 1).astype(np.intp, copy=False)


def indexes(flags: Flags) -> Ints:
    """`np.flatnonzero`, without the wrappers that take longer than the work on a small table."""
    return flags.nonzero()[0]


def run_starts(values: NDArray[Any]) -> Flags:
    """Flag each value that differs from the one before it."""
    flags = np.empty(len(values), dtype=bool)
    flags[:1] = True
    np.not_equal(values[1:], values[:-1], out=flags[1:])
    return flags


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """Return the different values in order. `np.unique` would first spend 15 ms on an import."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def run_lengths(starts: Ints, total: int) -> Ints:
    lengths = np.empty_like(starts)
    np.subtract(starts[1:], starts[:-1], out=lengths[:-1])
    lengths[-1:] = total - starts[-1:]
    return lengths


def running_sums(values: Floats, starts: Ints) -> Floats:
    """Return the running sum within each run."""
    sums = values.cumsum()
    sums -= (sums[starts] - values[starts]).repeat(run_lengths(starts, len(values)))
    return sums


def first_best(values: Floats, starts: Ints, tolerance: Floats | float) -> Ints:
    """Return the index of each run's first value that is within `tolerance` of its greatest."""
    enough = np.maximum.reduceat(values, starts) - tolerance
    good = indexes(values >= enough.repeat(run_lengths(starts, len(values))))
    return good if len(good) == len(starts) else good[good.searchsorted(starts)]


def ranges(starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """Spell out `range(start, start + length)` for each pair. Also return each item's owner."""
    owner = np.arange(len(starts)).repeat(lengths)
    return np.arange(len(owner)) + (starts - lengths.cumsum() + lengths).take(owner), owner


def group_by(keys: Ints) -> list[Ints]:
    """Return, for each key from 0 up, the indexes that hold it."""
    return np.split(np.argsort(keys, kind="stable"), np.cumsum(np.bincount(keys))[:-1])
