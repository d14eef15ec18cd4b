"""What a workbook, an ARFF file or an Orange file declares is taken as declared."""

import re
import zipfile
from datetime import timedelta

import openpyxl
import pytest
import xlsxwriter
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.styles import Font
from samples import rules_of, table_of, tree_of, write

from knowledge import InputError, classify, consult, evaluate, read_table, train

PERCENT, HOURS = "0%", "[h]:mm"


def xlsx(rows, formats=(), hidden_rows=(), hidden_columns=()):
    """`formats` has a number format for each of the first columns. Places count from 0."""
    book = openpyxl.Workbook()
    sheet = book.active
    for row in rows:
        sheet.append(row)
    for cells, number_format in zip(sheet.columns, formats, strict=False):
        for cell in cells:
            cell.number_format = number_format
    for row in hidden_rows:
        sheet.row_dimensions[row + 1].hidden = True
    for column in hidden_columns:
        sheet.column_dimensions["ABCDE"[column]].hidden = True
    book.save("table.xlsx")
    return "table.xlsx"


def xls(rows, formats=(), hidden_rows=(), hidden_columns=()):
    book = xlwt.Workbook()
    sheet = book.add_sheet("S")
    styles = [xlwt.easyxf(num_format_str=each) for each in [*formats, *["General"] * 5]]
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            if cell == "#N/A":
                sheet.row(row).set_cell_error(column, "#N/A!")
            elif cell is not None:
                value = cell / timedelta(days=1) if isinstance(cell, timedelta) else cell
                sheet.write(row, column, value, styles[column])
    for row in hidden_rows:
        sheet.row(row).hidden = True
    for column in hidden_columns:
        sheet.col(column).hidden = True
    book.save("table.xls")
    return "table.xls"


