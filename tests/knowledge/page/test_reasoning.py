"""Whatever the page's script repeats is held to the engine, in a browser."""

import itertools
import math
import random
from array import array
from dataclasses import replace

import pytest
from pages import Person, any_answer, tree_named
from samples import random_answers, random_rows, tree_of, write
from written import POLICIES, Scan, as_the_tree_spells, every_case, random_table

from knowledge import InputError
from knowledge.answering.answers import is_far_out, read_answer
from knowledge.consulting import consultation_of
from knowledge.learned.tree import CLEAR, CONTESTED
from knowledge.model.attributes import Attribute
from knowledge.text import percent

EXAMPLES = ["lenses", "penguins", "soybean", "pump", "trees"]
TREES = [
    *EXAMPLES,
    *("awkward", "checklist", "stars", "leaf", "weighted soybean", "weighted records 3"),
    *(f"{kind} {seed}" for kind in ("records", "rules", "key") for seed in range(4)),
    *(f"tangled {seed} {policy}" for policy in ("", "first", "specific") for seed in range(5)),
    *(f"{how} {kind} 7" for how in ("steered", "taught steered") for kind in ("rules", "key")),
    *(f"taught {name}" for name in (*EXAMPLES, "records 0", "records 1", "rules 1", "key 1")),
]
CONSULT = """
return arguments[0].map(answers => {
  const each = new Consultation(FACTS, new Map(answers));
  return {
    question: each.question,
    conclusion: each.conclusion,
    decided: each.decided,
    possible: each.possible,
    shares: [...each.shares],
    details: each.possible.map(outcome => each.detailsOf(outcome)),
    rows: each.rows.map(row => row.number),
    without: each.untaught.without,
    estimate: Boolean(each.untaught.isEstimate && !each.lesson),
  };
});
"""


def states_of(tree, chance):
    """Yield the steps of some consultations, in which answers are also given unasked."""
    for _ in range(25):
        state, unknown = consultation_of(tree, {}), chance.choice([0, 0.2, 0.5, 0.9])
        while attribute := state.question:
            attribute = chance.choice(tree.attributes) if chance.random() < 0.15 else attribute
            state = state.given(attribute.name, any_answer(tree, attribute, chance, unknown))
            if len(state.answers) < 12 or not state.question:
                yield state
    yield consultation_of(tree, {})


def as_indexes(state):
    tree = state.tree
    return [
        [tree.position[name], tree.attribute(name).values.index(a) if isinstance(a, str) else a]
        for name, a in state.answers.items()
    ]


@pytest.mark.parametrize("name", TREES)
def test_the_script_reasons_as_the_engine_does(browser, name):
    tree = tree_named(name)
    assert_agrees(browser, tree, [*states_of(tree, random.Random(name))])


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("policy", POLICIES)
def test_the_script_agrees_with_a_scan_of_the_rules(browser, policy, seed):
    rows, tree = random_table(seed, "rules", policy, is_tangled=True)
    every, chance = list(every_case(tree)), random.Random(seed)
    scan = Scan(rows, every, policy)
    cases = [
        {name: None if chance.random() < 0.2 else answer for name, answer in case.items()}
        for case in chance.sample(every, 60)
    ]
    Person(browser, tree)
    given = [as_indexes(consultation_of(tree, as_the_tree_spells(tree, case))) for case in cases]
    for case, found in zip(cases, browser.run(CONSULT, given), strict=True):
        ways = (each for each in every if all(case[name] in (None, each[name]) for name in case))
        first, *others = set(map(scan.outcome, ways))
        assert (found["conclusion"] if found["decided"] else None) == (None if others else first)


@pytest.mark.parametrize(
    ("wording", "said"),
    [("", "more than one result here, and puts none first."), ("Ask: {rows}.", "Ask: 2, 3.")],
)
def test_the_page_says_that_rows_disagree_and_can_name_them(browser, wording, said):
    write(f'[page]\nrows_disagree = "{wording}"' if wording else "", "table.toml")
    tree = tree_of("pain,age,action\nyes,*,call\nyes,< 30,rest\n*,*,wait\n")
    person = Person(browser, tree)
    for age in (25.0, None):
        person.presses("yes")
        person.answers(tree.attribute("age"), age)
        assert [line[0] for line in person.sees["ranking"]] == ["call", "rest"]
        assert said in browser.text
        person.presses("Start again")


def test_stand_ins_that_are_needless_or_contradict_the_tree(browser):
    """Both are rare, so every attribute gets a stand-in that was grown on shuffled outcomes."""
    chance, (header, *rows) = random.Random(0), random_rows(0, rows=120)
    tree = tree_of([header, *rows], method="id3", max_depth=4)
    shuffled = [[*row[:-1], chance.choice("xyz")] for row in rows]
    other = tree_of([header, *shuffled], method="id3")
    other = replace(tree, arrays=other.arrays, stand_ins={})
    doubt = array("B", [chance.choice([CLEAR, CONTESTED]) for _ in tree.arrays.doubt])
    arrays = tree.arrays._replace(doubt=doubt)  # Leaves with one leader then differ in a runner-up.
    tree = replace(tree, arrays=arrays, stand_ins=dict.fromkeys(tree.position, other))
    states = [consultation_of(tree, random_answers(tree, chance, 0.2)) for _ in range(400)]
    assert any(each.is_disputed for each in states)
    assert any(each.trees_used.needs_no_stand_in for each in states)
    assert_agrees(browser, tree, states)


