"""A tree as IF/THEN rules."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

from knowledge.model.attributes import Attribute
from knowledge.model.learned import LearnedNode, LearnedTree, remark_on
from knowledge.model.rulebook import members
from knowledge.model.tree import RULES, Tree
from knowledge.model.written import WrittenTree
from knowledge.values.conditions import Condition, Interval, both, either, intervals_of
from knowledge.values.numerals import write_number


class Clause(NamedTuple):
    """A condition on one attribute."""

    attribute: Attribute
    condition: Condition

    def __str__(self) -> str:
        write = write_number if self.attribute.has_span else self.attribute.measure  # as written
        return _written(self.attribute.name, self.condition, write)

    def describe(self) -> str:
        """Write the clause for the person who answers."""
        return f"{self.attribute.name} is {self.attribute.describe(self.condition)}"


@lru_cache(maxsize=10_000)  # Thousands of rules may share a clause.
def _written(name: str, condition: Condition, write: Callable[[float], str]) -> str:
    match [_compared(name, part, write) for part in intervals_of(condition)]:
        case []:
            return f"{name} = {condition}"
        case [comparison]:
            return comparison
        case comparisons:
            return f"({' OR '.join(comparisons)})"


def _compared(name: str, interval: Interval, write: Callable[[float], str]) -> str:
    match interval.bounds():
        case [(lower, low), (upper, high)]:
            turned = lower.replace(">", "<")
            return f"{write_number(low)} {turned} {name} {upper} {write(high)}"
        case [(sign, end)]:
            return f"{name} {sign} {write(end)}"
    return f"{name} = {interval}"


class Rule(NamedTuple):
    """A written or taught row, or the way to a leaf of a learned tree."""

    number: int
    clauses: tuple[Clause, ...]
    conclusion: str
    cases: float | None = None  # that it covers
    remark: str = ""  # what backs it; this never holds a user's text
    details: Mapping[str, str] = MappingProxyType({})
    undecided: bool = False
    is_ordered: bool = False  # It applies only if no rule above it does.

    def __str__(self) -> str:
        if self.clauses:
            return f"IF {' AND '.join(map(str, self.clauses))} THEN {self.conclusion}"
        return (
            f"{'OTHERWISE' if self.is_ordered and self.number > 1 else 'ALWAYS'} {self.conclusion}"
        )

    def in_full(self) -> str:
        """Write the rule with its details and its remark."""
        details = "".join(f"; {name}: {text}" for name, text in self.details.items())
        return f"{self}{details} ({self.remark})" if self.remark else f"{self}{details}"


def list_rules(tree: Tree, *, merged: bool = False, estimates: bool = False) -> Iterator[Rule]:
    """Yield the taught corrections, and then a rule for each written row or for each leaf.

    `merged` joins sibling leaves that have the same conclusion. `estimates` adds a rule for the
    values that have no branch at a fork, so that the rules cover every possible answer.
    """
    for number, lesson in enumerate(tree.lessons, 1):
        clauses = clauses_of(tree, lesson.conditions)
        yield Rule(number, clauses, lesson.outcome, remark="taught", is_ordered=True)
    first = len(tree.lessons) + 1
    if isinstance(tree, WrittenTree):
        for index in range(len(tree.rows)):
            yield _written_rule(tree, first + index, index)
        return
    assert isinstance(tree, LearnedTree)
    for number, (path, nodes) in enumerate(_paths(tree, merged, estimates), first):
        cases = None if tree.cases is None else sum(node.weight for node in nodes)
        leaf = nodes[0]
        yield Rule(
            number, tuple(path), leaf.conclusion, cases, remark_on(nodes), undecided=leaf.undecided
        )


def clauses_of(tree: Tree, conditions: Mapping[str, Condition]) -> tuple[Clause, ...]:
    return tuple(Clause(tree.attribute(name), each) for name, each in conditions.items())


def rule_number(leaf: LearnedNode) -> int:
    """Return the number that `list_rules` gives a leaf, if nothing was taught."""
    before = (
        sibling.leaves
        for node in leaf.path()
        for sibling in (node.parent.children if node.parent else ())
        if sibling.index < node.index
    )
    return 1 + sum(before)


def _written_rule(tree: WrittenTree, number: int, index: int) -> Rule:
    row, is_ordered = tree.rows[index], tree.kind == RULES
    remark, undecided = f"row {row.number}", is_ordered and row.number in tree.undecided_rows
    if is_ordered and (objectors := tree.objectors(index)):
        other = tree.rows[next(members(objectors & ~tree.same_outcome[index] or objectors))]
        what = "undecided" if undecided else "details in doubt"
        remark += f"; {what}, because row {other.number} also fits"
    return Rule(
        number,
        clauses_of(tree, row.conditions),
        row.outcome,
        remark=remark,
        details=row.details,
        undecided=undecided,
        is_ordered=is_ordered,
    )


def _paths(
    tree: LearnedTree, merged: bool, estimates: bool
) -> Iterator[tuple[Iterable[Clause], Sequence[LearnedNode]]]:
    """Yield the clauses on the way to each leaf, with one clause for each attribute."""
    stack: list[tuple[Sequence[LearnedNode], dict[str, Clause]]] = [([tree.untaught.root], {})]
    while stack:
        nodes, clauses = stack.pop()
        node, attribute = nodes[0], nodes[0].attribute
        if attribute is None:
            yield clauses.values(), nodes
            continue
        groups = _alike(node) if merged else [[child] for child in node.children]
        conditions = [either(n.condition for n in g) if merged else g[0].condition for g in groups]
        if estimates and node.has_gap:  # `node.gap` would work out the whole way here again.
            gap = attribute.other_than(either(conditions))
            yield _with(clauses, attribute, gap).values(), nodes
        for group, condition in zip(reversed(groups), reversed(conditions), strict=True):
            stack.append((group, _with(clauses, attribute, condition)))


def _with(clauses: dict[str, Clause], attribute: Attribute, new: Condition) -> dict[str, Clause]:
    if earlier := clauses.get(attribute.name):
        new = both(earlier.condition, new)
    return {**clauses, attribute.name: Clause(attribute, new)}


def _alike(fork: LearnedNode) -> list[list[LearnedNode]]:
    """Group a fork's leaves by verdict. Intervals must also be neighbours."""
    groups: dict[tuple[int, int], list[LearnedNode]] = {}
    run, previous = 0, None
    for child in fork.children:
        verdict = -child.index if child.attribute else child.verdict
        if fork.attribute and fork.attribute.is_number and verdict != previous:
            run += 1
        groups.setdefault((run, verdict), []).append(child)
        previous = verdict
    return list(groups.values())
