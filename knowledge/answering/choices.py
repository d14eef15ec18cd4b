"""Finds a choice in a sentence: "it's reduced I think", "not red", "no pain at all"."""

import re
from itertools import count

from knowledge.answering import english
from knowledge.answering.answers import Answer, Guess, either_of
from knowledge.answering.english import BREAK, CONTRARIES, NEGATIONS, is_negated, words_in
from knowledge.answering.topics import FRACTIONS, SMALL_WORDS, Topic, key_stems
from knowledge.values.units import unit_named

_VALUE = "\0"  # stands in a clause for a value that it names
_ANYTHING_BUT = re.compile(rf"\b(?:{english.EVERYTHING.pattern}) (?:but|except|other than)\b")
_VERBS = {*english.LINKING_VERBS, "would"}
_REPORTS = {"say", "says", "said", "told"}
_STRENGTHENING = {*english.DEGREES, "v", "extra"}


def find_choice(topic: Topic, words: list[str]) -> Answer | Guess:
    """Raise LookupError if the words name no value."""
    marked, mentions = words[:], [*topic.mentions(words)]
    if not mentions:
        return _find_none(topic, words)
    for start, end, _ in reversed(mentions):
        marked[start:end] = [_VALUE]
    text = _ANYTHING_BUT.sub("not", " ".join(marked))
    text = re.sub(r"\b(?:and|but) (?=not\b|(?:i|it|my|the|they)\b)", f"{BREAK} ", text)

    values, is_plain = iter(mentions), all(len(each.values) == 1 for each in mentions)
    named, denied = list[str](), list[str]()
    for position, clause in enumerate(english.split(text.split())):
        here = [value for _ in range(clause.count(_VALUE)) for value in next(values).values]
        if here:
            if is_negated(clause) and not _is_a_denial(topic, clause):
                raise LookupError
            (denied if is_negated(clause) else named).extend(here)
            is_plain &= _states_plainly(topic, clause, here)
        else:  # "No, normal" means normal. "Normal, no" takes the answer back.
            is_lead = position == 0 and english.is_yes_or_no(" ".join(clause))
            is_plain &= is_lead or is_remark(topic, clause)
    if not is_plain and len({*named}) < 2 and _may_mean_the_opposite(topic, text.split()):
        raise LookupError
    if named:
        is_plain &= len({*named}) == 1 and not {*named} & {*denied}
        return either_of(named) if is_plain else Guess(either_of(named))
    left, is_sure = _left_by(topic, denied)
    is_plain &= is_sure and (BREAK not in text or not key_stems(text.split()))
    return either_of(left) if is_plain else Guess(either_of(left))


def nearest_choice(topic: Topic, words: list[str]) -> Guess:
    """Guess at a typo. Raise LookupError if nothing is near."""
    spellings = topic.spellings
    has_number = any(word[0].isdigit() for word in english.with_figures(words)[:1])
    if is_negated(words) or has_number or any(topic.mentions(words)):
        raise LookupError
    typed = [word for word in words if word not in {*SMALL_WORDS, *topic.name, *topic.question}]
    tries = ["".join(words), *(() if CONTRARIES.intersection(words) else ("".join(typed), *typed))]
    keys = [key for word in filter(None, tries) for key in spellings if _is_a_slip(word, key)]
    if len(values := {value for key in keys for value in spellings[key]}) != 1:
        raise LookupError
    return Guess(values.pop())


def _is_a_slip(typed: str, word: str) -> bool:
    """Whether one letter, not the first, is wrong, missing or extra, or two are swapped.

    A wider rule would suggest opposites: `decreased` for increased, or `atypical` for typical.
    """
    lengths = len(typed), len(word)
    if min(lengths) < 3 or max(lengths) - min(lengths) > 1 or typed[0] not in word[:2]:
        return False
    same = next(i for i in count() if typed[i : i + 1] != word[i : i + 1] or i >= len(word))
    ours, theirs = typed[same:], word[same:]
    if ours[:2] == theirs[1::-1] and ours[2:] == theirs[2:]:
        return True
    return same > 0 and (ours[1:] in (theirs, theirs[1:]) or ours == theirs[1:])


def is_remark(topic: Topic, clause: list[str]) -> bool:
    """Whether a clause leaves the answer beside it as it is."""
    if is_negated(clause) or any(map(topic.is_doubt, clause)):
        return False
    # A stray word or two, as in "red, flashing", may be part of the answer.
    is_a_sentence = clause[0] in english.SUBJECTS and len(clause) > 2
    return is_a_sentence or all(map(topic.is_harmless, clause))


