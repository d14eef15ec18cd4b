"""Times consultations with linked tables, in processor time, and weighs what is saved."""

import argparse
import itertools
import random
import resource
import tempfile
import time
from pathlib import Path
from statistics import median

from latency import replies, seconds_to_prompt
from measure import PROGRAM
from openpyxl import Workbook

from knowledge import read_table, save, train

SHEETS = 20
STATES = ["red", "green", "blue", "white", "black"]
BANDS = ["< 10", "[10..20)", "[20..30)", ">= 30"]


def scorecard(signs):
    """Signs of 1 to 5 points, whose total falls in one of three bands."""
    chance = random.Random(0)
    points = [[f"sign {number}", chance.randint(1, 5)] for number in range(signs)]
    third = sum(each for _, each in points) // 3
    bands = [[f">= {2 * third}", "high"], [f">= {third}", "medium"], ["otherwise", "low"]]
    return {"bands": [["score", "risk"], *bands], "signs": [["sign", "score"], *points]}


def rules(names, outcomes, count, chance):
    """Different rows on two choices and a number, of which there are 100 combinations."""
    cells = chance.sample([*itertools.product(STATES, STATES, BANDS)], count)
    return [names, *([*row, each] for row, each in zip(cells, itertools.cycle(outcomes)))]


def routed(count):
    """The first sheet goes to any of the others."""
    chance, fixes = random.Random(0), [f"fix {number}" for number in range(30)]
    names = [f"part {number}" for number in range(SHEETS)]
    routes = [f"go to {name}" for name in names[1:]]
    return {
        name: rules(
            [f"lamp {number}", f"wire {number}", f"load {number}", "action"],
            fixes if number else routes,
            count,
            chance,
        )
        for number, name in enumerate(names)
    }


def chained(count):
    """Each sheet needs the outcome of the next."""
    chance = random.Random(0)
    return {
        f"part {number}": rules(
            [f"state {number + 1}", f"wire {number}", f"load {number}", f"state {number}"],
            STATES,
            count,
            chance,
        )
        for number in range(SHEETS)
    }


# Each workbook's sheets for a number of rows, its usual number, and its profile.
WORKBOOKS = {
    "scorecard": (scorecard, 30, '[sheets.signs]\nlayout = "scorecard"'),
    "routed": (routed, 100, "".join(f'[sheets."part {n}"]\nkind = "rules"\n' for n in range(20))),
    "chained": (chained, 100, '[sheets."part 19"]\nkind = "rules"'),
}


def write(path, sheets):
    book = Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)


def answer(question, chance):
    return str(chance.randrange(40)) if question.is_number else chance.choice(question.values)


def seconds_to_start(path):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds_to_prompt([PROGRAM, str(path)])
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def report(name, rounds, folder):
    make, count, profile = WORKBOOKS[name]
    path, saved = folder / f"{name}.xlsx", folder / f"{name}.pkl"
    path.with_suffix(".toml").write_text(profile)
    for rows in (count // 2, count):
        write(path, sheets := make(rows))
        tree = train(read_table(path))
        if [each.kind for each in tree.tables] != ["rules"] * len(sheets):
            raise SystemExit(f"The {name} workbook was not read as linked rules.")
        save(tree, saved)
        print(f"{name}, {tree.rule_count:,} rows: {saved.stat().st_size / 1000:.0f} kB saved")
    seconds = median(seconds_to_start(path) for _ in range(rounds))
    print(f"  {1000 * seconds:.0f} ms to the first question")
    replies(path, answer, time.process_time)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workbooks", nargs="*", default=[*WORKBOOKS], help=", ".join(WORKBOOKS))
    parser.add_argument("--rounds", type=int, default=5, help="starts to take the median of")
    arguments = parser.parse_args()
    for name in arguments.workbooks:
        with tempfile.TemporaryDirectory() as scratch:
            report(name, arguments.rounds, Path(scratch))
