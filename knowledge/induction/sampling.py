"""Grows `brief` trees quickly on large tables, by counting exactly only what a fork asks.

A sample of each node's cases, with numbers cut into about a hundred ranges, names the attribute to
ask. Where that shows nothing clear, a second sample has every case that the node would get wrong,
so that a rare group is not missed. That one attribute's split is then found from all the cases and
their exact values.
"""

from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from knowledge.arrays import Flags, Floats, Ints, indexes
from knowledge.induction.batch import Batch
from knowledge.induction.counting import CaseCounter, OutcomeCounts
from knowledge.induction.dividing import ChosenSplits, Lots, stirred
from knowledge.induction.evidence import BEYOND_LUCK, surprise
from knowledge.induction.growing import Criterion, Grower
from knowledge.induction.splits import Routes
from knowledge.learned.tree import LEAF
from knowledge.tables.table import MISSING, Records

# A node's sample is the largest of: so many cases, so many for each outcome, and a part of all.
_SAMPLE, _FOR_EACH_OUTCOME, _LEAST_PART = 2000, 100, 0.03
_CLEAR = 2.5  # times the gain that chance could give
_RIGHT_FOR_EACH_WRONG = 3  # cases, in the second sample
_RANGE_BITS = 7
_CELLS_FOR_PATTERNS, _GROUPS = 600_000, 32  # in the sample, and for each attribute
_FAR_LESS = 0.75  # times as often


class Nominating(Criterion, Protocol):
    """What else a criterion needs, to name an attribute from a sample. See `brief.Brief`."""

    def preferred(self, gains: Floats, batch: Batch, outcomes: OutcomeCounts) -> Ints: ...

    def chance(self, outcomes: OutcomeCounts) -> Floats: ...


class SamplingGrower(Grower):
    criterion: Nominating

    def choose(self, batch: Batch, outcomes: OutcomeCounts) -> ChosenSplits:
        batch = batch.witnesses
        wanted = np.maximum(_SAMPLE, _FOR_EACH_OUTCOME * outcomes.different)
        part = np.clip(wanted / outcomes.size, _LEAST_PART, 1)
        if (part == 1).all():
            return super().choose(batch, outcomes)
        gains = self._gains(batch, outcomes, self._in_sample(batch, part))
        is_unclear = (gains.max(axis=0) < _CLEAR * self.criterion.chance(outcomes)) & (part < 1)
        if is_unclear.any():
            unclear, own = batch.with_nodes(is_unclear), outcomes.with_nodes(is_unclear)
            outcome = self.table.outcome_codes.take(unclear.case)
            is_wrong = outcome != own.conclusion.take(unclear.node)
            part = np.clip(_RIGHT_FOR_EACH_WRONG * own.errors / own.weight, part[is_unclear], 1)
            second = is_wrong | self._in_sample(unclear, part)
            gains[:, is_unclear] = self._gains(unclear, own, second)
        return self._exactly(self.criterion.preferred(gains, batch, outcomes), batch, outcomes)

    def _in_sample(self, batch: Batch, part: Floats) -> Flags:
        """Flag about that part of each node's cases."""
        limit = (part * np.iinfo(np.uint32).max).astype(np.uint32)
        return self.lots.numbers.take(batch.case) <= limit.take(batch.node)

    def _gains(self, batch: Batch, outcomes: OutcomeCounts, in_sample: Flags) -> Floats:
        """`outcomes` counts the whole nodes. That serves only to order a choice's values."""
        return self.score(batch.with_pairs(in_sample), outcomes, self._in_ranges)[0]

    def _exactly(self, named: Ints, batch: Batch, outcomes: OutcomeCounts) -> ChosenSplits:
        """Split each node by the attribute that is named for it, unless that gains too little."""
        exact, routes = np.full(batch.asked.T.shape, -np.inf), []
        for are_numbers in (False, True):
            is_kind = (named != LEAF) & (self.counter.is_number[named] == are_numbers)
            if (nodes_of_kind := indexes(is_kind)).size:
                own = outcomes.with_nodes(is_kind)
                counts = self.counter.count_one_each(named[is_kind], batch.with_nodes(is_kind), own)
                score, (segment, code, branch) = self.criterion.best_splits(counts, own)
                exact[named[is_kind], nodes_of_kind] = score
                routes.append(Routes(nodes_of_kind[segment], code, branch))
        attribute = self.criterion.choose_attribute(exact, batch, outcomes)
        return ChosenSplits.of(attribute, [each.of(attribute != LEAF) for each in routes])

    @cached_property
    def lots(self) -> Lots:
        """They do not depend on the order of the rows."""
        numbers = np.empty(len(self.table), np.uint32)
        numbers[self.table.own_order] = stirred(stirred(np.arange(len(numbers), dtype=np.uint32)))
        return Lots(numbers, _patterns_in_gaps(self.table, numbers))

    @cached_property
    def _in_ranges(self) -> CaseCounter:
        return CaseCounter(self.table, _RANGE_BITS)


def _patterns_in_gaps(table: Records, numbers: NDArray[np.uint32]) -> Flags:
    """Flag each attribute whose gaps do not fall at random.

    Some group of cases lacks it more often than their outcomes explain, or some outcome has it far
    less often than the others. A group is the cases with one value, or a range of values.
    """
    has_pattern, outcomes = np.zeros(len(table.attributes), bool), len(table.outcomes)
    if table.codes.min(initial=0) != MISSING:
        return has_pattern
    # The sample has as many cases of each outcome, so that a rare one is not missed.
    wanted = max(_CELLS_FOR_PATTERNS / len(table.attributes) / outcomes, _FOR_EACH_OUTCOME)
    limits = 2.0**32 * wanted / table.outcome_counts.clip(1)
    sample = table.take(indexes(numbers < limits.take(table.outcome_codes)))
    outcome = sample.outcome_codes.astype(np.intp)
    by_outcome = np.bincount(outcome, minlength=outcomes).clip(1)

    # [case, attribute]. Each attribute's first group is for its gaps, and is not tested.
    steps = np.array([len(levels) // (_GROUPS - 1) + 1 for levels in table.levels])
    group = sample.codes.T // steps - MISSING + _GROUPS * np.arange(len(steps))
    groups = _GROUPS * len(steps)
    cases = np.bincount((outcome[:, None] * groups + group).ravel(), minlength=outcomes * groups)
    cases = cases.reshape(outcomes, groups)
    sizes = cases.sum(axis=0).clip(1)
    for index, is_gap in enumerate(sample.codes == MISSING):
        lacking = np.bincount(outcome[is_gap], minlength=outcomes)
        gaps = np.bincount(group[is_gap].ravel(), minlength=groups)
        gaps[::_GROUPS] = 0
        bits = np.append(
            surprise(gaps, sizes, lacking / by_outcome @ cases / sizes),
            surprise(lacking, by_outcome, 1 - _FAR_LESS * (1 - is_gap.mean())),
        )
        has_pattern[index] = bits.max() >= BEYOND_LUCK + np.log2(len(bits))
    return has_pattern
