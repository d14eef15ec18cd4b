"""Each program concludes rightly from clean cells, and concludes nothing from any others."""

import math
import random
import sqlite3
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from programs import DATABASES, EVERY_PROGRAM, by_clips, by_duckdb, by_postgresql, by_python
from samples import random_tree, tree_of, write
from written import random_table

from knowledge import InputError, classify, export, load, read_table, save, train
from knowledge.consulting import consultation_of
from knowledge.model.tree import Row
from knowledge.values.conditions import NOT_KNOWN, OneOf

every_program = pytest.mark.parametrize("program", EVERY_PROGRAM)


def table(header, rows, copies=3):
    return "\n".join([header, *rows.split("|") * copies, ""])


def with_column(tree, **fields):
    """Change what a tree knows of its column `a`."""
    changed = [replace(each, **fields) if each.name == "a" else each for each in tree.attributes]
    return replace(tree, attributes=tuple(changed))


def conclusions(program, tree, cells, *types):
    """Return the conclusion for each cell of the column `a`."""
    return program(tree, [{"a": cell} for cell in cells], *types)


BINS = table("a,o", "<=30,young|31...40,middle|>40,old")
DOSES = table("a,o", "1.5,low|2.5,low|3.5,low|7.5,high|8.5,high")
LISTS = table("a,o", "vpn; email,net|email,mail|Übel; vpn,net|email; Übel,sick|Übel,sick|,fine")
PANGRAM = "съешь же ещё этих мягких французских булок да выпей чаю"
CAPITALS = (
    f"a,o\nÉlevé,nurse\n{PANGRAM},eat\ngroß,scale\nİzmir,east\nοδός,road\nchest,lab\n*,home\n"
)
IN_ANY_CASE = {"éLEVÉ": "nurse", "ÉleVÉ": "nurse", PANGRAM.title().swapcase(): "eat"}
IN_ANY_CASE |= {"GROSS": "scale", "Groß": "scale", "İZMİR": "east", "ΟΔΌΣ": "road"}
IN_ANY_CASE |= {" Chest ": "lab", "Anything Else": "home"}

# A table, its options, and cells of its column `a` with the conclusion that each should get.
COLUMNS = {
    "ticks": (
        table("a,o", "x,quit|,fine"),
        {},
        {"x": "quit", " X": "quit", "yes": "quit", "": "fine", None: "fine", "no": "fine"}
        | {"?": None, "xx": None},
    ),
    "booleans for ticks": (table("a,o", "x,quit|,fine"), {}, {True: "quit", False: "fine"}),
    "booleans": (
        table("a,o", "TRUE,quit|FALSE,fine"),
        {},
        {True: "quit", False: "fine", None: None},
    ),
    "yes and no": (
        "a,o\nyes,go\n*,stay\n",
        {},
        {"Y": "go", "true": "go", "NO": "stay", "anything else": "stay", "yse": None, "": None},
    ),
    "words": (
        table("a,o", "dark red,one|pale,two|rosé,three"),
        {},
        {" DARK Red ": "one", "ROSÉ": "three", "rose": None, "darkred": None, None: None},
    ),
    "capitals": (CAPITALS, {}, IN_ANY_CASE | {"chets": None, "Eleve": None, "knee": None}),
    "genotypes": (
        table("a,o", "BB,brown|Bb,mixed|bb,blue|albino,pink"),
        {},
        {"BB": "brown", "Bb": "mixed", "bb": "blue", "bB": None, "ALBINO": "pink"},
    ),
    "codes": (table("a,o", "0,off|1,on"), {}, {0.0: "off", 1.0: "on", 2.0: None, 0.5: None}),
    "codes as text": (
        "a,o\n1,one\n2,two\n*,other\n",
        {},
        {"1.0000": "one", "02": "two", "3": None, "1-2": None, "true": None},
    ),
    "bins": (
        BINS,
        {"missing": ["999"]},
        {"31...40": "middle", "35": "middle", "30": "young", "40.5": "old", ">40": "old"}
        | {"30.5": None, "999": None, "1-2": None, "35 kg": None},
    ),
    "numbers for bins": (BINS, {}, {-1: "young", 31: "middle", 40: "middle", 41: "old"}),
    "bins that share an end": (
        table("a,o", "0-5,low|5-10,high"),
        {"kind": "records"},
        {4: "low", 5: None, 6: "high", 11: None},
    ),
    "lists": (
        LISTS,
        {},
        {"VPN": "net", "email ,vpn": "net", "email; ÜBEL": "sick", "": "fine", "none": "fine"}
        | dict.fromkeys(["openvpn", "email; vnp", "email vpn", "?"]),
    ),
    "a blank for none": (
        table("a,o", "E1,reset|E2,call|,fine"),
        {},
        {"e1": "reset", "": "fine", None: "fine", "None": "fine", "?": None},
    ),
    "a mark for missing": (
        DOSES,
        {"missing": ["999"]},
        {2.0: "low", 998.0: "high", 999.0: None},
    ),
    "numbers as text": (
        DOSES,
        {},
        {" 2 ": "low", "8.0": "high", "-.5": "low", "1.5e-05": "low", "1e+20": "high"}
        | dict.fromkeys(["", "NA", "nan", "inf", "1-2", "E5", "--5", "1.2.3", "1_0", "1,5"])
        | dict.fromkeys(["2 mg", "$2", "2%", "1e+999", "true", '"']),
    ),
}


