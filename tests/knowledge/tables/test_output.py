"""`classify` gives a table back as it came."""

import csv
import errno
import tempfile
import zipfile
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import csv as arrow_csv
from pyarrow import parquet
from samples import tree_of, write

from knowledge import InputError, classify

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(1)", "{=1+1}", "<r><t>x</t></r>", "mailto:a@b"]


@pytest.fixture
def tree():
    return tree_of("smoker,o\nyes,quit\nyes,quit\nno,fine\n")


def written(tree, text, source="cases.csv", name="out.csv"):
    classify(tree, write(text, source)).write(name)
    return Path(name).read_text("utf-8-sig").splitlines()


def cells_of(tree, path):
    classify(tree, path).write("out.xlsx")
    return [*openpyxl.load_workbook("out.xlsx").active.iter_rows(min_row=2)]


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("smoker,dose\n?,1.50", "?,1.50,quit,0.667,false,1"),
        ("smoker;dose\n?;1,50", "?;1,50;quit;0,667;false;1"),
        ("smoker;dose\n?;1.50", "?;1.50;quit;0.667;false;1"),
        ("smoker;dose\n?;low", "?;low;quit;0,667;false;1"),
        ("smoker\tdose\n?\t1,50", "?\t1,50\tquit\t0,667\tfalse\t1"),
        ("smoker|account\nno|00123", "no|00123|fine|1|true|1"),
        ("smoker,note\nno, =1+1", "no, =1+1,fine,1,true,1"),
    ],
)
def test_the_separator_the_decimal_mark_and_the_cells_are_kept(tree, text, row):
    assert written(tree, text)[1] == row
    assert "".join(classify(tree, "cases.csv").text()).splitlines()[1] == row


@pytest.mark.parametrize(
    ("source", "name", "separator"),
    [("in.tsv", "out.csv", ","), ("in.tsv", "out.txt", "\t"), ("in.tsv", "out.tsv", "\t")],
)
def test_the_suffix_can_ask_for_another_separator(tree, source, name, separator):
    assert written(tree, "smoker\tn\nno\t1\n", source, name)[1].startswith(f"no{separator}1")


@pytest.mark.parametrize(
    "text",
    [
        'smoker,note\nno, "=1+1"\n',
        "smoker,note\n'no','=1+1'\n",
        "smoker  note\nno      =1+1\n",
        "@relation r\n@attribute smoker {no}\n@attribute note string\n@data\nno,=1+1\n",
    ],
)
def test_text_that_was_inert_stays_inert(tree, text):
    [_, row] = csv.reader(written(tree, text))
    assert row[1] in (" =1+1", "'=1+1")


def test_in_a_workbook_text_is_never_a_formula(tree):
    text = "smoker,note\n" + "".join(f"no,{formula}\n" for formula in FORMULAS)
    notes = [row[1] for row in cells_of(tree, write(text))]
    assert [(cell.value, cell.data_type) for cell in notes] == [(each, "s") for each in FORMULAS]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("00123", "00123"),
        ("4111111111111111111", "4111111111111111111"),
        ("7E3", "7E3"),
        ("1-2", "1-2"),
        ("1,234", "1,234"),
        ("-12", -12),
        ("37,5", 37.5),
    ],
)
def test_in_a_workbook_only_plain_numerals_become_numbers(tree, cell, value):
    [row] = cells_of(tree, write(f"smoker;x\n?;{cell}\n"))
    assert [each.value for each in row] == ["?", value, "quit", 0.667, False, 1]


@pytest.mark.parametrize(
    ("separator", "cell", "value"),
    [
        (",", "1.500", 1.5),
        (",", " 12", 12),
        (",", "1e-05", 0.00001),
        (",", "123456789012", 123456789012),
        (",", "1234567890123456", "1234567890123456"),
        (",", '"1,2"', "1,2"),
        (",", "007", "007"),
        (",", "7E3", "7E3"),
        (",", "٣", "٣"),
        (";", "1,50", 1.5),
        (";", "1.50", 1.5),
        (";", "0.125", 0.125),
        (";", "1.500", "1.500"),
        ("\t", "1.500", "1.500"),
    ],
)
def test_a_workbook_and_parquet_take_the_same_texts_for_numbers(tree, separator, cell, value):
    path = write(f"smoker{separator}x\nno{separator}{cell}\n")
    classify(tree, path).write("out.parquet")
    assert parquet.read_table("out.parquet")["x"].to_pylist() == [value]
    assert cells_of(tree, path)[0][1].value == value


