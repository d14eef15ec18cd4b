"""A tree remembers its table's decimal comma, for later numerals that could mean two things."""

from pathlib import Path

import pytest

from knowledge import InputError, classify, load, read_table, save, train

RECORDS = "mass;size\n" + "".join(
    f"{n},5;{'small' if n < 100 else 'large'}\n" for n in (1, 2, 3, 4, 900, 950, 2000, 3000)
)
RULES = "mass;size\n< 99,5;small\notherwise;large\n"


def saved_tree(text):
    Path("table.csv").write_text(text)
    save(train(read_table("table.csv")), "tree.pkl")
    return load("tree.pkl")


@pytest.mark.parametrize("text", [RECORDS, RULES])
def test_a_detected_comma_is_saved(text):
    assert saved_tree(text).reading == {"decimal": "comma"}


def test_points_and_lists_are_not_remembered():
    text = "mass;doors;size\n" + "".join(f"{n}.5;2,{n % 2};{n > 3}\n" for n in range(8))
    assert saved_tree(text).reading == {}


@pytest.mark.parametrize(
    ("cases", "expected"),
    [
        ("who;mass\na;1.500\nb;3\n", ["large", "small"]),
        ("who;mass\na;1.500\nb;1.5\n", ["small", "small"]),
        ("who;mass;age\na;1.500;2.5\nb;3;4\n", ["small", "small"]),
    ],
)
def test_a_later_table_goes_by_its_own_numerals_first(cases, expected):
    Path("cases.csv").write_text(cases)
    assert classify(saved_tree(RECORDS), "cases.csv").conclusions == expected


@pytest.mark.parametrize("cases", ['who,mass\na,"1,250"\n', "who;mass;clause\na;1,250;4.1\n"])
def test_signs_that_point_both_ways_leave_a_doubt(cases):
    Path("cases.csv").write_text(cases)
    with pytest.raises(InputError, match=r"could be 1250 or 1.25"):
        classify(saved_tree(RECORDS), "cases.csv")
