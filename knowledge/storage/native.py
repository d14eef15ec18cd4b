"""Our own format: a tree as built-in types, and back. docs/format-and-limits.md describes it."""

import json
import math
import operator
import sys
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from knowledge import limits
from knowledge.errors import InputError
from knowledge.learned.tree import CONTESTED, LEAF, TYPECODES, Arrays, LearnedTree, StandIns
from knowledge.linked.links import Links
from knowledge.linked.tree import LinkedTree
from knowledge.model.attributes import Attribute, Heading, Outcome
from knowledge.model.tree import KEY, RECORDS, RULES, Language, Row, Tree
from knowledge.options import POLICIES, SPECIFIC, SUM, Options, Scope
from knowledge.values.conditions import (
    EVERY_NUMBER,
    NOT_KNOWN,
    Condition,
    Interval,
    OneOf,
    either,
    intervals_of,
)
from knowledge.written.tree import WrittenTree

FORMAT = "expert-shell tree"
VERSION = 7
_CONTAINERS = {list, tuple, dict}


def is_ours(plain: object) -> bool:
    return isinstance(plain, dict) and plain.get("format") == FORMAT


def to_plain(tree: Tree) -> dict[str, Any]:
    plain = {
        "format": FORMAT,
        "version": VERSION,
        "title": tree.title,
        "intro": tree.intro,
        "notice": tree.notice,
        "headings": tree.headings,
        "language": tree.language.tag,
        "words": tree.language.words,
        "page": tree.language.page,
        "target": tree.target,
        "details": tree.details,
        "kind": tree.kind,
        "method": tree.method,
        "cases": tree.cases,
        "attributes": [
            {key: getattr(attribute, key) for key in _ATTRIBUTE_READERS}
            for attribute in tree.attributes_to_publish
        ],
        "outcomes": tree.outcomes,
        "lessons": _rows_to_text(tree.lessons),
        "reading": tree.reading,
    }
    if isinstance(tree, LinkedTree):
        return _built_in(plain | {"links": tree.links}) | {"parts": [*map(to_plain, tree.parts)]}
    if isinstance(tree, WrittenTree):
        plain |= {"rows": _rows_to_text(tree.rows), "policy": tree.policy}
        plain |= {"last_resorts": tree.last_resorts}
        return _built_in(plain | {"ask_first": tree.ask_first, "withheld": tree.withheld})
    assert isinstance(tree, LearnedTree)
    return _built_in(plain | _learned_to_plain(tree))


def _learned_to_plain(tree: LearnedTree) -> dict[str, object]:
    columns = tree.arrays._asdict().items()
    return {
        "method": tree.method,
        "cases": tree.cases,
        "nodes": {name: _little_endian(each[:]).tobytes() for name, each in columns},
        "stand_ins": {name: _learned_to_plain(each) for name, each in tree.stand_ins.items()},
    }


def _built_in(value: Any) -> Any:
    """Turn every tuple into a list and every mapping into a dict, at any depth."""
    if isinstance(value, tuple | list):
        return [each if isinstance(each, str) else _built_in(each) for each in value]
    if isinstance(value, Mapping):
        return {key: _built_in(each) for key, each in value.items()}
    return value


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
    _limit_items(plain)
    with _as_damage():
        _require(version in range(1, VERSION + 1), "version")
        return _read(_upgraded(plain))


def _limit_items(plain: dict[str, Any]) -> None:
    """A pickle can list the same object many times, and so hold far more than its size suggests."""
    stack: list[Any] = [plain]
    total = 0
    while stack:
        items = stack.pop()
        total += len(items)
        limits.enforce("values", total, limits.PICKLE_STEPS)
        items = items.values() if isinstance(items, dict) else items
        stack += [each for each in items if type(each) in _CONTAINERS and each]


