"""Follows answers down a tree. An answer gives each branch a weight."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from knowledge.answering.answers import Answers
from knowledge.learned.tree import Decision, LearnedNode, Prediction
from knowledge.values.conditions import Condition


class Place(NamedTuple):
    """A node that the answers lead to, and how likely that is. All the weights add up to 1.

    It is a leaf, a fork that waits for its answer, or a fork with no branch for its answer.
    """

    node: LearnedNode
    weight: float
    answers: Answers  # Of an answer such as `young or pre`, only the part that leads here is kept.
    is_estimate: bool = False  # The answer has no branch, so the fork's own cases conclude.

    @property
    def is_waiting(self) -> bool:
        return self.node.attribute is not None and not self.is_estimate

    @property
    def asks(self) -> str:
        """The name of its fork's attribute."""
        assert self.node.attribute
        return self.node.attribute.name

    @property
    def prediction(self) -> Prediction | None:
        """The one that every way from here ends in, if they all agree."""
        node = self.node
        return node.prediction if self.is_estimate else node.tree.below.prediction[node.index]

    @property
    def decision(self) -> Decision | None:
        """The one that every way from here ends in, if they all agree."""
        node = self.node
        return node.decision if self.is_estimate else node.tree.below.decision[node.index]

    def conditions(self) -> dict[str, Condition]:
        return self.node.conditions_without_branch() if self.is_estimate else self.node.conditions()


def follow(start: Place, waits: Callable[[LearnedNode, str], bool]) -> Iterator[Place]:
    """Yield the places below `start`, from left to right.

    `waits` is given each fork that has no definite answer, and its attribute's name. Unless it
    says to wait there, an absent answer is taken as "don't know".
    """
    stack = [(start.node, start.weight, start.answers)]
    while stack:
        node, weight, answers = stack.pop()
        if node.attribute is None:
            yield Place(node, weight, answers)
            continue
        name = node.attribute.name
        answer = answers.get(name)
        if isinstance(answer, (str, float)):
            if child := node.branch(answer):
                stack.append((child, weight, answers))
            else:
                yield Place(node, weight, answers, is_estimate=True)
        elif waits(node, name):
            yield Place(node, weight, answers)
        elif answer is None:
            scale = weight / node.weight
            stack += [(child, scale * child.weight, answers) for child in reversed(node.children)]
            if node.lacks_branch:  # No case went there, yet the unknown answer might.
                yield Place(node, 0.0, answers, is_estimate=True)
        else:
            left = 1.0
            for child in reversed(node.children):
                part = answer.within(child.condition)
                if share := part.mass / answer.mass:
                    stack.append((child, weight * share, {**answers, name: part}))
                    left -= share
            if left > 1e-9:
                yield Place(node, weight * left, answers, is_estimate=True)


def reached(places: Iterable[Place]) -> list[LearnedNode]:
    """Return every node on the way to the places, in breadth-first order."""
    nodes: dict[int, LearnedNode] = {}
    for place in places:
        node: LearnedNode | None = place.node
        while node and node.index not in nodes:
            nodes[node.index] = node
            node = node.parent
    return [nodes[index] for index in sorted(nodes)]


def cases_by_outcome(places: Iterable[Place]) -> Counter[str]:
    """Count the table's cases at the places that have any weight."""
    counts: Counter[str] = Counter()
    for place in places:
        counts.update(place.node.counts if place.weight else {})
    return counts


def mix(places_by_tree: list[list[Place]]) -> dict[str, float]:
    """Return each outcome's part of the places' weight. Every tree counts the same."""
    shares: dict[str, float] = {}
    for place in chain(*places_by_tree):
        if place.weight:
            scale = place.weight / place.node.weight / len(places_by_tree)
            for outcome, count in place.node.expected.items():
                shares[outcome] = shares.get(outcome, 0.0) + count * scale
    return shares
