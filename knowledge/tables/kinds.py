"""Tells whether a table holds records of cases, an expert's rules, or an identification key."""

from typing import NamedTuple

import numpy as np

from knowledge.arrays import distinct
from knowledge.errors import Doubt, in_doubt
from knowledge.model.tree import KEY, RECORDS, RULES, describe_kind
from knowledge.tables.column import folded
from knowledge.tables.roles import Roles, WrittenCells, is_outcome_heading
from knowledge.tables.table import row_keys
from knowledge.tables.ticks import find_ticks
from knowledge.text import fold
from knowledge.values.conditions import any_overlap
from knowledge.values.marks import ANY, FORMULA_ERRORS, NOT_APPLICABLE, OTHERWISE, TICKS
from knowledge.values.notation import is_amount
from knowledge.values.scale import intervals_in

_LONG = 10  # From this many rows on, a lone mark is more likely a slip than a sign of rules.
_LONGEST_IN_DOUBT = 100  # rows. Nobody is asked about a longer table that looks like records.
_ROW_IS = {
    RECORDS: "a case that happened, to learn from",
    RULES: "a rule; where several fit, the upper one wins",
    KEY: "a description of one outcome, as in an identification key",
}
_INSTEAD = {
    RECORDS: "If it is a log of cases, give --kind records.",
    RULES: "If it holds rules, of which the upper one wins, give --kind rules.",
    KEY: "If each row describes its outcome, and their order means nothing, give --kind key.",
}


class KindGuess(NamedTuple):
    kind: str
    could_be: str | None = None

    @property
    def doubts(self) -> list[Doubt]:
        if self.could_be is None:
            return []
        ways = {_ROW_IS[kind]: {"kind": kind} for kind in (self.kind, self.could_be)}
        note = f"Read as {describe_kind(self.kind)}. {_INSTEAD[self.could_be]}"
        return [Doubt("What is each row of this table?", ways, note)]


def guess_kind(roles: Roles) -> KindGuess:
    columns, outcome = roles.conditions, roles.outcome
    if not columns:
        return KindGuess(RECORDS)
    stars = sum(int(cells.is_star.sum()) for cells in [*columns, outcome])
    is_left_open = np.all([cells.is_free & ~cells.is_unknown for cells in columns], axis=0)
    has_blank_row = (is_left_open & ~outcome.is_free).any()  # an outcome, and no conditions
    has_names = outcome is roles.names and not (is_outcome_heading(outcome.name) or has_blank_row)
    if roles.otherwise is not None or columns[0].among(OTHERWISE).any():
        return KindGuess(RULES)
    if outcome.are_species or has_names:
        return KindGuess(KEY, RULES if stars > 1 and not outcome.are_species else None)
    if stars == 1 and len(outcome.codes) >= _LONG:
        raise in_doubt(_about_a_lone_star([*columns, outcome]))
    if stars:
        return KindGuess(RULES)

    dashes = sum(int(cells.among(NOT_APPLICABLE).sum()) for cells in columns)
    # Rows that cover under a tenth of the possible answers are a survey with blanks, not rules.
    has_dashes = dashes > (len(outcome.codes) >= _LONG) and _cover(columns) >= 0.1
    words_for_any = (ANY | {"all"}) if any(cells.ranges for cells in columns) else ANY
    has_any = any(cells.among(words_for_any).any() for cells in columns)
    overlapping = [cells for cells in columns if _has_overlap(cells)]
    blanks = np.mean([0 if _are_ticks(cells) else cells.among({""}).mean() for cells in columns])
    signs = sum(map(bool, (has_dashes, has_any, has_blank_row, overlapping)))

    if _rows_have_own_outcomes(roles):
        is_ladder = any(text[0] in "<>≤≥" for cells in overlapping for text in cells.stated)
        if has_dashes or has_any or has_blank_row or is_ladder or blanks > 0.5:
            return KindGuess(RULES, None if has_blank_row else KEY)
        return KindGuess(KEY, RULES if overlapping or dashes or blanks else None)
    if _rows_repeat(columns) and not has_any:
        return KindGuess(RECORDS)
    if signs and (has_any or not any(map(_has_marks_of_a_log, columns))):
        return KindGuess(RULES, RECORDS if signs == 1 else None)
    is_in_doubt = (signs or dashes or blanks >= 0.2) and len(outcome.codes) <= _LONGEST_IN_DOUBT
    return KindGuess(RECORDS, RULES if is_in_doubt else None)


