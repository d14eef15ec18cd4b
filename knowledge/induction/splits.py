"""Each attribute's best split at each node: by threshold, by value, or by groups of values."""

from typing import NamedTuple

import numpy as np

from knowledge.arrays import Floats, Ints, first_best, ranges, run_lengths, run_starts, tally
from knowledge.induction.counting import Counts
from knowledge.induction.scoring import best_cuts, branch_per_value
from knowledge.tables.table import ANY

_NONE = np.zeros(0, np.intp)


class Routes(NamedTuple):
    """Which branch each value takes. A number lists only the two values beside its threshold."""

    segment: Ints
    code: Ints
    branch: Ints


class Splits(NamedTuple):
    gain: Floats  # by segment; minus infinity where there is no split
    naming_bits: Floats  # by segment: log2 of the number of splits that this one is the best of
    routes: Routes


def no_splits(segments: int) -> Splits:
    return Splits(np.full(segments, -np.inf), np.zeros(segments), Routes(_NONE, _NONE, _NONE))


def by_threshold(
    counts: Counts, segments: int, least: float, tolerance: float, pays_to_name: bool
) -> Splits:
    gain, naming_bits, _ = no_splits(segments)
    is_first = counts.value_starts()
    if pays_to_name:
        values = np.bincount(counts.segment[is_first], minlength=segments)
        naming_bits = np.log2(np.maximum(values - 1, 1))
    # The best cut is never inside a run of values that all have the same one outcome.
    is_alone = is_first & np.append(is_first[1:], True)
    continues = ~(run_starts(counts.outcome) | run_starts(counts.segment)) & is_alone
    continues[1:] &= is_alone[:-1]
    runs = np.flatnonzero(~continues)
    joined = counts.take(runs)._replace(weight=np.add.reduceat(counts.weight, runs))
    cuts = best_cuts(joined, least, tolerance)
    gain[cuts.segment] = cuts.gain
    beside = np.repeat(runs[cuts.entry + 1], 2)
    beside[::2] -= 1
    branches = np.tile([0, 1], len(cuts.entry))
    return Splits(gain, naming_bits, Routes(counts.segment[beside], counts.code[beside], branches))


def by_value(counts: Counts, levels: Ints) -> Splits:
    """A branch for each value. `*` rows take them all, and one more for any values not named.

    `levels` gives, by segment, how many values its attribute has.
    """
    segments, values = len(levels), np.flatnonzero(counts.value_starts())
    segment, code = counts.segment[values], counts.code[values]
    widths = np.bincount(segment, minlength=segments)
    has_wildcards = (code == ANY).any()
    if has_wildcards:
        is_needed = (code != ANY) | (widths <= levels)[segment]
        segment, code, widths = segment[is_needed], code[is_needed], np.minimum(widths, levels)
    first = np.cumsum(widths) - widths
    routes = Routes(segment, code, np.arange(len(code)) - first[segment])
    if has_wildcards:
        own = (np.cumsum(is_needed) - 1)[np.cumsum(counts.value_starts()) - 1]
        counts = _share_out_wildcards(counts, own, routes, widths)
    gain = np.where(widths > 1, branch_per_value(counts, segments), -np.inf)
    return Splits(gain, np.zeros(segments), routes)


def by_groups(counts: Counts, leaders: Ints, least: float, tolerance: float) -> Splits:
    """Two groups of values. `leaders[i]` gives, by segment, an outcome to order the values by.

    With two outcomes, the best grouping is a cut in the order of either one's share (Breiman et
    al., 1984). With more, the orders of the commonest few are tried.
    """
    segments, is_first = leaders.shape[1], counts.value_starts()
    values = np.flatnonzero(is_first)
    sizes, segment = run_lengths(values, len(is_first)), counts.segment[values]
    totals = np.add.reduceat(counts.weight, values)
    commonest = counts.outcome[first_best(counts.weight, values, 1e-9 * totals)]
    widths = np.bincount(segment, minlength=segments)
    gain, branch = np.full(segments, -np.inf), np.zeros(len(values), np.intp)
    for leader in leaders if widths.max() > 2 else leaders[:1]:
        led = np.add.reduceat(counts.weight * (counts.outcome == leader[counts.segment]), values)
        order = np.lexsort((commonest, -np.round(led / totals, 9), segment))
        entries, place = ranges(values[order], sizes[order])
        cuts = best_cuts(counts.take(entries)._replace(code=place), least, tolerance)
        better = cuts.gain > gain[cuts.segment] + tolerance
        last_left = np.full(segments, -1)
        last_left[cuts.segment[better]] = place[cuts.entry[better]]
        gain[cuts.segment[better]] = cuts.gain[better]
        places = np.flatnonzero(last_left[segment] >= 0)
        branch[order[places]] = places > last_left[segment[places]]
    groupings = np.maximum(widths, 2) - 1.0  # There are 2 ** groupings - 1 of them.
    naming_bits = groupings + np.log2(1 - np.exp2(-np.minimum(groupings, 60)))
    return Splits(gain, naming_bits, Routes(segment, counts.code[values], branch))


def _share_out_wildcards(counts: Counts, own: Ints, routes: Routes, widths: Ints) -> Counts:
    """`own` gives each entry's place among the routes, which only a named value is sure to have."""
    is_any, first = counts.code == ANY, np.cumsum(widths) - widths
    copies = np.where(is_any, widths[counts.segment], 1)
    value, entry = ranges(np.where(is_any, first[counts.segment], own), copies)
    outcomes = int(counts.outcome.max()) + 1
    keys = value * outcomes + counts.outcome[entry]
    keys, weight = tally(keys, (counts.weight / copies)[entry], len(routes.code) * outcomes)
    value = keys // outcomes
    return Counts(routes.segment[value], routes.code[value], keys % outcomes, weight)
