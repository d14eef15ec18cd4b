"""Asks for a question that tells two outcomes apart, and for each one's answer."""

import re
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from expert_shell.conversation.exchanges import Ask, Steps
from expert_shell.output.replies import Aside
from knowledge.answering.answers import Answer, Answers, Range, as_condition, may_meet, write_answer
from knowledge.answering.understanding import Unclear, understand, yes_or_no
from knowledge.errors import InputError
from knowledge.model.attributes import TICKED, Attribute
from knowledge.model.questions import is_closed
from knowledge.model.tree import Tree
from knowledge.text import clip, fold, printable, tidy
from knowledge.values.conditions import EVERY_NUMBER

_NO_ANSWERS = ("", "?", "*", "-")
_LEAD_IN = re.compile(
    r"^(?:[Ii]t(?:['’]?s| is| was) |[Ii](?:['’]?m| am| was)? (?:thinking|thought) (?:of|about) "
    r"|[Ii] meant? )?(?:an? |An? (?=[a-z]{3}))?"
)


class Distinction(NamedTuple):
    """A question, with its answer for the right outcome and for the one that was concluded."""

    question: str
    attribute: Attribute | None  # if the tree has it already
    for_outcome: Answer
    for_rival: Answer

    def contradicts(self, answers: Answers) -> bool:
        """Whether the consultation had this question, and gave it another answer."""
        earlier = answers.get(self.attribute.name) if self.attribute else None
        return not may_meet(earlier, as_condition(self.for_outcome))


def ask_to_tell_apart(
    tree: Tree, outcome: str, rival: str, question: str = "", *, or_else: str = ""
) -> Steps[Distinction | None]:
    """`question` is one that was typed already. With the hint `or_else`, Enter gives None."""
    hint = Aside(f"Type it as you would ask it, such as: Does it fly? {or_else}".strip())
    read = partial(read_question, may_be_empty=bool(or_else))
    asking = Ask(f"What question tells {outcome} from {rival}?", read, [hint], bool(or_else))
    while question := question or (yield asking):
        attribute = _attribute_for(tree, question)
        question = attribute.prompt if attribute else question
        read_answer = partial(_read_answer, tree, attribute, question)
        for_outcome = yield Ask(f"For {outcome}: {question}", read_answer)
        for_rival = yield Ask(f"For {rival}: {question}", read_answer)
        is_same = fold(write_answer(for_outcome)) == fold(write_answer(for_rival))
        if not (is_same or may_meet(for_outcome, as_condition(for_rival))):
            return Distinction(question, attribute, for_outcome, for_rival)
        yield Aside(f"Both can be {write_answer(for_outcome)}, so that does not tell them apart.")
        question = ""
    return None


def read_name(line: str) -> str:
    """Read the name of an outcome, or of a column, as in "it's a fish"."""
    name = _LEAD_IN.sub("", plain(line))
    name = re.sub(r"(?<=[^\W\d]{3})[.!]+$", "", name)  # `Acme Co.` and `U.S.` keep theirs.
    name = name[1:-1] if len(name) > 2 and name[0] == name[-1] in "\"'" else name
    if name in _NO_ANSWERS:
        raise InputError("Type a name, or back.")
    return name


def plain(line: str) -> str:
    if printable(text := tidy(line)) != text or len(text) > 300:
        raise InputError("Type one short line of plain text.")
    return text


def read_question(line: str, *, may_be_empty: bool = False) -> str:
    text = plain(line)
    if not text and may_be_empty:
        return ""
    if not any(map(str.isalpha, text)) or fold(text) in TICKED:
        raise InputError("Type a question, or back.")
    first, space, rest = text.partition(" ")
    text = (first.capitalize() if first.islower() else first) + space + rest
    return text if text.endswith(("?", "？")) else f"{text.rstrip('.')}?"


def _attribute_for(tree: Tree, question: str) -> Attribute | None:
    return next((each for each in tree.attributes if each.is_asked_by(question)), None)


def _read_answer(tree: Tree, attribute: Attribute | None, question: str, line: str) -> Answer:
    """Unless the question asks for yes, no or a number, any words are a new value."""
    text = plain(line)
    if attribute is None and fold(question).startswith("how many"):
        with suppress(InputError):  # `four` is kept as 4, so that either can be typed later.
            count = Attribute("that", span=EVERY_NUMBER, question=question)
            if isinstance(number := understand(tree, count, text), float):
                return write_answer(number)
    try:
        answer = understand(tree, attribute or Attribute("that", TICKED, question=question), text)
    except InputError as error:
        is_fixed = is_closed(question)
        if attribute:
            is_fixed = attribute.is_number or isinstance(error, Unclear)
            is_fixed |= any(yes_or_no(tree, attribute.label(v)) for v in attribute.values[:2])
        if is_fixed and not attribute:
            raise InputError(f"'{clip(text)}' is not yes or no.") from None
        if is_fixed:
            raise
        answer = text
    if attribute is None and text in ("0", "1", "none") and not is_closed(question):
        return text
    if not isinstance(answer, str | float | Range) or answer in _NO_ANSWERS:
        raise InputError("A lesson needs one sure answer for each. Ctrl-C stops it.")
    return answer
