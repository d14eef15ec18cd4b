"""Finds a choice in a sentence: "it's reduced I think", "not red", "no, I don't"."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from knowledge.consulting import english
from knowledge.consulting.answers import Answer, Guess, Mixture
from knowledge.consulting.english import (
    AUXILIARIES,
    BREAK,
    CONTRARIES,
    DEGREES,
    DOUBTS,
    GENERAL,
    HARMLESS,
    LINKS,
    NEGATIONS,
    PREPOSITIONS,
    SUBJECTS,
    split,
    stem,
    words_in,
)
from knowledge.consulting.topics import SMALL_WORDS, Topic, telling

_VALUE = "\0"  # stands in a clause for a value that it names
_ANYTHING_BUT = re.compile(r"\b(?:any(?:thing)?|everything|all) (?:but|except|other than)\b")
# Only these may come between a negation and what it denies. "Not very high" may still be high.
_AFTER_NOT = {"a", "an", "the", "be", "have", "got", "any", "look", "seem", "feel", "on", "in"}
_IN_A_DENIAL = {*_AFTER_NOT, *SUBJECTS, *AUXILIARIES, "think", "one", "now", "today", "currently"}
_IN_A_STATEMENT = {*_IN_A_DENIAL, *DEGREES, *LINKS, "some", "with", "believe", "sure", "still"}
_IN_A_STATEMENT |= {"definitely", "certainly", "probably", "also", "too", "hi", "hello", "well"}
_VERBS = {*LINKS, "would"}
_REPORTS = {"say", "says", "said", "told"}


def find_choice(topic: Topic, words: list[str]) -> Answer | Guess:
    """Raise LookupError if the words name no value."""
    marked, mentions = words[:], [*topic.mentions(words)]
    for start, end, _ in reversed(mentions):
        marked[start:end] = [_VALUE]
    text = _ANYTHING_BUT.sub("not", " ".join(marked))
    text = re.sub(r"\b(?:and|but) (?=not\b|(?:i|it|my|the|they)\b)", f"{BREAK} ", text)

    values, is_plain = iter(mentions), all(len(each.values) == 1 for each in mentions)
    named, denied = list[str](), list[str]()
    for position, clause in enumerate(split(text.split())):
        here = [value for _ in range(clause.count(_VALUE)) for value in next(values).values]
        if here:
            (denied if NEGATIONS.intersection(clause) else named).extend(here)
            is_plain &= _states_plainly(topic, clause, here)
        else:  # "No, normal" puts the question right. "Normal, no" takes the answer back.
            is_lead = position == 0 and any(
                each.fullmatch(" ".join(clause)) for each in (english.YES, english.NO)
            )
            is_plain &= is_lead or is_remark(topic, clause)
    if not is_plain and len({*named}) < 2 and _may_mean_the_opposite(topic, text.split()):
        raise LookupError
    if named:
        is_plain &= len({*named}) == 1 and not {*named} & {*denied}
        return either_of(named) if is_plain else Guess(either_of(named))
    left = [value for value in topic.attribute.in_order if value not in denied]
    if not (denied and left):
        raise LookupError
    if any(NEGATIONS.intersection(words_in(each)) for each in denied):
        raise LookupError
    is_plain &= BREAK not in text or not telling(text.split())
    # "Not high" may rule out "very high" too.
    is_plain &= not any(_is_part_of_another(topic, each) for each in denied if len(left) > 1)
    return either_of(left) if is_plain else Guess(either_of(left))


def find_yes_or_no(topic: Topic, words: list[str]) -> bool | Guess | None:
    """Return None if the words lean neither way, and raise LookupError if they lean both ways.

    A guess holds "yes" or "no".
    """
    leanings, is_plain = list[bool](), True
    for clause in _with_lead_apart(split(words)):
        text = " ".join(clause)
        if english.YES.fullmatch(text) or english.NO.fullmatch(text):
            leanings.append(bool(english.YES.fullmatch(text)))
        elif english.ASSENT.fullmatch(text) or english.DENIAL.fullmatch(text):
            leanings.append(bool(english.ASSENT.fullmatch(text)))
        elif _answers_the_question(topic, clause):
            leanings.append(not NEGATIONS.intersection(clause))
        else:
            is_plain &= _leaves_yes_or_no(topic, clause, after_no=leanings == [False])
    if is_plain and len({*leanings}) == 1:
        return leanings[0]
    is_on_topic = telling(words) & topic.stems and not topic.is_about_another(words)
    is_partly = {*words} <= {*DEGREES, "a", "of", "sometimes"} and words != ["a"]
    if (is_on_topic or is_partly) and not leanings and not NEGATIONS.intersection(topic.name):
        leanings = [not NEGATIONS.intersection(words)]
    if leanings and (len({*leanings}) > 1 or CONTRARIES.intersection(words)):
        raise LookupError
    return Guess("yes" if leanings[0] else "no") if leanings else None


def _leaves_yes_or_no(topic: Topic, clause: list[str], after_no: bool) -> bool:
    """Whether a clause leaves a yes or a no as it is. "No, I do have it" does not."""
    affirmed = [word for word in clause if word not in NEGATIONS]
    if after_no and affirmed != clause:
        return len(affirmed) == len(clause) - 1 and is_remark(topic, affirmed)
    if telling(clause) & topic.stems:  # "Yes, the fever has passed."
        return not after_no and is_remark(topic, clause) and all(map(topic.is_harmless, clause))
    if after_no and not telling(clause) and clause[-1] not in ("sure", "afraid"):
        return not (AUXILIARIES | DEGREES).intersection(clause) and is_remark(topic, clause)
    return is_remark(topic, ["it", "is", *clause] if clause[0] in PREPOSITIONS else clause)


def nearest_choice(topic: Topic, words: list[str]) -> Guess:
    """Guess at a typo, or at part of a value. Raise LookupError if nothing is near."""
    spellings = topic.spellings
    typed = [word for word in words if word not in SMALL_WORDS and stem(word) not in topic.stems]
    if NEGATIONS.intersection(words):
        nothing = spellings.get("none") or spellings.get("absent")
        if nothing and not typed:
            return Guess(nothing[0])
        raise LookupError
    for word in ("".join(typed), *typed) if typed and not CONTRARIES.intersection(words) else ():
        if any(word.endswith(key) and len(word) > len(key) + 1 > 3 for key in spellings):
            break  # `abnormal` is no slip for `normal`.
        parts = [key for key in spellings if len(word) > 2 and stem(word) in key]
        keys = get_close_matches(word, spellings, n=1, cutoff=0.75) or parts
        if len(values := {value for key in keys for value in spellings[key]}) == 1:
            return Guess(values.pop())
    raise LookupError


def either_of(values: Iterable[str]) -> Answer:
    first, *others = different = dict.fromkeys(values)
    return Mixture(tuple((each, 1 / len(different)) for each in different)) if others else first


def is_remark(topic: Topic, clause: list[str]) -> bool:
    """Whether a clause leaves the answer beside it as it is."""
    if NEGATIONS.intersection(clause) or any(map(topic.is_doubt, clause)):
        return False
    # A stray word or two, as in "red, flashing", may be part of the answer.
    return all(map(topic.is_harmless, clause)) or (clause[0] in SUBJECTS and len(clause) > 2)


def _may_mean_the_opposite(topic: Topic, words: list[str]) -> bool:
    negations = [word for word in words if word in NEGATIONS and word not in ("neither", "nor")]
    return len(negations) > 1 or any(map(topic.is_doubt, CONTRARIES.intersection(words)))


def _states_plainly(topic: Topic, clause: list[str], values: list[str]) -> bool:
    """Whether a clause says no more than that the answer is, or is not, what it names."""
    text = " ".join(clause)
    text = re.sub(f"(?:not|neither) {_VALUE}(?: (?:nor|or) {_VALUE})+", f"not {_VALUE}", text)
    before, *others, after = (part.split() for part in text.split(_VALUE))
    if others or any(map(topic.is_doubt, before + after)) or _is_in_the_past(topic, clause):
        return False
    if not telling(before) & topic.stems and topic.is_about_another(before + after):
        return False
    if DEGREES.intersection(before) and _is_part_of_another(topic, values[0]):
        return False  # "Really high" may be the value "very high".
    if negations := [i for i, word in enumerate(before) if word in NEGATIONS]:
        first = negations[0]
        if before[first] not in ("not", "non", "without") or not _AFTER_NOT.issuperset(
            before[first + 1 :]
        ):
            return False
        before = before[:first]
    if NEGATIONS.intersection(after) or (negations and not all(map(topic.is_harmless, after))):
        return False

    # Unknown words may be in the subject or in a closing phrase, but not beside the value.
    verb = max((i for i, word in enumerate(before) if word in _VERBS), default=0)
    report = max((i for i, word in enumerate(before) if word in _REPORTS), default=0)
    subject = [word for word in before[report:verb] if not topic.is_harmless(word)]
    is_general = bool(GENERAL.intersection(words_in(values[0])))
    if subject and (is_general or len(subject) > 1 or before[report] != "the"):
        return False
    phrase = next((i for i, word in enumerate(after) if word in PREPOSITIONS), len(after))
    return all(map(topic.is_harmless, before[verb:] + after[:phrase]))


def _with_lead_apart(clauses: list[list[str]]) -> list[list[str]]:
    """Put back the comma in "yes I do" and "well no". "No fever" has none."""
    parted = []
    for clause in clauses:
        leads = [
            i
            for i, word in enumerate(clause)
            if len(word) > 1 and (english.YES.fullmatch(word) or english.NO.fullmatch(word))
        ]
        if leads and HARMLESS.issuperset(before := clause[: leads[0]]):
            lead, after = clause[leads[0]], clause[leads[0] + 1 :]
            is_article = lead in ("no", "positive", "negative", "true", "false", "correct")
            if (
                not is_article
                or not after
                or after[0] in {*SUBJECTS, "not", "never", "thanks", "thank", "sir", "no"}
            ):
                is_whole = english.ASSENT.fullmatch(" ".join(clause))
                parted += [clause] if is_whole else [[lead], after]
                parted += [before] if NEGATIONS.intersection(before) else []
                continue
        parted.append(clause)
    return [clause for clause in parted if clause]


def _answers_the_question(topic: Topic, clause: list[str]) -> bool:
    """Whether a clause is "it does", "I don't", or the question's own words as a statement."""
    negations = [i for i, word in enumerate(clause) if word in NEGATIONS]
    own = {*topic.name, *topic.question}
    doubts = DOUBTS.intersection(clause) - (own - english.QUESTION_WORDS)
    if len(negations) > 1 or doubts or "?" in clause or _is_in_the_past(topic, clause):
        return False
    denied = re.sub(r" at all$", "", " ".join(clause[negations[0] :] if negations else [])).split()
    if any(word in HARMLESS and word not in {*_IN_A_DENIAL, *own} for word in denied):
        return False  # "not always", "I can't believe it does"
    # To "no surfacing?", "it doesn't" could mean either.
    is_negative = bool(NEGATIONS.intersection(topic.question or topic.name))
    if said := telling(clause):
        is_negative |= bool(NEGATIONS.intersection(topic.name))
        is_all_said = any(naming <= said for naming in topic.namings)
        small = HARMLESS.intersection(
            re.sub(r"(bit|kind|sort) of|at all", "", " ".join(clause)).split()
        )
        is_reworded = not small <= {*own, *_IN_A_STATEMENT}
        return is_all_said and said <= topic.stems and not (is_negative or is_reworded)
    if is_negative and not topic.question:
        return False
    bare = [w for w in clause if w not in {*NEGATIONS, "one", "any", "some", "indeed", "at", "all"}]
    return len(bare) > 1 and bare[-1] in AUXILIARIES and bool(SUBJECTS.intersection(bare[:-1]))


def _is_in_the_past(topic: Topic, clause: list[str]) -> bool:
    past = {"was", "were", "had", "did", "been"}
    is_asked_so = past.intersection(topic.question + topic.name)
    return bool(past.intersection(clause)) and not is_asked_so


def _is_part_of_another(topic: Topic, value: str) -> bool:
    key = "".join(words_in(topic.attribute.label(value)))
    longer = (each for each, values in topic.spellings.items() if value not in values)
    return any(
        each.endswith(key) and each[: -len(key)] in {*DEGREES, "v", "extra"} for each in longer
    )
