"""Whether all the ways that are still open to a case end alike."""

import numpy as np

from knowledge.arrays import Flags, Ints, indexes, run_starts
from knowledge.classifying.routing import NO_BRANCH, NOWHERE, UNKNOWN, Router
from knowledge.learned.tree import LEAF


class Agreement:
    """Compares the nodes that each case ends at. `labels` is [node], and equal for alike nodes."""

    def __init__(self, labels: Ints, cases: int) -> None:
        self.labels = labels
        self.node: Ints = np.full(cases, NOWHERE)  # [case]: one of its nodes
        self.holds: Flags = np.ones(cases, bool)  # [case]: whether the others are like that one

    def add(self, case: Ints, node: Ints) -> None:
        is_first = self.node.take(case) == NOWHERE
        self.node[case[is_first]] = node[is_first]
        self.holds[case[self.labels.take(node) != self.labels.take(self.node.take(case))]] = False


def ends_alike(router: Router, labels: Ints, cases: Ints, forks: Ints, asked: Flags) -> Flags:
    """Flag the cases that end alike from their fork down, whatever they answer to new questions.

    `asked` is [case, column]. The search goes depth first, and drops a case once two ways differ.
    """
    agreement = Agreement(labels, len(cases))
    stack = [(np.arange(len(cases)), forks)]
    while stack:
        owner, node = stack.pop()
        if not (live := indexes(agreement.holds.take(owner))).size:
            continue
        owner, node = owner.take(live), node.take(live)
        column = router.column.take(node)
        target = np.where(asked[owner, column], router.step(node, cases.take(owner)), UNKNOWN)
        target[column == LEAF] = NO_BRANCH
        ends = indexes((target == NO_BRANCH) | (target == UNKNOWN) & router.lacks_branch.take(node))
        agreement.add(owner.take(ends), node.take(ends))

        known, unknown = indexes(target >= 0), indexes(target == UNKNOWN)
        child, of = router.children_of(node.take(unknown))
        its_owner = owner.take(unknown).take(of)
        is_next = run_starts(of) | (router.column.take(child) == LEAF)
        stack.append((its_owner[~is_next], child[~is_next]))
        stack.append(
            (np.append(owner[known], its_owner[is_next]), np.append(target[known], child[is_next]))
        )
    return agreement.holds
