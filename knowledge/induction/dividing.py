"""Sends the cases at each fork down its branches."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowledge.arrays import Flags, Floats, Ints, first_best, ranges, run_starts
from knowledge.induction.batch import Batch
from knowledge.induction.choosing import Choice
from knowledge.induction.draft import Branches
from knowledge.induction.splits import Routes
from knowledge.tables.table import ANY, MISSING, Table

# Less of a case than this follows the largest branch alone, or its parts would multiply.
_SLIVER = 0.05


class _Forks(NamedTuple):
    """A batch's splits, with their branches numbered across the batch."""

    # One entry for each node.
    attribute: Ints
    is_number: Flags
    first: Ints  # its first branch
    widths: Ints
    first_route: Ints

    owner: Ints  # by branch: its node
    routes: Routes


def divide(table: Table, batch: Batch, choice: Choice, next_id: int) -> tuple[Batch, Branches]:
    """Return the batch of children, numbered from `next_id`, and their conditions."""
    is_fork = choice.attribute >= 0
    batch, forks = batch.with_nodes(is_fork), _forks(table, choice, is_fork)
    case, share, (cells, child) = batch.case, batch.share, _route(table, batch, forks)
    if cells.min() < 0:
        case, child, share = _share_out(table, batch, forks, cells, child)
    asked = batch.asked[forks.owner]
    asked[np.arange(len(asked)), forks.attribute[forks.owner]] = True
    idle = np.where(choice.is_idle[is_fork], batch.idle + 1, 0)[forks.owner]
    ids = next_id + np.arange(len(forks.owner))
    value_node, value_code = _values(table, forks)
    branches = Branches(
        batch.ids[forks.owner], _thresholds(table, forks), ids[value_node], value_code
    )
    return Batch(case, child, share, ids, asked, idle, batch.depth + 1), branches


def _forks(table: Table, choice: Choice, is_fork: Flags) -> _Forks:
    attribute = choice.attribute[is_fork]
    is_number = np.array([each.is_number for each in table.attributes])[attribute]
    node = (np.cumsum(is_fork) - 1)[choice.routes.segment]
    first_route = np.flatnonzero(run_starts(node))
    widths = np.maximum.reduceat(choice.routes.branch, first_route) + 1
    first, owner = np.cumsum(widths) - widths, np.repeat(np.arange(len(widths)), widths)
    routes = Routes(node, choice.routes.code, first[node] + choice.routes.branch)
    return _Forks(attribute, is_number, first, widths, first_route, owner, routes)


def _route(table: Table, batch: Batch, forks: _Forks) -> tuple[Ints, Ints]:
    """Return each pair's cell, and its branch or -1 if the cell is missing or `*`.

    Each fork has a row of a look-up table. A choice's code is its place there, and a number is
    first turned into 0 or 1, for its side of the threshold.
    """
    (node, code, branch), is_number = forks.routes, forks.is_number
    levels = np.array([len(each) for each in table.levels])[forks.attribute]
    sizes = np.where(is_number, 2, levels) - ANY
    rows = np.cumsum(sizes) - sizes - ANY
    lookup = np.full(sizes.sum(), -1)
    places = np.where(is_number[node], branch - forks.first[node], code)
    lookup[(rows[node] + places)[code >= 0]] = branch[code >= 0]
    cells = table.codes.ravel().take((forks.attribute * len(table)).take(batch.node) + batch.case)
    if is_number.any():
        kind = cells.dtype
        last_left = np.where(is_number, code[forks.first_route], np.iinfo(kind).max).astype(kind)
        ceiling = np.where(is_number, 0, last_left).astype(kind)
        cells = np.minimum(cells, ceiling.take(batch.node)) + (cells > last_left.take(batch.node))
    return cells, lookup.take(rows.take(batch.node) + cells)


def _thresholds(table: Table, forks: _Forks) -> Floats:
    high = np.full(len(forks.owner), np.inf)
    for number in np.unique(forks.attribute[forks.is_number]).tolist():
        mine, levels = np.flatnonzero(forks.attribute == number), table.levels[number]
        below, above = (levels[forks.routes.code[forks.first_route[mine] + n]] for n in (0, 1))
        high[forks.first[mine]] = round_between(below, above)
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


def _share_out(
    table: Table, batch: Batch, forks: _Forks, cells: Ints, child: Ints
) -> tuple[Ints, Ints, Floats]:
    """`*` goes down every branch equally, and a missing value in step with the other cases."""
    share = np.ones(len(child)) if batch.share is None else batch.share
    weight = share if table.weights is None else share * table.weights.take(batch.case)
    is_known, is_any = cells >= 0, cells == ANY
    anywhere = np.bincount(batch.node[is_any], weight[is_any], len(batch)) / forks.widths
    known = np.bincount(child[is_known], weight[is_known], len(forks.owner)) + anywhere[forks.owner]
    fractions = known / np.add.reduceat(known, forks.first)[forks.owner]
    is_sliver = (cells == MISSING) & (share < _SLIVER)
    child = np.where(is_sliver, first_best(fractions, forks.first, 1e-9)[batch.node], child)

    whole, shared = np.flatnonzero(child >= 0), np.flatnonzero(child < 0)
    node = batch.node[shared]
    branch, owner = ranges(forks.first[node], forks.widths[node])
    part = np.where(is_any[shared][owner], 1 / forks.widths[node][owner], fractions[branch])
    return (
        np.append(batch.case[whole], batch.case[shared][owner]),
        np.append(child[whole], branch),
        np.append(share[whole], np.maximum(share[shared][owner] * part, 1e-250)),
    )


def _values(table: Table, forks: _Forks) -> tuple[Ints, Ints]:
    """Return (branch, code) entries. The branch of the `*` rows gets the values that none names."""
    node, code, branch = (each[~forks.is_number[forks.routes.segment]] for each in forks.routes)
    attribute = forks.attribute
    branches = [branch[code != ANY]]
    codes: list[NDArray[np.integer]] = [code[code != ANY]]
    for entry in np.flatnonzero(code == ANY).tolist():
        named = code[entry : np.searchsorted(node, node[entry], "right")]
        codes.append(np.setdiff1d(np.arange(len(table.levels[attribute[node[entry]]])), named))
        branches.append(np.full(len(codes[-1]), branch[entry]))
    return np.concatenate(branches), np.concatenate(codes).astype(np.intp)
