"""Commands that explain a consultation."""

from argparse import Namespace
from collections.abc import Iterator

from expert_shell.conversation import cases as of_cases
from expert_shell.conversation import dialogue, hearing, wording
from expert_shell.conversation import rows as of_rows
from expert_shell.conversation import tables as of_tables
from expert_shell.conversation.session import Session
from expert_shell.conversation.sources import Source
from expert_shell.lines.registry import Argument, command
from expert_shell.output.progress import worked_out, working
from expert_shell.output.replies import MOST_LINES, Aside, Grid, Reply, Say
from knowledge.consultation import Consultation
from knowledge.consulting import what_if
from knowledge.learned.consultation import LearnedConsultation
from knowledge.learned.routing import reached
from knowledge.linked.consultation import LinkedConsultation
from knowledge.text import counted, listing
from knowledge.written.consultation import WrittenConsultation


@command("why", in_chat=True)
def why(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Show what is known, and where each answer would lead."""
    interview = session.current_interview()
    consultation, attribute = interview.consultation, interview.question
    known = wording.facts(consultation, tuple(consultation.answers)) or "Nothing is known yet"
    if attribute is None:
        yield from worked_out(_how(consultation))
    elif attribute != consultation.question:
        yield Say("You asked to change it.")
    else:
        yield from worked_out(_why(consultation, known))


def _why(consultation: Consultation, known: str) -> Iterator[Reply]:
    untaught = consultation.untaught
    if consultation.question != untaught.question or consultation.lesson:
        yield Say(f"{known}.\nA taught correction depends on this.")
        yield from of_rows.branches(consultation)
    elif isinstance(untaught, LinkedConsultation):
        need, own = of_tables.need(untaught)
        yield from _why(own, f"{known}.\n{need}")
    elif isinstance(untaught, LearnedConsultation):
        yield from of_cases.why(untaught, known)
        if consultation.objections:
            yield Aside("A taught correction may change that.")
    elif isinstance(untaught, WrittenConsultation) and untaught.tree.is_collecting:
        yield from of_tables.why_collected(untaught, known)
    else:
        yield from of_rows.why(consultation, known)


@command("how", in_chat=True)
def how(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Show the rule behind the conclusion, step by step, or how things stand so far."""
    yield from worked_out(_how(session.current_interview().consultation))


def _how(consultation: Consultation) -> Iterator[Reply]:
    untaught = consultation.untaught
    if consultation.lesson:
        yield Say(f"The correction in row {consultation.lesson.number} of what was taught:")
        yield of_rows.steps(consultation, consultation.lesson)
    elif isinstance(untaught, LinkedConsultation):
        for index in of_tables.in_order(untaught):
            yield of_tables.heading(untaught, index)
            yield from _how(untaught.part(index))
    elif isinstance(untaught, LearnedConsultation):
        yield from of_cases.how(untaught, first_rule=len(consultation.tree.lessons) + 1)
    else:
        assert isinstance(untaught, WrittenConsultation)
        explain = of_tables.how_collected if untaught.tree.is_collecting else of_rows.how
        yield from explain(untaught)


@command("cases", Argument("--all", action="store_true", help="list every row"), in_chat=True)
def cases(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """List the table's rows that fit the answers, with their row numbers."""
    interview = session.current_interview()
    untaught, most = interview.consultation.untaught, None if arguments.all else MOST_LINES
    if not isinstance(untaught, LinkedConsultation):
        yield from _cases(untaught, interview.source, 0, interview.source.path.name, most)
        return
    for index in of_tables.in_order(untaught):
        own = untaught.part(index).untaught
        yield from _cases(own, interview.source, index, own.tree.title, most)


def _cases(
    untaught: Consultation, source: Source, part: int, name: str, most: int | None
) -> Iterator[Reply]:
    if isinstance(untaught, LearnedConsultation):
        from knowledge.tables.selection import cases_at

        table = source.needed_records(part)
        found = cases_at(table, [place.node for place in untaught.endings if place.weight]).tolist()
        names = [node.attribute.name for node in reached(untaught.places) if node.attribute]
        if len(table.attributes) <= 6:
            names = [*table.position]
        grid = of_cases.table_of(table, found[:most], [*dict.fromkeys(names)])
    else:
        found, grid = untaught.rows, of_rows.table_of(untaught.tree, untaught.rows[:most])
    yield Say(f"{counted(len(found), 'row')} of {name}:")
    yield grid
    if len(grid.rows) < len(found):
        yield Aside("cases --all lists the rest.")


@command("whatif", text="[ATTRIBUTE = VALUE]", in_chat=True)
def whatif(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Show the fewest changes that give each other outcome, or try one change."""
    interview = session.current_interview()
    if arguments.text:
        trial = interview.afresh(interview.consultation)
        trial = trial._replace(suspended=interview.suspended or interview)
        yield from hearing.take(session, trial, arguments.text, hearing.read_loose_fact)
        if not session.current_interview().question:
            yield from dialogue.conclude_trial(session)
        return
    consultation = interview.consultation
    with working("Thinking"):
        proposals = what_if(consultation, MOST_LINES)
    if not proposals:
        yield Say("I found no other answers that give another outcome.")
        return
    rows = []
    for proposal in proposals:
        changes = listing([clause.describe() for clause in proposal.changes], most=None)
        provided = listing([clause.describe() for clause in proposal.provided], most=None)
        premise = (
            f"{changes}, provided that {provided}" if changes and provided else changes + provided
        )
        rows.append(
            [
                consultation.tree.label(proposal.outcome),
                f"if {premise}" if premise else "as things stand",
            ]
        )
    if consultation.question:
        yield Say("The nearest way to each outcome from here:")
    else:
        yield Say("The fewest changes for each other outcome:")
    yield Grid(rows, in_chat=True)
    if len(rows) == MOST_LINES < len(consultation.tree.concluded) - 1:
        yield Aside("These are the nearest. rules --outcome OUTCOME shows the ways to any other.")
