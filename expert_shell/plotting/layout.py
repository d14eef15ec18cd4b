"""Places measured boxes so that nothing overlaps. All sizes are in points, with y downwards.

Each subtree has a lane (a vertical strip) of its own, as wide as its leaves need.
A branch's label sits in the child's lane, just before the child, so labels cannot meet and no
arrow crosses one.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from expert_shell.plotting.selection import Box

Pair = tuple[float, float]

_LANE_GAP = 12
_ARROW = 16  # from a label to its box
_FAN = 22  # from a box to its children's labels, at the least
_WIDEST_DOWNWARDS = 1000


class Placed(NamedTuple):
    """The centres of a box and its label, and the points of the arrow that leads to it."""

    box: Pair
    label: Pair
    arrow: list[Pair]


class Layout(NamedTuple):
    places: dict[Box, Placed]
    size: Pair


def arrange(boxes: Sequence[Box], sizes: Mapping[Box, tuple[Pair, Pair]]) -> Layout:
    """Lay a tree out downwards or, if that is too wide, from left to right.

    `sizes` gives each box's width and height, and then its label's.
    """
    downwards = _downwards(boxes, sizes)
    if downwards.size[0] <= _WIDEST_DOWNWARDS:
        return downwards
    turned = _downwards(boxes, {box: (_flip(a), _flip(b)) for box, (a, b) in sizes.items()})
    places = {
        box: Placed(_flip(place.box), _flip(place.label), [*map(_flip, place.arrow)])
        for box, place in turned.places.items()
    }
    return Layout(places, _flip(turned.size))


def _downwards(boxes: Sequence[Box], sizes: Mapping[Box, tuple[Pair, Pair]]) -> Layout:
    """Find the lanes' widths, their left edges, each box's x, and then each level's y."""
    widths = {box: max(size[0], label[0]) + _LANE_GAP for box, (size, label) in sizes.items()}
    lanes: dict[Box, float] = {}
    for box in reversed(boxes):
        lanes[box] = max(widths[box], sum(lanes[child] for child in box.children))
    lefts = {boxes[0]: 0.0}
    for box in boxes:
        left = lefts[box] + (lanes[box] - sum(lanes[child] for child in box.children)) / 2
        for child in box.children:
            lefts[child], left = left, left + lanes[child]
    centres: dict[Box, float] = {}
    for box in reversed(boxes):
        outer_xs = [centres[child] for child in box.children[:1] + box.children[-1:]]
        least, most = lefts[box] + widths[box] / 2, lefts[box] + lanes[box] - widths[box] / 2
        centres[box] = min(max(sum(outer_xs) / 2, least), most)

    root, heights = boxes[0], {box: size[1] for box, (size, _) in sizes.items()}
    places = {root: Placed((centres[root], heights[root] / 2), (0, 0), [])}
    level, bottom = [root], heights[root]
    while pairs := [(box, child) for box in level for child in box.children]:
        reach = max(abs(centres[box] - centres[child]) for box, child in pairs)
        bend = bottom + _FAN + min(reach / 8, 90)
        label_height = max(sizes[child][1][1] for _, child in pairs)
        top = bend + 4 + label_height + _ARROW
        for box, child in pairs:
            x, (start, middle) = centres[child], places[box].box
            arrow = [(start, middle + heights[box] / 2), (start, bottom), (x, bend), (x, top)]
            places[child] = Placed(
                (x, top + heights[child] / 2), (x, bend + 4 + label_height / 2), arrow
            )
        level = [child for _, child in pairs]
        bottom = top + max(heights[child] for child in level)
    return Layout(places, (lanes[root], bottom))


def _flip(pair: Pair) -> Pair:
    return pair[1], pair[0]
