"""A table as it was read: records that are typed and coded, or an expert's rows."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from knowledge.answering.answers import Answer, write_answer
from knowledge.arrays import Flags, Floats, Ints, pieces
from knowledge.errors import Doubt
from knowledge.files import naming
from knowledge.linked.links import Links
from knowledge.model.attributes import Attribute, Heading, Outcome
from knowledge.model.tree import RECORDS, Language, Row
from knowledge.options import Options, Scope
from knowledge.text import Vocabulary, counted, fold
from knowledge.values.conditions import OneOf
from knowledge.values.marks import ANYTHING_ELSE
from knowledge.values.numerals import COMMA

MISSING = -1
LARGE_TABLE = 100_000  # rows

Meanings = Mapping[str, list[str]]  # the shared values that each value of one table stands for


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Table(ABC):
    """What every kind of table has."""

    attributes: tuple[Attribute, ...]
    outcomes: tuple[Outcome, ...]
    target: str
    kind: str
    path: Path
    options: Options
    profile: Path | None = None  # the file that gave its wording
    title: str = ""
    intro: str = ""
    notice: str = ""
    headings: Mapping[str, Heading] = field(default_factory=dict)  # by outcome column
    language: Language = field(default_factory=Language)
    details: tuple[str, ...] = ()  # the names of the further outcome columns
    left_out: Mapping[str, str] = field(default_factory=dict)  # a column's name, and why
    doubts: tuple[Doubt, ...] = ()  # where it was read in one way, and could be in another
    remarks: tuple[str, ...] = ()  # on what was skipped, merged or assumed
    lessons: tuple[Row, ...] = ()  # taught corrections, the latest first
    decimal: str | None = None  # its decimal mark

    def __repr__(self) -> str:
        return f"<Table {self.path.name!r}: {self.kind}, {counted(self.cases, 'row')}>"

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.remarks, *(doubt.note for doubt in self.doubts))

    @property
    @abstractmethod
    def cases(self) -> float: ...

    @property
    def tables(self) -> tuple[Table, ...]:
        """The tables that it is made of."""
        return (self,)

    @cached_property
    def position(self) -> dict[str, int]:
        return {attribute.name: index for index, attribute in enumerate(self.attributes)}

    @property
    def ask_first(self) -> tuple[str, ...]:
        names = Vocabulary(self.position if self.options.ask_first else ())
        with naming(self.path):
            return tuple(names.find(name, "attribute") for name in self.options.ask_first or ())

    def for_tree(self) -> dict[str, Any]:
        """Return the fields that a tree takes over from its table."""
        shared = ("attributes", "outcomes", "target", "kind", "title", "details", "lessons")
        reading = {"decimal": COMMA} if self.decimal == COMMA else {}
        reading |= self.options.given(Scope.CASES)
        wording = ("language", "intro", "notice", "headings")
        return {name: getattr(self, name) for name in (*shared, *wording)} | {"reading": reading}

    def with_values(self, name: str, new: list[str]) -> Self:
        """Return the table with further values of a choice, which no row has."""
        attributes = list(self.attributes)
        old = attributes[self.position[name]]
        end = len(old.values) - 1 if old.is_open else len(old.values)
        values = (*old.values[:end], *new, *old.values[end:])
        attributes[self.position[name]] = replace(old, values=values)
        return replace(self, attributes=tuple(attributes)) if new else self

    def with_shared(self, name: str, shared: Attribute, meanings: Meanings) -> Self:
        """Put an attribute that other tables have too in the place of this table's own."""
        attributes = (shared if each.name == name else each for each in self.attributes)
        lessons = _respelled(self.lessons, name, shared.name, meanings)
        first = (shared.name if each == name else each for each in self.ask_first)
        options = self.options.overridden(ask_first=[*first] or None)
        return replace(self, attributes=tuple(attributes), lessons=lessons, options=options)


def _respelled(rows: Iterable[Row], old: str, new: str, meanings: Meanings) -> tuple[Row, ...]:
    found = []
    for row in rows:
        conditions = {new if name == old else name: each for name, each in row.conditions.items()}
        if isinstance(own := row.conditions.get(old), OneOf):
            conditions[new] = OneOf(tuple(each for value in own.values for each in meanings[value]))
        found.append(row._replace(conditions=conditions))
    return tuple(found)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WrittenTable(Table):
    """Rules, or a key."""

    rows: tuple[Row, ...]  # in the file's order
    last_resorts: tuple[int, ...] = ()  # See `WrittenRows`.

    @property
    def cases(self) -> float:
        return float(len(self.rows))

    @property
    def outcome_counts(self) -> Floats:
        rows = Counter(row.outcome for row in self.rows)
        return np.array([rows[outcome.name] for outcome in self.outcomes], float)

    @cached_property
    def missing(self) -> Floats:
        """For each attribute, the rows that say nothing of it."""
        tests = Counter(name for row in self.rows for name in row.conditions)
        return np.array([len(self.rows) - tests[name] for name in self.position], float)

    def with_shared(self, name: str, shared: Attribute, meanings: Meanings) -> Self:
        own = self.attributes[self.position[name]]
        shared = replace(shared, span=own.span, seams=own.seams)
        rows = _respelled(self.rows, name, shared.name, meanings)
        return replace(super().with_shared(name, shared, meanings), rows=rows)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LinkedTable(Table):
    """Tables that use each other. See `LinkedParts`."""

    parts: tuple[Table, ...]
    links: tuple[Links, ...]
    written_values: Collection[str]  # folded: the choices that rules and keys name

    def without_private(self, names: Collection[str]) -> Self:
        """Take out of some attributes the values that only the cells of records have."""
        attributes, parts = list(self.attributes), list(self.parts)
        for index, old in enumerate(attributes):
            if old.name in names and sum(old.name in part.position for part in parts) > 1:
                kept = {v: [v] * (fold(v) in self.written_values) for v in old.values}
                kept |= {ANYTHING_ELSE: [ANYTHING_ELSE]} if old.is_open else {}
                attributes[index] = new = replace(old, values=tuple(v for v in kept if kept[v]))
                for place, part in enumerate(parts):
                    if isinstance(part, WrittenTable) and old.name in part.position:
                        parts[place] = part.with_shared(old.name, new, kept)
        return replace(self, attributes=tuple(attributes), parts=tuple(parts))

    @property
    def tables(self) -> tuple[Table, ...]:
        return self.parts

    @property
    def cases(self) -> float:
        return sum(part.cases for part in self.parts)


