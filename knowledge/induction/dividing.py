"""Sends the cases at each fork down its branches."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowledge.arrays import (
    Flags,
    Floats,
    Ints,
    distinct,
    first_best,
    indexes,
    is_dense,
    ranges,
    run_starts,
)
from knowledge.induction.batch import Batch
from knowledge.induction.grown import Branches
from knowledge.induction.splits import Routes, no_splits
from knowledge.learned.tree import LEAF
from knowledge.tables.table import MISSING, Records

# A small part of a case follows the largest branch alone, or the parts would multiply. The more
# rows there are, the less one part matters: the limit rises between these sizes of table.
_ROWS, _SMALLEST_SHARES = (10_000, 200_000), (0.05, 0.3)
_RARE_OUTCOME = 0.01  # of the cases
_LUCK = 6  # bits of a fork's gain that may come from picking the best of many splits


class Lots(NamedTuple):
    """What is needed to send a case with a missing value down one branch."""

    numbers: NDArray[np.uint32]  # [case]: they look random
    has_pattern: Flags  # [attribute]: whether some group of cases lacks it more often than others


class ChosenSplits(NamedTuple):
    """The splits of a batch. The routes' segments are its nodes."""

    attribute: Ints  # [node]; LEAF where it is not split
    routes: Routes

    @classmethod
    def of(cls, attribute: Ints, parts: list[Routes]) -> "ChosenSplits":
        node, code, branch = map(np.concatenate, zip(no_splits(0).routes, *parts, strict=True))
        order = np.argsort(node, kind="stable")
        return cls(attribute, Routes(node[order], code[order], branch[order]))


class RareGroup(NamedTuple):
    """The cases with one value of a choice, or those in one tail of a number."""

    attribute: int
    code: int
    side: int | None = None  # of a number: 0 for this value and below, 1 for it and above

    @property
    def branch(self) -> int:
        return self.side or 0

    def holds(self, codes: Ints) -> Flags:
        if self.side is None:
            return np.asarray(codes == self.code)
        return codes >= self.code if self.side else (codes <= self.code) & (codes != MISSING)


class _Forks(NamedTuple):
    """A batch's splits, with their branches numbered across the batch."""

    # [node]
    attribute: Ints
    is_number: Flags
    first: Ints  # its first branch
    widths: Ints
    first_route: Ints

    owner: Ints  # [branch]: its node
    routes: Routes


def divide(
    table: Records, batch: Batch, chosen: ChosenSplits, next_id: int, lots: Lots | None
) -> tuple[Batch, Branches]:
    """Return the batch of children, numbered from `next_id`, and their conditions."""
    is_fork = chosen.attribute != LEAF
    batch, forks = batch.with_nodes(is_fork), _forks(table, chosen, is_fork)
    case, share, child = batch.case, batch.share, _route(table, batch, forks)
    is_drawn = batch.is_drawn
    if lots is not None and (child.min() < 0 or is_drawn is not None):
        is_drawn = _send_by_lot(table, batch, forks, child, lots)
    elif child.min() < 0:
        case, child, share = _share_out(table, batch, forks, child)

    parent, attribute = batch.ids[forks.owner], forks.attribute[forks.owner]
    asked = batch.asked[forks.owner]
    asked[np.arange(len(asked)), attribute] = True
    level = batch.level[forks.owner] + (attribute != batch.last_asked[forks.owner])
    ids = next_id + np.arange(len(parent))
    children = Batch(
        case, child, share, ids, parent, attribute, level, asked, batch.depth + 1, is_drawn
    )

    node, code, branch = forks.routes
    is_choice = ~forks.is_number[node]
    thresholds = _thresholds(table, forks)
    return children, Branches(parent, thresholds, ids[branch[is_choice]], code[is_choice])


