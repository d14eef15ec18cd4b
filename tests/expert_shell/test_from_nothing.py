"""`new`, and lessons that bring a question of their own."""

import csv
import re
from pathlib import Path

import openpyxl
import pytest
from programs import PROGRAMS
from samples import as_csv, write
from taught import BEGUN, PETS, found, rows_of, turn
from terminal import CTRL_C, CTRL_D, Terminal

from knowledge import consult, load, read_table, save, train

QUESTIONS = {
    "Does it live in water?": {"fish", "whale", "frog"},
    "Does it have feathers?": {"hen", "eagle"},
    "Does it bark?": {"dog"},
    "Does it have scales?": {"fish", "snake"},
    "Is it bigger than a person?": {"whale", "horse"},
    "Does it hunt?": {"cat", "dog", "eagle", "snake", "frog", "fish", "whale"},
    "Can it fly?": {"eagle", "bee"},
}
ANIMALS = ["cat", "fish", "dog", "hen", "whale", "eagle", "snake", "horse", "frog", "bee"]


def truth(animal, question):
    return "yes" if animal in QUESTIONS[question] else "no"


def play(terminal, said, animal):
    while said[-1] in QUESTIONS:
        said = turn(terminal, truth(animal, said[-1]))
    assert said[-1] == "Is that right?"
    return re.match(r"Conclusion: (\w+)", said[-2])[1]


def test_ten_animals_are_taught_from_nothing_and_found_after_a_restart(shell):
    with Terminal("new", "zoo.csv", rows=400) as terminal:
        for line in ("an animal", "a cat"):
            said = turn(terminal, line)
        for animal in ANIMALS[1:]:
            rival = "cat" if animal == "fish" else play(terminal, said, animal)
            turn(terminal, "nope")
            assert turn(terminal, f"a {animal}") == [f"What question tells {animal} from {rival}?"]
            question = next(q for q in QUESTIONS if truth(animal, q) != truth(rival, q))
            for line in (question, truth(animal, question), truth(rival, question)):
                said = turn(terminal, line)
            assert rows_of("zoo.csv")[-1][-1] == animal
        terminal.child.send(CTRL_D)
        assert terminal.exit_status() == 0
    with Terminal(rows=400) as terminal:
        said = turn(terminal, "consult zoo.csv")
        for animal in ANIMALS:
            assert play(terminal, said, animal) == animal
            said = turn(terminal, "yes")
    done = shell("check", "zoo.csv")
    assert (done.status, done.out) == (0, "zoo.csv: a key, 10 rows.\nNo rows clash.\n")


def test_ctrl_c_in_a_lesson_changes_nothing(shell):
    shell("new", "zoo.csv", typed=BEGUN)
    before = Path("zoo.csv").read_bytes(), Path("zoo.toml").read_bytes()
    with Terminal("new", "zoo.csv") as terminal:
        terminal.type("no", "Is that right?")
        terminal.type("teach bat", "What question tells bat from cat?")
        terminal.type("can it fly", "For bat: Can it fly?")
        terminal.type("yes", "For cat: Can it fly?")
        terminal.prompts()
        terminal.child.send(CTRL_C)
        terminal.sees("Nothing was taught.")
        terminal.type("yes", "Think of another")
    assert (Path("zoo.csv").read_bytes(), Path("zoo.toml").read_bytes()) == before


@pytest.mark.parametrize("name", ["zoo.csv", "zoo.toml", "zoo.taught.csv"])
def test_new_overwrites_nothing(shell, name):
    write(PETS, name)
    done = shell("new", "zoo.csv", typed=BEGUN)
    assert (done.status, "is left as it is" in done.err) == (2, True)
    assert [(each.name, each.read_text()) for each in Path().iterdir()] == [(name, PETS)]


def test_half_a_lesson_in_a_script_is_an_error(shell):
    done = shell("new", "zoo.csv", typed=BEGUN.removesuffix(" / no"))
    assert (done.status, list(Path().iterdir())) == (2, [])


def test_a_question_must_tell_the_two_apart(shell):
    typed = "animal / cat / no / fish / Is it a pet? / yes / yes / Does it swim? / yes / no"
    assert "does not tell them apart" in shell("new", "zoo", typed=typed).out
    assert rows_of("zoo.csv") == [["swim", "animal"], ["no", "cat"], ["yes", "fish"]]


@pytest.mark.parametrize("name", ["=1+1", "@home", 'a, "b"; c', "猫", "tree", "007", "Total"])
@pytest.mark.parametrize("question", ["=SUM(A1)?", "Does it have notes?", 'Is it "a, b"; c?'])
def test_any_words_come_back_as_they_were_and_none_is_a_formula(shell, name, question):
    done = shell("new", "zoo.csv", typed=f"{BEGUN} / no / no / {name} / {question} / yes / no")
    assert done.status == 0, done.err
    assert not any(cell[0] in "=+-@" for row in rows_of("zoo.csv") for cell in row)
    first = consult(train(read_table("zoo.csv")), {"swim": "no"})
    assert first.question.prompt == question
    assert first.answer(first.question.name, "yes").conclusion == name


def test_answers_may_be_words_and_a_question_may_be_used_again(shell):
    typed = "fruit / lemon / no / lime / What colour is it? / green / yellow"
    typed += " / ? / no / cherry" + " / what colour is it / red / yellow"
    assert shell("new", "fruit.csv", typed=typed).status == 0
    colours = ("yellow", "green", "red")
    assert [found("fruit.csv", colour=each) for each in colours] == ["lemon", "lime", "cherry"]


