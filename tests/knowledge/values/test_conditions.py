"""Units, lists, dates, bands and unnamed values, each with the result that its author meant."""

import pytest
from samples import table_of, tree_of, write
from terminal import Terminal

from knowledge import InputError, classify, consult, load, save


def rules(text, **options):
    return tree_of(text.replace(" / ", "\n") + "\n", **options)


def firm(tree, **answers):
    result = consult(tree, answers)
    return result.conclusion if result.decided else None


def in_bulk(tree, text):
    result = classify(tree, write(text.replace(" / ", "\n") + "\n", "cases.csv"))
    pairs = zip(result.conclusions, result.results.decided.tolist(), strict=True)
    return [conclusion if is_decided else None for conclusion, is_decided in pairs]


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        ("< 3 months,a / under 1 year,b / *,c", {"6 weeks": "a", "3 months": "b", "12 mo": "c"}),
        ("6 months - 2 years,a / *,b", {"0.5 years": "a", "24 months": "a", "25 months": "b"}),
        (">= 38 °C,a / *,b", {"100.4 F": "a", "100 °F": "b", "38": "a"}),
        (">=90k,a / 40-90k,b / *,c", {"5000": "c", "45k": "b", "90000": "a", "£41,000": "b"}),
        ("500-2k,a / *,b", {"600": "a", "2001": "b"}),
        ('"£1,500-2,500",a / *,b', {"2000": "a", "£2": "b", "1,600": "a"}),
        ('"not 10-20, 30",a / *,b', {"15": "b", "30": "b", "25": "a"}),
        ("10-20,a / other,b / 30-40,c", {"25": "b", "35": "c"}),
        ('"1, 2",a / 3 | 4,b / *,c', {"2": "a", "4": "b"}),
        ('"AA, BB",a / CC | DD,b / *,c', {"bb": "a", "CC": "b"}),
        ("not red,a / red or green,b", {"green": "a", "red": "b"}),
        ("sun,a / shade,b / sun or shade,c / *,d", {"sun": "a"}),
        ("MON-FRI,a / SAT/SUN,b / *,c", {"Sunday": "b"}),
        ("< 10 µg/L,a / *,b", {"5 ug/L": "a", "0.02 mg/L": "b"}),
        ("Mon-Fri,a / Bank holiday,b / *,c", {"tue": "a", "Friday": "a"}),
    ],
)
def test_what_cells_take_in(cells, meant):
    tree = rules(f"q,o / {cells}", kind="rules", policy="first")
    assert {text: firm(tree, q=text) for text in meant} == meant
    assert in_bulk(tree, "n\tq / " + " / ".join(f"x\t{text}" for text in meant)) == [
        *meant.values()
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("q,o / <3 months,a / 65+,b / *,c", r"Row 3, q: '65\+' has no unit"),
        ("q,o / < 5 cm,a / > 2 m,b / 30-40,c / *,d", "Row 4, q: '30-40' has no unit"),
        ("q,o / > 2m,a / > 1m,b / > 500k,c / *,d", "'> 500k' has no unit"),
        ("q,o / > 90 bpm,a / < 50,b / *,c", "'> 90 bpm'"),
        ("q,o / >= 4O,a / *,b", "'>= 4O'"),
        ("q,o / 65-18,a / < 18,b / *,c", "'65-18' is not a number"),
        ("q,o / A,a / D or below,b / *,c", "'D or below' is not a comparison that can be read"),
        ("q,o / > 3 x income,a / *,b", "formula"),
        ("born,n,o / before 1 May 1970,>3,a / *,*,b", "born.*dates are not compared"),
        ("born,n,o / 01/05/1970,>3,a / ,>1,b / ,,c", "born.*dates are not compared"),
        ('q,o / "1,2",a / "3,4",b / *,c', "'1,2' has two readings"),
        ("q;o / 1,2;a / 3,4;b / *;c", "'1,2' has two readings"),
    ],
)
def test_what_cannot_be_read_is_an_error(text, message):
    with pytest.raises(InputError, match=message):
        rules(text)


@pytest.mark.parametrize(("decimal", "answer"), [("point", "2"), ("comma", "1.2")])
def test_the_decimal_option_settles_a_list(decimal, answer):
    assert firm(rules("q;o / 1,2;a / 3,4;b / 5,6;c / *;d", decimal=decimal), q=answer) == "a"


@pytest.mark.parametrize("declared", ["heading", "profile"])
def test_a_bare_number_has_the_declared_unit(declared):
    name = "age (years)" if declared == "heading" else "age"
    write('[attributes.age]\nunit = "years"' if declared == "profile" else "", "table.toml")
    tree = rules(f"{name},o / <3 months,baby / 65+,old / *,other")
    assert in_bulk(tree, f"{name} / 6 weeks / 70 / 70 months") == ["baby", "old", "other"]


def test_further_cases_take_no_unit_for_granted():
    with pytest.raises(InputError, match="Row 3, age: '70' has no unit"):
        in_bulk(rules("age,o / <3 months,baby / *,other"), "age / 6 weeks / 70")
    with pytest.raises(InputError, match="'6 months' is in months, and its column has no unit"):
        in_bulk(rules("age,o / <3,infant / *,other"), "age / 6 months")


def test_records_convert_their_units():
    cells = ["2 kilometres", "900 m", "3.5 km", "12 kilometres"] * 3
    table = table_of([["far", "o"], *([cell, "ab"[n % 2]] for n, cell in enumerate(cells))])
    assert (table.levels[0].tolist(), table.attributes[0].unit) == ([0.9, 2, 3.5, 12], "kilometres")


