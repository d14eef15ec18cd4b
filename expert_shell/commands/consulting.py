"""Commands that begin a consultation, or change its course."""

from argparse import Namespace
from collections.abc import Iterator

from expert_shell.conversation import dialogue, hearing
from expert_shell.conversation.interview import Interview
from expert_shell.conversation.reports import cautions
from expert_shell.conversation.session import Session
from expert_shell.conversation.sources import Source, locate
from expert_shell.conversation.wording import banner, preface
from expert_shell.lines.registry import JSON, Argument, command
from expert_shell.lines.script import replay_file
from expert_shell.output.replies import Aside, Reply, Text
from knowledge.answering.understanding import attribute_meant
from knowledge.consulting import consultation_of
from knowledge.errors import InputError
from knowledge.model.tree import RECORDS
from knowledge.text import listing


@command(
    "consult",
    Argument("--answers", metavar="FILE", help="replay this answer file"),
    JSON,
    source="SOURCE",
    moves_on=True,
)
def consult(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Answer the tree's questions, or replay an answer file.

    Answer in your own words, or with a value's first letters or its number in the menu. You can
    type ? (don't know), doubt such as "young or pre" or "young:0.7, pre:0.3", or "37 to 39".
    "age = young" gives a fact ahead. Where a value is also a command, /back is the command.
    """
    source: Source = arguments.source
    if session.is_replay:
        raise InputError("An answer file is for one tree. Begin the next consultation with ---.")
    if arguments.answers:
        path, _ = locate(arguments.answers)
        yield from dialogue.close(session)
        yield from dialogue.adopt(session, source)
        yield from replay_file(session, source, path, arguments.json)
        return
    yield from dialogue.adopt(session, source)
    yield from dialogue.leave(session)
    session.interview = Interview(source, consultation_of(source.tree, {}), as_json=arguments.json)
    if arguments.json and not (session.in_shell or session.is_typed):
        return  # What is piped in is an answer file, and nobody is there to greet.
    is_first_reading = arguments.is_new and session.is_typed and not source.is_example
    yield Text(banner(source.tree))
    yield from preface(source.tree)
    yield from map(Text, cautions(source, is_first_reading=is_first_reading))
    yield Text("Answer in your own words. Type why, back or ? (don't know) at any question.\n")


@command("back", in_chat=True, moves_on=True)
def back(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Take back the last answer."""
    if session.teaching:
        yield from dialogue.step_back(session)
        return
    interview = session.current_interview()
    session.interview = interview.earlier or interview.suspended or interview
    if session.interview is interview:
        yield Aside("There is no answer to take back.")


@command("change", text="ATTRIBUTE [= VALUE]", in_chat=True, moves_on=True)
def change(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Answer an earlier question again, and keep the other answers."""
    interview = session.current_interview()
    tree = interview.consultation.tree
    is_name = "=" not in arguments.text or tree.attribute_names.get(arguments.text)
    if is_name and (attribute := attribute_meant(tree, arguments.text)):
        session.interview = interview.reopening(attribute)
    else:
        yield from hearing.take(session, interview, arguments.text, hearing.read_loose_fact)


@command("again", in_chat=True, moves_on=True)
def again(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Begin a new consultation. Enter repeats an earlier answer where the question shows it."""
    yield from dialogue.close(session)
    interview = session.interview and (session.interview.suspended or session.interview)
    defaults = dict(interview.consultation.answers) if interview else None
    dialogue.begin(session, session.consulted_source(), defaults)


@command("instead", in_chat=True, moves_on=True)
def instead(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Grow a tree without all that you do not know, where the tree has no stand-in for it."""
    interview = session.current_interview()
    answers = interview.consultation.answers
    unknown = [name for name, answer in answers.items() if answer is None]
    if not unknown or interview.suspended:
        raise InputError("instead replaces the questions answered with ?, and there are none.")
    if interview.consultation.tree.kind != RECORDS:
        remark = "Rules and keys ask all that could help by themselves."
    elif interview.source.table is None and set(unknown) <= set(interview.consultation.without):
        remark = f"It is going on without {listing(unknown, 'or')} already."
    else:
        tree = interview.source.tree_without(unknown)
        session.interview = interview.then(consultation_of(tree, answers))
        remark = f"Going on without {listing(unknown)}."
    if not session.is_replay:
        yield Aside(remark)
