"""Counts the cases by node and outcome, and by attribute, node, value and outcome.

Counts are sparse: only what occurs is listed. The same code therefore serves one node with a
million cases and a hundred thousand nodes with five, and 5,000 outcomes cost no more than two.

Take one node with five cases, and the attributes windy (no = 0, yes = 1) and humid (the same):

    windy  humid  outcome                      segment  code  outcome  cases
    no     no     play = 0       windy at node 0:    0     0        0      2
    no     yes    play                               0     1        0      1
    yes    no     play                               0     1        1      2
    yes    yes    rest = 1       humid at node 0:    1     0        0      2
    yes    yes    rest                               1     1        0      1
                                                     1     1        1      2

On the right are its `ValueCounts`: six entries, in two segments. Its `OutcomeCounts` are
node [0, 0], outcome [0, 1] and cases [3, 2].
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from knowledge.arrays import (
    Flags,
    Floats,
    Ints,
    first_best,
    indexes,
    is_dense,
    narrow_type,
    pieces,
    run_lengths,
    run_starts,
    tally,
)
from knowledge.cores import cached_property
from knowledge.induction.batch import Batch
from knowledge.tables.table import MISSING, Records

# Each NumPy call should be long enough to repay its overhead, yet stay in the cache.
_PAIRS_AT_ONCE = 32_000
_ENTRIES_AT_ONCE = 50_000
_CELLS_TO_A_THREAD = 4_000_000
_FEW_PAIRS = 1500  # Up to this many, one call for all the attributes beats a call for each.


@dataclass(frozen=True)
class OutcomeCounts:
    """The cases of each outcome at each of some nodes. Every node has at least one entry.

    The fields are [entry], in order of node and outcome. What is derived from them is [node],
    and allows for the outcomes' importance unless it says otherwise.
    """

    node: Ints
    outcome: Ints
    cases: Floats
    importance: Floats  # [outcome]

    @classmethod
    def of(
        cls, node: Ints, outcome: Ints, weights: Floats | None, importance: Floats
    ) -> OutcomeCounts:
        outcomes = len(importance)
        keys, cases = tally(node * outcomes + outcome, weights, (int(node.max()) + 1) * outcomes)
        return cls(keys // outcomes, keys % outcomes, cases, importance)

    def with_nodes(self, kept: Flags) -> OutcomeCounts:
        mine = kept[self.node]
        node = (np.cumsum(kept) - 1)[self.node[mine]]
        return OutcomeCounts(node, self.outcome[mine], self.cases[mine], self.importance)

    @cached_property
    def starts(self) -> Ints:
        """Each node's first entry."""
        return indexes(run_starts(self.node))

    @cached_property
    def different(self) -> Ints:
        """How many different outcomes each node has."""
        return run_lengths(self.starts, len(self.node))

    @cached_property
    def size(self) -> Floats:
        """The number of cases, whatever their importance."""
        return np.add.reduceat(self.cases, self.starts)

    @cached_property
    def weight(self) -> Floats:
        return np.add.reduceat(self.weighted, self.starts)

    @cached_property
    def errors(self) -> Floats:
        return np.maximum(self.weight - self.weighted[self.leading], 0)

    @property
    def conclusion(self) -> Ints:
        return self.outcome[self.leading]

    @cached_property
    def weighted(self) -> Floats:
        """[entry]: its cases times their importance."""
        return self.cases * self.importance[self.outcome]

    @cached_property
    def leading(self) -> Ints:
        """The entry of each node's weightiest outcome. At a tie, it is the table's commonest."""
        return first_best(self.weighted, self.starts, 1e-9 * self.weight)

    @cached_property
    def tolerance(self) -> float:
        """Gains this close are equal. Running sums span the nodes, so rounding grows with them."""
        return 1e-11 * float(self.weight.sum())


@dataclass(frozen=True)
class ValueCounts:
    """The cases with each known value and outcome. A segment is one attribute at one node.

    The arrays are [entry], in order of segment, code and outcome.
    """

    segment: Ints
    code: Ints
    outcome: Ints
    cases: Floats  # times their importance

    segments: int  # Segment `i * nodes + node` is for the i-th of the attributes that were counted.
    are_numbers: bool
    tolerance: float

    @cached_property
    def starts_value(self) -> Flags:
        """[entry]: whether it is the first of its value in its segment."""
        return run_starts(self.code) | run_starts(self.segment)

    @cached_property
    def value_starts(self) -> Ints:
        return indexes(self.starts_value)

    @cached_property
    def values_by_segment(self) -> Ints:
        starts, values = indexes(run_starts(self.segment)), np.zeros(self.segments, np.intp)
        values[self.segment[starts]] = np.add.reduceat(self.starts_value, starts, dtype=np.intp)
        return values

    def cases_by_segment(self) -> Floats:
        return np.bincount(self.segment, self.cases, self.segments).astype(np.float64)

    def by_outcome(self) -> tuple[Ints, Floats]:
        """Sum over the values. Return the segment and the cases of each (segment, outcome)."""
        outcomes = int(self.outcome.max()) + 1
        keys = self.segment * outcomes + self.outcome
        keys, cases = tally(keys, self.cases, self.segments * outcomes)
        return keys // outcomes, cases

    @cached_property
    def by_value(self) -> tuple[Ints, Ints, Floats]:
        """The (segment, value) pairs, numbered: each entry's, and their segments and cases."""
        starts = self.value_starts
        return (
            np.cumsum(self.starts_value) - 1,
            self.segment[starts],
            np.add.reduceat(self.cases, starts),
        )


