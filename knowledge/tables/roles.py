"""Tells what each column of a table is for: a condition, the outcome, or a label of the rows."""

import re
from functools import cached_property
from itertools import pairwise, takewhile

import numpy as np

from knowledge.arrays import Flags
from knowledge.errors import Doubt, InputError
from knowledge.options import SUM, Options
from knowledge.reading.columns import HIDDEN
from knowledge.reading.sheet import Sheet
from knowledge.tables.column import ColumnCells, folded
from knowledge.tables.ticks import find_ticks
from knowledge.text import clip, fold
from knowledge.values.dates import is_date
from knowledge.values.lists import is_web_address
from knowledge.values.marks import DASHES, NO, NO_CONDITION, OTHERWISE, STARS, YES
from knowledge.values.notation import bounds_in, differ_only_in_digits, is_amount

DATES, LABELS = "dates", "the rows' labels"
# These could be ordinary values, so they mean "otherwise" only in the last row.
_LAST_RESORT = re.compile(
    r"default|(all|any|every)(thing)? (else|other\w*( \w+)?)|(if )?none of (the above|these)"
)
_LABEL = re.compile(
    r"(rule|row|step|case|line)s?([ _]?(#|no\.?|number|id|name))?|#|n[or]\.?|id|ref"
)
_HIT_POLICIES = tuple("ufaprco")  # DMN tools write one of these over the rules' numbers.
_REMARK = re.compile(r"(note|comment|remark|reason|reference|explanation|annotation)s?|bemerkung")
_ACTION = re.compile(r"(\w+ )?(action|advice|outcome|decision|conclusion|recommendation)|then")
_OUTCOME = re.compile(r"class|label|target|result|diagnosis|verdict|treatment|fix|solution")
_SPECIES = re.compile(r"species|taxon|taxa|genus|(scientific|latin|common|english|species) name")


