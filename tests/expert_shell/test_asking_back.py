"""What may be misread is asked back, and a refused answer opens the choices."""

import re

import pytest
from samples import tree_of, write
from terminal import ENTER, Terminal

from knowledge import InputError, consult

UP, DOWN = "\x1b[A", "\x1b[B"
POWER = "powers on,o\n" + "no,repair\nyes,keep\n" * 2


def pick(terminal, keys, text):
    terminal.wait(lambda: "Arrow keys" in terminal.lines[-1], "open choices")
    terminal.child.send(keys)
    terminal.prompts(text)
    terminal.child.send(ENTER)


@pytest.mark.parametrize("table", [POWER, "level,o\n" + "low,repair\nhigh,keep\nmedium,m\n" * 2])
def test_a_number_means_nothing_at_a_menu_without_numbers_but_still_does_in_a_file(shell, table):
    write(table)
    write("1\n=> repair\n", "a.txt")
    assert shell("consult", "table.csv", "--answers", "a.txt").status == 0
    with Terminal("table.csv") as terminal:
        terminal.type("1", "have no numbers")
        assert "Conclusion" not in terminal.words


def test_a_remark_that_may_undo_a_yes_or_no_is_asked_back():
    write(POWER)
    with Terminal("table.csv", rows=90) as terminal:
        terminal.type("yes it's dead", "I did not understand 'it is dead'")
        terminal.type("no it's working", "I did not understand 'it is working'")
        terminal.type("powers on = yup it's broken", "I did not understand 'it is broken'")
        assert "Conclusion" not in terminal.words
        terminal.type("yes, it does", "Conclusion: keep")


def test_enter_alone_never_leads_to_anything_else():
    with Terminal("pump", rows=70) as terminal:
        terminal.type("no", "What does the motor do")
        terminal.type("no", "Did you mean 'anything else'")
        terminal.type("", "")
        pick(terminal, DOWN, "silent")
        terminal.sees("Conclusion: Check the fuse")


@pytest.mark.parametrize("columns", [80, 40])
def test_a_refused_answer_opens_the_choices(columns):
    with Terminal("lenses", columns=columns, rows=90) as terminal:
        terminal.type("watery-ish stuff", "reduced normal I don't know")
        terminal.type("", "")
        pick(terminal, DOWN * 2, "normal")
        terminal.sees("astigmatism?")
        terminal.type("purple", "no yes I don't know")
        pick(terminal, UP, "?")
        terminal.sees("you ? expert Which age group")


def test_at_the_choices_typing_works_and_enter_repeats_nothing():
    with Terminal("lenses", rows=90) as terminal:
        terminal.type("reduced", "Conclusion")
        terminal.type("again", "Enter: reduced")
        terminal.type("redcued", "Did you mean")
        terminal.type("purple", "I don't know")
        terminal.type("", "")
        terminal.type("normal", "astigmatism?")
        assert terminal.words.count("Conclusion") == 1


@pytest.mark.parametrize("text", ["0.2 m", "0.2m", "about 0.2 m", "it is 20 cm"])
def test_metres_are_not_millimetres(text):
    tree = tree_of("length,o\n< 100 mm,short\n>= 100 mm,long\n", kind="rules")
    assert consult(tree, {"length": text}).answers["length"] == 200


@pytest.mark.parametrize(
    ("name", "text", "offer"),
    [
        ("temp", "101 F", None),
        ("temp", "98.6F", None),
        ("temp", "about 300 K", None),
        ("depth", "3 fathoms", None),
        ("body_mass_g", "4 kg", 4000),
    ],
)
def test_a_number_is_never_offered_with_its_unit_dropped(name, text, offer):
    tree = tree_of(f"{name},o\n< 38,p\n>= 38,q\n", kind="rules")
    with pytest.raises(InputError) as refusal:
        consult(tree, {name: text})
    assert getattr(refusal.value, "facts", {}).get(name) == offer


def test_the_hint_has_the_headings_unit(shell):
    table = write("Length (mm),o\n< 38,p\n>= 38,q\n")
    assert "A number in mm." in shell(table, typed="5").out


@pytest.mark.parametrize("source", ["penguins", "soybean", "repairs", "table.csv"])
def test_the_opening_and_why_have_no_options_or_jargon(source):
    write("id,sky,go\n" + "".join(f"{n},{'ab'[n % 2]},{'xyx'[n % 3]}\n" for n in range(1, 61)))
    with Terminal(source, columns=40, rows=150) as terminal:
        for line in ("why", "?", "why"):
            terminal.type(line, "")
        terminal.prompts()
        jargon = r"--\w|id3|brief|held-out|entropy|[Mm]ethod|attribute|depth \d|grown|branch"
        assert not re.findall(jargon, terminal.words)


def test_on_a_narrow_screen_why_puts_each_answer_above_where_it_leads():
    with Terminal("pump", columns=40) as terminal:
        terminal.type("no", "motor")
        terminal.type("why", "Leave it running")
        at = terminal.lines.index("        humming")
        assert terminal.lines[at + 1] == "          leads to Free the impeller"


def test_help_and_why_explain_a_question_to_the_author():
    write("pain,age,action\nyes,*,call\nyes,< 30,rest\n*,*,GP\n")
    with Terminal("table.csv", rows=90) as terminal:
        for times, line in enumerate(("help", "why", "2"), 1):
            terminal.wait(lambda n=times: terminal.words.count("Which should win?") == n, "it")
            terminal.child.send(line + ENTER)
        terminal.sees("Save that")
        assert terminal.words.count("more than one way") == 2
        terminal.child.send("why" + ENTER)
        terminal.sees("just this once. Save that")


def test_enter_alone_never_confirms_a_guess_that_drops_words():
    with Terminal("lenses", rows=70) as terminal:
        terminal.type("normal but getting worse", "Type yes if so")
        terminal.type("", "")
        terminal.type("reduced", "Conclusion: no lenses")
