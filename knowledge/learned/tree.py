"""A tree learned from cases: flat arrays for storage and bulk work, and nodes to read them by."""

from __future__ import annotations

import math
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple, final

from knowledge.model.attributes import Attribute
from knowledge.model.rules import Clause, Rule
from knowledge.model.tree import Node, Size, Tree
from knowledge.text import amount, counted
from knowledge.values.conditions import Condition, Interval, OneOf, both, either

LEAF = -1

# How firmly a node's cases back its leading outcome.
CLEAR, UNDECIDED, CONTESTED = 0, 1, 2  # CONTESTED is decided, with a sizeable runner-up.
DECIDING_SHARE, SIZEABLE_SHARE = 2 / 3, 0.1


class Arrays(NamedTuple):
    """The nodes in breadth-first order, so that the root is node 0 and siblings are adjacent.

    A `..._start` array has one entry more than there are nodes: node n owns the entries from
    `start[n]` up to `start[n + 1]`.
    """

    attribute: array[int]  # the index of the attribute that the node asks, or LEAF
    conclusion: array[int]  # the index of its leading outcome
    doubt: array[int]  # CLEAR, UNDECIDED or CONTESTED
    gap: array[int]  # 1 if some possible answer has no branch; saved trees fix this name
    child_start: array[int]
    high: array[float]  # under a number: the upper end of the node's interval
    value_start: array[int]
    value: array[int]  # under a choice: the indexes of the values that lead to the node
    count_start: array[int]
    count_outcome: array[int]
    count_cases: array[float]
    # The same cases, parted among the outcomes as new ones are expected to be. These give shares.
    expected_start: array[int]
    expected_outcome: array[int]
    expected_cases: array[float]


TYPECODES = dict.fromkeys(Arrays._fields, "i") | {
    "doubt": "B",
    "gap": "B",
    "high": "d",
    "count_cases": "d",
    "expected_cases": "d",
}


class Prediction(NamedTuple):
    """What a node says if the consultation ends there."""

    outcome: int  # an index into the tree's outcomes
    doubt: int  # CLEAR, UNDECIDED or CONTESTED


class Decision(NamedTuple):
    """As `Prediction`, but the same with or without a runner-up."""

    outcome: int
    is_decided: bool


@cache  # A million nodes then share a few objects.
def _decision(outcome: int, doubt: int) -> Decision:
    return Decision(outcome, doubt != UNDECIDED)


class Below(NamedTuple):
    """For each node, a summary of the tree from there down."""

    attributes: list[int]  # a bit for each attribute that is asked
    prediction: list[Prediction | None]  # the one that every way ends in, if they all agree
    decision: list[Decision | None]  # likewise
    height: list[int]
    leaves: list[int]


class StandIns(Mapping[str, "LearnedTree"]):
    """By attribute, the tree that takes over where that is not known. Each is made on demand."""

    def __init__(self, names: Collection[str], make: Callable[[str], LearnedTree | None]) -> None:
        self._names, self._make = names, cache(make)

    def __getitem__(self, name: str) -> LearnedTree:
        if name not in self._names or (tree := self._make(name)) is None:
            raise KeyError(name)
        return tree

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._names if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


