import itertools
import random

import numpy as np
import pytest
from samples import example, random_rows, rules_of, table_of, tree_of, write

from knowledge import consult, evaluate, train
from knowledge.induction.brief import Brief
from knowledge.induction.growing import Grower, Limits


def triage(seed, kind):
    """`kind` says how many other cases are emergencies."""
    chance = random.Random(seed)
    rows = []
    for case in range(300):
        fever, cough = chance.choices(["no", "yes"], k=2)
        age = chance.choice(["child", "adult", "old"])
        advice = "doctor" if fever == "yes" else "home"
        if (kind == "some" and (fever, age) == ("yes", "old")) or (
            kind == "most" and cough == "yes"
        ):
            advice = "emergency"
        if chance.random() < 0.15:
            advice = chance.choice(["home", "doctor", "emergency"])
        rows.append([fever, cough, age, *(["yes", "emergency"] if case < 5 else ["no", advice])])
    return [["fever", "cough", "age", "chest pain", "advice"], *chance.sample(rows, 300)]


@pytest.mark.parametrize("brevity", [None, 8])
@pytest.mark.parametrize("seed", range(30))
def test_a_red_flag_is_never_dropped(seed, brevity):
    tree = tree_of(triage(seed, ["none", "some", "most"][seed % 3]), brevity=brevity)
    result = consult(tree, {"chest pain": "yes"})
    assert (tree.method, result.conclusion, result.decided) == ("brief", "emergency", True)


def test_a_clean_table_keeps_its_rare_exceptions():
    chance = random.Random(0)
    rows = [[chance.choice("abcde") for _ in range(6)] for _ in range(3000)]
    rows = [[*r, "poison" if r[0] == "a" or r[1:4] == ["b", "c", "d"] else "safe"] for r in rows]
    table = table_of([[*"pqrstu", "o"], *rows], header=True)
    tree = train(table, method="brief")
    assert all(consult(tree, table.answers(c)).conclusion == rows[c][-1] for c in range(3000))


def test_noise_is_pruned_and_values_are_grouped():
    chance = random.Random(1)
    rows = [[chance.choice("abcd"), *chance.choices("xy", k=5)] for _ in range(2000)]
    rows = [[*r, "yes" if (r[0] in "ab") != (chance.random() < 0.1) else "no"] for r in rows]
    tree = tree_of([[*"pqrstu", "o"], *sorted(rows)], header=True)
    assert rules_of(tree) == ["IF p = a or b THEN yes", "IF p = c or d THEN no"]


def test_a_large_noisy_exclusive_or_is_learned():
    chance = random.Random(2)
    rows = [chance.choices("xy", k=3) for _ in range(2000)]
    rows = [[*r, "yes" if (r[0] == r[1]) != (chance.random() < 0.1) else "no"] for r in rows]
    assert evaluate(table_of([[*"pqr", "o"], *rows], header=True)).accuracy > 0.85


def test_brevity_trades_accuracy_for_questions():
    low, high = (evaluate(example("penguins")[0], brevity=brevity) for brevity in (0, 32))
    assert high.mean_questions < 0.8 * low.mean_questions
    assert high.accuracy < low.accuracy


def test_a_costly_question_gives_way_to_a_cheap_one():
    rows = [[*"x" * 2, "no"] if n % 2 else [*"y" * 2, "yes"] for n in range(200)]
    rows = [["scan", "look", "o"], *rows, ["x", "y", "no"]]
    assert tree_of(rows, method="brief").root.attribute.name == "scan"
    write("[attributes.scan]\ncost = 20", "table.toml")
    assert tree_of(rows, method="brief").root.attribute.name == "look"


def test_importance_rescues_a_rare_outcome(shell):
    rows = [
        ["risk", "o"],
        *[["high", "ill"]] * 15,
        *[["high", "well"]] * 45,
        *[["low", "well"]] * 200,
    ]
    assert tree_of(rows).concluded == ("well",)
    assert "mostly misses ill (0% found)" in shell("train", "table.csv").out
    write("[outcomes.ill]\nimportance = 10", "table.toml")
    result = consult(tree_of(rows), {"risk": "high"})
    assert (result.conclusion, result.shares) == ("ill", {"ill": 0.25, "well": 0.75})


