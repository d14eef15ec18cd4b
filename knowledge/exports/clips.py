"""Rules for the CLIPS expert system shell."""

from collections.abc import Iterable
from functools import cache
from itertools import count

from knowledge.errors import InputError
from knowledge.exports.inputs import LEFT_OUT, Input, lowered
from knowledge.exports.program import Step, Test, comparisons, header, program_for
from knowledge.model.tree import Tree
from knowledge.progress import Progress
from knowledge.values.conditions import Condition, NotKnown, OneOf
from knowledge.values.marks import ANYTHING_ELSE

_TOP_SALIENCE = 9999  # Salience runs from 10,000, which the reading rules take, to -10,000.
_USAGE = (
    'After (reset), assert (answer "ATTRIBUTE" "VALUE") for each choice and (answer "ATTRIBUTE" '
    'NUMBER) for each number. A blank cell is "". (run) then asserts (conclusion "OUTCOME").'
)
_HELPERS = """
(deffunction swapped "each character of ?from becomes that of ?to, or is dropped" (?text ?from ?to)
  (bind ?new "")
  (loop-for-count (?i (str-length ?text))
    (bind ?next (sub-string ?i ?i ?text))
    (bind ?at (str-index ?next ?from))
    (bind ?new (str-cat ?new (if ?at then (sub-string ?at ?at ?to) else ?next))))
  ?new)

(deffunction trimmed (?text)
  (while (eq (str-index " " ?text) 1) (bind ?text (sub-string 2 (str-length ?text) ?text)))
  (while (eq (sub-string (str-length ?text) (str-length ?text) ?text) " ")
    (bind ?text (sub-string 1 (- (str-length ?text) 1) ?text)))
  ?text)

(deffunction lowered (?cell) (swapped (lowcase (trimmed (str-cat ?cell))) {capitals}))

(deffunction number "a plain number, or FALSE" (?cell)
  (if (neq (swapped (lowered ?cell) "0123456789.e+-" "") "") then (return FALSE)){no_point}
  (bind ?x (if (numberp ?cell) then ?cell else (string-to-field ?cell)))
  (if (and (numberp ?x) (< (abs ?x) 1e308)) then ?x))

(deffunction keep "the value after the first match, unless it is FALSE" (?name $?matches)
  (progn$ (?each ?matches)
    (if (and (oddp ?each-index) ?each) then
      (bind ?value (nth$ (+ ?each-index 1) ?matches))
      (return (if ?value then (assert (clean ?name ?value)))))))"""
_NO_POINT = '\n  (if (and (lexemep ?cell) (str-index "." ?cell)) then (return FALSE))'
_TICKED = """
(deffunction ticked "whether a list such as a, b; c has a tick" (?cell ?tick $?known)
  (bind ?rest (str-cat (swapped (lowered ?cell) ";" ",") ","))
  (bind ?found "no")
  (while (bind ?at (str-index "," ?rest))
    (bind ?item (trimmed (sub-string 1 (- ?at 1) ?rest)))
    (if (not (member$ ?item ?known)) then (return "?"))
    (if (eq ?item ?tick) then (bind ?found "yes"))
    (bind ?rest (sub-string (+ ?at 1) (str-length ?rest) ?rest)))
  ?found)"""
_ONE_FITS = """
(defrule conclude "the rows that fit have one outcome"
  (declare (salience -10000))
  (fits ?outcome)
  (not (fits ~?outcome))
  =>
  (assert (conclusion ?outcome)))"""


