"""Prunes a `brief` tree for errors, size and questions."""

import numpy as np

from knowledge.arrays import Flags, Floats
from knowledge.induction.draft import Draft
from knowledge.induction.choosing import P

_CONFIDENCE, _DEVIATIONS = 0.25, 0.6745  # C4.5's default, and its normal deviate


def prune(draft: Draft, costs: Floats, brevity: float, protected: int) -> Flags:
    """Flag the forks that are worth keeping. The first `protected` levels always are."""
    census = draft.census
    pessimism = _pessimism(census.weight, census.errors)
    as_leaf = census.errors + pessimism
    free = np.zeros(len(as_leaf))
    keeps = _cheapest(draft, as_leaf + P("L0",0.4), free, protected)
    noise = _at_leaves(draft, keeps, census.errors) / census.weight[0]
    scale = min(noise / P("NS",0.3), 1)
    questions = np.where(draft.is_new_question, costs[draft.attribute] * census.cases, 0)
    doubt = min(noise / P("NL",0.02), 1)
    leaf = census.errors + doubt * (pessimism + P("LEAF",0.4))
    return _cheapest(draft, leaf, brevity * P("PRICE",0.03) * scale**P("POW",1) * questions, protected)


def _cheapest(draft: Draft, as_leaf: Floats, as_fork: Floats, protected: int) -> Flags:
    """From the bottom up, keep each fork that costs less with its subtrees than as a leaf."""
    parent = draft.branches.parent
    keeps, below = np.zeros(len(parent), bool), as_fork.copy()
    for level in [*reversed(draft.levels), np.zeros(1, np.intp)]:
        is_better = (below[level] < as_leaf[level] - 1e-9) | (draft.depth[level] < protected)
        keeps[level] = (draft.attribute[level] >= 0) & is_better
        if level[0]:
            np.add.at(below, parent[level], np.where(keeps[level], below[level], as_leaf[level]))
    return keeps


def _at_leaves(draft: Draft, keeps: Flags, amounts: Floats) -> float:
    return float(amounts[draft.reachable(keeps) & ~keeps].sum())


def _pessimism(cases: Floats, errors: Floats) -> Floats:
    """Return the errors to expect beyond those seen: the upper limit of a confidence interval."""
    none_seen = cases * (1 - _CONFIDENCE ** (1 / cases))
    seen = np.maximum(errors, 1)
    rate, z = np.minimum((seen + 0.5) / cases, 1), _DEVIATIONS
    spread = z * np.sqrt(rate * (1 - rate) / cases + (z / (2 * cases)) ** 2)
    limit = (rate + z * z / (2 * cases) + spread) / (1 + z * z / cases)
    some_seen = np.maximum(cases * limit - seen, 0)
    return np.where(errors < 1, none_seen + errors * (some_seen - none_seen), some_seen)
