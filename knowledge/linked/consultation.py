"""Consults linked tables. Each part has a consultation of its own, with the same answers.

An inner table's result is an answer to the outer table: a value, several values while it is
undecided, or a range for an unfinished sum. It asks only while that could change the outer result.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from itertools import chain

from knowledge.answering.answers import Answer, Answers, Mixture, Range, either_of
from knowledge.consultation import Consultation, Proposal, nearness
from knowledge.corrected import consultation_of_table
from knowledge.linked.links import LinkedParts, value_of, values_of
from knowledge.model.attributes import Attribute
from knowledge.model.tree import Details, Row
from knowledge.values.conditions import Condition

Way = tuple[str, dict[str, Condition]]  # an outcome, and conditions that should lead to it


class LinkedConsultation(Consultation):
    tree: LinkedParts

    def __init__(self, tree: LinkedParts, answers: Answers) -> None:
        super().__init__(tree, answers)
        self._parts: dict[int, Consultation] = {}
        self._askers: dict[int, tuple[list[int], str] | None] = {}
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
        found = [start]
        for index in found:
            found += [each for each in self._next(index) if each not in found]
        return found

    @cached_property
    def chain(self) -> list[int]:
        """The tables that the result rests on, each before those that it uses or goes to."""
        found = {0}
        for index in range(len(self.tree.parts)):
            if index in found:
                own, inner = self.part(index), self.worked_out(index)
                found |= {inner[name] for name in inner if name in own.asked}
                found |= {*self._next(index)}
        return sorted(found)

    @cached_property
    def question(self) -> Attribute | None:
        asker = self.asker()
        return self.tree.attribute(asker[1]) if asker else None

    def asker(self, index: int = 0) -> tuple[list[int], str] | None:
        """Return the tables from this one to the one that asks next, and what it asks."""
        if index not in self._askers:
            asker = self._own_asker(index) or next(
                filter(None, map(self.asker, self._next(index))), None
            )
            self._askers[index] = asker and ([index, *asker[0]], asker[1])
        return self._askers[index]

    def _own_asker(self, index: int) -> tuple[list[int], str] | None:
        """Go by the author's order: work a value out where it would otherwise be asked."""
        own, inner = self.part(index), self.worked_out(index)
        waiting = [name for name in inner if name in own.unsettled and self.asker(inner[name])]
        question = own.question
        if waiting:
            answers = {name: each for name, each in own.answers.items() if name not in waiting}
            usual = own.with_answers(answers).question
            if usual and usual.name in waiting:
                return self.asker(inner[usual.name])
            if question is None:
                return self.asker(inner[waiting[0]])
        return ([], question.name) if question else None

    @property
    def questions_left(self) -> int:
        """It is a bound: each table on the longest way is taken to ask all its questions."""
        if not self.question:
            return 0
        most: dict[int, int] = {}
        for index in sorted(self.route(), reverse=True):
            own = {each.name for each in self.tree.parts[index].asked} - self.tree.derived.keys()
            own |= {
                a.name for inner in self.worked_out(index).values() for a in self.tree.needed(inner)
            }
            most[index] = len(own - self.answers.keys()) + max(
                (most[i] for i in self._next(index)), default=0
            )
        return min(most[0], len({each.name for each in self.tree.asked} - self.answers.keys()))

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
        *before, last = map(self.part, self.route())
        if self.decided:
            return self.last[0].hits
        return last.hits if all(each.decided for each in before) else None

    @property
    def may_be_uncovered(self) -> bool:
        return any(self.part(index).may_be_uncovered for index in self.route())

    def details_of(self, outcome: str) -> Details:
        """A row that says "go to" may have details too. A later table's take their place."""
        found: dict[int, Details] = {}
        for index in sorted(self.route(), reverse=True):
            own, goes = self.part(index), self.tree.links[index].goes
            ways = [
                {**own.details_of(name), **found.get(goes.get(name, -1), {})}
                for name in self._open(index)
                if name == outcome or goes.get(name) in found
            ]
            if ways:
                names = dict.fromkeys(chain(*ways))
                texts = ((way.get(name, ("",)) for way in ways) for name in names)
                found[index] = {
                    n: tuple(dict.fromkeys(chain(*t))) for n, t in zip(names, texts, strict=True)
                }
        return found.get(0, {})

    def advice_for(self, outcome: str) -> str:
        if outcome in self.endings:
            return self.part(self.endings[outcome][0]).advice_for(outcome)
        return super().advice_for(outcome)

    @property
    def unsettled(self) -> set[str]:
        return self._unsettled(0)

    def _unsettled(self, start: int) -> set[str]:
        names = set[str]()
        for index in self.route(start):
            inner = self.worked_out(index)
            for name in self.part(index).unsettled:
                names |= self._unsettled(inner[name]) if name in inner else {name}
        return names

    @property
    def state(self) -> Hashable:
        return tuple(self.part(index).state for index in range(len(self.tree.parts)))

    def tests_of(self, name: str) -> Iterator[Condition]:
        asking = (i for i, part in enumerate(self.tree.parts) if name in part.position)
        return (test for index in asking for test in self.part(index).tests_of(name))

    def proposals(self) -> Iterator[Proposal]:
        """Tables that share an attribute may pull it different ways, so each way is checked."""
        found = (self.proposal(*way) for way in self._ways_of(0))
        done = {self.conclusion if self.decided else None}
        for way in sorted(filter(None, found), key=nearness):
            if way.outcome not in done and self.with_answers(way.answers).gives(way.outcome):
                done.add(way.outcome)
                yield way

    def _ways_of(self, index: int) -> list[Way]:
        """Return a table's ways to each outcome, in terms of what is asked, the nearest first."""
        if index not in self._ways:
            own, goes = self.part(index), self.tree.links[index].goes
            ways: list[Way] = [(own.conclusion, {})] if own.conclusion and own.decided else []
            ways += [(each.outcome, self._undone(index, each)) for each in own.proposals()]
            self._ways[index] = [
                (last, {**conditions, **further})
                for outcome, conditions in ways
                for last, further in (
                    dict(self._ways_of(goes[outcome])).items()
                    if outcome in goes
                    else [(outcome, {})]
                )
            ]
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
        outcomes = self._outcomes(inner)
        single = [each for each in outcomes if not isinstance(each, Range)]
        if len(single) < len(outcomes):
            return outcomes[0] if len(outcomes) == 1 else None
        values = values_of(attribute, single)
        return either_of(values) if values else None

    def _facts_that_matter(self) -> list[str]:
        asked = (name for index in self.chain for name in self.part(index).asked)
        return [name for name in asked if name in self.answers]