@pytest.mark.parametrize(("mark", "cases"), [("n/a", 4), ("-", 4), ("NA", 3), ("?", 3)])
def test_an_outcome_that_does_not_apply_is_an_outcome(mark, cases):
    assert table_of(f"a,refund\np,10%\nq,{mark}\np,10%\nr,0%\n", kind="records").cases == cases


class TestDecimalCommas:
    TABLE = "mass;o\n< 2.500,5 g;light\n>= 2.500,5 g;heavy\n"

    def test_a_typed_point_before_three_digits_is_in_doubt(self):
        save(tree_of(self.TABLE), "tree.pkl")
        with pytest.raises(InputError, match=r"could be 3.2 or 3200"):
            consult(load("tree.pkl"), {"mass": "3.200"})

    def test_a_real_number_is_not(self):
        assert firm(tree_of(self.TABLE), mass=3.125) == "light"

    def test_nor_is_a_recorded_answer(self, shell):
        write(self.TABLE)
        write("3.125\n=> light\n---\nmass = 3.125\n=> light\n", "a.answers")
        assert shell("consult", "table.csv", "--answers", "a.answers").status == 0


class TestBands:
    TABLE = "age,o / 1-4,toddler / 5-17,child / 18-64,child / otherwise,other"

    def test_a_number_between_two_is_decided_only_if_they_agree(self):
        save(rules(self.TABLE), "tree.pkl")
        tree, ages = load("tree.pkl"), [4.5, 17.5, 64.5, 4]
        assert [firm(tree, age=age) for age in ages] == [None, "child", "other", "toddler"]
        assert in_bulk(tree, "age / 4.5 / 17.5 / 64.5 / 4") == [None, "child", "other", "toddler"]

    @pytest.mark.parametrize(
        ("cells", "answer", "conclusion"),
        [
            ("18.5-24.9,a / 25-29.9,b", "24.95", None),
            ("0-11 months,a / 1-4 years,b", "11.5 months", None),
            ("10k-19k,a / 20k+,b", "19500", None),
            ("1.0-2.0,a / 3.0-4.0,a", "2.5", "rest"),
            ("1-4,a / 6-9,b", "4.5", "rest"),
            ("<= 37,a / >= 38,b", "37.5", "rest"),
        ],
    )
    def test_bands_meet_at_their_last_written_digit(self, cells, answer, conclusion):
        assert firm(rules(f"q,o / {cells} / otherwise,rest"), q=answer) == conclusion

    def test_a_person_is_asked_which(self):
        rules(self.TABLE)
        with Terminal("table.csv") as terminal:
            terminal.type("4.5", "Is it 4 or 5?")
            terminal.type("4", "Conclusion: toddler")


class TestUnnamedValues:
    TABLE = "job,o / Unemployed,decline / Self-employed,refer / *,approve"

    @pytest.mark.parametrize(
        ("named", "given"),
        [
            ("A-C", "B"),
            ("UK", "U.K."),
            ("rouge ou vert", "vert"),
            ("before 2pm", "13:30"),
            ("red", "NA"),
        ],
    )
    def test_what_may_be_a_named_value_never_reaches_the_otherwise_row(self, named, given):
        tree = rules(f"q,o / {named},stop / *,go", header=True)
        assert in_bulk(tree, f"n,q / 1,{given}") == [None]
        with pytest.raises(InputError):
            consult(tree, {"q": given})

    @pytest.mark.parametrize("typed", ["Employed", "no", "job = Retired"])
    def test_a_person_is_offered_anything_else(self, typed):
        rules(self.TABLE)
        with Terminal("table.csv", "--header") as terminal:
            terminal.type(typed, "Did you mean 'anything else'")
            terminal.type("yes", "Conclusion: approve")

    def test_by_name_it_is_taken_with_a_note(self, shell):
        with pytest.warns(UserWarning, match="No row names 'Retired'"):
            assert firm(rules(self.TABLE), job="Retired") == "approve"
        result = shell("table.csv", typed="job = Retired")
        assert "Conclusion: approve" in result.out and "No row names 'Retired'" in result.err

    @pytest.mark.parametrize("text", ["Employed", "Unemployd", '"Unemployed, sick"'])
    def test_one_that_is_like_a_named_value_is_unknown_in_bulk(self, text):
        result = classify(rules(self.TABLE), write(f"n,job\n1,{text}\n", "cases.csv"))
        assert not result.results.decided[0] and 'under [attributes."job"]' in result.notes[-1]

    @pytest.mark.parametrize(
        ("more", "retired"), [("Employed", None), ("anything else", "approve")]
    )
    def test_the_profile_lists_the_real_ones(self, more, retired):
        write(f'[attributes.job]\nvalues = ["Unemployed", "Self-employed", "{more}"]', "table.toml")
        save(rules(self.TABLE), "tree.pkl")
        assert in_bulk(load("tree.pkl"), "job / Employed / Retired") == ["approve", retired]
        assert firm(load("tree.pkl"), job="Employed") == "approve"

    @pytest.mark.parametrize("kind", ["rules", "records"])
    def test_a_cell_that_the_profile_does_not_list_is_an_error(self, kind):
        write('[attributes.job]\nvalues = ["Unemployed", "Employed"]', "table.toml")
        with pytest.raises(InputError, match="Row 3, job: 'Self-employed' is not among"):
            rules(self.TABLE, kind=kind)
