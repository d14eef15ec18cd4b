"""Tells the conditions of a hand-written table from its outcomes, and from its rows' labels."""

import re
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knowledge.arrays import Flags
from knowledge.options import Options
from knowledge.reading.layout import Sheet
from knowledge.text import fold
from knowledge.values.dates import is_date
from knowledge.values.marks import ANY, DASHES, NO, NOT_APPLICABLE, OTHERWISE, STARS, UNKNOWN, YES
from knowledge.values.notation import bounds_in, is_amount

_AMOUNTS = frozenset({"none", "no", "one", "few", "some", "several", "most", "part", "partial"})

# These are values too, so they are the last resort only where a table ends with them.
_LAST_RESORT = re.compile(
    r"default|(all|any|every)(thing)? (else|other\w*( \w+)?)|(if )?none of (the above|these)"
)
_LABEL_NAME = re.compile(
    r"(rule|row|step|case|line)s?([ _]?(#|no\.?|number|id|name))?|#|no\.?|nr\.?|id|ref|ticket"
    r"|number|priority|order|name|description|scenario|column1"
)
_REMARK_NAME = re.compile(
    r"(note|comment|remark|reason|reference|explanation|annotation)s?|bemerkung"
)
_ACTION_NAME = re.compile(r"(\w+ )?(action|advice|outcome|decision|conclusion|recommendation)|then")
_OUTCOME_NAME = re.compile(
    rf"{_ACTION_NAME.pattern}|class|label|target|result|diagnosis|verdict|treatment|fix|solution"
)
_TAXON_NAME = re.compile(r"species|taxon|taxa|genus|(scientific|latin|common|english|species) name")
_BINOMIAL = re.compile(r"[A-Z](?:[a-z]+|\.) [a-z-]{3,}(?: .*)?")


class Roles(NamedTuple):
    conditions: list[str]
    outcomes: list[str]  # the conclusion's column, and then its details
    labels: dict[str, str]  # the columns that only name or date the rows, with the reason
    names_each_row: bool  # The conclusion is evidently the name of a kind of thing.


class Cells:
    """One column's cells in the rows that are cases, looked at before anything is parsed."""

    def __init__(self, sheet: Sheet, name: str, options: Options) -> None:
        self.name, self._options = name, options
        self.column = sheet.columns[sheet.index[name]].take(sheet.is_case)
        self.codes = self.column.codes
        self._keys = [text.strip().lower() for text in self.column.texts]
        self._missing = frozenset(map(fold, options.missing or ()))
        self._literal = set(map(fold, options.literal or ()))
        if any(key.startswith("+") for key in self._keys):  # A test may be + or -.
            self._literal |= DASHES

    def among(self, marks: frozenset[str]) -> Flags:
        """Flag the rows that have one of some marks."""
        marks -= self._literal
        if marks.isdisjoint(self._keys):
            return np.zeros(len(self.codes), bool)
        return np.array([key in marks for key in self._keys], bool)[self.codes]

    @cached_property
    def is_star(self) -> Flags:
        return self.among(STARS | set(map(fold, self._options.wildcard or ())))

    @cached_property
    def is_marked(self) -> Flags:
        """The cells that say, in one way or another, that the value does not matter."""
        return self.is_star | self.among(ANY | NOT_APPLICABLE | OTHERWISE)

    @cached_property
    def says_all(self) -> Flags:
        """The cells where "all" sets no condition, as it does unless its column tells how many."""
        return self.among(frozenset({"all"})) & ~self.among(_AMOUNTS).any()

    @cached_property
    def is_free(self) -> Flags:
        """The cells that set no condition."""
        return self.is_marked | self.among(self._missing | {"", "?"})

    @property
    def is_unknown(self) -> Flags:
        return self.among(UNKNOWN | self._missing)

    @cached_property
    def texts(self) -> list[str]:
        """The different texts of the other cells."""
        codes = np.flatnonzero(np.bincount(self.codes[~self.is_free])).tolist()
        return [self.column.texts[code].strip() for code in codes]

    @property
    def is_all_different(self) -> bool:
        return len(self.texts) == len(self.codes)

    @cached_property
    def has_notation(self) -> bool:
        return any(map(is_notation, self.texts[:200]))


