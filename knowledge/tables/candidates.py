"""The tables that might be linked: a workbook's sheets, and the files that a profile `uses`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from knowledge import limits
from knowledge.errors import Doubt, InputError, in_doubt
from knowledge.files import naming
from knowledge.model.tree import RULES
from knowledge.options import Options, Scope
from knowledge.reading.sheet import Sheet
from knowledge.reading.sources import sheet_names
from knowledge.tables import layouts
from knowledge.tables.column import folded
from knowledge.tables.kinds import KindGuess, guess_kind, is_a_log, is_like_a_few_rules
from knowledge.tables.one_sheet import open_sheet, table_of
from knowledge.tables.profile import Profile, Section, as_toml, profile_beside
from knowledge.tables.roles import Roles, WrittenCells, named_targets
from knowledge.tables.table import Table
from knowledge.text import Vocabulary, fold


class Survey(NamedTuple):
    """What a table's links depend on, seen before its cells are read."""

    target: str
    conditions: list[str]  # none, unless it may hold rules
    outcomes: list[str]  # those that may say "go to"
    may_be_rules: bool = False  # by its look alone, though that may leave its kind in doubt
    is_like_lists: bool = False  # No column repeats a word, as on a sheet of choices for menus.


@dataclass(eq=False)
class Candidate:
    name: str
    path: Path
    options: Options
    profile: Profile
    is_first: bool  # It is what its file gives, where no other table is linked to it.

    @property
    def is_declared(self) -> bool:
        """Whether its author has said what sort of table it is."""
        given = self.options
        return bool(given.layout or given.target or given.kind or given.policy)

    @cached_property
    def sheet(self) -> Sheet:
        with self.named():
            return open_sheet(self.path, self.options)

    @cached_property
    def survey(self) -> Survey:
        sheet, options = self.sheet, self.options
        with self.named():
            if options.layout not in (None, "rows"):
                sheet, options, _ = layouts.in_rows(sheet, options, Profile())
            if sheet.is_case.sum() > limits.WRITTEN_ROWS:
                return Survey([*named_targets(sheet, options), sheet.outcomes[-1]][0], [], [])
            roles = Roles(layouts.with_ranges_joined(sheet), options)
            kind = options.kind or (RULES if options.policy else None)
            guess = KindGuess(kind) if kind else guess_kind(roles)
        is_other = RULES not in guess and (kind or is_a_log(roles))
        return Survey(
            roles.outcome.name,
            [] if is_other else [cells.name for cells in roles.conditions],
            not_literal(roles.outcome.stated, options),
            may_be_rules=RULES in guess or (not kind and is_like_a_few_rules(roles)),
            is_like_lists=not (kind or self.is_first)
            and all(map(_is_a_list, roles.cells.values())),
        )

    def outcomes_of_bands(self) -> list[str] | None:
        """If each row has a band of its own in the first column, the others are all outcomes."""
        bands, *others = (WrittenCells(self.sheet, name, self.options) for name in self.sheet.names)
        is_banded = bands.ranges and len(bands.stated) == len(bands.codes)
        is_filled = not any(cells.is_free.any() or cells.ranges for cells in others)
        return [cells.name for cells in others] if is_banded and is_filled else None

    def read_as_part(
        self,
        is_rules: bool,
        sections: Mapping[str, Section],
        own: Profile,
        target: list[str] | None,
    ) -> Table:
        """`sections` says how to read columns, whether or not this table has them."""
        target = None if self.options.target else target
        options = self.options.overridden(kind=RULES if is_rules else None, target=target)
        with self.named():
            if not (target or self.is_declared or self.sheet.is_case.sum() > limits.WRITTEN_ROWS):
                _refuse(layouts.doubts(Roles(self.sheet, self.options)))
            table = table_of(self.path, self.sheet.without_sheet_note(), options, own, sections)
        return replace(table, title=self.name)

    def refuse_unadded_points(self, top_band: float) -> None:
        """Read as plain rows, a scorecard would hand on one sign's points as its total."""
        given = self.options
        is_settled = given.layout or given.policy or given.kind not in (None, RULES)
        if not (is_settled or self.sheet.is_case.sum() > limits.WRITTEN_ROWS):
            with self.named():
                _refuse(layouts.doubts_about_points(Roles(self.sheet, given), top_band))

    @contextmanager
    def named(self) -> Iterator[None]:
        """Say which table an error is in. Only the first table's author can be asked."""
        with naming(self.path):
            try:
                yield
            except InputError as error:
                if self.is_first and self.name == self.path.stem:
                    raise
                placed = InputError(self.placed(str(error)))
                placed.doubt = error.doubt if self.is_first else None
                raise placed from None

    def placed(self, text: str) -> str:
        """Put the table's name before a message, and say where the options that it names go."""
        if self.is_first or "--" not in text:
            return f"{self.name}: {text}"
        section = f"[sheets.{as_toml(self.name)}]"
        place = f"under {section} in {(self.profile.path or self.path.with_suffix('.toml')).name}"
        return f'{self.name}: {text} Write this sheet\'s options {place}, as option = "value".'


def _refuse(doubts: list[Doubt]) -> None:
    for doubt in doubts:
        raise in_doubt(doubt._replace(note=f"{doubt.note} If not, give --layout rows."))


def _is_a_list(cells: WrittenCells) -> bool:
    return len(cells.stated) == (~cells.among({""})).sum() and not cells.ranges


def not_literal(outcomes: Iterable[str], options: Options) -> list[str]:
    """Return the outcomes that may say "go to"."""
    literal = folded(options.literal)
    return [each for each in outcomes if fold(each) not in literal]


def candidates_of(path: Path, profile: Profile, given: Mapping[str, Any]) -> list[Candidate]:
    """Return a file's tables, with its first one first, and then those of the files it uses."""
    found, seen = _sheets_of(path, profile, given), {path.resolve()}
    for first in found:
        for name in first.profile.uses if first.is_first else ():
            used = (first.profile.path or path).parent / name
            if used.resolve() not in seen:
                seen.add(used.resolve())
                with naming(used):
                    found += _sheets_of(used, profile_beside(used), {})
                limits.enforce("linked files", len(seen), limits.LINKED_TABLES)
    return found


def _sheets_of(path: Path, profile: Profile, given: Mapping[str, Any]) -> list[Candidate]:
    """The profile's options, and those given, are for the first table.

    Those that say what cells mean, such as `missing`, hold for every sheet.
    """
    usual = profile.options.overridden(**given)
    names = sheet_names(path, usual.sheet, profile.sheets)
    with naming(profile.path or path):
        if profile.sheets and not names:
            raise InputError(f"It has [sheets], and {path.name} is not a workbook.")
        own = {Vocabulary(names).find(n, "sheet"): o.given() for n, o in profile.sheets.items()}
    name = names[0] if len(names) > 1 else path.stem
    first = profile.options.overridden(**own.get(names[0], {}) if names else {}).overridden(**given)
    shared = replace(Options(**usual.given(Scope.CASES)), names=None, weight=None)
    others = (shared.overridden(**own.get(each, {}) | {"sheet": each}) for each in names[1:])
    return [
        Candidate(name, path, first, profile, is_first=True),
        *(Candidate(str(each.sheet), path, each, profile, is_first=False) for each in others),
    ]
