"""What is saved or exported holds nothing of the columns that are never asked."""

import pickle
import random
from pathlib import Path

import pandas as pd
import pytest
from samples import tree_of

from knowledge import consult, export, load, save
from knowledge.estimator import TreeClassifier
from knowledge.exports import FORMATS

CHANCE = random.Random(0)
NAMES = [f"Zq{first}{second}" for first in "abcdefgh" for second in "klmnopqr"]
SALARIES = CHANCE.sample(range(31_001, 180_000, 2), 256)
HEADER = ["patient", "ward", "salary", "carers", "fever", "advice"]
ROWS = [
    [NAMES[n // 4], ["Zqwest", "Zqeast"][n // 2 % 2], SALARIES[n], carers, fever, advice]
    for n in range(256)
    for carers in [["Zqann; Zqbob", "Zqbob", "Zqann", "Zqbob; Zqann"][n // 4 % 4]]
    for fever, advice in [("yes", "doctor") if n % 2 else ("no", "rest")]
]


def leaks(data):
    secrets = ["Zq", str(min(SALARIES)), str(max(SALARIES))]
    return [each for each in secrets if each.encode() in data]


@pytest.fixture
def tree():
    return tree_of([HEADER, *ROWS], keep="patient,salary")


@pytest.mark.parametrize("suffix", FORMATS)
def test_no_export_holds_an_unasked_value(tree, suffix):
    export(tree, f"tree{suffix}")
    assert leaks(Path(f"tree{suffix}").read_bytes()) == []


def test_nor_does_a_saved_tree_which_still_takes_their_answers(tree):
    save(tree, "tree.pkl")
    assert leaks(repr(pickle.loads(Path("tree.pkl").read_bytes())).encode()) == []
    answers = dict(zip(HEADER[:-1], ROWS[1], strict=False))
    assert consult(load("tree.pkl"), answers).conclusion == "doctor"


def test_nor_does_a_pickled_estimator():
    frame = pd.DataFrame(ROWS, columns=HEADER)
    model = TreeClassifier(keep=["patient", "salary"]).fit(frame[HEADER[:-1]], frame["advice"])
    data = pickle.dumps(model)
    assert leaks(data + repr(model.__getstate__()).encode()) == []
    assert pickle.loads(data).predict(frame[HEADER[:-1]]).tolist() == frame["advice"].tolist()


def test_an_asked_range_is_rounded_outwards():
    rows = [
        [n, "high" if n > 90_000 else "low"] for n in (-1234.5, 31_456, 88_000, 95_100, 171_234)
    ]
    save(tree_of([["salary", "o"], *rows * 3]), "tree.pkl")
    assert load("tree.pkl").attribute("salary").span == (-1300, 180_000)


@pytest.mark.parametrize(("people", "is_asked"), [(30, True), (32, False)])
def test_a_stand_in_does_not_ask_a_long_menu(people, is_asked):
    rows = [[NAMES[n % people], "ab"[n % 2], "xy"[n % 2]] for n in range(600)]
    tree = tree_of([["patient", "sign", "o"], *rows], ask_first="sign")
    assert (consult(tree, {"sign": None}).question is not None) == is_asked
