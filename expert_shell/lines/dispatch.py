"""Responds to one line. Typed lines, scripts, pipes and answer files all come through here."""

from collections.abc import Iterator

from expert_shell.conversation import dialogue
from expert_shell.conversation.exchanges import Exchange
from expert_shell.conversation.session import Session
from expert_shell.lines.arguments import UsageError
from expert_shell.lines.registry import COMMANDS, Command
from expert_shell.lines.running import run_line
from expert_shell.lines.waiting import waiting_for
from expert_shell.output.replies import Aside, Echo, Reply


def respond(session: Session, line: str) -> Iterator[Reply]:
    line = line.strip()
    waiting = waiting_for(session, line)
    if _is_mark(line) and not waiting.claims(line):
        yield from _follow_mark(session, line)
        return
    if (session.interview or session.teaching) and not (session.is_typed or session.is_replay):
        yield Echo(line)
    command = command_in(line)
    if command and (line.startswith("/") or not waiting.claims(line)):
        yield from _run(session, waiting, command, line)
    else:
        yield from _reply(session, waiting, line)


def command_in(line: str) -> Command | None:
    """Return the command that a line begins with."""
    return COMMANDS.get("".join(line.split()[:1]).lower().removeprefix("/"))


def is_divider(line: str) -> bool:
    """Whether a line is the `---` between two consultations."""
    return len(line) > 2 and not line.strip("-")


def _is_mark(line: str) -> bool:
    """Whether a line is empty, a comment, an expectation or a divider."""
    return not line or line.startswith(("#", "=>")) or is_divider(line)


def _follow_mark(session: Session, line: str) -> Iterator[Reply]:
    if line.startswith("=>"):
        yield from dialogue.expect(session, line[2:])
    elif is_divider(line):
        yield from dialogue.end(session)
        dialogue.begin(session, session.consulted_source())
        yield from dialogue.go_on(session)


def _reply(session: Session, waiting: Exchange, line: str) -> Iterator[Reply]:
    yield from waiting.take(line)
    yield from dialogue.go_on(session)


def _run(session: Session, waiting: Exchange, command: Command, line: str) -> Iterator[Reply]:
    if session.teaching and command.name in ("help", "why"):
        yield Aside("Answer in your own words. back goes back, and Ctrl-C stops the lesson.")
        yield from dialogue.ask_again(session)
        return
    if command.name not in ("back", "undo") and session.stop_teaching():
        yield Aside("Nothing was taught.")
    before, rest = session.interview, "".join(line.split(maxsplit=1)[1:])
    try:
        yield from run_line(session, command, rest)
    except UsageError:
        if not waiting.understands(line):
            raise
        yield from _reply(session, waiting, line)  # "back p" is short for "back pain".
        return
    # "save me" runs, and yet it may have been meant as an answer. Those stay out of the history.
    may_be_answer = "=" in line or (waiting.expects_an_answer and rest and not line.startswith("/"))
    if not (command.in_chat or may_be_answer):
        session.feed.add_to_history(line)
    if command.moves_on and session.interview is not before:
        yield from dialogue.go_on(session)
    elif not session.is_over and (command.moves_on or command.in_chat or session.is_typed):
        yield from dialogue.ask_again(session)