def write(tree: Tree, progress: Progress) -> str:
    inputs, [part, *others], _, has_decimal_commas = program_for(tree, progress)
    if others or part.collected or part.rivals:
        raise InputError(
            "The CLIPS rules cannot link tables, or weigh up several rows that fit, "
            "as the policies all, sum and unique do. Export .py or .sql."
        )
    ordered, leaves, key = part.taught + part.ordered, part.leaves, part.key
    if len(ordered) >= 2 * _TOP_SALIENCE:
        raise InputError("CLIPS cannot put so many rules in order. Export .py or .sql.")
    lines, numbers, written = header(tree, _USAGE, ";"), count(1), cache(_pattern)

    def add(step: Step, place: int, facts: str) -> None:
        parts = [written(test, step.passes_unknown, n) for n, test in enumerate(step.tests, 1)]
        first = [f"(declare (salience {_TOP_SALIENCE - place})) (not (settled))"] if ordered else []
        opening = f"\n(defrule rule-{next(numbers)} {_text(step.support)}"
        lines.append("\n  ".join([opening, *first, *parts, f"=> (assert {facts}))"]))

    for place, step in enumerate(ordered):
        conclusion = "" if step.outcome is None else f"(conclusion {_text(step.outcome)}) "
        add(step, place, f"{conclusion}(settled)")
    for fact, steps in (("conclusion", leaves), ("fits", key)):
        for step in steps:
            add(step, len(ordered), f"({fact} {_text(step.outcome)})")
    lines += [_ONE_FITS] if key else []
    capitals = "".join(sorted({letter for each in inputs for letter in each.capitals}))
    no_point = _NO_POINT if has_decimal_commas else ""
    lines.append(_HELPERS.format(capitals=_texts([capitals, lowered(capitals)]), no_point=no_point))
    lines += [_TICKED] if any(each.tick for each in inputs) else []
    return "\n".join([*lines, *map(_input, inputs, count(1)), ""])


def _pattern(test: Test, passes_unknown: bool, place: int) -> str:
    """With `passes_unknown`, a test passes unless there is a clean value that fails it."""
    name, condition, x = _text(test.name), test.condition, f"?x{place}"
    if isinstance(condition, NotKnown):
        return f"(not (clean {name} ?))"
    if isinstance(condition, OneOf):
        values = [*map(_text, condition.values)]
        passes, fails = "|".join(values), "~" + "&~".join(values)
    else:
        passes, fails = f"{x}&:{_within(x, condition)}", f"{x}&~:{_within(x, condition)}"
    return f"(not (clean {name} {fails}))" if passes_unknown else f"(clean {name} {passes})"


def _within(x: str, numbers: Condition) -> str:
    parts = ([f"({s} {x} {float(end)!r})" for s, end in ends] for ends in comparisons(numbers))
    return _joined("or", [_joined("and", each) for each in parts])


def _input(each: Input, number: int) -> str:
    """Return a function that reads a cell, and a rule for each place that the cell may be in."""
    matches = [f"(eq (trimmed (str-cat ?cell)) {_text(v)}) {_text(v)}" for v in each.exact]
    matches += [f"(member$ ?word (create$ {_texts(w)})) {_text(v)}" for v, w in each.words.items()]
    matches += [f"(and ?x {_within('?x', interval)}) {_text(v)}" for interval, v in each.numbers]
    matches += ["TRUE ?x"] if each.is_number else []
    if each.barred:
        has_sign = _joined("or", [f"(str-index {_text(sign)} ?word)" for sign in each.barred])
        matches.append(f"(and (stringp ?cell) (not {has_sign})) {_text(ANYTHING_ELSE)}")
    name, column = _text(each.name), _text(each.column)
    sources = {f"(answer {name if each.tick else column} ?cell)": "?cell"}
    if each.tick:
        listed = f"(ticked ?cell {_texts([each.tick, *each.items])})"
        sources[f"(answer {column} ?cell) (not (answer {name} ?))"] = listed
    elif name != column:  # It tells whether the answer is missing.
        sources[f"(not (answer {column} $?))"] = _text(LEFT_OUT)
    lines = [f"\n(deffunction read-{number} (?cell)"]
    lines.append("  (bind ?word (lowered ?cell)) (bind ?x (number ?cell))")
    lines.append("\n    ".join([f"  (keep {name}", *matches]) + "))")
    for place, (facts, cell) in enumerate(sources.items(), 1):
        lines.append(f"(defrule read-{number}-{place} (declare (salience 10000))")
        lines.append(f"  (logical {facts}) => (read-{number} {cell}))")
    return "\n".join(lines)


def _joined(operator: str, parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else f"({operator} {' '.join(parts)})"


def _texts(texts: Iterable[str]) -> str:
    return " ".join(map(_text, texts))


def _text(text: str | None) -> str:
    return "FALSE" if text is None else '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
