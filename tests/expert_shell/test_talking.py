"""People's own words in the shell: what is echoed, asked back, or an error."""

from pathlib import Path

import pytest
from samples import as_csv, write
from terminal import Terminal

LEVELS = "level,o\n" + "high,h\nlow,l\nmedium,m\n" * 2


def test_what_was_understood_is_echoed(shell):
    done = shell("lenses", typed="not reduced / yeah / I'm short sighted")
    assert (done.status, done.err) == (0, "")
    for echo in ("(normal)", "(yes)", "(short-sighted)", "Conclusion: hard"):
        assert echo in done.out


@pytest.mark.parametrize("start", [["lenses"], []])
def test_what_an_opening_description_holds_is_not_asked(shell, start):
    typed = "I'm young and my tears are normal / nope"
    done = shell(*start, typed=typed if start else f"train lenses / {typed}")
    assert "(age is young and tearRate is normal)" in done.out
    assert (done.status, "age group" in done.out, "Conclusion: soft" in done.out) == (
        0,
        False,
        True,
    )


def test_back_takes_a_description_back_whole(shell):
    typed = "I'm young and my tears are normal / back / normal / no"
    assert "age group" in shell("lenses", typed=typed).out


def test_an_answer_file_takes_the_same_words(shell):
    write("tearRate = not reduced\nI don't have astigmatism\nage = I'm young\n=> soft\n", "a.txt")
    assert shell("consult", "lenses", "--answers", "a.txt").status == 0


@pytest.mark.parametrize("text", ["redcued", "not really normal", "tearRate = nromal"])
def test_a_script_cannot_confirm_a_doubt(shell, text):
    done = shell("lenses", typed=f"{text} / yes")
    assert (done.status, "Did you mean" in done.err, "Conclusion" in done.out) == (2, True, False)


def test_a_person_is_asked_back():
    with Terminal("lenses", rows=90) as terminal:
        terminal.type("what does reduced mean?", "feel dry or gritty")
        terminal.type("why do you ask?", "Nothing is known yet")
        terminal.type("redcued", "Did you mean 'reduced'?")
        terminal.type("nope", "you nope expert Is your tear production")
        terminal.type("nromal", "Did you mean 'normal'?")
        terminal.type("", "(tearRate is normal) expert Do you have astigmatism?")
        terminal.type("age = yuong", "Did you mean 'young'?")
        terminal.type("yes", "(age is young) expert Do you have astigmatism?")
        terminal.type("I used to wear glasses", "If you don't know, answer ?.")
        terminal.type("no idea, yes", "Did you mean that you don't know?")
        terminal.type("no I don't", "Conclusion: soft")


JOBS = "job,decision\nUnemployed,refuse\nSelf-employed,review\n*,accept\n"
UNNAMED = ["job = Retired", "change job = Retired", "whatif job = Retired"]


@pytest.mark.parametrize("line", UNNAMED)
def test_a_script_that_names_the_attribute_may_give_an_unnamed_value(shell, line):
    done = shell(write(JOBS), typed=f"Unemployed / {line}")
    assert (done.status, done.err) == (
        0,
        "No row names 'Retired', so job is taken as anything else.\n",
    )
    assert ": accept (row 4)" in done.out


def test_a_script_may_not_give_an_unnamed_value_bare(shell):
    done = shell(write(JOBS), typed="Retired")
    assert (done.status, "Conclusion" in done.out) == (2, False)


@pytest.mark.parametrize(
    "lines", [["job = Retired"], *(["consult", line] for line in ["Retired", *UNNAMED])]
)
def test_a_person_is_always_asked_about_an_unnamed_value(lines):
    with Terminal() as terminal:
        for line in (f"train {write(JOBS)}", *lines):
            terminal.type(line, "")
        terminal.sees("Did you mean 'anything else'")
        assert "accept" not in terminal.words
        terminal.type("yes", ": accept (row 4)")


def test_another_unit_is_converted_and_echoed():
    with Terminal("penguins") as terminal:
        terminal.type("220 cm", "2200 mm is unusual")
        terminal.type("about 19 cm", "(190 mm)")


