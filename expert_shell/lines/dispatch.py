"""Responds to one line. Typed lines, scripts, pipes and answer files all come through here."""

from collections.abc import Generator, Iterator, Sequence

from expert_shell.conversation import dialogue, game, lessons
from expert_shell.conversation.exchanges import Exchange
from expert_shell.conversation.session import Session
from expert_shell.lines.arguments import UsageError
from expert_shell.lines.registry import COMMANDS, Command
from expert_shell.lines.running import run_line
from expert_shell.output.replies import Aside, Echo, Note, Reply
from knowledge.answering.answers import Answers, NotAValue
from knowledge.answering.understanding import (
    Unclear,
    as_anything_else,
    doubt_typed_facts,
    hear,
    is_answer,
    offer_anything_else,
)
from knowledge.errors import InputError, suggestion
from knowledge.model.attributes import Attribute
from knowledge.model.questions import is_closed
from knowledge.model.tree import Tree
from knowledge.text import clip, fold

# In a lesson any words may be a name, so only these are commands without their slash.
_IN_A_LESSON = ("back", "again", "help", "why", "quit", "exit")


def respond(session: Session, line: str) -> Iterator[Reply]:
    line = line.strip()
    is_question = line.endswith(("?", "？")) and "=" not in line and line != "?"
    if session.exchange and not (is_question or line.startswith("#") or is_closed(line)):
        yield from pass_by(session)
    interview = session.interview
    if session.exchange:
        yield from _in_exchange(session, session.exchange, line)
        return
    if interview and (outcome := interview.teaching) and not command_in(session, line):
        rival = lessons.rival_of(interview.consultation, outcome)
        if rival and line.endswith("?") and line not in interview.consultation.answers:
            session.stop_teaching()
            yield from session.begin_exchange(lessons.tell_apart(session, outcome, rival, line))
        else:
            yield from lessons.teach(session, outcome, lessons.read_what_matters(interview, line))
        yield from dialogue.go_on(session)
        return
    tree = interview.consultation.tree if interview else session.source and session.source.tree
    try:
        fact = yield from _read_fact(session, tree, line) if tree and "=" in line else ()
    except Unclear as doubt:
        yield from dialogue.ask_back(session, doubt)
        return
    if fact:
        yield from _facts(session, fact, line)
        return
    question = interview.question if interview else None
    if command := command_in(session, line):
        yield from _command(session, command, line, question)
    elif question and _is_value(session, question, line):
        yield from _answer(session, question, line)
    elif not line or line.startswith("#"):
        return
    elif is_divider(line):
        yield from dialogue.end(session)
        dialogue.begin(session, interview.source if interview else session.current_source())
        yield from dialogue.go_on(session)
    elif line.startswith("=>"):
        yield from dialogue.expect(session, line[2:])
    elif question and ("=" not in line or _is_about(session, question, line)):
        yield from _answer(session, question, line)
    elif tree and "=" in line:
        dialogue.needed_fact(tree, line)
    elif interview and interview.source.grows and not line.startswith("/"):
        yield from _echo(session, line)
        yield from game.take_verdict(session, line)
        yield from dialogue.go_on(session)
    elif tree and not interview and " " in line:
        fact, unread = hear(tree, None, line, is_opening=True)
        if not fact:
            raise _not_understood(session, line)
        yield from _facts(session, fact, line, unread)
    else:
        raise _not_understood(session, line)


def pass_by(session: Session) -> Iterator[Reply]:
    """A script that goes on to other things has no question to add to its lesson."""
    exchange = session.exchange
    if exchange and exchange.asking and exchange.asking.is_optional and not session.is_typed:
        yield from exchange.take("")
        yield from dialogue.go_on(session)


def command_in(session: Session, line: str) -> Command | None:
    """Return the command that a line begins with. A value that matches in full wins over it."""
    word = line.split(maxsplit=1)[0].lower() if line else ""
    if (command := COMMANDS.get(word.removeprefix("/"))) is None or word.startswith("/"):
        return command
    if session.exchange:
        return command if line.lower() in _IN_A_LESSON else None
    question = session.interview.question if session.interview else None
    if question and _is_value(session, question, line):
        return None
    # "back pain, I think" begins with a value, and "train, I think" is one.
    spellings = (fold(question.label(value)) for value in question.values) if question else ()
    is_sentence = " " in line and any(f"{fold(line)} ".startswith(f"{s} ") for s in spellings)
    return None if question and is_sentence and _is_answer(session, question, line) else command


def is_divider(line: str) -> bool:
    """Whether a line is the `---` between two consultations."""
    return len(line) > 2 and not line.strip("-")


def _is_value(session: Session, question: Attribute, line: str) -> bool:
    if not line:  # Enter repeats an answer, or confirms one, only where the question showed it.
        interview = session.current_interview()
        return not session.is_replay and bool(
            interview.unclear or question.name in interview.defaults
        )
    return question.vocabulary.get(line) is not None


