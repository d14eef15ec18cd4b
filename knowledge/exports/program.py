"""Any tree as a program: inputs that read the cells, and then steps that test their values.

The steps are a flat list, since deep nesting breaks parsers.
"""

import textwrap
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, groupby
from typing import NamedTuple

from knowledge.exports.inputs import Input, input_for, missing_input
from knowledge.learned.tree import LEAF, LearnedTree
from knowledge.model.tree import KEY, Row, Tree, list_rules
from knowledge.progress import Progress
from knowledge.text import printable, tidy
from knowledge.values.conditions import (
    NOT_KNOWN,
    Condition,
    Interval,
    NotKnown,
    OneOf,
    intervals_of,
)
from knowledge.values.numerals import COMMA, write_number
from knowledge.written.tree import WrittenTree

SIGNATURE = "Exported by expert-shell."  # in the first comment of every export that is text
_NOTHING = OneOf(())


@dataclass(frozen=True, eq=False)
class Test:
    """A condition on an input's value. NOT_KNOWN holds where it has no clean value."""

    name: str
    condition: Condition


class Step(NamedTuple):
    """If all its tests pass, the program ends with its outcome, or with none."""

    tests: Sequence[Test]
    outcome: str | None
    support: str  # It goes into a comment, so it never holds a user's text.
    passes_unknown: bool = False  # A test then also passes where its input has no clean value.


class Program(NamedTuple):
    inputs: list[Input]
    ordered: list[Step]  # The first that passes wins.
    leaves: list[Step]  # These come next, and no case passes two of them.
    key: list[Step]  # These come last. They conclude if all that pass have one outcome.
    has_decimal_commas: bool  # The text 1.500 may then be 1500, so no text with a point is read.


def program_for(tree: Tree, progress: Progress) -> Program:
    ordered, leaves, key = [*_first_match(tree.lessons, "taught, row")], [], []
    if isinstance(tree, LearnedTree):
        leaves = [*_leaves(tree.untaught, progress)]
    elif isinstance(tree, WrittenTree) and tree.kind == KEY:
        for each in tree.untaught.asked:
            tests = [Test(each.name, NOT_KNOWN), Test(_missing_name(each.name), NOT_KNOWN)]
            ordered.append(Step(tests, None, "a cell is there, and is not clean"))
        for row in sorted(filter(_can_fit, tree.rows), key=lambda row: tree.rank[row.outcome]):
            if len(row.conditions) < len(tree.book.columns):  # Only then can it be left unchecked.
                unknown = [Test(each.name, NOT_KNOWN) for each in _tests_of(row, tree.withheld)]
                ordered.append(Step(unknown, None, f"row {row.number} cannot be checked"))
            key.append(Step(_tests_of(row, tree.withheld), row.outcome, f"row {row.number}", True))
    elif isinstance(tree, WrittenTree):
        ordered += _first_match(tree.rows, "row", tree.withheld, tree.undecided_rows)
    inputs = [*_inputs(tree, [*ordered, *leaves, *key])]
    return Program(inputs, ordered, leaves, key, tree.reading.get("decimal") == COMMA)


def header(tree: Tree, usage: str, mark: str) -> list[str]:
    """Return the opening comment. The title is on line 3, where it cannot set an encoding."""
    text = (
        f"{usage} Clean values are the table's words in any letter case, booleans and plain "
        "numbers. Where a value is needed and is not clean, there is no conclusion."
    )
    units = [f"Give {each.name} in {each.unit}." for each in tree.asked if each.unit]
    lines = [SIGNATURE, "", tree.title, "", *textwrap.wrap(text, 90), *units]
    return [f"{mark} {printable(tidy(line))}".rstrip() for line in lines]


def comparisons(numbers: Condition) -> list[list[tuple[str, float]]]:
    """Return each interval's comparisons, such as ("<", 5). Any number is `< 0` or `>= 0`."""
    parts = [part.bounds() for part in intervals_of(numbers)]
    return parts if all(parts) else [[("<", 0)], [(">=", 0)]]


def within(name: str, numbers: Condition, words: tuple[str, ...] = ("=", " AND ", " OR ")) -> str:
    """Write that a number meets a condition, in SQL's words or in another language's."""
    equals, both, either = words
    parts = [
        both.join(f"{name} {equals if sign == '=' else sign} {_numeral(end)}" for sign, end in ends)
        for ends in comparisons(numbers)
    ]
    return parts[0] if len(parts) == 1 else f"({either.join(parts)})"


def _numeral(number: float) -> str:
    """Without an exponent DuckDB reads a DECIMAL, and a long one does not come back the same."""
    text = write_number(number)
    return f"{text}e0" if len(text) > 15 and "e" not in text else text


def _first_match(
    rows: Sequence[Row], label: str, withheld: Collection[str] = (), clashing: Collection[int] = ()
) -> Iterator[Step]:
    """Yield the steps of rows among which the first that fits wins.

    A row might fit if a value that it needs is not clean. A lower row with another outcome must
    not win then, so each run of rows with one outcome is followed by steps that conclude nothing.
    """
    rows = [*filter(_can_fit, rows)]
    for outcome, alike in groupby(rows, lambda r: None if r.number in clashing else r.outcome):
        guards = []
        for row in alike:
            tests, name = _tests_of(row, withheld), f"{label} {row.number}"
            if outcome is not None and len(tests) == len(row.conditions):
                unknown = [test.name for test in tests if isinstance(test.condition, NotKnown)]
                marked = [Test(_missing_name(each), OneOf(("yes",))) for each in unknown]
                yield Step([*tests, *marked], outcome, name)
            if outcome is None or row.conditions:
                why = "disagrees with another" if outcome is None else "may apply"
                guards.append(Step(tests, None, f"{name} {why}", passes_unknown=True))
        yield from guards


def _leaves(tree: LearnedTree, progress: Progress) -> Iterator[Step]:
    rules = tree.arrays.attribute.count(LEAF) + tree.arrays.gap.count(1)
    test = cache(Test)  # Thousands of leaves share a test, which is then written only once.
    for rule in list_rules(tree, estimates=True):
        progress(rule.number / rules)
        tests = [test(about.name, each) for about, each in rule.clauses if each != _NOTHING]
        if len(tests) == len(rule.clauses):
            yield Step(tests, rule.conclusion, rule.support)


def _tests_of(row: Row, withheld: Collection[str]) -> list[Test]:
    return [Test(name, each) for name, each in row.conditions.items() if name not in withheld]


def _can_fit(row: Row) -> bool:
    return _NOTHING not in row.conditions.values()


def _missing_name(name: str) -> str:
    """Name the input that says whether an attribute's cell is marked as missing."""
    return f"{name} (is missing)"


def _inputs(tree: Tree, steps: list[Step]) -> Iterator[Input]:
    """Yield an input for each name that some step tests."""
    tested = defaultdict[str, list[Interval]](list)
    for test in dict.fromkeys(chain.from_iterable(step.tests for step in steps)):
        tested[test.name] += intervals_of(test.condition)
    for attribute in tree.attributes:
        if attribute.name in tested:
            yield input_for(attribute, tree, tested[attribute.name])
        if _missing_name(attribute.name) in tested:
            yield missing_input(_missing_name(attribute.name), attribute.column, tree)
