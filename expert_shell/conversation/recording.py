"""Writes consultations down as answer files."""

from collections.abc import Iterator
from pathlib import Path

from expert_shell.conversation.interview import Interview
from expert_shell.conversation.sources import Source
from knowledge import files, storage
from knowledge.answering.answers import Answers, write_fact
from knowledge.answering.understanding import is_answer
from knowledge.consulting import consult, consultation_of
from knowledge.errors import InputError
from knowledge.model.tree import Tree
from knowledge.values.conditions import example_of


def append(path: Path, interview: Interview) -> None:
    def appended() -> bytes:
        earlier = ""
        if path.exists():
            earlier = "\0" if storage.is_pickle(path) else files.read_text(path).rstrip()
        if not _is_answer_file(earlier, interview.consultation.tree):
            raise InputError("That is not an answer file for this tree, so it is left as it is.")
        divider = "\n" if earlier.endswith("---") else "\n---\n"
        return f"{earlier and earlier + divider}{transcript(interview)}".encode()

    files.update(path, appended)


def transcript(interview: Interview) -> str:
    """The answers by name, with `instead` where the tree was changed, and the expectation."""
    stages = [interview.consultation]
    for step in interview.steps():
        if step.consultation.tree is not stages[-1].tree:
            stages.append(step.consultation)
    lines: list[str] = []
    known: list[str] = []
    for stage in reversed(stages):
        facts = [
            write_fact(stage.tree.attribute(name), answer) for name, answer in stage.answers.items()
        ]
        lines += [*(fact for fact in facts if fact not in known), "/instead"]
        known = facts
    lines.pop()
    if interview.consultation.conclusion is not None:
        lines.append(f"=> {interview.consultation.conclusion}")
    if not interview.consultation.decided:
        lines.append("=> undecided")
    return "\n".join([*lines, ""])


def sample(source: Source) -> str:
    """Return an answer file with one of the table's cases for each of its first few outcomes."""
    tree, table = source.tree, source.needed_table()
    wanted, parts = set(tree.concluded[:5]), []
    for answers, outcome in _examples(source):
        whole = consultation_of(tree, answers)
        if whole.decided and outcome == whole.conclusion in wanted:
            wanted.remove(outcome)
            needed = {name: whole.answers[name] for name in whole.asked}
            parts.append(transcript(Interview(source, consultation_of(tree, needed))))
    usage = f"expert-shell consult {table.path.name} --answers {table.path.stem}.answers"
    return f"# Replay with: {usage}\n" + "---\n".join(parts)


def _examples(source: Source) -> Iterator[tuple[Answers, str]]:
    """Yield answers for each row, with its outcome."""
    from knowledge.tables.table import Records, WrittenTable

    table = source.needed_table()
    if isinstance(table, Records):
        yield from ((table.answers(case), table.outcome_of(case)) for case in range(len(table)))
        return
    assert isinstance(table, WrittenTable)
    # Where a row is free, the last value is the likeliest to leave the rows above it behind.
    free: Answers = {
        each.name: each.values[-1] if each.values else None for each in table.attributes
    }
    for row in table.rows:
        yield {**free, **{n: example_of(each) for n, each in row.conditions.items()}}, row.outcome


def _is_answer_file(text: str, tree: Tree) -> bool:
    """Judge by the expectations in it or, if it has none, by its first line."""
    lines = [line for line in map(str.strip, text.split("\n")) if line and line[0] != "#"]
    if not lines or any(line.startswith("=>") for line in lines):
        return True
    first, question = lines[0], consult(tree).question
    return (
        first in ("---", "why", "help")
        or tree.attribute_names.get(first.partition("=")[0]) is not None
        or (question is not None and is_answer(tree, question, first))
    )