def set_apart(table: Records, batch: Batch, group: RareGroup, allowed: Flags) -> ChosenSplits:
    """Return the split into a group and the rest, at each allowed node that has cases of both."""
    codes = table.codes[group.attribute].take(batch.case).astype(np.intp)
    width = len(table.levels[group.attribute])
    node, code = np.divmod(distinct((batch.node * width + codes)[codes != MISSING]), width)
    branch = np.where(group.holds(code), group.branch, 1 - group.branch)
    has_both = allowed.copy()
    for side in (0, 1):
        has_both &= np.bincount(node[branch == side], minlength=len(batch)) > 0
    kept = has_both[node]
    if group.side is not None:  # Only the two values beside the threshold are listed.
        is_first_right = kept & (branch == 1) & run_starts(branch)
        kept = is_first_right | np.roll(is_first_right, -1)
    routes = Routes(node[kept], code[kept], branch[kept])
    return ChosenSplits(np.where(has_both, group.attribute, LEAF), routes)


def _forks(table: Records, chosen: ChosenSplits, is_fork: Flags) -> _Forks:
    attribute = chosen.attribute[is_fork]
    is_number = np.array([table.attributes[each].is_number for each in attribute.tolist()])
    node = (np.cumsum(is_fork) - 1)[chosen.routes.segment]
    first_route = indexes(run_starts(node))
    widths = np.maximum.reduceat(chosen.routes.branch, first_route) + 1
    first, owner = np.cumsum(widths) - widths, np.repeat(np.arange(len(widths)), widths)
    routes = Routes(node, chosen.routes.code, first[node] + chosen.routes.branch)
    return _Forks(attribute, is_number, first, widths, first_route, owner, routes)


def _route(table: Records, batch: Batch, forks: _Forks) -> Ints:
    """Return each pair's branch, or -1 if its value is missing.

    Each fork has a row of a look-up table. A choice's code is its place there, and a number is
    first turned into 0 or 1, for its side of the threshold.
    """
    (node, code, branch), is_number = forks.routes, forks.is_number
    levels = np.array([len(each) for each in table.levels])[forks.attribute]
    sizes = np.where(is_number, 2, levels) - MISSING
    rows = np.cumsum(sizes) - sizes - MISSING  # Each row begins with a place for MISSING.
    lookup = np.full(sizes.sum(), -1)
    places = np.where(is_number[node], branch - forks.first[node], code)
    lookup[rows[node] + places] = branch
    cells = batch.cells(table, forks.attribute)
    if is_number.any():
        kind = cells.dtype
        last_left = np.where(is_number, code[forks.first_route], np.iinfo(kind).max).astype(kind)
        ceiling = np.where(is_number, 0, last_left).astype(kind)
        cells = np.minimum(cells, ceiling.take(batch.node)) + (cells > last_left.take(batch.node))
    return lookup.take(rows.take(batch.node) + cells)


def _thresholds(table: Records, forks: _Forks) -> Floats:
    high, numbers = np.full(len(forks.owner), np.inf), indexes(forks.is_number)
    attribute, beside = forks.attribute[numbers], np.empty((2, len(numbers)))
    codes = np.array([forks.routes.code[forks.first_route[numbers] + side] for side in (0, 1)])
    for each in distinct(attribute).tolist():
        mine = attribute == each
        beside[:, mine] = table.levels[each][codes[:, mine]]
    if numbers.size:
        high[forks.first[numbers]] = round_between(*beside)
    return high


def round_between(below: Floats, above: Floats) -> Floats:
    """Return the roundest t with `below < t <= above`, and of those the nearest to the middle.

    It is `above` only if nothing between the two can be written with as few decimals as they.
    """
    thresholds, left = above.copy(), np.arange(len(above))
    size = np.log10(max(np.abs(below).max(), np.abs(above).max()))
    for decimals in range(-min(int(size) + 1, 22), 23):
        low, high = below[left], above[left]
        with np.errstate(over="ignore", invalid="ignore"):
            middle = np.round(low / 2 + high / 2, decimals)
            is_exact = (np.round(low, decimals) == low) & (np.round(high, decimals) == high)
        is_inside = (low < middle) & (middle < high)
        thresholds[left[is_inside]] = middle[is_inside]
        left = left[~(is_inside | (is_exact & (decimals >= 0)))]
        if not left.size:
            break
    return thresholds + 0.0


