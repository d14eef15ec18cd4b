"""When two spellings are the same word, and how words are joined into sentences."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from knowledge.errors import InputError, suggestion

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff\u00ad"))
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
# Control characters but the line feed, marks that reorder text, and halves of surrogate pairs.
_UNPRINTABLE = re.compile("[\0-\t\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out the characters that a terminal or a viewer would act on."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def tidy(text: str) -> str:
    """Return the text as it is shown: composed, with single spaces and none at either end."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def fold(text: str) -> str:
    """Return a key that ignores spacing, letter case and Unicode form."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN_QUOTES)
    return tidy(text).casefold()


def value_key(text: str) -> str:
    """Return the key under which a value is unique. One-letter codes keep their case."""
    key = word_key(text)
    return tidy(unicodedata.normalize("NFKC", text)) if len(key) == 1 else key


def word_key(text: str) -> str:
    """Fold a word, and drop a full stop after it."""
    key = fold(text)
    return key[:-1] if key.endswith(".") and key[-3:-1].isalpha() and len(key) > 2 else key


class Vocabulary:
    """Finds a word by any spelling of it, or of one of its aliases."""

    def __init__(self, words: Iterable[str], aliases: Iterable[tuple[str, str]] = ()) -> None:
        self.words = tuple(words)
        self._exact = {word: word for word in self.words}
        self._folded: dict[str, list[str]] = {}
        for word, spelling in (*self._exact.items(), *aliases):
            meanings = self._folded.setdefault(word_key(spelling), [])
            if word not in meanings:
                meanings.append(word)

    def get(self, text: str) -> str | None:
        """Return the one word that the text spells, if there is one."""
        if (word := self._exact.get(text.strip())) is not None:
            return word
        meanings = self._folded.get(word_key(text), ())
        return meanings[0] if len(meanings) == 1 else None

    def find(self, text: str, kind: str) -> str:
        """Return the word that the text spells, or say that there is no such `kind`."""
        if (word := self.get(text)) is None:
            raise self.unknown(text, kind)
        return word

    def unknown(self, text: str, kind: str) -> InputError:
        hint = suggestion(text, self.words) or f" There are: {listing(self.words)}."
        return InputError(f"There is no {kind} '{clip(text.strip())}'.{hint}")

    def starting_with(self, prefix: str) -> list[str]:
        """Return the words with a spelling that begins with the prefix."""
        prefix = fold(prefix)
        matches = (words for key, words in self._folded.items() if key.startswith(prefix))
        return list(dict.fromkeys(word for words in matches for word in words))


def clip(text: str, length: int = 60) -> str:
    """Shorten a text that is quoted in a message."""
    return text if len(text) <= length else text[: length - 3] + "..."


def listing(words: Sequence[object], last: str = "and", most: int | None = 12) -> str:
    """Join words as "a, b and c", and count those beyond the first `most`."""
    shown = [str(word) for word in words[:most]]
    if len(words) > len(shown):
        shown.append(f"{len(words) - len(shown):,} more")
    if len(shown) < 2:
        return "".join(shown)
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}"


def rows_named(numbers: Sequence[int]) -> str:
    """Write "row 4" or "rows 4, 9 and 12"."""
    return f"{'row' if len(numbers) == 1 else 'rows'} {listing(numbers, most=6)}"


def amount(number: float) -> str:
    """Write a count. It has a fraction where cases were shared among branches."""
    if number >= 10:
        return f"{number:,.0f}"
    return f"{number:.1f}".removesuffix(".0") if number >= 0.1 or not number else f"{number:.1g}"


def counted(number: float, noun: str, plural: str = "") -> str:
    """Write "1 case" or "3 cases"."""
    shown = amount(number)
    return f"{shown} {noun if shown == '1' else plural or noun + 's'}"


def percent(share: float) -> str:
    """Write a share so that only none reads 0% and only all reads 100%."""
    if 1e-9 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"
