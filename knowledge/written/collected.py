"""Consultations of rules under the policies `all` and `sum`."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from knowledge.answering.answers import Answer, Range, either_of, is_definite
from knowledge.consultation import Proposal, nearest_first
from knowledge.model.tree import Details, Row
from knowledge.values.conditions import Condition
from knowledge.written.collecting import (
    MOST_TOTALS,
    AllSituation,
    SumSituation,
    joined_details,
    rounded,
)
from knowledge.written.consultation import WrittenConsultation, atoms_of
from knowledge.written.rulebook import RowSet

Ways = dict[float, dict[str, Condition]]  # the fewest changes that add so much to the total


class AllConsultation(WrittenConsultation):
    situation: AllSituation

    @property
    def hits(self) -> list[Row]:
        return self.situation.hits

    @property
    def possible(self) -> tuple[str, ...]:
        """Until it is decided, these are the single outcomes that apply, or may."""
        return (self.conclusion,) if self.conclusion and self.decided else super().possible

    def details_of(self, outcome: str) -> Details:
        if outcome in self.tree.rank:
            return super().details_of(outcome)
        return {name: (text,) for name, text in joined_details(self.hits, self.rows).items()}

    def advice_for(self, outcome: str) -> str:
        names = [outcome] if outcome in self.tree.rank else [row.outcome for row in self.hits]
        return "\n".join(filter(None, dict.fromkeys(self.tree.outcome(n).advice for n in names)))

    def proposals(self) -> Iterator[Proposal]:
        """Yield the ways to the outcomes that do not apply yet."""
        ways = (self.proposal(row.outcome, row.conditions) for row in self.tree.rows)
        yield from self.confirmed(nearest_first(ways), {row.outcome for row in self.hits})


class SumConsultation(WrittenConsultation):
    situation: SumSituation

    @property
    def possible(self) -> tuple[str, ...]:
        return (self.conclusion,) if self.conclusion else ()

    @property
    def as_answer(self) -> Answer:
        totals, is_range = self.situation.totals
        return Range(totals[0], totals[-1]) if is_range else either_of(totals)

    @property
    def state(self) -> Hashable:
        """Which rows gave the points so far makes no difference."""
        situation = self.situation
        has_hit = bool(situation.sure & situation.ordinary)
        return situation.points, has_hit, situation.doubtful, *situation.key[1:]

    def details_of(self, outcome: str) -> Details:
        return {}

    def advice_for(self, outcome: str) -> str:
        return ""

    def proposals(self) -> Iterator[Proposal]:
        """Add up what each single change does, and then check the total that they make together."""
        ways: Ways = {0.0: {}}
        for name in self.tree.book.columns:
            following = dict(ways) if is_definite(self.answers.get(name)) else {}
            for gain, condition in self._gains(name):
                for so_far, way in ways.items():
                    total = rounded(so_far + gain, self.tree)
                    if total not in following or len(way) + 1 < len(following[total]):
                        following[total] = way | {name: condition}
            ways = _spread(following)
        done = {None, self.conclusion}
        for each in nearest_first(self.proposal("", way) for way in ways.values()):
            if (outcome := self.with_answers(each.answers).conclusion) not in done:
                done.add(outcome)
                yield each._replace(outcome=str(outcome))

    def _gains(self, name: str) -> Iterator[tuple[float, Condition]]:
        """Yield what each answer to one attribute would add, with the others as they are."""
        book, column = self.tree.book, self.tree.book.columns[name]
        others = book.every_row
        for other in book.columns.keys() - {name}:
            others &= self._accepting(other)
        now = self.tree.points_of(others & self._accepting(name))
        for rows, atoms in column.groups(column.whole.atoms, others).items():
            yield self.tree.points_of(rows) - now, column.condition(atoms)

    def _accepting(self, name: str) -> RowSet:
        """Return the rows that accept an answer. If it is not definite, take its first value."""
        column = self.tree.book.columns[name]
        return column.alive[atoms_of(column, self.answers.get(name))[0]]


def _spread(ways: Ways) -> Ways:
    """Keep a bounded number of totals, from the lowest to the highest."""
    totals, step = sorted(ways), len(ways) // MOST_TOTALS + 1
    return {total: ways[total] for total in [*totals[::step], totals[-1]]}
