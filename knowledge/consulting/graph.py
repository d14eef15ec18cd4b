"""Any tree as a graph of nodes, for definite answers. Exports and pictures are made from it.

A fork is a node that asks a question. Different answers often lead to the same node, and it then
has the same `index`. That is what keeps a checklist of 30 rules from having a billion leaves.
A key's confirming questions are left out, since they differ for every way to a row.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from typing import TypeVar, final

from knowledge.answering.answers import Answers, may_meet
from knowledge.consultation import Consultation
from knowledge.consulting import consultation_of
from knowledge.consulting.result import Result, as_taught, result_of
from knowledge.errors import InputError
from knowledge.learned.tree import LearnedTree
from knowledge.model.tree import KEY, RECORDS, Node, Tree
from knowledge.progress import Progress, unwatched
from knowledge.text import listing
from knowledge.values.conditions import Condition

MOST_FORKS = 10_000
_MOST_ON_A_PATH = 2000  # Unknown answers follow every branch, and rules may have no end of them.

AnyNode = TypeVar("AnyNode", bound=Node)


def unfold(tree: Tree) -> UnfoldedNode:
    """Return the root of a graph that asks as a consultation does, each question once."""
    return UnfoldedNode(consultation_of(tree, {}), None, None, {})


def root_of(tree: Tree) -> Node:
    """As `unfold`, but a learned tree keeps its own nodes, which may test an attribute again."""
    return tree.root if isinstance(tree, LearnedTree) and not tree.lessons else unfold(tree)


def forks_of(
    root: AnyNode, progress: Progress = unwatched, most: float | None = None
) -> Iterator[AnyNode]:
    """Yield each different fork once, the nearest first. Refuse as soon as there are too many.

    A learned tree's own forks are never too many, because they take no unfolding.
    """
    most = most or max(MOST_FORKS, root.tree.rule_count)
    forks, seen, leaves = [root] if root.attribute else [], {root.index}, 0
    for fork in forks:
        yield fork
        for child in fork.children:
            if child.attribute is None:
                leaves += 1
            elif child.index not in seen:
                seen.add(child.index)
                forks.append(child)
        if root.leaves is None and len(forks) > most:
            raise InputError(f"This tree has too many steps: over {most:,}. Export .py or .sql.")
        progress(leaves / root.leaves if root.leaves else len(forks) / most)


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
        self.tree, self.parent = consultation.tree, parent
        self.attribute = None if consultation.is_confirming else consultation.question
        self.depth = parent.depth + 1 if parent else 0
        self.index = indexes.setdefault(consultation.state, len(indexes))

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
        return self.consultation.conclusion if self.consultation.leading(1) else None

    @property
    def label(self) -> str:
        if self.consultation.lesson or self.tree.kind == RECORDS:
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
    def support(self) -> str:
        brief = "an estimate" if self.consultation.is_estimate else self.result.evidence.brief
        parts = [brief, "undecided" if self.counts and self.undecided else ""]
        return ", ".join(filter(None, parts))

    @property
    def result(self) -> Result:
        """A correction's node stands for all that it overrules, so it says nothing of that."""
        result, lesson = result_of(self.consultation), self.consultation.lesson
        if lesson is None or not result.decided:
            return result
        details = self.tree.details_of(lesson.outcome)
        return result._replace(details=details, evidence=as_taught(lesson.conditions), reasons=())
