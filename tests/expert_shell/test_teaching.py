"""A correction always holds, and the evidence stays as it was."""

import random
from pathlib import Path

import openpyxl
import pytest
import written
from programs import PROGRAMS
from samples import TRIAGE, as_csv, random_rows, write
from terminal import Terminal

from knowledge import classify, consult, load, read_table, save, train
from knowledge.consulting.graph import nodes_taken, root_of

CLINIC = as_csv(
    [
        ["fever", "rash", "advice"],
        *[["yes", "yes", "emergency"]] * 45,
        *[["yes", "yes", "doctor"]] * 5,
        *[["yes", "no", "doctor"]] * 50,
        *[["no", "no", "home"], ["no", "yes", "home"]] * 50,
    ]
)


@pytest.fixture
def concluded(shell):
    def run(typed, table="table.csv"):
        done = shell("consult", table, "--json", typed=typed)
        assert done.status == 0, done.err
        return done.json[-1]["conclusion"] if done.json[-1]["decided"] else None

    return run


def prepare(seed):
    """Write a table of one of the kinds, and return a supply of answers to it."""
    chance = random.Random(seed)
    if seed % 4 < 2:
        write(as_csv(random_rows(seed, rows=[25, 300][seed % 4], gaps=0.02)))
    else:
        kind = ["rules", "key"][seed % 2]
        written.random_table(seed, kind)
        write(f'kind = "{kind}"', "table.toml")

    def answer(attribute):
        if chance.random() < 0.1:
            return None
        low, high = attribute.span if attribute.has_span else (0, 10)
        return (
            chance.choice(attribute.values)
            if attribute.values
            else float(chance.randint(int(low), int(high)))
        )

    return chance, answer


def held(tree, answer):
    state = consult(tree)
    while state.question:
        state = state.given(state.question.name, answer(state.question))
    return state


@pytest.mark.parametrize("seed", range(24))
def test_after_any_lesson_the_same_answers_give_its_outcome(seed, shell):
    chance, answer = prepare(seed)
    untaught, lessons = train(read_table("table.csv")), []
    for _ in range(4):
        tree = train(read_table("table.csv"))
        answers = held(tree, answer).answers
        outcome = chance.choice([*tree.rank, "brand new"])
        facts = [f"{name} = {'?' if each is None else each}" for name, each in answers.items()]
        assert shell("table.csv", typed=" / ".join([*facts, f"teach {outcome} --new"])).status == 0
        lessons = [*(each for each in lessons if each[0] != answers), (answers, outcome)]

        save(train(read_table("table.csv")), "tree.pkl")
        tree = load("tree.pkl")
        again = held(tree, lambda attribute, answers=answers: answers[attribute.name])
        assert (again.conclusion, again.decided) == (outcome, True)
        for program in PROGRAMS:
            assert program(tree, [answers]) == [outcome]
        if None not in answers.values():
            assert nodes_taken(root_of(tree), answers)[-1].conclusion == outcome

    assert [consult(tree, answers).conclusion for answers, _ in lessons] == [o for _, o in lessons]
    assert tree.untaught.size == untaught.size


@pytest.mark.parametrize("seed", range(12))
def test_classify_agrees_with_a_consultation_after_lessons(seed, shell):
    chance, answer = prepare(seed)
    tree = train(read_table("table.csv"))
    for _ in range(3):
        facts = [f"{a.name} = {answer(a) or '?'}" for a in chance.sample(tree.attributes, 2)]
        shell("table.csv", typed=" / ".join([*facts, f"teach {chance.choice([*tree.rank])}"]))
    tree = train(read_table("table.csv"))
    cases = [{each.name: answer(each) for each in tree.attributes} for _ in range(300)]
    cells = [["?" if each is None else each for each in case.values()] for case in cases]
    result = classify(tree, write(as_csv([tree.position, *cells]), "cases.csv"))
    found = zip(result.conclusions, result.results.decided, result.results.questions, strict=True)
    expected = (consult(tree, case) for case in cases)
    assert list(found) == [(each.conclusion, each.decided, len(each.asked)) for each in expected]


@pytest.mark.parametrize("seed", range(6))
def test_the_cases_that_a_lesson_moves_are_those_whose_consultation_changes(seed, shell):
    header, *rows = random_rows(seed, rows=80, gaps=0.15)
    write(as_csv([header, *rows]))
    cases = [dict(zip(header[:-1], map(str, row[:-1]), strict=True)) for row in rows]

    def ends():
        tree = train(read_table("table.csv"))
        return [(end.conclusion, end.decided) for end in (consult(tree, case) for case in cases)]

    for lesson in ("colour = red / teach z", "size = big / weight = 12 / teach x"):
        before, out = ends(), shell("table.csv", typed=lesson).out
        moved = sum(old != new for old, new in zip(before, ends(), strict=True))
        assert f"It moves {moved} of the table's 80 cases." in out


def test_confirming_a_rule_keeps_its_cases(shell):
    out = shell(write(CLINIC), typed="yes / yes / teach emergency").out
    assert "It moves 0 of the table's 200 cases." in out
    assert out.count("Conclusion: emergency (45 of 50 matching cases)") == 2


