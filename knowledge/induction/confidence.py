"""Allows for a tree doing worse on new cases than on those that it was grown from.

Each leaf is given the same number of imagined wrong cases. With one of them, a leaf where 3 of 3
cases agree has a confidence of 3/4, and one where 99 of 99 agree has 99/100.
"""

from dataclasses import replace

import numpy as np

from knowledge.arrays import Floats, distinct, ranges
from knowledge.classifying.routing import Router
from knowledge.induction.assembly import as_arrays, count_columns, doubt_of, summed_up
from knowledge.induction.auto import TINY, held_out, is_complete, learn_id3, rows_tried
from knowledge.induction.brief import learn_brief
from knowledge.induction.counting import OutcomeCounts
from knowledge.induction.evidence import BEYOND_LUCK, CLEAR_SHARE, surprise
from knowledge.induction.growing import Limits
from knowledge.learned.tree import DECIDING_SHARE, LEAF, UNDECIDED, LearnedTree
from knowledge.tables.table import Records, row_keys

_MOST_IMAGINED = 4  # cases. Shared among a few leaves, some unlucky rows could give any number.
_RIVALS = 5  # A fork's commonest outcomes are the ones that its leaves may be wrong about.
_MOST_OF_LEAD = 0.9  # Imagined cases never change which outcome leads.


def can_hold_out(table: Records) -> bool:
    """It proves nothing to hold out one of a few kinds of case, or an outcome's only case."""
    if table.cases <= TINY or 2 * len(table.outcomes) > table.cases or is_complete(table):
        return False
    return len(distinct(row_keys(table.codes))) > TINY


def imagined_cases(table: Records, tree: LearnedTree, is_default: bool) -> float:
    """Return the errors for each leaf that held-out rows show, beyond those of training.

    They are measured on a tree with default options, and on a sample of a large table.
    """
    sample, rows = rows_tried(table)
    if not can_hold_out(sample) or is_complete(table):  # Its sample would not look complete.
        return 0.0
    if sample is not table or not is_default:
        is_exact = tree.method == "id3"
        tree = learn_id3(sample, Limits()) if is_exact else learn_brief(sample, Limits(), 1)
    # Both scores are of the same rows, so that it does not matter how hard those are.
    unseen = held_out(sample, tree.method)
    rows = rows[: len(unseen.weights)]
    ends, _ = Router(tree, sample).route(rows)
    is_right = np.asarray(tree.arrays.conclusion)[ends] == sample.outcome_codes[rows]
    excess = float(np.average(is_right, weights=unseen.weights)) - unseen.accuracy
    return min(max(excess, 0) * sample.cases / tree.arrays.attribute.count(LEAF), _MOST_IMAGINED)


def with_imagined_cases(tree: LearnedTree, table: Records, imagined: float) -> LearnedTree:
    """Set the cases to expect at each node, and make it undecided if those are too few or mixed."""
    arrays = tree.arrays
    node = np.repeat(np.arange(len(arrays.doubt)), np.diff(arrays.count_start))
    importance = np.array([outcome.importance for outcome in tree.outcomes])
    outcome, cases = np.asarray(arrays.count_outcome, np.intp), np.asarray(arrays.count_cases)
    counts = OutcomeCounts(node, outcome, cases, importance)
    expected = _expected(tree, counts, _for_each_node(counts, imagined)) if imagined else counts
    is_unsure = doubt_of(expected, must_agree=False) == UNDECIDED
    is_unsure |= counts.size < table.least_weight - 1e-9
    columns = {name: np.asarray(each) for name, each in arrays._asdict().items()}
    columns["doubt"] = np.where(is_unsure, UNDECIDED, arrays.doubt)
    return replace(tree, arrays=as_arrays(**columns | count_columns("expected", expected)))


def _for_each_node(counts: OutcomeCounts, imagined: float) -> Floats:
    """A node with clear evidence, such as a rare danger, gets few enough to stay decided."""
    hits = counts.cases[counts.leading]
    at_root = np.bincount(counts.outcome, counts.cases * (counts.node == 0))
    usual = at_root[counts.conclusion] / counts.size[0]
    is_clear = hits >= CLEAR_SHARE * counts.size
    is_clear &= surprise(hits, counts.size, usual) >= BEYOND_LUCK + np.log2(len(hits))
    return np.where(is_clear, np.minimum(imagined, hits / DECIDING_SHARE - counts.size), imagined)


def _expected(tree: LearnedTree, counts: OutcomeCounts, imagined: Floats) -> OutcomeCounts:
    """Share each leaf's imagined cases among the other outcomes of the fork above it.

    Then scale the leaf back to its real size, so that every branch weighs what it did.
    """
    importance, child_start = counts.importance, tree.arrays.child_start
    above = np.append(0, np.repeat(np.arange(len(imagined)), np.diff(child_start)))
    is_leaf = np.asarray(tree.arrays.attribute) == LEAF
    leaves, own = np.flatnonzero(is_leaf), is_leaf[counts.node]

    forks = above[leaves]
    places, of = ranges(counts.starts[forks], np.minimum(counts.different[forks], _RIVALS))
    entry, leaf = np.lexsort((-counts.cases, counts.node))[places], leaves[of]
    is_rival = counts.outcome[entry] != counts.conclusion[leaf]
    entry, leaf = entry[is_rival], leaf[is_rival]
    wrong = imagined[leaf] * counts.cases[entry] / np.bincount(leaf, counts.cases[entry])[leaf]

    node = np.append(counts.node[own], leaf)
    outcome = np.append(counts.outcome[own], counts.outcome[entry])
    keys, slot = np.unique(node * len(importance) + outcome, return_inverse=True)
    node, outcome = np.divmod(keys, len(importance))
    real = np.bincount(slot, np.append(counts.cases[own], np.zeros(len(wrong))))
    both = np.bincount(slot, np.append(counts.cases[own], wrong))
    to_tie = counts.weighted[counts.leading][node] / importance[outcome] - real
    cases = np.minimum(both, real + _MOST_OF_LEAD * to_tie)
    cases *= counts.size[node] / np.bincount(node, cases)[node]
    at_leaves = OutcomeCounts(node, outcome, cases, importance)

    ends = [1]  # of each level
    while ends[-1] < len(above):
        ends.append(child_start[ends[-1]])
    return summed_up(at_leaves, above, np.diff([0, *ends]).tolist())
