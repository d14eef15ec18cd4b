"""Audits an expert's rows: clashes, rows in doubt, rules that never apply, overlaps and gaps."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from knowledge.model.attributes import Attribute
from knowledge.model.rules import Clause
from knowledge.model.tree import RULES, Row
from knowledge.options import UNIQUE
from knowledge.values.conditions import (
    EVERY_NUMBER,
    Condition,
    Interval,
    OneOf,
    both,
    either,
    example_of,
    intervals_of,
    other_numbers,
    overlap,
)
from knowledge.values.marks import ANYTHING_ELSE
from knowledge.written.rulebook import Atoms, RowSet, RuleColumn, SearchTooLongError, members
from knowledge.written.tree import WrittenTree

Example = dict[str, str | float | None]  # answers, by attribute name


class Conflict(NamedTuple):
    """Rows that disagree, and answers that show it."""

    rows: list[Row]
    example: Example


class Gap(NamedTuple):
    """Answers that no row covers."""

    clauses: tuple[Clause, ...]

    @property
    def fractions(self) -> Clause | None:
        """The clause that only fractions meet, if any. 0-17 and 18-64 leave 17.5 uncovered."""
        for clause in self.clauses:
            if clause.attribute.is_number and all(
                map(_is_one_step, intervals_of(clause.condition))
            ):
                return clause
        return None


def clashes(tree: WrittenTree) -> Iterator[Conflict]:
    """Yield the groups of rows that have the same conditions and disagree, where none wins."""
    for index, twins in enumerate(tree.book.twins):
        if twins & tree.ties[index] & ~tree.agreeing[index] and index == next(members(twins)):
            rows = sorted((tree.rows[each] for each in members(twins)), key=lambda row: row.number)
            yield Conflict(rows, _fitting(tree, index))


def collisions(tree: WrittenTree) -> tuple[Iterator[Conflict], int]:
    """Under `unique`, return the pairs of rows that overlap and disagree, and their number."""
    book, others = tree.book, []
    for index in range(len(tree.rows) if tree.policy == UNIQUE else 0):
        later = book.touching(book.inside(index, book.everywhere)) >> index << index
        others.append(later & tree.ties[index] & ~tree.agreeing[index] & ~book.twins[index])
    pairs = (
        Conflict([tree.rows[index], tree.rows[other]], _fitting(tree, index, other))
        for index, rows in enumerate(others)
        for other in members(rows)
    )
    return pairs, sum(map(int.bit_count, others))


def doubts(tree: WrittenTree) -> Iterator[Conflict]:
    """Yield each row that is in doubt, followed by the upper row that it lies inside."""
    for index in sorted(tree.doubts, key=lambda each: tree.rows[each].number):
        yield Conflict([tree.rows[index], tree.rows[tree.doubts[index]]], _fitting(tree, index))


def overlaps(tree: WrittenTree, without: Collection[int], *, in_pairs: bool) -> Iterator[Conflict]:
    """Yield each row, followed by the later rows of other outcomes that some of its answers fit.

    Among rules the first wins. The rows that it lies inside are left out, since it is plainly
    meant as their exception. So are the row numbers in `without`. The example is for two rows.
    """
    book = tree.book
    among = sum(1 << index for index, row in enumerate(book.rows) if row.number not in without)
    for index in members(among):
        later = book.touching(book.inside(index, book.everywhere)) >> index << index
        later &= among & ~tree.ties[index] & ~tree.same_outcome[index]
        if tree.kind == RULES:
            later &= ~book.covering(index)
        others = sorted(members(later), key=lambda each: book.rows[each].number)
        for group in filter(None, [[each] for each in others] if in_pairs else [others]):
            rows = [book.rows[each] for each in (index, *group)]
            yield Conflict(rows, _fitting(tree, index, group[0]))


def hidden_rules(tree: WrittenTree) -> Iterator[int]:
    """Yield the index of each rule that never applies.

    It is no fault if only its own exceptions, or rules that agree with it, hide a rule.
    """
    book = tree.book
    for index in range(len(book.rows) if tree.kind == RULES and not tree.is_collecting else 0):
        above = _above(tree, index)
        is_hidden = above and not book.may_escape(book.inside(index, book.everywhere), above)
        if is_hidden and next(_hiding(tree, index, wrongly=True), None) is not None:
            yield index


def why_hidden(tree: WrittenTree, index: int) -> Conflict:
    """Return one of the `hidden_rules`, followed by the rules that hide it."""
    hiding = sorted((tree.rows[i] for i in _hiding(tree, index)), key=lambda row: row.number)
    example = _fitting(tree, index, next(_hiding(tree, index, wrongly=True)))
    return Conflict([tree.rows[index], *hiding], example)


def _above(tree: WrittenTree, index: int) -> RowSet:
    """Return the rows that overlap a row, and win over it."""
    book = tree.book
    return book.touching(book.inside(index, book.everywhere)) & (1 << index) - 1 & ~tree.ties[index]


def _hiding(tree: WrittenTree, index: int, *, wrongly: bool = False) -> Iterator[int]:
    """Yield the rows that win some of a row's cases. `wrongly` keeps those that are at fault."""
    book, above = tree.book, _above(tree, index)
    region = book.inside(index, book.everywhere)
    for other in members(above):
        may_hide = book.covering(other) & ~book.twins[other] | tree.agreeing[other]
        if wrongly and may_hide >> index & 1:
            continue
        shared = book.inside(other, region)
        if book.may_escape(shared, above & ((1 << other) - 1) & ~tree.ties[other]):
            yield other


