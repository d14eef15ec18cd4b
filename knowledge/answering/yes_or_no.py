"""Finds yes or no in a sentence: "no, I don't", "yes, most winters", "it won't crank"."""

import re

from knowledge.answering import english
from knowledge.answering.answers import Guess
from knowledge.answering.choices import is_in_the_past, is_remark
from knowledge.answering.english import (
    ALL_IS_WELL,
    AUXILIARIES,
    CONTRARIES,
    DEGREES,
    DOUBTS,
    HARMLESS,
    IN_A_DENIAL,
    LINKS,
    NEGATIONS,
    PREPOSITIONS,
    SUBJECTS,
    split,
    stem,
)
from knowledge.answering.topics import Topic, telling

_IN_A_STATEMENT = {*IN_A_DENIAL, *DEGREES, *LINKS, "some", "with", "believe", "sure", "still"}
_IN_A_STATEMENT |= {"definitely", "certainly", "probably", "also", "too", "hi", "hello", "well"}
_IN_A_STATEMENT |= {"just", "only"}
_HOW_OFTEN = {"most", "every", "often", "sometimes", "occasionally", "constantly", "since", "when"}
_HOW_MUCH = {"loads", "plenty", "badly", "terribly"}


def find_yes_or_no(topic: Topic, words: list[str]) -> bool | Guess | None:
    """Return None if the words lean neither way, and raise LookupError if they lean both ways.

    A guess holds "yes" or "no".
    """
    leanings, others = set[bool](), list[list[str]]()
    for clause in _with_lead_apart(split(words)):
        if (leaning := _leaning(topic, clause)) is None:
            others.append(clause)
        else:
            leanings.add(leaning)
    if len(leanings) > 1:
        raise LookupError
    is_yes = next(iter(leanings)) if leanings else _likely_leaning(topic, words)
    if is_yes is None:
        return None
    if leanings and any(_may_contradict(topic, clause, is_yes) for clause in others):
        raise LookupError
    adds_nothing = _leaves_yes if is_yes else _leaves_no
    if leanings and all(adds_nothing(topic, clause) for clause in others):
        return is_yes
    if CONTRARIES.intersection(words):
        raise LookupError
    return Guess("yes" if is_yes else "no")


def _leaning(topic: Topic, clause: list[str]) -> bool | None:
    """Return the yes or no that a clause plainly is."""
    text = " ".join(clause)
    if english.YES.fullmatch(text) or english.ASSENT.fullmatch(text):
        return True
    if english.NO.fullmatch(text) or english.DENIAL.fullmatch(text):
        return False
    is_an_answer = _answers_the_question(topic, clause) or _says_its_verb(topic, clause)
    return not NEGATIONS.intersection(clause) if is_an_answer else None


def _likely_leaning(topic: Topic, words: list[str]) -> bool | None:
    """Return what is worth asking back. "I can't stop coughing" and "I can breathe" are not."""
    if {*words} <= {*DEGREES, *_HOW_OFTEN, *_HOW_MUCH, "a", "of"} and words != ["a"]:
        return True
    if words[:2] in (["only", "when"], ["only", "at"]) and not NEGATIONS.intersection(words):
        return True
    if topic.is_negative or topic.is_about_another(words) or not topic.is_named_in(words):
        return None
    if NEGATIONS.intersection(words):
        rest = [word for word in words if stem(word) not in topic.stems]
        rest.remove(next(word for word in rest if word in NEGATIONS))
        return False if {*rest} <= {*IN_A_DENIAL, *DEGREES, *topic.name, "longer"} else None
    last = max(i for i, word in enumerate(words) if telling([word]) & set().union(*topic.namings))
    after = words[last + 1 :]  # "A bad cough at night" is one. "The cough cleared up" is not.
    return True if not telling(after) or after[0] in {*PREPOSITIONS, *_HOW_OFTEN} else None


def _may_contradict(topic: Topic, clause: list[str], is_yes: bool) -> bool:
    """Whether a clause beside a yes or a no may say the other."""
    is_negated = bool(NEGATIONS.intersection(clause))
    if topic.is_negative:  # "No, it doesn't need to" agrees with "Can it live without air?".
        return bool(telling(clause)) and is_negated != is_yes
    if is_yes:  # "Yes, I'm fine."
        return _says_all_is_well(topic, clause) and clause not in (["ok"], ["okay"])
    if is_negated:  # "No, I can't breathe."
        return bool(telling(clause) & topic.stems)
    return bool(telling(clause) & topic.stems) and not _is_well_without_it(topic, clause)


