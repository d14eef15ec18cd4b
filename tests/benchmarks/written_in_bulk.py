"""Times `classify` on rules and keys with a fifth of the answers missing, in processor time."""

import argparse
import tempfile
import time
from pathlib import Path

import linked_tables
import numpy as np
from shapes import cases_for, words, write

from knowledge import classify, read_table, train
from knowledge.examples import example_path
from knowledge.values.conditions import example_of


def made(rows, columns, stars, folder, count, **options):
    """Choices of four values, and a range. Each case fits some row."""
    random, is_key = np.random.default_rng(0), options["kind"] == "key"
    table = {f"q{i}": words("v", random.integers(4, size=rows)) for i in range(columns - 1)}
    table["size"] = np.array([f"{low}-{low + 30}" for low in random.integers(90, size=rows)])
    free = "?" if is_key else "*"
    table = {n: np.where(random.random(rows) < stars, free, c) for n, c in table.items()}
    outcomes = np.arange(rows) % (rows if is_key else 12)
    table["outcome"] = outcomes.astype(str) if "sum" in options.values() else words("o", outcomes)
    write(folder / "table.csv", table)
    write(folder / "cases.csv", cases_for(table, count))
    return train(read_table(folder / "table.csv", **options))


def at_random(path, folder, count):
    """The answers are drawn one by one, so a case may fit no row."""
    tree, random, cases = train(read_table(path)), np.random.default_rng(0), {}
    for each in tree.asked:
        parts = each.cut_by(tree.written_tests(each.name))
        answers = random.choice([str(example_of(part)) for part in parts], count)
        cases[each.name] = np.where(random.random(count) < 0.2, "?", answers)
    write(folder / "cases.csv", cases)
    return tree


def bundled(name):
    return lambda *where: at_random(example_path(name), *where)


def linked(name):
    def make(folder, count):
        sheets, rows, profile = linked_tables.WORKBOOKS[name]
        linked_tables.write(folder / "table.xlsx", sheets(rows))
        (folder / "table.toml").write_text(profile)
        return at_random(folder / "table.xlsx", folder, count)

    return make


def rules(rows, stars, policy="first"):
    return lambda *where: made(rows, 12, stars, *where, kind="rules", policy=policy)


def key(rows, characters):
    return lambda *where: made(rows, characters, 0.05, *where, kind="key")


TABLES = {
    **{name: bundled(name) for name in ("pump", "trees", "repairs")},
    **{f"rules-{rows}": rules(rows, 0.25) for rows in (200, 2000)},
    **{f"loose-{rows}": rules(rows, 0.6) for rows in (200, 2000)},
    **{f"key-{rows}x{size}": key(rows, size) for rows in (50, 500) for size in (12, 30)},
    **{f"{policy}-200": rules(200, 0.25, policy) for policy in ("all", "sum")},
    **{name: linked(name) for name in ("scorecard", "routed")},
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=[*TABLES], help=", ".join(TABLES))
    parser.add_argument("--cases", type=int, default=100_000)
    arguments = parser.parse_args()
    for name in arguments.tables:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            tree = TABLES[name](folder, arguments.cases)
            start = time.process_time()
            classify(tree, folder / "cases.csv").write(folder / "out.csv")
            rate = arguments.cases / (time.process_time() - start)
        print(f"{name:14}{rate:10,.0f} rows a second", flush=True)
