"""What `trace` prints, held against ID3 as the textbook writes it, and against the trained tree."""

import math
import random
import re
from collections import Counter

import pytest
from samples import as_csv, random_rows, write
from textbook import entropy, gain, possible_splits, textbook


def steps(shell, rows, *options):
    """Return the text of each node, and the closing lines."""
    done = shell("trace", write(as_csv(rows)), "--kind", "records", "--header", *options)
    assert done.status == 0, done.err
    _, *nodes, foot = done.out.split("\n\n")
    return nodes, foot


def gains_in(step):
    return {name: float(bits) for name, bits in re.findall(r"Gain of (\w+) = .* = (.*)", step)}


def counts_in(text):
    return {name: int(cases) for cases, name in re.findall(r"(\d+) ([xyz])\b", text)}


def test_the_fish(shell):
    out = shell("trace", "fish").out
    assert re.findall(r"\) = (.*)", out) == ["0.971", "0.420", "0.171", "0.918", "0.918"]


@pytest.mark.parametrize("seed", range(15))
def test_every_step_is_the_textbooks(shell, seed):
    header, *all_rows = random_rows(seed, rows=20 + 5 * seed)
    nodes, _ = steps(shell, [header, *all_rows], "--method", "id3", "--depth", 99)

    def check(rows, expected):
        step = nodes.pop(0)
        assert counts_in(step.splitlines()[0]) == Counter(row[-1] for row in rows)
        assert float(re.search(r"Entropy (?:.* )?= ([\d.]+\d|0)", step)[1]) == pytest.approx(
            entropy(rows), abs=6e-4
        )
        if isinstance(expected, Counter):
            assert "Stop" in step
            assert "Choose" not in step
            return
        best = {
            name: max(splits, key=lambda split: round(gain(rows, split), 9))
            for column, name in enumerate(header[:-1])
            if (splits := possible_splits(rows, column))
        }
        gains = {name: gain(rows, split) for name, split in best.items()}
        assert gains_in(step) == pytest.approx(gains, abs=6e-4)
        for name, split in best.items():
            subsets = re.findall(rf"^    {name} .*: (.*), entropy", step, re.M)
            assert [*map(counts_in, subsets)] == [Counter(r[-1] for r in each) for each in split]
        column, subtrees = expected
        assert re.search(r"Choose (\w+)", step)[1] == header[column]
        if "every answer gives the same" not in step:
            for branch, subtree in zip(best[header[column]], subtrees, strict=True):
                check(branch, subtree)

    check(all_rows, textbook(all_rows))
    assert not nodes


@pytest.mark.parametrize("seed", range(12))
def test_brief_explains_each_choice_and_keeps_the_trees_questions(shell, seed):
    rows = random_rows(seed, rows=300, gaps=0.05 * (seed % 2))
    options = ["--method", "brief", *[[], ["--max-depth", 2], ["--ask-first", "size"]][seed % 3]]
    nodes, foot = steps(shell, rows, *options, "--depth", 99)
    kept = set()
    for step in nodes:
        if chosen := re.search(r"Choose (\w+)", step):
            kept |= set() if "removed" in step else {chosen[1]}
            if (gains := gains_in(step)) and gains[chosen[1]] < max(gains.values()):
                assert f"{next(iter(gains))} gains more, but" in step
    tree = shell("tree", "table.csv", "--kind", "records", *options).out
    assert kept == set(re.findall(r"(\w+)\?", tree))
    made, pruned = map(int, re.search(r"made (\d+) .* removed (\d+)", foot).groups())
    assert made - pruned >= sum("Choose" in s and "Pruning" not in s for s in nodes) > 0
    assert any("Pruning then removed" in step for step in nodes) == (pruned > 0)


def test_missing_values_lower_a_gain(shell):
    header, *rows = random_rows(0, rows=80, gaps=0.2)
    nodes, _ = steps(shell, [header, *rows], "--method", "id3", "--depth", 1)
    for column, name in enumerate(header[:-1]):
        known = [row for row in rows if row[column] != "?"]
        best = max(gain(known, each) for each in possible_splits(known, column))
        assert gains_in(nodes[0])[name] == pytest.approx(best * len(known) / 80, abs=6e-4)


def test_reasons_to_stop(shell):
    rows = [["a", "b", "o"], *["pux", "puy", "pux", "pvz", "qux", "qvy", "qvy"]]
    assert "no attribute is left" in "".join(steps(shell, rows, "--method", "id3")[0])
    assert "your limit" in "".join(steps(shell, rows, "--method", "id3", "--max-depth", 1)[0])


def test_a_question_that_changes_nothing_is_reported_as_removed(shell):
    rows = [["a", "b", "c", "o"]]
    rows += [[a, b, c, "xy"[b == c]] for a in "pq" for b in "uv" for c in "uv"]
    nodes, _ = steps(shell, rows, "--method", "id3")
    assert ["go on alike" in step for step in nodes] == [True] + [False] * 14


@pytest.mark.parametrize("method", ["id3", "brief"])
def test_a_large_table_does_not_flood_the_screen(shell, method):
    chance = random.Random(0)
    rows = [[f"v{chance.randrange(25)}" for _ in range(60)] for _ in range(1500)]
    rows = [[f"q{n}" for n in range(61)], *([*row, row[0] + row[1][-1]] for row in rows)]
    nodes, foot = steps(shell, rows, "--method", method)
    assert "\n".join(nodes).count("\n") < 250
    assert "--depth N" in foot


def test_a_sampled_table(shell):
    rows = random_rows(0, rows=100_000)
    nodes, _ = steps(shell, rows, "--method", "brief", "--depth", 1)
    best = gain(rows[1:], [[r for r in rows[1:] if (r[3] > 16) == side] for side in (0, 1)])
    assert gains_in(nodes[0])["weight"] == pytest.approx(best, abs=6e-4)
    assert "Choose weight" in nodes[0]


@pytest.mark.parametrize("name", ["pump", "trees", "repairs"])
def test_what_was_written_has_no_trace(shell, name):
    done = shell("trace", name)
    assert (done.status, "no learning to trace" in done.err) == (2, True)


def test_help_explains_the_words(shell):
    assert "0.971" in shell("help", "entropy").out
    assert "0.420" in shell("help", "gain").out
    assert "usage" in shell("help", "gains").out


@pytest.mark.parametrize("source", [["soybean"], ["table.csv", "--weight", "n"]])
def test_every_sum_comes_out_on_a_calculator(shell, source):
    write("a,n,o\np,0.00003,x\nq,0.00014,y\n")
    out = " ".join(shell("trace", *source).out.split())
    sums = re.findall(r"Entropy = ((?:- ?[\d.]+/[\d.]+ log2\(\S+\) )+)= ([\d.]+)", out)
    assert any("." in terms for terms, _ in sums)
    for terms, printed in sums:
        shares = [float(a) / float(b) for a, b in re.findall(r"\(([\d.]+)/([\d.]+)\)", terms)]
        assert -sum(p * math.log2(p) for p in shares) == pytest.approx(float(printed), abs=2e-3)
