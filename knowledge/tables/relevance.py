"""Spots the columns that have the highest gain and no meaning: serials, names, dates, free text."""

import re

import numpy as np

from knowledge.arrays import Floats, Ints, distinct
from knowledge.errors import InputError
from knowledge.reading.grid import OUTCOME
from knowledge.tables.dependence import differ_by_quarter, overruled, sorts_outcomes
from knowledge.tables.roles import looks_like_an_outcome
from knowledge.tables.values import Values
from knowledge.text import fold, listing
from knowledge.values.dates import is_date, may_be_date
from knowledge.values.notation import bounds_in

_EMPTY = "empty"
_DATES = "dates"
_SERIALS = "serial numbers"
NAMES = "names or codes"
_PROSE = "free text"

# A header can say outright that its column only tells the rows apart, or remarks on them.
_IDENTIFIER = re.compile(r"(.*[\W_])?(id|no|nr|number|name)\.?|.*[#号名]")
_REMARK_NAME = re.compile(r"(note|comment|remark)s?")
# This decides nothing. It only prompts a word about --weight.
_COUNT_NAME = re.compile(r"count|counts|count\(.*\)|cnt|n|freq|frequency|cases")


def left_out(
    columns: list[Values], wanted: set[str], weights: Floats | None, outcomes: Ints
) -> dict[str, str]:
    """Return the columns to leave out, with the reason. `outcomes` has a code for each case."""
    reasons = {values.name: _reason(values, weights) for values in columns}
    plain = [values for values in columns if not reasons[values.name]]
    for values in plain:
        reasons[values.name] = _reason_beside(values, plain, outcomes)
    out = {
        name: reason
        for name, reason in reasons.items()
        if reason and (name not in wanted or reason == _EMPTY)
    }
    usable = [name for name, reason in out.items() if reason != _EMPTY]
    if kept := [values for values in columns if values.name not in out]:
        # In a key, a code that is different in every row may be all that tells the rows apart.
        codes = [name for name in usable if out[name] in (_SERIALS, NAMES, _PROSE)]
        codes = [name for name in codes if not _is_identifier(name)]
        if codes and _is_key(outcomes) and overruled(kept, outcomes):
            del out[codes[0]]
        return out
    only = usable if len(usable) == 1 else [name for name in usable if out[name] != _SERIALS]
    if len(only) == 1:
        return {name: reason for name, reason in out.items() if name not in only}
    holds = listing([f"{name} ({reason})" for name, reason in out.items()], most=4)
    remedy = f" Left out: {holds}. --keep names the columns to use." if usable else ""
    raise InputError(f"There is no column to ask about.{remedy}")


def refuse_unlikely_outcome(values: Values) -> None:
    """The last column is only a guess at the outcome, so stop where it looks like anything else."""
    numbers = values.distinct_numbers
    most_categories = 5 if (numbers % 1).any() else 20
    if values.declared.role == OUTCOME and values.declared.kind != "number":
        return
    reason = _reason(values, None)
    is_all_different = values.tallies[values.is_filled].max(initial=0) == 1
    if looks_like_counts(values):
        holds = f"counts (--weight {values.name} uses them)"
    elif _REMARK_NAME.fullmatch(fold(values.name)) and (reason or is_all_different):
        holds = "remarks"
    elif reason in (_DATES, _SERIALS):
        holds = reason
    elif _is_run(values):
        holds = _SERIALS
    elif len(numbers) > max(most_categories, 2 * int(values.is_word.sum())):
        holds = "measurements"
    else:
        return  # Text that is different in every row is what an identification key concludes.
    raise InputError(
        f"The last column, {values.name}, seems to hold {holds}, and an outcome is a category. "
        f"Name the outcome with --target, even if it is this one.{_offer(values)}"
    )


def target_option(name: str) -> str:
    return f"--target {name}" if re.fullmatch(r"[\w.-]+", name) else f'--target "{name}"'


def _offer(refused: Values) -> str:
    """Name the likeliest outcome: one that is called so, or else the last that is a category."""
    sheet = refused.sheet
    others = [name for name in reversed(sheet.outcomes) if name != refused.name]
    categories = (
        name
        for name in others
        if 1 < len(distinct(sheet.columns[sheet.index[name]].codes[sheet.is_case])) <= 20
    )
    name = next(filter(looks_like_an_outcome, others), None) or next(categories, None)
    return f" Did you mean {target_option(name)}?" if name else ""


def looks_like_counts(values: Values) -> bool:
    if not _COUNT_NAME.fullmatch(fold(values.name)) or values.is_word.any():
        return False
    return len(values.distinct_numbers) > 1 and not (values.distinct_numbers % 1).any()


def _reason(values: Values, weights: Floats | None) -> str | None:
    """Judge a column by its own cells."""
    is_value = values.is_filled
    if not is_value.any():
        return _EMPTY
    if values.declared.role not in (None, OUTCOME):
        return values.declared.role
    tallies = values.tallies.astype(np.float64)
    if weights is not None:
        tallies = np.bincount(values.codes, np.maximum(weights, 1), len(tallies)).astype(np.float64)
    different, cases = int(is_value.sum()), float(tallies[is_value].sum())
    sample = list(values.chosen(is_value, 100))
    # A few times of day are shifts, and a few like 2.1.10 are versions.
    test = may_be_date if different > min(12, cases / 2) else is_date
    if not values.declared.unit and sum(map(test, sample)) >= 0.8 * len(sample):
        return _DATES
    if values.tallies[values.is_word].sum() <= max(0.1 * values.tallies[is_value].sum(), 1):
        return _about_numbers(values, cases)
    if different <= 10_000:
        different = len(set(map(fold, values.chosen(is_value))))
    return _about_words(values.name, sample, different, cases)