@contextmanager
def _as_damage() -> Iterator[None]:
    """Report a missing key, or a value of the wrong shape, as a damaged file."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
        raise damaged("layout") from None


def _upgraded(plain: dict[str, Any]) -> dict[str, Any]:
    """Add what each later version brought."""
    plain, version = dict(plain), plain["version"]
    if version < 2:
        plain |= {"kind": RECORDS, "details": [], "lessons": "[]", "reading": {}}
        # Its `tied` is 0 or 1, which mean the same in `doubt`.
        plain["nodes"] = plain["nodes"] | {"doubt": plain["nodes"]["tied"]}
    if version < 3:
        plain |= {"language": "", "words": {}, "page": {}, "stand_ins": {}}
    plain = {"intro": "", "notice": "", "headings": {}} | plain
    if version < 4:
        comma = {"has_decimal_comma": plain["reading"].get("decimal") == "comma"}
        plain["attributes"] = [each | comma for each in plain["attributes"]]
    return {"policy": SPECIFIC, "last_resorts": []} | plain


def _read(plain: dict[str, Any]) -> Tree:
    limits.enforce("attributes", len(plain["attributes"]), limits.COLUMNS)
    attributes = tuple(map(_attribute, plain["attributes"]))
    outcomes = tuple(_outcome(*each) for each in plain["outcomes"])
    _require(len({each.name for each in attributes}) == len(attributes), "attributes")
    _require(len({each.name for each in outcomes}) == len(outcomes), "outcomes")
    language = Language(_text(plain["language"]), _words(plain["words"]), _labels(plain["page"]))
    shared: dict[str, Any] = {
        "attributes": attributes,
        "outcomes": outcomes,
        "language": language,
        "details": _texts(plain["details"]),
        "cases": None if plain["cases"] is None else _positive(plain["cases"]),
        "lessons": _rows(plain["lessons"], attributes, outcomes),
        "reading": Options().overridden(**plain["reading"]).given(Scope.CASES),
        **{key: _text(plain[key]) for key in ("target", "kind", "method", "title")},
        **{key: _text(plain[key]) for key in ("intro", "notice")},
        "headings": {
            _text(column): Heading(_text(label), _labels(labels))
            for column, (label, labels) in plain["headings"].items()
        },
    }
    if "parts" in plain:
        return _linked(plain, shared)
    if plain["kind"] == RECORDS:
        return _learned(plain, shared, frozenset())
    _require(plain["kind"] in (RULES, KEY), "kind")
    _require(plain["policy"] in (None, *POLICIES), "policy")
    rows = _rows(plain["rows"], attributes, outcomes)
    _require(bool(rows) and not any(NOT_KNOWN in row.conditions.values() for row in rows), "rows")
    shared |= {key: _texts(plain[key]) for key in ("ask_first", "withheld")}
    if plain["policy"] == SUM:
        _require(all(math.isfinite(float(row.outcome)) for row in rows), "points")
    last_resorts = tuple(map(operator.index, plain["last_resorts"]))
    return WrittenTree(**shared, rows=rows, policy=plain["policy"], last_resorts=last_resorts)


def _linked(plain: dict[str, Any], shared: dict[str, Any]) -> LinkedTree:
    limits.enforce("linked tables", len(plain["parts"]), limits.LINKED_TABLES)
    _require(all("parts" not in each for each in plain["parts"]), "tables")
    parts = tuple(_read(_upgraded(each)) for each in plain["parts"])
    links = tuple(Links(dict(uses), dict(goes)) for uses, goes in plain["links"])
    tree = LinkedTree(**shared, parts=parts, links=links)
    for index, (part, (uses, goes)) in enumerate(zip(parts, links, strict=True)):
        following, later = [*uses.values(), *goes.values()], range(index + 1, len(parts))
        _require(all(type(each) is int and each in later for each in following), "links")
        _require(uses.keys() <= part.position.keys() and goes.keys() <= part.rank.keys(), "links")
        _require(all(each.name in tree.position for each in part.asked), "attributes")
    _require(bool(parts), "tables")
    return tree


def _learned(plain: dict[str, Any], shared: dict[str, Any], without: frozenset[str]) -> LearnedTree:
    """Read a learned tree that does `without` some attributes.

    Its stand-ins are read when they are needed, so that they do not delay the first question.
    """
    columns: dict[str, array[Any]] = {name: array(code) for name, code in TYPECODES.items()}
    nodes = plain["nodes"]
    for name, column in columns.items():
        # Before version 6, a tree expected new cases to be like those that it had counted.
        column.frombytes(nodes[name if name in nodes else name.replace("expected", "count")])
        _little_endian(column)
    saved = dict(plain["stand_ins"].items())

    def stand_in(name: str) -> LearnedTree:
        with _as_damage():
            own = {"method": _text(saved[name]["method"]), "cases": _positive(saved[name]["cases"])}
            return _learned(saved[name], shared | own | {"lessons": ()}, without | {name})

    tree = LearnedTree(**shared, arrays=Arrays(**columns), stand_ins=StandIns(saved, stand_in))
    _check_arrays(tree)
    _check_nodes(tree)
    _require(saved.keys() <= tree.position.keys() - without, "stand-ins")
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
        rows.append(Row(number, read, outcome, _labels(details)))
    return tuple(rows)


def _condition(attribute: Attribute, plain: Any) -> Condition:
    if plain is None:
        return NOT_KNOWN
    if not attribute.is_number:
        return OneOf(_texts(plain))
    _require(bool(plain) and all(type(a) is type(b) is float and a < b for a, b in plain), "rows")
    return either(Interval(*ends) for ends in plain)


def _attribute(plain: dict[str, Any]) -> Attribute:
    """A key that an earlier version lacks gets its default."""
    attribute = Attribute(**{key: _ATTRIBUTE_READERS[key](each) for key, each in plain.items()})
    values = attribute.values
    _require(not (values and attribute.span) and len(set(values)) == len(values), "attributes")
    return attribute


def _outcome(
    name: str, advice: str, importance: float, details: Any = None, label: str = ""
) -> Outcome:
    return Outcome(
        _text(name), _text(advice), _positive(importance), _labels(details or {}), _text(label)
    )


def _check_arrays(tree: LearnedTree) -> None:
    """Check that the arrays fit each other, and that each index is in range."""
    a = tree.arrays
    nodes = len(a.attribute)
    limits.enforce("nodes", nodes, limits.NODES)
    sizes = {len(a.conclusion), len(a.doubt), len(a.gap), len(a.high)}
    _require(nodes > 0 and sizes == {nodes}, "sizes")
    for starts, first, last, order in (
        (a.child_start, 1, nodes, operator.le),
        (a.value_start, 0, len(a.value), operator.le),
        (a.count_start, 0, len(a.count_cases), operator.lt),
        (a.expected_start, 0, len(a.expected_cases), operator.lt),
    ):
        _require(len(starts) == nodes + 1 and (starts[0], starts[-1]) == (first, last), "offsets")
        _require(all(map(order, starts, starts[1:])), "offsets")
    _require(min(a.attribute) >= LEAF and max(a.attribute) < len(tree.attributes), "indexes")
    for indexes in (a.conclusion, a.count_outcome, a.expected_outcome):
        _require(min(indexes) >= 0 and max(indexes) < len(tree.outcomes), "indexes")
    _require(max(a.doubt) <= CONTESTED and max(a.gap) <= 1, "flags")
    for outcomes, cases in (a.count_outcome, a.count_cases), (a.expected_outcome, a.expected_cases):
        _require(len(cases) == len(outcomes), "sizes")
        _require(min(cases) >= 1e-300 and math.isfinite(sum(cases)), "counts")


def _check_nodes(tree: LearnedTree) -> None:
    """Check that the nodes make a tree, in which an answer leads down at most one branch."""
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
        raise damaged("wording")
    if len(value) > limits.CELL_LENGTH:
        raise InputError(f"Too many characters in a text: the limit is {limits.CELL_LENGTH:,}.")
    return value


def _texts(items: Any) -> tuple[str, ...]:
    return tuple(map(_text, items))


def _labels(pairs: dict[object, object]) -> dict[str, str]:
    return {_text(key): _text(value) for key, value in pairs.items()}


def _words(lists: dict[object, object]) -> dict[str, tuple[str, ...]]:
    return {_text(key): _texts(each) for key, each in lists.items()}


def _ends(pair: Any) -> tuple[float, float]:
    low, high = pair
    return EVERY_NUMBER if (low, high) == EVERY_NUMBER else (_number(low), _number(high))


def _range(pair: Any) -> tuple[float, float]:
    low, high = pair
    _require(type(low) is type(high) is float and low < high, "numbers")
    return low, high


def _number(value: object) -> float:
    if not isinstance(value, int | float) or not abs(value) <= sys.float_info.max:
        raise damaged("numbers")
    return float(value)


def _positive(value: object) -> float:
    _require(_number(value) > 0, "numbers")
    return _number(value)


def _require(holds: bool, part: str) -> None:
    if not holds:
        raise damaged(part)


def damaged(part: str) -> InputError:
    return InputError(f"This saved tree is damaged (bad {part}). Train and save it again.")


# The keys of a saved attribute, each with the function that checks and converts its value.
_ATTRIBUTE_READERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(["name", "question", "help", "unit"], _text),
    "values": _texts,
    "span": lambda span: None if span is None else _ends(span),
    "range": _range,
    "labels": _labels,
    "words": _words,
    "cost": _number,
    "ticked_in": lambda pair: None if pair is None else (_text(pair[0]), _text(pair[1])),
    "seams": lambda seams: tuple(map(_ends, seams)),
    **dict.fromkeys(["takes_others", "others_are_declared", "unit_is_declared"], bool),
    **dict.fromkeys(["has_decimal_comma", "is_stored_as_fraction", "is_whole"], bool),
}
