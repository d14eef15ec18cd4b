"""How a table is read and trained on. Profiles and the command line give the same options."""

from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

from knowledge.errors import InputError, suggestion
from knowledge.text import listing

METHODS = ("auto", "id3", "brief")
DECIMAL_MARKS = ("point", "comma")


@dataclass(frozen=True)
class Options:
    """None means "not given". docs/tables.md describes each option."""

    target: str | None = None
    names: tuple[str, ...] | None = None
    header: bool | None = None
    ignore: tuple[str, ...] | None = None
    keep: tuple[str, ...] | None = None
    weight: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    missing: tuple[str, ...] | None = None
    wildcard: tuple[str, ...] | None = None
    literal: tuple[str, ...] | None = None
    method: str | None = None
    max_depth: int | None = None
    brevity: float | None = None

    def __post_init__(self) -> None:
        for name, allowed in (("method", METHODS), ("decimal", DECIMAL_MARKS)):
            if getattr(self, name) not in (None, *allowed):
                raise InputError(f"{name} must be {listing(allowed, 'or')}.")
        if not isinstance(self.brevity or 0, Real) or not 0 <= (self.brevity or 0) <= 1000:
            raise InputError("brevity must be a number from 0 to 1,000.")
        if not isinstance(self.max_depth or 0, Integral) or (self.max_depth or 0) < 0:
            raise InputError("max_depth must be a whole number from 0 up.")
        for name in ("names", "ignore", "keep", "missing", "wildcard", "literal"):
            if (words := getattr(self, name)) is not None:
                words = words.split(",") if isinstance(words, str) else words
                object.__setattr__(self, name, tuple(word.strip() for word in words))

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def for_other_tables(self) -> "Options":
        """Return what also holds for further cases, which may be saved in another way."""
        shared = ("names", "weight", "decimal", "missing", "wildcard", "literal")
        return Options(**{name: getattr(self, name) for name in shared})

    def overridden(self, **changes: Any) -> "Options":
        """Return these options with each change that is not None."""
        for name in changes.keys() - vars(self):
            raise InputError(f"There is no option {name}.{suggestion(name, vars(self))}")
        return replace(self, **Options(**changes).given())
