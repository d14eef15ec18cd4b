"""The cells of rules and keys, and which kind of table a file is taken for."""

import csv
import io
import random

import pytest
from samples import as_csv, random_rows, rules_of, table_of, tree_of, write

from knowledge import InputError, classify, consult, evaluate, gains, train


def lines(text):
    return text.replace(" / ", "\n") + "\n"


def with_cells(*cells, **options):
    """Return rules with one column of these cells, and a last resort."""
    text = io.StringIO()
    rows = [[cell, f"row {number}"] for number, cell in enumerate(cells, 2)]
    csv.writer(text).writerows([["q", "action"], *rows, ["otherwise", "none"]])
    return tree_of(text.getvalue(), **options)


@pytest.mark.parametrize(
    ("cell", "inside", "outside"),
    [
        ("> 38 °C", [38.01, 99], [38]),
        ("=> 38", [38], [37.99]),
        ("at most 3", [3], [3.1]),
        ("up to 3 days", [3, 0], [4]),
        ("65 and over", [65], [64.9]),
        ("65 years or older", [65], [64]),
        ("5 or fewer", [5], [6]),
        ("between 18 and 65", [18, 65], [17, 66]),
        ("18 to under 65", [18, 64.9], [65]),
        ("18-<65", [18], [65]),
        (">= 18 and < 65", [18], [17, 65]),
        (">=18, <65", [18], [17, 65]),
        ("<18, >65", [17, 66], [18, 65]),
        ("18 < age <= 65", [65], [18]),
        ("]1..10[", [2], [1, 10]),
        ("31...40", [31, 40], [30, 41]),
        ("-10 - -5", [-10, -5], [-4, 5]),
        ("-5 to 5", [-5, 0], [-6]),
        ("< -5", [-6], [-5]),
        ("£1,000-£2,500.50", [1000, 2500.5], [999, 2501]),
        ("> 10k", [10001], [10000]),
        ("> 0", [1e-9], [0]),
        ("1-3, 7, 10+", [2, 7, 11], [4, 8]),
        ("not 3-5", [2, 6], [3, 5]),
        ("within 14 days", [14], [15]),
        ("> +1°C", [2], [1]),
        ("q < 18.5", [18], [18.5]),
        ("3½-4", [3.5, 4], [3.4]),
        ("¼-1 ½", [0.25, 1.5], [0.2, 1.6]),
        ("(5-)7-12(-14) mm", [5, 14], [4, 15]),
    ],
)
def test_numbers(cell, inside, outside):
    tree = with_cells(cell)
    got = [consult(tree, {"q": number}).conclusion for number in inside + outside]
    assert got == ["row 2"] * len(inside) + ["none"] * len(outside)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["red, amber or green"], ["red", "amber", "green", "anything else"]),
        (["TCP/IP", "UDP/IP", "km/h"], ["TCP/IP", "UDP/IP", "km/h", "anything else"]),
        (["A/B", "A", "C"], ["A", "B", "C", "anything else"]),
        (
            ["black and white", "dark brown/grey"],
            ["black and white", "dark brown", "grey", "anything else"],
        ),
        (["brown, with spots", "red"], ["brown", "with spots", "red", "anything else"]),
        (["not breathing", "laboured"], ["not breathing", "laboured", "anything else"]),
        (["drinking", "not drinking"], ["drinking", "not drinking"]),
        (["'red'", "Red", "red", "other"], ["red", "other"]),
        (["yes"], ["yes", "no"]),
        (["N"], ["Y", "N"]),
        (["TRUE", "false"], ["TRUE", "false"]),
        (["+", "-"], ["+", "-", "anything else"]),
        (["＋", "－"], ["＋", "－", "anything else"]),
        (["red", "don’t care", "blue"], ["red", "blue", "anything else"]),
        (["none", "1-2", "3+"], ["none", "1-2", "3+", "anything else"]),
    ],
)
def test_choices(cells, values):
    assert list(with_cells(*cells).attribute("q").values) == values


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["< 3 months", "> 2 kg"], "is in months, and its column is in kg"),
        ([">= 38", ">= 39", "high"], "Row 4, q: 'high' is not a number"),
        (["married", "not married", "widowed"], "could be a value, or anything but married"),
        (["red", "#REF!"], "Row 3, q: '#REF!' is a spreadsheet's error"),
    ],
)
def test_a_cell_that_could_be_misread_is_named(cells, message):
    with pytest.raises(InputError, match=message):
        with_cells(*cells)


