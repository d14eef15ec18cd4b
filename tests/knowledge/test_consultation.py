import itertools
import random
from dataclasses import replace

import pytest
from samples import possible_answers, random_answers, random_tree, tree_of

from knowledge import InputError, consult, what_if
from knowledge.answering.answers import Mixture, Range, is_far_out, read_answer, write_answer
from knowledge.consulting import consultation_of
from knowledge.model.attributes import Attribute

SEEDS = range(18)


def held(tree, answers):
    """Give answers only when they are asked for. Return the end, and the questions."""
    state, asked = consultation_of(tree, {}), []
    while question := state.question:
        asked.append(question.name)
        assert len(asked) - 1 + state.questions_left <= len(tree.attributes)
        state = state.given(question.name, answers[question.name])
    return state, asked


def test_reduced_tears_end_it_after_one_question(lenses):
    result = consult(lenses).answer("TEARRATE", "red")
    assert (result.question, result.conclusion, result.asked) == (None, "no lenses", ("tearRate",))


def test_knowing_nothing_gives_the_tables_shares(lenses):
    result, _ = held(lenses, dict.fromkeys(lenses.position))
    assert result.shares == pytest.approx({"no lenses": 15 / 24, "soft": 5 / 24, "hard": 4 / 24})
    assert (result.decided, result.advice) == (False, "")


def test_facts_given_ahead_apply_below_an_unknown(lenses):
    result = consult(lenses, {"age": "?", "tearRate": "normal", "astigmatic": "no"})
    assert (result.question.name, result.shares["soft"]) == ("prescript", pytest.approx(5 / 6))
    myope = result.answer("prescript", "myope")
    assert (myope.shares["soft"], myope.decided) == (pytest.approx(2 / 3), False)
    assert myope.best_to_settle().name == "age"
    assert result.answer("prescript", "hyper").decided


def test_a_fact_can_make_a_question_needless(lenses):
    result = consult(lenses, {"prescript": "hyper", "tearRate": "normal", "astigmatic": "no"})
    assert (result.question, result.conclusion, result.decided) == (None, "soft", True)


def test_the_unknown_that_tells_most_is_named(lenses):
    answers = {"age": None, "tearRate": None, "astigmatic": "no", "prescript": "myope"}
    assert consult(lenses, answers).best_to_settle().name == "tearRate"


def test_doubt(lenses):
    known = {"tearRate": "normal", "astigmatic": "yes", "prescript": "hyper"}
    assert consult(lenses, known | {"age": "young or pre"}).shares["hard"] == 0.5
    assert consult(lenses, known | {"age": "young:0.7, pre:0.3"}).shares["hard"] == pytest.approx(
        0.7
    )
    assert consult(lenses, known | {"age": "pre or presbyopic"}).decided


def test_a_range_is_uniform_even_when_the_number_is_tested_twice():
    rows = [
        (t, c, "a" if t < 38 else "b" if c == "no" or t < 39 else "c")
        for c in ("no", "yes")
        for t in (36.9, 37.5, 37.9, 38, 38.9, 39, 39.5)
    ]
    tree = tree_of([("temp", "cough", "o"), *rows])
    result = consult(tree, {"temp": "37 to 41", "cough": "yes"})
    assert result.shares == pytest.approx({"c": 0.5, "a": 0.25, "b": 0.25})


def test_a_tie_is_undecided():
    assert not consult(tree_of("a,o\nx,yes\nx,no\ny,no\n"), {"a": "x"}).decided


@pytest.mark.parametrize("seed", SEEDS)
def test_invariants_of_any_consultation(seed):
    tree, chance = random_tree(seed), random.Random(seed)
    for _ in range(30):
        answers = random_answers(tree, chance, unknown=0.3)
        if has_doubts := chance.random() < 0.3:
            answers |= {"weight": Range(11, 17.5), "colour": Mixture((("red", 0.6), ("blue", 0.4)))}
        end, asked = held(tree, answers)
        whole = consultation_of(tree, answers)
        assert len(asked) == len(set(asked))
        assert len(held(tree, random_answers(tree, chance))[1]) <= consult(tree).questions_left
        assert sum(end.shares.values()) == pytest.approx(1) == sum(whole.shares.values())
        assert whole.asked == tuple(asked)
        if not (has_doubts and whole.without):  # Unasked answers count only in earlier trees.
            assert end.without == whole.without
            if not whole.without or (end.decided and whole.decided):
                assert (end.conclusion, end.decided) == (whole.conclusion, whole.decided)
        assert not whole.decided or whole.conclusion == whole.possible[0]


@pytest.mark.parametrize("seed", SEEDS)
def test_with_no_stand_in_a_decided_conclusion_holds_whatever_the_unknown_answers_are(seed):
    tree, chance = replace(random_tree(seed), stand_ins={}), random.Random(seed)
    for _ in range(30):
        truth = random_answers(tree, chance)
        end, _ = held(tree, {n: None if chance.random() < 0.3 else a for n, a in truth.items()})
        assert not end.decided or end.conclusion == consultation_of(tree, truth).conclusion


