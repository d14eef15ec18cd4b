"""Commands that explain a consultation."""

from argparse import Namespace
from collections.abc import Iterator

from expert_shell.conversation import cases as of_cases
from expert_shell.conversation import dialogue, hearing, wording
from expert_shell.conversation import rows as of_rows
from expert_shell.conversation.session import Session
from expert_shell.lines.registry import Argument, command
from expert_shell.output.replies import MOST_LINES, Aside, Grid, Reply, Say
from knowledge.consulting import what_if
from knowledge.learned.consultation import LearnedConsultation
from knowledge.learned.routing import reached
from knowledge.text import counted, listing
from knowledge.written.consultation import WrittenConsultation


@command("why", in_chat=True)
def why(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Show what is known, and where each answer would lead."""
    interview = session.current_interview()
    consultation, attribute = interview.consultation, interview.question
    untaught = consultation.untaught
    known = wording.facts(consultation, tuple(consultation.answers)) or "Nothing is known yet"
    if attribute is None:
        yield from how(session, arguments)
    elif attribute != consultation.question:
        yield Say("You asked to change it.")
    elif attribute != untaught.question or consultation.lesson:
        yield Say(f"{known}.\nA taught correction depends on this.")
        yield from of_rows.branches(consultation)
    elif isinstance(untaught, LearnedConsultation):
        yield from of_cases.why(untaught, known)
        if consultation.objections:
            yield Aside("A taught correction may overrule that; rules lists them first.")
    else:
        yield from of_rows.why(consultation, known)


@command("how", in_chat=True)
def how(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Show the rule behind the conclusion, step by step, or how things stand so far."""
    consultation = session.current_interview().consultation
    untaught = consultation.untaught
    if consultation.lesson:
        yield Say(f"The correction in row {consultation.lesson.number} of what was taught:")
        yield of_rows.steps(consultation, consultation.lesson)
    elif isinstance(untaught, LearnedConsultation):
        yield from of_cases.how(untaught, first_rule=len(consultation.tree.lessons) + 1)
    else:
        assert isinstance(untaught, WrittenConsultation)
        yield from of_rows.how(untaught)


@command("cases", Argument("--all", action="store_true", help="list every row"), in_chat=True)
def cases(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """List the table's rows that fit the answers, with their row numbers."""
    interview = session.current_interview()
    untaught, most = interview.consultation.untaught, None if arguments.all else MOST_LINES
    if isinstance(untaught, LearnedConsultation):
        from knowledge.tables.selection import cases_at

        table = interview.source.needed_records()
        found = cases_at(table, [place.node for place in untaught.endings if place.weight]).tolist()
        names = [node.attribute.name for node in reached(untaught.places) if node.attribute]
        if len(table.attributes) <= 6:
            names = [*table.position]
        grid = of_cases.table_of(table, found[:most], [*dict.fromkeys(names)])
    else:
        found, grid = untaught.rows, of_rows.table_of(untaught.tree, untaught.rows[:most])
    yield Say(f"{counted(len(found), 'row')} of {interview.source.path.name}:")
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
    proposals = what_if(consultation, MOST_LINES)
    if not proposals:
        yield Say("No other answers give another outcome.")
        return
    rows = []
    for proposal in proposals:
        changes = listing([clause.describe() for clause in proposal.changes], most=None)
        provided = listing([clause.describe() for clause in proposal.provided], most=None)
        premise = (
            f"{changes}, provided that {provided}" if changes and provided else changes + provided
        )
        rows.append([proposal.outcome, f"if {premise}" if premise else "as things stand"])
    if consultation.question:
        yield Say("The nearest way to each outcome from here:")
    else:
        yield Say("The fewest changes for each other outcome:")
    yield Grid(rows, in_chat=True)
    if len(rows) == MOST_LINES < len(consultation.tree.concluded) - 1:
        yield Aside("These are the nearest. rules --outcome OUTCOME shows the ways to any other.")
