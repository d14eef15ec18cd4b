"""The textbook's figures for one set of cases: its entropy, and each attribute's gain."""

from typing import NamedTuple

import numpy as np

from knowledge.induction.batch import Batch
from knowledge.induction.choosing import Chooser, Settings
from knowledge.induction.draft import Census
from knowledge.tables.table import Table


class Gains(NamedTuple):
    """In bits per case. A number's gain is that of its best threshold."""

    entropy: float
    gains: dict[str, float]  # the highest first


def gains(table: Table) -> Gains:
    alike, batch = np.ones(len(table.outcomes)), Batch.root(table)
    census = Census.of(batch.node, table.outcome_codes, table.weights, alike)
    settings = Settings(False, list(table.position.values()), alike, np.ones(len(table.attributes)))
    bits = np.maximum(Chooser(table, settings).gains(batch, census)[:, 0], 0) / table.cases
    order = np.argsort(-bits.round(9), kind="stable").tolist()
    by_name = {table.attributes[index].name: float(bits[index]) for index in order}
    return Gains(max(float(census.bits[0]) / table.cases, 0.0), by_name)
