"""What a question is about, and the words in which its values can be named."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from knowledge.answering import english
from knowledge.answering.english import BREAK, DOUBTS, HARMLESS, NEGATIONS, stem, words_in
from knowledge.model.attributes import Attribute
from knowledge.model.questions import words_of
from knowledge.model.tree import Tree
from knowledge.values.dates import day_or_month

SMALL_WORDS = HARMLESS | DOUBTS | NEGATIONS | {"and", "many", "?", BREAK}
FRACTIONS = {
    "1/4": ("quarter", "one quarter"),
    "1/3": ("a third", "one third"),
    "1/2": ("half",),
    "2/3": ("two thirds",),
    "3/4": ("three quarters",),
}
_LIKE_YES_AND_NO = (("1", "0"), ("1.0", "0.0"), ("present", "absent"), ("positive", "negative"))
_AFTERTHOUGHTS = ("really", "actually", "now", "today")
_LONGEST_VALUE = 20  # words


class Mention(NamedTuple):
    """The words from `start` up to `end` name a value, or several that are spelled alike."""

    start: int
    end: int
    values: tuple[str, ...]


class Topic:
    """One attribute as a sentence may speak of it. `name` and `question` are lists of words."""

    def __init__(self, tree: Tree, attribute: Attribute) -> None:
        self.tree, self.attribute = tree, attribute
        self.name = words_in(" ".join(words_of(attribute.name)))
        self.question = words_in(attribute.question)

    @cached_property
    def full_names(self) -> list[set[str]]:
        """The two ways to name it in full: the stems of its name, and those of its question."""
        name = words_in(self.attribute.ticked_in[1]) if self.attribute.ticked_in else self.name
        return [stems for words in (name, self.question) if (stems := key_stems(words))]

    @cached_property
    def stems(self) -> set[str]:
        """The stems of the words that show a sentence to be about this, and name no value."""
        stems = key_stems([w for w in self.name + self.question if w not in self.spellings])
        if self.attribute.is_number:  # `temp` and `volts`
            stems |= {word[:4] for word in self.name if len(word) > 6} - SMALL_WORDS
        return stems | {"old", "aged"} if "age" in self.name and self.attribute.is_number else stems

    @cached_property
    def is_negative(self) -> bool:
        """Whether "it doesn't" could mean either yes or no, as it could to "No surfacing?"."""
        return english.is_negated(self.name + self.question)

    def comes_up_in(self, words: list[str]) -> bool:
        """Whether any word of the name or the question is there."""
        return bool(key_stems(words) & self.stems)

    def is_named_in(self, words: list[str]) -> bool:
        """Whether all of the name is there. Part of it, as "breath" is, may mean the opposite."""
        return any(name <= key_stems(words) for name in self.full_names)

    def is_about_another(self, words: list[str]) -> bool:
        strange = key_stems(words) - self.stems - self._setting
        topics = (Topic(self.tree, each) for each in (self.tree.attributes if strange else ()))
        return any(strange & name for topic in topics for name in topic.full_names)

    @cached_property
    def _setting(self) -> set[str]:
        return key_stems(words_in(f"{self.tree.title} {self.tree.target} {self.attribute.help}"))

    def is_own(self, word: str) -> bool:
        """Whether a word is a form of one in the name or the question."""
        return stem(word) in self.stems

    def is_harmless(self, word: str) -> bool:
        return word in HARMLESS or self.is_own(word) or stem(word) in self._setting

    def is_doubt(self, word: str) -> bool:
        """Whether a word casts doubt. `last` does not, if the question says "last service"."""
        is_asked = word in self.name or word in self.question
        is_idle = is_asked and word not in english.QUESTION_WORDS and word not in ("or", "?")
        return (word in DOUBTS or word == "?") and not is_idle

    @cached_property
    def yes_and_no(self) -> tuple[str, str] | None:
        """The values that mean yes and no, if the question is of that kind."""
        attribute = self.attribute
        pairs = [(attribute.value_spelled("yes"), attribute.value_spelled("no"))]
        if len(attribute.values) == 2 and not attribute.labels:
            spelled = attribute.vocabulary.get
            pairs += [(spelled(yes), spelled(no)) for yes, no in _LIKE_YES_AND_NO]
        return next(((yes, no) for yes, no in pairs if yes and no), None)

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        """The values, by each way to say them with the spaces left out."""
        labels, words = self.attribute.labels, self.attribute.words
        return _spellings(self.attribute.values, (*labels.items(),), (*words.items(),))

    def mentions(self, words: list[str]) -> Iterator[Mention]:
        """Yield the longest runs of words that name a value, from left to right."""
        start = 0
        while start < len(words):
            ends = range(min(len(words), start + _LONGEST_VALUE), start, -1)
            found = next(filter(None, (self._mention(words, start, end) for end in ends)), None)
            start = found.end if found else start + 1
            if found:
                yield found

    def _mention(self, words: list[str], start: int, end: int) -> Mention | None:
        run = words[start:end]
        if BREAK in (run[0], run[-1]):
            return None
        is_small = len(run) == 1 and run[0] in SMALL_WORDS
        if is_small and not _is_used_as_a_value(run[0], words[end:]):
            return None
        forms = [run[-1]] if is_small else _forms(run[-1])
        if not is_small and run[-1] not in self.name + self.question:
            forms += _with_and_without_y(run[-1])
        keys = (_joined([*run[:-1], form]) for form in forms)
        values = next(filter(None, map(self.spellings.get, keys)), None)
        is_one_word = len(run) == 1 and run[0].isalpha() and not is_small
        if values is None and is_one_word and run[0] not in ("normal", "t", "f", "y", "n"):
            values = [*filter(None, [self.attribute.value_spelled(run[0])])]  # true, or other
        if values and len(run) > 1 and not self._may_be_apart(run, values[0]):
            return None
        return Mention(start, end, tuple(values)) if values else None

    def _may_be_apart(self, run: list[str], value: str) -> bool:
        """Whether several words spell one value: `over cast` does, but `a typical` does not."""
        texts = (value, self.attribute.label(value), *self.attribute.words.get(value, ()))
        shapes = [words_in(text) for text in (*texts, *FRACTIONS.get(value, ()))]
        if BREAK in run:
            return any(BREAK in shape for shape in shapes)
        is_plain = run[0] not in HARMLESS and not any(word.isdigit() for word in run)
        return is_plain or any(shape[:-1] == run[:-1] for shape in shapes)


def key_stems(words: list[str]) -> set[str]:
    """Return the stems of the words that say what a sentence is about."""
    return {stem(word) for word in words if word not in SMALL_WORDS and word.isalnum()}


@lru_cache(maxsize=1000)  # A menu may have thousands of values.
def _spellings(
    values: tuple[str, ...],
    labels: tuple[tuple[str, str], ...],
    words: tuple[tuple[str, tuple[str, ...]], ...],
) -> dict[str, list[str]]:
    label_of, words_for, found = dict(labels), dict(words), dict[str, list[str]]()
    for value in values:
        texts = {value, label_of.get(value, value), *words_for.get(value, ())}
        texts.update(FRACTIONS.get(value, ()))
        if name := day_or_month(value):
            texts.update([name, name[:3]])
        for key in {_joined(words_in(text)) for text in texts} - {""}:
            found.setdefault(key, []).append(value)
    return found


def _is_used_as_a_value(small_word: str, after: list[str]) -> bool:
    """`on` is a value in "it is on", but not in "off on the left". Nor is `may` in "it may be"."""
    if not after or after[0] in (BREAK, "or", "and", "?") or " ".join(after) in _AFTERTHOUGHTS:
        return True
    begins_clause = after[0] in english.LINKING_VERBS | english.SUBJECTS | NEGATIONS
    return small_word in DOUBTS - english.CONTRARIES and not begins_clause


def _with_and_without_y(word: str) -> list[str]:
    """`loamy` names `loam`, and `sand` names `sandy`. `tiny` is too short to name `tin`."""
    root = word.removesuffix("y")
    return [root, f"{root}y"] if len(root) > 3 and root.isalpha() else []


def _joined(words: list[str]) -> str:
    return "".join(word for word in words if word != BREAK)


def _forms(word: str) -> list[str]:
    """Return a word, and the values that it may be a form of: `berries`, `hums`, `raining`."""
    if len(word) < 3 or not word.isalpha():
        return [word]
    root = re.sub(r"(?<=\w{3})(?:ing|(?<!s)s)$", "", word)
    bare = root.removesuffix("e")
    forms = [word, root, f"{root}s", f"{bare}ing", f"{root}{root[-1]}ing"]
    if word.endswith("ing"):
        return [*forms, f"{root}y", f"{root}e"]
    return forms if root == word else [*forms, bare, re.sub("ie$", "y", root)]
