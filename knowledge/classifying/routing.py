"""Routes many cases down a tree at once, as far as their values are known."""

from collections.abc import Iterator

import numpy as np

from knowledge.arrays import Flags, Floats, Ints, indexes, ranges
from knowledge.learned.tree import LEAF, LearnedTree
from knowledge.tables.table import Cases

UNKNOWN, NO_BRANCH = -1, -2  # in place of the child that a case goes to
NOWHERE = -1  # in place of a node
_PAIRS_AT_ONCE = 200_000
_LOOKUP_CELLS = 10_000_000


class Router:
    """A tree's arrays, which are [node], made ready for some cases.

    A case's branch is found in a table with a row for each fork and a place for each code. Only
    the places where the branch changes are kept, unless the whole table is small.
    """

    def __init__(self, tree: LearnedTree, cases: Cases) -> None:
        tree = tree.untaught
        arrays = tree.arrays
        self.tree, self.cases = tree, cases
        self.child_start = np.asarray(arrays.child_start, dtype=np.intp)
        columns = [cases.position.get(attribute.name, LEAF) for attribute in tree.attributes]
        self.column = np.array([*columns, LEAF])[np.asarray(arrays.attribute)]
        self.width = max(map(len, cases.levels), default=0) + 3
        self.parent = np.append(
            0, np.repeat(np.arange(len(self.column)), np.diff(self.child_start))
        )
        self.conclusion: Ints = np.asarray(arrays.conclusion)
        self.lacks_branch = np.asarray(arrays.gap) > 0
        self.weight: Floats = np.add.reduceat(
            np.asarray(arrays.count_cases), np.asarray(arrays.count_start)[:-1]
        )
        self.keys, self.targets = self._branches()
        self.lookup = None
        if (size := len(self.column) * self.width) <= min(_LOOKUP_CELLS, 40 * len(cases)):
            self.lookup = np.repeat(self.targets.astype(np.int32), np.diff(self.keys, append=size))

    def route(self, chunk: Ints) -> tuple[Ints, Flags]:
        """Return the node where each case ends, and whether a missing value stopped it there."""
        ends, is_unknown = np.zeros(len(chunk), np.intp), np.zeros(len(chunk), bool)
        live = np.arange(len(chunk) if self.column[0] != LEAF else 0)
        node: Ints = np.zeros(len(live), np.intp)
        while live.size:
            target = self.step(node, chunk.take(live))
            ends[live] = np.where(target < 0, node, target)
            is_unknown[live[target == UNKNOWN]] = True
            goes_on = np.flatnonzero((target >= 0) & (self.column.take(target) != LEAF))
            live, node = live.take(goes_on), target.take(goes_on)
        return ends, is_unknown

    def spread(
        self, cases: Ints, asked: Flags | None = None, *, always_to_leaves: bool = False
    ) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Yield (index into `cases`, node, share) for each node that a case ends at.

        That is a leaf, or a fork with no branch for its value. At a missing value a case goes down
        every branch, in step with the tree's own cases. If that fork lacks a branch, the case ends
        there too, with no share. `always_to_leaves` takes a value with no branch for a missing one.
        The questions that each case meets are flagged in `asked`, which is [case, column].
        """
        stack = [(np.arange(len(cases)), np.zeros(len(cases), np.intp), np.ones(len(cases)))]
        while stack:
            owner, node, share = stack.pop()
            if len(owner) > _PAIRS_AT_ONCE:
                stack += [(owner[half::2], node[half::2], share[half::2]) for half in (0, 1)]
                continue
            column = self.column.take(node)
            target, forks = np.full(len(owner), NO_BRANCH), indexes(column != LEAF)
            steps = self.step(node.take(forks), cases.take(owner.take(forks)))
            target[forks] = np.maximum(steps, UNKNOWN) if always_to_leaves else steps
            if asked is not None:
                asked[owner.take(forks), column.take(forks)] = True
            ends = indexes(target == NO_BRANCH)
            known, unknown = indexes(target >= 0), indexes(target == UNKNOWN)
            forks = node.take(unknown)
            may_end = unknown[self.lacks_branch.take(forks)]
            shares = np.append(share.take(ends), np.zeros(len(may_end)))
            ends = np.append(ends, may_end)
            yield owner.take(ends), node.take(ends), shares

            child, of = self.children_of(forks)
            parts = (share.take(unknown) / self.weight.take(forks)).take(of) * self.weight[child]
            owner = np.append(owner.take(known), owner.take(unknown).take(of))
            if owner.size:
                stack.append(
                    (owner, np.append(target[known], child), np.append(share[known], parts))
                )

    def share_of(self, outcome: Ints) -> Floats:
        """Return the share that an outcome, given for each node, has there."""
        arrays = self.tree.arrays
        starts, cases = np.asarray(arrays.expected_start), np.asarray(arrays.expected_cases)
        is_its = np.asarray(arrays.expected_outcome) == np.repeat(outcome, np.diff(starts))
        its: Floats = np.add.reduceat(cases * is_its, starts[:-1])
        return its / self.weight

    def children_of(self, forks: Ints) -> tuple[Ints, Ints]:
        """Return all the forks' children, and for each the index of its fork."""
        first = self.child_start[forks]
        return ranges(first, self.child_start[forks + 1] - first)

    def step(self, node: Ints, case: Ints) -> Ints:
        """Return the child that each case goes to from its fork, or NO_BRANCH or UNKNOWN."""
        codes = self.cases.codes
        code = codes.ravel().take(self.column.take(node) * codes.shape[1] + case)
        keys = node * self.width + (np.maximum(code, -1).astype(np.intp) + 1)
        if self.lookup is not None:
            return self.lookup.take(keys).astype(np.intp)
        return self.targets.take(np.searchsorted(self.keys, keys, "right") - 1)

    def _branches(self) -> tuple[Ints, Ints]:
        """Return keys in order, and the target that holds from each key up to the next."""
        arrays, forks = self.tree.arrays, np.flatnonzero(self.column != LEAF)
        high, value = np.asarray(arrays.high), np.asarray(arrays.value)
        value_start, asked_above = np.asarray(arrays.value_start), self.column[self.parent]
        # An imported tree may have a fork with one way on, which a missing value then takes too.
        is_one_way = (np.diff(self.child_start) == 1) & ~self.lacks_branch
        if_missing = np.where(is_one_way, self.child_start[:-1], UNKNOWN)[forks]
        # Where two keys are equal, the one that is added later holds.
        keys = [np.zeros(1, np.intp), forks * self.width, forks * self.width + 1]
        targets = [np.array([NO_BRANCH]), if_missing, np.full(len(forks), NO_BRANCH)]
        for attribute in self.tree.asked:
            column = self.cases.position[attribute.name]
            levels = self.cases.levels[column]
            children = np.flatnonzero(asked_above[1:] == column) + 1
            if attribute.is_number:
                is_first = children == self.child_start[self.parent[children]]
                codes = np.searchsorted(levels, np.where(is_first, -np.inf, high[children - 1]))
            else:
                code_of = {level: code for code, level in enumerate(levels)}
                entries, owner = ranges(value_start[children], np.diff(value_start)[children])
                by_value = np.array([code_of.get(each, -1) for each in attribute.values])
                codes = by_value[value[entries]]
                children, codes = children[owner][codes >= 0], codes[codes >= 0]
                keys.append(self.parent[children] * self.width + codes + 2)
                targets.append(np.full(len(children), NO_BRANCH))
            keys.append(self.parent[children] * self.width + codes + 1)
            targets.append(children)
        order = np.argsort(np.concatenate(keys), kind="stable")
        return np.concatenate(keys)[order], np.concatenate(targets)[order]
