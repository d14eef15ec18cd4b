"""Lays taught corrections over any other consultation, as ripple-down rules do.

The tree asks its own questions first. A lesson that still fits then asks for what it needs, and if
it holds, it overrules the tree. The tree and its evidence stay as they were. A key's confirming
questions come last.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from heapq import merge
from typing import NamedTuple, Self

from knowledge.answering.answers import Answer, Answers, Mixture, either_of, may_meet
from knowledge.consultation import Consultation, Proposal, nearest_first, nearness
from knowledge.learned.consultation import LearnedConsultation
from knowledge.model.attributes import Attribute
from knowledge.model.tree import KEY, Details, Row, Tree
from knowledge.options import ALL, SUM
from knowledge.values.conditions import Condition, NotKnown
from knowledge.written.collected import AllConsultation, SumConsultation
from knowledge.written.consultation import KeyConsultation, RulesConsultation
from knowledge.written.tree import WrittenTree


def consultation_of_table(tree: Tree, answers: Answers) -> Consultation:
    """Begin the right kind of consultation for one table's tree."""
    kind: type[Consultation] = LearnedConsultation
    if isinstance(tree, WrittenTree):
        usual = KeyConsultation if tree.kind == KEY else RulesConsultation
        kind = {ALL: AllConsultation, SUM: SumConsultation}.get(tree.policy or "", usual)
    return corrected(kind, tree, answers)


def corrected(kind: type[Consultation], tree: Tree, answers: Answers) -> Consultation:
    return CorrectedConsultation(kind, tree, answers) if tree.lessons else kind(tree, answers)


class OpenLesson(NamedTuple):
    """A lesson that the answers have not ruled out."""

    lesson: Row
    unasked: tuple[str, ...]
    unsure: tuple[str, ...]  # answered, and not definitely enough to tell

    @property
    def holds(self) -> bool:
        return not (self.unasked or self.unsure)


class CorrectedConsultation(Consultation):
    def __init__(self, kind: type[Consultation], tree: Tree, answers: Answers) -> None:
        super().__init__(tree, answers)
        self._kind = kind

    def with_answers(self, answers: Answers) -> Self:
        return type(self)(self._kind, self.tree, answers)

    @cached_property
    def untaught(self) -> Consultation:
        return self._kind(self.tree.untaught, self.answers)

    @cached_property
    def open_lessons(self) -> list[OpenLesson]:
        """The lessons that may hold, the latest first. None matters after one that does hold."""
        found = []
        for each in filter(None, map(self._if_open, self.tree.lessons)):
            found.append(each)
            if each.holds:
                break
        return found

    @cached_property
    def lesson(self) -> Row | None:
        return next((each.lesson for each in self.open_lessons if each.holds), None)

    @cached_property
    def objections(self) -> list[Row]:
        settled = self.conclusion if self.lesson or self.untaught.decided else None
        return [each.lesson for each in self.open_lessons if each.lesson.outcome != settled]

    @cached_property
    def question(self) -> Attribute | None:
        own = None if self.lesson else self.untaught.question
        if own and not self.untaught.is_confirming:
            return own
        return self._lessons_question or own

    @property
    def is_confirming(self) -> bool:
        return self.untaught.is_confirming and not (self.lesson or self._lessons_question)

    @property
    def _lessons_question(self) -> Attribute | None:
        needed = (name for each in self.open_lessons for name in each.unasked)
        name = next(needed, None) if self.objections else None
        return None if name is None else self.tree.attribute(name)

    @property
    def questions_left(self) -> int:
        needed = {name for each in self.open_lessons for name in each.unasked}
        return self.untaught.questions_left + len(needed) if self.question else 0

    @property
    def conclusion(self) -> str | None:
        return self.lesson.outcome if self.lesson else self.untaught.conclusion

    @property
    def decided(self) -> bool:
        return (self.lesson is not None or self.untaught.decided) and not self.objections

    @property
    def shares(self) -> Mapping[str, float]:
        if self.lesson and self.is_overruled:
            return {self.lesson.outcome: 1.0} if self.decided else {}
        return self.untaught.shares

    @property
    def possible(self) -> tuple[str, ...]:
        own = [self.lesson.outcome] if self.lesson else self.untaught.possible
        return tuple(dict.fromkeys([*own, *(each.outcome for each in self.objections)]))

    @property
    def rows(self) -> list[Row]:
        return [] if self.is_overruled else self.untaught.rows

    @property
    def hits(self) -> list[Row] | None:
        if self.lesson and self.is_overruled and self.tree.is_collecting:
            return None if self.untaught.hits is None else [self.lesson]
        return self.untaught.hits

    @property
    def as_answer(self) -> Answer:
        if not self.objections:
            return self.lesson.outcome if self.lesson else self.untaught.as_answer
        is_listed = self.lesson or isinstance(self.untaught.as_answer, str | Mixture)
        return either_of(self.possible) if is_listed and self.untaught.possible else None

    @property
    def unsettled(self) -> set[str]:
        names = {name for each in self.open_lessons for name in (*each.unasked, *each.unsure)}
        own = set() if self.lesson else self.untaught.unsettled
        return own | names if self.objections else own

    def details_of(self, outcome: str) -> Details:
        is_own = not self.is_overruled and (
            outcome in self.untaught.possible or self.gives(outcome)
        )
        return self.untaught.details_of(outcome) if is_own else self.tree.details_of(outcome)

    def advice_for(self, outcome: str) -> str:
        return (
            super().advice_for(outcome) if self.is_overruled else self.untaught.advice_for(outcome)
        )

    @property
    def is_estimate(self) -> bool:
        return self.untaught.is_estimate and not self.lesson

    @property
    def without(self) -> tuple[str, ...]:
        return self.untaught.without

    @property
    def state(self) -> Hashable:
        lessons = tuple((each.lesson.number, each.unasked) for each in self.open_lessons)
        return None if self.lesson else self.untaught.state, lessons

    def tests_of(self, name: str) -> list[Condition]:
        taught = [
            each.lesson.conditions[name] for each in self.open_lessons if name in each.unasked
        ]
        return [*self.untaught.tests_of(name), *taught]

    def proposals(self) -> Iterator[Proposal]:
        taught = [self.proposal(each.outcome, each.conditions) for each in self.tree.lessons]
        taught += self._ways_round_the_lesson()
        ways = merge(nearest_first(taught), self.untaught.proposals(), key=nearness)
        yield from self.confirmed(ways, {None if self.question else self.conclusion})

    def _ways_round_the_lesson(self) -> list[Proposal | None]:
        """Return the changes that escape the lesson, and so bring back the tree's conclusion."""
        if self.lesson is None or (outcome := self.untaught.conclusion) is None:
            return []
        return [
            self.proposal(outcome, {name: self.tree.attribute(name).other_than(condition)})
            for name, condition in self.lesson.conditions.items()
        ]

    def _if_open(self, lesson: Row) -> OpenLesson | None:
        unasked, unsure = [], []
        for name, condition in lesson.conditions.items():
            answer = self.answers.get(name)
            if name not in self.answers:
                unasked.append(name)
            elif isinstance(condition, NotKnown):
                if answer is not None:
                    return None
            elif not may_meet(answer, condition):
                return None
            elif not isinstance(answer, str | float) and may_meet(
                answer, self.tree.attribute(name).other_than(condition)
            ):
                unsure.append(name)
        return OpenLesson(lesson, tuple(unasked), tuple(unsure))
