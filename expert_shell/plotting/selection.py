"""Chooses the part of a tree that one picture can show."""

from collections.abc import Collection
from dataclasses import dataclass, field

from knowledge.model.tree import Node

MOST_ENDS = 60  # boxes with nothing drawn below them
MOST_ENDS_WITH_DEPTH = 300
MOST_LEVELS = 12
WIDEST_FORK = 24


@dataclass(eq=False)
class Box:
    """A box in the picture: one node, or the siblings that a wide fork has no room for."""

    nodes: tuple[Node, ...]
    children: list["Box"] = field(default_factory=list)

    @property
    def hides_more(self) -> bool:
        is_leaf = len(self.nodes) == 1 and self.nodes[0].attribute is None
        return not (is_leaf or self.children)

    @property
    def hidden_rules(self) -> int:
        """The leaves that it hides. Written rules have no such count, and give 0."""
        return sum(node.leaves or 0 for node in self.nodes) if self.hides_more else 0


def select(start: Node, depth: int | None, path: Collection[Node]) -> list[Box]:
    """Return the boxes, parents first. Whole levels are added while they fit.

    With no `depth`, the forks on `path`, which the answers lead through, are then opened too.
    """
    boxes = [Box((start,))]
    level, ends = boxes[:], 1
    most = MOST_ENDS if depth is None else MOST_ENDS_WITH_DEPTH
    for _ in range(MOST_LEVELS if depth is None else min(depth, 5 * MOST_LEVELS)):
        forks = [box for box in level if _is_fork(box)]
        ends += sum(min(len(box.nodes[0].children), WIDEST_FORK) - 1 for box in forks)
        if not forks or ends > most:
            break
        level = [child for box in forks for child in _open(box, path)]
        boxes += level
    if depth is None:
        for box in boxes:
            is_on_path = _is_fork(box) and not box.children and box.nodes[0] in path
            if is_on_path and len(boxes) < 3 * MOST_ENDS:
                boxes += _open(box, path)
    return boxes


def _is_fork(box: Box) -> bool:
    return len(box.nodes) == 1 and box.nodes[0].attribute is not None


def _open(box: Box, path: Collection[Node]) -> list[Box]:
    children = box.nodes[0].children
    kept = set(children)
    if len(children) > WIDEST_FORK:
        by_interest = sorted(children, key=lambda child: (child not in path, -child.weight))
        kept = set(by_interest[: WIDEST_FORK - 1])
    box.children = [Box((child,)) for child in children if child in kept]
    if others := tuple(child for child in children if child not in kept):
        box.children.append(Box(others))
    return box.children
