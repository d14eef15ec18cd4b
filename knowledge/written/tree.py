"""A tree that an expert wrote as rows: rules, or a key.

Thirty rules can make a tree of a billion leaves, so only the rows are kept. The tree is unfolded
from them as far as it is needed, one `Situation` at a time.
"""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from knowledge.model.rules import Rule
from knowledge.model.tree import RULES, Details, Size, merge_details
from knowledge.options import ALL, SUM
from knowledge.values.conditions import Condition
from knowledge.written.collecting import AllSituation, SumSituation
from knowledge.written.rows import WrittenRows
from knowledge.written.rulebook import members
from knowledge.written.situations import KeySituation, RulesSituation, Situation

_WIDEST_LEVEL = 1000  # situations that `size` follows at once


class WrittenTree(WrittenRows):
    @cached_property
    def start(self) -> Situation:
        usual = RulesSituation if self.kind == RULES else KeySituation
        kind = {ALL: AllSituation, SUM: SumSituation}.get(self.policy or "", usual)
        unchecked = 0 if self.kind == RULES else self.book.every_row
        situation = kind.of(self, self.book.every_row, self.book.everywhere, frozenset(), unchecked)
        for name in self.book.columns.keys() & self.withheld:
            situation = situation.given(name, self.book.everywhere[name].atoms)
        return situation

    @cached_property
    def size(self) -> Size:
        """Each row counts as a leaf, and each branch as equally likely.

        The tree is unfolded a level at a time, and a level that is too wide is sampled.
        `mean_questions` is then an estimate, and `most_questions` a bound.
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
                is_ordered=row.number in self.last_resorts if self.is_collecting else is_ordered,
            )

    def written_tests(self, name: str) -> list[Condition]:
        return [row.conditions[name] for row in self.rows if name in row.conditions]

    def details_of(self, outcome: str) -> Details:
        return merge_details([row.details for row in self.rows if row.outcome == outcome])

    def _own_questions(self) -> Iterator[str]:
        return (name for name in self.book.columns if name not in self.withheld)

    def _own_conclusions(self) -> Iterator[str]:
        return (row.outcome for row in self.rows)


def _sample(level: Mapping[Situation, float]) -> dict[Situation, float]:
    sample: defaultdict[Situation, float] = defaultdict(float)
    weight = sum(level.values()) / _WIDEST_LEVEL
    for each in random.Random(0).choices([*level], [*level.values()], k=_WIDEST_LEVEL):
        sample[each] += weight
    return sample
