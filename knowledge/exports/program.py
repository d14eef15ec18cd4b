"""Any tree as a program: inputs that read the cells, and then steps that test their values.

Each table has a part of its own. Its steps are a flat list, since deep nesting breaks parsers.
"""

import textwrap
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, groupby
from typing import NamedTuple

from knowledge.exports.inputs import Input, input_for, missing_input
from knowledge.learned.tree import LEAF, LearnedTree
from knowledge.linked.links import LinkedParts, Links, reached, value_of
from knowledge.model.tree import KEY, Row, Tree, list_rules
from knowledge.options import SUM, UNIQUE
from knowledge.progress import Progress
from knowledge.text import printable, tidy
from knowledge.values.conditions import (
    NOT_KNOWN,
    Condition,
    Interval,
    NotKnown,
    OneOf,
    intervals_of,
    just_above,
)
from knowledge.values.numerals import COMMA, write_number
from knowledge.written.collecting import joined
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


@dataclass
class Part:
    """One table's steps. The lists are tried in the order in which they stand here."""

    title: str
    links: Links
    taught: list[Step]  # The first that passes wins.
    rivals: list[Step] = field(default_factory=list)  # There is no conclusion if these disagree.
    ordered: list[Step] = field(default_factory=list)  # The first that passes wins.
    leaves: list[Step] = field(default_factory=list)  # No case passes two of them.
    key: list[Step] = field(default_factory=list)  # They conclude if all that pass agree.
    collected: list[Step] = field(default_factory=list)  # All that pass count. None may be unsure.
    is_sum: bool = False
    decimals: int = 0  # of its total
    otherwise: str | None = None  # if none of `collected` passes

    @property
    def steps(self) -> list[Step]:
        return [*self.taught, *self.rivals, *self.ordered, *self.leaves, *self.key, *self.collected]


class Derived(NamedTuple):
    """How a part's result becomes a value that other parts test."""

    name: str
    values: Mapping[str, str | float | None]  # by outcome
    is_number: bool
    takes_totals: bool  # Any other result is a total, and is its own value.
    seams: Sequence[Interval]  # A total that lies between two bands is not clean.


class Program(NamedTuple):
    inputs: list[Input]
    parts: list[Part]  # The first gives the conclusion. Each needs only later ones.
    derived: Mapping[int, list[Derived]]  # by the part that works them out
    has_decimal_commas: bool  # The text 1.500 may then be 1500, so no text with a point is read.


def program_for(tree: Tree, progress: Progress, *, takes_derived: bool = True) -> Program:
    """With `takes_derived`, a derived value has inputs too, so that it can be given by name."""
    derived = defaultdict[int, list[Derived]](list)
    if isinstance(tree, LinkedParts):
        tables = zip(tree.parts, tree.links, strict=True)
        parts = [_part(table, links, progress, is_linked=True) for table, links in tables]
        parts[0].taught[:0] = _first_match(tree.lessons, "taught, row", derived=tree.derived)
        for name, index in tree.derived.items():
            derived[index].append(_derived(tree, name))
    else:
        parts = [_part(tree, Links({}, {}), progress, is_linked=False)]
    names = {each.name for each in chain(*derived.values())}
    inputs = _inputs(tree, [step for part in parts for step in part.steps], names)
    taken = [each for each in inputs if takes_derived or each.column not in names]
    return Program(taken, parts, dict(derived), tree.reading.get("decimal") == COMMA)


def _part(tree: Tree, links: Links, progress: Progress, *, is_linked: bool) -> Part:
    part = Part(tree.title, links, [*_first_match(tree.lessons, "taught, row", derived=links.uses)])
    if isinstance(tree, LearnedTree):
        part.leaves += _leaves(tree.untaught, progress, only_decided=is_linked)
    elif isinstance(tree, WrittenTree) and tree.kind == KEY:
        _add_key(part, tree)
    elif isinstance(tree, WrittenTree) and tree.is_collecting:
        _add_collected(part, tree)
    elif isinstance(tree, WrittenTree):
        part.rivals += _rivals(tree) if tree.policy == UNIQUE else ()
        part.ordered += _first_match(tree.rows, "row", tree.withheld, tree.undecided_rows)
    return part


def _add_key(part: Part, tree: WrittenTree) -> None:
    for each in tree.untaught.asked:
        tests = [Test(each.name, NOT_KNOWN), Test(missing_name(each.name), NOT_KNOWN)]
        part.ordered.append(Step(tests, None, "a cell is there, and is not clean"))
    for row in sorted(filter(can_fit, tree.rows), key=lambda row: tree.rank[row.outcome]):
        tests = _tests_of(row, tree.withheld)
        if len(row.conditions) < len(tree.book.columns):  # Only then can it be left unchecked.
            unknown = [Test(each.name, NOT_KNOWN) for each in tests]
            part.ordered.append(Step(unknown, None, f"row {row.number} cannot be checked"))
        part.key.append(Step(tests, row.outcome, f"row {row.number}", True))


def _add_collected(part: Part, tree: WrittenTree) -> None:
    part.is_sum, last = tree.policy == SUM, []
    for row in filter(can_fit, tree.rows):
        tests = _tests_of(row, tree.withheld)
        if row.number in tree.last_resorts:
            last.append(row.outcome)
        elif len(tests) < len(row.conditions):
            part.ordered.append(Step(tests, None, f"row {row.number} may apply", True))
        else:
            part.collected.append(Step(tests, row.outcome, f"row {row.number}"))
    part.otherwise = joined(last) or None
    if part.is_sum:
        part.decimals, part.otherwise = tree.decimals, part.otherwise or "0"
    if not part.collected:
        part.ordered.append(Step([], part.otherwise, "otherwise"))


