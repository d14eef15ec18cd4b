"""`brief`: a way of choosing for noisy records, which prices each question.

It differs from ID3 in three ways. Every split is in two, and pays for the bits that it takes to
name it. An attribute that is known already is cheaper than a new question. And the tree is then
pruned (`pruning.py`), though never of what the cases make evident (`evidence.py`).
"""

import numpy as np

from knowledge.arrays import Flags, Floats, Ints
from knowledge.cores import meanwhile
from knowledge.induction import evidence, splits
from knowledge.induction.assembly import assemble
from knowledge.induction.batch import Batch
from knowledge.induction.counting import OutcomeCounts, ValueCounts
from knowledge.induction.growing import Grower, Limits
from knowledge.induction.id3 import information_gain
from knowledge.induction.pruning import prune
from knowledge.induction.sampling import SamplingGrower
from knowledge.induction.watching import NOBODY, Watcher
from knowledge.learned.tree import LEAF, LearnedTree
from knowledge.progress import Progress, unwatched
from knowledge.tables.table import LARGE_TABLE, Records

RETEST_BITS = 2  # taken off a test of an attribute that is known, or free splits would fit noise
MISSING_COST = 2  # An attribute that is always missing costs this many questions more.
# These three save time, by not growing what pruning would remove.
LARGE_NODE = 200  # From this many cases on, a gain that chance could give is a reason to stop,
DOMINANT = 0.8  # at once if an outcome has this share,
PATIENCE = 3  # and otherwise after this many such splits in a row.
HUGE_NODE = 1000  # In a smaller one, a weak but real gain may pass for chance.
# A sample of a large table is for rough work, so its small nodes also stop at a slight gain:
SLIGHT_GAIN, SLIGHT_CHANCES = 0.3, 3  # in bits for each error, and beside chance


class Brief:
    def __init__(self, table: Records, costs: Floats, limits: Limits) -> None:
        self.one_case, self.costs = table.least_weight, costs
        self.attributes = len(table.attributes) - len(limits.withheld)
        self.is_choice = np.array([not each.is_number for each in table.attributes], bool)
        self.is_limited = limits.longest_path is not None
        self.minor_node = LARGE_NODE if table.is_large and len(table) < LARGE_TABLE else 0
        self._idle: dict[int, int] = {}  # by fork: the splits in a row that chance could explain

    def is_finished(self, outcomes: OutcomeCounts) -> Flags:
        """A node is a leaf once it has one outcome, but for parts of cases with missing values."""
        strays = outcomes.size - np.maximum.reduceat(outcomes.cases, outcomes.starts)
        return strays <= self.one_case / 2

    def best_splits(self, counts: ValueCounts, outcomes: OutcomeCounts) -> splits.Splits:
        """The best of n splits loses log2(n) bits of its gain, since it may be best by chance."""
        cuts = np.maximum(counts.values_by_segment - 1, 1)
        if counts.are_numbers:
            found = splits.at_best_threshold(counts, self.one_case)
            return found._replace(score=found.score - np.log2(cuts))
        attributes = counts.segments // len(outcomes.starts)
        leaders = np.tile(outcomes.conclusion, attributes)
        found = splits.in_best_groups(counts, leaders, self.one_case)
        groupings = cuts + np.log2(1 - np.exp2(-np.minimum(cuts, 60.0)))  # log2(2 ** cuts - 1)
        score = found.score - groupings
        if self.is_limited:  # With few questions to ask, an attribute is worth all that it tells.
            per_value = np.tile(np.log2(outcomes.different) + 1, attributes)
            in_all = information_gain(counts) - cuts * per_value
            score = np.where(np.isfinite(score), np.maximum(score, in_all), score)
        return found._replace(score=score)

    def choose_attribute(self, gains: Floats, batch: Batch, outcomes: OutcomeCounts) -> Ints:
        best = self.preferred(gains, batch, outcomes)
        return np.where(self._gives_up(gains.max(axis=0), batch, outcomes), LEAF, best)

    def preferred(self, gains: Floats, batch: Batch, outcomes: OutcomeCounts) -> Ints:
        """Favour the attributes that are known: at cost 1, a new one must gain twice as much."""
        is_known = batch.asked.T
        scores = gains - RETEST_BITS * is_known
        price = 1 + self.costs[:, None] * ~is_known
        scores = np.where(scores > 0, scores / price, scores)
        # Where no attribute helps alone, two may together. Choices that are known are free to try.
        is_stuck = (outcomes.weight >= HUGE_NODE) & (gains.max(axis=0) < self.chance(outcomes))
        is_free = is_known & self.is_choice[:, None] & np.isfinite(scores)
        is_stuck &= is_free.any(axis=0) & ~_is_dominated(outcomes)
        scores[is_stuck & ~is_free] = -np.inf
        if self.is_limited:  # Testing the last attribute again takes no level, so it goes first.
            is_last = np.arange(len(gains))[:, None] == batch.last_asked
            scores = np.where((is_last & (scores > 0)).any(axis=0) & ~is_last, -np.inf, scores)
        return splits.leftmost_best(scores, outcomes.tolerance)

    def chance(self, outcomes: OutcomeCounts) -> Floats:
        """The gain that the best of the attributes would seldom reach, if all were useless."""
        bits: Floats = np.log2(20 * max(self.attributes, 1)) + outcomes.different - 1
        return bits

    def _gives_up(self, gain: Floats, batch: Batch, outcomes: OutcomeCounts) -> Flags:
        """Whether a large node's best gain is within what a useless attribute could get."""
        chance, size = self.chance(outcomes), outcomes.weight
        if batch.share is not None:  # A part of a case takes as long as a whole one.
            size = np.maximum(size, np.bincount(batch.node, minlength=len(batch)))
        is_idle = (size >= LARGE_NODE) & (gain < chance)
        idle_above = np.zeros(len(batch), np.intp)
        for node in np.flatnonzero(is_idle).tolist():
            idle_above[node] = self._idle.get(int(batch.parent[node]), 0)
            self._idle[int(batch.ids[node])] = int(idle_above[node]) + 1
        is_slight = gain < np.minimum(SLIGHT_GAIN * outcomes.errors, SLIGHT_CHANCES * chance)
        is_minor = is_slight & (size < self.minor_node)
        return is_minor | (is_idle & (_is_dominated(outcomes) | (idle_above >= PATIENCE)))


