"""The parts of a linked tree, and what joins them. Each part is the tree of one table."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from knowledge.model.attributes import Attribute
from knowledge.model.tree import Tree
from knowledge.values.notation import is_amount


class Links(NamedTuple):
    """Where one part leads. Parts are known by index, and each leads only to later ones."""

    uses: Mapping[str, int]  # each derived attribute, and the part that works it out
    goes: Mapping[str, int]  # each outcome that says "go to", and the part that goes on


@dataclass(frozen=True, kw_only=True, repr=False)
class LinkedParts(Tree):
    """A consultation starts in the first part. A part's title is its table's name.

    Parts that share an attribute spell its values alike, and have the same unit.
    """

    parts: tuple[Tree, ...]
    links: tuple[Links, ...]

    @cached_property
    def derived(self) -> dict[str, int]:
        """The attributes that are worked out and never asked, each with the part that does it."""
        return {name: part for each in self.links for name, part in each.uses.items()}

    def needed(self, start: int, given: Collection[str] = ()) -> list[Attribute]:
        """Return what a table and its links may ask, where some derived values are given."""
        indexes = [start]
        for index in indexes:
            uses, goes = self.links[index]
            following = [*(uses[name] for name in uses if name not in given), *goes.values()]
            indexes += {*following}.difference(indexes)
        asked = (each for index in sorted(indexes) for each in self.parts[index].untaught.asked)
        return [each for each in asked if each.name not in self.derived]


def reached(links: Sequence[Links], start: int) -> list[int]:
    """Return a part, and all that it may go to."""
    found = [start]
    for index in found:
        found += [part for part in dict.fromkeys(links[index].goes.values()) if part not in found]
    return found


def value_of(attribute: Attribute, outcome: str | float) -> str | float | None:
    """Return an inner table's outcome as an answer to an outer table, if it is one."""
    if not isinstance(outcome, str):
        return outcome
    if not attribute.is_number:
        return attribute.value_spelled(outcome)
    amount = attribute.scale.interval(outcome) if is_amount(outcome) else None
    return amount.low if amount else None


def values_of(attribute: Attribute, outcomes: Iterable[str | float]) -> list[str | float]:
    """As `value_of`, for several. If any of them is no answer, none is."""
    values = [value_of(attribute, each) for each in outcomes]
    return [] if None in values else [value for value in values if value is not None]
