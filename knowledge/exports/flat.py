"""What the exports to programs share: a flat list of steps, since deep nesting breaks parsers.

A program cannot read every spelling that `classify` can. So a cell is a known value, or missing,
or neither, and no step concludes what some reading of that last kind could reverse.
"""

import math
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

from knowledge.answering.answers import (
    may_meet,
    read_answer,
)
from knowledge.errors import InputError
from knowledge.model.attributes import Attribute
from knowledge.model.learned import LEAF, LearnedTree
from knowledge.model.rules import list_rules
from knowledge.model.tree import KEY, RULES, Row, Tree
from knowledge.model.written import WrittenTree
from knowledge.progress import Progress
from knowledge.text import fold, printable, tidy, word_key
from knowledge.values.conditions import (
    NOT_KNOWN,
    Condition,
    Interval,
    NotKnown,
    OneOf,
    both,
    either,
    example_of,
    intervals_of,
    just_above,
    other_numbers,
    point,
)
from knowledge.values.dates import day_or_month as is_day_or_month
from knowledge.values.marks import ANYTHING_ELSE, BLANK, MISSING_MARKS, NO, NOT_A_NUMBER, YES
from knowledge.values.numerals import read_number, readings, write_number

LARGEST_FRACTION = 2
NONE_OF_THESE = {"other"}
spelled_value = Attribute.value_spelled
SIGNATURE = "Exported by expert-shell."  # in the first comment of every export that is text
CURRENCIES = tuple("$€£¥₹")  # the units that may stand before a number
USUAL_MARKS = frozenset({*MISSING_MARKS, *NOT_A_NUMBER, "*"})  # of a missing value
_FULL_WIDTH = {code: code + 0xFEE0 for code in range(ord("!"), ord("~") + 1)}

# A unit that the number may carry, and what the number must then be.
Amount = tuple[str, Condition]


@dataclass(frozen=True, eq=False)
class Test:
    """A cell is one of some words, or holds one of some amounts.

    Many steps share one test, so a writer needs to spell it out only once.
    """

    cell: "Cell"
    words: Sequence[str] = ()
    amounts: Sequence[Amount] = ()
    is_excluding: bool = False  # The cell is there, and is none of these.
    is_negated: bool = False  # This passes too if the cell is not there.


@dataclass(frozen=True, eq=False)
class Slip:
    """A cell may be a named value that was typed amiss, which is not "anything else".

    It is so if it is a lookalike, or has no digit and shares three quarters of its letters with a
    name. `classify` also wants those in order, so this finds every slip that it does.
    """

    cell: "Cell"
    lookalikes: Sequence[str]
    names: Sequence[str]


class Step(NamedTuple):
    """If all its tests pass, the program ends with its outcome, or with none."""

    tests: Sequence[Test | Slip]
    outcome: str | None
    remark: str  # This never holds a user's text.


class Program(NamedTuple):
    cells: list["Cell"]
    ordered: list[Step]  # The first that passes wins.
    exclusive: Iterator[Step]  # These come next, and no case passes two of them.
    key: list[Step]  # These come last. They conclude if all that pass have one outcome.


