"""Imports the book's trees: `{attribute: {value: subtree or outcome}}`."""

import ast
import math
import re
from array import array
from functools import lru_cache
from typing import Any

from knowledge import limits
from knowledge.errors import InputError
from knowledge.files import decode, encoding_of
from knowledge.learned.tree import LEAF, TYPECODES, Arrays, LearnedTree
from knowledge.model.attributes import Attribute, Outcome
from knowledge.model.tree import RECORDS, Tree
from knowledge.text import clip, tidy
from knowledge.values.numerals import write_number

_NOT_A_TREE = "This is not a tree: it should be {attribute: {value: subtree or outcome}}."


def read_dicts(data: bytes) -> object:
    """Read nested dicts that were written as text. Only literals are read, and nothing is run."""
    limits.enforce("bytes", len(data), limits.DICT_TEXT_BYTES)
    text = re.sub(r"\bnp\.\w+(?=\()", "", decode(data))  # NumPy prints 1 as np.int64(1).
    try:
        return ast.literal_eval(text.strip())
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise InputError(_NOT_A_TREE) from None


def from_dicts(root: object, title: str) -> Tree:
    """Build a tree whose counts give every branch of a fork the same weight."""
    arrays = Arrays(**{name: array(code) for name, code in TYPECODES.items()})  # type: ignore[arg-type]
    # Python 2's strings were bytes. Each is too short to show its encoding, so all are joined.
    byte_strings = _byte_strings(root)
    encoding = encoding_of(b"\n".join(byte_strings)) if byte_strings else "utf-8"
    names: dict[str, int] = {}
    values: list[dict[str, int]] = []
    outcomes: dict[str, int] = {}
    counts: list[dict[int, float]] = []
    seen: set[int] = set()
    queue: list[tuple[Any, float, int]] = [(root, 1.0, 0)]
    for subtree, weight, depth in queue:
        limits.enforce("levels", depth, limits.DEPTH)
        arrays.child_start.append(len(queue))
        if not isinstance(subtree, dict):
            arrays.attribute.append(LEAF)
            counts.append({outcomes.setdefault(_word(subtree, encoding), len(outcomes)): weight})
            continue
        name, branches = _fork(subtree, seen, encoding)
        asked = names.setdefault(name, len(names))
        if asked == len(values):
            values.append({})
        arrays.attribute.append(asked)
        counts.append({})
        for value, child in branches.items():
            arrays.value.append(values[asked].setdefault(value, len(values[asked])))
            queue.append((child, max(weight / len(branches), 1e-290), depth + 1))
    arrays.child_start.append(len(queue))
    limits.enforce("attributes", len(names), limits.COLUMNS)
    arrays.value_start.extend([0, *range(len(queue))])
    arrays.high.extend([math.inf] * len(queue))
    _fill_counts(arrays, counts, [len(each) for each in values])
    attributes = tuple(Attribute(name, tuple(values[index])) for name, index in names.items())
    return LearnedTree(
        attributes=attributes,
        outcomes=tuple(map(Outcome, outcomes)),
        arrays=arrays,
        target="outcome",
        kind=RECORDS,
        method="imported",
        cases=None,
        title=title,
    )


def _byte_strings(root: object) -> list[bytes]:
    """Return the different byte strings among the keys and values of nested dicts."""
    found: set[bytes] = set()
    seen: set[int] = set()
    stack = [root]
    while stack:
        item = stack.pop()
        if isinstance(item, bytes):
            found.add(item)
        elif isinstance(item, dict) and id(item) not in seen:
            seen.add(id(item))
            stack += [*item, *item.values()]
    return sorted(found)


def _fork(subtree: dict[Any, Any], seen: set[int], encoding: str) -> tuple[str, dict[str, Any]]:
    """Return the attribute that a subtree asks, and its branches by value."""
    if len(subtree) != 1:
        raise InputError(_NOT_A_TREE)
    [(name, branches)] = subtree.items()
    if not isinstance(branches, dict) or not branches:
        raise InputError(_NOT_A_TREE)
    if id(branches) in seen:
        raise InputError("This pickle is not a tree: a subtree is shared, or contains itself.")
    seen.add(id(branches))
    by_word = {_word(value, encoding): child for value, child in branches.items()}
    if len(by_word) < len(branches):
        raise InputError(f"Two branches of '{clip(_word(name, encoding))}' have the same value.")
    return _word(name, encoding), by_word


def _fill_counts(arrays: Arrays, counts: list[dict[int, float]], widths: list[int]) -> None:
    """Give each fork its leaves' counts. `widths` has the number of values of each attribute."""
    total = 0
    for node in reversed(range(len(counts))):
        for child in range(arrays.child_start[node], arrays.child_start[node + 1]):
            for outcome, weight in counts[child].items():
                counts[node][outcome] = counts[node].get(outcome, 0.0) + weight
        total += len(counts[node])
        limits.enforce("outcomes for its depth", total, 2 * limits.PICKLE_STEPS)
    arrays.count_start.append(0)
    for node, mine in enumerate(counts):
        most = max(mine.values())
        leaders = [outcome for outcome in sorted(mine) if math.isclose(mine[outcome], most)]
        asked, branches = arrays.attribute[node], arrays.child_start[node + 1]
        arrays.conclusion.append(leaders[0])
        arrays.doubt.append(len(leaders) > 1)
        arrays.gap.append(asked != LEAF and branches - arrays.child_start[node] < widths[asked])
        arrays.count_outcome.extend(mine)
        arrays.count_cases.extend(mine.values())
        arrays.count_start.append(len(arrays.count_cases))
    arrays.expected_start.extend(arrays.count_start)
    arrays.expected_outcome.extend(arrays.count_outcome)
    arrays.expected_cases.extend(arrays.count_cases)


def _word(value: object, encoding: str) -> str:
    if isinstance(value, str | bytes):
        return _tidy_word(value, encoding)
    if isinstance(value, float):
        return write_number(value)
    if value is None or isinstance(value, int):
        return str(value)
    raise InputError(_NOT_A_TREE)


@lru_cache(maxsize=10_000)
def _tidy_word(value: str | bytes, encoding: str) -> str:
    limits.enforce("characters in a text", len(value), limits.CELL_LENGTH)
    text = decode(value, encoding) if isinstance(value, bytes) else value
    text = text.encode(errors="replace").decode()  # Lone surrogates cannot be printed.
    return tidy(text) or "(empty)"
