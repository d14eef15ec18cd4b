"""Finds the table's cases that are behind some nodes of its tree, or that a lesson may fit."""

from collections.abc import Iterable, Mapping

import numpy as np

from knowledge.arrays import Ints, distinct
from knowledge.learned.tree import LearnedNode
from knowledge.tables.table import Records
from knowledge.values.conditions import Condition, Interval, OneOf


def cases_at(table: Records, nodes: Iterable[LearnedNode]) -> Ints:
    """Return the cases known to meet every condition on the way to one of the nodes."""
    wanted, on_the_way = set[LearnedNode](), set[LearnedNode]()
    for node in nodes:
        wanted.add(node)
        on_the_way.update(node.path())
    found = []
    stack: list[tuple[LearnedNode, Ints]] = [
        (node, np.arange(len(table))) for node in on_the_way if node.parent is None
    ]
    while stack:
        node, cases = stack.pop()
        if node in wanted:
            found.append(cases)
        for child in on_the_way.intersection(node.children):
            assert node.attribute
            stack.append((child, _meeting(table, cases, node.attribute.name, child.condition)))
    return distinct(np.concatenate(found))


def cases_open_to(table: Records, conditions: Mapping[str, Condition]) -> Ints:
    """Return the cases that no known value keeps from meeting some conditions."""
    cases = np.arange(len(table))
    for name, condition in conditions.items():
        column = table.position[name]
        holds = np.array([*map(condition.holds, table.levels[column].tolist()), True])
        cases = cases.compress(holds[table.codes[column, cases]])  # A missing value has code -1.
    return cases


def _meeting(table: Records, cases: Ints, name: str, condition: Condition) -> Ints:
    levels, codes = table.levels[table.position[name]], table.codes[table.position[name], cases]
    if isinstance(condition, OneOf):
        holds = np.fromiter(map(set(condition.values).__contains__, levels), bool, len(levels))
        return cases.compress((codes >= 0) & holds[np.maximum(codes, 0)])
    assert isinstance(condition, Interval)
    low, high = np.searchsorted(levels, condition)
    return cases.compress((codes >= low) & (codes < high))
