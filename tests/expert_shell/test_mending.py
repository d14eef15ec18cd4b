"""Mistakes in what was taught are mended in the chat, and no edit of the files is lost."""

import re
from pathlib import Path

import pytest
from samples import write
from taught import BEGUN, PETS, found, rows_of, turn
from terminal import CTRL_D, Terminal

from expert_shell.conversation import lessons
from knowledge import files, read_table, train

DOG = "no / no / dgo / Does it brak? / yes / no"
CORRECTED = "legs = 4 / fur = yes / teach dgo / Does it brak? / yes / no"


def folder():
    return {each.name: each.read_bytes() for each in Path().iterdir() if each.is_file()}


def converse(terminal, lines):
    return [turn(terminal, line) for line in lines.split(" / ")][-1]


SWIM, LEGS, COLOUR, BIG = "Does it swim?", "How many legs?", "What colour is it?", "Is it big?"
TRUTH = {
    name: dict(zip((SWIM, LEGS, COLOUR, BIG), answers.split(), strict=True))
    for name, answers in {
        "cat": "no 4 black no",
        "fish": "yes 0 grey no",
        "hen": "no 2 brown no",
        "fox": "no 4 red no",
        "spider": "no 8 black no",
        "sheep": "no 4 white no",
        "whale": "yes 0 grey yes",
        "duck": "yes 2 brown no",
        "crow": "no 2 black no",
        "bear": "no 4 black yes",
        "frog": "yes 4 green no",
        "ant": "no 6 black no",
    }.items()
}


def play(terminal, said, animal, name=None):
    """Answer truly until the animal is guessed or taught. Return all that the expert said."""
    heard = [*said]
    while True:
        last, truth = heard[-1], TRUTH[animal]
        if last in truth:
            line = truth[last]
        elif last in ("Is that right?", "Is it one of these?"):
            line = "yes" if heard[-2].startswith(f"Conclusion: {animal} ") else "no"
        elif last == "What is it?":
            line = name or animal
        elif pair := re.fullmatch(r"What question tells (\w+) from (\w+)\?", last):
            own, rival = (TRUTH.get(each, truth) for each in pair.groups())
            line = next(question for question in own if own[question] != rival[question])
        elif asked := re.fullmatch(r"For (\w+): (.+)", last):
            line = TRUTH.get(asked[1], truth)[asked[2]]
        else:
            assert last.endswith("Add it?") or last.startswith("Change that"), last
            line = "yes"
        heard += (said := turn(terminal, line))
        if said[0].startswith("Now I know") or (last == "Is that right?" and line == "yes"):
            return heard


def test_twelve_things_are_taught_with_mistakes_and_found_after_a_restart(shell):
    with Terminal("new", "zoo.csv", rows=900) as terminal:
        said = converse(terminal, f"animal / cat / no / fish / {SWIM} / no / yes")  # swapped
        said = play(terminal, said[-1:], "fish")
        assert {"Change that to yes?", "Change that to no?"} <= {*said}
        play(terminal, said[-1:], "hen", name="hne")
        said = turn(terminal, "rename hne hen")
        for animal in [*TRUTH][3:]:
            said += play(terminal, said[-1:], animal)
        assert "'white' is not one of the choices. Add it?" in said
        terminal.child.send(CTRL_D)
        assert terminal.exit_status() == 0
    with Terminal(rows=900) as terminal:
        said = turn(terminal, "consult zoo.csv")
        for animal in TRUTH:
            said = play(terminal, said[-1:], animal)
            assert said[-3].startswith(f"Conclusion: {animal} ")
    assert train(read_table("zoo.csv")).attribute("legs").is_number
    assert shell("check", "zoo.csv").out == "zoo.csv: a key, 12 rows.\nNo rows clash.\n"


