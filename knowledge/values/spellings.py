"""Tells a slip in a value's spelling from a difference that is meant, as between BB and Bb."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import pairwise

from knowledge.text import word_key
from knowledge.values.marks import NO, YES

_PAIRS = re.compile(r"(?i)(?:([^\W\d_])\1)+")  # as genotypes are written: BB, AaBb
_SLIP = 0.25  # A slip is at most this common, beside the usual spelling.


def spelling_keys(tallies: Mapping[str, int], exact: Collection[str] = ()) -> dict[str, str]:
    """Return a key for each text that is the same only for spellings of one value.

    `tallies` has how often each text occurs. Texts in `exact` differ from each other.
    """
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for text in tallies:
        groups[word_key(text)].append(text)
    is_yes_or_no = len(groups) == 2 and all(groups.keys() & words for words in (YES, NO))
    keys = {}
    for key, texts in groups.items():
        cased: Counter[str] = Counter()
        for text in texts:
            cased[_with_case(text)] += tallies[text]
        keeps_case = not is_yes_or_no and _is_case_meant(cased)
        are_exact = sum(text in exact for text in texts) > 1
        for text in texts:
            if are_exact and text in exact:
                keys[text] = f"{key}\0{text}"
            else:
                keys[text] = _with_case(text) if keeps_case else key
    return keys


def commonest_spellings(tallies: Counter[str], keys: Mapping[str, str]) -> dict[str, str]:
    """Return, for each text, the commonest text with the same key. The earlier one wins a tie."""
    commonest: dict[str, str] = {}
    for text, _ in tallies.most_common():
        commonest.setdefault(keys[text], text)
    return {text: commonest[key] for text, key in keys.items()}


def _with_case(text: str) -> str:
    return unicodedata.normalize("NFKC", text).removesuffix(".")


def _is_case_meant(spellings: Counter[str]) -> bool:
    """Words are typed in small letters, in capitals, or with a capital first. Codes are not."""
    if any(len(text) == 1 for text in spellings):
        return True
    if len(spellings) == 1:
        return False
    are_pairs = all(map(_PAIRS.fullmatch, spellings))
    if are_pairs and any(not text.islower() and not text.isupper() for text in spellings):
        return True
    (_, usual), (_, second) = spellings.most_common(2)
    return second > _SLIP * usual and (are_pairs or any(map(_has_inner_capital, spellings)))


def _has_inner_capital(text: str) -> bool:
    """As in hId and mW. In a longer word, or with caps lock on as in rED, it is a slip."""
    is_caps_lock = len(text) > 2 and text.swapcase().istitle()
    turns = (first.islower() and second.isupper() for first, second in pairwise(text))
    return len(text) <= 4 and not is_caps_lock and any(turns)
