"""Our own format: a tree as built-in types, and back. docs/format-and-limits.md describes it."""

import json
import math
import operator
import sys
from array import array
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from knowledge import limits
from knowledge.errors import InputError
from knowledge.learned.tree import CONTESTED, LEAF, TYPECODES, Arrays, LearnedTree, StandIns
from knowledge.model.attributes import Attribute, Outcome
from knowledge.model.tree import KEY, RECORDS, RULES, Language, Row, Tree
from knowledge.options import Options, Scope
from knowledge.values.conditions import (
    EVERY_NUMBER,
    NOT_KNOWN,
    Condition,
    Interval,
    OneOf,
    either,
    intervals_of,
)
from knowledge.written.tree import FIRST, SPECIFIC, WrittenTree

FORMAT = "expert-shell tree"
VERSION = 4
_FLAGS: tuple[str, ...] = (
    "takes_others",
    "others_are_declared",
    "unit_is_declared",
    "has_decimal_comma",
)
_FLAGS += ("is_stored_as_fraction", "is_whole")


def is_ours(plain: object) -> bool:
    return isinstance(plain, dict) and plain.get("format") == FORMAT


def to_plain(tree: Tree) -> dict[str, object]:
    plain: dict[str, object] = {
        "format": FORMAT,
        "version": VERSION,
        "title": tree.title,
        "language": tree.language.tag,
        "words": _lists(tree.language.words),
        "page": dict(tree.language.page),
        "target": tree.target,
        "details": list(tree.details),
        "kind": tree.kind,
        "method": tree.method,
        "cases": tree.cases,
        "attributes": [
            {
                "name": attribute.name,
                "values": list(attribute.values),
                "span": list(attribute.span) if attribute.span else None,
                "question": attribute.question,
                "help": attribute.help,
                "unit": attribute.unit,
                "labels": dict(attribute.labels),
                "words": _lists(attribute.words),
                "cost": attribute.cost,
                "ticked_in": attribute.ticked_in,
                "seams": [*map(list, attribute.seams)],
                **{flag: getattr(attribute, flag) for flag in _FLAGS},
            }
            for attribute in tree.shared_attributes
        ],
        "outcomes": [[*outcome[:-1], dict(outcome.details)] for outcome in tree.outcomes],
        "lessons": _rows_to_text(tree.lessons),
        "reading": dict(tree.reading),
    }
    if isinstance(tree, WrittenTree):
        plain |= {"rows": _rows_to_text(tree.rows), "policy": tree.policy}
        return plain | {"ask_first": list(tree.ask_first), "withheld": list(tree.withheld)}
    assert isinstance(tree, LearnedTree)
    return plain | _learned_to_plain(tree)


def _learned_to_plain(tree: LearnedTree) -> dict[str, object]:
    columns = tree.arrays._asdict().items()
    return {
        "method": tree.method,
        "cases": tree.cases,
        "nodes": {name: _little_endian(each[:]).tobytes() for name, each in columns},
        "stand_ins": {name: _learned_to_plain(each) for name, each in tree.stand_ins.items()},
    }


def _lists(words: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    return {key: list(each) for key, each in words.items()}


def _rows_to_text(rows: Sequence[Row]) -> str:
    """As one JSON text, many rows count as one item of the pickle, and are quick to read."""

    def plain(condition: Condition) -> object:
        if isinstance(condition, OneOf):
            return condition.values
        return None if condition is NOT_KNOWN else intervals_of(condition)

    listed = [
        [number, {name: plain(each) for name, each in conditions.items()}, outcome, dict(details)]
        for number, conditions, outcome, details in rows
    ]
    return json.dumps(listed, ensure_ascii=False, separators=(",", ":"))


def from_plain(plain: dict[str, Any]) -> Tree:
    version = plain.get("version")
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"This tree has format version {min(version, 9999)}, and the latest here is {VERSION}. "
            "Upgrade expert-shell."
        )
    with _as_damage():
        _require(version in range(1, VERSION + 1), "version")
        for convert in (_from_version_1, _from_version_2, _from_version_3)[plain["version"] - 1 :]:
            plain = convert(plain)
        return _read(plain)


@contextmanager
def _as_damage() -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
        raise _damaged("layout") from None


def _from_version_1(plain: dict[str, Any]) -> dict[str, Any]:
    """Version 1 had learned trees only. Its `tied` is a `doubt` of CLEAR or UNDECIDED."""
    return plain | {
        "kind": RECORDS,
        "details": [],
        "lessons": "[]",
        "reading": {},
        "outcomes": [[*islice(each, 4), {}] for each in plain["outcomes"]],
        "nodes": plain["nodes"] | {"doubt": plain["nodes"]["tied"]},
    }


