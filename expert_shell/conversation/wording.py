"""How the expert puts a question and gives a conclusion."""

from collections.abc import Iterator

from expert_shell.conversation import cases, rows, tables
from expert_shell.conversation.interview import Interview
from expert_shell.output.replies import MOST_LINES, Aside, Grid, Json, Menu, Reply, Say, Text
from knowledge.answering.answers import (
    describe_answer,
    describe_far_out,
    describe_span,
    has_menu,
)
from knowledge.consultation import Consultation
from knowledge.consulting.messages import Message
from knowledge.consulting.result import Result, describe_notes, result_of
from knowledge.learned.consultation import LearnedConsultation
from knowledge.model.attributes import Attribute
from knowledge.model.tree import KEY, RULES, Tree
from knowledge.text import counted, listing
from knowledge.written.consultation import WrittenConsultation

MENU_LENGTH = 24


def banner(tree: Tree) -> str:
    title = tree.title
    if len(tree.tables) > 1:
        title += f" ({listing([each.title for each in tree.tables], most=None)})"
        basis = f"those {len(tree.tables)} tables"
    elif tree.kind == KEY:
        basis = counted(tree.rule_count, "description")
    elif tree.kind == RULES:
        basis = counted(tree.rule_count, "written rule")
    else:
        past = "saved rules" if tree.cases is None else counted(tree.cases, "past case")
        basis = f"{past}, in at most {counted(tree.size.most_questions, 'question')}"
    return f"{title}\nI work out '{tree.target}' from {basis}."


def preface(tree: Tree) -> Iterator[Reply]:
    """Give the profile's intro and notice."""
    yield from map(Text, filter(None, [tree.intro, tree.notice]))


def question(interview: Interview, attribute: Attribute) -> Iterator[Reply]:
    if interview.unclear:
        yield Say(interview.unclear.question, is_key=True)
        agree = "Press Enter" if interview.unclear.takes_enter else "Type yes"
        yield Aside(f"{agree} if so. Otherwise type no, another answer, or ?.")
        return
    if interview.queried is not None:
        yield Say(f"{describe_far_out(attribute, interview.queried)} Is that right?", is_key=True)
        yield Aside("Type yes, or the right number.")
        return
    yield Say(attribute.prompt, is_key=True)
    if attribute.is_number:
        kind = f"A number in {attribute.scale.unit}" if attribute.scale.unit else "A number"
        yield Aside(f"{kind}; {describe_span(attribute)}." if attribute.has_span else f"{kind}.")
    else:
        labels = [attribute.label(value) for value in attribute.in_order[:MENU_LENGTH]]
        if has_menu(attribute):
            labels = [f"{number} {label}" for number, label in enumerate(labels, 1)]
        yield Menu(labels)
        if hidden := len(attribute.values) - len(labels):
            yield Aside(f"and {hidden:,} more: type some letters to narrow them, or type help.")
        with_figures = {each for each in attribute.values if any(map(str.isdigit, each))}
        if attribute.choices.bins and with_figures <= attribute.choices.bins.keys():
            yield Aside("A number will do.")
    if attribute.name in interview.defaults:
        yield Aside(f"Enter: {describe_answer(attribute, interview.defaults[attribute.name])}")


def conclusion(
    consultation: Consultation, *, is_trial: bool = False, describes: bool = True
) -> Iterator[Reply]:
    result = result_of(consultation)
    if result.decided:
        yield from _decided(result, is_trial)
    else:
        yield from _undecided(result, f"{Message('trial_undecided' if is_trial else 'undecided')}.")
    for row in result.described if describes else ():
        clauses = "; ".join(each.describe() for each in consultation.tree.clauses(row.conditions))
        label = consultation.tree.label(row.outcome)
        yield Aside(f"{Message('description', outcome=label)} {clauses}.")


def _decided(result: Result, is_trial: bool) -> Iterator[Reply]:
    """Where several outcomes apply, each has its own details and advice."""
    heading = Message("trial_conclusion" if is_trial else "conclusion", outcome=result.label)
    is_several = len(result.hits) > 1
    lines = [
        f"{heading}{result.evidence.in_brackets}",
        *([] if is_several else describe_notes(result.is_urgent, result.details)),
        *map(str, result.reasons),
        "" if is_several else result.advice,
    ]
    yield Say("\n".join(filter(None, lines)), is_key=True)
    if is_several and any(each.notes for each in result.hits):
        yield from tables.outcomes(result.hits)


def _undecided(result: Result, heading: str) -> Iterator[Reply]:
    consultation, untaught = result.consultation, result.consultation.untaught
    if untaught.decided or consultation.lesson:
        yield Say(" ".join([heading, *map(str, result.reasons)]), is_key=True)
    elif isinstance(untaught, LearnedConsultation):
        yield from cases.undecided(untaught, heading, result)
    elif isinstance(untaught, WrittenConsultation) and not untaught.tree.is_collecting:
        yield from rows.undecided(untaught, heading, result)
    else:
        yield from tables.undecided(untaught, heading, result)
    if lessons := consultation.objections[:MOST_LINES]:
        lines = [
            ["taught", consultation.tree.label(row.outcome), rows.premise(consultation.tree, row)]
            for row in lessons
        ]
        yield Grid(lines, in_chat=True)


def as_json(consultation: Consultation) -> Json:
    return Json(result_of(consultation).to_dict())


def path_taken(consultation: Consultation) -> str:
    return (
        facts(consultation, consultation.asked or tuple(consultation.answers))
        or "No question was needed"
    )


def facts(consultation: Consultation, names: tuple[str, ...]) -> str:
    attribute, answers = consultation.tree.attribute, consultation.answers
    return listing(
        [f"{n} is {describe_answer(attribute(n), answers[n])}" for n in names], most=None
    )
