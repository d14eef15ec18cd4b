"""The numbered steps are rendered as Markdown, and then followed as a reader follows them."""

import random
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from samples import as_csv, example, random_answers, random_tree, tree_of, write
from written import Scan, as_the_tree_spells, every_case, random_table

from knowledge import InputError, consult, export, read_table, train
from knowledge.exports import is_export, markdown


def rendered(tree):
    export(tree, "steps.md")
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return ElementTree.fromstring(f"<body>{parser.render(Path('steps.md').read_text())}</body>")


def words(element):
    return " ".join("".join(element.itertext()).split())


def is_within(text, number):
    low, high = r"(?:(over )?([\d.]+) to )?", r"(under )?([\d.]+)(?: mm)?( or less)?"
    if found := re.fullmatch(r"(over )?([\d.]+)(?: mm)?( or more)?", text):
        end = float(found[2])
        return number > end if found[1] else number >= end if found[3] else number == end
    is_over, start, is_under, end, _ = re.fullmatch(low + high, text).groups()
    is_above = not start or (number > float(start) if is_over else number >= float(start))
    return is_above and (number < float(end) if is_under else number <= float(end))


def fits(attribute, answer, text):
    if attribute.is_number:
        return text == "any number" or any(is_within(p, answer) for p in text.split(", or "))
    return text == attribute.label(answer)


def follow(tree, page, case):
    """Return what is printed where the answers end. Each must fit just one line of its step."""
    steps = [*zip(page.findall("h2"), page.findall("ul"), strict=True)]
    then = "Go to 1."
    while found := re.fullmatch(r"Go to (\d+)\.", then):
        heading, lines = steps[int(found[1]) - 1]
        [asked] = (each for each in tree.asked if words(heading) == f"{found[1]}. {each.prompt}")
        [line] = (
            line
            for line in lines
            if any(fits(asked, case[asked.name], words(each)) for each in line.iter("em"))
        )
        then = words(line).partition(" → ")[2]
    return then


def conclusion_in(ending):
    found = re.match(r"Conclusion: (.+?)(?: \(|$)", ending)
    assert found or ending.startswith("Undecided.")
    return found and found[1]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", ["rules", "key"])
def test_the_steps_agree_with_the_rows(kind, seed):
    rows, tree = random_table(seed, kind)
    page, every = rendered(tree), list(every_case(tree))
    scan = Scan(rows, every)
    # A key stops asking once one row is left, so it is tried on the things that it describes.
    cases = [case for case in every if kind == "rules" or scan.winner(case)]
    for case in random.Random(seed).choices(cases, k=100):
        fitting = [row.outcome for row in rows if row.fits(case)]
        expected = scan.outcome(case) if kind == "rules" or len(fitting) == 1 else None
        assert conclusion_in(follow(tree, page, as_the_tree_spells(tree, case))) == expected


@pytest.mark.parametrize("seed", range(4))
def test_the_steps_of_a_learned_and_taught_tree(seed, shell):
    tree, chance = random_tree(seed), random.Random(seed)
    cases = [random_answers(tree, chance) for _ in range(100)]
    if seed > 1:
        facts = [f"{name} = {answer}" for name, answer in cases[0].items()]
        shell("table.csv", typed=" / ".join([*facts, "teach new --new"]))
        tree = train(read_table("table.csv"))
        assert tree.lessons
    page, held = rendered(tree), [consult(tree, case) for case in cases]
    endings = [conclusion_in(follow(tree, page, case)) for case in cases]
    assert endings == [each.conclusion if each.decided else None for each in held]


def test_the_profiles_wording_and_advice(lenses):
    page = rendered(lenses)
    assert words(page.find("h2")) == "1. Is your tear production reduced or normal?"
    ending = follow(lenses, page, {"tearRate": "reduced"})
    advice = lenses.outcome("no lenses").advice
    assert ending == f"Conclusion: no lenses (12 of 12 matching cases) {advice}"


def test_details_and_undecided_endings():
    tree = tree_of("a,o,when\np,go,now\nq,go,soon\nq,stay,never\n", kind="rules", target="o,when")
    page = rendered(tree)
    assert follow(tree, page, {"a": "p"}) == "Conclusion: go (row 2) when: now"
    assert follow(tree, page, {"a": "q"}) == (
        "Undecided. It could be go or stay (row 3 or 4). "
        "These rows of the table disagree, and it does not say which wins: 3, 4. "
        "go: when: soon stay: when: never"
    )


def test_every_value_of_a_long_line_is_printed():
    tree = tree_of(f"a,o\n{'; '.join(f'v{n}x' for n in range(20))},go\n*,stay\n")
    assert conclusion_in(follow(tree, rendered(tree), {"a": "v19x"})) == "go"


def test_a_tree_with_no_questions():
    assert words(rendered(tree_of("a,o\nx,y\nz,y")).findall("p")[-1]).startswith("Conclusion: y")


@pytest.mark.parametrize(
    "text",
    [
        *["<b>&amp;</b>", "*a* _b_ `c` ~~d~~", "![a](b) [c]", "# a #", "1. a", "2) a", "- a"],
        *["+ a", "===", "---", "> a", "a\\", "(a)", "a | b", "<!--", "1.5 m", "a\n\n# b", "```"],
    ],
)
def test_a_users_text_stays_text(text):
    quoted = f"'''{text}'''"
    profile = f"title = {quoted}\n[outcomes.go]\nadvice = {quoted}\n[attributes.a]\n"
    write(f"{profile}question = {quoted}\nhelp = {quoted}\nlabels.p = {quoted}\n", "table.toml")
    page = rendered(tree_of("a,o\np,go\nq,stay\np,go\nq,stay\n"))
    assert {each.tag for each in page.iter()} == {
        "body",
        "h1",
        "h2",
        "p",
        "ul",
        "li",
        "em",
        "strong",
    }
    places = [page.find("h1"), page.findall("p")[-1], page.find(".//em"), page.find(".//li/ul")]
    assert [*map(words, places)] == [" ".join(text.split())] * 4


def test_a_checklist_has_two_steps_for_each_row():
    rows = [["yes" if n // 2 == row else "*" for n in range(60)] + [f"o{row}"] for row in range(30)]
    tree = tree_of(as_csv([[*(f"q{n}" for n in range(60)), "o"], *rows]), kind="rules")
    page = rendered(tree)
    assert len(page.findall("h2")) == 60
    assert (
        follow(tree, page, dict.fromkeys(tree.position, "no")) == "Undecided. No rule covers this."
    )


def test_too_many_steps_are_refused(monkeypatch):
    monkeypatch.setattr(markdown, "MOST_FORKS", 5)
    with pytest.raises(InputError, match="too many steps"):
        export(example("soybean")[1], "steps.md")


def test_only_an_earlier_export_is_known_for_one(lenses):
    export(lenses, "steps.md")
    assert (is_export(Path("steps.md")), is_export(write("# Notes\n", "notes.md"))) == (True, False)
