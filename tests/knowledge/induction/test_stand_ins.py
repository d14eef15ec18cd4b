"""After "don't know", a tree grown without that attribute takes over."""

import pickle
import random
from dataclasses import replace

import pytest
from samples import (
    as_csv,
    example,
    random_answers,
    random_tree,
    table_of,
    tree_of,
    with_checksum,
    write,
)

from knowledge import InputError, classify, consult, load, save, train, what_if
from knowledge.classifying import routing
from knowledge.classifying.results import consult_all, shares_of_all
from knowledge.consulting import consultation_of
from knowledge.induction import stand_ins
from knowledge.storage import native


def fungi(rows=120):
    """The odour tells all. So do the spores and the ring together; the cap tells nothing."""
    chance, table = random.Random(0), [["odour", "spores", "ring", "cap", "verdict"]]
    for _ in range(rows):
        spores, ring = chance.choice(["white", "brown"]), chance.choice(["yes", "no"])
        is_poison = (spores, ring) == ("white", "yes")
        cap = chance.choice(["flat", "bell", "cone"])
        table.append(
            ["foul" if is_poison else "mild", spores, ring, cap, ["eat", "poison"][is_poison]]
        )
    return table


def noisy(seed, rows, outcome):
    """Eight attributes of noise, after one that `outcome` is given."""
    chance, table = random.Random(seed), [["sign", *"abcdefgh", "result"]]
    for _ in range(rows):
        sign = chance.choice(["on", "off"])
        table.append([sign, *(chance.choice("pqr") for _ in range(8)), outcome(sign, chance)])
    return table


def held(tree, answers):
    state = consult(tree)
    while state.question:
        state = state.answer(state.question.name, answers[state.question.name])
    return state


def saved(tree):
    save(tree, "tree.pkl")
    return load("tree.pkl")


def test_a_saved_tree_gets_every_row_right_without_its_best_attribute():
    header, *rows = fungi()
    tree = saved(tree_of([header, *rows]))
    assert [each.name for each in tree.asked] == ["odour"]
    for row in rows:
        end = held(tree, dict(zip(header, row, strict=True)) | {"odour": None})
        assert (end.conclusion, end.decided, end.without) == (row[-1], True, ("odour",))


def test_the_shares_are_the_mean_of_the_trees_that_were_used():
    rows = fungi()
    poisonous = sum(row[-1] == "poison" for row in rows) / 120
    state = consult(tree_of(rows), {"odour": None, "spores": "white", "ring": "yes"})
    assert state.shares == pytest.approx(
        {"poison": (poisonous + 1) / 2, "eat": (1 - poisonous) / 2}
    )


def test_a_stand_in_that_is_outranked_decides_nothing():
    """The stand-in gives 80% to ill, and the first tree gives it 8%."""
    rows = [["pos", "yes", "ill"]] * 40 + [["neg", "yes", "well"]] * 10
    rows += [["neg", "no", "well"]] * 450
    table = table_of([["test", "rash", "o"], *rows])
    tree = replace(train(table), stand_ins={"test": train(table, method="brief", without=["test"])})
    assert consult(tree.stand_ins["test"], {"rash": "yes"}).decided
    state = consult(tree, {"test": None, "rash": "yes"})
    assert (state.decided, state.conclusion) == (False, "well")
    assert state.shares == pytest.approx({"well": 0.56, "ill": 0.44})
    bulk = classify(tree, write("test,rash\n?,yes\n", "cases.csv"))
    assert (bulk.results.decided.tolist(), bulk.conclusions) == ([False], ["well"])


def test_an_answer_to_the_unknown_brings_the_first_tree_back():
    state = consult(tree_of(fungi()), {"odour": None, "spores": "brown"})
    assert (state.conclusion, state.answer("odour", "foul").conclusion) == ("eat", "poison")


@pytest.mark.parametrize("rows", [12, 24, 60, 400])
@pytest.mark.parametrize("seed", range(4))
def test_noise_does_not_stand_in_for_the_only_attribute_that_tells(seed, rows):
    table = table_of(noisy(seed, rows, lambda sign, _: {"on": "x", "off": "y"}[sign]))
    chance, trees = random.Random(seed), (train(table), train(table, without=["sign"]))
    for tree in trees:
        ends = [held(tree, random_answers(tree, chance) | {"sign": None}) for _ in range(40)]
        assert not any(end.decided for end in ends)


def test_a_rare_outcome_of_an_exact_table_keeps_a_stand_in_undecided():
    header, *rows = fungi(200)
    rows += [["sharp", "brown", "no", "flat", "deadly"]] * 2
    tree = tree_of([header, *rows])
    end = held(tree, {"odour": None, "spores": "brown", "ring": "no", "cap": "flat"})
    assert (tree.method, end.without, end.decided) == ("id3", ("odour",), False)


def test_a_table_of_all_combinations_follows_every_branch(lenses):
    assert not lenses.stand_ins


def test_a_stand_in_is_not_decided_against_what_the_tree_makes_of_the_facts():
    rows = [
        ["sign", "pain", "twin", "advice"],
        ["on", "no", "on", "rest"],
        ["off", "no", "off", "work"],
    ]
    rows += [["on", "yes", "on", "call"], ["off", "yes", "off", "call"]]
    table = table_of([*rows, *rows[1:3] * 3], ask_first=["sign"])
    tree = replace(
        train(table), stand_ins={"sign": train(table.take(table.rows > 5), without=["sign"])}
    )
    facts = {"sign": None, "twin": "on"}
    assert consult(tree, facts | {"pain": "no"}).decided
    state = consult(tree, facts | {"pain": "yes"})
    assert (state.decided, state.conclusion) == (False, "rest")
    cases = write(
        as_csv([["sign", "twin", "pain"], ["?", "on", "no"], ["?", "on", "yes"]]), "cases.csv"
    )
    assert classify(tree, cases).results.decided.tolist() == [True, False]


