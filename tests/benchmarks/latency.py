"""Times the start of the program, each reply at the prompt, and long answer files."""

import gc
import io
import os
import random
import sys
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from statistics import median

import pexpect
from measure import PROGRAM, side_by_side
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document
from shapes import lottery, many_values, write

import expert_shell.commands  # noqa: F401
from expert_shell.conversation.session import Feed, Session
from expert_shell.lines.completion import ShellCompleter
from expert_shell.lines.dispatch import respond
from expert_shell.lines.prompt import _toolbar
from expert_shell.output.screen import Screen
from knowledge import read_table, save, train

BARE = [sys.executable, "-c", "from prompt_toolkit import prompt; prompt('you ')"]


def saved(folder, name, columns):
    write(folder / f"{name}.csv", columns)
    tree = train(read_table(folder / f"{name}.csv", kind="records"), method="id3")
    save(tree, folder / f"{name}.pkl")
    return str(folder / f"{name}.pkl"), tree


def seconds_to_prompt(command):
    started = time.perf_counter()
    child = pexpect.spawn(command[0], command[1:], env=os.environ | {"TERM": "xterm"})
    child.expect(r"\x1b\[\?2004h")  # prompt_toolkit sends this as it draws a prompt
    elapsed = time.perf_counter() - started
    child.close(force=True)
    return elapsed


def starts(tree_file):
    commands = {
        "bare prompt": BARE,
        "saved tree": [PROGRAM, tree_file],
        "lenses": [PROGRAM, "lenses"],
    }
    rounds = [[seconds_to_prompt(command) for command in commands.values()] for _ in range(21)]
    times = [median(column) for column in zip(*rounds, strict=True)]
    for name, seconds in zip(commands, times, strict=True):
        print(f"  {name:14}{1000 * seconds:6.0f} ms{seconds / times[0]:6.2f} x")


class Stopwatch:
    """Times the replies in fresh sessions, each with the toolbar that the next prompt shows."""

    def __init__(self, clock):
        self.clock, self.times = clock, {}

    def begin(self, source):
        gc.collect()  # Earlier sessions are not this one's to clear up.
        self.session = Session(Feed(), Feed(is_typed=True))
        self.send(f"consult {source}")

    @property
    def question(self):
        return self.session.interview.question

    def send(self, line):
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            Screen(wants_json=bool).show_all(respond(self.session, line))
            _toolbar(self.session)

    def time(self, kind, line):
        started = self.clock()
        if kind == "Tab":
            list(ShellCompleter(self.session).get_completions(Document(line), CompleteEvent()))
        else:
            self.send(line)
        self.times.setdefault(kind, []).append(self.clock() - started)

    def report(self):
        for kind, seconds in self.times.items():
            print(
                f"  {kind:8}median{1000 * median(seconds):6.1f} ms,"
                f" slowest{1000 * max(seconds):6.1f} ms"
            )


def replies(
    source, answer=lambda question, chance: chance.choice(question.values), clock=time.perf_counter
):
    """Print each kind of reply's times in 12 consultations, from no `?` to nothing else."""
    watch = Stopwatch(clock)
    for seed in range(12):
        chance = random.Random(seed)
        watch.begin(source)
        while question := watch.question:
            value = answer(question, chance)
            watch.time("Tab", value[:2])
            watch.time("why", "why")
            watch.time("answer", value)
            watch.time("back", "back")
            watch.time(*(("?", "?") if chance.random() < seed / 11 else ("answer", value)))
        watch.time("how", "how")
        watch.time("whatif", "whatif")
    watch.report()


def replays(folder, source, tree):
    chance = random.Random(0)
    parts = [
        "".join(f"{each.name} = {chance.choice(each.values)}\n" for each in tree.attributes)
        for _ in range(10_000)
    ]
    commands = {}
    for count in (1, 10_000):
        (folder / f"{count}.answers").write_text("---\n".join(parts[:count]))
        commands[count] = [
            PROGRAM,
            "consult",
            source,
            "--answers",
            folder / f"{count}.answers",
            "--json",
        ]
    times = side_by_side(commands, 5)
    one, many = times[1][0], times[10_000][0]
    print(f"  {Path(source).name:14}one{one:6.2f} s, 10,000{many:6.2f} s{many / one:6.1f} x")


if __name__ == "__main__":
    from knowledge.examples import example_path

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small, small_tree = saved(folder, "small", lottery(1200))
        large, large_tree = saved(folder, "large", lottery(6200))
        wide, _ = saved(folder, "wide", many_values(5000))
        print(f"To the first question; the saved tree has {small_tree.size.leaves:,} leaves")
        starts(small)
        print(f"Replies with {large_tree.size.leaves:,} leaves")
        replies(large)
        print("Replies at a question with 5,000 choices")
        replies(wide)
        print("Answer files that give every attribute by name, at random")
        lenses = train(read_table(example_path("lenses")))
        save(lenses, folder / "lenses.pkl")
        replays(folder, "lenses", lenses)
        replays(folder, str(folder / "lenses.pkl"), lenses)
        replays(folder, small, small_tree)
