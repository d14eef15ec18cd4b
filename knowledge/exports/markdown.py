"""The questionnaire as numbered steps to print: "yes: go to 4".

Each linked table has a section. Where steps would far outnumber the rows, the rows are listed.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from knowledge.consulting.graph import MOST_FORKS, forks_of, unfold
from knowledge.consulting.messages import Message
from knowledge.consulting.result import Result, describe_notes
from knowledge.errors import InputError
from knowledge.exports.program import SIGNATURE, can_fit
from knowledge.linked.links import LinkedParts, reached
from knowledge.model.attributes import Attribute
from knowledge.model.tree import RULES, Row, Tree, merge_details
from knowledge.options import ALL, SUM, UNIQUE
from knowledge.progress import Progress
from knowledge.text import listing, printable, tidy
from knowledge.values.conditions import Condition, OneOf
from knowledge.written.tree import WrittenTree

_NEEDED = "If you do not know an answer, find it out: it is needed."
_LINKED = (
    "Begin in the first table. To work a value out, follow its table to a result, and come back "
    "with that as your answer. If that table is undecided, so is the whole."
)
_TAUGHT = "These corrections come first. Take the first line that fits. If none does, go on below."
_FIRST = "Take the first line that fits. If none does, it is undecided."
_INSTRUCTIONS: dict[str | None, str] = {
    SUM: "Tick every line that fits, and add up their points. The total is the result.",
    ALL: "Tick every line that fits. All that you tick apply. If none does, it is undecided.",
    UNIQUE: "Tick every line that fits. If they disagree, or none fits, it is undecided.",
}
_STEPS_FOR_A_CELL = 5  # at most, in linked tables and under the policy unique


def write(tree: Tree, progress: Progress) -> str:
    lines = [f"<!-- {SIGNATURE} -->", "", f"# {_text(tree.title or tree.target)}"]
    lines += ["", _text(tree.intro)] if tree.intro else []
    lines += ["", f"> {_text(tree.notice)}"] if tree.notice else []
    if not isinstance(tree, LinkedParts):
        return "\n".join([*lines, *Section(tree, {}, {}).lines(progress), ""])
    titles = [f"**{_text(part.title)}**" for part in tree.parts]
    derived = {
        name: f"{_text(tree.heading(name))} in {titles[index]}"
        for name, index in tree.derived.items()
    }
    lines += ["", _LINKED, *Section(tree, derived, {}).corrections()]
    for index, (part, links) in enumerate(zip(tree.parts, tree.links, strict=True)):
        goes = {outcome: titles[later] for outcome, later in links.goes.items()}
        section = Section(part, derived, goes, True, index not in reached(tree.links, 0))
        lines += ["", f"## {_text(part.title)}", *section.lines(progress)]
    return "\n".join([*lines, ""])


@dataclass
class Section:
    """One table, as steps or as a list."""

    tree: Tree
    uses: Mapping[str, str]  # for each derived attribute, its name and the table that works it out
    goes: Mapping[str, str]  # the title of the table that each "go to" leads to
    is_linked: bool = False
    is_inner: bool = False  # Its result is only an answer to another table.

    def lines(self, progress: Progress) -> Iterable[str]:
        tree = self.tree
        if not isinstance(tree, WrittenTree) or tree.kind != RULES:
            return self._steps(progress, MOST_FORKS)
        if tree.is_collecting:
            return self._list(tree)
        if not (self.is_linked or tree.policy == UNIQUE):
            return self._steps(progress, MOST_FORKS)
        cells = sum(len(row.conditions) for row in (*tree.rows, *tree.lessons))
        try:
            return [*self._steps(progress, min(MOST_FORKS, _STEPS_FOR_A_CELL * cells))]
        except InputError:  # There are too many.
            return self._list(tree)

    def corrections(self) -> Iterator[str]:
        yield from ["", _TAUGHT, ""] if self.tree.lessons else []
        for row in self.tree.lessons:
            yield f"- {self._premise(row)} → {self._outcome(row.outcome)} (as taught)"

    def _steps(self, progress: Progress, most: int) -> Iterator[str]:
        root = unfold(self.tree)
        steps, heading = [*forks_of(root, progress, most)], "###" if self.is_linked else "##"
        numbers = {step.index: number for number, step in enumerate(steps, 1)}
        yield from ["", f"Begin at step 1. {_NEEDED}" if steps else self._ending(root.result)]
        for step in steps:
            assert step.attribute
            yield from ["", f"{heading} {numbers[step.index]}. {self._prompt(step.attribute)}", ""]
            yield from [_text(step.attribute.help), ""] if step.attribute.help else []
            for child in step.children:
                number = numbers.get(child.index)
                then = f"Go to {number}." if child.attribute else self._ending(child.result)
                yield f"- {_answers(step.attribute, child.condition)} → {then}"

    def _list(self, tree: WrittenTree) -> Iterator[str]:
        yield from self.corrections()
        yield from ["", f"{_INSTRUCTIONS.get(tree.policy, _FIRST)} {_NEEDED}", ""]
        for index, row in enumerate(tree.rows):
            details = {} if tree.contradicting(index) else merge_details([row.details])
            then, outcome = self._outcome(row.outcome), tree.outcome(row.outcome)
            notes = describe_notes(outcome.is_urgent, tree.label_details(details), outcome.advice)
            if tree.policy == SUM:
                then, notes = f"Points: **{_text(row.outcome)}**", []
            elif row.number in tree.undecided_rows:
                then, notes = f"**{Message('undecided')}.**", []
            is_last = row.number in tree.last_resorts
            premise = "Only if no line with a question fits" if is_last else self._premise(row)
            if can_fit(row):
                yield _with_notes(f"- ☐ {premise} → {then} (row {row.number})", notes)
        for each in tree.asked:
            yield from ["", f"{self._prompt(each)} {_text(each.help)}"] if each.help else []
            for low, high in each.seams:
                between = _text(f"between {each.measure(low)} and {each.measure(high)}")
                yield from ["", f"{self._prompt(each)} If it is {between}, it is undecided."]

    def _prompt(self, attribute: Attribute) -> str:
        if where := self.uses.get(attribute.name):
            return f"Work out {where}. What is it?"
        return _text(attribute.prompt)

    def _premise(self, row: Row) -> str:
        clauses = self.tree.clauses(row.conditions)
        parts = (f"{self._prompt(each)} {_answers(each, condition)}" for each, condition in clauses)
        return " AND ".join(parts) or "In any case"

    def _outcome(self, outcome: str) -> str:
        if outcome in self.goes:
            return f"Continue in {self.goes[outcome]}"
        label = self.tree.label(outcome)
        text = f"Result: {label}" if self.is_inner else Message("conclusion", outcome=label)
        return f"**{_text(str(text))}**"

    def _ending(self, result: Result) -> str:
        brief, reasons = result.evidence.in_brackets, [*map(str, result.reasons)]
        if not result.decided:
            if outcomes := listing([each.label for each in result.possible], "or", None):
                reasons.insert(0, str(Message("one_of", outcomes=outcomes + brief)))
            heading = f"**{Message('undecided')}.** {_text(' '.join(reasons))}"
            notes = [f"{each.label}: {note}" for each in result.possible for note in each.notes]
        else:
            heading = self._outcome(str(result.conclusion)) + brief
            notes = describe_notes(result.is_urgent, result.details, *reasons, result.advice)
        return _with_notes(heading, notes)


def _answers(attribute: Attribute, condition: Condition) -> str:
    if isinstance(condition, OneOf):
        return " or ".join(f"*{_text(attribute.label(value))}*" for value in condition.values)
    return f"*{_text(attribute.describe(condition))}*"


def _with_notes(line: str, notes: list[str]) -> str:
    return "\n  - ".join([line, *map(_text, notes)])


def _text(text: str) -> str:
    """Escape what is markup anywhere, and then what is markup at the start of a line."""
    text = re.sub(r"[\\`*_\[\]<>&#|~$]", r"\\\g<0>", printable(tidy(text)))
    return re.sub(r"^(\d+(?=[.)](?: |$))|(?=[-+=]))", r"\1\\", text)
