"""One turn of a consultation that another program holds: a person's answers in, plain data out.

Nothing is kept between turns. So what a terminal would ask back about is refused, with the choices.
"""

from collections.abc import Mapping
from typing import Any

from knowledge.answering.answers import (
    Answer,
    Answers,
    NotAValue,
    describe_far_out,
    is_far_out,
    write_fact,
)
from knowledge.answering.understanding import (
    Unclear,
    doubt_typed_facts,
    hear_by_name,
    offer_anything_else,
    text_of,
)
from knowledge.consultation import Consultation
from knowledge.consulting.messages import Message
from knowledge.consulting.result import Possible, Result, result_of
from knowledge.errors import InputError
from knowledge.model.attributes import Attribute
from knowledge.model.tree import Details, Tree
from knowledge.text import Vocabulary

Plain = dict[str, Any]
CONFIRMED = " confirmed"  # after a far-out number


class _FarOut(InputError):
    def __init__(self, attribute: Attribute, facts: Answers) -> None:
        super().__init__(f"{describe_far_out(attribute, facts[attribute.name])} Is that right?")
        self.facts = facts


def describe_turn(consultation: Consultation, answers: Mapping[str, object]) -> Plain:
    consultation, refused = take_answers(consultation, answers)
    tree, result = consultation.tree, result_of(consultation)
    question = _attribute_for(tree, refused[0]["name"]) if refused else consultation.question
    plain: Plain = result.to_dict()
    if question:
        if result.decided:  # The refused answer, or the one to come, may yet overturn every table.
            for table in plain.get("chain", ()):
                table["conclusion"] = None
        plain |= {"conclusion": None, "decided": False, "details": {}}
        reasons = (Message("may_go_on"),)
        result = result._replace(decided=False, details={}, advice="", reasons=reasons)
    return plain | {
        "asked": [*consultation.asked],
        "question": question and _question(question),
        "refused": refused,
        **_wording(result),
        "without": [*consultation.without],
        "title": tree.title,
        "intro": tree.intro,
        "notice": tree.notice,
    }


def take_answers(
    consultation: Consultation, answers: Mapping[str, object]
) -> tuple[Consultation, list[Plain]]:
    """Return the consultation with the answers that are plain, and a refusal for each other one."""
    tree, refused = consultation.tree, []
    taken: dict[str, Answer] = {}
    for name, given in answers.items():
        attribute = _attribute_for(tree, name)
        try:
            facts = _read(tree, name, given)
            if twice := [each for each in facts if taken.get(each, facts[each]) != facts[each]]:
                raise InputError(f"There are two different answers for {twice[0]}. Give one.")
            taken |= facts
        except InputError as error:
            refused.append(_refusal(tree, name, attribute, error))
    return consultation.with_answers({**consultation.answers, **taken}), refused


def _attribute_for(tree: Tree, name: str) -> Attribute:
    """A column of lists has its first tick. An unknown name is the caller's error, and raises."""
    column = None if tree.attribute_names.get(name) else Vocabulary(tree.lists).get(name)
    return tree.lists[column][0] if column else tree.attribute(name)


def _read(tree: Tree, name: str, given: object) -> Answers:
    if isinstance(given, list | tuple | Mapping):
        raise InputError("Give one text or number. For several values, put 'or' between them.")
    whole = text_of(given)
    text = whole.removesuffix(CONFIRMED) if any(map(str.isdigit, whole)) else whole
    if _attribute_for(tree, name).vocabulary.get(whole) is not None:
        text = whole
    try:
        heard = hear_by_name(tree, name, text)
    except NotAValue as unnamed:
        if unnamed.attribute.is_open and unnamed.text:
            raise offer_anything_else(tree, unnamed.attribute, unnamed.text) from None
        raise
    if heard.unread:
        raise InputError(heard.note)
    if doubt := doubt_typed_facts(tree, heard.facts, text):
        raise doubt
    for attribute in map(tree.attribute, heard.facts):
        if text == whole and is_far_out(tree, attribute, heard.facts[attribute.name]):
            raise _FarOut(attribute, heard.facts)
    return heard.facts


def _refusal(tree: Tree, name: str, attribute: Attribute, error: InputError) -> Plain:
    """`if_yes` holds the answers to send in this one's place, if the person agrees."""
    if_yes = {}
    for each, answer in (error.facts if isinstance(error, Unclear | _FarOut) else {}).items():
        meant = tree.attribute(each)
        text = write_fact(meant, answer).removeprefix(f"{each} = ")
        is_confirmed = isinstance(error, _FarOut) and is_far_out(tree, meant, answer)
        if_yes[each] = text + CONFIRMED if is_confirmed else text
    is_a_list = tree.attribute_names.get(name) is None
    ticks = [each.ticked_in[1] for each in tree.lists.get(attribute.column, ()) if each.ticked_in]
    return {
        "name": name,
        "message": error.question if isinstance(error, Unclear) else str(error),
        "choices": _choices(Attribute(name, tuple(ticks)) if is_a_list else attribute),
        "if_yes": if_yes or None,
    }


def _question(attribute: Attribute) -> Plain:
    return {
        "name": attribute.name,
        "prompt": attribute.prompt,
        "help": attribute.help,
        "choices": _choices(attribute),
        "unit": attribute.scale.unit if attribute.is_number else None,
    }


def _choices(attribute: Attribute) -> list[Plain]:
    return [{"value": value, "label": attribute.label(value)} for value in attribute.in_order]


def _wording(result: Result) -> Plain:
    tree, is_firm = result.consultation.tree, result.decided
    return {
        "label": result.label if is_firm else None,
        "urgent": result.is_urgent,
        "advice": result.advice,
        "labelled_details": _details(result.details),
        "evidence": result.evidence.brief if is_firm else "",
        "reasons": [*map(str, result.reasons)],
        "outcomes": [*map(_outcome, (is_firm and result.hits) or result.possible)],
        "descriptions": [
            {
                "label": tree.label(row.outcome),
                "signs": [clause.describe() for clause in tree.clauses(row.conditions)],
            }
            for row in (() if result.consultation.question else result.described)
        ],
    }


def _outcome(possible: Possible) -> Plain:
    return {
        "name": possible.outcome,
        "label": possible.label,
        "share": possible.share,
        "urgent": possible.is_urgent,
        "advice": possible.advice,
        "labelled_details": _details(possible.details),
    }


def _details(details: Details) -> Plain:
    return {name: [*texts] for name, texts in details.items()}
