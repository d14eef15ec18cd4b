"""Settles `auto`. It must never overrule an expert's own table."""

import math
from typing import NamedTuple

import numpy as np

from knowledge.errors import InputError
from knowledge.options import Options
from knowledge.tables.table import SMALL_TABLE, Table, row_keys
from knowledge.text import percent

_COMPLETE = 0.95  # of all combinations
_FEW_CLASHES = 0.02  # of the combinations listed


class Method(NamedTuple):
    name: str
    reason: str


def settle_method(table: Table, options: Options | None = None) -> Method:
    """Return the method that was asked for, or the one that suits the table as its file has it."""
    options = options or table.options
    wanted = options.method or "auto"
    if wanted == "brief" and table.has_wildcards:
        raise InputError(f"{table.path}: A table with * cells is a set of rules. Use --method id3.")
    if wanted != "auto":
        return Method(wanted, "as asked")
    table = table.untaught or table
    if table.has_wildcards:
        return Method("id3", "the table has * cells")
    if options.brevity is not None:
        return Method("brief", "brevity is set")
    if table.cases <= SMALL_TABLE:
        return Method("id3", "the table is small")
    counts = table.outcome_counts
    if ((counts > 0) & (counts <= 1)).sum() > (counts > 0).sum() / 2:
        return Method("id3", "most outcomes have one row, as in an identification key")
    if covered := _clean_coverage(table):
        return Method("id3", f"the table lists {percent(covered)} of all combinations")
    return Method("brief", "the rows look like records of past cases")


def _clean_coverage(table: Table) -> float | None:
    """Return the share of all combinations that is listed, if it is nearly all and few clash."""
    widths = [len(levels) for levels in table.levels]
    combinations = math.prod(widths)
    if combinations > len(table) / _COMPLETE:
        return None
    is_complete = (table.codes >= 0).all(axis=0)
    _, keys = np.unique(row_keys(table.codes[:, is_complete]), return_inverse=True)
    pairs = np.unique(keys * len(table.outcomes) + table.outcome_codes[is_complete])
    _, outcomes = np.unique(pairs // len(table.outcomes), return_counts=True)
    is_clean = (outcomes > 1).sum() <= _FEW_CLASHES * len(outcomes)
    covered = len(outcomes) / combinations
    # Each different number is a level of its own, so a single number always "lists them all".
    has_choices = any(not attribute.is_number for attribute in table.attributes) or len(widths) > 1
    return covered if covered >= _COMPLETE and is_clean and has_choices else None
