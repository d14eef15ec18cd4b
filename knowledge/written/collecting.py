"""Rules of which every one that fits counts. `all` lists their outcomes, and `sum` adds them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache

from knowledge.model.tree import JOINT, Row, agreed_details, merge_details
from knowledge.values.numerals import write_number
from knowledge.written.rows import WrittenRows
from knowledge.written.rulebook import RowSet, members
from knowledge.written.situations import Situation

MOST_TOTALS = 200  # Of more, only the lowest and the highest are kept.


def joined(texts: Iterable[str]) -> str:
    return JOINT.join(dict.fromkeys(filter(None, texts)))


def joined_details(hits: list[Row], open_rows: list[Row]) -> dict[str, str]:
    """Join the hits' details. Leave out any detail in which open rows of one outcome differ."""
    texts, in_doubt = defaultdict[str, list[str]](list), set[str]()
    for hit in hits:
        for name, text in hit.details.items():
            texts[name].append(text)
    for outcome in {hit.outcome for hit in hits}:
        own = merge_details([row.details for row in open_rows if row.outcome == outcome])
        in_doubt |= own.keys() - agreed_details(own).keys()
    return {name: joined(each) for name, each in texts.items() if name not in in_doubt}


def rounded(total: float, tree: WrittenRows) -> float:
    """A total has no more decimals than its points. So the order of adding makes no difference."""
    return round(total, tree.decimals)


def write_total(total: float) -> str:
    return write_number(total + 0.0)  # Adding 0.0 turns -0.0 into 0.0.


@lru_cache(1000)  # Different signs often add up to the same points, with the same signs to come.
def _totals(
    start: float, options: tuple[frozenset[float], ...], decimals: int
) -> tuple[frozenset[float], bool]:
    totals, is_range = {start}, False
    for choice in options:
        totals = {round(total + points, decimals) for total in totals for points in choice}
        if is_range or len(totals) > MOST_TOTALS:
            totals, is_range = {min(totals), max(totals)}, True
    return frozenset(totals), is_range


class CollectingSituation(Situation):
    @cached_property
    def ordinary(self) -> RowSet:
        """The rows that are alive, but for the last resorts."""
        return self.alive & ~self.tree.last_resort_rows

    @cached_property
    def sure(self) -> RowSet:
        """The rows that count, whatever the missing answers are."""
        return (self.ordinary or self.alive) & ~self.pending

    @cached_property
    def open(self) -> RowSet:
        """The rows that count, or may yet."""
        is_covered = self.alive == self.ordinary or not self._may_escape(self.ordinary)
        return self.ordinary if is_covered else self.alive

    @cached_property
    def open_rows(self) -> list[Row]:
        return self.rows_in(self.open)

    @cached_property
    def question(self) -> str | None:
        """Ask what the top row needs, of those that could still add something."""
        needed = self.unsettled & self.unasked.keys()
        if wanted := [name for name in self.tree.ask_first if name in needed]:
            return wanted[0]
        for index in members(self.doubtful if needed else 0):
            if needs := self.needs_of(index, self.unasked):
                return min(needs, key=self.tree.first_written.__getitem__)
        return None

    @property
    def unsettled(self) -> set[str]:
        return {name for name, domain in self.region.items() if domain.pending & self.doubtful}

    @cached_property
    def doubtful(self) -> RowSet:
        """The rows that may or may not fit, where that makes a difference."""
        return self.ordinary & self.pending

    @property
    def shares(self) -> dict[str, float]:
        return {self.conclusion: 1.0} if self.conclusion and self.is_decided else {}

    def rows_in(self, rows: RowSet) -> list[Row]:
        return [self.book.rows[index] for index in members(rows)]

    def _may_escape(self, rows: RowSet) -> bool:
        return not rows & ~self.pending and self.book.may_escape(self.region, rows)


class AllSituation(CollectingSituation):
    @cached_property
    def doubtful(self) -> RowSet:
        """A row adds nothing if it says the same as an upper one that is sure to count."""
        repeats = 0
        for index in members(self.sure):
            repeats |= self.tree.agreeing[index] >> index << index
        return self.ordinary & self.pending & ~repeats

    @cached_property
    def hits(self) -> list[Row]:
        """The rows that count. Of rows that agree, one stands for all if any of them must fit."""
        hits, agreeing = self.sure, self.tree.agreeing
        for index in members(self.doubtful):
            alike = self.ordinary & agreeing[index]
            if not alike & hits and alike.bit_count() > 1 and not self._may_escape(alike):
                hits |= 1 << index
        return self.rows_in(hits)

    @property
    def conclusion(self) -> str | None:
        return joined(row.outcome for row in self.hits) or None

    @cached_property
    def is_decided(self) -> bool:
        outcomes = {row.outcome for row in self.hits}
        return bool(outcomes) and all(row.outcome in outcomes for row in self.open_rows)

    @property
    def may_be_uncovered(self) -> bool:
        return self._may_escape(self.alive)


class SumSituation(CollectingSituation):
    @cached_property
    def points(self) -> float:
        """The total of the rows that are sure to count."""
        return rounded(self.tree.points_of(self.sure), self.tree)

    @cached_property
    def totals(self) -> tuple[list[float], bool]:
        """The totals that may come of it, in order, and whether any between them is left out."""
        totals, is_range = _totals(self.points, tuple(self._options()), self.tree.decimals)
        if last_resorts := self.open & ~self.ordinary:
            totals |= {rounded(self.tree.points_of(last_resorts), self.tree)}
        return sorted(totals), is_range

    @property
    def conclusion(self) -> str | None:
        return write_total(self.totals[0][0]) if self.is_decided else None

    @property
    def is_decided(self) -> bool:
        return len(self.totals[0]) == 1

    def _options(self) -> list[frozenset[float]]:
        """Return the points that each missing answer may add. A row that needs two stands alone."""
        once = twice = 0
        for domain in self.region.values():
            twice |= once & domain.pending
            once |= domain.pending
        alone = members(twice & self.ordinary)
        options = [frozenset((0.0, self.tree.points_of(1 << index))) for index in alone]
        for name, domain in self.region.items():
            own = domain.pending & self.ordinary & ~twice
            groups = self.book.columns[name].groups(domain.atoms, own)
            options.append(frozenset(map(self.tree.points_of, groups)))
        return options
