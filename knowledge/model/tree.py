"""What every tree has, whether it was learned from cases or written by an expert."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from types import MappingProxyType
from typing import Any, NamedTuple, Self

from knowledge.model.attributes import Attribute, Heading, Outcome, outcome_vocabulary
from knowledge.model.rules import Clause, Rule
from knowledge.text import Vocabulary
from knowledge.values.conditions import Condition, both
from knowledge.values.numerals import read_number, write_number

RECORDS, RULES, KEY = "records", "rules", "key"  # the kinds of table
JOINT = "; "  # between the outcomes of all that apply
_RULES_SHOWN = 30


def describe_kind(kind: str) -> str:
    return "a key" if kind == KEY else kind


class Row(NamedTuple):
    """A rule, a description in a key, or a taught correction. What it does not name is free."""

    number: int  # in its file
    conditions: Mapping[str, Condition]
    outcome: str
    details: Mapping[str, str] = MappingProxyType({})  # from the further outcome columns


Details = Mapping[str, tuple[str, ...]]  # what each further outcome column may say


def merge_details(rows: Sequence[Mapping[str, str]]) -> Details:
    """Return the different texts that some rows have for each detail. An empty cell gives ""."""
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: tuple(dict.fromkeys(row.get(name, "") for row in rows)) for name in names}


def agreed_details(details: Details) -> dict[str, str]:
    return {name: texts[0] for name, texts in details.items() if len(texts) == 1}


class Language(NamedTuple):
    """What a profile says of the language that people answer in."""

    tag: str = ""  # such as "de" or "pt-BR"
    words: Mapping[str, tuple[str, ...]] = MappingProxyType({})  # for "yes", "no" and "unknown"
    page: Mapping[str, str] = MappingProxyType({})  # in place of `PAGE_WORDS`


class Size(NamedTuple):
    """How large a tree is. An attribute that a path tests twice is one question."""

    leaves: int
    depth: int
    most_questions: int
    mean_questions: float


@dataclass(frozen=True, kw_only=True, repr=False)
class Tree(ABC):
    """`cases` is None where there are none: for rules, and for an imported tree."""

    attributes: tuple[Attribute, ...]
    outcomes: tuple[Outcome, ...]
    target: str
    kind: str
    method: str
    cases: float | None
    title: str = ""
    intro: str = ""
    notice: str = ""
    headings: Mapping[str, Heading] = field(default_factory=dict)  # by outcome column
    language: Language = field(default_factory=Language)
    details: tuple[str, ...] = ()  # the names of the further outcome columns
    lessons: tuple[Row, ...] = ()  # taught corrections, the latest first; they overrule the rest
    reading: Mapping[str, Any] = field(default_factory=dict)  # options for reading further cases

    def __repr__(self) -> str:
        return f"<Tree {self.title or self.target!r}: {self.kind}>"

    def _repr_html_(self) -> str:
        """A notebook shows its first rules."""
        from html import escape

        rules = [*map(str, islice(list_rules(self), _RULES_SHOWN + 1))]
        if len(rules) > _RULES_SHOWN:
            rules[-1] = "... list_rules gives the rest."
        text = escape("\n".join([repr(self), *rules]))
        return f'<pre style="white-space: pre-wrap">{text}</pre>'

    @property
    @abstractmethod
    def size(self) -> Size: ...

    @abstractmethod
    def own_rules(self, first: int, *, merged: bool, estimates: bool) -> Iterator[Rule]:
        """Yield its rules, lessons apart, numbered from `first`. See `list_rules`."""

    @abstractmethod
    def _own_questions(self) -> Iterator[str]:
        """Yield the attributes that it may ask about, lessons apart."""

    @abstractmethod
    def _own_conclusions(self) -> Iterator[str]:
        """Yield the outcomes that it may conclude, lessons apart."""

    @property
    def rule_count(self) -> int:
        """Its leaves or its written rows, lessons apart."""
        return self.size.leaves

    @property
    def has_evidence(self) -> bool:
        """Whether its nodes have counts that mean something to a reader."""
        return False

    @property
    def tables(self) -> tuple[Tree, ...]:
        """The tree of each table that it is made of."""
        return (self,)

    @property
    def is_collecting(self) -> bool:
        """Whether a conclusion may be a total, or a list of outcomes."""
        return False

    @cached_property
    def untaught(self) -> Self:
        return replace(self, lessons=()) if self.lessons else self

    @cached_property
    def asked(self) -> tuple[Attribute, ...]:
        """The attributes that some consultation asks."""
        taught = (name for lesson in self.lessons for name in lesson.conditions)
        return tuple(map(self.attribute, dict.fromkeys([*self._own_questions(), *taught])))

    @cached_property
    def concluded(self) -> tuple[str, ...]:
        """The outcomes that some consultation concludes."""
        names = {*self._own_conclusions(), *(lesson.outcome for lesson in self.lessons)}
        return tuple(sorted(names, key=self.rank.__getitem__))

    @property
    def attributes_to_publish(self) -> tuple[Attribute, ...]:
        """The attributes as a saved tree or a page may hold them."""
        return self.attributes

    def attribute(self, name: str) -> Attribute:
        """Find an attribute by any spelling of its name."""
        return self.attributes[self.position[self.attribute_names.find(name, "attribute")]]

    def written_tests(self, name: str) -> list[Condition]:
        """Return what an expert's rows require of an attribute."""
        return []

    def clauses(self, conditions: Mapping[str, Condition]) -> tuple[Clause, ...]:
        return tuple(Clause(self.attribute(name), each) for name, each in conditions.items())

    def outcome(self, name: str) -> Outcome:
        """Find an outcome by any spelling of its name."""
        return self.outcomes[self.rank[self.outcome_names.find(name, "outcome")]]

    def conclusion_named(self, text: str) -> str | None:
        """Spell an outcome as the tree does. If it collects, a total or a list will do too."""
        known = self.outcome_names.get(text)
        if known or not self.is_collecting:
            return known
        if (total := read_number(text)) is not None:
            return write_number(total)
        names = [self.outcome_names.get(each) for each in text.split(JOINT.strip())]
        return None if None in names else JOINT.join(filter(None, names))

    def outcomes_in(self, conclusion: str) -> list[Outcome]:
        """Return the one outcome, or each in a list of all that apply. A total has no wording."""
        names = [conclusion] if conclusion in self.rank else conclusion.split(JOINT)
        return [self.outcomes[self.rank[n]] if n in self.rank else Outcome(n) for n in names]

    def label(self, conclusion: str | None) -> str:
        """Return a conclusion as people see it."""
        return JOINT.join(each.label or each.name for each in self.outcomes_in(conclusion or ""))

    def heading(self, column: str) -> str:
        """Return the name of an outcome column as people see it."""
        return self.headings.get(column, Heading()).label or column

    def label_details(self, details: Details) -> Details:
        """Return details as people see them. Under the policy `all`, a text may join several."""

        def label(column: str, text: str) -> str:
            labels = self.headings.get(column, Heading()).labels
            return labels.get(text) or JOINT.join(labels.get(t, t) for t in text.split(JOINT))

        return {
            self.heading(column): tuple(dict.fromkeys(label(column, text) for text in texts))
            for column, texts in details.items()
        }

    def details_of(self, outcome: str) -> Details:
        """Return the details that an outcome has anywhere in the table."""
        return merge_details([self.outcome(outcome).details])

    @cached_property
    def attribute_names(self) -> Vocabulary:
        return Vocabulary(attribute.name for attribute in self.attributes)

    @cached_property
    def outcome_names(self) -> Vocabulary:
        return outcome_vocabulary(self.outcomes)

    @cached_property
    def lists(self) -> dict[str, list[Attribute]]:
        """The ticks of each column of lists, by the column's name."""
        lists: dict[str, list[Attribute]] = {}
        for attribute in self.attributes:
            if attribute.ticked_in:
                lists.setdefault(attribute.column, []).append(attribute)
        return lists

    @cached_property
    def with_seams(self) -> list[Attribute]:
        return [attribute for attribute in self.attributes if attribute.seams]

    @cached_property
    def position(self) -> dict[str, int]:
        """Each attribute's index, by name."""
        return {attribute.name: index for index, attribute in enumerate(self.attributes)}

    @cached_property
    def rank(self) -> dict[str, int]:
        """Each outcome's index, by name. The lower index leads where two are level."""
        return {outcome.name: index for index, outcome in enumerate(self.outcomes)}