def _is_dominated(outcomes: OutcomeCounts) -> Flags:
    return outcomes.errors <= (1 - DOMINANT) * outcomes.weight


def learn_brief(
    table: Records,
    limits: Limits,
    brevity: float,
    progress: Progress = unwatched,
    watcher: Watcher = NOBODY,
) -> LearnedTree:
    importance = np.array([outcome.importance for outcome in table.outcomes])
    importance /= np.average(importance, weights=table.outcome_counts)
    costs = np.array([attribute.cost for attribute in table.attributes])
    # Brevity beyond 1 waits for the last pruning, since a tiny tree would miss every rare group.
    ordinary = min(brevity, 1)
    # An answer that is often missing leads to more questions, down every branch.
    growing_costs = ordinary * costs * (1 + MISSING_COST * table.missing / table.cases)

    def grower(limits: Limits) -> Grower:
        kind = SamplingGrower if table.is_large else Grower
        return watcher.watch(kind(table, Brief(table, growing_costs, limits), limits, importance))

    # A tree with no limit on its depth shows which rare groups it misses. Those are asked first.
    unlimited = grower(limits._replace(max_depth=None, max_questions=None))
    signs = meanwhile(lambda: evidence.rare_signs(unlimited), len(table))
    grown = unlimited.grow(progress=progress)
    keeps = prune(grown, costs, ordinary)
    tree = assemble(table, grown, keeps, "brief", watcher)
    lost = evidence.lost_groups(signs(), table, tree, brevity > 1, limits.longest_path)
    if is_regrown := bool(lost) or limits.longest_path is not None:
        grown = grower(limits).grow(lost, progress)
    final = prune(grown, costs, brevity) if is_regrown or brevity > 1 else keeps
    final = evidence.with_evident_forks(table, grown, final, brevity)
    if not is_regrown and (final == keeps & grown.reachable(keeps)).all():
        return tree
    return assemble(table, grown, final, "brief", watcher)
