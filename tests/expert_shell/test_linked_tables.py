"""What the shell says of linked tables, and of the policies `unique`, `all` and `sum`."""

import csv
import io
from pathlib import Path

import openpyxl
import pytest
from samples import write

PERKS = """age,student,perk,desk
>= 65,*,free bus,A
*,yes,cheap rail,B
< 26,*,youth card,C
otherwise,,nothing,
"""
SIGNS = "sign,points\nlate,2\nnew,1\ninsured,-2\n"
CALLS = """\
smell of gas,problem,near electrics,flow,patch width,soft plaster,mould,musty smell,action
yes,,,,,,,,Leave and phone the gas company
no,leak,no,steady,,,,,Turn off the water
no,damp,,,120,yes,no,no,Book a damp survey
no,damp,,,50,no,yes,yes,Air the room
"""
REPAIRS, ALL, SUM = "repairs.csv", "perks.csv", "signs.csv"
LOAN = {
    "Decision": "risk,owner,action / high,*,refer / low,no,refer / low,yes,accept",
    "Risk": "age,debt,risk / *,yes,high / < 25,*,medium / otherwise,,low",
}


@pytest.fixture(autouse=True)
def _tables(_own_folder, shell):
    shell("examples", "repairs")
    write(PERKS, ALL)
    write('policy = "all"', "perks.toml")
    write(SIGNS, SUM)
    write('layout = "scorecard"', "signs.toml")


@pytest.fixture
def said(shell):
    def run(*arguments, typed="", status=0):
        done = shell(*arguments, typed=typed)
        assert done.status == status, done.err
        return " ".join((done.out + done.err).split())

    return run


def edit(name, old, new):
    write(Path(name).read_text().replace(old, new), name)


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, text in sheets.items():
        sheet = book.create_sheet(name)
        for line in text.split(" / "):
            sheet.append(line.split(","))
    book.save("book.xlsx")
    return "book.xlsx"


@pytest.mark.parametrize(
    ("source", "typed", "words"),
    [
        ("repairs", "quit", "Home repairs (repairs, leaks, damp and damp-signs) I work out"),
        (REPAIRS, "no / leak / no / dripping", "Book a plumber (leaks, row 4) visit: this week"),
        (REPAIRS, "no / leak / why / quit", "repairs goes to leaks. The table leaks asks this."),
        (REPAIRS, "no / damp / why / quit", "damp needs damp score from damp-signs."),
        (REPAIRS, "no / damp / 120 / yes", "Book a damp survey (damp, row 2)"),
        (REPAIRS, "no / damp / 120 / yes / how", "In repairs, action is go to damp. expert Row 4:"),
        (REPAIRS, "no / damp / 120 / yes / how", "+3 if soft plaster is yes total 6 so far"),
        (REPAIRS, "no / damp / 120 / yes / how", "damp score is 5 or more (yours: 6 to 9)"),
        (REPAIRS, "no / damp / 120 / ? / yes", "Conclusion: Book a damp survey"),
        (REPAIRS, "no / damp / 120 / ? / no / no", "Undecided. It depends on soft plaster."),
        (REPAIRS, "no / damp / 120 / ? / no / no", "damp score is 3 or 6."),
        (REPAIRS, "no / ? / yes / 120 / yes", "Undecided. It depends on problem"),
        (REPAIRS, "no / damp / back / leak / yes", "Conclusion: Turn off the water and the power"),
        (REPAIRS, "no / damp / 120 / yes / change patch width = 5 / no", "Conclusion: Fit an"),
        (REPAIRS, "no / damp / 120 / yes / change problem = leak / yes", "(leaks, row 2)"),
        (REPAIRS, "no / damp / 120 / yes / whatif", "fan if patch width is under 30 cm, provided"),
        (REPAIRS, "no / damp / 5 / no / no / whatif mould = yes", "It would be: Fit an extractor"),
        (REPAIRS, "damp score = 1 / no / damp", "Conclusion: Air the room (damp, row 4)"),
        (REPAIRS, "no / damp / 120 / yes / change damp score = 3", "Conclusion: Fit an extractor"),
        (ALL, "why / quit", "row 2 free bus if age is 65 or more row 4 youth card if age is under"),
        (ALL, "20 / yes", "(rows 3 and 4) cheap rail desk: B youth card desk: C"),
        (ALL, "40 / no", "Conclusion: nothing (row 5)"),
        (ALL, "20 / yes / how", "row 3 cheap rail if student is yes row 4 youth card if age"),
        (ALL, "20 / ?", "These apply: youth card desk: C expert These may apply: cheap rail"),
        (ALL, "20 / yes / back / no", "Conclusion: youth card (row 4)"),
        (ALL, "20 / yes / change age = 70", "Conclusion: free bus; cheap rail"),
        (ALL, "20 / yes / whatif", "free bus if age is 65 or more"),
        (SUM, "why / quit", "row 2 +2 if late is yes"),
        (SUM, "no / no / no", "Conclusion: 0"),
        (SUM, "yes / no / yes / how", "+2 if late is yes row 4 -2 if insured is yes total 0"),
        (SUM, "yes / yes / ?", "It depends on insured. The total is between 1 and 3."),
        (SUM, "yes / yes / no / back / yes", "Conclusion: 1"),
        (SUM, "yes / yes / no / change new = no", "Conclusion: 2"),
        (SUM, "yes / yes / no / whatif", "2 if new is no"),
    ],
)
def test_a_consultation(said, source, typed, words):
    assert words in said(source, typed=typed)


