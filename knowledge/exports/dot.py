"""A graph for Graphviz."""

from functools import lru_cache

from knowledge.consulting.unfolding import root_of
from knowledge.errors import InputError
from knowledge.exports.program import SIGNATURE
from knowledge.model.tree import Tree
from knowledge.progress import Progress
from knowledge.text import printable

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"})
_MOST_UNFOLDED = 50_000
_LONGEST = 2000  # Graphviz refuses a quoted string of over 16 kB, but joins several with +.


def write(tree: Tree, progress: Progress) -> str:
    lines = [
        f"// {SIGNATURE} A missing value has no edge, and so no conclusion.",
        "digraph tree {",
        f"  label={_text(tree.title)}; labelloc=t;",
    ]
    stack, drawn = [root_of(tree)], set[int]()
    leaves, ends = stack[0].leaves, 0
    while stack:
        node = stack.pop()
        if node.parent:
            label = str(node.condition)
            lines.append(f"  n{node.parent.index} -> n{node.index} [label={_text(label)}];")
        if node.index in drawn:  # Different answers to rules often lead to the same place.
            continue
        drawn.add(node.index)
        if node.leaves is None and len(drawn) > _MOST_UNFOLDED:
            raise InputError("These rules unfold into too large a graph. Export .py or .sql.")
        if node.attribute:
            lines.append(f"  n{node.index} [shape=box, label={_text(node.attribute.name)}];")
            stack.extend(reversed(node.children))
        else:
            ends += 1
            progress(ends / leaves if leaves else 0)
            label = "\n".join(filter(None, [node.label, node.remark]))
            lines.append(f"  n{node.index} [shape=ellipse, label={_text(label)}];")
    return "\n".join([*lines, "}", ""])


@lru_cache(maxsize=10_000)
def _text(text: str) -> str:
    text = printable(text)
    parts = (text[start : start + _LONGEST] for start in range(0, len(text) or 1, _LONGEST))
    return " + ".join(f'"{part.translate(_ESCAPES)}"' for part in parts)