@dataclass(frozen=True, kw_only=True, repr=False)
class LearnedTree(Tree):
    """In an imported tree, the counts only say that branches weigh the same."""

    arrays: Arrays
    stand_ins: Mapping[str, LearnedTree] = field(default_factory=dict)  # They may have their own.

    def with_stand_ins(self) -> list[LearnedTree]:
        """Return this tree, and every tree that can take over from it, however indirectly."""
        trees = [self]
        for tree in trees:
            trees += tree.stand_ins.values()
        return trees

    @cached_property
    def asked_instead(self) -> tuple[Attribute, ...]:
        """The attributes that only stand-ins ask."""
        names = {each.name for tree in self.with_stand_ins() for each in tree.asked}
        names -= {each.name for each in self.asked}
        return tuple(each for each in self.attributes if each.name in names)

    @property
    def attributes_to_publish(self) -> tuple[Attribute, ...]:
        """Cells may be private, so a column that is never asked keeps only its name."""
        asked = {each.column for each in (*self.asked, *self.asked_instead)}
        shared, ticks = [], Counter[str]()
        for each in self.attributes:
            if each.column in asked:
                shared.append(each.with_rounded_span())
            else:  # A tick's name is a cell's text, so it is numbered. Nodes need its place kept.
                ticks[each.column] += 1
                number = f" #{ticks[each.column]}" if ticks[each.column] > 1 else ""
                shared.append(Attribute(each.column + number))
        return tuple(shared)

    @cached_property
    def root(self) -> LearnedNode:
        return LearnedNode(self, 0, None)

    @cached_property
    def has_evidence(self) -> bool:
        """Format version 1 holds rules as learned trees too, with counts that mean nothing."""
        is_rules = any(each.is_open and not each.others_are_declared for each in self.attributes)
        return self.cases is not None and not is_rules and not self.lessons

    @cached_property
    def agreeing(self) -> dict[str, float]:
        """Each outcome's cases at the leaves that conclude it."""
        arrays, cases = self.arrays, [0.0] * len(self.outcomes)
        starts, outcomes = arrays.count_start, arrays.count_outcome
        for node, (attribute, outcome) in enumerate(
            zip(arrays.attribute, arrays.conclusion, strict=True)
        ):
            if attribute == LEAF:
                cases[outcome] += arrays.count_cases[outcomes.index(outcome, starts[node])]
        return dict(zip(self.rank, cases, strict=True))

    @property
    def overruled(self) -> float:
        """The cases at leaves that conclude another outcome than theirs."""
        return self.root.weight - sum(self.agreeing.values())

    def own_rules(self, first: int, *, merged: bool, estimates: bool) -> Iterator[Rule]:
        for number, (path, nodes) in enumerate(_paths(self.root, merged, estimates), first):
            leaf, cases = nodes[0], self.cases and sum(node.weight for node in nodes)
            support = support_of(nodes)
            yield Rule(
                number, tuple(path), leaf.conclusion, cases, support, undecided=leaf.undecided
            )

    def _own_questions(self) -> Iterator[str]:
        indexes = dict.fromkeys(self.arrays.attribute)
        return (self.attributes[index].name for index in indexes if index != LEAF)

    def _own_conclusions(self) -> Iterator[str]:
        pairs = zip(self.arrays.attribute, self.arrays.conclusion, strict=True)
        indexes = {conclusion for attribute, conclusion in pairs if attribute == LEAF}
        return (self.outcomes[index].name for index in indexes)

    @cached_property
    def size(self) -> Size:
        arrays, starts = self.arrays, self.arrays.child_start
        above, depths = [0], [0]
        most, weighted = 0, 0.0
        for node, attribute in enumerate(arrays.attribute):
            if attribute == LEAF:
                continue
            asked = above[node] | 1 << attribute
            if asked != above[node]:
                most = max(most, asked.bit_count())
                weighted += sum(
                    arrays.count_cases[arrays.count_start[node] : arrays.count_start[node + 1]]
                )
            branches = starts[node + 1] - starts[node]
            above += [asked] * branches
            depths += [depths[node] + 1] * branches
        return Size(arrays.attribute.count(LEAF), depths[-1], most, weighted / self.root.weight)

    @cached_property
    def below(self) -> Below:
        arrays, starts = self.arrays, self.arrays.child_start
        nodes = len(arrays.attribute)
        asked, height, leaves = [0] * nodes, [0] * nodes, [1] * nodes
        prediction: list[Any] = list(map(cache(Prediction), arrays.conclusion, arrays.doubt))
        decision: list[Any] = list(map(_decision, arrays.conclusion, arrays.doubt))
        for node in reversed(range(nodes)):
            if (attribute := arrays.attribute[node]) == LEAF:
                continue
            children = slice(starts[node], starts[node + 1])
            bits = 1 << attribute
            for child_bits in asked[children]:
                bits |= child_bits
            for summary in (prediction, decision):
                ends = set(summary[children])
                if arrays.gap[node]:
                    ends.add(summary[node])
                summary[node] = ends.pop() if len(ends) == 1 else None
            asked[node], height[node] = bits, 1 + max(height[children])
            leaves[node] = sum(leaves[children])
        return Below(asked, prediction, decision, height, leaves)


