"""Asks the author what a table means, where it can be read in more than one way."""

import os
from pathlib import Path
from typing import Any

from expert_shell.conversation.rows import POLICY_HINT
from expert_shell.conversation.sources import Source, read_source
from expert_shell.output.screen import choose, confirm
from knowledge.errors import Doubt, InputError
from knowledge.model.tree import RULES
from knowledge.options import FIRST, SPECIFIC
from knowledge.written.tree import WrittenTree

# With any of these options, the answers may not hold for the table as it is usually opened.
_UNUSUAL_OPTIONS = {"sheet", "names", "profile", "layout", "header"}
_WHY = (
    "The table can be read in more than one way, and the conclusions depend on which you meant. "
    "Your answer does not change the table. Ctrl-C stops."
)


def read_with_the_author(path: Path, options: dict[str, Any], is_example: bool) -> Source:
    """Read a table again after each answer, since one answer may settle the next doubt too."""
    answers: dict[str, Any] = {}
    while True:
        try:
            source = read_source(path, options | answers, is_example)
            doubt = next(iter(source.needed_table().doubts), None) or _about_exceptions(source)
        except InputError as error:
            if error.doubt is None or _is_answered(error.doubt, answers):
                raise
            doubt = error.doubt
        if doubt is None or _is_answered(doubt, answers):
            break
        way = choose(f"{path.name}: {doubt.question}", [*doubt.ways], f"{_WHY}\n{doubt.note}")
        answers |= doubt.ways[way]
    if answers and not is_example and not options.keys() & _UNUSUAL_OPTIONS:
        _offer_to_save(source, answers)
    return source


def _is_answered(doubt: Doubt, answers: dict[str, Any]) -> bool:
    return any(way.items() <= answers.items() for way in doubt.ways.values())


def _about_exceptions(source: Source) -> Doubt | None:
    tree = source.tree if source.needed_table().kind == RULES else None
    if not (isinstance(tree, WrittenTree) and tree.doubts):
        return None
    inner, outer = (tree.rows[index] for index in next(iter(tree.doubts.items())))
    return Doubt(
        f"Whatever fits row {inner.number} fits row {outer.number} too. Which should win?",
        {
            f"the upper row, always ({outer.outcome})": {"policy": FIRST},
            f"the narrower row, as an exception ({inner.outcome})": {"policy": SPECIFIC},
        },
        note=POLICY_HINT,
    )


def _offer_to_save(source: Source, answers: dict[str, Any]) -> None:
    from knowledge.tables.profile import add_options, profile_path

    path = source.needed_table().profile or profile_path(source.path)
    is_writable = os.access(path if path.exists() else path.parent, os.W_OK)
    question = f"Save that in {path.name}, so as not to ask again?"
    about = f"{path.name} holds the table's settings. With n, your answer holds just this once."
    if is_writable and confirm(question, usually=True, about=about):
        add_options(path, answers)
