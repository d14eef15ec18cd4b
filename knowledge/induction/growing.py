"""The one grower: count the cases, stop or choose a split, divide them, and go on below."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from knowledge import limits
from knowledge.arrays import Flags, Floats, Ints
from knowledge.errors import InputError
from knowledge.induction.batch import Batch
from knowledge.induction.choosing import Choice, Chooser
from knowledge.induction.counting import Counter
from knowledge.induction.dividing import divide
from knowledge.induction.draft import Branches, Census, Draft
from knowledge.induction.overlaps import settle_overlaps
from knowledge.induction.splits import Routes
from knowledge.tables.table import Table

Progress = Callable[[float], None]

_BATCH_PAIRS = 200_000  # A larger batch is halved, so that its arrays stay in the cache.
_BATCH_SEGMENTS = 4_000_000
_WILDCARD_NODES = 200_000


class Settings(NamedTuple):
    is_brief: bool
    usable: list[int]  # the attributes that may be asked
    importance: Floats
    max_depth: int | None = None
    first_splits: Sequence[tuple[int, int]] = ()  # (attribute, code): that value, or any other


def grow(table: Table, settings: Settings, progress: Progress) -> Draft:
    none = np.zeros(0, np.intp)
    branches = [Branches(np.array([-1]), np.array([np.inf]), none, none)]
    depths, forks, censuses = [np.zeros(1, np.intp)], [], []
    stack = [_counted(table, Batch.root(table), settings)]
    censuses.append(stack[0][1])
    nodes = 1
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        counter = Counter(table, settings.importance)
        chooser = Chooser(table, counter, settings.usable, settings.is_brief, pool.map)
        while stack:
            progress(1 - sum(census.bits.sum() for _, census in stack) / (censuses[0].bits[0] or 1))
            batch, census = stack.pop()
            goes_on = _goes_on(table, batch, census, settings)
            if not goes_on.any():
                continue
            if half := _half(table, batch, goes_on):
                stack += [(batch.with_nodes(part), census.with_nodes(part)) for part in half]
                continue
            batch, census = batch.with_nodes(goes_on), census.with_nodes(goes_on)
            choice = chooser.choose(batch, census)
            if batch.depth < len(settings.first_splits):
                choice = _forced(table, batch, *settings.first_splits[batch.depth])
            if not (split := np.flatnonzero(choice.attribute >= 0)).size:
                continue
            attribute = choice.attribute[split]
            forks.append((batch.ids[split], attribute, ~batch.asked[split, attribute]))
            children, conditions = divide(table, batch, choice, nodes)
            stack.append(_counted(table, children, settings))
            branches.append(conditions)
            depths.append(np.full(len(children), children.depth))
            censuses.append(stack[-1][1])
            nodes += len(children)
            _enforce_limits(table, nodes, children.depth)
    return _joined(branches, np.concatenate(depths), forks, censuses)


def _counted(table: Table, batch: Batch, settings: Settings) -> tuple[Batch, Census]:
    if table.has_wildcards:
        batch = settle_overlaps(table, batch)
    outcome = table.outcome_codes.take(batch.case)
    return batch, Census.of(batch.node, outcome, batch.weights(table), settings.importance)


def _goes_on(table: Table, batch: Batch, census: Census, settings: Settings) -> Flags:
    """A node is finished when it has one outcome, but for parts of cases with missing values."""
    if batch.depth == settings.max_depth or not settings.usable:
        return np.zeros(len(batch), bool)
    if table.has_wildcards:
        return census.outcomes > 1
    strays = census.cases - np.maximum.reduceat(census.count, census.starts)
    return strays > 0.5 * table.least_weight


def _half(table: Table, batch: Batch, goes_on: Flags) -> tuple[Flags, Flags] | None:
    """Return the two halves of a batch that is too large."""
    nodes = int(goes_on.sum())
    widest = max(len(table.attributes), *(len(each.values) for each in table.attributes))
    if nodes < 2 or (len(batch.case) <= _BATCH_PAIRS and nodes * widest <= _BATCH_SEGMENTS):
        return None
    first = goes_on & (np.cumsum(goes_on) <= nodes // 2)
    return goes_on & ~first, first


def _forced(table: Table, batch: Batch, attribute: int, code: int) -> Choice:
    """Split the batch's last node, where the cases without the earlier values are, on one value."""
    last = len(batch) - 1
    present = np.unique(table.codes[attribute, batch.case[batch.node == last]])
    present = present[present >= 0].astype(np.intp)
    chosen = np.full(len(batch), -1)
    chosen[last] = attribute
    routes = Routes(np.full(len(present), last), present, (present != code).astype(np.intp))
    return Choice(chosen, routes, np.zeros(len(batch), bool))


def _enforce_limits(table: Table, nodes: int, depth: int) -> None:
    if table.has_wildcards and nodes > _WILDCARD_NODES:
        raise InputError(
            f"{table.path}: Its * rows overlap in too many ways for one tree. "
            "Name more of their cells, or give --max-depth."
        )
    if nodes > limits.NODES or depth > limits.DEPTH:
        raise InputError(
            f"{table.path}: The tree would pass {limits.NODES:,} nodes or {limits.DEPTH:,} levels. "
            "Give --method brief or --max-depth."
        )


def _joined(
    branches: list[Branches], depth: Ints, forks: list[tuple[Ints, Ints, Flags]], censuses: list[Census]
) -> Draft:
    attribute, is_new = np.full(len(depth), -1), np.zeros(len(depth), bool)
    for ids, asked, new in forks:
        attribute[ids], is_new[ids] = asked, new
    offsets = np.cumsum([0, *(len(each.parent) for each in branches[:-1])])
    census = Census(
        np.concatenate([each.node + offset for each, offset in zip(censuses, offsets, strict=True)]),
        np.concatenate([each.outcome for each in censuses]),
        np.concatenate([each.count for each in censuses]),
        censuses[0].importance,
    )
    joined = Branches(*map(np.concatenate, zip(*branches, strict=True)))
    return Draft(joined, depth, attribute, is_new, census)
