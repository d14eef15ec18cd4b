"""Takes many cases through written rows at once. Each kind of table has a subclass."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowledge.arrays import Flags, Floats, Ints, indexes
from knowledge.classifying.columns import NONE, Results
from knowledge.classifying.row_sets import RowSets, different, has_any, packed, unpacked
from knowledge.model.tree import Row, agreed_details, merge_details
from knowledge.progress import Progress
from knowledge.tables.table import MISSING, Cases, row_keys
from knowledge.written.rulebook import Domain, Rulebook, members
from knowledge.written.tree import WrittenTree

_CELLS_AT_ONCE = 8_000_000  # cases times rows


def atoms_of_cases(book: Rulebook, cases: Cases) -> dict[str, Ints]:
    """Return, for each attribute that is tested and at hand, each case's atom or MISSING."""
    found = {}
    for name, column in book.columns.items():
        if (index := cases.position.get(name)) is not None:
            by_level = [*map(column.atom_of, cases.levels[index].tolist()), MISSING]
            found[name] = np.array(by_level, np.int32)[cases.codes[index]]
    return found


def first_of(flags: Flags, order: Ints) -> Ints:
    """Return each case's first flagged column in some order, or NONE. `flags` is [case, column]."""
    ordered = np.column_stack([flags[:, order], np.ones(len(flags), bool)])
    return np.append(order, NONE)[ordered.argmax(axis=1)]


class Found(NamedTuple):
    """Some cases' part of `Results`."""

    conclusion: Ints
    confidence: Floats
    decided: Flags
    details: Ints
    detail_sets: list[dict[str, str]]


class ByRows(ABC):
    """An answer is an index into `domains`, where each column has "unknown" and then its atoms.

    `answers` is always [column, case], and `unasked` is [case, column]. A case's `state` is what
    its answers so far have made of the rows.
    """

    start: NDArray[Any]  # the state before any answer

    def __init__(self, tree: WrittenTree) -> None:
        self.tree, self.columns, self.count = tree, tree.book.columns, len(tree.rows)
        self.names, self.domains, unknown = [*self.columns], list[Domain](), []
        for column in self.columns.values():
            unknown.append(len(self.domains))
            allowed = [*map(column.allowed_by, range(len(column.atoms))), (len(column.atoms),)]
            self.domains += [column.whole, *map(column.domain, allowed)]
        self.unknown = np.array(unknown, np.intp)[:, None]
        self.accepting = packed((each.accepting for each in self.domains), self.count)
        self.pending = packed((each.pending for each in self.domains), self.count)
        self.same_outcome = packed(tree.same_outcome, self.count)
        self.conclusions = dict(tree.rank)
        self.outcomes = np.array([*(tree.rank.get(row.outcome, NONE) for row in tree.rows), NONE])
        wanted = [self.names.index(name) for name in tree.ask_first if name in self.columns]
        self.ask_first = np.array(wanted, np.intp)

    @abstractmethod
    def after(self, state: NDArray[Any], so_far: Ints, answer: Ints) -> NDArray[Any]:
        """Return the state with one more answer."""

    @abstractmethod
    def question(self, state: NDArray[Any], answers: Ints, unasked: Flags) -> Ints:
        """Return the column to ask next, or NONE."""

    @abstractmethod
    def result(self, state: NDArray[Any], answers: Ints) -> Found:
        """Return the result of all the answers."""

    def needed(self, rows: RowSets, columns: Ints | slice = slice(None)) -> Flags:
        """Return [case, column]: whether an answer could rule out any of some rows."""
        return has_any(rows[:, None] & self.pending[self.unknown[columns, 0]])

    def consult(self, cases: Cases, progress: Progress) -> Results:
        tree, answers = self.tree, self.unknown.repeat(len(cases), axis=1)
        for name, atoms in atoms_of_cases(tree.book, cases).items():
            if name not in tree.withheld:
                answers[self.names.index(name)] += atoms - MISSING
        # Like cases are consulted once, and similar ones together.
        keys = row_keys(answers - self.unknown)
        _, firsts, group = np.unique(keys, return_index=True, return_inverse=True)
        parts, detail_sets = [], list[Mapping[str, str]]()
        count = len(firsts) * max(self.count, 500) // _CELLS_AT_ONCE + 1
        for done, chosen in enumerate(np.array_split(firsts, count)):
            progress(done / count)
            its, so_far = answers.take(chosen, axis=1), self.unknown.repeat(len(chosen), axis=1)
            state = self.start.repeat(len(chosen), axis=0)
            # Answers that are not asked for apply too: one of them may contradict a key.
            for column, answer in enumerate(its):
                state, so_far[column] = self.after(state, so_far, answer), answer
            *result, details, its_details = self.result(state, its)
            parts.append((*result, details + len(detail_sets), self._asked(its)))
            detail_sets += its_details
        conclusion, share, decided, details, asked = (
            np.concatenate(each)[group] for each in zip(*parts, strict=True)
        )
        questions, by_name = asked.sum(axis=1), dict(zip(self.names, asked.T, strict=True))
        return Results(
            conclusion, share, decided, questions, details, detail_sets, self.conclusions, by_name
        )

    def rows_in(self, rows: RowSets) -> list[Row]:
        return [self.tree.rows[index] for index in members(unpacked(rows))]

    def if_detailed(self, rows: RowSets, decided: Flags) -> RowSets:
        """Empty the sets of the cases that get no details, so that no time is spent on them."""
        return rows * (decided & bool(self.tree.details))[:, None]

    def agreed(self, open_rows: RowSets) -> tuple[Ints, list[dict[str, str]]]:
        """Return each case's place in a list of the details that open rows agree on."""
        sets, places = different(open_rows)
        merged = (merge_details([row.details for row in self.rows_in(each)]) for each in sets)
        return places, [*map(agreed_details, merged)]

    def _asked(self, answers: Ints) -> Flags:
        """Return [case, column]. Cases that have answered alike so far share one state."""
        asked, cases = np.zeros(answers.T.shape, bool), np.arange(answers.shape[1])
        state, so_far, at = self.start, self.unknown, np.zeros(len(cases), np.intp)
        unasked = np.array([[name not in self.tree.withheld for name in self.names]], bool)
        while cases.size and self.names:
            question = self.question(state, so_far, unasked)
            goes_on = indexes(question[at] != NONE)
            cases, at = cases[goes_on], at[goes_on]
            asked[cases, question[at]] = True
            steps = at * len(self.domains) + answers[question[at], cases]
            steps, at = np.unique(steps, return_inverse=True)
            before, answer = np.divmod(steps, len(self.domains))
            so_far, unasked = so_far.take(before, axis=1), unasked.take(before, axis=0)
            state = self.after(state.take(before, axis=0), so_far, answer)
            so_far[question[before], np.arange(len(steps))] = answer
            unasked[np.arange(len(steps)), question[before]] = False
        return asked
