"""Tab completion of commands, options, paths and answers, from `COMMANDS` and the tree."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from expert_shell.conversation.session import Session
from expert_shell.lines.registry import COMMANDS, Command
from knowledge.examples import EXAMPLES
from knowledge.model.attributes import Attribute
from knowledge.model.tree import Tree
from knowledge.text import fold, printable

_MOST = 200
_LONG_MENU = 8


def has_long_menu(session: Session) -> bool:
    """Whether the open question has so many choices that they should narrow as one types."""
    question = session.interview.question if session.interview else None
    return question is not None and len(question.values) > _LONG_MENU


def choices(question: Attribute) -> list[Completion]:
    """Return every answer to pick from. The last is one press of the up arrow away."""
    return [*_values(question, ""), Completion("?", display="I don't know")]


class ShellCompleter(Completer):
    def __init__(self, session: Session) -> None:
        self.session = session

    def get_completions(
        self, document: Document, complete_event: CompleteEvent
    ) -> Iterator[Completion]:
        line, interview = document.text_before_cursor.lstrip(), self.session.interview
        if self.session.teaching:
            return iter(())
        if complete_event.text_inserted and interview and interview.question:  # not by Tab
            return islice(_values(interview.question, line), _MOST)
        return islice(self._completions(line), _MOST)

    def _completions(self, line: str) -> Iterator[Completion]:
        interview = self.session.interview
        question = interview.question if interview else None
        yield from _values(question, line) if question else ()
        word, space, rest = line.partition(" ")
        if space and (command := COMMANDS.get(word.lower().removeprefix("/"))):
            yield from self._arguments(command, rest.lstrip())
        elif not (question and question.vocabulary.starting_with(line)):
            in_chat = [name for name, each in COMMANDS.items() if each.in_chat]
            names = [*in_chat, "help", "quit"] if question else COMMANDS
            yield from _starting(word.removeprefix("/"), [] if space else names)
            if interview and line:
                yield from self._facts(line, " = ")

    def _arguments(self, command: Command, rest: str) -> Iterator[Completion]:
        if command.text:
            kind, word = command.text, rest
        else:  # `word` is the one being typed. It may have an open quote, or be empty.
            *before, word = re.findall(r'"[^"]*"?|\S+|(?<!\S)$', rest)
            options = {flag: each for each in command.all_arguments() for flag in each.spellings}
            if word.startswith("-"):
                yield from _starting(word, [flag for flag in options if flag.startswith("--")])
                return
            option = options.get(before[-1]) if before else None
            if option and "choices" in option.settings:
                yield from _starting(word, option.settings["choices"])
                return
            kind = (option and option.settings.get("metavar")) or command.positional_placeholder()
        yield from self._for_placeholder(kind, word, quoted=not command.text)

    def _for_placeholder(self, kind: str, word: str, quoted: bool) -> Iterator[Completion]:
        tree = self._tree()
        if "ATTRIBUTE" in kind:  # In "ATTRIBUTE [= VALUE]" the value is optional, so add no " = ".
            yield from self._facts(word, "" if "[" in kind else " = ")
        elif "OUTCOME" in kind and tree:
            yield from _starting(word, [*map(tree.label, tree.rank)], quoted)
        elif "COLUMN" in kind and tree:
            yield from _starting(word, [*tree.position, tree.target], quoted)
        elif "COMMAND" in kind:
            yield from _starting(word, COMMANDS)
        if kind in ("SOURCE", "TABLE", "EXAMPLE"):
            yield from _starting(word, EXAMPLES)
        if kind in ("SOURCE", "TABLE", "FILE", "DIR", "SCRIPT"):
            stem = word.strip('"')
            for found in PathCompleter(expanduser=True).get_completions(
                Document(stem), CompleteEvent()
            ):
                path = stem + found.text + ("/" if found.display_text.endswith("/") else "")
                yield from _starting(word, [path], quoted=True)

    def _facts(self, text: str, ending: str) -> Iterator[Completion]:
        if (tree := self._tree()) is None:
            return
        name, equals, value = text.partition("=")
        if not equals:
            yield from _starting(text, [name + ending for name in tree.position])
        elif (known := tree.attribute_names.get(name)) is not None:
            yield from _values(tree.attribute(known), value.lstrip())

    def _tree(self) -> Tree | None:
        return self.session.consulted_source().tree if self.session.source else None


def _values(attribute: Attribute, typed: str) -> Iterator[Completion]:
    """Offer the values that begin with the text or, if none does, those that hold it."""
    starting, part = set(attribute.vocabulary.starting_with(typed)), fold(typed)
    is_within = not starting and len(attribute.values) > _LONG_MENU
    for value in attribute.in_order:
        if not (part in fold(attribute.label(value)) if is_within else value in starting):
            continue
        label = attribute.label(value)
        text = label if attribute.vocabulary.get(label) == value else value
        yield Completion(text, -len(typed), display=printable(label))


def _starting(typed: str, words: Iterable[str], quoted: bool = False) -> Iterator[Completion]:
    prefix = typed.strip('"').casefold()
    for word in words:
        if word.casefold().startswith(prefix):
            text = f'"{word}"' if quoted and re.search(r"[\s']", word) else word
            yield Completion(text, -len(typed), display=printable(word))
