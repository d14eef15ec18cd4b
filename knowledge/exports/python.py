"""A Python function that imports nothing."""

from functools import cache

from knowledge.exports.inputs import LEFT_OUT, Input
from knowledge.exports.program import Step, Test, header, program_for, within
from knowledge.model.tree import Tree
from knowledge.progress import Progress
from knowledge.values.conditions import NotKnown, OneOf
from knowledge.values.marks import ANYTHING_ELSE

_WORDS = ("==", " and ", " or ")
_OPENING = '''
UNKNOWN = float("nan")  # in place of a value that is not clean; every comparison with it is false


def conclude(case):
    """Return the conclusion for a dict of answers by attribute name, or None."""
    clean = read(dict(case))'''
_HELPERS = '''    return clean


def first(*matches):
    value = next((value for is_met, value in matches if is_met), None)
    return UNKNOWN if value is None else value


def lowered(cell):
    return "" if cell is None else "".join(each.lower()[0] for each in str(cell).strip())


def number(cell):
    """It is read through its text, so that a float32's 37.3 is 37.3 and True is no number."""
    try:
        value = float(str(cell))
    except ValueError:
        return UNKNOWN
    return UNKNOWN if {doubt} or not abs(value) < float("inf") else value
'''
_TICKED = """
def ticked(cell, tick, known):
    items = cell.replace(";", ",").split(",") if isinstance(cell, str) else cell
    if not isinstance(items, (list, tuple, set)) or not all(isinstance(i, str) for i in items):
        return "?"
    items = set(map(lowered, items))
    return tick in items if items.issubset(known) else "?"
"""


def write(tree: Tree, progress: Progress) -> str:
    inputs, ordered, leaves, key, has_decimal_commas = program_for(tree, progress)
    lines, written = [*header(tree, "Call conclude().", "#"), _OPENING], cache(_test)

    def add(step: Step, action: str) -> None:
        tests = [written(test, step.passes_unknown) for test in step.tests]
        premise = " and ".join(tests) or "True"
        comment = f"  # {step.support}" if step.support else ""
        lines.append(f"    if {premise}:\n        {action}{comment}")

    for step in ordered + leaves:
        add(step, f"return {step.outcome!r}")
    if key:
        lines.append("    possible = set()")
        for step in key:
            add(step, f"possible.add({step.outcome!r})")
        lines.append("    if len(possible) == 1:\n        return possible.pop()")
    lines += ["    return None\n\n\ndef read(case):\n    clean = {}", *map(_input, inputs)]
    has_point = ' or isinstance(cell, str) and "." in cell' if has_decimal_commas else ""
    lines.append(_HELPERS.format(doubt=f'"_" in str(cell){has_point}'))
    return "\n".join([*lines, _TICKED] if any(each.tick for each in inputs) else lines)


def _test(test: Test, passes_unknown: bool) -> str:
    value, condition = f"clean[{test.name!r}]", test.condition
    if isinstance(condition, NotKnown):
        return f"{value} is UNKNOWN"
    if isinstance(condition, OneOf):
        values = [*map(repr, condition.values), *["UNKNOWN"] * passes_unknown]
        return f"{value} in [{', '.join(values)}]"
    is_met = within(value, condition, _WORDS)
    return f"({is_met} or {value} is UNKNOWN)" if passes_unknown else is_met


def _input(each: Input) -> str:
    cell = f"case.get({each.column!r}, {LEFT_OUT!r})"
    if each.tick:
        cell = f"case.get({each.name!r}, ticked({cell}, {each.tick!r}, {each.items!r}))"
    matches = [f"str(cell).strip() == {value!r}, {value!r}" for value in each.exact]
    matches += [f"word in {words!r}, {value!r}" for value, words in each.words.items()]
    matches += [f"{within('x', interval, _WORDS)}, {value!r}" for interval, value in each.numbers]
    matches += ["True, x"] if each.is_number else []
    if each.barred:
        has_sign = f"any(sign in word for sign in {each.barred!r})"
        matches.append(f"isinstance(cell, str) and not {has_sign}, {ANYTHING_ELSE!r}")
    lines = [f"cell = {cell}", "word, x = lowered(cell), number(cell)"]
    lines += [f"clean[{each.name!r}] = first(", *(f"    ({match})," for match in matches), ")"]
    return "\n".join(f"    {line}" for line in lines)
