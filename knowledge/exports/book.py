"""The nested dicts of *Machine Learning in Action*, pickled."""

import pickle
import re
from itertools import count

from knowledge.consulting.graph import forks_of, root_of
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
            raise _refusal(f"{attribute.name} has {kind}, but a dict needs a branch for each value")
    keys = {attribute.name: _keys(attribute) for attribute in tree.asked}
    root, branch_numbers = root_of(tree), count(1)
    forks = {fork.index: fork for fork in forks_of(root, progress)}

    def nested(node: Node, depth: int) -> object:
        """Return a fork's dict, a leaf's outcome, or None where written rows decide nothing."""
        if next(branch_numbers) > _MOST_BRANCHES:
            raise _refusal(f"it would take over {_MOST_BRANCHES:,} branches")
        if depth > _DEEPEST:
            raise _refusal(f"it is over {_DEEPEST} levels deep")
        if node.attribute is None:
            return None if node.undecided and tree.kind != RECORDS else node.conclusion
        branches = {}
        for child in forks[node.index].children:
            assert isinstance(child.condition, OneOf)
            for value in child.condition.values:
                if (subtree := nested(child, depth + 1)) is not None:
                    branches[keys[node.attribute.name][value]] = subtree
        return {node.attribute.name: branches}

    if (dicts := nested(root, 0)) is None:
        raise _refusal("its rows decide nothing")
    return pickle.dumps(dicts, protocol=2)


def _keys(attribute: Attribute) -> dict[str, str | int]:
    """Codes such as 0 and 1 are integers, as they are in the book."""
    are_integers = all(re.fullmatch(r"0|-?[1-9][0-9]{0,8}", value) for value in attribute.values)
    return {value: int(value) if are_integers else value for value in attribute.values}


def _refusal(cause: str) -> InputError:
    remedy = "Use save, or export to a file that ends in .py."
    return InputError(f"The book's dicts cannot express this tree: {cause}. {remedy}")
