"""Each attribute's best split at each node: by value, at a threshold, or into two groups of values.

A set of n cases with counts c has `n log n - sum(c log c)` bits of entropy in all. That form lets
a running sum give the information gain at every threshold at once.
"""

from typing import NamedTuple

import numpy as np

from knowledge.arrays import (
    Flags,
    Floats,
    Ints,
    first_best,
    indexes,
    narrow_type,
    ranges,
    run_lengths,
    run_starts,
    running_sums,
)
from knowledge.induction.counting import ValueCounts
from knowledge.learned.tree import LEAF

_NONE = np.zeros(0, np.intp)


class Routes(NamedTuple):
    """[route]: which branch a value takes. A number lists the two values beside its threshold."""

    segment: Ints
    code: Ints
    branch: Ints

    def of(self, is_kept: Flags) -> "Routes":
        """Return the routes of some segments."""
        kept = indexes(is_kept.take(self.segment))
        return Routes(self.segment[kept], self.code[kept], self.branch[kept])


class Splits(NamedTuple):
    score: Floats  # [segment]: the gain in bits; minus infinity where there is no split
    routes: Routes


class _Entries(NamedTuple):
    """[entry]: counts in the order that they are to be cut in."""

    segment: Ints
    outcome: Ints
    cases: Floats


class _Cuts(NamedTuple):
    """[segment that has a cut]: the last entry on the left of its best cut, and the gain there."""

    segment: Ints
    entry: Ints
    gain: Floats


def no_splits(segments: int) -> Splits:
    return Splits(np.full(segments, -np.inf), Routes(_NONE, _NONE, _NONE))


def leftmost_best(scores: Floats, tolerance: float) -> Ints:
    """Return each node's best attribute, or LEAF if it has none. `scores` is [attribute, node]."""
    top = scores.max(axis=0)
    return np.where(np.isfinite(top), np.argmax(scores >= top - tolerance, axis=0), LEAF)


def by_value(counts: ValueCounts, gain: Floats) -> Splits:
    """A branch for each value."""
    segment, code = counts.segment[counts.value_starts], counts.code[counts.value_starts]
    widths = counts.values_by_segment
    first = np.cumsum(widths) - widths
    routes = Routes(segment, code, np.arange(len(code)) - first[segment])
    return Splits(np.where(widths > 1, gain, -np.inf), routes)


def at_best_threshold(counts: ValueCounts, least: float = 0) -> Splits:
    """Two branches, each with at least `least` cases, parted where the gain is highest.

    This finds the two neighbouring values. `dividing.round_between` writes the threshold.
    """
    # The best cut is never inside a run of values that all have the same one outcome.
    is_alone = counts.starts_value.copy()
    is_alone[:-1] &= counts.starts_value[1:]
    continues = ~(run_starts(counts.outcome) | run_starts(counts.segment)) & is_alone
    continues[1:] &= is_alone[:-1]
    runs = indexes(~continues)
    merged = _Entries(
        counts.segment.take(runs), counts.outcome.take(runs), np.add.reduceat(counts.cases, runs)
    )
    cuts = _best_cuts(merged, counts.starts_value.take(runs), least, counts.tolerance)

    gain = np.full(counts.segments, -np.inf)
    gain[cuts.segment] = cuts.gain
    first_right = runs[cuts.entry + 1]
    branches = np.arange(2 * len(first_right)) % 2
    beside = first_right.repeat(2) - 1 + branches
    return Splits(gain, Routes(counts.segment[beside], counts.code[beside], branches))


def in_best_groups(counts: ValueCounts, leaders: Ints, least: float) -> Splits:
    """Two groups of values. `leaders` is [segment]: the outcome to order the values by.

    With two outcomes, the best grouping is a cut in the order of either one's share (Breiman et
    al., 1984). With more, the order of the commonest one's share does well.
    """
    values = counts.value_starts
    sizes, segment = run_lengths(values, len(counts.code)), counts.segment[values]
    totals = np.add.reduceat(counts.cases, values)
    commonest = counts.outcome[first_best(counts.cases, values, 1e-9 * totals)]
    led = np.add.reduceat(counts.cases * (counts.outcome == leaders[counts.segment]), values)
    by_share = (segment << 30) - np.rint(led / totals * 1e9).astype(np.intp)
    order = np.lexsort((commonest.astype(narrow_type(int(commonest.max()))), by_share))

    entries, place = ranges(values[order], sizes[order])  # `place` is in the order of the values.
    ordered = _Entries(counts.segment, counts.outcome.take(entries), counts.cases.take(entries))
    cuts = _best_cuts(ordered, run_starts(place), least, counts.tolerance)
    gain, last_left = np.full(counts.segments, -np.inf), np.zeros(counts.segments, np.intp)
    gain[cuts.segment], last_left[cuts.segment] = cuts.gain, place[cuts.entry]
    branch = np.empty(len(values), np.intp)
    branch[order] = np.arange(len(values)) > last_left[segment]
    return Splits(gain, Routes(segment, counts.code[values], branch))


def _best_cuts(entries: _Entries, starts_value: Flags, least: float, tolerance: float) -> _Cuts:
    """Cut each segment in two, between values, with at least `least` cases on either side.

    Imagine the entries moving from the right side to the left, one by one. Each move changes only
    its own outcome's `c log c` on the two sides, so a running sum gives the bits at every cut.
    """
    segment, _, cases = entries
    starts = indexes(run_starts(segment))
    sizes = run_lengths(starts, len(segment))
    left = running_sums(cases, starts)
    whole = left[starts + sizes - 1]
    right = whole.repeat(sizes) - left
    gain = running_sums(_changes(entries), starts)
    gain += _n_log_n(whole).repeat(sizes)
    gain -= _n_log_n(left)
    gain -= _n_log_n(right)

    is_cut = np.minimum(left, right) >= least - 1e-6 if least else np.ones(len(gain), bool)
    is_cut[:-1] &= starts_value[1:]
    is_cut[starts - 1] = False  # The first of these is the very last entry.
    gain = np.where(is_cut, gain, -np.inf)
    best = first_best(gain, starts, tolerance)
    best = best[is_cut[best]]
    return _Cuts(segment[best], best, gain[best])


def _changes(entries: _Entries) -> Floats:
    """[entry]: what its move to the left does to the sum of `c log c`."""
    segment, outcome, cases = entries
    outcome = outcome.astype(narrow_type(int(outcome.max())))
    order = outcome.argsort(kind="stable")
    starts = indexes(run_starts(segment.take(order)) | run_starts(outcome.take(order)))
    sizes = run_lengths(starts, len(order))
    left = running_sums(cases.take(order), starts)
    whole = left[starts + sizes - 1]
    terms = _n_log_n(left)
    terms += _n_log_n(whole.repeat(sizes) - left)
    steps = left  # Its memory is in the cache.
    np.subtract(terms[1:], terms[:-1], out=steps[1:])
    steps[starts] = terms[starts] - _n_log_n(whole)
    terms[order] = steps
    return terms


def _n_log_n(counts: Floats) -> Floats:
    terms = counts + 1e-300
    np.log2(terms, out=terms)
    terms *= counts
    return terms
