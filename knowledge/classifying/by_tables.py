"""Takes many cases through linked tables, a table at a time and the inner ones first."""

from collections.abc import Callable, Mapping

import numpy as np

from knowledge.arrays import Flags, Ints
from knowledge.classifying.columns import Results, counts_of, indexes_of
from knowledge.linked.links import value_of
from knowledge.linked.tree import LinkedTree
from knowledge.model.tree import Tree
from knowledge.tables.table import MISSING, Cases, row_keys


def by_tables(
    tree: LinkedTree, cases: Cases, consult: Callable[[Tree, Cases], Results]
) -> tuple[Results, Flags]:
    """Also flag the cases where a table is undecided. A consultation may get further with those."""
    names, own = dict(tree.rank), dict[int, Results]()
    last: dict[int, Ints] = {}  # each table's decided conclusion, once it has followed any "go to"
    for index, (part, (uses, goes)) in reversed(
        [*enumerate(zip(tree.parts, tree.links, strict=True))]
    ):
        its_cases = cases.of(part.attributes)
        for name, inner in uses.items():
            its_cases = _with_derived(its_cases, name, [*names], last[inner])
        own[index] = found = consult(part, its_cases)
        last[index] = indexes_of([*found.names, None], names)[found.conclusion]
        for outcome, following in goes.items():
            goes_on = found.conclusion == found.names[outcome]
            last[index][goes_on] = last[following][goes_on]
        last[index][~found.decided] = MISSING

    is_routed, is_used = _in_use(tree, cases, own)
    is_in_doubt, confidence = np.zeros(len(cases), bool), np.ones(len(cases))
    questions, asked = np.zeros(len(cases), np.intp), dict[str, Flags]()
    for index, found in own.items():
        is_in_doubt |= is_used[index] & ~found.decided
        confidence *= np.where(is_used[index], found.confidence, 1)
        questions += 0 if found.asked else is_used[index] * found.questions
        for name in found.asked.keys() - tree.derived:
            asked[name] = asked.get(name, False) | is_used[index] & found.asked[name]
    questions += counts_of(asked, len(cases))
    details, detail_sets = _details(own, is_routed)
    results = Results(last[0], confidence, ~is_in_doubt, questions, details, detail_sets, names)
    return results, is_in_doubt


def _with_derived(cases: Cases, name: str, outcomes: list[str], concluded: Ints) -> Cases:
    """Fill the gaps in a column with what an inner table concluded."""
    column, levels = cases.position[name], list(cases.levels)
    known = {level: code for code, level in enumerate(levels[column].tolist())}
    different, group = np.unique(concluded, return_inverse=True)
    values = (
        value_of(cases.attributes[column], outcomes[i]) if i >= 0 else None for i in different
    )
    filled = [MISSING if each is None else known.setdefault(each, len(known)) for each in values]
    levels[column], codes = np.array([*known], object), cases.codes.astype(np.int32)
    codes[column] = np.where(codes[column] == MISSING, np.array(filled, int)[group], codes[column])
    return Cases(cases.attributes, tuple(levels), codes)


def _in_use(tree: LinkedTree, cases: Cases, own: Mapping[int, Results]) -> tuple[Flags, Flags]:
    """Return [table, case]: whether the case goes to it, and whether it needs it in any way."""
    is_routed, is_used = np.zeros((2, len(tree.parts), len(cases)), bool)
    is_routed[0] = is_used[0] = True
    for index, (uses, goes) in enumerate(tree.links):
        found = own[index]
        for name, inner in uses.items():
            is_given = cases.of((tree.attribute(name),)).codes[0] != MISSING
            is_asked = found.asked.get(name, False) | bool(tree.parts[index].lessons)
            is_used[inner] |= is_used[index] & is_asked & ~is_given
        for outcome, following in goes.items():
            goes_on = found.conclusion == found.names[outcome]
            is_used[following] |= is_used[index] & goes_on
            is_routed[following] |= is_routed[index] & goes_on
    return is_routed, is_used


def _details(own: Mapping[int, Results], is_routed: Flags) -> tuple[Ints, list[Mapping[str, str]]]:
    """A later table's details take the place of an earlier one's."""
    tables = [index for index in sorted(own) if any(own[index].detail_sets)] or [0]
    codes = np.stack([np.where(is_routed[i], own[i].details, MISSING) for i in tables])
    _, firsts, group = np.unique(row_keys(codes), return_index=True, return_inverse=True)
    return group, [
        {
            name: text
            for index, code in zip(tables, its_codes, strict=True)
            for name, text in (own[index].detail_sets[code] if code >= 0 else {}).items()
        }
        for its_codes in codes[:, firsts].T.tolist()
    ]
