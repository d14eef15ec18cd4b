"""What the browser itself does to a visit: its history, storage, printing and frames."""

from pathlib import Path

import pytest
from pages import Person
from samples import tree_of

from knowledge import export

TEARS = "Is your tear production reduced or normal?"
STORED = "return JSON.stringify([{...sessionStorage}, {...localStorage}, history.state])"


@pytest.fixture
def person(browser, lenses):
    return Person(browser, lenses)


def test_the_browsers_back_goes_on_from_the_pages_back(browser, person):
    person.presses("normal", "no", "young", "Back")
    assert "young" not in browser.run(STORED)
    browser.back()
    assert person.sees["given"] == ["normal"]


def test_back_undoes_a_change_and_forward_redoes_nothing(browser, person):
    person.presses("normal", "no", "Change", "reduced")
    browser.back()
    for move in (lambda: person.presses("Cancel"), browser.driver.forward, browser.driver.refresh):
        move()
        assert person.sees["given"] == ["normal", "no"]
    browser.back()
    assert person.sees["given"] == ["normal"]


@pytest.mark.parametrize("old", ["normal", "I don't know"])
@pytest.mark.parametrize("on_the_page", [True, False])
def test_back_after_a_change_shows_the_old_answer_marked(browser, person, on_the_page, old):
    person.presses(old, "Change", "reduced")
    person.presses("Back") if on_the_page else browser.back()
    assert person.sees["heading"] == TEARS
    assert browser.run("return document.querySelector('[aria-current]').textContent") == old
    person.presses("Cancel")
    assert person.sees["given"] == [old]


@pytest.mark.parametrize("on_the_page", [0, 1, 3])
def test_backing_out_to_the_first_question_leaves_no_answer(browser, person, on_the_page):
    person.presses("normal", "no", "young", *["Back"] * on_the_page)
    driver, in_the_browser = browser.driver, 3 - on_the_page
    for _ in range(in_the_browser):
        driver.back()
    for move in (driver.refresh, *[driver.forward] * in_the_browser, *[driver.back] * 3):
        assert "normal" not in browser.run(STORED)
        move()
        assert (person.sees["heading"], person.sees["given"]) == (TEARS, [])


def test_a_look_at_another_page_keeps_the_answers(browser, person):
    person.presses("normal", "no")
    Path("other.html").write_text("<p>Another page")
    browser.driver.get(Path("other.html").absolute().as_uri())
    browser.back()
    assert person.sees["given"] == ["normal", "no"]


def test_printing_while_a_change_is_open_keeps_the_conclusion(browser, person):
    person.presses("normal", "no", "young", "Change")
    browser.run("addEventListener('beforeprint', () => window.printed = document.body.innerText)")
    browser.driver.print_page()
    assert "Conclusion: soft" in browser.run("return window.printed")
    assert person.sees["given"] == ["normal", "no", "young"]


@pytest.mark.parametrize("keys", [["Enter"], ["Tab", "Space"]])
def test_a_number_can_be_given_and_undone_in_a_sandboxed_frame(browser, keys):
    person = Person(browser, tree_of("weight,dose\n< 10,half\n>= 10,full\n"))
    Path("site.html").write_text('<iframe src="page.html" sandbox="allow-scripts"></iframe>')
    browser.open(Path("site.html"))
    browser.driver.switch_to.frame(0)
    browser.driver.find_element("css selector", "input").send_keys("9")
    browser.press(*keys)
    assert person.sees["heading"] == "Conclusion: half"
    person.presses("Back")
    assert person.sees["given"] == []


def test_a_new_visit_to_the_page_erases_the_last_one(browser, person):
    person.presses("normal", "no")
    browser.open(person.path)
    assert person.sees["given"] == []
    assert "normal" not in browser.run(STORED)


def test_a_new_edition_erases_the_answers_to_the_last_one(browser, person):
    person.presses("normal", "no")
    export(tree_of("weight,dose\n< 10,half\n>= 10,full\n"), person.path)
    browser.driver.refresh()
    assert (person.sees["heading"], person.sees["given"]) == ("Weight?", [])
    assert "normal" not in browser.run(STORED)


def test_the_manual_warns_of_copies_that_the_page_cannot_erase():
    manual = (Path(__file__).parents[3] / "docs" / "page.md").read_text("utf-8")
    assert "copy the tab's storage to disk, as Firefox does" in " ".join(manual.split())


def test_a_currency_sign_goes_before_its_number(browser):
    person = Person(browser, tree_of("balance,action\n< £0,call\n>= £0,wait\n"))
    person.types("-£5")
    assert "-£5" in browser.text and "call" in browser.text
