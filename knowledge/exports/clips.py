"""Rules for the CLIPS expert system shell."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import count

from knowledge.errors import InputError
from knowledge.exports.flat import CURRENCIES, Cell, Slip, Step, Test, header, program
from knowledge.model.tree import Tree
from knowledge.progress import Progress
from knowledge.values.conditions import Interval, intervals_of

_TOP_SALIENCE = 9998  # CLIPS goes from 10,000 down to its negative, and reading comes first.
_NOT_YET = ["(not (conclusion ?))", "(not (no-conclusion))"]
_READING = f"""
(deffunction count-in "how many of a text's characters are among some" (?text ?among)
  (bind ?count 0)
  (loop-for-count (?i (str-length ?text))
    (if (str-index (sub-string ?i ?i ?text) ?among) then (bind ?count (+ ?count 1))))
  ?count)

(deffunction tidy "with single spaces, and none at either end" (?text)
  (bind ?tidy "")
  (bind ?gap "")
  (loop-for-count (?i (str-length ?text))
    (bind ?next (sub-string ?i ?i ?text))
    (if (str-index ?next (format nil " %n%r\t\xa0\u3000"))
      then (bind ?gap (if (eq ?tidy "") then "" else " "))
      else (bind ?tidy (str-cat ?tidy ?gap ?next)) (bind ?gap "")))
  ?tidy)

(deffunction may-be-grouped "as 1.500 may be 1500, beside decimal commas" (?word)
  (if (str-index (sub-string 1 1 ?word) "+-")
    then (bind ?word (sub-string 2 (str-length ?word) ?word)))
  (bind ?point (str-index "." ?word))
  (and ?point (< 1 ?point 5) (neq (sub-string 1 1 ?word) "0")
       (= (str-index "e" (str-cat (lowcase ?word) "e")) (+ ?point 4))))

(deffunction number-in "the number in a cell, or FALSE" (?value ?word ?unit $?has-commas)
  (if (and (neq ?unit "") (str-index ?unit ?word)) then
    (bind ?at (str-index ?unit ?word))
    (bind ?rest (sub-string (+ ?at (str-length ?unit)) (str-length ?word) ?word))
    (if (or (eq ?rest "") (str-index ?unit "{"".join(CURRENCIES)}"))
      then (bind ?word (tidy (str-cat (sub-string 1 (- ?at 1) ?word) ?rest)))))
  (if (< (count-in ?word "0123456789.eE+-") (str-length ?word)) then (return FALSE))
  (if (numberp ?value) then (return ?value))
  (if (and (> (length$ ?has-commas) 0) (may-be-grouped ?word)) then (return FALSE))
  (string-to-field ?word))

(deffunction lists "whether a text such as a, b; c names any of some words" (?text $?words)
  (bind ?start 1)
  (loop-for-count (?i (+ (str-length ?text) 1))
    (if (str-index (sub-string ?i ?i (str-cat ?text ",")) ",;") then
      (if (member$ (tidy (sub-string ?start (- ?i 1) ?text)) ?words) then (return TRUE))
      (bind ?start (+ ?i 1))))
  FALSE)

(defrule read-answer
  (declare (salience 10000))
  (logical (answer ?name ?value))
  =>
  (assert (cell ?name ?value (tidy (str-cat ?value)))))"""
_ONE_FITS = """
(defrule conclude "the rows that fit have one outcome"
  (declare (salience -10000))
  (fits ?outcome)
  (not (fits ~?outcome))
  =>
  (assert (conclusion ?outcome)))"""


def write(tree: Tree, progress: Progress) -> str:
    usage = (
        'After (reset), assert (answer "ATTRIBUTE" "VALUE") for each choice and '
        '(answer "ATTRIBUTE" NUMBER) for each number. A blank cell is "". '
        '(run) then asserts (conclusion "OUTCOME").'
    )
    cells, ordered, exclusive, key = program(tree, progress)
    if len(ordered) >= 2 * _TOP_SALIENCE:
        raise InputError("CLIPS cannot put so many rules in order. Export .py or .sql.")
    lines, numbers = [*header(tree, usage, "none is asserted", ";"), _READING], count(1)
    lines += [_tick(cell, next(numbers)) for cell in cells if cell.attribute.ticked_in]
    written = cache(_pattern)

    def add(step: Step, salience: int, fact: str) -> None:
        parts = [*map(written, step.tests, count(1))]
        if ordered:
            parts = [f"(declare (salience {salience}))", *parts, *_NOT_YET]
        result = "no-conclusion" if step.outcome is None else f"{fact} {_text(step.outcome)}"
        opening = f"\n(defrule rule-{next(numbers)} {_text(step.remark)}"
        lines.append("\n  ".join([opening, *parts, "=>", f"(assert ({result})))"]))

    for place, step in enumerate(ordered):
        add(step, _TOP_SALIENCE - place, "conclusion")
    for step in exclusive:
        add(step, _TOP_SALIENCE - len(ordered), "conclusion")
    for step in key:
        add(step, _TOP_SALIENCE - len(ordered), "fits")
    return "\n".join([*lines, _ONE_FITS, ""] if key else [*lines, ""])


def _tick(cell: Cell, number: int) -> str:
    missing, words = cell.as_listed()
    return f"""
(defrule read-list-{number}
  (declare (salience 9999))
  (logical (cell {_text(cell.attribute.column)} ? ?list&:(neq (lowcase ?list) {_texts(missing)}))
           (not (answer {_text(cell.name)} ?)))
  =>
  (bind ?word (if (lists (lowcase ?list) {_texts(words)}) then "yes" else "no"))
  (assert (cell {_text(cell.name)} ?word ?word)))"""


def _pattern(test: Test | Slip, place: int) -> str:
    value, word = f"?x{place}", f"?w{place}"
    constraint = _slip(test, word) if isinstance(test, Slip) else _among(test, value, word)
    pattern = f"(cell {_text(test.cell.name)} {value} {word}&:{constraint})"
    return f"(not {pattern})" if isinstance(test, Test) and test.is_negated else pattern


def _among(test: Test, value: str, word: str) -> str:
    spelled = word if test.cell.keeps_case else f"(lowcase {word})"
    parts = [f"(member$ {spelled} (create$ {_texts(test.words)}))"] if test.words else []
    commas = " commas" if test.cell.may_be_grouped else ""
    for unit, numbers in test.amounts:
        number = f"(number-in {value} {word} {_text(unit)}{commas})"
        within = _joined("or", [_within(part, number) for part in intervals_of(numbers)])
        parts.append(f"(and (numberp {number}) {within})")
    among = _joined("or", parts or ["(not TRUE)"])
    return f"(not {among})" if test.is_excluding else among


def _slip(slip: Slip, word: str) -> str:
    parts = [f"(member$ (lowcase {word}) (create$ {_texts(slip.lookalikes)}))"]
    for name in slip.names:
        shared = " ".join(
            f"(min {times} (count-in {word} {_text(letter + letter.upper())}))"
            for letter, times in Counter(name).items()
        )
        is_near = f"(>= (* 8 (+ 0 {shared})) (* 3 (+ (str-length {word}) {len(name)})))"
        parts.append(f'(and (= (count-in {word} "0123456789") 0) {is_near})')
    return _joined("or", parts)


def _within(interval: Interval, number: str) -> str:
    ends = [f"({sign} {number} {float(end)!r})" for sign, end in interval.bounds()]
    return _joined("and", ends or ["TRUE"])


def _joined(operator: str, parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else f"({operator} {' '.join(parts)})"


def _texts(texts: Iterable[str]) -> str:
    return " ".join(map(_text, texts))


def _text(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
