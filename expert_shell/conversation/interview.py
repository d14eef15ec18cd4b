"""A consultation as it is being held: what can be undone, and why a question is being asked."""

from __future__ import annotations

from collections.abc import Iterator
from types import MappingProxyType
from typing import NamedTuple

from expert_shell.conversation.sources import Source
from knowledge.answering.answers import Answer, Answers, is_definite
from knowledge.answering.understanding import Unclear
from knowledge.consultation import Consultation
from knowledge.model.attributes import Attribute
from knowledge.model.tree import RECORDS


class Interview(NamedTuple):
    """Each step is a new interview that points to the one before, so `back` is one look-up."""

    source: Source
    consultation: Consultation
    earlier: Interview | None = None
    defaults: Answers = MappingProxyType({})  # after `again`: the answers that Enter repeats
    reopened: Attribute | None = None  # by `change`, or by a number that is being queried
    queried: Answer = None  # a far-out number that is waiting to be confirmed
    unclear: Unclear | None = None  # what some words may mean, likewise
    suspended: Interview | None = None  # what a `whatif` returns to
    teaching: str | None = None  # an outcome, while the teacher says which answers matter
    as_json: bool = False  # Its result is to be given as JSON.
    is_reported: bool = False  # Its result has been given in full.

    @property
    def question(self) -> Attribute | None:
        return None if self.teaching else self.reopened or self.consultation.question

    def missing(self, in_answer_file: bool) -> Attribute | None:
        """Return the question, unless an answer file may leave it out after an unsure answer."""
        is_sure = all(map(is_definite, self.consultation.answers.values()))
        is_optional = in_answer_file and not is_sure and self.consultation.tree.kind == RECORDS
        return self.reopened if is_optional else self.question

    @property
    def is_begun(self) -> bool:
        return bool(self.earlier or self.suspended or not self.question)

    def afresh(self, consultation: Consultation) -> Interview:
        """Return an interview on the same source that has no step to take back."""
        return Interview(self.source, consultation, as_json=self.as_json)

    def then(self, consultation: Consultation) -> Interview:
        """Take a step. `back` from there returns to before any reopened question."""
        before = self.earlier if self.reopened else self
        return self._replace(
            consultation=consultation,
            earlier=before,
            reopened=None,
            queried=None,
            unclear=None,
            teaching=None,
            is_reported=False,
        )

    def given(self, attribute: Attribute, answer: Answer) -> Interview:
        return self.then(self.consultation.given(attribute.name, answer))

    def reopening(self, attribute: Attribute, queried: Answer = None) -> Interview:
        before = self.earlier if self.reopened else self
        return self._replace(
            earlier=before, reopened=attribute, queried=queried, unclear=None, teaching=None
        )

    def steps(self) -> Iterator[Interview]:
        """Yield this interview and those before it, the latest first."""
        step: Interview | None = self
        while step:
            yield step
            step = step.earlier
