"""Each program reads a table's cells as `classify` does, or else concludes nothing."""

import csv
import math
import random
import sqlite3
from pathlib import Path

import openpyxl
import pytest
from programs import DATABASES, EVERY_PROGRAM, by_clips, by_mariadb, by_python
from samples import tree_of, write
from written import random_table

from knowledge import InputError, classify, export, load, read_table, save, train

every_program = pytest.mark.parametrize("program", EVERY_PROGRAM)


def classified(tree, cases):
    """Return what `classify` decides on the same rows, saved as a CSV file."""
    with Path("cases.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, ["case", *cases[0]], quoting=csv.QUOTE_ALL)
        writer.writeheader()
        writer.writerows({"case": f"c{n}", **case} for n, case in enumerate(cases))
    done = classify(tree, "cases.csv", header=True, encoding="utf-8")
    pairs = zip(done.conclusions, done.results.decided, strict=True)
    return [conclusion if is_decided else None for conclusion, is_decided in pairs]


def table(header, rows, copies=3):
    return "\n".join([header, *rows.split("|") * copies, ""])


BINS = table("a,o", "<=30,young|31...40,middle|>40,old")
DOSES = table("a,o", "1.5,low|2.5,low|3.5,low|7.5,high|8.5,high")
AMOUNTS = {1: "low", 2: "low", 3: "low", 1200: "high", 1800: "high", 2500: "high"}
LISTS = table("a,o", "vpn; email,net|email,mail|Übel; vpn,net|email; Übel,sick|Übel,sick|,fine")

# A table, its options, and cells of its column `a` with the conclusion that each should get.
COLUMNS = {
    "days": (
        table("a,o", "Mon-Fri,work|*,rest", 1),
        {},
        {"Tue": "work", "thurs": "work", "Friday": "work", "Sunday": "rest"},
    ),
    "hours": (
        table("a,o", "06:00-14:00,early|*,late", 1),
        {},
        {"06:00-14:00": "early", "12:00": None},
    ),
    "ticks": (
        table("a,o", "x,quit|,fine"),
        {},
        {
            "x": "quit",
            " X": "quit",
            "yes": "quit",
            "": "fine",
            None: "fine",
            "n": "fine",
            "?": None,
        },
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
        {"Y": "go", "true": "go", "F": "stay", "anything else": "stay", "maybe": None, "": None},
    ),
    "spacing": (
        table("a,o", "dark red,one|pale,two|rosé,three"),
        {},
        {" DARK   Red ": "one", "pale\t": "two", "\xa0Pale": "two", "ROSÉ": "three"}
        | {"rose\u0301": "three", "rose": None, "darkred": None},
    ),
    "capitals": (
        "a,o\nÜbel,doctor\nÉlevé,nurse\nкрасный,lab\ngroß,scale\n*,home\n",
        {},
        {"Übel": "doctor", "übel": "doctor", "ÉLEVÉ": "nurse", "Красный": "lab", "GROSS": "scale"}
        | {"gut": "home", "синий": "home", "Übl": None, "КРАСНЙ": None, "#N/A": None, "-": None},
    ),
    "genotypes": (
        table("a,o", "BB,brown|Bb,mixed|bb,blue"),
        {},
        {"BB": "brown", "Bb": "mixed", "bb": "blue", "bB": None},
    ),
    "open codes": (
        "a,o\n1,one\n2,two\n*,other\n",
        {},
        {"1.0000": "one", "02": "two", "3": "other", "1-2": "other", "E5": "other", "?": None},
    ),
    "codes": (table("a,o", "0,off|1,on"), {}, {0.0: "off", 1.0: "on", 2.0: None}),
    "bins": (
        BINS,
        {"missing": ["999"]},
        {"31...40": "middle", "35": "middle", "30": "young", "40.5": "old", ">40": "old"}
        | {"30.5": None, "999": None, "1-2": None},
    ),
    "numbers for bins": (BINS, {}, {-1: "young", 31: "middle", 40: "middle", 41: "old"}),
    "lists": (
        LISTS,
        {},
        {"VPN": "net", "email ,vpn": "net", "email;\n übel": "sick", "Email.": "mail"}
        | {"": "fine", None: "fine", "none": "fine", "openvpn": "fine", "?": None},
    ),
    "a blank for none": (
        table("a,o", "E1,reset|E2,call|,fine"),
        {},
        {"e1": "reset", "": "fine", None: "fine", "None": "fine", "?": None},
    ),
    "a mark for missing": (DOSES, {"missing": ["999"]}, {2: "low", 998: "high", 999: None}),
    "numbers as text": (
        DOSES,
        {},
        {" 2 ": "low", "+8.0": "high", "-.5": "low", "1.5e-05": "low", "1e+20": "high", "NA": None}
        | dict.fromkeys(["", "nan", "inf", "1-2", "E5", "--5", "1.2.3", "1_0", '"', "5;1"]),
    ),
    "money": ("a,o\n> $20,dear\n*,cheap\n", {}, {"$21": "dear", "$20": "cheap", "25": "dear"}),
    "percent signs": (
        table("a,o", "85%,low|88%,low|90%,low|96%,well|99%,well"),
        {},
        {"86%": "low", "97 %": "well", "98": "well"},
    ),
}


@every_program
@pytest.mark.parametrize("kind", COLUMNS)
def test_each_kind_of_cell(kind, program):
    text, options, expected = COLUMNS[kind]
    save(tree_of(text, header=True, **options), "tree.pkl")
    tree, cases = load("tree.pkl"), [{"a": cell} for cell in expected]
    assert classified(tree, cases) == [*expected.values()]
    assert dict(zip(expected, program(tree, cases), strict=True)) == expected


def amounts_tree(decimal, unit=""):
    rows = "|".join(f"{amount}{unit},{o}" for amount, o in AMOUNTS.items())
    return tree_of(table("a,o", rows), decimal=decimal)


@every_program
@pytest.mark.parametrize("unit", ["", " €"])
def test_a_point_that_may_part_thousands_concludes_nothing(unit, program):
    doubtful = ["1.500", " +12.000 ", "-1.500", "  -999.999", "1.500e+0", f"1.500{unit}"]
    plain = ["1.5", "1.50", "1.5000", "0.500", "-.500", "1500", "1500.000", "1.5e+3"]
    cases = [{"a": cell} for cell in doubtful + plain]
    with_points, with_commas = amounts_tree("point", unit), amounts_tree("comma", unit)
    by_point, by_comma = classified(with_points, cases), classified(with_commas, cases)
    assert (by_point[0], *classified(with_commas, cases[:1])) == ("low", "high")
    assert program(with_points, cases) == by_point
    assert program(with_commas, cases) == [None] * len(doubtful) + by_comma[len(doubtful) :]


@every_program
@pytest.mark.parametrize(
    "text", [table("a;o", "1,5;low|2,5;low|1200,5;high|2500,5;high"), "a;o\n> 999,5;high\n*;low\n"]
)
def test_a_decimal_comma_that_was_only_seen_counts_too(text, program):
    assert program(tree_of(text), [{"a": "1.500"}, {"a": "1500"}]) == [None, "high"]


@every_program
def test_a_true_number_is_read_whatever_the_decimal_mark(program):
    tree, cases = amounts_tree("comma"), [{"a": number} for number in (1.234, -12.345, 1500.0)]
    assert program(tree, cases) == ["low", "low", "high"]
    assert program(tree, [{"a": 2}, {"a": 1500}]) == ["low", "high"]
    if program in DATABASES:
        assert program(tree, cases, "DECIMAL(9, 3)") == ["low", "low", "high"]


@every_program
@pytest.mark.parametrize("kind", ["rules", "key"])
def test_a_point_that_may_part_thousands_does_not_fall_to_a_later_row(kind, program):
    tree = tree_of("a,o\n> 1000,high\n<= 1000,low\n*,low\n", decimal="comma", kind=kind)
    assert program(tree, [{"a": "1.500"}, {"a": "1.5"}]) == [None, "low"]


@every_program
def test_a_number_with_its_unit(program):
    tree, cases = tree_of("a,o\n> 2 h,long\n*,short\n"), [{"a": "2 h"}, {"a": "3h"}]
    expected = [None, None] if program in DATABASES else classified(tree, cases)
    assert program(tree, [*cases, {"a": "1h30"}]) == [*expected, None]


@pytest.mark.parametrize("program", [by_python, by_clips])
def test_a_tick_may_be_given_by_its_own_name(program):
    cases = [{"vpn": "y", "a": "email"}, {"vpn": False, "Übel": True, "email": False}, {}]
    assert program(tree_of(LISTS), cases) == ["net", "sick", None]


@pytest.mark.parametrize("program", [by_python, by_clips])
def test_an_answer_that_is_left_out_is_not_an_unticked_cell(program):
    assert program(tree_of(COLUMNS["ticks"][0]), [{}]) == [None]


@pytest.mark.parametrize("text", [LISTS, "a,o\nchest,emergency\n*,home\n"])
def test_sqlite_concludes_nothing_from_a_column_that_is_not_there(text):
    export(tree_of(text, header=True), "tree.sql")
    query = f"SELECT {Path('tree.sql').read_text('utf-8')} FROM (SELECT 1 AS b)"
    assert sqlite3.connect(":memory:").execute(query).fetchall() == [(None,)]


@pytest.mark.parametrize("program", DATABASES)
@pytest.mark.parametrize("number_type", ["REAL", "DECIMAL(9, 3)"])
def test_a_column_that_holds_the_threshold(program, number_type):
    tree = tree_of("a,o\n> 38.2,A\n38.2,B\n>= 37.3,C\n<= 36.2,D\n< 36.6,E\n*,F\n")
    cases = [{"a": number} for number in (38.3, 38.2, 37.3, 37.2, 36.2, 36.3, 36.6)]
    assert program(tree, cases, number_type) == classified(tree, cases) == [*"ABCFDEF"]


@every_program
def test_the_doubles_beside_a_threshold(program):
    tree = tree_of("a,o\n> 0.3,over\n< 0.3,under\n*,at\n")
    cases = [{"a": math.nextafter(0.3, towards)} for towards in (0, 0.3, 1)]
    assert program(tree, cases) == ["under", "at", "over"]


@every_program
def test_a_workbooks_percent_cells_as_held_and_as_shown(program):
    shares = [0.1, 0.2, 0.35, 0.55, 0.57, 0.58, 0.8, 0.95]
    book = openpyxl.Workbook()
    book.active.append(["a", "o"])
    for share in shares * 2:
        book.active.append([share, "pass" if share >= 0.57 else "fail"])
        book.active.cell(book.active.max_row, 1).number_format = "0%"
    book.save("table.xlsx")
    tree = train(read_table("table.xlsx"))
    expected = classify(tree, "table.xlsx").conclusions[: len(shares)]
    assert expected == ["fail"] * 4 + ["pass"] * 4
    for spell in (float, "{:.0%}".format, lambda share: round(100 * share)):
        assert program(tree, [{"a": spell(share)} for share in shares]) == expected
    assert program(tree, [{"a": "0.8%"}]) in (["fail"], [None])


@every_program
def test_a_share_that_lost_its_percent_sign_concludes_nothing(program):
    tree = tree_of(COLUMNS["percent signs"][0])
    with pytest.raises(InputError, match="not on the scale"):
        classified(tree, [{"a": 0.97}])
    assert program(tree, [{"a": 0.97}]) == [None]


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
    assert program(tree, cases) == classified(tree, cases) == ["one", None] * 2


@every_program
def test_no_slip_is_taken_for_anything_else(program):
    named = ["chest", "dark red", "E01", "50% off", "won't", "größe", "红色", "a", "İzmir", "ΟΔΟΣ"]
    tree = tree_of(table("a,o", "|".join(f"{w},{w}" for w in named) + "|*,other", 1), header=True)
    chance = random.Random(0)
    cells = [mistyped(chance.choice([w, w.upper(), w.title()]), chance) for w in named * 30]
    cases = [{"a": cell} for cell in cells]
    rows = [*zip(cells, program(tree, cases), classified(tree, cases), strict=True)]
    assert [cell for cell, mine, right in rows if mine not in (None, right)] == []
    assert {mine for _, mine, _ in rows} >= {"other", "chest", None}


def mistyped(cell, chance):
    at = chance.randrange(len(cell))
    ways = [cell.upper(), f" {cell}\t", f"{cell}.", cell[:at] + cell[at + 1 :], cell[::-1]]
    ways += [cell[:at] + cell[at] + cell[at:], cell.replace(".", ","), "", "?", "N/A", "purple"]
    ways += ["".join(chr(ord(each) + 0xFEE0) for each in cell)]
    return chance.choice(ways)


@every_program
@pytest.mark.parametrize(("kind", "seed"), [("rules", 0), ("rules", 3), ("key", 1), ("key", 2)])
def test_no_firm_conclusion_that_classify_would_not_give(kind, seed, program, shell):
    chance = random.Random(seed)
    random_table(seed, kind)
    write(f'kind = "{kind}"', "table.toml")
    lesson = "sick = yes / colour = red / size = ? / age = ? / teach taught --new"
    assert shell("table.csv", typed=lesson).status == 0
    tree = train(read_table("table.csv"))
    numbers = [str(half / 2) for half in range(22)]
    answers = {"sick": ["yes", "no"], "colour": ["red", "amber", "green"]}
    answers |= {"size": numbers, "age": numbers}
    clean = [{name: chance.choice(each) for name, each in answers.items()} for _ in range(60)]
    clean.append({"sick": "yes", "colour": "red", "size": "?", "age": "?"})
    rough = [
        {name: chance.choice([cell, mistyped(cell, chance)]) for name, cell in case.items()}
        for case in clean * 4
    ]
    got, expected = program(tree, clean + rough), classified(tree, clean + rough)
    assert got[: len(clean)] == expected[: len(clean)]
    rows = zip(clean + rough, got, expected, strict=True)
    assert [case for case, mine, right in rows if mine not in (None, right)] == []


def test_the_usual_sql_is_an_error_in_mariadb():
    import pymysql

    with pytest.raises(pymysql.ProgrammingError, match="syntax"):
        by_mariadb(tree_of(BINS), [{"a": 35}], dialect=None)


def test_the_dialect_option(shell):
    assert shell("export", "lenses", "-o", "tree.sql", "--dialect", "MySQL").status == 0
    assert "`tearRate`" in Path("tree.sql").read_text("utf-8")
    assert "no dialect" in shell("export", "lenses", "-o", "tree.sql", "--dialect", "db2").err
    assert "Only SQL" in shell("export", "lenses", "-o", "tree.py", "--dialect", "mysql").err


@every_program
def test_a_bare_fraction_is_not_taken_for_a_small_percentage(program):
    tree = tree_of("a,o\n>40%,reject\n*,accept\n")
    cells = {0.41: None, 1.2: None, 0.3: "accept", 30: "accept", 41: "reject", "41%": "reject"}
    assert program(tree, [{"a": str(cell)} for cell in cells]) == [*cells.values()]


@pytest.mark.parametrize("text", ["a,o\n>40%,no\n*,yes\n", table("a,o", "60%,no|90%,no|130%,yes")])
def test_classify_refuses_fractions_where_the_tree_is_in_percent(text):
    with pytest.raises(InputError, match="may be a fraction"):
        classify(tree_of(text), write("a\n0.41\n1.2\n", "cases.csv"))


@pytest.mark.parametrize("suffix", [".py", ".sql", ".clp", ".md", ".dot", ".pkl"])
def test_an_export_reports_its_progress(suffix):
    tree, shares = tree_of(table("a,b,o", "p,x,one|p,y,two|q,x,two|q,y,one|r,x,one")), []
    export(tree, f"tree{suffix}", progress=shares.append)
    assert shares == sorted(shares)
    assert 0 <= shares[0] < shares[-1] <= 1