@dataclass(frozen=True, eq=False, repr=False)
class Cases:
    """Answers in bulk. Case i has the value `levels[a][codes[a, i]]` of attribute a."""

    attributes: tuple[Attribute, ...]
    levels: tuple[NDArray[Any], ...]
    codes: Ints  # [attribute, case]; MISSING where the answer is not known

    def __len__(self) -> int:
        return int(self.codes.shape[1])

    @cached_property
    def position(self) -> dict[str, int]:
        return {attribute.name: index for index, attribute in enumerate(self.attributes)}

    def of(self, attributes: tuple[Attribute, ...], chosen: Ints | slice = slice(None)) -> Cases:
        """Return some cases' answers to some attributes. One that is not here is not known."""
        count = len(range(len(self))[chosen]) if isinstance(chosen, slice) else len(chosen)
        codes = np.full((len(attributes), count), MISSING, self.codes.dtype)
        levels = [np.zeros(0)] * len(attributes)
        for index, attribute in enumerate(attributes):
            if (column := self.position.get(attribute.name)) is not None:
                codes[index], levels[index] = self.codes[column][chosen], self.levels[column]
        return Cases(attributes, tuple(levels), codes)

    def answers(self, case: int) -> dict[str, Answer]:
        """Return a case as a consultation's answers."""
        cells = zip(self.attributes, self.levels, self.codes[:, case].tolist(), strict=True)
        return {each.name: levels.item(code) if code >= 0 else None for each, levels, code in cells}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Records(Cases, Table):
    """Cases with their outcomes, the commonest outcome first.

    Levels are sorted, so that row order cannot sway a tree.
    """

    kind: str = RECORDS
    outcome_codes: Ints
    weights: Floats | None  # None if every row is one case
    rows: Ints  # each case's row number in the file
    is_large: bool = False  # It, or the table that it is a sample of, is grown from samples.

    @property
    def cases(self) -> float:
        return float(len(self) if self.weights is None else self.weights.sum())

    @cached_property
    def own_order(self) -> Ints:
        """The cases in an order that looks random, and depends on their cells alone."""
        keys = np.zeros(len(self), np.int64)
        for piece in pieces(len(self)):
            for codes in (self.outcome_codes, *self.codes):
                keys[piece] += codes[piece]
                keys[piece] *= 0x5851F42D4C957F2D
        return np.argsort(keys)

    @cached_property
    def least_weight(self) -> float:
        """The weight of one case: 1, unless some row weighs less."""
        return 1.0 if self.weights is None else min(1.0, float(self.weights.min()))

    @cached_property
    def outcome_counts(self) -> Floats:
        counts = np.bincount(self.outcome_codes, self.weights, len(self.outcomes))
        return counts.astype(np.float64)

    @property
    def missing(self) -> Floats:
        if self.weights is None:
            return np.array([np.count_nonzero(codes == MISSING) for codes in self.codes], float)
        return np.array([self.weights[codes == MISSING].sum() for codes in self.codes])

    def take(self, cases: Ints | Flags) -> Self:
        return replace(
            self,
            codes=np.ascontiguousarray(self.codes[:, cases]),
            outcome_codes=self.outcome_codes[cases],
            weights=None if self.weights is None else self.weights[cases],
            rows=self.rows[cases],
        )

    def with_values(self, name: str, new: list[str]) -> Self:
        levels = list(self.levels)
        levels[self.position[name]] = np.append(levels[self.position[name]], np.array(new, object))
        return replace(super().with_values(name, new), levels=tuple(levels)) if new else self

    def with_shared(self, name: str, shared: Attribute, meanings: Meanings) -> Self:
        """Its own values stay first and in their order, since the codes count them."""
        own, levels = self.attributes[self.position[name]], list(self.levels)
        values = tuple(dict.fromkeys([*(meanings[each][0] for each in own.values), *shared.values]))
        if values:
            named = [meanings[each][0] for each in levels[self.position[name]].tolist()]
            levels[self.position[name]] = np.array([*dict.fromkeys([*named, *values])], object)
        shared = replace(
            shared, values=values, span=own.span, seams=own.seams, is_whole=own.is_whole
        )
        return replace(super().with_shared(name, shared, meanings), levels=tuple(levels))

    def outcome_of(self, case: int) -> str:
        return self.outcomes[int(self.outcome_codes[case])].name

    def cell(self, name: str, case: int) -> str:
        """Return a cell as the table has it, in its commonest spelling."""
        code = int(self.codes[self.position[name], case])
        if code < 0:
            return "?"
        return write_answer(self.levels[self.position[name]].item(code))


def row_keys(codes: Ints) -> Ints:
    """Return a number for each case that is the same only for the same cells."""
    keys, size = np.zeros(codes.shape[1], np.intp), 1
    for column in codes:
        width = int(column.max(initial=0)) + 1 - MISSING
        if size * width >= 2**62:
            distinct, keys = np.unique(keys, return_inverse=True)
            size = len(distinct)
        keys, size = keys * width + column - MISSING, size * width
    return keys
