"""A profile's intro, notice and labels reach people, and programs keep the table's own names."""

from pathlib import Path

import pytest
from pages import Person
from samples import example, write

from knowledge import InputError, export, load, read_table, save, train

OPENING = 'intro = "About <b>your</b> child."\nnotice = "Not medical advice."\n'
RULES = "rash,fever,action,urg\nyes,*,er,R\n*,yes,gp,A\notherwise,,home,\n"
WORDING = """
[attributes.action]
labels = { er = "overridden", gp = "See a doctor", home = "Stay in bed" }
[attributes.urg]
label = "How soon"
labels = { R = "at once", A = "today" }
[outcomes.er]
label = "Hospital"
importance = 5
[outcomes.gp]
importance = 4.9
"""
TARGETS = 'target = ["action", "urg"]\n'
DMN = """<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/">
<decision id="d" name="D"><decisionTable>
<input><inputExpression><text>rash</text></inputExpression></input>
<output name="action"/><output name="urg"/>{}</decisionTable></decision></definitions>"""
DMN_RULE = (
    '<rule><inputEntry><text>"{}"</text></inputEntry><outputEntry><text>"{}"</text></outputEntry>'
    '<outputEntry><text>"{}"</text></outputEntry></rule>'
)
KINDS = ["rules", "records", "all", "linked", "dmn", "saved"]


def source(kind):
    """In each, a rash leads to `er`, with `R` for its detail."""
    name, text, options = "t.csv", RULES, TARGETS
    if kind == "records":
        text = "rash,fever,action,urg\n" + "yes,no,er,R\nno,yes,gp,A\nno,no,home,\n" * 3
        options += 'kind = "records"\nask_first = ["rash"]\n'
    elif kind == "all":
        options += 'policy = "all"\n'
    elif kind in ("linked", "saved"):
        write("rash,Risk\nyes,hi\notherwise,lo\n", "risk.csv")
        write(
            '[attributes.risk]\nlabel = "The danger"\n[outcomes.hi]\nlabel = "grave"', "risk.toml"
        )
        write("fever,action,urg\nyes,gp,A\notherwise,home,\n", "mild.csv")
        write(TARGETS, "mild.toml")
        text = "risk,action,urg\nhi,er,R\notherwise,go to mild,\n"
        options += 'uses = ["risk.csv", "mild.csv"]\n'
    elif kind == "dmn":
        rows = [("yes", "er", "R"), ("no", "gp", "A"), ("faded", "home", "A")]
        name, text, options = "t.dmn", DMN.format("".join(DMN_RULE.format(*r) for r in rows)), ""
    write(text, name)
    write(OPENING + options + WORDING, "t.toml")
    if kind == "saved":
        save(train(read_table(name)), name := "t.pkl")
    return name


def tree_of(kind):
    return (load if kind == "saved" else lambda name: train(read_table(name)))(source(kind))


def to_hospital(kind):
    return ["yes", "no"] if kind == "all" else ["yes"]


def assert_worded(text, kind):
    expected = ["Not medical advice.", "Conclusion: Hospital", "How soon: at once"]
    assert [each for each in expected if each not in text] == [], text
    assert "URGENT" in text.upper()
    assert "urg:" not in text
    if kind in ("linked", "saved"):
        assert "The danger" in text
        assert "grave" in text


@pytest.mark.parametrize("kind", KINDS)
def test_the_shell_shows_labels_and_the_json_keeps_names(shell, kind):
    name, typed = source(kind), " / ".join(to_hospital(kind))
    done = shell("consult", name, typed=f"{typed} / => hospital / => er")
    assert done.status == 0, done
    assert_worded(done.out, kind)
    assert "About <b>your</b> child." in done.out
    [result] = shell("consult", name, "--json", typed=typed).json
    assert (result["conclusion"], result["details"]) == ("er", {"urg": "R"})
    write("rash,fever\nyes,no\n", "cases.csv")
    classified = shell("classify", name, "cases.csv").out
    assert "er" in classified.replace(",", " ").split()
    assert "Hospital" not in classified


