"""Times every command on tables of awkward shapes, at a tenth of their size and in full."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import PROGRAM, run

FORMATS = [".py", ".sql", ".clp", ".md", ".dot", ".pkl", ".html"]
# check may find clashes, and some forms refuse a tree that is too large or has thresholds.
ALLOWED = {"check": (0, 1)} | {f"export {end}": (0, 2) for end in (".md", ".dot", ".pkl")}
ALLOWED["gains"] = (0, 2)  # Rules have none.


def commands(folder, options):
    table, tree = folder / "table.csv", folder / "tree.pkl"
    cases = folder / "cases.csv"
    tested = ["--folds", "2"] if "records" in options else ["--test", cases]
    return {
        "train": ["train", table, "-o", tree, *options],
        "stats": ["stats", tree],
        "rules": ["rules", tree],
        "tree": ["tree", tree],
        "plot": ["plot", tree, "-o", folder / "tree.png"],
        "consult": ["consult", tree, "--answers", folder / "answers"],
        "gains": ["gains", table, *options],
        "check": ["check", table, *options],
        "evaluate": ["evaluate", table, *tested, *options],
        "classify": ["classify", tree, cases, "-o", folder / "out.csv"],
    } | {f"export {end}": ["export", tree, "-o", folder / f"out{end}"] for end in FORMATS}


API = """
import sys, knowledge
table = knowledge.read_table(sys.argv[1], kind="records")
tree = knowledge.train(table)
knowledge.what_if(knowledge.consult(tree, table.answers(0)), 12)
knowledge.gains(table), knowledge.classify(tree, sys.argv[1]).write(sys.argv[2])
"""
# The same lines typed at the prompt of a pseudo-terminal, one by one.
PROMPT = """
import sys, pexpect
settings = {"PAGER": "cat", "PROMPT_TOOLKIT_NO_CPR": "1"}
shell = pexpect.spawn(sys.argv[1], timeout=600, env=settings | {"XDG_STATE_HOME": sys.argv[3]})
shell.delaybeforesend = None
for line in open(sys.argv[2]).read().splitlines():
    shell.expect_exact("\\x1b[?2004h")
    shell.send(line + "\\r")
shell.read()
"""


def interfaces(folder, options):
    """Train, consult, and run gains and classify, in one process through each interface."""
    table, out, script = folder / "table.csv", folder / "out.csv", folder / "script"
    training = " ".join(options)
    lines = [f"train {table} {training}", f"consult --answers {folder / 'answers'}"]
    script.write_text("\n".join([*lines, "gains", f"classify {table} -o {out}", "quit"]))
    return {
        "as a script": [PROGRAM, "run", script],
        "at a prompt": [sys.executable, "-c", PROMPT, PROGRAM, script, folder],
        "from Python": [sys.executable, "-c", API, table, out],
    }


def prepare(shape, scale, folder):
    """Make the table in another process, since a child's peak memory starts at its parent's."""
    script = Path(__file__).with_name("shapes.py")
    options = subprocess.check_output(
        [sys.executable, script, shape, str(scale), folder / "table.csv"]
    )
    with (folder / "cases.csv").open() as table:
        names, values = (next(table).strip().split(",")[:-1] for _ in range(2))
    facts = [f"{name} = {value}" for name, value in zip(names, values, strict=True)]
    (folder / "answers").write_text("\n".join([*facts, "how", "whatif"]))
    return options.decode().split()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    every = ["rows", "gaps", "columns", "outcomes", "values", "depth", "leaves", "rules", "key"]
    parser.add_argument("shapes", nargs="*", default=every)
    parser.add_argument("--scale", type=float, default=1, help="what counts as the full size")
    arguments = parser.parse_args()
    for shape in arguments.shapes:
        results = []
        for scale in (arguments.scale / 10, arguments.scale):
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(scratch)
                options = prepare(shape, scale, folder)
                listed = {n: [PROGRAM, *words] for n, words in commands(folder, options).items()}
                if shape == "rows" and not results:  # These only repeat the commands' work.
                    listed |= interfaces(folder, options)
                results.append(
                    {n: run(*c, allowed=ALLOWED.get(n, (0,))) for n, c in listed.items()}
                )
        print(f"{shape:14}{'a tenth':>17}{'in full':>17}", flush=True)
        for name in results[0]:
            figures = (
                "{:7.2f} s{:5.0f} MB".format(*each[name]) for each in results if name in each
            )
            print(f"  {name:12}{''.join(figures)}", flush=True)
