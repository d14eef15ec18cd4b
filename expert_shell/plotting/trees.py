"""Draws a tree in the book's manner: sawtooth questions, round leaves and labelled arrows."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple, cast

from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch, Rectangle
from matplotlib.path import Path

from expert_shell.plotting.canvas import LINE_HEIGHT, Label, Lettering, Picture
from expert_shell.plotting.layout import Pair, Placed, arrange
from expert_shell.plotting.selection import Box, select
from knowledge.model.tree import Node
from knowledge.text import counted, listing
from knowledge.values.conditions import OneOf

# Okabe and Ito's colours, which stay apart under colour blindness. Hatching extends them.
COLOURS = ("#56B4E9", "#E69F00", "#009E73", "#CC79A7", "#0072B2", "#D55E00", "#F0E442")
_FILLS = [(colour, hatch) for hatch, colour in product(("", "/////", "....."), COLOURS)]
_OTHERS = ("#BBBBBB", "")
_INK, _FAINT = "#1A1A1A", "#8C8C8C"
_MARGIN, _PADDING, _BAR, _SWATCH = 18, 9, 6, 12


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

    def patch(self, corner: Pair, width: float, height: float, fill: tuple[str, str]) -> None:
        colour, hatch = fill
        style: dict[str, Any] = {"hatch": hatch, "edgecolor": "white", "linewidth": 0, "zorder": 3}
        self.axes.add_artist(Rectangle(corner, width, height, facecolor=colour, **style))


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
    return _Drawing(select(start, depth, path), path, is_worded).picture(axes)


class _Drawing:
    def __init__(self, boxes: list[Box], taken: set[Node], is_worded: bool) -> None:
        self.boxes, self.taken, self.start = boxes, taken, boxes[0].nodes[0]
        self.tree = tree = self.start.tree
        words = {box: _words(box, box is boxes[0], is_worded) for box in boxes}
        self.fills = self._fills()
        self.names = [tree.label(name) if is_worded else name for name in self.fills]
        self.hidden = self._hidden()
        self.captions = self._captions()
        texts = [text for each in words.values() for text in each]
        self.lettering = lettering = Lettering([tree.title, *self.captions, *self.names, *texts])
        self.labels = {
            box: (
                lettering.label(name, 11, 150),
                lettering.label(detail, 9, 150),
                lettering.label(branch, 10, 140),
            )
            for box, (name, detail, branch) in words.items()
        }

    def picture(self, axes: Axes | None) -> Picture:
        sizes = {box: (self._size(box), self._label_size(box)) for box in self.boxes}
        layout = arrange(self.boxes, sizes)
        room = max(layout.size[0], 340)
        headings = [self.lettering.label(self.tree.title, 15, room, is_bold=True)]
        headings += [self.lettering.label(caption, 10, room) for caption in self.captions]
        legend, legend_height = self._legend(room)
        # The tree has its own top left at (0, 0), so the headings have a negative y.
        left = (layout.size[0] - room) / 2
        y = -sum(label.height for label in headings) - legend_height - _MARGIN
        with self.lettering.style():
            canvas = _Canvas((left, y), (left + room, layout.size[1]), axes)
            for label in headings:
                canvas.write(label, left, y, "left")
                y += label.height
            for (x, down), label, fill in legend:
                canvas.patch((left + x, y + down + 1), _SWATCH, _SWATCH, fill)
                canvas.write(label, left + x + _SWATCH + 5, y + down, "left")
            for box, place in layout.places.items():
                self._draw_box(canvas, box, place.box)
                if place.arrow:
                    self._draw_arrow(canvas, box, place)
        return Picture(canvas.figure, self.lettering, self.tree.title, self.hidden)

    def _fills(self) -> dict[str, tuple[str, str]]:
        """Give the outcomes in view their fills, in the tree's order so that pictures agree."""
        counts = self.start.counts
        leaves = {box.nodes[0].conclusion for box in self.boxes if not box.children}
        chosen = sorted(counts, key=lambda name: (name not in leaves, -counts[name]))[: len(_FILLS)]
        if self.tree.is_collecting:  # Its conclusions are too many to tell apart by colour.
            return {}
        names = sorted(chosen, key=self.tree.rank.__getitem__)
        if len(self.tree.outcomes) <= len(_FILLS):
            return {name: _FILLS[self.tree.rank[name]] for name in names}
        return dict(zip(names, _FILLS, strict=False))

    def _hidden(self) -> str:
        if not any(box.hides_more for box in self.boxes):
            return ""
        hidden = "Further questions"
        if self.start.leaves:
            rules = sum(box.hidden_rules for box in self.boxes)
            hidden = f"{rules:,} of {counted(self.start.leaves, 'rule')}"
        remedy = "plot --from ATTRIBUTE=VALUE starts further down."
        return f"{hidden} are hidden in the dashed boxes. {remedy}"

    def _captions(self) -> list[str]:
        clauses = self.tree.clauses(self.start.conditions())
        captions = [
            f"Where {listing(clauses, most=6)}." if clauses else "",
            self.hidden,
            "The black path is the one that the answers took." if self.taken else "",
        ]
        return [caption for caption in captions if caption]

    def _legend(self, room: float) -> tuple[list[tuple[Pair, Label, tuple[str, str]]], float]:
        has_others = 0 < len(self.fills) < len(self.start.counts)
        others = [("other outcomes", _OTHERS)] if has_others else []
        entries, x, y, row = [], 0.0, 6.0, 0.0
        for name, fill in [*zip(self.names, self.fills.values(), strict=True), *others]:
            label = self.lettering.label(name, 10, 300)
            if x and x + _SWATCH + 5 + label.width > room:
                x, y, row = 0, y + row + 3, 0
            entries.append(((x, y), label, fill))
            x, row = x + _SWATCH + 5 + label.width + 14, max(row, label.height)
        return entries, y + row

    def _size(self, box: Box) -> Pair:
        name, detail, _ = self.labels[box]
        bar = _BAR + 2 if self.tree.has_evidence else 0
        width = max(name.width, detail.width, 36) + 2 * _PADDING + 4
        return width, name.height + detail.height + bar + 2 * _PADDING - 4

    def _label_size(self, box: Box) -> Pair:
        return self.labels[box][2].width + 6, self.labels[box][2].height

    def _draw_box(self, canvas: _Canvas, box: Box, centre: Pair) -> None:
        node, (width, height) = box.nodes[0], self._size(box)
        left, top = centre[0] - width / 2, centre[1] - height / 2
        is_taken = node in self.taken and len(box.nodes) == 1
        style: dict[str, Any] = {"boxstyle": "sawtooth,pad=0,tooth_size=4", "facecolor": "#F2F2F2"}
        if box.hides_more:
            style = {"boxstyle": "square,pad=0", "facecolor": "white", "linestyle": "--"}
        elif node.attribute is None:
            tint = [0.75 + part / 4 for part in to_rgb(self.fills.get(node.label, _OTHERS)[0])]
            style = {"boxstyle": "round,pad=0,rounding_size=13", "facecolor": tint}
        edge = {"edgecolor": _INK, "linewidth": 1.8} if is_taken else {"edgecolor": _FAINT}
        canvas.axes.add_artist(
            FancyBboxPatch((left, top), width, height, zorder=2, gid="box", **style, **edge)
        )
        name, detail, _ = self.labels[box]
        y = top + _PADDING - 3
        canvas.write(name, centre[0], y, zorder=4)
        canvas.write(detail, centre[0], y + name.height, zorder=4, color="#4D4D4D")
        if self.tree.has_evidence:
            parts: Counter[tuple[str, str]] = Counter()
            for each in box.nodes:
                for outcome, cases in each.counts.items():
                    parts.update({self.fills.get(outcome, _OTHERS): cases})
            x, scale = left + _PADDING + 2, (width - 2 * _PADDING - 4) / parts.total()
            y += name.height + detail.height + 1
            for fill, cases in parts.items():
                if cases * scale > 0.05:
                    canvas.patch((x, y), cases * scale, _BAR, fill)
                x += cases * scale

    def _draw_arrow(self, canvas: _Canvas, box: Box, place: Placed) -> None:
        is_taken = box.nodes[0] in self.taken and len(box.nodes) == 1
        width = 1.0
        if self.tree.has_evidence:
            width = 0.7 + 4.5 * sum(node.weight for node in box.nodes) / self.start.weight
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
        canvas.patch((x - width / 2, y - height / 2), width, height, ("white", ""))
        canvas.write(self.labels[box][2], x, y - height / 2, zorder=4, gid="branch")


def _words(box: Box, is_first: bool, is_worded: bool) -> _Words:
    node, tree = box.nodes[0], box.nodes[0].tree
    rules = counted(box.hidden_rules, "rule") if box.hidden_rules else "more"
    if len(box.nodes) > 1:
        return _Words(f"{len(box.nodes):,} more branches", f"{rules} hidden", "others")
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
    return _Words(name, f"{rules} hidden" if box.hides_more else cases, branch)
