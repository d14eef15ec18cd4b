"""A consultation is a pure function of a tree and the answers so far."""

from __future__ import annotations

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

from knowledge.answering.answers import (
    Answer,
    Answers,
    NotAValue,
    either_of,
    is_definite,
)
from knowledge.answering.understanding import Heard, as_anything_else, hear_by_name
from knowledge.model.attributes import Attribute
from knowledge.model.rules import Clause
from knowledge.model.tree import Details, Row, Tree, agreed_details, merge_details
from knowledge.values.conditions import Condition, Interval, either, example_of, overlap


class Proposal(NamedTuple):
    """A way to another outcome. `answers` is one set of answers that takes it."""

    outcome: str
    changes: tuple[Clause, ...]  # to definite answers
    provided: tuple[Clause, ...]  # on attributes that are unknown or were not asked
    answers: Answers


def nearness(proposal: Proposal) -> tuple[int, int]:
    return len(proposal.changes), len(proposal.provided)


def nearest_first(proposals: Iterable[Proposal | None]) -> list[Proposal]:
    return sorted(filter(None, proposals), key=nearness)


class Consultation(ABC):
    """`question` is what to ask next. Once it is None, `conclusion` is final.

    There is a subclass for each kind of tree, and one that lays taught corrections over any.
    """

    tree: Tree
    # A result is worded from every subclass, so `consulting/`, which is above them, supplies this.
    describer: ClassVar[Callable[[Consultation, Mapping[str, object]], dict[str, Any]]]

    def __init__(self, tree: Tree, answers: Answers) -> None:
        self.tree, self.answers = tree, answers

    def __repr__(self) -> str:
        return f"<Consultation of {self.tree!r}: {dict(self.answers)}>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Consultation):
            return NotImplemented
        return (self.tree, self.answers) == (other.tree, other.answers)

    def answer(self, name: str, answer: object) -> Self:
        """Return the consultation with one more answer, or with an answer changed."""
        try:
            heard = hear_by_name(self.tree, name, answer)
        except NotAValue as unnamed:
            heard = Heard(as_anything_else(unnamed))
            if not unnamed.attribute.others_are_declared:
                warnings.warn(unnamed.note, stacklevel=2)
        if heard.unread:
            warnings.warn(heard.note, stacklevel=2)
        return self.with_answers({**self.answers, **heard.facts})

    def to_dict(self, answers: Mapping[str, object] | None = None) -> dict[str, Any]:
        """Return what `next` prints, after any further answers that a person has just given."""
        return Consultation.describer(self, answers or {})

    def given(self, name: str, answer: Answer) -> Self:
        """As `answer`, for an exact name and an answer that has been read already."""
        return self.with_answers({**self.answers, name: answer})

    def with_answers(self, answers: Answers) -> Self:
        return type(self)(self.tree, answers)

    @property
    @abstractmethod
    def question(self) -> Attribute | None: ...

    @property
    @abstractmethod
    def questions_left(self) -> int:
        """The most questions that can still be asked, if they get definite answers."""

    @property
    @abstractmethod
    def conclusion(self) -> str | None:
        """The leading outcome, or None if no row covers the answers."""

    @property
    @abstractmethod
    def decided(self) -> bool:
        """Whether the conclusion is firm, and nothing still unknown could reverse it."""

    @property
    @abstractmethod
    def shares(self) -> Mapping[str, float]:
        """Each possible outcome's share, the leading one first, if there is anything to count."""

    @property
    def possible(self) -> tuple[str, ...]:
        """The outcomes that are still open, the leading one first."""
        return tuple(self.shares)

    @property
    def rows(self) -> list[Row]:
        """The rules, or the rows of a key, that are still open."""
        return []

    @property
    def hits(self) -> list[Row] | None:
        """Under the policy `all`, the rows that apply whatever the missing answers are."""
        return None

    def gives(self, outcome: str) -> bool:
        return outcome in (self.conclusion, *(row.outcome for row in self.hits or ()))

    @property
    def as_answer(self) -> Answer:
        """The result so far, as an answer to another table. None means that it may be anything."""
        if self.question or not (self.decided or len(self.possible) > 1):
            return None
        return self.conclusion if self.decided else either_of(self.possible)

    @property
    def unsettled(self) -> set[str]:
        """The attributes whose definite answers could still change the result."""
        unsure = {name for name in self.asked if not is_definite(self.answers[name])}
        return set() if self.decided else unsure

    @property
    def details(self) -> Mapping[str, str]:
        """What the further outcome columns are sure to say, once it is decided."""
        if not (self.conclusion and self.decided):
            return {}
        return agreed_details(self.details_of(self.conclusion))

    def details_of(self, outcome: str) -> Details:
        """Return the details that an outcome may have: those of its open rows, or the table's."""
        open_rows = self._open_details.get(outcome)
        return merge_details(open_rows) if open_rows else self.tree.details_of(outcome)

    @cached_property
    def _open_details(self) -> dict[str, list[Mapping[str, str]]]:
        """The details of each open row, by its outcome."""
        by_outcome: dict[str, list[Mapping[str, str]]] = {}
        for row in self.rows:
            by_outcome.setdefault(row.outcome, []).append(row.details)
        return by_outcome

    @property
    def is_estimate(self) -> bool:
        """Whether an answer had no branch, so that its fork's own shares stand in."""
        return False

    @property
    def asks_on_several_branches(self) -> bool:
        """Whether an unsure answer has led down several branches, with questions left on them."""
        return False

    @property
    def is_confirming(self) -> bool:
        """Whether a key could stop here, and asks on only in case an answer was wrong."""
        return False

    @property
    def without(self) -> tuple[str, ...]:
        """The unknown attributes that a stand-in tree has taken over for."""
        return ()

    @property
    def disputed_rows(self) -> list[Row]:
        """The open rules that disagree, where the table does not say which wins."""
        return []

    @property
    def may_be_uncovered(self) -> bool:
        """Whether the open answers could be such that no rule fits."""
        return False

    @property
    def untaught(self) -> Consultation:
        """The consultation as it would be if nothing had been taught."""
        return self

    @property
    def lesson(self) -> Row | None:
        """The taught correction that gives the conclusion, if one does."""
        return None

    @property
    def objections(self) -> list[Row]:
        """The taught corrections that may yet hold, and would then change the result."""
        return []

    @property
    def is_overruled(self) -> bool:
        """Whether a correction holds, and the tree alone would not have said the same."""
        agrees = self.untaught.decided and self.untaught.conclusion == self.conclusion
        return self.lesson is not None and not agrees

    @property
    def advice(self) -> str:
        return self.advice_for(self.conclusion) if self.conclusion and self.decided else ""

    def advice_for(self, outcome: str) -> str:
        return self.tree.outcome(outcome).advice

    @cached_property
    def asked(self) -> tuple[str, ...]:
        """The attributes that were asked, or would have been if their facts had come later."""
        asked = self._plainly_asked()
        step = self.with_answers({name: self.answers[name] for name in asked})
        while len(asked) < len(self.answers) and (question := step.question):
            if question.name in self.answers:
                asked.append(question.name)
            elif not step.is_confirming:
                # Facts given ahead made that question needless, so they count in its place.
                return tuple(dict.fromkeys([*asked, *self._facts_that_matter()]))
            step = step.given(question.name, self.answers.get(question.name))
        return tuple(asked)

    def branches(self) -> list[tuple[Condition, Self]]:
        """Return where the question can lead. Answers that lead to one state share a branch."""
        attribute = self.question
        assert attribute
        groups: dict[Hashable, tuple[list[Condition], Self]] = {}
        for part in attribute.cut_by(self.tests_of(attribute.name)):
            following = self.given(attribute.name, example_of(part))
            parts, _ = groups.setdefault(following.state, ([], following))
            parts.append(part)
        return [
            (either(parts), following)
            for parts, following in groups.values()
            if not all(_is_no_answer(attribute, part) for part in parts)
        ]

    @abstractmethod
    def tests_of(self, name: str) -> Iterable[Condition]:
        """Return the conditions that an answer to this attribute may yet be held against."""

    @property
    @abstractmethod
    def state(self) -> Hashable:
        """A key that is equal for two consultations if the same answers would end them alike."""

    @abstractmethod
    def proposals(self) -> Iterator[Proposal]:
        """Yield the fewest changes to definite answers for each other outcome, nearest first."""

    def proposal(self, outcome: str, conditions: Mapping[str, Condition]) -> Proposal | None:
        """Return the way to meet some conditions, unless one of them cannot be met."""
        answers = dict(self.answers)
        changes: list[Clause] = []
        provided: list[Clause] = []
        for name, condition in conditions.items():
            answer = answers.get(name)
            if isinstance(answer, str | float) and condition.holds(answer):
                continue
            if (example := example_of(condition)) is None:
                return None
            clause = Clause(self.tree.attribute(name), condition)
            (changes if is_definite(answer) else provided).append(clause)
            answers[name] = example
        return Proposal(outcome, tuple(changes), tuple(provided), answers)

    def confirmed(self, ways: Iterable[Proposal], done: set[str | None]) -> Iterator[Proposal]:
        """Yield the first way that does lead to each outcome, but for those that are `done`."""
        for way in ways:
            if way.outcome not in done and self.with_answers(way.answers).gives(way.outcome):
                done.add(way.outcome)
                yield way

    def _plainly_asked(self) -> list[str]:
        """Return the first questions, as far as a subclass knows a quicker way to find them."""
        return []

    def _facts_that_matter(self) -> list[str]:
        return [each.name for each in self.tree.asked if each.name in self.answers]


def _is_no_answer(attribute: Attribute, part: Condition) -> bool:
    """Nothing is offered outside the range, nor between the bands `1-4` and `5-64`."""
    if not isinstance(part, Interval):
        return False
    is_in_seam = any(low < part.low and part.high <= high for low, high in attribute.seams)
    return is_in_seam or not overlap(part, attribute.allowed)
