"""classify, evaluate and check."""

import csv
import pickle
import random
from pathlib import Path

import openpyxl
import pytest
from samples import (
    TRIAGE,
    as_csv,
    example,
    random_answers,
    random_rows,
    random_tree,
    table_of,
    tree_of,
    write,
)

from knowledge import InputError, classify, evaluate, load
from knowledge.consulting import consultation_of
from knowledge.tables.coverage import clashes, coverage


def classified(tree, text, **options):
    classify(tree, write(text, "cases.csv"), **options).write("out.csv")
    return list(csv.reader(Path("out.csv").read_text("utf-8-sig").splitlines(keepends=True)))


@pytest.mark.parametrize("seed", range(24))
def test_classify_agrees_with_a_consultation(seed):
    tree, chance = random_tree(seed), random.Random(seed)
    cases = [random_answers(tree, chance, unknown=0.25) for _ in range(60 + 600 * (seed % 4 == 1))]
    rows = [["?" if answer is None else answer for answer in case.values()] for case in cases]
    results = classify(tree, write(as_csv([tree.position, *rows]), "cases.csv")).results
    for case, conclusion, confidence, decided, questions in zip(cases, *results[:4], strict=True):
        each = consultation_of(tree, case)
        assert (tree.outcomes[conclusion].name, decided) == (each.conclusion, each.decided)
        assert (questions, confidence) == (
            len(each.asked),
            pytest.approx(each.shares[each.conclusion]),
        )


def test_an_unknown_at_a_fork_with_one_branch_makes_no_needless_question_count():
    needless = {"c": {"p": "yes", "q": "yes"}}
    tree = load(write(pickle.dumps({"a": {"only": {"b": {"x": needless, "y": "no"}}}}), "t.pkl"))
    assert consultation_of(tree, {"a": None, "b": "x", "c": "p"}).asked == ("a", "b")
    assert classify(tree, write("a,b,c\n?,x,p\n", "cases.csv")).results.questions.tolist() == [2]


def test_rules_are_walked_a_part_at_a_time(monkeypatch):
    tree, chance = example("pump")[1], random.Random(0)
    cases = [random_answers(tree, chance, unknown=0.2) for _ in range(50)]
    rows = [["?" if answer is None else answer for answer in case.values()] for case in cases]
    whole = classified(tree, as_csv([tree.position, *rows]))
    monkeypatch.setattr("knowledge.classifying.by_rows._CELLS_AT_ONCE", 3500)
    assert classified(tree, as_csv([tree.position, *rows])) == whole


def test_classify_keeps_every_row_and_cell_and_matches_columns_by_name(lenses):
    text = 'note,TEARRATE,age,astigmatic,prescript\n"a, ""b""\nc",Reduced ,,,\n'
    text += ",,,,\n=1+1,wet,young,no,myope\n"
    assert classified(lenses, text) == [
        [
            "note",
            "TEARRATE",
            "age",
            "astigmatic",
            "prescript",
            "conclusion",
            "confidence",
            "decided",
            "questions",
        ],
        ['a, "b"\nc', "Reduced ", "", "", "", "no lenses", "1", "true", "1"],
        [""] * 9,
        ["=1+1", "wet", "young", "no", "myope", "no lenses", "0.5", "false", "3"],
    ]
    assert classify(lenses, "cases.csv").notes == [
        "1 unseen value of tearRate taken as unknown. Row 4, tearRate: 'wet' is the first."
    ]


def test_classify_uses_the_trees_types():
    tree = tree_of(
        [["dose", "o"], *([n, "high" if n > 4.5 else "low"] for n in (1.5, 2, 3, 6, 7.5, 9))]
    )
    assert [row[1] for row in classified(tree, "dose\n1\n9\n")] == ["conclusion", "low", "high"]
    assert classify(tree, write("dose;x\n1,5;a\n7,5;b\n")).conclusions == ["low", "high"]


@pytest.mark.parametrize(
    ("values", "cells", "decided"),
    [
        ("True False", "1 0.0", True),
        ("yes no", "1 0", True),
        ("1 0", "TRUE no", True),
        ("yes no", "1 2", False),
        ("1 2", "yes no", False),
    ],
)
def test_one_and_zero_are_yes_and_no(values, cells, decided):
    tree = tree_of([["smoker", "o"], *zip(values.split(), "pq", strict=True)], kind="records")
    result = classify(tree, write("\n".join(["smoker", *cells.split()]), "cases.csv"))
    assert result.results.decided.tolist() == [decided] * 2
    assert not decided or result.conclusions == ["p", "q"]


