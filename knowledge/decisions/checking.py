"""Audits an expert's rows: clashes, rules that never apply, overlaps, and gaps."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from knowledge.model.attributes import Attribute
from knowledge.model.rulebook import Column, Region, SearchTooLongError, members
from knowledge.model.rules import Clause
from knowledge.model.tree import RULES, Row
from knowledge.model.written import WrittenTree
from knowledge.values.conditions import (
    Condition,
    Interval,
    OneOf,
    either,
    example_of,
    intervals_of,
    other_numbers,
)
from knowledge.values.marks import ANYTHING_ELSE

_MOST_GAPS = 200  # that are looked at

Example = dict[str, str | float | None]  # answers, by attribute name


class Meeting(NamedTuple):
    """Rows of different outcomes, and answers that fit them all."""

    rows: list[Row]
    example: Example


class Gap(NamedTuple):
    """Answers that no row covers."""

    clauses: tuple[Clause, ...]
    example: Example

    @property
    def is_between_whole_numbers(self) -> bool:
        """Such as what 0-17 and 18-64 leave. That is a fault only if fractions can occur."""
        return any(
            clause.attribute.is_number and all(map(_is_one_step, intervals_of(clause.condition)))
            for clause in self.clauses
        )


def clashes(tree: WrittenTree) -> Iterator[Meeting]:
    """Yield the groups of rows that have the same conditions and different outcomes."""
    book = tree.book
    for twins in dict.fromkeys(book.twins):
        rows = [book.rows[index] for index in members(twins)]
        if len({row.outcome for row in rows}) > 1:
            yield Meeting(rows, _example(tree, book.inside(next(members(twins)), book.everywhere)))


def overlaps(tree: WrittenTree) -> Iterator[Meeting]:
    """Yield the pairs of rows that some answers both fit. Among rules, the first of each wins.

    A rule's own exceptions are left out, since their order in the table settles nothing.
    """
    book = tree.book
    for index, row in enumerate(book.rows):
        region = book.inside(index, book.everywhere)
        later = book.touching(region) >> index << index & ~book.twins[index]
        if tree.kind == RULES:
            later &= ~book.containing(region)
        for other in members(later):
            if book.rows[other].outcome != row.outcome:
                yield Meeting([row, book.rows[other]], _example(tree, book.inside(other, region)))


def hidden_rules(tree: WrittenTree) -> Iterator[Meeting]:
    """Yield each rule that never applies, followed by the rules that hide it.

    A rule is rightly hidden by its own exceptions, and by rules that agree with it.
    """
    book = tree.book
    for index, row in enumerate(book.rows if tree.kind == RULES else ()):
        region = book.inside(index, book.everywhere)
        above = book.touching(region) & ((1 << index) - 1) & ~book.twins[index]
        if not above or book.may_escape(region, above):
            continue
        hiding, example = [], None
        for other in members(above):
            shared = book.inside(other, region)
            if not book.may_escape(shared, above & ((1 << other) - 1)):
                continue
            hiding.append(book.rows[other])
            is_exception = book.containing(book.inside(other, book.everywhere)) >> index & 1
            if not is_exception and book.rows[other].outcome != row.outcome:
                example = example or _example(tree, shared)
        if example is not None:
            yield Meeting([row, *sorted(hiding, key=lambda each: each.number)], example)


def gaps(tree: WrittenTree) -> list[Gap] | None:
    """Return some of the answers that no rule covers, or None if it would take too long to tell."""
    book = tree.book
    expected = {name: column.freedom(_expected(column)) for name, column in book.columns.items()}
    found = []
    try:
        for part in islice(book.uncovered(expected, book.every_row), _MOST_GAPS):
            clauses = (
                Clause(column.attribute, column.condition(part[name].atoms))
                for name, column in book.columns.items()
                if part[name].atoms != expected[name].atoms
            )
            found.append(Gap(tuple(clauses), _example(tree, part, expected)))
    except SearchTooLongError:
        return found or None
    return sorted(found, key=lambda gap: gap.is_between_whole_numbers)


def gaps_among(attribute: Attribute, conditions: list[Condition]) -> list[Gap]:
    """Return what a column's ranges leave out, if they run to both ends of the numbers."""
    holes = intervals_of(other_numbers(either(conditions)))
    if not conditions or any(math.isinf(end) for hole in holes for end in hole):
        return []
    number = Attribute(attribute.name, span=(-math.inf, math.inf), unit=attribute.unit)
    return [Gap((Clause(number, hole),), {attribute.name: hole.example()}) for hole in holes]


def _expected(column: Column) -> tuple[int, ...]:
    """An author need not cover "anything else", nor what lies below a scale that starts at 0."""
    unexpected = (OneOf((ANYTHING_ELSE,)), Interval(-math.inf, 0))
    return tuple(index for index, atom in enumerate(column.atoms) if atom not in unexpected)


def _is_one_step(interval: Interval) -> bool:
    match interval.bounds():
        case [(">", low), ("<", high)]:
            return low.is_integer() and high == low + 1
    return False


def _example(tree: WrittenTree, region: Region, among: Region | None = None) -> Example:
    """Return an answer for each attribute that a region narrows."""
    columns, among = tree.book.columns, among or tree.book.everywhere
    return {
        name: example_of(columns[name].condition(freedom.atoms))
        for name, freedom in region.items()
        if freedom.atoms != among[name].atoms
    }
