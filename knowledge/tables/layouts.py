"""Rewrites the other ways that people arrange a sheet into ordinary rows."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress, pairwise
from typing import Any, NamedTuple

import numpy as np

from knowledge.errors import Doubt, InputError, in_doubt
from knowledge.model.tree import KEY, RULES
from knowledge.options import SUM, Options
from knowledge.reading.columns import Column, encode_rows
from knowledge.reading.names import column_names
from knowledge.reading.non_cases import is_total_label
from knowledge.reading.sheet import Sheet
from knowledge.tables.profile import Profile, Section
from knowledge.tables.roles import Roles, WrittenCells, is_action_heading, is_outcome_heading
from knowledge.tables.steps import NumberedRow, are_steps, as_rows
from knowledge.text import fold, listing, tidy
from knowledge.values.marks import DASHES, NO, NO_CONDITION, TICKS, YES
from knowledge.values.notation import bounds_in, is_amount
from knowledge.values.numerals import read_number

_LARGEST = 200  # rows of a sheet that may be a grid
_AS_IT_STANDS = {"a case or a rule in each row": {"layout": "rows"}}
_POINTS = {"points", "score"}
_LOW = re.compile(r"(?i)[ _(]*(?<![^\W_])(?:from|min(?:imum|\.)?|lowest)(?![^\W_])[ _)]*")
_HIGH = re.compile(r"(?i)[ _(]*(?<![^\W_])(?:(?:up )?to|max(?:imum|\.)?|highest)(?![^\W_])[ _)]*")

Lines = dict[int, list[str]]  # a sheet's rows, by number


class Rewritten(NamedTuple):
    names: list[str]
    rows: list[NumberedRow]
    options: Mapping[str, Any]  # what the layout implies, unless the author says otherwise
    sections: Mapping[str, Section] = {}  # likewise, of a profile


def in_rows(sheet: Sheet, options: Options, profile: Profile) -> tuple[Sheet, Options, Profile]:
    """Rewrite a sheet by `options.layout`, and add what that implies to the options and profile."""
    names, rows, implied, sections = _LAYOUTS[options.layout or ""](sheet.headings, _lines(sheet))
    if not rows:
        raise InputError(f"There is nothing in this sheet to read with --layout {options.layout}.")
    names = column_names(names, None, [])
    numbers, cells = zip(*rows, strict=True)
    sheet = replace(sheet, names=names, headings=names, columns=encode_rows(cells)[0])
    sheet = replace(sheet, numbers=np.array(numbers), is_case=np.ones(len(rows), bool))
    own = {name: {**sections.get(name, {}), **each} for name, each in profile.attributes.items()}
    options = Options(**implied).overridden(**options.given())
    return sheet, options, replace(profile, attributes={**sections, **own})


def _lines(sheet: Sheet) -> Lines:
    rows = np.flatnonzero(sheet.is_case)
    cells = zip(*(map(tidy, column.cells(rows)) for column in sheet.columns), strict=True)
    return dict(zip(sheet.numbers[rows].tolist(), map(list, cells), strict=True))


def _from_columns(headings: list[str], lines: Lines) -> Rewritten:
    """Each column is a rule or a species. It is numbered as a row: B is 2, and C is 3."""
    filled = [line for line in lines.values() if any(line[1:])]  # The others are subheadings.
    (_, *names), *columns = zip(headings, *filled, strict=True)
    rows = [(number, list(column)) for number, column in enumerate(columns, 2)]
    are_numbered = _number_rules(headings) or headings[1:3] == ["1", "2"]
    if are_numbered or any(map(is_action_heading, names)):
        return _with_ticked_actions(names, [(number, row[1:]) for number, row in rows])
    name = next(each for each in ("name", "species", "outcome") if each not in map(fold, names))
    return Rewritten([name, *names], rows, {"target": name})


def _with_ticked_actions(names: list[str], rows: list[NumberedRow]) -> Rewritten:
    """A decision table may list actions below its conditions, and tick those that a rule takes."""
    first = len(names)
    while first > 1 and all(fold(row[first - 1]) in ("", *DASHES, *TICKS) for _, row in rows):
        first -= 1
    if first == len(names):
        return Rewritten(names, rows, {"kind": RULES})
    joined = []
    for number, row in rows:
        actions = [names[place] for place in range(first, len(names)) if fold(row[place]) in TICKS]
        joined.append((number, [*row[:first], "; ".join(actions) or "no action"]))
    return Rewritten([*names[:first], "action"], joined, {"kind": RULES, "target": "action"})


def _from_grid(headings: list[str], lines: Lines) -> Rewritten:
    """Each cell is the outcome for its row's answer and its column's. A blank one has no rule."""
    corner, *across = map(tidy, headings)
    side, _, top = (part.strip() for part in corner.replace(" / ", "\\").partition("\\"))
    first_words = {heading.partition(" ")[0] for heading in across}
    if not top and len(first_words) == 1 and "".join(first_words).isalpha():  # `zone 1`, `zone 2`
        [top] = first_words
    rows = [
        (number, [first, heading, outcome])
        for number, (first, *outcomes) in lines.items()
        for heading, outcome in zip(across, outcomes, strict=True)
        if outcome and outcome not in DASHES
    ]
    for number, (first, heading, _) in rows:
        if not (first and heading):
            raise InputError(f"Row {number} has an outcome with no heading above it or beside it.")
    *asked, target = names = [side or "row", top or "column", "outcome"]
    return Rewritten(names, rows, {"kind": RULES, "target": target, "keep": asked})


def _from_steps(headings: list[str], lines: Lines) -> Rewritten:
    """Each way through the steps becomes a row of a key, with a column for each step."""
    leads, rows = as_rows(lines)
    sections: dict[str, dict[str, Any]] = {}
    for step, its_leads in leads.items():
        sections[step] = {"question": f"Which fits? ({step})", "values": tuple(its_leads)}
        if re.search(r"\d", "".join(its_leads)):  # A menu with figures is lettered, not numbered.
            lettered = {lead: f"{chr(ord('a') + n)}) {lead}" for n, lead in enumerate(its_leads)}
            sections[step]["labels"] = lettered
    literal = [lead for its_leads in leads.values() for lead in its_leads]
    options = {"kind": KEY, "target": "name", "ask_first": [*leads], "keep": [*leads]}
    return Rewritten([*leads, "name"], rows, options | {"literal": literal}, sections)


def _from_scorecard(headings: list[str], lines: Lines) -> Rewritten:
    """Each question gets a column. A sign is a question whose answer is yes."""
    if len(headings) > 3:
        raise InputError(
            "A scorecard has a sign and its points in each row, or a question, an answer and its "
            f"points. This has {len(headings)} columns."
        )
    scored, spellings, question = [], dict[str, str](), ""
    for number, (first, *answer, points) in lines.items():
        question = spellings.setdefault(fold(first), first) if first or not answer else question
        if not question:
            raise InputError(f"Row {number} has points, and no {headings[0]}.")
        if is_total_label(first) or (answer == [""] and points):
            raise InputError(
                f"Row {number}, {first}: If it is a total, delete it. If it is a sign, write yes "
                "for its answer. If its points always count, write * there."
            )
        if answer != [""]:  # A question may have a row to itself.
            scored.append((number, question, "".join(answer) or "yes", points))
    names, target = [*dict.fromkeys(each[1] for each in scored)], headings[-1] or "points"
    rows = [
        (number, [*(answer if name == question else "" for name in names), points])
        for number, question, answer, points in scored
    ]
    options = {"kind": RULES, "policy": SUM, "target": target, "keep": names}
    return Rewritten([*names, target], rows, options)


_LAYOUTS = {
    "columns": _from_columns,
    "grid": _from_grid,
    "steps": _from_steps,
    "scorecard": _from_scorecard,
}


def refuse_other_layouts(sheet: Sheet, options: Options) -> None:
    """Stop at rules in columns, or a key in steps, since they make no sense as rows."""
    first = WrittenCells(sheet, sheet.names[0], options)
    is_numbered = all(text[:1].isdigit() for text in first.stated[:20])
    if _number_rules(sheet.headings) and first.is_all_different:
        question = f"The headings run to {sheet.names[-1]}. How is this sheet arranged?"
        way, layout, sign = "a rule in each column", "columns", "The rules run down the columns"
    elif is_numbered and len(first.codes) < 5000 and are_steps(_lines(sheet)):
        question = f"The rows are numbered {listing(first.stated, most=3)}. What is this sheet?"
        way, layout, sign = "a key in steps", "steps", "This is a key in numbered steps"
    else:
        return
    note = f"{sign}, it seems. Give --layout {layout}, or --layout rows if that is not so."
    raise in_doubt(Doubt(question, {way: {"layout": layout}, **_AS_IT_STANDS}, note))


def doubts(roles: Roles) -> list[Doubt]:
    """Where each row has its own label, the sheet may be a grid, or be turned on its side."""
    if about_points := doubts_about_points(roles):
        return about_points
    side, *others = roles.cells.values()
    is_serial = side.stated[1:3] in (["1", "2"], ["2", "3"]) and len(side.stated) > 10
    if len(others) < 2 or not side.is_all_different or is_serial or len(side.codes) > _LARGEST:
        return []
    if is_outcome_heading(others[-1].name) or side.are_species:
        return []
    if _have_one_vocabulary(others) or {cells.name for cells in others} <= {*side.stated}:
        example = f"{side.by_row[0]} with {others[0].name} gives {others[0].by_row[0]}"
        layout, way = "grid", f"a grid, in which {example}"
    elif _repeat_along_rows(others):
        layout = "columns"
        way = f"a table in which each column describes one thing, such as {others[0].name}"
    else:
        return []
    ways = {way: {"layout": layout}}
    for cells in (side, others[-1]):
        ways[f"a table that concludes {cells.described()}"] = {"target": cells.name}
    return [Doubt("What is this sheet?", ways, f"If this is {way}, give --layout {layout}.")]


def doubts_about_points(roles: Roles, top_band: float | None = None) -> list[Doubt]:
    """Ask whether the last column's numbers are to be added up.

    `top_band` is where the highest band starts, in a table that uses this one's outcome.
    """
    first, last = roles.main[0], roles.main[-1]
    if len(last.codes) > _LARGEST:
        return []
    has_points = last.heading in _POINTS
    if top_band is not None:  # It may take several rows together to reach it.
        numbers = [each for each in map(read_number, last.by_row) if each and each > 0]
        has_points = max(numbers, default=0) < top_band <= sum(numbers)
        has_points |= not _POINTS.isdisjoint(re.split(r"[\W_]", last.heading))
    # Only the top cells are looked at, since a total or the bands may follow.
    signs, points = ([*filter(None, cells.by_row)][:2] for cells in (first, last))
    if not (has_points and all(map(is_amount, points))):
        return []
    # A scorecard may leave its first column blank too, under a question with several answers.
    are_rules = sum(cells.is_free.any() for cells in roles.main[:-1]) > 1
    are_numbers = any(map(is_amount, signs)) or all(map(bounds_in, first.stated))
    if are_rules and all(last.by_row):
        way, option, value = "a table of rules whose points are added up", "policy", SUM
    elif len(roles.main) <= 3 and not are_numbers:
        way, option, value = "a scorecard, whose points are added up", "layout", "scorecard"
    else:
        return []
    ways = {way: {option: value}, **_AS_IT_STANDS}
    return [Doubt("What is this sheet?", ways, f"If this is {way}, give --{option} {value}.")]


def _have_one_vocabulary(columns: Sequence[WrittenCells]) -> bool:
    """In a grid the headings are of one form, or else the columns share their words."""
    forms = {re.sub(r"\d+|(?<= )\w$", "", cells.heading) for cells in columns}
    if len(forms) == 1 or all(bounds_in(cells.name) for cells in columns):
        return True
    values = [set(map(fold, cells.stated)) for cells in columns]
    words = set.union(*values)
    are_answers = words <= {*YES, *NO, *TICKS} or any(map(bounds_in, words))
    is_shared = all(first & second for first, second in pairwise(values))
    return is_shared and not are_answers and not _repeat_along_rows(columns)


def _repeat_along_rows(columns: Sequence[WrittenCells]) -> bool:
    """Whether words are shared across a row, as they are if each row is one question."""
    down = [cells.by_row for cells in columns]

    def shared_by(lines: Iterable[Sequence[str]]) -> int:
        tallies = Counter(text for line in lines for text in set(line) if not bounds_in(text))
        return sum(times > 1 for times in tallies.values())

    return shared_by(down) > 2 * shared_by(zip(*down, strict=True)) + 1


def _number_rules(headings: list[str]) -> bool:
    """Whether the headings after the first are R1, R2 and so on."""
    numbers = [re.sub(r"^(?:rule|r)[ _#]*", "#", fold(heading)) for heading in headings[1:]]
    return len(numbers) > 1 and numbers == [f"#{n}" for n in range(1, len(headings))]


def with_ranges_joined(sheet: Sheet) -> Sheet:
    """Join each pair of columns such as "income from" and "income to" into one of ranges."""
    for index, (first, second) in enumerate(pairwise(sheet.names[:-1])):
        (stem, lows), (other, highs) = _LOW.subn(" ", first), _HIGH.subn(" ", second)
        name = stem.strip() or "amount"
        if not (lows and highs and fold(stem) == fold(other)) or sheet.vocabulary.get(name):
            continue
        low, high = (map(str.strip, each.cells(slice(None))) for each in sheet.columns[index:][:2])
        cells = list(map(_range, low, high))
        texts, codes = np.unique(np.array(cells, object), return_inverse=True)
        if all(bounds_in(cell) for cell in compress(cells, sheet.is_case) if cell):
            names, headings, columns = [*sheet.names], [*sheet.headings], [*sheet.columns]
            names[index : index + 2] = headings[index : index + 2] = [name]
            columns[index : index + 2] = [Column(texts.tolist(), codes)]
            joined = replace(sheet, names=names, headings=headings, columns=columns)
            return with_ranges_joined(joined)
    return sheet


def _range(low: str, high: str) -> str:
    low, high = ("" if fold(end) in NO_CONDITION else end for end in (low, high))
    if low and high:
        return f"{low} to {high}"
    return f">= {low}" if low else high and f"<= {high}"
