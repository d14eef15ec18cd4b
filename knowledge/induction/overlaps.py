"""Where rows with `*` cells overlap, the row with fewer of them wins."""

from dataclasses import replace

import numpy as np

from knowledge.arrays import Flags, Ints, run_starts
from knowledge.induction.batch import Batch
from knowledge.tables.table import Table

_NEVER = np.iinfo(np.int32).max


def settle_overlaps(table: Table, batch: Batch) -> Batch:
    """Drop the rows that are overruled by a row that covers their whole node."""
    batch = batch.with_pairs(np.argsort(batch.node, kind="stable"))
    node, starts = batch.node, np.flatnonzero(run_starts(batch.node))
    outcome = table.outcome_codes[batch.case].astype(np.intp)
    vagueness, covers = table.vagueness[batch.case], _covers(table, batch, starts)
    least_vague = np.minimum.reduceat(np.where(covers, vagueness, _NEVER), starts)[node]
    wins = covers & (vagueness == least_vague)
    lowest, highest = (each[node] for each in _extremes(outcome, wins, starts))
    clashes = lowest < highest

    # A winner's equal matters only if it may yet bring about a clash, which nothing can undo.
    may_clash = (vagueness == least_vague) & ~clashes & (outcome != lowest)
    if batch.share is not None:  # How thinly a row was shared out must not settle a clash.
        level = np.maximum.reduceat(np.where(wins, batch.share, 0), starts)[node]
        batch = replace(batch, share=np.where(wins & clashes & (vagueness > 0), level, batch.share))
    return batch.with_pairs(np.flatnonzero(wins | (vagueness < least_vague) | may_clash))


def _covers(table: Table, batch: Batch, starts: Ints) -> Flags:
    """Flag the rows that name no value of an attribute that may still be asked at their node."""
    covers = np.ones(len(batch.case), bool)
    outcome = table.outcome_codes[batch.case].astype(np.intp)
    for index, attribute in enumerate(table.attributes):
        codes = table.codes[index, batch.case]
        is_named = codes >= 0
        if attribute.is_number:  # A threshold needs two numbers, and two outcomes to part.
            is_open = np.less(*_extremes(codes.astype(np.intp), is_named, starts))
            is_open &= np.less(*_extremes(outcome, is_named, starts))
        else:
            is_open = np.minimum.reduceat(codes, starts) < np.maximum.reduceat(codes, starts)
            is_open &= ~batch.asked[:, index]
        covers &= ~(is_named & is_open[batch.node])
    return covers


def _extremes(values: Ints, among: Flags, starts: Ints) -> tuple[Ints, Ints]:
    lowest = np.minimum.reduceat(np.where(among, values, _NEVER), starts)
    return lowest, np.maximum.reduceat(np.where(among, values, -1), starts)
