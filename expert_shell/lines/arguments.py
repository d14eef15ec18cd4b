"""Parses a command's words with `argparse`, and describes them, from its record."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import NoReturn

from expert_shell.lines.registry import TRAINING, Argument, Command
from expert_shell.output.replies import Grid, Reply, Text
from knowledge.errors import InputError, suggestion
from knowledge.text import clip


class UsageError(InputError):
    """The words do not fit the command, which has therefore done nothing."""


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{self.prog}: {clip(message, 200)}. See: help {self.prog}")


def split(text: str) -> list[str]:
    """Split at spaces outside quotes. A backslash is itself, as in a Windows path."""
    import shlex

    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
    try:
        return list(lexer)
    except ValueError:
        raise UsageError('A quote is not closed. Put a name that holds \' in "quotes".') from None


def parse(command: Command, words: list[str], in_shell: bool) -> Namespace:
    if command.text:
        text = " ".join(words).strip()
        if not text and not command.text.startswith("["):
            raise UsageError(f"Type it as: {command.name} {command.text}")
        return Namespace(text=text)
    if any("\0" in word for word in words):
        raise UsageError("A name cannot hold a null character.")
    parser = _Parser(prog=command.name, add_help=False, allow_abbrev=False)
    if command.source:
        # In the shell SOURCE may be left out, so `save tree.pkl` gives its one word to FILE.
        parser.add_argument("source", metavar=command.source, nargs="?" if in_shell else None)
    for argument in command.all_arguments():
        parser.add_argument(*argument.flags, **argument.settings)
    arguments, unknown = parser.parse_known_intermixed_args(words)
    if unknown:
        flags = [flag for each in command.all_arguments() for flag in each.spellings]
        hint = " Put a name with spaces in quotes." if len(words) > 1 else ""
        if unknown[0].startswith("-"):
            hint = suggestion(unknown[0], flags)
        raise UsageError(
            f"{command.name} does not take '{clip(unknown[0])}'.{hint} See: help {command.name}"
        )
    return arguments


def describe(command: Command, in_shell: bool) -> Iterator[Reply]:
    program = "" if in_shell else "expert-shell "
    paragraphs = re.split(r"\n\s*\n", command.handler.__doc__ or "")
    about = "\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)
    yield Text(f"usage: {program}{_usage(command, in_shell)}\n\n{about}")
    training = TRAINING if command.name == "train" else ()
    for title, arguments in (("", command.arguments), ("\nFor a table:", training)):
        if arguments:
            yield Text(title)
            yield Grid([[_spelled(a, a.spellings), a.settings["help"]] for a in arguments])
    if command.source and not training:
        yield Text("\nWith a table, it also takes the options that help train lists.")


def _usage(command: Command, in_shell: bool) -> str:
    source = "" if in_shell and command.name != "train" else command.source
    parts = [command.name, source, command.text]
    for argument in command.arguments:
        is_optional = argument.is_option and not argument.settings.get("required")
        shown = _spelled(argument, argument.flags[:1])
        parts.append(f"[{shown}]" if is_optional or argument.settings.get("nargs") else shown)
    return " ".join(filter(None, parts))


def _spelled(argument: Argument, flags: tuple[str, ...]) -> str:
    value = argument.settings.get("metavar") or "|".join(argument.settings.get("choices", ()))
    return f"{', '.join(flags)} {value}".strip() if argument.is_option else value