class CaseCounter:
    def __init__(self, table: Records, range_bits: int = 32) -> None:
        """Numbers are counted in at most `2 ** range_bits` ranges, each with as many values."""
        self.table = table
        self.outcome_bits = (len(table.outcomes) - 1).bit_length()
        self.is_number = np.array([each.is_number for each in table.attributes], bool)
        sizes = [len(levels) for levels in table.levels]
        self._shifts = self.is_number * [max(n.bit_length() - range_bits, 0) for n in sizes]
        sizes = [
            (n - 1 >> shift) + 1 for n, shift in zip(sizes, self._shifts.tolist(), strict=True)
        ]
        self.code_bits = np.array([size.bit_length() for size in sizes], np.intp)
        self._keys: dict[int, Ints] = {}

    def keys(self, attribute: int) -> Ints:
        """[case]: the cell and the outcome in one integer, to count with one look-up."""
        if attribute not in self._keys:
            bits = int(self.code_bits[attribute]) + self.outcome_bits
            codes = self.table.codes[attribute] >> int(self._shifts[attribute])
            keys = codes.astype(narrow_type((1 << bits) - 1), copy=False)
            keys -= MISSING
            keys *= 1 << self.outcome_bits
            keys += self.table.outcome_codes
            self._keys[attribute] = keys
        return self._keys[attribute]

    def blocks(self, attributes: Ints, batch: Batch, outcomes: OutcomeCounts) -> Iterator[Ints]:
        """Group the choices, and then the numbers, into blocks that are counted together."""
        pairs, is_number = len(batch.case), self.is_number[attributes]
        for alike in (attributes[~is_number], attributes[is_number]):
            entries = min(pairs, len(outcomes.node) << int(self.code_bits[alike].max(initial=0)))
            size = max(min(_ENTRIES_AT_ONCE // entries, _CELLS_TO_A_THREAD // pairs), 1)
            yield from (alike[start : start + size] for start in range(0, len(alike), size))

    def count(
        self, block: Ints, batch: Batch, outcomes: OutcomeCounts, weights: Floats | None
    ) -> ValueCounts:
        """Pack each cell's segment, code and outcome into the bits of one key, and tally those."""
        code_bits = int(self.code_bits[block].max())
        bits, pairs = code_bits + self.outcome_bits, len(batch.case)
        is_crowded = pairs > _FEW_PAIRS and is_dense(len(batch) << bits, pairs)
        count = _tally_in_pieces if is_crowded else _tally_at_once
        keys, cases = count([*map(self.keys, block.tolist())], batch, weights, bits)
        return self._unpacked(keys, cases, code_bits, block[0], len(block) * len(batch), outcomes)

    def count_one_each(self, attribute: Ints, batch: Batch, outcomes: OutcomeCounts) -> ValueCounts:
        """Count one attribute at each node. They are all choices, or all numbers."""
        code_bits, table = int(self.code_bits[attribute].max()), self.table
        keys = batch.node << code_bits
        keys += batch.cells(table, attribute)
        keys -= MISSING
        keys <<= self.outcome_bits
        keys += table.outcome_codes.take(batch.case)
        keys, cases = tally(keys, batch.weights(table), len(batch) << code_bits + self.outcome_bits)
        return self._unpacked(keys, cases, code_bits, attribute[0], len(batch), outcomes)

    def _unpacked(
        self,
        keys: Ints,
        cases: Floats,
        code_bits: int,
        first: int,
        segments: int,
        outcomes: OutcomeCounts,
    ) -> ValueCounts:
        code = ((keys >> self.outcome_bits) & ((1 << code_bits) - 1)) + MISSING
        if len(known := indexes(code != MISSING)) < len(code):
            keys, cases, code = keys.take(known), cases.take(known), code.take(known)
        outcome = keys & ((1 << self.outcome_bits) - 1)
        if (outcomes.importance != 1).any():
            cases = cases * outcomes.importance[outcome]
        segment, are_numbers = keys >> code_bits + self.outcome_bits, bool(self.is_number[first])
        return ValueCounts(segment, code, outcome, cases, segments, are_numbers, outcomes.tolerance)


def _tally_at_once(
    columns: list[Ints], batch: Batch, weights: Floats | None, bits: int
) -> tuple[Ints, Floats]:
    size = len(batch) << bits
    keys = (np.arange(len(columns)) * size)[:, None] + (batch.node << bits)
    keys += np.array([column.take(batch.case) for column in columns])
    repeated = None if weights is None else np.tile(weights, len(columns))
    return tally(keys.ravel(), repeated, len(columns) * size)


def _tally_in_pieces(
    columns: list[Ints], batch: Batch, weights: Floats | None, bits: int
) -> tuple[Ints, Floats]:
    """The same for many cases. Each piece of them stays in the cache for all the columns."""
    size = len(batch) << bits
    totals, step = np.zeros((len(columns), size)), max(_PAIRS_AT_ONCE, 4 * size)
    for piece in pieces(len(batch.case), step):
        case, node_keys = batch.case[piece], batch.node[piece] << bits
        shares = None if weights is None else weights[piece]
        for row, column in zip(totals, columns, strict=True):
            row += np.bincount(node_keys + column.take(case), shares, size)
    keys = indexes(totals.ravel() != 0)
    return keys, totals.take(keys)