def test_overruling_a_rule_says_what_the_cases_say(shell):
    out = shell(write(CLINIC), typed="yes / yes / teach home").out
    assert "It moves 50 of the table's 200 cases. The table has them as emergency (45) and" in out
    assert "home (as taught)\n        The table alone points to emergency (45 of 50" in out


def test_the_table_is_not_touched(shell):
    shell(write(CLINIC), typed="no / teach doctor")
    assert Path("table.csv").read_text() == CLINIC
    assert Path("table.taught.csv").read_text("utf-8-sig") == "fever,rash,advice\nno,*,doctor\n"


def test_a_lesson_about_an_unknown_answer_leaves_the_known_ones_alone(shell, concluded):
    shell(write(TRIAGE), typed="? / no / no / teach nurse")
    assert [concluded(typed) for typed in ("? / no / no", "yes")] == ["nurse", "emergency"]


def test_a_lesson_that_may_apply_leaves_it_undecided(shell, concluded):
    shell(write(CLINIC), typed="no / rash = yes / teach doctor")
    assert [concluded(f"no / {rash}") for rash in ("yes", "no", "?")] == ["doctor", "home", None]


def test_nothing_is_taught_before_an_answer(shell):
    assert "Give the answers first" in shell(write(CLINIC), typed="teach home").err


@pytest.mark.parametrize(
    ("matter", "row"),
    [("", "yes,39,x"), ("2", "*,39,x"), ("pain and temp >= 38.5", "yes,>= 38.5,x")],
)
def test_at_a_terminal_the_teacher_says_which_answers_matter(matter, row):
    rows = [
        [pain, t, "x" if t < 38 else "y" if pain == "yes" else "z"]
        for pain in ("yes", "no")
        for t in (36, 37, 39, 40)
    ]
    write(as_csv([["pain", "temp", "o"], *rows]))
    with Terminal("table.csv") as terminal:
        terminal.type("pain = yes", "Temp?")
        terminal.type("39", "Conclusion: y")
        terminal.type("teach x", "Which of these answers make it x? 1 pain is yes 2 temp is 39")
        terminal.type("7", "There is no answer 7.")
        terminal.type(matter, "Conclusion: x (as taught)")
    assert Path("table.taught.csv").read_text("utf-8-sig").splitlines()[1] == row


def test_a_new_outcome_stays_text_and_a_typo_is_not_one(shell, concluded):
    write("a,o\n-x,soft\ny,hard\n-x,soft\n")
    assert "Did you mean 'soft'" in shell("table.csv", typed="y / teach sotf").err
    shell("table.csv", typed="-x / teach =1+1")
    assert Path("table.taught.csv").read_text("utf-8-sig") == "a,o\n'-x,'=1+1\n"
    assert concluded("-x") == "=1+1"


def test_without_a_table_of_ones_own_it_says_how_to_get_one(shell, lenses):
    assert "examples lenses -o DIR" in shell("lenses", typed="1 / teach soft").err
    save(lenses, "tree.pkl")
    assert "Open the table with train" in shell("tree.pkl", typed="1 / teach soft").err


@pytest.mark.parametrize("old", ["fever", "advice"])
def test_a_taught_file_whose_columns_no_longer_match_is_an_error(shell, old):
    shell(write(CLINIC), typed="no / teach doctor")
    done = shell("rules", write(CLINIC.replace(old, "renamed")))
    assert done.status == 2
    assert f"Its corrections use {old}" in done.err


def test_a_taught_file_saved_by_a_spreadsheet_still_holds(concluded):
    write(CLINIC)
    write("Fever;Rash;Advice\r\nNo;*;Doctor\r\n;;\r\n", "table.taught.csv", "utf-16")
    assert concluded("no") == "doctor"


@pytest.mark.parametrize("names", [("t.csv", "t.tsv"), ("t.tsv", "t.csv"), ("t.txt", "t.tsv")])
def test_two_tables_in_one_folder_do_not_share_their_lessons(shell, concluded, names):
    first, second = names
    shell(write(CLINIC, first), typed="no / teach doctor")
    write(CLINIC, second)
    assert concluded("no", second) == "home"
    shell(second, typed="no / teach emergency")
    assert [concluded("no", name) for name in names] == ["doctor", "emergency"]


def test_fractions_that_were_stored_for_percent_cells_keep_their_meaning(concluded):
    book = openpyxl.Workbook()
    book.active.append(["share", "verdict"])
    for share in (0.1, 0.2, 0.3, 0.7, 0.8, 0.9):
        book.active.append([share, "accept" if share > 0.5 else "refuse"])
        book.active.cell(book.active.max_row, 1).number_format = "0%"
    book.save("table.xlsx")
    write("share,verdict\n0.25,accept\n", "table.taught.csv")
    answers = ("0.8", "80%", "25", "0.25", "0.2")
    assert [concluded(f"share = {each}", "table.xlsx") for each in answers] == [
        *["accept"] * 4,
        "refuse",
    ]
