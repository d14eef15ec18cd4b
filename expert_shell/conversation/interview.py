"""An interview is a consultation in the shell, with its earlier steps and any open doubt."""

from __future__ import annotations

from collections.abc import Iterator
from types import MappingProxyType
from typing import NamedTuple

from expert_shell.conversation.sources import Source
from knowledge.answering.answers import Answer, Answers
from knowledge.answering.understanding import Unclear
from knowledge.consultation import Consultation
from knowledge.model.attributes import Attribute
from knowledge.model.tree import KEY


class Interview(NamedTuple):
    """Each step is a new interview that points to the one before, so `back` is one look-up."""

    source: Source
    consultation: Consultation
    earlier: Interview | None = None
    defaults: Answers = MappingProxyType({})  # after `again`: the answers that Enter repeats
    reopened: Attribute | None = None  # asked again, after `change` or to settle a doubt
    queried: Answer = None  # a far-out number that is waiting to be confirmed
    unclear: Unclear | None = None  # a "Did you mean ...?" that is waiting for its reply
    suspended: Interview | None = None  # what a `whatif` returns to
    as_json: bool = False  # Its result is to be given as JSON.
    is_reported: bool = False  # Its result has been given in full.

    @property
    def question(self) -> Attribute | None:
        """A `whatif` and the guessing game are meant to be quick, so they confirm nothing."""
        is_skipped = self.consultation.is_confirming and (self.suspended or self.source.grows)
        return self.reopened or (None if is_skipped else self.consultation.question)

    def missing(self, *, is_typed: bool, in_answer_file: bool) -> Attribute | None:
        """Return the question, unless a script or an answer file may leave it out."""
        state = self.consultation
        only_checks = state.is_confirming or (state.tree.kind == KEY and len(state.possible) == 1)
        is_optional = (only_checks and not is_typed) or (
            in_answer_file and state.untaught.asks_on_several_branches
        )
        return self.reopened if is_optional else self.question

    @property
    def is_begun(self) -> bool:
        return bool(self.earlier or self.suspended or not self.question)

    def afresh(self, consultation: Consultation) -> Interview:
        """Return an interview on the same source, with no earlier step for `back`."""
        return Interview(self.source, consultation, as_json=self.as_json)

    def settled(self) -> Interview:
        """Return this interview without its reopened question, or any doubt about that."""
        return self._replace(reopened=None, queried=None, unclear=None)

    def choosing(self) -> Interview:
        """Return this interview with nothing that Enter alone would confirm or repeat."""
        asked = self.question and self.question.name
        defaults = {name: answer for name, answer in self.defaults.items() if name != asked}
        return self._replace(unclear=None, defaults=defaults)

    def then(self, consultation: Consultation) -> Interview:
        """Take a step. `back` from there returns to before any reopened question."""
        before = self.earlier if self.reopened else self
        return self.settled()._replace(consultation=consultation, earlier=before, is_reported=False)

    def given(self, attribute: Attribute, answer: Answer) -> Interview:
        return self.then(self.consultation.given(attribute.name, answer))

    def reopening(self, attribute: Attribute, queried: Answer = None) -> Interview:
        before = self.earlier if self.reopened else self
        return self._replace(earlier=before, reopened=attribute, queried=queried, unclear=None)

    def steps(self) -> Iterator[Interview]:
        """Yield this interview and those before it, the latest first."""
        step: Interview | None = self
        while step:
            yield step
            step = step.earlier
