"""How the expert puts a question and gives a conclusion."""

from collections.abc import Iterator

from expert_shell.conversation import cases, rows
from expert_shell.conversation.interview import Interview
from expert_shell.output.replies import MOST_LINES, Aside, Grid, Json, Menu, Reply, Say
from knowledge.answering.answers import Answer, describe_answer, has_menu
from knowledge.consultation import Consultation
from knowledge.consulting.corrected import CorrectedConsultation
from knowledge.learned.consultation import LearnedConsultation
from knowledge.model.attributes import Attribute
from knowledge.model.tree import KEY, Tree
from knowledge.text import counted, listing
from knowledge.written.consultation import WrittenConsultation
from knowledge.written.tree import WrittenTree

MENU_LENGTH = 24


def banner(tree: Tree) -> str:
    title = tree.title if tree.title.endswith("?") else f"{tree.title}:"
    if isinstance(tree, WrittenTree):
        size = f"a key of {counted(len(tree.rows), 'row')}"
        if tree.kind != KEY:
            size = f"{len(tree.rows):,} written rules"
        return f"{title} {size}, concluding {tree.target}."
    records = "" if tree.cases is None else f"records of {counted(tree.cases, 'case')}, "
    rules, most = counted(tree.size.leaves, "rule"), counted(tree.size.most_questions, "question")
    return f"{title} {records}{rules}, at most {most}, concluding {tree.target}."


def question(interview: Interview, attribute: Attribute) -> Iterator[Reply]:
    if interview.unclear:
        yield Say(interview.unclear.question, is_key=True)
        yield Aside("Press Enter if so. Otherwise type no, another answer, or ?.")
        return
    if interview.queried is not None:
        yield Say(f"{far_out(attribute, interview.queried)} Is that right?", is_key=True)
        yield Aside("Type yes, or the right number.")
        return
    yield Say(attribute.prompt, is_key=True)
    if attribute.is_number:
        kind = f"A number in {attribute.unit}" if attribute.unit else "A number"
        yield Aside(f"{kind}; {_span(attribute)}." if attribute.has_span else f"{kind}.")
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


def far_out(attribute: Attribute, answer: Answer) -> str:
    shown = describe_answer(attribute, answer)
    return f"{shown} is far out for {attribute.name}: {_span(attribute)}."


def conclusion(consultation: Consultation, *, is_trial: bool = False) -> Iterator[Reply]:
    base = untaught(consultation)
    if not consultation.decided:
        yield from _undecided(consultation, "It would be undecided" if is_trial else "Undecided")
        return
    if isinstance(consultation, CorrectedConsultation) and consultation.is_overruled:
        support, cautions = "as taught", [*_what_was_overruled(base)]
    elif isinstance(base, LearnedConsultation):
        support, cautions = cases.support(base), [*cases.cautions(base)]
    else:
        support, cautions = base.remark, []
    lead = "It would be" if is_trial else "Conclusion"
    head = f"{lead}: {consultation.conclusion}" + (f" ({support})" if support else "")
    details = [f"{name}: {text}" for name, text in consultation.details.items()]
    yield Say(
        "\n".join(filter(None, [head, *details, *cautions, consultation.advice])), is_key=True
    )


def untaught(consultation: Consultation) -> Consultation:
    return consultation.base if isinstance(consultation, CorrectedConsultation) else consultation


def _what_was_overruled(base: Consultation) -> Iterator[str]:
    if isinstance(base, LearnedConsultation) and base.question is None and cases.is_tie(base):
        yield "The table alone gives a tie."
    elif base.question is None and base.possible:
        verb = "gives" if base.decided else "leans to"
        backing = f" ({base.remark})" if base.remark else ""
        yield f"The table alone {verb} {base.conclusion}{backing}."


def _undecided(consultation: Consultation, lead: str) -> Iterator[Reply]:
    base = untaught(consultation)
    objections = consultation.objections if isinstance(consultation, CorrectedConsultation) else []
    if base.decided or consultation.is_taught:
        yield Say(
            f"{lead}. It is {consultation.conclusion}, unless a correction applies.", is_key=True
        )
    elif isinstance(base, LearnedConsultation):
        yield from cases.undecided(base, lead)
    else:
        assert isinstance(base, WrittenConsultation)
        yield from rows.undecided(base, lead)
    lessons = [each.lesson for each in objections[:MOST_LINES]]
    if lessons:
        lines = [
            ["taught", each.outcome, rows.premise(consultation.tree, each)] for each in lessons
        ]
        yield Grid(lines, in_chat=True)


def as_json(consultation: Consultation) -> Json:
    return Json(
        {
            "asked": consultation.asked,
            "conclusion": consultation.conclusion,
            "decided": consultation.decided,
            "shares": dict(consultation.shares),
            "estimate": consultation.is_estimate,
            "possible": consultation.possible,
            "rows": [row.number for row in consultation.rows],
            "details": dict(consultation.details),
            "taught": consultation.is_taught,
        }
    )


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


def _span(attribute: Attribute) -> str:
    return f"the cases range from {attribute.describe_span()}"
