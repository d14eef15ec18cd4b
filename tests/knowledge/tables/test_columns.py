import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import rules_of, table_of, tree_of, write

from knowledge import InputError, classify, consult, read_table


def with_column(cells, name="q", separator="\t", **options):
    rows = [
        f"{cell}{separator}{'ab'[n % 2]}{separator}{'xyy'[n % 3]}" for n, cell in enumerate(cells)
    ]
    return table_of(
        "\n".join([separator.join([name, "other", "o"]), *rows]),
        header=True,
        **{"kind": "records"} | options,
    )


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["Red", "red ", "RED", "red", "blue"], ("red", "blue")),
        (["A", "a", "B", "a"], ("A", "a", "B")),
        (["BB", "Bb", "bb", "BB"], ("BB", "Bb", "bb")),
        (["AaBb", "aabb", "AABB", "aabb"], ("AaBb", "aabb", "AABB")),
        (["hid", "hId", "had", "hAd"] * 2, ("hid", "hId", "had", "hAd")),
        (["NO", "No", "no", "no", "yes"], ("no", "yes")),
        (["Y", "y", "Y", "N", "n", "N"], ("Y", "N")),
        (["red", "rED", "red", "blue"], ("red", "blue")),
        (["PhD"] * 5 + ["phd", "MSc"], ("PhD", "MSc")),
        (["II"] * 5 + ["ii", "IV"], ("II", "IV")),
        ([*map(str, range(1, 16)), "D"] * 4, (*map(str, range(1, 16)), "D")),
        (
            [*map(str, range(1, 26)), "A", "B", "12a"] * 3,
            (*map(str, range(1, 26)), "A", "B", "12a"),
        ),
        ([f"0{n}00" for n in range(10, 30)] * 3, tuple(f"0{n}00" for n in range(10, 30))),
        (["None", "mild", "?", "", "#N/A", "mild"], ("None", "mild")),
        (["1", "0", "1.0", "NA", "1"], ("1", "0")),
        (["3", "1", "2", "5", "4", "1"], ("3", "1", "2", "5", "4")),
        (["100", "250", "100"], ("100", "250")),
        (["2", "3", "4", "5more"] * 2, ("2", "3", "4", "5more")),
        (["007", "042", "101"] * 2, ("007", "042", "101")),
        (["+", "-", "+"], ("+", "-")),
        (["may", "june", "may"], ("may", "june")),
        (["10-14", "15-19", "10-14"], ("10-14", "15-19")),
    ],
)
def test_choices(cells, values):
    assert with_column(cells).attributes[0].values == values


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "1.234,5", "2.000"], [1.5, 1234.5, 2000]),
        (["1.5", "1,234.5", "2,000"], [1.5, 1234.5, 2000]),
        (["1 200", "1'300", "−4", "12,34,567"], [-4, 1200, 1300, 1234567]),
        (["$5", "$1,200.50", "($3)"], [-3, 5, 1200.5]),
        ([f"{n:05}" for n in range(0, 90, 3)] * 2, [*range(0, 90, 3)]),
        (["5%", "7.5%", "20%"], [5, 7.5, 20]),
        (["10", "NA", "n/a", "NaN", "#DIV/0!", "-", "30", "20"], [10, 20, 30]),
        (["1.234", "2.345", "3.456"], [1.234, 2.345, 3.456]),
    ],
)
def test_numbers(cells, numbers):
    table = with_column(cells)
    assert (table.attributes[0].is_number, table.levels[0].tolist()) == (True, numbers)


def test_an_ambiguous_decimal_mark_is_named():
    cells = ["1.234", "2.345", "3.456"]
    with pytest.raises(
        InputError, match=r"Row 2, q: '1.234' could be 1.234 or 1234. Give --decimal"
    ):
        with_column(cells, separator=";")
    assert with_column(cells, separator=";", decimal="comma").levels[0][0] == 1234


def test_a_list_in_another_column_does_not_make_thousands():
    with pytest.raises(InputError, match=r"'1.005' could be 1.005 or 1005"):
        table_of('gravity,teeth,o\n1.005,"3,4",a\n1.012,7,a\n1.025,8,b\n')


def test_values_that_differ_only_in_case_can_be_named():
    cells = ["Co", "CO", "Co", "Fe"]
    assert with_column(cells).attributes[0].values == ("Co", "Fe")
    assert with_column(cells, literal="Co,CO").attributes[0].values == ("Co", "CO", "Fe")


