"""Linked tables and the collecting policies, against a plain evaluator."""

import csv

import pytest
from linked import Protocol, completions, plain

from knowledge import classify, consult, load, save, what_if

SEEDS = [(seed, linked) for seed in range(30) for linked in (True, False)]


def talk(tree, case):
    consultation = consult(tree)
    while attribute := consultation.question:
        consultation = consultation.given(attribute.name, case[attribute.name])
    return consultation


def firm(consultation):
    return consultation.conclusion if consultation.decided else None


def as_set(conclusion):
    return conclusion and {*conclusion.split("; ")}


@pytest.mark.parametrize(("seed", "linked"), SEEDS)
def test_definite_answers_give_the_evaluators_conclusion(tmp_path, seed, linked):
    protocol = Protocol(seed, linked=linked)
    tree = protocol.tree(tmp_path, as_workbook=seed % 3 == 0)
    save(tree, tmp_path / "tree.pkl")
    saved = load(tmp_path / "tree.pkl")
    for case in protocol.cases(tree, 25):
        expected, found = protocol.conclude(plain(case)), talk(tree, case)
        if expected or not protocol.may_lack_an_inner_value(plain(case)):
            assert as_set(firm(found)) == as_set(expected), case
        assert found.asked == tuple(found.answers)
        assert (firm(again := talk(saved, case)), again.asked) == (firm(found), found.asked)
        assert as_set(firm(found.with_answers(case))) == as_set(firm(found))


@pytest.mark.parametrize(("seed", "linked"), SEEDS)
def test_with_unknown_answers_it_is_firm_only_if_they_make_no_difference(tmp_path, seed, linked):
    protocol = Protocol(seed, linked=linked)
    tree = protocol.tree(tmp_path)
    has_records = any(each.policy == "records" for each in protocol.sheets.values())
    for case in protocol.cases(tree, 15, unknown=0.25) if not has_records else ():
        found, every = talk(tree, case), [*completions(tree, case)]
        expected = [protocol.conclude(each) for each in every]
        if found.decided:
            for each, conclusion in zip(every, expected, strict=True):
                if conclusion or not protocol.may_lack_an_inner_value(each):
                    assert as_set(conclusion) == as_set(found.conclusion), case
        elif not tree.is_collecting:
            assert {*expected} - {None} <= {*found.possible}, case


@pytest.mark.parametrize(("seed", "linked"), SEEDS)
def test_classify_agrees_with_the_consultation(tmp_path, seed, linked):
    protocol = Protocol(seed, linked=linked)
    tree = protocol.tree(tmp_path)
    cases = [*protocol.cases(tree, 30), *protocol.cases(tree, 30, unknown=0.25)]
    with (tmp_path / "cases.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, ["id", *cases[0]])
        writer.writeheader()
        writer.writerows({"id": f"case{n}", **case} for n, case in enumerate(cases))
    classified = classify(tree, tmp_path / "cases.csv")
    results = classified.results
    for index, case in enumerate(cases):
        expected = consult(tree).with_answers(case)
        assert classified.conclusions[index] == expected.conclusion, case
        assert results.decided[index] == expected.decided, case
        if expected.decided:
            assert results.confidence[index] == pytest.approx(expected.shares[expected.conclusion])
        if not linked:
            assert results.questions[index] == len(talk(tree, case).answers), case


@pytest.mark.parametrize(("seed", "linked"), SEEDS[:30])
def test_whatif_proposes_only_what_the_evaluator_confirms(tmp_path, seed, linked):
    protocol = Protocol(seed, linked=linked)
    tree = protocol.tree(tmp_path)
    for case in protocol.cases(tree, 4):
        for proposal in what_if(consult(tree).with_answers(case)):
            conclusion = protocol.conclude(plain(proposal.answers))
            assert conclusion is None or as_set(proposal.outcome) <= as_set(conclusion)
