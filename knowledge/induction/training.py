"""Trains a tree on a table."""

from collections.abc import Collection

import numpy as np

from knowledge.induction.assembly import assemble
from knowledge.induction.choosing import Settings
from knowledge.induction.draft import Draft
from knowledge.induction.growing import Progress, grow
from knowledge.induction.methods import settle_method
from knowledge.induction.pruning import prune
from knowledge.induction.red_flags import red_flags
from knowledge.tables.table import Table
from knowledge.tree import Tree

GAP_COST = 2  # An attribute that is always missing costs this many questions more.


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
    name = settle_method(table, options).name
    brevity = 1.0 if options.brevity is None else options.brevity
    outcomes = table.outcomes
    if name == "id3":
        outcomes = tuple(outcome._replace(importance=1.0) for outcome in outcomes)
    importance = np.array([outcome.importance for outcome in outcomes])
    costs = np.array([attribute.cost for attribute in table.attributes])
    settings = Settings(
        is_brief=name == "brief",
        usable=[index for each, index in table.position.items() if each not in without],
        importance=importance / np.average(importance, weights=table.outcome_counts),
        # An answer that is often not to be had leads to more questions, down every branch.
        costs=min(brevity, 1) * costs * (1 + GAP_COST * table.missing / table.cases),
        max_depth=options.max_depth,
    )

    def finished(draft: Draft, brevity: float) -> Tree:
        keeps = prune(draft, costs, brevity) if settings.is_brief else draft.attribute >= 0
        # Where an expert's rows differ only in what is withheld, a majority decides nothing.
        arrays = assemble(table, draft, keeps, must_agree=bool(without) and name == "id3")
        return Tree(
            table.attributes, outcomes, arrays, table.target, name, table.cases, table.title
        )

    draft = grow(table, settings, progress)
    # Flags are judged at ordinary brevity. In a stump, every rare value would look dropped.
    tree = finished(draft, min(brevity, 1))
    if settings.is_brief and (flags := red_flags(table, tree, settings.usable, brevity > 1)):
        return finished(grow(table, settings._replace(red_flags=flags), progress), brevity)
    return finished(draft, brevity) if brevity > 1 else tree
