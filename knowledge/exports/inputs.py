"""Which cells an exported program takes, and the value that each stands for.

A cell is "clean" if it is one of the table's words, a boolean or a plain number.
"""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from knowledge.model.attributes import Attribute
from knowledge.model.tree import Tree
from knowledge.values.conditions import (
    EVERY_NUMBER,
    Interval,
    intervals_of,
    just_above,
    other_numbers,
    point,
)
from knowledge.values.marks import ANYTHING_ELSE, BLANK, NO, NOT_A_NUMBER, YES
from knowledge.values.numerals import read_number, write_number
from knowledge.values.scale import LARGEST_FRACTION

LEFT_OUT = "#n/a"  # what a program reads in place of an answer that is not given
_MISSING = (LEFT_OUT, "", "?", "*", *sorted(filter(str.isascii, NOT_A_NUMBER - {"\\n"})))
_OTHER_TYPES = ("true", "false", "inf", "-inf", "infinity", "-infinity")  # as SQL writes them
_NOT_IN_A_WORD = (*",;[{#\t\r\n\xa0", "  ")  # signs of a list, an error or stray spacing


class Input(NamedTuple):
    """How a cell gets its value: from the first match in `exact`, then `words`, then `numbers`.

    A match whose value is None means that the cell is not clean. With no match it is not clean
    either, unless `is_number` or `barred` lets it in.
    """

    name: str
    column: str
    exact: Sequence[str]  # values that count only in the table's own letter case
    words: Mapping[str | None, Sequence[str]]  # each value's spellings, in small letters
    numbers: Sequence[tuple[Interval, str | None]]
    is_number: bool = False  # Any other number is its own value.
    barred: Sequence[str] = ()  # If given, any text that has none of these is "anything else".
    takes_1_and_0: bool = False  # They mean nothing else here, so they can be true and false.
    capitals: str = ""  # its capitals beyond A to Z, which SQLite and CLIPS cannot lower
    tick: str = ""  # what it looks for in a column of lists
    items: Sequence[str] = ()  # all that such a list may hold


def lowered(text: str) -> str:
    """Lower each letter alone, as every program can. `str.lower` also looks at its neighbours."""
    return "".join(letter.lower()[0] for letter in text)


def input_for(attribute: Attribute, tree: Tree, tested: Iterable[Interval]) -> Input:
    """`tested` holds the intervals that the program compares this attribute with."""
    spellings, bins, marks = [*_spellings(attribute)], _bins(attribute), _missing_marks(tree)
    words, numbers, barred = _words(spellings), list[tuple[Interval, str | None]](), list[str]()
    exact = [value for value in attribute.values if lowered(value) in words.get(None, ())]
    if attribute.is_number or bins or attribute.others_are_declared:
        unclean = [*_points(marks), *_overlaps(bins.values())]
        unclean += [Interval(just_above(low), high) for low, high in attribute.seams]
        if attribute.is_stored_as_fraction:  # The workbook itself holds 0.6 for 60%.
            unclean.append(Interval(just_above(0), just_above(LARGEST_FRACTION)))
        unclean += intervals_of(other_numbers(attribute.allowed))
        unclean += _float32_ends([*tested, *bins.values()])
        numbers += [(interval, None) for interval in dict.fromkeys(unclean)]
        numbers += [(interval, value) for value, interval in bins.items()]
    if attribute.others_are_declared:
        # SQLite reads a column that is not there as its own name.
        words[None] = [*words.pop(None, ()), *marks, *_OTHER_TYPES, lowered(attribute.column)]
        numbers.append((EVERY_NUMBER, ANYTHING_ELSE))
        are_numbers = attribute.choices.bins or len(bins) == len(attribute.values) - 1
        barred += [*_NOT_IN_A_WORD, *("0123456789" if are_numbers else "")]
    ticks = [each.ticked_in[1] for each in tree.lists.get(attribute.column, ()) if each.ticked_in]
    letters = "".join([*(text for text, _ in spellings), *ticks])
    capitals = {c for c in letters + letters.upper() if not c.isascii() and c != lowered(c)}
    return Input(
        attribute.name,
        attribute.column,
        exact,
        words,
        numbers,
        attribute.is_number,
        barred,
        takes_1_and_0=not bins and not {"0", "1"} & {*marks},
        capitals="".join(sorted(capitals)),
        tick=lowered(attribute.ticked_in[1]) if attribute.ticked_in else "",
        items=[*map(lowered, ticks), "", *({"none"} - {*marks})] if ticks else [],
    )


def missing_input(name: str, column: str, tree: Tree) -> Input:
    """Return an input that is "yes" where a cell has a mark for a missing value."""
    marks = _missing_marks(tree)
    return Input(name, column, [], {"yes": marks}, [(each, "yes") for each in _points(marks)])


def _missing_marks(tree: Tree) -> list[str]:
    declared = [*tree.reading.get("missing", ()), *tree.reading.get("wildcard", ())]
    return [*dict.fromkeys([*_MISSING, *map(lowered, declared)])]


def _points(marks: list[str]) -> list[Interval]:
    return [point(number) for number in map(read_number, marks) if number is not None]


def _spellings(attribute: Attribute) -> Iterator[tuple[str, str]]:
    """Yield each clean text with its value."""
    named = tuple(value for value in attribute.values if value != ANYTHING_ELSE)
    is_yes_or_no = replace(attribute, values=named).is_yes_or_no
    for value in (*attribute.values, *[ANYTHING_ELSE] * attribute.takes_others):
        texts = [value, attribute.label(value), *[""] * (value == BLANK)]
        if is_yes_or_no and value != ANYTHING_ELSE:
            texts += YES if lowered(attribute.label(value)) in YES else NO
        yield from ((text, value) for text in texts)


def _words(spellings: list[tuple[str, str]]) -> dict[str | None, list[str]]:
    """Group the words by value. A word that two values share, as BB and bb do, has none."""
    meanings = defaultdict[str, set[str]](set)
    for text, value in spellings:
        for cased in (text, text.upper(), text.lower()):  # The capitals of groß are GROSS.
            meanings[lowered(cased)].add(value)
    words: dict[str | None, list[str]] = {}
    for word, values in meanings.items():
        words.setdefault(values.pop() if len(values) == 1 else None, []).append(word)
    return words


def _bins(attribute: Attribute) -> dict[str, Interval]:
    """Return the numbers that each value stands for: a range such as `31...40`, or a code."""
    if attribute.choices.bins:  # A bare number could be in any of several units.
        return {} if attribute.choices.has_mixed_units else attribute.choices.bins
    codes = {value: read_number(value) for value in attribute.values}
    # A float cannot tell longer codes apart.
    return {value: point(n) for value, n in codes.items() if n is not None and abs(n) < 1e15}


def _overlaps(bins: Iterable[Interval]) -> Iterator[Interval]:
    """Yield the numbers that lie in two ranges, and so have no single value."""
    reach = -math.inf
    for low, high in sorted(bins):
        if low < reach:
            yield Interval(low, min(high, reach))
        reach = max(reach, high)


def _float32_ends(intervals: Iterable[Interval]) -> Iterator[Interval]:
    """Yield each end as a float32 has it, if that is on the end's other side.

    37.3 may arrive as 37.29999923706055, which would wrongly pass the test `< 37.3`.
    """
    for interval in intervals:
        for _, end in interval.bounds():
            [rounded] = array("f", [end])
            is_long = len(write_number(rounded)) > 12  # 500000.01 becomes 500000, which is clean.
            if is_long and interval.holds(rounded) != interval.holds(end):
                yield point(rounded)
