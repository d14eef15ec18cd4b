"""Commands through which another program holds a consultation."""

from argparse import Namespace
from collections.abc import Iterator

from expert_shell.conversation.hearing import split_fact
from expert_shell.conversation.session import Session
from expert_shell.lines.registry import Argument, command
from expert_shell.output.replies import Json, Reply
from knowledge.consulting import consult
from knowledge.errors import InputError
from knowledge.text import clip


@command(
    "next",
    Argument("answers", metavar="ATTRIBUTE=VALUE", nargs="*", help="each answer so far"),
    source="SOURCE",
    for_programs=True,
)
def next_turn(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Print the next question, or the result, as JSON."""
    tree, answers = arguments.source.tree, {}
    for word in arguments.answers:
        if "=" not in word:
            raise InputError(f"Give '{clip(word)}' as ATTRIBUTE=VALUE, in quotes if it has spaces.")
        name, text = split_fact(tree, word) or word.split("=", 1)
        answers[name.strip()] = text.strip()
    yield Json(consult(tree).to_dict(answers))


@command("mcp", source="SOURCE", for_programs=True)
def mcp(session: Session, arguments: Namespace) -> list[Reply]:
    """Serve the questionnaire to an AI assistant.

    It speaks the Model Context Protocol over standard input and output.
    """
    try:
        from expert_shell.commands.assistant import server_for
    except ImportError:
        raise InputError('mcp needs an extra, which pip install ".[mcp]" adds.') from None
    server_for(arguments.source).run("stdio")
    return []