def test_what_was_edited_in_a_spreadsheet_is_kept(shell):
    shell("new", "zoo.csv", typed=BEGUN)
    write("swim;animal;notes\r\nno;cat;très doux, =A1\r\n\r\nyes;fish;\r\n", "zoo.csv", "cp1252")
    profile = "# mine\n" + Path("zoo.toml").read_text()
    write(profile, "zoo.toml")
    assert shell("zoo.csv", typed="yes / teach whale / Is it huge? / yes / no").status == 0
    assert rows_of("zoo.csv", "cp1252", ";") == [
        ["swim", "huge", "animal", "notes"],
        ["no", "?", "cat", "très doux, =A1"],
        [],
        ["yes", "no", "fish", ""],
        ["yes", "yes", "whale", ""],
    ]
    assert Path("zoo.toml").read_text().startswith(profile)


def workbook():
    book = openpyxl.Workbook()
    for row in csv.reader(PETS.splitlines()):
        book.active.append(row)
    book.save("table.xlsx")
    return Path("table.xlsx")


@pytest.mark.parametrize(
    "make",
    [
        lambda: write(PETS),
        lambda: write(PETS + PETS.partition("\n")[2] * 40),
        lambda: write("legs,fur,animal\n4,*,cat\n2,no,hen\n*,*,other\n"),
        workbook,
    ],
    ids=["key", "records", "rules", "workbook"],
)
def test_teach_keeps_both_outcomes_of_any_table_and_leaves_the_table_alone(shell, make):
    table = make()
    before = table.read_bytes()
    typed = "legs = 4 / fur = yes / teach dog / Does it bark? / yes / no"
    typed += " / bark = no / teach lion / What size is it? / big / small"
    done = shell(table, typed=typed)
    assert done.status == 0, done.err
    assert table.read_bytes() == before
    save(train(read_table(table)), "tree.pkl")
    tree = load("tree.pkl")
    assert consult(tree, {"legs": 4, "fur": "yes"}).question.prompt == "Does it bark?"
    cases = [
        {"legs": "4", "fur": "yes", "bark": bark, "size": size}
        for bark, size in (("yes", "big"), ("no", "big"), ("no", "small"))
    ]
    assert [consult(tree, case).conclusion for case in cases] == ["dog", "lion", "cat"]
    for program in PROGRAMS:
        assert program(tree, cases) == ["dog", "lion", "cat"]
    assert not consult(tree, {"legs": 4, "fur": "yes", "bark": None}).decided


def test_a_taught_question_does_not_change_what_is_learned(shell):
    rows = [[a, b, c, "xy"[a + b > c]] for a in range(5) for b in range(5) for c in range(5)]
    before = train(read_table(write(as_csv([[*"abco"], *rows]))))
    shell("table.csv", typed="a = 1 / b = 1 / c = 1 / teach z / Is it odd? / yes / no")
    after = train(read_table("table.csv"))
    assert (after.method, after.arrays, len(after.lessons)) == (before.method, before.arrays, 2)


def test_a_number_is_taught_as_widely_as_it_was_concluded(shell):
    write("length,tree\n1-5 cm,box\n6-12 cm,beech\n13-30 cm,ash\n")
    shell("table.csv", typed="8 / teach elm / Is it rough? / yes / no")
    assert [found("table.csv", length=n, rough="yes") for n in (5, 11)] == ["box", "elm"]


@pytest.mark.parametrize("then", ["", " / => dog", " / again / 4"])
def test_a_script_with_no_question_stores_a_correction_and_says_what_it_replaces(shell, then):
    done = shell(write(PETS), typed=f"4 / teach dog{then}")
    assert (done.status, "dog now takes the place of cat" in done.err) == (0, True)
    assert found("table.csv", legs=4) == "dog"


def test_a_person_may_give_a_question_or_pass_it_by():
    write(PETS)
    with Terminal("table.csv", rows=70) as terminal:
        terminal.type("4", "I'll check it")
        terminal.type("yes", "Conclusion: cat")
        terminal.type("teach dog", "What question tells dog from cat?")
        terminal.type("back", "Nothing was taught.")
        terminal.type("teach dog", "Nothing was taught. you teach dog expert What question")
        terminal.type("", "Which of these answers make it dog?")
        terminal.type("", "Conclusion: dog (as taught)")


@pytest.mark.parametrize(
    ("said", "name"),
    [
        ("no / I was thinking of a shark", "shark"),
        ("no / Shark.", "Shark"),
        ("no, a shark", "shark"),
        ("nope it's a great white", "great white"),
        ("no, shark", "shark"),
        ("no, sorry / shark", "shark"),
    ],
)
def test_a_name_is_taken_out_of_its_sentence(shell, said, name):
    shell("new", "zoo.csv", typed=f"{BEGUN} / yes / {said} / Does it bite? / yes / no")
    assert found("zoo.csv", swim="yes", bite="yes") == name


@pytest.mark.parametrize("reply", ["?", "sort of"])
def test_a_guess_stays_open_until_it_gets_yes_or_no(shell, reply):
    assert "Type yes or no" in shell("new", "zoo.csv", typed=f"{BEGUN} / yes / {reply}").err


def test_a_count_that_is_taught_in_words_is_found_in_figures(shell):
    typed = "animal / cat / no / snake / How many legs does it have? / none / four"
    shell("new", "zoo.csv", typed=typed)
    assert [found("zoo.csv", legs=each) for each in ("4", "four", "none", "0")] == [
        *["cat"] * 2,
        *["snake"] * 2,
    ]