def ods(rows, formats=(), hidden_rows=(), hidden_columns=()):
    def cell(column, value):
        if value is None:
            return "<table:table-cell/>"
        if value == "#N/A":
            kind = '"string" office:string-value="" calcext:value-type="error"'
        elif isinstance(value, str):
            kind = '"string"'
        elif isinstance(value, timedelta):
            hours, minutes = divmod(value // timedelta(minutes=1), 60)
            kind = f'"time" office:time-value="PT{hours:02}H{minutes:02}M00S"'
        else:
            name = "percentage" if PERCENT in formats[column : column + 1] else "float"
            kind = f'"{name}" office:value="{value}"'
        text = f"<text:p>{value}</text:p>"
        return f"<table:table-cell office:value-type={kind}>{text}</table:table-cell>"

    def visibility(is_hidden):
        return ' table:visibility="collapse"' if is_hidden else ""

    body = "".join(f"<table:table-column{visibility(n in hidden_columns)}/>" for n in range(5))
    for number, row in enumerate(rows):
        cells = "".join(cell(column, value) for column, value in enumerate(row))
        body += f"<table:table-row{visibility(number in hidden_rows)}>{cells}</table:table-row>"
    spaces = 'xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"'
    for name in ("office", "table", "text"):
        spaces += f' xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    sheet = f'<table:table table:name="S">{body}</table:table>'
    with zipfile.ZipFile("table.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f"<office:spreadsheet {spaces}>{sheet}</office:spreadsheet>"
        )
    return "table.ods"


@pytest.fixture(params=[xlsx, xls, ods])
def saved(request):
    return request.param


@settings(max_examples=40)
@given(
    st.lists(st.integers(-(10**7), 10**7), min_size=6, max_size=9, unique=True),
    st.sampled_from([1, 10, 1000]),
    st.lists(st.sampled_from(["3,4", "1.234,5", "1,234.5", "2,5 mg", "red", 7.5]), min_size=1),
    st.sampled_from([None, "point", "comma"]),
)
def test_a_workbooks_numbers_survive_whatever_else_it_holds(whole, scale, others, decimal):
    numbers = [number / scale for number in whole]
    rows = [[x, others[n % len(others)], "ab"[n % 2]] for n, x in enumerate(numbers)]
    table = read_table(
        xlsx([["x", "y", "o"], *rows]), header=True, keep="x", ignore="y", decimal=decimal
    )
    assert [table.answers(case)["x"] for case in range(len(table))] == numbers


def test_three_decimals_are_not_thousands(saved):
    rows = [[1.005, "3,4", "low"], [1.012, "7", "low"], [1.025, "8", "high"]]
    assert read_table(saved([["x", "y", "o"], *rows])).levels[0].tolist() == [1.005, 1.012, 1.025]


LOANS = [["share", "o"], [0.07, "accept"], [0.6, "accept"], [0.9, "decline"], [1.1, "decline"]]


def test_percent_cells_take_and_show_percentages(saved):
    table = read_table(saved(LOANS, [PERCENT]))
    assert (table.levels[0].tolist(), table.attributes[0].unit) == ([7, 60, 90, 110], "%")
    assert consult(train(table), {"share": "60%"}).conclusion == "accept"


def test_a_percent_sign_that_is_only_a_label_scales_nothing():
    assert read_table(xlsx(LOANS, ['0.0"%"'])).levels[0].tolist() == [0.07, 0.6, 0.9, 1.1]


def test_a_cell_that_lost_its_percent_format_keeps_its_scale():
    book = openpyxl.load_workbook(xlsx(LOANS, [PERCENT]))
    book.active["A4"].number_format = "General"
    book.save("table.xlsx")
    assert read_table("table.xlsx").levels[0].tolist() == [7, 60, 90, 110]


@pytest.mark.parametrize("cells", ["0 0.7 0.8 1", "0 70 80 100", "0% 70% 80% 100%"])
def test_percent_cells_are_classified_on_the_trees_scale(cells):
    outcomes = [outcome for _, outcome in LOANS[1:]]
    tree = tree_of([["share", "o"], *zip(cells.split(), outcomes, strict=True)])
    assert classify(tree, xlsx(LOANS, [PERCENT])).conclusions == outcomes


def test_durations_are_hours(saved):
    hours = [1.5, 6, 23, 26, 49.25]
    rows = [[timedelta(hours=each), "ab"[n % 2], "xy"[n > 2]] for n, each in enumerate(hours)]
    table = read_table(saved([["wait", "kind", "o"], *rows], [HOURS]))
    assert (table.levels[0].tolist(), table.attributes[0].unit) == (hours, "h")


def test_an_error_is_missing_and_not_an_empty_box(saved):
    rows = [["smoker", "o"], ["x", "high"], [None, "low"], ["#N/A", "high"], [None, "low"]]
    table = read_table(saved(rows))
    assert [table.answers(case)["smoker"] for case in range(4)] == ["x", "(blank)", None, "(blank)"]


STAFF = [["team", "ok", "pay"], ["red", "yes", "A"], ["blue", "no", "B"], ["red", "yes", "B"]]


def test_a_hidden_column_is_neither_concluded_nor_asked(saved):
    table = read_table(saved(STAFF, hidden_columns=[2]))
    assert (table.target, table.left_out) == ("ok", {"pay": "hidden"})


def test_a_hidden_column_can_be_named():
    path = xlsx(STAFF, hidden_columns=[2])
    assert read_table(path, target="pay").target == "pay"
    assert [*read_table(path, keep="pay").position] == ["team", "pay"]


def test_hidden_rows_are_cases_with_a_note(saved):
    table = read_table(saved(STAFF, hidden_rows=[2]), header=True)
    assert (table.cases, table.notes) == (3, ("Hidden rows are read like any other: row 3.",))


def test_classify_reveals_nothing_that_is_hidden(saved):
    path = saved(STAFF, hidden_rows=[2], hidden_columns=[2])
    result = classify(train(read_table(path)), path)
    assert "".join(result.text()).splitlines()[1:] == ["red,yes,yes,1,true,1"] * 2
    result.write("out.xlsx")
    rows = openpyxl.load_workbook("out.xlsx").active.values
    assert [*rows][1:] == [("red", "yes", "yes", 1, True, 1)] * 2


def test_formatting_in_empty_cells_counts_towards_no_limit():
    book = openpyxl.load_workbook(xlsx(STAFF))
    book.active["BH1"] = "remark"
    book.active["XFD1048576"].font = Font(bold=True)
    book.save("table.xlsx")
    assert read_table("table.xlsx", target="ok").cases == 3


def with_formulas(*results):
    """xlsxwriter stores the results that it is given, 0 by default, and asks for a calculation."""
    with xlsxwriter.Workbook("table.xlsx") as book:
        plain, sheet = book.add_worksheet("plain"), book.add_worksheet("sums")
        for index, row in enumerate(STAFF):
            plain.write_row(index, 0, row)
            sheet.write_row(index, 1, row)
        sheet.write(0, 0, "net")
        for row, result in enumerate(results, 1):
            sheet.write_formula(row, 0, "=1-1", None, result)
    return "table.xlsx"


def rewritten(path, *changes):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in parts.items():
            for pattern, replacement in changes:
                text = re.sub(pattern, replacement, text)
            archive.writestr(name, text)
    return path


NOT_DUE = (' fullCalcOnLoad="1"', "")
EMPTY_TEXT = ('( t="str")?(><f>1-1</f><v></v>)', r' t="str"\2')
SHARED = ("<f>1-1</f>", '<f t="shared" si="0"/>')
PREFIXED = (r"<(/?)(sheetData|row|c|f|v)\b", r"<\1x:\2"), ("<worksheet ", '<worksheet xmlns:x="x" ')


@pytest.mark.parametrize("style", [(), (SHARED,), PREFIXED])
@pytest.mark.parametrize(
    ("results", "changes", "is_calculated"),
    [
        ([0, 0, 0], [], False),
        ([0, "", 0], [EMPTY_TEXT], False),
        ([5, "", 7], [NOT_DUE], False),
        (["a", "b", "c"], [NOT_DUE, ("<v>b</v>", "")], False),
        ([0, 0.5, 0], [], True),
        (["a", "", "b"], [EMPTY_TEXT], True),
        ([0, 0, 0], [NOT_DUE], True),
        (["", "", ""], [NOT_DUE, EMPTY_TEXT, ("<v></v>", "<v/>")], True),
    ],
)
def test_formulas_need_their_results(results, changes, is_calculated, style):
    path = rewritten(with_formulas(*results), *changes, *style)
    assert read_table(path, sheet="plain", header=True).cases == 3
    if is_calculated:
        assert read_table(path, sheet="sums", header=True).cases == 3
    else:
        with pytest.raises(InputError, match=r"'sums' were never calculated\. Open"):
            read_table(path, sheet="sums")


def test_a_formula_with_no_result_is_not_any_answer():
    path = xlsx([["age", "pain", "o"], ['="< "&18', "yes", "nurse"], ["*", "*", "rest"]])
    with pytest.raises(InputError, match="never calculated"):
        read_table(path, kind="rules")


def test_an_ods_formula_needs_its_result():
    cell = r'<table:table-cell ([^>]*office:value="0.6"[^>]*?)(/>|>.*?</table:table-cell>)'
    formula = '<table:table-cell table:formula="of:=3/5"'
    assert 0.6 in read_table(rewritten(ods(LOANS), (cell, formula + r" \1/>"))).levels[0]
    with pytest.raises(InputError, match="never calculated"):
        read_table(rewritten(ods(LOANS), (cell, formula + "/>")))


ARFF = "@relation r\n@attribute colour {red,blue}\n@attribute n numeric\n"
ARFF += "@attribute ok {yes,no}\n@data\n"


def cases_of(table):
    weights = [1] * len(table) if table.weights is None else table.weights.tolist()
    return [
        (*table.answers(case).values(), table.outcome_of(case), weight)
        for case, weight in enumerate(weights)
    ]


@pytest.mark.parametrize(
    ("row", "case"),
    [
        ("blue,1.125,no", ("blue", 1.125, "no", 1)),
        ("blue 2 no", ("blue", 2, "no", 1)),
        ("blue\t2 ,, no,", ("blue", 2, "no", 1)),
        ("'blue',\"2\",no % it's the last, {3}", ("blue", 2, "no", 1)),
        ("?,?,no", (None, None, "no", 1)),
        ("blue,2,no,{5}", ("blue", 2, "no", 5)),
        ("blue,2,no { 0.5 }", ("blue", 2, "no", 0.5)),
        ("{0 blue, 2 no} % 1 7", ("blue", 0, "no", 1)),
        ("{1 4},{2}", ("red", 4, "yes", 2)),
        ("{}, {2}", ("red", 0, "yes", 2)),
        ("{1 ?}", ("red", None, "yes", 1)),
    ],
)
def test_arff_rows(row, case):
    assert cases_of(table_of(f"{ARFF}red,1,yes\n{row}\n")) == [("red", 1, "yes", 1), case]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Blue,2,no", "Row 6, colour: 'Blue' is not one of the declared values, blue and red"),
        ("blue,two,no", "Row 6, n: 'two' is not a number"),
        ("blue,2,5,no", "Row 6 has 4 cells, not 3"),
        ("blue,,no", "Row 6 has 2 cells, not 3"),
        ("'blue,2,no", "Row 6 has a quote"),
        ("{0 blue,7 no}", "Row 6 has a cell for attribute 7"),
        ("{0 blue,2 no", "Row 6 is not of the form"),
        ("blue,2,no,{many}", "Row 6, row weight: 'many' is not a number"),
    ],
)
def test_arff_faults_are_named(row, message):
    with pytest.raises(InputError, match=message):
        table_of(f"{ARFF}{row}\n")


