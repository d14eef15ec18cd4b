"""No evident danger is pruned away, noise gains no questions, and a conclusion has its cases."""

import itertools
import random
import re
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from samples import as_csv, example, random_rows, table_of, tree_of, write

from knowledge import classify, consult, evaluate, read_table, train
from knowledge.examples import example_path
from knowledge.induction import evidence
from knowledge.induction.suspicions import is_guessing


def clinic(seed, rows):
    """Return columns in which fever and pain decide, with a tenth of the outcomes scrambled."""
    chance = np.random.default_rng(seed)
    columns = {name: chance.choice(["no", "yes"], rows) for name in ("fever", "pain", "cough")}
    columns["temp"] = chance.uniform(36, 40.5, rows).round(1)
    columns["sign"] = chance.choice(["none", "itch", "ache"], rows).astype(object)
    advice = np.where((columns["fever"] == "yes") | (columns["pain"] == "yes"), "doctor", "home")
    scrambled = chance.choice(["home", "doctor", "emergency"], rows)
    columns["advice"] = np.where(chance.random(rows) < 0.1, scrambled, advice)
    return columns


def trained(columns, **options):
    return tree_of(
        [[*columns], *zip(*(each.tolist() for each in columns.values()), strict=True)], **options
    )


@pytest.mark.parametrize(
    ("seed", "rows"), [*((seed, 2000) for seed in range(8)), (8, 300), (9, 100_000)]
)
@pytest.mark.parametrize("contrary", [0, 2])
@pytest.mark.parametrize(
    ("name", "values"), [("temp", [41.2, 42, 41.6]), ("temp", [33, 34.1]), ("sign", ["blue"])]
)
def test_a_rare_group_that_points_clearly_elsewhere_is_kept(name, values, contrary, seed, rows):
    columns = clinic(seed, rows)
    columns[name][:20] = np.resize(values, 20)
    columns["advice"][:20] = ["home"] * contrary + ["emergency"] * (20 - contrary)
    tree = trained(columns)
    for fever, pain, value in itertools.product(["yes", "no"], ["yes", "no"], values):
        others = {"fever": fever, "pain": pain, "cough": "no", "temp": 38, "sign": "none"}
        result = consult(tree, others | {name: value})
        assert (result.conclusion, result.decided) == ("emergency", True)


@pytest.mark.parametrize("seed", range(6))
def test_a_rare_group_is_kept_though_its_outcome_is_common_elsewhere(seed):
    columns = clinic(seed, 2000)
    columns["temp"][:30], columns["advice"][:30] = 41.5, "home"
    answers = {"fever": "yes", "pain": "yes", "cough": "no", "temp": 41.5, "sign": "none"}
    assert consult(trained(columns), answers).conclusion == "home"


@pytest.mark.parametrize("seed", range(6))
def test_a_danger_that_takes_two_answers_is_kept(seed):
    columns = clinic(seed, 20_000)
    columns["temp"][:60] = 41.5
    columns["advice"][(columns["temp"] > 41) & (columns["cough"] == "yes")] = "emergency"
    answers = {"fever": "yes", "pain": "yes", "cough": "yes", "temp": 41.5, "sign": "none"}
    assert consult(trained(columns), answers).conclusion == "emergency"


@pytest.mark.parametrize(("risk", "decided"), [(49, False), (35, False), (25, True), (15, True)])
@pytest.mark.parametrize("times", [1, 50])
def test_a_question_that_changes_the_odds_greatly_is_asked(risk, decided, times):
    rows = (
        [["pos", "malignant"]] * risk
        + [["pos", "benign"]] * (100 - risk)
        + [["neg", "benign"]] * 100
    )
    tree = tree_of([["test", "o"], *rows * times])
    assert consult(tree).question.name == "test"
    assert [consult(tree, {"test": each}).decided for each in ("neg", "pos")] == [True, decided]


@pytest.mark.parametrize("rows", [100, 1000, 10_000])
def test_pure_noise_gains_no_questions_from_the_test(rows, monkeypatch):
    def sizes():
        for seed in range(12):
            columns = clinic(seed, rows)
            columns["advice"] = np.random.default_rng(seed + 99).choice(
                ["a", "b", "c"], rows, p=[0.7, 0.25, 0.05]
            )
            yield trained(columns, method="brief").size

    with_test = list(sizes())
    monkeypatch.setattr(evidence, "lost_groups", lambda *_, **__: [])
    monkeypatch.setattr(evidence, "with_evident_forks", lambda table, grown, keeps, brevity: keeps)
    assert with_test == list(sizes())


