"""The everyday units, by their spellings, and how one converts to another."""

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
    "mg milligram": Unit("mass", 0.001),
    "g gram gramme": Unit("mass"),
    "kg kilo kilogram": Unit("mass", 1000),
    "oz ounce": Unit("mass", 28.349523125),
    "lb pound": Unit("mass", 453.59237),
    "ml millilitre milliliter": Unit("volume", 0.001),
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
}
_UNITS = {word: unit for words, unit in _SPELLINGS.items() for word in words.split()}


def unit_named(word: str) -> Unit | None:
    word = word.casefold().replace("°", "").strip()
    return _UNITS.get(word) or (_UNITS.get(word.removesuffix("s")) if len(word) > 2 else None)


def in_base_unit(number: float, word: str) -> float:
    unit = unit_named(word) or Unit(word)
    return (number + unit.offset) * unit.size


def converted(number: float, given: Unit, wanted: Unit) -> float:
    """Convert, and round to five figures, which is more than a spoken number has."""
    return float(f"{(number + given.offset) * given.size / wanted.size - wanted.offset:.5g}")
