"""Reads a description that answers several questions: "I'm young and my tears are normal"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from knowledge.answering import english
from knowledge.answering.amounts import names_its_unit
from knowledge.answering.answers import Answer, Guess
from knowledge.answering.english import BREAK, DOUBTS, GENERAL, NEGATIONS, SUBJECTS, split
from knowledge.answering.sentences import find_answer, is_question, words_said
from knowledge.answering.topics import Topic, telling
from knowledge.model.attributes import Attribute
from knowledge.model.tree import Tree
from knowledge.text import fold

_PLACES = ("on", "from")
_OF_ONESELF = re.compile(r"i (?:am \d+(?: years old)?|feel (?!not)\w+)")
_SUPPOSING = {"if", "unless", "whether", "when", "wish", "assuming", "pretend", "?"}
_FRESH_STARTS = {*SUBJECTS, *english.LINKS, "no", "not", "but", "just", "only"}


class Description(NamedTuple):
    facts: dict[str, Answer]
    is_plain: bool
    unread: list[str]  # the clauses that gave no fact
    names_others: bool = False  # It names an attribute that is not being asked about.


class _Fact(NamedTuple):
    topic: Topic
    answer: Answer
    is_named: bool  # The clause names the attribute, and not only its value.

    @property
    def name(self) -> str:
        return self.topic.attribute.name


def read_description(
    tree: Tree, text: str, asked: Attribute | None, *, is_opening: bool
) -> Description:
    words = words_said(tree, text)
    if is_question(text) or _SUPPOSING.intersection(words):
        return Description({}, False, [])
    topics = [Topic(tree, each) for each in tree.attributes]
    readings = [*_readings(topics, words, asked)]
    found = [(clause, fact) for clause, fact in readings if fact]
    unread = [clause for clause, fact in readings if not (fact or _is_small_talk(clause))]

    def is_sure(clause: list[str], fact: _Fact) -> bool:
        """An opening description may give a bare value, though not as in "yes, but mild"."""
        is_qualifier = english.YES.fullmatch(words[0]) and clause[0] not in SUBJECTS
        is_expected = is_opening and (len(readings) > 1 or clause[0] == "i") and not is_qualifier
        return fact.is_named or is_expected or fact.topic.attribute is asked

    is_plain = all(is_sure(clause, fact) for clause, fact in found)
    is_plain &= not any(_may_take_back(topics, clause) for clause in unread)
    facts = {fact.name: fact.answer for _, fact in found}
    doubted = {
        fact.name
        for _, fact in found
        if facts[fact.name] != fact.answer or _is_spoken_of_again(fact, readings)
    }
    unread += [clause for clause, fact in found if fact.name in doubted]
    kept = {name: answer for name, answer in facts.items() if name not in doubted}
    own = Topic(tree, asked).stems if asked else set()
    names_others = any((telling(words) - own) & topic.stems for topic in topics)
    return Description(kept, is_plain, [*map(" ".join, unread)], names_others)


def _readings(
    topics: list[Topic], words: list[str], asked: Attribute | None
) -> Iterator[tuple[list[str], _Fact | None]]:
    """Yield each clause with its fact. A subject or a negation runs on into the next clauses."""
    is_of_another, negation = False, list[str]()
    for whole in _clauses(topics, words):
        if not (clause := whole[1:] if whole[0] == "but" else whole):
            continue
        if whole[0] in _FRESH_STARTS or (english.LINKS | NEGATIONS).intersection(clause):
            negation = []
        is_of_another &= clause[0] not in ("i", "my", "the", "there")
        fact = None if is_of_another else _fact(topics, clause, asked)
        yield clause, None if fact and negation and _may_be_negated(negation, fact) else fact
        if NEGATIONS.intersection(clause) and len(clause) > 1:
            negation = clause
        if not (fact or _is_small_talk(clause)):  # "My dog is old and has a cough."
            is_of_another |= not _is_of_the_case(topics, clause)


def _is_spoken_of_again(fact: _Fact, readings: list[tuple[list[str], _Fact | None]]) -> bool:
    """Whether another clause may overturn a fact, as in "no, I can't breathe"."""
    return any(
        telling(clause) & fact.topic.stems
        for clause, other in readings
        if other is None or not (fact.is_named or other.name == fact.name)
    )


def _is_small_talk(clause: list[str]) -> bool:
    return english.HARMLESS.issuperset(clause) or bool(_OF_ONESELF.fullmatch(" ".join(clause)))


def _is_of_the_case(topics: list[Topic], clause: list[str]) -> bool:
    """Whether a clause that gave no fact at least brings in nobody else."""
    if clause[0] in SUBJECTS - {"i"}:
        return False
    return any(telling(clause) & topic.stems for topic in topics) and DOUBTS.isdisjoint(clause)


def _may_take_back(topics: list[Topic], clause: list[str]) -> bool:
    """Whether a clause is like "but not any more", which may be about any other."""
    is_shaky = bool((NEGATIONS | DOUBTS).intersection(clause))
    return is_shaky and not any(telling(clause) & topic.stems for topic in topics)


def _may_be_negated(negation: list[str], fact: _Fact) -> bool:
    """It may in "I don't have a fever, cough", and not in "no rash, mild pain"."""
    is_terse = negation[0] in ("no", "not") and not fact.topic.yes_and_no
    return not (is_terse or fact.topic.attribute.is_number)


def _clauses(topics: list[Topic], words: list[str]) -> Iterator[list[str]]:
    """Yield the clauses, with one of its own for each item of "no fever, cough or rash"."""
    for clause in _with_lists_joined(_divided(topics, words)):
        first, *others = split(clause, "or") or [[]]
        if others and NEGATIONS.intersection(first) and not _is_of_one(topics, clause):
            stems = set().union(*(topic.stems for topic in topics))
            named = [start for topic in topics for start, _, _ in topic.mentions(first) if start]
            named += [i for i, word in enumerate(first) if english.stem(word) in stems]
            lead = first[: min(named, default=len(first))]  # "I have no", of "... fever or cough"
            if NEGATIONS.intersection(lead):
                yield from [first, *([*lead, *each] for each in others)]
                continue
        yield clause


def _divided(topics: list[Topic], words: list[str]) -> list[list[str]]:
    """Divide at commas, "and", "but" and "with", unless they are part of a value or a number."""
    mentions = [mention for topic in topics for mention in topic.mentions(words)]
    inside = {position for start, end, _ in mentions for position in range(start, end)}
    starts, marked = {mention.start for mention in mentions}, list[str]()
    for position, word in enumerate(words):
        before, after = words[:position], english.with_figures(words[position + 1 :][:3])
        is_in_number = "hundred" in before[-1:] or after[:2] == ["a", "half"]
        is_in_number |= "between" in before[-4:] and "and" not in before[-3:]
        is_joined = (
            is_in_number if word == "and" else english.EVERYTHING.fullmatch("".join(before[-1:]))
        )
        begins_phrase = word in ("with", "without") or (word in _PLACES and position + 1 in starts)
        if position in inside or (word in ("and", "but") and is_joined):
            marked.append(word)
        elif word in (BREAK, "and", "&"):
            marked.append("\0")
        elif begins_phrase or word == "but":
            marked += ["\0", word]
        else:
            marked.append("or" if word == "nor" else word)
    return split(marked, "\0")


def _with_lists_joined(clauses: list[list[str]]) -> list[list[str]]:
    """A list that begins with a negation and ends with "or" is all denied."""
    joined: list[list[str]] = []
    start = None  # of the list that may be going on
    for clause in clauses:
        is_item = not (_FRESH_STARTS - {"the"}).intersection(clause)
        if start is not None and is_item and "or" in clause:
            joined[start:] = [[word for item in joined[start:] for word in (*item, "or")] + clause]
            continue
        if not is_item:
            start = len(joined) if NEGATIONS.intersection(clause) and len(clause) > 1 else None
        joined.append(clause)
    return joined


def _is_of_one(topics: list[Topic], clause: list[str]) -> bool:
    """Whether an "or" is within one name, or between one attribute's values."""
    said = telling(clause)
    return any(said <= each.stems or len([*each.mentions(clause)]) > 1 for each in topics)


def _fact(topics: list[Topic], clause: list[str], asked: Attribute | None) -> _Fact | None:
    """Return the one attribute that a clause answers, its answer, and whether it is named."""
    said, candidates = telling(clause), []
    for topic in topics:
        named = said & topic.stems
        values = {value for mention in topic.mentions(clause) for value in mention.values}
        is_evident = any(
            value not in (topic.yes_and_no or ())
            and value[0].isalpha()
            and len(value) > 2
            and fold(value) not in GENERAL
            for value in values
        )
        is_evident |= topic.attribute.is_number and names_its_unit(topic, clause)
        is_evident |= "age" in topic.name and bool(re.fullmatch(r"i am \d+", " ".join(clause)))
        if named or is_evident or topic.attribute is asked:
            try:
                answer = find_answer(topic, clause)
            except LookupError:
                continue
            candidates.append(((len(named), topic.attribute is asked), topic, answer))
    best = max((rank for rank, _, _ in candidates), default=None)
    leaders = [(topic, answer) for rank, topic, answer in candidates if rank == best]
    if best is None or len(leaders) > 1:
        return None
    [(topic, answer)] = leaders
    return None if isinstance(answer, Guess) else _Fact(topic, answer, bool(best[0]))
