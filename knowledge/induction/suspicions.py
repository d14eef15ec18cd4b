"""Signs that a tree is too good to be true, or no good at all."""

import math

import numpy as np

from knowledge.induction.auto import SOME_SKILL, TINY, held_out
from knowledge.induction.confidence import can_hold_out
from knowledge.learned.tree import LearnedTree
from knowledge.tables.table import MISSING, Records

_MIRRORS = 0.98  # of the cases
_LARGEST_TRIED = 3000  # rows; beyond this, what survives pruning is no accident


def mirror_of_outcome(table: Records, tree: LearnedTree) -> str | None:
    """Return the attribute whose values say no more and no less than the outcomes, if any do."""
    attribute = tree.root.attribute
    if attribute is None or attribute.is_number or len(table.attributes) < 2 or table.cases <= TINY:
        return None
    codes = table.codes[table.position[attribute.name]].astype(np.intp) - MISSING
    values, outcomes = int(codes.max()) + 1, len(table.outcomes)
    if len(attribute.values) > 3 * outcomes or values * outcomes > 10**7:
        return None
    keys = codes * outcomes + table.outcome_codes
    counts = np.bincount(keys, table.weights, values * outcomes).reshape(values, outcomes)
    guessed = counts.sum(axis=0).max()
    gained = (counts.max(axis=1).sum() - guessed) / (table.cases - guessed)
    return attribute.name if gained >= _MIRRORS else None


def is_guessing(table: Records, tree: LearnedTree) -> bool:
    """Whether held-out rows fare no better than with the commonest outcome, give or take chance."""
    baseline = float(table.outcome_counts.max()) / table.cases
    if table.cases <= TINY or baseline == 1:
        return False
    if tree.root.attribute is None:
        return True
    chance = math.sqrt(baseline * (1 - baseline) / table.cases)
    # A tree that never leaves the commonest outcome may still tell high odds from low.
    is_far_ahead = (
        1 - tree.overruled / table.cases > baseline + 8 * chance and tree.method == "brief"
    )
    if is_far_ahead or len(tree.untaught.concluded) == 1 or len(table) > _LARGEST_TRIED:
        return False
    if not can_hold_out(table):
        return False
    unseen = held_out(table, tree.method)
    chance = math.sqrt(baseline * (1 - baseline) / unseen.weights.sum())
    return unseen.accuracy < unseen.baseline + 2 * chance and unseen.skill < SOME_SKILL
