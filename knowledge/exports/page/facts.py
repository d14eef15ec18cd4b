"""What the page's script is told of a tree.

No name is the key of an object, because one such as `__proto__` is not safe there in JavaScript.
"""

import math
from dataclasses import replace
from itertools import count, pairwise
from typing import Any

from knowledge.answering.answers import near_the_cases, near_the_rules
from knowledge.exports.page.wording import Wording
from knowledge.learned.tree import (
    DECIDING_SHARE,
    LEAF,
    SIZEABLE_SHARE,
    Arrays,
    LearnedTree,
)
from knowledge.linked.links import LinkedParts, reached, value_of
from knowledge.model.attributes import Attribute
from knowledge.model.tree import Row, Tree
from knowledge.options import SUM
from knowledge.values.conditions import Condition, NotKnown, intervals_of
from knowledge.values.units import other_unit, units_like
from knowledge.written.rulebook import Rulebook, members
from knowledge.written.tree import WrittenTree

Facts = dict[str, Any]
TestNumbers = dict[tuple[str, Condition], int]


def facts_of(tree: Tree, wording: Wording) -> Facts:
    untaught = tree.untaught
    rows = [*tree.lessons, *(untaught.rows if isinstance(untaught, WrittenTree) else ())]
    book = Rulebook(tree.attributes, rows)
    # Many rows share a test, so each different one is listed once, and rows give its number.
    distinct = dict.fromkeys(test for row in rows for test in row.conditions.items())
    numbers = {test: number for number, test in enumerate(distinct)}
    facts = {
        "kind": tree.kind,
        "engine": tree.kind,
        "target": tree.heading(tree.target),
        "headings": [
            (name, [tree.heading(name), [*each.labels.items()]])
            for name, each in tree.headings.items()
        ],
        "attributes": [_attribute(tree, each, wording, book) for each in tree.attributes],
        "outcomes": [
            each._asdict() | {"details": [*each.details.items()], "isUrgent": each.is_urgent}
            for each in tree.outcomes
        ],
        "tests": [_test(tree, name, condition, wording, book) for name, condition in distinct],
        "lessons": [_row(each, numbers) for each in tree.lessons],
    }
    if isinstance(untaught, WrittenTree):
        return facts | _written(untaught, numbers)
    if isinstance(untaught, LinkedParts):
        parts = [_part(untaught, index, wording) for index in range(len(untaught.parts))]
        return facts | {"engine": "linked", "parts": parts}
    assert isinstance(untaught, LearnedTree)
    return facts | _learned(untaught)


def _part(whole: LinkedParts, index: int, wording: Wording) -> Facts:
    """Return one table's facts, and how it is joined to the others."""
    part, (uses, goes) = whole.parts[index], whole.links[index]
    part = replace(part, attributes=part.attributes_to_publish)
    facts = facts_of(part, wording)
    for attribute, its_facts in zip(part.attributes, facts["attributes"], strict=True):
        shared = whole.position.get(attribute.name)
        values = () if shared is None else whole.attributes[shared].values
        places = {value: place for place, value in enumerate(attribute.values)}
        its_facts |= {"shared": shared, "own": [places.get(each, len(places)) for each in values]}
    derived = [part.attribute(name) for name in uses if part.attribute(name) in part.asked]
    return facts | {
        "title": part.title,
        "goes": [*goes.items()],
        "uses": [
            {"column": part.position[each.name]} | _use(whole, each, uses[each.name])
            for each in derived
        ],
    }


def _use(whole: LinkedParts, attribute: Attribute, inner: int) -> Facts:
    """Return the table that works an attribute out, and the answer that each outcome gives."""
    parts = [whole.parts[index] for index in reached(whole.links, inner)]
    names = [each.name for part in parts for each in part.outcomes]
    names += [each.outcome for part in parts for each in part.lessons]
    values = {name: value_of(attribute, name) for name in names}
    places = {value: place for place, value in enumerate(attribute.values)}
    answers = [(name, places.get(v) if isinstance(v, str) else v) for name, v in values.items()]
    return {"name": whole.heading(attribute.name), "inner": inner, "values": answers}


