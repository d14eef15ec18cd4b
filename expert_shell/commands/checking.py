"""The `check` command."""

from __future__ import annotations

import math
from argparse import Namespace
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from expert_shell.conversation.reports import describe_hidden
from expert_shell.conversation.session import Session
from expert_shell.lines.registry import command
from expert_shell.output.progress import working
from expert_shell.output.replies import Failure, Outline, Reply, Text
from knowledge.answering.answers import write_answer
from knowledge.model.tree import KEY, Row, Tree, describe_kind
from knowledge.model.written import WrittenTree
from knowledge.text import counted, listing

if TYPE_CHECKING:
    from knowledge.decisions.checking import Example, Gap
    from knowledge.tables.table import Records

_MOST_LISTED, _MOST_GAPS = 20, 8


class _Audit:
    """What `check` has to say, and the faults among that."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.faults: list[str] = []

    def add(self, found: list[str], noun: str, plural: str = "", *, is_fault: bool = True) -> None:
        self.lines += found[:_MOST_LISTED]
        if len(found) > _MOST_LISTED:
            self.lines.append(f"There are more {plural or noun + 's'}.")
        if found and is_fault:
            self.faults.append(counted(len(found), noun, plural))


@command("check", source="TABLE")
def check(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Look for clashes, rules that never apply, overlaps and gaps."""
    from knowledge.tables.table import Records

    table, tree, audit = arguments.source.needed_table(), arguments.source.tree, _Audit()
    with working("Checking"):
        if isinstance(table, Records):
            _check_records(table, tree, audit)
        else:
            _check_rows(tree, audit)
    yield Text(f"{table.path.name}: {describe_kind(table.kind)}, {counted(table.cases, 'row')}.")
    yield Outline(
        ("  " if line.startswith(" ") else "", "    ", line.strip()) for line in audit.lines
    )
    if audit.faults:
        yield Failure(f"Found {listing(audit.faults)}.")


def _check_records(table: Records, tree: Tree, audit: _Audit) -> None:
    from knowledge.decisions.checking import gaps_among
    from knowledge.tables.coverage import clashes, coverage

    groups = [
        listing(
            [f"{table.rows[case]} ({table.outcome_of(case)})" for case in group[:9].tolist()],
            most=8,
        )
        for group in clashes(table)
    ]
    audit.add([f"Rows {rows} clash." for rows in groups], "clash", "clashes")
    if not groups:
        audit.lines.append("No rows clash.")
    covered = coverage(table)
    if covered.uncovered:
        audit.lines.append(f"{_uncovered(covered.uncovered, covered.combinations)}, such as:")
        audit.lines += [f"  {' AND '.join(map(str, clauses))}" for clauses in covered.examples]
    elif covered.combinations > 1:
        audit.lines.append("Every combination of the choices has a row.")
    for attribute in table.attributes:
        _add_gaps(gaps_among(attribute, [*attribute.choices.bins.values()]), audit)
    asked, concluded = {each.name for each in tree.asked}, set(tree.concluded)
    if unasked := [name for name in tree.position if name not in asked]:
        audit.lines.append(f"Never asked: {listing(unasked, most=30)}.")
    if unreached := [name for name in tree.rank if name not in concluded]:
        audit.lines.append(f"Never concluded: {listing(unreached, most=30)}.")


def _check_rows(tree: WrittenTree, audit: _Audit) -> None:
    from knowledge.decisions import checking

    clashes = [
        f"Rows {_with_outcomes(rows)} clash{_such_as(example)}."
        for rows, example in checking.clashes(tree)
    ]
    audit.add(clashes, "clash", "clashes")
    if not clashes:
        audit.lines.append("No rows clash.")
    hidden = [
        f"{describe_hidden(each)}{_such_as(each.example)}." for each in checking.hidden_rules(tree)
    ]
    audit.add(hidden, "row that never applies", "rows that never apply")
    overlaps = []
    for rows, example in islice(checking.overlaps(tree), _MOST_LISTED + 1):
        settled = "both stay possible" if tree.kind == KEY else f"row {rows[0].number} wins"
        overlaps.append(f"Rows {_with_outcomes(rows)} overlap{_such_as(example)}; {settled}.")
    audit.add(overlaps, "overlap", is_fault=False)
    if tree.kind == KEY:
        for name, column in tree.book.columns.items():
            if all(name in row.conditions for row in tree.rows):
                conditions = [row.conditions[name] for row in tree.rows]
                _add_gaps(checking.gaps_among(column.attribute, conditions), audit)
    elif (gaps := checking.gaps(tree)) is None:
        audit.lines.append("The rules overlap in too many ways to look for gaps.")
        audit.faults.append("no way to rule out gaps")
    elif gaps:
        _add_gaps(gaps, audit)
    else:
        audit.lines.append("A rule covers every combination of the answers that the table names.")


def _add_gaps(gaps: list[Gap], audit: _Audit) -> None:
    for gap in gaps[:_MOST_GAPS]:
        where = " AND ".join(map(str, gap.clauses))
        example = "" if _such_as(gap.example).endswith(where) else _such_as(gap.example)
        is_minor = gap.is_between_whole_numbers
        remark = " That matters only if there are fractions." if is_minor else ""
        audit.lines.append(f"A gap: no row covers {where}{example}.{remark}")
    if len(gaps) > _MOST_GAPS:
        audit.lines.append("There are more gaps.")
    if faults := sum(not gap.is_between_whole_numbers for gap in gaps):
        audit.faults.append("gaps" if faults > 1 else "a gap")


def _with_outcomes(rows: list[Row]) -> str:
    return listing([f"{row.number} ({row.outcome})" for row in rows], most=8)


def _such_as(example: Example) -> str:
    facts = [f"{name} = {write_answer(answer)}" for name, answer in example.items()]
    return f", as at {' AND '.join(facts)}" if facts else ""


def _uncovered(uncovered: int, combinations: int) -> str:
    if combinations > 10**12:
        return f"No complete row covers many of some 10^{math.log10(combinations):.0f} combinations"
    return f"No complete row covers {uncovered:,} of the {combinations:,} combinations"
