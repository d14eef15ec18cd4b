"""The `check` command."""

from __future__ import annotations

import math
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from expert_shell.conversation.rows import POLICY_HINT
from expert_shell.conversation.session import Session
from expert_shell.lines.registry import Argument, command
from expert_shell.output.progress import working
from expert_shell.output.replies import Failure, Outline, Reply, Text
from knowledge.answering.answers import write_answer
from knowledge.linked.tree import LinkedTree
from knowledge.model.rules import Clause
from knowledge.model.tree import KEY, Row, Tree, describe_kind
from knowledge.text import counted, listing
from knowledge.values.conditions import Condition, overlap
from knowledge.written.tree import WrittenTree

if TYPE_CHECKING:
    from knowledge.arrays import Ints
    from knowledge.tables.table import Records, Table
    from knowledge.written.checking import Conflict, Example, Gap

_MOST_LISTED = 6  # findings of one kind, or names in one line

Found = TypeVar("Found")
Derived = Mapping[str, Condition]  # all that other tables can give, by attribute


class _Audit:
    """What `check` has to say: the faults, and then what is harmless."""

    def __init__(self, most: int | None) -> None:
        self.most = most
        self.faults: list[str] = []
        self.totals: list[str] = []  # of each kind of fault
        self.remarks: list[str] = []
        self.all_clear = ["No rows clash."]  # said only if there is no fault

    def add_faults(
        self, found: Sequence[Found], describe: Callable[[Found], str], noun: str, plural: str
    ) -> None:
        self.add_counted(map(describe, found), len(found), noun, plural)

    def add_counted(self, lines: Iterable[str], count: int, noun: str, plural: str) -> None:
        if count:
            self.faults += [""] if self.faults else []
            self.faults += self._listed(lines, plural)
            self.totals.append(counted(count, noun, plural))

    def add_remarks(self, lines: Iterable[str], plural: str) -> None:
        self.remarks += self._listed(lines, plural)

    def add_gaps(self, gaps: list[Gap]) -> None:
        wide = sorted((gap.clauses for gap in gaps if not gap.fractions), key=len)
        self.add_faults(wide, lambda gap: f"A gap: no row covers {_joined(gap)}.", "gap", "gaps")
        fractions = dict.fromkeys(str(gap.fractions) for gap in gaps if gap.fractions)
        self.add_remarks(
            (f"A gap that only a fraction fits: {each}." for each in fractions), "such gaps"
        )

    def names(self, words: Sequence[object]) -> str:
        return listing(words, most=self.most)

    def rows(self, rows: Sequence[Row], beside: Sequence[Row] = ()) -> str:
        """Name some rows with their outcomes, or with their details if only those differ."""
        if len({row.outcome for row in (*rows, *beside)}) > 1:
            says = [row.outcome for row in rows]
        else:
            says = ["; ".join(map(": ".join, row.details.items())) or "no details" for row in rows]
        named = [f"{row.number} ({text})" for row, text in zip(rows, says, strict=True)]
        return f"{'rows' if len(rows) > 1 else 'row'} {self.names(named)}"

    def _listed(self, lines: Iterable[str], plural: str) -> list[str]:
        rest = iter(lines)
        shown = [*islice(rest, self.most)]
        return [*shown, f"check --all lists more {plural}."] if next(rest, None) else shown


