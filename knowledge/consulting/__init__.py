"""One case: its answers are followed down the tree, and explained."""

from collections.abc import Mapping
from itertools import islice

from knowledge.answering.answers import Answers
from knowledge.consultation import Consultation, Proposal
from knowledge.consulting.turns import describe_turn
from knowledge.corrected import consultation_of_table, corrected
from knowledge.linked.consultation import LinkedConsultation
from knowledge.linked.tree import LinkedTree
from knowledge.model.tree import Tree

Consultation.describer = describe_turn


def consult(tree: Tree, answers: Mapping[str, object] | None = None) -> Consultation:
    """Begin a consultation. Answers are text as a person types it, numbers, or None."""
    consultation = consultation_of(tree, {})
    for name, answer in (answers or {}).items():
        consultation = consultation.answer(name, answer)
    return consultation


def consultation_of(tree: Tree, answers: Answers) -> Consultation:
    """As `consult`, for exact names and answers that have been read already."""
    if isinstance(tree, LinkedTree):
        return corrected(LinkedConsultation, tree, answers)
    return consultation_of_table(tree, answers)


def what_if(consultation: Consultation, most: int | None = None) -> list[Proposal]:
    """Return the fewest changes to definite answers for each other outcome, the nearest first."""
    return list(islice(consultation.proposals(), most))
