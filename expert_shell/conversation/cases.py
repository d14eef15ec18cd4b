"""How the expert speaks of a learned tree, whose evidence is its cases."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from expert_shell.output.replies import MOST_LINES, Aside, Grid, Reply, Say
from knowledge.answering.answers import describe_answer
from knowledge.learned.consultation import LearnedConsultation
from knowledge.learned.routing import Place
from knowledge.learned.tree import DECIDING_SHARE, SIZEABLE_SHARE, evidence, part_of, rule_number
from knowledge.model.rules import Clause
from knowledge.text import amount, counted, listing, percent

if TYPE_CHECKING:
    from knowledge.tables.table import Records

_RANKING_LENGTH = 8


def support(consultation: LearnedConsultation) -> str:
    """Return what stands in brackets after a decided conclusion."""
    if consultation.is_estimate or consultation.tree.cases is None:
        return ""
    if len(consultation.places) > 1:
        return "every way that is open leads to it"
    noun = "sampled case" if _is_sampled(consultation) else "matching case"
    return evidence([place.node for place in consultation.endings], noun)


def cautions(consultation: LearnedConsultation) -> Iterator[str]:
    """Yield what a person should know about a decided conclusion."""
    if consultation.is_estimate:
        yield _estimate(consultation)
    if consultation.without:
        may_differ = ", which could still change it" if len(consultation.shares) > 1 else ""
        yield f"This was reached without knowing {listing(consultation.without, 'or')}{may_differ}."
    if not consultation.tree.has_evidence:
        return
    leader, shares = consultation.conclusion, consultation.shares
    rival = max(shares.keys() - {leader}, key=lambda name: (shares[name], name), default=None)
    if rival and shares[rival] >= SIZEABLE_SHARE - 1e-9:
        yield f"It could also be {rival} ({_share_of(consultation, rival)})."
    if shares.get(leader, 0) < DECIDING_SHARE - 1e-9 and _importance_counts(consultation):
        yield f"{leader} is chosen because it is the more important not to miss."


def undecided(consultation: LearnedConsultation, lead: str) -> Iterator[Reply]:
    leader = consultation.conclusion
    if consultation.is_disputed:
        lines = [
            f"Without {listing(consultation.without, 'or')}, it leans to {leader}.",
            "Yet the full tree would not give that, whatever the unknown answers are.",
        ]
    elif attribute := consultation.best_to_settle():
        lines = [f"Knowing {attribute.name} would best settle it.", _leaning(consultation)]
    else:
        lines = [_leaning(consultation), _disagreement(consultation)]
    yield Say(f"{lead}. " + "\n".join(lines), is_key=True)
    yield _ranking(consultation)
    if consultation.is_estimate:
        yield Aside(_estimate(consultation))
    if consultation.tree.cases is None:
        yield Aside("This tree has no case counts, so every branch weighs the same.")


def _weighted_shares(consultation: LearnedConsultation) -> list[float]:
    """Return the shares after importance, the leader's first."""
    outcome, shares = consultation.tree.outcome, consultation.shares
    weights = [share * outcome(name).importance for name, share in shares.items()]
    return [weight / sum(weights) for weight in weights]


def is_tie(consultation: LearnedConsultation) -> bool:
    first, second, *_ = [*_weighted_shares(consultation), 0, 0]
    return math.isclose(first, second)


def _leaning(consultation: LearnedConsultation) -> str:
    leader, shares = consultation.conclusion, consultation.shares
    if is_tie(consultation):
        return "It is a tie."
    if max(shares.values()) > shares.get(leader, 0) + 1e-9:
        return f"It leans to {leader}, the more important not to miss."
    return f"It leans to {leader}."


def _disagreement(consultation: LearnedConsultation) -> str:
    is_backed = _weighted_shares(consultation)[0] >= DECIDING_SHARE - 1e-9
    if is_backed and None in consultation.answers.values():
        return "Too few cases back it to be sure, with an answer unknown."
    if is_backed and consultation.in_force.method == "id3":
        return "A row of another outcome may fit these answers too."
    return "The cases with these answers do not agree."


