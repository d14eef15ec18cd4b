"""The `teach` command: it gathers the rest of a case, stores it, and trains again."""

import os
from argparse import Namespace
from collections.abc import Iterator

from expert_shell import wording
from expert_shell.commands.authoring import own_table
from expert_shell.commands.records import command
from expert_shell.interview import Interview
from expert_shell.replies import Aside, Grid, Reply, Say
from expert_shell.session import Session
from expert_shell.sources import Source
from knowledge.answers import is_definite
from knowledge.consultation import Consultation
from knowledge.errors import InputError, suggestion
from knowledge.rules import list_rules
from knowledge.text import counted, tidy
from knowledge.tree import Tree

_MOST_LINES = 10


@command("teach", text="OUTCOME [--new]", in_chat=True, moves_on=True)
def teach(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Correct a wrong conclusion, for good.

    The case is stored in a file beside the table, and takes the place of any rows with the same
    answers. Add --new for a new outcome whose name is close to an existing one.
    """
    interview, source = session.current_interview(), own_table(session.current_source())
    if not os.access(source.path.parent, os.W_OK):
        raise InputError(f"Cases are stored beside {source.name}. Copy it to a folder of your own.")
    if session.has_failed:
        raise InputError("Nothing is taught, because an earlier line failed.")
    outcome = _outcome(source.tree, arguments.text)
    interview = interview.suspended or interview
    known = {n: a for n, a in interview.consultation.answers.items() if is_definite(a)}
    session.interview = Interview(
        Consultation(source.tree, known), suspended=interview, teaching=outcome
    )
    if (left := len(source.tree.attributes) - len(known)) and not session.is_replay:
        yield Aside(f"To store the case I need {counted(left, 'more answer')}.")


def finish_teaching(session: Session) -> Iterator[Reply]:
    from knowledge.tables import taught

    interview, before = session.current_interview(), session.current_source()
    table, answers, outcome = (
        before.needed_table(),
        interview.consultation.answers,
        interview.teaching,
    )
    assert outcome is not None
    session.interview = interview.suspended  # It stays so if the case cannot be stored.
    superseded = taught.same_answers(table, answers).nonzero()[0].tolist()
    after = Source(before.path, taught.teach(table, answers, outcome), before.options)
    yield Say(f"Stored in {taught.taught_path(table.path, table.options)}.")
    if superseded:
        yield Aside(f"It takes the place of {counted(len(superseded), 'row')}:")
        yield wording.rows_of(table, superseded[:_MOST_LINES], [*table.position][:6])
    consultation = Consultation(after.tree, answers)
    session.source, session.interview, session.substitutes = after, Interview(consultation), {}
    yield from _changes(before.tree, after.tree)
    if consultation.conclusion != outcome or not consultation.decided:
        cause = (
            "It has unknown answers." if None in answers.values() else "Other cases outweigh it."
        )
        remedy = " --method id3 follows every case." if after.tree.method == "brief" else ""
        yield Say(
            f"One case did not change the rule for these answers to {outcome}. {cause}{remedy}"
        )


def _outcome(tree: Tree, text: str) -> str:
    name = tidy(text.removeprefix("--new").removesuffix("--new"))
    if known := tree.outcome_names.get(name) or tree.outcome_names.get(name.strip("\"'")):
        return known
    if name in ("", "?", "*"):
        raise InputError("Name the right outcome: teach OUTCOME")
    near = suggestion(name, tree.outcome_names.starting_with(name)[:1] or tree.rank)
    if "--new" not in text and (near or tree.outcome_names.starting_with(name)):
        raise InputError(f"There is no outcome '{name}'.{near} To add it: teach {name} --new")
    return name


def _changes(before: Tree, after: Tree) -> Iterator[Reply]:
    old, new = ({str(rule): None for rule in list_rules(tree)} for tree in (before, after))
    rows = [["was", rule] for rule in old if rule not in new][:_MOST_LINES]
    rows += [["now", rule] for rule in new if rule not in old][:_MOST_LINES]
    if not rows:
        yield Say("No rule changed.")
        return
    yield Say(f"{counted(len(old.keys() - new), 'rule')} went and {len(new.keys() - old):,} came:")
    yield Grid(rows, in_chat=True)
