"""What the exports to programs share: flat rules, since deep nesting breaks their parsers."""

import math
import textwrap
from collections.abc import Iterator

from knowledge.attributes import ANYTHING_ELSE, Attribute, Interval, OneOf
from knowledge.numerals import write_number
from knowledge.rules import Rule, evidence, list_rules
from knowledge.text import printable, tidy
from knowledge.tree import Tree

_MISSING = ("", "?")


def header(tree: Tree, usage: str, nothing: str, mark: str) -> list[str]:
    """Return the opening comment. The title is past the lines where an encoding is declared."""
    text = (
        f"{usage} Spell values as the rules do. Where a value that the rules need is missing, "
        f"or is not one of theirs, there is no conclusion: {nothing}."
    )
    lines = ["Exported by expert-shell.", "", printable(tidy(tree.title)), ""]
    return [f"{mark} {line}".rstrip() for line in [*lines, *textwrap.wrap(text, 90)]]


def remarked_rules(tree: Tree) -> Iterator[tuple[Rule, str]]:
    """Yield rules that cover every answer once, each with a remark that holds no user's text."""
    for rule in list_rules(tree, estimates=True):
        remarks = [
            "an estimate" if rule.is_estimate else "",
            "undecided: a tie" if rule.tied else "",
            evidence(rule.nodes),
        ]
        yield rule, ", ".join(filter(None, remarks))


def membership(attribute: Attribute, condition: OneOf) -> tuple[bool, tuple[str, ...]]:
    """Return whether the value must be among some values, or else must not be, and the values."""
    if not (attribute.is_open and ANYTHING_ELSE in condition.values):
        return True, condition.values
    allowed = set(condition.values)
    return False, (*(value for value in attribute.values if value not in allowed), *_MISSING)


def comparisons(interval: Interval) -> list[tuple[str, str]]:
    """Return an operator and a numeral for each finite end."""
    ends = ((">=", interval.low), ("<", interval.high))
    return [(operator, write_number(end)) for operator, end in ends if math.isfinite(end)]
