"""The `diff` command."""

from argparse import Namespace
from collections.abc import Iterator

from expert_shell.conversation.reports import reading_notes
from expert_shell.conversation.session import Session
from expert_shell.conversation.sources import locate, open_source
from expert_shell.lines.registry import JSON, Argument, command
from expert_shell.output.progress import working
from expert_shell.output.replies import Grid, Json, Note, Outline, Reply, Text
from knowledge.options import Options


@command(
    "diff",
    Argument("new", metavar="NEW", help="the later tree or table"),
    Argument("table", metavar="TABLE", nargs="?", help="cases to put to both"),
    JSON,
    source="SOURCE",
)
def diff(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Show the rules that changed from one tree or table to another.

    Given a table of cases, it also counts the conclusions that move. Options apply to both tables.
    """
    from knowledge.classifying import comparing
    from knowledge.classifying.matching import read_cases

    later = open_source(arguments.new, arguments.source.options)
    if later.table:
        yield from map(Note, reading_notes(later.table, in_full=False))
    old, new = arguments.source.tree, later.tree
    went, came = comparing.changed_rules(old, new)
    is_reordered = comparing.is_reordered(old, new)
    moves = None
    if arguments.table:
        path, _ = locate(arguments.table)
        with working("Comparing"):
            for_old, notes = read_cases(path, old, Options())
            for_new, more_notes = read_cases(path, new, Options())
            moves = comparing.moved_cases(old, new, for_old, for_new)
        yield from map(Note, dict.fromkeys([*notes, *more_notes]))

    if arguments.json:
        rules = {"removed": [*map(str, went)], "added": [*map(str, came)]}
        counts = {"cases": len(for_old), "moved": len(moves.cases)} if moves else {}
        yield Json({**rules, "reordered": is_reordered, **counts})
        return
    changed = f"Rules removed: {len(went):,}. Rules added: {len(came):,}."
    yield Text(changed if went or came else "No rule changed.")
    for title, before, after in comparing.changed_policies(old, new):
        was, now = before or "not given", after or "not given"
        yield Text(f"The policy of {title} was {was}, and is {now}.")
    if is_reordered:
        yield Text("The rules that stay are in another order, and the first that fits wins.")
    marked = [("- ", rule) for rule in went] + [("+ ", rule) for rule in came]
    yield Outline(
        (mark, "    ", f"{rule.table}: {rule.in_full()}".removeprefix(": "))
        for mark, rule in marked
    )
    if moves:
        yield Text(f"Conclusions that change: {len(moves.cases):,} of {len(for_old):,}.")
        rows = [[was, now, f"{cases:,}"] for (was, now), cases in moves.counts.most_common()]
        yield Grid(rows, "<<>", header=["from", "to", "cases"] if rows else [])