@pytest.mark.parametrize("mark", ["NK", "unknown", "<30", "3O"])
def test_a_mark_among_many_measurements_is_not_a_code(mark):
    with pytest.raises(InputError, match=f"'{mark}' is not a number"):
        with_column([*range(18, 70), mark] * 4)


def test_a_stray_word_among_numbers_is_named():
    cells = [*range(30, 90, 3), "old", 33]
    with pytest.raises(InputError, match="Row 22, q: 'old' is not a number"):
        with_column(cells)
    assert with_column(cells, missing="OLD").missing[0] == 1
    write('[attributes.q]\ntype = "choice"', "table.toml")
    assert "old" in with_column(cells).attributes[0].values


DATES = [
    "2024-03-{:02}",
    "{}/3/2024",
    "{:02}.03.24",
    "March {}, 2024",
    "{}-Mar-24",
    "202403{:02}",
    "2024年3月{}日",
    "2024-03-{:02}T10:00:00Z",
    "Tue, {} Mar 2024",
    "{}. März 2024",
]


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        *(("seen", [form.format(1 + n % 4) for n in range(12)], "dates") for form in DATES),
        ("n", range(1, 13), "serial numbers"),
        ("patientId", [907, 15, 332, 48, 5120], "serial numbers"),
        ("who", [f"name {letter}" for letter in "abcdefghij"], "names or codes"),
        (
            "notes",
            ["came in late, and did not stay", "", "", "was sent over from the ward"],
            "free text",
        ),
        ("unused", [""] * 4, "empty"),
        ("Student number", [40213, 18790, 22951, 31007], "serial numbers"),
        ("First name", ["Ann", "Bob", "Cy"], "names or codes"),
        ("day", ["D1", "D2", "D3", "D4"], "names or codes"),
        ("shift", ["06:00", "14:00", "22:00"] * 4, None),
        ("arrived", [f"09:{n % 15:02}" for n in range(90)], "dates"),
        ("firmware", ["2.1.10", "2.1.12", "3.0.11"] * 4, None),
        ("Product name", [f"model {n % 25}" for n in range(500)], None),
        ("Apnea index", [5, 31, 12, 44, 18], None),
        ("Patient", range(1, 7), "serial numbers"),
        ("Ref", [101, 104, 105, 111, 118, 120, 127], "serial numbers"),
        ("Customer", [n * 37 % 1000 for n in range(1, 60)], "serial numbers"),
        ("", [44, 7, 310, 92, 18, 5], "serial numbers"),
        ("dose", [30, 55, 70, 110, 45, 90], None),
    ],
)
def test_meaningless_columns_are_left_out(name, cells, reason):
    shown = name or "column1"
    assert with_column(cells, name).left_out.get(shown) == reason
    if reason != "empty":
        assert with_column(cells, name, keep=shown).attributes[0].name == shown


@pytest.mark.parametrize("size", [12, 60, 600])
def test_serials_are_left_out_of_a_table_that_is_sorted_by_its_outcome(size):
    rows = [[n, "wet", "stay"] if n <= size / 2 else [n, "dry", "go"] for n in range(1, size + 1)]
    assert table_of([["walk", "sky", "o"], *rows]).left_out == {"walk": "serial numbers"}


@pytest.mark.parametrize("size", [12, 60, 600])
def test_a_run_of_numbers_that_the_outcome_depends_on_is_asked(size):
    rows = [[n, "ab"[n % 2], "half" if n <= size / 2 else "full"] for n in range(1, size + 1)]
    assert table_of([["months", "plan", "fee"], *rows]).left_out == {}


@pytest.mark.parametrize("size", [40, 400])
def test_long_numbers_are_tickets_only_if_the_outcome_ignores_them(size):
    numbers = sorted(random.Random(size).sample(range(20_000, 90_000), size))
    alternating = [[n, "ab"[i % 2], "xy"[i % 2]] for i, n in enumerate(numbers)]
    by_amount = [[n, "ab"[i % 2], "x" if n < 50_000 else "y"] for i, n in enumerate(numbers)]
    assert table_of([["q", "r", "o"], *alternating]).left_out == {"q": "serial numbers"}
    assert table_of([["q", "r", "o"], *by_amount]).left_out == {}


