"""Commands that print a tree or its table."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from expert_shell.conversation.reports import WHO_WINS
from expert_shell.conversation.session import Session
from expert_shell.lines.registry import JSON, Argument, command, count
from expert_shell.output.progress import working
from expert_shell.output.replies import Grid, Json, Outline, Reply, Text
from knowledge.consulting.graph import root_of
from knowledge.model.rules import Rule
from knowledge.model.tree import RECORDS, RULES, Node, Tree, describe_kind, list_rules
from knowledge.options import ALL, SUM, UNIQUE
from knowledge.text import Vocabulary, amount, counted, listing
from knowledge.written.tree import WrittenTree

if TYPE_CHECKING:
    from knowledge.tables.table import Records, WrittenTable

_MOST_UNFOLDED = 2000
_DEEPEST_INDENT = 8  # Deeper levels are numbered, so that the text keeps some room.


@command(
    "rules",
    Argument("--outcome", metavar="OUTCOME", help="only the rules that conclude this"),
    Argument("--merge", action="store_true", help="join sibling values with one conclusion"),
    JSON,
    source="SOURCE",
)
def rules(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Print the tree as numbered IF/THEN rules, with their cases."""
    tree: Tree = arguments.source.tree
    trees = (tree, *tree.tables)
    outcomes = Vocabulary(dict.fromkeys(name for each in trees for name in each.rank))
    wanted = arguments.outcome and outcomes.find(arguments.outcome, "outcome")
    listed = (r for r in list_rules(tree, merged=arguments.merge) if wanted in (None, r.conclusion))
    if arguments.json:
        with working("Listing"):
            plain = [*map(_as_json, listed)]
        yield Json(plain)
    elif wanted and not any(wanted in each.concluded for each in trees):
        yield Text(f"No rule concludes {wanted}.")
    else:
        tables, digits = {each.title: each for each in tree.tables}, len(str(tree.rule_count))
        for title, its_rules in groupby(listed, lambda rule: rule.table):
            own = tables[title] if title else tree
            name = f"{title}, concluding {own.target}." if title else ""
            if heading := f"{name} {_how_rules_work(own)}".strip():
                yield Text(heading)
            yield Outline(
                (f"{rule.number:{digits}}. ", " " * (digits + 2), rule.in_full())
                for rule in its_rules
            )


def _how_rules_work(tree: Tree) -> str:
    if isinstance(tree, WrittenTree) and tree.policy in (UNIQUE, ALL, SUM):
        return WHO_WINS[tree.policy]
    if isinstance(tree, WrittenTree) and tree.kind == RULES:
        unless = ", unless it is marked undecided" if tree.undecided_rows else ""
        return f"The first rule that fits wins{unless}."
    return "The taught rules come first, and overrule the others." if tree.lessons else ""


@command(
    "tree", Argument("--depth", metavar="N", type=count, help="levels to show"), source="SOURCE"
)
def tree(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Print the tree as indented text."""
    yield Outline(_outline(arguments.source.tree, arguments.depth))


@command("stats", JSON, source="SOURCE")
def stats(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Show the tree's depth, leaves, cases and questions per consultation."""
    tree: Tree = arguments.source.tree
    with working("Counting"):
        size = tree.size
    if arguments.json:
        yield Json(
            size._asdict() | {"cases": _plain(tree.cases), "method": tree.method, "kind": tree.kind}
        )
        return
    assumption = (
        ", if every answer is as likely" if tree.cases is None or tree.kind != RECORDS else ""
    )
    yield Text(f"{tree.title} ({describe_kind(tree.kind)})")
    yield Grid(
        [
            ["leaves" if tree.kind == RECORDS else "rows", f"{size.leaves:,}"],
            ["depth", f"{size.depth:,}"],
            ["cases", _cases(tree)],
            ["mean questions", f"{size.mean_questions:.2f}{assumption}"],
            ["most questions", f"{size.most_questions:,}"],
            ["method", tree.method],
            *([["taught", f"{len(tree.lessons):,}"]] if tree.lessons else []),
        ]
    )


@command("columns", source="TABLE")
def columns(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Show how each column was read: its type, values and missing cells."""
    table = arguments.source.needed_table()
    for each in table.tables:
        if each is not table:
            yield Text(f"{each.title}:")
        yield _columns(each)
    if table.notes and not arguments.is_new:
        yield Text("\n".join(table.notes))


def _columns(table: Records | WrittenTable) -> Grid:
    rows = []
    for attribute, missing in zip(table.attributes, table.missing.tolist(), strict=True):
        kind, values = "choice", listing(attribute.values, most=8)
        if attribute.is_number:
            kind, values = (
                "number",
                attribute.describe_span() if attribute.has_span else attribute.unit,
            )
        rows.append([attribute.name, kind, amount(missing), values])
    counts = zip(table.outcomes, table.outcome_counts.tolist(), strict=True)
    outcomes = listing([f"{outcome.name} ({amount(cases)})" for outcome, cases in counts], most=8)
    rows.append([table.target, "outcome", "0", outcomes])
    rows += [[name, "detail", "", ""] for name in table.details]
    rows += [[name, "left out", "", why] for name, why in table.left_out.items()]
    header = ["column", "type", "missing" if table.kind == RECORDS else "any", "values"]
    return Grid(rows, "<<><", header=header)


def _outline(tree: Tree, depth: int | None) -> Iterator[tuple[str, str, str]]:
    root, guides = root_of(tree), list[str]()
    if depth is None and root.leaves is None:
        with working("Unfolding"):
            depth = _depth_that_fits(root)
    for node in root.walk(depth):
        if node.attribute is None:
            text = f"{node.label} ({node.support})" if node.support else node.label
        else:
            text = f"{node.attribute.name.rstrip('?')}?"
            if node.depth == depth:
                text += (
                    f" ({counted(node.leaves, 'rule') if node.leaves else 'the rest is'} not shown)"
                )
        if node.parent is None:
            yield "", "  ", text
            continue
        is_last = node is node.parent.children[-1]
        del guides[node.depth - 1 :]
        margin = "".join(guides[:_DEEPEST_INDENT])
        level = f"[{node.depth}] " if len(guides) > _DEEPEST_INDENT else ""
        guides.append("   " if is_last else "|  ")
        yield (
            margin + ("`- " if is_last else "|- "),
            margin + guides[-1],
            f"{level}{node.condition}: {text}",
        )


def _depth_that_fits(root: Node) -> int:
    """A few rules can unfold into more lines than anyone could read."""
    nodes = [root]
    for node in nodes:
        nodes += node.children
        if len(nodes) > _MOST_UNFOLDED + 1:
            return max(node.depth, 1)
    return max(nodes[-1].depth, 1)


def _as_json(rule: Rule) -> dict[str, object]:
    plain = {"if": [*map(str, rule.clauses)], "then": rule.conclusion, "cases": _plain(rule.cases)}
    plain |= {"undecided": True} if rule.is_ordered and rule.undecided else {}
    plain |= {"table": rule.table} if rule.table else {}
    return plain | ({"details": dict(rule.details)} if rule.details else {})


def _cases(tree: Tree) -> str:
    if tree.cases is None:
        return "none" if tree.kind == RULES else "not known"
    return amount(tree.cases)


def _plain(cases: float | None) -> float | None:
    """Write whole cases as 24, not 24.0."""
    if cases is None:
        return None
    return round(cases) if abs(cases - round(cases)) < 1e-6 else round(cases, 6)
