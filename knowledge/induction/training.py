"""Trains a tree on a table."""

from collections.abc import Collection

import numpy as np

from knowledge.induction.assembly import assemble
from knowledge.induction.growing import Progress, Settings, grow
from knowledge.induction.methods import settle_method
from knowledge.induction.pruning import prune
from knowledge.tables.table import Table
from knowledge.tree import Tree


def train(
    table: Table,
    *,
    method: str | None = None,
    max_depth: int | None = None,
    brevity: float | None = None,
    without: Collection[str] = (),
    progress: Progress = lambda done: None,
) -> Tree:
    """Grow a tree. Options that are not given are the table's. `without` are never asked."""
    options = table.options.overridden(method=method, max_depth=max_depth, brevity=brevity)
    name = settle_method(table, options.method).name
    is_brief = name == "brief"
    outcomes = table.outcomes if is_brief else tuple(o._replace(importance=1.0) for o in table.outcomes)
    importance = np.array([outcome.importance for outcome in outcomes])
    importance /= np.average(importance, weights=table.outcome_counts)
    usable = [index for name, index in table.position.items() if name not in without]
    costs = np.array([attribute.cost for attribute in table.attributes])

    def grown(settings: Settings) -> Tree:
        draft = grow(table, settings, progress)
        keeps = draft.attribute >= 0
        if is_brief:
            price = 1 if options.brevity is None else options.brevity
            keeps = prune(draft, costs, price, protected=len(settings.first_splits))
        arrays = assemble(table, draft, keeps)
        return Tree(table.attributes, outcomes, arrays, table.target, name, table.cases, table.title)

    return grown(Settings(is_brief, usable, importance, options.max_depth))
