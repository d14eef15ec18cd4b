"""Scores default training on every CSV file in a folder, with row i in fold i mod 10.

If the folder has a peers.tsv (table, peer, accuracy, questions), those scores stand beside ours.
"""

import argparse
import csv
import tempfile
from pathlib import Path
from statistics import mean

from knowledge import classify, read_table, train

FOLDS = 10


def score(path, folder):
    with path.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    right = questions = 0
    for fold in range(FOLDS):
        parts = {
            "seen": [r for i, r in enumerate(rows) if i % FOLDS != fold],
            "unseen": rows[fold::FOLDS],
        }
        for name, part in parts.items():
            with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([header, *part])
        result = classify(train(read_table(folder / "seen.csv")), folder / "unseen.csv")
        pairs = zip(result.conclusions, parts["unseen"], strict=True)
        right += sum(conclusion.casefold() == row[-1].casefold() for conclusion, row in pairs)
        questions += result.results.questions.sum()
    return 100 * right / len(rows), questions / len(rows)


def recorded(path):
    scores = {}
    if path.exists():
        for row in csv.DictReader(path.read_text().splitlines(), delimiter="\t"):
            figures = float(row["accuracy"]), float(row["questions"])
            scores.setdefault(row["peer"], {})[row["table"]] = figures
    return scores


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    tables = parser.parse_args().tables
    with tempfile.TemporaryDirectory() as scratch:
        ours = {path.stem: score(path, Path(scratch)) for path in sorted(tables.glob("*.csv"))}
    scores = {"expert-shell": ours, **recorded(tables / "peers.tsv")}
    print(f"{'accuracy, questions':20}" + "".join(f"{peer:>14}" for peer in scores))
    for name in [*ours, "mean"]:
        rows = [
            [mean(column) for column in zip(*map(each.get, ours), strict=True)]
            if name == "mean"
            else each[name]
            for each in scores.values()
        ]
        print(f"{name:20}" + "".join(f"{accuracy:8.2f}{asked:6.2f}" for accuracy, asked in rows))
