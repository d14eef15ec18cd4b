"""`next`, `to_dict`, `mcp`, the documented web form, and the conveniences for notebooks."""

import asyncio
import os
import random
import re
import runpy
import sys
from html import unescape
from pathlib import Path
from urllib.parse import urlencode

import pytest
from matplotlib.figure import Figure
from mcp import Client, StdioServerParameters
from samples import write

from expert_shell import plot
from knowledge import InputError, consult, load, read_table, save, train
from knowledge.estimator import TreeClassifier

ROOT = Path(__file__).parent.parent.parent
BANDS = "age,colour,dead,do\n1-4,red,yes,a\n5-64,blue,no,b\notherwise,,,c\n"
CASES = {
    "lenses": ({"age": "young", "astigmatic": False, "tearRate": "normal"}, "soft"),
    "pump": ({"smoke or sparks": False, "motor": "humming"}, "Free the impeller"),
    "trees": (
        {"leaf shape": "lobed", "leaf pairs": False, "leaf edge": "smooth", "fruit": "acorn"},
        "Oak",
    ),
    "repairs": (
        {"smell of gas": False, "problem": "leak", "near electrics": False, "flow": "steady"},
        "Turn off the water",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_sdks_client_holds_a_consultation(name):
    truth, outcome = CASES[name]
    env = {"PYTHONPATH": str(ROOT), "HOME": os.getcwd(), "XDG_STATE_HOME": os.getcwd()}
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "expert_shell", "mcp", name], env=env
    )

    async def talk():
        async with Client(server) as client:

            async def call(answers, tool="consult"):
                result = await client.call_tool(tool, {"answers": answers})
                assert not result.is_error, result.content
                return result.structured_content

            async def finish(answers):
                while question := (turn := await call(answers))["question"]:
                    assert (turn["conclusion"], turn["decided"]) == (None, False)
                    assert all((await call(answers, "explain")).values())
                    answers[question["name"]] = truth.get(question["name"])
                return turn

            first = (await call({}))["question"]
            turn = await call({first["name"]: "qwerty"})
            assert turn["question"] == first
            assert turn["refused"][0]["choices"] == first["choices"] != []
            turn = await finish(answers := {})
            assert (turn["conclusion"], turn["decided"]) == (outcome, True)
            explained = await call(answers, "explain")
            assert [*explained] == ["why", "how", "whatif"]
            assert outcome in explained["how"]
            turn = await finish(answers := {first["name"]: None})
            expected = consult(load(name), answers)
            assert (turn["possible"], turn["decided"]) == ([*expected.possible], expected.decided)
            for tool in ("consult", "explain"):
                result = await client.call_tool(tool, {"answers": {"zzz": 1}})
                assert result.is_error and "zzz" in result.content[0].text

    asyncio.run(talk())
    assert os.listdir() == []


