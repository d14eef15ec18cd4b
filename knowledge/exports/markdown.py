"""The questionnaire as numbered steps to print: "yes: go to 4"."""

import re
from collections.abc import Hashable

from knowledge.consultation import Consultation
from knowledge.consulting import consultation_of
from knowledge.errors import InputError
from knowledge.exports.program import SIGNATURE
from knowledge.model.attributes import Attribute
from knowledge.model.tree import KEY, RECORDS, Tree
from knowledge.progress import Progress
from knowledge.text import listing, printable, tidy
from knowledge.values.conditions import Condition, OneOf

_MOST_STEPS = 10_000
_USAGE = "Begin at step 1. If you do not know an answer, find it out: it is needed."


def write(tree: Tree, progress: Progress) -> str:
    start = consultation_of(tree, {})
    lines = [f"<!-- {SIGNATURE} -->", "", f"# {_text(tree.title or tree.target)}", ""]
    lines.append(_USAGE if start.question else _ending(start))
    # Answers that go on alike share a step, or a checklist would have no end of them.
    steps, numbers = [start] if start.question else [], dict[Hashable, int]()
    for number, step in enumerate(steps, 1):
        assert step.question
        progress(len(steps) / _MOST_STEPS)
        lines += ["", f"## {number}. {_text(step.question.prompt)}", ""]
        if step.question.help:
            lines += [_text(step.question.help), ""]
        for condition, following in step.branches():
            if following.question and following.outlook not in numbers:
                steps.append(following)
                numbers[following.outlook] = len(steps)
            then = (
                f"Go to {numbers[following.outlook]}." if following.question else _ending(following)
            )
            lines.append(f"- {_answers(step.question, condition)} → {then}")
        if len(steps) > _MOST_STEPS:
            raise InputError("This tree has too many steps to print. Export .py or .sql.")
    return "\n".join([*lines, ""])


def _answers(attribute: Attribute, condition: Condition) -> str:
    if isinstance(condition, OneOf):
        return " or ".join(f"*{_text(attribute.label(value))}*" for value in condition.values)
    return f"*{_text(attribute.describe(condition))}*"


def _ending(ending: Consultation) -> str:
    if not ending.possible:
        nothing = "No row fits." if ending.tree.kind == KEY else "No rule covers this."
        return f"**Undecided.** {nothing}"
    remark = f" ({ending.remark})" if ending.remark else ""
    if not ending.decided:
        return f"**Undecided.** It could be {_text(listing(ending.possible, 'or', None))}{remark}."
    # One taught ending may stand for several rows, whose details differ.
    details = {} if ending.is_taught and ending.tree.kind != RECORDS else ending.details
    notes = [*(f"{name}: {text}" for name, text in details.items()), ending.advice]
    said = f"**Conclusion: {_text(ending.conclusion or '')}**{remark}"
    return "".join([said, *(f"\n  - {_text(note)}" for note in notes if note)])


def _text(text: str) -> str:
    """Escape what is markup anywhere, and then what is markup at the start of a line."""
    text = re.sub(r"[\\`*_\[\]<>&#|~$]", r"\\\g<0>", printable(tidy(text)))
    return re.sub(r"^(\d+(?=[.)](?: |$))|(?=[-+=]))", r"\1\\", text)
