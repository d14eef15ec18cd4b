"""Gives each column a name of its own."""

from knowledge.errors import InputError
from knowledge.text import counted, fold, tidy


def column_names(headings: list[str], given: tuple[str, ...] | None, notes: list[str]) -> list[str]:
    """Return the names that were `given`, or else those in the header."""
    if given:
        return _unique(_given_names(given, len(headings)), notes)
    names = [tidy(heading) or f"column{number}" for number, heading in enumerate(headings, 1)]
    return _unique(names, notes)


def _given_names(names: tuple[str, ...], columns: int) -> list[str]:
    """The outcome may lack a name, and further cases may lack the outcome."""
    if abs(len(names) - columns) > 1 or not all(names):
        raise InputError(
            f"--names gives {counted(sum(map(bool, names)), 'name')}, "
            f"and the table has {counted(columns, 'column')}."
        )
    return [*map(tidy, names), "outcome"][:columns]


def _unique(names: list[str], notes: list[str]) -> list[str]:
    written = set(map(fold, names))
    copies: dict[str, int] = {}
    unique = []
    for name in names:
        key = fold(name)
        copies[key] = copies.get(key, 0) + 1
        if copies[key] == 1:
            unique.append(name)
            continue
        while fold(f"{name}_{copies[key]}") in written:
            copies[key] += 1
        unique.append(f"{name}_{copies[key]}")
        notes.append(f"A further column named {name} is called {unique[-1]}.")
    return unique