@pytest.mark.parametrize("name", ["soybean", "penguins", "weather"])
def test_any_stand_in_is_the_same_whichever_is_grown_first(name):
    table, whole = example(name)
    lazy, chance = train(table), random.Random(1)
    loaded = saved(whole)
    for _ in range(12):
        truth = table.answers(chance.randrange(len(table)))
        answers = {key: None if chance.random() < 0.3 else value for key, value in truth.items()}
        first, second = (consultation_of(each, answers) for each in (lazy, loaded))
        assert (first.asked, first.shares, first.decided) == (
            second.asked,
            second.shares,
            second.decided,
        )
    assert len(loaded.with_stand_ins()) <= 1 + stand_ins._BUDGET // stand_ins._OVERHEAD


def test_no_stand_in_asks_what_it_stands_in_for():
    waiting = [(example("soybean")[1], set())]
    for tree, unknown in waiting:
        assert not unknown & {each.name for each in tree.asked}
        waiting += [(each, unknown | {name}) for name, each in tree.stand_ins.items()]
    assert max(len(unknown) for _, unknown in waiting) > 1


def test_a_sample_keeps_a_rare_sign_and_ignores_the_order_of_the_rows(monkeypatch):
    monkeypatch.setattr(stand_ins, "_SAMPLE_CELLS", 1)
    chance, rows = random.Random(0), []
    for number in range(40_000):
        is_ill, has_pain = chance.random() < 0.4, number < 12
        fever, flush = (is_ill != (chance.random() < noise) for noise in (0.05, 0.1))
        outcome = "emergency" if has_pain else "doctor" if is_ill else "home"
        rows.append([has_pain, fever, flush, chance.randrange(5000), outcome])
    header = ["pain", "fever", "flush", "ticket", "advice"]
    tree, backwards = (
        tree_of([header, *each], keep="ticket", method="brief") for each in (rows, rows[::-1])
    )
    stand_in = tree.stand_ins["fever"]
    assert stand_in.cases < 1100
    assert consult(stand_in, {"pain": "True", "flush": "False"}).conclusion == "emergency"
    assert stand_in.size == backwards.stand_ins["fever"].size


def test_classify_uses_the_columns_that_only_a_stand_in_asks_and_does_without_them():
    tree = tree_of(fungi())
    cases = "odour,spores,ring\n?,white,yes\n?,brown,yes\nfoul,?,?\n"
    assert classify(tree, write(cases, "cases.csv")).conclusions == ["poison", "eat", "poison"]
    bare = classify(tree, write("odour,note\n?,a\nfoul,b\n", "cases.csv"))
    assert bare.results.decided.tolist() == [False, True]


@pytest.mark.parametrize("pairs_at_once", [200_000, 50])
@pytest.mark.parametrize("name", ["soybean", "penguins"])
def test_bulk_results_equal_one_by_one_consultations(name, pairs_at_once, monkeypatch):
    monkeypatch.setattr(routing, "_PAIRS_AT_ONCE", pairs_at_once)
    (table, tree), chance = example(name), random.Random(2)
    cases = table.take([chance.randrange(len(table)) for _ in range(150)])
    for column in cases.codes:
        column[[chance.random() < 0.3 for _ in column]] = -1
    results, shares = consult_all(tree, cases), shares_of_all(tree, cases)
    for case in range(len(cases)):
        whole, asked = consultation_of(tree, cases.answers(case)), held(tree, cases.answers(case))
        assert tree.outcomes[results.conclusion[case]].name == whole.conclusion
        if not whole.without or (whole.decided and asked.decided):  # Else unasked cells count too.
            assert whole.conclusion == asked.conclusion
        assert (results.decided[case], results.questions[case]) == (
            whole.decided,
            len(asked.answers),
        )
        assert shares[case] == pytest.approx([whole.shares.get(each, 0) for each in tree.rank])


@pytest.mark.parametrize("seed", range(8))
def test_whatif_keeps_its_promise_across_stand_ins(seed):
    tree, chance = random_tree(seed), random.Random(seed)
    for _ in range(10):
        end = held(tree, random_answers(tree, chance, unknown=0.4))
        proposals = what_if(end)
        assert set(tree.concluded) - {end.conclusion} <= {each.outcome for each in proposals}
        assert all(end.with_answers(each.answers).conclusion == each.outcome for each in proposals)


@pytest.mark.parametrize(
    "damage",
    [
        lambda plain: plain.update(nodes={}),
        lambda plain: plain.update(cases=-1),
        lambda plain: plain.update(stand_ins={"odour": dict(plain)}),
        lambda plain: plain.update(stand_ins=7),
    ],
)
def test_a_damaged_stand_in_is_a_clear_error(damage):
    plain = native.to_plain(tree_of(fungi()))
    damage(plain["stand_ins"]["odour"])
    path = write(with_checksum(pickle.dumps(plain)), "tree.pkl")
    with pytest.raises(InputError, match=r"damaged \(bad (?!checksum)"):
        held(load(path), dict.fromkeys(fungi()[0]))


def test_a_sample_of_a_table_of_few_different_rows_has_them_all(monkeypatch):
    monkeypatch.setattr(stand_ins, "_SAMPLE_CELLS", 1)
    header, *rows = fungi(30_000)
    stand_in = tree_of([header, *rows]).stand_ins["odour"]
    assert stand_in.cases == 1000
    share = sum(row[-1] == "poison" for row in rows) / len(rows)
    assert stand_in.root.counts["poison"] / 1000 == pytest.approx(share, abs=0.005)
