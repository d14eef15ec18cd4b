"""What the page's script is told of a tree. Names become indexes, so no name is ever a key."""

import math
from bisect import bisect_right
from collections import defaultdict
from itertools import count, pairwise
from typing import Any

from knowledge.answering.answers import plausible_range
from knowledge.exports.page.wording import Wording
from knowledge.learned.tree import (
    DECIDING_SHARE,
    SIZEABLE_SHARE,
    LearnedTree,
)
from knowledge.model.attributes import Attribute
from knowledge.model.tree import Row, Tree
from knowledge.values.conditions import Condition, NotKnown, OneOf, intervals_of
from knowledge.written.rulebook import members
from knowledge.written.tree import WrittenTree

Facts = dict[str, Any]


def facts_of(tree: Tree, wording: Wording) -> Facts:
    base = tree.untaught
    rows = base.rows if isinstance(base, WrittenTree) else ()
    atoms = _Atoms(tree, [*tree.lessons, *rows], wording)
    facts = {
        "kind": tree.kind,
        "words": wording.words,
        "attributes": [_attribute(each, wording, atoms) for each in tree.attributes],
        "outcomes": [
            each._asdict() | {"details": [*each.details.items()]} for each in tree.outcomes
        ],
        "tests": atoms.tests,
        "lessons": [atoms.row(each) for each in tree.lessons],
    }
    if isinstance(base, WrittenTree):
        return facts | _written(base, atoms)
    assert isinstance(base, LearnedTree)
    return facts | _learned(base)


class _Atoms:
    """Numbers the stretches of each attribute that no row tells apart, as a rulebook does.

    `tests` lists each different condition once: its attribute, its runs of atoms, and its words.
    """

    def __init__(self, tree: Tree, rows: list[Row], wording: Wording) -> None:
        distinct = dict.fromkeys(test for row in rows for test in row.conditions.items())
        tests: defaultdict[str, list[Condition]] = defaultdict(list)
        for name, condition in distinct:
            tests[name].append(condition)
        self.tree, self.wording = tree, wording
        self.places = {a.name: {v: i for i, v in enumerate(a.values)} for a in tree.attributes}
        self.cuts = {
            each.name: [intervals_of(atom)[0].low for atom in each.cut_by(tests[each.name])[1:]]
            for each in tree.attributes
            if each.is_number
        }
        self.tests = [self._test(*each) for each in distinct]
        self._numbers = {test: number for number, test in enumerate(distinct)}

    def row(self, row: Row) -> Facts:
        return {
            "number": row.number,
            "tests": [self._numbers[test] for test in row.conditions.items()],
            "outcome": self.tree.rank[row.outcome],
            "details": [*row.details.items()],
        }

    def _test(self, name: str, condition: Condition) -> tuple[object, ...]:
        column = self.tree.position[name]
        text = self.wording.describe(self.tree.attributes[column], condition)
        return column, self._runs(name, condition), text

    def _runs(self, name: str, condition: Condition) -> list[tuple[int, int]] | None:
        """Return the start and the stop of each run of atoms, or None for "not known"."""
        if isinstance(condition, NotKnown):
            return None
        if isinstance(condition, OneOf):
            places = self.places[name]
            return [(places[v], places[v] + 1) for v in condition.values if v in places]
        cuts = self.cuts[name]
        return [
            (bisect_right(cuts, low), bisect_right(cuts, high) + (high == math.inf))
            for low, high in intervals_of(condition)
        ]


def _attribute(attribute: Attribute, wording: Wording, atoms: _Atoms) -> Facts:
    facts: Facts = {"prompt": wording.prompt(attribute), "help": attribute.help}
    if not attribute.is_number:
        places, choices = atoms.places[attribute.name], wording.choices(attribute)
        return facts | {"choices": [[places[value], label] for value, label in choices.items()]}
    facts |= {
        "unit": attribute.scale.unit,
        "cuts": atoms.cuts[attribute.name],
        "seams": attribute.seams,
        "hasDecimalComma": attribute.has_decimal_comma,
        "showsPercent": attribute.scale.shows_percent,
        "holdsFractions": attribute.is_stored_as_fraction,
    }
    if attribute.has_span:
        facts["span"] = attribute.span
        facts["plausible"] = [*map(_finite, plausible_range(attribute))]
    return facts


def _learned(tree: LearnedTree) -> Facts:
    trees, numbers = tree.with_stand_ins(), count(1)  # They are listed level by level.
    return {
        "trees": [
            _nodes(each)
            | {"standIns": [[tree.position[name], next(numbers)] for name in each.stand_ins]}
            | {"isSampled": each.cases != tree.cases}
            for each in trees
        ],
        "decidingShare": DECIDING_SHARE,
        "sizeableShare": SIZEABLE_SHARE,
    }


def _nodes(tree: LearnedTree) -> Facts:
    arrays, cases = tree.arrays, tree.arrays.count_cases
    return {
        "hasEvidence": tree.has_evidence,
        "attribute": arrays.attribute.tolist(),
        "conclusion": arrays.conclusion.tolist(),
        "doubt": arrays.doubt.tolist(),
        "lacksBranch": arrays.gap.tolist(),
        "childStart": arrays.child_start.tolist(),
        "high": [each if math.isfinite(each) else 0 for each in arrays.high],  # 0 is never read.
        "valueStart": arrays.value_start.tolist(),
        "value": arrays.value.tolist(),
        "countStart": arrays.count_start.tolist(),
        "countOutcome": arrays.count_outcome.tolist(),
        "countCases": [*map(_short, cases)],
        "weight": [_short(sum(cases[start:end])) for start, end in pairwise(arrays.count_start)],
    }


def _written(tree: WrittenTree, atoms: _Atoms) -> Facts:
    position, columns = tree.position, tree.book.columns
    ties = (next(members(each)) for each in tree.ties)  # Tied rows are known by their first.
    return {
        "rows": [atoms.row(row) | {"tie": tie} for row, tie in zip(tree.rows, ties, strict=True)],
        "columns": [[position[name], tree.first_written[name]] for name in columns],
        "askFirst": [position[name] for name in tree.ask_first if name in columns],
        "withheld": [position[name] for name in tree.withheld if name in columns],
        "loneFigures": sorted(position[name] for name in tree.lone_figures),
    }


def _finite(number: float) -> float | None:
    return number if math.isfinite(number) else None


def _short(number: float) -> float:
    return int(number) if number.is_integer() else number
