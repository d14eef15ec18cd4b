"""What the shell says of rules and keys."""

import shutil
from pathlib import Path

import pytest
from samples import as_csv, tree_of, write

from knowledge import consult
from knowledge.storage.native import from_plain, to_plain

RULES = """Collapsed,Age,Colour,Action,Urgency
yes,*,*,Ambulance,Red
no,< 3,blue or grey,Hospital,Red
no,>= 3,blue,Doctor,Amber
otherwise,,,Home,Green
"""
OVERRULED = "Pain,Age,Tender,Action\nyes,*,*,Call\nyes,under 30,yes,Rest\n*,*,*,GP\n"
PARTED_CLASH = "fever,shape,action\nyes,square,rest\n*,oval,go\nno,*,wait\n*,oval,call\n"
OTHER_DETAILS = (
    "a,b,Action,Urgency,Place\nyes,*,x,now,here\nyes,yes,x,soon,here\notherwise,,y,no,out\n"
)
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
        (RULES, "quit", "table I work out 'Action' from 4 written rules."),
        (RULES, "no / 2 / grey", "Conclusion: Hospital (row 3) Urgency: Red"),
        (RULES, "no / why / quit", "Row 3 gives Hospital if Collapsed is no, Age is under 3 and"),
        (RULES, "no / 3 / grey / how", "Row 5: otherwise Home"),
        (RULES, "no / 3 / grey / how", "row 3 Hospital needs Age to be under 3, but it is 3"),
        (RULES, "no / ? / none", "Conclusion: Home (row 5)"),
        (
            RULES,
            "no / ? / blue",
            "still open: row 3 Hospital if Age is under 3 Urgency: Red row 4 Doctor if Age is 3 or",
        ),
        (RULES, "no / >= 5 / blue", "Conclusion: Doctor"),
        (RULES, "yes / whatif", "Home if Collapsed is no, provided that"),
        (RULES, "no / 2 / blue / back / back / 4 / blue / cases", "4 no >= 3 blue Doctor"),
        ("a,b,o\nyes,*,x\nno,yes,y\n", "no / no", "Undecided. No rule covers this."),
        ("a,b,o\nyes,*,x\nyes,*,y\n*,yes,z\n", "yes", "wins: 2, 3. row 2 x row 3 y"),
        (OVERRULED, "quit", "Row 3 is in doubt: it lies wholly inside row 2"),
        (OVERRULED, "yes / 25 / yes", "wins: 2, 3. row 2 Call row 3 Rest Row 3 is in doubt"),
        (OVERRULED, "yes / ? / yes", "row 2 Call row 3 Rest if Age is under 30 Row 3 is in doubt"),
        (OVERRULED, "yes / 35", "Conclusion: Call (row 2)"),
        (OTHER_DETAILS, "yes / yes", "Conclusion: x (row 2 or 3) Urgency: now or soon Place: here"),
        (KEY, "quit", "table I work out 'Species' from 4 descriptions."),
        (KEY, "Colour = red / Length = 17", "Undecided. It could be Alpha or Delta."),
        (
            KEY,
            "Length = 13 / Wings = no",
            "Alpha needs Wings to be yes, but it is no",
        ),
        (
            KEY,
            "Length = 13 / Wings = no",
            "The nearest: row 2 Alpha needs Wings to be yes, but it is no",
        ),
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
    assert "Kind? type 1 type 2" in said(as_csv(rows), "quit")


@pytest.mark.parametrize(
    ("table", "status", "words"),
    [
        (RULES, 0, "A rule covers every combination"),
        (
            "a,b,o\nyes,*,x\n*,yes,y\n*,*,z\n",
            0,
            "Row 2 (x) wins over row 3 (y). Example: a = yes AND b = yes.",
        ),
        ("a,b,o\nyes,*,x\nyes,*,y\n*,*,z\n", 1, "A clash: rows 2 (x) and 3 (y) have the same"),
        (OVERRULED, 1, "In doubt: row 3 (Rest) lies wholly inside row 2 (Call)."),
        (OVERRULED, 1, "--policy first if the upper row should win, or --policy specific if"),
        (
            OTHER_DETAILS,
            1,
            "row 3 (Urgency: soon; Place: here) lies wholly inside row 2 (Urgency: now;",
        ),
        ("n,o\n< 5,x\n>= 5,y\n3-7,z\n*,x\n", 1, "Row 4 never applies, because of rows 2 and 3"),
        ("age,b,o\n< 18,*,x\n> 18,*,y\n", 1, "no row covers age = 18."),
        ("age,o\n< 18,x\n> 18,y\n", 1, "no row covers age = 18."),
        ("age,o\n< 18,x\n> 18,y\n< 18,x\n> 18,y\n", 1, "no row covers age = 18."),
        (
            "age,b,o\n0-17,*,x\n18+,*,y\n",
            0,
            "A gap that only a fraction fits: 17 < age < 18.",
        ),
        (KEY, 0, "Row 2 (Alpha) cannot always be told from row 5 (Delta)"),
    ],
)
def test_check(shell, table, status, words):
    done = shell("check", write(table))
    assert words in done.out
    assert done.status == status


