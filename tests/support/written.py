"""Random rules and keys as people write them, each with a plain reading to check against.

A cell is kept as its text and the set of answers that it takes. Boundaries are even numbers, and
every whole number from -2 to 22 is tried, which takes in each boundary and both its sides.
"""

import csv
import io
import itertools
import random
from typing import NamedTuple

from samples import tree_of

NUMBERS = [float(number) for number in range(-2, 23)]
COLOURS = ["red", "amber", "green"]
ANSWERS = {"sick": ["yes", "no"], "colour": COLOURS, "size": NUMBERS, "age": NUMBERS}
POLICIES = [None, "first", "specific"]


class Row(NamedTuple):
    number: int
    cells: dict  # by column: (text, the answers that it takes or None for any)
    outcome: str
    urgency: str = ""

    def fits(self, case):
        """An answer of None fits anything."""
        return all(
            takes is None or case[name] is None or case[name] in takes
            for name, (_, takes) in self.cells.items()
        )


def number_cell(chance, unit):
    low, high = sorted(chance.sample(range(2, 20, 2), 2))
    spellings = [
        (f">= {low}{unit}", lambda x: x >= low),
        (f"≥{low}", lambda x: x >= low),
        (f"{low}+", lambda x: x >= low),
        (f"{low} or more", lambda x: x >= low),
        (f"> {low}{unit}", lambda x: x > low),
        (f"over {low}", lambda x: x > low),
        (f"<{high}", lambda x: x < high),
        (f"under {high}{unit}", lambda x: x < high),
        (f"<= {high}", lambda x: x <= high),
        (f"{low}-{high}{unit}", lambda x: low <= x <= high),
        (f"{low}–{high}", lambda x: low <= x <= high),
        (f"{low} to {high}", lambda x: low <= x <= high),
        (f"[{low}..{high}]", lambda x: low <= x <= high),
        (f"({low}..{high}]", lambda x: low < x <= high),
        (f"[{low}..{high})", lambda x: low <= x < high),
        (f"<{low} or >{high}", lambda x: x < low or x > high),
        (f"not({low}-{high})", lambda x: not low <= x <= high),
    ]
    text, holds = chance.choice(spellings)
    return text, {x for x in NUMBERS if holds(x)}


def colour_cell(chance, may_negate):
    one, two = chance.sample(COLOURS, 2)
    spellings = [(text, {one}) for text in (one, one, one.title(), f'"{one}"')]
    spellings += [(f"{one}{between}{two}", {one, two}) for between in (" or ", "/", "; ")]
    spellings += [(f'"{one}","{two}"', {one, two})]
    if may_negate:
        others = {*COLOURS, "anything else"} - {one}
        spellings += [(f"not {one}", others), (f'not("{one}")', others)]
    return chance.choice(spellings)


def random_rows(seed, kind):
    chance = random.Random(seed)
    frees = ["*", "-", "any", "n/a", ""] if kind == "rules" else ["?", "unknown", ""]
    makers = {
        "sick": lambda: (answer := chance.choice(["yes", "no"]), {answer}),
        "colour": lambda: colour_cell(chance, may_negate=kind == "rules"),
        "size": lambda: number_cell(chance, " mm"),
        "age": lambda: number_cell(chance, ""),
    }
    rows = []
    for index in range(chance.randint(4, 9)):
        cells = {name: make() for name, make in makers.items()}
        if index < 3:  # Then every value is named, and no column is empty.
            cells["colour"] = COLOURS[index], {COLOURS[index]}
            cells["sick"] = (answer := ["yes", "no"][index % 2], {answer})
        for name in chance.sample([*makers], chance.randint(1, 3) if index >= 3 else 0):
            if kind == "rules" or chance.random() < 0.4:
                cells[name] = chance.choice(frees), None
        outcome = chance.choice("ABC") if kind == "rules" else f"Species {'abcdefghi'[index]}"
        rows.append(Row(0, cells, outcome))
    chance.shuffle(rows)
    if kind == "rules" and chance.random() < 0.6:
        first = chance.choice(["otherwise", "else", "*"])
        cells = dict.fromkeys(makers, ("", None)) | {"sick": (first, None)}
        rows.insert(chance.choice([0, len(rows)]), Row(0, cells, "D"))
    return [row._replace(number=number) for number, row in enumerate(rows, 2)]


def tangled(rows, seed):
    """Add copies of some rules, as they are or widened, and give each rule an urgency."""
    chance, rows = random.Random(seed), [*rows]
    for row in chance.choices([row for row in rows if row.outcome != "D"], k=4):
        freed = dict.fromkeys(chance.sample([*ANSWERS], chance.randint(0, 1)), ("*", None))
        copy = Row(0, row.cells | freed, chance.choice([row.outcome, *"ABC"]))
        rows.insert(chance.randint(0, len(rows)), copy)
    return [
        row._replace(number=number, urgency=chance.choice(["now", "now", "now", "soon"]))
        for number, row in enumerate(rows, 2)
    ]


def random_table(seed, kind, policy=None, is_tangled=False):
    """Return the rows, and the tree that the product makes of their text."""
    rows, text = random_rows(seed, kind), io.StringIO()
    rows = tangled(rows, seed) if is_tangled else rows
    targets = ["action" if kind == "rules" else "species", *(["urgency"] if is_tangled else [])]
    lines = [
        [*(cell for cell, _ in row.cells.values()), *[row.outcome, row.urgency][: len(targets)]]
        for row in rows
    ]
    csv.writer(text).writerows([[*ANSWERS, *targets], *lines])
    target = targets if is_tangled else None
    return rows, tree_of(text.getvalue(), kind=kind, policy=policy, target=target)


def every_case(tree):
    """Yield every combination of the answers that the tree offers, in our own spelling."""
    offers_other = tree.attribute("colour").is_open
    answers = ANSWERS | {"colour": [*COLOURS, "anything else"] if offers_other else COLOURS}
    for values in itertools.product(*answers.values()):
        yield dict(zip(answers, values, strict=True))


def as_the_tree_spells(tree, case):
    colour = case["colour"]
    return case | {"colour": colour and tree.attribute("colour").vocabulary.get(colour)}


class Scan:
    """Rules read from top to bottom, as the docs describe each policy."""

    def __init__(self, rows, cases, policy=None):
        self.policy = policy
        self.covers = {
            row.number: {i for i, case in enumerate(cases) if row.fits(case)} for row in rows
        }
        self.order = [*rows]
        if policy is None:
            self.order.sort(key=lambda row: all(takes is None for _, takes in row.cells.values()))
        elif policy == "specific":
            self.order = []
            for row in rows:
                mine = self.covers[row.number]
                wider = [i for i, each in enumerate(self.order) if mine < self.covers[each.number]]
                self.order.insert(wider[0] if wider else len(self.order), row)
        self.inside = {
            (a, b)
            for a, mine in self.covers.items()
            for b, other in self.covers.items()
            if mine <= other
        }

    def winner(self, case):
        return next((row for row in self.order if row.fits(case)), None)

    def heard(self, case):
        """Return the winner, and then the rows that fit and that it does not silence."""
        if (top := self.winner(case)) is None or self.policy == "first":
            return [top] if top else []
        rows = [r for r in self.order if (r.number, top.number) in self.inside and r.fits(case)]
        return [r for r in rows if self.policy is None or (top.number, r.number) in self.inside]

    def outcome(self, case):
        """Return the outcome, or None where no rule fits or those that are heard disagree."""
        outcomes = {row.outcome for row in self.heard(case)}
        return outcomes.pop() if len(outcomes) == 1 else None
