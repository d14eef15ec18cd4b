"""Consults linked tables. Each part has a consultation of its own, with the same answers.

An inner table's result is an answer to the outer table: a value, several values while it is
undecided, or a range for an unfinished sum. It asks only while that could change the outer result.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from knowledge.answering.answers import Answer, Answers, Mixture, Range, either_of
from knowledge.consultation import Consultation, Proposal, nearest_first
from knowledge.corrected import consultation_of_table
from knowledge.linked.links import LinkedParts, reachable, value_of, values_of
from knowledge.model.attributes import Attribute
from knowledge.model.tree import Details, Row
from knowledge.values.conditions import Condition

Way = tuple[str, dict[str, Condition]]  # an outcome, and conditions that should lead to it


class Asker(NamedTuple):
    tables: list[int]  # Each needs the next or goes to it, and the last one asks.
    name: str  # of the attribute that it asks


class LinkedConsultation(Consultation):
    tree: LinkedParts

    def __init__(self, tree: LinkedParts, answers: Answers) -> None:
        super().__init__(tree, answers)
        self._parts: dict[int, Consultation] = {}
        self._askers: dict[int, Asker | None] = {}
        self._ways: dict[int, list[Way]] = {}

    def part(self, index: int) -> Consultation:
        """Return one table's consultation, with its derived values as they stand."""
        if index not in self._parts:
            tree = self.tree.parts[index]
            answers = {name: each for name, each in self.answers.items() if name in tree.position}
            for name, inner in self.worked_out(index).items():
                answers[name] = self._value(tree.attribute(name), inner)
            self._parts[index] = consultation_of_table(tree, answers)
        return self._parts[index]

    def worked_out(self, index: int) -> dict[str, int]:
        """Return a table's derived attributes, but for those that were given by name."""
        uses = self.tree.links[index].uses
        return {name: inner for name, inner in uses.items() if self.answers.get(name) is None}

    def route(self, start: int = 0) -> list[int]:
        """Return a table, and those that it goes to or may yet go to."""
        return reachable(start, self._next)

    @cached_property
    def chain(self) -> list[int]:
        """The tables that the result rests on, each before those that it uses or goes to."""

        def following(index: int) -> list[int]:
            inner = self.worked_out(index)
            used = [inner[name] for name in inner if name in self.part(index).asked]
            return used + self._next(index)

        return sorted(reachable(0, following))

    @cached_property
    def question(self) -> Attribute | None:
        asker = self.asker()
        return self.tree.attribute(asker.name) if asker else None

    def asker(self, index: int = 0) -> Asker | None:
        """Return what a table asks next, or else the first that asks of those that it goes to."""
        if index not in self._askers:
            later = filter(None, map(self.asker, self._next(index)))
            found = self._own_asker(index) or next(later, None)
            self._askers[index] = Asker([index, *found.tables], found.name) if found else None
        return self._askers[index]

    def _own_asker(self, index: int) -> Asker | None:
        """Go by the author's order: work a value out where it would otherwise be asked."""
        own, inner = self.part(index), self.worked_out(index)
        waiting = [name for name in inner if name in own.unsettled and self.asker(inner[name])]
        if waiting:
            answers = {name: each for name, each in own.answers.items() if name not in waiting}
            usual = own.with_answers(answers).question
            if usual and usual.name in waiting:
                return self.asker(inner[usual.name])
            if own.question is None:
                return self.asker(inner[waiting[0]])
        return Asker([], own.question.name) if own.question else None

    @property
    def questions_left(self) -> int:
        """It is a bound: each table on the longest way is taken to ask all its questions."""
        if not self.question:
            return 0
        most: dict[int, int] = {}
        for index in sorted(self.route(), reverse=True):
            attributes = [*self.tree.parts[index].asked]
            for inner in self.worked_out(index).values():
                attributes += self.tree.needed(inner)
            later = max((most[each] for each in self._next(index)), default=0)
            most[index] = self._count_unasked(attributes) + later
        return min(most[0], self._count_unasked(self.tree.asked))

    def _count_unasked(self, attributes: Iterable[Attribute]) -> int:
        names = {each.name for each in attributes}
        return len(names.difference(self.answers, self.tree.derived))

    @cached_property
    def endings(self) -> dict[str, list[int]]:
        """Each outcome that is possible, with the tables that may conclude it."""
        found: dict[str, list[int]] = {}
        for index in self.route():
            for outcome in self._open(index):
                if outcome not in self.tree.links[index].goes:
                    found.setdefault(outcome, []).append(index)
        return found

    @cached_property
    def possible(self) -> tuple[str, ...]:
        """The most important first."""
        importance = {each.name: each.importance for each in self.tree.outcomes}
        return tuple(sorted(self.endings, key=lambda name: -importance.get(name, 1.0)))

    @cached_property
    def conclusion(self) -> str | None:
        """The leader of the table that the leaders go to."""
        index = 0
        while (outcome := self.part(index).conclusion) in self.tree.links[index].goes:
            index = self.tree.links[index].goes[str(outcome)]
        return outcome

    @cached_property
    def decided(self) -> bool:
        return len({*self._outcomes(0)}) == 1 and len(self.possible) == 1

    @property
    def shares(self) -> Mapping[str, float]:
        """It is no surer than all the tables that were learned from cases, taken together."""
        if not (self.conclusion and self.decided):
            return {}
        parts = (self.part(index) for index in self.chain)
        sure = (each.shares.get(each.conclusion or "", 1.0) for each in parts if each.decided)
        return {self.conclusion: math.prod(sure)}

    @property
    def last(self) -> list[Consultation]:
        """The consultations of the tables that may give the conclusion."""
        return [self.part(index) for index in dict.fromkeys(chain(*self.endings.values()))]

    @property
    def rows(self) -> list[Row]:
        return [row for each in self.last for row in each.rows]

    @property
    def hits(self) -> list[Row] | None:
        """They are the last table's, once the way to it is sure."""
        if self.decided:
            return self.last[0].hits
        *before, last = map(self.part, self.route())
        return last.hits if all(each.decided for each in before) else None

    @property
    def may_be_uncovered(self) -> bool:
        return any(self.part(index).may_be_uncovered for index in self.route())

    def details_of(self, outcome: str) -> Details:
        """A row that says "go to" may have details too. A later table's take their place."""
        found: dict[int, Details] = {}
        for index in sorted(self.route(), reverse=True):
            own, goes = self.part(index), self.tree.links[index].goes
            ways: list[Details] = []
            for name in self._open(index):
                if goes.get(name) in found:
                    ways.append({**own.details_of(name), **found[goes[name]]})
                elif name == outcome or (own.decided and own.gives(outcome)):
                    ways.append(own.details_of(outcome))
            if ways:
                found[index] = _any_of(ways)
        return found.get(0, {})

    def advice_for(self, outcome: str) -> str:
        if outcome in self.endings:
            return self.part(self.endings[outcome][0]).advice_for(outcome)
        return super().advice_for(outcome)

    @property
    def unsettled(self) -> set[str]:
        return self._unsettled(0, set())

    def _unsettled(self, start: int, seen: set[int]) -> set[str]:
        names = set[str]()
        for index in {*self.route(start)} - seen:
            seen.add(index)
            inner = self.worked_out(index)
            for name in self.part(index).unsettled:
                names |= self._unsettled(inner[name], seen) if name in inner else {name}
        return names

    @property
    def state(self) -> Hashable:
        return tuple(self.part(index).state for index in range(len(self.tree.parts)))

    def tests_of(self, name: str) -> Iterator[Condition]:
        asking = (i for i, part in enumerate(self.tree.parts) if name in part.position)
        return (test for index in asking for test in self.part(index).tests_of(name))

    def proposals(self) -> Iterator[Proposal]:
        """Tables that share an attribute may pull it different ways, so each way is checked."""
        ways = nearest_first(self.proposal(*way) for way in self._ways_of(0))
        yield from self.confirmed(ways, {self.conclusion if self.decided else None})

    def _ways_of(self, index: int) -> list[Way]:
        """Return a table's ways to each outcome, in terms of what is asked, the nearest first."""
        if index not in self._ways:
            own, goes = self.part(index), self.tree.links[index].goes
            ways: list[Way] = [(own.conclusion, {})] if own.conclusion and own.decided else []
            ways += [(each.outcome, self._undone(index, each)) for each in own.proposals()]
            self._ways[index] = []
            for outcome, conditions in ways:
                onward = dict(self._ways_of(goes[outcome])) if outcome in goes else {outcome: {}}
                self._ways[index] += [(last, conditions | onward[last]) for last in onward]
        return self._ways[index]

    def _undone(self, index: int, proposal: Proposal) -> dict[str, Condition]:
        """Put the answers that give a derived value in the place of that value."""
        conditions, inner = dict[str, Condition](), self.worked_out(index)
        for attribute, condition in (*proposal.changes, *proposal.provided):
            if attribute.name not in inner:
                conditions[attribute.name] = condition
                continue
            for outcome, its_own in self._ways_of(inner[attribute.name]):
                if (value := value_of(attribute, outcome)) is not None and condition.holds(value):
                    conditions |= its_own
                    break
        return conditions

    def _next(self, index: int) -> list[int]:
        goes = self.tree.links[index].goes
        return [goes[name] for name in self._open(index) if name in goes] if goes else []

    def _open(self, index: int) -> tuple[str, ...]:
        """A learned tree that has decided still gives shares to other outcomes. They are shut."""
        own = self.part(index)
        return (own.conclusion,) if own.conclusion and own.decided else own.possible

    def _outcomes(self, start: int) -> list[str | float | Range]:
        """Return all that a table may end with, or nothing if it may end with no conclusion."""
        found: list[str | float | Range] = []
        for index in self.route(start):
            if (answer := self.part(index).as_answer) is None:
                return []
            own = [each for each, _ in answer.shares] if isinstance(answer, Mixture) else [answer]
            found += [each for each in own if each not in self.tree.links[index].goes]
        return found

    def _value(self, attribute: Attribute, inner: int) -> Answer:
        """Return what an inner table may end with, as an answer to the attribute."""
        outcomes = self._outcomes(inner)
        single = [each for each in outcomes if not isinstance(each, Range)]
        if len(single) < len(outcomes):  # A range cannot be mixed with anything else.
            return outcomes[0] if len(outcomes) == 1 else None
        values = values_of(attribute, single)
        return either_of(values) if values else None

    def _facts_that_matter(self) -> list[str]:
        asked = (name for index in self.chain for name in self.part(index).asked)
        return [name for name in asked if name in self.answers]


def _any_of(ways: list[Details]) -> Details:
    """Return the texts that each detail has on any of some ways. One that lacks it gives ""."""
    found = {}
    for name in dict.fromkeys(chain(*ways)):
        texts = [text for way in ways for text in way.get(name, ("",))]
        found[name] = tuple(dict.fromkeys(texts))
    return found