def test_check_puts_faults_first_and_gives_a_red_flag_one_line(shell):
    rows = [["*", f"sign {n}", f"care {n}"] for n in range(20)]
    write(as_csv([["flag", "sign", "o"], ["yes", "*", "call"], *rows, ["*", "sign 0", "other"]]))
    _, first, *rest = shell("check", "table.csv").out.splitlines()
    assert first.startswith("A clash: rows 3 (care 0) and 23 (other)")
    assert [line for line in rest if "wins" in line] == [
        "Row 2 (call) wins over rows 4, 5, 6, 7, 8, 9 and 13 more."
    ]
    assert shell("check", "table.csv", "--all").out.count("Row 2 (call) wins over row ") == 19


def test_check_counts_each_kind_of_fault_once_and_lists_them_all_on_request(shell):
    rows = [[f"k{n // 2}", "*", f"o{n}"] for n in range(60)]
    done = shell("check", write(as_csv([["k", "b", "o"], *rows, ["*", "yes", "z"]])))
    assert "check --all lists more clashes" in done.out
    assert "Found 30 clashes." in done.out + done.err
    assert shell("check", "table.csv", "--all").out.count("A clash") == 30
    done = shell("check", write("species,a,b\nx,< 1,< 5\ny,> 1,> 5\nz,> 1,> 5\n"), "--kind", "key")
    assert "Found 1 clash and 2 gaps." in done.out + done.err


def test_check_finds_a_gap_behind_any_number_of_harmless_ones(shell):
    rows = [[f"k{n}", band, "x"] for n in range(300) for band in ("<= 4", ">= 5")]
    for place in (0, 300, 599):
        write(as_csv([["k", "age", "o"], *rows[:place], *rows[place + 1 :]]))
        assert shell("check", "table.csv", "--kind", "rules").status == 1


class TestPolicies:
    @pytest.mark.parametrize(
        ("table", "typed", "policy", "possible", "rows"),
        [
            (OVERRULED, "yes / 25 / yes", None, ["Call", "Rest"], [2, 3]),
            (OVERRULED, "yes", "first", ["Call"], [2]),
            (OVERRULED, "yes / 25 / yes", "specific", ["Rest"], [3]),
            (PARTED_CLASH, "no / oval", None, ["go", "call"], [3, 5]),
            (PARTED_CLASH, "no / oval", "first", ["go"], [3]),
            (PARTED_CLASH, "no / oval", "specific", ["go", "call"], [3, 5]),
            ("a,o\n*,x\nyes,y\n", "a = yes", None, ["y"], [3]),
            ("a,o\n*,x\nyes,y\n", "a = yes", "first", ["x"], [2]),
        ],
    )
    def test_a_profile_and_a_saved_tree_keep_it(self, shell, table, typed, policy, possible, rows):
        write(f'policy = "{policy}"' if policy else "", "table.toml")
        shell("train", write(table), "-o", "t.pkl")
        for source in ("table.csv", "t.pkl"):
            [found] = shell("consult", source, "--json", typed=typed).json
            assert (found["possible"], found["rows"]) == (possible, rows)
            assert found["decided"] == (len(possible) == 1)

    def test_it_makes_a_table_rules(self, shell):
        write("a,o\nyes,x\nno,y\nyes,x\nno,y\n")
        assert shell("stats", "table.csv", "--json").json[0]["kind"] == "records"
        assert shell("stats", "table.csv", "--json", "--policy", "first").json[0]["kind"] == "rules"

    @pytest.mark.parametrize("kind", ["records", "key"])
    def test_it_is_refused_for_another_kind(self, shell, kind):
        done = shell("check", write(RULES), "--policy", "first", "--kind", kind)
        assert (done.status, "A policy is only for rules" in done.err) == (2, True)

    def test_it_does_not_vouch_for_a_layout(self, shell):
        done = shell("check", write("if,R1,R2\nlit,Y,N\ndo,x,y\n"), "--policy", "first")
        assert "The rules run down the columns" in done.err

    def test_rules_and_diff_show_a_doubt(self, shell):
        assert "Rest (row 3; undecided, because row 2" in shell("rules", write(OVERRULED)).out
        assert shell("rules", "table.csv", "--json").json[0][0]["undecided"]
        shell("train", "table.csv", "--policy", "specific", "-o", "specific.pkl")
        assert "removed: 1. Rules added: 1" in shell("diff", "specific.pkl", "table.csv").out

    def test_an_inner_row_that_agrees_is_still_asked_about_first(self, shell):
        write("a,b,c,o\nno,no,no,x\n*,*,yes,y\n*,yes,yes,y\n*,*,*,z\n")
        [found] = shell("consult", "table.csv", "--json", typed="yes / no / yes").json
        assert found["asked"] == ["a", "b", "c"]

    def test_a_tree_saved_without_one_concludes_as_it_did(self):
        plain = to_plain(tree_of(OVERRULED, policy="specific"))
        del plain["policy"]
        old = consult(from_plain(plain), {"Pain": "yes", "Age": 25, "Tender": "yes"})
        assert (old.conclusion, old.decided) == ("Rest", True)
        plain = to_plain(tree_of(PARTED_CLASH, policy="first"))  # That was its order then.
        del plain["policy"]
        old = consult(from_plain(plain), {"fever": "no", "shape": "oval"})
        assert (old.conclusion, old.decided) == ("go", True)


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
        assert 0 < Path(name).stat().st_size < (150_000 if name == "t.html" else 40_000)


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
