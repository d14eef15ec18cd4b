"""Times us beside XGBoost, YDF and scikit-learn, on every CSV file in a folder.

Commands are timed as whole processes, from file to file. `fit` and `predict_proba` are timed as
calls, on a pandas frame.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from measure import PROGRAM, side_by_side

PEERS = Path(__file__).with_name("peers.py")


def write_parts(table, folder):
    """Write the table with a fifth of its answers blank, and its first nine and last tenths."""
    import numpy as np
    import polars as pl

    frame, random = pl.read_csv(table, infer_schema=False), np.random.default_rng(0)
    frame.with_columns(
        pl.when(pl.Series(random.random(len(frame)) >= 0.2)).then(name).alias(name)
        for name in frame.columns[:-1]
    ).write_csv(folder / "gaps.csv")
    frame.head(-(len(frame) // 10)).write_csv(folder / "seen.csv")
    frame.tail(len(frame) // 10).write_csv(folder / "tenth.csv")


def show(job, ours, theirs, peer, memory=None):
    size = f"{memory:6.0f} MB" if memory else ""
    print(f"  {job:28}{ours:6.2f} s{size:9}  {peer:13}{theirs:6.2f} s{theirs / ours:6.1f} times")


def report(table, folder, python, rounds):
    # In a process of its own, since a child's peak memory starts from its parent's.
    subprocess.run([sys.executable, __file__, table, "--parts", folder], check=True)
    tree, gaps, seen, tenth = (folder / n for n in ("t.pkl", "gaps.csv", "seen.csv", "tenth.csv"))
    scores = subprocess.check_output([PROGRAM, "evaluate", seen, "--test", tenth, "--json"])
    print(f"{table.name}: {json.loads(scores)['accuracy']:.2%} on the last tenth, held out")

    def beside_ydf(job, command, cases, rounds, **others):
        peer = [python, PEERS, f"ydf_{command[0]}", cases, folder]
        times = side_by_side({job: [PROGRAM, *command], "YDF": peer, **others}, rounds)
        show(job, times[job][0], times["YDF"][0], "YDF", times[job][1])
        for name in others:
            print(f"  {name:28}{times[name][0]:6.2f} s{times[name][1]:6.0f} MB")

    others = {
        "XGBoost": [python, PEERS, "xgboost_train", table, folder],
        "train on a tenth": [PROGRAM, "train", tenth, "-o", folder / "tenth.pkl"],
    }
    beside_ydf("train -o", ["train", table, "-o", tree], table, 3 * rounds, **others)
    for cases, how in ((table, "whole rows"), (gaps, "a fifth missing")):
        out = folder / "out.csv"
        beside_ydf(f"classify, {how}", ["classify", tree, cases, "-o", out], cases, rounds)
        out.unlink()
        beside_ydf(f"evaluate, {how}", ["evaluate", tree, "--test", cases], cases, rounds)

    def calls(job):
        return json.loads(subprocess.check_output([sys.executable, PEERS, job, table, folder]))

    runs = [(calls("estimator"), calls("scikit_learn")) for _ in range(rounds)]
    for call in ("fit", "predict_proba"):
        ours, theirs = (median(run[call] for run in side) for side in zip(*runs, strict=True))
        show(call, ours, theirs, "scikit-learn")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--rounds", type=int, default=1, help="training gets three times as many")
    parser.add_argument("--python", default=sys.executable, help="the one that has the peers")
    parser.add_argument("--parts", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.parts:
        write_parts(arguments.tables, arguments.parts)
        sys.exit()
    for path in sorted(arguments.tables.glob("*.csv")):
        with tempfile.TemporaryDirectory() as scratch:
            report(path, Path(scratch), arguments.python, arguments.rounds)
