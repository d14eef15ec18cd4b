"""Small tables for tests, and short ways to read and train them."""

import random
import zlib
from functools import cache
from pathlib import Path

from knowledge import list_rules, read_table, train
from knowledge.examples import example_path

TRIAGE = (
    "pain,fever,cough,advice\nyes,*,*,emergency\nno,yes,*,doctor\nno,no,yes,nurse\n*,*,*,home\n"
)


@cache
def example(name):
    table = read_table(example_path(name))
    return table, train(table)


def with_checksum(data):
    """Return a pickle as a saved tree's file holds it."""
    return data + f"\ncrc32 {zlib.crc32(data):08x}".encode()


def write(text, name="table.csv", encoding="utf-8"):
    path = Path(name)
    path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
    return path


def as_csv(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def table_of(text, **options):
    return read_table(write(text if isinstance(text, str | bytes) else as_csv(text)), **options)


def tree_of(text, **options):
    return train(table_of(text, **options))


def rules_of(tree):
    return sorted(map(str, list_rules(tree)))


def random_rows(seed, *, rows=40, gaps=0.0, clashes=True):
    """Return a header and cases with three choices and two numbers."""
    chance = random.Random(seed)
    outcomes = {}
    table = [["colour", "size", "shape", "weight", "age", "kind"]]
    for _ in range(rows):
        cells = (
            chance.choice(["red", "green", "blue", "pink"]),
            chance.choice(["big", "small"]),
            chance.choice(["round", "flat", "long"]),
            chance.randrange(10, 20),
            chance.randrange(20, 28) / 2,
        )
        likely = "x" if cells[3] > 16 else "y" if cells[0] in ("red", "pink") else "z"
        outcome = likely if chance.random() < 0.7 else chance.choice("xyz")
        outcome = outcome if clashes else outcomes.setdefault(cells, outcome)
        table.append([*("?" if chance.random() < gaps else cell for cell in cells), outcome])
    return table


def random_tree(seed):
    """Alternate between the methods, and between whole tables and ones with gaps."""
    rows = random_rows(seed, rows=30 + seed % 5 * 30, gaps=0.1 * (seed % 3 == 0))
    return tree_of(rows, method="brief" if seed % 2 else "id3", header=True, brevity=0)


def possible_answers(attribute):
    if attribute.is_number:
        return [number / 2 for number in range(19, 41)]
    return list(attribute.values)


def random_answers(tree, chance, unknown=0.0):
    return {
        each.name: None if chance.random() < unknown else chance.choice(possible_answers(each))
        for each in tree.attributes
    }
