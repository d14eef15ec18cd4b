"""Times training and classifying beside YDF and scikit-learn, on every CSV file in a folder."""

import argparse
import json
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

from measure import PROGRAM, side_by_side

PEERS = Path(__file__).with_name("peers.py")


def report(table, folder, python, rounds):
    tenth, seen, unseen = (folder / f"{name}.csv" for name in ("tenth", "seen", "unseen"))
    with table.open() as lines:
        header, rows = next(lines), sum(1 for _ in lines)
    for path, start, stop in ((tenth, 0, 1), (seen, 0, 9), (unseen, 9, 10)):
        with table.open() as lines, path.open("w") as part:
            part.write(header)
            part.writelines(islice(lines, 1 + start * rows // 10, 1 + stop * rows // 10))
    tree = folder / "tree.pkl"
    times = side_by_side(
        {
            "train": [PROGRAM, "train", table, "-o", tree],
            "train a tenth": [PROGRAM, "train", tenth, "-o", folder / "tenth.pkl"],
            "train id3": [PROGRAM, "train", table, "--method", "id3", "-o", folder / "id3.pkl"],
            "classify": [PROGRAM, "classify", tree, table, "-o", folder / "out.csv"],
            "ydf": [python, PEERS, "ydf", table, folder],
            "scikit-learn": [python, PEERS, "scikit-learn", table, folder],
        },
        rounds,
    )
    held_out = subprocess.check_output([PROGRAM, "evaluate", seen, "--test", unseen, "--json"])
    print(f"{table.name}: {rows:,} rows, {json.loads(held_out)['accuracy']:.2%} on the last tenth")
    for name, (seconds, memory) in times.items():
        print(f"  {name:14}{seconds:7.2f} s{memory:7.0f} MB")
    s = {name: seconds for name, (seconds, _) in times.items()}
    print(f"  faster peer / train   {min(s['ydf'], s['scikit-learn']) / s['train']:5.1f}")
    print(f"  scikit-learn / id3    {s['scikit-learn'] / s['train id3']:5.1f}")
    print(f"  train / a tenth       {s['train'] / s['train a tenth']:5.1f}")
    print(f"  classify / train      {s['classify'] / s['train']:5.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--python", default=sys.executable, help="the one that has the peers")
    arguments = parser.parse_args()
    for path in sorted(arguments.tables.glob("*.csv")):
        with tempfile.TemporaryDirectory() as scratch:
            report(path, Path(scratch), arguments.python, arguments.rounds)
