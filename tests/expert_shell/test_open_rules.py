"""What is said of rules while several may apply, and of a taught outcome's details."""

import pytest
from samples import write

RULES = """fever,rash,stiff neck,action,urgency,phone
yes,no,*,Take paracetamol,Green,
yes,yes,yes,Call an ambulance,Red,999
yes,yes,no,Call an ambulance,Amber,999
*,*,*,Rest,Green,
"""
PROFILE = """target = "action,urgency,phone"
[outcomes."Call an ambulance"]
importance = 10
advice = "Stay with them."
"""


@pytest.fixture(autouse=True)
def _table():
    write(RULES, "triage.csv")
    write(PROFILE, "triage.toml")


def test_the_most_important_outcome_comes_first_with_its_details_and_advice(shell):
    out = shell("triage.csv", typed="yes / ? / yes").out.partition("Undecided")[2]
    texts = [
        "Call an ambulance",
        "urgency: Red",
        "Stay with them.",
        "paracetamol",
        "urgency: Green",
    ]
    places = [out.index(text) for text in texts]
    assert places == sorted(places)


def test_a_rule_that_needs_no_more_answers_is_not_called_the_otherwise_row(shell):
    write("fever,chest,then\nyes,*,rest\n*,yes,ambulance\n*,*,wait\n", "rules.csv")
    out = " ".join(shell("rules.csv", typed="? / yes").out.split())
    assert "row 3 ambulance unless another rule wins" in out


def test_equally_important_outcomes_are_listed_by_row(shell):
    write("a,b,then\n*,*,last\nyes,*,wide\nyes,yes,exception\n", "rules.csv")
    [found] = shell("consult", "rules.csv", "--policy", "specific", "--json", typed="? / ?").json
    assert found["possible"] == ["wide", "exception", "last"]


def test_a_detail_that_the_open_rows_differ_in_is_shown_as_either(shell):
    out = shell("triage.csv", typed="yes / yes / ?").out
    assert "Conclusion: Call an ambulance" in out
    assert "urgency: Red or Amber" in out
    [found] = shell("consult", "triage.csv", "--json", typed="yes / yes / ?").json
    assert found["details"] == {"phone": "999"}


def test_a_taught_outcome_keeps_the_details_that_the_table_gives_it(shell):
    write("fever,action\nno,Call an ambulance\n", "triage.taught.csv")
    out = shell("triage.csv", typed="no").out
    assert "phone: 999" in out
    assert "urgency: Red or Amber" in out
    cases = write("fever,rash,stiff neck\nno,no,no\n", "cases.csv")
    assert "Call an ambulance,,999," in shell("classify", "triage.csv", cases).out


def test_why_counts_the_outcomes_that_can_win_unless_they_are_many(shell):
    rows = [f"yes,p{n},a{n}" for n in range(60)] + [f"no,p{n},b{n}" for n in range(49)]
    write("\n".join(["hot,part,then", *rows, "no,p0,hidden"]), "rules.csv")
    out = " ".join(shell("rules.csv", "--policy", "first", typed="why").out.split())
    assert "yes leads to a0, a1, a2 or many more" in out
    assert "no leads to b0, b1, b2 or 46 more" in out


def test_check_counts_the_overlaps_that_it_does_not_list(shell):
    rows = [f"p{n},*,left" for n in range(5)] + [f"*,q{n},right" for n in range(4)]
    write("\n".join(["a,b,then", *rows]), "rules.csv")
    done = shell("check", "rules.csv", "--policy", "unique")
    assert done.out.count("An overlap") == 6
    assert "20 overlaps" in done.err