@pytest.mark.parametrize(
    ("command", "source", "words"),
    [
        ("train", REPAIRS, "damp-signs: rules, 5 rows, policy sum, concluding damp score."),
        ("rules", REPAIRS, "leaks, concluding action. The first rule that fits wins. 1. IF near"),
        ("rules", ALL, "Every row that fits applies. 1. IF age >= 65 THEN free bus"),
        ("rules", SUM, "are added up. 1. IF late = yes THEN 2 (row 2)"),
        ("tree", REPAIRS, "> 100: soft plaster? | |- yes: Book a damp survey (damp, row 2)"),
        ("tree", ALL, ">= 65: student? |- yes: free bus; cheap rail (rows 2 and 3)"),
        ("tree", SUM, "late? |- yes: new? | |- yes: insured? | | |- yes: 1 | | `- no: 3"),
        ("stats", REPAIRS, "rows 15"),
        ("stats", ALL, "most questions 2"),
        ("stats", SUM, "mean questions 3.00"),
        ("columns", REPAIRS, "damp-signs: column type any values patch width number 3 cm"),
        ("columns", ALL, "desk detail"),
        ("columns", SUM, "insured choice 2 yes and no"),
        ("check", "repairs", "damp-signs: rules, 5 rows. No row is repeated."),
        ("check", ALL, "No row is repeated."),
        ("check", SUM, "No row is repeated."),
    ],
)
def test_a_command(said, command, source, words):
    assert words in said(command, source)


@pytest.mark.parametrize(
    ("source", "typed", "outcome", "other", "untouched"),
    [
        (REPAIRS, "no / leak / no / dripping", "Turn off the water", "yes", "Leave and phone"),
        (REPAIRS, "no / damp / 120 / yes", "Air the room", "no / damp / 50 / yes / yes", "Book a"),
        (ALL, "20 / no", "free bus; youth card", "20 / yes", "cheap rail; youth card"),
        (SUM, "yes / yes / no", "7", "yes / no / no", "2"),
    ],
)
def test_a_correction_holds_after_a_restart(said, source, typed, outcome, other, untouched):
    taught = f"Conclusion: {outcome} (as taught)"
    lesson = said(source, typed=f"{typed} / teach {outcome}")
    assert taught in lesson
    assert "it takes the place of whatever the rules give" in lesson
    assert taught in said(source, typed=typed)
    assert f"Conclusion: {untouched}" in said(source, typed=other)


def test_a_correction_cannot_depend_on_a_value_that_is_worked_out(said):
    typed = "damp score = 3 / no / damp / teach Air the room"
    assert "cannot depend on damp score" in said(REPAIRS, typed=typed, status=2)
    assert not Path("repairs.taught.csv").exists()


def test_a_workbook_is_taught_where_it_starts_in_its_second_sheet(said):
    book = workbook(Risk=LOAN["Risk"], Decision=LOAN["Decision"])
    said(book, typed="yes / teach accept")
    assert "Conclusion: accept (as taught)" in said(book, typed="yes")


@pytest.mark.parametrize(
    ("source", "typed", "conclusion"),
    [
        (REPAIRS, "no / damp / 120 / yes", "Book a damp survey"),
        (REPAIRS, "damp score = 3 / no / damp", "Fit an extractor fan"),
        (ALL, "70 / yes", "free bus; cheap rail"),
        (SUM, "no / no / yes", "-2"),
    ],
)
def test_what_is_recorded_replays_on_the_saved_tree(said, shell, source, typed, conclusion):
    said(source, typed=f"{typed} / record kept.answers")
    said("save", source, "tree.pkl")
    for table in Path().glob("*.csv"):
        table.unlink()
    [result] = shell("consult", "tree.pkl", "--answers", "kept.answers", "--json").json
    assert (result["conclusion"], result["decided"]) == (conclusion, True)
    edit("kept.answers", f"=> {conclusion}", "=> undecided")
    said("consult", "tree.pkl", "--answers", "kept.answers", status=1)


def test_the_json_has_the_chain_and_the_hits(shell):
    [result] = shell("consult", REPAIRS, "--json", typed="no / damp / 50 / yes / no / no").json
    assert result["chain"] == [
        {"table": "repairs", "conclusion": "go to damp", "rows": [4]},
        {"table": "damp", "conclusion": "Fit an extractor fan", "rows": [3]},
        {"table": "damp-signs", "conclusion": "4", "rows": [3, 4]},
    ]
    [result] = shell("consult", ALL, "--json", typed="70 / yes").json
    assert result["hits"] == [
        {"conclusion": "free bus", "details": {"desk": "A"}},
        {"conclusion": "cheap rail", "details": {"desk": "B"}},
    ]


