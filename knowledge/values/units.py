"""The everyday units, by their spellings, and how one converts to another."""

import re
from typing import NamedTuple


class Unit(NamedTuple):
    """A number in this unit is `(number + offset) * size` in the base unit of its quantity."""

    quantity: str
    size: float = 1.0
    offset: float = 0.0


_SPELLINGS = {
    "mm millimetre millimeter": Unit("length", 0.001),
    "cm centimetre centimeter": Unit("length", 0.01),
    "m metre meter": Unit("length"),
    "km kilometre kilometer": Unit("length", 1000),
    "in inch inches": Unit("length", 0.0254),
    "ft foot feet": Unit("length", 0.3048),
    "mi mile": Unit("length", 1609.344),
    "μg ug mcg microgram": Unit("mass", 1e-6),
    "mg milligram": Unit("mass", 0.001),
    "g gram gramme": Unit("mass"),
    "kg kilo kilogram": Unit("mass", 1000),
    "tonne": Unit("mass", 1e6),
    "oz ounce": Unit("mass", 28.349523125),
    "lb pound": Unit("mass", 453.59237),
    "ml millilitre milliliter": Unit("volume", 0.001),
    "dl": Unit("volume", 0.1),
    "l litre liter": Unit("volume"),
    "s sec second": Unit("time"),
    "min minute": Unit("time", 60),
    "h hr hour": Unit("time", 3600),
    "d day": Unit("time", 86400),
    "wk week": Unit("time", 7 * 86400),
    "mo month": Unit("time", 365.25 / 12 * 86400),
    "y yr year": Unit("time", 365.25 * 86400),
    "c celsius centigrade": Unit("temperature"),
    "f fahrenheit": Unit("temperature", 5 / 9, -32),
    "kelvin": Unit("temperature", 1, -273.15),
    "bar": Unit("pressure", 100),
    "mmhg": Unit("pressure", 0.133322387),
    "kpa": Unit("pressure"),
    "psi": Unit("pressure", 6.894757),
    "kb kilobyte": Unit("data", 0.001),
    "mb meg megabyte": Unit("data"),
    "gb gig gigabyte": Unit("data", 1000),
    "tb terabyte": Unit("data", 1e6),
    "% percent pct": Unit("share"),
    "$ dollar usd": Unit("dollars"),
    "€ euro eur": Unit("euros"),
    "£ gbp": Unit("sterling"),
    "¥ jpy": Unit("yen"),
    "₹ inr": Unit("rupees"),
}
CURRENCIES = tuple("$€£¥₹")
_UNITS = {word: unit for words, unit in _SPELLINGS.items() for word in words.split()}


def unit_named(word: str) -> Unit | None:
    """Return a unit that is known here."""
    word = word.casefold().replace("°", "").strip(" .")
    if "/" in word:  # as in km/h
        top, bottom = (unit_named(part) for part in word.split("/", 1))
        if top and bottom:
            return Unit(f"{top.quantity}/{bottom.quantity}", top.size / bottom.size)
    return _UNITS.get(word) or (_UNITS.get(word.removesuffix("s")) if len(word) > 2 else None)


def unit_of(word: str) -> Unit:
    """Return any unit. One that is not known converts only to itself, singular or plural."""
    key = word.casefold().strip(" .")
    return unit_named(word) or Unit(key.removesuffix("s") if len(key) > 2 else key)


def units_like(word: str) -> dict[str, Unit]:
    """Return the known units of a unit's quantity, by spelling. km/h has lengths and times."""
    quantities = unit_of(word).quantity.split("/")
    return {spelling: unit for spelling, unit in _UNITS.items() if unit.quantity in quantities}


def other_unit(word: str) -> str:
    """Return the unit that a temperature is often given in by mistake. Other units have none."""
    return {_UNITS["c"]: "F", _UNITS["f"]: "C"}.get(unit_of(word), "")


def converts(given: str, wanted: str) -> bool:
    return unit_of(given).quantity == unit_of(wanted).quantity


def converted(number: float, given: Unit, wanted: Unit) -> float:
    """Convert, so that 12 months are exactly 1 year. An endless fraction keeps six figures."""
    if given == wanted:
        return number
    exact = (number + given.offset) * given.size / wanted.size - wanted.offset
    return float(f"{exact:.12g}" if f"{exact:.12g}" == f"{exact:.10g}" else f"{exact:.6g}")


def symbol_of(unit: Unit) -> str:
    return next((word for word, each in _UNITS.items() if each == unit), unit.quantity)


def unit_in_heading(name: str) -> str:
    """Return the unit that a heading ends with, as `Weight (g)` and `length_mm` do."""
    if found := re.search(r"[(\[](?:in )?([^()\[\]]+)[)\]]\W*$", name):
        return found[1] if unit_named(found[1]) else ""
    found = re.search(r"(?i)(?<!\d)(?<! sq)(?<!last)[ _](?!in$|bar$)(°\w|[%$€£]|[a-z]{2,})$", name)
    unit = unit_named(found[1]) if found else None
    # `price min` and `birth year` name no unit, where `age years` does.
    return found[1] if found and unit and (unit.quantity != "time" or name[-1] in "sS") else ""
