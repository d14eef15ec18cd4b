"""The `evaluate` command."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from expert_shell.conversation.pictures import deliver, picture_path
from expert_shell.conversation.session import Session
from expert_shell.conversation.sources import Source, locate
from expert_shell.lines.registry import FORCE, JSON, PLOT, Argument, command, count
from expert_shell.output.progress import working
from expert_shell.output.replies import Grid, Json, Note, Reply, Text
from knowledge.errors import InputError
from knowledge.text import amount, counted, listing

if TYPE_CHECKING:
    from pathlib import Path

    from knowledge.induction.evaluation import Evaluation

_LARGEST_MATRIX = 12


@command(
    "evaluate",
    Argument(
        "--test",
        dest="cases",
        metavar="TABLE",
        help="test on this table; default: cross-validation",
    ),
    Argument("--folds", metavar="N", type=count, default=10, help="default: 10"),
    Argument("--seed", metavar="N", type=count, default=0, help="shuffles the folds; default: 0"),
    Argument("--curve", action="store_true", help="compare several values of --brevity"),
    PLOT,
    FORCE,
    JSON,
    source="TABLE",
)
def evaluate(session: Session, arguments: Namespace) -> Iterator[Reply]:
    """Measure accuracy and questions on cases that the tree has not seen."""
    source: Source = arguments.source
    test = locate(arguments.cases)[0] if arguments.cases else None
    inputs = [*source.files, test] if test else source.files
    path = picture_path(session, arguments.plot, inputs, arguments.force)
    if test and test.samefile(source.path):
        raise InputError("That is the training table. Leave out --test to cross-validate.")
    how = f"on {test.name}" if test else f"by {arguments.folds}-fold cross-validation"
    if arguments.curve:
        yield from _curve(session, arguments, test, path, how)
        return
    with working("Evaluating") as progress:
        result = _evaluation(arguments, test, progress=progress)
    yield from map(Note, result.notes)
    yield from [Json(_as_json(result))] if arguments.json else _report(result, how)
    if arguments.plot is not None:
        from expert_shell.plotting.charts import confusion_chart

        chart = confusion_chart(f"Accuracy {result.accuracy:.1%} {how}", result)
        yield from deliver(session, chart, path, "confusion", arguments.json)


def _evaluation(arguments: Namespace, test: Path | None, **settings: Any) -> Evaluation:
    from knowledge.induction import evaluation
    from knowledge.options import Options

    source: Source = arguments.source
    if test and "brevity" not in settings:
        return evaluation.evaluate_tree(source.tree, test, Options(**arguments.options), **settings)
    table = source.needed_table()
    settings |= {"test_options": arguments.options}
    return evaluation.evaluate(table, test, folds=arguments.folds, seed=arguments.seed, **settings)


def _curve(
    session: Session, arguments: Namespace, test: Path | None, path: Path | None, how: str
) -> Iterator[Reply]:
    from knowledge.induction.evaluation import BREVITIES

    table = arguments.source.needed_table()
    if table.options.method == "id3":
        raise InputError("--curve compares trees of the brief method. Leave out --method id3.")
    points = []
    with working("Evaluating") as progress:
        for brevity in BREVITIES:
            result = _evaluation(arguments, test, brevity=brevity)
            points.append((brevity, result.accuracy, result.mean_questions))
            progress(len(points) / len(BREVITIES))
    title = f"Accuracy against questions, {how}"
    if arguments.json:
        keys = ("brevity", "accuracy", "mean_questions")
        curve = [dict(zip(keys, point, strict=True)) for point in points]
        yield Json(curve[BREVITIES.index(1)] | {"curve": curve})
    else:
        yield Text(f"{title}. The default brevity is 1.")
        rows = [[f"{b:g}", f"{accuracy:.1%}", f"{asked:.2f}"] for b, accuracy, asked in points]
        yield Grid(rows, ">", header=["brevity", "accuracy", "questions"])
    if arguments.plot is not None:
        from expert_shell.plotting.charts import curve_chart

        yield from deliver(session, curve_chart(title, points), path, "curve", arguments.json)


def _as_json(result: Evaluation) -> dict[str, object]:
    confusion: dict[str, dict[str, float]] = {actual: {} for actual in result.by_outcome}
    for (actual, concluded), cases in result.confusion.items():
        confusion[actual][concluded] = cases
    figures: tuple[str, ...] = ("accuracy", "baseline", "mean_questions", "cases", "recall")
    figures += ("decided", "decided_accuracy")
    figures += ("unseen_accuracy",) if result.unseen_accuracy is not None else ()
    return {name: getattr(result, name) for name in figures} | {"confusion": confusion}


def _report(result: Evaluation, how: str) -> Iterator[Reply]:
    right = f", and {result.decided_accuracy:.1%} of those are right" if result.decided else ""
    yield Text(
        f"Accuracy {result.accuracy:.1%} {how}, in {counted(result.cases, 'case')}.\n"
        f"Always giving the commonest outcome would score {result.baseline:.1%}.\n"
        f"{result.decided:.1%} of the conclusions are decided{right}.\n"
        f"{result.mean_questions:.2f} questions on average.\n"
    )
    outcomes, recall = result.outcomes, result.recall
    rows = [
        [name, amount(cases), f"{recall[name]:.1%}"] for name, cases in result.by_outcome.items()
    ]
    if len(outcomes) <= _LARGEST_MATRIX:
        for row in rows:
            row += [amount(result.confusion.get((row[0], got), 0)) for got in outcomes]
        yield Grid(
            rows, "<>", header=["outcome", "cases", "recall", *(f"as {o}" for o in outcomes)]
        )
        return
    mistakes: dict[str, list[str]] = {row[0]: [] for row in rows}
    for (actual, got), cases in sorted(result.confusion.items(), key=lambda item: -item[1]):
        if actual != got:
            mistakes[actual].append(f"{got} ({amount(cases)})")
    rows = [[*row, listing(mistakes[row[0]], most=3)] for row in rows]
    yield Grid(rows, "<>><", header=["outcome", "cases", "recall", "mistaken for"])
