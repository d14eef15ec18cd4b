"""Reads a table of rules, or a key, as rows of conditions."""

from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from knowledge.errors import CellError, InputError
from knowledge.model.attributes import Attribute
from knowledge.model.tree import KEY, RULES, Row
from knowledge.options import Options
from knowledge.reading.sheet import Sheet
from knowledge.tables.cells import NOT_COMPARED, Reading, read_conditions
from knowledge.tables.decimals import decimal_mark
from knowledge.tables.formulas import restored
from knowledge.tables.kinds import Guess
from knowledge.tables.pitfalls import refuse_another_order, refuse_groups, refuse_or
from knowledge.tables.profile import Profile, Section
from knowledge.tables.roles import DATES, LABELS, Cells, Roles
from knowledge.tables.table import WrittenTable
from knowledge.tables.taught import taught_path
from knowledge.text import clip, counted, fold, rows_named, tidy
from knowledge.values.conditions import Condition, OneOf, either
from knowledge.values.lists import unquoted
from knowledge.values.marks import (
    BLANK,
    DITTO,
    FORMULA_ERRORS,
    MISSING_MARKS,
    OTHER,
    TICKS,
    UNKNOWN,
)
from knowledge.values.spellings import spelling_keys

_AMOUNTS = {"none", "no", "one", "few", "some", "several", "most", "part", "partial"}


def read_written(
    path: Path, sheet: Sheet, options: Options, profile: Profile, guess: Guess, roles: Roles
) -> WrittenTable:
    reader = _Reader(sheet, options, guess.kind, roles)
    if profile.grows:  # Its lessons were written so that a spreadsheet would not run them.
        reader.texts = {name: [*map(restored, texts)] for name, texts in reader.texts.items()}
    notes = [*sheet.notes]
    outcomes = reader.outcomes(notes)
    sections, left_out = profile.for_columns(sheet.vocabulary), dict(roles.left_out)
    for name, reason in left_out.items() if guess.kind == RULES else ():
        if reason == DATES:
            raise InputError(f"The column {name}: '{roles.cells[name].texts[0]}' {NOT_COMPARED}")
        if reason == LABELS:
            refuse_another_order(roles.cells[name])
    if RULES in guess and not options.kind and len(roles.conditions) > 1:
        texts = zip(*(reader.texts[cells.name] for cells in roles.conditions), strict=True)
        refuse_groups(roles.conditions[0].name, [*texts], reader.numbers.tolist())

    attributes, conditions = [], defaultdict[int, dict[str, Condition]](dict)
    for cells in roles.conditions:
        refuse_or(cells)
        section = sections.get(cells.name, {})
        if column := reader.column(cells, [*outcomes], section):
            attribute, by_position = column
            attributes.append(profile.word_attribute(attribute, section))
            for position, condition in by_position.items():
                conditions[position][attribute.name] = condition
        else:
            left_out[cells.name] = "empty"
    if not attributes:
        raise InputError("There is no column to ask about.")

    rows = tuple(
        Row(int(reader.numbers[position]), conditions[position], outcome, reader.details(position))
        for position, outcome in outcomes.items()
    )
    return WrittenTable(
        attributes=tuple(attributes),
        outcomes=profile.word_outcomes(
            [*dict.fromkeys(outcomes.values())], may_add=taught_path(path, options).exists()
        ),
        target=roles.outcome.name,
        details=tuple(roles.details),
        kind=guess.kind,
        rows=rows,
        path=path,
        options=options,
        title=profile.title or path.stem,
        left_out=left_out,
        remarks=tuple(notes),
        doubts=sheet.doubts,
        decimal=reader.decimal,
    )