def gaps(tree: WrittenTree, derived: Mapping[str, Condition] = {}) -> tuple[list[Gap], bool]:
    """Return the answers that no rule covers, and whether there was time to find them all.

    `derived` holds all that other tables can give for some attributes.
    """
    book = tree.book
    expected = {
        name: column.within(derived[name]) if name in derived else column.domain(_expected(column))
        for name, column in book.columns.items()
    }

    @cache
    def clause(name: str, atoms: Atoms) -> Clause:
        return _in_range(book.columns[name].attribute, book.columns[name].condition(atoms))

    found = []
    try:
        for part in book.uncovered(expected, book.every_row):
            narrowed = (name for name in book.columns if part[name].atoms != expected[name].atoms)
            found.append(Gap(tuple(clause(name, part[name].atoms) for name in narrowed)))
    except SearchTooLongError:
        return found, False
    return found, True


def gaps_among(attribute: Attribute, conditions: Sequence[Condition]) -> list[Gap]:
    """Return what a column's ranges leave out, if they run to both ends of the numbers."""
    holes = intervals_of(other_numbers(either(conditions)))
    if not conditions or any(math.isinf(end) for hole in holes for end in hole):
        return []
    number = Attribute(attribute.name, span=(-math.inf, math.inf), unit=attribute.unit)
    allowed = attribute.allowed
    return [Gap((Clause(number, both(hole, allowed)),)) for hole in holes if overlap(hole, allowed)]


def _in_range(attribute: Attribute, condition: Condition) -> Clause:
    is_number = attribute.is_number and overlap(condition, attribute.allowed)
    return Clause(attribute, both(condition, attribute.allowed) if is_number else condition)


def _expected(column: RuleColumn) -> tuple[int, ...]:
    """An author need not cover "anything else", nor what lies outside the attribute's range.

    With no range, nor what lies below a scale that starts at 0.
    """
    if column.attribute.range != EVERY_NUMBER:
        return column.within(column.attribute.allowed).atoms
    unexpected = (OneOf((ANYTHING_ELSE,)), Interval(-math.inf, 0))
    return tuple(index for index, atom in enumerate(column.atoms) if atom not in unexpected)


def _is_one_step(interval: Interval) -> bool:
    match interval.bounds():
        case [(">", low), ("<", high)]:
            return low.is_integer() and high == low + 1
    return False


def _fitting(tree: WrittenTree, *indexes: int) -> Example:
    """Return answers that fit all of some rows, for the attributes that they test."""
    book, region = tree.book, tree.book.everywhere
    for index in indexes:
        region = book.inside(index, region)
    return {
        name: example_of(book.columns[name].condition(domain.atoms))
        for name, domain in region.items()
        if domain.atoms != book.everywhere[name].atoms
    }