def test_in_a_workbook_a_number_is_shown_as_it_was_written(tree):
    [row] = cells_of(tree, write("smoker,a,b\nno,1.50,123456789012\n"))
    assert [cell.number_format for cell in row[1:3]] == ["0.00", "0"]


def test_a_workbooks_cells_keep_their_types(tree):
    values = ["no", "123", 1.005, 0.6, True, datetime(2024, 3, 1, 9, 30), timedelta(hours=26), 123]
    book = openpyxl.Workbook()
    book.active.append(["smoker", *"abcdefg"])
    book.active.append(values)
    book.active["D2"].number_format = "0%"
    book.active["H2"].number_format = "00000"
    book.save("cases.xlsx")
    [row] = cells_of(tree, "cases.xlsx")
    assert [cell.value for cell in row[:8]] == values
    assert (row[3].number_format, row[7].number_format) == ("0%", "00000")
    assert "no,123,1.005,60%,TRUE,2024-03-01 09:30:00,26:00:00,00123," in "".join(
        classify(tree, "cases.xlsx").text()
    )


def test_what_a_workbook_cannot_hold_is_refused_and_not_cut(tree):
    with pytest.raises(InputError, match="at most 32,767 characters"):
        cells_of(tree, write("smoker,note\nno," + "x" * 40_000))
    assert not Path("out.xlsx").exists()


