"""Commands about the shell itself."""

from argparse import Namespace
from collections.abc import Iterator

from expert_shell.conversation.session import Session
from expert_shell.conversation.sources import locate
from expert_shell.conversation.wording import MENU_LENGTH
from expert_shell.lines.arguments import describe
from expert_shell.lines.registry import COMMANDS, Argument, command
from expert_shell.lines.script import run_file
from expert_shell.output.replies import Aside, Grid, Menu, Reply, Say, Text
from knowledge.errors import InputError
from knowledge.model.attributes import Attribute
from knowledge.text import Vocabulary

_TERMS = {
    "entropy": """\
Entropy says how mixed the outcomes of some cases are. It is measured in bits.
It is 0 if all the cases have one outcome, and 1 if two outcomes are equally common.

Take 5 animals, of which 3 are not fish and 2 are:
  entropy = -3/5 log2(3/5) - 2/5 log2(2/5) = 0.971
Each outcome adds -p log2(p), where p is its share of the cases.

See also: help gain, trace fish""",
    "gain": """\
A question's information gain is how far its answer lowers the entropy, on average.
The method id3 always asks the question with the highest gain.

Take 5 animals with an entropy of 0.971. A question splits them into two groups.
One has 2 animals and an entropy of 0. The other has 3, and an entropy of 0.918:
  gain = 0.971 - (2/5 x 0 + 3/5 x 0.918) = 0.420
Each group counts by its share of the cases.

See also: help entropy, help gains, trace fish""",
}


@command("run", Argument("script", metavar="SCRIPT", help="a text file of lines"))
def run(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Take each line of a file as if it were typed."""
    path, is_example = locate(name := arguments.script)
    if is_example:
        raise InputError(f"{name} is an example, not a script. To try it, use consult {name}.")
    return run_file(session, path)


@command("help", text="[COMMAND]")
def help_(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """List the commands, or explain one. At a question, explain the question."""
    question = session.interview and session.interview.question
    if arguments.text and arguments.text != "commands":
        name = Vocabulary([*COMMANDS, *_TERMS]).find(arguments.text.removeprefix("/"), "command")
        if name in _TERMS:
            yield Text(_TERMS[name])
        else:
            yield from describe(COMMANDS[name], session.in_shell)
    elif question and not arguments.text:
        yield from _about_question(question)
    else:
        yield from _overview(session)


@command("quit")
def quit_(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Leave. So do exit and Ctrl-D."""
    session.is_over = True
    yield from ()


COMMANDS["exit"] = COMMANDS["quit"]


def _overview(session: Session) -> Iterator[Reply]:
    if not session.in_shell:
        yield Text(
            "usage: expert-shell [SOURCE]\n       expert-shell COMMAND ...\n\n"
            "SOURCE is a table, a saved tree or an example. Try: expert-shell lenses\n"
        )
    listed = [each for name, each in COMMANDS.items() if name == each.name]
    rows = [[each.name, each.summary] for each in listed if not each.in_chat]
    rows += [["", ""], ["", "In a consultation:"]]
    rows += [[each.name, each.summary] for each in listed if each.in_chat]
    yield Grid([*rows, ["", ""], ["", "help COMMAND says more."]])


def _about_question(attribute: Attribute) -> Iterator[Reply]:
    yield Say(attribute.help or f"This question is about the column {attribute.name}.")
    if attribute.is_number:
        yield Aside("Type a number, a range such as 10 to 20, or ? if you don't know.")
    else:
        labels = [attribute.label(value) for value in attribute.in_order]
        if len(labels) > MENU_LENGTH:
            yield Menu(labels)
        doubt = " or ".join(labels[:2])
        yield Aside(f"Type a choice or its first letters, doubt ({doubt}), or ? if you don't know.")
    yield Aside("why shows where each answer leads, and help commands lists the commands.")
