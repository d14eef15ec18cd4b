"""Sheets that are not in ordinary rows, other formats, and tables with one slip."""

import csv
import itertools
import random
from pathlib import Path

import pytest
from samples import as_csv, table_of, tree_of, write

from knowledge import InputError, consult, read_table
from knowledge.examples import example_path


def lines(text):
    return text.replace(" / ", "\n") + "\n"


def firm(tree, answers):
    result = consult(tree, answers)
    return result.conclusion if result.decided else None


@pytest.mark.parametrize("corner", ["weight", "weight\\zone", ""])
def test_every_cell_of_a_grid_is_concluded(corner):
    sides, tops = ["< 1 kg", "1-5 kg", "> 5 kg"], ["zone 1", "zone 2", "zone 3"]
    cells = [["post", "post", "air"], ["post", "", "air"], ["van", "van", "ship"]]
    text = as_csv(
        [[corner, *tops], *([side, *row] for side, row in zip(sides, cells, strict=True))]
    )
    assert "--layout grid" in " ".join(table_of("Rates\n" + text).notes)
    tree = tree_of("Rates\n" + text, layout="grid")
    side, top = tree.position
    found = [[firm(tree, {side: kg, top: zone}) or "" for zone in tops] for kg in (0.5, 3, 9)]
    assert (found, top) == (cells, "zone")


def test_rules_in_columns():
    text = lines("Conditions,R1,R2,R3 / prints,N,N,Y / light,Y,N,- / Action,ink,cable,nothing")
    with pytest.raises(InputError, match="--layout columns"):
        table_of(text)
    tree = tree_of(text, layout="columns")
    cases = ({"prints": a, "light": b} for a, b in itertools.product("NY", "YN"))
    assert [firm(tree, case) for case in cases] == ["ink", "cable", "nothing", "nothing"]


def test_actions_that_are_ticked():
    text = lines("if,1,2,3 / valid,Y,Y,N / funds,Y,N,- / Pay,X,, / Warn,,X,X / Keep card,,,X")
    tree = tree_of(text, layout="columns")
    cases = ({"valid": a, "funds": b} for a, b in ("YY", "YN", "NY"))
    assert [firm(tree, case) for case in cases] == ["Pay", "Warn", "Warn; Keep card"]


def test_species_in_columns():
    text = lines("character,Alba,Beta,Cera / leaf,round,long,long / flower,red,red,white or blue")
    text += "stem,hairy,smooth,hairy\n"
    assert "--layout columns" in " ".join(table_of(text).notes)
    tree = tree_of(text, layout="columns")
    assert (tree.kind, firm(tree, {"leaf": "long", "flower": "blue"})) == ("key", "Cera")


def test_raters_are_not_rules_in_columns():
    rows = [[site, *marks] for site in "ns" for marks in itertools.product("pf", repeat=3)]
    assert table_of([["site", "R1", "R2", "R3"], *rows]).kind == "records"


STEPS = [
    ("1", "Leaves simple, or lobed", "Oak"),
    ("1", "Leaves in leaflets", "2"),
    ("2", "Leaflets 3-5; not hairy", "3"),
    ("2", "Otherwise", "Rowan"),
    ("3", "Buds black", "Ash"),
    ("3", "Buds purple/red", "Elder"),
]


