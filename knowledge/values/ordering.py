"""The natural order of a choice's values: numbers, bins, days, months and scales."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from knowledge.text import fold
from knowledge.values.dates import DAYS, MONTHS, day_or_month
from knowledge.values.marks import LISTED_LAST
from knowledge.values.scale import intervals_in

SortKey = tuple[float, ...]  # where a text stands in some order, or () if it has no place there

# Each scale rises. Words with a bar between them are level.
_SCALES = (
    "no|none|zero|absent minimal|trace low|little|few|light|weak|slight|minor|mild|small|short|slow"
    "|below_normal|below_average|reduced|decreased some|medium|med|mid|middle|moderate|average"
    "|normal|regular|standard|intermediate high|many|much|heavy|strong|major|large|big|long|tall"
    "|fast|marked|above_normal|above_average|raised|elevated|increased severe|urgent|huge"
    " critical|extreme",
    "xxs xs s m l xl xxl",
    "freezing cold cool mild|lukewarm|normal warm hot",
    "never rarely|seldom occasionally sometimes often|frequently usually always",
    "terrible bad|poor fair|average|ok good great excellent",
    "disagree neutral agree",
    "dissatisfied|unsatisfied neutral satisfied",
    "baby|infant child teen|teenager|adolescent young|youth adult middle_aged old|senior|elderly",
    "hourly daily weekly monthly quarterly yearly",
    "morning noon afternoon evening night",
    "spring summer autumn|fall winter",
    "first second third fourth fifth sixth",
)
_STRESSED = re.compile(r"(?:very|extra|extremely|strongly|v) ?(.+)")


def natural_order(texts: Sequence[str]) -> list[int] | None:
    """Return the texts' indexes in their natural order, with `other` and its like at the end."""
    last = [index for index, text in enumerate(texts) if fold(text) in LISTED_LAST]
    placed = {index: text for index, text in enumerate(texts) if index not in last}
    for places in _ways_to_place(texts, [*placed.values()]) if len(placed) > 1 else ():
        found = [*takewhile(bool, places)]
        if len(found) == len(placed):
            return [*(index for _, index in sorted(zip(found, placed, strict=True))), *last]
    return None


def _ways_to_place(every_text: Sequence[str], texts: list[str]) -> Iterator[Iterable[SortKey]]:
    """Yield the texts' places as days or months, as amounts, as numbered things, and on scales."""
    yield (((DAYS + MONTHS).index(name),) if name else () for name in map(day_or_month, texts))
    amounts, ends = intervals_in(every_text), {"none": (0.0,), "more": (math.inf,)}
    yield (ends.get(fold(text)) or amounts.get(text, ()) for text in texts)
    if len({re.sub(r"\d+", "0", fold(text)) for text in texts}) == 1:  # `stage 2`, `stage 10`
        yield ((0, *map(float, re.findall(r"\d+", text))) for text in texts)
    for levels in _SCALES if len(texts) > 2 else ():  # Two words are in order either way round.
        yield (_on_scale(levels.split(), text) for text in texts)


def _on_scale(levels: list[str], text: str) -> SortKey:
    words = re.sub(r"[-_.\s]+", " ", fold(text))
    stressed = _STRESSED.fullmatch(words)
    for place, level in enumerate(levels):
        names = level.replace("_", " ").split("|")
        if words in names:
            return (place,)
        if stressed and stressed[1] in names:  # "Very" leads away from the middle.
            return (place + (0.5 if 2 * place >= len(levels) - 1 else -0.5),)
    return ()
