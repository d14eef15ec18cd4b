"""Long columns of numerals or codes stay in Arrow. That must change nothing but the time."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from knowledge import InputError, classify, read_table, train
from knowledge.classifying import csv_writer
from knowledge.options import Options
from knowledge.reading import delimited
from knowledge.reading.columns import ArrowTexts
from knowledge.reading.sources import read_sheet

ROWS = 7000
RANDOM = np.random.default_rng(0)
SIZES = RANDOM.permutation(ROWS)
LATE = {*SIZES[6000:]}

# How to spell a size, the cells that are put among those, and options.
COLUMNS = {
    "plain": (lambda n: f"{n / 8 - 100}", [], {}),
    "missing": (lambda n: f"{n / 8}", ["", "?", "NA", "-", "#DIV/0!", " 5 "], {}),
    "the same number twice": (lambda n: f"{n}", ["1.0", "1e0", "1"], {}),
    "decimal commas": (lambda n: f"{n / 8}".replace(".", ","), [""], {}),
    "doubtful points": (lambda n: f"{1 + n / 1000:.3f}", [], {}),
    "doubtful commas": (lambda n: f"{1000 + n:,}", [], {}),
    "points for thousands": (lambda n: f"{1 + n / 1000:.3f}", [], {"decimal": "comma"}),
    "commas for thousands": (lambda n: f"{1000 + n:,}", [], {"decimal": "point"}),
    "a number for missing": (lambda n: f"{n / 8}", ["-999", "-999.0"], {"missing": ["-999"]}),
    "limits": (lambda n: f"{1 + n / 8}", ["<1", ">9000"], {}),
    "a stray word": (lambda n: f"{n / 8}", ["tall"], {}),
    "a stray figure": (lambda n: f"{n / 8}", ["1-2"], {}),
    "two marks, far apart": (lambda n: f"{n / 8}".replace(".", ".,"[int(n in LATE)]), [], {}),
    "too large": (lambda n: f"{n / 8}", ["1e999"], {}),
    "units": (lambda n: f"{n / 8} kg", ["12"], {}),
    "long numerals": (lambda n: f"{10**18 + int(n)}", [], {}),
    "padded": (lambda n: f"{n:06}", ["7"], {}),
    "codes": (lambda n: f"P{n}", ["", "none", '"P1,2"', "é1"], {}),
    "a code for missing": (lambda n: f"P{n}", ["X0"], {"missing": ["x0"], "keep": ["x"]}),
    "moments": (lambda n: f"2024-01-01 {n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}", [], {}),
}


@pytest.fixture(autouse=True)
def _short_columns_count_as_long(monkeypatch):
    monkeypatch.setattr("knowledge.limits.WRITTEN_ROWS", 100)
    monkeypatch.setattr("knowledge.cores._WORTH_A_THREAD", 100)
    monkeypatch.setattr("knowledge.reading.arrow._AT_ONCE", 3000)


def what_is_read(options):
    try:
        table = read_table("table.csv", **options)
    except InputError as error:
        return str(error)
    values = [sorted(each.values) for each in table.attributes]
    cases = [table.answers(case) for case in range(0, ROWS, 7)]
    result = classify(train(table, max_depth=int(table.attributes[0].is_number)), "table.csv")
    result.write("out.csv")
    written = Path("out.csv").read_bytes()
    return values, cases, table.left_out, table.notes, table.decimal, result.notes, written


@pytest.mark.parametrize("separator", ";\t")
@pytest.mark.parametrize("kind", COLUMNS)
def test_they_are_read_and_written_as_any_texts_are(kind, separator, monkeypatch):
    spell, others, options = COLUMNS[kind]
    cells = [spell(size) for size in SIZES]
    cells[7 : 7 + 7 * len(others) : 7] = others
    rows = [(cell, "ab"[n % 2], "xy"[int(n < 3000)]) for cell, n in zip(cells, SIZES, strict=True)]
    lines = map(separator.join, [("x", "side", "class"), *rows])
    Path("table.csv").write_text("\n".join(lines), "utf-8")
    expected = what_is_read(options)
    monkeypatch.setattr(delimited, "_BULK", 0)
    monkeypatch.setattr(csv_writer, "_CELLS_AT_ONCE", 1000)
    assert isinstance(read_sheet(Path("table.csv"), Options()).columns[0].texts, ArrowTexts)
    assert what_is_read(options) == expected


@pytest.mark.parametrize("source", ["table.csv", "table.parquet"])
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_long_columns_come_back_whole(source, suffix, monkeypatch):
    monkeypatch.setattr(delimited, "_BULK", 0)
    monkeypatch.setattr(csv_writer, "_CELLS_AT_ONCE", 1000)
    frame = pl.DataFrame(
        {
            "id": [f"P{n}" for n in SIZES],
            "account": [f"{n:08}" for n in SIZES],
            "count": SIZES * 3,
            "x": pl.Series(RANDOM.normal(size=ROWS)).scatter([5, 9], None),
            "class": np.where(SIZES < 3000, "low", "high"),
        }
    )
    frame.write_csv("table.csv")
    frame.write_parquet("table.parquet")
    classify(train(read_table(source, keep=["count"])), source).write(f"out.{suffix}")
    if suffix == "csv":
        result = pl.read_csv("out.csv", schema_overrides={"account": pl.String})
    else:
        result = pl.read_parquet("out.parquet")
    assert result.select(frame.columns).equals(frame)
    assert result["conclusion"].equals(frame["class"])