@pytest.mark.parametrize("kind", KINDS)
def test_the_printed_steps_show_labels_and_programs_keep_names(kind):
    tree = tree_of(kind)
    export(tree, "t.md")
    steps = Path("t.md").read_text()
    assert_worded(steps, kind)
    assert r"About \<b\>your\</b\> child." in steps
    assert steps.count("Urgent") == steps.count("Hospital")
    export(tree, "t.py")
    assert "Hospital" not in Path("t.py").read_text()


@pytest.mark.parametrize("scripts", [True, False])
@pytest.mark.parametrize("kind", KINDS)
def test_the_page_and_its_printout_show_labels(browser, kind, scripts):
    person = Person(browser, tree_of(kind), scripts=scripts)
    shown = "return document.body.innerText"
    assert "About <b>your</b> child.\n\nNot medical advice." in browser.run(shown)
    person.presses(*to_hospital(kind))
    assert_worded(browser.run(shown), kind)
    assert browser.run(shown).count("Not medical advice.") == 1 + scripts
    browser.emulate(media="print")
    assert_worded(browser.run(shown), kind)
    assert browser.run(shown).count("Not medical advice.") == 1


@pytest.mark.parametrize(("kind", "answers"), [("all", ["yes", "yes"]), ("rules", ["?", "yes"])])
def test_in_a_list_only_the_urgent_outcome_is_marked(shell, browser, kind, answers):
    said = " ".join(shell("consult", source(kind), typed=" / ".join(answers)).out.split())
    person = Person(browser, tree_of(kind))
    person.presses(*(each.replace("?", "I don't know") for each in answers))
    assert person.sees["ranking"] == [["UrgentHospital"], ["See a doctor"]]
    assert said.count("Urgent") == 1
    assert "See a doctor" in said
    assert "How soon: today" in said


def test_a_ranking_of_cases_marks_the_urgent_outcome(shell):
    said = shell("consult", source("records"), typed="? / ?").out
    assert "Hospital (Urgent!)" in said
    assert said.count("Urgent") == 1


@pytest.mark.parametrize("options", [[], ["--wording"]])
def test_a_picture_shows_labels_only_with_wording(shell, options):
    assert shell("plot", source("rules"), "-o", "t.svg", *options).status == 0
    assert ("Hospital" in Path("t.svg").read_text()) == bool(options)


def test_a_list_is_expected_by_labels_or_names(shell):
    done = shell("consult", source("all"), typed="yes / yes / => see a doctor; er")
    assert done.status == 0
    assert "Conclusion: Hospital; See a doctor" in done.out


def test_teach_takes_a_label_and_stores_the_name(shell, browser):
    done = shell("consult", source("rules"), typed="no / no / teach see a doctor")
    assert done.status == 0, done
    tree = train(read_table("t.csv"))
    assert [lesson.outcome for lesson in tree.lessons] == ["gp"]
    person = Person(browser, tree)
    person.presses("no", "no")
    assert "would be Stay in bed" in browser.run("return document.body.innerText")


@pytest.mark.parametrize(
    ("wording", "error"),
    [
        ('[outcomes.er]\nlabel = "GP"', "Two outcomes read 'GP'"),
        ('[attributes.action]\nlabels = { er = "Go", gp = "go" }', "Two outcomes read 'go'"),
        ('[attributes.rash]\nlabel = "Spots"', "Give it a question"),
    ],
)
def test_a_label_that_would_mislead_is_refused(wording, error):
    write(TARGETS + wording, "table.toml")
    write(RULES)
    with pytest.raises(InputError, match=error):
        read_table("table.csv")


def test_a_label_for_no_cell_is_noted():
    write(TARGETS + '[attributes.urg]\nlabels = { G = "next week" }', "table.toml")
    write(RULES)
    assert any("'next week' is not used" in note for note in read_table("table.csv").notes)


def test_the_examples_have_their_notice_and_readable_names(shell):
    assert "not medical advice" in shell("lenses", typed="reduced").out
    _, soybean = example("soybean")
    assert all(each.label and each.label[0] == each.label[0].upper() for each in soybean.outcomes)
    assert soybean.label("alternarialeaf-spot") == "Alternaria leaf spot"