def test_nope_means_what_no_does_where_it_is_none_of_the_values(shell):
    assert "(anything else)" in shell("pump", typed="no / running / nope").out


def test_a_sentence_that_begins_with_a_command(shell):
    write("by,o\n" + "train,t\nnew york,n\nback pain,b\n" * 2)
    typed = ("train I think", "new", "new y", "back pain I guess")
    done = shell("consult", "table.csv", "--json", typed=" / --- / ".join(typed))
    assert [each["conclusion"] for each in done.json] == ["t", "n", "n", "b"]


def test_a_menu_in_another_order_has_no_numbers_and_stored_ones_keep_their_meaning(shell):
    assert "\n        low   medium   high\n" in shell(write(LEVELS), typed="low").out
    write("1\n=> h\n---\n2\n=> l\n---\n3\n=> m\n", "a.txt")
    assert shell("consult", "table.csv", "--answers", "a.txt").status == 0


def test_a_long_menu_narrows_as_one_types():
    towns = [f"{side} {end}" for side in ("North", "South") for end in "abcdefghijklmnopqrst"]
    write(as_csv([["town", "o"], *([town, f"o {town}"] for town in [*towns, "Old Quay"])]))
    with Terminal("table.csv") as terminal:
        terminal.prompts()
        terminal.child.send("so")
        terminal.sees("South t")  # which is beyond the printed menu
        terminal.child.send("uth s")
        terminal.wait(lambda: "South t" not in terminal.words, "narrower menu")
        terminal.child.send("\x15qua")
        terminal.sees("Old Quay")


def test_a_picture_in_the_profiles_words(shell):
    shell("plot", "lenses", "-o", "plain.svg")
    shell("plot", "lenses", "-o", "worded.svg", "--wording")
    plain, worded = (Path(f"{name}.svg").read_text() for name in ("plain", "worded"))
    for words in ("short-sighted", "astigmatism?"):
        assert (words in plain, words in worded) == (False, True)


SYMPTOMS = "Temperature (°C),shortOfBreath,rash,o\n" + "37,yes,no,a\n37,no,no,b\n39,no,yes,c\n" * 2


def test_a_menu_of_no_and_yes_has_one_order_and_stored_numbers_keep_their_meaning(shell):
    table = write("fever,o\n" + "yes,ill\nno,well\n" * 2)
    assert "Conclusion: ill" in shell(table, typed="1").out
    with Terminal(str(table), rows=60) as terminal:
        terminal.type("1", "have no numbers")
        terminal.type("ok", "The choices are no and yes")
        terminal.type("yse", "Did you mean 'yes'?")
        terminal.type("ok", "Conclusion: ill")


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("change temperature", "expert  Temperature (°C)?"),
        ("change temp to 39", "(Temperature (°C) is 39)"),
        ("change short of breath = no", "(shortOfBreath is no)"),
        ("whatif breath no", "It would be: b"),
        ("whatif rash is yes", "(rash is yes)"),
    ],
)
def test_a_command_takes_a_name_as_a_person_would_say_it(shell, line, shown):
    typed = f"Temperature (°C) = 37 / shortOfBreath = yes / rash = no / {line}"
    assert shown in shell(write(SYMPTOMS), typed=typed).out.partition(f"you  {line}")[2]


def test_a_part_that_is_not_understood_is_named(shell):
    done = shell("lenses", typed="I'm young and my tears are normal and I like football / no")
    assert "I did not understand 'i like football'." in done.out + done.err


def test_a_refusal_has_the_name_in_words(shell):
    assert "is not a value of tear rate." in shell("lenses", typed="purple").err


def test_a_tie_that_was_overruled_is_not_called_a_leaning(shell):
    table = write("sun,o\n" + "shade,ivy\nshade,vinca\nfull,rose\n" * 2)
    done = shell(table, typed="shade / teach vinca / again / shade")
    assert "The table alone is undecided." in done.out