def assert_agrees(browser, tree, states):
    Person(browser, tree)
    for state, found in zip(states, browser.run(CONSULT, [*map(as_indexes, states)]), strict=True):
        assert found == {
            "question": state.question and tree.position[state.question.name],
            "conclusion": state.conclusion,
            "decided": state.decided,
            "possible": [*state.possible],
            "shares": [[name, pytest.approx(share)] for name, share in state.shares.items()],
            "details": [
                [[name, [*texts]] for name, texts in state.details_of(outcome).items()]
                for outcome in state.possible
            ],
            "rows": [row.number for row in state.rows],
            "without": [tree.position[name] for name in state.without],
            "estimate": state.is_estimate,
        }, state


def assert_shows(person, state, shown):
    tree, sees = state.tree, person.sees
    assert sees["asked"] == [tree.attribute(name).prompt for name in state.answers]
    assert sees["given"] == [*shown.values()]
    if state.question:
        assert sees["heading"] == state.question.prompt
    elif state.decided:
        assert sees["heading"] == f"Conclusion: {tree.label(state.conclusion)}"
    else:
        assert sees["heading"] == "Undecided"
        first = state.possible[:8]
        assert [line[0] for line in sees["ranking"][: len(first)]] == [*map(tree.label, first)]
        if not tree.lessons:
            for line, share in zip(sees["ranking"][:8], state.shares.values(), strict=False):
                assert line[1] in {percent(share - 1e-12), percent(share + 1e-12)}


@pytest.mark.parametrize(
    "name",
    [*EXAMPLES, "awkward", "records 3", "rules 2", "key 2", "taught penguins", "taught pump"],
)
def test_a_random_walk_with_unknowns_back_and_changes(browser, name):
    tree, chance = tree_named(name), random.Random(name)
    person = Person(browser, tree)
    trail = [({}, {})]  # the answers at each step, and how they are shown
    for _ in range(45):
        answers, shown = trail[-1]
        state, roll = consultation_of(tree, answers), chance.random()
        assert_shows(person, state, shown)
        if answers and roll < 0.2:
            browser.back() if roll < 0.1 else person.presses("Back")
            trail.pop()
            if trail[-1][0].keys() == answers.keys():  # The step was a change.
                person.presses("Cancel")
        elif not state.question and roll > 0.6:
            person.presses("Start again")
            trail = trail[:1]
        else:
            attribute = state.question
            if answers and (roll < 0.35 or not attribute):
                place = chance.randrange(len(answers))
                attribute = tree.attribute([*answers][place])
                person.presses("Change", place=place)
            answer = any_answer(tree, attribute, chance)
            text = person.answers(attribute, answer)
            step = answers | {attribute.name: answer}, shown | {attribute.name: text}
            trail.append(step)


def in_the_shell(attribute, text):
    try:
        answer = read_answer(attribute, text)
        return "two" if attribute.seam_at(answer) else answer
    except InputError as error:
        return "two" if "could be" in str(error) else None


@pytest.mark.parametrize(
    "attribute",
    [
        Attribute("n", span=(36.0, 41.5), unit="°C"),
        Attribute("n", span=(-5.0, 2000.0), unit="$"),
        *(Attribute("n", span=(1.0, 9.0), unit=each) for each in ("years", "m", "km/h", "puffs")),
        Attribute("n", span=(1.0, 5000.0), has_decimal_comma=True),
        Attribute("n", span=(-math.inf, math.inf), unit="%", seams=((1.0, 2.0),)),
        Attribute("n", span=(0.5, 9.0), unit="%"),
        Attribute("n", span=(0.5, 90.0), unit="%", is_stored_as_fraction=True),
        Attribute("n", span=(20.0, 90.0), unit="%", is_stored_as_fraction=True),
    ],
)
def test_numbers_are_read_as_in_the_shell(browser, attribute):
    texts = ["".join(each) for n in range(1, 6) for each in itertools.product("015., ", repeat=n)]
    texts = [text for text in texts if ".." not in text]  # That is a range.
    texts += ["1,500", "1.500", "1,500.5", "1.500,5", "12,34,567", "1'500", "1 500,25", "0,500"]
    texts += ["-3", "−3", "+3", "--3", "1e3", "1E-2", "1e999", "0x10", "1_000", "Infinity", "NaN"]
    texts += ["٣٨", "۳۸.۵", "３８", "३८", "38°C", "38 °c", "0.6", "38 kg"]
    texts += ["٣٨٫٥", "١٫٥٠٠", "١٬٥٠٠", "١٬٥٠٠٫٥", "١,٥٠٠", "٫٥", "1٫2٫3", "3 dollars", "5 percent"]
    texts += ["٣٩،٥", "١،٥٠٠", "١،٥٠٠٫٥", "٣٩،", "،٥", "1،2،3", "٣٩، ٥", "٣٩،٥ °C"]
    texts += ["101 F", "98.6°f", "300 kelvin", "6 months", "1 year", "10d", "2 wks old"]
    texts += ["6 m", "6mm", "3 ft.", "2 inches", "10 m/s", "60 mi/h", "5 m/kg", "2 puff", "2 s"]
    texts += {"$": ["$38", "38 $", "$1,500"], "%": ["0.6%"]}.get(attribute.unit, [])
    tree = tree_of("n,o\n" + "".join(f"{n}.5,{n > 9}\n" for n in range(20)))
    Person(browser, replace(tree, attributes=(attribute,)))
    found = browser.run(
        """const [each] = FACTS.attributes, isFar = n => isOutside(each.plausible, n);
        return arguments[0].map(text => meanings(each, text).map(n => [n, isFar(n)]))""",
        texts,
    )
    for text, meanings in zip(texts, found, strict=True):
        number = in_the_shell(attribute, text)
        if isinstance(number, float):
            assert meanings == [[number, is_far_out(tree, attribute, number)]], text
        else:
            assert len(meanings) == (2 if number == "two" else 0), text
