"""Units, ranges and far-out numbers, on the page and wherever else an answer is given."""

import re

import pytest
from pages import Person
from programs import by_clips, by_duckdb, by_python, by_sqlite
from samples import tree_of, write
from terminal import Terminal

from knowledge import InputError, consult, load, save
from knowledge.answering.answers import is_far_out

RULES = "age (years),temp (°C),o\n< 2,>= 38.5,doctor\n*,*,home\n"
RANGES = '[attributes."age (years)"]\nrange = [0, 120]\n'
AGE = "age (years)"
ARABIC = "الحرارة,النتيجة,الجرعة\n>= 38.5 °C,طبيب,كبيرة\n< 38.5 °C,منزل,صغيرة\n"


def rules(profile=""):
    write(f'ask_first = ["{AGE}"]\n{profile}', "table.toml")
    return tree_of(RULES)


def test_the_page_converts_a_unit_and_shows_that(browser):
    person = Person(browser, rules())
    person.types("6 months")
    person.types("102.2 F")
    assert person.sees["given"] == ["6 months = 0.5 years", "102.2 F = 39 °C"]
    assert person.sees["heading"] == "Conclusion: doctor"
    person.presses("Change")
    assert browser.run("return document.querySelector('form input').value") == "6 months"


@pytest.mark.parametrize(
    ("typed", "shown"), [("6 weeks", "1.38"), ("91.3 days", "3"), ("1 day", "0.0329")]
)
def test_a_conversion_is_rounded_only_for_show(browser, typed, shown):
    person = Person(browser, tree_of("age,o\n< 3 months,doctor\n>= 3 months,home\n"))
    person.types(typed)
    assert person.sees["given"] == [f"{typed} ≈ {shown} months"]
    assert person.sees["heading"] == "Conclusion: doctor"
    person.presses("Change")
    assert browser.run("return document.querySelector('form input').value") == typed


@pytest.mark.parametrize(
    ("cell", "usual", "far"),
    [
        ("< 2", [0, 70, 200], [-5, 201]),
        (">= 38", [3, 41], [385, -1]),
        ("0-5000", [25000], [25001, -1]),
        ("<= 0", [-40, 40], [-400]),
        ("> -100", [-500, 500], [-501]),
    ],
)
def test_what_is_far_out_for_rules(cell, usual, far):
    tree = tree_of(f"n,o\n{cell},a\n*,b\n", kind="rules")
    assert [n for n in usual + far if is_far_out(tree, tree.attributes[0], float(n))] == far


def test_the_page_queries_what_is_far_from_the_rules(browser):
    person = Person(browser, rules())
    person.types("1")
    person.types("385")
    assert "385 °C is unusual" in browser.text
    person.presses("Yes, it is right")
    assert person.sees["heading"] == "Conclusion: doctor"


def test_a_person_confirms_a_far_out_number_and_a_file_need_not(shell):
    rules()
    with Terminal("table.csv") as terminal:
        terminal.type("1", "(°C)?")
        terminal.type("385", "is unusual for temp (°C). Is that right?")
        terminal.type("yes", "Conclusion: doctor")
    assert "Conclusion: doctor" in shell("table.csv", typed="1 / 385").out
    write("1\n385\n", "stored.txt")
    stored = shell("consult", "table.csv", "--json", "--answers", "stored.txt")
    assert (stored.status, stored.json[0]["conclusion"]) == (0, "doctor")


def test_nothing_inside_a_range_is_far_out():
    tree = rules(RANGES.replace("0, 120", "-1, 5000"))
    assert not any(is_far_out(tree, tree.attribute(AGE), n) for n in (-1.0, 5000.0))


@pytest.mark.parametrize("text", ["-5", "121", "about 130", "1500 months", "1 or 130", "> 130"])
def test_a_range_refuses_in_python_and_in_the_shell(shell, text):
    save(rules(RANGES), "saved.tree")
    with pytest.raises(InputError, match="must be 0 to 120"):
        consult(load("saved.tree")).answer(AGE, text)
    for line in (text, f"{AGE} = {text}"):
        refused = shell("table.csv", typed=line)
        assert "must be 0 to 120" in refused.out + refused.err


def test_a_range_refuses_on_the_page(browser):
    person = Person(browser, rules(RANGES))
    person.types("-5")
    assert "-5 years cannot be right. The answer must be 0 to 120" in browser.text
    assert not person.finds("Yes, it is right")
    person.types("120")
    assert person.sees["heading"] == "Conclusion: home"


@pytest.mark.parametrize("program", [by_python, by_sqlite, by_duckdb, by_clips])
def test_a_number_outside_the_range_is_not_clean(program):
    cases = [{AGE: age, "temp (°C)": 39.0} for age in (-5.0, 0.0, 120.0, 120.5)]
    assert program(rules(RANGES), cases) == [None, "doctor", "home", None]


