"""The same text means the same everywhere, and one typo is an error that names its cell."""

import csv
import io
import json
import random
import re
from fractions import Fraction

import pytest
from samples import tree_of, write

from knowledge import InputError, classify, consult, read_table

# The size of each unit in the column's own, which is the first.
QUANTITIES = [
    {"": 1},
    {"£": 1},
    {"%": 1},
    {"g": 1, "kg": 1000, "grams": 1},
    {"mm": 1, "cm": 10, "metres": 1000},
    {"hours": 1, "days": 24, "weeks": 168, "minutes": Fraction(1, 60)},
]


def spelled(chance, units, mark):
    """Return a text as a person might write it, and the whole number that it stands for."""
    unit = chance.choice([*units])
    figure = chance.choice([60 * chance.randint(1, 90), Fraction(chance.randint(7, 99), 2) * 1000])
    forms = [f"{int(figure)}", f"{int(figure)}{mark}0", f"{int(figure):,}".replace(",", " ")]
    if figure % 500 == 0:
        forms.append(f"{float(figure / 1000):g}k".replace(".", mark))
    if unit == "£" and mark == ".":
        forms.append(f"{int(figure):,}")
    if units[unit] == Fraction(1, 60):
        figure, forms = 60 * (figure // 60), [str(60 * (figure // 60))]
    numeral = chance.choice(forms)
    text = f"£{numeral}" if unit == "£" else f"{numeral} {unit}".strip()
    return text, int(figure * units[unit])


def saved(rows, separator, name):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return write(text.getvalue(), name)


@pytest.mark.parametrize("seed", range(60))
def test_a_text_means_the_same_everywhere(seed, shell):
    chance = random.Random(seed)
    units, (mark, separator) = QUANTITIES[seed % 6], chance.choice([".,", ",;"])
    (text, number), own = spelled(chance, units, mark), next(iter(units))
    for name in ("rules", "records", "plain"):
        write(f'[attributes.q]\nunit = "{own}"', f"{name}.toml")

    written = [["q", "o"], [f">= {text}", "from"], ["otherwise", "below"]]
    tree = tree_of(saved(written, separator, "rules.csv").read_text(), profile="rules.toml")
    assert [consult(tree, {"q": n}).conclusion for n in (number, number - 0.01)] == [
        "from",
        "below",
    ]

    cases = [["q", "o"], *([cell, "ab"[n % 2]] for n, cell in enumerate([text, 11, 12, 13] * 3))]
    levels = read_table(saved(cases, separator, "records.csv")).levels[0].tolist()
    assert levels == sorted({11, 12, 13, number})

    plain = [["q", "o"], [f"< {number}", "less"], [f"> {number}", "more"], ["otherwise", "same"]]
    saved(plain, ",", "plain.csv")
    tree = tree_of(saved(plain, ",", "plain.csv").read_text(), profile="plain.toml")
    further = saved([["who", "q"], ["a", text]], separator, "cases.csv")
    assert classify(tree, further).conclusions == ["same"]
    assert consult(tree, {"q": text}).conclusion == "same"
    result = shell("consult", "plain.csv", "--json", typed=text)
    assert json.loads(result.out)["conclusion"] == "same"


def with_typo(chance, cell):
    place = chance.choice([found.start() for found in re.finditer(r"\d", cell)])
    return cell[:place] + chance.choice(["O", "o", "l", "I", "q", "#", "1x1"]) + cell[place + 1 :]


@pytest.mark.parametrize("seed", range(150))
@pytest.mark.parametrize("kind", ["records", "rules", "key"])
def test_one_typo_is_an_error_that_names_its_cell(kind, seed):
    chance = random.Random(seed)
    unit = chance.choice(["", "", " mm", " days", "%"])
    forms = ["{0}{2}"]
    if kind != "records":
        forms += [">= {0}{2}", "<{0}{2}", "{0}-{1}{2}", "under {1}{2}", "{0} to {1}{2}"]
    numbers = chance.sample(range(10, 90), chance.randint(4, 12))
    cells = [chance.choice(forms).format(n, n + 20, unit) for n in numbers]
    row = chance.randrange(len(cells))
    cells[row] = with_typo(chance, cells[row])
    outcomes = "abcdefghijkl" if kind == "key" else "ab" * 6
    rows = [[cell, "pq"[n % 2], outcomes[n]] for n, cell in enumerate(cells)]
    path = saved([["size", "other", "o"], *rows], ",", "table.csv")
    with pytest.raises(InputError, match=re.escape(f"Row {row + 2}, size: '{cells[row]}'")):
        read_table(path, kind=kind, header=True)