def is_notation(text: str) -> bool:
    """Whether a cell is plainly more than one value, whatever the rest of its column holds."""
    is_range = bool(bounds_in(text)) and not is_amount(text)
    return is_range or bool(re.fullmatch(r"[^\W\d]{3,}(?:(?:/|; ?| or )[^\W\d]{3,})+", text))


def looks_like_an_outcome(name: str) -> bool:
    return bool(_OUTCOME_NAME.fullmatch(fold(name)) or _TAXON_NAME.fullmatch(fold(name)))


def named_targets(sheet: Sheet, options: Options) -> list[str]:
    """Return the columns that --target names. A name may itself hold a comma."""
    if not options.target:
        return []
    names = [options.target] if sheet.vocabulary.get(options.target) else options.target.split(",")
    return [*dict.fromkeys(sheet.vocabulary.find(name, "column") for name in names)]


def last_resort(columns: list[Cells]) -> int | None:
    """Return the position of a row that says "otherwise", or the like, and sets no condition."""
    for index, cells in enumerate(columns[:3]):
        rows = np.flatnonzero(cells.among(OTHERWISE)).tolist()
        for row in rows:
            filled = [each for each in columns[index + 1 :] if not each.is_free[row]]
            before = {each.name for each in columns[:index] if not each.is_free[row]}
            if not filled or before - _labels(columns[:-1]).keys():
                continue
            first = filled[0]  # An outcome, or else a condition, as in "otherwise, yes, see GP".
            is_like_outcomes = (
                len(rows) == 1 and not first.is_free.any() and not _holds_answers(first)
            )
            if first is columns[-1] or looks_like_an_outcome(first.name) or is_like_outcomes:
                return row
        is_last = _LAST_RESORT.fullmatch(fold(cells.column.cell(-1)))
        if is_last and columns[index + 2 :] and columns[index + 1].is_free[-1]:
            return len(cells.codes) - 1
    return None


def find_roles(columns: list[Cells], targets: list[str], kept: set[str]) -> Roles:
    """`targets` and `kept` are the columns that the user named as outcomes and as conditions."""
    by_name = {cells.name: cells for cells in columns}
    labels = _labels([cells for cells in columns[:-1] if cells.name not in {*kept, *targets}])
    rest = [cells for cells in columns if cells.name not in labels]
    if len(rest) < 2:
        labels, rest = {}, columns
    remarks = [
        c.name for c in rest[1:] if _REMARK_NAME.fullmatch(fold(c.name)) and c.name not in kept
    ]
    if len(rest) - len(remarks) < 2 or targets[:1] == remarks[:1]:
        remarks = remarks[1:]
    rest = [cells for cells in rest if cells.name not in remarks]

    found = _after_the_conditions(rest)
    if targets:
        outcomes = [*targets, *(found if targets[0] in found else [])]
    elif _first_names_the_rows(rest):
        outcomes = [rest[0].name]
    else:
        outcomes = found
    is_taxon = _is_taxon(by_name[outcomes[0]])
    if is_taxon:  # Its other names are no help in telling what it is.
        outcomes += [cells.name for cells in rest if _is_taxon(cells)]
    outcomes = [
        n for n in dict.fromkeys([*outcomes, *remarks]) if n not in kept or n == outcomes[0]
    ]
    conditions = [name for name in by_name if name not in outcomes and name not in labels]
    return Roles(conditions, outcomes, labels, is_taxon or outcomes[0] == rest[0].name)


def _labels(columns: list[Cells]) -> dict[str, str]:
    """Return the columns that number, name or date the rows."""
    labels: dict[str, str] = {}
    for position, cells in enumerate(columns):
        sample = cells.texts[:20]
        if sample and all(map(is_date, sample)) and not cells.is_marked.any():
            labels[cells.name] = "dates"
        elif position == len(labels) and _is_label(cells, columns[position + 1 :]):
            labels[cells.name] = "the rows' labels"
    return labels


