"""An expert's rows, and what is known of them before any answer: which agree, and which win."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from knowledge.model.tree import RULES, Row, Tree
from knowledge.options import ALL, FIRST, SUM, UNIQUE
from knowledge.written.rulebook import RowSet, Rulebook, grouped, members

_MOST_DECIMALS = 9
_MOST_REMEMBERED = 200_000  # entropies
_MOST_CONTRASTED = 5000  # sets of rows


class Contrast(NamedTuple):
    """How one attribute sets the other rows of a key apart from some chosen ones."""

    name: str
    unlike: RowSet  # Every answer that fits a chosen row rules these out.
    may_differ: RowSet  # Their cell takes an answer that fits no chosen row.


@dataclass(frozen=True, kw_only=True, repr=False)
class WrittenRows(Tree):
    rows: tuple[Row, ...]  # Among rules, the first that fits wins, but for its `ties`.
    policy: str | None = None
    # Under unique, all and sum: the numbers of the rows that apply only if no other does.
    last_resorts: tuple[int, ...] = ()
    ask_first: tuple[str, ...] = ()
    withheld: tuple[str, ...] = ()  # never asked, and so never known

    @cached_property
    def book(self) -> Rulebook:
        return Rulebook(self.attributes, self.rows)

    @property
    def is_collecting(self) -> bool:
        return self.policy in (ALL, SUM)

    @cached_property
    def last_resort_rows(self) -> RowSet:
        return sum(1 << i for i, row in enumerate(self.rows) if row.number in self.last_resorts)

    @cached_property
    def decimals(self) -> int:
        """Under the policy `sum`, the decimal places of a total: the most that any points have."""
        places = (len(f"{Decimal(row.outcome):f}".partition(".")[2]) for row in self.rows)
        return min(max(places), _MOST_DECIMALS)

    def points_of(self, rows: RowSet) -> float:
        """Under the policy `sum`, return the total of some rows."""
        return math.fsum(float(self.rows[index].outcome) for index in members(rows))

    @cached_property
    def same_outcome(self) -> list[RowSet]:
        """For each row, the rows that have its outcome."""
        return grouped([row.outcome for row in self.rows])

    @cached_property
    def agreeing(self) -> list[RowSet]:
        """For each row, the rows that have its outcome and its details."""
        return grouped([(row.outcome, frozenset(row.details.items())) for row in self.rows])

    @cached_property
    def ties(self) -> list[RowSet]:
        """For each row, the rows that it neither wins over nor loses to. It is one of them.

        Rows with the same conditions are tied. With no policy, a row is also tied with all the
        lower rows that lie wholly inside it, if any of them disagrees with it.
        """
        if self.policy == FIRST or self.is_collecting:
            return grouped(range(len(self.rows)))
        if self.policy == UNIQUE:
            return grouped([row.number in self.last_resorts for row in self.rows])
        ties, families = [*self.book.twins], grouped(self._outermost)
        for index, family in enumerate(families):
            if family & ~self.agreeing[index]:
                ties[index] = family
        return ties

    @cached_property
    def doubts(self) -> dict[int, int]:
        """Each row that disagrees with a wider row above it in the file, and that row, by index."""
        return {
            index: outer
            for index, outer in enumerate(self._outermost)
            if not (self.agreeing[index] | self.book.twins[index]) >> outer & 1
        }

    @cached_property
    def _outermost(self) -> list[int]:
        """For each row, the highest row of the file that covers all its cases, or else itself.

        A row with no conditions counts as the lowest, wherever it stands.
        """
        rows, found, outer = self.rows, [*range(len(self.rows))], 0
        if self.kind == RULES and self.policy is None:  # A policy leaves each row to itself.
            for index in sorted(found, key=lambda i: (not rows[i].conditions, rows[i].number)):
                found[index] = next(members(self.book.covering(index) & outer), index)
                outer |= 1 << found[index]
        return found

    def contradicting(self, index: int) -> RowSet:
        """Return the tied rows that disagree with a row, and that fit whenever it does."""
        others = self.ties[index] & ~self.agreeing[index]
        return others and others & self.book.covering(index)

    @cached_property
    def undecided_rows(self) -> set[int]:
        """The numbers of the rules that give no conclusion when they are the first to fit.

        Any other rule that is the first of `rows` to fit gives its outcome, unless the policy is
        `unique` and a rule of another outcome fits too.
        """
        same = self.same_outcome
        return {row.number for i, row in enumerate(self.rows) if self.contradicting(i) & ~same[i]}

    @cached_property
    def situations(self) -> dict[Hashable, Any]:
        """The `Situation`s met so far. Different answers often lead to the same one."""
        return {}

    @cached_property
    def entropies(self) -> Entropies:
        return Entropies(self.book, self.same_outcome)

    @cached_property
    def first_written(self) -> dict[str, int]:
        """For each attribute, the number of the top row that tests it."""
        rows = sorted(self.rows, key=lambda row: -row.number)
        return {name: row.number for row in rows for name in row.conditions}

    @cached_property
    def by_importance(self) -> list[int]:
        """The rows' indexes: the most important first, then by row, with an otherwise row last."""
        places = [
            (-self.outcome(row.outcome).importance, not row.conditions, row.number)
            for row in self.rows
        ]
        return sorted(range(len(places)), key=places.__getitem__)

    @cached_property
    def without_ranges(self) -> set[str]:
        """The attributes that are numbers, and that every row gives as one exact figure."""
        return {
            name
            for name, column in self.book.columns.items()
            if column.attribute.is_number
            and all(getattr(row.conditions.get(name), "is_point", True) for row in self.rows)
        }

    def exact_last(self, names: Collection[str]) -> Collection[str]:
        """A measurement seldom equals an exact figure, so a column without ranges is asked last."""
        return [name for name in names if name not in self.without_ranges] or names

    def most_telling(self, rows: RowSet, names: Collection[str]) -> str | None:
        """Return the attribute with the highest information gain over some rows of a key."""
        found = {n: self.entropies.after_asking(n, rows) for n in self.book.columns if n in names}
        bits_left = {name: bits for name, bits in found.items() if bits is not None}
        if wanted := [name for name in self.ask_first if name in bits_left]:
            return wanted[0]
        return min(self.exact_last(bits_left), key=bits_left.__getitem__, default=None)

    @cached_property
    def contrasts(self) -> Callable[[RowSet], list[Contrast]]:
        return lru_cache(_MOST_CONTRASTED)(self._contrasts)

    def _contrasts(self, chosen: RowSet) -> list[Contrast]:
        found = []
        for name, column in self.book.columns.items():
            alike = others = 0
            for alive in column.alive[:-1]:
                if alive & chosen:
                    alike |= alive
                else:
                    others |= alive
            found.append(Contrast(name, ~alike, others & column.whole.pending))
        return found


class Entropies:
    """How mixed the outcomes of a key's rows are, in bits. Each row counts as one case."""

    def __init__(self, book: Rulebook, same_outcome: list[RowSet]) -> None:
        self._book = book
        self._repeated = [*dict.fromkeys(rows for rows in same_outcome if rows.bit_count() > 1)]
        self.after_asking = lru_cache(_MOST_REMEMBERED)(self._after_asking)

    def of(self, branches: list[RowSet]) -> float:
        """Return the mean entropy of some branches, weighted by size. A row may be in several."""
        sizes = [*map(int.bit_count, branches)]
        bits = sum(map(_n_log_n, sizes))
        for rows in self._repeated:
            bits -= sum(_n_log_n((branch & rows).bit_count()) for branch in branches)
        return bits / sum(sizes)

    def _after_asking(self, name: str, rows: RowSet) -> float | None:
        """Return the entropy that a question leaves, or None if it cannot tell these rows apart."""
        by_atom = (rows & alive for alive in self._book.columns[name].alive[:-1])
        branches = [*filter(None, dict.fromkeys(by_atom))]
        return round(self.of(branches), 9) if len(branches) > 1 else None


def _n_log_n(count: int) -> float:
    return count * math.log2(count) if count else 0.0
