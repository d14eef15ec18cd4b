"""Follows a key in numbered steps, as floras print them.

    1a  Leaves compound   2
    1b  Leaves simple     Oak
    2a  Buds black        Ash
    2b  Buds purple       Elder

Each row is a lead: its step, what is seen, and then the next step or the outcome.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from knowledge import limits
from knowledge.errors import InputError

_STEP = re.compile(
    r"(?i)(?:(?:go ?to|see|→|->) ?)?(?:step |couplet )?(\d+)(?: ?\(\d+\w?\))?[ .]?[a-z'’′*]?[.)]?"
)


NumberedRow = tuple[int, list[str]]  # with the number of the sheet's row that it came from


class Lead(NamedTuple):
    row: int
    text: str
    goes_to: str | None  # a step's number
    outcome: str


def as_rows(lines: Mapping[int, list[str]]) -> tuple[dict[str, list[str]], list[NumberedRow]]:
    """Return each step's leads, the earlier steps first, and a row for each way to an outcome.

    A row has the lead taken at each step, or a blank, and then the outcome.
    """
    steps = _steps(lines)
    first = next(iter(steps))
    ends, depths = [], {first: 0}
    stack = [(first, dict[str, str]())]
    while stack:
        number, taken = stack.pop()
        depths[number] = max(depths.get(number, 0), len(taken))
        for row, text, goes_to, outcome in steps[number]:
            path = {**taken, number: text}
            if goes_to is None:
                ends.append((row, path, outcome))
                limits.enforce("ways through the steps", len(ends), limits.WRITTEN_ROWS)
            elif goes_to not in steps:
                raise InputError(f"Row {row} goes to step {goes_to}, and there is no such step.")
            elif goes_to in path:
                raise InputError(f"Row {row} goes back to step {goes_to}, so it would never end.")
            else:
                stack.append((goes_to, path))
    for number in steps.keys() - depths:
        raise InputError(f"Row {steps[number][0].row}: nothing goes to step {number}.")
    order = sorted(steps, key=depths.__getitem__)
    rows = [(row, [*(path.get(number, "") for number in order), end]) for row, path, end in ends]
    leads = {f"step {number}": [lead.text for lead in steps[number]] for number in order}
    return leads, sorted(rows, key=lambda each: each[0])


def are_steps(lines: Mapping[int, list[str]]) -> bool:
    """Whether the rows fall into several steps, and most steps are gone to."""
    try:
        steps = _steps(lines)
    except InputError:
        return False
    gone_to = {lead.goes_to for leads in steps.values() for lead in leads}
    has_outcomes = None in gone_to and next(iter(steps)) not in gone_to
    return has_outcomes and len(gone_to & steps.keys()) >= len(steps) / 2


def _steps(lines: Mapping[int, list[str]]) -> dict[str, list[Lead]]:
    steps: defaultdict[str, list[Lead]] = defaultdict(list)
    rows = {row: _without_letter(cells) for row, cells in lines.items()}
    # Find the column of next steps. The lead is all before it, and a name is in it or after it.
    after_lead = (each for cells in rows.values() for each in enumerate(cells[2:], 2))
    places = (place for place, cell in after_lead if _STEP.fullmatch(cell))
    go_to, number = min(places, default=len(next(iter(rows.values()))) - 1), ""
    for row, cells in rows.items():
        label, text = cells[0], "; ".join(filter(None, cells[1:go_to]))
        if found := _STEP.fullmatch(label):
            number = found[1]
        end = next((cell for cell in cells[go_to:] if cell.strip("-–—")), "")
        if not (number and text and end) or (len(label) > 1 and not found):
            raise InputError(f"Row {row} needs a step's number, a lead, and a next step or a name.")
        if text in (lead.text for lead in steps[number]):
            raise InputError(f"Row {row} repeats a lead of step {number}.")
        goes_to = _STEP.fullmatch(end)
        steps[number].append(Lead(row, text, goes_to[1] if goes_to else None, end))
    for number, leads in steps.items():
        if len(leads) < 2:
            raise InputError(f"Row {leads[0].row} is the only lead of step {number}.")
    return steps


def _without_letter(cells: list[str]) -> list[str]:
    """A lead's letter may have a column of its own."""
    return [cells[0], *cells[2:]] if len(cells) > 3 and len(cells[1]) == 1 else cells
