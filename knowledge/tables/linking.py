"""Finds which tables refer to each other, and reads them as one.

A condition that is named like another table's outcome is worked out by that table. An outcome
`go to NAME` continues in the table of that name.
"""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from knowledge import limits
from knowledge.errors import InputError, suggestion
from knowledge.linked.links import Links, reachable
from knowledge.model.tree import RULES
from knowledge.options import SUM
from knowledge.reading.dmn import is_dmn
from knowledge.tables.candidates import Candidate, Survey, candidates_of, not_literal
from knowledge.tables.joining import joined, reading_alike
from knowledge.tables.one_sheet import table_of
from knowledge.tables.profile import Profile, as_toml
from knowledge.tables.table import Records, Table, WrittenTable
from knowledge.tables.taught import with_lessons
from knowledge.text import Vocabulary, fold, listing
from knowledge.values.conditions import intervals_of

_GO_TO = re.compile(r"(?i)go ?to:? +['\"]?(.+?)['\"]?")


class Named(NamedTuple):
    """A table's links, by the names of the tables that they lead to."""

    uses: dict[str, list[str]]  # by attribute; there should be just one for each
    goes: dict[str, str]  # by outcome

    @property
    def leads_to(self) -> list[str]:
        return [*(name for names in self.uses.values() for name in names), *self.goes.values()]


def read_linked(path: Path, profile: Profile, given: Mapping[str, Any]) -> Table:
    """Read a file's first table, and all that are linked to it."""
    if is_dmn(path):
        return _read_decisions(path, profile, given)
    first, *others = every = candidates_of(path, profile, given)
    surveys = _surveys(every) if others else {}
    lists = _sheets_of_lists(surveys)
    links = _links_among({name: each for name, each in surveys.items() if name not in lists})
    by_name = {each.name: each for each in every}
    start = first.name if first.options.sheet else _outermost(first.name, links)
    in_use = _in_use(start, links) if others else []
    is_linked = any(links[name].leads_to for name in in_use)
    if is_linked:
        parts = _parts([by_name[name] for name in in_use], links, profile)
    else:
        parts = [table_of(path, first.sheet, first.options, profile)]
    names = [each.name for each in (every if is_linked else others)]
    for part in parts:
        _refuse_lost_routes(part, names, is_linked=is_linked or bool(profile.uses))
    for each in others:
        if each.is_first and each.name not in in_use:
            raise InputError(
                f"The profile uses {each.path.name}, but no condition is named like its outcome, "
                f"{each.survey.target}, and no outcome says go to {each.name}."
            )
    table = parts[0]
    if is_linked:
        table = replace(link(parts, profile), title=profile.title or path.stem)
    notes = [
        f"{name} was taken for lists of choices. If it works out {surveys[name].target}, write "
        f'kind = "rules" under [sheets.{as_toml(name)}] in the profile.'
        for name in lists
    ]
    if others and not is_linked and table.options.policy == SUM:
        notes = [f"For another sheet to use the total, head its column {table.target}."]
    return replace(table, remarks=(*table.remarks, *notes))


def _surveys(candidates: Iterable[Candidate]) -> dict[str, Survey]:
    surveys: dict[str, Survey] = {}
    for each in candidates:
        if each.name in surveys:
            raise InputError(f"Two tables are called {each.name}. Rename one.")
        try:
            surveys[each.name] = each.survey
        except InputError:
            surveys[each.name] = _survey_of_faulty(each)
    return surveys


def _survey_of_faulty(candidate: Candidate) -> Survey:
    """It may be a sheet of notes. If its last column is needed, reading it gives its error."""
    try:
        return Survey(candidate.sheet.outcomes[-1], [], [])
    except InputError:
        if candidate.is_declared:
            raise
        return Survey("", [], [])


def _sheets_of_lists(surveys: Mapping[str, Survey]) -> list[str]:
    """Name the sheets that only list the choices for other sheets' columns, side by side."""

    def is_asked_elsewhere(column: str, name: str) -> bool:
        return any(fold(column) in map(fold, surveys[n].conditions) for n in surveys if n != name)

    return [
        name
        for name, each in surveys.items()
        if each.is_like_lists
        and all(is_asked_elsewhere(column, name) for column in [*each.conditions, each.target])
    ]


def _read_decisions(path: Path, profile: Profile, given: Mapping[str, Any]) -> Table:
    from knowledge.tables.dmn import read_dmn

    if profile.uses or profile.sheets:
        raise InputError("A DMN file links only its own decisions. Leave out uses and [sheets].")
    parts = [*read_dmn(path, profile.options.overridden(**given)).values()]
    return replace(link(parts, profile, may_go=False), title=profile.title or parts[0].title)


def link(parts: Sequence[Table], profile: Profile, *, may_go: bool = True) -> Table:
    """Join tables that have been read, each with its name for a title. The first is the start."""
    limits.enforce("linked tables", len(parts), limits.LINKED_TABLES)
    by_name = {part.title: part for part in parts}
    links = _links_among({name: _survey_of(part, may_go) for name, part in by_name.items()})
    names = _outer_first(_in_use(parts[0].title, links), links, by_name)
    indexed = []
    for name in names:
        uses, goes = links[name]
        for attribute, inner in uses.items():
            if len(inner) > 1:
                raise InputError(
                    f"{name} needs {attribute}, and {listing(inner)} each conclude it. "
                    "Rename the outcome's column in all but one."
                )
        inners = {attribute: names.index(inner) for attribute, [inner] in uses.items()}
        indexed.append(Links(inners, {outcome: names.index(to) for outcome, to in goes.items()}))
    return joined([by_name[name] for name in names], indexed, profile)


