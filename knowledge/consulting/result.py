"""How a consultation stands, and why. The shell, the steps, the page and the JSON only render it.

The page's script chooses the same messages in `exports/page/reasons.js`, so change both together.
"""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from knowledge.answering.answers import describe_answer
from knowledge.consultation import Consultation
from knowledge.consulting.messages import Message
from knowledge.learned.consultation import LearnedConsultation
from knowledge.learned.routing import cases_by_outcome
from knowledge.learned.tree import DECIDING_SHARE, SIZEABLE_SHARE, part_of
from knowledge.linked.consultation import LinkedConsultation
from knowledge.model.tree import JOINT, KEY, RULES, Details, Row
from knowledge.text import amount, listing, percent, rows_named
from knowledge.values.conditions import Condition
from knowledge.written.collected import SumConsultation
from knowledge.written.collecting import write_total
from knowledge.written.consultation import KeyConsultation

MOST_DESCRIBED = 3  # rows of a key


class Possible(NamedTuple):
    """An outcome that is still open. Rules give it no share, but its details and its advice."""

    outcome: str
    share: float | None
    details: Details
    advice: str
    label: str
    is_urgent: bool

    @property
    def notes(self) -> list[str]:
        return describe_notes(self.is_urgent, self.details, self.advice)


class Evidence(NamedTuple):
    """What backs the leading outcome."""

    brief: str = ""  # to stand in brackets after it, such as "row 7"
    sentence: Message | None = None  # the same, for the page
    rule: Mapping[str, Condition] = {}  # what the rule requires, if just one applies
    counts: Mapping[str, float] = {}  # each outcome's cases, if the answers reach just one node

    @property
    def in_brackets(self) -> str:
        return f" ({self.brief})" if self.brief else ""


class Result(NamedTuple):
    consultation: Consultation
    decided: bool
    conclusion: str | None
    possible: tuple[Possible, ...]  # the leading one first
    details: Details  # of a decided conclusion, with their labels
    advice: str
    evidence: Evidence
    reasons: tuple[Message, ...]  # why it is undecided, or what to bear in mind if it is decided
    hits: tuple[Possible, ...] = ()  # under the policy `all`, the outcomes that are sure to apply

    @property
    def label(self) -> str:
        """The conclusion as people see it."""
        if self.decided and len(self.hits) > 1:
            return JOINT.join(each.label for each in self.hits)
        return self.consultation.tree.label(self.conclusion)

    @property
    def is_urgent(self) -> bool:
        outcomes = self.hits or self.consultation.tree.outcomes_in(self.conclusion or "")
        return self.decided and any(each.is_urgent for each in outcomes)

    @property
    def is_a_list(self) -> bool:
        return self.consultation.hits is not None

    @property
    def described(self) -> list[Row]:
        """The rows of a key to check the specimen against: those that fit, or else the nearest."""
        key = self.consultation.untaught
        if not isinstance(key, KeyConsultation) or self.consultation.is_overruled:
            return []
        rows = key.rows or [key.nearest[0].row]
        return [row for row in rows[:MOST_DESCRIBED] if row.conditions]

    def to_dict(self) -> dict[str, object]:
        """Return what `consult --json` prints."""
        consultation = self.consultation
        plain: dict[str, object] = {
            "asked": consultation.asked,
            "conclusion": self.conclusion,
            "decided": self.decided,
            "shares": dict(consultation.shares),
            "estimate": consultation.is_estimate,
            "possible": [each.outcome for each in self.possible],
            "rows": [row.number for row in consultation.rows],
            "details": dict(consultation.details),
            "taught": consultation.lesson is not None,
        }
        if consultation.hits is not None:
            hits = consultation.hits
            plain["hits"] = [
                {"conclusion": each.outcome, "details": {**each.details}} for each in hits
            ]
        if isinstance(linked := consultation.untaught, LinkedConsultation):
            plain["chain"] = [
                {
                    "table": each.tree.title,
                    "conclusion": each.conclusion if each.decided else None,
                    "rows": [row.number for row in each.rows],
                }
                for each in map(linked.part, linked.chain)
            ]
        return plain


def result_of(consultation: Consultation) -> Result:
    evidence, reasons = _explain(consultation)
    conclusion, hits = consultation.conclusion, consultation.hits or ()
    details = consultation.details_of(conclusion) if conclusion and consultation.decided else {}
    return Result(
        consultation,
        consultation.decided,
        conclusion,
        tuple(_possible(consultation, outcome) for outcome in consultation.possible),
        consultation.tree.label_details(details),
        consultation.advice,
        evidence,
        tuple(reasons),
        tuple(_possible(consultation, name) for name in dict.fromkeys(row.outcome for row in hits)),
    )


