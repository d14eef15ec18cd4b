"""Spots the columns that have the highest gain and no meaning: serials, names, dates, free text."""

import re

import numpy as np

from knowledge.arrays import Floats, Ints
from knowledge.errors import Doubt, InputError, in_doubt
from knowledge.reading.columns import OUTCOME
from knowledge.tables.column import Values
from knowledge.tables.dependence import depends_on, overruled
from knowledge.tables.roles import DATES, Cells, is_outcome_heading, target_option
from knowledge.text import fold, listing
from knowledge.values.dates import is_date, may_be_date

_EMPTY, _SERIALS, _NAMES, _PROSE = "empty", "serial numbers", "names or codes", "free text"
_IDENTIFIER = re.compile(r"(.*[\W_])?(id|no|nr|number|name|notes?|comments?)\.?|.*[#号名]")
_COUNTS = re.compile(r"counts?|count\(.*\)|cnt|freq|frequency|cases")


def left_out(
    columns: list[Values], wanted: set[str], weights: Floats | None, outcomes: Ints
) -> dict[str, str]:
    """Return the columns to leave out, with the reason. `outcomes` has a code for each case."""
    reasons = {values.name: _reason(values, weights) for values in columns}
    plain = [values for values in columns if not reasons[values.name]]
    for values in columns:
        if (
            reasons[values.name] == _SERIALS
            and not _is_an_index(values)
            and depends_on(values, plain, outcomes)
        ):
            reasons[values.name] = None
        elif values in plain and _are_a_few_names(values):
            others = [each for each in plain if each is not values]
            reasons[values.name] = None if overruled(others, outcomes) else _NAMES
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


def refuse_unlikely_outcome(values: Values) -> None:
    """The last column is only a guess at the outcome, so stop where it looks like anything else."""
    numbers, reason = values.distinct_numbers, _reason(values, None)
    most_categories = 5 if (numbers % 1).any() else 20
    if values.declared.role == OUTCOME and values.declared.kind != "number":
        return
    if looks_like_counts(values):
        holds = f"counts (--weight {values.name} uses them)"
    elif re.fullmatch(r"(note|comment|remark)s?", fold(values.name)) and reason:
        holds = "remarks"
    elif reason in (DATES, _SERIALS):
        holds = reason
    elif len(numbers) > max(most_categories, 2 * int(values.is_word.sum())):
        holds = "measurements"
    else:
        return  # Text that is different in every row is what an identification key concludes.
    raise which_outcome(values, f"seems to hold {holds}, and an outcome is a category")


def which_outcome(values: Values, problem: str) -> InputError:
    """Return the question to ask where the last column will not do."""
    sheet = values.sheet
    others = [
        Cells(sheet, name, values.options) for name in sheet.outcomes[-100:] if name != values.name
    ]
    likely = [cells for cells in others if is_outcome_heading(cells.name)]
    likely += [cells for cells in others[:2] if cells.are_names]
    likely += [cells for cells in reversed(others) if 1 < len(cells.texts) <= 20]
    offer = f" Did you mean {target_option(likely[0].name)}?" if likely else ""
    offered = [*[*dict.fromkeys(likely)][:5], Cells(sheet, values.name, values.options)]
    return in_doubt(
        Doubt(
            "What should I conclude?",
            {cells.described(): {"target": cells.name} for cells in offered},
            f"The last column, {values.name}, {problem}. "
            f"Name the outcome with --target, even if it is this one.{offer}",
        )
    )


def looks_like_counts(values: Values) -> bool:
    """This decides nothing. It only prompts a word about --weight."""
    if not _COUNTS.fullmatch(fold(values.name)) or values.is_word.any():
        return False
    return len(values.distinct_numbers) > 1 and not (values.distinct_numbers % 1).any()


def _reason(values: Values, weights: Floats | None) -> str | None:
    """Judge a column by its own cells."""
    is_filled = values.is_filled
    if not is_filled.any():
        return _EMPTY
    if values.declared.role not in (None, OUTCOME):
        return values.declared.role
    tallies = values.tallies
    if weights is not None:
        tallies = np.bincount(values.codes, np.maximum(weights, 1), len(tallies))
    different, cases = int(is_filled.sum()), float(tallies[is_filled].sum())
    sample = list(values.chosen(is_filled, 100))
    # A few times of day are shifts, and a few like 2.1.10 are versions.
    test = may_be_date if different > min(12, cases / 2) else is_date
    if not values.declared.unit and sum(map(test, sample)) >= 0.8 * len(sample):
        return DATES
    if values.tallies[values.is_word].sum() <= max(0.1 * values.tallies[is_filled].sum(), 1):
        if (
            "date" in re.split(r"[\W_]", fold(values.name))
            and (values.distinct_numbers > 20_000).all()
        ):
            return DATES  # as spreadsheets and clocks count them
        return _SERIALS if _may_be_serials(values, cases) else None
    if different <= 10_000:
        different = len(set(map(fold, values.chosen(is_filled))))
    words = sum(text.count(" ") + 1 for text in sample) / len(sample)
    is_numbered = len({re.sub(r"\d+", "", text) for text in sample}) == 1  # D1, D2, D3
    fewest = 2 if _is_identifier(values.name) else 4 if is_numbered else 7
    is_each_own = different >= max(0.9 * cases, fewest)
    is_many = different > max(20, cases / (5 if words >= 6 or fewest == 2 else 2))
    return (_PROSE if words >= 4 else _NAMES) if is_each_own or is_many else None


def _may_be_serials(values: Values, cases: float) -> bool:
    """They are bare whole numbers that seldom repeat, and that look issued, not measured."""
    numbers = values.distinct_numbers
    if len(numbers) < 3 or numbers[0] < 0 or (numbers % 1).any() or values.unit:
        return False
    if _is_identifier(values.name) or _is_an_index(values):  # It may come back with each visit.
        return len(numbers) > cases * (0.2 if len(numbers) > 20 else 0.8)
    if len(numbers) < max(5, 0.9 * cases) or (numbers % 5 == 0).all():
        return False
    is_first, digits = values.name == values.sheet.names[0], len(f"{numbers[0]:.0f}")
    is_dense = numbers[-1] - numbers[0] < 1.25 * len(numbers) and digits != 2
    counts_up = np.mean(np.diff(values.numbers[values.codes]) > 0) > 0.9
    if is_first:
        return bool(is_dense or digits >= 4 or len(numbers) >= 30 or (digits == 3 and counts_up))
    return bool(digits >= 7 or (counts_up and (is_dense or digits >= 4)))


def _are_a_few_names(values: Values) -> bool:
    texts = list(values.chosen(values.is_word, 10))
    is_first = values.name == values.sheet.names[0]
    return is_first and len(texts) == len(values.codes) > 3 and all(t[0].isupper() for t in texts)


def _is_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))))


def _is_an_index(values: Values) -> bool:
    """Programs write a frame's index as a first column with no heading."""
    return values.name == values.sheet.names[0] and not values.sheet.headings[0].strip()
