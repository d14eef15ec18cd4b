"""Messages stay readable whatever the table's names and units are."""

import pytest
from samples import write

FEVER = "temp,action\n>= 38 °C,doctor\n< 38 °C,rest\n"
LOAN = "income,loan\n< -£5,never\n£10000-£12000,maybe\notherwise,ask\n"
RANGE = "[attributes.temp]\nrange = [30, 45]"


@pytest.mark.parametrize(
    ("table", "profile", "typed", "expected"),
    [
        ("children,go\n0,a\n> 0,b\n", "", "1", "expert Children?"),
        (LOAN, "", "11k / how", "income is £10000 to £12000 (yours: £11000)"),
        (LOAN, "", "-£7 / how", "income is under -£5 (yours: -£7)"),
        ("Rash?,go\nyes,a\notherwise,b\n", "", "?", "It depends on 'Rash?'."),
        ("Points,go\n>= 4 points,a\n< 4 points,b\n", "", "Points = 4", "(Points is 4)"),
        (FEVER, "", "103 F", "(about 39.4 °C)"),
        (FEVER, "", "temp = 37.125", "(temp is 37.125 °C)"),
        (FEVER, RANGE, "103", "30 to 45 °C. If you meant F, type that after the number."),
        ("a b,go\n<1,a\n1-2,b\n>2,c\n2x-,d\n", "", "", 'under [attributes."a b"] in the profile'),
    ],
)
def test_a_message_reads_plainly(shell, table, profile, typed, expected):
    write(table, "t.csv")
    write('kind = "rules"\n' + profile, "t.toml")
    run = shell("consult", "t.csv", typed=typed)
    assert expected in " ".join((run.out + run.err).split())


def test_a_value_that_ends_in_a_question_mark_stays_as_it_was_written(shell):
    write("rash,action\nmeasles?,Sepsis?\notherwise,Rest\n")
    assert "IF rash = measles? THEN Sepsis?" in shell("rules", "table.csv").out
    assert "measles?: Sepsis? (row 2)" in shell("tree", "table.csv").out
