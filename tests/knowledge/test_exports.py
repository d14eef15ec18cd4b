"""Each export is run by its real consumer, and must agree with the consultation."""

import csv
import json
import pickle
import random
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from programs import EVERY_PROGRAM, PROGRAMS, by_mariadb, by_python, by_sqlite
from samples import TRIAGE, example, random_answers, random_tree, tree_of, write

from knowledge import InputError, export, load
from knowledge.consulting import consultation_of
from knowledge.consulting.graph import root_of
from knowledge.exports import notes_on
from knowledge.model.tree import list_rules

AWKWARD = [
    "it's",
    'say "hi"',
    "<b>&amp;</b>",
    "back\\slash\\",
    "two\nlines",
    "'); DROP TABLE t; --",
    "红色",
]


def awkward_tree():
    with Path("table.csv").open("w", newline="", encoding="utf-8") as file:
        rows = zip(AWKWARD, [*AWKWARD[1:], "plain"], strict=True)
        csv.writer(file).writerows([['a "b" <i>\\', "o"], *rows])
    write(
        'title = "*/ --> <script>\\n coding: x"\n[outcomes.plain]\nadvice = "<hr>\\n\\\\"',
        "table.toml",
    )
    return tree_of(Path("table.csv").read_bytes(), header=True)


def sample(name):
    """Return a tree and complete cases for it."""
    if name in ("lenses", "fish", "soybean", "penguins"):
        table, tree = example(name)
        cases = [table.answers(case) for case in range(len(table))]
        return tree, [case for case in cases if None not in case.values()]
    makers = {
        "awkward": awkward_tree,
        "stars": lambda: tree_of(TRIAGE),
        "leaf": lambda: tree_of("a,o\nx,y\nz,y"),
    }
    tree = makers[name]() if name in makers else random_tree(int(name))
    chance = random.Random(0)
    return tree, [random_answers(tree, chance) for _ in range(100)]


NAMES = ["lenses", "fish", "soybean", "penguins", "awkward", "stars", "leaf", "1", "2"]


@pytest.mark.parametrize("consumer", EVERY_PROGRAM)
@pytest.mark.parametrize("name", NAMES)
def test_programs_agree_on_every_case(name, consumer):
    tree, cases = sample(name)
    assert consumer(tree, cases) == [consultation_of(tree, case).conclusion for case in cases]


@pytest.mark.parametrize("consumer", PROGRAMS)
@pytest.mark.parametrize("name", ["lenses", "penguins", "stars"])
def test_a_missing_or_unseen_value_falls_into_no_branch(name, consumer):
    tree, cases = sample(name)
    first = root_of(tree).attribute
    results = consumer(tree, [cases[0] | {first.name: v} for v in (None, "?", "", "unheard of")])
    assert results == [None] * 4


@pytest.mark.parametrize("consumer", [by_python, by_sqlite])
def test_a_deep_tree_does_not_break_their_parsers(consumer):
    rows = [["yes" if i == j else "no" for j in range(120)] + [f"o{i}"] for i in range(121)]
    tree = tree_of([[f"q{j}" for j in range(120)] + ["o"], *rows], header=True)
    assert consumer(tree, [dict.fromkeys(tree.position, "no")]) == ["o120"]


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
@pytest.mark.parametrize("name", ["soybean", "penguins", "awkward", "leaf"])
def test_graphviz_draws_every_label_as_text(name):
    tree, _ = sample(name)
    export(tree, "tree.dot")
    graph = json.loads(subprocess.check_output(["dot", "-Tjson", "tree.dot"]))

    def drawn(parts):
        return sorted(next(op["text"] for op in each["_ldraw_"] if "text" in op) for each in parts)

    nodes = list(root_of(tree).walk())
    assert drawn(graph["objects"]) == sorted(
        n.attribute.name if n.attribute else n.conclusion for n in nodes
    )
    assert drawn(graph.get("edges", [])) == sorted(str(node.condition) for node in nodes[1:])


