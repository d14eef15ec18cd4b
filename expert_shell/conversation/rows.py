"""Words the explanations for rules and keys. A row is open until an answer rules it out."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from expert_shell.output.replies import MOST_LINES, Aside, Grid, Reply, Say
from knowledge.answering.answers import describe_answer, is_definite
from knowledge.consultation import Consultation
from knowledge.consulting.messages import Message
from knowledge.consulting.result import MOST_DESCRIBED, Possible, Result, result_of
from knowledge.model.attributes import Attribute
from knowledge.model.tree import KEY, RULES, Row, Tree
from knowledge.text import counted, listing, rows_named
from knowledge.written.consultation import KeyConsultation, RulesConsultation, WrittenConsultation
from knowledge.written.tree import WrittenTree

_MOST_COUNTED = 50  # outcomes
POLICY_HINT = (
    "Give --policy first if the upper row should win, or --policy specific if the lower row is an "
    "exception to it. If every row that fits should apply, give --policy all."
)


def premise(tree: Tree, row: Row, most: int | None = None) -> str:
    clauses = [clause.describe() for clause in tree.clauses(row.conditions)]
    return f"if {listing(clauses, most=most)}" if clauses else "otherwise"


def doubts(tree: WrittenTree, among: Sequence[Row]) -> list[str]:
    """Say which of some rows are in doubt, if any are, and what settles it."""
    outer = {tree.rows[i].number: tree.rows[j].number for i, j in tree.doubts.items()}
    inner = sorted(row.number for row in among if row.number in outer)
    if not inner:
        return []
    others = f" Also in doubt: {rows_named(inner[1:])}." if inner[1:] else ""
    return [
        f"Row {inner[0]} is in doubt: it lies wholly inside row {outer[inner[0]]}, but says "
        f"something else.{others} Where such rows fit, what they disagree on is undecided.",
        POLICY_HINT,
    ]


def undecided(consultation: WrittenConsultation, heading: str, result: Result) -> Iterator[Reply]:
    """Give a result's reasons and the open rows, and say which answers could settle it."""
    reasons = [*map(str, result.reasons)]
    if isinstance(consultation, KeyConsultation):
        yield from _undecided_key(consultation, " ".join([heading, *reasons]))
        return
    open_names = consultation.situation.region  # the attributes that the open rows depend on
    if unsure := [name for name in open_names if name in consultation.answers] or [*open_names]:
        reasons = [depends_on(unsure), *reasons, "These rules are still open:"]
    yield Say(" ".join([heading, *reasons]), is_key=True)
    if consultation.rows:
        yield from _open_rows(consultation, result.possible)
        yield from map(Aside, doubts(consultation.tree, consultation.rows))


def depends_on(names: list[str]) -> str:
    """A name such as Rash? is quoted, or else it would seem to end the sentence."""
    shown = [f"'{name}'" if name.endswith("?") else name for name in names]
    return f"It depends on {listing(shown, most=4)}."


def why(consultation: Consultation, opening: str) -> Iterator[Reply]:
    """After the `opening` words, say which rows the question is for and where answers lead."""
    attribute, untaught = consultation.question, consultation.untaught
    assert attribute
    if consultation.is_confirming:
        yield Say(f"{opening}.\nIn case an answer was wrong, this tells the nearest rows apart:")
        yield _near_cells(untaught, attribute)
        return
    rows = untaught.situation.each_open_row() if isinstance(untaught, RulesConsultation) else ()
    row = next((row for row in rows if attribute.name in row.conditions), None)
    if row is None:
        yield Say(f"{opening}, which leaves {counted(len(consultation.rows), 'row')}.")
    else:
        gives = f"{consultation.tree.label(row.outcome)} {premise(consultation.tree, row)}"
        yield Say(f"{opening}.\nRow {row.number} gives {gives}.")
    yield from branches(consultation)


def branches(consultation: Consultation) -> Iterator[Reply]:
    attribute, found = consultation.question, consultation.branches()
    assert attribute
    lines = [
        [attribute.describe(condition), f"leads to {_in_view(each)}"]
        for condition, each in found[:MOST_LINES]
    ]
    if len(found) > MOST_LINES:
        lines.append(["...", counted(len(found) - MOST_LINES, "more answer")])
    yield Grid(lines, in_chat=True)


def _in_view(consultation: Consultation) -> str:
    """Name three outcomes, and count the rest. Among rules, each takes a search to count."""
    tree = consultation.tree
    most = _MOST_COUNTED if tree.kind == RULES else None
    labels = [*map(tree.label, consultation.leading(most))]
    if len(labels) == most:
        return f"{', '.join(labels[:3])} or many more"
    return listing(labels, "or", 3) or ("no row" if tree.kind == KEY else "no rule")


def how(consultation: WrittenConsultation) -> Iterator[Reply]:
    """Name the rows that fit and, among rules, those above them that were ruled out."""
    tree, rows = consultation.tree, consultation.rows
    if len(rows) == 1 and consultation.decided:
        yield Say(f"Row {rows[0].number}:")
        yield steps(consultation, rows[0])
    elif rows:
        agree = ", and they agree" if consultation.decided else ""
        yield Say(f"{counted(len(rows), 'row')} may fit the answers{agree}:")
        yield from _open_rows(consultation, result_of(consultation).possible)
    elif isinstance(consultation, KeyConsultation):
        yield from _nearest_rows(consultation, f"{Message('undecided')}. {Message('no_row')}")
    if tree.kind == KEY:
        return
    above = tree.rows[: tree.rows.index(rows[-1])] if rows else tree.rows
    ruled_out = [(row, names[0]) for row in above if (names := consultation.misfits(row))]
    if ruled_out:
        heading = "Ruled out above it:" if len(rows) == 1 else "Ruled out:"
        yield Say(heading if rows else "Every rule is ruled out:")
        lines = [
            [*_named(consultation, row), _misfit(consultation, row, name)]
            for row, name in ruled_out[:MOST_LINES]
        ]
        yield Grid(lines, in_chat=True)
        yield from _more(len(ruled_out))


