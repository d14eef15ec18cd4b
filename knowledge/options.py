"""How a table is read and trained on.

Each option is declared here and nowhere else. The command line, `help`, profiles and the Python
API all take their options from these records.
"""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, fields, replace
from enum import Enum
from numbers import Integral, Real
from typing import Any, NamedTuple

from knowledge.errors import InputError, suggestion
from knowledge.text import listing, tidy

POLICIES = FIRST, SPECIFIC, UNIQUE, ALL, SUM = "first", "specific", "unique", "all", "sum"


class Scope(Enum):
    FILE = "how one file was saved"
    CASES = "what the cells mean, which also holds for further cases"
    TRAINING = "how the tree is made"


class Kind(NamedTuple):
    """What a setting takes. `read` returns None for anything else."""

    description: str
    read: Callable[[Any], Any]
    from_text: Callable[[str], Any] = str  # for the command line
    choices: tuple[str, ...] = ()

    def checked(self, name: str, value: object) -> Any:
        if (accepted := self.read(value)) is None:
            raise InputError(f"{name} must be {self.description}.")
        return accepted


def one_of(*words: str) -> Kind:
    def read(value: Any) -> str | None:
        return value.lower() if isinstance(value, str) and value.lower() in words else None

    return Kind(listing([f'"{word}"' for word in words], "or"), read, str.lower, words)


def number(least: float, most: float) -> Kind:
    def read(value: Any) -> float | None:
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        return float(value) if is_number and least <= value <= most else None

    return Kind(f"a number from {least:g} to {most:,.0f}", read, float)


def _read_count(value: Any) -> int | None:
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    return int(value) if is_whole and value >= 0 else None


def _read_words(value: Any) -> tuple[str, ...] | None:
    words = value.split(",") if isinstance(value, str) else value
    words = list(words) if isinstance(words, Iterable) else [words]
    return tuple(map(tidy, words)) if all(isinstance(word, str) for word in words) else None


def _read_names(value: Any) -> str | None:
    """One name may hold a comma, so several stay in one text until the columns are known."""
    words = (tidy(value),) if isinstance(value, str) else _read_words(value)
    return None if words is None else ",".join(words)


LINE = Kind("text in quotes", lambda value: tidy(value) if isinstance(value, str) else None)
WORDS = Kind('a list such as ["a", "b"]', _read_words)
_NAMES = Kind(LINE.description, _read_names)
COUNT = Kind("a whole number from 0 up", _read_count, int)
FLAG = Kind("true or false", lambda value: value if isinstance(value, bool) else None)


class Option(NamedTuple):
    kind: Kind
    scope: Scope
    placeholder: str  # what `help` shows for its value
    help: str


def _option(kind: Kind, scope: Scope, placeholder: str, summary: str) -> Any:
    return field(default=None, metadata={"option": Option(kind, scope, placeholder, summary)})


@dataclass(frozen=True)
class Options:
    """None means "not given". docs/tables.md describes each option."""

    kind: str | None = _option(
        one_of("records", "rules", "key"), Scope.TRAINING, "", "what a row is; default: by its look"
    )
    policy: str | None = _option(
        one_of(*POLICIES), Scope.TRAINING, "", "what to conclude where several rules fit"
    )
    layout: str | None = _option(
        one_of("rows", "columns", "grid", "steps", "scorecard"),
        Scope.TRAINING,
        "",
        "how the sheet is arranged",
    )
    target: str | None = _option(
        _NAMES, Scope.TRAINING, "COLUMNS", "the outcome's column, then any that go with it"
    )
    names: tuple[str, ...] | None = _option(
        WORDS, Scope.CASES, "A,B,C", "the columns' names, for a table with no header"
    )
    header: bool | None = _option(FLAG, Scope.FILE, "", "whether the first row is a header")
    ignore: tuple[str, ...] | None = _option(WORDS, Scope.TRAINING, "COLUMNS", "leave these out")
    keep: tuple[str, ...] | None = _option(
        WORDS, Scope.TRAINING, "COLUMNS", "use these, though they look like serials, names or dates"
    )
    weight: str | None = _option(LINE, Scope.CASES, "COLUMN", "how many cases each row stands for")
    sheet: str | None = _option(LINE, Scope.FILE, "NAME", "a workbook's sheet, by name or number")
    encoding: str | None = _option(
        LINE, Scope.FILE, "NAME", "a text file's encoding, such as cp1250"
    )
    decimal: str | None = _option(
        one_of("point", "comma"), Scope.CASES, "", "what 1.234 and 1,234 mean"
    )
    missing: tuple[str, ...] | None = _option(WORDS, Scope.CASES, "WORDS", "read these cells as ?")
    wildcard: tuple[str, ...] | None = _option(WORDS, Scope.CASES, "WORDS", "read these cells as *")
    literal: tuple[str, ...] | None = _option(
        WORDS, Scope.CASES, "WORDS", "read these cells as ordinary values"
    )
    ask_first: tuple[str, ...] | None = _option(
        WORDS, Scope.TRAINING, "COLUMNS", "ask these before any other question"
    )
    method: str | None = _option(
        one_of("auto", "id3", "brief"), Scope.TRAINING, "", "how a tree is learned; default: auto"
    )
    max_depth: int | None = _option(COUNT, Scope.TRAINING, "N", "at most this many levels")
    max_questions: int | None = _option(
        COUNT, Scope.TRAINING, "N", "at most this many different questions"
    )
    brevity: float | None = _option(
        number(0, 1000), Scope.TRAINING, "N", "above 1, fewer questions; below 1, more accuracy"
    )

    def __post_init__(self) -> None:
        for name, value in self.given().items():
            object.__setattr__(self, name, OPTIONS[name].kind.checked(name, value))
        if self.policy and self.kind not in (None, "rules"):
            raise InputError(
                f"A policy is only for rules. Leave out policy {self.policy} or kind {self.kind}."
            )

    def given(self, *scopes: Scope) -> dict[str, Any]:
        """Return the options that are set, by name: all of them, or those of some scopes."""
        return {
            name: value
            for name, value in vars(self).items()
            if value is not None and (not scopes or OPTIONS[name].scope in scopes)
        }

    def overridden(self, **changes: Any) -> "Options":
        """Return these options with each change that is not None."""
        for name in changes.keys() - OPTIONS:
            raise InputError(f"There is no option {name}.{suggestion(name, OPTIONS)}")
        return replace(self, **Options(**changes).given())


OPTIONS: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Options)}

_FLAG_IN_TEXT = re.compile(rf"(?<!\S)--(?:no-)?({'|'.join(OPTIONS).replace('_', '-')})\b")


def for_caller(message: str, parameters: Collection[str]) -> str:
    """Reword an error for a caller who has some options as parameters, and no profile.

    The first sentence gives the cause. A later one is dropped if the caller cannot follow it.
    """

    def name(flag: re.Match[str]) -> str:
        return flag[1].replace("-", "_")

    def can_follow(advice: str) -> bool:
        needed = map(name, _FLAG_IN_TEXT.finditer(advice))
        return "in the profile" not in advice and all(each in parameters for each in needed)

    cause, *advice = re.split(r"(?<=[.?]) ", message)
    return _FLAG_IN_TEXT.sub(name, " ".join([cause, *filter(can_follow, advice)]))
