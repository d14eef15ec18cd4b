"""Days, months and times of day in the cells of rules and keys: `Mon-Fri`, `9am-5pm`."""

import re

from knowledge.text import fold

_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_MONTHS = "January February March April May June July August September October November December"
_CYCLES = (_DAYS.split(), _MONTHS.split())
_CLOCK = re.compile(r"(?i)\b(\d\d?)(?::(\d\d) ?([ap]m)?| ?([ap]m))\b")
_ISO_DATE = re.compile(r"\b\d{4}-(?:0\d|1[0-2])-[0-3]\d\b")


def is_day_or_month(word: str) -> bool:
    return any(_place(word, cycle) is not None for cycle in _CYCLES)


def days_or_months(text: str) -> list[str]:
    """Return the names that a cell such as `Nov-Feb` or `Mon-Wed, Sat` takes in, or none."""
    parts = [re.split(r"(?i) ?[-–—] ?| to ", part) for part in re.split(r"[,;/] ?", text)]
    for cycle in _CYCLES:
        ends = [[_place(word, cycle) for word in part] for part in parts]
        if all(len(each) <= 2 and None not in each for each in ends):
            spans = [(each[0] or 0, each[-1] or 0) for each in ends]
            return [
                cycle[(first + step) % len(cycle)]
                for first, last in spans
                for step in range((last - first) % len(cycle) + 1)
            ]
    return []


def rest_of_cycle(words: list[str]) -> list[str]:
    """Return the other days, or the other months, if the words are several of these."""
    for cycle in _CYCLES:
        places = {_place(word, cycle) for word in words}
        if len(places) > 1 and None not in places:
            return [name for place, name in enumerate(cycle) if place not in places]
    return []


def with_times_as_numbers(text: str) -> str:
    """Write each time of day as minutes, and each date as a number that sorts as dates do."""
    text = re.sub(r"(?i)^before\b", "<", re.sub(r"(?i)^after\b", ">", text))
    return _CLOCK.sub(_minutes, _ISO_DATE.sub(lambda found: found[0].replace("-", ""), text))


def _minutes(clock: re.Match[str]) -> str:
    hours, half = int(clock[1]), fold(clock[3] or clock[4] or "")
    if half:
        hours = hours % 12 + 12 * (half == "pm")
    return str(60 * hours + int(clock[2] or 0))


def _place(word: str, cycle: list[str]) -> int | None:
    start = fold(word).removesuffix(".")
    places = (place for place, name in enumerate(cycle) if name.lower().startswith(start))
    return next(places, None) if len(start) >= 3 else None
