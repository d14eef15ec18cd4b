"""Words the explanations for linked tables, and for rules of which every one that fits counts."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from expert_shell.conversation import rows
from expert_shell.output.replies import MOST_LINES, Aside, Grid, Reply, Say
from knowledge.consultation import Consultation
from knowledge.consulting.messages import Message
from knowledge.consulting.result import Possible, Result
from knowledge.linked.consultation import LinkedConsultation
from knowledge.model.tree import Row
from knowledge.text import listing
from knowledge.written.collected import SumConsultation
from knowledge.written.collecting import CollectingSituation, write_total
from knowledge.written.consultation import WrittenConsultation


def outcomes(listed: tuple[Possible, ...]) -> Iterator[Reply]:
    """List some outcomes, each with its details and its advice."""
    lines = []
    for each in listed:
        first, *notes = each.notes or [""]
        lines += [[each.label, first], *(["", note] for note in notes)]
    if lines:
        yield Grid(lines, in_chat=True)


def undecided(consultation: Consultation, heading: str, result: Result) -> Iterator[Reply]:
    names = [name for name in consultation.tree.position if name in consultation.unsettled]
    cause = [rows.depends_on(names)] if names else []
    yield Say(" ".join([heading, *cause, *map(str, result.reasons)]), is_key=True)
    if result.hits:
        yield Say(str(Message("apply")))
        yield from outcomes(result.hits)
    sure = {each.outcome for each in result.hits}
    if others := tuple(each for each in result.possible if each.outcome not in sure):
        yield Say(str(Message("may_apply" if result.is_a_list else "could_be")))
        yield from outcomes(others)


def need(consultation: LinkedConsultation) -> tuple[str, Consultation]:
    """Say which table needs the answer, and what for. Also return that table's consultation."""
    asker, tree = consultation.asker(), consultation.tree
    assert asker
    steps = []
    for outer, inner in pairwise(asker.tables):
        needed = [name for name, part in consultation.worked_out(outer).items() if part == inner]
        what = f"needs {needed[0]} from" if needed else "goes to"
        steps.append(f"{tree.parts[outer].title} {what} {tree.parts[inner].title}.")
    own = consultation.part(asker.tables[-1])
    return " ".join([*steps, f"The table {own.tree.title} asks this"]), own


def in_order(consultation: LinkedConsultation, index: int = 0) -> list[int]:
    """Return the tables of the chain, each after those it uses and before those it goes to."""

    def through(tables: Iterable[int]) -> list[int]:
        in_use = [table for table in dict.fromkeys(tables) if table in consultation.chain]
        return [each for table in in_use for each in in_order(consultation, table)]

    uses, goes = consultation.tree.links[index]
    return [*dict.fromkeys([*through(uses.values()), index, *through(goes.values())])]


def heading(consultation: LinkedConsultation, index: int) -> Reply:
    """Introduce one table of the chain, with what it has given."""
    own = consultation.part(index)
    found = own.tree.label(own.conclusion) if own.decided else "not settled"
    return Say(f"In {own.tree.title}, {own.tree.heading(own.tree.target)} is {found}.", is_key=True)


def why_collected(consultation: WrittenConsultation, opening: str) -> Iterator[Reply]:
    attribute = consultation.question
    assert attribute
    needing = [row for row in consultation.rows if attribute.name in row.conditions]
    yield Say(f"{opening}.\nThese rows depend on it:")
    yield Grid([_line(consultation, row) for row in needing[:MOST_LINES]], in_chat=True)


def _line(consultation: WrittenConsultation, row: Row) -> list[str]:
    sign = "+" if isinstance(consultation, SumConsultation) and row.outcome[0] != "-" else ""
    is_always = not row.conditions and row.number not in consultation.tree.last_resorts
    premise = "always" if is_always else rows.premise(consultation.tree, row)
    return [f"row {row.number}", sign + consultation.tree.label(row.outcome), premise]


def how_collected(consultation: WrittenConsultation) -> Iterator[Reply]:
    """List the rows that count, or may. For a sum, add up their points."""
    situation = consultation.situation
    assert isinstance(situation, CollectingSituation)
    lines = [_line(consultation, row) for row in situation.rows_in(situation.sure)]
    if isinstance(consultation, SumConsultation):
        total = write_total(consultation.situation.points)
        lines.append(["total", total, "" if consultation.decided else "so far"])
    yield Grid(lines, in_chat=True) if lines else Say("No row is sure to apply.")
    if numbers := [row.number for row in situation.rows_in(situation.doubtful)]:
        yield Aside(f"It is not known whether row {listing(numbers, 'or')} fits.")
