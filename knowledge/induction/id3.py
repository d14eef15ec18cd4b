"""ID3 (Quinlan, 1986): ask whatever tells most about the outcome, and do so again in each branch.

    learn(cases):
        if the cases have one outcome, or no attribute tells them apart:
            return a leaf with their commonest outcome
        choose the attribute with the highest information gain
        return a fork with a branch for each of its values, and learn(its cases) below each

`growing.grow` is that recursion. It works on many nodes at once, so each function here takes
counts for many nodes and returns an array with an entry for each. A "segment" is one attribute at
one node. Counts are flat arrays, each with a parallel array that says whose count it is.
"""

from typing import NamedTuple

import numpy as np

from knowledge.arrays import Flags, Floats, Ints
from knowledge.induction import splits
from knowledge.induction.batch import Batch
from knowledge.induction.counting import OutcomeCounts, ValueCounts
from knowledge.induction.growing import Grower, Limits
from knowledge.learned.tree import LEAF
from knowledge.tables.table import Records


def entropy(cases: Floats, group: Ints, groups: int) -> Floats:
    """Return each group's entropy in bits: -sum(p log2 p) over the shares p of its outcomes.

    `cases[i]` is how many cases have one of the outcomes in `group[i]`. For 9 cases of yes and 5
    of no, entropy([9, 5], [0, 0], 1) is [0.940].
    """
    p = cases / np.bincount(group, cases, groups)[group]
    return np.bincount(group, -p * np.log2(p), groups).astype(np.float64)


def information_gain(counts: ValueCounts) -> Floats:
    """Return what each attribute tells at each node: the entropy before, less the entropy after.

    It is in bits for all the node's cases together, and only those whose value is known count. So
    an attribute that is often missing gains less.
    """
    segment, cases = counts.by_outcome()  # for each outcome in each segment
    before = entropy(cases, segment, counts.segments) * counts.cases_by_segment()

    # `branch` goes with `counts.cases`, and the other two have an entry for each branch.
    branch, branch_segment, branch_cases = counts.by_value
    in_branches = entropy(counts.cases, branch, len(branch_cases)) * branch_cases
    after = np.bincount(branch_segment, in_branches, counts.segments)
    return before - after


class ID3:
    """The textbook's way of choosing. The grower is handed this, or `Brief`, as its criterion."""

    def __init__(self, table: Records) -> None:
        self.half_a_case = table.least_weight / 2

    def is_finished(self, outcomes: OutcomeCounts) -> Flags:
        """A node is a leaf once its cases have one outcome."""
        return outcomes.different == 1

    def best_splits(self, counts: ValueCounts, outcomes: OutcomeCounts) -> splits.Splits:
        """A choice has a branch for each value. A number has two, at the threshold of most gain."""
        if counts.are_numbers:
            return splits.at_best_threshold(counts)
        return splits.by_value(counts, information_gain(counts))

    def choose_attribute(self, gains: Floats, batch: Batch, outcomes: OutcomeCounts) -> Ints:
        """Return the attribute with the highest gain at each node, or LEAF if none can split it.

        `gains` is [attribute, node]. A gain of zero will do, since XOR starts with one. But it will
        not do if all that is left to part is a fraction of a case with missing values. ID3 has no
        use for `batch`, which tells what each node has asked already.
        """
        is_hopeless = (gains.max(axis=0) < 1e-9) & (outcomes.errors <= self.half_a_case)
        return np.where(is_hopeless, LEAF, splits.leftmost_best(gains, outcomes.tolerance))


class Gains(NamedTuple):
    """In bits per case. A number's gain is that of its best threshold."""

    entropy: float
    gains: dict[str, float]  # the highest first


def gains_at_root(table: Records) -> Gains:
    """Return the figures that the textbook works out by hand."""
    grower = Grower(table, ID3(table), Limits())
    root, outcomes = grower.root
    scores, _ = grower.score(root, outcomes)
    per_case = np.maximum(scores[:, 0], 0) / table.cases
    at_root = entropy(outcomes.cases, outcomes.node, 1)
    return Gains(float(at_root[0]), dict(zip(table.position, per_case.tolist(), strict=True)))