def _from_version_2(plain: dict[str, Any]) -> dict[str, Any]:
    return plain | {"language": "", "words": {}, "page": {}, "stand_ins": {}}


def _from_version_3(plain: dict[str, Any]) -> dict[str, Any]:
    comma = {"has_decimal_comma": plain["reading"].get("decimal") == "comma"}
    limits.enforce("attributes", len(plain["attributes"]), limits.COLUMNS)
    return plain | {"attributes": [each | comma for each in plain["attributes"]]}


def _read(plain: dict[str, Any]) -> Tree:
    limits.enforce("attributes", len(plain["attributes"]), limits.COLUMNS)
    # A pickle can list the same object many times, and so hold far more than its size suggests.
    words = sum(len(each["values"]) + len(each["labels"]) for each in plain["attributes"])
    limits.enforce("values", words, limits.PICKLE_STEPS)
    attributes = tuple(map(_attribute, plain["attributes"]))
    limits.enforce("values", sum(len(each[-1]) for each in plain["outcomes"]), limits.PICKLE_STEPS)
    outcomes = tuple(
        Outcome(_text(name), _text(advice), _positive(importance), _texts(details))
        for name, advice, importance, details in plain["outcomes"]
    )
    _require(len({each.name for each in attributes}) == len(attributes), "attributes")
    _require(len({each.name for each in outcomes}) == len(outcomes), "outcomes")
    shared: dict[str, Any] = {
        "attributes": attributes,
        "outcomes": outcomes,
        "language": Language(
            _text(plain["language"]), _words(plain["words"]), _texts(plain["page"])
        ),
        "details": tuple(map(_text, plain["details"])),
        "cases": None if plain["cases"] is None else _positive(plain["cases"]),
        "lessons": _rows(plain["lessons"], attributes, outcomes),
        "reading": Options().overridden(**plain["reading"]).given(Scope.CASES),
        **{key: _text(plain[key]) for key in ("target", "kind", "method", "title")},
    }
    if plain["kind"] in (RULES, KEY):
        rows = _rows(plain["rows"], attributes, outcomes)
        _require(
            bool(rows) and not any(NOT_KNOWN in row.conditions.values() for row in rows), "rows"
        )
        names: dict[str, Any] = {
            key: tuple(map(_text, plain[key])) for key in ("ask_first", "withheld")
        }
        policy = plain.get("policy", SPECIFIC)  # as in every tree before version 4
        _require(policy in (None, FIRST, SPECIFIC), "policy")
        return WrittenTree(**shared, rows=rows, policy=policy, **names)
    _require(plain["kind"] == RECORDS, "kind")
    return _learned(plain, shared, frozenset())


def _learned(plain: dict[str, Any], shared: dict[str, Any], without: frozenset[str]) -> LearnedTree:
    """A stand-in is read and checked on demand, so that it does not delay the first question."""
    columns: dict[str, array[Any]] = {name: array(code) for name, code in TYPECODES.items()}
    for name, column in columns.items():
        column.frombytes(plain["nodes"][name])
        _little_endian(column)
    later = dict(plain["stand_ins"].items())

    def stand_in(name: str) -> LearnedTree:
        with _as_damage():
            own = {"method": _text(later[name]["method"]), "cases": _positive(later[name]["cases"])}
            return _learned(later[name], shared | own | {"lessons": ()}, without | {name})

    tree = LearnedTree(**shared, arrays=Arrays(**columns), stand_ins=StandIns(later, stand_in))
    _check_arrays(tree)
    _check_nodes(tree)
    _require(later.keys() <= tree.position.keys() - without, "stand-ins")
    return tree


def _rows(
    text: str, attributes: Sequence[Attribute], outcomes: Sequence[Outcome]
) -> tuple[Row, ...]:
    listed = json.loads(text)
    limits.enforce("rows", len(listed), limits.WRITTEN_ROWS)
    by_name, names = {each.name: each for each in attributes}, {each.name for each in outcomes}
    rows = []
    for number, conditions, outcome, details in listed:
        _require(type(number) is int and 0 <= number < 2**63 and outcome in names, "rows")
        read = {name: _condition(by_name[name], each) for name, each in conditions.items()}
        rows.append(Row(number, read, outcome, _texts(details)))
    return tuple(rows)


def _condition(attribute: Attribute, plain: Any) -> Condition:
    if plain is None:
        return NOT_KNOWN
    if not attribute.is_number:
        return OneOf(tuple(map(_text, plain)))
    _require(bool(plain) and all(type(a) is type(b) is float and a < b for a, b in plain), "rows")
    return either(Interval(*ends) for ends in plain)


