"""The graph that the printed steps, the drawings and the page without a script are made from."""

import random
import re
from pathlib import Path

import pytest
from samples import tree_of

from knowledge import InputError, export
from knowledge.consulting import graph


def offered(tree, suffix):
    export(tree, f"tree{suffix}")
    pattern = {".html": r">([^<&]*\d[^<&]*)</a>", ".md": r"- \*(.*\d.*?)\* →"}[suffix]
    return re.findall(pattern, Path(f"tree{suffix}").read_text("utf-8"))


@pytest.mark.parametrize("suffix", [".html", ".md"])
@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("1-4,a\n5-64,b\n65+,c", ["under 1", "1 to 4", "5 to 64", "65 or more"]),
        ("0.1-0.4,a\n0.5-0.9,b\n>0.9,c", ["under 0.1", "0.1 to 0.4", "0.5 to 0.9", "over 0.9"]),
        ("<=4,a\n8+,c", ["4 or less", "over 4 to under 8", "8 or more"]),
    ],
)
def test_nothing_is_offered_between_bands_that_meet(rows, expected, suffix):
    assert offered(tree_of(f"age,o\n{rows}\n", kind="rules"), suffix) == expected


@pytest.mark.parametrize("suffix", [".dot", ".pkl"])
def test_overlapping_rules_are_refused_as_soon_as_the_limit_is_passed(monkeypatch, suffix):
    chance, shares = random.Random(0), []
    rows = [[*chance.choices(["yes", "no", "*"], [1, 1, 12], k=30), f"o{n}"] for n in range(60)]
    rows = [row for row in rows if row.count("*") < 28]
    tree = tree_of([[*(f"q{n}" for n in range(30)), "o"], *rows], kind="rules", policy="first")
    monkeypatch.setattr(graph, "MOST_FORKS", 100)
    with pytest.raises(InputError, match="too many steps: over 100"):
        export(tree, f"tree{suffix}", progress=shares.append)
    assert 0 < len(shares) <= 100


def test_a_table_may_have_a_fork_for_each_of_its_rules(monkeypatch):
    monkeypatch.setattr(graph, "MOST_FORKS", 1)
    export(tree_of("a,b,o\nyes,yes,p\nyes,no,q\nno,yes,r\nno,no,s\n", kind="rules"), "tree.dot")
    assert Path("tree.dot").read_text("utf-8").count("shape=box") == 3
