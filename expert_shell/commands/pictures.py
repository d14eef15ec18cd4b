"""The `plot` command."""

from argparse import Namespace
from collections.abc import Iterator

from expert_shell.conversation import hearing
from expert_shell.conversation.pictures import deliver, picture_path
from expert_shell.conversation.session import Session
from expert_shell.lines.registry import FORCE, Argument, command, count
from expert_shell.output.progress import working
from expert_shell.output.replies import Reply
from knowledge.answering.answers import Answer, is_definite
from knowledge.consulting.graph import nodes_taken, root_of
from knowledge.errors import InputError


@command(
    "plot",
    Argument("-o", "--output", metavar="FILE", help=".png, .svg or .pdf; default: a window"),
    Argument("--depth", metavar="N", type=count, help="levels to show"),
    Argument(
        "--from",
        dest="facts",
        metavar="ATTRIBUTE=VALUE",
        action="append",
        help="start where this answer leads; repeat it to go further",
    ),
    Argument("--wording", action="store_true", help="show the questions and the labels"),
    FORCE,
    source="SOURCE",
)
def plot(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Draw the tree. During or after a consultation, its path is highlighted."""
    path = picture_path(session, arguments.output, arguments.source.files, arguments.force)
    consultation = session.consultation_on(arguments.source)
    tree = consultation.tree if consultation else arguments.source.tree
    facts: dict[str, Answer] = {}
    for fact in arguments.facts or ():
        facts |= hearing.read_fact(tree, fact).facts
    if not all(map(is_definite, facts.values())):
        raise InputError("--from takes one value for each answer, and no ? or range.")
    root = root_of(tree)
    start = nodes_taken(root, facts)[-1]
    if facts and start is root:
        needed = root.attribute.name if root.attribute else "nothing"
        raise InputError(f"--from goes down from the top, where the tree asks {needed}.")
    with working("Drawing"):
        from expert_shell.plotting.trees import tree_picture

        taken = nodes_taken(root, consultation.answers) if consultation else []
        picture = tree_picture(start, arguments.depth, taken, is_worded=arguments.wording)
    yield from deliver(session, picture, path, arguments.source.path.stem)
