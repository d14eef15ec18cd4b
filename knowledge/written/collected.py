"""Consultations of rules under the policies `all` and `sum`."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from knowledge.answering.answers import Answer, Range, either_of, is_definite
from knowledge.consultation import Proposal, nearness
from knowledge.model.tree import Details, Row
from knowledge.values.conditions import Condition
from knowledge.written.collecting import (
    DECIMALS,
    MOST_TOTALS,
    AllSituation,
    SumSituation,
    joined_details,
)
from knowledge.written.consultation import WrittenConsultation, atoms_of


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
        sure = {row.outcome: self.details_of(row.outcome) for row in self.hits}
        in_doubt = {name for each in sure.values() for name in each if len(each[name]) > 1}
        texts = joined_details(self.hits)
        return {name: (text,) for name, text in texts.items() if name not in in_doubt}

    def advice_for(self, outcome: str) -> str:
        names = [outcome] if outcome in self.tree.rank else [row.outcome for row in self.hits]
        return "\n".join(filter(None, dict.fromkeys(self.tree.outcome(n).advice for n in names)))

    def proposals(self) -> Iterator[Proposal]:
        """Yield the ways to the outcomes that do not apply yet."""
        ways = (self.proposal(row.outcome, row.conditions) for row in self.tree.rows)
        done = {row.outcome for row in self.hits}
        for way in sorted(filter(None, ways), key=nearness):
            if way.outcome not in done and self.with_answers(way.answers).gives(way.outcome):
                done.add(way.outcome)
                yield way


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
        points = self.tree.points_of(situation.sure), bool(situation.sure & situation.ordinary)
        return *points, situation.doubtful, *situation.key[1:]

    def details_of(self, outcome: str) -> Details:
        return {}

    def advice_for(self, outcome: str) -> str:
        return ""

    def proposals(self) -> Iterator[Proposal]:
        """Add up what each single change does, and then check the total that they make together."""
        book = self.tree.book
        base = {name: self.answers.get(name) for name in book.columns}
        fitting = {
            n: book.columns[n].alive[atoms_of(book.columns[n], base[n])[0]] for n in book.columns
        }
        ways: dict[float, dict[str, Condition]] = {0.0: {}}
        for name, column in book.columns.items():
            others = book.every_row
            for other, rows in fitting.items():
                others &= rows if other != name else -1
            now = self.tree.points_of(others & fitting[name])
            following = dict(ways) if is_definite(base[name]) else {}
            for rows, atoms in column.groups(column.whole.atoms, others).items():
                gain = self.tree.points_of(rows) - now
                for change, way in ways.items():
                    total = round(change + gain, DECIMALS)
                    if total not in following or len(way) + 1 < len(following[total]):
                        following[total] = way | {name: column.condition(atoms)}
            ways = _spread(following)
        found = filter(None, (self.proposal("", way) for way in ways.values()))
        done = {None, self.conclusion}
        for each in sorted(found, key=nearness):
            if (outcome := self.with_answers(each.answers).conclusion) not in done:
                done.add(outcome)
                yield each._replace(outcome=str(outcome))


def _spread(ways: dict[float, dict[str, Condition]]) -> dict[float, dict[str, Condition]]:
    """Keep a bounded number of totals, from the lowest to the highest."""
    totals = sorted(ways)
    return {total: ways[total] for total in [*totals[:: len(ways) // MOST_TOTALS + 1], totals[-1]]}
