"""Times commands at the prompt, in processor time, on a table and on one a tenth of its size."""

import argparse
import random
import tempfile
import time
from pathlib import Path

import linked_tables
import shapes
from latency import Stopwatch, replies

SHOWING = ["stats", "tree", "plot -o {folder}/tree.png --force", "check"]
WRITTEN = {"rules": (0.25, False), "loose": (0.45, False), "key": (0.25, True)}
GAPS = {"records": 0.0, "gaps": 0.2}


def written(folder, name, scale):
    """Eleven choices and a range. In the loose rules, nearly half the cells are free."""
    stars, is_key = WRITTEN[name]
    shapes.write(folder / "table.csv", shapes.written(int(2000 * scale), stars, is_key, choices=11))
    return f"{folder}/table.csv --kind {'key' if is_key else 'rules --policy first'}"


def linked(folder, name, scale):
    make, count, profile = linked_tables.WORKBOOKS[name]
    (folder / "table.toml").write_text(profile)
    linked_tables.write(folder / "table.xlsx", make(int(count * scale)))
    return f"{folder}/table.xlsx"


def records(folder, name, scale):
    shapes.write(folder / "table.csv", shapes.records(int(100_000 * scale), gaps=GAPS[name]))
    return f"{folder}/table.csv"


TABLES = dict.fromkeys(WRITTEN, written) | dict.fromkeys(linked_tables.WORKBOOKS, linked)
TABLES |= dict.fromkeys(GAPS, records)


def answer(question, chance):
    return str(chance.randrange(100)) if question.is_number else chance.choice(question.values)


def seconds(source, line):
    """Each command has a session of its own, so that it finds nothing worked out already."""
    watch, chance = Stopwatch(time.process_time), random.Random(0)
    watch.begin(source)
    if line == "teach":
        while question := watch.question:
            watch.send(answer(question, chance))
        consultation = watch.session.interview.consultation
        other = next(each for each in consultation.tree.rank if each != consultation.conclusion)
        watch.time("command", f"teach {other}")
        while watch.session.teaching:
            watch.time("command", "")
    else:
        watch.time("command", line)
    return sum(watch.times["command"])


def report(name, folder):
    lines = ["teach"] if name in GAPS else [each.format(folder=folder) for each in SHOWING]
    sources = []
    for scale in (0.1, 1):
        (folder / str(scale)).mkdir()
        sources.append(TABLES[name](folder / str(scale), name, scale))
    print(name)
    for line in lines:
        small, large = (seconds(source, line) for source in sources)
        print(f"  {line.split()[0]:8}{small:6.2f} s for a tenth,{large:6.2f} s in full", flush=True)
    replies(sources[-1], answer, time.process_time)


if __name__ == "__main__":
    import expert_shell.plotting.trees  # noqa: F401  The first plot is not to pay for this.

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=[*TABLES], help=", ".join(TABLES))
    for name in parser.parse_args().tables:
        with tempfile.TemporaryDirectory() as scratch:
            report(name, Path(scratch))
