"""`classify` gives just what a consultation does, on tables with more rows than a word has bits."""

import random

import pytest
from samples import as_csv, table_of, write

from knowledge import classify, train
from knowledge.consulting import consultation_of

CELLS = {
    **{name: ["p", "q", "r", "p or q"] for name in "abc"},
    "d": ["yes", "no", "yes", "yes or no"],
    "age": ["1-4", "5-64", "65-99", "1-4 or 5-64"],
    "size": ["< 3", ">= 3", "[2..6)", "> 5"],
    "mass": ["2.5 g", "4.5 g", "6.5 g"],
}
ANSWERS = {
    **dict.fromkeys("abc", "pqr"),
    "d": ["yes", "no", "yes", "no", "anything else"],
    "age": [2.0, 4.5, 30.0, 64.5, 70.0],
    "size": [1.0, 2.5, 4.0, 5.5, 9.0],
    "mass": [2.5, 4.5, 5.0, 6.5],
}


def random_tree(chance, kind, policy):
    count, share = chance.choice([6, 20, 150]), chance.choice([0.1, 0.4, 0.6])
    free, outcomes = ("?", chance.choice([4, 1000])) if kind == "key" else ("*", 3)
    rows = [
        [
            *(
                free if row > 3 and chance.random() < share else cells[index % len(cells)]
                for cells in CELLS.values()
                for index in [row if row < 4 else chance.randrange(12)]
            ),
            chance.randint(-1, 2) if policy == "sum" else f"o{chance.randrange(outcomes)}",
            chance.choice(["now", "now", "now", "soon"]),
        ]
        for row in range(count)
    ]
    rows = [row for row in rows if {*row[:-2]} != {free}]
    if kind == "rules" and chance.random() < 0.5:
        rows.append(["otherwise", *[""] * (len(CELLS) - 1), *rows[0][-2:]])
    width = len(CELLS) + (1 if policy == "sum" else 2)
    lines = [row[:width] for row in ([*CELLS, "outcome", "urgency"], *rows)]
    options = {"target": lines[0][len(CELLS) :], "ask_first": chance.choice([None, ["size", "b"]])}
    table = table_of(as_csv(lines), kind=kind, policy=policy, **options)
    return train(table, without=chance.choice([[], [], ["c"]]))


@pytest.mark.parametrize("seed", range(16, 28))
@pytest.mark.parametrize("policy", ["key", None, "first", "specific", "unique", "all", "sum"])
def test_every_column_is_that_of_a_consultation(policy, seed):
    chance = random.Random(seed)
    tree = random_tree(chance, *(("key", None) if policy == "key" else ("rules", policy)))
    cases = [
        {name: None if chance.random() < 0.25 else chance.choice(ANSWERS[name]) for name in CELLS}
        for _ in range(60)
    ]
    if not (tree.attribute("d").is_open or tree.attribute("d").takes_others):
        cases = [case for case in cases if case["d"] != "anything else"]
    cells = [["?" if answer is None else answer for answer in case.values()] for case in cases]
    found = classify(tree, write(as_csv([CELLS, *cells]), "cases.csv"))
    results = found.results
    for index, case in enumerate(cases):
        each = consultation_of(tree, case)
        assert found.conclusions[index] == each.conclusion
        assert results.decided[index] == each.decided
        share = each.shares.get(each.conclusion, float("nan"))
        assert results.confidence[index] == pytest.approx(share, nan_ok=True)
        assert results.detail_sets[results.details[index]] == each.details
        assert {name for name, flags in results.asked.items() if flags[index]} == {*each.asked}
        assert results.questions[index] == len(each.asked)