def _send_by_lot(table: Records, batch: Batch, forks: _Forks, child: Ints, lots: Lots) -> Flags:
    """Fill in the missing branches, and return the new `Batch.is_drawn`.

    Where gaps fall at random, a case follows one of its own outcome, which speaks for it from then
    on. But if only children lack a blood pressure, no adult can speak for them. So where gaps have
    a pattern, a case follows any other, and is still a witness. So does a case of a rare outcome,
    since that has too few witnesses to lose any.
    """
    is_drawn = np.zeros(len(child), bool) if batch.is_drawn is None else batch.is_drawn
    child[is_drawn] = -1
    outcome, pairs = table.outcome_codes.take(batch.case), indexes((child < 0) & ~is_drawn)
    has_pattern = lots.has_pattern[forks.attribute].take(batch.node.take(pairs))
    is_rare = (table.outcome_counts < _RARE_OUTCOME * len(table)).take(outcome.take(pairs))
    if (pairs := pairs[has_pattern | is_rare]).size:
        child[pairs] = _draw(batch, forks, child, pairs, np.zeros(len(child), np.intp), lots)
    is_drawn, kinds = child < 0, len(table.outcomes)
    kinds = kinds if is_dense(kinds * len(forks.owner), len(child)) else 1
    kind = np.minimum(outcome, kinds - 1).astype(np.intp)
    pairs = indexes(is_drawn)
    child[pairs] = _draw(batch, forks, child, pairs, kind, lots)
    return is_drawn


def _draw(batch: Batch, forks: _Forks, child: Ints, pairs: Ints, kind: Ints, lots: Lots) -> Ints:
    """Return, for each of some pairs, the branch of another that has its node and its kind."""
    branches, kinds = len(forks.owner), int(kind.max()) + 1
    went = np.bincount(kind * (branches + 1) + child + 1, minlength=kinds * (branches + 1))
    went = went.reshape(kinds, -1)[:, 1:]
    went = np.vstack([went, went.sum(axis=0)])  # [kind, branch]; the last kind is any case
    known, ends = np.add.reduceat(went, forks.first, axis=1), went.cumsum()
    starts = (ends.reshape(went.shape) - went)[:, forks.first]

    node, kind = batch.node.take(pairs), kind.take(pairs)
    drawn = stirred(stirred(lots.numbers.take(batch.case.take(pairs)) + np.uint32(batch.depth)))
    # Three cases that agree by luck must not lead a hundred into their leaf, and make it look sure.
    # So if half of a fork's gain may be luck, half of the pairs ignore their kind.
    expected = known[:, forks.owner] * went[-1] / known[-1, forks.owner]
    bits = (went * np.log2(went.clip(1) / expected.clip(1e-9))).sum(axis=0)
    luck = _LUCK / np.add.reduceat(bits, forks.first).clip(_LUCK)
    kind[(drawn < 2.0**32 * luck.take(node)) | (known[kind, node] == 0)] = kinds
    place = starts[kind, node] + stirred(drawn) % known[kind, node]
    return ends.searchsorted(place, side="right") % branches


def stirred(numbers: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """Return other numbers that look random, so that a case can draw afresh."""
    return (numbers ^ numbers >> 16) * np.uint32(0x45D9F3B)


def _share_out(
    table: Records, batch: Batch, forks: _Forks, child: Ints
) -> tuple[Ints, Ints, Floats]:
    """A case with a missing value goes down every branch, in step with the other cases."""
    share = np.ones(len(child)) if batch.share is None else batch.share
    weight = share if table.weights is None else share * table.weights.take(batch.case)
    is_known = child >= 0
    known = np.bincount(child[is_known], weight[is_known], len(forks.owner)).astype(np.float64)
    fractions = known / np.add.reduceat(known, forks.first)[forks.owner]
    largest = first_best(fractions, forks.first, 1e-9)
    smallest = np.interp(len(table), _ROWS, _SMALLEST_SHARES)
    child = np.where(~is_known & (share < smallest), largest[batch.node], child)

    whole, shared = indexes(child >= 0), indexes(child < 0)
    node = batch.node[shared]
    branch, owner = ranges(forks.first[node], forks.widths[node])
    return (
        np.append(batch.case[whole], batch.case[shared][owner]),
        np.append(child[whole], branch),
        np.append(share[whole], np.maximum(share[shared][owner] * fractions[branch], 1e-250)),
    )
