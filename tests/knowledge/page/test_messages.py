"""The script and `Result` choose the same messages of the catalogue."""

import random

import pytest
from pages import Person, any_answer, tree_named
from samples import tree_of

from knowledge.consulting import consultation_of
from knowledge.consulting.result import result_of

KEYS_SAID = """
return arguments[0].map(answers => {
  const keys = [], usual = say;
  window.say = (key, parts) => (keys.push(key), usual(key, parts));
  drawResult(new Consultation(FACTS, new Map(answers)));
  window.say = usual;
  return keys;
});
"""
# These head the result or its lists, or are a hint or a part of another sentence.
FRAME = {"conclusion", "undecided", "could_be", "nearest", "if", "otherwise", "others"}
FRAME |= {"find_out", "about", "description", "you_said", "change", "or", "blank", "unless_other"}
FRAME |= {"why", "answer_now", "urgent"}


@pytest.mark.parametrize(
    "name",
    [
        *("lenses", "penguins", "soybean", "weighted records 3", "records 1", "pump", "trees"),
        *("rules 1", "tangled 1", "key 2", "taught lenses", "taught rules 1", "taught key 1"),
    ],
)
def test_the_script_gives_the_results_evidence_and_reasons(browser, name):
    tree, chance, results, given = tree_named(name), random.Random(name), [], []
    for _ in range(60):
        state, unknown, indexes = consultation_of(tree, {}), chance.choice([0, 0.3, 0.8]), []
        while attribute := state.question:
            answer = any_answer(tree, attribute, chance, unknown)
            state = state.given(attribute.name, answer)
            index = attribute.values.index(answer) if isinstance(answer, str) else answer
            indexes.append([tree.position[attribute.name], index])
        results.append(result_of(state))
        given.append(indexes)
    Person(browser, tree)
    for result, keys in zip(results, browser.run(KEYS_SAID, given), strict=True):
        expected = {each.key for each in (*result.reasons, result.evidence.sentence) if each}
        assert set(keys) - FRAME == expected - {"overruled_undecided"}, result.consultation


def test_the_nearest_rows_of_a_key_are_listed_and_an_answer_can_be_changed(browser):
    rows = "shape,width,species\nround,57,Alba\nround,47,Beta\nflat,80-90,Cera\n"
    tree = tree_of(rows, kind="key")
    person, width = Person(browser, tree), tree.attribute("width")
    person.answers(width, 46.0)
    person.answers(tree.attribute("shape"), "round")
    texts = "return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)"
    assert browser.run(texts, ".result .ranking span") == ["Beta", "Alba", "Cera"]
    assert "You answered: 46" in browser.run(texts, ".result .ranking li")[0]
    person.presses("Change", place=2)  # The first two are beside the answers above.
    person.answers(width, 47.0)
    assert browser.run(texts, ".result h2") == ["Conclusion: Beta"]
    assert browser.run(texts, ".description b") == ["round", "47"]
