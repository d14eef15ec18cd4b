"""Random sets of linked tables, and a plain evaluator of them that shares no code with the product.

Boundaries are even numbers, so the odd ones in `ANSWERS` lie between them.
"""

import csv
import itertools
import random
from typing import NamedTuple

import openpyxl

from knowledge import read_table, train

ANSWERS = {
    "smoker": ["yes", "no"],
    "fever": ["yes", "no"],
    "colour": ["red", "amber", "green"],
    "age": [1.0, 2.0, 3.0, 4.0, 5.0],
    "pain": [1.0, 2.0, 3.0, 4.0, 5.0],
}
LEVELS = ["high", "medium", "low"]
ACTIONS = ["Rest", "Phone", "Visit", "Admit"]


class Row(NamedTuple):
    cells: dict  # by column: (text, whether a value fits)
    outcome: str


class Sheet(NamedTuple):
    name: str
    target: str
    policy: str  # or "records"
    rows: list

    @property
    def columns(self):
        return [*dict.fromkeys(name for row in self.rows for name in row.cells)]


class Protocol:
    """`sheets` holds the tables by name. The consultation starts in the first."""

    def __init__(self, seed, *, linked=True):
        self.chance, self.sheets, self.inner = random.Random(seed), {}, {}
        policies = ["first", "unique"] if linked else ["all", "sum", "unique"]
        while len(self.sheets) < 1 + linked:
            self.sheets, self.inner = {}, {}
            self._add("action", ACTIONS, self.chance.choice(policies), 2 if linked else 0)

    def _add(self, target, outcomes, policy, depth):
        chance, name = self.chance, f"Table {'ABCDEFGHIJKLMNOPQRSTUVWXYZ'[len(self.sheets)]}"
        self.sheets[name] = None
        if policy == "records":
            asked = chance.sample(["smoker", "fever", "colour"], 2)
            rows = [
                Row({n: (v, v.__eq__) for n, v in zip(asked, values, strict=True)}, outcomes[i % 3])
                for i, values in enumerate(itertools.product(*map(ANSWERS.get, asked)))
            ]
            self.sheets[name] = Sheet(name, target, policy, rows * 6)
            return name
        columns, sequels = chance.sample([*ANSWERS], 2), []
        for _ in range(chance.randint(0, 2) if depth else 0):
            column = f"level {'abcdefghijklmnopqrstuvwxyz'[len(self.inner)]}"
            self.inner[column] = kind = chance.choice(["first", "unique", "sum", "records"])
            self.inner[column] = self._add(column, LEVELS, kind, depth - 1)
            columns.insert(chance.randint(0, 2), column)
        while (
            depth and policy in ("first", "unique") and len(sequels) < 2 and chance.random() < 0.4
        ):
            kinds = ["first", "records", *(["all", "sum"] if target == "action" else [])]
            sequels.append(f"Go to {self._add(target, outcomes, chance.choice(kinds), depth - 1)}")
        outcomes = ["1", "2", "-1", "3", "0.5"] if policy == "sum" else outcomes
        rows = [Row({each: self._cell(each)}, chance.choice(outcomes)) for each in columns]
        for outcome in [*sequels, *chance.choices(outcomes, k=2)]:
            cells = {each: self._cell(each) for each in chance.sample(columns, 2)}
            rows.insert(chance.randint(0, len(rows)), Row(cells, outcome))
        if chance.random() < 0.7:
            rows.append(Row({}, chance.choice(outcomes)))
        self.sheets[name] = Sheet(name, target, policy, rows)
        return name

    def _cell(self, column):
        inner = self.sheets[self.inner[column]] if column in self.inner else None
        if inner.policy == "sum" if inner else column in ("age", "pain"):
            end = self.chance.choice([2, 4])
            return self.chance.choice(
                [
                    (f">= {end}", lambda x: float(x) >= end),
                    (f"< {end}", lambda x: float(x) < end),
                    (f"> {end}", lambda x: float(x) > end),
                ]
            )
        value = self.chance.choice(LEVELS if inner else ANSWERS[column])
        return self.chance.choice([value, value.title()]), value.__eq__

    def conclude(self, case, name="Table A"):
        """Return the conclusion for definite answers, or None where there is none.

        None also stands for an inner table with no conclusion, even where it makes no difference.
        """
        sheet, values = self.sheets[name], dict(case)
        for column in sheet.columns:
            if column in self.inner and column not in case:
                values[column] = self.conclude(case, self.inner[column])
        fitting = []
        for row in sheet.rows:
            fits = [None if values[n] is None else f(values[n]) for n, (_, f) in row.cells.items()]
            if False not in fits and None in fits:
                return None
            if all(fits) and (row.cells or sheet.policy == "sum" or not fitting):
                fitting.append(row.outcome)
                if sheet.policy in ("first", "records"):
                    break
        if sheet.policy == "sum":
            return f"{sum(map(float, fitting)):g}"
        if sheet.policy == "all":
            return "; ".join(dict.fromkeys(fitting)) or None
        ends = {self.conclude(case, o[6:]) if o.startswith("Go to ") else o for o in fitting}
        return ends.pop() if len(ends) == 1 else None

    def may_lack_an_inner_value(self, case):
        return any(self.conclude(case, name) is None for name in self.inner.values())

    def write(self, folder, *, as_workbook):
        """Write the tables and their profiles, and return the path to open."""
        book, sections = openpyxl.Workbook(), []
        book.remove(book.active)
        for sheet in self.sheets.values():
            lines = [[*sheet.columns, sheet.target]]
            lines += [
                [*(row.cells.get(name, ("*",))[0] for name in sheet.columns), row.outcome]
                for row in sheet.rows
            ]
            key = "kind" if sheet.policy == "records" else "policy"
            options = f'{key} = "{sheet.policy}"\ntarget = "{sheet.target}"\n'
            if as_workbook:
                sections.append(f'[sheets."{sheet.name}"]\n{options}')
                page = book.create_sheet(sheet.name)
                for line in lines:
                    page.append(line)
                continue
            with (folder / f"{sheet.name}.csv").open("w", newline="") as file:
                csv.writer(file).writerows(lines)
            if sheet.name == "Table A":
                options += f"uses = {[f'{name}.csv' for name in self.sheets][1:]}\n"
            (folder / f"{sheet.name}.toml").write_text(options)
        if not as_workbook:
            return folder / "Table A.csv"
        book.save(folder / "protocol.xlsx")
        (folder / "protocol.toml").write_text("".join(sections))
        return folder / "protocol.xlsx"

    def tree(self, folder, *, as_workbook=False):
        return train(read_table(self.write(folder, as_workbook=as_workbook)))

    def cases(self, tree, count, unknown=0.0):
        """Return random answers. Each choice is one that the tree takes, in its spelling."""
        return [
            {
                each.name: None if self.chance.random() < unknown else self.chance.choice(values)
                for each in tree.asked
                if (values := possible_answers(each))
            }
            for _ in range(count)
        ]


def possible_answers(attribute):
    return [*attribute.values] or ANSWERS[attribute.name]


def plain(case):
    """Return a case as the evaluator takes it. What the tree never asks makes no difference."""
    lowered = {name: each.lower() if isinstance(each, str) else each for name, each in case.items()}
    return {name: values[0] for name, values in ANSWERS.items()} | lowered


def completions(tree, case):
    """Yield every definite case that some answers, with None for "don't know", could stand for."""
    options = [
        possible_answers(tree.attribute(name)) if answer is None else [answer]
        for name, answer in case.items()
    ]
    for values in itertools.product(*options):
        yield plain(dict(zip(case, values, strict=True)))
