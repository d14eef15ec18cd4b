"""What a key asks once at most one outcome is left, so that one wrong answer does not mislead.

A row has a conflict with each answer that rules it out. The nearest rows have the fewest. If they
have one outcome, its rivals are the rows of other outcomes with just one conflict more: had a
single answer been wrong, any of them could be the right row.
"""

from __future__ import annotations

from functools import cached_property

from knowledge.written.rulebook import Atoms, RowSet, members
from knowledge.written.situations import Situation


class Standing:
    """A key's situation, together with the conflicts of the rows that are ruled out."""

    def __init__(
        self, situation: Situation, at_most: list[RowSet], answered: tuple[str, ...]
    ) -> None:
        self.situation, self.answered = situation, answered
        self._at_most = at_most  # [n]: the rows with at most n conflicts more than the nearest

    @classmethod
    def at_first(cls, start: Situation) -> Standing:
        return cls(start, [start.book.every_row], start.tree.withheld)

    def given(self, name: str, atoms: Atoms) -> Standing:
        column, at_most = self.situation.book.columns[name], self._at_most
        if atoms != column.whole.atoms:
            fitting = column.domain(atoms).accepting
            pairs = zip([*at_most, at_most[-1]], [0, *at_most], strict=True)
            at_most = [kept for rows, fewer in pairs if (kept := rows & fitting | fewer)]
        return Standing(self.situation.given(name, atoms), at_most, (*self.answered, name))

    @property
    def nearest(self) -> RowSet:
        return self._at_most[0]

    @property
    def near(self) -> RowSet:
        """The nearest rows, and those with one conflict more."""
        return self._at_most[:2][-1]

    @cached_property
    def question(self) -> str | None:
        if self.situation.question:
            return self.situation.question
        tree = self.situation.tree
        own = tree.same_outcome[next(members(self.nearest))]
        if self.nearest & ~own:
            return tree.most_telling(self.nearest, tree.book.columns.keys() - self.answered)
        if not (rivals := self.near & ~own):
            return None
        worth = {
            name: ((rivals & unlike).bit_count(), (rivals & may_differ).bit_count())
            for name, unlike, may_differ in tree.contrasts(self.nearest)
            if rivals & may_differ and name not in self.answered
        }
        return max(tree.exact_last(worth), key=worth.__getitem__, default=None)
