"""Codes numbers by where they lie among a tree's thresholds, which is all that it asks of them.

That spares sorting a million numbers, and leaves so few codes that routing is a look-up.
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from knowledge.arrays import Floats, Ints, distinct, narrow_type
from knowledge.learned.tree import LearnedTree
from knowledge.tables.table import MISSING

_BINS = 30_000


def thresholds_of(trees: Iterable[LearnedTree]) -> dict[str, Floats]:
    """Return each number's thresholds in any of the trees, in order."""
    found = defaultdict[str, list[Floats]](list)
    for tree in trees:
        arrays = tree.arrays
        asked_above = np.repeat(arrays.attribute, np.diff(arrays.child_start))
        high = np.asarray(arrays.high)[1:]
        for attribute in tree.asked:
            if attribute.is_number:
                ends = high[asked_above == tree.position[attribute.name]]
                found[attribute.name].append(ends[np.isfinite(ends)])
    return {name: distinct(np.concatenate(parts)) for name, parts in found.items()}


@np.errstate(all="ignore")  # Whatever overflows lands in the first or the last bin.
def between(thresholds: Floats, numbers: Floats) -> tuple[Floats, Ints]:
    """Return where each interval begins, and each number's interval, or MISSING for NaN.

    The range is cut into equal bins. Only a number in a threshold's own bin needs a search.
    """

    def bin_of(values: Floats) -> Ints:
        places = values - thresholds[0]
        places *= _BINS / (thresholds[-1] - thresholds[0] or 1)
        places += 1
        return np.fmin(np.fmax(places, 0, out=places), _BINS + 2, out=places).astype(np.intp)

    edges, bins = bin_of(thresholds), bin_of(numbers)
    by_bin = np.searchsorted(edges, np.arange(_BINS + 3)).astype(narrow_type(len(thresholds)))
    by_bin[edges] = MISSING
    codes = by_bin.take(bins)
    near = np.flatnonzero(codes == MISSING)
    codes[near] = np.searchsorted(thresholds, numbers[near], "right")
    codes[np.isnan(numbers)] = MISSING
    return np.append(-np.inf, thresholds), codes
