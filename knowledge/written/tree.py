"""A tree that an expert wrote as rows: rules, or a key.

Thirty rules can make a tree of a billion leaves, so only the rows are kept. The tree is unfolded
from them as far as it is needed, one `Situation` at a time.
"""

from __future__ import annotations

import math
import random
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from knowledge.model.rules import Rule
from knowledge.model.tree import RULES, Row, Size, Tree
from knowledge.written.rulebook import Atoms, Domain, Region, RowSet, Rulebook, grouped, members

FIRST, SPECIFIC = "first", "specific"  # the policies

_MOST_REMEMBERED = 200_000  # situations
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

        They are its twins. With no policy, a row is also tied with all the lower rows inside it,
        if any of them disagrees with it.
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
        """For each row, the file's top row that it lies inside. A last resort counts as lowest."""
        rows, found, outer = self.rows, [*range(len(self.rows))], 0
        if self.kind == RULES and self.policy is None:  # A policy leaves each row to itself.
            for index in sorted(found, key=lambda i: (not rows[i].conditions, rows[i].number)):
                found[index] = next(members(self.book.around(index) & outer), index)
                outer |= 1 << found[index]
        return found

    def objectors(self, index: int) -> RowSet:
        """Return the rows that disagree with a row, and that stay open wherever it does."""
        others = self.ties[index] & ~self.agreeing[index]
        return others and others & self.book.around(index)

    @cached_property
    def undecided_rows(self) -> set[int]:
        """The numbers of the rules that give no conclusion when they are the first to fit.

        Any other rule that is the first of `rows` to fit gives its outcome.
        """
        same = self.same_outcome
        return {row.number for i, row in enumerate(self.rows) if self.objectors(i) & ~same[i]}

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

        A level that is too wide is sampled. `mean_questions` is then an estimate, and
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

    def own_rules(self, first: int, *, merged: bool, estimates: bool) -> Iterator[Rule]:
        is_ordered = self.kind == RULES
        for index, row in enumerate(self.rows):
            remark, undecided = (
                f"row {row.number}",
                is_ordered and row.number in self.undecided_rows,
            )
            if is_ordered and (objectors := self.objectors(index)):
                other = self.rows[next(members(objectors & ~self.same_outcome[index] or objectors))]
                what = "undecided" if undecided else "details in doubt"
                remark += f"; {what}, because row {other.number} also fits"
            yield Rule(
                first + index,
                self.clauses(row.conditions),
                row.outcome,
                remark=remark,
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
    def shared_outcomes(self) -> list[RowSet]:
        """The rows of each outcome that has several."""
        return [*dict.fromkeys(each for each in self.same_outcome if each.bit_count() > 1)]

    def entropy_of(self, branches: list[RowSet]) -> float:
        """Return the entropy to expect after a question. A row may be in several branches."""
        sizes = [*map(int.bit_count, branches)]
        bits = sum(map(_n_log_n, sizes))
        for rows in self.shared_outcomes:
            bits -= sum(_n_log_n((branch & rows).bit_count()) for branch in branches)
        return bits / sum(sizes)

    @cached_property
    def remainder(self) -> Callable[[str, RowSet], float | None]:
        """The entropy that an attribute leaves among some rows, or None if it cannot part them."""

        @lru_cache(_MOST_REMEMBERED)
        def remainder(name: str, rows: RowSet) -> float | None:
            by_atom = (rows & alive for alive in self.book.columns[name].alive[:-1])
            branches = [*filter(None, dict.fromkeys(by_atom))]
            return round(self.entropy_of(branches), 9) if len(branches) > 1 else None

        return remainder

    @cached_property
    def lone_figures(self) -> set[str]:
        """The numbers that no row gives a range for."""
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


class Situation(ABC):
    """All that matters of the answers so far.

    `alive` holds the rows that they have not ruled out. `region` holds the attributes that those
    rows still depend on, and `unsure` those of them that were answered, but not definitely.
    """

    def __init__(
        self, tree: WrittenTree, alive: RowSet, region: Region, unsure: frozenset[str]
    ) -> None:
        self.key = (alive, *region, frozenset((name, region[name].atoms) for name in unsure))
        self.tree, self.book = tree, tree.book
        self.alive, self.region, self.unsure = alive, region, unsure
        self._next: dict[tuple[str, Atoms], Situation] = {}

    @classmethod
    def of(
        cls, tree: WrittenTree, alive: RowSet, region: Region, unsure: frozenset[str]
    ) -> Situation:
        alive = cls._still_of_interest(tree, alive, region)
        region = {name: domain for name, domain in region.items() if domain.pending & alive}
        situation = cls(tree, alive, region, unsure.intersection(region))
        if len(tree.situations) > _MOST_REMEMBERED:
            for each in tree.situations.values():
                each._next.clear()
            tree.situations.clear()
        return tree.situations.setdefault(situation.key, situation)

    def given(self, name: str, atoms: Atoms) -> Situation:
        """Return the situation once an answer is known to lie among these atoms."""
        column = self.book.columns.get(name)
        if column is None or name in self.unsure:
            return self
        if (name, atoms) not in self._next:
            domain = column.domain(atoms)
            alive, region = self.alive & domain.accepting, {**self.region, name: domain}
            self._next[name, atoms] = self.of(self.tree, alive, region, self.unsure | {name})
        return self._next[name, atoms]

    def branches(self) -> list[Situation]:
        """Return the situations that a definite answer to the question can lead to."""
        assert self.question
        groups = self.book.columns[self.question].groups(
            self.region[self.question].atoms, self.alive
        )
        return [*dict.fromkeys(self.given(self.question, (each[0],)) for each in groups.values())]

    @cached_property
    def unasked(self) -> dict[str, Domain]:
        return {name: each for name, each in self.region.items() if name not in self.unsure}

    @cached_property
    def details(self) -> dict[str, str]:
        """What the further outcome columns say, as far as the open rows agree."""
        if not self.is_decided:
            return {}
        first, *others = self.open_rows
        return {
            name: text
            for name, text in first.details.items()
            if all(row.details.get(name) == text for row in others)
        }

    @classmethod
    def _still_of_interest(cls, tree: WrittenTree, alive: RowSet, region: Region) -> RowSet:
        return alive

    @property
    @abstractmethod
    def question(self) -> str | None: ...

    @property
    @abstractmethod
    def open_rows(self) -> list[Row]:
        """The rows that may yet be the conclusion, the upper first."""

    @property
    @abstractmethod
    def is_decided(self) -> bool: ...

    @property
    @abstractmethod
    def shares(self) -> dict[str, float]: ...


class RulesSituation(Situation):
    """The first row that fits wins. The rows that are tied with it stay open too, if they fit."""

    @classmethod
    def _still_of_interest(cls, tree: WrittenTree, alive: RowSet, region: Region) -> RowSet:
        """Nothing matters below a row that is sure to fit."""
        sure = alive
        for domain in region.values():
            sure &= ~domain.pending
        first = next(members(sure), None)
        return alive if first is None else alive & ((1 << first) - 1 | tree.ties[first])

    @cached_property
    def question(self) -> str | None:
        """What the top row that may yet fire needs. The author's own top rows go first."""
        if self._all_end_alike(self.tree.agreeing):
            return None
        if wanted := [name for name in self.tree.ask_first if name in self.unasked]:
            return wanted[0]
        for index in members(self.alive):
            needs = [name for name, each in self.unasked.items() if each.pending >> index & 1]
            if needs and self._may_fire(index):
                return min(needs, key=self.tree.first_written.__getitem__)
        return None

    @cached_property
    def open_rows(self) -> list[Row]:
        """Of tied rows, the upper in the file leads."""
        rows, ties = self.book.rows, self.tree.ties
        firing = filter(self._may_fire, members(self.alive))
        return [rows[i] for i in sorted(firing, key=lambda i: (ties[i] & -ties[i], rows[i].number))]

    @cached_property
    def is_decided(self) -> bool:
        return self._all_end_alike(self.tree.same_outcome)

    @property
    def shares(self) -> dict[str, float]:
        """Rules have no cases, so only a decided outcome has a share."""
        return {self.open_rows[0].outcome: 1.0} if self.is_decided else {}

    @cached_property
    def may_be_uncovered(self) -> bool:
        return self.book.may_escape(self.region, self.alive)

    def _all_end_alike(self, alike: list[RowSet]) -> bool:
        """Whether some row fires whatever the open answers are, and all that can say the same."""
        if not self.alive:
            return False
        others = self.alive & ~alike[next(members(self.alive))]
        return not any(map(self._may_fire, members(others))) and not self.may_be_uncovered

    def _may_fire(self, index: int) -> bool:
        above = self.alive & (1 << index) - 1 & ~self.tree.ties[index]
        if above and index not in self._fires:
            self._fires[index] = self.book.may_escape(self.book.inside(index, self.region), above)
        return not above or self._fires[index]

    @cached_property
    def _fires(self) -> dict[int, bool]:
        return {}


class KeySituation(Situation):
    """Every row that fits stays possible."""

    @cached_property
    def question(self) -> str | None:
        """The attribute with the highest information gain over the rows that are possible."""
        if self.is_decided or not self.alive:
            return None
        found = {name: self.tree.remainder(name, self.alive) for name in self.unasked}
        remainders = {name: bits for name, bits in found.items() if bits is not None}
        if wanted := [name for name in self.tree.ask_first if name in remainders]:
            return wanted[0]
        # A measurement seldom equals a lone figure, so such a column is the last resort.
        usable = [name for name in remainders if name not in self.tree.lone_figures]
        return min(usable or remainders, key=remainders.__getitem__, default=None)

    @cached_property
    def open_rows(self) -> list[Row]:
        return [self.book.rows[index] for index in members(self.alive)]

    @cached_property
    def is_decided(self) -> bool:
        return self.alive.bit_count() == 1 or any(
            self.alive and not self.alive & ~rows for rows in self.tree.shared_outcomes
        )

    @cached_property
    def shares(self) -> dict[str, float]:
        """Each row that fits counts once."""
        rows = Counter(row.outcome for row in self.open_rows)
        return {outcome: count / len(self.open_rows) for outcome, count in rows.items()}

    def gains(self) -> tuple[float, dict[str, float]]:
        """Return the entropy of the rows that are possible, and each attribute's gain."""
        entropy = self.tree.entropy_of([self.alive])
        gains = dict.fromkeys(self.tree.position, 0.0)
        for name, domain in self.unasked.items():
            groups = self.book.columns[name].groups(domain.atoms, self.alive)
            gains[name] = max(entropy - self.tree.entropy_of([*groups]), 0.0)
        return entropy, gains


def _n_log_n(count: int) -> float:
    return count * math.log2(count) if count else 0.0
