"""Stand-ins: trees that are grown without an attribute, to take over where it is not known.

A stand-in can have stand-ins of its own. A tree shares its budget among its attributes, by how
often each is asked, and every stand-in passes the rest of its share on in the same way. So any one
of them can be grown when it is first needed, and is the same as if all had been grown at once.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from heapq import nlargest

import numpy as np

from knowledge.classifying.by_tree import by_every_branch
from knowledge.classifying.forest import BulkTree
from knowledge.induction.auto import TINY, is_complete
from knowledge.induction.brief import learn_brief
from knowledge.induction.confidence import with_imagined_cases
from knowledge.induction.growing import Limits
from knowledge.induction.inexact import in_place_of_exact
from knowledge.learned.tree import UNDECIDED, LearnedNode, LearnedTree, StandIns
from knowledge.tables.selection import cases_at
from knowledge.tables.table import MISSING, Records

UNKNOWN_RATE = 0.2  # of the answers, beyond those that the table itself lacks
QUESTION_COST = 1.5  # Its questions come on top of those that the first tree has asked.
# The budget is counted in cells of the table. A tree of any size costs as much as `_OVERHEAD`.
_BUDGET, _OVERHEAD, _FEWEST = 6_000_000, 120_000, 3
_USUAL_LEVELS = 10  # Each level counts the cells again, so a far deeper tree costs more.
_SAMPLE_CELLS = 200_000
_RARE_LEAVES, _RARE_CASES, _RARE_DEPTH = 20, 20, 3
_LEEWAY = 2  # standard errors by which following every branch must be better, to be preferred
_MOST_VALUES = 30  # A longer menu may be one of names, which a saved stand-in would reveal.
_FORKS_COUNTED = 2000

Chances = Mapping[str, float]  # that an attribute was answered before a stand-in took over


def with_stand_ins(
    tree: LearnedTree, table: Records, limits: Limits, brevity: float, imagined: float
) -> LearnedTree:
    asked = {each.name for each in tree.asked}
    private = (each for each in table.attributes if len(each.values) > _MOST_VALUES)
    limits = limits.without([table.position[a.name] for a in private if a.name not in asked])
    return _TreeWithBudget(
        _Learner(table, tree, brevity, imagined), tree, limits, None, {}
    ).tree_with_stand_ins()


@dataclass(frozen=True, eq=False)
class _Learner:
    """Learns all the stand-ins of one tree, from the same cases."""

    table: Records
    main: LearnedTree
    brevity: float
    imagined: float  # the main tree's wrong cases for each leaf, which are slow to measure again

    def grow(self, parent: LearnedTree, limits: Limits, known: Chances) -> LearnedTree | None:
        """Return a stand-in, unless it asks nothing or following every branch does better."""
        table, trial = self.samples
        priced = [
            replace(each, cost=each.cost * QUESTION_COST * max(1 - known.get(each.name, 0), 0))
            for each in table.attributes
        ]
        table = replace(table, attributes=tuple(priced))
        if self.main.method == "id3":
            tree = in_place_of_exact(parent, table, limits, self.brevity)
            if set(tree.arrays.doubt) == {UNDECIDED}:
                return None
        else:
            tree = learn_brief(table, limits, self.brevity)
        tree = replace(tree, attributes=parent.attributes, lessons=())
        if tree.root.attribute is None:
            return None
        tree = with_imagined_cases(tree, table, self.imagined)
        to_beat = _errors(parent, trial, limits)
        leeway = _LEEWAY * math.sqrt(to_beat + 1) if table.cases > TINY else 0
        return tree if _errors(tree, trial, limits) < to_beat + leeway else None

    @cached_property
    def budget(self) -> int:
        """How many stand-ins to grow. Where all combinations are listed, none could help."""
        if len(self.table.attributes) < 2 or is_complete(self.table):
            return 0
        cells = self.table.codes.size
        beyond = max(cells - _SAMPLE_CELLS, 0)  # A large table's training must stay quick too.
        trees = max(_BUDGET // (_OVERHEAD + cells + 2 * beyond), _FEWEST)
        return trees // max(int(self.main.size.mean_questions) // _USUAL_LEVELS, 1)

    @cached_property
    def samples(self) -> tuple[Records, Records]:
        """The cases to grow on, and those to judge by. A small table is both."""
        table, rows = self.table, max(_SAMPLE_CELLS // len(self.table.attributes), 1000)
        if len(table) <= rows:
            return table, table
        order, step = table.own_order, math.ceil(len(table) / rows)
        is_grown_on = np.zeros(len(table), bool)
        is_grown_on[order[::step]] = True
        for leaf in self._rare_leaves(1 / step):
            cases = cases_at(table, [leaf])
            every = max(len(cases) // _RARE_CASES, 1)
            is_grown_on[cases[table.take(cases).own_order[::every]]] = True
        return table.take(is_grown_on), table.take(order[1 :: 4 * step])

    def _rare_leaves(self, part: float) -> list[LearnedNode]:
        """A sample would lose a rare sign that the tree asks about early, such as chest pain."""
        leaves = (node for node in self.main.root.walk(_RARE_DEPTH) if node.attribute is None)
        rare = (leaf for leaf in leaves if leaf.weight * part < _RARE_CASES)
        return sorted(rare, key=lambda leaf: leaf.depth)[:_RARE_LEAVES]


@dataclass(frozen=True, eq=False)
class _TreeWithBudget:
    """A tree, and the `budget` of trees that may come after it."""

    learner: _Learner
    tree: LearnedTree
    limits: Limits
    budget: int | None  # None for the first tree, which has the whole budget
    known: Chances

    def tree_with_stand_ins(self) -> LearnedTree:
        return replace(self.tree, stand_ins=StandIns(self.tree.position, self._stand_in))

    def _stand_in(self, name: str) -> LearnedTree | None:
        if name not in self._shares:
            return None
        limits = self.limits.without([self.tree.position[name]])
        demand, above = self._demand
        known = {
            other: 1 - (1 - self.known.get(other, 0)) * (1 - above[name][other] / demand[name])
            for other in [*self.known, *above[name]]
        }
        if (tree := self.learner.grow(self.tree, limits, known)) is None:
            return None
        stand_in = _TreeWithBudget(self.learner, tree, limits, self._shares[name] - 1, known)
        return stand_in.tree_with_stand_ins()

    @cached_property
    def _shares(self) -> Counter[str]:
        """Give each place in the budget to the attribute whose next tree would be used most."""
        if not (budget := self.learner.budget if self.budget is None else self.budget):
            return Counter()
        table, _ = self.learner.samples
        rates = dict(zip(table.position, UNKNOWN_RATE + table.missing / table.cases, strict=True))
        uses = [
            (demand * rates[name] * (1.5 * UNKNOWN_RATE / place if place else 1), name)
            for name, demand in self._demand[0].items()
            for place in range(budget)
        ]
        return Counter(name for _, name in nlargest(budget, uses))

    @cached_property
    def _demand(self) -> tuple[dict[str, float], dict[str, Counter[str]]]:
        """For each attribute, the cases that are asked it, and of them those asked each other."""
        demand: dict[str, float] = {}
        above: dict[str, Counter[str]] = {}
        forks: list[tuple[LearnedNode, tuple[str, ...]]] = [(self.tree.root, ())]
        for node, asked in forks:
            if node.attribute and (name := node.attribute.name) not in asked:
                demand[name] = demand.get(name, 0) + node.weight
                above.setdefault(name, Counter()).update(dict.fromkeys(asked, node.weight))
                asked = (*asked, name)
            if len(forks) < _FORKS_COUNTED:
                forks += [(child, asked) for child in node.children if child.attribute]
        return demand, above


def _errors(tree: LearnedTree, cases: Records, limits: Limits) -> float:
    """Return the cases that a tree gets wrong by itself, if it is told nothing that is withheld."""
    codes = cases.codes.copy()
    codes[[*limits.withheld]] = MISSING
    bulk = BulkTree(tree, replace(cases, codes=codes))
    replies = by_every_branch(bulk, np.arange(len(cases)))
    is_wrong = replies.conclusion != cases.outcome_codes
    weights = bulk.importance[cases.outcome_codes] * (1 if cases.weights is None else cases.weights)
    return float(weights[is_wrong].sum())
