"""Each way of counting agrees with a plain count, at sizes on both sides of where they change."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from samples import write

from knowledge import read_table
from knowledge.induction.batch import Batch
from knowledge.induction.counting import CaseCounter, OutcomeCounts


@pytest.mark.parametrize("has_shares", [False, True])
@pytest.mark.parametrize(("pairs", "nodes"), [(300, 2), (300, 90), (70_000, 3), (9_000, 2_500)])
def test_counts_by_segment_value_and_outcome(pairs, nodes, has_shares):
    random = np.random.default_rng(0)
    cells = [random.choice([*values], 200) for values in ("ab?", "cdefghijk", "xyz")]
    write("\n".join(["p,q,o", *map(",".join, zip(*cells, strict=True))]))
    table = read_table("table.csv", kind="records", keep=["p", "q"])
    case, node = random.integers(200, size=pairs), random.permutation(pairs) % nodes
    shares = random.random(pairs) if has_shares else None
    batch = replace(Batch.root(table), case=case, node=node, ids=np.arange(nodes))
    outcomes = OutcomeCounts.of(node, table.outcome_codes[case], shares, np.ones(3))

    expected = Counter()
    for attribute, codes in enumerate(table.codes.tolist()):
        for pair, (row, place) in enumerate(zip(case.tolist(), node.tolist(), strict=True)):
            if codes[row] >= 0:
                key = (attribute * nodes + place, codes[row], int(table.outcome_codes[row]))
                expected[key] += shares[pair] if has_shares else 1
    counts = CaseCounter(table).count(np.arange(2), batch, outcomes, shares)
    assert [*zip(counts.segment, counts.code, counts.outcome, strict=True)] == sorted(expected)
    np.testing.assert_allclose(counts.cases, [expected[key] for key in sorted(expected)])