def _leaves_yes(topic: Topic, clause: list[str]) -> bool:
    first, *rest = clause
    if first in _HOW_OFTEN | _HOW_MUCH:
        is_now = not is_in_the_past(topic, clause) or first == "since"
        return is_now and not (NEGATIONS | DOUBTS).intersection(rest)
    if telling(clause) & topic.stems:  # "Yes, the fever has passed."
        return is_remark(topic, clause) and all(map(topic.is_harmless, clause))
    is_a_phrase = first in PREPOSITIONS or (first in ("a", "an") and clause[-1] == "one")
    return is_remark(topic, ["it", "is", *clause] if is_a_phrase else clause)


def _leaves_no(topic: Topic, clause: list[str]) -> bool:
    affirmed = [word for word in clause if word not in NEGATIONS]
    if affirmed != clause:
        return len(affirmed) == len(clause) - 1 and is_remark(topic, affirmed)
    if _is_well_without_it(topic, clause):
        return True
    if not telling(clause) and clause[-1] not in ("sure", "afraid"):  # "No, I do have it."
        return not (AUXILIARIES | DEGREES).intersection(clause) and is_remark(topic, clause)
    return is_remark(topic, ["it", "is", *clause] if clause[0] in PREPOSITIONS else clause)


def _is_well_without_it(topic: Topic, clause: list[str]) -> bool:
    """So "breathing fine" is, to "Short of breath?". "Cranks fine" says the question's verb."""
    if not _says_all_is_well(topic, clause) or topic.is_named_in(clause):
        return False
    rest = clause[:-1]
    verbs = {stem(word) for word in topic.name + clause if word.endswith("s")}
    return all(map(topic.is_harmless, rest)) and not telling(rest) & verbs


def _says_all_is_well(topic: Topic, clause: list[str]) -> bool:
    is_asked = bool(ALL_IS_WELL.intersection(topic.name + topic.question))
    return clause[-1] in ALL_IS_WELL and not is_asked and not NEGATIONS.intersection(clause)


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
    if len(negations) > 1 or doubts or "?" in clause or is_in_the_past(topic, clause):
        return False
    denied = re.sub(r" at all$", "", " ".join(clause[negations[0] :] if negations else [])).split()
    if any(word in HARMLESS and word not in {*IN_A_DENIAL, *own} for word in denied):
        return False  # "not always", "I can't believe it does"
    if telling(clause):
        return _restates(topic, clause)
    if topic.is_negative and not topic.question:
        return False
    bare = [w for w in clause if w not in {*NEGATIONS, "one", "any", "some", "indeed", "at", "all"}]
    return len(bare) > 1 and bare[-1] in AUXILIARIES and bool(SUBJECTS.intersection(bare[:-1]))


def _restates(topic: Topic, clause: list[str]) -> bool:
    said = telling(clause)
    words = re.sub(r"(bit|kind|sort|lots?) of|at all", "", " ".join(clause)).split()
    is_reworded = not HARMLESS.intersection(words) <= {
        *topic.name,
        *topic.question,
        *_IN_A_STATEMENT,
    }
    if topic.is_negative or is_reworded or not said <= topic.stems:
        return False
    # Sparks are enough for "smoke or sparks". No sparks are not.
    alternatives = split(topic.name, "or") if not NEGATIONS.intersection(clause) else []
    is_one_of_them = all(len(each) == 1 for each in alternatives) and any(
        telling(each) == said for each in alternatives
    )
    return is_one_of_them or topic.is_named_in(clause)


def _says_its_verb(topic: Topic, clause: list[str]) -> bool:
    """Whether "it" stands for the question's subject, as in "it cranks" to "Engine cranks?"."""
    match topic.question or topic.name:
        case ["does" | "is", "the" | "your", _, verb, "?"]:
            pass
        case [_, verb] if verb.endswith("s"):
            pass
        case _:
            return False
    pattern = r"(?:it |(?:it )?(?:does|is) (?:not )?)(\w+)(?: at all| fine| ok)?"
    said = re.fullmatch(pattern, " ".join(clause))
    return bool(said and stem(said[1]) == stem(verb)) and not topic.is_negative
