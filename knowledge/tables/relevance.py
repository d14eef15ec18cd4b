"""Spots the columns that have the highest gain and no meaning: serials, names, dates, free text."""

import re

import numpy as np

from knowledge.arrays import Floats, Ints
from knowledge.cores import on_all_cores
from knowledge.errors import InputError, in_doubt
from knowledge.reading.columns import OUTCOME
from knowledge.tables.column import ColumnCells
from knowledge.tables.dependence import counts_up, depends_on, fewest_errors, is_dense
from knowledge.tables.roles import (
    DATES,
    WrittenCells,
    is_outcome_heading,
    outcome_doubt,
    target_option,
)
from knowledge.text import fold, listing
from knowledge.values.dates import is_date, may_be_date
from knowledge.values.notation import differ_only_in_digits

_EMPTY, _SERIALS, _NAMES, _PROSE = "empty", "serial numbers", "names or codes", "free text"
_IDENTIFIER = re.compile(r"(.*[\W_])?(id|no|nr|number|name|notes?|comments?)\.?|.*[#号名]")
_COUNTS = re.compile(r"counts?|count\(.*\)|cnt|freq|frequency|cases")


def left_out(
    columns: list[ColumnCells], wanted: set[str], weights: Floats | None, outcomes: Ints
) -> dict[str, str]:
    """Return the columns to leave out, with the reason. `outcomes` has a code for each case."""
    found = on_all_cores(lambda cells: _reason(cells, weights), columns, len(outcomes))
    reasons = {cells.name: reason for cells, reason in zip(columns, found, strict=True)}
    plain = [cells for cells in columns if not reasons[cells.name]]
    for cells in columns:
        may_be_measured = reasons[cells.name] == _SERIALS and not _is_an_index(cells)
        if may_be_measured and depends_on(cells, plain, outcomes):
            reasons[cells.name] = None
        elif cells in plain and _are_a_few_names(cells):
            others = [each for each in plain if each is not cells]
            reasons[cells.name] = None if fewest_errors(others, outcomes) else _NAMES
    out = {n: why for n, why in reasons.items() if why and (n not in wanted or why == _EMPTY)}
    if len(out) < len(columns):
        return out
    usable = [name for name, reason in out.items() if reason != _EMPTY]
    only = usable if len(usable) == 1 else [name for name in usable if out[name] != _SERIALS]
    if len(only) == 1:  # A table's only attribute is asked, whatever it holds.
        return {name: reason for name, reason in out.items() if name not in only}
    holds = listing([f"{name} ({reason})" for name, reason in out.items()], most=4)
    remedy = f" Left out: {holds}. --keep names the columns to use." if usable else ""
    raise InputError(f"There is no column to ask about.{remedy}")


def refuse_unlikely_outcome(cells: ColumnCells) -> None:
    """The last column is only a guess at the outcome, so stop where it looks like anything else."""
    numbers, reason = cells.distinct_numbers, _reason(cells, None)
    most_categories = 5 if (numbers % 1).any() else 20
    if cells.declared.role == OUTCOME and cells.declared.kind != "number":
        return
    if looks_like_counts(cells):
        holds = f"counts (--weight {cells.name} uses them)"
    elif re.fullmatch(r"(note|comment|remark)s?", cells.heading) and reason:
        holds = "remarks"
    elif reason in (DATES, _SERIALS):
        holds = reason
    elif len(numbers) > max(most_categories, 2 * int(cells.is_word.sum())):
        holds = "measurements"
    else:
        return  # Text that is different in every row is what an identification key concludes.
    raise which_outcome(cells, f"seems to hold {holds}, and an outcome is a category")


