"""A knowledge base that grows by conversation, as in the old game of guessing the animal."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from expert_shell.conversation import dialogue, lessons
from expert_shell.conversation.distinctions import Distinction, ask_to_tell_apart, read_name
from expert_shell.conversation.exchanges import Ask, Steps
from expert_shell.conversation.interview import Interview
from expert_shell.conversation.session import Session
from expert_shell.conversation.sources import read_source
from expert_shell.output.replies import Aside, Reply, Say
from knowledge.answering.answers import is_definite, may_meet, write_answer
from knowledge.answering.understanding import yes_or_no
from knowledge.errors import InputError
from knowledge.model.tree import KEY, Row, Tree
from knowledge.text import counted, fold, listing
from knowledge.written.tree import WrittenTree


def from_nothing(session: Session, path: Path) -> Steps[None]:
    """Ask for two outcomes and a question between them, and write those as a new table."""
    from knowledge.teaching.growth import Difference, begin_table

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
    distinction = yield from ask_to_tell_apart(tree, outcome, first)
    assert distinction
    lessons.refuse_after_failure(session)
    own, rivals = write_answer(distinction.for_outcome), write_answer(distinction.for_rival)
    begin_table(
        path, target, outcome, Difference(distinction.question, None, own, 2, first, rivals)
    )
    yield from _next_round(session, path, {}, outcome)


def take_reply_to_guess(session: Session, line: str) -> Iterator[Reply]:
    """Act on the reply to "Is that right?" or "Is it one of these?"."""
    interview = session.current_interview()
    is_right, outcome = _read_reply(interview.consultation.tree, line)
    if is_right:
        yield from dialogue.close(session)
        yield Aside("Good. Think of another, or type quit.")
        dialogue.begin(session, interview.source)
    else:
        yield from session.begin_teaching(add_outcome(session, interview, outcome))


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


def add_outcome(session: Session, interview: Interview, outcome: str) -> Steps[None]:
    """Add a row for the right outcome, and tell it from each row that fits the same answers."""
    from knowledge.teaching.corrections import write_cell
    from knowledge.teaching.growth import Difference, add_row

    source, consultation = interview.source, interview.consultation
    tree = consultation.tree
    outcome = outcome or (yield Ask("What is it?", read_name))
    outcome = tree.outcome_names.get(outcome) or outcome
    if outcome in consultation.possible:
        yield Aside(f"These answers fit {outcome} already, so there is nothing to learn.")
        dialogue.begin(session, source)
        return
    yield from _warn_of_earlier_row(interview, outcome)
    answers = {n: each for n, each in consultation.answers.items() if is_definite(each)}
    differences = []
    for row in consultation.rows:
        while all(may_meet(answers.get(name), each) for name, each in row.conditions.items()):
            distinction = yield from ask_to_tell_apart(tree, outcome, row.outcome)
            assert distinction
            if objection := _objection(distinction, row, interview):
                yield Aside(objection)
                continue
            name = distinction.attribute.name if distinction.attribute else None
            rivals = None if name in row.conditions else write_answer(distinction.for_rival)
            own = write_answer(distinction.for_outcome)
            differences.append(
                Difference(distinction.question, name, own, row.number, row.outcome, rivals)
            )
            answers |= {name: distinction.for_outcome} if name else {}
            break
    lessons.refuse_after_failure(session)
    conditions = lessons.widened_answers(consultation)
    cells = {n: write_cell(tree.attribute(n), conditions[n]) for n in answers if n in conditions}
    add_row(source.own_table(), outcome, cells, differences)
    yield from _next_round(session, source.path, source.options, outcome)


def _warn_of_earlier_row(interview: Interview, outcome: str) -> Iterator[Reply]:
    """The table may have this outcome under other answers, so one of today's may be a slip."""
    tree, answers = interview.consultation.tree, interview.consultation.answers
    assert isinstance(tree, WrittenTree)
    if row := next((row for row in tree.rows if row.outcome == outcome), None):
        pairs = row.conditions.items()
        other = [f"{n} is {each}" for n, each in pairs if not may_meet(answers.get(n), each)]
        yield Aside(
            f"Row {row.number} has {outcome} where {listing(other)}. If that is not so in every "
            "case, go on. If an answer was a slip, type back."
        )


def _objection(distinction: Distinction, row: Row, interview: Interview) -> str:
    """Say why a question that the table has already cannot be used with these answers."""
    if distinction.attribute is None:
        return ""
    name, answers = distinction.attribute.name, interview.consultation.answers
    if distinction.contradicts(answers):
        return f"You answered that with {write_answer(answers[name])} before."
    known = row.conditions.get(name)
    if known is not None and (
        known.holds(distinction.for_outcome) or not known.holds(distinction.for_rival)
    ):
        return f"Row {row.number} has {row.outcome} where {name} is {known}."
    return ""


def _read_yes_or_no(
    tree: Tree, line: str, advice: str = "Type yes or no, or back to stop."
) -> bool:
    if (is_yes := yes_or_no(tree, line)) is None:
        raise InputError(advice)
    return is_yes


def _next_round(
    session: Session, path: Path, options: dict[str, object], outcome: str
) -> Iterator[Reply]:
    source = read_source(path, options)
    session.source, session.is_unsaved = source, False
    dialogue.begin(session, source)
    known = counted(len(source.tree.outcomes), "outcome")
    yield Say(f"Now I know {outcome}. Saved {path}, with {known}.")
    yield Aside("Think of another, or type quit.")
