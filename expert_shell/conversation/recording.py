"""Writes consultations down as answer files."""

from pathlib import Path

from expert_shell.conversation.interview import Interview
from expert_shell.conversation.sources import Source
from knowledge import files, storage
from knowledge.answering.answers import write_fact
from knowledge.answering.understanding import is_answer
from knowledge.consulting import consult, consultation_of, what_if
from knowledge.errors import InputError
from knowledge.model.tree import Tree


def append(path: Path, interview: Interview) -> None:
    def appended() -> bytes:
        earlier = ""
        if path.exists():  # A saved tree is not text. "\0" replaces it, to be refused below.
            earlier = "\0" if storage.is_pickle(path) else files.read_text(path).rstrip()
        if not _is_answer_file(earlier, interview.consultation.tree):
            raise InputError("That is not an answer file for this tree, so it is left as it is.")
        divider = "\n" if earlier.endswith("---") else "\n---\n"
        return f"{earlier + divider if earlier else ''}{transcript(interview)}".encode()

    files.update(path, appended)


def transcript(interview: Interview) -> str:
    """Write the facts, `/instead` where that command changed the tree, and `=> RESULT`."""
    last_per_tree = [interview.consultation]
    for step in interview.steps():
        if step.consultation.tree is not last_per_tree[-1].tree:
            last_per_tree.append(step.consultation)
    lines: list[str] = []
    known: list[str] = []
    for each in reversed(last_per_tree):
        facts = [
            write_fact(each.tree.attribute(name), answer) for name, answer in each.answers.items()
        ]
        lines += [*(fact for fact in facts if fact not in known), "/instead"]
        known = facts
    lines.pop()  # the last "/instead"
    if interview.consultation.conclusion is not None:
        lines.append(f"=> {interview.consultation.conclusion}")
    if not interview.consultation.decided:
        lines.append("=> undecided")
    return "\n".join([*lines, ""])


def sample(source: Source) -> str:
    """Return an answer file with the shortest way to each of a few outcomes."""
    ways = what_if(consult(source.tree), 5)
    parts = [transcript(Interview(source, consultation_of(source.tree, w.answers))) for w in ways]
    usage = f"expert-shell consult {source.path.name} --answers {source.path.stem}.answers"
    return f"# Replay with: {usage}\n" + "---\n".join(parts)


def _is_answer_file(text: str, tree: Tree) -> bool:
    """Judge by its `=> RESULT` lines or, if it has none, by its first line."""
    lines = [line for line in map(str.strip, text.split("\n")) if line and line[0] != "#"]
    if not lines or any(line.startswith("=>") for line in lines):
        return True
    first, question = lines[0], consult(tree).question
    return (
        first in ("---", "why", "help")
        or tree.attribute_names.get(first.partition("=")[0]) is not None
        or (question is not None and is_answer(tree, question, first))
    )
