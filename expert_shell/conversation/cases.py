"""How the expert speaks of a learned tree, whose evidence is its cases."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from expert_shell.output.replies import MOST_LINES, Aside, Grid, Reply, Say
from knowledge.answering.answers import describe_answer
from knowledge.consulting.messages import Message
from knowledge.consulting.result import Result, leaning, result_of, weighted_shares
from knowledge.learned.consultation import LearnedConsultation
from knowledge.learned.routing import Place, cases_by_outcome
from knowledge.learned.tree import DECIDING_SHARE, evidence, part_of, rule_number
from knowledge.model.rules import Clause
from knowledge.text import amount, counted, listing, percent

if TYPE_CHECKING:
    from knowledge.tables.table import Records

_RANKING_LENGTH = 8


def undecided(consultation: LearnedConsultation, heading: str, result: Result) -> Iterator[Reply]:
    """Give a result's reasons and its ranking, and say which answers could settle it."""
    reasons = [*map(str, result.reasons)]
    if consultation.is_disputed:
        lines = reasons
    elif attribute := consultation.best_to_settle():
        lines = [f"Knowing {attribute.name} would best settle it.", *reasons]
    else:
        lines = [*reasons, _why_nothing_settles_it(consultation, result.evidence.counts)]
    yield Say(f"{heading} " + "\n".join(lines), is_key=True)
    yield _ranking(result)


def _why_nothing_settles_it(consultation: LearnedConsultation, counts: Mapping[str, float]) -> str:
    is_backed = weighted_shares(consultation)[0] >= DECIDING_SHARE - 1e-9
    if is_backed and None in consultation.answers.values():
        return "Too few cases back it to be sure, with an answer unknown."
    whole = sum(counts.values())
    if is_backed and consultation.in_force.method == "id3" and not 0 < whole < 1:
        return "A row of another outcome may fit these answers too."
    if counts and counts[consultation.conclusion] >= (DECIDING_SHARE - 1e-9) * whole:
        return "Too few cases back it to be sure."
    return "The cases with these answers do not agree."


def _ranking(result: Result) -> Grid:
    shares = [(each.outcome, each.share) for each in result.possible if each.share is not None]
    counts, whole = result.evidence.counts, sum(result.evidence.counts.values())
    urgent = f" ({Message('urgent')}!)"
    labels = {each.outcome: each.label + urgent * each.is_urgent for each in result.possible}
    rows = [
        [labels[outcome], percent(share), part_of(counts[outcome], whole, "case") if counts else ""]
        for outcome, share in shares[:_RANKING_LENGTH]
    ]
    if others := [share for _, share in shares[_RANKING_LENGTH:]]:
        rows.append([f"{len(others):,} others", percent(sum(others)), ""])
    return Grid(rows, "<><", in_chat=True)


def why(consultation: LearnedConsultation, known: str) -> Iterator[Reply]:
    attribute, tree = consultation.question, consultation.tree
    assert attribute
    yield from _stand_in(consultation)
    waiting = [s for s in consultation.places if s.is_waiting and s.node.attribute is attribute]
    place = max(waiting, key=lambda each: each.weight)
    given = {name for name, answer in consultation.answers.items() if answer is not None}
    if len(consultation.places) > 1:
        way = listing(_described(place))
        yield Say(f"{known}.\nThis matters most where {way} ({percent(place.weight)} likely).")
    elif tree.has_evidence and given <= place.node.conditions().keys():
        # A node's count is true of the answers only if it was reached by all of them.
        yield Say(f"{known}, which leaves {counted(place.node.weight, 'case')}.")
    else:
        yield Say(f"{known}.")
    children = place.node.children
    rows = [
        [attribute.describe(child.condition), _leads_to(consultation, place._replace(node=child))]
        for child in children[:MOST_LINES]
    ]
    if len(children) > MOST_LINES:
        rows.append(["...", counted(len(children) - MOST_LINES, "more answer")])
    if place.node.lacks_branch:
        others = attribute.describe(place.node.values_without_branch())
        rows.append([others, f"an estimate: {_label(place)}"])
    yield Grid(rows, in_chat=True)


