"""The tree as a scikit-learn classifier. No other module imports scikit-learn."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import reduce
from itertools import count, zip_longest
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from knowledge.arguments import is_a, is_frame
from knowledge.arrays import Floats, Ints, narrow_type
from knowledge.classifying.matching import match_for
from knowledge.classifying.results import consult_all, shares_of_all
from knowledge.errors import InputError
from knowledge.induction.id3 import entropy
from knowledge.induction.training import train
from knowledge.learned.tree import LEAF, LearnedTree
from knowledge.model.tree import Tree
from knowledge.options import WORDS, Options, for_caller
from knowledge.reading.arrow import column_of, to_arrow
from knowledge.reading.columns import OUTCOME, WEIGHT, Column, Declared
from knowledge.reading.frames import Frame, Matrix, open_frame
from knowledge.reading.names import column_names
from knowledge.reading.sheet import Sheet
from knowledge.reading.sources import FRAME
from knowledge.reading.typed import read_frame
from knowledge.storage.native import from_plain, to_plain
from knowledge.tables.profile import Profile
from knowledge.tables.records import read_records
from knowledge.tables.table import Cases
from knowledge.text import Vocabulary, tidy
from knowledge.values.marks import BLANK

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.class_weight import compute_sample_weight
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data
except ImportError as error:
    raise ImportError(
        "TreeClassifier needs scikit-learn 1.6 or later: pip install --upgrade scikit-learn"
    ) from error


class _Refusal(InputError, ValueError):
    """scikit-learn and its users expect a ValueError."""


class TreeClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns a tree from words, numbers and gaps as they are. See docs/python-api.md.

    `class_weight` is scikit-learn's, and the other parameters are the options of those names. After
    `fit`, `tree_` is the `Tree`, and `left_out_` says which columns were not used, and why.
    """

    def __init__(
        self,
        *,
        method: str = "auto",
        max_depth: int | None = None,
        max_questions: int | None = None,
        brevity: float | None = None,
        keep: list[str] | None = None,
        missing: list[str | float] | None = None,
        class_weight: dict[Any, float] | str | None = None,
    ) -> None:
        self.method = method
        self.max_depth = max_depth
        self.max_questions = max_questions
        self.brevity = brevity
        self.keep = keep
        self.missing = missing
        self.class_weight = class_weight

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        with self._as_value_errors():
            given = self.get_params() | {"missing": _spellings(self.missing)}
            class_weight = given.pop("class_weight")
            options = Options(**given)
            frame = self._frame(X, reset=True)
            classes, codes = _classes(y, frame.rows)
            labels = _labels(classes)
            sheet = read_frame(frame, Options())
            self._columns = sheet.names
            if isinstance(frame, Matrix) or len(sheet.names) == 1:
                options = replace(options, keep=tuple(sheet.names))  # They were chosen as features.
            if sample_weight is not None or class_weight is not None:
                weights = _weights(1 if sample_weight is None else sample_weight, frame.rows)
                if class_weight is not None:
                    weights = _rebalanced(weights, class_weight, classes.take(codes))
                counts = column_of(to_arrow(weights)).with_role(WEIGHT)
                sheet = _with_column(sheet, "sample_weight", counts)
            outcomes = Column(labels, codes, Declared("choice", OUTCOME, frozenset(labels)))
            sheet = _with_column(sheet, str(getattr(y, "name", None) or "outcome"), outcomes)
            target = sheet.names[-1]
            table = read_records(FRAME, sheet, replace(options, target=target), Profile(target))
            self.tree_ = train(table)
        self.classes_, self.left_out_ = classes, dict(table.left_out)
        self.left_out_.pop(sheet.weight or "", None)
        for name in self.left_out_:
            warnings.warn(f"{name} is left out: {self.left_out_[name]}.", stacklevel=2)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Return [case, class]: the shares that a consultation gives. Unseen values are unknown."""
        cases = self._cases(X)
        assert isinstance(self.tree_, LearnedTree)
        shares = shares_of_all(self.tree_, cases)
        _break_ties(shares, self.tree_, cases)
        rank = np.array([self.tree_.rank.get(label, -1) for label in _labels(self.classes_)])
        by_class = shares.take(rank, axis=1)
        by_class[:, rank < 0] = 0  # Its rows had no weight.
        return by_class

    def predict(self, X: Any) -> NDArray[Any]:
        leaders = self.predict_proba(X).argmax(axis=1)
        return self.classes_.take(leaders)

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the information that the tree's questions gain."""
        check_is_fitted(self, "tree_")
        assert isinstance(self.tree_, LearnedTree)
        gains = dict.fromkeys(self._columns, 0.0)
        for attribute, gain in zip(self.tree_.attributes, _gains(self.tree_), strict=True):
            if gain > 0:
                gains[attribute.column] += gain
        return np.array([*gains.values()]) / (sum(gains.values()) or 1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        """A tree holds on to its table, and in its saved form it has no rows."""
        state = dict(super().__getstate__())
        return state | {"tree_": to_plain(self.tree_)} if "tree_" in state else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = {"missing": None, "class_weight": None} | state  # An older pickle lacks these.
        super().__setstate__(
            state | {"tree_": from_plain(state["tree_"])} if "tree_" in state else state
        )

    def _cases(self, X: Any) -> Cases:
        check_is_fitted(self, "tree_")
        with self._as_value_errors():
            frame = self._frame(X, reset=False)
            frame.headings = self._columns
            wanted = Vocabulary(each.column for each in self.tree_.attributes)
            sheet = read_frame(frame, Options(), wanted)
            options = Options(missing=self.tree_.reading.get("missing"))
            cases, notes = match_for(self.tree_, sheet, slice(None), options)
        for note in notes:
            warnings.warn(note, stacklevel=3)
        return cases

    def _frame(self, X: Any, *, reset: bool) -> Frame:
        """Open the features, and note or check their number and names. An index is no feature."""
        has_names = is_frame(X)
        if is_a(X, "pandas", "DataFrame"):
            X = X.reset_index(drop=True)
            if has_names := any(isinstance(name, str) for name in X.columns):
                X = X.rename(columns=str)
        if is_frame(X):
            frame = open_frame(X)
        else:
            # NumPy would turn a list's numbers and gaps into text, if it has any words.
            dtype = object if isinstance(X, list | tuple) else None
            X = check_array(X, dtype=dtype, ensure_all_finite=False, estimator=self)
            frame = Matrix(X)
        if not frame.rows or not frame.headings:
            raise InputError(f"X has {frame.rows} rows and {len(frame.headings)} columns.")
        self._check_columns(frame.headings, has_names=has_names, reset=reset)
        frame.number_kind = "number"
        return frame

    def _check_columns(self, headings: list[str], *, has_names: bool, reset: bool) -> None:
        """scikit-learn sees the names of only some sorts of frame, so it is left just the count."""
        if reset or not has_names or not hasattr(self, "feature_names_in_"):
            validate_data(self, np.empty((1, len(headings))), reset=reset, skip_check_array=True)
            if has_names and reset:
                self.feature_names_in_ = np.array(headings, object)
            elif has_names:
                note = "X has feature names, but TreeClassifier was fitted without feature names"
                warnings.warn(note, stacklevel=5)
            return
        for found, fitted in zip_longest(column_names(headings, None, []), self._columns):
            if found != fitted:
                raise InputError(
                    "The feature names should match those that were passed during fit, in the same "
                    f"order. X has {found or 'no column'} where fit had {fitted or 'no column'}."
                )

    @contextmanager
    def _as_value_errors(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise _Refusal(for_caller(str(error), self.get_params())) from None


def _gains(tree: LearnedTree) -> Floats:
    """Return the bits that each attribute gains, over all the cases at all its forks."""
    arrays, asked = tree.arrays, np.array(tree.arrays.attribute)
    nodes, cases = np.arange(len(asked)), np.array(arrays.count_cases)
    node, cases = nodes.repeat(np.diff(arrays.count_start))[cases > 0], cases[cases > 0]
    bits = entropy(cases, node, len(nodes)) * np.bincount(node, cases, len(nodes))
    parent = nodes.repeat(np.diff(arrays.child_start))
    gained = bits - np.bincount(parent, bits[1:], len(nodes))
    forks = asked != LEAF
    return np.bincount(asked[forks], gained[forks], len(tree.attributes)).astype(np.float64)


def _spellings(missing: Any) -> tuple[str, ...] | None:
    """Return the marks as texts. -1 is spelled -1.0 too, as a column of floats has it."""
    if missing is None:
        return None
    if not isinstance(missing, str):
        given = np.array(missing, object, ndmin=1)
        missing = [str(each) if isinstance(each, Real) else each for each in given]
    marks = WORDS.checked("missing", missing)
    spellings = [*marks]
    for mark in marks:
        with suppress(ValueError):
            spellings += [str(float(mark)), str(float(mark)).removesuffix(".0")]
    return tuple(dict.fromkeys(spellings))


def _break_ties(shares: Floats, tree: Tree, cases: Cases) -> None:
    """Give the tree's conclusion the least lead there is, since scikit-learn takes the greatest."""
    greatest = reduce(np.maximum, shares.T)
    leaders = sum((each >= greatest - 1e-9).astype(np.int32) for each in shares.T)
    if (tied := np.flatnonzero(leaders > 1)).size:
        conclusions = consult_all(tree, cases.of(cases.attributes, tied)).conclusion
        shares[tied, conclusions] = np.nextafter(greatest[tied], 1)


def _classes(y: Any, rows: int) -> tuple[NDArray[Any], Ints]:
    """Return the different labels in order, and each row's index among them."""
    if y is None:
        raise InputError("TreeClassifier requires y to be passed, but the target y is None.")
    # In a list of words, NumPy would turn a gap into the word "nan".
    labels = column_or_1d(np.asarray(y, object if isinstance(y, list) else None), warn=True)
    if len(labels) != rows:
        raise InputError(f"X has {rows:,} rows, and y has {len(labels):,}.")
    codes = None
    if labels.dtype == object:  # Sorting a million of Python's objects takes seconds.
        book: defaultdict[Any, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(book.__getitem__, labels), np.intp, rows)
        are_words = all(isinstance(label, str) for label in book)
        labels = np.array([*book], object if are_words else None)
        if not are_words and labels.dtype.kind not in "biuf":
            raise InputError("Unknown label type: y has gaps, or mixes words with other labels.")
    if labels.dtype.kind == "f" and not np.isfinite(labels).all():
        raise InputError("Input y contains NaN or infinity. Leave out the rows with no outcome.")
    classes, places = np.unique(labels, return_inverse=True)
    check_classification_targets(np.tile(classes, 3))  # Repeats spare a warning about rare labels.
    places = places.astype(narrow_type(len(classes)))
    return classes, places if codes is None else places.take(codes)


def _labels(classes: NDArray[Any]) -> list[str]:
    """Return each class's name in the tree. Classes that differ only in spacing are numbered."""
    names = [tidy(str(each)) or BLANK for each in classes]
    return names if len(set(names)) == len(names) else column_names(names, None, [])


def _weights(given: Any, rows: int) -> Floats:
    weights = np.full(rows, float(given)) if np.isscalar(given) else given  # type: ignore[arg-type]
    weights = check_array(weights, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (rows,) or (weights < 0).any():
        raise InputError(f"sample_weight must be {rows:,} numbers from 0 up, one for each row.")
    # Weights count cases. Shares that add up to 1, as boosting gives, would be a single case.
    if weights.any() and (mean := weights[weights > 0].mean()) < 1:
        weights = weights / mean
    return weights


def _rebalanced(weights: Floats, class_weight: Any, y: NDArray[Any]) -> Floats:
    """The total stays as it was, since favouring a class adds no evidence."""
    favoured = weights * compute_sample_weight(class_weight, y)
    if not (np.isfinite(favoured).all() and favoured.min() >= 0):
        raise InputError("class_weight must give each class a number from 0 up.")
    return favoured * (weights.sum() / (favoured.sum() or 1))


def _with_column(sheet: Sheet, name: str, column: Column) -> Sheet:
    names = column_names([*sheet.names, name], None, [])
    return replace(sheet, names=names, headings=names, columns=[*sheet.columns, column])
