"""Searches a learned tree for what would settle a consultation, or change its outcome."""

import heapq
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from knowledge.answering.answers import Answers
from knowledge.learned.routing import Place, reached
from knowledge.learned.tree import LearnedNode, LearnedTree


class _Way(NamedTuple):
    """A way down the tree. Ways sort by their changes, and then by the further answers needed."""

    changes: int
    additions: int
    is_estimate: bool
    node_index: int
    changed: int  # a bit for each attribute, so that a repeated test counts once
    added: int
    node: LearnedNode


def best_to_settle(endings: list[Place], answers: Answers) -> str | None:
    """Return the unknown attribute whose branches disagree most, if any do."""
    spread: defaultdict[int, dict[Hashable, float]] = defaultdict(dict)
    for place in endings:
        mine = spread[place.node.index]
        mine[place.prediction] = mine.get(place.prediction, 0.0) + (place.weight or 1e-6)
    apart = {index: _purity(weights) for index, weights in spread.items()}
    gains: defaultdict[str, float] = defaultdict(float)
    for node in reversed(reached(endings)):
        mine = spread.pop(node.index)
        together = _purity(mine)
        if node.attribute:  # A fork tells as much as it is likely to be reached.
            gains[node.attribute.name] += (apart[node.index] - together) * sum(mine.values())
        if node.parent:
            apart[node.parent.index] = apart.get(node.parent.index, 0.0) + together
            above = spread[node.parent.index]
            for prediction, weight in mine.items():
                above[prediction] = above.get(prediction, 0.0) + weight
    # An attribute that was never asked is named only if no doubtful answer matters.
    names = [name for name, gain in gains.items() if gain > 1e-14]
    given = [name for name in names if name in answers]
    return max(given or names, key=gains.__getitem__, default=None)


def ways_down(tree: LearnedTree, answers: Answers, wanted: set[str]) -> Iterator[LearnedNode]:
    """Yield the nodes that conclude the wanted outcomes, by how many answers they would change.

    The caller takes an outcome out of `wanted` once it has a way there.
    """
    queue = [_Way(0, 0, False, 0, 0, 0, tree.root)]
    while queue and wanted:
        _, _, is_estimate, _, changed, added, node = heapq.heappop(queue)
        if is_estimate or node.attribute is None:
            if node.conclusion in wanted:
                yield node
            continue
        bit, answer = 1 << tree.position[node.attribute.name], answers.get(node.attribute.name)
        taken = node.branch(answer) or node if isinstance(answer, (str, float)) else None
        for way in (*node.children, node) if node.lacks_branch else node.children:
            if (way is node or way.attribute is None) and way.conclusion not in wanted:
                continue
            changes = changed | bit if taken and way is not taken else changed
            additions = added if taken else added | bit
            order = (changes.bit_count(), additions.bit_count(), way is node, way.index)
            heapq.heappush(queue, _Way(*order, changes, additions, way))


def _purity(weights: dict[Hashable, float]) -> float:
    """Gini's measure: joining groups lowers the sum of this only if they disagree."""
    return sum([weight * weight for weight in weights.values()]) / sum(weights.values())
