"""Writes a table of an awkward shape, and prints its options: shapes.py SHAPE SCALE FILE.

Beside it, cases.csv has the cases to classify.
"""

import sys
from pathlib import Path

import numpy as np


def write(path, columns):
    cells = [np.asarray(column).astype(str).tolist() for column in columns.values()]
    with path.open("w") as file:
        file.write(",".join(columns) + "\n")
        file.writelines(",".join(row) + "\n" for row in zip(*cells, strict=True))


def words(prefix, codes):
    return np.array([f"{prefix}{code}" for code in range(codes.max() + 1)])[codes]


def records(rows, choices=12, numbers=0, gaps=0.0, seed=0):
    """The first four choices, and the first number, decide the outcome, with 5% noise."""
    random = np.random.default_rng(seed)
    codes, amounts = random.integers(4, size=(choices, rows)), random.random((numbers, rows))
    outcome = np.where(codes[0] < 2, codes[1] + (codes[2] > 1), codes[3]) + (amounts[:1] > 0.7).sum(
        0
    )
    outcome = np.where(random.random(rows) < 0.05, random.integers(5, size=rows), outcome % 5)
    columns = {f"q{i}": words("v", column) for i, column in enumerate(codes)}
    columns |= {f"x{i}": (column * 100).round(4) for i, column in enumerate(amounts)}
    if gaps:
        columns = {
            n: np.where(random.random(rows) < gaps, "?", c.astype(str)) for n, c in columns.items()
        }
    return columns | {"outcome": words("o", outcome)}


def lottery(rows, seed=0):
    """Random outcomes, so that id3 needs nearly a leaf for each row."""
    random = np.random.default_rng(seed)
    columns = {f"q{i}": words("v", random.integers(4, size=rows)) for i in range(14)}
    return columns | {"outcome": words("o", random.integers(6, size=rows))}


def many_outcomes(count):
    rows = np.arange(count * 10) % count
    digits = {f"digit{place}": words("d", rows // 10**place % 10) for place in range(4)}
    return digits | {"outcome": words("o", rows)}


def many_values(count):
    parts = np.arange(count * 20) % count
    noise = np.random.default_rng(0).integers(3, size=len(parts))
    return {"part": words("p", parts), "q": words("v", noise), "outcome": words("o", parts % 7)}


def deep(levels):
    """Each row has one symptom of its own, so the tree is one long chain."""
    columns = {f"q{i}": words("v", (np.arange(levels + 1) == i).astype(int)) for i in range(levels)}
    return columns | {"outcome": words("o", np.arange(levels + 1))}


def written(rows, stars, is_key, seed=0, choices=10):
    """Choices and a range. Rules have a dozen outcomes, and a key has one for each row."""
    random = np.random.default_rng(seed)
    columns = {f"q{i}": words("v", random.integers(4, size=rows)) for i in range(choices)}
    lows = random.integers(90, size=rows)
    columns["size"] = np.array([f"{low}-{low + 30}" for low in lows])
    free = "?" if is_key else "*"
    columns = {n: np.where(random.random(rows) < stars, free, c) for n, c in columns.items()}
    return columns | {"outcome": words("o", np.arange(rows) % (rows if is_key else 12))}


def cases_for(table, count, seed=0):
    """Cases that fit some row each, with a fifth of their answers not known."""
    random = np.random.default_rng(seed)
    rows, cases = random.integers(len(table["outcome"]), size=count), {}
    for name, cells in table.items():
        cells = np.array([cell.partition("-")[0] for cell in cells])[rows]
        cells = np.where(np.isin(cells, ["*", "?"]), "50" if name == "size" else "v0", cells)
        cases[name] = np.where((random.random(count) < 0.2) & (name != "outcome"), "?", cells)
    return cases


# Each shape's columns, for a scale where 1 is its full size, and its training options.
SHAPES = {
    "rows": (lambda scale: records(int(1e6 * scale), numbers=2), []),
    "gaps": (lambda scale: records(int(1e5 * scale), gaps=0.2), []),
    "columns": (lambda scale: records(2000, choices=int(2000 * scale)), []),
    "outcomes": (lambda scale: many_outcomes(int(5000 * scale)), []),
    "values": (lambda scale: many_values(int(5000 * scale)), []),
    "depth": (lambda scale: deep(int(500 * scale)), ["--method", "id3"]),
    "leaves": (lambda scale: lottery(int(140_000 * scale)), ["--method", "id3"]),
    "rules": (lambda scale: written(int(2000 * scale), 0.25, False), ["--kind", "rules"]),
    "key": (lambda scale: written(int(2000 * scale), 0.05, True), ["--kind", "key"]),
}

if __name__ == "__main__":
    make, options = SHAPES[sys.argv[1]]
    path, scale = Path(sys.argv[3]), float(sys.argv[2])
    write(path, table := make(scale))
    if "--kind" in options:
        write(path.with_name("cases.csv"), cases_for(table, int(20_000 * scale)))
    else:  # The deep table has one row for each outcome, as a key does.
        options = ["--kind", "records", *options]
        path.with_name("cases.csv").symlink_to(path)
    print(*options)
