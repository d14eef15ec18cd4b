"""Packs measured boxes so that nothing overlaps. All sizes are in points, with y downwards.

Each subtree slides up to its elder siblings until some part of it would touch them. A branch's
label stands just before its box and counts as part of it, so no arrow crosses a label.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from expert_shell.plotting.selection import Box

Pair = tuple[float, float]
Sizes = Mapping[Box, tuple[Pair, Pair]]  # each box's width and height, and then its label's

_GAP, _GAP_SIDEWAYS = 9, 4
_STEM = 8  # from a box to where its branches part, and from there to their labels
_ARROW = 13  # from a label to its box


class Placed(NamedTuple):
    """The centres of a box and its label, and the points of the arrow that leads to it."""

    box: Pair
    label: Pair
    arrow: list[Pair]


class Layout(NamedTuple):
    places: dict[Box, Placed]
    size: Pair


class _Area(NamedTuple):
    left: float
    right: float
    top: float
    bottom: float

    def moved(self, x: float) -> "_Area":
        return _Area(self.left + x, self.right + x, self.top, self.bottom)


def sideways(boxes: Sequence[Box], sizes: Sizes) -> Layout:
    flipped = {box: (_flip(size), _flip(label)) for box, (size, label) in sizes.items()}
    turned = downwards(boxes, flipped, _GAP_SIDEWAYS)
    places = {
        box: Placed(_flip(place.box), _flip(place.label), [*map(_flip, place.arrow)])
        for box, place in turned.places.items()
    }
    return Layout(places, _flip(turned.size))


def downwards(boxes: Sequence[Box], sizes: Sizes, gap: float = _GAP) -> Layout:
    """Find each box's y from the top down, and then its x from the bottom up."""
    root, heights = boxes[0], {box: size[1] for box, (size, _) in sizes.items()}
    tops, bends = {root: 0.0}, {root: 0.0}  # A bend is where the arrow to a box turns down.
    for box in boxes:
        label_height = max((sizes[child][1][1] for child in box.children), default=0)
        for child in box.children:
            bends[child] = tops[box] + heights[box] + _STEM
            tops[child] = bends[child] + _STEM + label_height + _ARROW

    areas: dict[Box, list[_Area]] = {}  # what each subtree covers, with its first box at x = 0
    offsets: dict[Box, float] = {}  # from the parent
    for box in reversed(boxes):
        half, bottom = max(width for width, _ in sizes[box]) / 2, tops[box] + heights[box]
        areas[box] = [_Area(-half, half, bends[box], bottom)]
        if box.children:
            xs, covered = _side_by_side([areas.pop(child) for child in box.children], gap)
            offsets.update(zip(box.children, xs, strict=True))
            areas[box] += [_Area(xs[0] - gap, xs[-1] + gap, bottom, bottom + _STEM), *covered]

    lefts, rights, _, bottoms = zip(*areas[root], strict=True)
    places = {root: Placed((-min(lefts), heights[root] / 2), (0, 0), [])}
    for box in boxes:
        start = places[box].box[0]
        for child in box.children:
            x, bend, top = start + offsets[child], bends[child], tops[child]
            arrow = [(start, bend - _STEM), (start, bend), (x, bend), (x, top)]
            label = x, (bend + _STEM + top - _ARROW) / 2
            places[child] = Placed((x, top + heights[child] / 2), label, arrow)
    return Layout(places, (max(rights) - min(lefts), max(bottoms)))


def _side_by_side(subtrees: list[list[_Area]], gap: float) -> tuple[list[float], list[_Area]]:
    """Return each subtree's x, with 0 midway between the outer two, and all that they cover."""
    xs: list[float] = []
    covered: list[_Area] = []
    for subtree in subtrees:
        clearances = (
            old.right + gap - new.left
            for new in subtree
            for old in covered
            if old.top < new.bottom + gap and new.top < old.bottom + gap
        )
        xs.append(max(clearances, default=0))
        covered += [area.moved(xs[-1]) for area in subtree]
    middle = xs[-1] / 2
    return [x - middle for x in xs], [area.moved(-middle) for area in covered]


def _flip(pair: Pair) -> Pair:
    return pair[1], pair[0]
