"""A Python function that imports nothing."""

from collections.abc import Callable, Iterator
from functools import cache

from knowledge.exports.inputs import LEFT_OUT, Input
from knowledge.exports.program import (
    Derived,
    Part,
    Step,
    Test,
    comment,
    header,
    missing_name,
    program_for,
    within,
)
from knowledge.model.tree import JOINT, Tree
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
    inputs, parts, derived, has_decimal_commas = program_for(tree, progress)
    lines, written = [*header(tree, "Call conclude().", "#"), _OPENING], cache(_test)
    if len(parts) > 1:
        lines.append("    result = {}  # of each table, by its number")
        for index in reversed(range(len(parts))):
            lines.append(f"    result[{index + 1}] = table_{index + 1}(clean, result)")
            lines += [_derived(each, f"result[{index + 1}]") for each in derived.get(index, ())]
        lines.append("    return result[1]")
    for number, part in enumerate(parts, 1):
        if len(parts) > 1:
            lines.append(f"\n\ndef table_{number}(clean, result):  {comment(part.title, '#')}")
        lines += _part(part, written)
    lines += ["\n\ndef read(case):\n    clean = {}", *map(_input, inputs)]
    has_point = ' or isinstance(cell, str) and "." in cell' if has_decimal_commas else ""
    lines.append(_HELPERS.format(doubt=f'"_" in str(cell){has_point}'))
    return "\n".join([*lines, _TICKED] if any(each.tick for each in inputs) else lines)


def _part(part: Part, written: Callable[[Test, bool], str]) -> Iterator[str]:
    def branch(step: Step, action: str, keyword: str = "if") -> str:
        tests = [written(test, step.passes_unknown) for test in step.tests]
        support = f"  # {step.support}" if step.support else ""
        return f"    {keyword} {' and '.join(tests) or 'True'}:\n        {action}{support}"

    def ending(step: Step) -> str:
        following = part.links.goes.get(step.outcome or "")
        result = f"result[{following + 1}]" if following else repr(step.outcome)
        return branch(step, f"return {result}")

    def possible(steps: list[Step]) -> Iterator[str]:
        yield "    possible = set()"
        yield from (branch(step, f"possible.add({step.outcome!r})") for step in steps)

    yield from map(ending, part.taught)
    if part.rivals:
        yield from possible(part.rivals)
        yield "    if len(possible) > 1:\n        return None  # rows that may fit disagree"
    yield from map(ending, part.ordered + part.leaves)
    if part.key:
        yield from possible(part.key)
        yield "    if len(possible) == 1:\n        return possible.pop()"
    if part.collected:
        yield "    hits = []"
        for step in part.collected:
            hit = float(step.outcome or 0) if part.is_sum else step.outcome
            yield branch(step, f"hits.append({hit!r})")
            unsure = Step(step.tests, None, f"{step.support} may apply", passes_unknown=True)
            keyword = "elif" if part.is_sum else f"elif {hit!r} not in hits and"
            yield from [branch(unsure, "return None", keyword)] if step.tests else []
        total = f'repr(round(sum(hits), {part.decimals}) + 0.0).removesuffix(".0")'
        result = total if part.is_sum else f"{JOINT!r}.join(dict.fromkeys(hits))"
        yield f"    if hits:\n        return {result}"
    yield f"    return {part.otherwise!r}"


def _derived(each: Derived, result: str) -> str:
    """A value that is given by name is taken as given."""
    lines = [f"if clean[{missing_name(each.name)!r}] == 'yes':"]
    matches = [f"{result} == {outcome!r}, {value!r}" for outcome, value in each.values.items()]
    if each.takes_totals:
        is_total = f"{result} not in {[None, *each.values]!r}"
        lines.append(f"    x = float({result}) if {is_total} else UNKNOWN")
        matches += [*(f"{within('x', seam, _WORDS)}, None" for seam in each.seams), "True, x"]
    lines += [f"    clean[{each.name!r}] = first(", *(f"        ({m})," for m in matches), "    )"]
    return "\n".join(f"    {line}" for line in lines)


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