def test_decimal_commas():
    tree = tree_of(lines("temp;action / >= 38,5;doctor / 37,5-38,4;watch / *;home"))
    assert [consult(tree, {"temp": t}).conclusion for t in (38.5, 37.5, 37)] == [
        "doctor",
        "watch",
        "home",
    ]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("a,b,o / yes,*,x / no,p,y / no,q,y", "rules"),
        ("a,b,o / yes,p,x / Else,,y", "rules"),
        ("a,b,o / yes,p,x / no,p,x / none of the above,,y", "rules"),
        ("a,b,o / yes,-,x / no,yes,y / no,no,z", "rules"),
        ("a,b,o / yes,any,x / no,yes,y / no,no,y", "rules"),
        ("a,b,o / yes,,x / no,yes,y / ,,z", "rules"),
        ("t,o / >= 40,ambulance / >= 38,doctor / < 38,home", "rules"),
        ("c,d,o / red or amber,no,x / red,yes,x / amber,yes,y / green,no,y", "rules"),
        ("c,d,species / red,-,Alpha / blue,yes,Beta / blue,no,Gamma", "key"),
        ("c,d,o / red,?,Alpha / blue,yes,Beta / blue,no,Gamma", "key"),
        ("code,fix / E1,restart / E2,toner / E3,restart / E4,call", "key"),
        ("test,fever,o / +,yes,ill / -,yes,well / -,no,well / +,no,ill", "records"),
        ("age,o / <=30,no / 31...40,yes / >40,yes / <=30,no / >40,no", "records"),
        ("age,o / 0-5,a / 5-10,b / 10-15,a / 15-20,b", "records"),
        ("t,c,o / 36.5,-,a / 37,x,a / 38.1,y,b / 39,x,b / 40,y,b / 36,x,a / 37.7,y,a", "records"),
        ("loan,o / low,default / high,paid / low,default / high,paid", "records"),
    ],
)
def test_the_kind_of_a_table(text, kind):
    assert table_of(lines(text)).kind == kind


@pytest.mark.parametrize("mark", ["", "-", "n/a"])
@pytest.mark.parametrize("rows", [25, 100, 1000])
def test_a_log_with_gaps_stays_records(rows, mark):
    cases = [
        [mark if cell == "?" else cell for cell in row]
        for row in random_rows(rows, rows=rows, gaps=0.2)
    ]
    assert table_of([*cases, [*[mark] * 5, "x"]]).kind == "records"


def test_dashes_in_a_wide_survey_are_no_sign_of_rules():
    chance = random.Random(0)
    rows = [
        [*chance.choices(["yes", "no", "-"], [10, 10, 1], k=16), chance.choice("xy")]
        for _ in range(120)
    ]
    assert table_of([[*"abcdefghijklmnop", "party"], *rows]).kind == "records"


def test_a_doubt_about_the_kind_names_the_option():
    assert "--kind records" in table_of(lines("a,b,action / yes,-,x / no,yes,y / no,no,y")).notes[0]


def test_the_option_settles_the_kind():
    assert table_of(lines("a,b,o / yes,*,x / no,p,y"), kind="records").missing.tolist() == [0, 1]


@pytest.mark.parametrize("seed", range(30))
def test_an_exact_tree_is_never_decided_against_a_row_with_blanks(seed):
    chance = random.Random(seed)
    rows = [
        [*chance.choices(["p", "q", "r", ""], [3, 3, 3, 1], k=3), chance.choice("xy")]
        for _ in range(14)
    ]
    tree = tree_of([[*"abco"], *rows], kind="records", header=True)
    for _ in range(30):
        case = [chance.choice(each.values) for each in tree.attributes]
        result = consult(tree, dict(zip("abc", case, strict=True)))
        with_blanks = (row for row in rows if "" in row)
        fitting = {
            r[-1] for r in with_blanks if all(c in ("", v) for c, v in zip(r, case, strict=False))
        }
        assert not result.decided or fitting <= {result.conclusion}