class WrittenCells(ColumnCells):
    """A column's cells as they would be in rules or a key. Its own flags are for each row.

    A cell is "free" if it sets no condition, as a blank, `*`, `?` or `any` does.
    """

    def __init__(self, sheet: Sheet, name: str, options: Options) -> None:
        super().__init__(sheet, name, sheet.is_case, options)
        has_plus = any(word.startswith("+") for word in self._folded)  # Then - means negative.
        self._not_marks = folded(options.literal) | (DASHES if has_plus else set())
        self.is_star = self.among(STARS | folded(options.wildcard))
        self.is_unknown = self.among({"?", *folded(options.missing)})
        self.is_free = self.is_star | self.is_unknown | self.among(NO_CONDITION | {""})

    def among(self, marks: frozenset[str] | set[str]) -> Flags:
        """Flag the rows that have one of some marks."""
        return self.flag(marks - self._not_marks)[self.codes]

    @cached_property
    def by_row(self) -> list[str]:
        return [self.texts[code] for code in self.codes.tolist()]

    @cached_property
    def stated(self) -> list[str]:
        """The different texts that set a condition."""
        return [*self.chosen(np.bincount(self.codes[~self.is_free]) > 0)]

    @property
    def is_all_different(self) -> bool:
        """A few slips do not count, such as a row that was pasted twice."""
        slips = max(len(self.codes) // 8, 1) if len(self.codes) > 5 else 0
        return len(self.stated) >= max(len(self.codes) - slips, 2)

    @property
    def are_names(self) -> bool:
        """Whether each row has a word of its own. Codes such as X1 and X2 are no names."""
        sample = self.stated[:50]
        figures = sum(bool(bounds_in(text)) or is_date(text) for text in sample)
        if not self.is_all_different or figures > len(sample) / 2 or self.lists > len(sample) / 8:
            return False
        return not (differ_only_in_digits(sample) or find_ticks(sample))

    @property
    def are_species(self) -> bool:
        return bool(_SPECIES.fullmatch(self.heading)) and self.is_all_different

    @cached_property
    def ranges(self) -> int:
        """How many of its first texts are ranges or comparisons."""
        return sum(bool(bounds_in(text)) and not is_amount(text) for text in self.stated[:200])

    @cached_property
    def lists(self) -> int:
        """How many of them are alternatives, such as `red or brown`."""
        pattern = re.compile(r"[^\W\d]{3}(?: ?[/|] ?| or )[^\W\d]{3}")
        return sum(bool(pattern.search(t)) and not is_web_address(t) for t in self.stated[:200])

    def described(self) -> str:
        """Name the column with examples, as in "the animal (camel, frog, ...)"."""
        examples = ", ".join(clip(text, 24) for text in self.stated[:2])
        return f"{self.name} ({examples}{', ...' * (len(self.stated) > 2)})"


def is_action_heading(name: str) -> bool:
    return bool(_ACTION.fullmatch(fold(name)))


def is_outcome_heading(name: str) -> bool:
    return any(pattern.fullmatch(fold(name)) for pattern in (_ACTION, _OUTCOME, _SPECIES))


def named_targets(sheet: Sheet, options: Options) -> list[str]:
    """Return the columns that --target names. A name may itself hold a comma."""
    if not options.target:
        return []
    names = [options.target] if sheet.vocabulary.get(options.target) else options.target.split(",")
    return [*dict.fromkeys(sheet.vocabulary.find(name, "column") for name in names)]


def outcome_doubt(offered: list[WrittenCells], note: str) -> Doubt:
    """Ask which column is the outcome. The likeliest is offered first."""
    ways = {cells.described(): {"target": cells.name} for cells in offered}
    return Doubt("What should I conclude?", ways, note)


def outcome_note(taken: str, other: str) -> str:
    return f"It concludes {taken}. To conclude {other}, give {target_option(other)}."


def target_option(name: str) -> str:
    return f"--target {name}" if re.fullmatch(r"[\w.-]+", name) else f'--target "{name}"'


class Roles:
    """The columns' roles, as they would be in rules or a key.

    `names` is a column that has a word of its own in each row, and so may be a key's outcome.
    `main` has every column but those that label the rows or remark on them.
    `otherwise` is the position of the otherwise row.
    """

    def __init__(self, sheet: Sheet, options: Options) -> None:
        self.targets, kept = named_targets(sheet, options), sheet.columns_named(options.keep)
        ignored = [name for name in sheet.columns_named(options.ignore) if name not in self.targets]
        names = [name for name in sheet.names if name not in ignored]
        self.left_out = dict.fromkeys(ignored, "ignored")
        # A hidden column is left out only after the outcome. Before it, it is part of each rule.
        while names and names[-1] not in (*sheet.outcomes, *self.targets):
            self.left_out[names.pop()] = HIDDEN
        if len(names) < 2:
            raise InputError("There is no column to ask about.")
        self.cells = {name: WrittenCells(sheet, name, options) for name in names}
        columns = [*self.cells.values()]

        # The names of a key stand first, or after a column that numbers the rows.
        first = columns[1] if len(columns) > 3 and _numbers_rows(columns[0]) else columns[0]
        # Where the last column names each row too, they may stand anywhere.
        places = columns[:-1] if columns[-1].is_all_different else [first]
        self.names = next((c for c in places if len(columns) > 2 and c.are_names), None)
        labels = _labels(columns, self.names, {*kept, *self.targets})
        if options.policy == SUM and self.names and self.names.name not in kept:
            labels[self.names.name] = LABELS  # Were it asked, only one row could ever count.
        asked = [cells for cells in columns if cells.name not in labels]
        remarks = [*takewhile(lambda c: _REMARK.fullmatch(c.heading), asked[:1:-1])][::-1]
        remarks = [cells for cells in remarks if cells.name not in kept]
        self.main = asked = [cells for cells in asked if cells not in remarks]

        self.otherwise = _otherwise_row(asked)
        self.doubts: list[Doubt] = []
        outcomes = self._outcomes(asked)
        self.outcome = outcomes[0]
        if self.outcome.are_species or self.outcome is self.names:
            outcomes += [cells for cells in asked if _describes_each_row(cells, asked[-1])]
        details = [c.name for c in dict.fromkeys([*outcomes, *remarks]) if c is not self.outcome]
        self.details = [name for name in details if name not in kept]
        self.conditions = [c for c in asked if c is not self.outcome and c.name not in self.details]
        self.left_out |= labels

    def _outcomes(self, columns: list[WrittenCells]) -> list[WrittenCells]:
        """Return the conclusion's column, and then its details."""
        usual, names = _last_columns(columns, self.otherwise), self.names
        if self.targets:
            named = [self.cells[name] for name in self.targets]
            if named[0] not in usual:
                return named
            return named + (usual if self.otherwise is not None else usual[usual.index(named[0]) :])
        if names not in columns or names is None or is_outcome_heading(usual[0].name):
            return usual
        if names.are_species:
            return [names]
        if self.otherwise is not None or names is usual[0]:
            return usual
        # Ranges and alternatives describe a kind of thing. A case has just one value.
        has_stars = sum(cells.is_star.sum() for cells in columns) > 1
        last, lists = usual[0], sum(cells.lists for cells in columns)
        is_described = last.ranges > len(last.stated) / 2 or lists > (len(last.codes) >= 10)
        is_described |= bool(last.is_free.mean() > 0.5)
        taken, other = (names, last) if is_described and not has_stars else (last, names)
        if not (taken is names and (last.ranges or last.lists or last.is_free.mean() > 0.5)):
            offered = [last, names] if has_stars else [names, last]
            self.doubts.append(outcome_doubt(offered, outcome_note(taken.name, other.name)))
        return [names] if taken is names else usual


def _numbers_rows(cells: WrittenCells) -> bool:
    is_numbered = all(re.fullmatch(r"\d+|(?:R|[Rr]ule) ?\d+", text) for text in cells.stated)
    return is_numbered and cells.is_all_different


def _labels(
    columns: list[WrittenCells], names: WrittenCells | None, wanted: set[str]
) -> dict[str, str]:
    """Return the columns of dates, and the first columns that only label the rows."""
    labels: dict[str, str] = {}
    for position, (cells, following) in enumerate(pairwise(columns)):
        if cells.name in wanted or not cells.stated or len(labels) == len(columns) - 2:
            continue
        if all(map(is_date, cells.stated[:20])):
            labels[cells.name] = DATES
        elif position == len(labels) and _is_label(cells, following, names, columns[-1]):
            labels[cells.name] = LABELS
    return labels


def _is_label(
    cells: WrittenCells, following: WrittenCells, names: WrittenCells | None, last: WrittenCells
) -> bool:
    """A label differs in every row. A condition may too, so there must be a second sign."""
    repeats = np.count_nonzero(~cells.is_free) - len(cells.stated)
    if cells.is_star.any() or repeats > len(cells.codes) // 8:
        return False
    labels_the_otherwise_row = (following.among(OTHERWISE) & ~cells.is_free).any()
    if _LABEL.fullmatch(cells.heading) or labels_the_otherwise_row:
        return True
    if _numbers_rows(cells):
        counts_up = cells.stated[:3] in (["0", "1", "2"], ["1", "2", "3"])
        is_called_so = cells.heading in ("number", "priority", "order", "column1")
        is_corner = following is names or cells.heading in _HIT_POLICIES
        return is_called_so or (counts_up and is_corner)
    is_a_title = cells.heading in ("name", "description", "scenario")
    return is_a_title and is_outcome_heading(last.name) and not last.are_species


def _describes_each_row(cells: WrittenCells, last: WrittenCells) -> bool:
    """Another name, a link or a closing description is no help in telling what a thing is."""
    is_prose = cells.is_all_different and all(text.count(" ") > 3 for text in cells.stated)
    has_links = any(map(is_web_address, cells.stated[:3]))
    return cells.are_species or has_links or (is_prose and cells is last)


def _otherwise_row(columns: list[WrittenCells]) -> int | None:
    """Return the position of the row whose first cell says "otherwise", or the like."""
    first, second = columns[:2]
    if len(columns) > 2 and _LAST_RESORT.fullmatch(fold(first.by_row[-1])) and second.is_free[-1]:
        return len(first.codes) - 1
    rows = np.flatnonzero(first.among(OTHERWISE)).tolist()
    # Several of them each stand for "any other value" in a rule with further conditions.
    return rows[-1] if len(rows) == 1 or (rows and second.is_free[rows[-1]]) else None


def _last_columns(columns: list[WrittenCells], otherwise: int | None) -> list[WrittenCells]:
    """Return the last column, and those before it that are evidently outcomes too."""
    first, *_, last = columns
    sets_nothing = first.is_free  # the rows that have no condition so far
    for position, cells in enumerate(columns[1:-1], 1):
        empty = np.count_nonzero(cells.is_free & ~last.is_free)
        holds_answers = cells.ranges + cells.lists or {*map(fold, cells.stated)} <= {*YES, *NO}
        if is_action_heading(cells.name) and not is_outcome_heading(last.name):
            has_stars = any(each.is_star.any() for each in columns[position + 1 :])
            is_outcome = not has_stars and cells.is_free.sum() <= (otherwise is not None)
        elif otherwise is not None:
            is_outcome = not (cells.is_free[otherwise] or holds_answers) and empty <= 1
        else:
            are_phrases = sum(" " in text for text in cells.stated) > len(cells.stated) / 2
            is_likely = (are_phrases or is_outcome_heading(cells.name)) and not holds_answers
            is_outcome = is_likely and sets_nothing.any() and not empty
        if is_outcome:
            return columns[position:]
        sets_nothing = sets_nothing & cells.is_free
    is_first = last.is_star.sum() > 1 or (is_outcome_heading(first.name) and last.is_free.any())
    return [first if is_first and not first.is_free.any() else last]