def _possible(consultation: Consultation, outcome: str) -> Possible:
    tree, share = consultation.tree, consultation.shares.get(outcome)
    label, is_urgent = tree.label(outcome), any(o.is_urgent for o in tree.outcomes_in(outcome))
    if tree.kind != RULES:
        return Possible(outcome, share, {}, "", label, is_urgent)
    details = tree.label_details(consultation.details_of(outcome))
    return Possible(outcome, share, details, consultation.advice_for(outcome), label, is_urgent)


def describe_notes(is_urgent: bool, details: Details, *more: str) -> list[str]:
    """Return the lines that go under an outcome."""
    urgent = f"{Message('urgent')}!" if is_urgent else ""
    return [*filter(None, [urgent, *describe_details(details), *more])]


def describe_details(details: Details) -> list[str]:
    """Write each detail as "Urgency: Red", or as "Urgency: Red or Amber"."""
    return [
        f"{name}: {listing([text or Message('blank') for text in texts], 'or', None)}"
        for name, texts in details.items()
    ]


def as_taught(conditions: Mapping[str, Condition]) -> Evidence:
    return Evidence("as taught", Message("taught"), conditions)


def _leader(consultation: Consultation) -> str:
    return consultation.tree.label(consultation.conclusion)


def _explain(consultation: Consultation) -> tuple[Evidence, list[Message]]:
    untaught, lesson = consultation.untaught, consultation.lesson
    if not consultation.decided and (lesson or untaught.decided):
        return Evidence(), [Message("unless_taught", outcome=_leader(consultation))]
    if lesson and consultation.is_overruled:
        return as_taught(lesson.conditions), [*_what_was_overruled(untaught)]
    if isinstance(untaught, LinkedConsultation):
        return _evidence_of_tables(untaught), [*_reasons_of_tables(untaught)]
    if isinstance(untaught, SumConsultation):
        return Evidence(), [*_reasons_of_a_sum(untaught)]
    if isinstance(untaught, LearnedConsultation):
        return _evidence_of_cases(untaught), [*_reasons_of_cases(untaught)]
    return _evidence_of_rows(untaught), [*_reasons_of_rows(untaught)]


def _what_was_overruled(untaught: Consultation) -> Iterator[Message]:
    if (untaught.question and not untaught.is_confirming) or not untaught.possible:
        return
    if untaught.decided:
        evidence, _ = _explain(untaught)
        yield Message("overruled", outcome=_leader(untaught), evidence=evidence.in_brackets)
    else:
        yield Message("overruled_undecided")


def _evidence_of_tables(consultation: LinkedConsultation) -> Evidence:
    if not consultation.decided:
        return Evidence()
    if len(consultation.last) > 1:
        return Evidence("whatever the missing answers are", Message("every_way"))
    [last] = consultation.last
    (brief, sentence, *_), title = _explain(last)[0], last.tree.title
    if sentence and sentence.key == "row":
        sentence = Message("row_in", table=title, **sentence.parts)
    return Evidence(f"{title}, {brief}" if brief else title, sentence)


def _reasons_of_tables(consultation: LinkedConsultation) -> Iterator[Message]:
    """Give each value that was worked out, and each table's own reasons."""
    for index in consultation.chain:
        own = consultation.part(index)
        for name, inner in consultation.worked_out(index).items():
            value = own.answers[name]
            if inner in consultation.chain and value is not None:
                shown = describe_answer(own.tree.attribute(name), value)
                yield Message("worked_out", name=consultation.tree.heading(name), value=shown)
        share = own.shares.get(own.conclusion or "", 1)
        if own.decided and percent(share) != "100%":
            yield Message(
                "from_cases", name=own.tree.heading(own.tree.target), share=percent(share)
            )
        is_a_value = index not in consultation.route() and own.tree.is_collecting
        if own.decided == consultation.decided and not (is_a_value or own.question):
            for reason in _explain(own)[1]:
                yield Message("in_table", table=own.tree.title, name=own.tree.target, text=reason)


def _reasons_of_a_sum(consultation: SumConsultation) -> Iterator[Message]:
    if not consultation.decided:
        totals, _ = consultation.situation.totals
        yield Message("total_between", low=write_total(totals[0]), high=write_total(totals[-1]))