@pytest.mark.parametrize(
    ("text", "options", "target", "details", "conditions"),
    [
        (
            "a,b,act,urgency,notes / yes,*,go,red,n / otherwise,,stay,green,",
            {},
            "act",
            "urgency notes",
            "a",
        ),
        (
            "a,b,action,level / yes,*,go,red / *,yes,see,amber / *,*,stay,green",
            {},
            "action",
            "level",
            "a b",
        ),
        ("a,b,action,level / yes,*,go,red / no,yes,see,amber", {}, "action", "level", "a b"),
        ("a,x,y / yes,go,red / *,stay,green", {"target": "x,y"}, "x", "y", "a"),
        ("a,b,c,o / yes,*,red,p / *,yes,blue,q / *,*,green,r", {}, "o", "", "a b c"),
        ("Rule,a,o,Comment / R1,yes,go,why / R2,*,stay,", {}, "o", "Comment", "a"),
        ("a,b,o / red,no,p / otherwise,yes,q", {}, "o", "", "a b"),
        ("o,a,b / go,yes,* / see,no,yes / stay,*,*", {}, "o", "", "a b"),
        ("Species,a,b / Alpha,red,yes / Beta,red,no / Gamma,blue,no", {}, "Species", "", "a b"),
        ("Bird,a,b / Robin,red/brown,yes / Wren,brown,no / Rook,black,no", {}, "Bird", "", "a b"),
        (
            "No.,a,Common name,Species / 1,red,Robin,E. rubecula / 2,brown,Wren,T. troglodytes",
            {},
            "Species",
            "Common name",
            "a",
        ),
    ],
)
def test_outcome_columns(text, options, target, details, conditions):
    table = table_of(lines(text), **options)
    found = table.target, " ".join(table.details), " ".join(table.position)
    assert found == (target, details, conditions)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Conditions,Rule 1,Rule 2 / on,Y,N / Action,go,stay", "run down the columns"),
        ("a,b,o / yes,*,x / no,yes, / *,*,y", "Row 3 is a rule with no o"),
        ("Priority,a,b,o / 3,*,*,x / 2,*,yes,y / 1,yes,*,z", "gives another order"),
        ("job,years,o / full,<2,a / ,2+,b / part,<2,c / ,2+,d / otherwise,,e", "could mean 'full'"),
        ("age,t,o / <3,>38,a / 03-Jun,>39,b / >6,*,c", "a spreadsheet made it of a range"),
        ("a,op,b,o / <1,and,<1,x / 1+,or,1+,y", "joins conditions with 'or'"),
        ("step,sign,go / 1a,legs,2 / 1b,none,Worm / 2a,six,Ant / 2b,eight,Mite", "numbered steps"),
        ("at,o / 08:00-18:00,day / 9am-5pm,office / *,night", "times are not compared"),
        ("on,o / before 2026-04-01,a / before 2027-01-01,b / *,c", "dates are not compared"),
        ("Priority,a,b,o / 2,yes,*,x / 1,*,yes,y / 3,*,*,z", "gives another order"),
    ],
)
def test_tables_that_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        table_of(lines(text))


def test_headings_and_ditto_marks():
    tree = tree_of(lines("sign,age,o / Red flags,, / rash,< 3,go / ditto,>= 3,see / *,*,stay"))
    assert consult(tree, {"sign": "rash", "age": 4}).conclusion == "see"


def test_classify_adds_the_details():
    tree = tree_of(lines("a,act,urgency / yes,go,red / otherwise,stay,green"))
    text = "".join(classify(tree, write("a\nyes\n?\n", "cases.csv")).text())
    assert text == lines(
        "a,conclusion,urgency,confidence,decided,questions / yes,go,red,1,true,1 / ?,go,,,false,1"
    )


def test_records_have_the_details_that_their_outcomes_agree_on():
    tree = tree_of(
        [["a", "o", "ward"], *[["x", "flu", "east"], ["y", "cold", "west"]] * 3], target="o,ward"
    )
    assert consult(tree, {"a": "x"}).details == {"ward": "east"}


def test_a_slip_for_a_named_value_is_not_anything_else():
    tree = with_cells("mottled")
    result = classify(tree, write("q\nmotled\npink\n", "cases.csv"))
    assert result.results.decided.tolist() == [False, True]


@pytest.mark.parametrize(
    "text", ["a,b,o / yes,*,x / *,yes,y / *,*,z", "a,b,o / p,u,x / q,u,y / r,v,z"]
)
def test_ask_first_for_rules_and_keys(text):
    assert consult(tree_of(lines(text), ask_first="b")).question.name == "b"


@pytest.mark.parametrize("method", ["id3", "brief"])
def test_ask_first_for_records(method):
    write('ask_first = ["shape", "age"]', "table.toml")
    tree = tree_of(random_rows(0, rows=300), method=method)
    assert consult(tree, {"shape": "flat", "age": 11}).asked[:2] == ("shape", "age")


class TestBins:
    ROWS = [["<=30", "no"], ["31...40", "yes"], [">40", "no"]] * 3

    def test_they_stay_choices(self):
        assert rules_of(tree_of([["age", "o"], *self.ROWS]))[0] == "IF age = 31...40 THEN yes"

    def test_a_number_picks_its_bin(self):
        tree = tree_of([["age", "o"], *self.ROWS])
        assert [consult(tree, {"age": n}).conclusion for n in (1, 30, 31, 41)] == [
            "no",
            "no",
            "yes",
            "no",
        ]
        assert classify(tree, write("age\n35\n", "cases.csv")).conclusions == ["yes"]

    def test_a_number_between_them_is_refused(self):
        with pytest.raises(InputError, match="not a value"):
            consult(tree_of([["age", "o"], *self.ROWS]), {"age": 30.5})


