"""Reads a column whose cells list several ticks, such as `vpn; email`, as a question for each."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

import numpy as np

from knowledge.arrays import Ints
from knowledge.model.attributes import TICKED, Attribute, ticks_in
from knowledge.tables.coding import Coded
from knowledge.tables.column import ColumnCells
from knowledge.tables.table import MISSING
from knowledge.text import fold, word_key
from knowledge.values.lists import is_web_address
from knowledge.values.spellings import commonest_spellings

_MOST_TICKS = 100
_MOST_LISTS = 100_000


def find_ticks(texts: Iterable[str]) -> list[str]:
    """Return the things that a column's different cells tick, if they are such lists.

    In lists, the same thing turns up first, last or alone. `Paris, France` and `Lyon, France` are
    no lists, since each half always stands on its own side.
    """
    places: defaultdict[str, set[tuple[bool, bool]]] = defaultdict(set)
    tallies: Counter[str] = Counter()
    for ticks in map(ticks_in, texts):
        for index, tick in enumerate(ticks):
            if is_web_address(tick) or not any(map(str.isalpha, tick)) or len(places) > _MOST_TICKS:
                return []
            places[word_key(tick)].add((index == 0, index == len(ticks) - 1))
        tallies.update(ticks)
    if sum(len(each) > 1 for each in places.values()) < 2:
        return []
    tallies = Counter(dict(sorted(tallies.items())))  # so that row order breaks no tie
    shown = commonest_spellings(tallies, {tick: word_key(tick) for tick in tallies})
    return sorted({*shown.values()}, key=word_key)


def code_ticks(cells: ColumnCells, taken: Collection[str]) -> list[Coded]:
    """Return a yes-or-no attribute for each tick, or none if the column holds no lists."""
    is_listed = cells.is_value.sum() <= _MOST_LISTS and not cells.declared.kind
    if not (is_listed and any("," in text or ";" in text for text in cells.words)):
        return []
    texts = [text for text in cells.chosen(cells.is_value) if fold(text) not in cells.literal]
    coded = []
    for tick in find_ticks(texts):
        name = f"{cells.name}: {tick}" if fold(tick) in taken else tick
        question = f"{cells.name.rstrip('?:')}: {tick}?"
        attribute = Attribute(name, TICKED, question=question, ticked_in=(cells.name, tick))
        coded.append(Coded(attribute, np.array(TICKED, object), tick_codes(cells, attribute)))
    return coded


def tick_codes(cells: ColumnCells, attribute: Attribute) -> Ints:
    """Return each case's index into TICKED. A blank cell ticks nothing."""
    is_known = cells.is_value | cells.flag({""})
    by_text = [
        TICKED.index(attribute.answer_in(text)) if known else MISSING
        for text, known in zip(cells.texts, is_known.tolist(), strict=True)
    ]
    return np.array(by_text, np.int8).take(cells.codes)