def test_classify_takes_a_number_outside_the_range_as_unknown(shell):
    rules(RANGES)
    write(f"{AGE},temp (°C)\n-5,39\n0,39\n120,39\n121,39\n", "new.csv")
    refused = shell("classify", "table.csv", "new.csv", "-o", "refused.csv")
    assert "2 numbers outside the range" in refused.out + refused.err
    write(f"{AGE},temp (°C)\n?,39\n0,39\n120,39\n?,39\n", "new.csv")
    shell("classify", "table.csv", "new.csv", "-o", "unknown.csv")
    with open("refused.csv") as first, open("unknown.csv") as second:
        assert [row.split(",")[1:] for row in first] == [row.split(",")[1:] for row in second]


@pytest.mark.parametrize(("ends", "gap"), [("1, 64", None), ("1, 70", "70"), ("-9, 64", "-9")])
def test_gaps_are_sought_inside_the_range(shell, ends, gap):
    write(f"[attributes.n]\nrange = [{ends}]", "table.toml")
    write("n,o\n1-17,a\n18-64,b\n")
    checked = shell("check", "table.csv", "--kind", "rules")
    assert (checked.status == 0) if gap is None else (gap in checked.out)


@pytest.mark.parametrize("ends", ["[5, 1]", "[1]", '["a", 2]', "[nan, 1]", "3"])
def test_a_bad_range_is_refused(ends):
    with pytest.raises(InputError, match="range must be"):
        rules(RANGES.replace("[0, 120]", ends))


def test_a_choice_has_no_range():
    write("[attributes.a]\nrange = [0, 1]", "table.toml")
    with pytest.raises(InputError, match="a is not a number"):
        tree_of("a,o\nx,p\n*,q\n", header=True)


def test_a_german_page_reads_and_writes_a_decimal_comma(browser):
    person = Person(browser, rules('language = "de"'))
    person.types("1.500")
    assert person.finds("1500 years")
    person.presses("1,5 years", "I don't know")
    assert "38,5" in browser.text


class TestArabic:
    @pytest.fixture
    def tree(self):
        write('language = "ar-EG"\n[page]\nat_least = "{number} أو أكثر"', "table.toml")
        return tree_of(ARABIC, kind="rules", target=["النتيجة", "الجرعة"])

    def test_numbers_are_read_and_written(self, browser, tree):
        assert consult(tree).answer("الحرارة", "٣٨٫٥").conclusion == "طبيب"
        person = Person(browser, tree)
        person.presses("I don't know")
        # Firefox leaves the marks of direction out of the text that it says is visible.
        assert "٣٨٫٥ °C أو أكثر" in re.sub("[\u2068\u2069]", "", browser.text)
        marked = browser.run("return document.querySelector('main').textContent")
        assert "\u2068٣٨٫٥ °C\u2069 أو أكثر" in marked
        person.presses("Change")
        person.types("٣٨٫٥")
        assert person.sees["heading"] == "Conclusion: طبيب"

    @pytest.mark.parametrize(("typed", "outcome"), [("٣٨،٥", "طبيب"), ("٣٨،٤", "منزل")])
    def test_the_arabic_comma_is_a_comma(self, browser, tree, typed, outcome):
        assert consult(tree).answer("الحرارة", typed).conclusion == outcome
        person = Person(browser, tree)
        person.types(typed)
        assert person.sees["heading"] == f"Conclusion: {outcome}"

    def test_a_refusal_names_the_questions_unit(self, browser):
        person = Person(browser, tree_of("age,o\n< 3 شهر,doctor\n>= 3 شهر,home\n", kind="rules"))
        person.types("٦ أسابيع")
        assert "Type one number. It must be in شهر." in browser.text
        assert person.sees["given"] == []

    def test_a_condition_begins_on_the_right_though_its_unit_is_latin(self, browser, tree):
        Person(browser, tree).presses("I don't know")
        unit, word = browser.run(
            """const text = [...document.querySelectorAll('bdi')]
              .find(each => each.textContent.endsWith('أكثر')).firstChild;
            return ['C', 'ث'].map(letter => {
              const range = new Range(), at = text.data.indexOf(letter);
              range.setStart(text, at);
              range.setEnd(text, at + 1);
              return range.getBoundingClientRect().left;
            })"""
        )
        assert unit > word

    @pytest.mark.parametrize(
        ("scripts", "answer", "first"),
        [
            (True, "I don't know", "الجرعة"),
            (True, "I don't know", "الحرارة?"),
            (False, "\u206838.5 °C\u2069 أو أكثر", "الجرعة"),
        ],
    )
    def test_lines_run_from_the_right(self, browser, tree, scripts, answer, first):
        Person(browser, tree, scripts=scripts).presses(answer)
        name, value = browser.run(
            """return [...[...document.querySelectorAll('p > bdi')]
              .find(each => each.offsetHeight && each.textContent === arguments[0])
              .parentNode.children].map(each => each.getBoundingClientRect().left)""",
            first,
        )
        assert name > value