def test_classify_names_a_missing_column_and_keeps_a_clashing_one(lenses):
    with pytest.raises(InputError, match=r"no column named tearRate\. Did you mean 'tear_rate'"):
        classified(lenses, "age,prescript,astigmatic,tear_rate\nyoung,myope,no,normal\n")
    header = classified(tree_of("a,o\nx,p\ny,q\n", header=True), "a,conclusion\nx,old\n")[0]
    assert header[1:3] == ["conclusion", "conclusion_2"]


@pytest.mark.parametrize(
    ("training", "cases", "conclusions"),
    [
        ("t,o\n36.5,p\n37,p\n39,q\n", "who,t\nAnn,not taken\nBob,39\nCy,37\n", "pqp"),
        ("s,o\nlow,p\naverage,q\nlow,p\n", "s,n\nlow,30\nlow,90\naverage,60\n", "ppq"),
        ("a,o\n10,p\n20,p\n60,q\n", "a,b\n10,1\n20,2\n30,3\n60,6\n", "pppq"),
        ("sign,o\nlow ink,p\npaper jam,q\n", "Open tickets\nsign\npaper jam\nlow ink\n", "qp"),
        ("yes,x,p\nno,x,q\nyes,y,p\nno,y,q\n", "no,x\nyes,y\n", "qp"),
    ],
)
def test_classify_consults_every_row(training, cases, conclusions):
    assert classify(tree_of(training), write(cases, "cases.csv")).conclusions == [*conclusions]


def test_numbers_on_another_scale():
    def notes(training, cases):
        tree = tree_of([["x", "o"], *zip(training.split(), "pqq", strict=True)])
        return classify(tree, write(f"x\n{cases}\n", "cases.csv")).notes

    with pytest.raises(InputError, match=r"'0.6' could be 0.6% or 60%"):
        notes("60% 80% 90%", "0.6")
    with pytest.raises(InputError, match="'98 kg' is in kg, and its column is in °C"):
        notes("36°C 38°C 39°C", "98 kg")
    assert "1 number far from" in notes("36 38 39", "102")[0]


def test_added_text_cannot_become_a_formula():
    outcomes = ["=SUM(A1)", "@x", "+", "-", "-5", "-x"]
    tree = tree_of([["a", "o"], *zip("pqrstu", outcomes, strict=True)], header=True)
    rows = classified(tree, "a\n" + "\n".join("pqrstu"))
    assert [row[1] for row in rows[1:]] == ["'=SUM(A1)", "'@x", "+", "-", "-5", "'-x"]
    book = openpyxl.Workbook()
    book.active.append(["a", "note"])
    book.active.append(["p", "@text"])
    book.save("cases.xlsx")
    assert "p,'@text," in "".join(classify(tree, "cases.xlsx").text())


def test_an_unseen_value_is_anything_else_where_that_is_a_choice():
    assert classified(tree_of(TRIAGE), "pain,fever,cough\nno,no,no\n")[1][3:6] == [
        "home",
        "1",
        "true",
    ]


def test_evaluate_is_seeded_and_never_scores_on_the_training_cases():
    chance = random.Random(0)
    table = table_of(
        [[*row[:-1], chance.choice("xy")] for row in random_rows(0, rows=100)], header=True
    )
    first = evaluate(table)
    assert first == evaluate(table) != evaluate(table, seed=1)
    assert (first.cases, first.accuracy < 0.7) == (100, True)


def test_folds_are_stratified_and_split_a_row_of_counts():
    result = evaluate(table_of("a,o,n\nx,yes,70\ny,no,30\n", weight="n"))
    assert (result.accuracy, result.baseline, result.cases) == (1, 0.7, 100)


def test_evaluate_on_a_test_table():
    test = "play;Windy;outlook;humidity\nyes;false;overcast;high\n"
    test += "no;false;overcast;high\nmaybe;true;rain;high\n"
    result = evaluate(example("weather")[0], write(test, "test.csv"))
    assert result.confusion == {("yes", "yes"): 1, ("no", "yes"): 1, ("maybe", "no"): 1}
    assert (result.recall, result.mean_questions) == ({"yes": 1, "no": 0, "maybe": 0}, 4 / 3)


def test_clashes():
    def rows(text):
        table = table_of(text, header=True, kind="records")
        return [table.rows[group].tolist() for group in clashes(table)]

    assert rows("a,o\nx,p\n\ny,p\nx,q\ny,p\n") == [[2, 5]]


def test_coverage():
    def uncovered(table):
        found = coverage(table)
        return found.uncovered, [" AND ".join(map(str, clauses)) for clauses in found.examples]

    table = example("lenses")[0]
    assert uncovered(table) == (0, [])
    assert uncovered(table.take(table.rows != 2)) == (
        1,
        ["age = young AND prescript = myope AND astigmatic = no AND tearRate = normal"],
    )