def list_rules(tree: Tree, *, merged: bool = False, estimates: bool = False) -> Iterator[Rule]:
    """Yield the taught corrections, and then a rule for each written row or for each leaf.

    `merged` joins sibling leaves that have the same conclusion. `estimates` adds a rule for the
    values that have no branch at a fork, so that the rules cover every possible answer.
    """
    for number, (_, conditions, outcome, _) in enumerate(tree.lessons, 1):
        yield Rule(number, tree.clauses(conditions), outcome, support="taught", is_ordered=True)
    yield from tree.untaught.own_rules(len(tree.lessons) + 1, merged=merged, estimates=estimates)


class Node(ABC):
    """A fork if it has an `attribute` to ask, and otherwise a leaf. Nodes are made on demand."""

    __slots__ = ("attribute", "depth", "index", "parent", "tree")

    tree: Tree
    index: int  # Two nodes have the same index only if all below them is the same.
    parent: Self | None
    depth: int
    attribute: Attribute | None

    @property
    @abstractmethod
    def children(self) -> Sequence[Self]: ...

    @property
    @abstractmethod
    def condition(self) -> Condition:
        """What leads here, of the parent's attribute. The root has none."""

    @property
    @abstractmethod
    def conclusion(self) -> str | None:
        """The leading outcome, or None where nothing fits."""

    @property
    @abstractmethod
    def undecided(self) -> bool: ...

    @property
    @abstractmethod
    def counts(self) -> Mapping[str, float]:
        """The weight of each outcome that can come of it."""

    @property
    @abstractmethod
    def support(self) -> str:
        """What backs a leaf, such as "3 of 4 cases" or "row 7"."""

    @property
    def label(self) -> str:
        """What a leaf says."""
        return self.conclusion or ""

    @property
    def leaves(self) -> int | None:
        """The number of leaves from here down, if that is known without unfolding them."""
        return None

    @property
    def weight(self) -> float:
        return sum(self.counts.values())

    def walk(self, depth: int | None = None) -> Iterator[Self]:
        """Yield each node before its children, down to `depth` levels below this one."""
        stack = [self]
        deepest = math.inf if depth is None else self.depth + depth
        while stack:
            node = stack.pop()
            yield node
            if node.attribute and node.depth < deepest:
                stack.extend(reversed(node.children))

    def path(self) -> list[Self]:
        """Return the nodes from the root to this one."""
        path = [self]
        while parent := path[-1].parent:
            path.append(parent)
        return path[::-1]

    def conditions(self) -> dict[str, Condition]:
        """Return what holds here, by attribute name, with repeated tests as one condition."""
        conditions: dict[str, Condition] = {}
        for node in self.path():
            if node.parent and node.parent.attribute:
                name = node.parent.attribute.name
                conditions[name] = both(conditions.get(name), node.condition)
        return conditions
