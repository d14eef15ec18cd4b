"""Remembers what the grower saw and chose at each node, so that `trace` can show it."""

from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from knowledge.arrays import Flags, Floats, Ints, indexes
from knowledge.induction.batch import Batch
from knowledge.induction.counting import OutcomeCounts
from knowledge.induction.dividing import ChosenSplits, divide
from knowledge.induction.growing import Criterion, Grower
from knowledge.induction.grown import Branches, GrownTree
from knowledge.induction.id3 import entropy
from knowledge.induction.watching import Watcher
from knowledge.learned.tree import LEAF
from knowledge.tables.table import MISSING
from knowledge.text import clip, listing
from knowledge.values.conditions import Interval

_MOST_WORKED_OUT = 40  # attributes at a node: those that the grower scored highest


class Group(NamedTuple):
    by_outcome: dict[str, float]  # the commonest first

    @property
    def size(self) -> float:
        return sum(self.by_outcome.values())

    @property
    def entropy(self) -> float:
        cases = np.array([*self.by_outcome.values()])
        return float(entropy(cases, np.zeros(len(cases), np.intp), 1)[0])


class Split(NamedTuple):
    """What one attribute would do at a node. Cases are weighted as the grower weighted them."""

    attribute: int
    score: float  # the grower's own
    subsets: list[tuple[str, Group]]  # each with its condition
    known: Group  # those that have a value for it
    known_share: float

    @property
    def entropy_after(self) -> float:
        return sum(each.size * each.entropy for _, each in self.subsets) / self.known.size

    @property
    def gain(self) -> float:
        return max(self.known_share * (self.known.entropy - self.entropy_after), 0)


class Choice(NamedTuple):
    """What the grower had before it when it chose an attribute, or gave up."""

    scores: Floats  # [attribute, node]
    batch: Batch
    outcomes: OutcomeCounts


class Trace(Watcher):
    """Nodes have their numbers in the grown tree. Choices from `depth` down are not kept."""

    def __init__(self, depth: int) -> None:
        self.depth = depth

    def watch(self, grower: Grower) -> Grower:
        self.grower, self.table, self._choices = grower, grower.table, dict[int, Choice]()
        grower.criterion = cast(Criterion, _Watched(grower.criterion, self))
        return grower

    def remember(self, choice: Choice) -> None:
        for node in choice.batch.ids.tolist() if choice.batch.depth <= self.depth else ():
            self._choices.setdefault(node, choice)

    def finish(self, grown: GrownTree, unpruned: Flags, final: GrownTree, keeps: Flags) -> None:
        self.grown, self.keeps, parent = grown, keeps, grown.branches.parent
        self.unpruned = unpruned & grown.reachable(unpruned)
        self.is_alike = np.zeros(len(keeps), bool)  # Such a fork's children now hang from a leaf.
        self.is_alike[parent[1:][grown.attribute[final.branches.parent[1:]] == LEAF]] = True
        importance = np.array([outcome.importance for outcome in self.table.outcomes])
        self._leading = replace(grown.outcomes, importance=importance).conclusion

    def cases(self, node: int, *, weighted: bool = False) -> Group:
        outcomes = self.grown.outcomes
        own = outcomes.node == node
        counts = outcomes.weighted if weighted else outcomes.cases
        return self._tallied(outcomes.outcome[own], counts[own])

    def leading_outcome(self, node: int) -> str:
        return self.table.outcomes[self._leading[node]].name

    def children(self, node: int) -> list[tuple[str, int]]:
        """Return each child with its condition."""
        branches = self.grown.branches
        children = indexes(branches.parent == node)
        conditions = self._conditions(int(self.grown.attribute[node]), branches, children)
        return [*zip(conditions, children.tolist(), strict=True)]

    def choice(self, node: int) -> Choice | None:
        """Return None if the node was finished, or its question was laid down."""
        if (whole := self._choices.get(node)) is None:
            return None
        own = whole.batch.ids == node
        batch, outcomes = whole.batch.with_nodes(own), whole.outcomes.with_nodes(own)
        return Choice(whole.scores[:, own], batch, outcomes)

    def splits(self, choice: Choice) -> list[Split]:
        """Have the grower's own code make each attribute's subsets. The highest gain is first."""
        scores, batch, outcomes = choice
        chosen, found = self.grown.attribute[batch.ids[0]], []
        best = np.argsort(-scores[:, 0], kind="stable")[:_MOST_WORKED_OUT]
        wanted = {chosen, *best[np.isfinite(scores[best, 0])]}
        for block, splits in self.grower.score(batch, outcomes)[1]:
            for attribute in wanted.intersection(block[np.isfinite(splits.score)]):
                routes = splits.routes.of(block == attribute)
                routes = routes._replace(segment=np.zeros_like(routes.segment))
                found.append(self._split(choice, ChosenSplits.of(np.array([attribute]), [routes])))
        return sorted(found, key=lambda split: (-round(split.gain, 9), split.attribute))

    def _split(self, choice: Choice, chosen: ChosenSplits) -> Split:
        table, attribute = self.table, int(chosen.attribute[0])
        children, branches = divide(table, choice.batch, chosen, 0, None)
        outcome, weights = table.outcome_codes[children.case], children.weights(table)
        cases = self.grower.importance[outcome] * (1 if weights is None else weights)
        cases *= table.codes[attribute][children.case] != MISSING
        subsets = [
            (condition, self._tallied(outcome[children.node == at], cases[children.node == at]))
            for at, condition in enumerate(self._conditions(attribute, branches, children.ids))
        ]
        known = self._tallied(outcome, cases)
        share = known.size / float(choice.outcomes.weight[0])
        return Split(attribute, float(choice.scores[attribute, 0]), subsets, known, share)

    def _tallied(self, outcome: Ints, cases: Floats) -> Group:
        totals = np.bincount(outcome, cases)
        order = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
        return Group({self.table.outcomes[each].name: float(totals[each]) for each in order})

    def _conditions(self, attribute: int, branches: Branches, children: Ints) -> list[str]:
        if self.table.attributes[attribute].is_number:
            threshold = float(branches.high[children[0]])
            return [str(Interval(-np.inf, threshold)), str(Interval(threshold, np.inf))]
        levels = self.table.levels[attribute]
        values = (levels[branches.value_code[branches.value_node == each]] for each in children)
        return ["= " + listing([*map(clip, each)], "or", 6) for each in values]


class _Watched:
    """A criterion that tells a trace what it is asked to choose from."""

    def __init__(self, criterion: Any, trace: Trace) -> None:
        self.criterion, self.trace = criterion, trace

    def __getattr__(self, name: str) -> Any:
        return getattr(self.criterion, name)

    def choose_attribute(self, gains: Floats, batch: Batch, outcomes: OutcomeCounts) -> Any:
        self.trace.remember(Choice(gains, batch, outcomes))
        return self.criterion.choose_attribute(gains, batch, outcomes)

    def preferred(self, gains: Floats, batch: Batch, outcomes: OutcomeCounts) -> Any:
        """In a large table the choice is made here, from a sample."""
        self.trace.remember(Choice(gains, batch, outcomes))
        return self.criterion.preferred(gains, batch, outcomes)