def how(consultation: LearnedConsultation, first_rule: int) -> Iterator[Reply]:
    """`first_rule` is the number that `rules` gives the tree's first leaf."""
    endings = sorted((s for s in consultation.endings if s.weight), key=lambda place: -place.weight)
    yield from _stand_in(consultation)
    if consultation.question:
        yield from _so_far(consultation)
        return
    if len(endings) > 1:
        yield Say("More than one rule fits the answers.")
        rows = [
            [
                percent(place.weight),
                f"{_title(consultation, place, first_rule)}: "
                f"{listing(_described(place))}, so {_conclusion(place)}",
            ]
            for place in endings[:MOST_LINES]
        ]
        yield Grid(rows, "><", in_chat=True)
        if len(endings) > MOST_LINES:
            yield Aside(f"and {counted(len(endings) - MOST_LINES, 'less likely rule')}")
        return
    [place] = endings
    title = _title(consultation, place, first_rule)
    yield Say(f"{title[0].upper()}{title[1:]}:")
    rows = [*_steps(consultation, place), ["then", _label(place), _support(place)]]
    yield Grid(rows, "><", in_chat=True)


def _so_far(consultation: LearnedConsultation) -> Iterator[Reply]:
    places = consultation.places
    if len(places) == 1 and (steps := _steps(consultation, places[0])):
        yield Say("So far:")
        yield Grid(steps, "><", in_chat=True)
    yield Say(f"Nothing is concluded yet. {leaning(consultation)}")
    yield _ranking(result_of(consultation))


def _steps(consultation: LearnedConsultation, place: Place) -> list[list[str]]:
    rows: list[list[str]] = []
    for fork, node in pairwise(place.node.path()):
        assert fork.attribute
        clause = Clause(fork.attribute, node.condition)
        given = describe_answer(fork.attribute, consultation.answers.get(fork.attribute.name))
        yours = "" if given == fork.attribute.describe(node.condition) else f" (yours: {given})"
        left = f"leaves {counted(node.weight, 'case')}" if consultation.tree.has_evidence else ""
        rows.append(["and" if rows else "if", clause.describe() + yours, left])
    return rows


def _stand_in(consultation: LearnedConsultation) -> Iterator[Reply]:
    if consultation.without:
        cases = consultation.in_force.cases or 0
        is_sampled = cases != consultation.tree.cases
        sample = f", from a sample of {counted(cases, 'case')}" if is_sampled else ""
        yield Aside(f"I am working it out without {listing(consultation.without, 'or')}{sample}.")


def table_of(table: "Records", cases: Sequence[int], names: Sequence[str]) -> Grid:
    rows = [
        [str(table.rows[case]), *(table.cell(name, case) for name in names), table.outcome_of(case)]
        for case in cases
    ]
    return Grid(rows, "><", header=["row", *names, table.target], in_chat=True)


def _leads_to(consultation: LearnedConsultation, place: Place) -> str:
    tree, counts = consultation.tree, cases_by_outcome(consultation.beyond(place))
    outcomes = [
        tree.label(outcome) + (f" ({_rounded(cases)})" if tree.has_evidence else "")
        for outcome, cases in counts.most_common()
    ]
    return f"leads to {listing(outcomes, 'or', 3)}"


def _rounded(cases: float) -> str:
    return amount(round(cases)) if cases > 0.5 else "under 1 case"


def _described(place: Place) -> list[str]:
    return [clause.describe() for clause in place.node.tree.clauses(place.node.conditions())]


def _title(consultation: LearnedConsultation, place: Place, first_rule: int) -> str:
    if place.is_estimate:
        assert place.node.attribute
        return f"an estimate, as the tree has no branch for that {place.node.attribute.name}"
    if place.is_waiting:
        return "the rules from here on"
    if consultation.without:  # `rules` does not list a stand-in's, so a number would mislead.
        return "its rule"
    return f"rule {first_rule - 1 + rule_number(place.node)}"


def _support(place: Place) -> str:
    return evidence([place.node]) if place.is_waiting else place.node.support


def _label(place: Place) -> str:
    return place.node.tree.label(place.node.conclusion)


def _conclusion(place: Place) -> str:
    outcome = f"mostly {_label(place)}" if place.is_waiting else _label(place)
    return f"{outcome} ({_support(place)})" if _support(place) else outcome