@pytest.mark.parametrize("style", ["letters", "primes", "blanks", "two columns"])
def test_a_key_in_steps_is_asked_step_by_step(style):
    marks = {"letters": "ab", "primes": ["", "'"], "two columns": ["a.", "b."]}.get(style, ["", ""])
    with open("table.csv", "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["Couplet", "Lead", "Go to", *["Name"] * (style == "two columns")])
        for place, (step, lead, end) in enumerate(STEPS):
            label = "" if style == "blanks" and place % 2 else step + marks[place % 2]
            ends = [end, ""] if end.isdigit() else ["", end]
            writer.writerow([label, lead, *(ends if style == "two columns" else [end])])
    with pytest.raises(InputError, match="--layout steps"):
        read_table("table.csv")
    tree = tree_of(Path("table.csv").read_text(), layout="steps")
    stack, reached = [(consult(tree), "1")], []
    for state, step in stack:
        leads = [(lead, end) for number, lead, end in STEPS if number == step]
        assert list(state.question.values) == [lead for lead, _ in leads]
        for lead, end in leads:
            after = state.answer(state.question.name, lead)
            if end.isdigit():
                stack.append((after, end))
            else:
                reached.append((after.question, after.conclusion == end, after.decided))
    assert reached == [(None, True, True)] * 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1a,big,2 / 1b,small,7 / 2a,red,A / 2b,blue,B", "Row 3 goes to step 7"),
        ("1a,big,2 / 1b,small,C / 2a,red,A / 2b,blue,1", "Row 5 goes back to step 1"),
        ("1a,big,D / 1b,small,C / 2a,red,A / 2b,blue,B", "Row 4: nothing goes to step 2"),
        ("1a,big,2 / 1b,small,C / 2a,red,A", "Row 4 is the only lead"),
    ],
)
def test_broken_steps_are_named(text, message):
    with pytest.raises(InputError, match=message):
        table_of(lines(f"step,lead,next / {text}"), layout="steps")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("JSON", '[\n {"a": 1, "b": 2},\n {"a": 3, "b": 4}\n]'),
        ("JSON", '{"nodes": {"a": 1}}'),
        ("XML", '<?xml version="1.0"?>\n<a>1,2</a>'),
        ("XML", "<rows>\n<row>1,2</row>\n</rows>"),
        ("HTML", "<!DOCTYPE html><table></table>"),
        ("NEXUS", "#NEXUS\nBEGIN DATA;\nMATRIX\n a 01\n b 10\n"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_another_format_is_named(name, text, encoding):
    with pytest.raises(InputError, match=f"the {name} format"):
        table_of(text.encode(encoding))


def test_a_column_is_not_left_out_for_its_name():
    counts = random.Random(0).sample(range(50, 400), 60)
    rows = [["mf"[n % 2], n, "refer" if n < 150 else "home"] for n in counts]
    assert table_of([["sex", "platelet number", "advice"], *rows]).left_out == {}


def test_a_keys_links_are_shown_and_not_asked():
    rows = [
        [name, n % 2, n // 2, f"https://example.org/wiki/{name}"] for n, name in enumerate("ABCD")
    ]
    tree = tree_of([["species", "a", "b", "page"], *rows])
    assert consult(tree, {"a": 1, "b": 0}).details == {"page": "https://example.org/wiki/B"}


@pytest.mark.parametrize("slip", ["*", "-", "n/a", "", "again"])
@pytest.mark.parametrize("name", ["weather", "pump", "trees"])
def test_one_slip_does_not_change_what_a_table_means(name, slip):
    def meaning(rows):
        table = read_table(write(as_csv(rows)))
        return table.kind, table.target, [*table.position]

    rows = [line.split(",") for line in example_path(name).read_text().splitlines()]
    clean, changed = meaning(rows), []
    for row, column in itertools.product(range(1, len(rows)), range(len(rows[0]))):
        edited = [list(each) for each in rows + [rows[row]] * (slip == "again")]
        edited[row][column] = rows[row][column] if slip == "again" else slip
        is_the_only_condition = sum(each[column] not in "*" for each in rows[1:]) == 1
        try:
            if meaning(edited) != clean and not is_the_only_condition:
                changed.append((row, column))
        except InputError:
            pass
    assert changed == []


@pytest.mark.parametrize(
    ("text", "options", "target", "asked"),
    [
        (
            "role,action,on,ok / admin,*,*,y / user,read,doc,y / user,write,*,n",
            {},
            "ok",
            "role action on",
        ),
        ("to,size,band / UK,s,A / UK,l,B / otherwise,s,C / otherwise,l,D", {}, "band", "to size"),
        (
            "seats,type,pass,advice / 2,car,*,go / 8,van,yes,go / 50,bus,no,stop",
            {},
            "advice",
            "seats type pass",
        ),
        (",north,south / small,x, / big,,z", {"layout": "grid"}, "outcome", "row column"),
        (
            "diagnosis,a,b / flu,yes,- / pox,yes,yes / flu,no,no / cold,no,any",
            {},
            "diagnosis",
            "a b",
        ),
    ],
)
def test_no_condition_is_taken_for_a_label_or_a_detail(text, options, target, asked):
    table = table_of(lines(text), **options)
    assert (table.target, " ".join(table.position)) == (target, asked)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("pay,kids,grant / low,1,yes / high,3,no / below average,2,yes / very high,5,no", 4),
        ("yes,,,call / no,yes,yes,see / no,yes,no,see / no,no,yes,rest / no,no,no,rest", 5),
    ],
)
def test_no_row_is_taken_for_a_total_or_a_title(text, rows):
    assert table_of(lines(text), header=rows == 4).cases == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("to,who,sum,o / UK,trade,<9,a / ,,9+,b / EU,trade,any,c / ,shop,any,d", "could mean 'UK'"),
        (
            "task,wet,mask / sand,no,x / sand,no,x / wash,yes, / sand,yes,x",
            "mask, is empty in 1 row",
        ),
    ],
)
def test_blanks_that_may_mean_something_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        table_of(lines(text))
