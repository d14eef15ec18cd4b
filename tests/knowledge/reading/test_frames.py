"""Frames and Parquet files, beside the CSV files that their own libraries write."""

import subprocess
import sys
from datetime import date, time, timedelta
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet

from knowledge import InputError, classify, evaluate, list_rules, read_table, train
from knowledge.examples import example_path

ADDED = ["conclusion", "confidence", "decided", "questions"]


def as_parquet(frame):
    frame.to_parquet("table.parquet")
    return "table.parquet"


SORTS = {
    "pandas": lambda frame: frame,
    "nullable": pd.DataFrame.convert_dtypes,
    "arrow types": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda frame: frame.astype(object),
    "polars": pl.from_pandas,
    "lazy": lambda frame: pl.from_pandas(frame).lazy(),
    "arrow": pa.table,
    "batch": pa.RecordBatch.from_pandas,
}
READABLE = SORTS | {"parquet": as_parquet, "duckdb": duckdb.from_df}


def rules(source, **options):
    return [rule.in_full() for rule in list_rules(train(read_table(source, **options)))]


def example(name):
    """Return a bundled table as pandas reads it. It is copied to plain.csv, without its profile."""
    Path("plain.csv").write_bytes(example_path(name).read_bytes())
    missing = [""] if name in ("pump", "trees") else ["", "?", "NA"]
    return pd.read_csv("plain.csv", keep_default_na=False, na_values=missing)


@pytest.mark.parametrize("sort", READABLE)
@pytest.mark.parametrize("name", ["fish", "penguins", "pump", "trees"])
def test_a_frame_gives_the_rules_of_its_csv(name, sort):
    assert rules(READABLE[sort](example(name))) == rules("plain.csv")


