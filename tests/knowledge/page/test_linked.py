"""Linked tables, totals and lists on the page, against the engine and a plain evaluator."""

import random
from dataclasses import replace

import pytest
from linked import Protocol, plain
from pages import Person, any_answer
from samples import random_rows, tree_of, write

from knowledge import read_table, train
from knowledge.consulting import consultation_of
from knowledge.consulting.result import result_of
from knowledge.exports import page
from knowledge.model.tree import Row
from knowledge.values.conditions import NOT_KNOWN, Interval, OneOf

# Answers whatever the page asks, and returns how it ends.
TALK = """
return arguments[0].map(answers => {
  const given = new Map();
  let each;
  while ((each = new Consultation(FACTS, given)).question !== null) {
    given.set(each.question, answers[each.question]);
  }
  drawResult(each);
  const { evidence, reasons } = explain(each), { conclusion, decided, possible, hits } = each;
  const single = possible.filter(outcome => !outcome.includes('; '));
  return {
    asked: [...given.keys()], conclusion, decided, possible, hits,
    details: single.map(outcome => each.detailsOf(outcome)),
    messages: [evidence, ...reasons].filter(Boolean).map(m => [m.key, m.parts.text?.key ?? null]),
  };
});
"""
FOLLOW_LINKS = r"""
const fits = (text, x) => {
  const [a, b] = text.match(/[\d.]+/g).map(Number);
  const low = text.startsWith('under') || text.endsWith('less') ? -Infinity : a;
  const high = b ?? (/more$|^over/.test(text) ? Infinity : a);
  return (text.startsWith('over') ? x > low : x >= low)
    && (text.includes('under') ? x < high : x <= high);
};
return arguments[0].map(answers => {
  for (let link = document.querySelector('#plain > nav a'); ; ) {
    const section = document.getElementById(link.hash.slice(1));
    const x = answers[section.firstChild.textContent];
    if (x === undefined) return [...section.querySelectorAll('h2, p > b')].map(e => e.textContent);
    const links = [...section.querySelectorAll('a')];
    link = links.find(a => typeof x == 'number' ? fits(a.textContent, x) : a.textContent == x);
  }
});
"""
SEEDS = [(seed, linked) for seed in range(20) for linked in (True, False)]


def embellished(tree, chance, *, is_taught):
    """Give its rows details, and teach it some corrections."""
    if hasattr(tree, "parts"):
        parts = (
            embellished(part, chance, is_taught=is_taught and index > 0)
            for index, part in enumerate(tree.parts)
        )
        tree = replace(tree, parts=tuple(parts))
    elif hasattr(tree, "rows") and tree.policy != "sum":
        notes = [{}, {"note": "a"}, {"note": "a"}, {"note": "b"}]
        tree = replace(
            tree, rows=tuple(r._replace(details=chance.choice(notes)) for r in tree.rows)
        )
    if not is_taught or chance.random() < 0.3:
        return tree

    def condition(attribute):
        if chance.random() < 0.2:
            return NOT_KNOWN
        return (
            Interval(2.0, 4.0) if attribute.is_number else OneOf((chance.choice(attribute.values),))
        )

    def lesson(number):
        attributes = chance.sample(tree.asked, min(2, len(tree.asked)))
        return Row(
            number, {a.name: condition(a) for a in attributes}, chance.choice(tree.concluded)
        )

    return replace(tree, lessons=(lesson(3), lesson(2)))


def assert_ends_alike(browser, tree, cases):
    Person(browser, tree)
    published = tree.attributes_to_publish
    names = [each.name for each in published]
    given = [
        [a.values.index(x) if isinstance(x := case.get(a.name), str) else x for a in published]
        for case in cases
    ]
    for case, found in zip(cases, browser.run(TALK, given), strict=True):
        state = consultation_of(tree, {})
        while attribute := state.question:
            state = state.given(attribute.name, case.get(attribute.name))
        result = result_of(state)
        said = filter(None, [result.evidence.sentence, *result.reasons])
        keys = [[each.key, getattr(each.parts.get("text"), "key", None)] for each in said]
        assert found == {
            "asked": [*map(names.index, state.answers)],
            "conclusion": state.conclusion,
            "decided": state.decided,
            "possible": [*state.possible],
            "hits": [each.outcome for each in result.hits] if result.is_a_list else None,
            "details": [
                [[name, [*texts]] for name, texts in state.details_of(outcome).items()]
                for outcome in state.possible
                if "; " not in outcome
            ],
            "messages": [each for each in keys if "overruled_undecided" not in each],
        }, state


@pytest.mark.parametrize("is_taught", [False, True])
@pytest.mark.parametrize(("seed", "linked"), SEEDS)
def test_the_script_asks_and_ends_as_the_engine_does(browser, tmp_path, seed, linked, is_taught):
    protocol = Protocol(seed, linked=linked)
    tree = embellished(protocol.tree(tmp_path), random.Random(seed), is_taught=is_taught)
    cases = [case for share in (0, 0.2, 0.6) for case in protocol.cases(tree, 15, share)]
    assert_ends_alike(browser, tree, cases)


