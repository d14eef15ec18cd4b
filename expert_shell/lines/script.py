"""Feeds the dispatcher from a script, an answer file or a pipe. Nothing here waits for a key."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from expert_shell.conversation import dialogue
from expert_shell.conversation.session import Feed, Session
from expert_shell.conversation.sources import Source
from expert_shell.lines import dispatch
from expert_shell.output.replies import Error, Failure, Note, Reply, Text
from knowledge.errors import InputError
from knowledge.files import read_text
from knowledge.model.questions import is_closed
from knowledge.text import counted


def run_file(session: Session, path: Path) -> Iterator[Reply]:
    with session.reading(Feed(path)):
        yield from run_lines(session, read_text(path).split("\n"), str(path))


def run_lines(session: Session, lines: Iterable[str], name: str) -> Iterator[Reply]:
    """Take each line as if it were typed. An error names its line, and the rest still run."""
    number = 0
    for number, line in enumerate(lines, 1):
        yield from _located(session, _respond(session, line.strip()), name, number)
        if session.is_over:
            yield from dialogue.close(session)
            return
    yield from _located(session, _skip_optional_question(session), name, number)
    if len(session.feeds) == 2:  # The command line opened this script, so no more lines follow.
        yield from _located(session, dialogue.end(session), name, number)


def _respond(session: Session, line: str) -> Iterator[Reply]:
    """Empty lines and comments are never part of a script's lesson."""
    is_question = line.endswith(("?", "？")) and "=" not in line and line != "?"
    if session.teaching and not (is_question or is_closed(line) or line.startswith("#")):
        yield from _skip_optional_question(session)
    if not session.teaching or (line and not line.startswith("#")):
        yield from dispatch.respond(session, line)


def _skip_optional_question(session: Session) -> Iterator[Reply]:
    """`teach` may ask for a new question. A script that goes on to other things has none."""
    if (teaching := session.teaching) and teaching.asking and teaching.asking.is_optional:
        yield from teaching.take("")
        yield from dialogue.go_on(session)


def replay_file(session: Session, source: Source, path: Path, as_json: bool) -> Iterator[Reply]:
    """Replay an answer file's consultations, and then go back to the one that was in hand."""
    in_hand = session.interview
    with session.reading(Feed(path, is_replay=True, wants_json=as_json)):
        try:
            session.interview = None
            dialogue.begin(session, source)
            yield from replay(session, read_text(path).split("\n"), str(path))
        finally:
            session.interview = in_hand


def replay(session: Session, lines: Iterable[str], name: str) -> Iterator[Reply]:
    """After an error, skip to the next consultation: this one's answers would be out of step."""
    replayed = broken = expectations = failed = 0
    feed = session.feed
    first = session.current_interview().question
    for part in _consultations(lines, first.values if first else ()):
        dialogue.begin(session, session.consulted_source())
        feed.has_failed = False
        for number, line in part:
            for reply in _located(session, dispatch.respond(session, line), name, number):
                failed += isinstance(reply, Failure)
                yield reply
            if session.is_over and not feed.path:  # It ends a pipe, as it does the prompt.
                yield from dialogue.close(session)
                return
            if session.is_over:  # It must not let the expectations below it pass unchecked.
                yield Error(f"{name}, line {number}: An answer file cannot quit. Use ---.")
                feed.has_failed = True
            if feed.has_failed:
                break
            expectations += line.startswith("=>")
        if not feed.has_failed:
            last_number, _ = part[-1]
            yield from _located(session, _finish(session), name, last_number)
        broken += feed.has_failed
        replayed += 1
        session.is_over = False
    if not replayed:
        yield from _located(session, _finish(session), name, 1)
    elif not session.wants_json:
        yield Text(_summary(replayed, broken, expectations, failed))


def _summary(replayed: int, broken: int, expectations: int, failed: int) -> str:
    total = counted(replayed, "consultation")
    if broken:
        total += f", {broken:,} with an error"
    if not expectations:
        return f"{total}; no expectations."
    return f"{total}; {expectations - failed:,} of {counted(expectations, 'expectation')} met."


def _consultations(
    lines: Iterable[str], values: tuple[str, ...]
) -> Iterator[list[tuple[int, str]]]:
    """Yield the numbered lines between each `---`, unless they are only comments.

    `values` are those of the first question, since a value such as `#1` is no comment.
    """
    numbered = ((number, text) for number, line in enumerate(lines, 1) if (text := line.strip()))
    for is_divider, group in groupby(numbered, lambda pair: dispatch.is_divider(pair[1])):
        part = [] if is_divider else list(group)
        if any(not text.startswith("#") or text in values for _, text in part):
            yield part


def _finish(session: Session) -> Iterator[Reply]:
    dialogue.concluded(session)
    yield from dialogue.close(session)


def _located(session: Session, replies: Iterator[Reply], name: str, number: int) -> Iterator[Reply]:
    """Put the file and line on each complaint that a line brings, and remember an error."""
    feed = session.feed
    try:
        for reply in replies:
            is_own_error = isinstance(reply, Error) and session.feed is feed
            is_replayed_note = isinstance(reply, Note) and session.is_replay
            if is_own_error or is_replayed_note or isinstance(reply, Failure):
                assert isinstance(reply, Text)
                reply = type(reply)(f"{name}, line {number}: {reply.text}")
            feed.has_failed |= isinstance(reply, Error)
            yield reply
    except InputError as error:
        feed.has_failed = True
        yield Error(f"{name}, line {number}: {error}")
        yield from dialogue.ask_again(session)
