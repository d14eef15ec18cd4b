"""Commands that get a tree, and put it away."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from expert_shell.conversation import dialogue
from expert_shell.conversation.reports import training_report
from expert_shell.conversation.session import Session
from expert_shell.conversation.sources import Source, locate
from expert_shell.conversation.targets import replaceable
from expert_shell.conversation.wording import banner
from expert_shell.lines.registry import FORCE, Argument, command
from expert_shell.output.progress import working
from expert_shell.output.replies import Note, Reply, Text
from knowledge import storage
from knowledge.errors import InputError
from knowledge.model.tree import RECORDS


@command(
    "train", Argument("-o", "--output", metavar="FILE", help="save the tree"), FORCE, source="TABLE"
)
def train(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Make a tree from a table of cases, rules or species.

    The table is delimited text, a workbook or an ARFF file, and its last column is the outcome.
    At the prompt, train alone reads the same table again.
    """
    source: Source = arguments.source
    if source.table is None:
        raise InputError(f"{source.name}: This is a saved tree, not a table. Use load or consult.")
    path = _tree_file(session, arguments.output, arguments) if arguments.output else None
    report = training_report(source)
    yield from dialogue.adopt(session, source)
    yield from dialogue.leave(session)
    session.is_unsaved = not source.is_example
    yield Text(report)
    if path:
        yield _saved(session, source, path)
    if session.is_typed:
        audit = "evaluate" if source.table.kind == RECORDS else "check"
        steps = f"consult, rules, plot, {audit}, save FILE"
        yield Text(f"Next: {steps if session.in_shell else f'expert-shell {path or source.name}'}")


@command("load", Argument("file", metavar="FILE", help="a saved tree, or one of the book's"))
def load(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Open a saved tree. No code in the file is run."""
    path, _ = locate(arguments.file)
    source = Source(path, tree=storage.load(path))
    yield from dialogue.adopt(session, source)
    yield from dialogue.leave(session)
    yield Text(banner(source.tree))


@command("save", Argument("file", metavar="FILE", help="such as tree.pkl"), FORCE, source="SOURCE")
def save(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Save the tree as a pickle, with its counts and wording but none of the table's rows."""
    yield _saved(session, arguments.source, _tree_file(session, arguments.file, arguments))


@command(
    "export",
    Argument("-o", "--output", metavar="FILE", required=True, help="its suffix gives the form"),
    Argument("--dialect", metavar="NAME", help="mysql or mariadb, for .sql"),
    FORCE,
    source="SOURCE",
)
def export(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Write the tree as a web page, a printed key, a graph or a program.

    .html is the questionnaire as one offline page, .md numbered steps to print, .dot a Graphviz
    graph, .sql an expression, .py a function, .clp CLIPS rules, and .pkl the book's nested
    dicts. Without --dialect, the SQL is for SQLite, DuckDB and PostgreSQL.
    """
    from knowledge import exports

    path = replaceable(
        session,
        arguments.output,
        arguments.source.files,
        what="an earlier export",
        is_earlier=exports.is_export,
        force=arguments.force,
    )
    tree = arguments.source.tree  # Any training shows its own progress first.
    with working("Exporting") as progress:
        exports.export(tree, path, dialect=arguments.dialect, progress=progress)
    yield Text(f"Wrote {path}.")
    yield from map(Note, exports.notes_on(tree, path))


def _tree_file(session: Session, name: str, arguments: Namespace) -> Path:
    return replaceable(
        session,
        name,
        arguments.source.files,
        what="a saved tree",
        is_earlier=lambda path: storage.format_of(path) == "native",
        force=arguments.force,
    )


def _saved(session: Session, source: Source, path: Path) -> Reply:
    tree = source.tree
    with working("Saving"):  # Its stand-ins may still have to be grown.
        storage.save(tree, path)
    if source is session.source:
        session.is_unsaved = False
    return Text(f"Saved {path}.")
