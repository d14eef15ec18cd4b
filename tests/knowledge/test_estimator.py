"""The tree as a scikit-learn classifier."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import AdaBoostClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from knowledge import InputError, consult, export, list_rules, load, read_table, save, train
from knowledge.estimator import TreeClassifier
from knowledge.examples import example_path


@parametrize_with_checks([TreeClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.fixture
def penguins():
    frame = pd.read_csv(example_path("penguins"), na_values="?")
    return frame.iloc[:, :-1], frame.iloc[:, -1]


def rules(tree):
    return list(map(str, list_rules(tree)))


@pytest.mark.parametrize(
    "convert", [pd.DataFrame.convert_dtypes, pl.from_pandas, pa.table, lambda X: pl.LazyFrame(X)]
)
def test_a_frame_gives_the_rules_of_its_csv(penguins, convert):
    X, y = penguins
    X.assign(species=y).to_csv("birds.csv", index=False)
    assert rules(TreeClassifier().fit(convert(X), y).tree_) == rules(train(read_table("birds.csv")))


def test_shares_and_conclusions_are_the_consultations(penguins):
    X, y = penguins
    model = TreeClassifier().fit(X, y)
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.3)
    for (_, row), shares, label in zip(
        X.iterrows(), model.predict_proba(X), model.predict(X), strict=True
    ):
        each = consult(model.tree_, row)
        assert list(shares) == pytest.approx([each.shares.get(c, 0) for c in model.classes_])
        assert label == each.conclusion


def test_lists_and_arrays_hold_words_numbers_and_gaps(penguins):
    X, y = penguins
    expected = TreeClassifier().fit(X, y).predict_proba(X)
    for form in (X.to_numpy(), X.to_numpy().tolist(), X.convert_dtypes().to_numpy()):
        assert TreeClassifier().fit(form, list(y)).predict_proba(form) == pytest.approx(expected)


@pytest.mark.parametrize(
    "labels",
    [
        np.array([10, 2, 10, 2]),
        np.array([True, False, True, False]),
        np.array([1.0, 0.0, 1.0, 0.0]),
        np.array(["?", "", "?", ""], object),
        np.array(["a", "a ", "a", "a "], object),
        np.array(["Yes", "yes", "Yes", "yes"]),
        np.array(["nan", "-", "nan", "-"], object),
    ],
)
def test_labels_come_back_as_they_went_in(labels):
    X = [["red"], ["blue"], ["red"], ["blue"]]
    found = TreeClassifier().fit(X, labels).predict(X)
    assert (found.tolist(), found.dtype) == (labels.tolist(), labels.dtype)


@pytest.mark.parametrize("y", [["a", None], ["a", np.nan], [1, np.nan], ["a", 1], [0.5, 1.5]])
def test_labels_that_are_no_classes(y):
    with pytest.raises(ValueError, match=r"label type|NaN"):
        TreeClassifier().fit([["red"], ["blue"]], y)


def test_an_unseen_category_is_unknown():
    X = pd.DataFrame({"colour": ["red", "red", "red", "blue"]}, dtype="category")
    model = TreeClassifier().fit(X, [1, 1, 1, 0])
    with pytest.warns(UserWarning, match="1 unseen value of colour"):
        shares = model.predict_proba(pd.DataFrame({"colour": ["green", None, "blue"]}))
    assert shares == pytest.approx(np.array([[0.25, 0.75], [0.25, 0.75], [1, 0]]))


@pytest.mark.parametrize("scale", [1, 0.01])
def test_weights_count_cases(scale):
    model = TreeClassifier().fit([["a"]] * 3, [*"xyz"], np.array([1, 3, 0]) * scale)
    assert model.predict_proba([["a"]])[0] == pytest.approx([0.25, 0.75, 0])


def test_identifiers_and_the_index_are_no_features(penguins):
    X, y = penguins
    X = X.assign(id=[f"P{n}" for n in range(len(X))]).set_index(y.rename("leak"))
    with pytest.warns(UserWarning, match="id is left out"):
        model = TreeClassifier().fit(X, y)
    assert model.left_out_ == {"id": "names or codes"}
    assert "leak" not in model.tree_.position
    assert TreeClassifier(keep=["id"]).fit(X, y).left_out_ == {}


def test_it_works_in_scikit_learns_tools(penguins):
    X, y = penguins
    chosen = ColumnTransformer([("all", "passthrough", list(X.columns))])
    assert cross_val_score(make_pipeline(chosen, TreeClassifier()), X, y, cv=3).mean() > 0.85
    search = GridSearchCV(TreeClassifier(), {"max_depth": [0, 3]}, cv=3, scoring="roc_auc_ovr")
    assert search.fit(X, y).best_params_ == {"max_depth": 3}
    numbers = X.select_dtypes("number").fillna(0)
    boosted = AdaBoostClassifier(TreeClassifier(max_depth=1), n_estimators=8).fit(numbers, y)
    assert boosted.score(numbers, y) > 0.9


def test_a_pickle_holds_no_rows(penguins):
    X, y = penguins
    small = TreeClassifier(max_depth=2).fit(X, y)
    large, larger = (clone(small).fit(pd.concat([X] * n), pd.concat([y] * n)) for n in (10, 50))
    assert len(pickle.dumps(larger)) < 1.5 * len(pickle.dumps(large))
    assert (pickle.loads(pickle.dumps(small)).predict_proba(X) == small.predict_proba(X)).all()


def test_its_tree_is_saved_and_exported(penguins, tmp_path):
    tree = TreeClassifier().fit(*penguins).tree_
    save(tree, "tree.pkl")
    export(tree, "tree.sql")
    assert rules(load("tree.pkl")) == rules(tree)
    assert "Gentoo" in (tmp_path / "tree.sql").read_text()


def test_a_wrong_parameter_is_named(penguins):
    with pytest.raises(InputError, match="max_depth must be a whole number") as raised:
        TreeClassifier(max_depth=-1).fit(*penguins)
    assert isinstance(raised.value, ValueError)


def test_without_scikit_learn_it_says_what_to_install():
    code = "import sys; sys.modules['sklearn'] = None; import knowledge.estimator"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install --upgrade scikit-learn" in done.stderr.splitlines()[-1]