@pytest.mark.parametrize(("begun", "lesson"), [(BEGUN, DOG), ("", CORRECTED)])
@pytest.mark.parametrize("kept", range(4))
def test_undo_takes_back_each_change_in_turn(shell, monkeypatch, begun, lesson, kept):
    changes = [lesson, "rename dgo dog", 'rename "Does it brak?" "Does it bark?"', "forget dog"]
    results = []
    for name, lines in (("kept", changes[:kept]), ("undone", changes + ["undo"] * (4 - kept))):
        Path(name).mkdir()
        with monkeypatch.context() as patch:
            patch.chdir(name)
            shell("new", "table.csv", typed=begun) if begun else write(PETS)
            done = shell("table.csv", typed=" / ".join(lines))
            assert done.status == 0, done.err
            results.append(folder())
    assert results[0] == results[1]


def test_undo_of_the_first_lesson_begins_again(shell):
    done = shell("new", "zoo.csv", typed=f"{BEGUN} / undo / {BEGUN.replace('fish', 'eel')}")
    assert (done.status, rows_of("zoo.csv")[1:]) == (0, [["no", "cat"], ["yes", "eel"]])


@pytest.mark.parametrize("name", ["zoo.csv", "zoo.toml"])
def test_undo_refuses_to_lose_an_edit(shell, name):
    shell("new", "zoo.csv", typed=BEGUN)
    with Terminal("zoo.csv") as terminal:
        converse(terminal, DOG)
        Path(name).write_bytes(Path(name).read_bytes() + b"\n")
        before = folder()
        terminal.type("undo", f"{name} was edited meanwhile")
    assert folder() == before


def test_rename_takes_an_outcome_a_question_and_a_value_with_their_wording(shell):
    shell("new", "f.csv", typed="fruit / orange / no / lmie / What colur is it? / green / orange")
    write(Path("f.toml").read_text() + '[outcomes.lmie]\nadvice = "Squeeze it."\n', "f.toml")
    assert "--in" in shell("f.csv", typed="rename orange amber").err
    typed = 'rename lmie "key lime" / rename colur colour / rename orange amber --in colour'
    assert shell("f.csv", typed=typed).status == 0
    assert rows_of("f.csv") == [["colour", "fruit"], ["amber", "orange"], ["green", "key lime"]]
    tree = train(read_table("f.csv"))
    assert tree.attributes[0].prompt == "What colour is it?"
    assert tree.outcome("key lime").advice == "Squeeze it."


@pytest.mark.parametrize("question", ["Does it have notes?", "=SUM(A1)?", "Does it have swim?"])
def test_a_question_can_be_renamed_to_any_words(shell, question):
    shell("new", "zoo.csv", typed=f"{BEGUN} / {DOG}")
    done = shell("zoo.csv", typed=f'rename brak "{question}"')
    assert [each.prompt for each in read_table("zoo.csv").attributes] == [SWIM, question], done.err


def test_a_table_goes_on_growing_after_forget(shell):
    shell("new", "zoo.csv", typed=f"{BEGUN} / {DOG} / yes / no / eel / Is it long? / yes / no")
    write(Path("zoo.toml").read_text() + '[outcomes.cat]\nadvice = "Feed it."\n', "zoo.toml")
    done = shell("zoo.csv", typed="forget cat / forget dgo")
    assert done.status == 0, done.err
    assert [each.name for each in read_table("zoo.csv").outcomes] == ["fish", "eel"]
    assert "needs two outcomes" in shell("zoo.csv", typed="forget eel").err
    done = shell("zoo.csv", typed="no / no / seal / Does it brak? / yes / no")
    assert found("zoo.csv", swim="yes", long="no", brak="yes") == "seal", done.err


def test_corrections_are_mended_and_the_table_is_left_alone(shell):
    done = shell(write(PETS), typed=f"{CORRECTED} / rename dgo dog / rename brak bark")
    assert "table.csv itself is as it was" in done.out
    assert found("table.csv", legs=4, fur="yes", bark="yes") == "dog"
    for line in ("rename hen duck", "rename legs feet", "forget hen"):
        assert shell("table.csv", typed=line).status == 2
    assert shell("table.csv", typed="forget dog").status == 0
    assert (read_table("table.csv").lessons, Path("table.csv").read_text()) == ((), PETS)


