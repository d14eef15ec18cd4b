"""Reads a sentence as the answer to one question, or as a description that answers several."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from knowledge.consulting import english
from knowledge.consulting.amounts import find_amount, names_its_unit
from knowledge.consulting.answers import (
    Answer,
    Guess,
    has_menu,
    spelled_value,
    takes_menu_numbers,
)
from knowledge.consulting.choices import find_choice, find_yes_or_no, nearest_choice
from knowledge.consulting.english import BREAK, DOUBTS, GENERAL, NEGATIONS, SUBJECTS, split
from knowledge.consulting.topics import Topic, telling
from knowledge.model.attributes import Attribute
from knowledge.model.tree import Tree
from knowledge.text import fold

_LONGEST = 400  # characters
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_PLACES = ("on", "from")
_OF_ONESELF = re.compile(r"i (?:am \d+(?: years old)?|feel (?!not)\w+)")
_SUPPOSING = {"if", "unless", "whether", "when", "wish", "assuming", "pretend", "?"}


def read_sentence(tree: Tree, attribute: Attribute, text: str, menu: bool) -> Answer | Guess:
    """Raise LookupError if there is not even a guess to make."""
    topic, words = Topic(tree, attribute), _words(tree, text)
    if is_question(text) or not words:
        raise LookupError
    with suppress(LookupError):
        return _find(topic, words)
    for plain, ways in (("yes", english.YES), ("no", english.NO)):
        if ways.fullmatch(" ".join(words)) and (meant := spelled_value(attribute, plain)):
            return meant
    if {*words} <= {"maybe", "perhaps", "possibly", "?"} or fold(text) == "n/a":
        return Guess(None)
    if menu and (value := _pointed_at(attribute, words)):
        return value
    if topic.yes_and_no:
        from difflib import get_close_matches

        meanings = dict(zip(("yes", "no"), topic.yes_and_no, strict=True))
        meanings |= {"yeah": meanings["yes"], "nope": meanings["no"]}
        if near := get_close_matches(" ".join(words), meanings, n=1, cutoff=0.65):
            return Guess(meanings[near[0]])
    return nearest_choice(topic, words)


def is_question(text: str) -> bool:
    """Whether the person is asking, as in "what does reduced mean?"."""
    words = english.words_in(text[:_LONGEST])
    if not words or english.DONT_KNOW.search(" ".join(words)):
        return False
    is_inverted = words[0] in english.AUXILIARIES and bool({*words[1:2]} & {*SUBJECTS, "you"})
    return is_inverted or words[0] in (*english.QUESTION_WORDS, "explain", "define", "meaning")


def read_description(
    tree: Tree, text: str, asked: Attribute | None, *, is_opening: bool
) -> tuple[dict[str, Answer], bool]:
    """Return the facts that a text holds, and whether it holds them plainly."""
    words = _words(tree, text)
    if is_question(text) or _SUPPOSING.intersection(words):
        return {}, False
    topics = [Topic(tree, each) for each in tree.attributes]
    found: list[tuple[str, Answer]] = []
    is_plain, clauses = True, [*_clauses(topics, words)]
    is_led_by_yes = bool(words and english.YES.fullmatch(words[0]))
    openers: Collection[str] | None = None  # how a clause must begin, to be free of the one before
    for clause in clauses:
        fact = _fact(topics, clause, asked) if openers is None or clause[0] in openers else None
        if fact:
            topic, answer, is_named = fact
            found.append((topic.attribute.name, answer))
            is_qualifier = is_led_by_yes and clause[0] not in SUBJECTS  # "yes, but mild"
            is_expected = is_opening and (len(clauses) > 1 or clause[0] == "i") and not is_qualifier
            is_plain &= is_named or is_expected or topic.attribute is asked
            # In "I don't have a fever, cough or rash", the negation runs on.
            openers = {*SUBJECTS, "no", "not"} if NEGATIONS.intersection(clause) else None
        elif not (english.HARMLESS.issuperset(clause) or _OF_ONESELF.fullmatch(" ".join(clause))):
            openers = ("i", "my", "the", "there")  # "My dog is old and has a cough."
            is_shaky = (NEGATIONS | DOUBTS).intersection(clause)  # "..., but not any more"
            is_plain &= not is_shaky or any(telling(clause) & each.stems for each in topics)
    facts = dict(found)
    clashing = {name for name, answer in found if facts[name] != answer}
    return {name: answer for name, answer in facts.items() if name not in clashing}, is_plain


def _words(tree: Tree, text: str) -> list[str]:
    """Return a text's words, with the profile's own for yes, no and unknown put into English."""
    text = fold(text) if len(text) <= _LONGEST else ""
    meanings = {fold(w): meaning for meaning, words in tree.language.words.items() for w in words}
    if spellings := sorted(filter(None, meanings), key=len, reverse=True):
        pattern = rf"^(?:{'|'.join(map(re.escape, spellings))})(?= ?[,.!]|$)"
        text = re.sub(pattern, lambda found: meanings[found[0]], text)
    return english.without_asides(english.words_in(text))


def _find(topic: Topic, words: list[str]) -> Answer | Guess:
    attribute = topic.attribute
    if unknown := english.DONT_KNOW.search(text := " ".join(words)):
        span = len(text[: unknown.start()].split()), len(text[: unknown.end()].split())
        mentions = [*topic.mentions(words)]
        if not any(start <= span[0] and span[1] <= end for start, end, _ in mentions):
            rest = [word for word in words[: span[0]] + words[span[1] :] if word != "?"]
            is_plain = not mentions and all(w == BREAK or topic.is_harmless(w) for w in rest)
            return None if is_plain else Guess(None)
    if attribute.is_number:
        return find_amount(topic, words)
    named = [value for mention in topic.mentions(words) for value in mention.values]
    if topic.yes_and_no and {*named} <= {*topic.yes_and_no}:
        yes, no = topic.yes_and_no
        said = find_yes_or_no(topic, words)
        if isinstance(said, Guess):
            return Guess(yes if said.answer == "yes" else no)
        if said is not None and {*named} <= {yes if said else no}:
            return yes if said else no
        if said is not None and not NEGATIONS.intersection(words[1:]):
            raise LookupError  # "No, it is true."
    if not takes_menu_numbers(attribute):
        with suppress(LookupError):
            amount = find_amount(topic, words)
            if not (named and isinstance(amount, Guess)):
                return amount
        if any(word[-1].isdigit() for word in _beside_values(topic, words)):
            raise LookupError
    return find_choice(topic, words)


def _beside_values(topic: Topic, words: list[str]) -> list[str]:
    inside = {i for start, end, _ in topic.mentions(words) for i in range(start, end)}
    return [word for i, word in enumerate(words) if i not in inside]


def _pointed_at(attribute: Attribute, words: list[str]) -> str | Guess | None:
    """Read "option 2" or "the first one". The question may name the values in another order."""
    text, values = " ".join(words), attribute.in_order
    if numbered := re.fullmatch(r"(number |option |choice |# )?(\d\d?)", text):
        value = next(iter(values[int(numbered[2]) - 1 :]), None) if int(numbered[2]) else None
        if value and takes_menu_numbers(attribute):
            return value if has_menu(attribute) else Guess(value)
    places = dict([*zip(_ORDINALS, values, strict=False), *(("last", v) for v in values[-1:])])
    ordinal = re.fullmatch(r"(?:the )?(\w+)(?: one| option)?", text)
    return Guess(places[ordinal[1]]) if ordinal and ordinal[1] in places else None


def _clauses(topics: list[Topic], words: list[str]) -> Iterator[list[str]]:
    """Divide at commas, "and", "but" and "with", unless they are part of a value or a number."""
    mentions = [mention for topic in topics for mention in topic.mentions(words)]
    inside = {position for start, end, _ in mentions for position in range(start, end)}
    starts, marked = {mention.start for mention in mentions}, list[str]()
    for position, word in enumerate(words):
        before, after = words[:position], english.with_figures(words[position + 1 :][:3])
        is_in_number = "hundred" in before[-1:] or after[:2] == ["a", "half"]
        is_in_number |= "between" in before[-4:] and "and" not in before[-3:]
        is_joined = is_in_number if word == "and" else before[-1:] in (["anything"], ["all"])
        begins_phrase = word in ("with", "without") or (word in _PLACES and position + 1 in starts)
        if position in inside:
            marked.append(word)
        elif word in (BREAK, "and", "but", "&") and not is_joined:
            marked.append("\0")
        else:
            marked += ["\0", word] if begins_phrase else [word]
    for clause in split(marked, "\0"):
        first, *others = split(["or" if word == "nor" else word for word in clause], "or") or [[]]
        if others and NEGATIONS.intersection(first) and not _is_of_one(topics, clause):
            stems = set().union(*(topic.stems for topic in topics))
            named = [start for topic in topics for start, _, _ in topic.mentions(first) if start]
            named += [i for i, word in enumerate(first) if english.stem(word) in stems]
            lead = first[: min(named, default=len(first))]  # "I have no", of "... fever or cough"
            yield from [first, *([*lead, *each] for each in others if NEGATIONS.intersection(lead))]
        else:
            yield clause


def _is_of_one(topics: list[Topic], clause: list[str]) -> bool:
    """Whether an "or" is within one name, or between one attribute's values."""
    said = telling(clause)
    return any(said <= each.stems or len([*each.mentions(clause)]) > 1 for each in topics)


def _fact(
    topics: list[Topic], clause: list[str], asked: Attribute | None
) -> tuple[Topic, Answer, bool] | None:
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
                answer = _find(topic, clause)
            except LookupError:
                continue
            candidates.append(((len(named), topic.attribute is asked), topic, answer))
    best = max((rank for rank, _, _ in candidates), default=None)
    leaders = [(topic, answer) for rank, topic, answer in candidates if rank == best]
    if best is None or len(leaders) > 1:
        return None
    [(topic, answer)] = leaders
    return None if isinstance(answer, Guess) else (topic, answer, bool(best[0]))
