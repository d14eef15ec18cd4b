"""`@command` lists each command in `COMMANDS`, which dispatch, help and completion read."""

from argparse import ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from expert_shell.conversation.session import Session
from expert_shell.output.replies import Reply
from knowledge.options import FLAG, OPTIONS, Option

Handler = Callable[[Session, Namespace], Iterable[Reply]]


class Argument:
    """What `argparse` takes: an option's flags or a positional's name, and its settings."""

    def __init__(self, *flags: str, **settings: Any) -> None:
        self.flags, self.settings = flags, settings

    @property
    def spellings(self) -> tuple[str, ...]:
        """Its flags, with the --no- form that `argparse` adds to a flag that is on or off."""
        if self.settings.get("action") is BooleanOptionalAction:
            return (*self.flags, self.flags[0].replace("--", "--no-"))
        return self.flags

    @property
    def is_option(self) -> bool:
        return self.flags[0].startswith("-")


def count(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10):
        raise ArgumentTypeError(f"'{text}' is not a whole number from 0 up")
    return int(text)


def flag_of(option: str) -> str:
    return "--" + option.replace("_", "-")


def _argument_for(name: str, option: Option) -> Argument:
    settings: dict[str, Any] = {"type": option.kind.from_text, "metavar": option.placeholder}
    if option.kind is FLAG:
        settings = {"action": BooleanOptionalAction}
    elif option.kind.choices:
        settings = {"type": option.kind.from_text, "choices": option.kind.choices}
    return Argument(flag_of(name), help=option.help, **settings)


FORCE = Argument("--force", action="store_true", help="replace the file, whatever it holds")
JSON = Argument("--json", action="store_true", help="print JSON, and nothing else")
PLOT = Argument(
    "--plot", metavar="FILE", nargs="?", const="", help="draw it, to a file or a window"
)
TRAINING = (
    *(_argument_for(name, option) for name, option in OPTIONS.items()),
    Argument("--profile", metavar="FILE", help="a profile, in place of the one beside the table"),
)


class Command(NamedTuple):
    name: str
    summary: str
    handler: Handler
    arguments: tuple[Argument, ...] = ()
    source: str = ""  # "SOURCE" or "TABLE" if it takes one; it then takes the training options too
    text: str = ""  # a placeholder such as "OUTCOME", if it takes the rest of the line unparsed
    in_chat: bool = False  # It is used in a consultation, and is kept out of the history.
    moves_on: bool = False  # The next question, or the conclusion, follows it.
    for_programs: bool = False  # It is run from the command line only, and asks nobody anything.

    def all_arguments(self) -> tuple[Argument, ...]:
        return self.arguments + (TRAINING if self.source else ())

    def positional_placeholder(self) -> str:
        """The placeholder, such as FILE, for a word that is not an option."""
        named = (each.settings["metavar"] for each in self.arguments if not each.is_option)
        return next(named, self.source)


COMMANDS: dict[str, Command] = {}


def command(name: str, *arguments: Argument, **traits: Any) -> Callable[[Handler], Handler]:
    """Register a handler. Its docstring is its help, and the first line its summary."""

    def register(handler: Handler) -> Handler:
        summary = (handler.__doc__ or "").partition("\n")[0]
        COMMANDS[name] = Command(name, summary, handler, arguments, **traits)
        return handler

    return register
