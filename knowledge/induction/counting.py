"""Counts the cases by attribute, node, value and outcome.

Counts are sparse: only what occurs is listed. The same code therefore serves one node with a
million cases and a hundred thousand nodes with five, and 5,000 outcomes cost no more than two.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from knowledge.arrays import Flags, Floats, Ints, narrow_type, run_starts, tally
from knowledge.induction.batch import Batch
from knowledge.tables.table import ANY, MISSING, Table

# Each NumPy call should be long enough to repay its overhead, yet stay in the cache.
_CELLS_AT_ONCE = 150_000
_ENTRIES_AT_ONCE = 200_000
_CELLS_TO_A_THREAD = 2_000_000


class Counts(NamedTuple):
    """Entries in order of segment, code and outcome. A segment is one attribute at one node."""

    segment: Ints
    code: Ints
    outcome: Ints
    weight: Floats

    def take(self, entries: Ints) -> Counts:
        return Counts(*(column.take(entries) for column in self))  # type: ignore[arg-type]

    def value_starts(self) -> Flags:
        """Flag the first entry of each value in each segment."""
        return run_starts(self.code) | run_starts(self.segment)


class CaseCounter:
    def __init__(self, table: Table, importance: Floats) -> None:
        self.table = table
        self.importance = None if (importance == 1).all() else importance
        self.outcome_bits = (len(table.outcomes) - 1).bit_length()
        self.code_bits = [(len(levels) - ANY - 1).bit_length() for levels in table.levels]
        # A cell and its case's outcome in one integer, so that counting takes a single look-up.
        self.keys = []
        for codes, bits in zip(table.codes, self.code_bits, strict=True):
            kind = narrow_type((1 << bits + self.outcome_bits) - 1)
            keys = (codes.astype(kind) - ANY) << self.outcome_bits
            self.keys.append(keys | table.outcome_codes.astype(kind))

    def blocks(self, attributes: list[int], batch: Batch, present: int) -> Iterator[list[int]]:
        """Group attributes of one kind. `present` is the number of (node, outcome) pairs."""
        pairs = len(batch.case)
        for is_number in (False, True):
            alike = [a for a in attributes if self.table.attributes[a].is_number == is_number]
            entries = min(pairs, present << max((self.code_bits[a] for a in alike), default=0))
            size = max(min(_ENTRIES_AT_ONCE // entries, _CELLS_TO_A_THREAD // pairs), 1)
            yield from (alike[start : start + size] for start in range(0, len(alike), size))

    def count(self, block: list[int], batch: Batch, weights: Floats | None) -> Counts:
        """Count the known cells. Segment `i * len(batch) + node` is for attribute `block[i]`."""
        size, parts = max(_CELLS_AT_ONCE // len(batch.case), 1), []
        for start in range(0, len(block), size):
            part = self._count_at_once(block[start : start + size], batch, weights)
            parts.append(part._replace(segment=part.segment + start * len(batch)))
        return Counts(*map(np.concatenate, zip(*parts, strict=True))) if parts[1:] else parts[0]

    def _count_at_once(self, block: list[int], batch: Batch, weights: Floats | None) -> Counts:
        code_bits = max(self.code_bits[attribute] for attribute in block)
        bits = code_bits + self.outcome_bits
        keys = np.empty((len(block), len(batch.case)), np.intp)
        np.left_shift(batch.node, bits, out=keys[0])
        np.add(keys[0], (np.arange(1, len(block))[:, None] * len(batch)) << bits, out=keys[1:])
        for row, attribute in zip(keys, block, strict=True):
            row += self.keys[attribute].take(batch.case)
        repeated = None if weights is None else np.tile(weights, len(block))
        found, weight = tally(keys.ravel(), repeated, len(block) * len(batch) << bits)
        code = (found >> self.outcome_bits & (1 << code_bits) - 1) + ANY
        outcome = found & (1 << self.outcome_bits) - 1
        if self.importance is not None:
            weight = weight * self.importance[outcome]
        counts = Counts(found >> bits, code, outcome, weight)
        is_known = code != MISSING
        return counts if is_known.all() else counts.take(np.flatnonzero(is_known))
