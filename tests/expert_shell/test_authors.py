"""What an author is told about a table of records, and how two trees are compared."""

import random

import pytest
from samples import as_csv, rules_of, table_of, tree_of, write

from knowledge import classify, consult, evaluate, load, save


def noise(seed, rows):
    chance = random.Random(seed)
    cases = [
        [*chance.choices("pqr", k=4), chance.randrange(80), chance.choice(["ill", "well"])]
        for _ in range(rows)
    ]
    return [[*"abcd", "age", "o"], *cases]


def report(shell, rows, *options):
    return shell("train", write(as_csv(rows)), *options).out


@pytest.mark.parametrize("rows", [60, 300, 5000])
def test_training_says_when_the_tree_is_no_better_than_guessing(shell, rows):
    said = ["no better than guessing" in report(shell, noise(seed, rows)) for seed in range(5)]
    assert sum(said) >= 4


@pytest.mark.parametrize("name", ["lenses", "weather", "penguins", "soybean"])
def test_a_sound_table_is_not_suspected(shell, name):
    out = shell("train", name).out
    assert "guessing" not in out
    assert "outcome away" not in out


def test_training_names_a_column_that_mirrors_the_outcome(shell):
    header, *rows = noise(0, 400)
    leaking = [
        ["billed as", *header],
        *([{"ill": "visit", "well": "none"}[r[-1]], *r] for r in rows),
    ]
    assert 'leave it out with --ignore "billed as"' in report(shell, leaking)


def test_evaluate_says_what_unseen_rows_score_where_rows_repeat():
    header, *rows = noise(1, 150)
    result = evaluate(table_of([header, *rows * 5], method="id3"))
    assert result.accuracy > 0.95
    assert result.unseen_accuracy == pytest.approx(0.5, abs=0.12)


def test_rows_that_repeat_by_chance_are_not_remarked_on():
    assert evaluate(table_of(noise(2, 2000), ignore="age")).notes == []


def test_a_column_that_looks_more_like_the_outcome_is_offered(shell):
    rows = [["diagnosis", "a", "b"], *[["flu", "x", "p"], ["cold", "y", "q"]] * 2]
    assert "It concludes b. To conclude diagnosis, give --target diagnosis." in report(shell, rows)


def test_where_the_last_column_is_refused_another_is_offered(shell):
    write(as_csv([["a", "the kind", "size"], *([n, "xy"[n % 2], n * 1.5] for n in range(12))]))
    assert 'Did you mean --target "the kind"?' in shell("train", "table.csv").err


def test_a_consultation_begins_by_saying_that_rows_are_overruled(shell):
    assert "My rules disagree with" in shell("penguins").out.splitlines()[2]


class TestTicks:
    ROWS = 'affected,site,team\n"vpn; email",home,network\n"email; vpn",office,network\n'
    ROWS += "vpn,home,access\n"
    ROWS += 'email,office,mail\n"printer; email",home,mail\nvpn,office,access\n,home,desk\n'

    def test_each_is_a_question(self):
        assert [*table_of(self.ROWS).position] == ["email", "printer", "vpn", "site"]

    def test_a_saved_tree_classifies_the_lists_as_they_come(self):
        save(tree_of(self.ROWS), "tree.pkl")
        cases = write('affected\n"Email, VPN"\nvpn\nnone\n', "cases.csv")
        assert classify(load("tree.pkl"), cases).conclusions == ["network", "access", "desk"]

    def test_a_list_answers_them_all(self, shell):
        done = shell("consult", write(self.ROWS), "--json", typed="affected = email; vpn")
        assert done.json[0]["conclusion"] == "network"

    def test_a_place_with_a_comma_is_no_list(self):
        rows = '"Lyon, France",x\n"Paris, France",y\n"Paris, Texas",x\n' * 2
        assert [*table_of(f"city,o\n{rows}").position] == ["city"]


def test_a_blank_error_code_can_be_answered_with_none():
    rows = [["E12", "reset"], ["", "reseat"], ["E40", "replace"]] * 4
    tree = tree_of([["error code", "fix"], *rows])
    assert consult(tree, {"error code": "none"}).conclusion == "reseat"


class TestDiff:
    OLD = "a,b,o\nyes,*,x\n*,yes,y\n*,*,z\n"

    def diff(self, shell, new, *more):
        return shell("diff", write(self.OLD, "old.csv"), write(new, "new.csv"), *more).out

    def test_it_shows_the_rules_that_went_and_came(self, shell):
        assert self.diff(shell, self.OLD.replace(",y\n", ",w\n")).splitlines() == [
            "Rules removed: 1. Rules added: 1.",
            "- IF b = yes THEN y (row 3)",
            "+ IF b = yes THEN w (row 3)",
        ]

    def test_a_change_of_order_is_a_change(self, shell):
        assert "in another order" in self.diff(shell, "a,b,o\n*,yes,y\nyes,*,x\n*,*,z\n")

    def test_it_counts_the_conclusions_that_move(self, shell):
        cases = write("a,b\nyes,yes\nyes,no\nno,no\n", "cases.csv")
        out = self.diff(shell, "a,b,o\n*,yes,y\nyes,*,x\n*,*,z\n", cases)
        assert "that change: 1 of 3. from to cases x y 1" in " ".join(out.split())

    def test_a_saved_tree_and_its_table_do_not_differ(self, shell):
        shell("train", "penguins", "-o", "tree.pkl")
        assert shell("diff", "tree.pkl", "penguins").out == "No rule changed.\n"


def test_last_months_profile_applies_to_this_months_table(shell):
    write('title = "Last month"\nignore = ["a"]', "may.toml")
    write("a,b,o\nx,p,yes\ny,q,no\nx,p,yes\ny,q,no\n", "june.csv")
    shell("train", "june.csv", "--profile", "may.toml", "-o", "tree.pkl")
    assert load("tree.pkl").title == "Last month"
    assert rules_of(load("tree.pkl"))[0] == "IF b = p THEN yes"


def test_a_saved_tree_remembers_what_means_missing():
    save(tree_of("t,o\n36,home\n37,home\n39,doctor\n40,doctor\n999,home\n", missing="999"), "t.pkl")
    assert not classify(load("t.pkl"), write("t\n999\n", "cases.csv")).results.decided[0]
