"""A Python function that imports nothing."""

from collections.abc import Sequence
from functools import cache
from itertools import chain

from knowledge.exports.flat import CURRENCIES, USUAL_MARKS, Slip, Step, Test, header, program
from knowledge.model.tree import Tree
from knowledge.progress import Progress
from knowledge.values.conditions import Interval, intervals_of
from knowledge.values.numerals import write_number

_OPENING = f'''

def conclude(case):
    """Return the conclusion for a dict of answers by attribute name, or None."""
    case = dict(case)
    missing = {sorted(USUAL_MARKS)}

    def word(name):
        value = case.get(name, "#NULL!")  # What is left out is missing. None and NaN are blank.
        is_blank = value is None or (isinstance(value, float) and value != value)
        return "" if is_blank else " ".join(str(value).split())

    def number(name, unit=""):
        text = word(name).removesuffix(unit)
        try:
            value = float(text.replace(unit, "") if unit in {CURRENCIES} else text)
        except ValueError:
            return float("nan")  # Every comparison with it is false.
        return float("nan") if "_" in text or abs(value) == float("inf") else value
'''
_IS_SLIP = """\
    def is_slip(text, lookalikes, names):
        if text in lookalikes or any(map(str.isdigit, text)):
            return text in lookalikes
        for name in names:
            shared = sum(min(text.count(each), name.count(each)) for each in set(name))
            if 8 * shared >= 3 * (len(text) + len(name)):
                return True
        return False
"""
_GROUPED = """\
    def ungrouped(name, unit=""):
        # The table has decimal commas, so the text 1.500 may be 1500.
        digits = word(name).replace(unit, "").lower().partition("e")[0].strip(" +-")
        whole, _, part = digits.partition(".")
        is_grouped = len(part) == 3 and 0 < len(whole) <= 3 and whole[0] != "0"
        return float("nan") if is_grouped and isinstance(case[name], str) else number(name, unit)
"""
_TICK = """\
    def tick(name, column, marks, spellings):
        text = word(column).lower()
        if name not in case and text not in marks:
            listed = [part.strip() for part in text.replace(";", ",").split(",")]
            case[name] = "yes" if set(listed) & set(spellings) else "no"
"""


def write(tree: Tree, progress: Progress) -> str:
    cells, ordered, exclusive, key = program(tree, progress)
    lines = [*header(tree, "Call conclude().", "it returns None", "#"), _OPENING]
    if any(cell.takes_any_word for cell in cells):
        lines.append(_IS_SLIP)
    if any(cell.may_be_grouped for cell in cells):
        lines.append(_GROUPED)
    if ticks := [cell for cell in cells if cell.attribute.ticked_in]:
        lines.append(_TICK)
        lines += [f"    tick{(c.name, c.attribute.column, *c.as_listed())!r}" for c in ticks]
    written = cache(_test)

    def add(step: Step, action: str) -> None:
        premise = " and ".join(map(written, step.tests)) or "True"
        comment = f"  # {step.remark}" if step.remark else ""
        lines.append(f"    if {premise}:\n        {action}{comment}")

    for step in chain(ordered, exclusive):
        add(step, f"return {step.outcome!r}")
    if not key:
        return "\n".join([*lines, "    return None", ""])
    lines.append("    possible = set()")
    for step in key:
        add(step, f"possible.add({step.outcome!r})")
    return "\n".join([*lines, "    return possible.pop() if len(possible) == 1 else None", ""])


def _test(test: Test | Slip) -> str:
    name = repr(test.cell.name)
    if isinstance(test, Slip):
        return f"is_slip(word({name}).lower(), {test.lookalikes!r}, {test.names!r})"
    word = f"word({name})" if test.cell.keeps_case else f"word({name}).lower()"
    parts = [f"{word} in {_listed(test.words)}"] if test.words else []
    read = "ungrouped" if test.cell.may_be_grouped else "number"
    for unit, numbers in test.amounts:
        number = f"{read}({name}, {unit!r})" if unit else f"{read}({name})"
        parts += [_within(number, part) for part in intervals_of(numbers)]
    among = " or ".join(parts) or "False"
    if test.is_excluding != test.is_negated:
        return f"not ({among})"
    return f"({among})" if len(parts) > 1 else among


def _listed(words: Sequence[str]) -> str:
    if not USUAL_MARKS.issubset(words):
        return repr(words)
    others = [repr(word) for word in words if word not in USUAL_MARKS]
    return f"[{', '.join([*others, '*missing'])}]"


def _within(number: str, interval: Interval) -> str:
    ends = [
        f"{number} {'==' if sign == '=' else sign} {write_number(end)}"
        for sign, end in interval.bounds()
    ]
    return " and ".join(ends) or f"{number} == {number}"
