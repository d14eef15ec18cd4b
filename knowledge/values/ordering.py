"""The natural order of a choice's values: numbers, bins, days, months and scales."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from knowledge.text import fold
from knowledge.values.conditions import Interval
from knowledge.values.dates import DAYS, MONTHS, day_or_month
from knowledge.values.scale import intervals_in

Place = tuple[float, ...]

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
_NO_ANSWERS = {"anything else", "other", "unknown", "(blank)", "n/a", "na", "-"}


def natural_order(texts: Sequence[str]) -> list[int] | None:
    """Return the texts' indexes in their natural order, with `other` and its like at the end."""
    last = [index for index, text in enumerate(texts) if fold(text) in _NO_ANSWERS]
    placed = {index: text for index, text in enumerate(texts) if index not in last}
    readers: list[Callable[[str], Place | None]] = [
        _as_day_or_month,
        partial(_as_amount, intervals_in(texts)),
    ]
    if len({re.sub(r"\d+", "0", fold(text)) for text in placed.values()}) == 1:
        readers.append(_as_numbered)
    if len(placed) > 2:  # Two words are in order either way round.
        readers += [partial(_on_scale, levels.split()) for levels in _SCALES]
    for read in readers if len(placed) > 1 else ():
        places = {}
        for index, text in placed.items():
            if (place := read(text)) is None:
                break
            places[index] = place
        else:
            return [*sorted(places, key=places.__getitem__), *last]
    return None


def _as_amount(intervals: Mapping[str, Interval], text: str) -> Place | None:
    if fold(text) in ("none", "more"):
        return (0.0,) if fold(text) == "none" else (float("inf"),)
    return intervals.get(text)


def _as_numbered(text: str) -> Place:
    """As in `stage 2` and `stage 10`."""
    return tuple(map(float, re.findall(r"\d+", text)))


def _as_day_or_month(text: str) -> Place | None:
    name = day_or_month(text)
    return ((DAYS + MONTHS).index(name),) if name else None


def _on_scale(levels: list[str], text: str) -> Place | None:
    words = re.sub(r"[-_.\s]+", " ", fold(text))
    stressed = _STRESSED.fullmatch(words)
    for place, level in enumerate(levels):
        names = level.replace("_", " ").split("|")
        if words in names:
            return (place,)
        if stressed and stressed[1] in names:  # "Very" leads away from the middle.
            return (place + (0.5 if 2 * place >= len(levels) - 1 else -0.5),)
    return None
