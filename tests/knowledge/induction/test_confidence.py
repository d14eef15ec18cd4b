"""A stated confidence comes true on new cases, and thin evidence decides nothing."""

import json

import numpy as np
import pytest
from samples import as_csv, example, random_rows, table_of, tree_of, write

from knowledge import consult, train
from knowledge.classifying.results import consult_all
from knowledge.induction.confidence import with_imagined_cases


def imagining(cases, **counts):
    """Return a tree of one question, with so many cases of each "answer_outcome"."""
    rows = [[*name.split("_"), count] for name, count in counts.items()]
    table = table_of([["sign", "advice", "n"], *rows], weight="n", kind="records")
    return with_imagined_cases(train(table, method="id3"), table, cases)


def test_a_leaf_s_confidence_is_its_hits_over_its_cases_and_the_imagined_ones():
    tree = imagining(1, a_home=99, b_doctor=3, c_doctor=8, c_home=2, d_ward=1)
    results = [consult(tree, {"sign": sign}) for sign in "abcd"]
    confidences = [each.shares[each.conclusion] for each in results]
    assert confidences == pytest.approx([99 / 100, 3 / 4, 8 / 11, 1 / 2], abs=0.001)
    assert [each.decided for each in results] == [True, True, True, False]
    assert results[1].places[0].node.counts == {"doctor": 3}
    assert sum(consult(tree, {"sign": None}).shares.values()) == pytest.approx(1)


def test_imagined_cases_never_change_the_leader():
    result = consult(imagining(4, a_home=50, b_doctor=1), {"sign": "b"})
    assert (result.possible, result.decided) == (("doctor", "home"), False)


def test_a_rare_danger_with_clear_evidence_stays_decided():
    tree = imagining(4, a_home=500, b_ward=5, c_home=5, c_ward=1)
    assert [consult(tree, {"sign": sign}).decided for sign in "bc"] == [True, False]


@pytest.mark.parametrize("name", ["lenses", "fish", "weather"])
def test_a_tiny_table_is_taken_at_its_word(name):
    table, tree = example(name)
    results = consult_all(tree, table)
    assert results.decided.all()
    assert set(results.confidence) == {1}


@pytest.mark.parametrize(("method", "leeway"), [("brief", 0.03), ("id3", 0.15)])
def test_confidence_comes_near_the_accuracy_on_new_cases(method, leeway):
    """By its own counts, the exact tree would be sure of everything, and a third would be wrong."""
    gaps = []
    for seed in range(5):
        table = table_of(random_rows(seed, rows=1200), header=True)
        is_seen = np.arange(len(table)) < 200
        unseen = table.take(~is_seen)
        results = consult_all(train(table.take(is_seen), method=method, brevity=0), unseen)
        gaps.append(results.confidence.mean() - (results.conclusion == unseen.outcome_codes).mean())
    assert abs(np.mean(gaps)) < leeway


def test_stand_ins_allow_for_errors_too():
    tree = tree_of(random_rows(2, rows=150), header=True, method="id3")
    assert len(tree.stand_ins) > 0
    for each in tree.stand_ins.values():
        leaves = [node for node in each.root.walk() if node.attribute is None]
        assert (
            sum(leaf.expected[leaf.conclusion] for leaf in leaves) < sum(each.agreeing.values()) - 1
        )


def test_less_than_one_case_decides_nothing():
    trees = [tree_of(random_rows(seed, rows=28, gaps=0.15), header=True) for seed in range(20)]
    nodes = (node for tree in trees for each in tree.with_stand_ins() for node in each.root.walk())
    assert {node.undecided for node in nodes if node.weight < 0.999} == {True}


def test_evaluate_counts_the_decided_conclusions(shell):
    write("sign,advice\na,home\na,home\nb,doctor\nb,doctor\nc,home\nc,doctor\n")
    cases = [["a", "home"], ["a", "home"], ["b", "doctor"], ["b", "home"], ["c", "home"]]
    write(as_csv([["sign", "advice"], *cases]), "new.csv")
    line = ["evaluate", "table.csv", "--test", "new.csv"]
    assert "80.0% of the conclusions are decided, and 75.0% of those are right." in shell(*line).out
    figures = json.loads(shell(*line, "--json").out)
    assert (figures["decided"], figures["decided_accuracy"]) == (0.8, 0.75)