@pytest.mark.parametrize("seed", range(10))
def test_an_amount_that_matters_only_to_some_cases_is_asked(seed):
    chance = random.Random(seed)
    rows = [
        [income, "abcd"[n % 4]] for n, income in enumerate(chance.sample(range(20_000, 90_000), 60))
    ]
    rows = [
        [*row, "yes" if row[1] == "a" or (row[1] == "b" and row[0] > 55_000) else "no"]
        for row in rows
    ]
    assert table_of([["income", "job", "loan"], *rows]).left_out == {}


def test_a_few_proper_names_are_left_out_unless_the_outcome_needs_them():
    rows = "Ann,wet,stay\nBob,dry,go\nCy,wet,stay\nDi,dry,go\n"
    assert table_of("Pupil,sky,o\n" + rows).left_out == {"Pupil": "names or codes"}
    assert table_of("Town,sky,o\n" + rows + "Ely,dry,stay\n").left_out == {}


def test_a_tables_only_attribute_is_never_left_out():
    tree = tree_of([["error", "fix"], *([f"E{n}", f"fix {n}"] for n in range(30))])
    assert tree.size.leaves == 30


def test_a_key_keeps_the_code_that_tells_its_rows_apart():
    rows = [[n, "red" if n < 3 else "green", f"fault {'abcde'[n - 1]}"] for n in range(1, 6)]
    assert tree_of([["beeps", "led", "fault"], *rows]).size.leaves == 5


def test_error_codes_are_a_choice():
    assert with_column([404, 500, 403, 404], "Error code").attributes[0].values == (
        "404",
        "500",
        "403",
    )


def test_ticks_and_blanks():
    tree = tree_of("fever,cough,dx\nx,x,flu\nx,,infection\n,x,cold\n,,well\n")
    assert consult(tree, {"fever": "y", "cough": "no"}).conclusion == "infection"
    assert classify(tree, "table.csv").conclusions == ["flu", "infection", "cold", "well"]


def test_a_column_of_counts_is_not_taken_for_the_outcome():
    with pytest.raises(InputError, match="--weight count"):
        table_of("a,dx,count\nx,flu,10\ny,cold,20\nx,cold,1\n")
    assert (
        "--weight count" in table_of("a,count,diagnosis\nx,10,flu\ny,20,cold\nx,1,cold\n").notes[-1]
    )


def test_the_outcome():
    table = table_of("a,o\nx,1\ny,2\nx,\ny,?\nx,1\n")
    assert ([each.name for each in table.outcomes], table.cases) == (["1", "2"], 3)
    assert "Skipped 2 rows with no outcome: rows 4 and 5." in table.notes
    measured = [["kind", "size"], *(["xy"[n % 2], n * 1.5] for n in range(12))]
    with pytest.raises(InputError, match=r"measurements.*--target"):
        table_of(measured)
    assert table_of(measured, target="KIND").target == "kind"
    assert "--target" in table_of("a,o,checked\nx,p,yes\ny,q,yes\n", header=True).notes[0]


class TestProfile:
    TABLE = "x,p,yes\ny,p,no\nx,q,yes\n"

    def test_it_names_words_and_sets_options_which_the_caller_overrides(self):
        profile = 'title = "Café"\nnames = ["a", "b"]\nmethod = "brief"\n'
        profile += '[attributes.A]\nlabels = { X = "ex" }\n'
        write(profile.replace("\n", "\r\n"), "table.toml", "utf-16")
        tree = tree_of(self.TABLE, method="id3")
        assert (tree.title, tree.method, tree.attribute("a").labels) == ("Café", "id3", {"x": "ex"})
        assert rules_of(tree) == ["IF a = x THEN yes", "IF a = y THEN no"]

    @pytest.mark.parametrize(
        ("profile", "message"),
        [
            ('titel = "x"', "Unknown key 'titel'. Did you mean 'title'"),
            ('[attributes.column1]\nquestoin = "x"', "Unknown key 'attributes.column1.questoin'"),
            ('[attributes.colum1]\nhelp = "x"', "no column 'colum1'"),
            ('[attributes.column1]\nlabels = { z = "x" }', "no column1 value 'z'"),
            ('[attributes.column1]\nlabels = { x = "y" }', "Two values"),
            ('[outcomes.maybe]\nadvice = "x"', "no outcome 'maybe'"),
            ("[outcomes.yes]\nimportance = 0", "must be a number"),
            ("title = ", "not valid TOML.*line 1|end of document"),
        ],
    )
    def test_faults_are_named(self, profile, message):
        write(profile, "table.toml")
        with pytest.raises(InputError, match=f"^table.toml: .*({message})"):
            table_of(self.TABLE, header=False)

    KEYS = st.sampled_from(
        [
            "title",
            "names",
            "target",
            "weight",
            "keep",
            "max_depth",
            "brevity",
            "encoding",
            "attributes",
            "attributes.column1",
            "attributes.column1.type",
            "attributes.column1.labels",
            "attributes.column1.cost",
            "outcomes.yes.importance",
            "outcomes.yes",
            "header",
        ]
    )
    VALUES = st.sampled_from(
        [
            '""',
            '"column1"',
            '"number"',
            '"hex"',
            "0",
            "-1",
            "nan",
            "true",
            "[]",
            "[1]",
            '["a"]',
            "{}",
            '{ x = "" }',
            "2024-01-01",
            "1e400",
            '"\\u0000"',
        ]
    )

    @given(st.dictionaries(KEYS, VALUES, max_size=3))
    def test_any_profile_gives_a_table_or_a_clear_error(self, entries):
        write("\n".join(f"{key} = {value}" for key, value in entries.items()), "table.toml")
        try:
            assert read_table(write(self.TABLE)).cases in (2, 3)
        except InputError as error:
            assert str(error).startswith("table.")


