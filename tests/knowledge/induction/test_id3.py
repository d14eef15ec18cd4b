import random

import numpy as np
import pytest
from samples import example, random_rows, rules_of, table_of, tree_of

from knowledge import InputError, consult, gains, list_rules, train
from knowledge.induction.dividing import round_between


def test_lenses_has_the_textbook_figures():
    table, tree = example("lenses")
    found = gains(table)
    assert round(found.entropy, 4) == 1.3261
    assert [(name, round(gain, 4)) for name, gain in found.gains.items()] == [
        ("tearRate", 0.5488),
        ("astigmatic", 0.3770),
        ("prescript", 0.0395),
        ("age", 0.0394),
    ]
    assert tree.size == (9, 4, 4, pytest.approx(53 / 24))
    replayed = [consult(tree, table.answers(case)) for case in range(24)]
    assert [each.conclusion for each in replayed] == [table.outcome_of(c) for c in range(24)]
    assert sum(len(each.asked) for each in replayed) == 53


def test_fish_and_weather():
    table, tree = example("fish")
    assert (round(gains(table).entropy, 4), tree.size.leaves, tree.size.depth) == (0.9710, 3, 2)
    table, tree = example("weather")
    assert (tree.root.attribute.name, tree.size.leaves) == ("outlook", 5)
    assert round(gains(table).gains["outlook"], 3) == 0.247


class TestTheBooksFaults:
    def test_the_majority_vote_counts_every_case(self):
        assert rules_of(tree_of("a,o\nx,no\nx,yes\nx,yes\n")) == ["ALWAYS yes"]

    def test_zero_gain_never_splits_on_the_outcome(self):
        tree = tree_of("a,b,o\nf,f,no\nf,t,yes\nt,f,yes\nt,t,no\n")
        assert [each.name for each in tree.asked] == ["a", "b"]
        assert tree.size.leaves == 4

    def test_training_leaves_the_table_as_it_was(self):
        table = table_of(random_rows(1))
        names, codes = [each.name for each in table.attributes], table.codes.copy()
        assert rules_of(train(table)) == rules_of(train(table))
        assert [each.name for each in table.attributes] == names
        assert (table.codes == codes).all()

    def test_a_value_with_no_case_at_a_node_gives_an_estimate(self):
        tree = tree_of("a,b,o\np,x,no\np,y,yes\np,y,yes\nq,z,all\nq,x,all\nq,y,all\n")
        result = consult(tree, {"a": "p", "b": "z"})
        assert (result.conclusion, result.is_estimate, result.question) == ("yes", True, None)
        assert result.shares == pytest.approx({"yes": 2 / 3, "no": 1 / 3})
        assert tree.size.leaves == 3

    def test_a_one_leaf_tree_plots(self, shell, tmp_path):
        table_of("a,o\nx,yes\ny,yes\n")
        assert shell("plot", "table.csv", "-o", "one.png").status == 0
        assert (tmp_path / "one.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("seed", range(25))
def test_a_table_without_clashes_is_reproduced(seed):
    table = table_of(random_rows(seed, rows=90, clashes=False), header=True)
    tree = train(table, method="id3")
    for case in range(len(table)):
        assert consult(tree, table.answers(case)).conclusion == table.outcome_of(case)


@pytest.mark.parametrize("method", ["id3", "brief"])
@pytest.mark.parametrize("seed", range(12))
def test_row_order_does_not_change_the_rules(seed, method):
    def rules(rows):
        tree = tree_of([header, *rows], header=True, method=method)
        return {
            (
                rule.conclusion,
                *(
                    frozenset(str(clause).replace(",", "").split()) - {"or"}
                    for clause in rule.clauses
                ),
            )
            for rule in list_rules(tree)
        }

    header, *rows = random_rows(seed, rows=80, gaps=0.05 * (seed % 2))
    assert rules(rows) == rules(random.Random(seed).sample(rows, len(rows)))


@pytest.mark.parametrize("method", ["id3", "brief", "auto"])
def test_a_column_of_counts_trains_as_the_full_table_does(method):
    header, *rows = random_rows(3, rows=60, gaps=0.03)
    counts = [1 + index % 4 for index in range(len(rows))]
    full = [row for row, count in zip(rows, counts, strict=True) for _ in range(count)]
    summary = [[*row, count] for row, count in zip(rows, counts, strict=True)]
    expected = tree_of([header, *full], method=method)
    tree = tree_of([[*header, "n"], *summary], method=method, weight="n")
    assert (rules_of(tree), tree.cases) == (rules_of(expected), 150)


def test_ties_go_to_the_leftmost_column():
    assert tree_of("b,a,o\nx,p,no\ny,q,yes\nx,p,no\ny,q,yes\n").root.attribute.name == "b"


@pytest.mark.parametrize("options", [{"without": ["agee"]}, {"max_depth": 1.5}, {"brevity": "1"}])
def test_bad_arguments(options):
    with pytest.raises(InputError):
        train(example("lenses")[0], **options)


def test_max_depth():
    assert train(example("lenses")[0], max_depth=2).size.depth == 2


@pytest.mark.parametrize(
    ("below", "above", "threshold"),
    [
        (37.9, 38.0, 38),
        (37.8, 38.1, 38),
        (10, 20, 15),
        (1, 2, 2),
        (-0.3, 0.2, 0),
        (980, 1130, 1000),
        (0.0011, 0.0014, 0.0012),
        (1e300, 1.5e300, 1.25e300),
    ],
)
def test_thresholds_are_round(below, above, threshold):
    assert round_between(np.array([below], float), np.array([above], float)) == pytest.approx(
        threshold
    )


def test_repeated_tests_of_a_number_are_one_node_and_one_condition():
    rows = [
        (t, "low" if t < 36 else "high" if t >= 38 else "fine")
        for t in (35, 35.5, 36.5, 37.9, 38, 39.5)
    ]
    tree = tree_of([("temp", "state"), *rows])
    assert tree.size.depth == 1
    assert rules_of(tree) == [
        "IF 36 <= temp < 38 THEN fine",
        "IF temp < 36 THEN low",
        "IF temp >= 38 THEN high",
    ]
    assert consult(tree, {"temp": 38}).conclusion == "high"


def test_rounding_in_fractional_weights_does_not_settle_a_tie():
    rows = [["x", "yes", weight] for weight in (0.1, 0.2, 0.3)]
    for order in (rows, rows[::-1]):  # Their sums differ in the last bit.
        tree = tree_of([["a", "o", "w"], *order, ["x", "no", 0.6]], weight="w", header=True)
        assert rules_of(tree) == ["ALWAYS no"]