def test_a_missing_sdk_is_one_sentence(shell, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp.server", None)
    monkeypatch.delitem(sys.modules, "expert_shell.commands.assistant", raising=False)
    assert shell("mcp", "lenses") == (
        2,
        "",
        'mcp needs an extra, which pip install ".[mcp]" adds.\n',
    )


@pytest.mark.parametrize("name", [*CASES, "penguins"])
def test_next_and_to_dict_end_as_consult_does(name, shell):
    tree, chance = load(name), random.Random(1)
    save(tree, "tree.pkl")
    for _ in range(8):
        answers = {}
        while question := (turn := consult(tree).to_dict(answers))["question"]:
            assert not (turn["refused"] or turn["decided"] or turn["label"] or turn["advice"])
            values = [each["value"] for each in question["choices"]]
            answers[question["name"]] = chance.choice([*values, "?"])
        facts = [f"{key}={text}" for key, text in answers.items()]
        assert shell("next", name, *facts).json == [turn] == [consult(tree, answers).to_dict()]
        [printed] = shell("consult", "tree.pkl", "--json", typed="\n".join(facts)).json
        assert printed.items() <= turn.items()


@pytest.mark.parametrize(
    "name, given, said, if_yes",
    [
        ("dead", 1, "not a value", None),
        ("dead", "", "not a value", None),
        ("dead", ["yes"], "one text", None),
        ("dead", "yes it's broken", "did not understand", None),
        ("colour", "green", "anything else", {"colour": "anything else"}),
        ("age", 4.5, "Is it 4 or 5?", None),
        ("age", True, "not a number", None),
        ("age", 5000, "unusual", {"age": "5000 confirmed"}),
    ],
)
def test_what_a_terminal_would_ask_about_is_refused(name, given, said, if_yes):
    start = consult(train(read_table(write(BANDS))))
    settled = {"age": 70, "colour": "red", "dead": "no"}
    assert start.to_dict(settled)["conclusion"] == "c"
    turn = start.to_dict(settled | {name: given})
    [refusal] = turn["refused"]
    assert (said in refusal["message"], refusal["if_yes"]) == (True, if_yes)
    assert (turn["question"]["name"], turn["conclusion"], turn["decided"]) == (name, None, False)
    assert start.to_dict(settled | (if_yes or {}))["conclusion"] == "c"


def test_the_result_is_worded_by_the_profile():
    write(
        'notice = "Take care."\n[outcomes.a]\nlabel = "Act"\nadvice = "Go."\nimportance = 5',
        "t.toml",
    )
    start = consult(train(read_table(write(BANDS, "t.csv"))))
    turn = start.to_dict({"age": 2, "colour": "red", "dead": True})
    keys = ("label", "advice", "urgent", "notice", "evidence")
    assert [turn[key] for key in keys] == ["Act", "Go.", True, "Take care.", "row 2"]
    turn = start.to_dict({"age": 2, "colour": "red", "dead": None})
    assert (turn["label"], turn["urgent"]) == (None, False)
    assert {each["label"]: each["urgent"] for each in turn["outcomes"]} == {"Act": True, "c": False}


def test_each_outcome_that_applies_has_its_own_details():
    table = write("age,student,perk,desk\n>= 65,*,bus,A\n*,yes,rail,B\notherwise,,nothing,\n")
    turn = consult(train(read_table(table, policy="all"))).to_dict({"age": 70, "student": True})
    details = {each["label"]: each["labelled_details"] for each in turn["outcomes"]}
    assert details == {"bus": {"desk": ["A"]}, "rail": {"desk": ["B"]}}


def test_a_refused_list_offers_its_ticks():
    table = write("signs,do\n" + "cough; fever,a\ncough,b\nrash; fever,c\nrash,b\n" * 4)
    [refusal] = consult(train(read_table(table))).to_dict({"signs": "itch"})["refused"]
    assert [each["value"] for each in refusal["choices"]] == ["cough", "fever", "rash"]


def test_the_callers_mistakes_are_errors(shell):
    assert shell("next", "lenses", "agee=young")[:2] == (2, "")
    assert shell("next", "lenses", "young")[:2] == (2, "")
    assert "for programs" in shell(typed="train lenses / mcp").err


def test_next_can_still_begin_an_answer(shell):
    write("when,do\nnext week,wait\ntoday,go\n", "t.csv")
    done = shell("consult", "t.csv", "--kind", "rules", "--json", typed="next")
    assert done.json[0]["conclusion"] == "wait"


def test_a_half_answered_consult_names_the_question(shell, lenses):
    done = shell("consult", "lenses", "--json", typed="normal")
    assert (done.status, lenses.attribute("astigmatic").prompt in done.err) == (2, True)


def test_a_second_fact_is_kept(lenses):
    both = "young and not astigmatic"
    assert consult(lenses).answer("age", both).answers == {"age": "young", "astigmatic": "no"}
    pump = consult(load("pump")).answer("smoke or sparks", "no, the motor is humming")
    assert pump.answers == {"smoke or sparks": "no", "motor": "humming"}
    [refusal] = consult(lenses).to_dict({"astigmatic": "yes", "age": both})["refused"]
    assert "two different answers for astigmatic" in refusal["message"]


def test_the_web_form_in_the_docs():
    docs = (ROOT / "docs/embedding.md").read_text("utf-8")
    Path("form.py").write_text(re.search(r"```python\n(.*?)```", docs, re.S)[1])
    app, fields = runpy.run_path("form.py")["app"], []
    pages = []
    for typed in ('"><script>', "no", "humming", None):
        query = urlencode([*fields, ("utm_source", "mail")])
        pages.append(app({"QUERY_STRING": query}, lambda *_: None)[0].decode())
        inputs = re.findall(r'name="(.*?)"(?: value="(.*?)")?', pages[-1])
        fields = [(unescape(name), unescape(value) or typed) for name, value in inputs]
    assert "&lt;script&gt;" in pages[1] and "<script>" not in "".join(pages)
    assert pages[-1].startswith("<p>Free the impeller</p>") and not fields


def test_a_file_comes_before_an_example(lenses):
    assert (read_table("lenses").cases, load("lenses").size) == (24, lenses.size)
    save(lenses, "fish")
    assert load("fish").target == lenses.target


def test_a_notebook_shows_a_trees_rules_as_text():
    tree = train(read_table(write("a,do\nx<b>,go\ny,stay\n"), kind="rules"))
    assert "x&lt;b&gt; THEN go" in tree._repr_html_()


def test_plot_takes_axes_and_a_fitted_estimator():
    model = TreeClassifier().fit([["a"], ["b"]] * 3, ["left", "right"] * 3)
    figure = Figure()
    ours, other = figure.subplots(1, 2)
    assert plot(model, ax=ours) is figure
    assert {"left", "right"} <= {each.get_text() for each in ours.texts} and not other.texts
    with pytest.raises(InputError, match="fitted"):
        plot(TreeClassifier())


def test_a_turn_names_the_answer_that_was_done_without():
    answers = {"flipper_length_mm": None, "bill_length_mm": 38, "bill_depth_mm": 19}
    turn = consult(load("penguins")).to_dict(answers)
    assert (turn["decided"], turn["without"]) == (True, ["flipper_length_mm"])
    assert turn["title"] == "Penguins of the Palmer Archipelago"


def test_advice_on_an_unclear_number_keeps_its_unit():
    [refusal] = consult(load("penguins")).to_dict({"flipper_length_mm": "1,500 cm"})["refused"]
    assert "Write 1500 cm or 1.5 cm." in refusal["message"]
