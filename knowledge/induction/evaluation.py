"""Measures a method on cases that its trees have not seen."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from knowledge.arrays import Floats, Ints, distinct, tally
from knowledge.classifying.columns import indexes_of
from knowledge.classifying.matching import match_column, match_for, open_cases, require_columns
from knowledge.classifying.results import consult_all
from knowledge.errors import InputError
from knowledge.files import naming
from knowledge.induction.auto import settle_method
from knowledge.induction.training import train
from knowledge.learned.tree import LearnedTree
from knowledge.model.attributes import Attribute
from knowledge.model.tree import KEY, Tree, describe_kind
from knowledge.options import Options
from knowledge.progress import Progress, unwatched
from knowledge.reading.sources import open_source, path_of
from knowledge.tables.column import ColumnCells
from knowledge.tables.reader import read_table
from knowledge.tables.records import case_rows, read_weights
from knowledge.tables.table import Cases, Records, Table, row_keys
from knowledge.text import counted, value_key

NO_CONCLUSION = "(none)"
BREVITIES = (0.0, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)  # the points of the curve


@dataclass
class Evaluation:
    """`confusion[actual, concluded]` is a number of cases."""

    confusion: dict[tuple[str, str], float] = field(default_factory=dict)
    questions: float = 0.0
    commonest_right: float = 0.0
    decided_cases: float = 0.0
    decided_right: float = 0.0
    notes: list[str] = field(default_factory=list)
    unseen_accuracy: float | None = None  # without the copies, where rows repeat beyond chance

    @property
    def cases(self) -> float:
        return sum(self.confusion.values())

    @property
    def accuracy(self) -> float:
        return sum(n for (actual, got), n in self.confusion.items() if actual == got) / self.cases

    @property
    def baseline(self) -> float:
        """The accuracy of always concluding the commonest outcome in training."""
        return self.commonest_right / self.cases

    @property
    def decided(self) -> float:
        """The share of the cases whose conclusion is decided."""
        return self.decided_cases / self.cases

    @property
    def decided_accuracy(self) -> float | None:
        return self.decided_right / self.decided_cases if self.decided_cases else None

    @property
    def mean_questions(self) -> float:
        return self.questions / self.cases

    @property
    def by_outcome(self) -> dict[str, float]:
        """The cases of each outcome, the commonest first."""
        cases: Counter[str] = Counter()
        for (actual, _), count in self.confusion.items():
            cases.update({actual: count})
        return dict(cases.most_common())

    @property
    def outcomes(self) -> list[str]:
        """Those that some case has, and then those that were only concluded."""
        return [*dict.fromkeys([*self.by_outcome, *(got for _, got in self.confusion)])]

    @property
    def recall(self) -> dict[str, float]:
        return {o: self.confusion.get((o, o), 0) / n for o, n in self.by_outcome.items()}

    def add(
        self,
        tree: Tree,
        cases: Cases,
        actual: Ints,
        names: list[str],
        weights: Floats | None,
        progress: Progress = unwatched,
    ) -> None:
        """Consult some cases. `actual` indexes `names`, which begin with the tree's outcomes."""
        results = consult_all(tree, cases, progress)
        known = {name: index for index, name in enumerate(names)}
        concluded = indexes_of([*results.names, None], known)[results.conclusion]
        names = [*known, NO_CONCLUSION]
        keys = actual.astype(np.intp) * len(names) + concluded % len(names)
        pairs, counts = tally(keys, weights, len(names) ** 2)
        counts_seen = tree.root.counts if isinstance(tree, LearnedTree) else Counter({names[0]: 1})
        commonest = max(counts_seen, key=counts_seen.__getitem__)
        for key, count in zip(pairs.tolist(), counts.tolist(), strict=True):
            pair = (names[key // len(names)], names[key % len(names)])
            self.confusion[pair] = self.confusion.get(pair, 0) + count
            self.commonest_right += count if pair[0] == commonest else 0
        weights = np.ones(len(cases)) if weights is None else weights
        self.questions += float(np.sum(results.questions * weights))
        self.decided_cases += float(weights[results.decided].sum())
        self.decided_right += float(weights[results.decided & (concluded == actual)].sum())


def evaluate(
    table: Any,
    test: Any = None,
    *,
    folds: int = 10,
    seed: int = 0,
    brevity: float | None = None,
    test_options: Mapping[str, Any] | None = None,
    progress: Progress = unwatched,
) -> Evaluation:
    """Train on the table and test on another or, without one, cross-validate.

    Either may be a path or a frame.
    """
    if not isinstance(table, Table):
        table = read_table(table)
    options = table.options.overridden(brevity=brevity)
    if isinstance(table, Records):
        options = options.overridden(method=settle_method(table, options).name)
    table = replace(table, options=options)
    if test is not None:
        given = Options().overridden(**test_options or {})
        return evaluate_tree(train(table, progress=progress), test, given)
    if not isinstance(table, Records):
        loss = "its outcome" if table.kind == KEY else "an instruction"
        raise InputError(
            f"{table.path}: It was read as {describe_kind(table.kind)}, so there is nothing to "
            f"hold out: a tree without a row lacks {loss}. check audits it, and --test TABLE "
            "tries it on real cases. If it is a log of cases, give --kind records."
        )
    if folds < 2 or len(table) < 2 or seed < 0:
        raise InputError("Cross-validation takes at least 2 folds, 2 rows, and a seed from 0 up.")
    table = replace(table, lessons=())
    evaluation = _cross_validate(table, folds, seed, progress)
    if (originals := _without_copies(table)) is not None:
        evaluation.unseen_accuracy = _cross_validate(originals, folds, seed, progress).accuracy
        evaluation.notes.append(
            f"{len(table) - len(originals):,} of the {len(table):,} rows repeat another, far more "
            "than chance allows, so the tree is tested on rows that it has seen. With one copy of "
            f"each, unseen rows score {evaluation.unseen_accuracy:.1%}."
        )
    return evaluation


def _cross_validate(table: Records, folds: int, seed: int, progress: Progress) -> Evaluation:
    evaluation, names = Evaluation(), [outcome.name for outcome in table.outcomes]
    for done, (seen, unseen) in enumerate(_folds(table, folds, seed)):
        tree = train(seen, progress=lambda part: progress((done + part) / folds))  # noqa: B023
        evaluation.add(tree, unseen, unseen.outcome_codes, names, unseen.weights)
    return evaluation


def _without_copies(table: Records) -> Records | None:
    """Return one copy of each row, if rows repeat far more than chance would have them.

    Chance is measured by shuffling each column among the cases of each outcome.
    """
    cells = np.vstack([table.codes, table.outcome_codes[None]])
    _, firsts = np.unique(row_keys(cells), return_index=True)
    if len(firsts) > 0.9 * len(table) or len(firsts) < 10:
        return None
    random = np.random.default_rng(0)
    cells = cells[:, np.argsort(table.outcome_codes, kind="stable")]
    for column in cells[:-1]:
        column[:] = column[np.lexsort((random.random(len(table)), cells[-1]))]
    by_chance = len(distinct(row_keys(cells)))
    is_beyond_chance = by_chance - len(firsts) > 0.1 * len(table) and by_chance > 1.25 * len(firsts)
    return table.take(np.sort(firsts)) if is_beyond_chance else None


def evaluate_tree(
    tree: Tree, test: Any, given: Options, progress: Progress = unwatched
) -> Evaluation:
    """Test a tree on a table that has its attributes and its outcome."""
    source = open_source(test)
    with naming(path_of(source)):
        sheet, options = open_cases(source, tree, given)
        require_columns(sheet, [tree.target])
        named = ColumnCells(sheet, tree.target, slice(None), options)
        is_tested = sheet.is_case & named.is_value.take(named.codes)
        rows = case_rows(is_tested)
        if not is_tested.any():
            raise InputError(f"No row has an outcome in {tree.target}.")
        cases, notes = match_for(tree, sheet, rows, options)
        values = ColumnCells(sheet, tree.target, rows, options)
        names = [outcome.name for outcome in tree.outcomes]
        known = match_column(values, Attribute(tree.target, tuple(names))).codes
        actual, new = known.astype(np.intp), dict[str, int]()
        for code in distinct(values.codes[known < 0]).tolist():
            text = values.texts[code]
            if new.setdefault(value_key(text), len(names)) == len(names):
                names.append(text)
            actual[values.codes == code] = new[value_key(text)]
        weights = None
        if (counts := sheet.vocabulary.get(options.weight or sheet.weight or "")) is not None:
            weights = read_weights(ColumnCells(sheet, counts, rows, options))
        elif options.weight:
            notes.append(f"There is no column {options.weight}, so each row is one case.")
        if skipped := int(sheet.is_case.sum()) - len(cases):
            notes.append(f"Skipped {counted(skipped, 'row')} with no outcome.")
        evaluation = Evaluation(notes=[*sheet.notes, *notes])
        evaluation.add(tree, cases, actual, names, weights, progress)
        if not evaluation.cases:
            raise InputError("Every count is zero.")
    return evaluation


def _folds(table: Records, folds: int, seed: int) -> Iterator[tuple[Records, Records]]:
    """Shuffle each outcome's cases and deal them out in turn. A row of counts is many cases."""
    shuffled = np.random.default_rng(seed).permutation(len(table))
    order = shuffled[np.argsort(table.outcome_codes[shuffled], kind="stable")]
    weights = np.ones(len(table)) if table.weights is None else table.weights
    cards = np.ones(len(table)) if (weights % 1).any() else weights  # what each row deals out
    end = np.empty(len(table))
    end[order] = np.cumsum(cards[order])
    folds = min(folds, int(cards.sum()))
    for fold in range(folds):
        dealt = (end - 1 - fold) // folds - (end - cards - 1 - fold) // folds
        held = dealt / cards * weights
        yield _weighted(table, weights - held), _weighted(table, held)


def _weighted(table: Records, weights: Floats) -> Records:
    part = table if table.weights is None else replace(table, weights=weights)
    return part.take(weights > 1e-9)
