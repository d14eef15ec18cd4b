"""Rows of conditions, arranged so that an answer rules out its rows in one step.

An atom is a group of one attribute's answers that every row treats alike. A row is alive while no
answer has ruled it out. A set of rows is an integer with a bit for each row, the top row's bit
being the lowest. For the rows

    0:  age < 18    1:  age >= 65    2:  any age

the atoms of age are `< 18`, `18 to under 65` and `>= 65`, and the rows that they leave alive are
0b101, 0b100 and 0b110.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, reduce
from itertools import accumulate
from operator import and_, or_, xor
from typing import NamedTuple

from knowledge import limits
from knowledge.model.attributes import Attribute
from knowledge.model.tree import Row
from knowledge.values.conditions import Condition, Interval, OneOf, either, intervals_of

RowSet = int
Atoms = tuple[int, ...]

_SEARCH_STEPS = 20_000
_DOMAINS_KEPT = 10_000  # for each column


class SearchTooLongError(Exception):
    """The rows overlap in too many ways to tell."""


class Domain(NamedTuple):
    """What one attribute's answer may still be."""

    atoms: Atoms
    accepting: RowSet  # the rows that at least one of these atoms leaves alive
    pending: RowSet  # those of them that another of these atoms would rule out


Region = Mapping[str, Domain]  # a set of cases: the domain of each attribute, by name


def members(rows: RowSet) -> Iterator[int]:
    """Yield the index of each row in a set, the upper first."""
    while rows:
        lowest = rows & -rows
        yield lowest.bit_length() - 1
        rows ^= lowest


def grouped(keys: Sequence[Hashable]) -> list[RowSet]:
    """Given a key for each row, return for each the rows that have its key."""
    sets: dict[Hashable, RowSet] = {}
    for index, key in enumerate(keys):
        sets[key] = sets.get(key, 0) | 1 << index
    return [sets[key] for key in keys]


class RuleColumn:
    """One attribute's atoms, and the rows that each leaves alive."""

    def __init__(self, attribute: Attribute, rows: Sequence[Row]) -> None:
        conditions = [row.conditions.get(attribute.name) for row in rows]
        tests = dict(zip(conditions, grouped(conditions), strict=True))  # The free rows have None.
        self.attribute, self.atoms = attribute, attribute.cut_by(filter(None, tests))
        limits.enforce("values for so many rows", len(self.atoms) * len(rows), limits.ROW_BITS)
        self._lows = [atom.low for atom in self.atoms if isinstance(atom, Interval)]
        self._places = {value: place for place, value in enumerate(attribute.values)}
        self._domains: dict[Condition, Domain] = {}
        self.domain = lru_cache(_DOMAINS_KEPT)(self._domain)

        # A row's bit is switched on where each run of its atoms begins, and off where it ends.
        switches = [0] * (len(self.atoms) + 1)
        switches[0] = tests.get(None, 0)
        for condition in filter(None, tests):
            for run in self.runs(condition):
                switches[run.start] ^= tests[condition]
                switches[run.stop] ^= tests[condition]
        # The last entry is for a value that is no atom, which only the free rows accept.
        self.alive: list[RowSet] = list(accumulate(switches, xor))
        self.whole = self._domain_of(range(len(self.atoms)))

    def atom_of(self, value: str | float) -> int:
        if isinstance(value, str):
            return self._places.get(value, len(self.atoms))
        return bisect_right(self._lows, value) - 1

    def allowed_by(self, atom: int) -> Atoms:
        """An answer in the seam between two bands may be in either of them."""
        is_seam = self._lows and self.attribute.seam_at(self._lows[atom])
        return (atom - 1, atom + 1) if is_seam else (atom,)

    def _domain(self, atoms: Atoms) -> Domain:
        alive = [self.alive[atom] for atom in atoms]
        accepting = reduce(or_, alive, 0)
        return Domain(atoms, accepting, accepting & ~reduce(and_, alive, -1))

    def within(self, condition: Condition) -> Domain:
        if condition not in self._domains:
            atoms = {atom for run in self.runs(condition) for atom in run}
            self._domains[condition] = self._domain_of(sorted(atoms))
        return self._domains[condition]

    def _domain_of(self, atoms: Iterable[int]) -> Domain:
        """No answer stays in a seam, so none can fall into a gap there."""
        return self.domain(tuple(atom for atom in atoms if self.allowed_by(atom) == (atom,)))

    def groups(self, atoms: Atoms, rows: RowSet) -> dict[RowSet, list[int]]:
        """Group the atoms that leave the same rows alive."""
        groups: dict[RowSet, list[int]] = {}
        for atom in atoms:
            groups.setdefault(self.alive[atom] & rows, []).append(atom)
        return groups

    def condition(self, atoms: Iterable[int]) -> Condition:
        return either(self.atoms[atom] for atom in atoms)

    def runs(self, condition: Condition) -> list[range]:
        if isinstance(condition, OneOf):
            places = [self._places[value] for value in condition.values if value in self._places]
            return [range(place, place + 1) for place in places]
        parts = intervals_of(condition)
        return [range(self.atom_of(low), bisect_left(self._lows, high)) for low, high in parts]