def _ranking(consultation: LearnedConsultation) -> Grid:
    shares = consultation.shares
    rows = [[outcome, percent(share)] for outcome, share in [*shares.items()][:_RANKING_LENGTH]]
    if _is_countable(consultation):
        rows = [[*row, _share_of(consultation, row[0])] for row in rows]
    if others := [*shares.values()][_RANKING_LENGTH:]:
        summary = [f"{len(others):,} others", percent(sum(others))]
        rows.append([*summary, ""] if _is_countable(consultation) else summary)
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
    elif tree.has_evidence and given <= place.node.conditions().keys():  # It counts by no others.
        yield Say(f"{known}, which leaves {counted(place.node.weight, 'case')}.")
    else:
        yield Say(f"{known}.")
    children = place.node.children
    rows = [
        [attribute.describe(child.condition), _leads_to(consultation, place._replace(node=child))]
        for child in children[:MOST_LINES]
    ]
    if len(children) > MOST_LINES:
        rows.append(["...", f"{len(children) - MOST_LINES:,} more branches"])
    if place.node.lacks_branch:
        rows.append(
            [
                attribute.describe(place.node.values_without_branch()),
                f"an estimate: {place.node.conclusion}",
            ]
        )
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
                f"{listing(_described(place))}, so {_result(place)}",
            ]
            for place in endings[:MOST_LINES]
        ]
        yield Grid(rows, "><", in_chat=True)
        if len(endings) > MOST_LINES:
            yield Aside(f"and {len(endings) - MOST_LINES:,} less likely rules")
        return
    [place] = endings
    title = _title(consultation, place, first_rule)
    yield Say(f"{title[0].upper()}{title[1:]}:")
    rows = [*_steps(consultation, place), ["then", place.node.conclusion, _backing(place)]]
    yield Grid(rows, "><", in_chat=True)


def _so_far(consultation: LearnedConsultation) -> Iterator[Reply]:
    places = consultation.places
    if len(places) == 1 and (steps := _steps(consultation, places[0])):
        yield Say("So far:")
        yield Grid(steps, "><", in_chat=True)
    yield Say(f"Nothing is concluded yet. {_leaning(consultation)}")
    yield _ranking(consultation)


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
        sample = f", on a sample of {counted(cases, 'case')}" if _is_sampled(consultation) else ""
        yield Aside(f"This is a tree grown without {listing(consultation.without, 'or')}{sample}.")


def _is_sampled(consultation: LearnedConsultation) -> bool:
    return consultation.in_force.cases != consultation.tree.cases


def table_of(table: "Records", cases: Sequence[int], names: Sequence[str]) -> Grid:
    rows = [
        [str(table.rows[case]), *(table.cell(name, case) for name in names), table.outcome_of(case)]
        for case in cases
    ]
    return Grid(rows, "><", header=["row", *names, table.target], in_chat=True)


def _is_countable(consultation: LearnedConsultation) -> bool:
    """Whether the answers lead one way only, to cases that have those very answers."""
    is_one_way = len(consultation.places) == len(consultation.endings) == 1
    return is_one_way and consultation.tree.has_evidence and not consultation.is_estimate


def _share_of(consultation: LearnedConsultation, outcome: str) -> str:
    if not _is_countable(consultation):
        return percent(consultation.shares[outcome])
    node = consultation.endings[0].node
    return part_of(node.counts[outcome], node.weight, "case")


def _importance_counts(consultation: LearnedConsultation) -> bool:
    return len({consultation.tree.outcome(name).importance for name in consultation.shares}) > 1


def _estimate(consultation: LearnedConsultation) -> str:
    fork = next(place.node for place in consultation.places if place.is_estimate and place.weight)
    assert fork.attribute
    lacking = "the tree has no branch" if consultation.tree.cases is None else "there is no case"
    return f"This is an estimate: at this point {lacking} for that {fork.attribute.name}."


def _leads_to(consultation: LearnedConsultation, place: Place) -> str:
    counts: dict[str, float] = {}
    for ending in consultation.beyond(place):
        for outcome, count in ending.node.counts.items() if ending.weight else ():
            counts[outcome] = counts.get(outcome, 0) + count
    outcomes = sorted(counts, key=lambda outcome: -counts[outcome])
    if consultation.tree.has_evidence:
        outcomes = [f"{outcome} ({_cases(counts[outcome])})" for outcome in outcomes]
    return f"leads to {listing(outcomes, 'or', 3)}"


def _cases(count: float) -> str:
    return amount(round(count)) if count > 0.5 else "part of one"


def _described(place: Place) -> list[str]:
    return [clause.describe() for clause in place.node.tree.clauses(place.node.conditions())]


def _title(consultation: LearnedConsultation, place: Place, first_rule: int) -> str:
    if place.is_estimate:
        assert place.node.attribute
        return f"an estimate, for want of a branch for that {place.node.attribute.name}"
    if place.is_waiting:
        return "the rules from here on"
    if consultation.without:  # `rules` does not list a stand-in's, so a number would mislead.
        return "its rule"
    return f"rule {first_rule - 1 + rule_number(place.node)}"


def _backing(place: Place) -> str:
    return evidence([place.node]) if place.is_waiting else place.node.remark


def _result(place: Place) -> str:
    outcome = f"mostly {place.node.conclusion}" if place.is_waiting else place.node.conclusion
    return f"{outcome} ({_backing(place)})" if _backing(place) else outcome
