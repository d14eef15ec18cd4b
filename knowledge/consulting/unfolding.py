"""Any tree as nodes, to draw or print. Rows and lessons are unfolded by consulting them."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import final

from knowledge.answering.answers import Answers, may_meet
from knowledge.consultation import Consultation
from knowledge.consulting import consultation_of
from knowledge.learned.tree import LearnedTree
from knowledge.model.tree import KEY, RECORDS, Node, Tree
from knowledge.text import listing
from knowledge.values.conditions import Condition

_MOST_ON_A_PATH = 2000  # Unknown answers follow every branch, and rules may have no end of them.


def root_of(tree: Tree) -> Node:
    if isinstance(tree, LearnedTree) and not tree.lessons:
        return tree.root
    return UnfoldedNode(consultation_of(tree, {}), None, None, {})


def nodes_taken(root: Node, answers: Answers) -> list[Node]:
    """Return the nodes that some answers lead through, parents first."""
    nodes = [root]
    for node in nodes:
        if node.attribute and node.attribute.name in answers and len(nodes) < _MOST_ON_A_PATH:
            answer = answers[node.attribute.name]
            nodes += [child for child in node.children if may_meet(answer, child.condition)]
    return nodes


@final
class UnfoldedNode(Node):
    """A consultation, with a child for each way that its question can go."""

    parent: UnfoldedNode | None

    def __init__(
        self,
        consultation: Consultation,
        parent: UnfoldedNode | None,
        condition: Condition | None,
        indexes: dict[Hashable, int],
    ) -> None:
        self.consultation, self._condition, self._indexes = consultation, condition, indexes
        self.tree, self.attribute, self.parent = consultation.tree, consultation.question, parent
        self.depth = parent.depth + 1 if parent else 0
        self.index = indexes.setdefault(consultation.outlook, len(indexes))

    @cached_property
    def children(self) -> list[UnfoldedNode]:
        branches = self.consultation.branches() if self.attribute else []
        return [UnfoldedNode(each, self, condition, self._indexes) for condition, each in branches]

    @property
    def condition(self) -> Condition:
        assert self._condition is not None
        return self._condition

    @property
    def conclusion(self) -> str | None:
        return self.consultation.conclusion if self.consultation.possible else None

    @property
    def label(self) -> str:
        if self.consultation.is_taught or self.tree.kind == RECORDS:
            return self.conclusion or ""
        nothing = "no row fits" if self.tree.kind == KEY else "no rule covers this"
        return listing(self.consultation.possible, "or", 4) or nothing

    @property
    def undecided(self) -> bool:
        return not self.consultation.decided

    @property
    def counts(self) -> Mapping[str, float]:
        return dict.fromkeys(self.consultation.possible, 1.0)

    @property
    def remark(self) -> str:
        remarks = [self.consultation.remark, "undecided" if self.counts and self.undecided else ""]
        return ", ".join(filter(None, remarks))
