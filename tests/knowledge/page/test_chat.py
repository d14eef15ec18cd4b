"""The page as a person meets it, in a browser at the size of a phone."""

import re
import time
from dataclasses import replace
from pathlib import Path

import pytest
from pages import AWKWARD, Person, chain, tree_named
from samples import TRIAGE, tree_of
from selenium.webdriver import ActionChains

from knowledge import export

TEARS = "Is your tear production reduced or normal?"
FEVER = "fever,o\n" + "".join(f"{n / 2} °C,{'ill' if n > 75 else 'well'}\n" for n in range(70, 84))


@pytest.fixture
def person(browser, lenses):
    return Person(browser, lenses)


def test_a_consultation_by_keyboard(browser, person):
    browser.press("Tab", "Tab", "Enter", "Tab", "Enter", "Tab", "Space")
    assert person.sees["given"] == ["normal", "no", "young"]
    for words in ("Conclusion: soft", "2 of 2", "Ask your optician to fit soft lenses."):
        assert words in browser.text


def test_a_second_enter_answers_nothing(browser, person):
    browser.press("Tab", "Tab", "Enter", "Enter")
    assert person.sees["given"] == ["normal"]


def test_a_double_tap_answers_one_question(browser):
    person = Person(browser, chain(9))
    person.presses(*["no"] * 5)  # By now each question comes to rest where the last one was.
    ActionChains(browser.driver, duration=0).double_click(person.finds("no")).perform()
    assert person.sees["heading"] == "q6?"


def test_taps_in_one_place_count_when_they_are_apart_in_time(browser):
    person = Person(browser, chain(9))
    person.presses(*["no"] * 5)
    for _ in range(4):
        person.finds("no").click()
        time.sleep(0.55)
    assert person.sees["heading"] == "Conclusion: o9"


def test_choices_are_offered_in_their_natural_order(browser):
    person = Person(browser, tree_of("risk,o\nhigh,a\nlow,b\nmedium,c\n", header=True))
    assert "low medium high" in " ".join(browser.text.split())
    person.presses("low")
    assert person.sees["heading"] == "Conclusion: b"


def test_a_change_can_be_cancelled(person):
    person.presses("reduced", "Change")
    assert person.sees["heading"] == TEARS
    person.presses("Cancel")
    assert person.sees["heading"] == "Conclusion: no lenses"


def test_a_reload_keeps_the_answers(browser, person):
    person.presses("normal", "no")
    browser.driver.refresh()
    assert person.sees["given"] == ["normal", "no"]


def test_nothing_brings_answers_back_after_starting_again(browser, person):
    person.presses("normal", "no", "young", "Start again")
    driver = browser.driver
    for move in (driver.back, driver.back, driver.refresh, driver.back, *[driver.forward] * 3):
        move()
        assert (person.sees["heading"], person.sees["given"]) == (TEARS, [])
    assert driver.current_url == person.path.absolute().as_uri()
    assert "young" not in browser.run("return JSON.stringify([sessionStorage, localStorage])")


def test_answers_are_not_carried_into_another_edition(browser, person, lenses):
    person.presses("normal", "no")
    export(replace(lenses, title="Second edition"), person.path)
    browser.driver.refresh()
    assert (person.sees["heading"], person.sees["given"]) == (TEARS, [])


def test_an_unknown_address_says_so(browser, person):
    assert "not one that the page knows" not in browser.text
    browser.open(person.path, "#s3")
    assert "not one that the page knows" in browser.text
    assert person.sees["heading"] == TEARS


def test_after_dont_know_it_says_that_it_asks_another_way(browser):
    person = Person(browser, tree_named("penguins"))
    person.presses("I don't know")
    assert "ask another way" in browser.text
    person.presses("Change")
    person.types("200")
    assert "ask another way" not in browser.text


def test_open_rules_say_what_they_need(browser):
    Person(browser, tree_of(TRIAGE)).presses("I don't know", "yes")
    text = " ".join(browser.text.replace("the answers turn out to be:", "").split())
    assert "emergency if Pain? yes doctor if Pain? no" in text


