"""Runs a command: parses its words, opens its SOURCE, and calls its handler."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from expert_shell.conversation.doubts import read_with_the_author
from expert_shell.conversation.reports import reading_notes
from expert_shell.conversation.session import Session
from expert_shell.conversation.sources import locate, open_source, read_source, user_path
from expert_shell.lines.arguments import UsageError, describe, parse, split
from expert_shell.lines.registry import Command, flag_of
from expert_shell.output.replies import Note, Reply
from knowledge.errors import InputError
from knowledge.files import is_unicode
from knowledge.options import OPTIONS, Scope

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


def run_line(session: Session, command: Command, rest: str) -> Iterator[Reply]:
    """Run a command with the rest of a typed line."""
    return run_words(session, command, [rest] if command.text else split(rest))


def run_words(session: Session, command: Command, words: list[str]) -> Iterator[Reply]:
    if "--help" in words or "-h" in words:
        yield from describe(command, session.in_shell)
        return
    if command.for_programs and session.in_shell:
        raise UsageError(f"That is for programs. Run it as: expert-shell {command.name} SOURCE")
    arguments = parse(command, words, session.in_shell)
    if command.source:
        yield from _open_source(session, command, arguments)
    yield from command.handler(session, arguments)


def _open_source(session: Session, command: Command, arguments: Namespace) -> Iterator[Reply]:
    """Set `arguments.source`.

    `classify` and `evaluate --test` read a second table, of cases. The options that are meant for
    that table go into `arguments.options`.
    """
    name = arguments.source
    options = {key: value for key in OPTIONS if (value := getattr(arguments, key)) is not None}
    if arguments.profile:
        options["profile"] = user_path(arguments.profile)
    has_cases = getattr(arguments, "cases", None) is not None
    for_cases: dict[str, Any] = {}
    if has_cases and name and "sheet" in options and not name.lower().endswith(_WORKBOOKS):
        for_cases["sheet"] = options.pop("sheet")
    if has_cases and "encoding" in options and not is_unicode(locate(arguments.cases)[0]):
        for_cases["encoding"] = options["encoding"]
    read = read_with_the_author if session.is_typed and not command.for_programs else read_source
    source = session.current_source() if name is None else open_source(name, options, read)
    if has_cases and (name is None or source.table is None):  # Only the cases are being read.
        reading = [key for key, option in OPTIONS.items() if option.scope is not Scope.TRAINING]
        for_cases |= {key: options.pop(key) for key in reading if key in options}
    if source.table is None and options:
        flag = flag_of(next(iter(options)))
        raise InputError(f"{flag} is for training on a table, and {source.name} is a saved tree.")
    if name is None and source.table and (options or command.name == "train"):
        source = read(source.path, source.options | options, source.is_example)

    arguments.source, arguments.options = source, for_cases
    arguments.is_new = source is not session.source
    is_reported = command.name == "train" or (command.name == "consult" and session.is_typed)
    if arguments.is_new and source.table and not is_reported:
        yield from map(Note, reading_notes(source.table, in_full=command.name == "columns"))
