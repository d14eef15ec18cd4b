"""Reads what a person says. What is not plain becomes a question back, and is never taken.

The exact forms in `answers.py` are tried first, so they keep their meaning and load no English.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from knowledge.answering.answers import (
    Answer,
    Answers,
    Guess,
    Mixture,
    NotAValue,
    describe_answer,
    has_menu,
    read_answer,
    require_in_range,
    takes_menu_numbers,
    write_answer,
)
from knowledge.errors import InputError
from knowledge.model.attributes import TICKED, Attribute, ticks_in
from knowledge.model.questions import words_of
from knowledge.model.tree import Tree
from knowledge.text import Vocabulary, clip, fold, listing
from knowledge.values.marks import ANYTHING_ELSE
from knowledge.values.numerals import unambiguous

# These are yes only when the shell asks "Did you mean...?". To "Any pain?", `fine` is not yes.
_CONFIRMING = ("ok", "okay", "right", "fine", "good")
_CONFIRMATION = Attribute("", TICKED, words={"yes": _CONFIRMING, "no": ("wrong", "incorrect")})


class Heard(NamedTuple):
    facts: Answers
    unread: Sequence[str] = ()  # the parts of a description that were not understood

    @property
    def note(self) -> str:
        quoted = [f"'{clip(part)}'" for part in self.unread]
        return f"I did not understand {listing(quoted, 'or')}."


class Unclear(InputError):
    """Some words may mean `facts`. A person can confirm that; anywhere else it is an error."""

    def __init__(self, tree: Tree, text: str, heard: Heard, asked: Attribute | None) -> None:
        self.facts, self.unread = facts, _ = heard
        if asked and [*facts] == [asked.name]:
            fault, meaning = f"is not a value of {asked.name}", _meaning(asked, facts[asked.name])
        else:
            parts = [f"{n} is {describe_answer(tree.attribute(n), facts[n])}" for n in facts]
            fault, meaning = "is not a plain answer", f"that {listing(parts)}"
        self.question = f"Did you mean {meaning}?"
        # Enter alone is too easy a way to drop some words, as in "normal but getting worse", and
        # to "anything else", which every strange word is offered.
        self.takes_enter = len(text.split()) == 1 and ANYTHING_ELSE not in facts.values()
        super().__init__(
            f"'{clip(text.strip())}' {fault}. {self.question} If you don't know, answer ?."
        )


def understand(tree: Tree, attribute: Attribute, text: str, *, menu: bool = False) -> Answer:
    """Read the answer to one question. `menu` allows menu numbers."""
    try:
        return _read_exactly(tree, attribute, text, menu=menu)
    except InputError:
        from knowledge.answering.sentences import read_sentence

        with suppress(LookupError):
            answer = read_sentence(tree, attribute, text, menu)
            require_in_range(attribute, answer.answer if isinstance(answer, Guess) else answer)
            if isinstance(answer, Guess):
                heard = Heard({attribute.name: answer.answer})
                raise Unclear(tree, text, heard, attribute) from None
            return answer
        raise


def hear(tree: Tree, asked: Attribute | None, text: str, *, is_opening: bool) -> Heard:
    """Read a line that may answer the open question, and others too.

    If no question is open, a line that is not understood gives no facts, and is no error.
    """
    if asked:
        with suppress(InputError):
            is_one_word = " " not in text and "," not in text  # It can answer nothing else.
            read = understand if is_one_word else _read_exactly
            return Heard({asked.name: read(tree, asked, text, menu=True)})
    from knowledge.answering.descriptions import read_description

    described = read_description(tree, text, asked, is_opening=is_opening)
    heard = Heard(described.facts, described.unread)
    is_about_more = heard.facts and heard.unread and described.names_others
    if asked and heard.facts.keys() <= {asked.name} and not is_about_more:
        return Heard({asked.name: understand(tree, asked, text, menu=True)})
    for name, answer in heard.facts.items():
        require_in_range(tree.attribute(name), answer)
    if heard.facts and not described.is_plain:
        raise Unclear(tree, text, heard, asked)
    return heard


def as_anything_else(unnamed: NotAValue) -> dict[str, Answer]:
    """Take a value that was given by name and that no row names, unless it may be a slip."""
    if not (unnamed.text and unnamed.attribute.counts_as_other(unnamed.text)):
        raise unnamed
    return {unnamed.attribute.name: ANYTHING_ELSE}


def offer_anything_else(tree: Tree, attribute: Attribute, text: str) -> Unclear:
    """A person is asked first, since their word may be another for a value that a row names."""
    doubt = Unclear(tree, text, Heard({attribute.name: ANYTHING_ELSE}), attribute)
    named = listing([f"'{attribute.label(value)}'" for value in attribute.in_order[:-1]], most=8)
    doubt.question = f"The table names only {named}. Did you mean '{ANYTHING_ELSE}'?"
    return doubt


def doubt_typed_facts(tree: Tree, facts: Answers, text: str) -> InputError | None:
    """Return what to ask a person about answers that a file could give without a question."""
    for name, answer in facts.items():
        attribute = tree.attribute(name)
        if seam := attribute.seam_at(answer):
            low, high = map(attribute.measure, seam)
            return InputError(
                f"{describe_answer(attribute, answer)} lies between two of the table's bands. "
                f"Is it {low} or {high}? Type one, or both with 'or' between them."
            )
        if answer == ANYTHING_ELSE and not _names_other(attribute, text):
            doubt = offer_anything_else(tree, attribute, text)
            return doubt if len(facts) == 1 else Unclear(tree, text, Heard(facts), None)
        if remark := _remark_beside(tree, attribute, text.rpartition("=")[2]):
            return InputError(f"I did not understand '{clip(remark)}'. Answer yes, no or ?.")
    return None


def _remark_beside(tree: Tree, attribute: Attribute, text: str) -> str:
    if not re.search(r"\w\W+\w", text) or attribute.vocabulary.get(text):
        return ""
    from knowledge.answering.sentences import words_said
    from knowledge.answering.topics import Topic
    from knowledge.answering.yes_or_no import unread_remark

    topic = Topic(tree, attribute)
    return unread_remark(topic, words_said(tree, text)) if topic.yes_and_no else ""


def _names_other(attribute: Attribute, text: str) -> bool:
    word = fold(text.rpartition("=")[2])
    spellings = (attribute.label(ANYTHING_ELSE), *attribute.words.get(ANYTHING_ELSE, ()))
    is_menu_number = word.isdecimal() and takes_menu_numbers(attribute)
    is_spelled = any(fold(spelling).startswith(word) for spelling in spellings)
    return is_menu_number or is_spelled or bool(re.search(r"\b(else|other|none of|neither)", word))


def doubt_menu_number(tree: Tree, attribute: Attribute, text: str) -> InputError | None:
    """Return what to ask if a typed number may not mean what it would in an answer file."""
    if not (any(map(str.isdigit, text)) and takes_menu_numbers(attribute)):
        return None
    from knowledge.answering.sentences import value_in_words

    with suppress(InputError):
        stored = read_answer(attribute, text, menu=True)
        if (meant := value_in_words(attribute, text) or stored) != stored:
            return Unclear(tree, text, Heard({attribute.name: meant}), attribute)
        if not (has_menu(attribute) or value_in_words(attribute, text)):
            return InputError(f"These choices have no numbers, so '{clip(text)}' is not clear.")
    return None


def attribute_meant(tree: Tree, text: str) -> Attribute | None:
    """Find an attribute by any readable spelling of its name, or by a part that no other has."""
    if (name := tree.attribute_names.get(text)) is not None:
        return tree.attribute(name)
    typed = "".join(_name_words(text))
    names = [(each, _name_words(each.name)) for each in tree.attributes if typed]
    whole = [each for each, words in names if "".join(words) == typed]
    begun = [each for each, words in names if "".join(words).startswith(typed)]
    within = [each for each, words in names if len(typed) > 3 and typed in "".join(words)]
    found = whole or begun or within
    return found[0] if len(found) == 1 else None


def _name_words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(" ".join(words_of(name))))


def read_facts(tree: Tree, name: str, text: str) -> dict[str, Answer] | None:
    """Read an answer by name, or return None if the tree has no such name.

    A list such as `cough, fever`, given for its column, answers each of that column's ticks.
    """
    if (known := tree.attribute_names.get(name)) is not None:
        attribute = tree.attribute(known)
        try:
            return {known: understand(tree, attribute, text)}
        except Unclear as doubt:
            # The author has said that a word which is only like a value is "anything else".
            if attribute.others_are_declared and isinstance(doubt.facts[known], str):
                raise NotAValue(attribute, text.strip()) from None
            raise
    if (column := Vocabulary(tree.lists).get(name)) is None:
        return None
    ticks = tree.lists[column]
    words = Vocabulary(each.ticked_in[1] for each in ticks if each.ticked_in)
    if strange := [tick for tick in ticks_in(text) if words.get(tick) is None]:
        with suppress(InputError):
            if understand(tree, Attribute(column, TICKED), text) is None:
                return dict.fromkeys(each.name for each in ticks)
        raise words.unknown(strange[0], f"{column} value")
    return {each.name: each.answer_in(text) for each in ticks}


def hear_by_name(tree: Tree, name: str, given: object) -> Heard:
    """Read what a program passes for an attribute. Its words may answer other questions too."""
    text, known = text_of(given), tree.attribute_names.get(name)
    heard, is_plain = Heard({}), False
    if known and re.search(r"\S[\s,]+\S", text):
        with suppress(InputError):  # Any fault in the answer itself is found again below.
            try:
                heard = hear(tree, tree.attribute(known), text, is_opening=False)
                is_plain = known in heard.facts
            except Unclear as doubt:
                heard = Heard(doubt.facts, doubt.unread)
    names_others = heard.facts.keys() - {known}
    if names_others and is_plain:
        return heard
    if (facts := read_facts(tree, name, text)) is None:
        raise tree.attribute_names.unknown(name, "attribute")
    if names_others:
        raise Unclear(tree, text, heard, None)
    return Heard(facts)


def text_of(given: object) -> str:
    if given is None or given != given:  # Data frames hold NaN for a gap.
        return write_answer(None)
    return given if isinstance(given, str) else unambiguous(str(given))


def is_answer(tree: Tree, attribute: Attribute, text: str) -> bool:
    try:
        understand(tree, attribute, text, menu=True)
    except InputError:
        return False
    return True


def yes_or_no(tree: Tree, text: str) -> bool | None:
    """Read the reply to a question of the shell's own. Return None for anything but yes or no."""
    with suppress(InputError):
        answer = understand(tree, _CONFIRMATION, text.rstrip(".!"))
        return answer == "yes" if isinstance(answer, str) else None
    return None


def _read_exactly(tree: Tree, attribute: Attribute, text: str, *, menu: bool) -> Answer:
    if attribute.vocabulary.get(text) is None:
        for value, words in attribute.words.items():
            if fold(text) in map(fold, words):
                return value
        for meaning, words in tree.language.words.items():
            if fold(text) in map(fold, words):
                return read_answer(attribute, "?" if meaning == "unknown" else meaning)
    answer = read_answer(attribute, text, menu=menu)
    require_in_range(attribute, answer)
    return answer


def _meaning(asked: Attribute, answer: Answer) -> str:
    match answer:
        case None:
            return "that you don't know"
        case Mixture(shares):
            return f"either {listing([describe_answer(asked, v) for v, _ in shares], 'or')}"
        case str():
            return f"'{asked.label(answer)}'"
    return describe_answer(asked, answer)
