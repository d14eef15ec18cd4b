"""The page where no script runs."""

import random
from dataclasses import replace

import pytest
from pages import Person, any_answer, chain, tree_named

from knowledge import export
from knowledge.consulting import consultation_of
from knowledge.exports import page
from knowledge.exports.page import plain

# Answers each case by following links from the first section. A number picks its range.
FOLLOW_LINKS = r"""
const fits = (text, x) => {
  const [a, b] = text.match(/[\d.]+/g)?.map(Number) ?? [];
  if (text.startsWith('under')) return x < a;
  if (text.endsWith('or more')) return x >= a;
  return a <= x && x < (text.includes('under') ? b : (b ?? a) + 1);
};
return arguments[0].map(answers => {
  const asked = [];
  for (let link = document.querySelector('#plain > nav a'); ; ) {
    const section = document.getElementById(link.hash.slice(1));
    const heading = section.firstChild.textContent, x = new Map(answers).get(heading);
    if (x === undefined) return [heading, asked];
    asked.push(heading);
    const links = [...section.querySelectorAll('a')];
    link = links.find(a => typeof x == 'number' ? fits(a.textContent, x) : a.textContent == x);
  }
});
"""
LEARNED = ["lenses", "soybean", "penguins", "leaf", "records 0", "records 1", "records 2"]


def followed(browser, tree):
    """Yield complete consultations, each with where the links end and what they ask."""
    chance = random.Random(0)
    cases = [{a.name: any_answer(tree, a, chance, 0) for a in tree.attributes} for _ in range(100)]
    Person(browser, tree, scripts=False)
    shown = [
        [[a.prompt, a.labels.get(case[a.name], case[a.name])] for a in tree.attributes]
        for case in cases
    ]
    for case, found in zip(cases, browser.run(FOLLOW_LINKS, shown), strict=True):
        yield consultation_of(tree, case), *found


def heading_of(state):
    return f"Conclusion: {state.tree.label(state.conclusion)}" if state.decided else "Undecided"


@pytest.mark.parametrize(
    "name", [*LEARNED, "stars", "checklist", "taught lenses", "taught records 1"]
)
def test_the_links_ask_and_conclude_as_the_engine_does(browser, name):
    tree = tree_named(name)
    for state, heading, asked in followed(browser, tree):
        assert heading == heading_of(state), state
        assert asked == [tree.attribute(each).prompt for each in state.asked], state


@pytest.mark.parametrize("name", LEARNED)
def test_going_fork_by_fork_concludes_the_same(browser, monkeypatch, name):
    monkeypatch.setattr(plain, "_MOST_RULES_BEFORE_FORKS", 0)
    for state, heading, _ in followed(browser, tree_named(name)):
        assert heading == heading_of(state), state


def test_where_the_links_run_out_the_page_says_so(browser, monkeypatch):
    monkeypatch.setattr(plain, "_MOST_EFFORT", 1)
    Person(browser, tree_named("stars"), scripts=False).presses("no")
    assert "with scripts on" in browser.text


def test_one_section_shows_at_a_time_and_back_undoes(browser, lenses):
    person = Person(browser, lenses, scripts=False)
    browser.press("Tab", "Tab", "Enter")
    assert person.sees["heading"] == "Do you have astigmatism?"
    person.presses("I don't know")
    assert person.sees["heading"] == "No conclusion"
    browser.back()
    assert person.sees["heading"] == "Do you have astigmatism?"


def test_a_question_takes_no_tap_in_its_first_moment(browser, lenses):
    Person(browser, lenses, scripts=False)
    tap_and_look = """location.hash = document.querySelector('section:last-of-type a + a').hash;
        return getComputedStyle(document.querySelector(':target a')).pointerEvents"""
    assert browser.run(tap_and_look) == "none"


def test_a_saved_link_works_only_in_its_own_edition(browser, lenses):
    person = Person(browser, lenses, scripts=False)
    person.presses("reduced")
    address = browser.run("return location.hash")
    export(lenses, person.path)
    browser.open(person.path, address, scripts=False)
    assert "Conclusion: no lenses" in browser.text
    assert "another edition" not in browser.text
    export(replace(lenses, outcomes=lenses.outcomes[::-1]), person.path)
    browser.open(person.path, address, scripts=False)
    assert "Conclusion" not in browser.text
    assert "another edition" in browser.text


@pytest.mark.parametrize("scripts", [True, False])
def test_a_large_page_works_either_way(browser, monkeypatch, lenses, scripts):
    monkeypatch.setattr(page, "_MOST_SHOWN_AT_FIRST", 0)
    person = Person(browser, lenses, scripts=scripts)
    person.presses("reduced")
    assert person.sees["heading"] == "Conclusion: no lenses"


def test_the_links_of_a_deep_tree_grow_in_step_with_it_and_tell_their_progress():
    shares = []
    small, large = page.write(chain(150)), page.write(chain(300), shares.append)
    assert large.index("</main>") < 2 * small.index("</main>")
    assert shares == sorted(shares)
    assert 0.9 < shares[-1] <= 1
