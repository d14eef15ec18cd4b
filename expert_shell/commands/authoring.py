"""Commands for the author of a table."""

from argparse import Namespace
from collections.abc import Iterator

from expert_shell.conversation import dialogue, recording
from expert_shell.conversation.session import Session
from expert_shell.conversation.sources import open_source, user_path
from expert_shell.conversation.targets import writable
from expert_shell.lines.registry import Argument, command
from expert_shell.output.replies import Grid, Reply, Text
from knowledge import files
from knowledge.errors import InputError
from knowledge.examples import EXAMPLES, example_path
from knowledge.options import Options
from knowledge.text import Vocabulary, listing


@command("record", Argument("file", metavar="FILE", help="an answer file"), in_chat=True)
def record(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Append this consultation to an answer file, as a regression test."""
    dialogue.concluded(session)
    path = writable(session, arguments.file, session.current_interview().source.files)
    recording.append(path, session.current_interview())
    yield Text(f"Recorded in {path}. consult --answers replays it.")


@command("profile", source="TABLE")
def profile(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Write a starter profile beside the table, for wording its questions."""
    from knowledge.tables.profile import profile_path, starter_profile

    table = arguments.source.own_table()
    if (path := profile_path(arguments.source.path)).exists():
        raise InputError(f"{path}: There is a profile already, so it is left as it is.")
    given = {name: each for name, each in arguments.source.options.items() if name != "profile"}
    options = Options(**given) if len(table.tables) > 1 else table.options
    text = starter_profile(table.title, options, table.attributes, table.outcomes)
    files.write_bytes(path, text.encode())
    yield Text(f"Wrote {path}. Put your own questions and advice in it.")


@command(
    "examples",
    Argument("name", metavar="EXAMPLE", nargs="?", help="the example to copy"),
    Argument("-o", "--output", metavar="DIR", help="where to; default: the current folder"),
)
def examples(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """List the bundled examples, or copy one with its profile and an answer file."""
    from knowledge.tables.profile import profile_path, read_profile

    if arguments.name is None:
        if arguments.output:
            raise InputError(f"Name the example to copy: {listing([*EXAMPLES], 'or')}.")
        yield Grid([[n, read_profile(profile_path(example_path(n))).title] for n in EXAMPLES])
        return
    name = Vocabulary(EXAMPLES).find(arguments.name, "example")
    source, folder = open_source(str(example_path(name)), {}), user_path(arguments.output or ".")
    contents = {folder / each.name: each.read_bytes() for each in source.files if each.exists()}
    contents[folder / f"{name}.answers"] = recording.sample(source).encode()
    with files.naming(folder):
        if taken := [str(path) for path in contents if path.exists()]:
            raise InputError(f"{listing(taken)} would be overwritten. Choose another folder.")
        folder.mkdir(parents=True, exist_ok=True)
    for path, content in contents.items():
        files.write_bytes(path, content)
    yield Text(f"Wrote {listing([*contents])}.")