PICKS = np.random.default_rng(0).integers(8, size=120)
OUTCOMES = np.where(PICKS % 3 == 0, "flu", "cold")
COLUMNS = {
    "digits": pd.Series(PICKS % 3),
    "nullable digits": pd.Series(PICKS % 3, dtype="Int8").mask(PICKS == 4),
    "floats": pd.Series(PICKS % 3 * 1.0),
    "float32": pd.Series((PICKS + 1) / 10, dtype="float32"),
    "large": pd.Series(PICKS.astype("uint64") * 2**60),
    "decimals": pd.Series([Decimal(int(n)) / 4 for n in PICKS]),
    "whole decimals": pd.Series([Decimal(int(n % 3)) for n in PICKS]),
    "uuids": pd.Series([UUID(int=int(n % 3)) for n in PICKS]),
    "booleans": pd.Series(PICKS % 3 == 0),
    "nullable booleans": pd.Series(PICKS % 3 == 0, dtype="boolean").mask(PICKS == 4),
    "mixed": pd.Series([["a", 1, None, 2.5, pd.NA, True, pd.NaT, np.nan][n] for n in PICKS]),
    "true among numbers": pd.Series([[2.5, True, 0.5][n % 3] for n in PICKS]),
    "marked numbers": pd.Series([["?", "1.5", "2", "7", "8", "9", "11", "15"][n] for n in PICKS]),
    "units": pd.Series([f"{n} kg" for n in PICKS]),
    "ticks": pd.Series(np.where(PICKS % 3 == 0, "yes", None)),
    "empty strings": pd.Series([["a", "", "b"][n % 3] for n in PICKS]),
    "categories": pd.Series(pd.Categorical.from_codes(PICKS % 3, ["z", "b", "a", "unused"])),
    "intervals": pd.Series(pd.cut(PICKS, [-1, 0, 2, 3, 9]).as_unordered()),
    "sparse": pd.Series(pd.arrays.SparseArray(PICKS)),
    "dates": pd.Series(pd.to_datetime([date(2024, 1, n + 1) for n in PICKS])).mask(PICKS == 4),
    "times": pd.Series([time(n % 3) for n in PICKS]),
    "periods": pd.Series(pd.PeriodIndex([f"2024Q{n % 3 + 1}" for n in PICKS], freq="Q")),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_each_type_of_column_reads_as_its_csv(kind):
    frame = pd.DataFrame({"x": COLUMNS[kind], "nothing": None, "missing": np.nan, "dx": OUTCOMES})
    frame.to_csv("plain.csv", index=False)
    assert rules(frame) == rules("plain.csv")
    tree = train(read_table(frame))
    assert list(classify(tree, frame).conclusion) == classify(tree, "plain.csv").conclusions


def attribute(column, **others):
    frame = pd.DataFrame({"x": column, **others, "dx": OUTCOMES})
    return read_table(frame).attributes[0]


def test_categories_are_choices_as_they_are_spelled():
    assert not attribute(pd.Categorical(PICKS * 10)).is_number
    names = ["red", "Red", "NA"]
    assert sorted(attribute(pd.Categorical.from_codes(PICKS % 3, names)).values) == sorted(names)


def test_ordered_categories_are_offered_in_order():
    sizes = ["small", "unused", "medium", "large"]
    cells = [["large", "small", None, "medium"][n % 4] for n in PICKS]
    expected = ("small", "medium", "large")
    assert attribute(pd.Categorical(cells, sizes, ordered=True)).values == expected
    frame = pl.DataFrame({"x": pl.Series(cells, dtype=pl.Enum(sizes)), "dx": OUTCOMES})
    assert read_table(frame).attributes[0].values == expected


def test_numerals_kept_as_text_beside_numbers_are_codes():
    numerals = (PICKS * 1000).astype(str)
    assert not attribute(numerals, age=PICKS).is_number
    assert attribute(numerals).is_number


@pytest.mark.skipif(not hasattr(pa, "decimal32"), reason="This Arrow has no narrow decimals.")
@pytest.mark.parametrize("kind", ["decimal32", "decimal64"])
@pytest.mark.parametrize("scale", [0, 1])
def test_narrow_decimals_are_numbers(kind, scale):
    doses, y = [Decimal(7 * n).scaleb(-scale) for n in range(12)], [*"aaaaaabbbbbb"]
    table = pa.table({"dose": pa.array(doses, getattr(pa, kind)(5, scale)), "y": y})
    assert rules(table) == rules(pa.table({"dose": [*map(float, doses)], "y": y}))


def test_chunks_whose_categories_hold_a_null():
    parts, y = [["red", None, "blue"], [None, "green", "red"]], [*"abbaca"]
    chunks = [pa.array(part).dictionary_encode(null_encoding="encode") for part in parts]
    chunked, plain = (pa.table({"c": pa.chunked_array(each), "y": y}) for each in (chunks, parts))
    assert rules(chunked) == rules(plain)


def test_a_time_zone_that_arrow_does_not_know():
    seen = pa.array([0, 90_000, None], pa.timestamp("s", "Mars/Olympus"))
    table = pa.table({"seen": seen, "colour": ["red", "blue", "red"], "y": [*"aba"]})
    assert rules(table) == rules(table.drop_columns("seen"))
    parquet.write_table(table, "cases.parquet")
    classify(train(read_table(table)), "cases.parquet").write("out.csv")
    assert "1970-01-02 01:00:00Z" in Path("out.csv").read_text()


def test_a_duration_is_in_hours():
    found = attribute([timedelta(minutes=30 * int(n)) for n in PICKS])
    assert (found.span, found.unit) == ((0, 3.5), "h")


@pytest.mark.parametrize(("blank", "missing"), [(None, 90), ("", 30)])
def test_a_null_is_unknown_where_an_empty_text_is_none(blank, missing):
    allergies = ["nuts", "eggs", None, None, blank, blank, blank, blank] * 15
    table = read_table(pd.DataFrame({"allergy": allergies, "dx": OUTCOMES}))
    assert table.missing.tolist() == [missing]


@pytest.mark.parametrize("cell", [None, np.nan, np.inf])
def test_a_missing_value_among_numbers_is_unknown_even_where_it_tells_the_outcome(cell):
    faults = [1.5 + n % 2 if n % 3 == 0 else cell for n in PICKS]
    table = read_table(pl.DataFrame({"fault": faults, "dx": OUTCOMES}))
    assert table.missing.tolist() == [np.count_nonzero(PICKS % 3)]


def test_a_list_holds_ticks():
    lists = [[["vpn"], ["vpn", "email"], ["email"], None][n % 4] for n in PICKS]
    assert [*read_table(pl.DataFrame({"x": lists, "dx": OUTCOMES})).position] == ["email", "vpn"]


@pytest.mark.parametrize("sort", [SORTS["pandas"], pa.table, as_parquet])
def test_an_index_is_a_first_column_only_if_it_has_a_name(sort):
    frame = example("weather").iloc[::-1].sample(frac=1, random_state=0)
    names = list(frame.columns)
    for each in (frame, frame.set_index(names[:2])):
        table = read_table(sort(each))
        assert [*table.position, table.target] == names


@pytest.mark.parametrize(
    ("columns", "names"),
    [
        ([0, 1, 2], ["0", "1", "2"]),
        (["a", "a", "b"], ["a", "a_2", "b"]),
        (pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", "")]), ["a 1", "a 2", "b"]),
    ],
)
@pytest.mark.filterwarnings("ignore:A further column")
def test_names_that_are_not_plain(columns, names):
    frame = example("fish").set_axis(columns, axis=1)
    table = read_table(frame)
    assert [*table.position, table.target] == names
    assert list(classify(train(table), frame)["conclusion"]) == list(frame.iloc[:, -1])


@pytest.mark.parametrize("sort", SORTS)
def test_classify_gives_back_the_same_sort(sort):
    frame = example("penguins")
    tree, given = train(read_table(frame)), SORTS[sort](frame)
    classify(tree, "plain.csv").write("out.csv")
    result = classify(tree, given)
    assert type(result) is type(given)
    result = result.collect() if sort == "lazy" else result
    result = result if isinstance(result, pd.DataFrame) else result.to_pandas()
    assert list(result.columns) == [*frame.columns, *ADDED]
    assert result[ADDED].to_dict("list") == pd.read_csv("out.csv")[ADDED].to_dict("list")


def test_classify_keeps_the_index_and_every_row_and_leaves_the_frame_alone():
    frame = example("fish").set_axis([7, 7, 3, 2, 1])
    tree = train(read_table(frame))
    frame.iloc[2] = None
    before = frame.copy()
    result = classify(tree, frame)
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(result.iloc[:, :3], before)
    assert list(result.decided) == [True, True, False, True, True]


@pytest.mark.parametrize("sort", ["pandas", "polars", "arrow"])
def test_classify_of_no_rows(sort):
    frame = example("penguins")
    result = classify(train(read_table(frame)), SORTS[sort](frame.iloc[:0]))
    assert result.shape == (0, frame.shape[1] + 4)


@pytest.mark.parametrize("labels", [[10, 2], [True, False], ["10", "2"]])
def test_conclusions_have_the_type_of_the_outcomes(labels):
    frame = pd.DataFrame({"colour": ["red", "blue"] * 2, "y": labels * 2})
    result = classify(train(read_table(frame)), frame)
    pd.testing.assert_series_equal(result.conclusion, frame.y, check_names=False)


def test_where_no_rule_applies_the_conclusion_is_null():
    tree = train(read_table(pl.DataFrame({"age": ["< 18", "> 65"], "y": [*"ab"]}), kind="rules"))
    result = classify(tree, pl.DataFrame({"age": [3, 40]}))
    assert result["conclusion"].to_list() == ["a", None]


def test_a_note_on_a_frame_is_a_warning():
    frame = example("fish")
    with pytest.warns(UserWarning, match="1 unseen value of flippers") as caught:
        classify(train(read_table(frame)), frame.assign(flippers=[1, 1, 0, 0, "wings"]))
    assert caught[0].filename == __file__


def test_evaluate_takes_frames():
    frame = example("penguins")
    assert evaluate(frame, folds=3).confusion == evaluate("plain.csv", folds=3).confusion
    table = read_table(frame)
    assert (
        evaluate(table, pl.from_pandas(frame)).confusion == evaluate(table, "plain.csv").confusion
    )


def test_no_file_is_taken_for_a_frames_profile():
    frame = example("fish")
    Path("<frame>.toml").write_text("not a profile")
    Path("fish.toml").write_text('title = "Fish?"')
    assert (read_table(frame).title, read_table(frame, profile="fish.toml").title) == (
        "fish",
        "Fish?",
    )


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame(), "no columns"),
        (pd.DataFrame({"a": [], "b": []}), "no cases"),
        (pl.DataFrame({"a": ["x"]}), "one column"),
    ],
)
def test_frames_that_are_no_tables(frame, message):
    with pytest.raises(InputError, match=message):
        read_table(frame)


