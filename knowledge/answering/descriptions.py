"""Reads a description that answers several questions: "I'm young and my tears are normal"."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from knowledge.answering import english
from knowledge.answering.amounts import names_its_unit
from knowledge.answering.answers import Answer, Guess
from knowledge.answering.english import BREAK, DOUBTS, NEGATIONS, SUBJECTS, is_negated, split
from knowledge.answering.sentences import find_answer, is_question, words_said
from knowledge.answering.topics import Topic, key_stems
from knowledge.model.attributes import Attribute
from knowledge.model.tree import Tree
from knowledge.text import fold

_PLACES = ("on", "from")
_OF_ONESELF = re.compile(r"i (?:am \d+(?: years old)?|feel (?!not)\w+)")
_SUPPOSING = {"if", "unless", "whether", "when", "wish", "assuming", "pretend", "?"}
_FRESH_STARTS = {*SUBJECTS, *english.LINKING_VERBS, "no", "not", "but", "just", "only"}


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
    names_others = any((key_stems(words) - own) & topic.stems for topic in topics)
    return Description(kept, is_plain, [*map(" ".join, unread)], names_others)


def _readings(
    topics: list[Topic], words: list[str], asked: Attribute | None
) -> Iterator[tuple[list[str], _Fact | None]]:
    """Yield each clause with its fact. A subject or a negation runs on into the next clauses."""
    is_of_someone_else, negation = False, list[str]()
    for whole in _clauses(topics, words):
        if not (clause := whole[1:] if whole[0] == "but" else whole):
            continue
        if whole[0] in _FRESH_STARTS or (english.LINKING_VERBS | NEGATIONS).intersection(clause):
            negation = []
        is_of_someone_else &= clause[0] not in ("i", "my", "the", "there")
        fact = None if is_of_someone_else else _fact(topics, clause, asked)
        yield clause, None if fact and negation and _may_be_negated(negation, fact) else fact
        if is_negated(clause) and len(clause) > 1:
            negation = clause
        if not (fact or _is_small_talk(clause)):  # "My dog is old and has a cough."
            is_of_someone_else |= not _is_about_the_same_person(topics, clause)


def _is_spoken_of_again(fact: _Fact, readings: list[tuple[list[str], _Fact | None]]) -> bool:
    """Whether another clause may overturn a fact, as in "no, I can't breathe"."""
    return any(
        fact.topic.comes_up_in(clause)
        for clause, other in readings
        if other is None or not (fact.is_named or other.name == fact.name)
    )


def _is_small_talk(clause: list[str]) -> bool:
    return english.HARMLESS.issuperset(clause) or bool(_OF_ONESELF.fullmatch(" ".join(clause)))


def _is_about_the_same_person(topics: list[Topic], clause: list[str]) -> bool:
    """Whether a clause that gave no fact at least brings in nobody else."""
    if clause[0] in SUBJECTS - {"i"}:
        return False
    return any(topic.comes_up_in(clause) for topic in topics) and DOUBTS.isdisjoint(clause)


def _may_take_back(topics: list[Topic], clause: list[str]) -> bool:
    """Whether a clause is like "but not any more", which may be about any other."""
    is_shaky = bool((NEGATIONS | DOUBTS).intersection(clause))
    return is_shaky and not any(topic.comes_up_in(clause) for topic in topics)


def _may_be_negated(negation: list[str], fact: _Fact) -> bool:
    """It may carry over in "I don't have a fever, cough", but not in "no rash, mild pain"."""
    is_terse = negation[0] in ("no", "not") and not fact.topic.yes_and_no
    return not (is_terse or fact.topic.attribute.is_number)


def _clauses(topics: list[Topic], words: list[str]) -> Iterator[list[str]]:
    """Yield the clauses, with one of its own for each item of "no fever, cough or rash"."""
    for clause in _with_lists_joined(_divided(topics, words)):
        first, *others = split(clause, "or") or [[]]
        if others and is_negated(first) and not _is_about_one_topic(topics, clause):
            named = [start for topic in topics for start, _, _ in topic.mentions(first) if start]
            named += [i for i, word in enumerate(first) if any(t.is_own(word) for t in topics)]
            lead = first[: min(named, default=len(first))]  # "I have no", of "... fever or cough"
            if is_negated(lead):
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
        is_anything_but = word == "but" and english.EVERYTHING.fullmatch("".join(before[-1:]))
        begins_phrase = word in ("with", "without") or (word in _PLACES and position + 1 in starts)
        if position in inside or is_anything_but or (word == "and" and is_in_number):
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
            start = len(joined) if is_negated(clause) and len(clause) > 1 else None
        joined.append(clause)
    return joined


def _is_about_one_topic(topics: list[Topic], clause: list[str]) -> bool:
    """Whether an "or" is within one name, or between one attribute's values."""
    said = key_stems(clause)
    return any(said <= each.stems or len([*each.mentions(clause)]) > 1 for each in topics)


def _fact(topics: list[Topic], clause: list[str], asked: Attribute | None) -> _Fact | None:
    """Return the answer for the attribute that a clause names most fully, unless there is a tie."""
    said, ranked = key_stems(clause), dict[tuple[int, bool], list[_Fact | None]]()
    for topic in topics:
        named, is_asked = len(said & topic.stems), topic.attribute is asked
        if named or is_asked or _shows_by_its_value(topic, clause):
            with suppress(LookupError):
                answer = find_answer(topic, clause)
                fact = None if isinstance(answer, Guess) else _Fact(topic, answer, bool(named))
                ranked.setdefault((named, is_asked), []).append(fact)
    leaders = ranked[max(ranked)] if ranked else []
    return leaders[0] if len(leaders) == 1 else None


def _shows_by_its_value(topic: Topic, clause: list[str]) -> bool:
    """Whether a value alone shows the topic. "Sunny" and "70 kg" do, and "high" does not."""
    if topic.attribute.is_number and names_its_unit(topic, clause):
        return True
    if "age" in topic.name and re.fullmatch(r"i am \d+", " ".join(clause)):
        return True
    values = {value for mention in topic.mentions(clause) for value in mention.values}
    values.difference_update(topic.yes_and_no or ())
    return any(v[0].isalpha() and len(v) > 2 and fold(v) not in english.GENERAL for v in values)
