"""The questionnaire as numbered steps to print: "yes: go to 4"."""

import re

from knowledge.consulting.graph import MOST_FORKS, forks_of, unfold
from knowledge.consulting.messages import Message
from knowledge.consulting.result import Result, describe_details
from knowledge.exports.program import SIGNATURE
from knowledge.model.attributes import Attribute
from knowledge.model.tree import Tree
from knowledge.progress import Progress
from knowledge.text import listing, printable, tidy
from knowledge.values.conditions import Condition, OneOf

_USAGE = "Begin at step 1. If you do not know an answer, find it out: it is needed."


def write(tree: Tree, progress: Progress) -> str:
    root = unfold(tree)
    steps = [*forks_of(root, progress, MOST_FORKS)]
    numbers = {step.index: number for number, step in enumerate(steps, 1)}
    lines = [f"<!-- {SIGNATURE} -->", "", f"# {_text(tree.title or tree.target)}", ""]
    lines.append(_USAGE if steps else _ending(root.result))
    for step in steps:
        assert step.attribute
        lines += ["", f"## {numbers[step.index]}. {_text(step.attribute.prompt)}", ""]
        if step.attribute.help:
            lines += [_text(step.attribute.help), ""]
        for child in step.children:
            then = f"Go to {numbers[child.index]}." if child.attribute else _ending(child.result)
            lines.append(f"- {_answers(step.attribute, child.condition)} → {then}")
    return "\n".join([*lines, ""])


def _answers(attribute: Attribute, condition: Condition) -> str:
    if isinstance(condition, OneOf):
        return " or ".join(f"*{_text(attribute.label(value))}*" for value in condition.values)
    return f"*{_text(attribute.describe(condition))}*"


def _ending(result: Result) -> str:
    brief, reasons = result.evidence.in_brackets, [*map(str, result.reasons)]
    if not result.decided:
        if outcomes := listing([each.outcome for each in result.possible], "or", None):
            reasons.insert(0, str(Message("one_of", outcomes=outcomes + brief)))
        heading = f"**{Message('undecided')}.** {_text(' '.join(reasons))}"
        notes = [
            f"{each.outcome}: {note}"
            for each in result.possible
            for note in filter(None, [*describe_details(each.details), each.advice])
        ]
    else:
        heading = f"**{_text(str(Message('conclusion', outcome=result.conclusion)))}**{brief}"
        notes = [*describe_details(result.details), *reasons, result.advice]
    return "\n  - ".join([heading, *map(_text, filter(None, notes))])


def _text(text: str) -> str:
    """Escape what is markup anywhere, and then what is markup at the start of a line."""
    text = re.sub(r"[\\`*_\[\]<>&#|~$]", r"\\\g<0>", printable(tidy(text)))
    return re.sub(r"^(\d+(?=[.)](?: |$))|(?=[-+=]))", r"\1\\", text)
