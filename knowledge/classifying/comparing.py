"""Compares two trees: by their rules, and by what they conclude for some cases."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from knowledge.arrays import Ints
from knowledge.classifying.columns import Results
from knowledge.classifying.results import consult_all
from knowledge.model.rules import Rule
from knowledge.model.tree import Tree, list_rules
from knowledge.tables.table import Cases
from knowledge.values.conditions import OneOf
from knowledge.written.tree import WrittenTree


class Moves(NamedTuple):
    cases: Ints  # those whose reply changes
    counts: Counter[tuple[str, str]]  # by (old reply, new reply)


def changed_rules(old: Tree, new: Tree) -> tuple[list[Rule], list[Rule]]:
    """Return the rules that only the old tree has, and those that only the new one has."""
    before, after = ({_meaning(rule): rule for rule in list_rules(tree)} for tree in (old, new))
    return (
        [rule for key, rule in before.items() if key not in after],
        [rule for key, rule in after.items() if key not in before],
    )


def changed_policies(old: Tree, new: Tree) -> list[tuple[str, str | None, str | None]]:
    """Return the name of each table of rules whose policy changed, with the old and the new."""
    is_one = len(old.tables) == len(new.tables) == 1
    pairs = ((a, b) for a in old.tables for b in new.tables if is_one or a.title == b.title)
    return [
        (b.title, a.policy, b.policy)
        for a, b in pairs
        if isinstance(a, WrittenTree) and isinstance(b, WrittenTree) and a.policy != b.policy
    ]


def is_reordered(old: Tree, new: Tree) -> bool:
    """Whether the rules that both have, and whose order counts, are in another order."""
    before, after = (
        [_meaning(rule) for rule in list_rules(tree) if rule.is_ordered] for tree in (old, new)
    )
    shared = set(before) & set(after)
    return [key for key in before if key in shared] != [key for key in after if key in shared]


def moved_cases(old: Tree, new: Tree, cases: Cases, for_new: Cases | None = None) -> Moves:
    """`for_new` holds the same cases as read for the new tree, if its attributes are others."""
    before = _replies(consult_all(old, cases))
    after = _replies(consult_all(new, cases if for_new is None else for_new))
    moved = np.flatnonzero(before != after)
    return Moves(moved, Counter(zip(before[moved].tolist(), after[moved].tolist(), strict=True)))


def _replies(results: Results) -> np.ndarray:
    names = results.names
    decided = np.array([*names, "no conclusion"], object)
    undecided = np.array([*(f"undecided ({name})" for name in names), "no conclusion"], object)
    return np.where(results.decided, decided[results.conclusion], undecided[results.conclusion])


def _meaning(rule: Rule) -> object:
    """Return a key that ignores the order of a rule's clauses, and of a clause's values."""
    clauses = frozenset(
        (attribute.name, frozenset(each.values) if isinstance(each, OneOf) else each)
        for attribute, each in rule.clauses
    )
    return rule.table, clauses, rule.conclusion, rule.undecided, tuple(rule.details.items())
