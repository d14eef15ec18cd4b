"""Takes many cases through a key, as `Standing` does one. A state is each row's conflicts."""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from knowledge.arrays import Flags, Floats, Ints, indexes, narrow_type, run_starts
from knowledge.classifying.by_rows import ByRows, Found, first_of
from knowledge.classifying.columns import NONE
from knowledge.classifying.row_sets import (
    RowSets,
    different,
    from_flags,
    has_any,
    in_all,
    in_turn,
    packed,
    sizes,
    to_flags,
    top,
    unpacked,
)
from knowledge.written.rulebook import RowSet
from knowledge.written.tree import WrittenTree

_MOST_CONTRASTED = 5000  # sets of rows
_N_LOG_N = np.arange(65) * np.log2(np.arange(65).clip(1))


class ByKey(ByRows):
    def __init__(self, tree: WrittenTree) -> None:
        super().__init__(tree)
        self.start = np.zeros((1, self.count), narrow_type(len(self.names) + 1))
        self.is_exact = np.array([name in tree.without_ranges for name in self.names], bool)
        self.order = np.arange(len(self.names))
        self.contrasts = lru_cache(_MOST_CONTRASTED)(self._contrasts)
        by_column = (packed(each.alive[:-1], self.count) for each in self.columns.values())
        self.fits = [to_flags(each, self.count).T.copy() for each in by_column]  # [row, atom]

    def after(self, state: Ints, so_far: Ints, answer: Ints) -> Ints:
        return state + to_flags(~self.accepting.take(answer, axis=0), self.count).view(np.int8)

    def question(self, state: Ints, answers: Ints, unasked: Flags) -> Ints:
        fewest = state.min(axis=1, keepdims=True)
        nearest, fits = from_flags(state == fewest), fewest[:, 0] == 0
        own = self.same_outcome.take(top(nearest), axis=0)
        is_mixed, question = has_any(nearest & ~own), np.full(len(state), NONE)

        cases = indexes(is_mixed)
        question[cases] = self._most_telling(nearest[cases], unasked[cases], fits[cases])
        cases = indexes(~is_mixed & fits)
        cases = cases[~self._is_checked(nearest[cases], answers[:, cases])]
        checks = self._exact_last(self.needed(nearest[cases]) & unasked[cases])
        question[cases] = first_of(checks, self.order)
        rivals = from_flags(state <= fewest + 1) & ~own
        cases = indexes(~is_mixed & (question == NONE) & has_any(rivals))
        question[cases] = self._confirming(nearest[cases], rivals[cases], unasked[cases])
        return question

    def result(self, state: Ints, answers: Ints) -> Found:
        fewest = state.min(axis=1, keepdims=True)
        nearest, fits = from_flags(state == fewest), fewest[:, 0] == 0
        leader = top(nearest)
        share = sizes(nearest & self.same_outcome[leader]) / sizes(nearest)
        decided = fits & (share == 1) & self._is_checked(nearest, answers)
        leader[~fits & (share < 1)] = NONE
        details = self.agreed(self.if_detailed(nearest, decided))
        return Found(self.outcomes[leader], np.where(fits, share, np.nan), decided, *details)

    def _is_checked(self, rows: RowSets, answers: Ints) -> Flags:
        """Whether a cell of any of the rows has been held against an answer."""
        # Any definite answer leaves no row pending. One follows each column's "unknown".
        return has_any(rows & ~in_all(~self.pending, self.unknown + (answers == self.unknown)))

    def _exact_last(self, columns: Flags) -> Flags:
        return _preferring(columns, ~self.is_exact)

    def _most_telling(self, rows: RowSets, unasked: Flags, fits: Flags) -> Ints:
        sets, places = different(rows)
        bits = self._bits_left(sets)[places]
        columns = _preferring(unasked & (bits < np.inf), self.needed(sets)[places] & fits[:, None])
        wanted = first_of(columns, self.ask_first)
        return np.where(wanted == NONE, _least(bits, self._exact_last(columns)), wanted)

    def _bits_left(self, sets: RowSets) -> Floats:
        """Return [set, column]: the entropy that asking leaves, or infinity if it tells nothing.

        Each branch is one word, with a bit for each row of the set. Few sets are larger than that.
        """
        bits, size = np.zeros((len(sets), len(self.names))), sizes(sets)
        for index in indexes(size > 64):
            found = (self.tree.entropies.after_asking(n, unpacked(sets[index])) for n in self.names)
            bits[index] = [np.inf if each is None else each for each in found]
        for least, most in pairwise((0, 3, 8, 16, 64)):
            if not (chosen := indexes((least < size) & (size <= most))).size:
                continue
            rows = np.full((len(chosen), most), NONE)
            for place, (cases, row) in enumerate(in_turn(sets[chosen])):
                rows[cases, place] = row
            bits[chosen] = self._entropies(rows)
        return bits

    def _entropies(self, rows: Ints) -> Floats:
        """`rows` is [set, place], and is filled up with NONE."""
        word = np.min_scalar_type((1 << rows.shape[1]) - 1)
        bit = (rows != NONE) * (1 << np.arange(rows.shape[1], dtype=word))
        outcomes = self.outcomes[rows]
        alike = np.einsum("spq,sq->ps", outcomes[:, :, None] == outcomes[:, None], bit)
        alike *= (alike & -alike == bit.T) & (alike != bit.T)  # once for each repeated outcome
        alike = alike[alike.any(axis=1)]
        found = np.zeros((len(rows), len(self.names)))
        for column, fits in enumerate(self.fits):
            branches = np.einsum("spa,sp->sa", fits.take(rows, axis=0), bit)
            branches = np.sort(branches, axis=1).T.copy()
            branches[1:] *= branches[1:] != branches[:-1]
            size = np.bitwise_count(branches)
            bits = _N_LOG_N.take(size).sum(axis=0)
            for each in alike:
                bits -= _N_LOG_N.take(np.bitwise_count(branches & each)).sum(axis=0)
            bits = (bits / size.sum(axis=0).clip(1)).round(9)
            found[:, column] = np.where((size > 0).sum(axis=0) > 1, bits, np.inf)
        return found

    def _confirming(self, nearest: RowSets, rivals: RowSets, unasked: Flags) -> Ints:
        sets, places = different(nearest)
        contrasts = np.array([self.contrasts(unpacked(rows)) for rows in sets], np.uint64)
        contrasts = contrasts.reshape(len(sets), 2, len(self.names), sets.shape[1])
        # Rivals are few, so only the words that hold any are looked at.
        cases, words = rivals.nonzero()
        met = contrasts[places[cases], :, :, words] & rivals[cases, words, None, None]
        counts = np.add.reduceat(np.bitwise_count(met), indexes(run_starts(cases)), dtype=np.int32)
        worth, maybe = counts[:, 0] * (self.count + 1.0) + counts[:, 1], counts[:, 1]
        return _least(-worth, self._exact_last(unasked & (maybe > 0)))

    def _contrasts(self, rows: RowSet) -> RowSets:
        """Return `unlike` for each column, and then `may_differ`."""
        found = self.tree.contrasts(rows)
        return packed(
            [each.unlike for each in found] + [each.may_differ for each in found], self.count
        )


def _preferring(columns: Flags, preferred: Flags) -> Flags:
    """Keep only the preferred columns, for each case that has any."""
    return columns & (preferred | ~(columns & preferred).any(axis=1, keepdims=True))


def _least(costs: Floats, columns: Flags) -> Ints:
    return np.where(columns.any(axis=1), np.where(columns, costs, np.inf).argmin(axis=1), NONE)
