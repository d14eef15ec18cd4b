"""Feeds the dispatcher from the keyboard."""

import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app
from prompt_toolkit.buffer import CompletionState
from prompt_toolkit.completion import Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import create_output
from prompt_toolkit.shortcuts import CompleteStyle
from prompt_toolkit.styles import Style

from expert_shell.conversation import dialogue
from expert_shell.conversation.session import Session
from expert_shell.lines import dispatch
from expert_shell.lines.completion import ShellCompleter, choices, has_long_menu
from expert_shell.output.replies import Aside, Error, Note
from expert_shell.output.screen import YOU, Screen, is_dumb
from expert_shell.output.typesetting import cells, wrap
from knowledge.errors import InputError
from knowledge.model.tree import RECORDS
from knowledge.text import percent, printable

_STYLE = Style.from_dict({"prompt": "bold ansigreen"})


class CommandHistory(FileHistory):
    """The arrow keys recall any line of this run. Only `keep` writes to the file."""

    def __init__(self) -> None:
        state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
        self.path = Path(state, "expert-shell", "history")
        super().__init__(self.path)

    def load_history_strings(self) -> Iterable[str]:
        with suppress(OSError):
            return dict.fromkeys(map(printable, super().load_history_strings()))
        return []

    def store_string(self, string: str) -> None:
        """This is called on Enter, before anyone knows whether the line is a private answer."""

    def keep(self, command: str) -> None:
        with suppress(OSError):
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            super().store_string(command)


def converse(session: Session, screen: Screen) -> None:
    """Read and respond until the user leaves. The shell survives every error."""
    read = _read_plainly if is_dumb() else _line_editor(session)
    is_refused = False
    while not session.is_over:
        try:
            screen.flush()
            lines = read(is_refused)
        except EOFError:
            return
        except KeyboardInterrupt:
            is_refused = False
            screen.show_all([Aside(_cancel(session)), *dialogue.ask_again(session)])
            continue
        is_refused &= not lines.strip()
        try:
            for line in lines.split("\n"):  # Pasted text can be several lines.
                screen.show_all(dispatch.respond(session, line))
        except InputError as error:
            is_refused = not (session.teaching or dispatch.command_in(line))
            if is_refused and session.interview:
                session.interview = session.interview.choosing()
            screen.show_all([Error(str(error)), *dialogue.ask_again(session)])
        except KeyboardInterrupt:
            screen.show_all([Note("\nStopped."), *dialogue.ask_again(session)])


def _line_editor(session: Session) -> Callable[[bool], str]:
    history = CommandHistory()
    session.feed.add_to_history = history.keep
    prompt: PromptSession[str] = PromptSession(
        [("class:prompt", YOU)],
        history=history,
        completer=ShellCompleter(session),
        complete_while_typing=False,
        key_bindings=_keys(),
        enable_suspend=True,
        style=_STYLE,
        output=create_output(always_prefer_tty=True),  # Standard output may be a file.
    )

    def read(is_refused: bool) -> str:
        interview, buffer = session.interview, prompt.default_buffer
        offered = _to_choose_from(session, is_refused)
        prompt.bottom_toolbar = " Arrow keys and Enter, or type" if offered else _toolbar(session)
        is_long = prompt.complete_while_typing = has_long_menu(session)
        prompt.complete_style = CompleteStyle.MULTI_COLUMN if is_long else CompleteStyle.COLUMN
        prompt.reserve_space_for_menu = min(max(len(offered) + 1, 4), 10)
        if not (interview and offered):
            return prompt.prompt()
        menu = CompletionState(Document(), offered)  # Only an arrow key selects one.
        line = prompt.prompt(pre_run=lambda: setattr(buffer, "complete_state", menu))
        if menu.current_completion and line == menu.current_completion.text:
            session.interview = interview.choosing()  # A chosen yes answers no "Did you mean...?".
        return line

    return read


def _to_choose_from(session: Session, is_refused: bool) -> list[Completion]:
    interview = session.interview
    if session.teaching or not (interview and interview.question):
        return []
    is_open = not interview.unclear.takes_enter if interview.unclear else is_refused
    return choices(interview.question) if is_open else []


def _read_plainly(is_refused: bool) -> str:
    """Even prompt_toolkit's prompt for dumb terminals sends codes to show the cursor."""
    print(YOU, end="", file=sys.stderr, flush=True)
    return input()


def _cancel(session: Session) -> str:
    """Act on Ctrl-C at an empty prompt, and return what to say."""
    interview = session.interview
    if session.stop_teaching():
        return "Nothing was taught."
    if interview is None or interview.question is None:
        return "Ctrl-D or quit leaves."
    session.interview = interview.suspended or (interview.earlier if interview.reopened else None)
    return "Cancelled." if session.interview else "Cancelled. Type consult to begin again."


def _keys() -> KeyBindings:
    keys = KeyBindings()

    @keys.add("c-c")
    def close_clear_or_cancel(event: KeyPressEvent) -> None:
        if event.current_buffer.complete_state:
            event.current_buffer.cancel_completion()
        elif event.current_buffer.text:
            event.current_buffer.reset()
        else:
            event.app.exit(exception=KeyboardInterrupt)

    return keys


def _toolbar(session: Session) -> Callable[[], str] | None:
    interview = session.interview
    if interview is None or interview.question is None or session.teaching:
        return None
    consultation = interview.consultation
    leading = [*map(consultation.tree.label, consultation.leading(3))]
    if consultation.tree.kind == RECORDS:
        shares = [*consultation.shares.items()][:3]
        leading = [
            f"{consultation.tree.label(name)} {percent(share)}" for name, share in shares
        ] or leading
    count = f" | at most {max(consultation.questions_left, 1)} left"

    def fitted() -> str:
        room = get_app().output.get_size().columns - len(count) - 2
        texts = [printable(", ".join(leading[:shown])) for shown in (3, 2, 1)]
        text = next((text for text in texts if cells(text) <= room), texts[-1])
        return f" {wrap(text, max(room, 2))[0]}{count}"

    return fitted
