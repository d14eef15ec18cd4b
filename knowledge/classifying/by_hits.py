"""Takes many cases through rules under the policies `all` and `sum`, as `collecting` does one."""

import numpy as np

from knowledge.arrays import Flags, Floats, Ints, indexes
from knowledge.classifying.by_rows import Found
from knowledge.classifying.by_rules import ByRules
from knowledge.classifying.columns import NONE, indexes_of
from knowledge.classifying.row_sets import (
    RowSets,
    different,
    has_any,
    in_all,
    in_turn,
    only,
    packed,
    to_flags,
    top,
)
from knowledge.written.collecting import joined, joined_details, rounded, write_total
from knowledge.written.tree import WrittenTree


class ByHits(ByRules):
    def __init__(self, tree: WrittenTree) -> None:
        super().__init__(tree)
        self.ordinary = packed([~tree.last_resort_rows], self.count)

    def question(self, state: RowSets, answers: Ints, unasked: Flags) -> Ints:
        doubtful = self.doubtful(state, self.sure_rows(state, answers))
        wanted = self.wanted(doubtful, unasked)
        usual = self.first_need(top(self.waiting(doubtful, unasked)), unasked)
        return np.where(wanted == NONE, usual, wanted)

    def sure_rows(self, alive: RowSets, answers: Ints) -> RowSets:
        counts = np.where(has_any(alive & self.ordinary)[:, None], alive & self.ordinary, alive)
        return counts & in_all(self.sure, answers)

    def doubtful(self, alive: RowSets, sure: RowSets) -> RowSets:
        return alive & self.ordinary & ~sure

    def _relevant(self, alive: RowSets, answers: Ints) -> RowSets:
        return alive


class ByAll(ByHits):
    def doubtful(self, alive: RowSets, sure: RowSets) -> RowSets:
        doubtful = super().doubtful(alive, sure)
        for cases, rows in in_turn(sure):
            doubtful[cases] &= ~self.agreeing[rows] | self.above[rows]
        return doubtful

    def result(self, state: RowSets, answers: Ints) -> Found:
        hits, ordinary = self.sure_rows(state, answers), state & self.ordinary
        untried = self.doubtful(state, hits)
        while (cases := indexes((rows := top(untried)) != NONE)).size:
            rows, alike = rows[cases], ordinary[cases] & self.agreeing[rows[cases]]
            untried[cases] &= ~alike
            is_new = ~has_any(alike & hits[cases])
            cases, rows, alike = cases[is_new], rows[is_new], alike[is_new]
            must_fit = ~self.may_escape(alike, answers[:, cases])
            hits[cases[must_fit]] |= only(rows[must_fit], self.count)
        open_rows, cases = state.copy(), indexes(has_any(state & ~self.ordinary))
        covered = cases[~self.may_escape(ordinary[cases], answers[:, cases])]
        open_rows[covered] = ordinary[covered]
        others = open_rows.copy()
        for cases, rows in in_turn(hits):
            others[cases] &= ~self.same_outcome[rows]
        decided = has_any(hits) & ~has_any(others)

        sets, places = different(hits)
        lists = (joined(row.outcome for row in self.rows_in(each)) or None for each in sets)
        conclusion = indexes_of(lists, self.conclusions)[places]
        sets, places = different(self.if_detailed(np.hstack([hits, open_rows]), decided))
        details = [joined_details(*map(self.rows_in, np.split(each, 2))) for each in sets]
        return Found(conclusion, np.where(decided, 1.0, np.nan), decided, places, details)


class BySum(ByHits):
    def result(self, state: RowSets, answers: Ints) -> Found:
        sure = self.sure_rows(state, answers)
        totals, places = np.unique(self._points(sure), return_inverse=True)
        written = (write_total(rounded(total, self.tree)) for total in totals.tolist())
        conclusion = indexes_of(written, self.conclusions)[places]
        is_resort = ~has_any(state & self.ordinary)[:, None]
        doubtful = np.where(is_resort, state & ~sure, self.doubtful(state, sure))
        left = indexes(has_any(doubtful))
        conclusion[left] = NONE
        # Two ways to fill in the missing answers mostly show that the total is open.
        for examples in self.examples:
            its, alive = answers[:, left], state[left] & self.ordinary
            ways = (self.filled(its, examples, rows) for rows in (top(doubtful[left]), [NONE]))
            one, other = (self._points(alive & in_all(self.accepting, each)) for each in ways)
            left = left[one == other]
        for case in left.tolist():
            situation = self.tree.start
            for name, answer in zip(self.names, answers[:, case].tolist(), strict=True):
                situation = situation.given(name, self.domains[answer].atoms)
            [conclusion[case]] = indexes_of([situation.conclusion], self.conclusions)
        decided = conclusion != NONE
        return Found(conclusion, np.where(decided, 1.0, np.nan), decided, places * 0, [{}])

    def _points(self, rows: RowSets) -> Floats:
        points = np.array([float(row.outcome) for row in self.tree.rows])
        return np.einsum("cr,r->c", to_flags(rows, self.count), points).round(self.tree.decimals)