@pytest.mark.parametrize("seed", SEEDS)
def test_no_question_that_was_left_out_could_decide_it(seed):
    tree, chance = random_tree(seed), random.Random(seed)
    for _ in range(30):
        end, asked = held(tree, random_answers(tree, chance, unknown=0.3))
        for each in () if end.decided else tree.attributes:
            answers = [] if each.name in asked else possible_answers(each)
            assert not any(end.given(each.name, answer).decided for answer in answers)


@pytest.mark.parametrize("seed", range(8))
def test_whatif_keeps_its_promise_and_is_minimal(seed):
    tree, chance = random_tree(seed), random.Random(seed)
    answers = random_answers(tree, chance)
    start, fewest = consultation_of(tree, answers), {}
    for size in (1, 2):
        for changed in itertools.combinations(tree.attributes, size):
            for values in itertools.product(*map(possible_answers, changed)):
                trial = answers | {a.name: v for a, v in zip(changed, values, strict=True)}
                fewest.setdefault(consultation_of(tree, trial).conclusion, size)
    proposals = what_if(start)
    assert {each.outcome for each in proposals} == set(tree.concluded) - {start.conclusion}
    for proposal in proposals:
        assert consultation_of(tree, proposal.answers).conclusion == proposal.outcome
        assert sum(proposal.answers[n] != answers[n] for n in answers) == len(proposal.changes)
        assert min(len(proposal.changes), 3) == fewest.get(proposal.outcome, 3)


def choice(*values, **labels):
    return Attribute("q", values, labels=labels)


NUMBER = Attribute("temp", span=(35, 41), unit="°C")


@pytest.mark.parametrize(
    ("attribute", "text", "answer"),
    [
        (choice("reduced", "normal"), " NORM ", "normal"),
        (choice("reduced", "normal"), "2", "normal"),
        (choice("pre", "presbyopic"), "pre", "pre"),
        (choice("true", "false"), "n", "false"),
        (choice("t", "f"), "yes", "t"),
        (choice("2", "1"), "1", "1"),
        (choice("2", "1"), "1.0", "1"),
        (choice("A", "a"), "a", "a"),
        (choice("m", "h", m="short-sighted"), "short", "m"),
        (choice("a or b", "a", "b"), "a or b", "a or b"),
        (choice("a", "b"), "don't know", None),
        (choice("a", "b"), "a:70%, b:30%", Mixture((("a", 0.7), ("b", 0.3)))),
        (NUMBER, "37,5", 37.5),
        (NUMBER, "38 °c", 38.0),
        (NUMBER, "39 to 37", Range(37, 39)),
    ],
)
def test_answers_that_are_understood(attribute, text, answer):
    assert read_answer(attribute, text, menu=True) == answer
    assert read_answer(attribute, write_answer(answer)) == answer


@pytest.mark.parametrize(
    ("attribute", "text", "message"),
    [
        (choice("reduced", "normal"), "no", "choices are reduced and normal"),
        (choice("young", "old"), "y", "not a value"),
        (choice("reduced", "normal"), "nromal", "not a value"),
        (choice("reduced", "normal"), "3", "not a value"),
        (choice("0-2", "2-5"), "2", "could be 0-2 or 2-5"),
        (choice("0-2", "30-39"), "3", "not a value"),
        (choice("pre", "presbyopic"), "pr", "could be pre or presbyopic"),
        (choice("a", "b"), "a:0.7, b:0.7", "add up to 1.4"),
        (NUMBER, "1,234", "could be 1234 or 1.234"),
        (NUMBER, "nan", "not a number"),
        (NUMBER, "100 kg", "not a number in °C"),
    ],
)
def test_an_answer_is_never_guessed(attribute, text, message):
    with pytest.raises(InputError, match=message):
        read_answer(attribute, text, menu=True)


@pytest.mark.parametrize("text", ["9,500", "9,500 kg", ">= 9,500"])
def test_rules_do_not_guess_what_a_comma_means(text):
    tree = tree_of("weight,dose\n< 10 kg,half\n>= 10 kg,full\n")
    with pytest.raises(InputError, match=r"9500 or 9\.5"):
        consult(tree, {"weight": text})


@pytest.mark.parametrize(
    ("span", "number", "is_far"),
    [((44_000, 391_000), 200.0, True), ((44_000, 391_000), 9000.0, False), ((18, 90), 0.0, False)],
)
def test_a_number_a_thousand_times_too_small_is_far_out(span, number, is_far):
    assert is_far_out(None, Attribute("n", span=span), number) == is_far


@pytest.mark.parametrize("seed", range(6))
def test_where_no_row_of_a_key_fits_the_conclusion_is_the_one_that_is_nearest(seed):
    chance = random.Random(seed)
    rows = [[*(chance.choice("pqr") for _ in "abcde"), f"species {n}"] for n in range(12)]
    tree = tree_of([[*"abcde", "name"], *rows], kind="key", header=True)
    for _ in range(40):
        answers = random_answers(tree, chance, unknown=0.1)
        misfits = {
            row[-1]: sum(answers[n] not in (None, c) for n, c in zip("abcde", row, strict=False))
            for row in rows
        }
        nearest = [name for name, count in misfits.items() if count == min(misfits.values())]
        if min(misfits.values()):
            expected = nearest[0] if len(nearest) == 1 else None
            assert consultation_of(tree, answers).conclusion == expected