def is_a_log(roles: Roles) -> bool:
    """Whether a table is so plainly records that a link to another does not make it rules."""
    columns = roles.conditions
    if len(roles.outcome.codes) < 2 * _LONG or not columns:
        return False
    return _rows_repeat(columns) or any(map(_has_marks_of_a_log, columns))


def is_like_a_few_rules(roles: Roles) -> bool:
    """Among linked tables, a short one with a range or a blank is rules. A key names species."""
    is_short = len(roles.outcome.codes) < 2 * _LONG and not roles.outcome.are_species
    return is_short and any(cells.ranges or cells.is_free.any() for cells in roles.conditions)


def _about_a_lone_star(columns: list[WrittenCells]) -> Doubt:
    [cells] = [each for each in columns if each.is_star.any()]
    cell = cells.cell_at(int(cells.is_star.argmax()))
    return Doubt(
        f"{cell} is the only star in the table. What is each row?",
        {_ROW_IS[kind]: {"kind": kind} for kind in (RECORDS, RULES)},
        f"{cell} is the only star in the table. If it is a slip, correct it, or give --kind "
        "records to take it for a missing value. If the rows are rules, give --kind rules.",
    )


def _has_overlap(cells: WrittenCells) -> bool:
    """Whether one answer could meet two of a column's different cells."""
    if cells.ranges:
        return any_overlap(intervals_in(cells.stated).values())
    named = folded(cells.stated)
    for text in named:
        parts = text.removeprefix("not ").split(" or ")
        is_pair = text.startswith("not ") and len(named) == 2
        if parts != [text] and named.intersection(parts) and not is_pair:
            return True
    return False


def _are_ticks(cells: WrittenCells) -> bool:
    return len(cells.stated) == 1 and fold(cells.stated[0]) in TICKS


def _has_marks_of_a_log(cells: WrittenCells) -> bool:
    """Whether it has measurements or failed formulas. Rules have comparisons instead."""
    figures, filled = sum(map(is_amount, cells.stated[:50])), np.count_nonzero(~cells.is_free)
    are_measured = figures > max(5, cells.ranges * 5) or figures == filled > 3
    return bool(are_measured or cells.among(FORMULA_ERRORS).any())


def _rows_repeat(columns: list[WrittenCells]) -> bool:
    """An author repeats a row only by mistake, and one such slip does not count."""
    keys = row_keys(np.stack([cells.codes for cells in columns]))
    return len(keys) - len(distinct(keys)) - 1 > 0.05 * len(keys)


def _cover(columns: list[WrittenCells]) -> float:
    """Return the share of all possible cases that the rows would cover. A log covers few."""
    shares = np.ones(len(columns[0].codes))
    for cells in columns:
        shares *= np.where(cells.is_free, 1, 1 / max(len(cells.stated), 2))
    return float(np.sort(shares)[len(shares) // 2]) * len(shares)


def _rows_have_own_outcomes(roles: Roles) -> bool:
    """Whether half of the rows have an outcome to themselves. A log that lists ticks is no key."""
    rows = np.bincount(roles.outcome.codes[~roles.outcome.among({"", "?"})])
    rows = rows[rows > 0]
    if len(rows) < 2 or np.count_nonzero(rows == 1) < rows.sum() / 2:
        return False
    return rows.max() == 1 or not any(find_ticks(cells.stated) for cells in roles.conditions)