class Rulebook:
    """Some rows, with an index for each attribute that they test."""

    def __init__(self, attributes: Iterable[Attribute], rows: Sequence[Row]) -> None:
        tested = {name for row in rows for name in row.conditions}
        self.rows = rows
        self.columns = {a.name: RuleColumn(a, rows) for a in attributes if a.name in tested}
        self.every_row: RowSet = (1 << len(rows)) - 1
        self.everywhere: Region = {name: column.whole for name, column in self.columns.items()}

    @cached_property
    def twins(self) -> list[RowSet]:
        """For each row, the rows that cover exactly the same cases. It is one of them."""
        keys = [
            frozenset(
                (name, atoms)
                for name, condition in row.conditions.items()
                if (atoms := self.columns[name].within(condition).atoms)
                != self.everywhere[name].atoms
            )
            for row in self.rows
        ]
        return grouped(keys)

    def covering(self, index: int) -> RowSet:
        """Return the rows that a row lies wholly inside. It is one of them."""
        rows, conditions = self.every_row, self.rows[index].conditions
        for name, column in self.columns.items():
            domain = column.within(conditions[name]) if name in conditions else column.whole
            rows &= domain.accepting ^ domain.pending
        return rows

    def inside(self, index: int, region: Region) -> Region:
        """Return the part of a region that a row covers."""
        part = dict(region)
        for name, condition in self.rows[index].conditions.items():
            if name in region:
                column = self.columns[name]
                part[name] = column.within(condition)
                if region[name].atoms is not column.whole.atoms:
                    shared = set(region[name].atoms).intersection(part[name].atoms)
                    part[name] = column.domain(tuple(sorted(shared)))
        return part

    def touching(self, region: Region) -> RowSet:
        """Return the rows that cover some of a region."""
        return reduce(and_, (each.accepting for each in region.values()), self.every_row)

    def uncovered(self, region: Region, rows: RowSet) -> Iterator[Region]:
        """Yield the parts of a region that none of some rows covers.

        The region is split by one attribute at a time, as in a SAT solver. A part is uncovered once
        no row is alive in it, and covered once some row needs nothing more. Splitting by the last
        attribute that some row needs ends the search soonest, so that is tried first.
        """
        stack = [(rows & self.touching(region), dict(region))]
        for _ in range(_SEARCH_STEPS):
            if not stack:
                return
            alive, part = stack.pop()
            if not alive:
                yield part
                continue
            needs_one = needs_more = 0
            for domain in part.values():
                needs_more |= needs_one & domain.pending
                needs_one |= domain.pending
            if alive & ~needs_one:
                continue
            nearest = alive & ~needs_more or alive
            name = next(n for n, domain in part.items() if domain.pending & nearest & -nearest)
            column = self.columns[name]
            groups = column.groups(part[name].atoms, alive)
            for left in sorted(groups, key=int.bit_count, reverse=True):
                stack.append((left, part | {name: Domain(tuple(groups[left]), left, 0)}))
        raise SearchTooLongError

    def may_escape(self, region: Region, rows: RowSet) -> bool:
        """Whether some case in a region is covered by none of the rows. In doubt, it may be."""
        try:
            return next(self.uncovered(region, rows), None) is not None
        except SearchTooLongError:
            return True
