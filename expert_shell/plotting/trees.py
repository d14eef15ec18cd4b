"""Draws a tree in the book's manner: sawtooth questions, round leaves and labelled arrows."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import Any, NamedTuple, cast

from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch, Rectangle
from matplotlib.path import Path

from expert_shell.plotting.canvas import LINE_HEIGHT, Label, Lettering, Picture, screens
from expert_shell.plotting.layout import Layout, Pair, Placed, downwards, sideways
from expert_shell.plotting.selection import Box, candidates, levels, screenful
from knowledge.model.tree import Node
from knowledge.text import counted, listing
from knowledge.values.conditions import OneOf

_INK, _FAINT = "#1A1A1A", "#8C8C8C"
_MARGIN, _PADDING, _BAR, _SWATCH = 18, 9, 9, 13
_LEAST_MARKED = 0.12  # A smaller share of a bar has no room for a shape.


class _Mark(NamedTuple):
    """How an outcome looks. The shape tells it apart for someone who cannot see the colour."""

    colour: str
    shape: str = ""
    ink: str = "white"


# Okabe and Ito's colours, and then some of Paul Tol's. Both sets are made for colour blindness.
_COLOURS = ["#56B4E9", "#E69F00", "#009E73", "#CC79A7", "#0072B2", "#D55E00", "#F0E442"]
_COLOURS += ["#882255", "#999933", "#332288", "#44AA99"]
_SHAPES = "o^sPvd*X<>"
_MARKS = [
    _Mark(_COLOURS[number % len(_COLOURS)], shape, ink)
    for number, (ink, shape) in enumerate(product(("white", "black"), _SHAPES))
]
_OTHERS = _Mark("#BBBBBB")


class _Words(NamedTuple):
    """What a box and the arrow to it say."""

    name: str
    detail: str
    branch: str


class _Canvas:
    """A figure with a margin round two corners. Positions are in points, with y downwards."""

    def __init__(self, top_left: Pair, bottom_right: Pair, axes: Axes | None) -> None:
        left, top = (each - _MARGIN for each in top_left)
        right, bottom = (each + _MARGIN for each in bottom_right)
        inches = (right - left) / 72, (bottom - top) / 72
        self.axes = axes or Figure(figsize=inches).add_axes((0, 0, 1, 1))
        self.figure = cast(Figure, self.axes.get_figure(root=True))
        self.axes.set(xlim=(left, right), ylim=(bottom, top))
        self.scale = 1.0  # of letters and arrows, which matplotlib does not fit to the axes
        if axes:
            axes.set_aspect("equal")
            axes.apply_aspect()
            self.scale = axes.bbox.width / self.figure.dpi / inches[0]
        self.axes.set_axis_off()

    def write(self, label: Label, x: float, top: float, side: str = "center", **style: Any) -> None:
        weight = "bold" if label.is_bold else "normal"
        style = {"weight": weight, "ha": side, "color": _INK, **style}
        for number, line in enumerate(label.lines):
            y = top + label.size * (1 + number * LINE_HEIGHT)
            self.axes.text(x, y, line, size=label.size * self.scale, **style)

    def patch(self, corner: Pair, width: float, height: float, mark: _Mark) -> None:
        style: dict[str, Any] = {"edgecolor": "white", "linewidth": self.scale / 2, "zorder": 3}
        self.axes.add_artist(Rectangle(corner, width, height, facecolor=mark.colour, **style))
        if mark.shape and width >= 0.8 * height:
            style = {"ms": 0.6 * height * self.scale, "mew": 0.6 * self.scale, "zorder": 4}
            x, y = corner[0] + width / 2, corner[1] + height / 2
            edge = "black" if mark.ink == "white" else "white"
            self.axes.plot(x, y, marker=mark.shape, mfc=mark.ink, mec=edge, **style)


def tree_picture(
    start: Node,
    depth: int | None = None,
    taken: Sequence[Node] = (),
    *,
    is_worded: bool = False,
    axes: Axes | None = None,
) -> Picture:
    """Draw from `start` down. `taken` holds the nodes on a consultation's path.

    `is_worded` shows questions and labels, as a person is asked, in place of the table's words.
    """
    path = set(taken) if len(taken) > 1 else set()
    boxes = candidates(start, path) if depth is None else levels(start, depth, path)
    drawing = _Drawing(boxes, path, is_worded)
    if depth is None:
        drawing.arrange(screenful(boxes, path, drawing.arrange))
    else:
        drawing.arrange(boxes)
    return drawing.picture(axes)


class _Drawing:
    def __init__(self, boxes: list[Box], taken: set[Node], is_worded: bool) -> None:
        """`boxes` are all that may be drawn. `arrange` is given those that will be."""
        self.boxes, self.taken, self.start = boxes, taken, boxes[0].nodes[0]
        self.tree = tree = self.start.tree
        self.name = tree.label if is_worded else str
        self.words = {box: _words(box, box is boxes[0], is_worded) for box in boxes}
        self.outcomes = {box: box.nodes[0].label for box in boxes if box.is_leaf}
        self.shares = {box: _shares(box) for box in boxes}
        texts = [text for each in self.words.values() for text in each]
        texts += [tree.title, *self._captions(), *map(self.name, self.start.counts)]
        self.lettering = Lettering(texts)
        self.label = cache(self.lettering.label)

    def arrange(self, boxes: list[Box]) -> float:
        """Lay the boxes out, downwards if they fit so. Return the screens needed, at least 1."""
        self.boxes = boxes
        self.marks = self._marks()
        sizes = {box: (self._size(box), self._label_size(box)) for box in boxes}
        self.layout = downwards(boxes, sizes)
        if self._screens(self.layout) > 1:
            self.layout = min(self.layout, sideways(boxes, sizes), key=self._screens)
        return self._screens(self.layout)

    def picture(self, axes: Axes | None) -> Picture:
        room, height = self._frame(self.layout)
        # The tree has its own top left at (0, 0), so the headings have a negative y.
        left, y = (self.layout.size[0] - room) / 2, self.layout.size[1] - height
        with self.lettering.style():
            canvas = _Canvas((left, y), (left + room, y + height), axes)
            for label in self._headings(room):
                canvas.write(label, left, y, "left")
                y += label.height
            for (x, down), label, mark in self._legend(room)[0]:
                canvas.patch((left + x, y + down), _SWATCH, _SWATCH, mark)
                canvas.write(label, left + x + _SWATCH + 5, y + down, "left", gid="legend")
            for box, place in self.layout.places.items():
                self._draw_box(canvas, box, place.box)
                if place.arrow:
                    self._draw_arrow(canvas, box, place)
        return Picture(canvas.figure, self.lettering, self.tree.title, self._hidden())

    def _frame(self, layout: Layout) -> Pair:
        """Return the width and height of the tree with its headings and legend."""
        room = max(layout.size[0], 340)
        above = sum(label.height for label in self._headings(room)) + self._legend(room)[1]
        return room, above + _MARGIN + layout.size[1]

    def _screens(self, layout: Layout) -> float:
        return max(screens(*((side + 2 * _MARGIN) / 72 for side in self._frame(layout))), 1)

    def _headings(self, room: float) -> list[Label]:
        captions = [self.label(caption, 10, room) for caption in self._captions()]
        return [self.label(self.tree.title, 15, room, is_bold=True), *captions]

    def _marks(self) -> dict[str, _Mark]:
        """Give the outcomes in view their marks, in the tree's order so that pictures agree."""
        if self.tree.is_collecting:  # Its conclusions are too many to tell apart by colour.
            return {}
        drawn = [self.outcomes[box] for box in self.boxes if box.is_leaf]
        drawn += [name for box in self.boxes for name in _marked(self.shares[box])]
        chosen = [name for name in dict.fromkeys(drawn) if name in self.tree.rank][: len(_MARKS)]
        names = sorted(chosen, key=self.tree.rank.__getitem__)
        if len(self.tree.outcomes) <= len(_MARKS):
            return {name: _MARKS[self.tree.rank[name]] for name in names}
        return dict(zip(names, _MARKS, strict=False))

    def _labels(self, box: Box) -> tuple[Label, Label, Label]:
        name, detail, branch = self.words[box]
        if box.hides_more:
            detail = f"{counted(box.hidden_rules, 'rule') if box.hidden_rules else 'more'} hidden"
        return self.label(name, 11, 140), self.label(detail, 9, 140), self.label(branch, 10, 110)

    def _hidden(self) -> str:
        if not any(box.hides_more for box in self.boxes):
            return ""
        hidden = "Further questions"
        if self.start.leaves:
            rules = sum(box.hidden_rules for box in self.boxes)
            hidden = f"{rules:,} of {counted(self.start.leaves, 'rule')}"
        remedy = "plot --from ATTRIBUTE=VALUE starts further down, and --depth N shows N levels."
        return f"{hidden} are hidden in the dashed boxes. {remedy}"

    def _captions(self) -> list[str]:
        clauses = self.tree.clauses(self.start.conditions())
        captions = [
            f"Where {listing(clauses, most=6)}." if clauses else "",
            self._hidden(),
            "The black path is the one that the answers took." if self.taken else "",
        ]
        return [caption for caption in captions if caption]

    def _legend(self, room: float) -> tuple[list[tuple[Pair, Label, _Mark]], float]:
        marks = [(self.name(name), mark) for name, mark in self.marks.items()]
        if any(_OTHERS in self._bar(box) for box in self.boxes):
            marks.append(("other outcomes", _OTHERS))
        entries, x, y, row = [], 0.0, 6.0, 0.0
        for name, mark in marks:
            label = self.label(name, 10, 300)
            if x and x + _SWATCH + 5 + label.width > room:
                x, y, row = 0, y + row + 3, 0
            entries.append(((x, y), label, mark))
            x, row = x + _SWATCH + 5 + label.width + 14, max(row, label.height)
        return entries, y + row

    def _mark(self, box: Box) -> _Mark | None:
        return self.marks.get(self.outcomes[box]) if box.is_leaf else None

    def _bar(self, box: Box) -> dict[_Mark, float]:
        """Return the parts of a bar that are wide enough to see. The grey one is last."""
        shares = self.shares[box]
        parts = {mark: shares.get(name, 0) for name, mark in self.marks.items()}
        parts[_OTHERS] = sum(shares.values()) - sum(parts.values())
        return {mark: share for mark, share in parts.items() if share > 0.001}

    def _filled(self, box: Box) -> float:
        """Return the height of what is in a box."""
        name, detail, _ = self._labels(box)
        return name.height + detail.height + (_BAR + 3 if self.shares[box] else 0)

    def _size(self, box: Box) -> Pair:
        name, detail, _ = self._labels(box)
        swatch, least = _SWATCH + 5 if self._mark(box) else 0, 60 if self.shares[box] else 24
        width = max(name.width, detail.width, least) + swatch + 2 * _PADDING
        return width, self._filled(box) + (5 if box.is_leaf and not self.shares[box] else 12)

    def _label_size(self, box: Box) -> Pair:
        branch = self._labels(box)[2]
        return branch.width + 6, branch.height

    def _draw_box(self, canvas: _Canvas, box: Box, centre: Pair) -> None:
        node, (width, height) = box.nodes[0], self._size(box)
        left, top = centre[0] - width / 2, centre[1] - height / 2
        is_taken, mark = node in self.taken and len(box.nodes) == 1, self._mark(box)
        style: dict[str, Any] = {"boxstyle": "sawtooth,pad=0,tooth_size=4", "facecolor": "#F2F2F2"}
        if box.hides_more:
            style = {"boxstyle": "square,pad=0", "facecolor": "white", "linestyle": "--"}
        elif node.attribute is None:
            tint = [0.75 + part / 4 for part in to_rgb((mark or _OTHERS).colour)]
            style = {"boxstyle": "round,pad=0,rounding_size=10", "facecolor": tint}
        edge = {"edgecolor": _INK, "linewidth": 1.8} if is_taken else {"edgecolor": _FAINT}
        canvas.axes.add_artist(
            FancyBboxPatch((left, top), width, height, zorder=2, gid="box", **style, **edge)
        )
        name, detail, _ = self._labels(box)
        x, y, middle = left + _PADDING, top + (height - self._filled(box)) / 2 - 0.5, centre[0]
        if mark:
            down = (name.height + detail.height - _SWATCH) / 2
            canvas.patch((x, y + down), _SWATCH, _SWATCH, mark)
            middle += (_SWATCH + 5) / 2
        canvas.write(name, middle, y, zorder=4)
        canvas.write(detail, middle, y + name.height, zorder=4, color="#4D4D4D")
        y, length = y + name.height + detail.height + 1, width - 2 * _PADDING
        for mark, share in self._bar(box).items():
            canvas.patch((x, y), share * length, _BAR, mark)
            x += share * length

    def _draw_arrow(self, canvas: _Canvas, box: Box, place: Placed) -> None:
        is_taken = box.nodes[0] in self.taken and len(box.nodes) == 1
        width = 1.0
        if self.tree.has_evidence:
            width = 0.8 + 2.5 * sum(node.weight for node in box.nodes) / self.start.weight
        arrow = FancyArrowPatch(
            path=Path(place.arrow),
            arrowstyle="-|>,head_length=6,head_width=3",
            color=_INK if is_taken else _FAINT if not self.taken else "#BFBFBF",
            linewidth=(max(width, 1.8) if is_taken else width) * canvas.scale,
            mutation_scale=canvas.scale,
            zorder=1.5 if is_taken else 1,
        )
        canvas.axes.add_artist(arrow)
        (width, height), (x, y) = self._label_size(box), place.label
        canvas.patch((x - width / 2, y - height / 2), width, height, _Mark("white"))
        canvas.write(self._labels(box)[2], x, y - height / 2, zorder=4, gid="branch")


