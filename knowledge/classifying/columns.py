"""What consultations give for many cases, as an array for each part of a result."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from knowledge.arrays import Flags, Floats, Ints

NONE = -1  # in place of a conclusion


class Results(NamedTuple):
    """Each array is [case]."""

    conclusion: Ints  # an index into `names`, or NONE
    confidence: Floats  # NaN where there is no share
    decided: Flags
    questions: Ints
    details: Ints  # an index into `detail_sets`
    detail_sets: list[Mapping[str, str]]
    names: dict[str, int]  # the tree's outcomes, and then any totals or lists that it concluded
    asked: Mapping[str, Flags] = {}  # by attribute, for rules and keys


def indexes_of(conclusions: Iterable[str | None], names: dict[str, int]) -> Ints:
    """Return each conclusion's index. One that is new is added to `names`."""
    found = [NONE if each is None else names.setdefault(each, len(names)) for each in conclusions]
    return np.array(found, np.intp)


def counts_of(asked: Mapping[str, Flags], cases: int) -> Ints:
    """Return how many attributes each case is asked."""
    counts = np.zeros(cases, np.intp)
    for flags in asked.values():
        counts += flags
    return counts
