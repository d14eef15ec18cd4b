"""Information gain, for every segment at once.

A set of n cases with counts c takes `n log n - sum(c log c)` bits to describe. A split's gain is
the bits before it less the bits after it. Gains are totals, not per case, and count only the
cases whose value is known, so an attribute that is often missing scores lower.
"""

from typing import NamedTuple

import numpy as np

from knowledge.arrays import Floats, Ints, first_best, narrow_type, run_starts, running_sums, tally
from knowledge.induction.counting import Counts


class Cuts(NamedTuple):
    """For each segment that has a cut: the last entry on the left of the best one, and its gain."""

    segment: Ints
    entry: Ints
    gain: Floats


def n_log_n(counts: Floats) -> Floats:
    return counts * np.log2(np.maximum(counts, 1e-300))


def branch_per_value(counts: Counts, segments: int) -> Floats:
    """Return each segment's gain from a branch for each of its values."""

    def summed(segment: Ints, weights: Floats) -> Floats:
        return np.bincount(segment, n_log_n(weights), segments).astype(np.float64, copy=False)

    outcomes = int(counts.outcome.max()) + 1
    keys, by_outcome = tally(
        counts.segment * outcomes + counts.outcome, counts.weight, segments * outcomes
    )
    totals = np.bincount(counts.segment, counts.weight, segments).astype(np.float64, copy=False)
    before = n_log_n(totals) - summed(keys // outcomes, by_outcome)
    values = np.flatnonzero(counts.value_starts())
    by_value = np.add.reduceat(counts.weight, values)
    after = summed(counts.segment[values], by_value) - summed(counts.segment, counts.weight)
    return before - after


def best_cuts(counts: Counts, least: float, tolerance: float) -> Cuts:
    """Cut each segment in two, between values, with at least `least` weight on either side.

    Imagine the entries moving from the right side to the left, one by one. Each move changes only
    its own outcome's `c log c` on the two sides, so a running sum gives the bits at every cut.
    """
    segment, _, outcome, weight = counts
    order = np.argsort(outcome.astype(narrow_type(int(outcome.max()))), kind="stable")
    moved = weight.take(order)
    alike = np.flatnonzero(run_starts(segment.take(order)) | run_starts(outcome.take(order)))
    left, whole = running_sums(moved, alike)
    terms = n_log_n(left) + n_log_n(whole - left)
    steps = np.empty_like(terms)
    np.subtract(terms[1:], terms[:-1], out=steps[1:])
    steps[alike] = terms[alike] - n_log_n(whole[alike])
    changes = np.empty_like(steps)
    changes[order] = steps

    starts = np.flatnonzero(run_starts(segment))
    left, whole = running_sums(weight, starts)
    gain = running_sums(changes, starts)[0] + n_log_n(whole) - n_log_n(left) - n_log_n(whole - left)
    is_cut = np.zeros(len(segment), bool)
    is_cut[:-1] = (counts.code[1:] != counts.code[:-1]) & (segment[1:] == segment[:-1])
    if least:
        is_cut &= np.minimum(left, whole - left) >= least - 1e-6
    gain[~is_cut] = -np.inf
    best = first_best(gain, starts, tolerance)
    best = best[is_cut[best]]
    return Cuts(segment[best], best, gain[best])