def test_a_full_disk_leaves_no_rows_behind(tree, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (folder := Path("temporary").absolute()).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setattr(zipfile.ZipFile, "write", fail)
    with pytest.raises(InputError, match="No space"):
        classify(tree, write("smoker\nno\n", "cases.csv")).write("out.xlsx")
    assert not [*folder.iterdir(), *Path().glob("*out*")]


LONG = "12345678901234567890.123456789"
MORNING = datetime(2024, 3, 1, 9, 30)
IN_PARIS = MORNING.replace(tzinfo=ZoneInfo("Europe/Paris"))
# A Parquet file's cell, and what it is in text and in a workbook.
CELLS = [
    (IN_PARIS, "2024-03-01 09:30:00+0100", "2024-03-01 09:30:00+0100"),
    (IN_PARIS.replace(microsecond=5), *["2024-03-01 09:30:00.000005+0100"] * 2),
    (MORNING, "2024-03-01 09:30:00", MORNING),
    (MORNING.replace(microsecond=5), *["2024-03-01 09:30:00.000005"] * 2),
    (date(2024, 3, 1), "2024-03-01", datetime(2024, 3, 1)),
    (date(1850, 3, 1), "1850-03-01", "1850-03-01"),
    (timedelta(minutes=-90), "-1.5", -1.5),
    (Decimal(LONG), LONG, LONG),
    (Decimal("0.10000000000000000001"), *["0.10000000000000000001"] * 2),
    (Decimal("-1.500000000000000000"), "-1.500000000000000000", -1.5),
    (float("inf"), "inf", "inf"),
    (float("-inf"), "-inf", "-inf"),
    (float("nan"), "nan", "nan"),
    (1 / 3, "0.3333333333333333", 1 / 3),
    (2**62 + 1, *["4611686018427387905"] * 2),
    (True, "true", True),
    ("12", "12", "12"),
    ("", "", None),
    ("?", "?", "?"),
]


@pytest.mark.parametrize(("cell", "text", "value"), CELLS)
def test_a_parquet_files_cells_are_kept(tree, cell, text, value):
    parquet.write_table(pa.table({"smoker": ["no", "no"], "x": [cell, None]}), "in.parquet")
    result = classify(tree, "in.parquet")
    result.write("out.csv")
    assert "".join(result.text()) == Path("out.csv").read_text()
    assert [row[1] for row in csv.reader(Path("out.csv").read_text().splitlines())] == [
        "x",
        text,
        "",
    ]
    values = [row[1].value for row in cells_of(tree, "in.parquet")]
    assert (values, type(values[0])) == ([value, None], type(value))
    result.write("out.parquet")
    assert pl.read_parquet("out.parquet")["x"].equals(pl.read_parquet("in.parquet")["x"])


def test_a_long_parquet_file_reads_back_from_its_csv(tree):
    counts = range(70_000)
    table = pa.table(
        {
            "smoker": ["no" for _ in counts],
            "ratio": [n / 7 if n % 9 else float("-inf") for n in counts],
            "amount": [Decimal(LONG) - n if n % 9 else None for n in counts],
            "sum": pa.array([Decimal(n).scaleb(-20) - 1 for n in counts]),
            "at": [IN_PARIS + timedelta(days=n / 24) for n in counts],
            "id": [2**62 + n if n % 9 else None for n in counts],
        }
    )
    parquet.write_table(table, "in.parquet")
    classify(tree, "in.parquet").write("out.csv")
    options = arrow_csv.ConvertOptions(column_types=table.schema)
    assert arrow_csv.read_csv("out.csv", convert_options=options).select(range(6)).equals(table)


@pytest.mark.parametrize("index", [pd.RangeIndex(5, 9, 2), pd.Index([9, 2]), pd.Index([*"ab"])])
def test_a_named_index_is_kept(tree, index):
    frame = pd.DataFrame({"smoker": ["no", "yes"]}, index.rename("patient"))
    frame.to_parquet("in.parquet")
    for suffix, read in (("csv", pd.read_csv), ("xlsx", partial(pd.read_excel, engine="openpyxl"))):
        classify(tree, "in.parquet").write(f"out.{suffix}")
        assert read(f"out.{suffix}", index_col=0).iloc[:, :1].equals(frame)
    classify(tree, "in.parquet").write("out.parquet")
    for result in (pd.read_parquet("out.parquet"), classify(tree, pa.table(frame)).to_pandas()):
        pd.testing.assert_frame_equal(result.iloc[:, :1], frame)


@pytest.mark.parametrize("sort", [pa.table, pl.from_arrow, pa.Table.to_pandas])
def test_a_frames_cells_are_kept(tree, sort):
    cells = {f"x{index}": [cell, None] for index, (cell, _, _) in enumerate(CELLS) if cell == cell}
    frame = sort(pa.table({"smoker": ["no", "no"], **cells}))
    before = pa.table(frame)
    assert pa.table(classify(tree, frame)).select(before.column_names).equals(before)


def test_editing_the_result_leaves_the_callers_frame_alone(tree):
    """Only pandas 2 can fail this, since pandas 3 copies on writing."""
    frame = pd.DataFrame({"smoker": ["no"], "age": [30]})
    result = classify(tree, frame)
    result.loc[0, ["smoker", "age", "confidence"]] = ["yes", 31, 0.5]
    assert frame.to_dict("list") == {"smoker": ["no"], "age": [30]}


@pytest.mark.parametrize(
    ("text", "value"),
    [("0.30000000000000004", 0.1 + 0.2), ("1.5000000000000000000", 1.5), ("1." + "1" * 20, None)],
)
def test_in_a_parquet_file_a_long_decimal_stays_text(tree, text, value):
    classify(tree, write(f"smoker,x\nno,{text}\n")).write("out.parquet")
    assert parquet.read_table("out.parquet")["x"].to_pylist() == [value or text]


def test_the_command_writes_a_workbook_and_may_replace_its_own(shell):
    write("outlook,humidity,windy\nsunny,high,false\n", "cases.csv")
    statuses = [shell("classify", "weather", "cases.csv", "-o", "out.xlsx").status for _ in "12"]
    assert statuses == [0, 0]
    assert openpyxl.load_workbook("out.xlsx").active["D2"].value == "no"
