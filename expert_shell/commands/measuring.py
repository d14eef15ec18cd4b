"""Commands that measure a table, or put many cases to a tree."""

from argparse import Namespace
from collections.abc import Iterator

from expert_shell.conversation.pictures import deliver, picture_path
from expert_shell.conversation.session import Session
from expert_shell.conversation.sources import Source, locate
from expert_shell.conversation.targets import replaceable
from expert_shell.lines.registry import FORCE, JSON, PLOT, Argument, command, count
from expert_shell.output.progress import working
from expert_shell.output.replies import Data, Grid, Json, Note, Reply, Text
from knowledge.errors import InputError
from knowledge.learned.consultation import LearnedConsultation
from knowledge.text import counted


@command("gains", PLOT, FORCE, JSON, source="TABLE")
def gains(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Show the entropy and each attribute's information gain.

    In a consultation, they are for the cases that the answers so far lead to.
    """
    from knowledge.induction import training
    from knowledge.tables.selection import cases_at

    source: Source = arguments.source
    table, answers, where = source.needed_table(), None, ""
    cases = table.cases
    path = picture_path(session, arguments.plot, source.files, arguments.force)
    consultation = session.consultation_on(source)
    if consultation and consultation.question and consultation.answers:
        untaught, where = consultation.untaught, " at this point"
        if isinstance(untaught, LearnedConsultation):
            records = source.needed_records()
            table = records.take(cases_at(records, [s.node for s in untaught.places if s.weight]))
            cases = table.cases
        else:
            answers, cases = untaught.answers, len(untaught.rows)
        if not cases:
            raise InputError("No row of the table has all of these answers.")
    found = training.gains(table, answers)
    title = f"Entropy{where}: {found.entropy:.4f} bits in {counted(cases, 'case')}"
    if arguments.json:
        yield Json(found._asdict())
    else:
        yield Text(f"{title}.")
        rows = [[name, f"{gain:.4f}"] for name, gain in found.gains.items()]
        yield Grid(rows, "<>", header=["attribute", "gain"])
    if arguments.plot is not None:
        from expert_shell.plotting.charts import gains_chart

        yield from deliver(session, gains_chart(title, found.gains), path, "gains", arguments.json)


@command(
    "trace", Argument("--depth", metavar="N", type=count, help="levels to show"), source="SOURCE"
)
def trace(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Show how the tree is learned, step by step.

    Each step has its cases, their entropy, each attribute's gain, and the choice or the reason to
    stop. help entropy and help gain explain those words.
    """
    from expert_shell.conversation.tracing import traced
    from knowledge.tables.table import Records

    source: Source = arguments.source
    learned = [each for each in source.needed_table().tables if isinstance(each, Records)]
    if not learned:
        raise InputError(
            f"{source.name}: Rules and keys are used as they were written, so there is no "
            "learning to trace. The command tree shows the order of their questions."
        )
    for table in learned:
        with working("Training") as progress:
            replies = traced(table, arguments.depth, progress)
        yield from replies


@command(
    "classify",
    Argument("cases", metavar="TABLE", help="the cases, with the attributes' names as its header"),
    Argument(
        "-o", "--output", metavar="FILE", help=".csv, .tsv, .xlsx or .parquet; default: print it"
    ),
    FORCE,
    source="SOURCE",
)
def classify(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Give a table back with a conclusion for each row.

    The columns added are conclusion, confidence, decided and questions.
    """
    from knowledge.classifying import classification
    from knowledge.classifying.output import require_known_suffix

    source: Source = arguments.source
    cases, _ = locate(arguments.cases)
    path = None
    if arguments.output:
        path = replaceable(
            session,
            arguments.output,
            [*source.files, cases],
            what="an earlier result of classify",
            is_earlier=classification.is_classified,
            force=arguments.force,
        )
        require_known_suffix(path)
    tree = source.tree
    with working("Classifying") as progress:
        result = classification.classify(tree, cases, progress=progress, **arguments.options)
        if path:
            result.write(path)
    yield from map(Note, result.notes)
    if not path:
        yield Data(result.text())
        return
    rows, decided = len(result.results.decided), int(result.results.decided.sum())
    yield Text(f"Wrote {path}: {counted(rows, 'case')}, {rows - decided:,} undecided.")