@every_program
@pytest.mark.parametrize("kind", COLUMNS)
def test_each_kind_of_cell(kind, program):
    text, options, expected = COLUMNS[kind]
    save(tree_of(text, header=True, **options), "tree.pkl")
    got = conclusions(program, load("tree.pkl"), expected)
    assert dict(zip(expected, got, strict=True)) == expected


@every_program
def test_labels(program):
    tree = with_column(tree_of(table("a,o", "p,one|e,two")), labels={"p": "Poisonous"})
    assert conclusions(program, tree, ["POISONOUS", "P", "edible"]) == ["one", "one", None]


@every_program
def test_a_code_of_1_that_means_no_is_not_true(program):
    tree = with_column(tree_of(table("a,o", "0,go|1,stay")), labels={"0": "yes", "1": "no"})
    assert conclusions(program, tree, [0, 1]) == ["go", "stay"]


@every_program
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            CAPITALS,
            IN_ANY_CASE
            | dict.fromkeys(["knee", "Синий", "E12", "7"], "home")
            | dict.fromkeys(["", None, "?", "N/A", "#REF!", "chest; knee", "['chest']", "true"]),
        ),
        ("a,o\n1,one\n2,two\n*,other\n", {1.0: "one", 3.0: "other", 999.0: None}),
        ("a,o\n1,one\n2,two\n*,other\n", {"2.0": "two", "none": "other", "2 kg": None}),
    ],
)
def test_other_values_where_they_are_declared(text, expected, program):
    tree = with_column(tree_of(text, header=True, missing=["999"]), others_are_declared=True)
    assert dict(zip(expected, conclusions(program, tree, expected), strict=True)) == expected


@every_program
def test_stray_spacing_does_not_make_another_value(program):
    tree = with_column(tree_of("a,o\ndark red,stop\n*,go\n"), others_are_declared=True)
    cells = ["dark red\r", "\tdark red", "dark  red", "dark\xa0red", "dark\nred"]
    assert "go" not in conclusions(program, tree, cells)


@every_program
def test_a_number_in_a_seam_is_not_clean_where_it_is_needed(program):
    tree = tree_of("b,a,o\nyes,*,now\n*,1-4,infant\n*,5-64,adult\n*,*,other\n")
    tree = with_column(tree, seams=((4, 5),))
    cases = [{"a": a, "b": False} for a in (4.0, 4.5, 5.0, 64.5)] + [{"a": 4.5, "b": True}]
    assert program(tree, cases) == ["infant", None, "adult", "other", "now"]


@every_program
@pytest.mark.parametrize("kind", ["rules", "key"])
def test_beside_decimal_commas_a_text_with_a_point_is_no_number(kind, program):
    tree = tree_of("a,o\n> 1000,high\n<= 1000,low\n", decimal="comma", kind=kind)
    assert conclusions(program, tree, ["1.500", "1,5", "1500"]) == [None, None, "high"]
    assert conclusions(program, tree, [1.234, 1500.0]) == ["low", "high"]
    if program in DATABASES:
        assert conclusions(program, tree, [1.5, 1500.0], "DECIMAL(9, 3)") == ["low", "high"]


@every_program
def test_a_decimal_comma_that_was_only_seen_counts_too(program):
    tree = tree_of("a;o\n> 999,5;high\n*;low\n")
    assert conclusions(program, tree, ["1.500", "1500"]) == [None, "high"]


@every_program
def test_random_numerals_are_read_rightly_or_not_at_all(program):
    tree, chance = tree_of("a,o\n< 0,minus\n> 20,large\n*,small\n"), random.Random(0)
    cells = ["".join(chance.choices("01259..--+ee ,", k=chance.randint(1, 6))) for _ in range(3000)]

    def right(cell):
        try:
            return "minus" if float(cell) < 0 else "large" if float(cell) > 20 else "small"
        except ValueError:
            return None

    got = dict(zip(cells, conclusions(program, tree, cells), strict=True))
    assert [cell for cell in cells if got[cell] not in (None, right(cell))] == []
    assert all(got[cell] for cell in cells if cell.isdigit())


