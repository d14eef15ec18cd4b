"""A large table is grown from samples, and must lose nothing that matters by it."""

import numpy as np
import pandas as pd
import pytest

from knowledge import classify, consult, list_rules, read_table, train

ROWS = 100_000


def cases(gaps=0.0, seed=5):
    """Pressure decides, with much noise. Three rare signs together are a danger."""
    chance = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {name: chance.uniform(0, 100, ROWS).round(3) for name in ("pressure", "age")}
    )
    frame["rash"] = chance.choice(["no", "yes"], ROWS, p=[0.98, 0.02])
    frame["colour"] = chance.choice(["red", "green", "blue", "grey"], ROWS)
    outcome = np.where(frame.pressure >= 61.25, "treat", "wait")
    outcome = np.where(chance.random(ROWS) < 0.1, chance.choice(["treat", "wait"], ROWS), outcome)
    is_danger = (frame.rash == "yes") & (frame.colour == "blue") & (frame.age < 8)
    frame = frame.mask(chance.random(frame.shape) < gaps)
    return frame.assign(outcome=np.where(is_danger, "admit", outcome))


def tree_of(frame):
    table = read_table(frame)
    assert table.is_large
    return train(table, method="brief")


def test_its_counts_are_those_of_every_row():
    frame = cases()
    for leaf in (node for node in tree_of(frame).root.walk() if node.attribute is None):
        inside = frame
        for name, condition in leaf.conditions().items():
            inside = inside[inside[name].map(condition.holds).astype(bool)]
        assert dict(leaf.counts) == inside.outcome.value_counts().to_dict()


def test_a_danger_in_one_row_of_thousands_is_found_and_thresholds_are_exact():
    frame = cases()
    tree, usual = tree_of(frame), {"rash": "no", "colour": "red", "age": 50}
    assert (frame.outcome == "admit").sum() < ROWS / 2000
    danger = {"rash": "yes", "colour": "blue", "age": 3, "pressure": 20}
    assert consult(tree, danger).conclusion == "admit"
    found = [consult(tree, usual | {"pressure": each}).conclusion for each in (61.23, 61.27)]
    assert found == ["wait", "treat"]


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("limit", [0.3, 49.99, 99.8])
def test_a_threshold_parts_the_two_nearest_values(limit, gaps):
    chance = np.random.default_rng(2)
    dose = pd.Series(chance.uniform(0, 100, ROWS).round(5))
    frame = pd.DataFrame({"dose": dose.mask(chance.random(ROWS) < gaps)})
    tree = tree_of(frame.assign(outcome=np.where(dose < limit, "low", "high")))
    nearest = frame.dose[dose < limit].max(), frame.dose[dose >= limit].min()
    assert [consult(tree, {"dose": each}).conclusion for each in nearest] == ["low", "high"]
    assert tree.size.leaves == 2


@pytest.mark.parametrize("rows", [40_000, ROWS])
@pytest.mark.parametrize("seed", range(3))
def test_two_choices_that_matter_only_together_are_found(rows, seed):
    chance, letters = np.random.default_rng(seed), np.array([*"pqrst"])
    answers = chance.integers(4, size=(12, rows))
    truth = chance.integers(5, size=(4, 4, 4))[tuple(answers[:3])]
    outcome = np.where(chance.random(rows) < 0.02, chance.integers(5, size=rows), truth)
    frame = pd.DataFrame(letters[[*answers, outcome]].T, columns=[*"abcdefghijklo"])
    tree = train(read_table(frame), method="brief")
    assert (classify(tree, frame).conclusion == letters[truth]).all()


def test_bands_narrower_than_a_sampled_range_are_found():
    frame = pd.DataFrame(np.random.default_rng(1).uniform(0, 100, (150_000, 2)), columns=[*"xy"])
    outcome = np.where((frame.x * 2).astype(int) % 2, "no", "yes")
    found = classify(tree_of(frame.assign(outcome=outcome)), frame)
    assert (found.conclusion == outcome).mean() > 0.99


@pytest.mark.parametrize("gaps", [0, 0.2])
def test_the_order_of_the_rows_changes_nothing(gaps):
    frame = cases(gaps)
    trees = tree_of(frame), tree_of(frame.sample(frac=1, random_state=1).reset_index(drop=True))
    first, second = (
        {
            (frozenset(str(each).replace(",", "").split()), rule.conclusion, rule.cases)
            for rule in list_rules(tree)
            for each in rule.clauses
        }
        for tree in trees
    )
    assert first == second
    assert dict(trees[0].root.counts) == frame.outcome.value_counts().to_dict()