def test_a_laboratorys_limits_lie_just_beyond_its_measurements():
    rows = [
        [level, "low" if level == "<18" else "fine"] for level in [*range(18, 40), "<18", ">39"]
    ]
    tree = tree_of([["level", "o"], *rows])
    assert rules_of(tree) == ["IF level < 18 THEN low", "IF level >= 18 THEN fine"]
    cases = write("level\n<18\n<5\n18\n>39\n<30\n", "cases.csv")
    classified = classify(tree, cases)
    assert classified.conclusions[:4] == ["low", "low", "fine", "fine"]
    assert classified.results.decided.tolist() == [True] * 4 + [False]


def test_thousands_written_in_two_ways_are_not_hundreds_of_choices():
    table = with_column([f"{n}k" if n % 3 else 1000 * n for n in range(20, 200)] * 3)
    assert table.levels[0].tolist() == [*range(20_000, 200_000, 1000)]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("is_telling", [True, False])
def test_a_mostly_blank_column_is_none_where_that_tells_something(seed, is_telling):
    chance = random.Random(seed)
    seen = [chance.choice(["smoke", "noise"]) if chance.random() < 0.1 else "" for _ in range(300)]
    stops = [each == "smoke" if is_telling else chance.random() < 0.3 for each in seen]
    rows = [
        [a, chance.choice("AB"), "stop" if b else "run"] for a, b in zip(seen, stops, strict=True)
    ]
    tree = tree_of([["observed", "line", "do"], *rows], header=True)
    assert ("none" in tree.attributes[0].labels.values()) == is_telling
    if is_telling:
        answers = [{"observed": each, "line": "A"} for each in ("smoke", "none")]
        assert [consult(tree, each).conclusion for each in answers] == ["stop", "run"]


@pytest.mark.parametrize(
    ("name", "cells", "label"),
    [("shown", ["E01", "E02"], "none"), ("alarm", ["a", "b"], "none"), ("tint", ["a", "b"], None)],
)
def test_a_blank_among_faults_is_none(name, cells, label):
    assert with_column([*cells, ""] * 4, name).attributes[0].labels.get("(blank)") == label


@pytest.mark.parametrize("kind", ["records", "rules"])
@pytest.mark.parametrize(
    ("name", "cells", "is_number"),
    [
        ("q", [10, 20], False),
        ("q", [1, 2, 3, 4, 5], False),
        ("q", [1, 2, 3, 4, 5, 6], True),
        ("q", ["007", "042", "101"], False),
        ("area code", [20, 31, 44], False),
        ("area", [20, 31, 44], True),
    ],
)
def test_records_and_rules_agree_on_what_is_a_code(kind, name, cells, is_number):
    assert with_column(cells * 3, name, kind=kind).attributes[0].is_number == is_number


def test_amounts_in_the_accounting_format_are_numbers():
    cells = [" $(35.10)", " $-   ", " $12.00 ", "($4.00)", " $80.50 "]
    assert with_column(cells * 2).attributes[0].span == (-35.1, 80.5)


def test_a_case_whose_only_answer_is_missing_is_no_default():
    tree = tree_of("temp,o\n36,home\n37,home\n38,home\n39,GP\n40,GP\n999,home\n", missing="999")
    assert (tree.kind, tree.attributes[0].span) == ("records", (36, 40))
