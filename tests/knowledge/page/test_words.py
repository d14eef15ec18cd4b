"""The page's language, direction and own words."""

import random
import re
from dataclasses import replace
from pathlib import Path

import pytest
from pages import Person, tree_named
from samples import TRIAGE, tree_of, write

from knowledge import InputError, export, load, save
from knowledge.consulting.messages import PAGE_WORDS
from knowledge.exports import page
from knowledge.model.tree import Language

HEBREW = "חום,תוצאה\nכן,רופא\nלא,בית\n"
PRESS_ANY = """
const field = document.querySelector('form input');
if (field) field.value = arguments[1];
const all = [...document.querySelectorAll('button, a')].filter(each => each.offsetHeight);
window.print = () => {};
all[Math.floor(arguments[0] * all.length)].click();
const hints = [...document.querySelectorAll('[aria-label]')].map(each => each.ariaLabel);
return [document.querySelector('main').textContent, document.body.innerText, ...hints].join(' ');
"""


@pytest.mark.parametrize(
    ("table", "tag", "expected"),
    [
        (TRIAGE, "", 'lang="en" dir="ltr"'),
        (TRIAGE, "pt-BR", 'lang="pt-BR" dir="ltr"'),
        (TRIAGE, "ar-EG", 'lang="ar-EG" dir="rtl"'),
        (TRIAGE, "pa-Arab", 'lang="pa-Arab" dir="rtl"'),
        (TRIAGE, "sd-Deva", 'lang="sd-Deva" dir="ltr"'),
        (HEBREW, "", 'lang="und" dir="rtl"'),
        (HEBREW, "he", 'lang="he" dir="rtl"'),
    ],
)
def test_language_and_direction(table, tag, expected):
    tree = replace(tree_of(table, header=True), language=Language(tag))
    assert f"<html {expected}>" in page.write(tree)


def test_a_profile_sets_the_words(browser):
    write('[page]\nyes = "ja"\nconclusion = "<i>{outcome}</i> folgt"\nback = ""', "table.toml")
    person = Person(browser, tree_of(TRIAGE))
    person.presses("ja")
    assert person.sees["heading"] == "<i>emergency</i> folgt"
    assert person.finds("Back")


@pytest.mark.parametrize("scripts", [True, False])
@pytest.mark.parametrize("name", ["taught records 3", "rules 2", "key 2"])
def test_no_word_is_beyond_the_profiles_reach(browser, name, scripts):
    words = {key: " ".join(["ж", *re.findall(r"{\w+}", text)]) for key, text in PAGE_WORDS.items()}
    tree, chance = replace(tree_named(name), language=Language("ru", page=words)), random.Random(0)
    Person(browser, tree, scripts=scripts)
    typed = ["5", "12", "1,500", "", "99"]
    seen = " ".join(
        browser.run(PRESS_ANY, chance.random(), chance.choice(typed)) for _ in range(40)
    )
    texts = [text for a in tree.attributes for text in (a.name, a.unit, *a.values)]
    texts += [tree.title, *tree.rank, browser.run("return document.body.dataset.edition")]
    for text in sorted({*texts} - {"", "yes", "no", "anything else"}, key=len, reverse=True):
        seen = seen.replace(text, " ")
    assert re.findall("[A-Za-z]+", seen) == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('conclusion = "Ergebnis: {ergebnis}"', "page.conclusion needs {outcome}"),
        ('conclusion = "Ergebnis"', "page.conclusion needs {outcome}"),
        ('conclusion = "{outcome} {outcome.__class__}"', "page.conclusion needs {outcome}"),
        ('cases = "{part} von {whole"', "page.cases needs {part} and {whole}"),
        ('back = "{zurück}"', "page.back takes no braces"),
    ],
)
def test_a_bad_placeholder_is_an_error(line, message):
    write(f"[page]\n{line}", "table.toml")
    with pytest.raises(InputError, match=re.escape(message)):
        export(tree_of(TRIAGE), "page.html")
    assert not Path("page.html").exists()


def test_a_profile_may_hold_a_word_that_the_page_no_longer_says():
    write('[page]\nsampled_cases = "{part} von {whole}"\nback = "Retour"', "table.toml")
    assert "Retour" in page.write(tree_of(TRIAGE))


def test_the_manual_lists_every_key():
    manual = (Path(__file__).parents[3] / "docs/page.md").read_text("utf-8")
    assert [key for key in PAGE_WORDS if f"`{key}`" not in manual] == []


@pytest.mark.parametrize(
    ("step", "links"),
    [(1, ["under 2", "2", "3 to 5", "6 or more"]), (0.5, ["under 1.8", "1.8 to under 2.8"])],
)
def test_whole_numbers_are_offered_as_whole_numbers(step, links):
    numbers = [n * step for n in range(int(9 / step))]
    rows = [[n, f"o{(n >= 2) + (n >= 3) + (n >= 6)}"] for n in numbers * 3]
    save(tree_of([["n", "o"], *rows], method="id3"), "tree.pkl")
    assert re.findall(r">([^<]+)</a>", page.write(load("tree.pkl")))[: len(links)] == links