class Cell:
    """How an attribute's answer is spelled, once it has single spaces and none at either end."""

    def __init__(self, attribute: Attribute, tree: Tree) -> None:
        self.attribute, self.name = attribute, attribute.name
        named = (*tree.reading.get("missing", ()), *tree.reading.get("wildcard", ()))
        self.marks = {*USUAL_MARKS, *map(fold, named)}
        self.marks -= set(map(fold, tree.reading.get("literal", ())))
        self.takes_any_word = attribute.is_open
        # Whether the text 1.500 may be 1500. It is then not read, though the number 1.500 is.
        self.may_be_grouped = attribute.is_number and tree.reading.get("decimal") == "comma"
        self._may_be_fraction = attribute.unit == "%" and not _has_small_limits(tree, self.name)
        # A program lowers the cell first, unless that would make BB and bb one value.
        self.keeps_case = any(
            attribute.vocabulary.get(spelling) != value
            for value in attribute.values
            for spelling in (value.lower(), value.upper())
        )
        self.holds, self.may_hold = cache(self._holds), cache(self._may_hold)

    def _holds(self, condition: Condition) -> Test:
        """Return the test that the answer is known, and meets a condition."""
        if isinstance(condition, NotKnown):
            return Test(self, self.spellings([None]), is_excluding=True, is_negated=True)
        if not isinstance(condition, OneOf):
            return Test(self, amounts=self._amounts(condition))
        if self.takes_any_word and ANYTHING_ELSE in condition.values:
            others = self.attribute.other_than(condition)
            assert isinstance(others, OneOf)
            words = self.spellings([*others.values, None])
            return Test(self, words, self._amounts(others), is_excluding=True)
        return Test(self, self.spellings(condition.values), self._amounts(condition))

    def _may_hold(self, condition: Condition) -> list[Test]:
        """Return the test that no known value rules a condition out, if any could."""
        others = self.attribute.other_than(condition)
        if self.attribute.takes_others and not condition.holds(ANYTHING_ELSE):
            others = either([others, OneOf((ANYTHING_ELSE,))])
        return [] if example_of(others) is None else [replace(self.holds(others), is_negated=True)]

    def spellings(self, values: Iterable[str | None]) -> list[str]:
        """None stands for a missing value."""
        return [word for value in values for word in self._spellings.get(value, ())]

    def as_listed(self) -> tuple[list[str], list[str]]:
        """Return how its column of lists says that it is missing, and how it names this tick."""
        assert self.attribute.ticked_in
        _, tick = self.attribute.ticked_in
        words = _lowered(_cased([tick, word_key(tick), f"{word_key(tick)}."]))
        return sorted(self.marks - {""}), [w for w in words if word_key(w) == word_key(tick)]

    def slip(self) -> Step:
        named = self.attribute.values[:-1]
        words = self.spellings(named)
        wide = _cased(word.translate(_FULL_WIDTH) for word in words)
        stopped = [f"{word}." for word in words]
        is_unlisted = Test(self, self.spellings(self._spellings), is_excluding=True)
        slip = Slip(
            self, _lowered([*words, *wide, *stopped]), _lowered([*named, *map(fold, named)])
        )
        return Step([is_unlisted, slip], None, "this may be a slip for a named value")

    def unread(self) -> Step:
        is_there = replace(self.holds(NOT_KNOWN), is_negated=False)
        return Step([is_there, *self.may_hold(NOT_KNOWN)], None, "this may rule out every row")

    @cached_property
    def _spellings(self) -> dict[str | None, list[str]]:
        attribute = self.attribute
        words = _cased([*attribute.values, *attribute.labels.values(), *sorted(self.marks)])
        words += _cased([*YES, *NO, *sorted(NONE_OF_THESE), ANYTHING_ELSE])
        days = filter(is_day_or_month, attribute.values)
        words += _cased(f"{day[:n]}{stop}" for day in days for n in (3, 4, 5) for stop in ("", "."))
        meanings: dict[str, str | None] = {}
        for word in words if self.keeps_case else _lowered(words):
            if value := attribute.vocabulary.get(word or BLANK):
                meanings[word] = value
            elif fold(word) in self.marks:
                meanings[word] = None
            elif value := spelled_value(attribute, word):
                meanings[word] = value
        # A program may hold a code as any kind of number.
        for number, value in self._codes.items():
            for word in (write_number(number), *(f"{number:.{n}f}" for n in (1, 2, 3))):
                is_doubtful = self.may_be_grouped and readings(word).is_ambiguous
                if float(word) == number and not is_doubtful:
                    meanings.setdefault(word, value)
        spellings: dict[str | None, list[str]] = {}
        for word, value in meanings.items():
            spellings.setdefault(value, []).append(word)
        return spellings

    @cached_property
    def _codes(self) -> dict[float, str | None]:
        """The numbers that stand for one value, or for a missing one."""
        pairs = [(read_number(value), value) for value in self.attribute.values]
        times = Counter(number for number, _ in pairs)
        marks = (number for number in map(read_number, sorted(self.marks)) if number is not None)
        codes = {n: value for n, value in pairs if n is not None and times[n] == 1}
        return {**dict.fromkeys(marks), **codes}

    def _amounts(self, condition: Condition) -> list[Amount]:
        attribute, amounts = self.attribute, []
        if attribute.is_number:
            amounts = [(attribute.unit, condition)]
            if self._may_be_fraction:
                amounts = _percentages(attribute, condition)
        elif attribute.choices.bins:
            edges = [end for each in attribute.choices.bins.values() for _, end in each.bounds()]

            def is_in_bin(number: float) -> bool:
                return condition.holds(spelled_value(attribute, write_number(number)) or "")

            amounts = [("", _numbers_where(is_in_bin, edges))]
        elif self.takes_any_word:  # Here a spelling such as 01 must not pass for another value.
            codes = [n for n, value in self._codes.items() if value and condition.holds(value)]
            amounts = [("", either(map(point, codes)))]
        marks = [point(number) for number, value in self._codes.items() if value is None]
        unmarked = other_numbers(either(marks))
        amounts = [(unit, both(numbers, unmarked)) for unit, numbers in amounts]
        return [(unit, numbers) for unit, numbers in amounts if example_of(numbers) is not None]