def evidence(nodes: Sequence[LearnedNode], noun: str = "case") -> str:
    """Return "3 of 4 cases" for nodes that share a conclusion, or "" if the tree counts none."""
    if not nodes[0].tree.has_evidence:
        return ""
    agreeing = sum(node.counts.get(nodes[0].conclusion, 0.0) for node in nodes)
    return part_of(agreeing, sum(node.weight for node in nodes), noun)


@lru_cache(maxsize=10_000)  # A large tree has many leaves with the same few cases.
def part_of(part: float, whole: float, noun: str) -> str:
    """Write "3 of 4 cases". A case with a missing value is shared among branches, hence "about"."""
    if whole < 1 or round(part, 6) % 1 == round(whole, 6) % 1 == 0:
        return f"{amount(part)} of {counted(whole, noun)}"
    if round(part) == round(whole) and whole - part < 0.05 * whole:
        return f"{round(part):,} of {counted(round(whole), noun)}"
    if round(part) in (0, round(whole)):
        return f"{part:.1f} of {whole:.1f} {noun}s"
    return f"about {round(part):,} of {counted(round(whole), noun)}"


def support_of(nodes: Sequence[LearnedNode]) -> str:
    """Say what backs some leaves that share a prediction, or a fork's estimate."""
    remarks = [
        "an estimate" if nodes[0].attribute else evidence(nodes),
        "undecided" if nodes[0].undecided else "",
    ]
    return ", ".join(filter(None, remarks))


@final
class LearnedNode(Node):
    __slots__ = ("_children", "_counts", "_forks", "_routes", "_weight")

    tree: LearnedTree
    parent: LearnedNode | None

    def __init__(self, tree: LearnedTree, index: int, parent: LearnedNode | None) -> None:
        asked = tree.arrays.attribute[index]
        self.tree, self.index, self.parent = tree, index, parent
        self.depth = parent.depth + 1 if parent else 0
        self.attribute = None if asked == LEAF else tree.attributes[asked]
        self._children: tuple[LearnedNode, ...] | None = None
        self._counts: dict[str, float] | None = None
        self._weight = 0.0
        self._forks: dict[str, list[LearnedNode]] = {}
        self._routes: dict[str, LearnedNode] | None = None

    @property
    def children(self) -> tuple[LearnedNode, ...]:
        if self._children is None:
            starts = self.tree.arrays.child_start
            indexes = range(starts[self.index], starts[self.index + 1])
            self._children = tuple([LearnedNode(self.tree, index, self) for index in indexes])
        return self._children

    @property
    def counts(self) -> dict[str, float]:
        """The cases of each outcome that came this way."""
        if self._counts is None:
            arrays, outcomes = self.tree.arrays, self.tree.outcomes
            mine = range(arrays.count_start[self.index], arrays.count_start[self.index + 1])
            self._counts = {
                outcomes[arrays.count_outcome[i]].name: arrays.count_cases[i] for i in mine
            }
        return self._counts

    @property
    def expected(self) -> dict[str, float]:
        """As `counts`, but allowing for the tree's errors on cases that it has not seen."""
        arrays, outcomes = self.tree.arrays, self.tree.outcomes
        mine = range(arrays.expected_start[self.index], arrays.expected_start[self.index + 1])
        return {outcomes[arrays.expected_outcome[i]].name: arrays.expected_cases[i] for i in mine}

    @property
    def weight(self) -> float:
        if not self._weight:
            self._weight = sum(self.counts.values())
        return self._weight

    @property
    def conclusion(self) -> str:
        return self.tree.outcomes[self.tree.arrays.conclusion[self.index]].name

    @property
    def undecided(self) -> bool:
        return self.tree.arrays.doubt[self.index] == UNDECIDED

    @property
    def support(self) -> str:
        return support_of([self])

    @property
    def prediction(self) -> Prediction:
        arrays = self.tree.arrays
        return Prediction(arrays.conclusion[self.index], arrays.doubt[self.index])

    @property
    def decision(self) -> Decision:
        return _decision(*self.prediction)

    @property
    def lacks_branch(self) -> bool:
        """Whether a value can come here that no case had, and that therefore has no branch."""
        return bool(self.tree.arrays.gap[self.index])

    @property
    def leaves(self) -> int:
        return self.tree.below.leaves[self.index]

    @property
    def condition(self) -> Condition:
        assert self.parent and self.parent.attribute
        attribute, arrays, index = self.parent.attribute, self.tree.arrays, self.index
        if attribute.is_number:
            is_first = index == arrays.child_start[self.parent.index]
            low = -math.inf if is_first else arrays.high[index - 1]
            return Interval(low, arrays.high[index])
        codes = arrays.value[arrays.value_start[index] : arrays.value_start[index + 1]]
        return OneOf(tuple([attribute.values[code] for code in codes]))

    def branch(self, value: str | float) -> LearnedNode | None:
        """Return the child that a value leads to, or None if it has no branch."""
        if not isinstance(value, str):
            first, end = self.tree.arrays.child_start[self.index : self.index + 2]
            return self.children[bisect_right(self.tree.arrays.high, value, first, end - 1) - first]
        if self._routes is None:
            self._routes = {}
            for child in self.children:
                if isinstance(condition := child.condition, OneOf):
                    self._routes.update(dict.fromkeys(condition.values, child))
        return self._routes.get(value)

    def forks_on(self, name: str) -> list[LearnedNode]:
        """Return the forks from here down that ask an attribute."""
        if name not in self._forks:
            bit, below = 1 << self.tree.position[name], self.tree.below.attributes
            nodes = [self] if below[self.index] & bit else []
            for node in nodes:
                nodes += [child for child in node.children if below[child.index] & bit]
            self._forks[name] = [n for n in nodes if n.attribute and n.attribute.name == name]
        return self._forks[name]

    def conditions_without_branch(self) -> dict[str, Condition]:
        """Return what holds for the answers that have no branch at this fork."""
        assert self.attribute
        return self.conditions() | {self.attribute.name: self.values_without_branch()}

    def values_without_branch(self) -> OneOf:
        """Return the values that can come to this fork and have no branch."""
        assert self.attribute
        possible = self.conditions().get(self.attribute.name)
        values = possible.values if isinstance(possible, OneOf) else self.attribute.values
        return OneOf(tuple(value for value in values if self.branch(value) is None))