def which_outcome(cells: ColumnCells, problem: str) -> InputError:
    """Return the question to ask where the last column will not do."""
    names = [name for name in cells.sheet.outcomes[-100:] if name != cells.name]
    *others, last = (WrittenCells(cells.sheet, n, cells.options) for n in [*names, cells.name])
    likely = [each for each in others if is_outcome_heading(each.name)]
    likely += [each for each in others[:2] if each.are_names]
    likely += [each for each in reversed(others) if 1 < len(each.stated) <= 20]
    offer = f" Did you mean {target_option(likely[0].name)}?" if likely else ""
    offered = [*[*dict.fromkeys(likely)][:5], last]
    remedy = f"Name the outcome with --target, even if it is this one.{offer}"
    return in_doubt(outcome_doubt(offered, f"The last column, {cells.name}, {problem}. {remedy}"))


def looks_like_counts(cells: ColumnCells) -> bool:
    """Whether it may be meant for --weight. That is only suggested, and never assumed."""
    if not _COUNTS.fullmatch(cells.heading) or cells.is_word.any():
        return False
    return len(cells.distinct_numbers) > 1 and not (cells.distinct_numbers % 1).any()


def _reason(cells: ColumnCells, weights: Floats | None) -> str | None:
    """Judge a column by its own cells."""
    is_filled = cells.is_filled
    if not is_filled.any():
        return _EMPTY
    if cells.declared.role not in (None, OUTCOME):
        return cells.declared.role
    tallies = cells.tallies
    if weights is not None:
        tallies = np.bincount(cells.codes, np.maximum(weights, 1), len(tallies))
    different, cases = int(is_filled.sum()), float(tallies[is_filled].sum())
    sample = list(cells.chosen(is_filled, 100))
    # A few times of day are shifts, and a few like 2.1.10 are versions.
    test = may_be_date if different > min(12, cases / 2) else is_date
    if not cells.declared.unit and sum(map(test, sample)) >= 0.8 * len(sample):
        return DATES
    if cells.count(cells.is_word) <= max(0.1 * cells.count(is_filled), 1):
        if "date" in re.split(r"[\W_]", cells.heading) and (cells.distinct_numbers > 20_000).all():
            return DATES  # A spreadsheet counts the days since 1900.
        return _SERIALS if _may_be_serials(cells, cases) else None
    if different <= 10_000:
        different = len(set(map(fold, cells.chosen(is_filled))))
    words = sum(text.count(" ") + 1 for text in sample) / len(sample)
    fewest = 2 if _is_identifier(cells.name) else 4 if differ_only_in_digits(sample) else 7
    is_each_own = different >= max(0.9 * cases, fewest)
    # Up to twenty values can still be offered as a menu, however few cases each has.
    is_many = different > max(20, cases / (5 if words >= 6 or fewest == 2 else 2))
    return (_PROSE if words >= 4 else _NAMES) if is_each_own or is_many else None


def _may_be_serials(cells: ColumnCells, cases: float) -> bool:
    """They are bare whole numbers that seldom repeat, and that look issued, not measured."""
    numbers = cells.distinct_numbers
    if len(numbers) < 3 or numbers[0] < 0 or (numbers != numbers.round()).any() or cells.unit:
        return False
    if _is_identifier(cells.name) or _is_an_index(cells):  # A patient's id may repeat.
        return len(numbers) > cases * (0.2 if len(numbers) > 20 else 0.8)
    if len(numbers) < max(5, 0.9 * cases) or (numbers % 5 == 0).all():
        return False
    digits, rises = len(f"{numbers[0]:.0f}"), counts_up(cells)
    is_long, is_a_run = digits >= 4, is_dense(cells) and digits != 2  # Ages may be dense too.
    if cells.is_first:
        return is_a_run or is_long or len(numbers) >= 30 or (digits == 3 and rises)
    return digits >= 7 or (rises and (is_a_run or is_long))


def _are_a_few_names(cells: ColumnCells) -> bool:
    texts = list(cells.chosen(cells.is_word, 10))
    are_capitalised = all(text[0].isupper() for text in texts)
    return cells.is_first and len(texts) == len(cells.codes) > 3 and are_capitalised


def _is_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))))


def _is_an_index(cells: ColumnCells) -> bool:
    """Programs write a frame's index as a first column with no heading."""
    return cells.is_first and not cells.sheet.headings[0].strip()