def _rivals(tree: WrittenTree) -> Iterator[Step]:
    """Yield the rows that can fit together with a row of another outcome, in order of outcome."""
    book = tree.book
    for index, row in sorted(enumerate(tree.rows), key=lambda each: tree.rank[each[1].outcome]):
        others = book.touching(book.inside(index, book.everywhere)) & ~tree.same_outcome[index]
        if others & tree.ties[index] and row.number not in tree.last_resorts:
            yield Step(_tests_of(row, tree.withheld), row.outcome, f"row {row.number}", True)


def _derived(tree: LinkedParts, name: str) -> Derived:
    attribute, values, takes_totals = tree.attribute(name), {}, False
    for index in reached(tree.links, tree.derived[name]):
        table = tree.parts[index]
        takes_totals |= table.is_collecting
        named = [row.outcome for row in table.lessons] if table.is_collecting else table.concluded
        for outcome in named:
            if outcome not in tree.links[index].goes:
                value = value_of(attribute, outcome)
                values[outcome] = None if attribute.seam_at(value) else value
    seams = [Interval(just_above(low), high) for low, high in attribute.seams]
    return Derived(name, values, attribute.is_number, takes_totals, seams)


def header(tree: Tree, usage: str, mark: str) -> list[str]:
    """Return the opening comment. The title is on line 3, where it cannot set an encoding."""
    text = (
        f"{usage} Clean values are the table's words in any letter case, booleans and plain "
        "numbers. Where a value is needed and is not clean, there is no conclusion."
    )
    units = [f"Give {each.name} in {each.unit}." for each in tree.asked if each.unit]
    lines = [SIGNATURE, "", tree.title, "", *textwrap.wrap(text, 90), *units]
    return [comment(line, mark) for line in lines]


def comment(text: str, mark: str) -> str:
    return f"{mark} {printable(tidy(text))}".rstrip()


def comparisons(numbers: Condition) -> list[list[tuple[str, float]]]:
    """Return each interval's comparisons, such as ("<", 5). Any number is `< 0` or `>= 0`."""
    parts = [part.bounds() for part in intervals_of(numbers)]
    return parts if all(parts) else [[("<", 0)], [(">=", 0)]]


def within(name: str, numbers: Condition, words: tuple[str, ...] = ("=", " AND ", " OR ")) -> str:
    """Write that a number meets a condition, in SQL's words or in another language's."""
    equals, both, either = words
    parts = [
        both.join(f"{name} {equals if sign == '=' else sign} {numeral(end)}" for sign, end in ends)
        for ends in comparisons(numbers)
    ]
    return parts[0] if len(parts) == 1 else f"({either.join(parts)})"


def numeral(number: float) -> str:
    """Without an exponent DuckDB reads a DECIMAL, and a long one does not come back the same."""
    text = write_number(number)
    return f"{text}e0" if len(text) > 15 and "e" not in text else text


def _first_match(
    rows: Sequence[Row],
    label: str,
    withheld: Collection[str] = (),
    clashing: Collection[int] = (),
    derived: Collection[str] = (),
) -> Iterator[Step]:
    """Yield the steps of rows among which the first that fits wins.

    A row might fit if a value that it needs is not clean. A lower row with another outcome must
    not win then, so each run of rows with one outcome is followed by steps that conclude nothing.
    A row that needs a `derived` value to be unknown never wins, since the shell might know it.
    """
    rows = [*filter(can_fit, rows)]
    for outcome, alike in groupby(rows, lambda r: None if r.number in clashing else r.outcome):
        guards = []
        for row in alike:
            tests, name = _tests_of(row, withheld), f"{label} {row.number}"
            unknown = {test.name: test for test in tests if isinstance(test.condition, NotKnown)}
            can_win = len(tests) == len(row.conditions) and unknown.keys().isdisjoint(derived)
            if outcome is not None and can_win:
                marked = [Test(missing_name(each), OneOf(("yes",))) for each in unknown]
                yield Step([*tests, *marked], outcome, name)
            if outcome is None or row.conditions:
                why = "disagrees with another" if outcome is None else "may apply"
                guards.append(Step(tests, None, f"{name} {why}", passes_unknown=True))
        yield from guards


def _leaves(tree: LearnedTree, progress: Progress, *, only_decided: bool) -> Iterator[Step]:
    rules = tree.arrays.attribute.count(LEAF) + tree.arrays.gap.count(1)
    test = cache(Test)  # Thousands of leaves share a test, which is then written only once.
    for rule in list_rules(tree, estimates=True):
        progress(rule.number / rules)
        tests = [test(about.name, each) for about, each in rule.clauses if each != _NOTHING]
        if len(tests) == len(rule.clauses):
            outcome = None if only_decided and rule.undecided else rule.conclusion
            yield Step(tests, outcome, rule.support)


def _tests_of(row: Row, withheld: Collection[str]) -> list[Test]:
    return [Test(name, each) for name, each in row.conditions.items() if name not in withheld]


def can_fit(row: Row) -> bool:
    return _NOTHING not in row.conditions.values()


def missing_name(name: str) -> str:
    """Name the input that says whether an attribute's cell is marked as missing."""
    return f"{name} (is missing)"


def _inputs(tree: Tree, steps: list[Step], derived: Collection[str]) -> Iterator[Input]:
    """Yield an input for each name that some step tests."""
    tested = defaultdict[str, list[Interval]](list)
    for test in dict.fromkeys(chain.from_iterable(step.tests for step in steps)):
        tested[test.name] += intervals_of(test.condition)
    for attribute in tree.attributes:
        if attribute.name in tested:
            yield input_for(attribute, tree, tested[attribute.name])
        if missing_name(attribute.name) in tested or attribute.name in derived:
            yield missing_input(missing_name(attribute.name), attribute.column, tree)
