"""Consultations of an expert's rules, and of a key."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from itertools import chain, combinations, groupby, islice
from typing import NamedTuple, Self, TypeVar

from knowledge.answering.answers import (
    Answer,
    Answers,
    across_seams,
    as_condition,
    either_of,
    is_definite,
    may_meet,
)
from knowledge.consultation import Consultation, Proposal
from knowledge.model.attributes import Attribute
from knowledge.model.tree import Row
from knowledge.values.conditions import Condition, intervals_of
from knowledge.written.confirming import Standing
from knowledge.written.rulebook import Atoms, RowSet, RuleColumn, SearchTooLongError, members
from knowledge.written.situations import KeySituation, RulesSituation, Situation
from knowledge.written.tree import WrittenTree

_MOST_TRIES = 300  # sets of answers to change, for one row

State = TypeVar("State", Situation, Standing)


def atoms_of(column: RuleColumn, answer: Answer) -> Atoms:
    if isinstance(answer, str | float):
        return (column.atom_of(answer),)
    return column.whole.atoms if answer is None else column.within(as_condition(answer)).atoms


class WrittenConsultation(Consultation):
    tree: WrittenTree

    def __init__(self, tree: WrittenTree, answers: Answers) -> None:
        widened = {
            each.name: across_seams(each, answers[each.name])
            for each in tree.with_seams
            if each.name in answers
        }
        super().__init__(tree, {**answers, **widened} if widened else answers)

    @cached_property
    def situation(self) -> Situation:
        situation = self.tree.start
        for name, answer in self.answers.items():
            situation = self._after(situation, name, answer)
        return situation

    @property
    def question(self) -> Attribute | None:
        name = self.situation.question
        return None if name is None else self.tree.attribute(name)

    @property
    def questions_left(self) -> int:
        return len(self.situation.unasked) if self.question else 0

    @property
    def conclusion(self) -> str | None:
        return self.situation.conclusion

    @property
    def decided(self) -> bool:
        return self.situation.is_decided

    @property
    def shares(self) -> Mapping[str, float]:
        return self.situation.shares

    @property
    def possible(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(row.outcome for row in self.rows))

    @property
    def rows(self) -> list[Row]:
        return self.situation.open_rows

    @property
    def unsettled(self) -> set[str]:
        return self.situation.unsettled

    @property
    def may_be_uncovered(self) -> bool:
        return self.situation.may_be_uncovered

    @property
    def state(self) -> Hashable:
        return self.situation.key

    def tests_of(self, name: str) -> Iterator[Condition]:
        alive = (self.tree.rows[index] for index in members(self.situation.alive))
        return (row.conditions[name] for row in alive if name in row.conditions)

    def given(self, name: str, answer: Answer) -> Self:
        following = super().given(name, answer)
        if name not in self.answers:  # This is quicker than starting again from the first answer.
            following.situation = self._after(self.situation, name, following.answers[name])
        return following

    def misfits(self, row: Row) -> list[str]:
        """Return the attributes whose answers rule a row out."""
        return [
            name
            for name, condition in row.conditions.items()
            if name in self.answers and not may_meet(self.answers[name], condition)
        ]

    def proposals(self) -> Iterator[Proposal]:
        rows, done = self.tree.rows, {self.conclusion if self.decided else None}
        misfits = [self.misfits(row) for row in rows]
        definite = [name for name in self.tree.book.columns if is_definite(self.answers.get(name))]
        # Beyond two changes more than a row itself needs, any way to it will do.
        for size in range(len(self.tree.book.columns) + 4):
            for index, row in enumerate(rows):
                extra = size - len(misfits[index])
                if row.outcome in done or not 0 <= extra <= 3:
                    continue
                others = [name for name in definite if name not in misfits[index]]
                tries = islice(combinations(others, extra), _MOST_TRIES) if extra < 3 else [others]
                ways = (self._way_to(index, set(others) - set(freed)) for freed in tries)
                if found := next(filter(None, ways), None):
                    done.add(row.outcome)
                    yield found

    def _way_to(self, index: int, kept: set[str]) -> Proposal | None:
        """Return answers that make a row the conclusion, with some definite answers as they are."""
        book, row = self.tree.book, self.tree.rows[index]
        fixed = {
            n: book.columns[n].domain(atoms_of(book.columns[n], self.answers[n])) for n in kept
        }
        region = book.inside(index, {**book.everywhere, **fixed})
        rivals = self._rivals(index) & ~self.tree.same_outcome[index]
        try:
            part = next(book.uncovered(region, rivals), None)
        except SearchTooLongError:
            return None
        if part is None:
            return None
        conditions = {
            name: book.columns[name].condition(domain.atoms)
            for name, domain in part.items()
            if name not in kept and domain.atoms != book.everywhere[name].atoms
        }
        return self.proposal(row.outcome, conditions)

    def _rivals(self, index: int) -> RowSet:
        """Return the rows that a row does not win over."""
        return self.tree.book.every_row

    def _after(self, state: State, name: str, answer: Answer) -> State:
        column = self.tree.book.columns.get(name)
        if column is None or name in self.tree.withheld:
            return state
        return state.given(name, atoms_of(column, answer))

    def _plainly_asked(self) -> list[str]:
        asked, situation = [], self.tree.start
        while (name := situation.question) and name in self.answers:
            asked.append(name)
            situation = self._after(situation, name, self.answers[name])
        return asked


class RulesConsultation(WrittenConsultation):
    situation: RulesSituation

    @cached_property
    def possible(self) -> tuple[str, ...]:
        return self.leading(None)

    def leading(self, most: int | None) -> tuple[str, ...]:
        return tuple(islice(self.situation.outcomes_of(self.tree.by_importance), most))

    @property
    def as_answer(self) -> Answer:
        return None if self.may_be_uncovered else either_of(self.situation.outcomes)

    @property
    def disputed_rows(self) -> list[Row]:
        """The open rows that are tied with an open row of another outcome."""
        ties = {row.number: tied for row, tied in zip(self.tree.rows, self.tree.ties, strict=True)}
        groups = ([*rows] for _, rows in groupby(self.rows, key=lambda row: ties[row.number]))
        return [row for rows in groups if len({each.outcome for each in rows}) > 1 for row in rows]

    def _rivals(self, index: int) -> RowSet:
        return (1 << index) - 1 | self.tree.ties[index]


class Near(NamedTuple):
    """A row of a key, and the attributes whose answers rule it out."""

    row: Row
    misfits: list[str]


class KeyConsultation(WrittenConsultation):
    @cached_property
    def standing(self) -> Standing:
        standing = Standing.at_first(self.tree.start)
        for name, answer in self.answers.items():
            standing = self._after(standing, name, answer)
        return standing

    @cached_property
    def situation(self) -> Situation:
        return self.standing.situation

    @property
    def question(self) -> Attribute | None:
        name = self.standing.question
        return None if name is None else self.tree.attribute(name)

    @property
    def is_confirming(self) -> bool:
        return not self.situation.question and self.question is not None

    @property
    def questions_left(self) -> int:
        return len(self.tree.book.columns.keys() - self.standing.answered) if self.question else 0

    @cached_property
    def conclusion(self) -> str | None:
        """Where no row fits, it is the nearest outcome, if one is nearest."""
        if self.rows:
            return self.rows[0].outcome
        first, *others = {self.tree.rows[index].outcome for index in members(self.standing.nearest)}
        return None if others else first

    @cached_property
    def nearest(self) -> list[Near]:
        """The near rows, by how many answers rule each out, and then by how far its numbers are."""
        rows = (self.tree.rows[index] for index in members(self.standing.near))
        found = [Near(row, self.misfits(row)) for row in rows]
        return sorted(found, key=lambda near: (len(near.misfits), self._distance(near)))

    def given(self, name: str, answer: Answer) -> Self:
        following = super().given(name, answer)
        if name not in self.answers:
            following.standing = self._after(self.standing, name, following.answers[name])
        return following

    def would_settle(self) -> list[str]:
        assert isinstance(self.situation, KeySituation)
        return self.situation.would_settle()

    def gains(self) -> tuple[float, dict[str, float]]:
        assert isinstance(self.situation, KeySituation)
        return self.situation.gains()

    def _distance(self, near: Near) -> float:
        distance = 0.0
        for name in near.misfits:
            ends = chain.from_iterable(intervals_of(near.row.conditions[name]))
            if isinstance(answer := self.answers[name], float):
                distance += min(abs(answer - end) for end in ends) / (abs(answer) or 1)
        return distance
