"""A knowledge base that grows by conversation, as in the old game of guessing the animal."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from expert_shell.conversation import dialogue, lessons
from expert_shell.conversation.changes import changing, start_over
from expert_shell.conversation.distinctions import ask_to_tell_apart, read_name
from expert_shell.conversation.exchanges import Ask, Steps
from expert_shell.conversation.session import Session
from expert_shell.conversation.sources import read_source
from expert_shell.output.replies import Aside, Reply, Say
from knowledge.answering.answers import Answer, as_condition, is_definite, may_meet, write_answer
from knowledge.answering.understanding import hear, yes_or_no
from knowledge.consultation import Consultation
from knowledge.errors import InputError
from knowledge.model.attributes import Attribute
from knowledge.model.tree import KEY, Row, Tree
from knowledge.text import counted, fold, listing
from knowledge.values.conditions import Condition, OneOf, overlap
from knowledge.written.consultation import WrittenConsultation
from knowledge.written.tree import WrittenTree

if TYPE_CHECKING:
    from knowledge.teaching.edits import Plan
    from knowledge.teaching.growth import Draft


def from_nothing(session: Session, path: Path) -> Steps[None]:
    """Ask for two outcomes and a question between them, and write those as a new table."""
    from knowledge.teaching.growth import NEW_ROW, Draft, begin_table

    hint = "One word or a few, such as: animal, fault, advice."
    target = yield Ask("What is to be concluded?", read_name, [Aside(hint)])
    first = yield Ask(f"Name a first {target}.", read_name)
    tree = WrittenTree(
        attributes=(), outcomes=(), rows=(), target=target, kind=KEY, method="id3", cases=1
    )
    outcome = first
    while fold(outcome) == fold(first):
        guess = Ask(f"Think of any {target}. Is it {first}?", partial(_read_yes_or_no, tree))
        if (yield guess):
            yield Aside("Good. Now think of another.")
        else:
            outcome = yield Ask("What is it?", read_name)
    draft = Draft([Row(2, {}, first)])
    draft.take_up(Row(NEW_ROW, {}, outcome))
    yield from _settle_clashes(session, tree, draft)
    yield from _store(session, path, {}, outcome, partial(begin_table, path, target, draft))


def take_reply_to_guess(session: Session, line: str) -> Iterator[Reply]:
    """Act on the reply to "Is that right?" or "Is it one of these?"."""
    interview = session.current_interview()
    is_right, outcome = _read_reply(interview.consultation.tree, line)
    if is_right:
        yield from dialogue.close(session)
        yield Aside("Good. Think of another, or type quit.")
        dialogue.begin(session, interview.source)
    else:
        yield from session.begin_teaching(partial(add_outcome, session, outcome))


def _read_reply(tree: Tree, line: str) -> tuple[bool, str]:
    """Return whether the guess was right, and the outcome if it is named, as in "no, a shark"."""
    parts = re.fullmatch(r"(?i)(\w+)[,.!]? ((?:it\S* (?:is |was )?)?an? .+)|(\w+), (.+)", line)
    if parts:
        lead, rest = filter(None, parts.groups())
        if yes_or_no(tree, lead) is False and _is_a_name(tree, rest):
            return False, read_name(rest)
    return _read_yes_or_no(tree, line, "Type yes or no, or back to change an answer."), ""


def _is_a_name(tree: Tree, text: str) -> bool:
    """Whether the words after "no" are a short name, unlike "sorry" or "that is wrong"."""
    from knowledge.answering.topics import SMALL_WORDS

    name = read_name(text)
    words = re.findall(r"\w+", fold(name))
    has_article = bool(re.search(rf"(?i)\ban? {re.escape(name)}", text))
    is_short = len(words) <= (3 if has_article else 1)
    return is_short and SMALL_WORDS.isdisjoint(words) and yes_or_no(tree, name) is None


def is_new_word(tree: Tree, question: Attribute, line: str) -> bool:
    """Whether a line could be a further choice for a menu of words."""
    if question.is_number or question.is_yes_or_no or re.search(r"=|^/|\?$|^$", line):
        return False
    try:
        hear(tree, question, line, is_opening=False)
    except InputError:
        return True
    return False


def add_word(session: Session, line: str) -> Steps[None]:
    interview, word = session.current_interview(), read_name(line)
    assert interview.question
    read = partial(_read_yes_or_no, interview.consultation.tree)
    if (yield Ask(f"'{word}' is not one of the choices. Add it?", read)):
        yield from add_outcome(session, "", {interview.question.name: OneOf((word,))})


def add_outcome(
    session: Session, outcome: str, new_word: Mapping[str, Condition] | None = None
) -> Steps[None]:
    """Give the right outcome a row with these answers, and tell it from every other outcome."""
    from knowledge.teaching.growth import NEW_ROW, Draft, add_lesson

    interview = session.current_interview()
    outcome = outcome or (yield Ask("What is it?", read_name))
    source = read_source(interview.source.path, interview.source.options)  # It may be edited.
    tree = source.tree
    assert isinstance(tree, WrittenTree)
    outcome = tree.outcome_names.get(outcome) or outcome
    given = {**_as_conditions(interview.consultation), **(new_word or {})}
    given = {name: condition for name, condition in given.items() if name in tree.position}

    def misfits(row: Row) -> list[str]:
        return [n for n, each in row.conditions.items() if not overlap(each, given.get(n, each))]

    draft, new = Draft(tree.rows, tree.position), Row(NEW_ROW, {}, outcome)
    own_rows = [row for row in tree.rows if row.outcome == outcome]
    row = min(own_rows, key=lambda row: len(misfits(row)), default=new)
    if wrong := misfits(row):
        hint = f"If not, {outcome} gets a second row. If an answer was a slip, type back."
        if not (yield from _may_overwrite(session, tree, row, {n: given[n] for n in wrong}, hint)):
            row = new
    elif row is not new and not new_word:
        given = {}
    draft.take_up(row)
    for name, condition in given.items():
        if name in wrong or name not in row.conditions:
            draft.set(row.number, name, condition, _cell(tree.attribute(name), condition))
    yield from _settle_clashes(session, tree, draft)
    if any(draft.cells.values()):
        plan = partial(add_lesson, source.own_table(), draft)
        yield from _store(session, source.path, source.options, outcome, plan)
    else:
        yield Aside(f"These answers fit {outcome} already, so there is nothing to learn.")
        start_over(session, source.path, source.options)


def _as_conditions(consultation: Consultation) -> dict[str, Condition]:
    """Return the definite answers. A number is widened only to a range that some row has."""
    assert isinstance(consultation, WrittenConsultation)
    widened = lessons.widened_answers(consultation)
    ranged = {name for row in consultation.rows for name in row.conditions}
    return {
        name: widened[name] if name in ranged else as_condition(answer)
        for name, answer in consultation.answers.items()
        if is_definite(answer)
    }


def _cell(attribute: Attribute, condition: Condition) -> str:
    from knowledge.teaching.corrections import write_cell

    return write_cell(attribute, condition, "" if attribute.unit_is_declared else attribute.unit)


def _settle_clashes(session: Session, tree: Tree, draft: Draft) -> Steps[None]:
    """Ask for questions until each row of the lesson differs from those of other outcomes."""
    while clash := draft.clash():
        own, rival = clash
        distinction = yield from ask_to_tell_apart(tree, own.outcome, rival.outcome)
        assert distinction
        question, attribute, for_own, for_rival = distinction
        name = attribute.name if attribute else question
        other = as_condition(for_rival)
        changes: list[tuple[Row, Answer]] = []
        for row, answer in ((own, for_own), (rival, for_rival)):
            known = row.conditions.get(name)
            if known is not None and may_meet(answer, known) and not overlap(known, other):
                other = known
                continue
            other = as_condition(answer)
            cells = {name: other}
            if known is not None and not (yield from _may_overwrite(session, tree, row, cells)):
                break
            changes.append((row, answer))
        else:
            for row, answer in changes:
                condition = as_condition(answer)
                text = _cell(attribute, condition) if attribute else write_answer(answer)
                draft.set(row.number, name, condition, text)


def _may_overwrite(
    session: Session, tree: Tree, row: Row, cells: Mapping[str, Condition], hint: str = ""
) -> Steps[bool]:
    """Say what a row has, and offer to change that. A script is not asked, and changes nothing."""
    old = listing([f"{name} is {row.conditions[name]}" for name in cells])
    said = f"Row {row.number} has {row.outcome} where" if row.number else "You said before that"
    yield Aside(f"{said} {old}.")
    if not session.is_typed:
        return False
    question = f"Change that to {listing([*map(str, cells.values())])}?"
    return bool((yield Ask(question, partial(_read_yes_or_no, tree), [Aside(hint)] * bool(hint))))


def _read_yes_or_no(tree: Tree, line: str, advice: str = "Type yes or no, or back.") -> bool:
    if (is_yes := yes_or_no(tree, line)) is None:
        raise InputError(advice)
    return is_yes


def _store(
    session: Session, path: Path, options: dict[str, object], outcome: str, plan: Plan
) -> Iterator[Reply]:
    with changing(session, path, f"the lesson on {outcome}", plan):
        source = start_over(session, path, options)
    known = counted(len(source.tree.outcomes), "outcome")
    yield Say(f"Now I know {outcome}. Saved {path}, with {known}.")
    yield Aside("Think of another, or type undo or quit.")
