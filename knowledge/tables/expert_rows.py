"""Reads a table of rules, or a key, as rows of conditions."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import compress
from pathlib import Path

from knowledge.errors import CellError, InputError
from knowledge.model.attributes import Attribute
from knowledge.model.tree import KEY, RULES, Row
from knowledge.options import ALL, SUM, UNIQUE, Options
from knowledge.reading.sheet import Sheet
from knowledge.tables.cells import NOT_COMPARED, ColumnSettings, read_conditions
from knowledge.tables.coding import has_declared_unit
from knowledge.tables.column import folded
from knowledge.tables.decimals import decimal_mark
from knowledge.tables.formulas import restored
from knowledge.tables.kinds import KindGuess
from knowledge.tables.labelling import labelled
from knowledge.tables.pitfalls import refuse_another_order, refuse_groups, refuse_or
from knowledge.tables.profile import Profile, Section
from knowledge.tables.records import skipped_note
from knowledge.tables.roles import DATES, LABELS, Roles, WrittenCells
from knowledge.tables.table import WrittenTable
from knowledge.tables.taught import taught_path
from knowledge.text import fold
from knowledge.values import marks
from knowledge.values.conditions import Condition, OneOf, either
from knowledge.values.lists import unquoted
from knowledge.values.notation import is_amount
from knowledge.values.scale import Scale, column_unit
from knowledge.values.spellings import commonest_spellings, spelling_keys
from knowledge.written.collecting import write_total

_AMOUNTS = {"none", "no", "one", "few", "some", "several", "most", "part", "partial"}


def read_written(
    path: Path, sheet: Sheet, options: Options, profile: Profile, guess: KindGuess, roles: Roles
) -> WrittenTable:
    reader = _Reader(sheet, options, guess.kind, roles)
    if profile.grows:  # Its lessons were written so that a spreadsheet would not run them.
        reader.texts = {name: [*map(restored, texts)] for name, texts in reader.texts.items()}
    notes = [*sheet.notes]
    outcomes = reader.points() if options.policy == SUM else reader.outcomes(notes)
    sections, left_out = profile.for_columns(sheet.vocabulary), dict(roles.left_out)
    for name, reason in left_out.items() if guess.kind == RULES else ():
        if reason == DATES:
            raise InputError(f"The column {name}: '{roles.cells[name].stated[0]}' {NOT_COMPARED}")
        if reason == LABELS:
            refuse_another_order(roles.cells[name])
    if RULES in guess and not options.kind and len(roles.conditions) > 1:
        texts = zip(*(reader.texts[cells.name] for cells in roles.conditions), strict=True)
        refuse_groups(roles.conditions[0].name, [*texts], reader.numbers.tolist())

    attributes, conditions = [], defaultdict[int, dict[str, Condition]](dict)
    for cells in roles.conditions:
        refuse_or(cells)
        if column := reader.column(cells, [*outcomes], sections.get(cells.name, {})):
            attribute, by_position = column
            attributes.append(profile.word_attribute(attribute, sections))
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
    free = {at: row.number for at, row in zip(outcomes, rows, strict=True) if not row.conditions}
    last_resorts = tuple(free.values()) if options.policy in (ALL, UNIQUE) else ()
    if options.policy == SUM and roles.otherwise in free:  # Any other such row always counts.
        last_resorts = (free[roles.otherwise],)
    if options.policy == ALL and (rest := [free[at] for at in free if at != roles.otherwise]):
        notes.append(
            f"Row {rest[0]} has no conditions, so it applies only if no other row does. To make it "
            'always apply, give it a condition that always holds, such as "yes or no".'
        )
    table = WrittenTable(
        attributes=tuple(attributes),
        outcomes=profile.word_outcomes([*outcomes.values()], taught_path(path, options)),
        target=roles.outcome.name,
        details=tuple(roles.details),
        kind=guess.kind,
        rows=rows,
        last_resorts=last_resorts,
        path=path,
        options=options,
        title=profile.title or path.stem,
        left_out=left_out,
        remarks=tuple(notes),
        doubts=sheet.doubts,
        decimal=reader.decimal,
    )
    return labelled(table, profile)


class _Reader:
    """Reads the cells. A position counts the rows that are cases, from 0."""

    def __init__(self, sheet: Sheet, options: Options, kind: str, roles: Roles) -> None:
        self.kind, self.roles = kind, roles
        self.numbers = sheet.numbers[sheet.is_case]
        self.literal = folded(options.literal)
        self.decimal = decimal_mark(sheet, options, has_lists=True)
        self.texts = {name: _filled_down(cells) for name, cells in roles.cells.items()}

    def outcomes(self, notes: list[str]) -> dict[int, str]:
        """Return the outcome of each row that has one, in its commonest spelling."""
        cells = self.roles.outcome
        if cells.is_star.any():
            cell = cells.cell_at(int(cells.is_star.argmax()))
            raise InputError(f"{cell} cannot be an outcome. Name one.")
        texts = dict(enumerate(map(unquoted, self.texts[cells.name])))
        lacking = [
            position for position, text in texts.items() if fold(text) in marks.MISSING_MARKS
        ]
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
            notes.append(skipped_note(self.numbers[lacking].tolist()))
        tallies = Counter(texts.values())
        shown = commonest_spellings(tallies, spelling_keys(tallies))
        return {position: shown[text] for position, text in texts.items()}

    def points(self) -> dict[int, str]:
        """Return each row's points as a plain numeral."""
        cells, found = self.roles.outcome, {}
        texts = self.texts[cells.name]
        scale = Scale(column_unit(cells.name, Counter(texts)), self.decimal)
        for position, text in enumerate(texts):
            if not is_amount(text):
                raise InputError(
                    f"{cells.cell_at(position)} is not a number of points. If it says what to do "
                    "about a total, move it to a sheet of its own."
                )
            try:
                amount = scale.interval(text)
            except CellError as error:
                raise error.at(cells.place(position)) from None
            assert amount
            found[position] = write_total(amount.low)
        if {*found.values()} == {"0"}:
            raise InputError(
                f"Every row has 0 in {cells.name}, so the total would always be 0. If another "
                "column has the points, delete this one."
            )
        return found

    def details(self, position: int) -> dict[str, str]:
        cells = {name: self.texts[name][position] for name in self.roles.details}
        return {name: unquoted(text) for name, text in cells.items() if text not in ("", "-")}

    def column(
        self, cells: WrittenCells, positions: list[int], section: Section
    ) -> tuple[Attribute, dict[int, Condition]] | None:
        """Return a column's attribute and its conditions by position, unless it sets none."""
        texts = self._conditions(cells, positions)
        if not texts:
            return None
        blanks = [position for position in positions if not self.texts[cells.name][position]]
        are_ticks = len({*texts.values()}) == 1 and fold(texts[min(texts)]) in marks.TICKS
        settings = ColumnSettings(
            cells.name,
            self.decimal,
            literal=self.literal,
            has_others=self.kind == RULES and len(texts) < len(positions),
            unit_is_declared=has_declared_unit(cells.name, section),
            type=section.get("type"),
            unit=section.get("unit", ""),
            values=section.get("values", ()),
        )
        try:
            attribute, conditions = read_conditions(Counter(texts.values()), settings)
        except CellError as error:
            exact = [at for at, text in texts.items() if text == error.text]
            holding = [at for at, text in texts.items() if error.text in text]
            raise error.at(cells.place(min(exact or holding or texts))) from None
        if self.kind == KEY and attribute.seams:  # A number that a row covers is not in doubt.
            covered = either(conditions.values())
            seams = tuple(each for each in attribute.seams if not covered.holds(sum(each) / 2))
            attribute = replace(attribute, seams=seams)
        by_position = {position: conditions[text] for position, text in texts.items()}
        if are_ticks and self.kind == KEY:  # Where a species has no tick, it lacks the character.
            by_position |= dict.fromkeys(blanks, OneOf((marks.BLANK,)))
        if self.kind == RULES:
            by_position |= self._others_in_groups(cells, attribute, by_position)
        return attribute, by_position

    def _others_in_groups(
        self, cells: WrittenCells, attribute: Attribute, by_position: dict[int, Condition]
    ) -> dict[int, Condition]:
        """Make "other" mean all that is not named by the rows with the same earlier cells."""
        conditions = self.roles.conditions
        before = [self.texts[each.name] for each in conditions[: conditions.index(cells)]]
        groups = defaultdict[tuple[str, ...], list[int]](list)
        for position in by_position:
            groups[tuple(fold(texts[position]) for texts in before)].append(position)
        widened: dict[int, Condition] = {}
        for group in groups.values():
            others = [each for each in group if fold(self.texts[cells.name][each]) in marks.OTHER]
            if others and (named := [by_position[each] for each in group if each not in others]):
                widened |= dict.fromkeys(others, attribute.other_than(either(named)))
        return widened

    def _conditions(self, cells: WrittenCells, positions: list[int]) -> dict[int, str]:
        """Return the texts that set a condition."""
        is_free = cells.is_free
        if not cells.among(_AMOUNTS).any():  # Beside `some` or `none`, `all` is a value.
            is_free = is_free | cells.among({"all"})
        if self.kind == KEY:
            is_free = is_free | cells.among(marks.UNKNOWN | marks.FORMULA_ERRORS)
        free_texts, texts = set(compress(cells.by_row, is_free)), self.texts[cells.name]
        for position in positions if self.kind == RULES else ():
            if fold(texts[position]) in marks.FORMULA_ERRORS:
                raise InputError(f"{cells.cell_at(position)} is a spreadsheet's error.")
        skipped = self.roles.otherwise if cells is self.roles.conditions[0] else None
        return {at: texts[at] for at in positions if texts[at] not in free_texts and at != skipped}

    def _is_heading(self, position: int) -> bool:
        """Whether a row is a heading such as "Red flags", and not a rule that lacks its outcome."""
        first, *others = self.texts.values()
        text = first[position]
        is_wordy = len(text) > 3 and not any(map(str.isdigit, text))
        return is_wordy and first.count(text) == 1 and not any(each[position] for each in others)


def _filled_down(cells: WrittenCells) -> list[str]:
    """Return a column's texts, with each ditto mark as the text above it."""
    texts = [*cells.by_row]
    for position in cells.among(marks.DITTO).nonzero()[0].tolist():
        if position:
            texts[position] = texts[position - 1]
    return texts
