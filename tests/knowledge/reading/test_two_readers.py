"""Large text files are read by Arrow and small ones by `csv`. The size must change nothing."""

import random
from collections import Counter

import pytest

from knowledge import InputError
from knowledge.reading import delimited, large_files

PLAIN = ["yes", "no", "é", "1.5", "", " x", "x ", '"yes"', '""', '"a,b;c"', '"a ""b"""', '5"']
AWKWARD = ['  "yes"', '"no" ', '"two\nlines"', '"a"b', '""x', '"open', '"', "'q'", "a,b;c", "\n"]


def random_text(seed):
    chance = random.Random(seed)
    separator, width = chance.choice(",;\t|"), chance.randint(2, 4)
    rows = [[f"c{n}" for n in range(width)]] * chance.randint(0, 1)
    rows += [chance.choices(PLAIN, k=width) for _ in range(chance.randint(3, 9))]
    for _ in range(chance.choice([0, 1, 1, 2])):
        chance.choice(rows)[chance.randrange(width)] = chance.choice(AWKWARD)
    if chance.random() < 0.3:
        rows.insert(chance.randrange(len(rows)), [])
    if chance.random() < 0.3:
        rows.insert(0, [chance.choice(["A title", '"A title,\nand more"'])])
    end = chance.choice(["\n", "\r\n", "\r"])
    return end.join(map(separator.join, rows)) + chance.choice(["", end])


def outcome(text):
    try:
        raw = delimited.read_delimited(text.encode())
    except InputError as error:
        return str(error)
    rows = zip(*(column.cells(slice(None)) for column in raw.columns), strict=True)
    widths = [width for width, row in zip(raw.widths, rows, strict=True) if any(row)]
    return [column.cells(slice(None)) for column in raw.columns], widths, raw.numbers.tolist()


@pytest.fixture
def arrow_reads(monkeypatch):
    """The results of each read that Arrow completed."""
    results, read = [], large_files.read_large

    def watched(*arguments):
        if (columns := read(*arguments)) is not None:
            results.append(columns)
        return columns

    monkeypatch.setattr(large_files, "read_large", watched)
    return results


def test_the_readers_agree_or_refuse_alike(monkeypatch, arrow_reads):
    texts = [random_text(seed) for seed in range(1500)]
    expected = list(map(outcome, texts))
    assert not arrow_reads
    monkeypatch.setattr(delimited, "_BULK", 0)
    for text, by_csv in zip(texts, expected, strict=True):
        assert outcome(text) == by_csv, repr(text)
    assert len(arrow_reads) > 500
    assert Counter(map(type, expected))[str] > 100


def test_a_byte_order_mark_is_kept_where_a_piece_begins(monkeypatch, arrow_reads):
    text = "a,b\n" + "\ufeffx,y\n" * 5000
    expected = outcome(text)
    monkeypatch.setattr(delimited, "_BULK", 0)
    monkeypatch.setattr(large_files, "_PIECE", 0)
    assert outcome(text) == expected
    assert arrow_reads


@pytest.mark.parametrize(
    ("header", "row", "cells"),
    [
        ('"fever\n(°C)",dx', "39,flu", ["fever\n(°C)", "39"]),
        ("Visits\n\nfever,dx", "39,flu", ["Visits", "39"]),
        ("fever,dx", '  "yes" ,flu', ["fever", "  yes"]),
    ],
)
def test_a_file_that_is_really_large(header, row, cells, arrow_reads):
    raw = delimited.read_delimited((f"{header}\n" + f"{row}\n" * 250_000).encode())
    assert (raw.columns[0].cells([0, -1]), len(arrow_reads)) == (cells, 1)