def _is_label(cells: Cells, later: list[Cells]) -> bool:
    is_before_otherwise = any((each.among(OTHERWISE) & ~cells.is_free).any() for each in later[:1])
    is_distinct = len(cells.texts) == int((~cells.is_free).sum()) >= len(cells.codes) - 1
    is_called_so = _LABEL_NAME.fullmatch(fold(cells.name)) and not cells.is_star.any()
    is_numbered = all(re.fullmatch(r"\d+|(?:R|[Rr]ule) ?\d+", text) for text in cells.texts)
    if fold(cells.name) in ("column1", "number", "priority", "order") and not is_numbered:
        return False
    return bool(later and is_distinct and (is_called_so or (is_before_otherwise and is_numbered)))


def _after_the_conditions(columns: list[Cells]) -> list[str]:
    """Return the outcome columns: those that the last resort fills, or else the last column."""
    names = [cells.name for cells in columns]
    row = last_resort(columns)
    is_said = row is not None
    if row is None and (blank_starts := np.flatnonzero(_start_blank(columns))).size == 1:
        row = int(blank_starts[0])
    if row is not None:
        filled = [i for i, cells in enumerate(columns) if not cells.is_free[row]]
        filled = [
            i for i in filled if not _LAST_RESORT.fullmatch(fold(columns[i].column.cell(row)))
        ]
        if filled and filled[0] and (is_said or _could_conclude(columns[filled[0]])):
            return names[filled[0] :]
    if columns[-1].is_marked.any() and not columns[0].is_free.any():  # The outcome comes first.
        return names[:1]
    if not looks_like_an_outcome(names[-1]):
        for index, cells in enumerate(columns[1:], 1):
            if _ACTION_NAME.fullmatch(fold(cells.name)) and not cells.is_free.any():
                return names[index:]
    return names[-1:]


def _start_blank(columns: list[Cells]) -> Flags:
    """Flag the rows that are free in every column before the first that is filled throughout."""
    flags = np.ones(len(columns[0].codes), bool)
    for index, cells in enumerate(columns):
        if not cells.is_free.any():
            return flags & (index > 0)
        flags &= cells.is_free
    return flags & False


def _could_conclude(cells: Cells) -> bool:
    """A last condition can look like an outcome, if the last row happens to test only that."""
    if looks_like_an_outcome(cells.name):
        return True
    are_phrases = sum(" " in text for text in cells.texts) > len(cells.texts) / 2
    return are_phrases and not _holds_answers(cells)


def _holds_answers(cells: Cells) -> bool:
    return cells.has_notation or all(fold(text) in YES + NO for text in cells.texts)


def _first_names_the_rows(columns: list[Cells]) -> bool:
    first, last = columns[0], columns[-1]
    if not first.is_all_different or first.has_notation or looks_like_an_outcome(last.name):
        return False
    if _is_taxon(first):
        return not _is_taxon(last)
    if any(map(bounds_in, first.texts[:20])):
        return False
    ranges = [text for text in last.texts[:200] if is_notation(text) and bounds_in(text)]
    if len(columns) > 2 and len(ranges) > len(last.texts) / 2:
        return True  # Ranges describe, and conclude nothing.
    if last.is_all_different:
        return False
    # A log has no ranges that overlap, and its outcome is not "red/brown".
    has_states = any(
        "/" in t or " or " in t for c in columns[1:] for t in filter(is_notation, c.texts[:200])
    )
    return has_states and not any(cells.is_star.any() for cells in columns)


def _is_taxon(cells: Cells) -> bool:
    if not cells.is_all_different:
        return False
    are_binomials = all(
        _BINOMIAL.fullmatch(text)
        and re.search(r"(?:a|us|um|is|ii|ae|ens|or|ex|ur)$", text.split()[1])
        for text in cells.texts
    )
    return bool(_TAXON_NAME.fullmatch(fold(cells.name))) or are_binomials
