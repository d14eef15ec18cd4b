"""Turns a table of rules, or a key, into a tree. Nothing is learned, so nothing is lost."""

from collections.abc import Collection
from dataclasses import replace

from knowledge.model.tree import KEY, Row
from knowledge.options import SPECIFIC
from knowledge.tables.table import WrittenTable
from knowledge.written.rulebook import Rulebook, members
from knowledge.written.tree import WrittenTree


def compile_table(table: WrittenTable, withheld: Collection[str] = ()) -> WrittenTree:
    is_key, policy, rows = table.kind == KEY, table.options.policy, table.rows
    if not is_key and policy in (None, SPECIFIC):
        rows = _inner_first(Rulebook(table.attributes, rows))
    tree = WrittenTree(
        **table.for_tree(),
        method="id3" if is_key else "compiled",
        cases=table.cases if is_key else None,
        rows=tuple(sorted(rows, key=lambda row: row.number in table.last_resorts)),
        last_resorts=table.last_resorts,
        policy=policy,
        ask_first=table.ask_first,
        withheld=tuple(withheld),
    )
    return _with_doubts_first(tree)


def _inner_first(book: Rulebook) -> tuple[Row, ...]:
    """Move each row to just above the first that it lies wholly inside, and keep twins together.

    So a last resort works at the top of a table, or at the bottom.
    """
    order: list[int] = []
    placed = 0
    for index, twins in enumerate(book.twins):
        if not twins & placed:
            wider = set(members(book.covering(index) & placed))
            places = (place for place, other in enumerate(order) if other in wider)
            order.insert(next(places) if wider else len(order), index)
            placed |= 1 << index
    return tuple(book.rows[twin] for index in order for twin in members(book.twins[index]))


def _with_doubts_first(tree: WrittenTree) -> WrittenTree:
    """Of tied rows, put those in doubt first, since a program stops at the first row that fits."""

    def place(index: int) -> tuple[int, bool, bool]:
        outer = tree.rows[tree.doubts.get(index, index)]
        is_same_outcome = tree.rows[index].outcome == outer.outcome
        return next(members(tree.ties[index])), is_same_outcome, index not in tree.doubts

    if not tree.doubts:
        return tree
    rows = tuple(tree.rows[index] for index in sorted(range(len(tree.rows)), key=place))
    return tree if rows == tree.rows else replace(tree, rows=rows)
