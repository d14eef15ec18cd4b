"""Settles `auto`: the exact tree for a table that is small, complete or clean, or else pruning."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowledge.arrays import Flags, Floats, Ints, distinct, pieces
from knowledge.classifying.routing import Router
from knowledge.cores import meanwhile
from knowledge.induction.assembly import assemble
from knowledge.induction.brief import learn_brief
from knowledge.induction.counting import OutcomeCounts
from knowledge.induction.growing import Grower, Limits
from knowledge.induction.id3 import ID3
from knowledge.induction.watching import NOBODY, Watcher
from knowledge.learned.tree import LEAF, LearnedTree
from knowledge.options import Options
from knowledge.progress import Progress, unwatched
from knowledge.tables.table import Records, row_keys
from knowledge.text import percent

TINY = 30  # cases: too few for held-out ones to tell the methods apart
_COMPLETE = 0.95  # of all combinations
_FEW_CLASHES = 0.02  # of the cases
_FEW_INCOMPLETE = 0.1  # of the rows. An exact tree is undecided wherever such a row might fit.
# Skill is the share of a guesser's errors that a tree avoids on held-out rows.
SOME_SKILL, _HIGH_SKILL = 0.3, 0.6
_MASTERY = 0.95  # asked of a tree of measurements, since thresholds can set any stray case apart
# With more rows than a sample has, a pruned tree goes on improving where noise holds the exact one
# back. So more is asked of the exact tree if the table is large.
_FLAWLESS = 0.99
_FEW_NUMBERS = 10  # A column with more different numbers holds measurements, not grades or codes.
_FOLDS = 5
# These two keep the cost of the choice small at any size.
_ROWS_TRIED = 4000
_ROWS_HELD_OUT = 200  # Folds are tried until this many have been.
_LARGE, _MORE_ROWS_TRIED = 20_000, 40_000


class Method(NamedTuple):
    name: str
    reason: str


def settle_method(table: Records, options: Options) -> Method:
    """Return the method that was asked for, or the one that suits the table."""
    if options.method not in (None, "auto"):
        return Method(options.method or "", "as asked")
    if options.brevity is not None:
        return Method("brief", "brevity is set")
    if table.is_large:  # Either method will need this, and a core is idle now.
        meanwhile(lambda: table.own_order, len(table))
    sample = _sample(table)
    clashes = _clashing_cases(sample) > max(1, _FEW_CLASHES * sample.cases)
    if table.cases <= TINY or (not clashes and len(distinct(row_keys(sample.codes))) <= TINY):
        return Method("id3", "the table is small")
    if covered := _clean_coverage(table):
        return Method("id3", f"the table lists {percent(covered)} of all combinations")
    if clashes or _lacks_values(sample):
        return Method("brief", "some rows clash" if clashes else "some rows have missing values")
    method = _by_held_out_rows(sample, SOME_SKILL)
    if method.name == "id3" and len(table) > _LARGE:  # A few rows may not show its noise.
        least_skill = _FLAWLESS if table.is_large else SOME_SKILL
        return _by_held_out_rows(_sample(table, _MORE_ROWS_TRIED), least_skill)
    return method


def _by_held_out_rows(sample: Records, least_skill: float) -> Method:
    """A table is clean if its exact tree has enough skill, and does as well as the pruned one."""
    exact = held_out(sample, "id3")
    if exact.skill < max(least_skill, _MASTERY if _measurements(sample) else 0):
        return Method("brief", "id3 made too many errors on rows kept out of training")
    pruned = held_out(sample, "brief")
    # Only the rows that one tree gets right and the other wrong count.
    # A skilful exact tree may trail by one standard error.
    lead = float(exact.weights @ (pruned.is_right.astype(float) - exact.is_right))
    chance = math.sqrt(exact.weights @ (pruned.is_right != exact.is_right))
    is_close = lead <= (chance if exact.skill >= _HIGH_SKILL else 0)
    scores = (
        "both methods were tested on rows kept out of training: "
        f"id3 got {exact.accuracy:.0%} right, and brief got {pruned.accuracy:.0%}"
    )
    return Method("id3" if is_close else "brief", scores)


def _lacks_values(table: Records) -> bool:
    """Whether many rows lack some value, or any row lacks a measurement."""
    incomplete = table.take(table.codes.min(axis=0) < 0).cases
    return incomplete > _FEW_INCOMPLETE * table.cases or any(table.missing[_measurements(table)])


def _measurements(table: Records) -> list[int]:
    numbers = (column for column, each in enumerate(table.attributes) if each.is_number)
    return [column for column in numbers if len(table.levels[column]) > _FEW_NUMBERS]


def learn_id3(
    table: Records, limits: Limits, progress: Progress = unwatched, watcher: Watcher = NOBODY
) -> LearnedTree:
    grown = watcher.watch(Grower(table, ID3(table), limits)).grow(progress=progress)
    # Where an expert's rows differ only in what is withheld, a majority decides nothing.
    return assemble(
        table, grown, grown.attribute != LEAF, "id3", watcher, must_agree=bool(limits.withheld)
    )


class HeldOut(NamedTuple):
    """How a method fared on rows that its trees had not seen. The arrays are [row]."""

    is_right: Flags
    weights: Floats
    baseline: float  # the accuracy of always guessing the commonest outcome

    @property
    def accuracy(self) -> float:
        return float(np.average(self.is_right, weights=self.weights))

    @property
    def skill(self) -> float:
        return (self.accuracy - self.baseline) / (1 - self.baseline or 1)


@lru_cache(maxsize=2)  # The training report asks again what `settle_method` has just found out.
def held_out(sample: Records, method: str) -> HeldOut:
    """Cross-validate a few rows. Copies of a row share a fold, and row order changes nothing."""
    _, ranks = np.unique(_shuffled(sample), return_inverse=True)
    folds = min(_FOLDS, math.ceil(_FOLDS * _ROWS_HELD_OUT / len(sample)), int(ranks.max()) + 1)
    is_right, weights = [], []
    for fold in range(folds):
        seen, unseen = sample.take(ranks % _FOLDS != fold), sample.take(ranks % _FOLDS == fold)
        tree = learn_id3(seen, Limits()) if method == "id3" else learn_brief(seen, Limits(), 1)
        ends, _ = Router(tree, unseen).route(np.arange(len(unseen)))
        is_right.append(np.asarray(tree.arrays.conclusion)[ends] == unseen.outcome_codes)
        weights.append(np.ones(len(unseen)) if unseen.weights is None else unseen.weights)
    baseline = float(sample.outcome_counts.max()) / sample.cases
    return HeldOut(np.concatenate(is_right), np.concatenate(weights), baseline)


def rows_tried(table: Records) -> tuple[Records, Ints]:
    """Return the sample for `held_out`, and its rows in the order in which they are held out."""
    sample = _sample(table)
    _, ranks = np.unique(_shuffled(sample), return_inverse=True)
    return sample, np.argsort(ranks % _FOLDS, kind="stable")


@lru_cache(maxsize=2)  # `held_out` knows a sample again only if it is the same object.
def _sample(table: Records, rows: int = _ROWS_TRIED) -> Records:
    if len(table) <= rows + 1:
        return table
    keys = _shuffled(table)
    return table.take(keys <= np.partition(keys, rows)[rows])


def _shuffled(table: Records) -> NDArray[np.uint32]:
    """Return a random-looking number for each row, which depends on its answers alone."""
    keys = np.zeros(len(table), np.uint32)
    for piece in pieces(len(table)):
        own = keys[piece]
        for codes in table.codes[:, piece]:
            own += codes.astype(np.uint32)
            own *= np.uint32(2654435761)
            own ^= own >> 15
    return keys


def _clashing_cases(table: Records) -> float:
    """Return the cases that no tree could get right, since more cases with their answers differ."""
    _, groups = np.unique(row_keys(table.codes), return_inverse=True)
    importance = np.ones(len(table.outcomes))
    counts = OutcomeCounts.of(groups, table.outcome_codes, table.weights, importance)
    return float(counts.errors.sum())


def is_complete(table: Records) -> bool:
    return _clean_coverage(table) is not None


def _clean_coverage(table: Records) -> float | None:
    """Return the share of all combinations that is listed, if it is nearly all and few clash."""
    widths = [len(levels) for levels in table.levels]
    combinations = math.prod(widths)
    # Each different number is a level of its own, so a single number always "lists them all".
    has_choices = any(not attribute.is_number for attribute in table.attributes) or len(widths) > 1
    if combinations > len(table) / _COMPLETE or not has_choices:
        return None
    complete = table.take(table.codes.min(axis=0) >= 0)
    covered = len(distinct(row_keys(complete.codes))) / combinations
    if covered < _COMPLETE or _clashing_cases(complete) > _FEW_CLASHES * table.cases:
        return None
    return covered
