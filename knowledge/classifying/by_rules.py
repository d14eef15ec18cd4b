"""Takes many cases through rules, as `RulesSituation` does one. A state is the rows alive."""

import numpy as np

from knowledge.arrays import Flags, Ints, indexes
from knowledge.classifying.by_rows import ByRows, Found, first_of
from knowledge.classifying.columns import NONE
from knowledge.classifying.row_sets import (
    RowSets,
    has_any,
    in_all,
    in_turn,
    only,
    packed,
    top,
    unpacked,
)
from knowledge.written.tree import WrittenTree

_TRIES = 12  # ways to fill in a case's missing answers, before they are searched for


class ByRules(ByRows):
    """What is given for each row ends with an entry for NONE, a bottom row with no conditions."""

    def __init__(self, tree: WrittenTree) -> None:
        super().__init__(tree)
        count, ties = self.count, [*enumerate(tree.ties)]
        self.start = packed([tree.start.alive], count)
        self.ties, self.agreeing = packed(tree.ties, count), packed(tree.agreeing, count)
        self.above = packed([*((1 << i) - 1 & ~tied for i, tied in ties), -1], count)
        self.not_below = packed([*((1 << i) - 1 | tied for i, tied in ties), -1], count)
        self.needs = self.needed(packed([*(1 << i for i in range(count)), 0], count))
        self.order = np.argsort([tree.first_written[name] for name in self.names], kind="stable")
        # The last answer of each column is a value that is no atom.
        self.is_other = np.roll(np.isin(range(len(self.domains)), self.unknown), -1)
        self.numbers = np.array([row.number for row in tree.rows])

        # `sure` has the rows that are sure to accept each answer, and then each different cell.
        sure = [each.accepting & ~each.pending for each in self.domains]
        self.cells = np.zeros((len(self.names), count + 1), np.intp)
        self.examples = np.zeros((_TRIES, *self.cells.shape), np.intp)  # answers that fit the cell
        chance = np.random.default_rng(0)
        for index, (name, column) in enumerate(self.columns.items()):
            tests = [*(row.conditions.get(name) for row in tree.rows), None]
            places = {test: place for place, test in enumerate(dict.fromkeys(tests))}
            domains = [column.within(test) if test else column.whole for test in places]
            own = np.array([places[test] for test in tests])
            atoms = np.array([chance.choice(each.atoms or [-1], _TRIES) for each in domains])
            self.examples[:, index] = self.unknown[index] + 1 + atoms[own].T
            self.cells[index] = len(sure) + own
            sure += [each.accepting & ~each.pending for each in domains]
        self.sure = packed(sure, count)

    def after(self, state: RowSets, so_far: Ints, answer: Ints) -> RowSets:
        # A value that is no atom may rule out a row that was sure. The rows below it stay dropped.
        alive, cases = state & self.accepting.take(answer, axis=0), indexes(self.is_other[answer])
        if cases.size:
            alive[cases] &= self._relevant(state[cases], so_far[:, cases])
        return alive

    def question(self, state: RowSets, answers: Ints, unasked: Flags) -> Ints:
        alive = self._relevant(state, answers)
        is_done = self._all_end_alike(alive, answers, self.agreeing)
        question = np.where(is_done, NONE, self.wanted(alive, unasked))
        is_done |= question != NONE
        for cases, rows in in_turn(self.waiting(alive, unasked) * ~is_done[:, None], is_done):
            is_done[cases] = wins = self._can_win(alive, answers, cases, rows)
            question[cases[wins]] = self.first_need(rows[wins], unasked[cases[wins]])
        return question

    def result(self, state: RowSets, answers: Ints) -> Found:
        alive = self._relevant(state, answers)
        decided, leader = self._all_end_alike(alive, answers, self.same_outcome), top(alive)
        for cases, rows in in_turn(alive & self.ties[leader]):  # The upper in the file leads.
            is_upper = self.numbers[rows] < self.numbers[leader[cases]]
            leader[cases[is_upper]] = rows[is_upper]
        open_rows = self.if_detailed(alive, decided)
        for cases, rows in in_turn(open_rows):
            loses = ~self._can_win(alive, answers, cases, rows)
            open_rows[cases[loses]] ^= only(rows[loses], self.count)
        share = np.where(decided, 1.0, np.nan)
        return Found(self.outcomes[leader], share, decided, *self.agreed(open_rows))

    def wanted(self, rows: RowSets, unasked: Flags) -> Ints:
        """Return the first column of `ask_first` that some rows still need, or NONE."""
        needed = np.zeros_like(unasked)
        needed[:, self.ask_first] = self.needed(rows, self.ask_first)
        return first_of(needed & unasked, self.ask_first)

    def waiting(self, rows: RowSets, unasked: Flags) -> RowSets:
        """Keep the rows that need an answer which has not been asked for."""
        # Any definite answer leaves no row pending. One follows each column's "unknown".
        return rows & ~in_all(~self.pending, self.unknown + ~unasked.T)

    def first_need(self, rows: Ints, unasked: Flags) -> Ints:
        return first_of(self.needs[rows] & unasked, self.order)

    def filled(self, answers: Ints, by_row: Ints, rows: Ints | list[int]) -> Ints:
        """Replace the missing answers from a table that is [column, row]."""
        return np.where(answers == self.unknown, by_row.take(rows, axis=1), answers)

    def _relevant(self, alive: RowSets, answers: Ints) -> RowSets:
        return alive & self.not_below.take(top(alive & in_all(self.sure, answers)), axis=0)

    def _all_end_alike(self, alive: RowSets, answers: Ints, alike: RowSets) -> Flags:
        first = top(alive)
        differs = first == NONE
        for cases, rows in in_turn(alive & ~alike.take(first, axis=0), differs):
            differs[cases] = self._can_win(alive, answers, cases, rows)
        cases = indexes(~differs)
        differs[cases] = self._can_win(alive, answers, cases, np.full(len(cases), NONE))
        return ~differs

    def _can_win(self, alive: RowSets, answers: Ints, cases: Ints, rows: Ints) -> Flags:
        above = alive.take(cases, axis=0) & self.above.take(rows, axis=0)
        return self.may_escape(above, answers.take(cases, axis=1), rows)

    def may_escape(self, rivals: RowSets, answers: Ints, inside: Ints | None = None) -> Flags:
        """Whether the missing answers could fit none of the rivals, and yet the row `inside`.

        Mostly an example shows that they could, or else one rival covers what is left of the row.
        """
        rows = np.full(len(rivals), NONE) if inside is None else inside
        escapes = ~has_any(rivals)
        left = indexes(~escapes)

        def is_caught(sets: RowSets, by_row: Ints) -> Flags:
            filled = self.filled(answers.take(left, axis=1), by_row, rows[left])
            return has_any(rivals.take(left, axis=0) & in_all(sets, filled))

        for tries, examples in enumerate(self.examples):
            if not left.size:
                break
            escapes[left] = ~is_caught(self.accepting, examples)
            left = left[~escapes[left]]
            if not tries:
                left = left[~is_caught(self.sure, self.cells)]
        book = self.tree.book
        for case, row in zip(left.tolist(), rows[left].tolist(), strict=True):
            domains = [self.domains[each] for each in answers[:, case].tolist()]
            its = unpacked(rivals[case])
            region = {n: d for n, d in zip(self.names, domains, strict=True) if d.pending & its}
            escapes[case] = book.may_escape(region if row < 0 else book.inside(row, region), its)
        return escapes
