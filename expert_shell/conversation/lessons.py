"""Teaching: asks which answers matter, stores the correction, and says what it changes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING

from expert_shell.conversation import rows
from expert_shell.conversation.changes import changing
from expert_shell.conversation.distinctions import ask_to_tell_apart, read_question
from expert_shell.conversation.exchanges import Ask, Steps
from expert_shell.conversation.interview import Interview
from expert_shell.conversation.session import Session
from expert_shell.conversation.sources import Source
from expert_shell.output.progress import working
from expert_shell.output.replies import Aside, Grid, Note, Reply, Say
from knowledge.answering.answers import (
    Answer,
    Answers,
    as_condition,
    describe_answer,
    is_definite,
    may_meet,
    write_answer,
)
from knowledge.consultation import Consultation
from knowledge.consulting import consultation_of
from knowledge.consulting.graph import nodes_taken, root_of
from knowledge.errors import InputError
from knowledge.model.tree import Row
from knowledge.text import Vocabulary, amount, counted, fold, listing, rows_named
from knowledge.values.conditions import NOT_KNOWN, Condition, example_of, overlap

if TYPE_CHECKING:
    from knowledge.teaching.corrections import Lesson


def correct(session: Session, outcome: str) -> Steps[None]:
    """Teach by the answers that were given. A person says which of them matter."""
    consultation = session.current_interview().consultation
    answers, rival = consultation.answers, rival_of(consultation, outcome)
    has_choice = len(answers) > 1 or any(isinstance(each, float) for each in answers.values())
    if not (session.is_typed and has_choice):
        yield from store_correction(session, outcome, as_conditions(answers))
        return

    def read(line: str) -> str | dict[str, Condition]:
        is_question = rival and line.endswith("?") and line not in answers
        return read_question(line) if is_question else _read_what_matters(consultation, line)

    hints = [*_hints_on_what_matters(consultation, rival)]
    reply = yield Ask(f"Which of these answers make it {outcome}?", read, hints)
    if rival and isinstance(reply, str):
        yield from tell_apart(session, outcome, rival, reply)
    else:
        yield from store_correction(session, outcome, reply)


def as_conditions(answers: Answers) -> dict[str, Condition]:
    return {name: as_condition(answer) for name, answer in answers.items()}


def _hints_on_what_matters(consultation: Consultation, rival: str | None) -> Iterator[Reply]:
    answers = consultation.answers
    shown = {n: describe_answer(consultation.tree.attribute(n), answers[n]) for n in answers}
    lines = [[str(number), f"{name} is {shown[name]}"] for number, name in enumerate(shown, 1)]
    yield Grid(lines, "><", in_chat=True)
    yield Aside("Type their numbers, or press Enter for all of them.")
    if name := next((name for name in answers if isinstance(answers[name], float)), None):
        yield Aside(f"To widen one, write it in place of its number: {name} >= {shown[name]}")
    if rival:
        yield Aside("If it takes something else, type a new question, with its question mark.")


def _read_what_matters(consultation: Consultation, line: str) -> dict[str, Condition]:
    """Read "1 3", "fever, rash" or "rash and temp >= 38". An empty line means every answer."""
    every = as_conditions(consultation.answers)
    if fold(line) in ("", "all"):
        return every
    names, chosen = Vocabulary(every), dict[str, Condition]()
    parts = [line] if names.get(line) else re.split(r"(?i)[,;] ?(?!\d{3})| and (?![<>])", line)
    for part in filter(None, map(str.strip, parts)):
        numbers, rest = re.match(r"((?:\d{1,4}(?: +|$))*)(.*)", part).groups()  # type: ignore[union-attr]
        for number in map(int, numbers.split()):
            if not 1 <= number <= len(every):
                raise InputError(f"There is no answer {number}.")
            name = [*every][number - 1]
            chosen.setdefault(name, every[name])
        if rest:
            name, condition = _read_clause(consultation, names, rest)
            chosen[name] = condition or every[name]
    return chosen or every


def _read_clause(
    consultation: Consultation, names: Vocabulary, text: str
) -> tuple[str, Condition | None]:
    from knowledge.tables.taught import read_condition

    sign = None if names.get(text) else re.search(r"[<>≤≥=]| is ", text)
    name = names.find(text[: sign.start()] if sign else text, "answer for")
    if sign is None:
        return name, None
    cell = re.sub(r"^(=| is )", "", text[sign.start() :]).strip()
    answer = consultation.answers[name]
    condition = read_condition(consultation.tree.attribute(name), cell)
    if condition is None or answer is None or not may_meet(answer, condition):
        raise InputError(f"'{text}' does not take in the answer that was given.")
    return name, condition


def rival_of(consultation: Consultation, outcome: str) -> str | None:
    """Return the rival: the leading outcome, other than the one that is being taught."""
    return next((each for each in consultation.possible if each != outcome), None)


def would_replace(interview: Interview, rival: str) -> bool:
    """Whether a correction for these answers would overrule every case and row of the rival."""
    from knowledge.tables.table import Records, WrittenTable

    tree, table = interview.consultation.tree, interview.source.needed_table()
    if len(tree.tables) > 1 or tree.is_collecting:  # No one row gives the rival.
        return False
    taught = as_conditions(interview.consultation.answers)
    rows = [*tree.lessons, *(table.rows if isinstance(table, WrittenTable) else ())]
    for name, condition in taught.items():
        rest = tree.attribute(name).other_than(condition)
        for row in rows:
            if row.outcome == rival and overlap(row.conditions.get(name, rest), rest):
                return False
        if isinstance(table, Records) and name in table.position:
            is_rival = table.outcome_codes == tree.rank[rival]
            codes = {*table.codes[table.position[name]][is_rival].tolist()}
            levels = table.levels[table.position[name]]
            if any(code >= 0 and not condition.holds(levels.item(code)) for code in codes):
                return False
    return True


def widened_answers(consultation: Consultation) -> dict[str, Condition]:
    """Return the answers as conditions, with each number widened to the range of its branch."""
    answers = consultation.answers
    way = nodes_taken(root_of(consultation.tree), answers)[-1].conditions()
    return {
        name: way[name] if isinstance(each, float) and name in way else as_condition(each)
        for name, each in answers.items()
    }


def tell_apart(session: Session, outcome: str, rival: str, typed: str = "") -> Steps[None]:
    """Teach by a further question, which is kept with the corrections."""
    from knowledge.teaching.corrections import Lesson

    consultation = session.current_interview().consultation
    tree, answers = consultation.tree, consultation.answers
    or_else = f"Or press Enter if these answers mean {outcome}, and never {rival}."
    distinction = yield from ask_to_tell_apart(tree, outcome, rival, typed, or_else=or_else)
    if distinction is None:
        yield from correct(session, outcome)
        return
    conditions, attribute = widened_answers(consultation), distinction.attribute

    def lesson(concluding: str, answer: Answer) -> Lesson:
        if attribute is None:
            return Lesson(concluding, conditions, (distinction.question, write_answer(answer)))
        return Lesson(concluding, {**conditions, attribute.name: as_condition(answer)})

    if attribute and distinction.contradicts(answers):
        raise InputError(f"Nothing was taught: you gave {attribute.name} another answer.")
    # The rival gets a correction too, unless a third outcome could have the rival's answer.
    is_settled = consultation.decided or (
        {*consultation.possible} <= {outcome, rival} and all(map(is_definite, answers.values()))
    )
    rivals = [lesson(rival, distinction.for_rival)] if is_settled and not attribute else []
    yield from _store(session, *rivals, lesson(outcome, distinction.for_outcome))


def store_correction(
    session: Session, outcome: str, conditions: Mapping[str, Condition]
) -> Iterator[Reply]:
    """Store a correction, and go on with the tree that has it."""
    from knowledge.teaching.corrections import Lesson

    interview = session.current_interview()
    rival = rival_of(interview.consultation, outcome)
    yield from _store(session, Lesson(outcome, conditions))
    if rival and would_replace(interview, rival):
        yield Note(
            f"{outcome} now takes the place of {rival}. To keep both, type undo, and "
            "teach it again with a question that tells them apart."
        )


def _store(session: Session, *lessons: Lesson) -> Iterator[Reply]:
    from knowledge.tables import taught
    from knowledge.teaching import corrections

    interview = session.current_interview()
    before, outcome = interview.source, lessons[-1].outcome
    plan = partial(corrections.add_lessons, before.own_table(), before.tree, *lessons)
    # All the slow work is done in here, so that Ctrl-C leaves nothing stored.
    with changing(session, before.path, f"the lesson on {outcome}", plan):
        after = before.with_lessons()
        lesson, table = after.tree.lessons[0], after.needed_table()
        # The table has no answers to a new question, so there would be nothing to count.
        moves = after.tree.attributes == table.attributes and _what_it_moves(before, after, lesson)
    if session.source is before:
        session.source, session.is_unsaved = after, True
    answers = dict(interview.consultation.answers)
    answers |= {n: example_of(c) for n, c in lesson.conditions.items() if answers.get(n) is None}
    consultation = consultation_of(after.tree, answers)
    session.interview = interview.afresh(consultation)._replace(source=after)

    path = taught.taught_path(table.path, table.options)
    yield Say(f"Stored in {path}: {outcome} {rows.premise(after.tree, lesson)}.")
    if moves:
        yield Aside(moves)
    if unused := [name for name in consultation.answers if name not in lesson.conditions]:
        yield Aside(
            f"It holds whatever the answer for {listing(unused, 'or')}. undo takes it back."
        )
    if overruled := [each for each in before.tree.lessons if _disagree(lesson, each)]:
        numbers = rows_named(sorted(each.number for each in overruled))
        yield Aside(f"Where both fit, it overrules what was taught before, in {numbers}.")


def _what_it_moves(before: Source, after: Source, lesson: Row) -> str:
    from knowledge.classifying.comparing import moved_cases
    from knowledge.tables.selection import cases_open_to
    from knowledge.tables.table import Records, WrittenTable

    table = after.needed_table()
    if isinstance(table, WrittenTable) and not after.tree.is_collecting:
        numbers = [row.number for row in table.rows if _disagree(lesson, row)]
        if not numbers:
            return "It overrules none of the table's rows."
        return f"Where it fits, it overrules the table's {rows_named(numbers)}."
    if not isinstance(table, Records):
        return "Where it fits, it takes the place of whatever the rules give."
    with working("Comparing"):
        open_to_it = table.take(cases_open_to(table, lesson.conditions))
        moved = open_to_it.take(moved_cases(before.tree, after.tree, open_to_it).cases)
    text = f"It moves {amount(moved.cases)} of the table's {counted(table.cases, 'case')}."
    if len(moved):
        counts = zip(moved.outcome_counts.tolist(), table.outcomes, strict=True)
        recorded = sorted(counts, key=lambda pair: -pair[0])
        parts = [f"{outcome.name} ({amount(cases)})" for cases, outcome in recorded if cases]
        text += f" The table has them as {listing(parts, most=4)}."
    return text


def _disagree(first: Row, second: Row) -> bool:
    """Whether some answers fit two rows of different outcomes."""
    names = first.conditions.keys() & second.conditions.keys()
    pairs = ((first.conditions[name], second.conditions[name]) for name in names)
    can_both_fit = all(a is b is NOT_KNOWN or overlap(a, b) for a, b in pairs)
    return can_both_fit and first.outcome != second.outcome
