"""One case: its answers are followed down the tree, and explained."""

from collections.abc import Mapping
from itertools import islice

from knowledge.answering.answers import Answers
from knowledge.consultation import Consultation, Proposal
from knowledge.consulting.corrected import BY_KIND, CorrectedConsultation
from knowledge.model.tree import Tree


def consult(tree: Tree, answers: Mapping[str, object] | None = None) -> Consultation:
    """Begin a consultation. Answers are text as a person types it, numbers, or None."""
    consultation = consultation_of(tree, {})
    for name, answer in (answers or {}).items():
        consultation = consultation.answer(name, answer)
    return consultation


def consultation_of(tree: Tree, answers: Answers) -> Consultation:
    """As `consult`, for exact names and answers that have been read already."""
    kind = CorrectedConsultation if tree.lessons else BY_KIND[tree.kind]
    return kind(tree, answers)


def what_if(consultation: Consultation, most: int | None = None) -> list[Proposal]:
    """Return the fewest changes to definite answers for each other outcome, the nearest first."""
    return list(islice(consultation.proposals(), most))
