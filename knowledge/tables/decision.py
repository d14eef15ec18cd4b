"""Reads one decision table of a DMN file as rules. All is declared, so nothing is guessed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar
from xml.etree.ElementTree import Element

from knowledge import limits
from knowledge.errors import CellError, InputError
from knowledge.model.attributes import Attribute, Outcome
from knowledge.model.tree import RULES, Row
from knowledge.options import ALL, FIRST, SUM, UNIQUE, Options
from knowledge.reading.dmn import allowed_values, by_name
from knowledge.tables.table import WrittenTable
from knowledge.text import clip, listing, tidy
from knowledge.values import feel
from knowledge.values.conditions import (
    EVERY_NUMBER,
    Condition,
    Interval,
    OneOf,
    both,
    either,
    example_of,
    intervals_of,
    just_above,
)
from knowledge.values.feel import BOOLEAN, NOTHING, NULL, NUMBER, Constant, Test
from knowledge.values.marks import ANYTHING_ELSE
from knowledge.values.scale import Seam

T = TypeVar("T")
Parts = Sequence[tuple[int, Constant | Interval]]  # what a column holds, each with its row

_POLICIES = {
    **dict.fromkeys(["UNIQUE", "ANY"], UNIQUE),
    **dict.fromkeys(["FIRST", "PRIORITY", "COLLECT MIN", "COLLECT MAX"], FIRST),
    **dict.fromkeys(["COLLECT", "RULE ORDER", "OUTPUT ORDER"], ALL),
    **dict.fromkeys(["COLLECT SUM", "COLLECT COUNT"], SUM),
}
_INPUT_VARIABLE = "http://camunda.org/schema/1.0/dmn inputVariable"


def title_of(decision: Element) -> str:
    return tidy(decision.get("name", "")) or decision.get("id") or "decision"


class Decision:
    def __init__(self, root: Element, element: Element) -> None:
        self.root, self.element, self.title = root, element, title_of(element)
        if (table := element.find("decisionTable")) is None:
            raise InputError(
                f"{self.title} is not a decision table, and only those are read. To start in "
                "another decision, give --sheet."
            )
        self.table, self.rules = table, table.findall("rule")
        limits.enforce("rules", len(self.rules), limits.WRITTEN_ROWS)
        self.columns = table.findall("output")
        self.outputs = [
            tidy(each.get("name") or each.get("label") or self.title) for each in self.columns
        ]
        self.hit_policy = table.get("hitPolicy", "UNIQUE")
        if self.hit_policy == "COLLECT":
            self.hit_policy = f"COLLECT {table.get('aggregation', '')}".strip()
        if self.hit_policy not in _POLICIES:
            raise InputError(f"{self.title}: DMN has no hit policy '{clip(self.hit_policy)}'.")
        if not (self.rules and self.outputs) or len({*self.outputs}) < len(self.outputs):
            raise InputError(f"{self.title} needs rules, and outputs with different names.")
        size = len(table.findall("input")), len(self.outputs)
        for number, rule in enumerate(self.rules, 1):
            if (len(rule.findall("inputEntry")), len(rule.findall("outputEntry"))) != size:
                raise InputError(f"{self.title}, row {number}: It needs one cell in each column.")

    def as_table(self, path: Path, target: str, output: int) -> WrittenTable:
        """One output is the outcome, under the name `target`, and the others are details."""
        policy, results = _POLICIES[self.hit_policy], self._results()
        inputs: dict[str, list[Element]] = {}  # Several columns may test one input.
        for column in self.table.iterfind("input"):
            inputs.setdefault(self._input_name(column), []).append(column)
        conditions: dict[int, dict[str, Condition]] = {number: {} for number in results}
        attributes = [self._attribute(name, each, conditions) for name, each in inputs.items()]
        rows = [
            Row(number, conditions[number], cells.pop(self.outputs[output], NULL), cells)
            for number, cells in results.items()
        ]
        has_last_resort = len(rows) > len(self.rules) and policy != FIRST
        return WrittenTable(
            attributes=tuple(filter(None, attributes)),
            outcomes=tuple(map(Outcome, dict.fromkeys(row.outcome for row in rows))),
            target=target,
            details=(*self.outputs[:output], *self.outputs[output + 1 :]),
            kind=RULES,
            rows=tuple(rows),
            last_resorts=(len(rows),) if has_last_resort else (),
            path=path,
            options=Options(policy=policy),
            title=self.title,
            left_out={n: "empty" for n, each in zip(inputs, attributes, strict=True) if not each},
        )

    def _read(self, cell: Element | None, read: Callable[[str], T], place: str) -> T:
        text = "" if cell is None else cell.findtext("text", "").strip()
        try:
            if cell is not None and text not in ("", "-"):
                language = cell.get("expressionLanguage") or self.root.get("expressionLanguage")
                if language and "feel" not in language.lower():
                    raise CellError(text, f"is written in {clip(language)}. Only FEEL is read.")
            return read(text)
        except CellError as error:
            raise error.at(f"{self.title}, {place}") from None

    def _input_name(self, column: Element) -> str:
        name = self._read(column.find("inputExpression"), tidy, "an input")
        name = name or tidy(column.get(_INPUT_VARIABLE, ""))
        if not name and (label := tidy(column.get("label", ""))):
            return label
        declared = by_name(self.root, "*/variable") | by_name(self.root, "decision")
        if not (feel.is_name(name) or (name and name in declared)):
            raise InputError(
                f"{self.title}: The input '{clip(name)}' is not a name, and formulas are not read."
            )
        return name

    def _declared(self, column: Element, name: str) -> Test | None:
        """Return the values that an input or an output may have, if the file says."""
        head, *steps = name.split(".")
        found = [
            column.find(f"{column.tag}Values"),
            allowed_values(self.root, next(column.iterfind("inputExpression"), column), []),
            allowed_values(self.root, by_name(self.root, "*/variable").get(head), steps),
        ]
        tests = (self._read(each, feel.read_test, f"the values of {name}") for each in found)
        return next(filter(None, tests), None)

    def _results(self) -> dict[int, dict[str, str]]:
        """Return each row's outputs, the winning row first. The default is one more row."""
        entries = [rule.findall("outputEntry") for rule in self.rules]
        defaults = [column.find("defaultOutputEntry") for column in self.columns]
        results: dict[int, dict[str, Constant]] = {}
        rows: list[Sequence[Element | None]] = [*entries, defaults]
        for number, cells in enumerate(rows, 1):
            results[number] = {
                name: constant
                for name, cell in zip(self.outputs, cells, strict=True)
                if (constant := self._read(cell, feel.read_output, f"row {number}, {name}"))
            }
        numbers, first = [*range(1, len(results))], self.outputs[0]
        default = [len(results)] if results[len(results)] else []
        if self.hit_policy == "COLLECT COUNT":
            results |= {number: {first: Constant(NUMBER, "1")} for number in numbers}
        for name in self.outputs:
            self._type_of([(n, row[name]) for n, row in results.items() if name in row], name)
        if self.hit_policy.startswith("COLLECT "):
            for number in numbers + default:
                if len(self.outputs) > 1 or results[number].get(first, NOTHING).type != NUMBER:
                    raise self._error(number, first, f"{self.hit_policy} needs one number.")
        if self.hit_policy in ("COLLECT MIN", "COLLECT MAX"):
            is_max = self.hit_policy == "COLLECT MAX"
            numbers.sort(key=lambda number: float(results[number][first].shown), reverse=is_max)
        if self.hit_policy in ("PRIORITY", "OUTPUT ORDER"):
            self._rank(numbers, results)
        return {n: {name: c.shown for name, c in results[n].items()} for n in numbers + default}

    def _rank(self, numbers: list[int], results: dict[int, dict[str, Constant]]) -> None:
        """Sort rows as their outputs' values are listed. The leftmost output counts most."""
        columns = zip(self.columns, self.outputs, strict=True)
        orders = {name: order for each, name in columns if (order := self._declared(each, name))}
        if not orders:
            raise InputError(f"{self.title}: {self.hit_policy} needs a list of output values.")
        for name, order in reversed(orders.items()):
            ranks = {n: order.place_of(results[n].get(name, NOTHING)) for n in numbers}
            for number in (number for number, rank in ranks.items() if rank < 0):
                raise self._error(number, name, "This is not among the output's values.")
            numbers.sort(key=ranks.__getitem__)

    def _attribute(
        self, name: str, columns: list[Element], conditions: dict[int, dict[str, Condition]]
    ) -> Attribute | None:
        """Add an input's tests to the rows' conditions. Return None if it has no tests."""
        places = [at for at, each in enumerate(self.table.iterfind("input")) if each in columns]
        tests = [
            (number, test)
            for number, rule in enumerate(self.rules, 1)
            for cell in map(rule.findall("inputEntry").__getitem__, places)
            if (test := self._read(cell, feel.read_test, f"row {number}, {name}"))
        ]
        if not tests:
            return None
        declared, label = self._declared(columns[0], name), tidy(columns[0].get("label", ""))
        parts = [(number, part) for number, test in tests for part in test.parts]
        allowed = [(0, part) for part in declared.parts] if declared else []
        attribute = _typed(name, self._type_of(allowed + parts, name), declared, parts)
        attribute = replace(attribute, question="" if label == name or columns[1:] else label)
        for number, part in parts:
            if isinstance(part, Constant) and part.shown not in attribute.values:
                values = listing(attribute.values, "or") or "numbers"
                raise self._error(number, name, f"It takes {values}, not {clip(part.shown)}.")
        # No rule fits an answer that the file does not allow. In a sum, that would read as 0.
        is_sum = _POLICIES[self.hit_policy] == SUM
        if declared and (attribute.is_number or declared.is_negated) and not is_sum:
            tests += [(number, declared) for number in conditions]
        for number, test in tests:
            condition = _condition(test, attribute)
            conditions[number][name] = both(conditions[number].get(name), condition)
            if example_of(conditions[number][name]) is None:
                raise self._error(number, name, "No possible answer passes this test.")
        types = {each.get("typeRef") for each in columns[0].iterfind("inputExpression")}
        if types & {"integer", "long"}:
            own = [each[name] for each in conditions.values() if name in each]
            return replace(attribute, seams=_seams(attribute, own))
        return attribute

    def _type_of(self, parts: Parts, name: str) -> str:
        """Return the one type, null apart, of what a column holds."""
        found = NULL
        for number, part in parts:
            kind = part.type if isinstance(part, Constant) else NUMBER
            if NULL not in (kind, found) and kind != found:
                raise self._error(number, name, f"This is {kind}, where {found} belongs.")
            found = found if kind == NULL else kind
        return found

    def _error(self, number: int, name: str, problem: str) -> InputError:
        return InputError(f"{self.title}, row {number}, {name}: {problem}")


