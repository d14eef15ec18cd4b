"""Scores default training on every CSV file in a folder, with row i in fold i mod 10.

With --unknown, the first 1,000 rows are consulted, and a fifth of their answers are "don't know".
If the folder has the peers' recorded scores, they stand beside ours.
"""

import argparse
import csv
import tempfile
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean

from knowledge import InputError, consult, read_table, train

FOLDS = 10


def held(tree, cells):
    """Give an answer only when it is asked for. A value that training never saw is not known."""
    state = consult(tree)
    while question := state.question:
        try:
            state = state.answer(question.name, cells[question.name])
        except InputError:
            state = state.answer(question.name, None)
    return state


def score(path, with_unknowns):
    """Return the accuracy, the questions, the share decided, and the share decided rightly."""
    with path.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    results = []
    for fold in range(FOLDS):
        with tempfile.TemporaryDirectory() as folder:
            seen = Path(folder, "seen.csv")
            with seen.open("w", newline="", encoding="utf-8") as file:
                others = (row for number, row in enumerate(rows) if number % FOLDS != fold)
                csv.writer(file).writerows([header, *others])
            tree = train(read_table(seen))
        for number in range(fold, min(len(rows), 1000) if with_unknowns else len(rows), FOLDS):
            cells = dict(zip(header, rows[number], strict=True))
            for column, name in enumerate(header if with_unknowns else ()):
                if zlib.crc32(f"{number},{column}".encode()) % 5 == 0:
                    cells[name] = None
            end = held(tree, cells)
            is_right = end.conclusion.casefold() == rows[number][-1].casefold()
            results.append((is_right, len(end.answers), end.decided, end.decided and is_right))
    return [mean(column) for column in zip(*results, strict=True)]


def recorded(folder, with_unknowns):
    """Return each peer's accuracies, by table."""
    path = folder / ("peers-unknowns.tsv" if with_unknowns else "peers.tsv")
    rows = csv.DictReader(path.read_text().splitlines() if path.exists() else [], delimiter="\t")
    scores = {}
    for row in rows:
        table = row.pop("table")
        for peer, accuracy in row.items() if with_unknowns else [(row["peer"], row["accuracy"])]:
            scores.setdefault(peer, {})[table] = float(accuracy)
    return scores


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--unknown", action="store_true")
    arguments = parser.parse_args()
    paths = sorted(arguments.tables.glob("*.csv"))
    with ProcessPoolExecutor() as pool:
        scores = pool.map(partial(score, with_unknowns=arguments.unknown), paths)
        ours = dict(zip((path.stem for path in paths), scores, strict=True))
    peers = recorded(arguments.tables, arguments.unknown)
    for each in peers.values():
        each["mean"] = mean(each[name] for name in ours)
    ours["mean"] = [mean(column) for column in zip(*ours.values(), strict=True)]
    print(f"{'':18} accuracy questions decided  right" + "".join(f"{peer:>14}" for peer in peers))
    for name, (accuracy, questions, decided, rightly) in ours.items():
        figures = f"{accuracy:9.2%}{questions:10.2f}{decided:8.1%}{rightly / (decided or 1):7.1%}"
        print(f"{name:18}{figures}" + "".join(f"{each[name]:14.2f}" for each in peers.values()))
