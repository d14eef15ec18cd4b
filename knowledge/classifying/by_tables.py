"""Takes many cases through linked tables, a table at a time and the inner ones first."""

from collections.abc import Callable, Mapping

import numpy as np

from knowledge.arrays import Flags, Ints
from knowledge.classifying.columns import NONE, Results, counts_of, indexes_of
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
    for index in reversed(range(len(tree.parts))):
        part, (uses, goes) = tree.parts[index], tree.links[index]
        its_cases = cases.of(part.attributes)
        for name, inner in uses.items():
            its_cases = _with_derived(its_cases, name, [*names], last[inner])
        own[index] = found = consult(part, its_cases)
        last[index] = indexes_of([*found.names, None], names)[found.conclusion]
        for outcome, following in goes.items():
            goes_on = found.conclusion == found.names[outcome]
            last[index][goes_on] = last[following][goes_on]
        last[index][~found.decided] = NONE

    is_routed, is_used = _in_use(tree, cases, own)
    is_in_doubt, confidence = np.zeros(len(cases), bool), np.ones(len(cases))
    for index, found in own.items():
        is_in_doubt |= is_used[index] & ~found.decided
        confidence *= np.where(is_used[index], found.confidence, 1)
    questions, (details, detail_sets) = _questions(tree, own, is_used), _details(own, is_routed)
    results = Results(last[0], confidence, ~is_in_doubt, questions, details, detail_sets, names)
    return results, is_in_doubt


def _with_derived(cases: Cases, name: str, outcomes: list[str], concluded: Ints) -> Cases:
    """Fill the gaps in a column with what an inner table concluded."""
    column, levels, codes = cases.position[name], list(cases.levels), cases.codes.astype(np.int32)
    code_of = {level: code for code, level in enumerate(levels[column].tolist())}
    by_outcome = np.full(len(outcomes) + 1, MISSING)  # The last is for no conclusion.
    for index in np.unique(concluded[concluded != NONE]):
        if (value := value_of(cases.attributes[column], outcomes[index])) is not None:
            by_outcome[index] = code_of.setdefault(value, len(code_of))
    levels[column] = np.array([*code_of], object)
    codes[column] = np.where(codes[column] == MISSING, by_outcome[concluded], codes[column])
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


def _questions(tree: LinkedTree, own: Mapping[int, Results], is_used: Flags) -> Ints:
    """A question that written tables share counts once. A learned table gives only a count."""
    learned, asked = np.zeros(is_used.shape[1], np.intp), dict[str, Flags]()
    for index, found in own.items():
        if not found.asked:
            learned += is_used[index] * found.questions
        for name in found.asked.keys() - tree.derived:
            asked[name] = asked.get(name, False) | (is_used[index] & found.asked[name])
    return learned + counts_of(asked, len(learned))


def _details(own: Mapping[int, Results], is_routed: Flags) -> tuple[Ints, list[Mapping[str, str]]]:
    """A later table's details take the place of an earlier one's."""
    tables = [index for index in sorted(own) if any(own[index].detail_sets)] or [0]
    codes = np.stack([np.where(is_routed[i], own[i].details, MISSING) for i in tables])
    _, firsts, group = np.unique(row_keys(codes), return_index=True, return_inverse=True)
    detail_sets: list[Mapping[str, str]] = []
    for case in firsts:
        details: dict[str, str] = {}
        for index in tables:
            if is_routed[index, case]:
                details |= own[index].detail_sets[own[index].details[case]]
        detail_sets.append(details)
    return group, detail_sets
