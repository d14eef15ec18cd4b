"""The commands that teach."""

import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from expert_shell.conversation import dialogue, game, lessons
from expert_shell.conversation.changes import changing, refuse_after_failure, start_over
from expert_shell.conversation.distinctions import plain
from expert_shell.conversation.interview import Interview
from expert_shell.conversation.session import Session
from expert_shell.conversation.sources import Source, read_source, user_path
from expert_shell.conversation.targets import writable
from expert_shell.lines.arguments import UsageError
from expert_shell.lines.registry import Argument, command
from expert_shell.output.replies import Aside, Reply, Say, Text
from knowledge.errors import InputError, suggestion
from knowledge.linked.tree import LinkedTree
from knowledge.model.tree import KEY, Tree
from knowledge.text import tidy


@command("new", Argument("file", metavar="FILE", help="a .csv file to begin"), moves_on=True)
def new(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Begin a knowledge base from nothing, by conversation.

    After each wrong conclusion it asks for the right one, and for a question that tells the two
    apart. Each lesson is saved, in a table and a profile that you can also edit.
    """
    from knowledge.teaching.growth import refuse_to_overwrite

    name, suffix = arguments.file, user_path(arguments.file).suffix
    is_at_a_question = session.interview and session.interview.question  # "new york" answers it.
    if suffix.lower() != ".csv" and (suffix or is_at_a_question or not user_path(name).name):
        raise UsageError("Give the new table a name that ends in .csv.")
    path = writable(session, name if suffix else f"{name}.csv", ())
    if session.is_replay:
        raise InputError("An answer file is for one tree.")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{name}: Its folder is read-only.")
    with suppress(InputError):
        if os.path.isfile(path) and (source := read_source(path, {})).grows:
            yield from dialogue.adopt(session, source)
            yield from dialogue.leave(session)
            dialogue.begin(session, source)
            yield Text(f"{path} was begun before, so this goes on with it.")
            return
    refuse_to_overwrite(path)
    yield from dialogue.leave(session)
    yield from session.begin_teaching(partial(game.from_nothing, session, path))


@command("teach", text="OUTCOME [--new] [--ask]", in_chat=True, moves_on=True)
def teach(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Correct a conclusion, for good.

    The correction is stored in a file beside the table, and overrules the tree wherever its
    answers are given. At a terminal you say which answers matter; in a script, they all do. Add
    --new for a new outcome whose name is close to an existing one.

    Where no attribute tells the two outcomes apart, it asks for a question that does. --ask
    asks for one in any case.
    """
    interview = session.current_interview()
    source = interview.source
    source.own_table()
    refuse_after_failure(session)
    words = arguments.text.split()
    name = tidy(" ".join(word for word in words if word not in ("--new", "--ask")))
    outcome = _outcome(source.tree, name, is_new="--new" in words or source.grows)
    interview = interview.suspended or interview
    if not interview.consultation.answers and interview.question:
        raise InputError(
            "Give the answers first, and then teach the outcome that they should have."
        )
    derived = source.tree.derived if isinstance(source.tree, LinkedTree) else {}
    if given := [name for name in derived if name in interview.consultation.answers]:
        raise InputError(
            f"A correction cannot depend on {given[0]}, which a table works out. Start again, and "
            "answer that table's questions."
        )
    session.interview = interview = interview.settled()
    rival = lessons.rival_of(interview.consultation, outcome)
    must_ask = "--ask" in words
    if source.grows or must_ask:
        dialogue.concluded(session)
    if source.grows:
        yield from session.begin_teaching(partial(game.add_outcome, session, outcome))
    elif rival and (must_ask or (not session.is_replay and _are_alike(interview, outcome, rival))):
        yield from session.begin_teaching(partial(lessons.tell_apart, session, outcome, rival))
    elif session.is_typed:
        yield from session.begin_teaching(partial(lessons.correct, session, outcome))
    else:
        conditions = lessons.as_conditions(interview.consultation.answers)
        yield from lessons.store_correction(session, outcome, conditions)


@command("undo", in_chat=True, moves_on=True)
def undo(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Take back the last lesson, rename or forget.

    Repeat it to go further back, as far as the start of the program. It refuses if the file has
    been edited since. In the middle of a lesson, it goes back one question.
    """
    from knowledge.teaching.edits import making, opposite

    if session.teaching:
        yield from dialogue.step_back(session)
        return
    source = _source_to_change(session)
    if not (changes := session.changes.get(source.path.resolve())):
        raise InputError(
            "There is nothing to undo. For an older lesson, use forget or rename. To take back an "
            "answer, type back."
        )
    (what, edits), grows = changes[-1], source.grows
    with making(source.path, partial(opposite, edits)):
        if source.path.exists():
            start_over(session, source.path, source.options)
    changes.pop()
    yield from _report(source, grows, f"Took back {what}.")
    if not source.path.exists():
        session.source = session.interview = None
        yield from session.begin_teaching(partial(game.from_nothing, session, source.path))


@command(
    "rename",
    Argument("old", metavar="OLD", help="an outcome, a question or a value that was taught"),
    Argument("new", metavar="NEW", help="what it should be"),
    Argument("--in", dest="column", metavar="NAME", help="the column, if several have OLD"),
    in_chat=True,
    moves_on=True,
)
def rename(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Rename an outcome, a question or a value that was taught.

    Put a name with spaces in quotes. Unless the table was begun with new, only its corrections
    are changed.
    """
    from knowledge.teaching.mending import Taught

    source, old, new = _source_to_change(session), tidy(arguments.old), plain(arguments.new)
    if new in ("", "?", "*", "-"):
        raise InputError(f"'{new}' cannot be a name.")
    table, tree, grows = source.own_table(), source.tree, source.grows
    with changing(
        session,
        source.path,
        f"the renaming of {old}",
        lambda: Taught(table, tree).rename(old, new, arguments.column),
    ):
        start_over(session, source.path, source.options)
    yield from _report(source, grows, f"Renamed '{old}' to '{new}'.")


@command("forget", text="OUTCOME", in_chat=True, moves_on=True)
def forget(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Remove the rows that were taught for an outcome.

    Unless the table was begun with new, only its corrections are removed.
    """
    from knowledge.teaching.mending import Taught

    source, name = _source_to_change(session), tidy(arguments.text)
    table, tree, grows = source.own_table(), source.tree, source.grows
    name = tree.outcome_names.get(name) or name.strip("\"'")
    if grows and len(tree.outcomes) < 3 and tree.outcome_names.get(name):
        raise InputError("A table needs two outcomes. Teach another first, or use rename.")
    with changing(
        session, source.path, f"the forgetting of {name}", lambda: Taught(table, tree).forget(name)
    ):
        start_over(session, source.path, source.options)
    yield from _report(source, grows, f"Forgot what was taught about {name}.")


def _source_to_change(session: Session) -> Source:
    if session.is_replay:
        raise InputError("An answer file cannot change what was taught. Use a script.")
    refuse_after_failure(session)
    return session.consulted_source()


def _report(source: Source, grows: bool, text: str) -> Iterator[Reply]:
    yield Say(text)
    if not grows:
        yield Aside(f"That changed only the corrections. {source.name} itself is as it was.")


def _are_alike(interview: Interview, outcome: str, rival: str) -> bool:
    """Whether the table gives no way to tell the right outcome from the one that was concluded."""
    tree, answers = interview.consultation.tree, interview.consultation.answers
    is_unfinished = interview.question and not interview.consultation.is_confirming
    if is_unfinished or None in answers.values():
        return False
    is_all_known = all(isinstance(answers.get(name), str) for name in tree.position)
    is_new = outcome not in tree.rank and not tree.is_collecting
    return is_new or is_all_known or tree.kind == KEY or lessons.would_replace(interview, rival)


def _outcome(tree: Tree, name: str, *, is_new: bool) -> str:
    if known := tree.outcome_names.get(name) or tree.outcome_names.get(name.strip("\"'")):
        return known
    if name in ("", "?", "*"):
        raise InputError("Name the right outcome: teach OUTCOME")
    if tree.is_collecting and (composed := tree.conclusion_named(name)):
        return composed
    near = suggestion(name, tree.outcome_names.starting_with(name)[:1] or tree.rank)
    if not is_new and (near or tree.outcome_names.starting_with(name)):
        raise InputError(f"There is no outcome '{name}'.{near} To add it: teach {name} --new")
    return name
