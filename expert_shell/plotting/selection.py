"""Chooses the part of a tree that one picture can show."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from knowledge.model.tree import Node

_MOST_BOXES = 150  # more than a screen holds
_MOST_ENDS, _MOST_LEVELS = 300, 60  # when a depth is given
_WIDEST_FORK, _WIDEST_ON_A_SCREEN = 24, 16


@dataclass(eq=False)
class Box:
    """A box in the picture: one node, or the siblings that a wide fork has no room for."""

    nodes: tuple[Node, ...]
    children: list["Box"] = field(default_factory=list)

    @property
    def is_leaf(self) -> bool:
        return len(self.nodes) == 1 and self.nodes[0].attribute is None

    @property
    def hides_more(self) -> bool:
        return not (self.is_leaf or self.children)

    @property
    def hidden_rules(self) -> int:
        """The leaves that it hides. Written rules have no such count, and give 0."""
        return sum(node.leaves or 0 for node in self.nodes) if self.hides_more else 0


def levels(start: Node, depth: int, path: Collection[Node]) -> list[Box]:
    """Return the boxes of whole levels, parents first."""
    boxes = [Box((start,))]
    level, ends = boxes[:], 1
    for _ in range(min(depth, _MOST_LEVELS)):
        forks = [box for box in level if _is_fork(box)]
        ends += sum(min(len(box.nodes[0].children), _WIDEST_FORK) - 1 for box in forks)
        if ends > _MOST_ENDS:
            break
        level = [child for box in forks for child in _open(box, path, _WIDEST_FORK)]
        boxes += level
    return boxes


def candidates(start: Node, path: Collection[Node]) -> list[Box]:
    """Return more boxes than a screen holds, parents first."""
    boxes = [Box((start,))]
    while len(boxes) < _MOST_BOXES and (shut := [b for b in boxes if _is_fork(b) and b.hides_more]):
        boxes += _open(min(shut, key=lambda box: _turn(box, path)), path, _WIDEST_ON_A_SCREEN)
    return boxes


def screenful(
    boxes: list[Box], path: Collection[Node], screens: Callable[[list[Box]], float]
) -> list[Box]:
    """Shut the forks that there is no room for. The first fork and those on `path` stay open.

    `screens` gives the size of a picture of some boxes, which is 1 if it fits a screen.
    """
    if screens(boxes) <= 1:  # A whole tree may fit where a part, with its caption, would not.
        return boxes
    forks = {box: box.children for box in boxes if box.children}
    for box in forks:
        box.children = []
    shown, size = boxes[:1], 1.0
    for box in sorted(forks, key=lambda box: _turn(box, path)):
        if box in shown:
            box.children = forks[box]
            needed = screens(shown + box.children)
            if needed <= size or box is boxes[0] or box.nodes[0] in path:
                shown, size = shown + box.children, needed
            else:
                box.children = []
    return shown


def _turn(box: Box, path: Collection[Node]) -> tuple[bool, int, float]:
    """The answers' path is opened first, then the nearest forks, then those with most cases."""
    node = box.nodes[0]
    return node not in path, node.depth, -node.weight if node.tree.has_evidence else 0


def _is_fork(box: Box) -> bool:
    return len(box.nodes) == 1 and box.nodes[0].attribute is not None


def _open(box: Box, path: Collection[Node], widest: int) -> list[Box]:
    children = box.nodes[0].children
    kept = set(children)
    if len(children) > widest:
        by_interest = sorted(children, key=lambda child: (child not in path, -child.weight))
        kept = set(by_interest[: widest - 1])
    box.children = [Box((child,)) for child in children if child in kept]
    if others := tuple(child for child in children if child not in kept):
        box.children.append(Box(others))
    return box.children
