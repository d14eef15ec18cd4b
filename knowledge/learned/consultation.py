"""A consultation of a learned tree.

After "don't know" a stand-in takes over: a tree that was grown without that attribute. Where there
is none, every branch is followed, weighted by its cases, and every question on them is asked.
A stand-in may ignore earlier answers, so the shares are the mean of all the trees that were used.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from heapq import merge
from itertools import chain
from typing import NamedTuple, TypeVar

from knowledge.answering.answers import Answer
from knowledge.consultation import Consultation, Proposal, nearness
from knowledge.learned.explanation import best_to_settle, ways_down
from knowledge.learned.routing import Place, follow, mix, reached
from knowledge.learned.tree import Decision, LearnedNode, LearnedTree
from knowledge.model.attributes import Attribute
from knowledge.values.conditions import Condition

Item = TypeVar("Item")


class TreesUsed(NamedTuple):
    """The trees that the answers have led through."""

    trees: list[LearnedTree]  # the consultation's own, and then each stand-in that took over
    without: list[str]  # the attribute that each stand-in took over for
    needs_no_stand_in: bool  # One could take over, but every open way has the same decision.


class LearnedConsultation(Consultation):
    tree: LearnedTree

    @cached_property
    def trees_used(self) -> TreesUsed:
        """Only the answers on the way count, so facts given ahead never lead to another tree."""
        trees, without, on_the_way = [self.tree], list[str](), dict[str, Answer]()
        while None in self.answers.values():
            places = self._until_unknown(trees[-1])
            unknowns = (
                place for place in places if place.is_waiting and place.asks in self.answers
            )
            unknown = max(unknowns, key=lambda place: place.weight, default=None)
            if unknown is None or unknown.asks not in trees[-1].stand_ins:
                break
            names = (node.attribute.name for node in reached(places) if node.attribute)
            on_the_way |= {name: self.answers.get(name) for name in names}
            if self.with_answers(on_the_way)._decision_in(trees[-1]):
                return TreesUsed(trees, without, needs_no_stand_in=True)
            trees.append(trees[-1].stand_ins[unknown.asks])
            without.append(unknown.asks)
        return TreesUsed(trees, without, needs_no_stand_in=False)

    @cached_property
    def is_disputed(self) -> bool:
        """Whether the stand-in's outcome leads, though an earlier tree cannot conclude it."""
        if self._decision is None or self._decision.outcome != self.tree.rank[self.conclusion]:
            return False
        possible = ({end.node.conclusion for end in ends} for ends in self._earlier_endings)
        return any(self.conclusion not in each for each in possible)

    @property
    def without(self) -> tuple[str, ...]:
        return tuple(self.trees_used.without)

    @property
    def asks_on_several_branches(self) -> bool:
        return len(self.places) > 1 and self.question is not None

    @property
    def in_force(self) -> LearnedTree:
        return self.trees_used.trees[-1]

    @cached_property
    def question(self) -> Attribute | None:
        """The unanswered attribute that most cases reach.

        While the answers lead one way, it is asked only if it can change the prediction. Where they
        lead several ways, all are asked, and first those that can change it on their own way.
        """
        if self.trees_used.needs_no_stand_in:
            return None
        demand: dict[str, tuple[float, float]] = {}
        for place in self._waiting:
            matters = _common(ending.prediction for ending in self.beyond(place)) is None
            if matters or len(self.places) > 1:
                mattering, total = demand.get(place.asks, (0.0, 0.0))
                demand[place.asks] = (mattering + place.weight * matters, total + place.weight)
        name = max(demand, key=lambda name: [round(n, 9) for n in demand[name]], default=None)
        return None if name is None else self.tree.attribute(name)

    @cached_property
    def shares(self) -> dict[str, float]:
        """Each possible outcome's share, the leading one first."""
        shares = mix([*self._earlier_endings, self.endings])
        outcomes, rank = self.tree.outcomes, self.tree.rank

        def standing(name: str) -> tuple[float, int]:
            return -round(shares[name] * outcomes[rank[name]].importance, 9), rank[name]

        return {name: shares[name] for name in sorted(shares, key=standing)}

    @property
    def conclusion(self) -> str:
        if self._decision and not self.without:
            return self.tree.outcomes[self._decision.outcome].name
        return next(iter(self.shares))

    @cached_property
    def decided(self) -> bool:
        """Every way that is still open must decide on the same outcome, and it must lead."""
        firm = Decision(self.tree.rank[self.conclusion], is_decided=True)
        return self._decision == firm and not self.is_disputed

    @property
    def is_estimate(self) -> bool:
        return any(place.is_estimate and place.weight for place in self.places)

    @property
    def state(self) -> Hashable:
        """Where the answers have led, and the branches that they will take at later forks."""
        ways = ((p.node.index, p.is_estimate, *self._later_branches(p)) for p in self.places)
        return (*self.without, *ways)

    def tests_of(self, name: str) -> list[Condition]:
        forks = (fork for place in self._waiting for fork in place.node.forks_on(name))
        return [child.condition for fork in forks for child in fork.children]

    def proposals(self) -> Iterator[Proposal]:
        trees = self.trees_used.trees
        wanted = {name for tree in trees for name in tree.concluded}
        wanted -= set() if self.question else {self.conclusion}
        ways = [self._ways_in(tree, wanted) for tree in reversed(trees)]
        # While questions are left, the ways that need no unknown answer are of more use.
        for found in chain(*ways) if self.question else merge(*ways, key=nearness):
            # A changed answer may lead to another tree than the one that proposed it.
            if found.outcome in wanted and (
                len(trees) == 1 or self.with_answers(found.answers).conclusion == found.outcome
            ):
                wanted.remove(found.outcome)
                yield found

    def best_to_settle(self) -> Attribute | None:
        """Return the unknown attribute whose branches disagree most, if any do."""
        names = [*self.without, best_to_settle(self.endings, self.answers)]
        return None if names[0] is None else self.tree.attribute(names[0])

    @property
    def questions_left(self) -> int:
        if self.question is None:
            return 0
        tree, attributes, heights = self.in_force, 0, 0
        for place in self._waiting:
            attributes |= tree.below.attributes[place.node.index]
            heights += tree.below.height[place.node.index]
        if len(self.places) == 1:
            heights = min(heights, tree.size.most_questions - len(place.node.conditions()))
        return min(heights, (attributes & ~self._bits(self.answers)).bit_count())

    @cached_property
    def places(self) -> list[Place]:
        """Where the answers lead, as far as the questions that are still open."""
        start = Place(self.in_force.root, 1.0, self.answers)
        return list(follow(start, lambda _, name: name not in self.answers))

    @cached_property
    def endings(self) -> list[Place]:
        """As `places`, but looking past the open questions, since answers given always apply."""
        ended = [place for place in self.places if not place.is_waiting]
        return ended + [ending for place in self._waiting for ending in self.beyond(place)]

    def beyond(self, place: Place) -> Iterator[Place]:
        """Follow every branch from a place, for as far as some answer still tells them apart."""
        below, known = place.node.tree.below.attributes, self._known
        return follow(place, lambda node, _: not below[node.index] & known)

    def _until_unknown(self, tree: LearnedTree) -> list[Place]:
        start = Place(tree.root, 1.0, self.answers)
        return list(follow(start, lambda _, name: self.answers.get(name) is None))

    def _decision_in(self, tree: LearnedTree) -> Decision | None:
        """Return the decision that every open way through a tree ends in, if they all agree."""
        endings = self.beyond(Place(tree.root, 1.0, self.answers))
        return _common(ending.decision for ending in endings)

    def _ways_in(self, tree: LearnedTree, wanted: set[str]) -> Iterator[Proposal]:
        for node in ways_down(tree, self.answers, wanted):
            conditions = node.conditions_without_branch() if node.attribute else node.conditions()
            if found := self.proposal(node.conclusion, conditions):
                yield found

    def _later_branches(self, place: Place) -> Iterator[LearnedNode | None]:
        for name, answer in self.answers.items() if place.is_waiting else ():
            if isinstance(answer, str | float):
                yield from (fork.branch(answer) for fork in place.node.forks_on(name))

    @cached_property
    def _waiting(self) -> list[Place]:
        return [place for place in self.places if place.is_waiting]

    @cached_property
    def _known(self) -> int:
        return self._bits(name for name, answer in self.answers.items() if answer is not None)

    @cached_property
    def _decision(self) -> Decision | None:
        return _common(ending.decision for ending in self.endings)

    @cached_property
    def _earlier_endings(self) -> list[list[Place]]:
        """For each tree before the one in force, where all that is known leads."""
        starts = (Place(tree.root, 1.0, self.answers) for tree in self.trees_used.trees[:-1])
        return [list(follow(start, lambda *_: False)) for start in starts]

    def _plainly_asked(self) -> list[str]:
        """Return the first questions, up to one that earlier answers may have made needless."""
        below, position = self.tree.below, self.tree.position
        asked: list[str] = []
        known = 0
        node: LearnedNode | None = self.tree.root
        while node and node.attribute:
            name = node.attribute.name
            answer = self.answers.get(name)
            if not isinstance(answer, (str, float)):
                break
            if not known >> position[name] & 1:
                if below.attributes[node.index] & known or below.prediction[node.index]:
                    break
                asked.append(name)
                known |= 1 << position[name]
            node = node.branch(answer)
        return asked

    def _facts_that_matter(self) -> list[str]:
        forks = reached(self.places if self.question else self.endings)
        names = (node.attribute.name for node in forks if node.attribute)
        return [*self.without, *(name for name in names if name in self.answers)]

    def _bits(self, names: Iterable[str]) -> int:
        position = self.tree.position
        return sum(1 << position[name] for name in names)


def _common(items: Iterable[Item | None]) -> Item | None:
    """Return the first item if all are equal, or else None. It reads no further than it must."""
    others = iter(items)
    first = next(others)
    return first if first is not None and all(other == first for other in others) else None
