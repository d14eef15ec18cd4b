"""A set of written rows for each of many cases, as an array of bits that is [case, word]."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from knowledge.arrays import Flags, Ints, indexes
from knowledge.written.rulebook import RowSet

RowSets = NDArray[np.uint64]


def packed(sets: Iterable[RowSet], rows: int) -> RowSets:
    words, every_row = -(-rows // 64), (1 << rows) - 1
    data = b"".join((each & every_row).to_bytes(8 * words, "little") for each in sets)
    return np.frombuffer(data, "<u8").reshape(-1, words)


def from_flags(flags: Flags) -> RowSets:
    """Pack flags that are [case, row]."""
    data = np.zeros((len(flags), -(-flags.shape[1] // 64) * 8), np.uint8)
    data[:, : -(-flags.shape[1] // 8)] = np.packbits(flags, axis=1, bitorder="little")
    return data.view("<u8")


def to_flags(sets: RowSets, rows: int) -> Flags:
    return np.unpackbits(sets.view(np.uint8), axis=1, count=rows, bitorder="little").view(bool)


def only(row: Ints, rows: int) -> RowSets:
    """Return sets of one row each."""
    return from_flags(row[:, None] == np.arange(rows))


def unpacked(words: RowSets) -> RowSet:
    """Return one case's set."""
    return int.from_bytes(words.tobytes(), "little")


def sizes(sets: RowSets) -> Ints:
    return np.einsum("...w->...", np.bitwise_count(sets), dtype=np.int32)


def has_any(sets: RowSets) -> Flags:
    return np.einsum("...w->...", sets != 0)


def top(sets: RowSets) -> Ints:
    """Return the top row of each set, or -1 if it is empty."""
    place = (sets != 0).argmax(axis=1)
    word = sets[np.arange(len(sets)), place]
    return np.where(word, place * 64 + np.bitwise_count(~word & word - 1), -1)


def in_turn(sets: RowSets, is_done: Flags | None = None) -> Iterator[tuple[Ints, Ints]]:
    """Yield the cases that have a row left and are not done, and the next row of each."""
    cases, sets = np.arange(len(sets)), sets.copy()
    while (kept := indexes((rows := top(sets)) >= 0)).size:
        cases, rows = cases[kept], rows[kept]
        yield cases, rows
        if is_done is not None:
            goes_on = ~is_done[cases]
            cases, rows, kept = cases[goes_on], rows[goes_on], kept[goes_on]
        sets = sets.take(kept, axis=0)
        sets[np.arange(len(rows)), rows // 64] ^= 1 << (rows % 64).astype(np.uint64)


def in_all(sets: RowSets, chosen: Ints) -> RowSets:
    """Return the rows that are in all of a case's chosen sets. `chosen` is [column, case]."""
    rows = np.full((chosen.shape[1], sets.shape[1]), ~np.uint64(0))
    for each in chosen:
        rows &= sets.take(each, axis=0)
    return rows


def different(sets: RowSets) -> tuple[RowSets, Ints]:
    """Return the different sets, and the place of each case's among them."""
    whole = np.ascontiguousarray(sets).view(f"V{8 * sets.shape[1]}").ravel()
    _, firsts, places = np.unique(whole, return_index=True, return_inverse=True)
    return sets[firsts], places