@pytest.mark.parametrize(
    ("cases", "words"),
    [
        (
            (25, 24),
            "Undecided. It leans to benign. The cases with these answers do not agree.",
        ),
        ((13, 7), "benign 65% 13 of 20 cases malignant 35% 7 of 20 cases"),
        (
            (14, 7),
            "(14 of 21 matching cases) It could also be malignant (33%).",
        ),
        ((99, 1), "Conclusion: benign (99 of 100 matching cases) Next"),
    ],
)
def test_a_conclusion_needs_two_thirds(shell, cases, words):
    rows = (
        [["pos", "benign"]] * cases[0] + [["pos", "malignant"]] * cases[1] + [["neg", "cyst"]] * 40
    )
    assert words in " ".join(shell(write(as_csv([["test", "o"], *rows])), typed="pos").out.split())


def test_importance_is_named_where_it_chose_the_outcome(shell):
    write("[outcomes.ill]\nimportance = 10", "table.toml")
    rows = [["high", "ill"]] * 15 + [["high", "well"]] * 45 + [["low", "well"]] * 200
    out = shell(write(as_csv([["risk", "o"], *rows])), typed="high").out
    assert "ill comes first because it is the more important not to miss." in out


def test_no_count_stands_beside_an_estimate(shell):
    out = shell(
        write("a,b,o\np,x,no\np,y,yes\np,y,yes\nq,z,all\nq,x,all\nq,y,all\n"), typed="p / z"
    ).out
    assert "Conclusion: yes\n        This is an estimate" in out


def test_no_evidence_is_about_all_of_its_cases(shell):
    rules = shell("rules", "soybean").out
    assert "about" in rules
    assert not re.search(r"about (\d+) of \1 ", rules)


def clean(seed, rows):
    """Return different rows whose outcomes follow a hidden tree."""
    chance = random.Random(seed)

    def hidden(columns):
        if len(columns) == 3 or (len(columns) < 5 and chance.random() < 0.5):
            return chance.choice(["run", "adjust", "inspect", "stop"])
        column = chance.choice(columns)
        return column, {value: hidden([c for c in columns if c != column]) for value in "lmh"}

    def outcome(tree, row):
        return tree if isinstance(tree, str) else outcome(tree[1][row[tree[0]]], row)

    tree = hidden([*range(6)])
    cases = chance.sample([*itertools.product("lmh", repeat=6)], rows)
    return [
        [*(f"q{n}" for n in range(6)), "action"],
        *([*row, outcome(tree, row)] for row in cases),
    ]


@pytest.mark.parametrize("rows", [50, 101, 200, 500])
def test_auto_follows_a_clean_table_at_any_size(rows):
    assert sum(tree_of(clean(seed, rows)).overruled < 0.5 for seed in range(10)) >= 8


@pytest.mark.parametrize("rows", [50, 100, 300])
def test_auto_prunes_noisy_records_at_any_size(rows):
    assert sum(tree_of(random_rows(seed, rows=rows)).method == "brief" for seed in range(10)) >= 8


def measured(seed, blur):
    """The outcome follows two measurements, which are written down with an error of `blur`."""
    chance = np.random.default_rng(seed)
    true = chance.integers(0, 40, (3, 600))
    seen = (true + chance.normal(0, blur, true.shape)).round()
    size = np.where(true[0] < 20, "small", np.where(true[1] < 20, "long", "large"))
    return dict(zip(["length", "width", "depth"], seen, strict=True)) | {"size": size}


@pytest.mark.parametrize(("blur", "method"), [(0, "id3"), (1.5, "brief")])
def test_auto_takes_the_exact_tree_for_measurements_only_if_they_are_clean(blur, method):
    assert {trained(measured(seed, blur)).method for seed in range(10)} == {method}


def test_tiny_and_complete_tables_get_the_textbooks_tree():
    complete = [[f"v{n // 4**i % 4}" for i in range(4)] + [f"o{n % 7 % 3}"] for n in range(256)]
    assert tree_of([[*"abcd", "o"], *complete], header=True).method == "id3"
    assert tree_of(random_rows(0, rows=30)).method == "id3"


@pytest.mark.parametrize("method", ["id3", "brief"])
@pytest.mark.parametrize("limit", [0, 1, 2, 3])
class TestLimits:
    def test_max_depth_is_the_depth_that_stats_shows(self, method, limit):
        assert train(example("soybean")[0], method=method, max_depth=limit).size.depth == limit

    def test_max_questions(self, method, limit):
        tree = train(example("penguins")[0], method=method, max_questions=limit)
        assert tree.size.most_questions == limit


