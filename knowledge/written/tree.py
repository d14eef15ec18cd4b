"""A tree that an expert wrote as rows: rules, or a key.

Thirty rules can make a tree of a billion leaves, so only the rows are kept. The tree is unfolded
from them as far as it is needed, one `Situation` at a time.
"""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from knowledge.model.rules import Rule
from knowledge.model.tree import RULES, Row, Size, Tree
from knowledge.written.rulebook import RowSet, Rulebook, grouped, members
from knowledge.written.situations import Entropies, KeySituation, RulesSituation, Situation

FIRST, SPECIFIC = "first", "specific"  # the policies

_WIDEST_LEVEL = 1000  # situations that `size` follows at once


@dataclass(frozen=True, kw_only=True, repr=False)
class WrittenTree(Tree):
    rows: tuple[Row, ...]  # Among rules, the first that fits wins, but for its `ties`.
    policy: str | None = None
    ask_first: tuple[str, ...] = ()
    withheld: tuple[str, ...] = ()  # never asked, and so never known

    @cached_property
    def book(self) -> Rulebook:
        return Rulebook(self.attributes, self.rows)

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
        if self.policy == FIRST:
            return grouped(range(len(self.rows)))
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

        Any other rule that is the first of `rows` to fit gives its outcome.
        """
        same = self.same_outcome
        return {row.number for i, row in enumerate(self.rows) if self.contradicting(i) & ~same[i]}

    @cached_property
    def start(self) -> Situation:
        kind = RulesSituation if self.kind == RULES else KeySituation
        situation = kind.of(self, self.book.every_row, self.book.everywhere, frozenset())
        for name in self.book.columns.keys() & self.withheld:
            situation = situation.given(name, self.book.everywhere[name].atoms)
        return situation

    @cached_property
    def situations(self) -> dict[Hashable, Situation]:
        """Those met so far. Different answers often lead to the same one."""
        return {}

    @cached_property
    def size(self) -> Size:
        """Each row counts as a leaf, and each branch as equally likely.

        The tree is unfolded a level at a time, and a level that is too wide is sampled.
        `mean_questions` is then an estimate, and
        `most_questions` a bound.
        """
        level, depth, mean, is_sampled = {self.start: 1.0}, 0, 0.0, False
        while level := {each: weight for each, weight in level.items() if each.question}:
            depth, mean = depth + 1, mean + sum(level.values())
            if len(level) > _WIDEST_LEVEL:
                level, is_sampled = _sample(level), True
            below: defaultdict[Situation, float] = defaultdict(float)
            for situation, weight in level.items():
                branches = situation.branches()
                for branch in branches:
                    below[branch] += weight / len(branches)
            level = below
        most = len(self.book.columns) if is_sampled else depth
        return Size(len(self.rows), most, most, mean)

    @property
    def rule_count(self) -> int:
        return len(self.rows)  # `size` would unfold them.

    def own_rules(self, first: int, *, merged: bool, estimates: bool) -> Iterator[Rule]:
        is_ordered = self.kind == RULES
        for index, row in enumerate(self.rows):
            support = f"row {row.number}"
            undecided = is_ordered and row.number in self.undecided_rows
            if is_ordered and (contradicting := self.contradicting(index)):
                other = self.rows[
                    next(members(contradicting & ~self.same_outcome[index] or contradicting))
                ]
                what = "undecided" if undecided else "details in doubt"
                support += f"; {what}, because row {other.number} also fits"
            yield Rule(
                first + index,
                self.clauses(row.conditions),
                row.outcome,
                support=support,
                details=row.details,
                undecided=undecided,
                is_ordered=is_ordered,
            )

    def _own_questions(self) -> Iterator[str]:
        return (name for name in self.book.columns if name not in self.withheld)

    def _own_conclusions(self) -> Iterator[str]:
        return (row.outcome for row in self.rows)

    @cached_property
    def first_written(self) -> dict[str, int]:
        """For each attribute, the number of the top row that tests it."""
        rows = sorted(self.rows, key=lambda row: -row.number)
        return {name: row.number for row in rows for name in row.conditions}

    @cached_property
    def entropies(self) -> Entropies:
        return Entropies(self.book, self.same_outcome)

    @cached_property
    def without_ranges(self) -> set[str]:
        """The attributes that are numbers, and that every row gives as one exact figure."""
        return {
            name
            for name, column in self.book.columns.items()
            if column.attribute.is_number
            and all(getattr(row.conditions.get(name), "is_point", True) for row in self.rows)
        }


def _sample(level: Mapping[Situation, float]) -> dict[Situation, float]:
    sample: defaultdict[Situation, float] = defaultdict(float)
    weight = sum(level.values()) / _WIDEST_LEVEL
    for each in random.Random(0).choices([*level], [*level.values()], k=_WIDEST_LEVEL):
        sample[each] += weight
    return sample