def _find_none(topic: Topic, words: list[str]) -> str | Guess:
    """Read "no rash" or "nothing" as the value `none`."""
    values = next(filter(None, map(topic.spellings.get, ("none", "nothing", "absent"))), None)
    text = re.sub(r"^(?:no|nope|nah) , | at all$| whatsoever$", "", " ".join(words))
    rest = [w for w in text.split() if w not in english.IN_A_DENIAL and not topic.is_own(w)]
    if not values or len(rest) != 1 or rest[0] not in {*NEGATIONS, "nothing", "none", "nope"}:
        raise LookupError
    if topic.comes_up_in(words) and not topic.is_named_in(words):
        raise LookupError  # "Not bad", to "How bad is the pain?"
    is_plain = topic.is_named_in(words) or text in ("nothing", "none")
    return values[0] if is_plain and not is_in_the_past(topic, words) else Guess(values[0])


def _left_by(topic: Topic, denied: list[str]) -> tuple[list[str], bool]:
    """Return the values that a denial leaves, and whether it surely means just those."""
    ruled_out = {*denied}
    left = [value for value in topic.attribute.in_order if value not in ruled_out]
    if not left or any(is_negated(words_in(each)) for each in denied):
        raise LookupError
    if len(left) > 1 and len(ruled_out) == 1:
        key = "".join(words_in(topic.attribute.label(denied[0])))
        for prefix in ("non", "not", "no", "un", "in", "im", "ir", "dis", "ab", "a"):
            if opposite := topic.spellings.get(prefix + key):
                # What is not blanching is non-blanching. Who is not happy need not be unhappy.
                return opposite, prefix.startswith("no")
    # "Not high" may rule out "very high" too.
    return left, len(left) == 1 or not any(_has_a_stronger_form(topic, each) for each in denied)


def _is_a_denial(topic: Topic, clause: list[str]) -> bool:
    """Whether the value is what is denied. In "it won't stop humming", it is not."""
    first = next(i for i, word in enumerate(clause) if word in NEGATIONS)
    if _VALUE in clause[:first]:
        return False
    allowed = {*english.IN_A_DENIAL, *english.DEGREES, "too", "been", "longer", "at", "exactly"}
    between = clause[first + 1 : clause.index(_VALUE)]
    if clause[first] == "never":  # "I never had pain this severe."
        return between in ([], ["been"])
    return all(word in allowed or topic.is_own(word) for word in between)


def _may_mean_the_opposite(topic: Topic, words: list[str]) -> bool:
    negations = [word for word in words if word in NEGATIONS and word not in ("neither", "nor")]
    is_a_part = re.search(rf"(?:\d|half|quarters?) {_VALUE}", " ".join(english.with_figures(words)))
    is_turned = any(map(topic.is_doubt, CONTRARIES.intersection(words)))
    return len(negations) > 1 or is_turned or bool(is_a_part)


def _states_plainly(topic: Topic, clause: list[str], values: list[str]) -> bool:
    """Whether a clause says no more than that the answer is, or is not, what it names."""
    text = " ".join(clause)
    text = re.sub(f"(?:not|neither) {_VALUE}(?: (?:nor|or) {_VALUE})+", f"not {_VALUE}", text)
    before, *others, after = (part.split() for part in text.split(_VALUE))
    if others or any(map(topic.is_doubt, before + after)) or is_in_the_past(topic, clause):
        return False
    if not topic.comes_up_in(before) and topic.is_about_another(before + after):
        return False
    if english.DEGREES.intersection(before) and _has_a_stronger_form(topic, values[0]):
        return False  # "Really high" may be the value "very high".
    if negations := [i for i, word in enumerate(before) if word in NEGATIONS]:
        before, (negation, *between) = before[: negations[0]], before[negations[0] :]
        if negation not in ("not", "non", "without") or not english.AFTER_NOT.issuperset(between):
            return False
    if is_negated(after) or (negations and not all(map(topic.is_harmless, after))):
        return False

    # Unknown words may be in the subject or in a closing phrase, but not beside the value.
    verb = max((i for i, word in enumerate(before) if word in _VERBS), default=0)
    report = max((i for i, word in enumerate(before) if word in _REPORTS), default=0)
    subject = [word for word in before[report:verb] if not topic.is_harmless(word)]
    is_general = bool(english.GENERAL.intersection(words_in(values[0])))
    if subject and (is_general or len(subject) > 1 or before[report] != "the"):
        return False
    if values[0] in {*FRACTIONS, "half", "quarter"} and after and after[:-1] in (["a"], []):
        after = after if unit_named(after[-1]) else []  # "half a tank", but not "half an hour"
    phrase = next((i for i, word in enumerate(after) if word in english.PREPOSITIONS), len(after))
    return all(map(topic.is_harmless, before[verb:] + after[:phrase]))


def is_in_the_past(topic: Topic, clause: list[str]) -> bool:
    past = {"was", "were", "had", "did", "been"}
    is_asked_so = past.intersection(topic.question + topic.name)
    return bool(past.intersection(clause)) and not is_asked_so


def _has_a_stronger_form(topic: Topic, value: str) -> bool:
    key = "".join(words_in(topic.attribute.label(value)))
    longer = (each for each, values in topic.spellings.items() if value not in values)
    return any(each.endswith(key) and each[: -len(key)] in _STRENGTHENING for each in longer)
