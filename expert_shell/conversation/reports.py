"""What is said about a table that was read and a tree that was trained."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING

from expert_shell.conversation.rows import POLICY_HINT, doubts
from expert_shell.output.progress import working
from knowledge.learned.tree import LearnedTree
from knowledge.model.tree import KEY, Tree, describe_kind
from knowledge.options import ALL, FIRST, SPECIFIC, SUM, UNIQUE
from knowledge.text import amount, counted, listing, percent, rows_named
from knowledge.written.tree import WrittenTree

if TYPE_CHECKING:
    from expert_shell.conversation.sources import Source
    from knowledge.tables.table import Records, Table

WHO_WINS = {
    None: "The upper row wins, and a row with no conditions is the last resort.",
    FIRST: "The upper row always wins.",
    SPECIFIC: "The upper row wins, unless a later one is an exception to it.",
    UNIQUE: "No row wins over another, so rows that both fit must agree.",
    ALL: "Every row that fits applies.",
    SUM: "The points of every row that fits are added up.",
}
_GUESSING = "On rows that it has not seen, the tree is no better than guessing."


def reading_notes(table: Table, *, in_full: bool) -> list[str]:
    """Say what was in doubt, and what was left out, skipped or merged without being asked for.

    Only a command that reports on the table says all of the latter.
    """
    remarks = list(table.remarks)
    unasked = {n: why for n, why in table.left_out.items() if why not in ("ignored", "counts")}
    if unasked:
        named = listing([f"{name} ({why})" for name, why in unasked.items()], most=6)
        usable = [name for name, why in unasked.items() if why != "empty"]
        remedy = f' To use such a column, give --keep "{usable[0]}".' if usable else ""
        remarks.append(f"Left out {named}.{remedy}")
    if len(remarks) > 1 and not in_full:
        remarks = [
            f"There are {len(remarks)} notes on how {table.path.name} was read. "
            "To see them, use the command columns."
        ]
    notes = [*remarks, *(doubt.note for doubt in table.doubts)]
    if table.lessons:
        from knowledge.tables.taught import taught_path

        name = taught_path(table.path, table.options).name
        notes.append(f"With {counted(len(table.lessons), 'taught correction')} from {name}.")
    return notes


def training_report(source: Source) -> str:
    from knowledge.tables.table import Records

    table, tree = source.needed_table(), source.tree
    if len(tree.tables) > 1:
        titles = listing([each.title for each in tree.tables], most=None)
        lines = [f"{source.path.name}: the tables {titles}.", *map(_summary, table.tables)]
        return "\n".join([*lines, *reading_notes(table, in_full=True), *warnings(source)])
    noun = "case" if isinstance(table, Records) else "row"
    details = f", with {listing(table.details)}" if table.details else ""
    lines = [
        f"{table.path.name}: {describe_kind(table.kind)}, {counted(table.cases, noun)}, "
        f"{counted(len(table.attributes), 'attribute')}, "
        f"{counted(len(table.outcomes), 'outcome')} in the column {table.target}{details}.",
        *reading_notes(table, in_full=True),
    ]
    asks = f"It asks {listing([each.name for each in tree.asked]) or 'nothing'}."
    if isinstance(tree, WrittenTree):
        return "\n".join([*lines, _how_rows_work(table), asks, *warnings(source)])
    assert isinstance(tree, LearnedTree) and isinstance(table, Records)
    size = tree.size
    textbook = " --method id3 gives the textbook tree." if tree.method == "brief" else ""
    lines += [
        f"Method: {tree.method} ({source.why_this_method}).{textbook}",
        f"Tree: {counted(size.leaves, 'rule')}, depth {size.depth}, "
        f"{size.mean_questions:.2f} questions on average.",
        asks,
    ]
    return "\n".join([*lines, *_fit(table, tree), *_suspicions(table, tree)])


def cautions(source: Source, *, is_first_reading: bool) -> list[str]:
    """What a person is told before consulting. The options that mend things are left to `train`."""
    lines = [line for line in warnings(source) if POLICY_HINT not in line]
    if not (is_first_reading and source.table):
        return lines
    from knowledge.tables.table import Records

    table, tree = source.table, source.tree
    notes = reading_notes(table, in_full=True)
    if isinstance(table, Records) and isinstance(tree, LearnedTree):
        notes += [*_fit(table, tree)[1:], *_suspicions(table, tree)]
    lines += [_GUESSING] if _GUESSING in notes else []
    if notes:
        lines.append(
            f"If this is your table, type train to see {counted(len(notes), 'note')} on it."
        )
    return lines


def warnings(source: Source) -> list[str]:
    """Say where the tree departs from its table."""
    if len(trees := source.tree.tables) == 1:
        return _warnings(source.tree, source)
    return [f"{each.title}: {line}" for each in trees for line in _warnings(each, source)]


def _summary(table: Table) -> str:
    policy = f", policy {table.options.policy}" if table.options.policy else ""
    size = f"{describe_kind(table.kind)}, {counted(table.cases, 'row')}{policy}"
    return f"{table.title}: {size}, concluding {table.target}."


def _warnings(tree: Tree, source: Source) -> list[str]:
    if isinstance(tree, WrittenTree):
        return [*doubts(tree, tree.rows), *(_faults(tree) if source.table else [])]
    assert isinstance(tree, LearnedTree)
    if tree.method != "brief" or not (wrong := round(tree.overruled)):
        return []
    return [f"My rules disagree with {wrong:,} of those cases."]


def _how_rows_work(table: Table) -> str:
    text = WHO_WINS[table.options.policy]
    if table.kind == KEY:
        text = "Each row describes its outcome, and stays possible until an answer rules it out."
    limits = table.options.given().keys() & {"max_depth", "max_questions"}
    return f"{text} Only records use {listing(sorted(limits))}." if limits else text


def _faults(tree: WrittenTree) -> list[str]:
    from knowledge.written.checking import clashes, hidden_rules, why_hidden

    with working("Checking"):
        hidden = [why_hidden(tree, index) for index in islice(hidden_rules(tree), 3)]
    lines = [
        f"Row {row.number} never applies, because of {rows_named([r.number for r in hiding])}."
        for (row, *hiding), _ in hidden
    ]
    lines += [
        f"Rows {listing([row.number for row in rows], most=6)} clash."
        for rows, _ in islice(clashes(tree), 3)
    ]
    return [f"Error in the table: {' '.join(lines)} See check."] if lines else []


def _fit(table: Records, tree: LearnedTree) -> list[str]:
    wrong = round(tree.overruled)
    about = "about " if wrong and table.missing.any() else ""
    share = f"{about}{wrong:,}" if wrong else "none"
    lines = [f"It disagrees with {share} of the table's {amount(table.cases)} cases."]
    missed = [
        f"{name} ({percent(tree.agreeing[name] / cases)} found)"
        for name, cases in tree.root.counts.items()
        if tree.agreeing[name] < cases / 2
    ]
    if missed and tree.method == "brief":
        lines.append(
            f"It mostly misses {listing(missed, most=5)}. "
            "If that matters, raise importance under [outcomes.NAME] in the profile."
        )
    return lines


def _suspicions(table: Records, tree: LearnedTree) -> list[str]:
    from knowledge.induction.suspicions import is_guessing, mirror_of_outcome

    lines = []
    if mirror := mirror_of_outcome(table, tree):
        lines.append(
            f"{mirror} gives the outcome away. If it is known only afterwards, leave it out with "
            f'--ignore "{mirror}".'
        )
    if is_guessing(table, tree):
        lines.append(_GUESSING)
    return lines