def _links_among(surveys: Mapping[str, Survey]) -> dict[str, Named]:
    names, links = Vocabulary(surveys), {name: Named({}, {}) for name in surveys}
    concluding = defaultdict[str, list[str]](list)
    for name, survey in surveys.items():
        concluding[fold(survey.target)].append(name)
        for outcome in survey.outcomes:
            if following := names.get(_destination(outcome)):
                links[name].goes[outcome] = following
    for name, survey in surveys.items():
        for condition in survey.conditions:
            if inner := concluding.get(fold(condition)):
                # Of tables with one outcome's column, one that another goes to is only its sequel.
                sequels = {to for each in inner for to in links[each].goes.values()}
                links[name].uses[condition] = [n for n in inner if n not in sequels] or inner
    return links


def _destination(outcome: str) -> str:
    return found[1] if (found := _GO_TO.fullmatch(outcome)) else ""


def _survey_of(table: Table, may_go: bool = True) -> Survey:
    outcomes = not_literal((each.name for each in table.outcomes if may_go), table.options)
    return Survey(table.target, [*table.position] if table.kind == RULES else [], outcomes)


def _outermost(first: str, links: Mapping[str, Named]) -> str:
    """Climb from a table to one that leads to it, and so on outwards."""
    climbed = [first]
    while users := [n for n in links if climbed[-1] in links[n].leads_to and n not in climbed]:
        climbed.append(users[0])
    return climbed[-1]


def _in_use(start: str, links: Mapping[str, Named]) -> list[str]:
    return reachable(start, lambda name: links[name].leads_to)


def _outer_first(
    names: list[str], links: Mapping[str, Named], tables: Mapping[str, Table]
) -> list[str]:
    users = {name: [each for each in names if name in links[each].leads_to] for name in names}
    try:
        return [*TopologicalSorter(users).static_order()]
    except CycleError as error:
        circle = error.args[1]
    steps = []
    for name, following in pairwise(circle):
        uses, goes = links[name]
        needed = [attribute for attribute, inner in uses.items() if following in inner]
        row = _row_with(tables[name], needed, [text for text in goes if goes[text] == following])
        what = f"needs {needed[0]} from" if needed else "goes to"
        steps.append(f"row {row} of {name} {what} {following}")
    raise InputError(f"The tables go round in a circle: {listing(steps, most=None)}.")


def _row_with(table: Table, conditions: Iterable[str], outcomes: Sequence[str]) -> int:
    """Return the first row that has one of some conditions, or of some outcomes."""
    if isinstance(table, Records):
        return next(int(n) for i, n in enumerate(table.rows) if table.outcome_of(i) in outcomes)
    assert isinstance(table, WrittenTable)
    rows = (*table.rows, *table.lessons)
    return next(r.number for r in rows if r.conditions.keys() & conditions or r.outcome in outcomes)


def _refuse_lost_routes(table: Table, names: list[str], *, is_linked: bool) -> None:
    """Where nothing is linked, `Go to hospital` is advice, unless it nearly names a sheet."""
    known = Vocabulary(names)
    for outcome in _survey_of(table).outcomes:
        name = _destination(outcome)
        hint = suggestion(name, names, cutoff=0.6 if is_linked else 0.8)
        if name and not known.get(name) and (is_linked or hint):
            raise InputError(
                f"Row {_row_with(table, (), [outcome])} of {table.title} says '{outcome}', and "
                f"there is no table {name}.{hint} If that is the conclusion, give --literal "
                f'"{outcome}".'
            )


def _start_of_top_band(table: Table, name: str) -> float | None:
    """Return 5 if the rows test `0-4` and `5-9`, or only `< 5`. Return None for a choice."""
    rows = table.rows if isinstance(table, WrittenTable) else ()
    tested = (row.conditions[name] for row in rows if name in row.conditions)
    bands = (band for condition in tested for band in intervals_of(condition))
    return max((band.high if band.low == -math.inf else band.low for band in bands), default=None)


def _parts(in_use: list[Candidate], links: Mapping[str, Named], profile: Profile) -> list[Table]:
    """Read each table. Those that read a shared column differently are read a second time."""

    def read(each: Candidate, sections: Mapping[str, Any]) -> Table:
        its_links, survey = links[each.name], each.survey
        is_rules = survey.may_be_rules or bool(its_links.leads_to and survey.conditions)
        own = Profile() if each.profile is profile else each.profile
        inner = its_links.uses.get(each.sheet.names[0])  # for the first column
        target = each.outcomes_of_bands() if inner and inner[0] in sums else None
        table = each.read_as_part(is_rules, profile.how_to_read(sections), own, target)
        for attribute, (used, *_) in its_links.uses.items():
            if (top := _start_of_top_band(table, attribute)) is not None:
                by_name[used].refuse_unadded_points(top)
        notes = [doubt.note for doubt in table.doubts if each is not asked]
        return replace(
            table,
            remarks=tuple(map(each.placed, [*table.remarks, *notes])),
            doubts=table.doubts if each is asked else (),
        )

    by_name = {each.name: each for each in in_use}
    sums = [e.name for e in in_use if e.options.policy == SUM or e.options.layout == "scorecard"]
    # Only the author of the file that was opened can be asked about doubts.
    asked = next((each for each in in_use if each.is_first and each.profile is profile), None)
    tables = [read(each, {}) for each in in_use]
    for index, sections in reading_alike(tables).items():
        tables[index] = read(in_use[index], sections)
    return [tables[0], *map(with_lessons, tables[1:])]  # The start's corrections are the whole's.