def rule_number(leaf: LearnedNode) -> int:
    """Return the number that `list_rules` gives a leaf, if nothing was taught."""
    before = (
        sibling.leaves
        for node in leaf.path()
        for sibling in (node.parent.children if node.parent else ())
        if sibling.index < node.index
    )
    return 1 + sum(before)


def _paths(
    root: LearnedNode, merged: bool, estimates: bool
) -> Iterator[tuple[Iterable[Clause], Sequence[LearnedNode]]]:
    """Yield the clauses on the way to each leaf, with one clause for each attribute."""
    stack: list[tuple[Sequence[LearnedNode], dict[str, Clause]]] = [([root], {})]
    while stack:
        nodes, clauses = stack.pop()
        node, attribute = nodes[0], nodes[0].attribute
        if attribute is None:
            yield clauses.values(), nodes
            continue
        groups = _alike(node) if merged else [[child] for child in node.children]
        conditions = [either(n.condition for n in g) if merged else g[0].condition for g in groups]
        if estimates and node.lacks_branch:
            # `values_without_branch` would work out the whole way here again.
            others = attribute.other_than(either(conditions))
            yield _with(clauses, attribute, others).values(), nodes
        for group, condition in zip(reversed(groups), reversed(conditions), strict=True):
            stack.append((group, _with(clauses, attribute, condition)))


def _with(clauses: dict[str, Clause], attribute: Attribute, new: Condition) -> dict[str, Clause]:
    if earlier := clauses.get(attribute.name):
        new = both(earlier.condition, new)
    return {**clauses, attribute.name: Clause(attribute, new)}


def _alike(fork: LearnedNode) -> list[list[LearnedNode]]:
    """Group a fork's leaves by prediction. Intervals must also be neighbours."""
    groups: dict[Hashable, list[LearnedNode]] = {}
    run, previous = 0, None
    for child in fork.children:
        key = child.index if child.attribute else child.prediction
        if fork.attribute and fork.attribute.is_number and key != previous:
            run += 1
        groups.setdefault((run, key), []).append(child)
        previous = key
    return list(groups.values())
