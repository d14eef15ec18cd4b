"""What the shell says of rules and keys."""

import shutil
from pathlib import Path

import pytest
from samples import as_csv, write

RULES = """Collapsed,Age,Colour,Action,Urgency
yes,*,*,Ambulance,Red
no,< 3,blue or grey,Hospital,Red
no,>= 3,blue,Doctor,Amber
otherwise,,,Home,Green
"""
KEY = """Species,Colour,Length,Wings,Habitat
Alpha,red/brown,12-18 mm,yes,wood
Beta,red,4-6 mm,no,pond
Gamma,brown,5-9 mm,no,pond
Delta,?,16-20 mm,yes,wood
"""


@pytest.fixture
def said(shell):
    def run(table, typed):
        done = shell(write(table), typed=typed)
        assert done.status == 0, done.err
        return " ".join(done.out.split())

    return run


@pytest.mark.parametrize(
    ("table", "typed", "words"),
    [
        (RULES, "quit", "table: 4 written rules, concluding Action."),
        (RULES, "no / 2 / grey", "Conclusion: Hospital (row 3) Urgency: Red"),
        (RULES, "no / why / quit", "Row 3 gives Hospital if Collapsed is no, Age is under 3 and"),
        (RULES, "no / 3 / grey / how", "Row 5: otherwise Home"),
        (RULES, "no / 3 / grey / how", "row 3 Hospital Age is 3, not under 3"),
        (RULES, "no / ? / none", "Conclusion: Home (row 5)"),
        (
            RULES,
            "no / ? / blue",
            "still open: row 3 Hospital if Age is under 3 row 4 Doctor if Age is 3 or",
        ),
        (RULES, "no / >= 5 / blue", "Conclusion: Doctor"),
        (RULES, "yes / whatif", "Home if Collapsed is no, provided that"),
        (RULES, "no / 2 / blue / back / back / 4 / blue / cases", "4 no >= 3 blue Doctor"),
        ("a,b,o\nyes,*,x\nno,yes,y\n", "no / no", "Undecided. No rule covers this."),
        ("a,b,o\nyes,*,x\nyes,*,y\n*,yes,z\n", "yes", "These rules clash: row 2 x row 3 y"),
        (KEY, "quit", "table: a key of 4 rows, concluding Species."),
        (KEY, "Colour = red / Length = 17", "Undecided: it could be Alpha or Delta."),
        (
            KEY,
            "Length = 13 / Wings = no",
            "The questions lead to Alpha, but Wings being no rules it out",
        ),
        (KEY, "Length = 13 / Wings = no", "The nearest: row 2 Alpha Wings is no, not yes"),
        (KEY, "Length = ? / Wings = no / brown", "Conclusion: Gamma (row 4)"),
    ],
)
def test_what_is_said(said, table, typed, words):
    assert words in said(table, typed)


def test_rules_have_no_shares_to_show(said):
    assert "%" not in said(RULES, "? / why / ? / ? / how")


def test_json_has_the_details_and_the_rows(shell):
    [found] = shell("consult", write(RULES), "--json", typed="yes").json
    assert (found["details"], found["rows"]) == ({"Urgency": "Red"}, [2])


def test_where_no_rule_covers_a_case_it_can_still_be_recorded(shell):
    shell(write("a,b,o\nyes,*,x\nno,yes,y\n"), typed="no / no / record log.txt")
    assert "1 of 1 expectation met" in shell("consult", "table.csv", "--answers", "log.txt").out


def test_a_menu_has_no_numbers_where_a_value_has_a_digit(said):
    rows = [["kind", "o"], *[["type 2", "x"], ["type 1", "y"]] * 2]
    assert "kind? type 1 type 2" in said(as_csv(rows), "quit")


@pytest.mark.parametrize(
    ("table", "status", "words"),
    [
        (RULES, 0, "A rule covers every combination"),
        (
            "a,b,o\nyes,*,x\n*,yes,y\n*,*,z\n",
            0,
            "Rows 2 (x) and 3 (y) overlap, as at a = yes AND b = yes; row 2 wins.",
        ),
        ("a,b,o\nyes,*,x\nyes,*,y\n*,*,z\n", 1, "Rows 2 (x) and 3 (y) clash, as at a = yes."),
        ("n,o\n< 5,x\n>= 5,y\n3-7,z\n*,x\n", 1, "Row 4 never applies, because of rows 2 and 3"),
        ("age,b,o\n< 18,*,x\n> 18,*,y\n", 1, "no row covers age = 18."),
        ("age,o\n< 18,x\n> 18,y\n", 1, "no row covers age = 18."),
        ("age,o\n< 18,x\n> 18,y\n< 18,x\n> 18,y\n", 1, "no row covers age = 18."),
        (
            "age,b,o\n0-17,*,x\n18+,*,y\n",
            0,
            "17 < age < 18, as at age = 17.5. That matters only if",
        ),
        (KEY, 0, "Rows 2 (Alpha) and 5 (Delta) overlap"),
    ],
)
def test_check(shell, table, status, words):
    done = shell("check", write(table))
    assert words in done.out
    assert done.status == status


def test_a_rule_that_never_applies_is_named_before_the_first_question(said):
    assert "Row 4 never applies" in said("n,o\n< 5,x\n>= 5,y\n3-7,z\n*,x\n", "quit")


@pytest.mark.parametrize("table", [RULES, KEY])
@pytest.mark.parametrize(
    "line",
    [
        "rules --json",
        "tree",
        "stats",
        "columns",
        "profile",
        "plot -o t.svg",
        "export -o t.dot",
        "export -o t.html",
    ],
)
def test_every_command_works(shell, table, line):
    command, *rest = line.split()
    assert shell(command, write(table), *rest).status == 0


def test_a_checklist_is_never_unfolded_in_full(shell):
    names = [f"q{n}" for n in range(60)]
    rows = [["yes" if n // 2 == row else "*" for n in range(60)] + [f"o{row}"] for row in range(30)]
    write(as_csv([[*names, "o"], *rows, ["*"] * 60 + ["fine"]]))
    assert shell("stats", "table.csv", "--json").json[0]["most_questions"] == 60
    assert len(shell("tree", "table.csv").out.splitlines()) < 2002
    for name in ("t.pkl", "t.py", "t.sql", "t.clp", "t.dot", "t.html"):
        shell("train" if name == "t.pkl" else "export", "table.csv", "-o", name)
        assert 0 < Path(name).stat().st_size < (100_000 if name == "t.html" else 40_000)


class TestWhatFormatVersion1Stored:
    def test_a_saved_tree_of_rules_concludes_as_it_did(self, shell):
        shutil.copy(Path(__file__).parents[1] / "knowledge/fixtures/triage-version-1.pkl", "t.pkl")
        typed = "pain = yes / fever = yes / cough = no"
        assert (
            shell("consult", "t.pkl", "--json", typed=typed).json[0]["conclusion"] == "paracetamol"
        )

    @pytest.mark.parametrize(
        "answers",
        [
            "Collapsed = anything else / => Home",
            "Collapsed = no / Age = < 3 / Colour = blue or grey / => Hospital",
            "Collapsed = ? / /instead / Age = 9 / Colour = grey / => undecided",
        ],
    )
    def test_its_answer_files_still_pass(self, shell, answers):
        assert shell("consult", write(RULES), "--json", typed=answers).status == 0

    def test_its_taught_cases_still_hold(self, shell):
        write("Collapsed,Age,Colour,Action\nno,>= 3,anything else,Doctor\n", "table.taught.csv")
        assert (
            shell("consult", write(RULES), "--json", typed="no / 7 / other / => Doctor").status == 0
        )
