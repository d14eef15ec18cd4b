"""A tree made of several tables' trees."""

from __future__ import annotations

import random
from collections.abc import Iterator
from functools import cached_property

from knowledge.answering.answers import as_condition, either_of
from knowledge.consultation import Consultation
from knowledge.linked.consultation import LinkedConsultation
from knowledge.linked.links import LinkedParts, reached, values_of
from knowledge.model.attributes import Attribute
from knowledge.model.rules import Rule
from knowledge.model.tree import Size, Tree, list_rules
from knowledge.values.conditions import Condition, example_of

_QUESTIONS_SAMPLED = 1000  # for the mean number of questions


class LinkedTree(LinkedParts):
    @property
    def tables(self) -> tuple[Tree, ...]:
        return self.parts

    @property
    def is_collecting(self) -> bool:
        return any(self.parts[index].is_collecting for index in reached(self.links, 0))

    @property
    def rule_count(self) -> int:
        return sum(part.rule_count for part in self.parts)

    @cached_property
    def size(self) -> Size:
        """`mean_questions` is an estimate from random answers, and `most_questions` a bound."""
        chance, consultations, questions = random.Random(0), 0, 0
        while max(questions, consultations) < _QUESTIONS_SAMPLED:
            step: Consultation = LinkedConsultation(self, {})
            while attribute := step.question:
                answer = chance.choice(attribute.cut_by(step.tests_of(attribute.name)))
                step, questions = step.given(attribute.name, example_of(answer)), questions + 1
            consultations += 1
        most = LinkedConsultation(self, {}).questions_left
        return Size(self.rule_count, most, most, questions / consultations)

    @property
    def attributes_to_publish(self) -> tuple[Attribute, ...]:
        """Leave out what a part that was learned from cases would keep private."""
        published = (each for part in self.parts for each in part.attributes_to_publish)
        names = {each.name for each in (*published, *self.asked) if each.values or each.span}
        return tuple(each.with_rounded_span() for each in self.attributes if each.name in names)

    def given_to(self, index: int) -> dict[str, Condition]:
        """Return all that inner tables can give, for each derived attribute of one part."""
        at_first, found = LinkedConsultation(self, {}).part(index).answers, {}
        for name, inner in self.links[index].uses.items():
            parts = ((self.parts[i], self.links[i].goes) for i in reached(self.links, inner))
            outcomes = (each for part, goes in parts for each in part.concluded if each not in goes)
            values = values_of(self.attribute(name), outcomes)
            if at_first[name] is not None or (values and not self.parts[inner].is_collecting):
                found[name] = as_condition(
                    either_of(values) if at_first[name] is None else at_first[name]
                )
        return found

    def own_rules(self, first: int, *, merged: bool, estimates: bool) -> Iterator[Rule]:
        """Each table's rules are numbered as they would be alone."""
        for part in self.parts:
            for rule in list_rules(part, merged=merged, estimates=estimates):
                yield rule._replace(table=part.title)

    def _own_questions(self) -> Iterator[str]:
        names = (each.name for part in self.parts for each in part.asked)
        return (name for name in names if name not in self.derived)

    def _own_conclusions(self) -> Iterator[str]:
        parts = (self.parts[index] for index in reached(self.links, 0))
        return (name for part in parts for name in part.concluded if name in self.rank)
