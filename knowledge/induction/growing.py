"""The one grower: count the cases, stop or choose a split, divide them, and go on below.

It is handed its criterion, which is `id3.ID3` or `brief.Brief`.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

import knowledge.limits
from knowledge.arrays import Flags, Floats, Ints, indexes
from knowledge.cores import on_all_cores
from knowledge.errors import InputError
from knowledge.induction.batch import Batch
from knowledge.induction.counting import CaseCounter, OutcomeCounts, ValueCounts
from knowledge.induction.dividing import ChosenSplits, Lots, RareGroup, divide, set_apart
from knowledge.induction.grown import Branches, GrownTree
from knowledge.induction.splits import Splits, leftmost_best, no_splits
from knowledge.learned.tree import LEAF
from knowledge.progress import Progress, unwatched
from knowledge.tables.table import Records

_BATCH_PAIRS = 2_000_000  # A larger batch is halved, to save memory.
_BATCH_SEGMENTS = 4_000_000
_CELLS_AS_A_ROW = 3  # Counting so many cells repays a thread as much as reading a row does.

Nodes = tuple[Batch, OutcomeCounts]
Candidates = list[tuple[Ints, Splits]]  # blocks of attributes, with their best splits


class Criterion(Protocol):
    """A way of choosing splits. See `id3.ID3` for what each function does."""

    def is_finished(self, outcomes: OutcomeCounts) -> Flags: ...

    def best_splits(self, counts: ValueCounts, outcomes: OutcomeCounts) -> Splits: ...

    def choose_attribute(self, gains: Floats, batch: Batch, outcomes: OutcomeCounts) -> Ints: ...


class Limits(NamedTuple):
    """What the user has laid down. Attributes are given by their indexes."""

    withheld: frozenset[int] = frozenset()
    ask_first: tuple[int, ...] = ()
    max_depth: int | None = None
    max_questions: int | None = None

    @property
    def longest_path(self) -> int | None:
        """The most questions that a path can ask."""
        return min((n for n in (self.max_depth, self.max_questions) if n is not None), default=None)

    def without(self, attributes: Sequence[int]) -> "Limits":
        first = tuple(each for each in self.ask_first if each not in attributes)
        return self._replace(withheld=self.withheld.union(attributes), ask_first=first)


class Grower:
    def __init__(
        self, table: Records, criterion: Criterion, limits: Limits, importance: Floats | None = None
    ) -> None:
        self.table, self.criterion, self.limits = table, criterion, limits
        self.importance = np.ones(len(table.outcomes)) if importance is None else importance
        self.usable = np.delete(np.arange(len(table.attributes)), [*limits.withheld])
        self._widest = max([len(table.attributes), *(len(a.values) for a in table.attributes)])
        self._has_two_values = np.array([len(levels) == 2 for levels in table.levels], bool)

        # The grown tree, batch by batch.
        none = np.zeros(0, np.intp)
        self._nodes = 0
        self._branches = [Branches(np.array([-1]), np.array([np.inf]), none, none)]
        self._forks: list[tuple[Ints, Ints, Flags, bool]] = []
        self._counts: list[tuple[Ints, Ints, Floats]] = []
        self._all_counts: list[tuple[Ints, Ints, Floats]] = []
        self._depths: list[Ints] = []
        self.root = self._counted(Batch.root(table))

    def grow(self, apart: Sequence[RareGroup] = (), progress: Progress = unwatched) -> GrownTree:
        """Grow the tree. The groups in `apart` are set apart first, whatever the criterion says."""
        stack = self._fixed_forks(apart)
        at_first = _errors_in(stack) or 1
        while stack:
            if progress is not unwatched:
                progress(1 - _errors_in(stack) / at_first)
            nodes = stack.pop()
            goes_on = ~self.criterion.is_finished(nodes[1])
            if halves := self._halves(nodes[0], goes_on):
                stack += [_with_nodes(nodes, half) for half in halves]
            elif goes_on.any():
                batch, outcomes = _with_nodes(nodes, goes_on)
                chosen = self.choose(batch, outcomes)
                if (chosen.attribute != LEAF).any():
                    stack.append(self._split(batch, chosen))
        return self._result()

    def choose(self, batch: Batch, outcomes: OutcomeCounts) -> ChosenSplits:
        scores, candidates = self.score(batch, outcomes)
        return _chosen_splits(self.criterion.choose_attribute(scores, batch, outcomes), candidates)

    @property
    def lots(self) -> Lots | None:
        """With lots, a case with a missing value is sent down one branch, and not shared out."""
        return None

    @cached_property
    def counter(self) -> CaseCounter:
        return CaseCounter(self.table)

    def score(
        self, batch: Batch, outcomes: OutcomeCounts, counter: CaseCounter | None = None
    ) -> tuple[Floats, Candidates]:
        """Return the score of each attribute's best split, as [attribute, node], and the splits."""
        weights, counter = batch.weights(self.table), counter or self.counter

        def best_splits(block: Ints) -> Splits:
            counts = counter.count(block, batch, outcomes, weights)
            if len(counts.code) == 0:
                return no_splits(counts.segments)
            return self.criterion.best_splits(counts, outcomes)

        allowed = self._allowed(batch)
        wanted = self.usable[allowed[self.usable].any(axis=1)]
        blocks = list(counter.blocks(wanted, batch, outcomes))
        cells = len(batch.case) * len(wanted) if len(blocks) > 1 else 0
        found = on_all_cores(best_splits, blocks, cells // _CELLS_AS_A_ROW)
        candidates = list(zip(blocks, found, strict=True))
        scores = np.full(allowed.shape, -np.inf)
        for block, splits in candidates:
            scores[block] = splits.score.reshape(len(block), -1)
        return np.where(allowed, scores, -np.inf), candidates

    def _allowed(self, batch: Batch) -> Flags:
        """[attribute, node]: whether it can tell more there, and the limits leave room for it."""
        allowed: Flags = ~(batch.asked & self._has_two_values).T
        if self.limits.max_depth is not None:  # Another test of the parent's attribute joins it.
            is_parents = np.arange(len(allowed))[:, None] == batch.last_asked
            allowed &= is_parents | (batch.level < self.limits.max_depth)
        if self.limits.max_questions is not None:
            allowed &= batch.asked.T | (batch.asked.sum(axis=1) < self.limits.max_questions)
        return allowed

    def _fixed_forks(self, apart: Sequence[RareGroup]) -> list[Nodes]:
        """Make the prescribed forks at the top of the tree, and return the nodes below them."""
        others, groups = [self.root], []
        for attribute in self.limits.ask_first:
            others = [part for nodes in others for part in self._ask(nodes, attribute)]
        for group in apart:
            pending, others = others, []
            for nodes in pending:
                batch, _ = nodes
                allowed = self._allowed(batch)[group.attribute]
                chosen = set_apart(self.table, batch.witnesses, group, allowed)
                others += _unsplit(nodes, chosen)
                if (chosen.attribute != LEAF).any():
                    children = self._split(batch, chosen, is_fixed=True)
                    is_group = np.arange(len(children[0])) % 2 == group.branch
                    groups.append(_with_nodes(children, is_group))
                    others.append(_with_nodes(children, ~is_group))
        return groups + others

    def _ask(self, nodes: Nodes, attribute: int) -> list[Nodes]:
        batch, outcomes = nodes
        scores, candidates = self.score(batch.witnesses, outcomes)
        scores[np.arange(len(scores)) != attribute] = -np.inf
        chosen = _chosen_splits(leftmost_best(scores, 0), candidates)
        if (chosen.attribute == LEAF).all():
            return [nodes]
        return [*_unsplit(nodes, chosen), self._split(batch, chosen, is_fixed=True)]

    def _halves(self, batch: Batch, goes_on: Flags) -> tuple[Flags, Flags] | None:
        """Return the two halves of a batch that is too large."""
        nodes = int(np.count_nonzero(goes_on))
        is_small = len(batch.case) <= _BATCH_PAIRS and nodes * self._widest <= _BATCH_SEGMENTS
        if nodes < 2 or is_small:
            return None
        first = goes_on & (np.cumsum(goes_on) <= nodes // 2)
        return goes_on & ~first, first

    def _split(self, batch: Batch, chosen: ChosenSplits, is_fixed: bool = False) -> Nodes:
        forks = indexes(chosen.attribute != LEAF)
        attribute = chosen.attribute[forks]
        children, branches = divide(self.table, batch, chosen, self._nodes, self.lots)
        self._forks.append((batch.ids[forks], attribute, ~batch.asked[forks, attribute], is_fixed))
        self._branches.append(branches)
        return self._counted(children)

    def _counted(self, batch: Batch) -> Nodes:
        def count(each: Batch) -> OutcomeCounts:
            outcome = self.table.outcome_codes.take(each.case)
            return OutcomeCounts.of(each.node, outcome, each.weights(self.table), self.importance)

        outcomes = count(batch.witnesses)
        every = outcomes if batch.is_drawn is None else count(batch)
        self._counts.append((outcomes.node + self._nodes, outcomes.outcome, outcomes.cases))
        self._all_counts.append((every.node + self._nodes, every.outcome, every.cases))
        self._depths.append(np.full(len(batch), batch.depth))
        self._nodes += len(batch)
        most_nodes, most_levels = knowledge.limits.NODES, knowledge.limits.DEPTH
        if self._nodes > most_nodes or batch.depth > most_levels:
            raise InputError(
                f"{self.table.path}: The tree would pass {most_nodes:,} nodes or "
                f"{most_levels:,} levels. Give --method brief or --max-depth."
            )
        return batch, outcomes

    def _result(self) -> GrownTree:
        attribute = np.full(self._nodes, LEAF)
        is_new, is_fixed = np.zeros((2, self._nodes), bool)
        for nodes, *columns in self._forks:
            attribute[nodes], is_new[nodes], is_fixed[nodes] = columns
        outcomes, every = map(self._joined, (self._counts, self._all_counts))
        branches = Branches(*map(np.concatenate, zip(*self._branches, strict=True)))
        depth = np.concatenate(self._depths)
        return GrownTree(branches, depth, attribute, is_new, is_fixed, outcomes, every)

    def _joined(self, counts: list[tuple[Ints, Ints, Floats]]) -> OutcomeCounts:
        node, outcome, cases = map(np.concatenate, zip(*counts, strict=True))
        return OutcomeCounts(node, outcome, cases, self.importance)


def _errors_in(stack: list[Nodes]) -> float:
    return sum(float(outcomes.errors.sum()) for _, outcomes in stack)


def _with_nodes(nodes: Nodes, kept: Flags) -> Nodes:
    batch, outcomes = nodes
    return nodes if kept.all() else (batch.with_nodes(kept), outcomes.with_nodes(kept))


def _unsplit(nodes: Nodes, chosen: ChosenSplits) -> list[Nodes]:
    is_left = chosen.attribute == LEAF
    return [_with_nodes(nodes, is_left)] if is_left.any() else []


def _chosen_splits(attribute: Ints, candidates: Candidates) -> ChosenSplits:
    """Keep the routes of each node's chosen attribute, and number their segments by node."""
    parts = []
    for block, splits in candidates:
        is_chosen = (block[:, None] == attribute).ravel()
        if is_chosen.any():
            routes = splits.routes.of(is_chosen)
            parts.append(routes._replace(segment=routes.segment % len(attribute)))
    return ChosenSplits.of(attribute, parts)