def test_a_broken_parquet_file():
    path = Path(as_parquet(example("fish")))
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match=r"table\.parquet: This Parquet file cannot be read"):
        read_table(path)


def test_parquet_keeps_its_types_on_the_command_line(shell):
    source = as_parquet(example("penguins").astype({"island": "category"}).assign(on=date.max))
    assert shell("train", source, "--target", "species", "-o", "tree.pkl").status == 0
    for _ in range(2):  # An earlier result may be replaced.
        assert shell("classify", "tree.pkl", source, "-o", "out.parquet").status == 0
    before, after = parquet.read_table(source), parquet.read_table("out.parquet")
    assert after.drop_columns(ADDED).equals(before)
    assert after["decided"].type == pa.bool_()


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("source", ["plain.csv", "table.parquet"])
def test_any_table_is_written_in_any_form(source, suffix):
    frame = example("penguins").assign(code="007", remark="=1+1")
    frame.to_csv("plain.csv", index=False)
    as_parquet(frame)
    classify(train(read_table(source, target="species")), source).write(f"out.{suffix}")
    if suffix == "xlsx":
        header, *rows = openpyxl.load_workbook("out.xlsx").active.values
        result = pd.DataFrame(rows, columns=header)
    elif suffix == "csv":
        result = pd.read_csv("out.csv", dtype={"code": str})
        frame["remark"] = "=1+1" if source == "plain.csv" else "'=1+1"
    else:
        result = pd.read_parquet("out.parquet")
    pd.testing.assert_frame_equal(result.drop(columns=ADDED), frame, check_dtype=False)


def test_pandas_is_imported_only_by_those_who_pass_its_frames():
    random = np.random.default_rng(0)
    numbers = random.random(60_000)
    frame = pl.DataFrame({"x": numbers, "y": np.where(numbers < 0.5, "low", "high")})
    frame.with_columns(pl.col("y").cast(pl.Categorical)).write_parquet("a.parquet")
    frame.insert_column(0, ("P" + pl.int_range(60_000).cast(str)).alias("id")).write_csv("a.csv")
    code = """if True:
        import sys, polars
        from knowledge import classify, read_table, train
        for source in ("a.csv", "a.parquet"):
            result = classify(tree := train(read_table(source)), source)
            result.write("out.csv"), result.write("out.parquet")
        classify(tree, polars.read_parquet("a.parquet"))
        sys.exit("pandas" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