@pytest.mark.parametrize("method", ["id3", "brief"])
def test_missing_values_lose_no_weight(method):
    tree = tree_of(random_rows(5, rows=300, gaps=0.3), method=method)
    assert sum(node.weight for node in tree.root.walk() if not node.attribute) == pytest.approx(300)


def test_batch_sizes_do_not_change_the_tree(monkeypatch):
    table = table_of(random_rows(6, rows=400, gaps=0.05))
    expected = [rules_of(train(table, method=method)) for method in ("id3", "brief")]
    monkeypatch.setattr("knowledge.induction.growing._BATCH_PAIRS", 50)
    monkeypatch.setattr("knowledge.induction.counting._PAIRS_AT_ONCE", 100)
    monkeypatch.setattr("knowledge.induction.counting._FEW_PAIRS", 20)
    monkeypatch.setattr("knowledge.induction.counting._ENTRIES_AT_ONCE", 300)
    assert [rules_of(train(table, method=method)) for method in ("id3", "brief")] == expected


def test_the_larger_examples_are_learned():
    for name, cases, accuracy in (("soybean", 683, 0.9), ("penguins", 344, 0.94)):
        table, tree = example(name)
        assert (tree.cases, tree.method) == (cases, "brief")
        assert all(each.question for each in tree.attributes)
        assert evaluate(table).accuracy > accuracy


def noisy(seed, rows, noise=0.2):
    """Only p matters."""
    chance = random.Random(seed)
    cases = [[chance.choice("abcd") for _ in range(6)] for _ in range(rows)]
    cases = [[*c, "yes" if (c[0] in "ab") != (chance.random() < noise) else "no"] for c in cases]
    return [[*"pqrstu", "o"], *cases]


def grown(rows):
    table = table_of(rows, header=True)
    return Grower(table, Brief(table, np.ones(len(table.attributes)), Limits()), Limits()).grow()


@pytest.mark.parametrize("seed", range(10))
def test_the_prices_leave_no_leaf_for_noise(seed):
    assert tree_of(noisy(seed, 150), method="brief", header=True).size.leaves == 2


def test_an_answer_that_is_often_missing_gives_way_to_one_nearly_as_good():
    rows = [
        ["?" if n % 10 < 3 else n // 10 % 2, (n // 10 + (n % 13 == 0)) % 2, n // 10 % 2]
        for n in range(400)
    ]
    assert tree_of([["scan", "look", "o"], *rows], method="brief").root.attribute.name == "look"


@pytest.mark.parametrize("seed", [0, 1, 6])
def test_an_answer_that_is_known_is_not_tested_again_for_the_sake_of_noise(seed):
    first, *next_two = grown(noisy(seed, 150)).attribute[:3].tolist()
    assert first not in next_two


def test_in_a_very_noisy_table_a_question_is_not_priced_out():
    shares = {
        "p": {"A": 300, "B": 246, "C": 227, "D": 227},
        "q": {"A": 246, "B": 300, "C": 227, "D": 227},
    }
    rows = [[value, o, 20 * n] for value, counts in shares.items() for o, n in counts.items()]
    assert tree_of([["x", "o", "n"], *rows], method="brief", weight="n").size.leaves == 2


def test_growth_stops_at_once_in_a_large_node_with_a_clear_leader():
    assert len(grown(noisy(0, 2000, noise=0.1)).attribute) == 3


def test_growth_soon_stops_in_a_large_node_of_pure_noise():
    assert grown(noisy(0, 20_000, noise=0.5)).depth.max() == 3


def test_growth_goes_on_in_a_small_node_with_a_clear_leader():
    rows = [
        [*cells, "rare" if cells == ("a",) * 4 else "usual"]
        for cells in itertools.product("ab", repeat=4)
    ]
    assert grown([[*"pqrs", "o"], *rows * 3]).depth.max() == 4
