"""Follows answers down a tree. An answer gives each branch a weight."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from knowledge.answering.answers import Answers
from knowledge.learned.tree import LearnedNode, gist_of
from knowledge.values.conditions import Condition


class Stop(NamedTuple):
    """Where a part of the weight came to rest: at a leaf, in a gap, or at a fork that halted it."""

    node: LearnedNode
    weight: float
    answers: Answers  # Doubt is narrowed to the part of it that came this way.
    in_gap: bool = False

    @property
    def is_halted(self) -> bool:
        return self.node.attribute is not None and not self.in_gap

    @property
    def asks(self) -> str:
        """The name of its fork's attribute."""
        assert self.node.attribute
        return self.node.attribute.name

    @property
    def verdict(self) -> int:
        """The verdict that this stop is sure to end in, or MIXED."""
        node = self.node
        return node.verdict if self.in_gap else node.tree.below.verdict[node.index]

    @property
    def gist(self) -> int:
        """The gist of every verdict that this stop can end in, or MIXED."""
        node = self.node
        return gist_of(node.verdict) if self.in_gap else node.tree.below.gist[node.index]

    def conditions(self) -> dict[str, Condition]:
        return self.node.gap_conditions() if self.in_gap else self.node.conditions()


def follow(start: Stop, halts: Callable[[LearnedNode, str], bool]) -> Iterator[Stop]:
    """Yield the stops below `start`, from left to right.

    `halts` is given each fork that has no definite answer, and its attribute's name. If it does
    not halt there, an absent answer is taken as "don't know".
    """
    stack = [(start.node, start.weight, start.answers)]
    while stack:
        node, weight, answers = stack.pop()
        if node.attribute is None:
            yield Stop(node, weight, answers)
            continue
        name = node.attribute.name
        answer = answers.get(name)
        if isinstance(answer, (str, float)):
            if child := node.branch(answer):
                stack.append((child, weight, answers))
            else:
                yield Stop(node, weight, answers, in_gap=True)
        elif halts(node, name):
            yield Stop(node, weight, answers)
        elif answer is None:
            scale = weight / node.weight
            stack += [(child, scale * child.weight, answers) for child in reversed(node.children)]
            if node.has_gap:  # No case went there, yet the unknown answer might.
                yield Stop(node, 0.0, answers, in_gap=True)
        else:
            left = 1.0
            for child in reversed(node.children):
                part = answer.within(child.condition)
                if share := part.mass / answer.mass:
                    stack.append((child, weight * share, {**answers, name: part}))
                    left -= share
            if left > 1e-9:
                yield Stop(node, weight * left, answers, in_gap=True)


def reached(stops: Iterable[Stop]) -> list[LearnedNode]:
    """Return every node on the way to the stops, in breadth-first order."""
    nodes: dict[int, LearnedNode] = {}
    for stop in stops:
        node: LearnedNode | None = stop.node
        while node and node.index not in nodes:
            nodes[node.index] = node
            node = node.parent
    return [nodes[index] for index in sorted(nodes)]


def mix(stops: Iterable[Stop]) -> dict[str, float]:
    """Return each outcome's part of the stops' weight."""
    shares: dict[str, float] = {}
    for stop in stops:
        if stop.weight:
            scale = stop.weight / stop.node.weight
            for outcome, count in stop.node.counts.items():
                shares[outcome] = shares.get(outcome, 0.0) + count * scale
    return shares