class TestNumbers:
    @pytest.fixture
    def person(self, browser):
        return Person(browser, tree_of(FEVER))

    @pytest.mark.parametrize("typed", ["38,50", "38,50 °C"])
    def test_one_is_shown_as_typed_with_its_unit(self, browser, person, typed):
        browser.press("Tab")
        browser.type(typed)
        browser.press("Enter")
        assert (person.sees["given"], person.sees["heading"]) == (["38,50 °C"], "Conclusion: ill")

    def test_other_text_is_refused(self, browser, person):
        person.types("100 kg")
        assert "Type one number." in browser.text
        assert person.sees["given"] == []

    def test_an_ambiguous_one_is_asked_about(self, person):
        person.types("36,500")
        assert person.sees["given"] == []
        person.presses("36.5 °C")
        assert person.sees["heading"] == "Conclusion: well"

    def test_a_far_out_one_is_not_confirmed_by_a_second_enter(self, browser, person):
        person.types("101")
        browser.press("Enter")
        assert "101 °C is far from the past cases" in browser.text
        person.presses("Yes, it is right")
        assert person.sees["given"] == ["101 °C"]

    def test_a_fraction_is_shown_as_the_percentage_that_it_was_taken_for(self, browser):
        tree = tree_of(FEVER.replace(" °C", "%"))
        attribute = replace(tree.attributes[0], is_stored_as_fraction=True)
        person = Person(browser, replace(tree, attributes=(attribute,)))
        person.types("0.4")
        assert person.sees["given"] == ["40 %"]


def test_a_long_list_can_be_searched(browser):
    person = Person(
        browser,
        tree_of(
            "part,o\n" + "".join(f"p{n},o{n % 3}\n" for n in range(40)) * 2,
            kind="records",
            ignore=[],
        ),
    )
    browser.press("Tab")
    browser.type("P39")
    browser.press("Tab", "Enter")
    assert person.sees["given"] == ["p39"]


def test_the_record_has_the_answers_and_no_buttons(browser, person):
    person.presses("normal", "no", "young")
    browser.emulate("print", "dark")
    assert person.sees["given"] == ["normal", "no", "young"]
    assert re.search(r"Date \d{4}-\d\d-\d\d \d\d:\d\d", browser.text)
    assert not any(map(person.finds, ("Change", "Back", "Print", "Start again")))
    assert browser.run("return getComputedStyle(document.body).color") == "rgb(0, 0, 0)"


@pytest.mark.parametrize("scripts", [True, False])
def test_users_text_stays_text(browser, scripts):
    person = Person(browser, tree_named("awkward"), scripts=scripts)
    assert browser.driver.title == "</title><i> -->"
    for value, outcome in zip(AWKWARD, [*AWKWARD[1:], "plain"], strict=True):
        person.presses(value)
        assert person.sees["heading"] == f"Conclusion: {outcome}"
        assert browser.run("return document.querySelectorAll('i, hr').length") == 0
        person.presses("Start again")


def test_long_words_fit_a_phone(browser):
    word = "w" * 200
    person = Person(browser, tree_of(f"{word},b,o\n{word}1,x,{word}\n{word}2,x,z\n", header=True))
    for press in (f"{word}1", "Change", "I don't know"):
        person.presses(press)
        assert browser.run("return [innerWidth, document.documentElement.scrollWidth]") == [360] * 2


def test_the_policy_allows_the_page_its_own_script_and_no_other(browser, person):
    browser.run("""const script = document.createElement('script');
        script.textContent = 'document.title = "ran"'; document.body.append(script)""")
    assert browser.driver.title == "Contact lenses"
    assert "default-src 'none';" in Path("page.html").read_text("utf-8")


def test_a_unit_in_the_heading_is_taken_and_a_number_shows_as_it_was_read(browser):
    person = Person(browser, tree_of("Weight (kg),dose\n< 10,half\n>= 10,full\n"))
    person.types("9.500 kg")
    assert person.sees["given"] == ["9.5 kg"]
