"""The page speaks to the person who answers: its reasons, and what it does about unknowns."""

import random
import re

import pytest
from linked import Protocol
from pages import Person, any_answer, tree_named
from samples import tree_of, write

from knowledge import load, save
from knowledge.consulting import consultation_of
from knowledge.consulting.result import _in_whole_cases
from knowledge.exports import page

UNKNOWN = "I don't know"
FEVER = "fits,heat,rash,o\nyes,*,*,Ambulance\n*,>= 39 °C,*,Doctor\n*,*,yes,Nurse\n*,*,*,Home\n"
CARD = "sign,score\ncough,1\nfever,5\nache,1\nchill,1\n"
AUTHORS_WORDS = re.compile(r"\b(rows?|tables?|trees?|branch\w*)\b|\d\.\d+ of|of \d+\.\d", re.I)
KINDS = [
    *("penguins", "records 1", "records 3", "taught records 1", "pump", "tangled 1", "key 2"),
    *("taught rules 1", "taught key 1", "repairs", *(f"protocol {n}" for n in range(8))),
]
# Answers whatever is asked, on top of a few answers such as a Change leaves behind.
CONSULT = """
return arguments[0].map(([early, answers]) => {
  const given = new Map(early.map(column => [column, answers[column]])), soFar = [];
  let each;
  while ((each = new Consultation(FACTS, given)).question !== null) {
    soFar.push(drawSoFar(each).textContent);
    given.set(each.question, answers[each.question]);
  }
  const card = drawResult(each);
  card.querySelectorAll('.printed').forEach(small => small.remove());
  const text = [...card.querySelectorAll('p, h2, h3')].map(line => line.textContent).join(' ');
  return { text, soFar, given: [...given.keys()], uncounted: notCounted(each) };
});
"""


def texts(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)"
    return browser.run(script, selector)


@pytest.mark.parametrize("name", KINDS)
def test_words_marks_and_early_stops_hold_for_every_kind(browser, tmp_path, name):
    kind, _, seed = name.partition(" ")
    is_protocol = kind == "protocol"
    tree = (
        Protocol(int(seed), linked=seed < "4").tree(tmp_path) if is_protocol else tree_named(name)
    )
    chance, published = random.Random(name), tree.attributes_to_publish
    derived = getattr(tree, "derived", ())
    asked = {
        n: a
        for n, a in enumerate(published)
        if a.name not in derived and a.is_number | bool(a.values)
    }
    cases = [
        {a.name: any_answer(tree, a, chance, unknown) for a in asked.values()}
        for unknown in [0, 0, 0.4] * 8
    ]
    given = [
        [
            chance.sample([*asked], min(2, len(asked))),
            [a.values.index(x) if isinstance(x := c.get(a.name), str) else x for a in published],
        ]
        for c in cases
    ]
    Person(browser, tree)
    for case, found in zip(cases, browser.run(CONSULT, given), strict=True):
        assert not AUTHORS_WORDS.search(found["text"]), found["text"]
        assert not re.search("Conclusion|These apply|100%", " ".join(found["soFar"]))
        answers = {asked[n].name: case[asked[n].name] for n in found["given"]}
        others = {asked[n].name: any_answer(tree, asked[n], chance, 0) for n in found["uncounted"]}
        before, after = (consultation_of(tree, each) for each in (answers, answers | others))
        if before.decided and tree.kind != "key":  # Any answer can contradict a key.
            assert (after.decided, after.conclusion) == (True, before.conclusion), answers
    links = page.write(tree).partition("<main>")[2].partition("</main>")[0]
    assert not AUTHORS_WORDS.search(re.sub("<small.*?</small>|<.*?>", " ", links))


def test_the_reason_is_in_the_persons_answers_and_the_row_is_only_printed(browser):
    person = Person(browser, tree_of(FEVER))
    person.presses("no")
    person.types("39.5")
    assert texts(browser, ".because b") == ["39.5 °C"]
    assert "Row 3" not in browser.text
    browser.emulate("print", "light")
    assert "Row 3" in browser.text


def test_without_a_script_the_reason_has_the_same_words(browser):
    Person(browser, tree_of(FEVER), scripts=False).presses("yes")
    assert "Because you answered: Fits? yes" in " ".join(browser.text.split())
    assert "Row" not in browser.text


def test_answers_that_a_change_left_behind_are_marked(browser, lenses):
    person = Person(browser, lenses)
    person.presses("normal", "no", "young")
    assert texts(browser, ".uncounted") == []
    person.presses("Change", "reduced")
    assert texts(browser, "li:has(.uncounted) .given") == ["no", "young"]
    assert texts(browser, ".because b") == ["reduced"]


def test_the_unknown_that_settles_it_is_named_and_can_be_answered(browser):
    rows = "pale,hot,o\nyes,yes,Doctor\nno,yes,Doctor\nyes,no,Nurse\nno,no,Nurse\n"
    person = Person(browser, tree_of(rows, kind="rules"))
    person.presses(UNKNOWN, UNKNOWN)
    assert texts(browser, ".find-out b") == ["Hot?"]
    person.presses("Answer it now", "yes")
    assert person.sees["heading"] == "Conclusion: Doctor"


def test_of_a_sum_the_unknown_with_the_most_points_is_named(browser):
    Person(browser, tree_of(CARD, layout="scorecard")).presses(UNKNOWN, UNKNOWN, "no", "no")
    assert texts(browser, ".find-out b") == ["Fever?"]


def test_an_unknown_that_cannot_help_is_not_named(browser):
    rows = "pale,hot,o\nyes,no,Nurse\n*,yes,Doctor\n*,yes,Home\n"
    person = Person(browser, tree_of(rows, policy="unique"))
    person.presses(UNKNOWN, "yes")
    assert person.sees["heading"] == "Undecided"
    assert not person.finds("Answer it now")


def test_after_three_unknowns_one_can_stop_and_go_on(browser):
    person = Person(browser, tree_of(CARD, layout="scorecard"))
    person.presses(UNKNOWN, UNKNOWN)
    assert not person.finds("See how things stand")
    person.presses(UNKNOWN, "See how things stand")
    assert person.sees["heading"] == "Not finished"
    assert "between 0 and 8" in browser.text
    person.presses("Go on with the questions")
    assert person.sees["heading"] == "Chill?"


@pytest.mark.parametrize(
    ("part", "whole", "said"),
    [(2, 3, "2 of 3."), (6.6, 9.2, "about 7 of 9."), (5, 5.3, "None"), (0.3, 0.4, "None")],
)
def test_counts_are_whole_and_hide_no_dissent(part, whole, said):
    assert str(_in_whole_cases(part, whole)).endswith(said)


def test_a_stored_text_that_names_rows_or_tables_still_does(browser):
    write('[page]\nrows_disagree = "Zeilen {rows}"\nin_table = "In {table}: {text}"', "table.toml")
    save(tree_of("hot,o\nyes,Doctor\nyes,Home\nno,Home\n", policy="unique"), "tree.pkl")
    Person(browser, load("tree.pkl")).presses("yes")
    assert "Zeilen 2, 3" in browser.text
