"""The tree as a scikit-learn classifier."""

import pickle
import subprocess
import sys

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import AdaBoostClassifier
from sklearn.feature_selection import SelectFromModel
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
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


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    "convert", [pd.DataFrame, pl.from_pandas, pa.table, pa.RecordBatch.from_pandas, duckdb.from_df]
)
def test_columns_are_never_relabelled(convert):
    X = pd.DataFrame({"a": [1, 2, 8, 9], "b": [9, 1, 9, 1]})
    model = TreeClassifier().fit(convert(X), [0, 0, 1, 1])
    assert list(model.feature_names_in_) == ["a", "b"]
    assert list(model.predict(convert(X))) == list(model.predict(X)) == [0, 0, 1, 1]
    for other, fault in [
        (X[["b", "a"]], "b where fit had a"),
        (X[["a"]], "no column where fit had b"),
        (X.assign(c=1), "c where fit had no column"),
    ]:
        with pytest.raises(ValueError, match=fault):
            model.predict(convert(other))
    with pytest.warns(UserWarning, match="does not have valid feature names"):
        model.predict(X.to_numpy())
    with pytest.warns(UserWarning, match="fitted without feature names"):
        model.fit(X.to_numpy(), [0, 0, 1, 1]).predict(convert(X))


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pd.DataFrame.to_numpy])
def test_a_count_is_a_number(convert):
    X = pd.DataFrame({"children": [0, 1, 2, 3, 4] * 4})
    model = TreeClassifier().fit(convert(X), X.children >= 3)
    assert list(model.predict(convert(pd.DataFrame({"children": [5, 2]})))) == [True, False]


def test_categories_that_are_numbers_stay_a_choice():
    X = pd.DataFrame({"ward": [1, 2, 3] * 4}, dtype="category")
    assert TreeClassifier().fit(X, X.ward == 2).tree_.attributes[0].values == ("1", "2", "3")


def test_importances_are_those_of_scikit_learns_tree():
    X = np.random.default_rng(0).integers(0, 2, (200, 4))
    y = X[:, 1] & (X[:, 2] | X[:, 3])
    expected = DecisionTreeClassifier(criterion="entropy").fit(X, y).feature_importances_
    model = TreeClassifier(method="id3").fit(X, y)
    assert model.feature_importances_ == pytest.approx(expected)
    assert pickle.loads(pickle.dumps(model)).feature_importances_ == pytest.approx(expected)
    assert not TreeClassifier(max_depth=0).fit(X, y).feature_importances_.any()


def test_select_from_model_takes_a_list_of_ticks_as_one_column():
    uses = [["vpn", "email"], ["vpn"], ["email", "print"], ["print"], ["vpn", "print"]] * 8
    X = pd.DataFrame({"desk": ["up", "down"] * 20, "uses": ["; ".join(each) for each in uses]})
    y = [{"vpn", "email"} <= {*each} for each in uses]
    selector = SelectFromModel(TreeClassifier()).fit(X, y)
    assert len(selector.estimator_.tree_.asked) == 2
    assert list(selector.get_feature_names_out()) == ["uses"]
    assert selector.transform(X).shape == (40, 1)


@pytest.mark.parametrize(
    ("class_weight", "sample_weight", "shares"),
    [("balanced", None, [0.5, 0.5]), ({"y": 9}, None, [0.25, 0.75]), ({"y": 3}, 2, [0.5, 0.5])],
)
def test_class_weight_shifts_the_shares_and_adds_no_cases(class_weight, sample_weight, shares):
    model = TreeClassifier(class_weight=class_weight).fit([["a"]] * 4, [*"xxxy"], sample_weight)
    assert model.predict_proba([["a"]])[0] == pytest.approx(shares)
    assert model.tree_.root.weight == pytest.approx(4 * (sample_weight or 1))


@pytest.mark.parametrize("class_weight", ["even", {"z": 2}, {"x": -1}])
def test_a_wrong_class_weight(class_weight):
    with pytest.raises(ValueError, match="class_weight"):
        TreeClassifier(class_weight=class_weight).fit([["a"], ["b"]], [*"xy"])


@pytest.mark.parametrize(
    ("cell", "missing"), [("n/k", ["n/k"]), (-9, [-9.0]), (-9.0, ["-9"]), (-9.0, -9)]
)
def test_missing_cells_are_unknown_in_fit_and_predict(cell, missing):
    X, gaps = ([[each] for each in [*range(11, 23), mark]] for mark in (cell, None))
    y = [0] * 8 + [1] * 5
    model = pickle.loads(pickle.dumps(TreeClassifier(missing=missing).fit(X, y)))
    expected = TreeClassifier().fit(gaps, y).predict_proba(gaps)
    assert model.predict_proba(X) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("columns", "ending"),
    [
        ({"age": [*range(20, 31), "old"]}, "Correct it, or give missing with that word."),
        ({"id": range(12), "no": range(12)}, "numbers). keep names the columns to use."),
        ({"dose": ["1,5", "2.5", "1,234", *"456789123"]}, "1234 or 1.234."),
    ],
)
def test_an_error_advises_only_what_the_caller_has(columns, ending):
    with pytest.raises(ValueError) as raised:
        TreeClassifier().fit(pd.DataFrame(columns), [0, 1] * 6)
    assert str(raised.value).endswith(ending)
    assert "--" not in str(raised.value)


def test_a_pickle_from_before_a_parameter_was_added(penguins):
    X, y = penguins
    model = TreeClassifier().fit(X, y)
    expected = model.predict(X)
    del model.missing, model.class_weight
    stored = pickle.loads(pickle.dumps(model))
    assert (stored.predict(X) == expected).all()
    assert clone(stored).get_params() == TreeClassifier().get_params()


def test_without_scikit_learn_it_says_what_to_install():
    code = "import sys; sys.modules['sklearn'] = None; import knowledge.estimator"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install --upgrade scikit-learn" in done.stderr.splitlines()[-1]
