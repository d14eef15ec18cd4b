"""Reads a column whose cells list several ticks, such as `vpn; email`, as a question for each."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

import numpy as np

from knowledge.arrays import Ints
from knowledge.model.attributes import TICKED, Attribute, ticks_in
from knowledge.tables.coding import Coded
from knowledge.tables.column import Values
from knowledge.tables.table import MISSING
from knowledge.text import fold, word_key
from knowledge.values.lists import is_web_address

_MOST_TICKS = 100
_MOST_LISTS = 100_000


def find_ticks(texts: Iterable[str]) -> list[str]:
    """Return the things that a column's different cells tick, if they are such lists.

    In a list, a thing turns up in different company and places. `Paris, France` and `Lyon, France`
    are no lists, since neither half is ever seen alone or on the other side.
    """
    places: defaultdict[str, set[tuple[bool, bool]]] = defaultdict(set)
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        ticks = ticks_in(text)
        for index, tick in enumerate(ticks):
            if (
                is_web_address(tick)
                or not any(map(str.isalpha, tick))
                or len(spellings) > _MOST_TICKS
            ):
                return []
            places[word_key(tick)].add((index == 0, index == len(ticks) - 1))
            spellings[word_key(tick)][tick] += 1
    if sum(len(each) > 1 for each in places.values()) < 2:
        return []
    return [max(sorted(times), key=times.__getitem__) for _, times in sorted(spellings.items())]


def code_ticks(values: Values, taken: Collection[str]) -> list[Coded]:
    """Return a yes-or-no attribute for each tick, or none if the column holds no lists."""
    is_listed = values.is_value.sum() <= _MOST_LISTS and not values.declared.kind
    if not (is_listed and any("," in text or ";" in text for text in values.words)):
        return []
    texts = [text for text in values.chosen(values.is_value) if fold(text) not in values.literal]
    coded = []
    for tick in find_ticks(texts):
        name = f"{values.name}: {tick}" if fold(tick) in taken else tick
        question = f"{values.name.rstrip('?:')}: {tick}?"
        attribute = Attribute(name, TICKED, question=question, ticked_in=(values.name, tick))
        coded.append(Coded(attribute, np.array(TICKED, object), tick_codes(values, attribute)))
    return coded


def tick_codes(values: Values, attribute: Attribute) -> Ints:
    """Return each case's index into TICKED. A blank cell ticks nothing."""
    is_known = values.is_value | values.flag({""})
    by_text = [
        TICKED.index(attribute.answer_in(text)) if known else MISSING
        for text, known in zip(values.texts, is_known.tolist(), strict=True)
    ]
    return np.array(by_text, np.int8).take(values.codes)