def program(tree: Tree, progress: Progress) -> Program:
    cells = {attribute.name: Cell(attribute, tree) for attribute in tree.asked}
    own = {attribute.name: cells[attribute.name] for attribute in tree.untaught.asked}
    steps, key = _first_match(cells, tree.lessons, "taught, row"), []
    if tree.kind == RULES:
        assert isinstance(tree, WrittenTree)
        steps += _first_match(own, tree.rows, "row", tree.undecided_rows)
    elif tree.kind == KEY:
        assert isinstance(tree, WrittenTree)
        steps += [cell.unread() for cell in own.values() if not cell.takes_any_word]
        rows = sorted(tree.rows, key=lambda row: tree.rank[row.outcome])
        key = [Step(_may_fit(own, row), row.outcome, f"row {row.number}") for row in rows]
    # A slip is looked for as late as can be, so that it stops no step above the first to read it.
    ordered, unchecked = [], {name: cell for name, cell in cells.items() if cell.takes_any_word}
    for step in steps:
        names = dict.fromkeys(test.cell.name for test in step.tests)
        ordered += [*(unchecked.pop(name).slip() for name in names if name in unchecked), step]
    ordered += [cell.slip() for cell in unchecked.values()]
    exclusive = _leaves(own, tree.untaught, progress) if isinstance(tree, LearnedTree) else iter(())
    return Program([*cells.values()], ordered, exclusive, key)


def header(tree: Tree, usage: str, nothing: str, mark: str) -> list[str]:
    """Return the opening comment. The title is past the lines where an encoding is declared."""
    text = (
        f"{usage} Spell values as the table does. Where a value that the rules need is missing, "
        f"or is not one of theirs, there is no conclusion: {nothing}."
    )
    if tree.kind == KEY:
        text += " Nor is there one unless the rows that fit have just one outcome."
    if any(attribute.is_open for attribute in tree.asked):
        text += (
            ' Where a rule takes any value, one that the table does not name is "anything else".'
        )
    lines = [SIGNATURE, "", printable(tidy(tree.title)), ""]
    return [f"{mark} {line}".rstrip() for line in [*lines, *textwrap.wrap(text, 90)]]


def _leaves(cells: dict[str, Cell], tree: LearnedTree, progress: Progress) -> Iterator[Step]:
    rules, nothing = tree.arrays.attribute.count(LEAF) + tree.arrays.gap.count(1), OneOf(())
    for rule in list_rules(tree, estimates=True):
        progress(rule.number / rules)
        tests = [cells[about.name].holds(each) for about, each in rule.clauses if each != nothing]
        if len(tests) == len(rule.clauses):
            yield Step(tests, rule.conclusion, rule.remark)


