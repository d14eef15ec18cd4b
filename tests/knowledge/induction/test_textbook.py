"""The grower, held against ID3 as the textbook writes it, and against trying every split."""

import itertools
import math
import random

import pytest
from samples import random_rows, table_of
from textbook import gain, possible_splits, textbook

from knowledge import gains
from knowledge.induction.brief import Brief
from knowledge.induction.growing import Grower, Limits
from knowledge.induction.id3 import ID3


def as_grown(table):
    grown = Grower(table, ID3(table), Limits()).grow()
    counts = grown.outcomes

    def subtree(node):
        if grown.attribute[node] >= 0:
            children = (grown.branches.parent == node).nonzero()[0]
            return grown.attribute[node], [*map(subtree, children)]
        entries = (counts.node == node).nonzero()[0]
        return {table.outcomes[counts.outcome[e]].name: counts.cases[e] for e in entries}

    return subtree(0)


@pytest.mark.parametrize("seed", range(40))
def test_the_grower_makes_the_textbooks_tree(seed):
    header, *rows = random_rows(seed, rows=20 + 5 * seed)
    assert as_grown(table_of([header, *rows])) == textbook(rows)


@pytest.mark.parametrize("seed", range(10))
def test_each_gain_is_the_best_of_all_splits_among_the_known_cases(seed):
    header, *rows = random_rows(seed, rows=80, gaps=0.1)
    found = gains(table_of([header, *rows]))
    for column, name in enumerate(header[:-1]):
        known = [row for row in rows if row[column] != "?"]
        best = max(gain(known, each) for each in possible_splits(known, column))
        assert found.gains[name] == pytest.approx(best * len(known) / len(rows))


@pytest.mark.parametrize("seed", range(20))
def test_with_two_outcomes_brief_finds_the_best_of_all_groupings(seed):
    chance = random.Random(seed)
    odds = {value: chance.random() for value in "abcdefg"}
    rows = [
        [v, "yes" if chance.random() < odds[v] else "no"] for v in chance.choices([*odds], k=200)
    ]
    groups = (set(g) for size in (1, 2, 3) for g in itertools.combinations(odds, size))
    best = max(
        gain(rows, [[r for r in rows if (r[0] in group) == side] for side in (True, False)])
        for group in groups
    )
    table = table_of([["q", "o"], *rows], header=True)
    grower = Grower(table, Brief(table, None, Limits()), Limits())
    scores, _ = grower.score(*grower.root)
    assert scores[0, 0] == pytest.approx(200 * best - math.log2(63))


def test_threads_make_the_same_tree(monkeypatch):
    table = table_of(random_rows(0, rows=300))
    expected = as_grown(table)
    monkeypatch.setattr("knowledge.cores._WORTH_A_THREAD", 0)
    assert as_grown(table) == expected
