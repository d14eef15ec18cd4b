"""The conversation after "don't know", and in the middle of a consultation."""

import pytest
from samples import as_csv, write

from knowledge.induction import stand_ins


@pytest.fixture(autouse=True)
def _table():
    rows = [
        [
            odour,
            {"foul": "white", "none": "brown"}[odour],
            cap,
            {"foul": "poison", "none": "eat"}[odour],
        ]
        for odour in ("foul", "none", "none")
        for cap in ("flat", "bell")
    ]
    write(as_csv([["odour", "spores", "cap", "verdict"], *rows]))


@pytest.mark.parametrize("source", ["table.csv", "tree.pkl"])
def test_it_asks_another_way_and_explains_it(shell, source):
    shell("save", "table.csv", "tree.pkl")
    out = shell(source, typed="? / why / white / how / whatif").out
    assert out.count("I'll ask another way, without odour.") == 1
    assert "Conclusion: poison\n" in out
    assert "This was reached without knowing 'odour'." in out
    assert out.count("I am working it out without odour.") == 2
    assert "eat  if " in out


def test_the_ranking_keeps_an_answer_that_the_stand_in_makes_little_of(shell):
    """All 14 cases with few pods are cyst-nematode, so no case has all of these answers."""
    typed = "few / ? / over 1/8 inch / normal / abnormal"
    [found] = shell("consult", "soybean", "--json", typed=typed).json
    assert not found["decided"]
    assert found["shares"]["cyst-nematode"] > 0.4
    assert found["shares"]["frog-eye-leaf-spot"] < 0.5
    assert "case" not in shell("soybean", typed=typed).out.split("Undecided")[1]


def test_no_cases_are_called_matching_after_instead(shell):
    out = shell("table.csv", typed="? / instead / white").out
    assert ("Conclusion: poison" in out, "matching" in out) == (True, False)


def test_back_and_change_cross_to_the_first_tree(shell):
    [back] = shell("consult", "table.csv", "--json", typed="? / back / none").json
    assert (back["asked"], back["conclusion"]) == (["odour"], "eat")
    [changed] = shell(
        "consult", "table.csv", "--json", typed="? / white / change odour / none"
    ).json
    assert (changed["asked"], changed["conclusion"]) == (["odour"], "eat")


def test_an_answer_file_that_lacks_a_stand_ins_answer_takes_it_as_unknown(shell):
    answers = write("odour = ?\n=> undecided\n---\nodour = ?\nspores = white\n=> poison\n", "a.txt")
    assert "2 of 2 expectations met" in shell("consult", "table.csv", "--answers", answers).out
    assert shell("consult", "table.csv", "--answers", write("cap = flat", "a.txt")).status == 2


def test_a_question_that_could_decide_is_asked_though_the_leader_is_safe(shell):
    [found] = shell("consult", "lenses", "--json", typed="normal / no / ? / hyper").json
    assert (found["asked"][-1], found["conclusion"], found["decided"]) == (
        "prescript",
        "soft",
        True,
    )


@pytest.mark.parametrize(
    ("source", "recorded"),
    [
        ("lenses", "tearRate = normal\nastigmatic = no\nage = ?\n=> soft\n=> undecided\n"),
        ("lenses", "tearRate = normal:0.1, reduced:0.9\n=> no lenses\n=> undecided\n"),
        ("weather", "outlook = overcast:0.9, sunny:0.1\n=> yes\n=> undecided\n"),
    ],
)
def test_an_answer_file_from_a_release_that_asked_less_means_the_same(shell, source, recorded):
    """That release's `record` wrote these. What they leave out must stay unanswered."""
    answers = write(recorded, "a.txt")
    assert "2 of 2 expectations met" in shell("consult", source, "--answers", answers).out
    [found] = shell("consult", source, "--answers", answers, "--json").json
    assert found["asked"] == [line.split()[0] for line in recorded.splitlines()[:-2]]


@pytest.mark.parametrize("given", ["age = ?", "tearRate = normal\nage = young or pre"])
def test_an_unsure_answer_excuses_no_question_that_comes_before_it(shell, given):
    done = shell("consult", "lenses", "--answers", write(f"{given}\n=> no lenses\n", "a.txt"))
    assert (done.status, "An answer is missing" in done.err) == (2, True)


def test_instead_goes_beyond_the_budget(shell, monkeypatch):
    monkeypatch.setattr(stand_ins, "_BUDGET", 0)
    monkeypatch.setattr(stand_ins, "_FEWEST", 0)
    out = shell("table.csv", typed="?").out
    assert "Undecided. Knowing odour would best settle it." in out
    assert "instead" in out
    [found] = shell("consult", "table.csv", "--json", typed="? / instead / white / record log").json
    assert (found["conclusion"], found["decided"]) == ("poison", True)
    assert shell("consult", "table.csv", "--answers", "log", "--json").json == [found]


def test_instead_decides_nothing_where_the_unknown_tells_the_rows_apart(shell):
    assert not shell("consult", "lenses", "--json", typed="? / ? / instead").json[0]["decided"]


def test_a_key_names_the_species_by_its_other_characters(shell):
    rows = "red,seven,black,A a\nyellow,two,black,B b\nblack,two,brown,C c\n"
    write(f"colour,spots,legs,species\n{rows}")
    out = shell("table.csv", typed="? / two / brown").out
    assert "I'll ask another way, without colour." in out
    assert "Conclusion: C c" in out


def test_how_in_the_middle_shows_the_way_so_far_and_the_standings(shell):
    out = shell("lenses", typed="normal / how").out
    assert "if  tearRate is normal  leaves 12 cases" in out
    assert "soft       42%  5 of 12 cases" in out


def test_whatif_in_the_middle_shows_the_way_to_every_outcome(shell):
    out = shell("lenses", typed="normal / whatif").out
    _, ways = out.split("The nearest way to each outcome from here:\n")
    assert {line.split("  if ")[0].strip() for line in ways.splitlines()[:3]} == {
        "soft",
        "hard",
        "no lenses",
    }


@pytest.mark.parametrize("source", ["pump", "trees"])
def test_rules_and_keys_explain_themselves_in_the_middle(shell, source):
    result = shell(source, typed="how / whatif")
    assert "may fit the answers" in result.out
    assert "The nearest way to each outcome from here:" in result.out


def test_why_gives_no_count_that_leaves_out_a_fact(shell):
    assert "normal, which leaves 12 cases." in shell("lenses", typed="normal / why").out
    assert "which leaves" not in shell("lenses", typed="prescript = myope / normal / why").out


def test_cases_that_lack_a_taught_questions_column_are_still_classified(shell):
    write("legs,fur,animal\n4,yes,cat\n2,no,hen\n0,no,snake\n", "pets.csv")
    assert shell("pets.csv", typed="4 / teach dog / Does it bark? / yes / no").status == 0
    result = shell("classify", "pets.csv", write("legs,fur\n4,yes\n2,no\n", "cases.csv"))
    assert [line.split(",")[2::2] for line in result.out.splitlines()[1:]] == [
        ["cat", "false"],
        ["hen", "true"],
    ]
    assert "There is no column bark" in result.err