def _row(row: Row, numbers: TestNumbers) -> Facts:
    return {
        "number": row.number,
        "tests": [numbers[test] for test in row.conditions.items()],
        "outcome": row.outcome,
        "details": [*row.details.items()],
    }


def _test(tree: Tree, name: str, condition: Condition, wording: Wording, book: Rulebook) -> object:
    """Return its attribute, the runs of atoms that meet it (None for "not known"), its words."""
    runs = [(run.start, run.stop) for run in book.columns[name].runs(condition)]
    text = wording.describe(tree.attribute(name), condition)
    return tree.position[name], None if isinstance(condition, NotKnown) else runs, text


def _attribute(tree: Tree, attribute: Attribute, wording: Wording, book: Rulebook) -> Facts:
    facts: Facts = {"prompt": wording.prompt(attribute), "help": attribute.help}
    if not attribute.is_number:
        places = {value: place for place, value in enumerate(attribute.values)}
        choices = wording.choices(attribute)
        return facts | {"choices": [[places[value], label] for value, label in choices.items()]}
    atoms = book.columns[attribute.name].atoms if attribute.name in book.columns else []
    facts |= {
        "unit": attribute.scale.unit,
        "affixes": attribute.affixes,
        "otherUnit": other_unit(attribute.scale.unit),
        "units": [*units_like(attribute.scale.unit).items()],
        "range": [*map(_finite, attribute.range)],
        "rangeText": wording.describe(attribute, attribute.allowed),
        "cuts": [intervals_of(atom)[0].low for atom in atoms[1:]],
        "seams": attribute.seams,
        "hasDecimalComma": attribute.has_decimal_comma,
        "showsPercent": attribute.scale.shows_percent,
        "holdsFractions": attribute.is_stored_as_fraction,
    }
    if attribute.has_span:
        facts["span"] = attribute.span
    near = near_the_cases(attribute) if attribute.has_span else near_the_rules(tree, attribute)
    return facts | {"plausible": [*map(_finite, near)]}


def _learned(tree: LearnedTree) -> Facts:
    trees, numbers = tree.with_stand_ins(), count(1)  # They are listed level by level.
    return {
        "trees": [
            _nodes(each)
            | {"standIns": [[tree.position[name], next(numbers)] for name in each.stand_ins]}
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
        "expected": [_expected(arrays, node) for node in range(len(arrays.attribute))],
        "weight": [_short(sum(cases[start:end])) for start, end in pairwise(arrays.count_start)],
    }


def _expected(arrays: Arrays, node: int) -> list[tuple[int, float]]:
    """The script ends only at a leaf, or at a fork that lacks a branch. The rest would be bulk."""
    if arrays.attribute[node] != LEAF and not arrays.gap[node]:
        return []
    entries = range(arrays.expected_start[node], arrays.expected_start[node + 1])
    return [(arrays.expected_outcome[i], _short(arrays.expected_cases[i])) for i in entries]


def _written(tree: WrittenTree, numbers: TestNumbers) -> Facts:
    position, columns = tree.position, tree.book.columns
    firsts = (next(members(each)) for each in tree.ties)  # Tied rows are known by their first.
    ties = zip(tree.rows, firsts, strict=True)
    return {
        "engine": tree.policy if tree.is_collecting else tree.kind,
        "lastResorts": [*members(tree.last_resort_rows)],
        "decimals": tree.decimals if tree.policy == SUM else 0,
        "rows": [_row(row, numbers) | {"tie": tie} for row, tie in ties],
        "columns": [[position[name], tree.first_written[name]] for name in columns],
        "askFirst": [position[name] for name in tree.ask_first if name in columns],
        "withheld": [position[name] for name in tree.withheld if name in columns],
        "withoutRanges": sorted(position[name] for name in tree.without_ranges),
    }


def _finite(number: float) -> float | None:
    return number if math.isfinite(number) else None


def _short(number: float) -> float:
    return int(number) if number.is_integer() else number