def _about_words(name: str, sample: list[str], different: int, cases: float) -> str | None:
    share, is_many = different / cases, different > 20
    is_numbered = len({re.sub(r"\d+", "", text) for text in sample}) == 1  # D1, D2, D3
    is_named_so = _is_identifier(name) or _REMARK_NAME.fullmatch(fold(name))
    if (
        (share >= 0.9 and different >= (4 if is_numbered else 7))
        or (share > 0.5 and is_many)
        or (share > (0.2 if is_many else 0.8) and is_named_so)
        or (share > 0.2 and different > 10 and _mean_words(sample) >= 6)
    ):
        return _PROSE if _mean_words(sample) >= 4 else NAMES
    return None


def _about_numbers(values: Values, cases: float) -> str | None:
    numbers = values.distinct_numbers
    if len(numbers) < 3:
        return None
    if numbers[0] > 20_000 and "date" in re.split(r"[\W_]", fold(values.name)):
        return _DATES  # as spreadsheets and clocks count them
    if not _are_whole(values):
        return None
    share = len(numbers) / cases
    is_unnamed = values.sheet.has_header and not values.sheet.headings[0].strip()
    if share > 0.8 and (_is_identifier(values.name) or (is_unnamed and _comes_first(values))):
        return _SERIALS
    # One patient's id can come back with each visit.
    if share > 0.2 and len(numbers) > 20 and _last_word(values.name) == "id":
        return _SERIALS
    is_long = cases >= 10 and numbers[0] >= max(1e8, numbers[-1] / 10)  # accounts, phones
    return _SERIALS if share == 1 and is_long else None


def _reason_beside(values: Values, columns: list[Values], outcomes: Ints) -> str | None:
    """Judge a column that is different in every row, by whether the outcomes have need of it."""
    if values.tallies[values.is_filled].max() > 1:
        return None

    if _is_run(values) or _look_issued(values):
        others = [each for each in columns if each is not values]
        return None if _is_measurement(values, others, outcomes) else _SERIALS
    texts = list(values.chosen(values.is_word, 100))
    if len(texts) < 2 or _is_key(outcomes) or any(map(bounds_in, texts)):
        return None
    is_prose = _mean_words(texts) >= 5
    are_proper = len(texts) == len(outcomes) > 3 and not any(map(str.islower, texts))
    if not (is_prose or (are_proper and _comes_first(values))):
        return None
    if overruled([each for each in columns if each is not values], outcomes):
        return None
    return _PROSE if is_prose else NAMES


def _is_measurement(values: Values, others: list[Values], outcomes: Ints) -> bool:
    """Whether the outcomes depend on a column of numbers that could also be serials."""
    if _is_key(outcomes):
        return False  # Any column tells a key's outcomes apart.
    numbers, is_run = values.numbers[values.codes], _is_run(values)
    if not any(sorts_outcomes(numbers, columns, outcomes) for columns in ([], others)):
        return not is_run and differ_by_quarter(numbers, outcomes)
    # A table that is sorted by its outcome follows its serials too, but can do without them.
    if is_run and _counts_up(values):
        return overruled(others, outcomes) > overruled([], outcomes) / 2
    return True


def _is_run(values: Values) -> bool:
    """Whether a column numbers the rows, with few numbers skipped."""
    numbers = values.distinct_numbers
    cases = values.tallies[values.is_filled].sum()
    if len(numbers) < max(5, cases) or not _are_whole(values):
        return False
    is_dense = numbers[-1] - numbers[0] < 1.25 * len(numbers)
    starts_like_one = numbers[0] <= 1 or numbers[0] >= 100 or len(numbers) >= 50
    return bool(is_dense and starts_like_one and (_comes_first(values) or _counts_up(values)))


def _look_issued(values: Values) -> bool:
    """Whether numbers are like tickets: in every row, not rounded, and long, many or in order."""
    numbers = values.distinct_numbers
    if len(numbers) < max(5, len(values.codes)) or not _are_whole(values):
        return False
    if (numbers % 5 == 0).all():
        return False
    lengths = set(map(len, values.chosen(values.is_filled, 1000)))
    digits = lengths.pop() if len(lengths) == 1 else 0
    if not _comes_first(values):
        return digits >= (4 if _counts_up(values) else 7)
    return digits >= 4 or len(numbers) >= 30 or (numbers[0] >= 100 and _counts_up(values))


def _is_key(outcomes: Ints) -> bool:
    """Whether most outcomes have one row."""
    return bool((np.bincount(outcomes) == 1).mean() > 0.5)


def _are_whole(values: Values) -> bool:
    """Whether a column has bare whole numbers. One with a unit is a measurement."""
    numbers = values.distinct_numbers
    return bool(numbers[0] >= 0 and not (numbers % 1).any() and not values.unit)


def _counts_up(values: Values) -> bool:
    return bool((np.diff(values.numbers[values.codes]) > 0).all())


def _comes_first(values: Values) -> bool:
    return values.name == values.sheet.names[0]


def _mean_words(texts: list[str]) -> float:
    return sum(text.count(" ") + 1 for text in texts) / len(texts)


def _is_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(_spaced(name)))


def _last_word(name: str) -> str:
    return re.split(r"[\W_]", _spaced(name))[-1]


def _spaced(name: str) -> str:
    """Fold a name, and part its words where it is written as patientId."""
    return fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
