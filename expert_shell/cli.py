"""The program's entry: one command from the command line, or the shell."""

import io
import os
import sys
from collections.abc import Iterator, Sequence

import expert_shell.commands  # noqa: F401 - This registers the commands.
from expert_shell.conversation import dialogue
from expert_shell.conversation.session import Feed, Session
from expert_shell.lines import script
from expert_shell.lines.registry import COMMANDS
from expert_shell.lines.running import run_words
from expert_shell.output.console import is_terminal
from expert_shell.output.replies import Error, Note, Reply, Text
from expert_shell.output.screen import Screen
from knowledge.errors import InputError, suggestion
from knowledge.examples import EXAMPLES


def main(arguments: Sequence[str] | None = None) -> int:
    _prepare_process()
    session = Session(Feed(is_typed=is_terminal(sys.stdin)))
    screen = Screen(wants_json=lambda: session.wants_json)
    try:
        _run(session, screen, list(sys.argv[1:] if arguments is None else arguments))
        screen.flush()
    except InputError as error:
        screen.show(Error(str(error)))
    except KeyboardInterrupt:
        screen.show(Note("\nStopped."))
        return 130
    except MemoryError:
        screen.show(Error("There is not enough memory for this."))
    except OSError as error:
        screen.show(Error(f"{error.filename or 'Input'}: {error.strerror}."))
    return screen.status


def _prepare_process() -> None:
    # Nothing here multiplies matrices, and starting BLAS's threads slows the import of NumPy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Jupyter names a backend that only works inside it. Importing matplotlib would fail on that.
    os.environ.pop("MPLBACKEND", None)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # The caller closed it.
            setattr(sys, name, io.StringIO())
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):  # Pipes carry UTF-8, whatever the locale.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _run(session: Session, screen: Screen, arguments: list[str]) -> None:
    """Run the command line. The shell follows if that was empty, or began a consultation."""
    screen.show_all(_command_line(session, arguments))
    if arguments and (not (session.interview or session.teaching) or arguments[0] == "run"):
        return
    is_typed, as_json = session.is_typed, session.wants_json
    feed = Feed(is_typed=is_typed, is_replay=as_json and not is_typed, wants_json=as_json)
    with session.reading(feed):
        screen.show_all(dialogue.go_on(session))
        if is_typed:
            from expert_shell.lines.prompt import converse

            converse(session, screen)
            screen.status = 0  # Mistakes at the prompt were seen and dealt with there.
        else:
            take = script.replay if as_json else script.run_lines
            screen.show_all(take(session, _piped_lines(screen), "standard input"))
        screen.show_all(_parting(session))


def _command_line(session: Session, arguments: list[str]) -> Iterator[Reply]:
    if not arguments:
        if session.is_typed:
            yield Text(
                "Type train TABLE, load FILE, new FILE or consult lenses. help lists the commands."
            )
        return
    first, *rest = arguments
    if first in ("-h", "--help"):
        yield from run_words(session, COMMANDS["help"], [])
    elif first in ("-V", "--version"):
        from importlib.metadata import version

        yield Text(f"expert-shell {version('expert-shell')}")
    elif first in COMMANDS:
        yield from run_words(session, COMMANDS[first], rest)
    elif first.lower() in EXAMPLES or os.path.exists(first) or not first.isalpha():
        yield from run_words(session, COMMANDS["consult"], arguments)
    else:
        hint = suggestion(first, [*COMMANDS, *EXAMPLES]) or " Try expert-shell help."
        raise InputError(f"There is no command, file or example '{first}'.{hint}")


def _piped_lines(screen: Screen) -> Iterator[str]:
    """Each line is taken as it comes, so that another program can hold a conversation."""
    screen.flush()
    for line in sys.stdin or ():
        yield line.removeprefix("\ufeff")
        screen.flush()


def _parting(session: Session) -> Iterator[Reply]:
    if session.stop_teaching():
        yield Note("Nothing was taught, because the lesson was not finished.")
    if session.is_unsaved and session.source:
        yield Note(f"The tree was not saved. Training on {session.source.name} grows it again.")