@pytest.mark.parametrize(("seed", "linked"), SEEDS[:20])
def test_the_links_end_at_the_evaluators_conclusion(browser, tmp_path, monkeypatch, seed, linked):
    monkeypatch.setattr(page.plain, "_MOST_EFFORT_WHEN_COMBINED", 10**9)
    protocol = Protocol(seed, linked=linked)
    tree = protocol.tree(tmp_path)
    Person(browser, tree, scripts=False)
    cases = protocol.cases(tree, 30)
    shown = [{tree.attribute(name).prompt: x for name, x in case.items()} for case in cases]
    for case, (heading, *listed) in zip(cases, browser.run(FOLLOW_LINKS, shown), strict=True):
        expected = protocol.conclude(plain(case))
        if expected and heading == "These apply:":
            assert {*listed} == {*expected.split("; ")}, case
        elif expected or not protocol.may_lack_an_inner_value(plain(case)):
            assert heading == (f"Conclusion: {expected}" if expected else "Undecided"), case


def linked_tree(start, **others):
    """Each of the other tables is its text and its profile."""
    for name, (text, profile) in others.items():
        write(text, f"{name}.csv")
        write(profile, f"{name}.toml")
    write(start, "start.csv")
    write(f'policy = "first"\nuses = {[f"{name}.csv" for name in others]}', "start.toml")
    return train(read_table("start.csv"))


def scored(points, bands="score,action\n>= 3,Treat\n*,Wait\n"):
    rows = "".join(f"sign {n},{each}\n" for n, each in enumerate(points))
    return linked_tree(bands, card=(f"sign,score\n{rows}", 'layout = "scorecard"'))


def texts(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)"
    return browser.run(script, selector)


def test_a_total_is_shown_with_its_points_and_stops_once_its_band_is_sure(browser):
    person = Person(browser, scored([2, 1, 1, 1]))
    person.presses("yes", "no", "yes")
    assert person.sees["heading"] == "Conclusion: Treat"
    assert texts(browser, ".grounds p") == ["score is 3 or 4."]
    assert texts(browser, ".points li") == ["Sign 0? yes+2", "Sign 2? yes+1"]


def any_cases(tree):
    chance = random.Random(0)
    asked = [each for each in tree.attributes_to_publish if each.name not in tree.derived]
    return [{each.name: any_answer(tree, each, chance, 0.2) for each in asked} for _ in range(80)]


@pytest.mark.parametrize(
    "points", [[1, 2, 1, 3, -1, 2], [2**n for n in range(9)], [0.5, 2, 1.5, 2, 1]]
)
def test_totals_that_are_many_or_fall_between_bands(browser, points):
    tree = scored(points, "score,action\n2 or less,Wait\n3-4,Phone\n5-300,Visit\n301+,Admit\n")
    assert_ends_alike(browser, tree, any_cases(tree))


@pytest.mark.parametrize("seed", range(3))
def test_rules_on_top_of_a_noisy_tree_and_a_key(browser, seed):
    header, *rows = random_rows(seed)
    records = "\n".join(",".join(map(str, row)) for row in [header, *rows])
    key = "leaf,bark,species\nround,rough,Oak\nround,smooth,Beech\nlong,*,Willow\n"
    first, second, *_ = sorted({row[-1] for row in rows})
    rules = f"{header[-1]},species,action\n{first},Oak,Fell\n{second},*,Prune\n*,*,Leave\n"
    tree = linked_tree(rules, cases=(records, 'kind = "records"'), key=(key, 'kind = "key"'))
    assert_ends_alike(browser, tree, any_cases(tree))


@pytest.mark.parametrize("scripts", [True, False])
def test_each_outcome_that_applies_has_its_own_details_and_advice(browser, scripts):
    write('[outcomes.Bus]\nadvice = "Bring a photo."', "table.toml")
    rows = "old,poor,help,form\nyes,*,Bus,B1\n*,yes,Rent,R2\nno,*,Bus,B9\n"
    person = Person(browser, tree_of(rows, policy="all", target=["help", "form"]), scripts=scripts)
    person.presses("yes", "yes")
    assert person.sees["heading"] == "These apply:"
    assert "Bus form: B1 Bring a photo. Rent form: R2" in " ".join(browser.text.split())
    if scripts:
        person.presses("Back", "I don't know")
        shown = " ".join(browser.text.split())
        assert "These apply: Bus form: B1 Bring a photo. These may apply: Rent" in shown


def test_a_learned_part_keeps_its_private_columns_to_itself():
    rows = "".join(
        f"{['Ann', 'Bob'][n % 2]}Secret,{n % 4 > 1},{'ab'[n % 4 > 1]}x\n" for n in range(40)
    )
    records = (f"doctor,fever,risk\n{rows}", 'kind = "records"')
    assert "Secret" not in page.write(linked_tree("risk,action\nax,Treat\n*,Wait\n", cases=records))


def test_a_long_scorecard_makes_a_small_page():
    tree = scored([1 + n * n % 17 for n in range(30)], "score,action\n>= 120,Treat\n*,Wait\n")
    assert len(page.write(tree)) < 200_000
