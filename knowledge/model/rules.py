"""An IF/THEN rule, and how it is written."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

from knowledge.model.attributes import Attribute
from knowledge.values.conditions import Condition, Interval, intervals_of
from knowledge.values.numerals import write_number


class Clause(NamedTuple):
    """A condition on one attribute."""

    attribute: Attribute
    condition: Condition

    def __str__(self) -> str:
        write = write_number if self.attribute.has_span else self.attribute.measure  # as written
        return _written(self.attribute.name, self.condition, write)

    def describe(self) -> str:
        """Write the clause for the person who answers."""
        return f"{self.attribute.name} is {self.attribute.describe(self.condition)}"


@lru_cache(maxsize=10_000)  # Thousands of rules may share a clause.
def _written(name: str, condition: Condition, write: Callable[[float], str]) -> str:
    match [_compared(name, part, write) for part in intervals_of(condition)]:
        case []:
            return f"{name} = {condition}"
        case [comparison]:
            return comparison
        case comparisons:
            return f"({' OR '.join(comparisons)})"


def _compared(name: str, interval: Interval, write: Callable[[float], str]) -> str:
    match interval.bounds():
        case [(lower, low), (upper, high)]:
            turned = lower.replace(">", "<")
            start, *_ = write(low).split()  # A unit after the number is said once, at the end.
            return f"{start} {turned} {name} {upper} {write(high)}"
        case [(sign, end)]:
            return f"{name} {sign} {write(end)}"
    return f"{name} = {interval}"


class Rule(NamedTuple):
    """A written or taught row, or the way to a leaf of a learned tree."""

    number: int
    clauses: tuple[Clause, ...]
    conclusion: str
    cases: float | None = None  # that it covers
    support: str = ""  # what backs it; this never holds a user's text
    details: Mapping[str, str] = MappingProxyType({})
    undecided: bool = False
    is_ordered: bool = False  # It applies only if no rule above it does.
    table: str = ""  # its table's name, where tables are linked

    def __str__(self) -> str:
        if self.clauses:
            return f"IF {' AND '.join(map(str, self.clauses))} THEN {self.conclusion}"
        return (
            f"{'OTHERWISE' if self.is_ordered and self.number > 1 else 'ALWAYS'} {self.conclusion}"
        )

    def in_full(self) -> str:
        """Write the rule with its details and its support."""
        details = "".join(f"; {name}: {text}" for name, text in self.details.items())
        return f"{self}{details} ({self.support})" if self.support else f"{self}{details}"
