"""Draws a tree for a caller in Python."""

from collections.abc import Mapping
from functools import partial

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from expert_shell.plotting.trees import tree_picture
from knowledge.arguments import checking
from knowledge.consulting import consult
from knowledge.consulting.graph import nodes_taken, root_of
from knowledge.model.tree import Tree


@partial(checking, module="expert_shell")
def plot(
    tree: Tree,
    answers: Mapping[str, object] | None = None,
    *,
    depth: int | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Return the tree as a matplotlib figure, with the path that any answers take in black.

    `tree` may be a fitted `TreeClassifier`. With `ax`, it is drawn to fit those axes.
    """
    root = root_of(tree)
    taken = nodes_taken(root, consult(tree, answers).answers) if answers else []
    picture = tree_picture(root, depth, taken, axes=ax)
    if ax is None:
        # A notebook shows a figure only after pyplot has been used, unless it has this.
        vars(picture.figure)["_repr_png_"] = partial(picture.rendered, "png")
    return picture.figure