def test_pythons_own_types():
    tree = tree_of("a,o\n>= 37.3,ill\n*,well\n")
    numbers = [38, np.int8(38), np.float32(37.3), Decimal("37.30")]
    assert conclusions(by_python, tree, numbers) == ["ill"] * 4
    others = [True, np.True_, math.nan, math.inf, pd.NA, [38], b"38", timedelta(hours=38), 38j]
    assert conclusions(by_python, tree, others) == [None] * len(others)
    words = with_column(tree_of("a,o\nchest,lab\n*,home\n", header=True), others_are_declared=True)
    assert conclusions(by_python, words, others) == [None] * len(others)
    lists = [["email", "VPN"], ("email",), [], ["email", "vnp"], [None], None]
    assert conclusions(by_python, tree_of(LISTS), lists) == ["net", "mail", "fine", *[None] * 3]


@pytest.mark.parametrize("program", [by_python, by_clips, by_duckdb, by_postgresql])
@pytest.mark.parametrize("cell", [True, math.nan, math.inf, -math.inf])
def test_what_is_no_real_number(cell, program):
    codes = with_column(tree_of("a,o\n1,one\n2,two\n*,other\n"), others_are_declared=True)
    for tree in (tree_of(DOSES), codes):
        assert conclusions(program, tree, [cell]) == [None]


@pytest.mark.parametrize("program", [by_python, by_duckdb, by_postgresql])
def test_the_durations_and_lists_that_a_tree_was_trained_on(program):
    hours = [timedelta(hours=each) for each in (0.5, 1, 2, 30, 48, 100)]
    lists = [["vpn", "email"], ["email"], ["wifi", "vpn"], ["email", "wifi"], ["vpn"], []]
    for cells, outcomes in ((hours, [*"aaabbb"]), (lists, [*"ababab"])):
        tree = train(read_table(pd.DataFrame({"a": cells * 3, "o": outcomes * 3})))
        assert tree.asked[0].unit == "h" or tree.asked[0].ticked_in
        pairs = zip(conclusions(program, tree, cells), outcomes, strict=True)
        assert all(got in (None, right) for got, right in pairs)


@every_program
def test_a_float32_at_a_threshold(program):
    tree = tree_of("a,o\n> 38.2,A\n38.2,B\n>= 37.3,C\n<= 36.2,D\n< 36.6,E\n*,F\n")
    numbers = [38.3, 38.2, 37.3, 37.2, 36.2, 36.3, 36.6]
    widened = [float(np.float32(number)) for number in numbers]
    assert conclusions(program, tree, widened) == ["A", None, None, "F", None, "E", None]
    for number_type in ("REAL", "DECIMAL(9, 3)") if program in DATABASES else ():
        assert conclusions(program, tree, numbers, number_type) == [*"ABCFDEF"]


@every_program
def test_the_numbers_beside_a_threshold(program):
    tree = tree_of("a,o\n>= 500000.01,huge\n> 0.3,over\n< 0.3,under\n*,at\n", kind="rules")
    cells = [*(math.nextafter(0.3, towards) for towards in (0, 0.3, 1)), 500000.0]
    assert conclusions(program, tree, cells) == ["under", "at", "over", "over"]


@pytest.mark.parametrize("program", [by_python, by_clips])
def test_a_tick_may_be_given_by_its_own_name(program):
    cases = [{"vpn": "y", "a": "email"}, {"vpn": False, "Übel": True, "email": False}, {}]
    assert program(tree_of(LISTS), cases) == ["net", "sick", None]


@pytest.mark.parametrize("program", [by_python, by_clips])
def test_an_answer_that_is_left_out_is_missing_and_not_blank(program):
    assert program(tree_of(COLUMNS["ticks"][0]), [{}]) == [None]
    key = tree_of("a,b,o\nred,big,rose\nblue,small,iris\n", kind="key")
    assert program(key, [{"a": "red"}]) == ["rose"]


def without_its_column(tree):
    export(tree, "tree.sql")
    query = f"SELECT {Path('tree.sql').read_text('utf-8')} FROM (SELECT 1 AS b) AS cases"
    return sqlite3.connect(":memory:").execute(query).fetchall()


def test_sqlite_concludes_nothing_from_a_column_that_is_not_there():
    declared = with_column(tree_of(CAPITALS, header=True), others_are_declared=True)
    for tree in (declared, tree_of(LISTS), tree_of(DOSES)):
        assert without_its_column(tree) == [(None,)]


@every_program
@pytest.mark.parametrize(
    ("text", "cell"),
    [("Smoker,o\nsmoker,quit\n*,fine\n", "Smoker"), ("20,o\n> 5,quit\n*,fine\n", 20)],
)
def test_a_column_whose_name_is_a_clean_value(text, cell, program):
    tree = tree_of(text, header=True)
    assert program(tree, [{str(cell): cell}]) == ["quit"]
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        without_its_column(tree)


