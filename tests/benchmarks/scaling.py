"""Times every command on tables of awkward shapes, at a tenth of their size and in full."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import PROGRAM, run


def commands(folder, options):
    table, tree = folder / "table.csv", folder / "tree.pkl"
    return {
        "train": ["train", table, "-o", tree, *options],
        "stats": ["stats", tree],
        "rules": ["rules", tree],
        "tree": ["tree", tree],
        "plot": ["plot", tree, "-o", folder / "tree.png"],
        "consult": ["consult", tree, "--answers", folder / "answers"],
        "gains": ["gains", table],
        "columns": ["columns", table],
        "check": ["check", table, *options],
        "evaluate": ["evaluate", table, *options],
        "classify": ["classify", tree, table, "-o", folder / "out.csv"],
        "export .py": ["export", tree, "-o", folder / "tree.py"],
        "export .html": ["export", tree, "-o", folder / "tree.html"],
    }


def prepare(shape, scale, folder):
    """Make the table in another process, since a child's peak memory starts at its parent's."""
    script = Path(__file__).with_name("shapes.py")
    options = subprocess.check_output(
        [sys.executable, script, shape, str(scale), folder / "table.csv"]
    )
    with (folder / "table.csv").open() as table:
        names, values = (next(table).strip().split(",")[:-1] for _ in range(2))
    facts = [f"{name} = {value}" for name, value in zip(names, values, strict=True)]
    (folder / "answers").write_text("\n".join([*facts, "how", "whatif"]))
    return options.decode().split()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    every = ["rows", "gaps", "columns", "outcomes", "values", "depth", "leaves"]
    parser.add_argument("shapes", nargs="*", default=every)
    for shape in parser.parse_args().shapes:
        results = []
        for scale in (0.1, 1):
            with tempfile.TemporaryDirectory() as scratch:
                listed = commands(Path(scratch), prepare(shape, scale, Path(scratch)))
                # check may find clashes, and a page may be refused as too large.
                allowed = {"check": (0, 1), "export .html": (0, 2)}
                results.append(
                    {n: run(PROGRAM, *c, allowed=allowed.get(n, (0,))) for n, c in listed.items()}
                )
        print(f"{shape:14}{'a tenth':>17}{'in full':>17}", flush=True)
        for name in results[0]:
            print(
                f"  {name:12}"
                + "".join("{:7.2f} s{:5.0f} MB".format(*each[name]) for each in results)
            )