def _shares(box: Box) -> dict[str, float]:
    """Return each outcome's share of a box's bar. A leaf with one main outcome needs no bar."""
    counts: Counter[str] = Counter()
    for node in box.nodes if box.nodes[0].tree.has_evidence else ():
        counts.update(node.counts)
    total = counts.total()
    shares = {name: cases / total for name, cases in counts.items()}
    return {} if box.is_leaf and len(_marked(shares)) == 1 else shares


def _marked(shares: dict[str, float]) -> list[str]:
    return [name for name, share in shares.items() if share >= _LEAST_MARKED]


def _words(box: Box, is_first: bool, is_worded: bool) -> _Words:
    node, tree = box.nodes[0], box.nodes[0].tree
    if len(box.nodes) > 1:
        return _Words(f"{len(box.nodes):,} more branches", "", "others")
    branch = ""
    if is_worded and not is_first and node.parent and node.parent.attribute:
        branch = node.parent.attribute.describe(node.condition)
    elif not is_first:
        condition = node.condition
        branch = (
            listing(condition.values, "or", 6) if isinstance(condition, OneOf) else str(condition)
        )
    if node.attribute is None:
        return _Words(tree.label(node.label) if is_worded else node.label, node.support, branch)
    cases = counted(node.weight, "case") if tree.has_evidence else ""
    name = node.attribute.prompt if is_worded else node.attribute.name
    return _Words(name, cases, branch)
