"""Times consultations with large tables of rules, and weighs what is saved as the rows double."""

import argparse
import itertools
import random
import tempfile
from pathlib import Path
from statistics import median

from latency import replies, seconds_to_prompt
from measure import PROGRAM
from shapes import write

from knowledge import export, read_table, save, train

# The choices and the bands of a motor tariff, which make 4,800 combinations.
FACTORS = {
    "region": ["north", "south", "east", "west", "coast", "hills", "city", "islands"],
    "vehicle": ["car", "van", "truck", "motorbike", "camper"],
    "cover": ["basic", "standard", "full"],
    "age": ["< 25", "[25..35)", "[35..50)", "[50..70)", ">= 70"],
    "mileage": ["< 5000", "[5000..12000)", "[12000..20000)", ">= 20000"],
    "garage": ["yes", "no"],
}
NUMBERS = {"age": range(17, 90), "mileage": range(0, 30_000, 500)}


def with_default(names, rows):
    default = ["otherwise", *[""] * (len(names) - 2), "refer"]
    return dict(zip(names, zip(*rows, default, strict=True), strict=True))


def checklist(count):
    """Each row tests two attributes of its own, so the leaves double with every row."""
    names = [f"{kind} {row}" for row in range(count) for kind in ("sign", "test")]
    rows = [
        [*("yes" if place // 2 == row else "*" for place in range(len(names))), f"action {row}"]
        for row in range(count)
    ]
    return with_default([*names, "action"], rows)


def tariff(count, stars=0.0):
    """Different rows in no order. Where a share of the cells is `*`, the rows overlap."""
    chance, rows = random.Random(0), {}
    combinations = list(itertools.product(*FACTORS.values()))
    while len(rows) < count:
        cells = tuple("*" if chance.random() < stars else c for c in chance.choice(combinations))
        if cells.count("*") <= 3:
            rows[cells] = f"band {chance.randrange(200)}"
    return with_default([*FACTORS, "premium"], [[*cells, band] for cells, band in rows.items()])


# Each table's columns for a number of rows, and its usual number.
TABLES = {
    "checklist": (checklist, 30),
    "tariff": (tariff, 1000),
    "overlapping": (lambda count: tariff(count, stars=0.25), 1000),
}


def answer(question, chance):
    """Mostly say no to a checklist's tests, so that a consultation gets far down it."""
    if question.is_number:
        return str(chance.choice(NUMBERS[question.name]))
    if question.name.startswith("test"):
        return "yes" if chance.random() < 0.03 else "no"
    return chance.choice(question.values)


def sizes(make, count, folder):
    print(f"  {'rows':>8}{'table':>10}{'saved':>10}{'.py':>10}{'.sql':>10}  kB")
    table, saved, *programs = (folder / f"sized.{end}" for end in ("csv", "pkl", "py", "sql"))
    for rows in (count // 2, count, count * 2, count * 4):
        write(table, make(rows))
        tree = train(read_table(table))
        save(tree, saved)
        for path in programs:
            export(tree, path)
        weights = (path.stat().st_size / 1000 for path in (table, saved, *programs))
        print(f"  {rows:8,}" + "".join(f"{weight:10.1f}" for weight in weights), flush=True)


def report(name, rounds, folder):
    make, count = TABLES[name]
    path = folder / f"{name}.csv"
    write(path, make(count))
    path.with_suffix(".toml").write_text('policy = "specific"')  # so that the author is not asked
    if (kind := train(read_table(path)).kind) != "rules":
        raise SystemExit(f"The {name} was read as {kind}, not as rules.")
    seconds = median(seconds_to_prompt([PROGRAM, str(path)]) for _ in range(rounds))
    print(f"{name}, {count:,} rows and a default: {1000 * seconds:.0f} ms to the first question")
    replies(path, answer)
    sizes(make, count, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=[*TABLES], help=", ".join(TABLES))
    parser.add_argument("--rounds", type=int, default=11, help="starts to take the median of")
    arguments = parser.parse_args()
    for name in arguments.tables:
        with tempfile.TemporaryDirectory() as scratch:
            report(name, arguments.rounds, Path(scratch))