@pytest.mark.parametrize("name", ["lenses", "soybean", "awkward", "leaf"])
def test_the_books_dicts(name):
    tree, cases = sample(name)
    export(tree, "book.pkl")
    dicts = pickle.loads(Path("book.pkl").read_bytes())
    for case in cases:
        subtree = dicts
        while isinstance(subtree, dict):
            [(asked, branches)] = subtree.items()
            subtree = branches[case[asked]]
        assert subtree == consultation_of(tree, case).conclusion
    assert {rule.conclusion for rule in list_rules(load("book.pkl"))} == set(tree.concluded)


def test_the_books_fish_and_what_the_book_cannot_express():
    export(example("fish")[1], "book.pkl")
    fish = {"no surfacing": {0: "no", 1: {"flippers": {0: "no", 1: "yes"}}}}
    assert pickle.loads(Path("book.pkl").read_bytes()) == fish
    with pytest.raises(
        InputError, match="cannot express this tree: flipper_length_mm has thresholds"
    ):
        export(example("penguins")[1], "penguins.pkl")
    assert not Path("penguins.pkl").exists()


@pytest.mark.parametrize("consumer", EVERY_PROGRAM)
def test_a_thousand_named_values(consumer):
    rows = "".join(f"part {n}x,yes,shelf {n}\n" for n in range(1100))
    tree = tree_of(f"a,b,o\n{rows}*,*,ask\n", kind="rules")
    cells = ["PART 0X", "part 1099x", "anything else", "part 1100x"]
    cases = [{"a": cell, "b": True} for cell in cells]
    assert consumer(tree, cases) == ["shelf 0", "shelf 1099", "ask", None]


@pytest.mark.parametrize(("suffix", "most"), [(".sql", 5000), (".py", 5000), (".clp", 7500)])
def test_the_pumps_programs_are_short_and_name_each_row(suffix, most):
    export(example("pump")[1], f"pump{suffix}")
    text = Path(f"pump{suffix}").read_text("utf-8")
    assert len(text.encode()) < most
    assert re.findall(r'row (\d+)"?$', text, re.M) == [str(row) for row in range(2, 11)]
    assert "Give pressure in bar." in text


def test_export_names_the_columns_that_take_no_other_values(shell):
    for suffix in (".py", ".SQL", ".clp"):
        assert "a value of motor or noise that" in shell("export", "pump", "-o", f"p{suffix}").err
    assert shell("export", "pump", "-o", "p.md").err == ""
    assert shell("export", "lenses", "-o", "lenses.py").err == ""
    tree = example("pump")[1]
    declared = [replace(each, others_are_declared=each.name == "motor") for each in tree.attributes]
    [note] = notes_on(replace(tree, attributes=tuple(declared)), Path("p.py"))
    assert "a value of noise that" in note


def test_the_usual_sql_is_an_error_in_mariadb(lenses):
    import pymysql

    with pytest.raises(pymysql.ProgrammingError, match="syntax"):
        by_mariadb(lenses, [{"age": "young"}], dialect=None)


def test_the_dialect_option(shell):
    assert shell("export", "lenses", "-o", "tree.sql", "--dialect", "MySQL").status == 0
    assert "`tearRate`" in Path("tree.sql").read_text("utf-8")
    assert "no dialect" in shell("export", "lenses", "-o", "tree.sql", "--dialect", "db2").err
    assert "Only SQL" in shell("export", "lenses", "-o", "tree.py", "--dialect", "mysql").err


@pytest.mark.parametrize("suffix", [".py", ".sql", ".clp", ".md", ".dot", ".pkl"])
def test_an_export_reports_its_progress(suffix, lenses):
    shares = []
    export(lenses, f"tree{suffix}", progress=shares.append)
    assert shares == sorted(shares)
    assert 0 <= shares[0] < shares[-1] <= 1
