"""The nested dicts of *Machine Learning in Action*, pickled."""

import pickle
import re
from typing import Any

from knowledge.consulting.unfolding import root_of
from knowledge.errors import InputError
from knowledge.model.attributes import Attribute
from knowledge.model.tree import RECORDS, Node, Tree
from knowledge.progress import Progress
from knowledge.values.conditions import OneOf

_DEEPEST = 150  # The book's code, and pickle itself, recurse.
_MOST_BRANCHES = 100_000


def write(tree: Tree, progress: Progress) -> bytes:
    """A group of values becomes a branch for each of them, with its own copy of the subtree."""
    for attribute in tree.asked:
        if attribute.is_number or attribute.is_open:
            kind = "thresholds" if attribute.is_number else '"anything else"'
            raise _refusal(f"{attribute.name} has {kind}, and they have only a branch per value")
    keys = {attribute.name: _keys(attribute) for attribute in tree.asked}
    top: dict[Any, Any] = {}
    queue: list[tuple[Node, dict[Any, Any], Any]] = [(root_of(tree), top, None)]
    for done, (node, siblings, key) in enumerate(queue):
        progress(done / _MOST_BRANCHES)
        if len(queue) > _MOST_BRANCHES:
            raise _refusal(f"it would take over {_MOST_BRANCHES:,} branches")
        if node.depth > _DEEPEST:
            raise _refusal(f"it is over {_DEEPEST} levels deep")
        if node.attribute is None:
            if (
                tree.kind == RECORDS or not node.undecided
            ):  # Where rows decide nothing, there is no branch.
                siblings[key] = node.conclusion
            continue
        branches: dict[Any, Any] = {}
        siblings[key] = {node.attribute.name: branches}
        for child in node.children:
            condition = child.condition
            assert isinstance(condition, OneOf)
            queue += [(child, branches, keys[node.attribute.name][v]) for v in condition.values]
    if None not in top:
        raise _refusal("its rows decide nothing")
    return pickle.dumps(top[None], protocol=2)


def _keys(attribute: Attribute) -> dict[str, str | int]:
    """Codes such as 0 and 1 are integers, as they are in the book."""
    are_integers = all(re.fullmatch(r"0|-?[1-9][0-9]{0,8}", value) for value in attribute.values)
    return {value: int(value) if are_integers else value for value in attribute.values}


def _refusal(cause: str) -> InputError:
    return InputError(f"The book's dicts cannot express this tree: {cause}. Use save, or .py.")
