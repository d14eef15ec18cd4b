"""Which rows some answers leave open, and what to ask next: for rules, and for a key."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property, reduce
from operator import or_

from knowledge.model.tree import Row, agreed_details, merge_details
from knowledge.written.rows import WrittenRows
from knowledge.written.rulebook import Atoms, Domain, Region, RowSet, members

_MOST_REMEMBERED = 200_000  # situations


class Situation(ABC):
    """How some answers leave the rows. Answers that leave them alike share one situation.

    `alive` holds the rows that the answers have not ruled out. `region` holds the attributes that
    those rows still depend on. `unsure` names those of them that were answered, but not definitely.
    `unchecked` holds the rows of a key none of whose cells has been held against an answer.
    """

    def __init__(
        self,
        tree: WrittenRows,
        alive: RowSet,
        region: Region,
        unsure: frozenset[str],
        unchecked: RowSet,
    ) -> None:
        doubts = frozenset((name, region[name].atoms) for name in unsure)
        self.key = (alive, *region, doubts, unchecked)
        self.tree, self.book = tree, tree.book
        self.alive, self.region, self.unsure, self.unchecked = alive, region, unsure, unchecked
        self._next: dict[tuple[str, Atoms], Situation] = {}

    @classmethod
    def of(
        cls,
        tree: WrittenRows,
        alive: RowSet,
        region: Region,
        unsure: frozenset[str],
        unchecked: RowSet,
    ) -> Situation:
        alive = cls._relevant(tree, alive, region)
        region = {name: domain for name, domain in region.items() if domain.pending & alive}
        situation = cls(tree, alive, region, unsure.intersection(region), unchecked & alive)
        met: dict[Hashable, Situation] = tree.situations
        if len(met) > _MOST_REMEMBERED:
            for each in met.values():
                each._next.clear()
            met.clear()
        return met.setdefault(situation.key, situation)

    def given(self, name: str, atoms: Atoms) -> Situation:
        """Return the situation once an answer is known to lie among these atoms."""
        column = self.book.columns.get(name)
        if column is None or name in self.unsure:
            return self
        if (name, atoms) not in self._next:
            domain = column.domain(atoms)
            alive, region = self.alive & domain.accepting, {**self.region, name: domain}
            checked = 0 if atoms == column.whole.atoms else column.whole.pending
            self._next[name, atoms] = self.of(
                self.tree, alive, region, self.unsure | {name}, self.unchecked & ~checked
            )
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
    def pending(self) -> RowSet:
        """The rows that a missing answer could still rule out."""
        return reduce(or_, (domain.pending for domain in self.region.values()), 0)

    def needs_of(self, index: int, region: Region) -> list[str]:
        """Return the attributes of a region that a row still depends on."""
        return [name for name, domain in region.items() if domain.pending >> index & 1]

    @property
    def unsettled(self) -> set[str]:
        """The attributes whose definite answers could still change the result."""
        return set() if self.is_decided else {*self.region}

    @property
    def conclusion(self) -> str | None:
        return self.open_rows[0].outcome if self.open_rows else None

    @property
    def may_be_uncovered(self) -> bool:
        """Whether the open answers could be such that no rule fits."""
        return False

    @cached_property
    def details(self) -> dict[str, str]:
        """What the further outcome columns say, as far as the open rows agree."""
        if not self.is_decided:
            return {}
        return agreed_details(merge_details([row.details for row in self.open_rows]))

    @classmethod
    def _relevant(cls, tree: WrittenRows, alive: RowSet, region: Region) -> RowSet:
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
    def _relevant(cls, tree: WrittenRows, alive: RowSet, region: Region) -> RowSet:
        """Drop the rows below one that is sure to fit, since they can no longer win."""
        sure = alive
        for domain in region.values():
            sure &= ~domain.pending
        first = next(members(sure), None)
        return alive if first is None else alive & ((1 << first) - 1 | tree.ties[first])

    @cached_property
    def question(self) -> str | None:
        """Ask what the top row that can still win needs, in the order that the author wrote it."""
        if self._all_end_alike(self.tree.agreeing):
            return None
        if wanted := [name for name in self.tree.ask_first if name in self.unasked]:
            return wanted[0]
        for index in members(self.alive):
            if (needs := self.needs_of(index, self.unasked)) and self._can_win(index):
                return min(needs, key=self.tree.first_written.__getitem__)
        return None

    @cached_property
    def open_rows(self) -> list[Row]:
        return [*self.each_open_row()]

    def each_open_row(self) -> Iterator[Row]:
        """A row takes a search, so it is tried only if needed. Of tied rows, the upper leads."""
        rows, ties = self.book.rows, self.tree.ties
        order = sorted(members(self.alive), key=lambda i: (ties[i] & -ties[i], rows[i].number))
        return (rows[index] for index in order if self._can_win(index))

    @property
    def conclusion(self) -> str | None:
        return next((row.outcome for row in self.each_open_row()), None)

    @cached_property
    def outcomes(self) -> list[str]:
        return [*self.outcomes_of(members(self.alive))]

    def outcomes_of(self, indexes: Iterable[int]) -> Iterator[str]:
        """Yield the outcomes of those rows that are open, without trying every row."""
        untried = self.alive
        for index in indexes:
            if untried >> index & 1 and self._can_win(index):
                untried &= ~self.tree.same_outcome[index]
                yield self.book.rows[index].outcome

    @cached_property
    def unsettled(self) -> set[str]:
        if self._all_end_alike(self.tree.agreeing):
            return set()
        needing = ((name, members(each.pending & self.alive)) for name, each in self.region.items())
        return {name for name, rows in needing if any(map(self._can_win, rows))}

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
        """Whether a row wins whatever the missing answers are, and all that can win are `alike`."""
        if not self.alive:
            return False
        others = self.alive & ~alike[next(members(self.alive))]
        return not any(map(self._can_win, members(others))) and not self.may_be_uncovered

    def _can_win(self, index: int) -> bool:
        """Whether some answers fit this row, and none of the rows that win over it."""
        above = self.alive & (1 << index) - 1 & ~self.tree.ties[index]
        if above and index not in self._known_to_win:
            self._known_to_win[index] = self.book.may_escape(
                self.book.inside(index, self.region), above
            )
        return not above or self._known_to_win[index]

    @cached_property
    def _known_to_win(self) -> dict[int, bool]:
        return {}


class KeySituation(Situation):
    """Every row that fits stays possible."""

    @cached_property
    def question(self) -> str | None:
        """Tell the rows that fit apart. If one outcome is left unchecked, ask about its cells."""
        if self.is_decided or not self.alive:
            return None
        if self._has_one_outcome:
            return next(iter(self.tree.exact_last(self.unasked)), None)
        return self.tree.most_telling(self.alive, self.unasked)

    @cached_property
    def open_rows(self) -> list[Row]:
        return [self.book.rows[index] for index in members(self.alive)]

    @cached_property
    def is_decided(self) -> bool:
        return self._has_one_outcome and self.alive != self.unchecked

    @property
    def _has_one_outcome(self) -> bool:
        first = next(members(self.alive), None)
        return first is not None and not self.alive & ~self.tree.same_outcome[first]

    @cached_property
    def shares(self) -> dict[str, float]:
        """Each row that fits counts once."""
        rows = Counter(row.outcome for row in self.open_rows)
        return {outcome: count / len(self.open_rows) for outcome, count in rows.items()}

    def would_settle(self) -> list[str]:
        """Return the attributes whose definite answer could rule out an outcome, or check one."""
        if self._has_one_outcome:
            return [*self.region]
        outcomes = {self.tree.same_outcome[index] for index in members(self.alive)}

        def narrows(name: str) -> bool:
            groups = self.book.columns[name].groups(self.region[name].atoms, self.alive)
            return any(not left & rows for left in groups if left for rows in outcomes)

        return [*filter(narrows, self.region)]

    def gains(self) -> tuple[float, dict[str, float]]:
        """Return the entropy of the rows that are possible, and each attribute's gain."""
        entropy = self.tree.entropies.of([self.alive])
        gains = dict.fromkeys(self.tree.position, 0.0)
        for name, domain in self.unasked.items():
            groups = self.book.columns[name].groups(domain.atoms, self.alive)
            gains[name] = max(entropy - self.tree.entropies.of([*groups]), 0.0)
        return entropy, gains
