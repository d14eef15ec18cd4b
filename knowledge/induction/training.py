"""Makes a tree from any kind of table."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from knowledge.answering.answers import Answers
from knowledge.errors import InputError
from knowledge.induction.auto import learn_id3, settle_method
from knowledge.induction.brief import learn_brief
from knowledge.induction.compiling import compile_table
from knowledge.induction.confidence import imagined_cases, with_imagined_cases
from knowledge.induction.growing import Limits
from knowledge.induction.id3 import Gains, gains_at_root
from knowledge.induction.inexact import in_place_of_exact
from knowledge.induction.stand_ins import with_stand_ins
from knowledge.induction.watching import NOBODY, Watcher
from knowledge.linked.tree import LinkedTree
from knowledge.model.tree import RULES, Tree, describe_kind
from knowledge.options import Options
from knowledge.progress import Progress, unwatched
from knowledge.tables.table import LinkedTable, Records, Table, WrittenTable
from knowledge.tables.taught import laid_over
from knowledge.text import Vocabulary
from knowledge.written.consultation import KeyConsultation


def train(
    table: Table,
    *,
    method: str | None = None,
    max_depth: int | None = None,
    max_questions: int | None = None,
    brevity: float | None = None,
    without: Collection[str] = (),
    progress: Progress = unwatched,
) -> Tree:
    """Learn a tree, or compile one. Options that are not given are the table's.

    The attributes in `without` are never asked.
    """
    options = table.options.overridden(
        method=method, max_depth=max_depth, max_questions=max_questions, brevity=brevity
    )
    if table.lessons:
        untaught = replace(table, lessons=(), options=options)
        return laid_over(train(untaught, without=without, progress=progress), table)
    names = Vocabulary(table.position if without else ())
    withheld = [names.find(name, "attribute") for name in without]
    if isinstance(table, LinkedTable):
        given = {"method": method, "max_depth": max_depth, "max_questions": max_questions}
        return _train_parts(table, given | {"brevity": brevity}, withheld, progress)
    if isinstance(table, WrittenTable):
        if options.method == "brief":
            raise InputError(
                f"{table.path}: It was read as {describe_kind(table.kind)}, and --method brief "
                "could contradict its rows. If it is a log of cases, give --kind records."
            )
        return compile_table(table, withheld)
    assert isinstance(table, Records)
    return learn(table, options, withheld, progress)


def learn(
    table: Records,
    options: Options,
    withheld: list[str],
    progress: Progress,
    watcher: Watcher = NOBODY,
) -> Tree:
    first = tuple(table.position[name] for name in table.ask_first)
    whole = Limits(frozenset(), first, options.max_depth, options.max_questions)
    limits = whole.without([table.position[name] for name in withheld])
    brevity = 1 if options.brevity is None else options.brevity
    if settle_method(table, options).name == "brief":
        tree = learn_brief(table, limits, brevity, progress, watcher)
    elif withheld and options.method != "id3":  # It was all the attributes that made it exact.
        tree = in_place_of_exact(learn_id3(table, whole, progress), table, limits, brevity)
    else:
        tree = learn_id3(table, limits, progress, watcher)
    imagined = imagined_cases(table, tree, is_default=limits == Limits() and brevity == 1)
    tree = with_imagined_cases(tree, table, imagined)
    return with_stand_ins(tree, table, limits, brevity, imagined)


def _train_parts(
    table: LinkedTable, options: dict[str, Any], without: list[str], progress: Progress
) -> Tree:
    """The options are for the parts that are learned."""

    def trained(part: Table, **own: Any) -> Tree:
        withheld = [name for name in without if name in part.position]
        return train(part, **own, without=withheld, progress=progress)

    learned = {part: trained(part, **options) for part in table.parts if isinstance(part, Records)}
    published = (each for tree in learned.values() for each in tree.attributes_to_publish)
    unasked = {name for part in learned for name in part.position}
    table = table.without_private(unasked - {each.name for each in published if each.values})
    parts = tuple(learned[part] if part in learned else trained(part) for part in table.parts)
    return LinkedTree(
        **table.for_tree(), method="linked", cases=None, parts=parts, links=table.links
    )


def gains(table: Table, answers: Answers | None = None) -> Gains:
    """Return the entropy and the gains. `answers` narrows a key to the rows that they fit."""
    if isinstance(table, Records):
        entropy, by_name = gains_at_root(table)
    elif table.kind == RULES:
        raise InputError("Rules have no cases to count, and are asked in their own order.")
    else:
        assert isinstance(table, WrittenTable)
        consultation = KeyConsultation(compile_table(table), answers or {})
        entropy, by_name = consultation.gains()
    return Gains(entropy, dict(sorted(by_name.items(), key=lambda item: -round(item[1], 9))))