def test_forget_keeps_an_earlier_lesson_with_the_same_question(shell):
    typed = "legs = 4 / fur = yes / teach lion / What size is it? / big / small"
    shell(write(PETS), typed=typed)
    write(Path("table.taught.csv").read_text() + "4,yes,huge,bear\n", "table.taught.csv")
    assert shell("table.csv", typed="forget bear").status == 0
    assert found("table.csv", legs=4, fur="yes", size="big") == "lion"


@pytest.mark.parametrize("back", ["back", "undo"])
def test_back_goes_back_one_step(shell, back):
    typed = f"animal / cat / no / fsih / {back} / fish / Does it swim? / no / {back} / yes / no"
    assert shell("new", "zoo.csv", typed=typed).status == 0
    assert rows_of("zoo.csv")[1:] == [["no", "cat"], ["yes", "fish"]]


@pytest.mark.parametrize(("unit", "cell"), [("", "8"), (" years", "8 years")])
def test_a_question_taught_with_numbers_takes_any_number(shell, unit, cell):
    typed = f"pet / cat / no / hen / What age is it? / 2{unit} / 4{unit} / 8 / no / dog"
    done = shell("new", "zoo.csv", typed=typed)
    assert rows_of("zoo.csv")[-1] == [cell, "dog"], done.err
    assert [found("zoo.csv", age=each) for each in (4, 8, 9)] == ["cat", "dog", None]


def test_a_correction_taught_with_numbers_takes_any_number(shell):
    shell(write(PETS), typed="legs = 4 / fur = yes / teach camel / How many humps? / 2 / 0")
    assert train(read_table("table.csv")).attribute("humps").is_number
    humps = [found("table.csv", legs=4, fur="yes", humps=each) for each in (0, 2.0, 3)]
    assert humps == ["cat", "camel", "cat"]


@pytest.mark.parametrize("is_mid_lesson", [False, True])
def test_a_lesson_keeps_a_cell_that_was_edited_meanwhile(shell, is_mid_lesson):
    shell("new", "zoo.csv", typed=f"{BEGUN} / {DOG}")
    edited = Path("zoo.csv").read_text().replace("yes,?,fish", "yes,yes,fish")
    with Terminal("zoo.csv") as terminal:
        converse(terminal, "yes / no / seal" if is_mid_lesson else "yes / no")
        write(edited, "zoo.csv")
        converse(terminal, ("" if is_mid_lesson else "seal / ") + "Does it brak? / yes")
        terminal.type("no", "edited meanwhile" if is_mid_lesson else "Change that to no?")
    assert Path("zoo.csv").read_text() == edited


@pytest.mark.parametrize("writes", [1, 2])
def test_new_goes_on_after_a_kill_between_its_files(shell, monkeypatch, writes):
    states, write_bytes = [], files.write_bytes

    def watched(path, data):
        write_bytes(path, data)
        states.append({name: each for name, each in folder().items() if name[0] != "."})

    monkeypatch.setattr(files, "write_bytes", watched)
    shell("new", "zoo.csv", typed=BEGUN)
    for name in folder():
        Path(name).unlink()
    for name, data in states[writes - 1].items():
        Path(name).write_bytes(data)
    lines = DOG if Path("zoo.csv").exists() else f"{BEGUN} / {DOG}"
    assert shell("new", "zoo.csv", typed=lines).status == 0
    assert found("zoo.csv", swim="no", brak="yes") == "dgo"


def test_a_correction_that_is_stopped_is_not_stored(shell, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(lessons, "_what_it_moves", interrupted)
    done = shell(write(PETS), typed="4 / teach dog")
    assert ("Stopped" in done.err, [*folder()]) == (True, ["table.csv"])
