"""Consults many cases at once.

Cases whose path meets no unknown are routed with NumPy. The rest get a real consultation.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knowledge.arrays import Flags, Floats, Ints, ranges
from knowledge.consultation import Consultation
from knowledge.tables.table import Cases
from knowledge.tree import LEAF, Tree

_CHUNK = 65_536  # cases routed together, so that their arrays stay in the cache
_UNKNOWN, _GAP = -1, -2


class Results(NamedTuple):
    """What a consultation would give for each case."""

    conclusion: Ints  # an index into the tree's outcomes
    confidence: Floats
    decided: Flags
    questions: Ints


def consult_all(
    tree: Tree, cases: Cases, progress: Callable[[float], None] = lambda done: None
) -> Results:
    router = Router(tree, cases)
    ends, questions = np.zeros(len(cases), np.intp), np.zeros(len(cases), np.intp)
    for start in range(0, len(cases), _CHUNK):
        chunk = np.arange(start, min(start + _CHUNK, len(cases)))
        ends[chunk], questions[chunk] = router.route(chunk)
    conclusion, tied = np.asarray(tree.arrays.conclusion), np.asarray(tree.arrays.tied)
    results = Results(conclusion[ends], router.confidence()[ends], tied[ends] == 0, questions)

    asked = [cases.position[attribute.name] for attribute in tree.asked]
    used = Cases(tree.asked, tuple(cases.levels[index] for index in asked), cases.codes[asked])
    doubtful = np.flatnonzero(ends == _UNKNOWN)
    known: dict[bytes, tuple[int, float, bool, int]] = {}
    for done, case in enumerate(doubtful.tolist()):
        if (key := used.codes[:, case].tobytes()) not in known:
            progress(done / len(doubtful))
            each = Consultation(tree, used.answers(case))
            leader = each.conclusion
            known[key] = (tree.rank[leader], each.shares[leader], each.decided, len(each.asked))
        for column, value in zip(results, known[key], strict=True):
            column[case] = value
    return results


class Router:
    """Finds branches by searching one sorted array of `fork * width + code` keys."""

    def __init__(self, tree: Tree, cases: Cases) -> None:
        arrays = tree.arrays
        self.tree, self.cases = tree, cases
        self.child_start = np.asarray(arrays.child_start, dtype=np.intp)
        self.verdict = 2 * np.asarray(arrays.conclusion) + np.asarray(arrays.tied)
        columns = [cases.position.get(attribute.name, LEAF) for attribute in tree.attributes]
        self.column = np.array([*columns, LEAF])[np.asarray(arrays.attribute)]
        self.width = max(map(len, cases.levels), default=0) + 2
        self.parent = np.append(
            0, np.repeat(np.arange(len(self.column)), np.diff(self.child_start))
        )
        self.keys, self.targets = self._branches()
        self.lookup = None
        if len(self.column) * self.width <= 4 * len(cases):  # Then a full table is quicker still.
            self.lookup = self._search(np.arange(len(self.column) * self.width))

    def route(self, chunk: Ints) -> tuple[Ints, Ints]:
        """Return the node where each case ends, or _UNKNOWN, and the questions on the way."""
        ends = np.zeros(len(chunk), np.intp)
        live = np.arange(len(chunk) if self.column[0] != LEAF else 0)
        node = np.zeros(len(live), np.intp)
        while live.size:
            target = self._step(node, chunk.take(live))
            ends[live] = np.where(target == _GAP, node, target)
            goes_on = np.flatnonzero((target >= 0) & (self.column.take(target) != LEAF))
            live, node = live.take(goes_on), target.take(goes_on)
        return ends, self._questions(chunk, ends)

    def confidence(self) -> Floats:
        """Return the share that each node's conclusion has there."""
        arrays = self.tree.arrays
        starts, count = np.asarray(arrays.count_start), np.asarray(arrays.count_cases)
        leads = np.asarray(arrays.count_outcome) == np.repeat(arrays.conclusion, np.diff(starts))
        return np.add.reduceat(count * leads, starts[:-1]) / np.add.reduceat(count, starts[:-1])

    def _questions(self, chunk: Ints, ends: Ints) -> Ints:
        """Count the different attributes on each path, less the last few if they cannot matter."""
        number, last = self._new_questions
        live = np.flatnonzero(ends >= 0)
        fork = last[ends[live]]
        questions = np.zeros(len(ends), np.intp)
        while live.size:
            questions[live] = np.where(fork >= 0, number[fork], 0)
            unsure = np.flatnonzero((fork >= 0) & ~self._always_matters[fork])
            live, fork = live[unsure], fork[unsure]
            is_needless = ~self._could_differ(chunk[live], fork, self.verdict[ends[live]])
            live, fork = live[is_needless], fork[is_needless]
            fork = np.where(fork > 0, last[self.parent[fork]], -1)
        return questions

    def _could_differ(self, case: Ints, start: Ints, verdict: Ints) -> Flags:
        """Whether the answers given above `start` leave a way from it to another verdict."""
        differs = np.zeros(len(case), bool)
        has_gap = np.asarray(self.tree.arrays.gap) > 0
        owner, node = np.arange(len(case)), start
        while owner.size:
            is_leaf = self.column[node] == LEAF
            is_known = ~is_leaf & self._is_asked_above(self.column[node], start[owner])
            target = self._step(node[is_known], case[owner[is_known]])
            can_end = is_leaf | (has_gap[node] & ~is_known)
            can_end[is_known] = target == _GAP
            differs[owner[can_end & (self.verdict[node] != verdict[owner])]] = True
            fork = node[~is_known]
            children, of = ranges(
                self.child_start[fork], self.child_start[fork + 1] - self.child_start[fork]
            )
            owner = np.append(owner[~is_known][of], owner[is_known][target >= 0])
            node = np.append(children, target[target >= 0])
            owner, node = owner[~differs[owner]], node[~differs[owner]]
        return differs

    def _is_asked_above(self, column: Ints, node: Ints) -> Flags:
        is_asked = np.zeros(len(node), bool)
        live = np.flatnonzero((node > 0) & (column != LEAF))
        node = node[live]
        while live.size:
            node = self.parent[node]
            is_asked[live] = self.column[node] == column[live]
            goes_on = (node > 0) & ~is_asked[live]
            live, node = live[goes_on], node[goes_on]
        return is_asked

    @cached_property
    def _levels(self) -> list[slice]:
        """The nodes at each depth below the root."""
        levels = [slice(0, 1)]
        while (end := int(self.child_start[levels[-1].stop])) > levels[-1].stop:
            levels.append(slice(levels[-1].stop, end))
        return levels[1:]

    @cached_property
    def _is_new(self) -> Flags:
        """Flag the forks that are the first on their path to ask their attribute."""
        nodes = np.arange(len(self.column))
        return np.where(self.column == LEAF, False, ~self._is_asked_above(self.column, nodes))

    @cached_property
    def _new_questions(self) -> tuple[Ints, Ints]:
        """For each node: how many questions its path has, and the fork that asks the last one."""
        number = self._is_new.astype(np.intp)
        last = np.where(self._is_new, np.arange(len(number)), -1)
        for level in self._levels:
            number[level] += number[self.parent[level]]
            last[level] = np.maximum(last[level], last[self.parent[level]])
        return number, last

    @cached_property
    def _always_matters(self) -> Flags:
        """Flag the forks that reach two verdicts by new questions alone, whatever came before."""
        is_leaf = self.column == LEAF
        lowest = np.where(is_leaf, self.verdict, self.verdict.max())
        highest = np.where(is_leaf, self.verdict, -1)
        for level in reversed(self._levels):
            children = np.flatnonzero(self._is_new[self.parent[level]]) + level.start
            np.minimum.at(lowest, self.parent[children], lowest[children])
            np.maximum.at(highest, self.parent[children], highest[children])
        return np.asarray(lowest < highest)

    def _step(self, node: Ints, case: Ints) -> Ints:
        codes = self.cases.codes
        code = codes.ravel().take(self.column.take(node) * codes.shape[1] + case)
        keys = node * self.width + (np.maximum(code, -1).astype(np.intp) + 1)
        return self._search(keys) if self.lookup is None else self.lookup.take(keys)

    def _search(self, keys: Ints) -> Ints:
        return self.targets.take(np.searchsorted(self.keys, keys, "right") - 1)

    def _branches(self) -> tuple[Ints, Ints]:
        """Return keys in order, and the target that holds from each key up to the next."""
        arrays, forks = self.tree.arrays, np.flatnonzero(self.column != LEAF)
        high, value = np.asarray(arrays.high), np.asarray(arrays.value)
        value_start, asked_above = np.asarray(arrays.value_start), self.column[self.parent]
        # Where two keys are equal, the one that is added later holds.
        keys = [np.zeros(1, np.intp), forks * self.width, forks * self.width + 1]
        targets = [np.array([_GAP]), np.full(len(forks), _UNKNOWN), np.full(len(forks), _GAP)]
        for attribute in self.tree.asked:
            column = self.cases.position[attribute.name]
            levels, children = (
                self.cases.levels[column],
                np.flatnonzero(asked_above[1:] == column) + 1,
            )
            if attribute.is_number:
                is_first = children == self.child_start[self.parent[children]]
                codes = np.searchsorted(levels, np.where(is_first, -np.inf, high[children - 1]))
            else:
                code_of = {level: code for code, level in enumerate(levels)}
                entries, owner = ranges(value_start[children], np.diff(value_start)[children])
                codes = np.array([code_of.get(each, -1) for each in attribute.values])[
                    value[entries]
                ]
                children, codes = children[owner][codes >= 0], codes[codes >= 0]
                keys.append(self.parent[children] * self.width + codes + 2)
                targets.append(np.full(len(children), _GAP))
            keys.append(self.parent[children] * self.width + codes + 1)
            targets.append(children)
        order = np.argsort(np.concatenate(keys), kind="stable")
        return np.concatenate(keys)[order], np.concatenate(targets)[order]