def _first_match(
    cells: dict[str, Cell], rows: Sequence[Row], label: str, clashing: Collection[int] = ()
) -> list[Step]:
    """A row that cannot be ruled out for want of a value must stop the rows below it."""
    steps = []
    for _, alike in groupby(rows, key=lambda row: row.outcome):
        stops = []
        for row in alike:
            if row.conditions.keys() <= cells.keys():  # What is never asked is never known.
                tests = [cells[name].holds(each) for name, each in row.conditions.items()]
                if row.number in clashing:
                    steps.append(Step(tests, None, f"{label} {row.number} clashes with another"))
                else:
                    steps.append(Step(tests, row.outcome, f"{label} {row.number}"))
            if row.conditions:
                stops.append(Step(_may_fit(cells, row), None, f"{label} {row.number} may apply"))
        steps += stops
    return steps


def _may_fit(cells: dict[str, Cell], row: Row) -> list[Test]:
    asked = [name for name in row.conditions if name in cells]
    return [test for name in asked for test in cells[name].may_hold(row.conditions[name])]


def _cased(words: Iterable[str]) -> list[str]:
    """Return the ways in which people and their keyboards write some words."""
    ways = (str, str.upper, str.title, str.capitalize, str.swapcase, fold, word_key, _decomposed)
    return [*dict.fromkeys(way(word) for word in words for way in ways)]


def _decomposed(word: str) -> str:
    return unicodedata.normalize("NFD", word)


def _lowered(words: Iterable[str]) -> list[str]:
    """SQLite and CLIPS lower only A to Z, so each word is also given as they would leave it."""
    pairs = ((word.lower(), word.encode().lower().decode()) for word in words)
    return [*dict.fromkeys(word for pair in pairs for word in pair)]


def _has_small_limits(tree: Tree, name: str) -> bool:
    """Whether written rows test for the like of 0.5%, so that a small number is no surprise."""
    rows = tree.rows if isinstance(tree, WrittenTree) else ()
    parts = (
        p for row in rows if name in row.conditions for p in intervals_of(row.conditions[name])
    )
    return any(0 < end <= LARGEST_FRACTION for part in parts for _, end in part.bounds())


def _percentages(attribute: Attribute, condition: Condition) -> list[Amount]:
    """A bare 0.6 may be 60%. Where that is in doubt, both readings must meet the condition."""
    assert attribute.span
    low, high = attribute.span if attribute.has_span else (math.inf, 0)

    def is_met(number: float) -> bool:
        if attribute.is_stored_as_fraction and attribute.has_span:
            with suppress(InputError):  # A consultation would ask which is meant.
                return may_meet(read_answer(attribute, repr(number)), condition)
        elif not (0 < number <= LARGEST_FRACTION and number < low):
            return condition.holds(number)
        return condition.holds(number) and condition.holds(round(100 * number, 10))

    ends = [end for part in intervals_of(condition) for _, end in part.bounds()]
    ends += filter(math.isfinite, [low / 2, low, high, high * 2, -100, 0, 100, LARGEST_FRACTION])
    bare = _numbers_where(is_met, [*ends, *(float(f"{end / 100:.15g}") for end in ends)])
    return [("", bare), ("%", both(bare, condition))]


def _numbers_where(is_met: Callable[[float], bool], edges: Iterable[float]) -> Condition:
    """Return the numbers that pass a test whose result changes only at some edges."""
    edges = sorted(set(edges))
    parts = [point(edge) for edge in edges if is_met(edge)]
    for low, high in pairwise([-math.inf, *edges, math.inf]):
        inside = (max(low, edges[0] - 1) + min(high, edges[-1] + 1)) / 2
        if is_met(inside):
            parts.append(Interval(just_above(low) if math.isfinite(low) else low, high))
    return either(parts)