@command(
    "check", Argument("--all", action="store_true", help="list all that it finds"), source="TABLE"
)
def check(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Look for clashes, rows in doubt, rules that never apply, and gaps."""
    table, tree = arguments.source.needed_table(), arguments.source.tree
    for index, (own, part) in enumerate(zip(table.tables, tree.tables, strict=True)):
        name = table.path.name if own is table else own.title
        yield Text(f"{name}: {describe_kind(own.kind)}, {counted(own.cases, 'row')}.")
        derived = tree.given_to(index) if isinstance(tree, LinkedTree) else {}
        yield from _check(own, part, derived, _Audit(None if arguments.all else _MOST_LISTED))


def _check(table: Table, tree: Tree, derived: Derived, audit: _Audit) -> Iterator[Reply]:
    from knowledge.tables.table import Records

    with working("Checking"):
        if isinstance(table, Records):
            _check_records(table, tree, audit)
        else:
            assert isinstance(tree, WrittenTree)
            (_check_collected if tree.is_collecting else _check_rows)(tree, derived, audit)
    lines = audit.faults or audit.all_clear
    if audit.remarks:
        lines += ["", "These are not faults:", *audit.remarks, *([""] if audit.totals else [])]
    yield Outline(("  " if line.startswith(" ") else "", "    ", line.strip()) for line in lines)
    if audit.totals:
        yield Failure(f"Found {listing(audit.totals)}.")


def _check_records(table: Records, tree: Tree, audit: _Audit) -> None:
    from knowledge.tables.coverage import clashes, coverage
    from knowledge.written.checking import gaps_among

    def clash(group: Ints) -> str:
        cases = group.tolist()
        named = [f"{table.rows[case]} ({table.outcome_of(case)})" for case in cases[: audit.most]]
        return f"Rows {audit.names(named + cases[len(named) :])} clash."  # The rest are counted.

    audit.add_faults(clashes(table), clash, "clash", "clashes")
    covered = coverage(table, audit.most)
    if covered.uncovered:
        audit.remarks.append(f"{_uncovered(covered.uncovered, covered.combinations)}, such as:")
        audit.remarks += [f"  {_joined(clauses)}" for clauses in covered.examples]
    elif covered.combinations > 1:
        audit.all_clear.append("Every combination of the choices has a row.")
    bins = [(each, [*each.choices.bins.values()]) for each in table.attributes]
    audit.add_gaps([gap for each, intervals in bins for gap in gaps_among(each, intervals)])
    asked, concluded = {each.name for each in tree.asked}, set(tree.concluded)
    if unasked := [name for name in tree.position if name not in asked]:
        audit.remarks.append(f"Never asked: {audit.names(unasked)}.")
    if unreached := [name for name in tree.rank if name not in concluded]:
        audit.remarks.append(f"Never concluded: {audit.names(unreached)}.")


def _check_collected(tree: WrittenTree, derived: Derived, audit: _Audit) -> None:
    """Such rows are meant to overlap, and it may be right that none fits."""
    from knowledge.written.rulebook import members

    alike = (tree.book.twins[i] & tree.agreeing[i] for i in range(len(tree.rows)))
    repeats = [[tree.rows[i].number for i in members(rows)] for rows in dict.fromkeys(alike)]
    twice = [numbers for numbers in repeats if len(numbers) > 1]
    audit.add_faults(
        twice, lambda rows: f"Rows {audit.names(rows)} are the same.", "repeat", "repeats"
    )
    audit.all_clear = ["No row is repeated."]
    _check_derived(tree, derived, audit)
    if tree.start.may_be_uncovered:
        audit.remarks.append(
            "Some answers fit no row. An otherwise row would give them an outcome."
        )


def _check_derived(tree: WrittenTree, derived: Derived, audit: _Audit) -> None:
    lines = [
        f"Row {row.number} never applies: no table gives {Clause(tree.attribute(name), each)}."
        for row in tree.rows
        for name, each in row.conditions.items()
        if name in derived and not overlap(each, derived[name])
    ]
    audit.add_remarks(lines, "such rows")


def _check_rows(tree: WrittenTree, derived: Derived, audit: _Audit) -> None:
    from knowledge.written import checking

    def clash(found: Conflict) -> str:
        rows = audit.rows(found.rows)
        return f"A clash: {rows} have the same conditions.{_such_as(found.example)}"

    def collision(found: Conflict) -> str:
        return f"An overlap: {audit.rows(found.rows)} both fit.{_such_as(found.example)}"

    def doubt(found: Conflict) -> str:
        inner = audit.rows(found.rows[:1], found.rows)
        outer = audit.rows(found.rows[1:], found.rows)
        return f"In doubt: {inner} lies wholly inside {outer}.{_such_as(found.example)}"

    def hidden(index: int) -> str:
        found = checking.why_hidden(tree, index)
        row, *hiding = (each.number for each in found.rows)
        named = f"{'rows' if len(hiding) > 1 else 'row'} {audit.names(hiding)}"
        return f"Row {row} never applies, because of {named}.{_such_as(found.example)}"

    def winner(found: Conflict) -> str:
        row, *others = found.rows
        verb = "cannot always be told from" if tree.kind == KEY else "wins over"
        if len(others) > 1:
            numbers = audit.names([each.number for each in others])
            return f"Row {row.number} ({row.outcome}) {verb} rows {numbers}."
        other = audit.rows(others, found.rows)
        return f"Row {row.number} ({row.outcome}) {verb} {other}.{_such_as(found.example)}"

    audit.add_faults([*checking.clashes(tree)], clash, "clash", "clashes")
    pairs, count = checking.collisions(tree)
    audit.add_counted(map(collision, pairs), count, "overlap", "overlaps")
    _check_derived(tree, derived, audit)
    audit.add_faults([*checking.doubts(tree)], doubt, "row in doubt", "rows in doubt")
    if tree.doubts:
        audit.faults.append(f"The table does not say which row wins. {POLICY_HINT}")
    never = [*checking.hidden_rules(tree)]
    audit.add_faults(never, hidden, "row that never applies", "rows that never apply")
    if tree.kind == KEY:
        gaps = []
        for name, column in tree.book.columns.items():
            if all(name in row.conditions for row in tree.rows):
                conditions = [row.conditions[name] for row in tree.rows]
                gaps += checking.gaps_among(column.attribute, conditions)
        audit.add_gaps(gaps)
    else:
        gaps, is_complete = checking.gaps(tree, derived)
        audit.add_gaps(gaps)
        if not is_complete:
            audit.faults.append("The rules overlap in too many ways to find every gap.")
            audit.totals.append(
                "no way to rule out more gaps" if gaps else "no way to rule out gaps"
            )
        elif not gaps:
            audit.all_clear.append(
                "A rule covers every combination of the answers that the table names."
            )
    faulty = {tree.rows[index].number for index in never} | tree.undecided_rows
    overlaps = checking.overlaps(tree, faulty, in_pairs=audit.most is None)
    audit.add_remarks(map(winner, overlaps), "overlaps")


def _joined(clauses: Iterable[object]) -> str:
    return " AND ".join(map(str, clauses))


def _such_as(example: Example) -> str:
    facts = [f"{name} = {write_answer(answer)}" for name, answer in example.items()]
    return f" Example: {_joined(facts)}." if facts else ""


def _uncovered(uncovered: int, combinations: int) -> str:
    if combinations > 10**12:
        return f"No complete row covers many of some 10^{math.log10(combinations):.0f} combinations"
    return f"No complete row covers {uncovered:,} of the {combinations:,} combinations"