def _typed(name: str, kind: str, declared: Test | None, parts: Parts) -> Attribute:
    """Unless its values are listed, a string may be any string."""
    if kind == NUMBER:
        return Attribute(name, span=EVERY_NUMBER)
    listed = declared.parts if declared else ()
    values = [part.shown for part in listed if isinstance(part, Constant)]
    if not declared or declared.is_negated:
        values += [part.shown for _, part in parts if isinstance(part, Constant)]
        values = ["true", "false", *values] if kind == BOOLEAN else [*values, ANYTHING_ELSE]
    is_open = ANYTHING_ELSE in values
    return Attribute(name, tuple(dict.fromkeys(values)), others_are_declared=is_open)


def _condition(test: Test, attribute: Attribute) -> Condition:
    parts = (OneOf((each.shown,)) if isinstance(each, Constant) else each for each in test.parts)
    named = either(each for each in parts if isinstance(each, Interval) == attribute.is_number)
    return attribute.other_than(named) if test.is_negated else named


def _seams(attribute: Attribute, conditions: Iterable[Condition]) -> tuple[Seam, ...]:
    """No whole number lies between `<= 4` and `[5..8]`, so that space is not a gap."""
    spaces = (space for each in attribute.cut_by(conditions) for space in intervals_of(each))
    return tuple(
        (end - 1, end) for low, end in spaces if end % 1 == 0 and low == just_above(end - 1)
    )