def test_declared_values_are_as_declared():
    values = ["ab", "AB", "?", "*", "-", "NA", "1", "1.0", "1,234"]
    quoted = [f"'{value}'" for value in values]
    text = f"@relation r\n@attribute v {{{','.join(quoted)}}}\n@attribute o {{hid,HID}}\n@data\n"
    table = table_of(text + "".join(f"{value},hid\n{value},HID\n" for value in [*quoted, "?"]))
    assert [table.answers(case)["v"] for case in range(0, len(table), 2)] == [*values, None]
    assert {each.name for each in table.outcomes} == {"hid", "HID"}


def test_a_declared_value_can_be_called_missing():
    assert table_of(f"{ARFF}red,1,yes\nblue,2,no\n", missing="blue").missing.tolist() == [1, 0]


def test_the_weights_of_a_test_file_count():
    table = table_of(f"{ARFF}red,1,yes\nblue,2,no\n")
    test = write(f"{ARFF}red,1,yes,{{3}}\nred,1,no\n", "test.arff")
    assert evaluate(table, test).accuracy == 0.75


@pytest.mark.parametrize(
    ("types", "flags"),
    [
        ("d\tc\td\td", "class\t\tmeta\t"),
        ("yes no\tcontinuous\tstring\tdiscrete", "class"),
        ("\tc\t\t", "c\t\ti\tunit=none"),
    ],
)
def test_oranges_header_gives_the_types_and_the_outcome(types, flags):
    rows = "yes\t1\tp\tsun\nno\t2\tq\tsun\nyes\t1\tp\train\nno\t2\tp\train\n"
    table = read_table(write(f"sail\twind\twho\tsky\n{types}\n{flags}\n{rows}", "table.tab"))
    assert (table.cases, [*table.position]) == (4, ["wind", "sky"])
    assert rules_of(train(table)) == ["IF wind < 2 THEN yes", "IF wind >= 2 THEN no"]


def test_cases_coded_with_letters_are_not_oranges_header():
    assert read_table(write("cap\tkind\nd\tc\nm\tc\nd\tw\nm\tw\n", "table.tab")).cases == 4