class _Reader:
    """Reads the cells. A position counts the rows that are cases, from 0."""

    def __init__(self, sheet: Sheet, options: Options, kind: str, roles: Roles) -> None:
        self.sheet, self.options, self.kind, self.roles = sheet, options, kind, roles
        self.numbers = sheet.numbers[sheet.is_case]
        self.literal = set(map(fold, options.literal or ()))
        self.decimal = decimal_mark(sheet, options, has_lists=True)
        self.texts = {name: _filled_down(cells) for name, cells in roles.cells.items()}

    def outcomes(self, notes: list[str]) -> dict[int, str]:
        """Return the outcome of each row that has one, in its commonest spelling."""
        cells = self.roles.outcome
        if cells.is_star.any():
            cell = self._cell(cells.name, int(cells.is_star.argmax()))
            raise InputError(f"{cell} cannot be an outcome. Name one.")
        texts = dict(enumerate(map(unquoted, self.texts[cells.name])))
        lacking = [position for position, text in texts.items() if fold(text) in MISSING_MARKS]
        for position in lacking:
            if self.kind == RULES and not self._is_heading(position):
                raise InputError(
                    f"Row {self.numbers[position]} is a rule with no {cells.name}. If another "
                    "column is the conclusion, name it with --target."
                )
            del texts[position]
        if not texts:
            raise InputError(f"The outcome's column, {cells.name}, is empty.")
        if lacking:
            skipped = rows_named(self.numbers[lacking].tolist())
            notes.append(f"Skipped {counted(len(lacking), 'row')} with no outcome: {skipped}.")
        tallies = Counter(texts.values())
        keys, shown = spelling_keys(tallies, ()), dict[str, str]()
        for text, _ in tallies.most_common():
            shown.setdefault(keys[text], text)
        return {position: shown[keys[text]] for position, text in texts.items()}

    def details(self, position: int) -> dict[str, str]:
        cells = {name: self.texts[name][position] for name in self.roles.details}
        return {name: unquoted(text) for name, text in cells.items() if text not in ("", "-")}

    def column(
        self, cells: Cells, positions: list[int], section: Section
    ) -> tuple[Attribute, dict[int, Condition]] | None:
        """Return a column's attribute and its conditions by position, unless it sets none."""
        texts = self._conditions(cells, positions)
        if not texts:
            return None
        blanks = [position for position in positions if not self.texts[cells.name][position]]
        are_ticks = len({*texts.values()}) == 1 and fold(texts[min(texts)]) in TICKS
        reading = Reading(
            self.decimal,
            literal=self.literal,
            has_others=self.kind == RULES and len(texts) < len(positions),
            type=section.get("type"),
            unit=section.get("unit", ""),
            values=section.get("values", ()),
        )
        try:
            attribute, conditions = read_conditions(cells.name, Counter(texts.values()), reading)
        except CellError as error:
            holding = sorted(
                (text != error.text, at) for at, text in texts.items() if error.text in text
            )
            row = self.numbers[holding[0][1] if holding else min(texts)]
            raise error.at(f"Row {row}, {cells.name}") from None
        if self.kind == KEY:  # A number that some row describes is no doubt to a key.
            seams = [
                each
                for each in attribute.seams
                if not any(c.holds(sum(each) / 2) for c in conditions.values())
            ]
            attribute = replace(attribute, seams=tuple(seams))
        by_position = {position: conditions[text] for position, text in texts.items()}
        if are_ticks and self.kind == KEY:  # Where a species has no tick, it lacks the character.
            by_position |= dict.fromkeys(blanks, OneOf((BLANK,)))
        if self.kind == RULES:
            by_position |= self._others_in_groups(cells, attribute, by_position)
        return attribute, by_position

    def _others_in_groups(
        self, cells: Cells, attribute: Attribute, by_position: dict[int, Condition]
    ) -> dict[int, Condition]:
        """Widen "other" to all that is not named by the rows which start as its own row does."""
        conditions = self.roles.conditions
        before = [self.texts[each.name] for each in conditions[: conditions.index(cells)]]
        groups = defaultdict[tuple[str, ...], list[int]](list)
        for position in by_position:
            groups[tuple(fold(texts[position]) for texts in before)].append(position)
        widened: dict[int, Condition] = {}
        for group in groups.values():
            others = [each for each in group if fold(self.texts[cells.name][each]) in OTHER]
            if others and (named := [by_position[each] for each in group if each not in others]):
                widened |= dict.fromkeys(others, attribute.other_than(either(named)))
        return widened

    def _conditions(self, cells: Cells, positions: list[int]) -> dict[int, str]:
        """Return the texts that set a condition."""
        free_texts = set(map(tidy, cells.column.cells(cells.is_free.nonzero()[0])))
        if not cells.among(_AMOUNTS).any():  # Beside `some` or `none`, `all` is a value.
            free_texts.update(map(tidy, cells.column.cells(cells.among({"all"}).nonzero()[0])))
        texts = {}
        for position in positions:
            text = self.texts[cells.name][position]
            is_error = fold(text) in FORMULA_ERRORS
            if is_error and self.kind == RULES:
                raise InputError(f"{self._cell(cells.name, position)} is a spreadsheet's error.")
            is_unknown = self.kind == KEY and (is_error or fold(text) in UNKNOWN - self.literal)
            if not (
                text in free_texts
                or is_unknown
                or (position == self.roles.otherwise and cells is self.roles.conditions[0])
            ):
                texts[position] = text
        return texts

    def _is_heading(self, position: int) -> bool:
        """Whether a row is a heading such as "Red flags", and not a rule that lacks its outcome."""
        first, *others = self.texts.values()
        text = first[position]
        is_wordy = len(text) > 3 and not any(map(str.isdigit, text))
        return is_wordy and first.count(text) == 1 and not any(each[position] for each in others)

    def _cell(self, name: str, position: int) -> str:
        return f"Row {self.numbers[position]}, {name}: '{clip(self.texts[name][position])}'"


def _filled_down(cells: Cells) -> list[str]:
    """Return a column's texts, with each ditto mark as the text above it."""
    texts = list(map(tidy, cells.column.cells(slice(None))))
    for position in cells.among(set(DITTO)).nonzero()[0].tolist():
        if position:
            texts[position] = texts[position - 1]
    return texts
