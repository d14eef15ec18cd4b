"""ID3 as the textbook writes it."""

import math
from collections import Counter


def entropy(rows):
    return -sum(
        n / len(rows) * math.log2(n / len(rows)) for n in Counter(r[-1] for r in rows).values()
    )


def gain(rows, branches):
    return entropy(rows) - sum(len(each) / len(rows) * entropy(each) for each in branches)


def possible_splits(rows, column):
    values = sorted({row[column] for row in rows})
    if isinstance(values[0], str):
        return [[[r for r in rows if r[column] == value] for value in values]] if values[1:] else []
    return [
        [[r for r in rows if r[column] < value], [r for r in rows if r[column] >= value]]
        for value in values[1:]
    ]


def textbook(rows):
    """Return a leaf's counts, or the column and the subtrees of a fork."""
    splits = [(c, each) for c in range(len(rows[0]) - 1) for each in possible_splits(rows, c)]
    if entropy(rows) == 0 or not splits:
        return Counter(row[-1] for row in rows)
    column, branches = max(splits, key=lambda split: round(gain(rows, split[1]), 9))
    return column, [*map(textbook, branches)]
