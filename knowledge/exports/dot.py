"""A graph for Graphviz."""

from functools import lru_cache

from knowledge.consulting.graph import forks_of, root_of
from knowledge.exports.program import SIGNATURE
from knowledge.model.tree import Node, Tree
from knowledge.progress import Progress
from knowledge.text import printable

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"})
_LONGEST = 2000  # Graphviz refuses a quoted string of over 16 kB, but joins several with +.


def write(tree: Tree, progress: Progress) -> str:
    root = root_of(tree)
    children = [child for fork in forks_of(root, progress) for child in fork.children]
    nodes = {node.index: node for node in (root, *children)}
    lines = [
        f"// {SIGNATURE} A missing value has no edge, and so no conclusion.",
        "digraph tree {",
        f"  label={_text(tree.title)}; labelloc=t;",
        *map(_node, nodes.values()),
        *map(_edge, children),
    ]
    return "\n".join([*lines, "}", ""])


def _node(node: Node) -> str:
    if node.attribute:
        return f"  n{node.index} [shape=box, label={_text(node.attribute.name)}];"
    label = "\n".join(filter(None, [node.label, node.support]))
    return f"  n{node.index} [shape=ellipse, label={_text(label)}];"


def _edge(child: Node) -> str:
    assert child.parent
    return f"  n{child.parent.index} -> n{child.index} [label={_text(str(child.condition))}];"


@lru_cache(maxsize=10_000)
def _text(text: str) -> str:
    text = printable(text)
    parts = (text[start : start + _LONGEST] for start in range(0, len(text) or 1, _LONGEST))
    return " + ".join(f'"{part.translate(_ESCAPES)}"' for part in parts)