def _evidence_of_rows(consultation: Consultation) -> Evidence:
    rows = consultation.rows
    if consultation.hits is not None and len(rows) > 1:
        return Evidence(rows_named([row.number for row in consultation.hits]))
    brief = f"row {listing([row.number for row in rows], 'or', 4)}" if rows else ""
    if len(rows) == 1 and consultation.decided:
        return Evidence(brief, Message("row", row=rows[0].number), rows[0].conditions)
    return Evidence(brief, Message("every_way") if consultation.decided else None)


def _reasons_of_rows(consultation: Consultation) -> Iterator[Message]:
    if not consultation.rows:
        yield Message("no_row" if consultation.tree.kind == KEY else "no_rule")
    elif not consultation.decided:
        if consultation.tree.kind == KEY and len(consultation.possible) == 1:
            yield Message("unchecked", outcome=_leader(consultation))
        if rows := consultation.disputed_rows:
            yield Message("rows_disagree", rows=", ".join(str(row.number) for row in rows))
        if consultation.may_be_uncovered:
            yield Message("maybe_no_rule")


def _evidence_of_cases(consultation: LearnedConsultation) -> Evidence:
    first, *other_ways = consultation.places
    if other_ways:
        if consultation.decided and not consultation.is_estimate:
            return Evidence("whatever the missing answers are", Message("every_way"))
        return Evidence()
    # A tree that does without an answer may skip others too, so its cases need not match them.
    has_unknown = None in consultation.answers.values()
    if has_unknown or consultation.is_estimate or not consultation.tree.has_evidence:
        return Evidence(rule=first.conditions())
    counts = cases_by_outcome(consultation.endings)
    part, whole = counts[consultation.conclusion], counts.total()
    sentence = _in_whole_cases(part, whole)
    at_node = counts if len(consultation.endings) == 1 else {}
    return Evidence(part_of(part, whole, "matching case"), sentence, first.conditions(), at_node)


def _in_whole_cases(part: float, whole: float) -> Message | None:
    """A case with a missing value is shared among branches. Say nothing if rounding misleads."""
    some, every = (math.floor(each + 0.500001) for each in (part, whole))
    if not some or (some == every and part < 0.95 * whole):
        return None
    is_exact = abs(part - some) + abs(whole - every) < 1e-6
    shown = amount(some) if is_exact else Message("about", number=amount(some))
    return Message("cases", part=shown, whole=amount(every))


def _reasons_of_cases(consultation: LearnedConsultation) -> Iterator[Message]:
    tree, leader, shares = consultation.tree, consultation.conclusion, consultation.shares
    if not consultation.decided:
        yield leaning(consultation)
    if consultation.is_estimate:
        yield Message("estimate")
    elif not tree.has_evidence and len(shares) > 1:
        yield Message("no_counts")
    if not consultation.decided:
        return
    for name in consultation.without:
        yield Message("without", question=name)
    if consultation.without and len(shares) > 1:
        yield Message("may_change")
    for name, share in shares.items():
        if tree.has_evidence and name != leader and share >= SIZEABLE_SHARE - 1e-9:
            yield Message("could_also", outcome=tree.label(name), share=percent(share))
    least = min(tree.outcome(name).importance for name in shares)
    if shares.get(leader, 0) < DECIDING_SHARE - 1e-9 and tree.outcome(leader).importance > least:
        yield Message("important", outcome=_leader(consultation))


def leaning(consultation: LearnedConsultation) -> Message:
    """Say which way the cases lean, while they decide nothing."""
    leader, shares = consultation.conclusion, consultation.shares
    if consultation.is_disputed:
        return Message("disputed", outcome=_leader(consultation))
    if _is_tie(consultation):
        return Message("tie")
    is_outnumbered = max(shares.values()) > shares.get(leader, 0) + 1e-9
    return Message("important" if is_outnumbered else "leans", outcome=_leader(consultation))


def weighted_shares(consultation: Consultation) -> list[float]:
    """Return the shares once each is weighted by its outcome's importance, the leader's first."""
    outcome, shares = consultation.tree.outcome, consultation.shares
    weights = [share * outcome(name).importance for name, share in shares.items()]
    return [weight / sum(weights) for weight in weights]


def _is_tie(consultation: Consultation) -> bool:
    first, second, *_ = [*weighted_shares(consultation), 0, 0]
    return math.isclose(first, second)