def _attribute(plain: dict[str, Any]) -> Attribute:
    values, span = tuple(map(_text, plain["values"])), None
    if plain["span"] is not None:
        low, high = plain["span"]
        span = EVERY_NUMBER if (low, high) == EVERY_NUMBER else (_number(low), _number(high))
    _require(not (values and span) and len(set(values)) == len(values), "attributes")
    flags: dict[str, Any] = {flag: plain.get(flag) is True for flag in _FLAGS}
    ticked_in = None
    if plain.get("ticked_in") is not None:
        column, tick = plain["ticked_in"]
        ticked_in = (_text(column), _text(tick))
    return Attribute(
        _text(plain["name"]),
        values,
        span,
        question=_text(plain["question"]),
        help=_text(plain["help"]),
        unit=_text(plain["unit"]),
        labels=_texts(plain["labels"]),
        words=_words(plain.get("words", {})),
        cost=_number(plain["cost"]),
        seams=tuple((_number(low), _number(high)) for low, high in plain.get("seams", ())),
        ticked_in=ticked_in,
        **flags,
    )


def _check_arrays(tree: LearnedTree) -> None:
    a = tree.arrays
    nodes = len(a.attribute)
    limits.enforce("nodes", nodes, limits.NODES)
    sizes = {len(a.conclusion), len(a.doubt), len(a.gap), len(a.high)}
    _require(nodes > 0 and sizes == {nodes} and len(a.count_cases) == len(a.count_outcome), "sizes")
    for starts, first, last, order in (
        (a.child_start, 1, nodes, operator.le),
        (a.value_start, 0, len(a.value), operator.le),
        (a.count_start, 0, len(a.count_cases), operator.lt),
    ):
        _require(len(starts) == nodes + 1 and (starts[0], starts[-1]) == (first, last), "offsets")
        _require(all(map(order, starts, starts[1:])), "offsets")
    _require(min(a.attribute) >= LEAF and max(a.attribute) < len(tree.attributes), "indexes")
    for indexes in (a.conclusion, a.count_outcome):
        _require(min(indexes) >= 0 and max(indexes) < len(tree.outcomes), "indexes")
    _require(max(a.doubt) <= CONTESTED and max(a.gap) <= 1, "flags")
    _require(min(a.count_cases) >= 1e-300 and math.isfinite(sum(a.count_cases)), "counts")


def _check_nodes(tree: LearnedTree) -> None:
    a = tree.arrays
    depth, level_end = 0, 1
    for node, asked in enumerate(a.attribute):
        first, end = a.child_start[node], a.child_start[node + 1]
        if node == level_end:
            depth, level_end = depth + 1, first
            limits.enforce("levels", depth, limits.DEPTH)
        counted = a.count_outcome[a.count_start[node] : a.count_start[node + 1]]
        _require(a.conclusion[node] in counted, "counts")
        if asked == LEAF:
            _require(first == end, "branches")
            continue
        _require(node < first < end, "branches")
        attribute = tree.attributes[asked]
        if attribute.span:
            highs = a.high[first:end]
            in_order = all(map(operator.lt, highs, highs[1:])) and highs[0] > -math.inf
            _require(in_order and highs[-1] == math.inf and len(highs) > 1, "thresholds")
        else:
            starts = a.value_start[first : end + 1]
            codes = a.value[starts[0] : starts[-1]]
            _require(len(set(starts)) == len(starts) and len(set(codes)) == len(codes), "values")
            _require(min(codes) >= 0 and max(codes) < len(attribute.values), "values")


def _little_endian(column: "array[Any]") -> "array[Any]":
    if sys.byteorder == "big":
        column.byteswap()
    return column


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise _damaged("wording")
    limits.enforce("characters in a text", len(value), limits.CELL_LENGTH)
    return value


def _texts(pairs: dict[object, object]) -> dict[str, str]:
    return {_text(key): _text(value) for key, value in pairs.items()}


def _words(lists: dict[object, list[object]]) -> dict[str, tuple[str, ...]]:
    limits.enforce("values", sum(map(len, lists.values())), limits.PICKLE_STEPS)
    return {_text(key): tuple(map(_text, each)) for key, each in lists.items()}


def _number(value: object) -> float:
    if not isinstance(value, int | float) or not abs(value) <= sys.float_info.max:
        raise _damaged("numbers")
    return float(value)


def _positive(value: object) -> float:
    _require(_number(value) > 0, "numbers")
    return _number(value)


def _require(holds: bool, part: str) -> None:
    if not holds:
        raise _damaged(part)


def _damaged(part: str) -> InputError:
    return InputError(f"This saved tree is damaged (bad {part}). Train and save it again.")