@pytest.mark.parametrize(
    ("source", "cases", "found", "accuracy"),
    [
        (
            REPAIRS,
            CALLS,
            [
                ("Leave and phone the gas company", "1"),
                ("Turn off the water", "4"),
                ("Book a damp survey", "6"),
                ("Fit an extractor fan", "6"),
            ],
            0.75,
        ),
        (
            ALL,
            "age,student,perk\n20,yes,cheap rail; youth card\n40,no,free bus\n",
            [("cheap rail; youth card", "2"), ("nothing", "2")],
            0.5,
        ),
        (
            SUM,
            "late,new,insured,points\nyes,yes,no,3\nno,no,yes,0\n",
            [("3", "3"), ("-2", "3")],
            0.5,
        ),
    ],
    ids=["linked", "all", "sum"],
)
def test_classify_and_evaluate(shell, source, cases, found, accuracy):
    rows = csv.DictReader(io.StringIO(shell("classify", source, write(cases)).out))
    assert [(row["conclusion"], row["questions"]) for row in rows] == found
    assert (
        shell("evaluate", source, "--test", write(cases), "--json").json[0]["accuracy"] == accuracy
    )


def test_diff_names_the_table_and_counts_what_moves(said):
    said("save", REPAIRS, "old.pkl")
    edit("damp-signs.csv", "mould,yes,2", "mould,yes,3")
    words = said("diff", "old.pkl", REPAIRS, write(CALLS))
    assert (
        "- damp-signs: IF mould = yes THEN 2 (row 5) + damp-signs: IF mould = yes THEN 3" in words
    )
    assert "change: 1 of 4" in words


def test_diff_sees_a_change_of_policy_or_of_points(said):
    said("save", ALL, "old.pkl")
    edit("perks.toml", "all", "first")
    assert "was all, and is first." in said("diff", "old.pkl", ALL)
    said("save", SUM, "old.pkl")
    edit(SUM, "new,1", "new,4")
    assert "+ IF new = yes THEN 4" in said("diff", "old.pkl", SUM)


@pytest.mark.parametrize(
    ("source", "leaf"),
    [(REPAIRS, "damp, row 2"), (ALL, "cheap rail; youth card"), (SUM, ">-1<")],
)
def test_a_picture_has_the_conclusions_and_no_idle_legend(said, source, leaf):
    said("plot", source, "-o", "tree.svg")
    picture = Path("tree.svg").read_text("utf-8").replace("<!-- ", ">").replace(" -->", "<")
    assert leaf in picture
    assert "other outcomes" not in picture


def test_a_starter_profile_words_every_sheet_and_changes_nothing(said):
    book = workbook(**LOAN)
    before = said("rules", book)
    said("profile", book)
    assert said("rules", book) == before
    edit("book.toml", "Debt?", "Do you owe money?")
    assert "Do you owe money?" in said(book, typed="quit")


@pytest.mark.parametrize(
    ("source", "options"), [(ALL, ["--policy", "all"]), (SUM, ["--layout", "scorecard"])]
)
def test_a_starter_profile_keeps_the_policy(said, source, options):
    before = said("rules", source)
    Path(source).with_suffix(".toml").unlink()
    said("profile", source, *options)
    assert said("rules", source) == before


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("leaks.csv", "Book a plumber", "go to repairs", "row 4 of leaks goes to repairs"),
        ("damp-signs.csv", "mould,yes", "action,wait", "in a circle"),
        (REPAIRS, "Book a handyman", "go to roofs", "Row 5 of repairs says 'go to roofs', and"),
    ],
)
def test_a_broken_link_is_an_error(said, file, old, new, words):
    edit(file, old, new)
    assert words in said("check", REPAIRS, status=2)


def test_an_inner_outcome_that_no_outer_rule_covers(said):
    book = workbook(**LOAN)
    assert "A gap: no row covers risk = medium" in said("check", book, status=1)
    assert "From the table Decision: No rule covers this." in said(book, typed="no / 20")


def test_a_total_that_no_band_covers(said):
    edit("damp.csv", "2-4", "2-3")
    assert "A gap: no row covers" in said("check", REPAIRS, status=1)
    words = said(REPAIRS, typed="no / damp / 50 / yes / no / no")
    assert "damp score is 4. From the table damp: No rule covers this." in words


def test_under_unique_rows_that_overlap_are_a_fault_and_undecided(said):
    Path("perks.toml").write_text('policy = "unique"')
    assert "An overlap:" in said("check", ALL, status=1)
    assert "Undecided" in said(ALL, typed="70 / yes")
    assert "Conclusion: free bus (row 2)" in said(ALL, typed="70 / no")


def test_a_workbook_of_unrelated_sheets_is_its_first_table(said):
    book = workbook(Risk=LOAN["Risk"], Lunch="day,dish / Mon,soup / otherwise,pie")
    words = said(book, typed="yes")
    assert "'risk' from 3 written rules." in words
    assert "Read the sheet 'Risk'; --sheet chooses Lunch." in words
    assert "Conclusion: high (row 2)" in words
