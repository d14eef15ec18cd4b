"""How the page words a tree's choices and conditions, and which way its text runs."""

import math
import unicodedata
from collections import Counter
from html import escape

from knowledge.consulting.messages import PLACEHOLDER, Message, page_words
from knowledge.model.attributes import Attribute
from knowledge.model.tree import Tree
from knowledge.values.conditions import (
    Condition,
    Interval,
    NotKnown,
    OneOf,
    intervals_of,
    just_above,
)
from knowledge.values.marks import ANYTHING_ELSE, BLANK

_OWN_VALUES = {"yes": "yes", "no": "no", ANYTHING_ELSE: "anything_else", BLANK: "blank"}
_ONLY_PRINTED = {"row", "row_in"}
_SIGNS = {"<": "under", "<=": "at_most", ">": "over", ">=": "at_least"}
_RIGHT_TO_LEFT = {"ar", "ckb", "dv", "fa", "he", "ks", "nqo", "ps", "sd", "syr", "ug", "ur", "yi"}
_RIGHT_TO_LEFT_SCRIPTS = {"adlm", "arab", "aran", "hebr", "nkoo", "rohg", "syrc", "thaa"}


def isolated(text: object) -> str:
    """Escape a text, and keep its direction of writing from reordering the words round it."""
    return f"<bdi>{escape(str(text))}</bdi>"


class Wording:
    def __init__(self, tree: Tree) -> None:
        self.words = page_words(tree.language.page)
        self._is_english = tree.language.tag.lower().partition("-")[0] in ("", "en")
        self.is_reversed = language_and_direction(tree)[1] == "rtl"
        self._own_labels = {value: self.words[key] for value, key in _OWN_VALUES.items()}

    def say(self, key: str, **parts: object) -> str:
        """From right to left, each part is set apart, or else 38 °C would show as C° 38."""
        form = "\N{FIRST STRONG ISOLATE}{}\N{POP DIRECTIONAL ISOLATE}" if self.is_reversed else "{}"
        return PLACEHOLDER.sub(lambda found: form.format(parts[found[1]]), self.words[key])

    def html(self, key: str, **parts: object) -> str:
        """As `say`, in HTML."""
        return PLACEHOLDER.sub(lambda found: isolated(parts[found[1]]), escape(self.words[key]))

    def tell(self, message: Message) -> str:
        """Return a message in HTML, or nothing if only the shell says it. It may quote another."""
        quoted = {name: each for name, each in message.parts.items() if isinstance(each, Message)}
        if any(each.key not in self.words for each in quoted.values()):
            return ""
        texts = {name: self.say(each.key, **each.parts) for name, each in quoted.items()}
        html = self.html(message.key, **message.parts | texts)
        return f'<small class="printed">{html}</small>' if message.key in _ONLY_PRINTED else html

    def prompt(self, attribute: Attribute) -> str:
        """A question that is made from a name is in English, so other pages ask the name alone."""
        if self._is_english or attribute.question:
            return attribute.prompt
        return f"{attribute.name.rstrip('?')}?"

    def choices(self, attribute: Attribute) -> dict[str, str]:
        """Return each value's label, in the order in which a question offers them."""
        return {value: self._label(attribute, value) for value in attribute.in_order}

    def describe(self, attribute: Attribute, condition: Condition) -> str:
        if isinstance(condition, NotKnown):
            return self.say("dont_know")
        if isinstance(condition, OneOf):
            parts = [self._label(attribute, value) for value in condition.values]
        else:
            parts = [self._range(attribute, each) for each in intervals_of(condition)]
        return self.either(parts)

    def either(self, parts: list[str]) -> str:
        if len(parts) < 2:
            return "".join(parts)
        return self.say("or", first=", ".join(parts[:-1]), second=parts[-1])

    def _label(self, attribute: Attribute, value: str) -> str:
        return attribute.labels.get(value) or self._own_labels.get(value, value)

    def _range(self, attribute: Attribute, interval: Interval) -> str:
        if attribute.is_whole and all(map(math.isfinite, interval)):
            first, final = math.ceil(interval.low), math.ceil(interval.high) - 1
            if first <= final:
                interval = Interval(float(first), just_above(final))
        match interval.bounds():
            case [("=", number)]:
                return attribute.measure(number)
            case [(sign, end)]:
                return self.say(_SIGNS[sign], number=attribute.measure(end))
            case [(lower, low), (upper, high)]:
                start, last = attribute.measure(low, starts_range=True), attribute.measure(high)
                return self.say(
                    "between",
                    low=self.say("over", number=start) if lower == ">" else start,
                    high=self.say("under", number=last) if upper == "<" else last,
                )
        return self.say("any_number")


def language_and_direction(tree: Tree) -> tuple[str, str]:
    """Go by the profile's tag. With none, go by the letters that the questions are written in."""
    if tag := tree.language.tag:
        language, *rest = tag.lower().split("-")
        scripts = {part for part in rest if len(part) == 4 and part.isalpha()}
        is_reversed = scripts & _RIGHT_TO_LEFT_SCRIPTS if scripts else language in _RIGHT_TO_LEFT
        return tag, "rtl" if is_reversed else "ltr"
    texts = [
        *(each.question or each.name for each in tree.asked),
        *(each.name for each in tree.outcomes),
    ]
    letters = "".join(filter(str.isalpha, "".join(texts)))
    ways = Counter(map(unicodedata.bidirectional, letters))
    may_be_english = 2 * sum(map(str.isascii, letters)) >= len(letters)
    return "en" if may_be_english else "und", "rtl" if ways["R"] + ways["AL"] > ways["L"] else "ltr"
