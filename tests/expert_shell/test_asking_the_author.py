"""A table that can be read in two ways is asked about at a terminal, and nowhere else."""

from pathlib import Path

import pytest
from samples import TRIAGE, write
from terminal import Terminal

ANIMALS = "animal,legs,flies,colour\ncamel,4,no,yellow\nfrog,4,no,green\nflamingo,2,yes,pink\n"
ANIMALS += "shark,0,no,grey\nparrot,2,yes,green\n"
GRID = "weight,zone 1,zone 2,zone 3\nsmall,post,post,air\nmedium,post,van,air\nlarge,van,van,ship\n"
OVERRULED = "pain,age,action\nyes,*,call\nyes,< 30,rest\n*,*,GP\n"
ENTER = "press Enter for 1:"


def reply(terminal, question, line):
    terminal.sees(question)
    terminal.child.send(f"{line}\r")


@pytest.mark.parametrize(
    ("table", "answers", "conclusion"),
    [(ANIMALS, ["pink", "2"], "flamingo"), (GRID, ["medium", "zone 2"], "van")],
)
def test_enter_takes_the_likelier_reading_and_it_is_asked_once(table, answers, conclusion):
    write(table)
    write("# Mine, with care.\n\n[page]\nback = 'Undo'  # shorter\n", "table.toml")
    for is_first_start in (True, False):
        with Terminal("table.csv") as terminal:
            if is_first_start:
                reply(terminal, ENTER, "")
                reply(terminal, "Save that in table.toml", "")
            for answer in answers[:-1]:
                terminal.type(answer, "expert")
            terminal.type(answers[-1], f"Conclusion: {conclusion}")
    profile = Path("table.toml").read_text()
    assert profile.startswith("# Mine, with care.\n") and profile.endswith("# shorter\n")


def test_another_reading_can_be_chosen_and_need_not_be_saved():
    write(ANIMALS)
    with Terminal("table.csv") as terminal:
        reply(terminal, ENTER, "7")
        reply(terminal, "Type a number from 1 to 2", "2")
        reply(terminal, "Save that", "n")
        terminal.sees("I work out 'colour'")
    assert not Path("table.toml").exists()


@pytest.mark.parametrize(("line", "policy"), [("", "first"), ("exception", "specific")])
def test_a_row_in_doubt_is_asked_about(line, policy):
    write(OVERRULED)
    with Terminal("table.csv") as terminal:
        reply(terminal, ENTER, line)
        reply(terminal, "Save that", "y")
        terminal.prompts()
    assert Path("table.toml").read_text() == f'policy = "{policy}"\n'


def test_a_doubt_that_a_script_is_refused_for_is_asked_too():
    write("grade;o\n1,2;low\n3,4;mid\n*;high\n")
    with Terminal("table.csv") as terminal:
        reply(terminal, ENTER, "list")
        reply(terminal, "Save that", "n")
        terminal.type("2", "Conclusion: low")


def test_a_clear_table_gets_no_question():
    write(TRIAGE)
    with Terminal("table.csv") as terminal:
        terminal.type("yes", "Conclusion: emergency")


def test_a_script_gets_a_note_unless_the_profile_settles_it(shell):
    write(ANIMALS)
    assert "To conclude animal, give --target animal" in shell("stats", "table.csv").err
    write('target = "animal"', "table.toml")
    assert shell("stats", "table.csv").err == ""


def test_routine_notes_are_said_in_full_only_by_columns_and_train(shell):
    write("A title\n" + "id,sky,go\n" + "".join(f"{n},{'Aab'[n % 3]}x,{n % 2}\n" for n in range(9)))
    assert len(shell("rules", "table.csv").err.splitlines()) == 1
    assert len(shell("columns", "table.csv").err.splitlines()) == 3


def test_only_train_lists_the_table_options(shell):
    assert "--wildcard" in shell("help", "train").out
    assert "--wildcard" not in shell("help", "plot").out
