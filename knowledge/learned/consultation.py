"""A consultation of a learned tree.

After "don't know" a stand-in takes over: a tree that was grown without that attribute. Where there
is none, every branch is followed, weighted by its cases.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from heapq import merge
from itertools import chain
from typing import NamedTuple

from knowledge.answering.answers import Answer
from knowledge.consultation import Consultation, Proposal, nearness
from knowledge.learned.explanation import best_to_settle, ways_down
from knowledge.learned.routing import Stop, follow, mix, reached
from knowledge.learned.tree import (
    MIXED,
    LearnedNode,
    LearnedTree,
    decides_on,
    is_decided,
    leading_outcome,
)
from knowledge.model.attributes import Attribute
from knowledge.values.conditions import Condition


class Course(NamedTuple):
    """Which tree the answers have led to."""

    trees: list[LearnedTree]  # the consultation's own, and then each stand-in that took over
    without: list[str]  # the attribute that each stand-in took over for
    needs_no_stand_in: bool  # One could take over, but every open way says the same.


class LearnedConsultation(Consultation):
    tree: LearnedTree

    @cached_property
    def course(self) -> Course:
        """Only the answers on the way count, so facts given ahead never lead to another tree."""
        trees, without, on_the_way = [self.tree], list[str](), dict[str, Answer]()
        while None in self.answers.values():
            stops = self._until_unknown(trees[-1])
            halted = (stop for stop in stops if stop.is_halted and stop.asks in self.answers)
            unknown = max(halted, key=lambda stop: stop.weight, default=None)
            if unknown is None or unknown.asks not in trees[-1].stand_ins:
                break
            names = (node.attribute.name for node in reached(stops) if node.attribute)
            on_the_way |= {name: self.answers.get(name) for name in names}
            if self.with_answers(on_the_way)._gist_of(trees[-1]) != MIXED:
                return Course(trees, without, needs_no_stand_in=True)
            trees.append(trees[-1].stand_ins[unknown.asks])
            without.append(unknown.asks)
        return Course(trees, without, needs_no_stand_in=False)

    @cached_property
    def is_disputed(self) -> bool:
        """Whether a tree before the stand-in, told all that is known, cannot conclude the same."""

        def may_conclude_it(tree: LearnedTree) -> bool:
            ends = follow(Stop(tree.root, 1.0, self.answers), lambda *_: False)
            return any(end.node.conclusion == self.conclusion for end in ends)

        return not all(map(may_conclude_it, self.course.trees[:-1]))

    @property
    def without(self) -> tuple[str, ...]:
        return tuple(self.course.without)

    @property
    def in_force(self) -> LearnedTree:
        return self.course.trees[-1]

    @cached_property
    def question(self) -> Attribute | None:
        """The attribute that most of the weight waits for, unless no answer could matter."""
        if self.course.needs_no_stand_in or not self._waiting:
            return None
        if self._verdict != MIXED or self._leader_is_safe():
            return None
        demand: dict[str, tuple[float, float]] = {}
        for stop, verdict in self._waiting:
            unsettled, total = demand.get(stop.asks, (0.0, 0.0))
            unsettled += stop.weight if verdict == MIXED else 0.0
            demand[stop.asks] = (unsettled, total + stop.weight)
        return self.tree.attribute(
            max(demand, key=lambda name: [round(n, 9) for n in demand[name]])
        )

    @cached_property
    def shares(self) -> dict[str, float]:
        """Each possible outcome's share, the leading one first."""
        shares = mix(self.endings)
        outcomes, rank = self.tree.outcomes, self.tree.rank

        def standing(name: str) -> tuple[float, int]:
            return -round(shares[name] * outcomes[rank[name]].importance, 9), rank[name]

        return {name: shares[name] for name in sorted(shares, key=standing)}

    @property
    def conclusion(self) -> str:
        if self._verdict != MIXED:
            return self.tree.outcomes[leading_outcome(self._verdict)].name
        return next(iter(self.shares))

    @cached_property
    def decided(self) -> bool:
        """Every way that is still open must decide on the same outcome."""
        return is_decided(_common(ending.gist for ending in self.endings)) and not self.is_disputed

    @property
    def is_estimate(self) -> bool:
        return any(stop.in_gap and stop.weight for stop in self.stops)

    @property
    def state(self) -> Hashable:
        """Where the answers have led, and which way they will go where they are tested again."""
        places = ((s.node.index, s.in_gap, *self._turns_to_come(s)) for s in self.stops)
        return (*self.without, *places)

    def tests_of(self, name: str) -> list[Condition]:
        forks = (fork for stop, _ in self._waiting for fork in stop.node.forks_on(name))
        return [child.condition for fork in forks for child in fork.children]

    def proposals(self) -> Iterator[Proposal]:
        trees = self.course.trees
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
        for stop, _ in self._waiting:
            attributes |= tree.below.attributes[stop.node.index]
            heights += tree.below.height[stop.node.index]
        if len(self.stops) == 1:
            heights = min(heights, tree.size.most_questions - len(stop.node.conditions()))
        return min(heights, (attributes & ~self._bits(self.answers)).bit_count())

    @cached_property
    def stops(self) -> list[Stop]:
        """Where the answers lead: to leaves, to gaps, and to forks that have no answer yet."""
        start = Stop(self.in_force.root, 1.0, self.answers)
        return list(follow(start, lambda _, name: name not in self.answers))

    @cached_property
    def endings(self) -> list[Stop]:
        """As `stops`, but looking past the open questions, since answers given always apply."""
        ended = [stop for stop in self.stops if not stop.is_halted]
        return ended + [ending for stop, _ in self._waiting for ending in self.beyond(stop)]

    def beyond(self, stop: Stop) -> Iterator[Stop]:
        """Follow every branch from a stop, for as far as some answer still tells them apart."""
        below, known = stop.node.tree.below.attributes, self._known
        return follow(stop, lambda node, _: not below[node.index] & known)

    def _until_unknown(self, tree: LearnedTree) -> list[Stop]:
        start = Stop(tree.root, 1.0, self.answers)
        return list(follow(start, lambda _, name: self.answers.get(name) is None))

    def _gist_of(self, tree: LearnedTree) -> int:
        """Return what every open way through a tree says, but for any runner-up, or MIXED."""
        return _common(ending.gist for ending in self.beyond(Stop(tree.root, 1.0, self.answers)))

    def _ways_in(self, tree: LearnedTree, wanted: set[str]) -> Iterator[Proposal]:
        for node in ways_down(tree, self.answers, wanted):
            conditions = node.gap_conditions() if node.attribute else node.conditions()
            if found := self.proposal(node.conclusion, conditions):
                yield found

    def _turns_to_come(self, stop: Stop) -> Iterator[LearnedNode | None]:
        for name, answer in self.answers.items() if stop.is_halted else ():
            if isinstance(answer, str | float):
                yield from (fork.branch(answer) for fork in stop.node.forks_on(name))

    @cached_property
    def _waiting(self) -> list[tuple[Stop, int]]:
        """Each fork that has no answer yet, with the verdict that it must end in, or MIXED."""
        halted = (stop for stop in self.stops if stop.is_halted)
        return [(stop, _common(ending.verdict for ending in self.beyond(stop))) for stop in halted]

    @cached_property
    def _known(self) -> int:
        return self._bits(name for name, answer in self.answers.items() if answer is not None)

    @cached_property
    def _verdict(self) -> int:
        ended = [stop.verdict for stop in self.stops if not stop.is_halted]
        return _common([*ended, *(verdict for _, verdict in self._waiting)])

    def _leader_is_safe(self) -> bool:
        """Whether the leader stays ahead even if every open question goes to one rival."""
        standings = mix(stop for stop in self.stops if not stop.is_halted)
        if not standings:
            return False
        outcomes, rank = self.tree.outcomes, self.tree.rank

        def standing(name: str) -> float:
            return standings[name] * outcomes[rank[name]].importance

        leader = max(standings, key=standing)
        secured = standing(leader)
        for stop, verdict in self._waiting:
            if not decides_on(verdict, rank[leader]):
                for rival in stop.node.counts:
                    standings[rival] = standings.get(rival, 0.0) + stop.weight
        del standings[leader]
        return secured > max(map(standing, standings), default=0) + 1e-8

    def _plainly_asked(self) -> list[str]:
        """Return the first questions for as long as it takes no search to see that they matter."""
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
                if below.attributes[node.index] & known or below.verdict[node.index] != MIXED:
                    break
                asked.append(name)
                known |= 1 << position[name]
            node = node.branch(answer)
        return asked

    def _facts_that_matter(self) -> list[str]:
        forks = reached(self.stops if self.question else self.endings)
        names = (node.attribute.name for node in forks if node.attribute)
        return [*self.without, *(name for name in names if name in self.answers)]

    def _bits(self, names: Iterable[str]) -> int:
        position = self.tree.position
        return sum(1 << position[name] for name in names)


def _common(verdicts: Iterable[int]) -> int:
    """Return the one verdict that there is, or MIXED. It reads no further than it must."""
    others = iter(verdicts)
    first = next(others)
    return first if first != MIXED and all(other == first for other in others) else MIXED