@pytest.mark.parametrize(("depth", "accuracy"), [(3, 0.76), (4, 0.83)])
def test_a_shallow_brief_tree_is_nearly_as_good_as_id3s(depth, accuracy):
    table = example("soybean")[0]
    assert evaluate(table_of(table.path.read_bytes(), max_depth=depth)).accuracy > accuracy


@pytest.mark.parametrize("seed", range(20))
def test_no_question_has_branches_that_all_go_on_alike(seed):
    chance = random.Random(seed)
    rows = [
        [noise, a, b, "same" if a == b else "differ"]
        for noise, a, b in itertools.product("pqr", "ft", "ft")
        for _ in range(chance.randint(1, 3))
    ]
    tree = tree_of([["noise", "a", "b", "o"], *rows], method="id3")
    assert {each.name for each in tree.asked} == {"a", "b"}
    assert consult(tree, {"a": "f", "b": "f"}).endings[0].node.weight == sum(
        r[1:3] == ["f", "f"] for r in rows
    )


def test_three_cases_do_not_make_a_value_the_first_question():
    rows = [["a", "no", "well"], ["b", "no", "ill"]] * 500
    rows += [["a", "no", "ill"], ["b", "no", "well"]] * 120
    rows += [["c", "no", "other"]] * 3000 + [["a", "yes", "ill"]] * 3
    assert tree_of([["x", "sign", "o"], *rows]).root.attribute.name == "x"


def test_a_rare_value_with_no_clear_outcome_is_not_the_first_question():
    columns = clinic(0, 20_000)
    columns["sign"][:20] = "blue"
    columns["advice"][:20] = ["emergency"] * 14 + ["doctor"] * 6
    assert trained(columns).root.attribute.name != "sign"


def test_each_of_several_rare_groups_is_kept():
    columns = clinic(0, 20_000)
    columns["sign"][:10], columns["temp"][10:20], columns["temp"][20:30] = "blue", 42, 33
    columns["advice"][:30] = "emergency"
    tree = trained(columns)
    for fever, pain in itertools.product(["yes", "no"], repeat=2):
        usual = {"fever": fever, "pain": pain, "cough": "no", "temp": 38, "sign": "none"}
        for danger in ({"sign": "blue"}, {"temp": 42}, {"temp": 33}):
            assert consult(tree, usual | danger).conclusion == "emergency"


def test_a_question_that_changes_the_odds_a_little_is_not_asked():
    counts = [["pos", "ill", 1500], ["pos", "well", 8500], ["neg", "ill", 500]]
    counts += [["neg", "well", 9500]]
    rows = [[test, other, outcome, n] for test, outcome, n in counts for other in "pq"]
    assert tree_of([["test", "other", "o", "n"], *rows], weight="n").size.leaves == 1


def test_one_case_for_each_outcome_is_not_called_guessing():
    table = table_of(
        [["code", "size", "fix"], *([f"E{n % 8}", n // 8, f"fix {n}"] for n in range(0, 200, 3))],
        kind="records",
    )
    assert not is_guessing(table, train(table, method="id3"))


def test_a_case_with_no_measurements_does_not_leave_the_others_undecided():
    path = write(example_path("penguins").read_text())
    assert classify(train(read_table(path)), path).results.decided.mean() > 0.95


@pytest.mark.parametrize(("noise", "method"), [(0, "id3"), (0.05, "brief")])
def test_a_large_table_is_judged_on_enough_rows_to_show_its_noise(noise, method):
    chance, rows = random.Random(1), []
    truth = defaultdict(lambda: chance.choice("vwxyz"))
    for _ in range(30_000):
        cells = chance.choices("pqrs", k=12)
        outcome = truth[tuple(cells[:4])] if cells[4] < "r" else "v"
        rows.append([*cells, chance.choice("vwxyz") if chance.random() < noise else outcome])
    assert tree_of([[*"abcdefghijkl", "o"], *rows]).method == method


@pytest.mark.parametrize(("noise", "method"), [(0, "id3"), (0.01, "brief"), (0.05, "brief")])
def test_slips_in_a_very_large_table_are_pruned_whatever_a_sample_favours(noise, method):
    chance, rows = np.random.default_rng(4), 200_000
    answers = chance.integers(4, size=(12, rows))
    truth = chance.integers(5, size=(4, 4, 4, 4))[tuple(answers[:4])] * (answers[4] < 2)
    outcome = np.where(chance.random(rows) < noise, chance.integers(5, size=rows), truth)
    frame = pd.DataFrame(np.array([*"pqrst"])[[*answers, outcome]].T, columns=[*"abcdefghijklo"])
    tree = train(read_table(frame))
    assert tree.method == method
    assert (classify(tree, frame).conclusion == np.array([*"pqrst"])[truth]).mean() > 0.99