@every_program
@pytest.mark.parametrize("name", ["word", "n", "clean", "cell", "{w}", "größe"])
def test_a_column_may_have_a_name_that_the_program_uses(name, program):
    tree = tree_of(f"{name},o\nÜbel,doctor\n*,home\n", header=True)
    assert program(tree, [{name: "übel"}, {name: "anything else"}]) == ["doctor", "home"]


@every_program
def test_a_key_goes_on_without_a_missing_cell_but_not_with_an_unclean_one(program):
    name = "how long is the leaf from the tip of the blade to the stalk"
    text = f"colour,{name},o\nred,1-5,rose\nblue,3-9,iris\n"
    tree = tree_of(text, kind="key", missing=["999"])
    cases = [{"colour": "red", name: cell} for cell in ("2", "", None, "?", "999.0", "2 cm", "7")]
    assert program(tree, cases) == [*["rose"] * 5, None, None]


@every_program
def test_rows_that_clash_conclude_nothing(program):
    text = "a,b,o\nred,*,one\n*,big,one\nred,*,two\n*,*,three\n"
    cases = [{"a": a, "b": "big"} for a in ("red", "?", "anything else")]
    assert program(tree_of(text, kind="rules"), cases) == [None, None, "one"]


@every_program
def test_a_correction_for_an_answer_that_is_not_known(program):
    lesson = Row(2, {"a": NOT_KNOWN, "b": OneOf(("big",))}, "two")
    tree = replace(tree_of("a,b,o\nred,big,two\n*,*,one\n", kind="rules"), lessons=(lesson,))
    cases = [{"a": a, "b": "big"} for a in ("?", None, "anything else", "rde")]
    assert program(tree, cases) == ["two", "two", "one", None]


@every_program
def test_a_key_whose_outcomes_differ_by_an_accent(program):
    tree = tree_of("a,b,o\nred,big,rose\nred,small,rosé\nblue,big,iris\n", kind="key")
    cases = [{"a": "red", "b": size} for size in ("big", "small", "?")]
    assert program(tree, cases) == ["rose", "rosé", None]


@every_program
def test_what_is_never_asked_is_never_known(program):
    write("a,b,o\nyes,*,one\n*,yes,one\n*,*,two\n")
    tree = train(read_table("table.csv"), without=["a"])
    cases = [{"a": a, "b": b} for a in ("yes", "no") for b in ("yes", "no")]
    assert program(tree, cases) == ["one", None] * 2


def spoiled(cell, chance):
    """Return what no program should take for the cell, or for any other value."""
    ways = [f"{cell}x", f"{cell} mm", f"{cell}; {cell}", f"[{cell}]", f"{cell},5", f"x{cell[1:]}"]
    return chance.choice([*ways, "", None, "?", "NaN", "inf", "1:00:00"])


def taught_tree(kind, seed, shell):
    if kind == "records":
        return random_tree(seed)
    random_table(seed, kind)
    write(f'kind = "{kind}"', "table.toml")
    lesson = "sick = yes / colour = red / size = 3 / age = 4 / teach taught --new"
    assert shell("table.csv", typed=lesson).status == 0
    return train(read_table("table.csv"))


@every_program
@pytest.mark.parametrize(
    ("kind", "seed"), [("rules", 0), ("rules", 3), ("key", 1), ("key", 2), ("records", 2)]
)
def test_clean_cases_are_right_and_others_right_or_open(kind, seed, program, shell):
    tree, chance = taught_tree(kind, seed, shell), random.Random(seed)
    numbers = [float(number) for number in range(21 if kind == "records" else 11)]

    def written(answer):
        return "".join(chance.choice([each.lower(), each.upper()]) for each in str(answer))

    def right(answers):
        done = consultation_of(tree, answers)
        return done.conclusion if done.decided or kind == "records" else None

    clean = [
        {each.name: chance.choice(each.values or numbers) for each in tree.attributes}
        for _ in range(100)
    ]
    cases = [{name: written(answer) for name, answer in each.items()} for each in clean]
    assert program(tree, cases) == [*map(right, clean)]
    for answers, case in zip(clean, cases, strict=True):
        for name in chance.sample([*case], chance.randint(1, 2)):
            answers[name], case[name] = None, spoiled(case[name], chance)
    rows = [*zip(cases, program(tree, cases), map(right, clean), strict=True)]
    assert [case for case, got, expected in rows if got not in (None, expected)] == []
    assert any(got for _, got, _ in rows)


@pytest.mark.parametrize("text", ["a,o\n>40%,no\n*,yes\n", table("a,o", "60%,no|90%,no|130%,yes")])
def test_classify_refuses_fractions_where_the_tree_is_in_percent(text):
    with pytest.raises(InputError, match=r"could be 0\.41% or 41%"):
        classify(tree_of(text), write("a\n0.41\n1.2\n", "cases.csv"))
