"""A key confirms its last row, and goes on with the nearest rows where none fits."""

import random

import pytest
from programs import PROGRAMS
from samples import as_csv, tree_of, write

from knowledge import consult, read_table, train
from knowledge.consulting.graph import forks_of, unfold

BEETLES = """colour,wings,legs,species
red,yes,black,Alpha
brown,no,yellow,Beta
black,no,black,Gamma
"""
SPARSE = "age,size,species\n1-3,?,Alpha\n4-6,?,Beta\n?,5-9,Gamma\n"


def identify(tree, row, wrong_at=None):
    state = consult(tree)
    while question := state.question:
        answer = row[question.name]
        if len(state.answers) == wrong_at:
            answer = next(each for each in question.values if each != answer)
        state = state.given(question.name, answer)
    return state


@pytest.mark.parametrize("seed", range(5))
def test_one_wrong_answer_misleads_only_where_one_cell_tells_two_rows_apart(seed):
    chance, names = random.Random(seed), [f"q{number}" for number in range(6)]
    cells = sorted({tuple(chance.choices("abc", k=len(names))) for _ in range(30)})
    rows = {f"Kind {n}": dict(zip(names, each, strict=True)) for n, each in enumerate(cells)}
    lines = [[*row.values(), species] for species, row in rows.items()]
    tree = tree_of(as_csv([[*names, "species"], *lines]), kind="key")
    for species, row in rows.items():
        truthful = identify(tree, row)
        assert (truthful.conclusion, truthful.decided) == (species, True)
        for at in range(len(truthful.answers)):
            end = identify(tree, row, at)
            if end.decided:
                assert sum(row[name] != rows[end.conclusion][name] for name in names) == 1
            else:
                assert species in [near.row.outcome for near in end.nearest]


def test_it_stops_once_two_answers_rule_out_every_other_row():
    tree = tree_of("a,b,c,species\nx,x,x,Alpha\ny,y,y,Beta\n", kind="key")
    assert identify(tree, dict.fromkeys("abc", "x")).asked == ("a", "b")
    assert len([*forks_of(unfold(tree))]) == 1


def test_a_wrong_answer_is_named_and_can_be_given_again(shell):
    write(BEETLES, "key.csv")
    said = shell("key.csv", "--kind", "key", typed="brown\nblack\nyes\nchange colour\nred\n").out
    doubt, _, end = said.partition("To answer again, type change colour")
    assert "Conclusion" not in doubt
    assert doubt.index("colour to be red") < doubt.index("wings to be no")
    assert "Conclusion: Alpha" in end
    assert "description of Alpha: colour is red; wings is yes; legs is black." in end


def test_a_file_or_a_script_may_leave_out_the_confirming_answers(shell):
    write(BEETLES, "key.csv")
    write("brown\n=> Beta\n---\nred\n", "old.answers")
    found = shell("consult", "key.csv", "--kind", "key", "--answers", "old.answers", "--json").json
    assert [(each["conclusion"], each["decided"], each["asked"]) for each in found] == [
        ("Beta", True, ["colour"]),
        ("Alpha", True, ["colour"]),
    ]
    assert shell("key.csv", "--kind", "key", typed="brown\n").out.count("Conclusion: Beta") == 1


def test_the_last_row_left_is_checked_before_it_is_concluded():
    left = consult(tree_of(SPARSE, kind="key"), {"age": 20})
    assert left.question.name == "size"
    ends = [left.answer("size", each) for each in (7, None, 2)]
    assert [(each.decided, each.possible) for each in ends] == [
        (True, ("Gamma",)),
        (False, ("Gamma",)),
        (False, ()),
    ]


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_program_does_not_conclude_an_unchecked_row(program):
    tree = tree_of(SPARSE, kind="key")
    cases = [{"age": 20.0, "size": 7.0}, {"age": 20.0, "size": None}]
    assert program(tree, cases) == ["Gamma", None]


def test_a_key_in_steps_asks_no_lead_of_another_branch():
    steps = "step,lead,then\n1a,compound,2\n1b,simple,3\n2a,black,Ash\n2b,purple,Elder\n"
    tree = train(read_table(write(f"{steps}3a,lobed,Oak\n3b,spiny,Holly\n"), layout="steps"))
    assert identify(tree, {"step 1": "simple", "step 3": "lobed"}).asked == ("step 1", "step 3")


def test_unknown_answers_that_would_tell_the_rows_apart_are_named(shell):
    write(BEETLES, "key.csv")
    said = shell("key.csv", "--kind", "key", typed="?\nno\n?\n").out
    assert "Knowing colour or legs would narrow it down." in said
