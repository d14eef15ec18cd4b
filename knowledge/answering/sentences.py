"""Reads a sentence as the answer to one question."""

import re
from contextlib import suppress

from knowledge.answering import english
from knowledge.answering.amounts import find_amount
from knowledge.answering.answers import Answer, Guess, has_menu, takes_menu_numbers
from knowledge.answering.choices import find_choice, nearest_choice
from knowledge.answering.english import BREAK, SUBJECTS, is_negated
from knowledge.answering.topics import Topic
from knowledge.answering.yes_or_no import find_yes_or_no
from knowledge.model.attributes import Attribute
from knowledge.model.tree import Tree
from knowledge.text import fold

_LONGEST = 400  # characters
_NO_IDEA = "\0"  # marks where "no idea" or its like was cut out of the words


def read_sentence(tree: Tree, attribute: Attribute, text: str, menu: bool) -> Answer | Guess:
    """Return an answer or a guess, or raise LookupError. `menu` allows "option 2"."""
    topic, words = Topic(tree, attribute), words_said(tree, text)
    if is_question(text) or not words:
        raise LookupError
    with suppress(LookupError):
        return find_answer(topic, words)
    for plain, ways in (("yes", english.YES), ("no", english.NO)):
        if ways.fullmatch(" ".join(words)) and (meant := attribute.value_spelled(plain)):
            return meant
    if spelled_out := value_in_words(attribute, text):
        return spelled_out
    if menu and has_menu(attribute) and (value := _pointed_at(attribute, words)):
        return value
    return nearest_choice(topic, words)


def value_in_words(attribute: Attribute, figures: str) -> str | None:
    """Return the value that spells out a whole number, as `four` does 4."""
    if not figures.isdecimal():
        return None
    numbers = {" ".join(english.with_figures(fold(v).split())): v for v in attribute.values}
    if "none" in numbers and any(map(str.isdecimal, numbers)):
        numbers.setdefault("0", numbers["none"])
    return numbers.get(figures)


def is_question(text: str) -> bool:
    """Whether the person is asking, as in "what does reduced mean?"."""
    words = english.words_in(text[:_LONGEST])
    if not words or english.DONT_KNOW.search(" ".join(words)):
        return False
    is_inverted = words[0] in english.AUXILIARIES and bool({*words[1:2]} & {*SUBJECTS, "you"})
    return is_inverted or words[0] in (*english.QUESTION_WORDS, "explain", "define", "meaning")


def words_said(tree: Tree, text: str) -> list[str]:
    """Return a text's words, with the profile's own for yes, no and unknown put into English."""
    text = fold(text) if len(text) <= _LONGEST else ""
    meanings = {fold(w): meaning for meaning, words in tree.language.words.items() for w in words}
    if spellings := sorted(filter(None, meanings), key=len, reverse=True):
        pattern = rf"^(?:{'|'.join(map(re.escape, spellings))})(?= ?[,.!]|$)"
        text = re.sub(pattern, lambda found: meanings[found[0]], text)
    return english.without_fillers(english.words_in(text))


def find_answer(topic: Topic, words: list[str]) -> Answer | Guess:
    """Return the words' answer (None is "don't know") or a guess, or raise LookupError."""
    attribute = topic.attribute
    if words[-1] == "free" and "free" not in topic.name and not any(topic.mentions(words)):
        is_of_it = topic.comes_up_in(words[-2:-1])  # "pain free"
        words = [*words[:-2], "no", words[-2]] if is_of_it else words
    if around := _around_dont_know(topic, words):
        return None if _adds_no_answer(topic, *around) else Guess(None)
    if attribute.is_number:
        return find_amount(topic, words)
    named = [value for mention in topic.mentions(words) for value in mention.values]
    if topic.yes_and_no and {*named} <= {*topic.yes_and_no}:
        said = find_yes_or_no(topic, words, *topic.yes_and_no)
        if isinstance(said, Guess) or (said and {*named} <= {said}):
            return said
        if said and not is_negated(words[1:]):
            raise LookupError  # "No, it is true."
    if not takes_menu_numbers(attribute):
        with suppress(LookupError):
            amount = find_amount(topic, words)
            if not (named and isinstance(amount, Guess)):
                return amount
        inside = {i for start, end, _ in topic.mentions(words) for i in range(start, end)}
        if any(word[-1].isdigit() and i not in inside for i, word in enumerate(words)):
            raise LookupError  # There is a number that is no part of a value's name.
    return find_choice(topic, words)


def _around_dont_know(topic: Topic, words: list[str]) -> tuple[list[str], list[str]] | None:
    """Return the words before and after "no idea" or its like, unless it is part of a value."""
    text = " ".join(words)
    found = english.DONT_KNOW.search(text)
    if not found and topic.attribute.is_number:
        found = english.NOT_MEASURED.search(text)
    if not found or (topic.yes_and_no and topic.is_named_in(found[0].split())):
        return None  # To "Tested?", "not tested" is no.
    before, after = text[: found.start()].split(), text[found.end() :].split()
    last = len(words) - len(after)
    if any(start <= len(before) and last <= end for start, end, _ in topic.mentions(words)):
        return None
    return before, after


def _adds_no_answer(topic: Topic, before: list[str], after: list[str]) -> bool:
    """Whether the words around "no idea" give at most a reason, as "the gauge is broken" does."""
    if any(topic.mentions([*before, BREAK, *after])):
        return False
    for clause in english.split(word for word in [*before, _NO_IDEA, *after] if word != "?"):
        if _NO_IDEA in clause:
            if not all(topic.is_harmless(w) for w in clause if w not in (_NO_IDEA, "yet")):
                return False
        elif topic.comes_up_in(clause) or _may_be_an_answer(clause):
            return False
    return True


def _may_be_an_answer(clause: list[str]) -> bool:
    is_yes_or_no = english.YES.fullmatch(clause[0]) or english.NO.fullmatch(" ".join(clause))
    return bool(is_yes_or_no) or any(word[0].isdigit() for word in english.with_figures(clause))


def _pointed_at(attribute: Attribute, words: list[str]) -> str | None:
    """Read "option 2"."""
    numbered = re.fullmatch(r"(?:number |option |choice |# )?(\d\d?)", " ".join(words))
    return dict(enumerate(attribute.values, 1)).get(int(numbered[1])) if numbered else None
