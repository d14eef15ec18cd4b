"""Where rows with `*` cells overlap, the row with fewer of them wins."""

from dataclasses import replace

import numpy as np

from knowledge.arrays import run_starts
from knowledge.induction.batch import Batch
from knowledge.tables.table import ANY, Table


def settle_overlaps(table: Table, batch: Batch) -> Batch:
    """Drop the rows that a row which covers their whole node overrules."""
    batch = batch.with_pairs(np.argsort(batch.node, kind="stable"))
    node, starts = batch.node, np.flatnonzero(run_starts(batch.node))
    codes = table.codes[:, batch.case]
    is_choice = np.array([not each.is_number for each in table.attributes])[:, None]
    differ = np.minimum.reduceat(codes, starts, axis=1) < np.maximum.reduceat(codes, starts, axis=1)
    is_open = differ & ~(batch.asked.T & is_choice)
    covers = ~(is_open[:, node] & (codes >= 0)).any(axis=0)
    stars = (codes == ANY).sum(axis=0)
    fewest = np.minimum.reduceat(np.where(covers, stars, len(codes) + 1), starts)[node]
    wins = covers & (stars == fewest)

    # Winners that disagree are a clash, which further questions about their equals cannot undo.
    outcome = table.outcome_codes[batch.case].astype(np.intp)
    lowest = np.minimum.reduceat(np.where(wins, outcome, len(table.outcomes)), starts)
    clashes = (np.maximum.reduceat(np.where(wins, outcome, -1), starts) > lowest)[node]
    may_clash = (stars == fewest) & ~clashes & (outcome != lowest[node])
    kept = wins | (stars < fewest) | may_clash
    if batch.share is not None:  # How thinly a row was shared out must not settle a clash.
        level = np.maximum.reduceat(np.where(wins, batch.share, 0), starts)[node]
        batch = replace(batch, share=np.where(wins & clashes & (stars > 0), level, batch.share))
    return batch.with_pairs(np.flatnonzero(kept))