class TestKeys:
    KEY = lines(
        "colour,length,legs,species / red,5 mm,6,A / red,9 mm,8,B / blue,7 mm,6,C / blue,8 mm,4,D"
    )

    def test_plain_cells_have_the_textbooks_gains(self):
        key, records = (
            gains(table_of(self.KEY, ignore="length", kind=k)) for k in ("key", "records")
        )
        assert key.gains == pytest.approx(records.gains)

    def test_a_lone_measurement_is_asked_last(self):
        found = consult(tree_of(self.KEY), {"colour": "red", "legs": 8, "length": None})
        assert found.asked == ("legs", "colour", "length")

    def test_an_unticked_character_is_absent(self):
        tree = tree_of(lines("wings,fur,species / x,,bird / x,x,bat / ,x,cat"))
        assert consult(tree, {"wings": "yes", "fur": "yes"}).decided

    def test_there_is_nothing_to_hold_out(self):
        with pytest.raises(InputError, match="nothing to hold out"):
            evaluate(table_of(self.KEY))

    def test_it_can_be_tried_on_real_cases(self):
        test = write(
            as_csv([["colour", "legs", "length", "species"], ["red", 8, 9, "B"]]), "test.csv"
        )
        assert evaluate(table_of(self.KEY), test).accuracy == 1

    def test_an_attribute_can_be_withheld(self):
        assert consult(train(table_of(self.KEY), without=["legs"])).question.name == "colour"


@pytest.mark.parametrize(
    ("text", "answers", "conclusion"),
    [
        ("for,sum,o / All,>50,boss / travel,>5,lead / otherwise,,me", ("travel", 60), "boss"),
        ("for,sum,o / All,<=50,me / travel,>50,lead / food,>50,lead", ("food", 6), "me"),
        ("lit,sum,o / all,>5,a / some,>5,b / otherwise,,c", ("some", 60), "b"),
        ("wer,sum,o / egal,>50,boss / neu,>5,lead / sonst,,me", ("neu", 60), "boss"),
        ("day,sum,o / Mon-Fri,>5,work / Sat,*,shop / *,*,rest", ("Tue", 6), "work"),
        ("day,sum,o / Mon-Fri,>5,work / Friday,<=5,pub / *,*,rest", ("fri", 1), "pub"),
        ("in,sum,o / Nov-Feb,>5,cold / March to May,*,mild / *,*,hot", ("January", 6), "cold"),
        ("a,soil,o / x,icy,in / y,dry,water / y,other,weed / *,*,rest", ("y", "icy"), "weed"),
    ],
)
def test_what_a_cell_takes_in(text, answers, conclusion):
    tree = tree_of(lines(text))
    result = consult(tree, dict(zip(text.split(",")[:2], answers, strict=True)))
    assert (result.conclusion, result.decided) == (conclusion, True)


@pytest.mark.parametrize(
    ("named", "value", "is_other"),
    [
        (["E01", "E02"], "E07", True),
        (["red", "amber"], "blue", True),
        (["Zone 1", "Zone 2"], "Zone 7", True),
        (["unter 18", "ab 65"], "70", False),
        (["06:00-14:00", "14:00-22:00"], "12:00", False),
        (["moins de 2 ans", "2 ans et plus"], "1", False),
    ],
)
def test_a_default_does_not_swallow_what_a_named_value_may_hold(named, value, is_other):
    classified = classify(with_cells(*named), write(f"q\n{value}\n", "cases.csv"))
    assert classified.results.decided.tolist() == [is_other]
    assert ("anything else" in classified.notes[-1]) == is_other


def test_a_last_column_of_ranges_is_not_the_outcome():
    text = "bird,crest,red breast,size / Robin,,x,12-14 / Waxwing,x,,18-21 / Wren,,,9-10"
    tree = tree_of(lines(text))
    assert (tree.kind, tree.target) == ("key", "bird")


@pytest.mark.parametrize(
    "names", ["income from,income to", "Min income,Max income", "income (min),income (max)"]
)
def test_two_columns_may_give_the_ends_of_a_range(names):
    tree = tree_of(lines(f"{names},band / ,999,nil / 1000,4999,basic / 5000,,top"))
    incomes = (0, 999, 1000, 3000, 4999, 5000, 10**6)
    bands = [consult(tree, {"income": each}).conclusion for each in incomes]
    assert bands == ["nil", "nil", "basic", "basic", "basic", "top", "top"]


def test_a_log_keeps_its_lowest_and_highest_readings_apart():
    rows = [[n % 17, n % 17 + n % 5, "ice" if n % 17 < 3 else "dry"] for n in range(90)]
    tree = tree_of([["min temp", "max temp", "road"], *rows])
    assert [each.name for each in tree.attributes] == ["min temp", "max temp"]


def test_rules_are_listed_with_their_units():
    assert rules_of(with_cells("> 38 °C", "12-18 °C"))[:2] == [
        "IF 12 <= q <= 18 °C THEN row 3",
        "IF q > 38 °C THEN row 2",
    ]
