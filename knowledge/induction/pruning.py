"""Prunes a `brief` tree for errors, size and questions."""

import math

import numpy as np

from knowledge.arrays import Flags, Floats
from knowledge.induction.grown import GrownTree

# All prices are in errors.
CONFIDENCE, DEVIATIONS = 0.15, 1.036  # the one-sided limit on a leaf's errors, and its z
LEAF_PRICE = 0.4  # on top of that limit, so that a fork must save more than a sliver
QUESTION_PRICE = 0.04  # for each case that is asked, times the square root of the error rate
CLEAN, NOISY = 0.01, 0.25  # error rates: below one, pruning fades; above the other, it levels off


def prune(grown: GrownTree, costs: Floats, brevity: float) -> Flags:
    """Flag the forks that are worth keeping.

    A first pass measures the table's own error rate. The prices scale with it, so that a table
    that can be learned without errors loses nothing.
    """
    outcomes = grown.outcomes
    divided_weight, divided_errors = _divided(grown)
    penalty = _pessimism(outcomes.weight, outcomes.errors) + LEAF_PRICE
    divided_penalty = _pessimism(divided_weight, divided_errors) + LEAF_PRICE

    def cheapest(strictness: float, questions: Floats | float) -> Flags:
        as_leaf = outcomes.errors + strictness * penalty
        undivided = as_leaf - (divided_errors + strictness * divided_penalty)
        return _cheapest(grown, as_leaf, questions + undivided)

    keeps = cheapest(1, 0)
    leaves = grown.reachable(keeps) & ~keeps
    noise = outcomes.errors[leaves].sum() / outcomes.weight[leaves].sum()
    # Past its default of 1, brevity is a wish to pay with errors, even on a clean table.
    rate = min(max(noise, CLEAN if brevity > 1 else 0), NOISY)
    price = brevity * QUESTION_PRICE * math.sqrt(rate)
    questions = np.where(grown.is_new_question, costs[grown.attribute] * outcomes.size, 0)
    return cheapest(min(noise / CLEAN, 1), price * questions)


def _divided(grown: GrownTree) -> tuple[Floats, Floats]:
    """[node]: the weight of the cases that count in its branches, and their errors if it is a leaf.

    Cases that go on by lot do not count below. A fork must get no credit for losing their errors.
    """
    counts, is_fork = grown.outcomes, grown.attribute >= 0
    is_below = counts.node > 0
    fork, cases = grown.branches.parent[counts.node[is_below]], counts.weighted[is_below]
    is_wrong = counts.outcome[is_below] != counts.conclusion[fork]
    weight, errors = (np.bincount(fork, each, len(is_fork)) for each in (cases, cases * is_wrong))
    return np.where(is_fork, weight, counts.weight), np.where(is_fork, errors, counts.errors)


def _cheapest(grown: GrownTree, as_leaf: Floats, as_fork: Floats) -> Flags:
    """From the bottom up, keep each fork that costs less with its subtrees than as a leaf."""
    keeps, below = np.zeros(len(as_leaf), bool), as_fork.copy()
    for level in [*reversed(grown.by_depth), np.zeros(1, np.intp)]:
        is_better = (below[level] < as_leaf[level] - 1e-6) | grown.is_fixed[level]
        keeps[level] = (grown.attribute[level] >= 0) & is_better
        if level[0]:
            cost = np.where(keeps[level], below[level], as_leaf[level])
            np.add.at(below, grown.branches.parent[level], cost)
    return keeps


def _pessimism(cases: Floats, errors: Floats) -> Floats:
    """Return the errors to expect beyond those seen: the upper limit of a confidence interval."""
    none_seen = cases * (1 - np.power(CONFIDENCE, 1 / cases))
    seen = np.maximum(errors, 1)
    rate, z = np.minimum((seen + 0.5) / cases, 1), DEVIATIONS
    spread = z * np.sqrt(rate * (1 - rate) / cases + (z / (2 * cases)) ** 2)
    limit = (rate + z * z / (2 * cases) + spread) / (1 + z * z / cases)
    some_seen = np.maximum(cases * limit - seen, 0)
    extra: Floats = none_seen + np.minimum(errors, 1) * (some_seen - none_seen)
    return extra
