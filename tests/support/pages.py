"""Trees of every kind to export as pages, and a person at such a page."""

import csv
import io
import math
import random
from dataclasses import replace
from pathlib import Path

from samples import TRIAGE, example, random_tree, tree_of, write
from written import random_table

from knowledge import export
from knowledge.consulting import consultation_of
from knowledge.model.tree import Row
from knowledge.values.conditions import NOT_KNOWN, Interval, OneOf

AWKWARD = [
    *("</script><i>", "<!--<script>", "</noscript><hr>", "__proto__", "constructor", "{outcome}"),
    *("<>", "$& \\", 'it\'s "so"', "&amp", "שלום (1)", "红色"),
]


def awkward_tree():
    text = io.StringIO()
    rows = zip(AWKWARD, [*AWKWARD[1:], "plain"], strict=True)
    csv.writer(text).writerows([["__proto__", "o"], *rows])
    write('title = "</title><i> -->"\n[outcomes.plain]\nadvice = "<hr>"', "table.toml")
    return tree_of(text.getvalue(), header=True)


def checklist(rules=30):
    rows = [["yes" if n // 2 == row else "*" for n in range(2 * rules)] for row in range(rules + 1)]
    names = [f"q{n}" for n in range(2 * rules)]
    return tree_of([[*names, "o"], *([*row, f"o{n}"] for n, row in enumerate(rows))])


def chain(levels):
    rows = [["yes" if i == j else "no" for j in range(levels)] for i in range(levels + 1)]
    table = [[*(f"q{j}" for j in range(levels)), "o"], *([*r, f"o{i}"] for i, r in enumerate(rows))]
    return tree_of(table, header=True, kind="records", method="id3")


def taught(tree, seed):
    """Add corrections, of which some hold only where an answer is not known."""
    chance = random.Random(seed)

    def condition(attribute):
        if chance.random() < 0.25:
            return NOT_KNOWN
        if attribute.is_number:
            return Interval(chance.choice(answers_to(tree, attribute)), math.inf)
        return OneOf((chance.choice(attribute.values),))

    def lesson(number):
        attributes = chance.sample(tree.attributes, chance.randint(1, 2))
        outcome = chance.choice(tree.outcomes).name
        return Row(number, {each.name: condition(each) for each in attributes}, outcome)

    return replace(tree, lessons=tuple(map(lesson, (4, 3, 2))))


def weighted(tree):
    outcomes = (each._replace(importance=1.0 + 2 * n) for n, each in enumerate(tree.outcomes))
    return replace(tree, outcomes=tuple(outcomes), stand_ins={})


def tree_named(name):
    """Names are such as "lenses", "rules 3" or "taught key 2"."""
    match name.split():
        case ["taught", *rest]:
            return taught(tree_named(" ".join(rest)), name)
        case ["weighted", *rest]:
            return weighted(tree_named(" ".join(rest)))
        case ["steered", *rest]:
            return replace(tree_named(" ".join(rest)), ask_first=("age",), withheld=("sick",))
        case ["records", seed]:
            return random_tree(int(seed))
        case ["tangled", seed, *policy]:
            return random_table(int(seed), "rules", *policy, is_tangled=True)[1]
        case [kind, seed]:
            return random_table(int(seed), kind)[1]
    makers = {
        "awkward": awkward_tree,
        "checklist": checklist,
        "stars": lambda: tree_of(TRIAGE),
        "leaf": lambda: tree_of("a,o\nx,y\nz,y"),
    }
    return makers[name]() if name in makers else example(name)[1]


def answers_to(tree, attribute):
    """Every value, or a number at and beside each end that the tree tests."""
    if not attribute.is_number:
        return attribute.values
    trees = tree.with_stand_ins() if tree.kind == "records" else [tree]
    tests = (test for each in trees for test in consultation_of(each, {}).tests_of(attribute.name))
    atoms = attribute.cut_by(tests)
    ends = [end for atom in atoms for _, end in atom.bounds()] or attribute.span
    near = {end + step for end in ends if math.isfinite(end) for step in (-0.5, 0, 0.5)}
    return sorted({number for number in near if not attribute.seam_at(number)} or {0.0})


def any_answer(tree, attribute, chance, unknown=0.3):
    return None if chance.random() < unknown else chance.choice(answers_to(tree, attribute))


_FIND = """
const [text, place] = arguments;
const all = [...document.querySelectorAll('button, a')].filter(each => each.offsetHeight);
const found = all.filter(each => each.textContent === text)[place];
"""
_READ = """
const texts = (selector, within = document) => [...within.querySelectorAll(selector)]
  .filter(each => each.offsetHeight).map(each => each.textContent);
return {
  heading: texts('h2').join(' | '),
  asked: texts('.asked'),
  given: texts('.given'),
  ranking: [...document.querySelectorAll('.ranking li')]
    .map(each => texts(':scope > :is(span, b)', each)),
};
"""


class Person:
    """Uses a page by what it shows."""

    def __init__(self, browser, tree, **settings):
        self.browser, self.path = browser, Path("page.html")
        export(tree, self.path)
        browser.open(self.path, **settings)
        browser.run("sessionStorage.clear()")  # Other tests' pages have used this tab.

    @property
    def sees(self):
        return self.browser.run(_READ)

    def presses(self, *texts, place=0):
        for text in texts:
            self.browser.run(f"{_FIND} found.click()", text, place)

    def finds(self, text):
        return self.browser.run(f"{_FIND} return found", text, 0)

    def types(self, text):
        self.browser.run(
            "const field = document.querySelector('form input');"
            "field.value = arguments[0]; field.form.querySelector('button').click()",
            text,
        )

    def answers(self, attribute, answer):
        """Give an answer, and return how the page should show it."""
        if isinstance(answer, float):
            self.types(f"{answer!r}")
            if self.finds("Yes, it is right"):
                self.presses("Yes, it is right")
            return f"{answer!r} {attribute.scale.unit}".strip()
        label = "I don't know" if answer is None else attribute.label(answer)
        self.presses(label)
        return label