def steps(consultation: Consultation, row: Row) -> Grid:
    """Set out a row's conditions beside the answers."""
    lines: list[list[str]] = []
    for clause in consultation.tree.clauses(row.conditions):
        attribute, name = clause.attribute, clause.attribute.name
        given = describe_answer(attribute, consultation.answers.get(name))
        if name not in consultation.answers:
            yours = " (not asked)"
        else:
            yours = "" if given == attribute.describe(clause.condition) else f" (yours: {given})"
        lines.append(["and" if lines else "if", clause.describe() + yours])
    label = consultation.tree.label(row.outcome)
    return Grid([*lines, ["then" if lines else "otherwise", label]], align="><", in_chat=True)


def table_of(tree: Tree, rows: Sequence[Row]) -> Grid:
    names = [name for name in tree.position if any(name in row.conditions for row in rows)]
    lines = [
        [str(row.number), *(str(row.conditions.get(name, "*")) for name in names), row.outcome]
        for row in rows
    ]
    return Grid(lines, align="><", header=["row", *names, tree.target], in_chat=True)


def _open_rows(consultation: WrittenConsultation, possible: Sequence[Possible]) -> Iterator[Reply]:
    """List each outcome's open rows, with what they still depend on, and then its details."""
    places = {each.outcome: place for place, each in enumerate(possible)}
    rows = sorted(consultation.rows, key=lambda row: places[row.outcome])
    lines: list[list[str]] = []
    for outcome, its_rows in groupby(rows[:MOST_LINES], lambda row: row.outcome):
        lines += [[*_named(consultation, row), _needs(consultation, row)] for row in its_rows]
        lines += [["", "", note] for note in possible[places[outcome]].notes]
    if consultation.may_be_uncovered:
        lines.append(["no rule", "", "otherwise"])
    yield Grid(lines, in_chat=True)
    yield from _more(len(consultation.rows))


def _needs(consultation: WrittenConsultation, row: Row) -> str:
    pending = {
        name: condition
        for name, condition in row.conditions.items()
        if not is_definite(consultation.answers.get(name))
    }
    is_a_fallback = consultation.tree.kind != KEY and row is not consultation.rows[0]
    if pending:
        return premise(consultation.tree, row._replace(conditions=pending), most=4)
    if is_a_fallback and consultation.situation.region:
        return str(Message("unless_other" if row.conditions else "otherwise"))
    return ""


def _undecided_key(consultation: KeyConsultation, heading: str) -> Iterator[Reply]:
    if not consultation.rows:
        yield from _nearest_rows(consultation, heading)
        return
    is_alone = len(consultation.possible) == 1
    one_of = Message("one_of", outcomes=listing(_labels(consultation), "or"))
    yield Say(heading if is_alone else f"{heading} {one_of}", is_key=True)
    if len(consultation.possible) > MOST_LINES:
        yield Aside("cases --all lists the rows that fit.")
    if telling := consultation.would_settle():
        effect = "check it" if is_alone else "narrow it down"
        yield Aside(f"Knowing {listing(telling, 'or', 3)} would {effect}.")
    elif not is_alone:
        yield Aside("The key has nothing more that tells them apart.")


def _nearest_rows(consultation: KeyConsultation, heading: str) -> Iterator[Reply]:
    """List the nearest rows with the answers that rule each out, and offer to ask those again."""
    nearest = consultation.nearest[:MOST_DESCRIBED]
    yield Say(f"{heading} {Message('nearest')}", is_key=True)
    lines = [
        [*_named(consultation, row), "; ".join(_misfit(consultation, row, n) for n in names)]
        for row, names in nearest
    ]
    yield Grid(lines, in_chat=True)
    commands = dict.fromkeys(f"change {name}" for _, names in nearest for name in names)
    yield Aside(f"It may not be in the key. To answer again, type {listing([*commands], 'or')}.")


def _near_cells(consultation: Consultation, attribute: Attribute) -> Grid:
    assert isinstance(consultation, KeyConsultation)
    lines = [
        [*_named(consultation, row), attribute.describe(row.conditions[attribute.name])]
        for row, _ in consultation.nearest
        if attribute.name in row.conditions
    ]
    return Grid(lines[:MOST_LINES], in_chat=True)


def _named(consultation: Consultation, row: Row) -> list[str]:
    return [f"row {row.number}", consultation.tree.label(row.outcome)]


def _labels(consultation: Consultation) -> list[str]:
    return [*map(consultation.tree.label, consultation.possible)]


def _misfit(consultation: Consultation, row: Row, name: str) -> str:
    attribute = consultation.tree.attribute(name)
    given = describe_answer(attribute, consultation.answers[name])
    return f"needs {name} to be {attribute.describe(row.conditions[name])}, but it is {given}"


def _more(rows: int) -> Iterator[Reply]:
    if rows > MOST_LINES:
        yield Aside(f"and {counted(rows - MOST_LINES, 'more row')}")