def _is_answer(session: Session, question: Attribute, line: str) -> bool:
    return is_answer(session.current_interview().consultation.tree, question, line)


def _is_about(session: Session, question: Attribute, line: str) -> bool:
    """Whether a line is an answer, or near enough to one to ask back."""
    try:
        hear(session.current_interview().consultation.tree, question, line, is_opening=False)
    except InputError as error:
        return isinstance(error, Unclear) and ("=" not in line or line[0] in "<>")
    return True


def _read_fact(session: Session, tree: Tree, line: str) -> Generator[Reply, None, Answers | None]:
    try:
        facts = dialogue.read_fact(tree, line)
    except NotAValue as unnamed:
        if session.is_typed and session.interview and unnamed.attribute.is_open:
            raise offer_anything_else(tree, unnamed.attribute, unnamed.text) from None
        facts = as_anything_else(unnamed)
        yield from () if unnamed.attribute.others_are_declared else [Note(unnamed.note)]
        return facts
    if facts and session.is_typed and (doubt := doubt_typed_facts(tree, facts, line)):
        raise doubt
    return facts


def _facts(
    session: Session, facts: Answers, line: str, unread: Sequence[str] = ()
) -> Iterator[Reply]:
    if session.interview is None:
        dialogue.begin(session, session.current_source())
    yield from _echo(session, line)
    yield from dialogue.note_unread(unread)
    yield from dialogue.take_fact(session, facts)
    yield from dialogue.go_on(session)


def _answer(session: Session, question: Attribute, line: str) -> Iterator[Reply]:
    yield from _echo(session, line)
    try:
        yield from dialogue.take_answer(session, question, line)
    except Unclear as doubt:
        yield from dialogue.ask_back(session, doubt)
        return
    except InputError as error:
        if session.is_typed and _is_question(line):
            yield from run_line(session, COMMANDS["why" if fold(line)[:3] == "why" else "help"], "")
        elif session.is_typed and question.is_open and isinstance(error, NotAValue):
            tree = session.current_interview().consultation.tree
            yield from dialogue.ask_back(session, offer_anything_else(tree, question, line))
            return
        elif question.others_are_declared and isinstance(error, NotAValue):
            yield from dialogue.take_fact(session, as_anything_else(error))
        else:
            raise
    yield from dialogue.go_on(session)


def _is_question(line: str) -> bool:
    from knowledge.answering.sentences import is_question

    return is_question(line)


def _in_exchange(session: Session, exchange: Exchange, line: str) -> Iterator[Reply]:
    command = command_in(session, line)
    if not session.is_typed and (not line or line.startswith("#")):
        return
    if command and command.name in ("help", "why"):
        yield Aside("Answer in your own words. back or Ctrl-C stops the lesson.")
    elif is_divider(line) or line.startswith("=>"):
        yield from dialogue.end(session)
    elif command:
        session.stop_teaching()
        yield Aside("Nothing was taught.")
        yield from dialogue.ask_again(session) if command.name == "back" else respond(session, line)
        return
    else:
        if not session.is_typed:
            yield Echo(line)
        yield from exchange.take(line)
    yield from dialogue.go_on(session)


def _command(
    session: Session, command: Command, line: str, question: Attribute | None
) -> Iterator[Reply]:
    before = session.interview
    yield from _echo(session, line)
    try:
        yield from run_line(session, command, "".join(line.split(maxsplit=1)[1:]))
    except UsageError:
        is_asked = session.is_typed and _is_question(line)
        if not (question and (is_asked or _is_about(session, question, line))):
            raise
        yield from _answer(session, question, line)  # "back p" is short for "back pain".
        return
    # "save me" may be meant as an answer, although it runs. A grown tree ends with a question.
    was_asked = before and (question or before.teaching or before.source.grows)
    may_be_answer = "=" in line or (was_asked and len(line.split()) > 1 and line[0] != "/")
    if not (command.in_chat or may_be_answer):
        session.feed.keep(line)
    if command.moves_on and session.interview is not before:
        yield from dialogue.go_on(session)
    elif not session.is_over and (command.moves_on or command.in_chat or session.is_typed):
        yield from dialogue.ask_again(session)


def _echo(session: Session, line: str) -> Iterator[Reply]:
    if session.interview and not (session.is_typed or session.is_replay):
        yield Echo(line)


def _not_understood(session: Session, line: str) -> InputError:
    word = line.split()[0].removeprefix("/")
    hint = suggestion(word, COMMANDS)
    if session.interview:
        return InputError(
            f"'{clip(line)}' is left over: no question is open, and it is not a command.{hint}"
        )
    return InputError(f"There is no command '{clip(word)}'.{hint or ' Type help.'}")