def test_gaps_do_not_blur_the_leaves():
    tree = tree_of(cases(gaps=0.3))
    consultation = consult(tree, {"rash": "no", "colour": "red", "age": 50, "pressure": 90})
    assert consultation.shares["treat"] == pytest.approx(0.95, abs=0.01)


@pytest.mark.parametrize("gaps", [0.2, 0.4, 0.6])
@pytest.mark.parametrize("shares", [(0.8, 0.1, 0.1), (0.5, 0.3, 0.2)])
def test_noise_with_many_gaps_gives_no_rules(gaps, shares):
    frame = cases(gaps)
    frame["outcome"] = np.random.default_rng(6).choice(["a", "b", "c"], ROWS, p=shares)
    assert tree_of(frame).size.leaves == 1


@pytest.mark.parametrize("gaps", [0, 0.2])
def test_a_danger_is_found_though_its_cases_were_never_measured(gaps):
    frame = cases(gaps)
    frame.loc[frame.outcome == "admit", "pressure"] = np.nan
    danger = {"rash": "yes", "colour": "blue", "age": 3, "pressure": 20}
    assert consult(tree_of(frame), danger).conclusion == "admit"


@pytest.mark.parametrize("gaps", [0, 0.2])
def test_a_group_that_is_never_measured_keeps_its_own_rule(gaps):
    """Children are treated as often as adults, so the outcome gives no sign of the pattern."""
    frame = cases()
    is_child = frame.age < 10
    frame.loc[is_child, "outcome"] = np.where(frame.age[is_child] < 4, "treat", "wait")
    frame.loc[is_child, "pressure"] = np.nan
    is_gap = np.random.default_rng(6).random(frame.shape) < gaps
    tree = tree_of(frame.mask(is_gap).assign(outcome=frame.outcome))
    children = {"age": 2, "pressure": 20}, {"age": 7, "pressure": 90}
    found = [consult(tree, {"rash": "no", "colour": "red"} | each).conclusion for each in children]
    assert found == ["treat", "wait"]


@pytest.mark.parametrize("gaps", [0.2, 0.4])
def test_cases_that_go_by_lot_make_no_leaf_look_sure(gaps):
    """Twelve numbers add up to the outcome, so few cases have every value that a leaf needs."""
    chance = np.random.default_rng(5)
    frame = pd.DataFrame(chance.integers(100, size=(ROWS + 20_000, 12)), columns=[*"abcdefghijkl"])
    outcome = np.where(frame.sum(axis=1) + chance.normal(0, 40, len(frame)) > 600, "high", "low")
    with_gaps = frame.mask(chance.random(frame.shape) < gaps).assign(outcome=outcome)
    found = classify(tree_of(with_gaps[:ROWS]), frame[ROWS:])
    is_right = found.conclusion == outcome[ROWS:]
    assert found.confidence.mean() < is_right.mean() + 0.05
    assert (~is_right & (found.confidence >= 0.95)).mean() < 0.002


def test_a_rare_danger_among_many_gaps_is_seldom_ruled_out():
    danger = {"rash": "yes", "colour": "blue", "age": 4, "pressure": 20}
    found = [consult(tree_of(cases(0.3, seed)), danger) for seed in range(16)]
    assert sum(each.decided and each.conclusion != "admit" for each in found) <= 2


@pytest.mark.parametrize("seed", range(6))
def test_a_sample_may_lack_every_value_of_a_number(seed):
    chance, rows = np.random.default_rng(seed), 30_000
    frame = pd.DataFrame({name: chance.choice([*"pqrs"], rows) for name in "abcd"})
    frame.loc[chance.choice(rows, 3, replace=False), "lab"] = [1.25, 4.5, 8.75]
    outcome = np.where(chance.random(rows) < 0.2, "x", np.where(frame.a == "p", "y", "z"))
    assert consult(train(read_table(frame.assign(outcome=outcome))), {"a": "p"}).conclusion == "y"


def test_gaps_that_lean_a_little_to_one_outcome_do_not_blur_the_leaves():
    frame = cases(gaps=0.2)
    is_gap = (np.random.default_rng(6).random(ROWS) < 0.1) & (frame.outcome == "wait")
    tree = tree_of(frame.assign(pressure=frame.pressure.mask(is_gap)))
    consultation = consult(tree, {"rash": "no", "colour": "red", "age": 50, "pressure": 90})
    assert consultation.shares["treat"] == pytest.approx(0.95, abs=0.01)
