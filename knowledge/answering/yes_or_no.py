"""Finds yes or no in a sentence: "no, I don't", "yes, most winters", "it won't crank"."""

import re
from itertools import chain

from knowledge.answering import english
from knowledge.answering.answers import Guess
from knowledge.answering.choices import is_in_the_past, is_remark
from knowledge.answering.english import DEGREES, HARMLESS, NEGATIONS, is_negated, stem
from knowledge.answering.topics import Topic, key_stems

_IN_A_STATEMENT = {*english.IN_A_DENIAL, *english.LINKING_VERBS, *DEGREES, "some", "with", "just"}
_IN_A_STATEMENT |= {"believe", "sure", "definitely", "certainly", "probably", "only", "still"}
_IN_A_STATEMENT |= {"also", "too", "hi", "hello", "well"}
_HOW_OFTEN = {"most", "every", "often", "sometimes", "occasionally", "constantly", "since", "when"}
_AFTER_A_COMMA = {*english.SUBJECTS, "not", "never", "thanks", "thank", "sir", "no"}
_HOW_MUCH = {"loads", "plenty", "badly", "terribly"}


def find_yes_or_no(topic: Topic, words: list[str], yes: str, no: str) -> str | Guess | None:
    """Return None if the words lean neither way, and raise LookupError if they lean both ways."""
    leanings, others = set[bool](), list[list[str]]()
    for clause in chain.from_iterable(map(_with_comma_restored, english.split(words))):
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
    agrees = _agrees_with_yes if is_yes else _agrees_with_no
    if leanings and all(agrees(topic, clause) for clause in others):
        return yes if is_yes else no
    if english.CONTRARIES.intersection(words):
        raise LookupError
    return Guess(yes if is_yes else no)


def unread_remark(topic: Topic, words: list[str]) -> str:
    """Return a clause beside a bare yes or no that may undo it, as in "yes, it is dead"."""
    parts = english.split(english.BREAK if word == "and" else word for word in words)
    clauses = [*chain.from_iterable(map(_with_comma_restored, parts))]
    bare = [c for c in clauses if _leaning(topic, c) is not None and not topic.comes_up_in(c)]
    topics = [Topic(topic.tree, each) for each in topic.tree.attributes] if bare else []
    for clause in clauses if bare else ():
        is_read = clause in bare or clause[0] in _HOW_OFTEN | _HOW_MUCH or not key_stems(clause)
        if not (is_read or any(t.comes_up_in(clause) or any(t.mentions(clause)) for t in topics)):
            return " ".join(clause)
    return ""


def _leaning(topic: Topic, clause: list[str]) -> bool | None:
    """Return the yes or no that a clause plainly is."""
    text = " ".join(clause)
    if english.YES.fullmatch(text) or english.ASSENT.fullmatch(text):
        return True
    if english.NO.fullmatch(text) or english.DENIAL.fullmatch(text):
        return False
    is_an_answer = _answers_the_question(topic, clause) or _says_its_verb(topic, clause)
    return not is_negated(clause) if is_an_answer else None


def _likely_leaning(topic: Topic, words: list[str]) -> bool | None:
    """Return the yes or no to ask back about. There is none for "I can't stop coughing"."""
    if {*words} <= {*DEGREES, *_HOW_OFTEN, *_HOW_MUCH, "a", "of"} and words != ["a"]:
        return True
    if words[:2] in (["only", "when"], ["only", "at"]) and not is_negated(words):
        return True
    if topic.is_negative or topic.is_about_another(words) or not topic.is_named_in(words):
        return None
    if is_negated(words):
        rest = [word for word in words if not topic.is_own(word)]
        rest.remove(next(word for word in rest if word in NEGATIONS))
        return False if {*rest} <= {*english.IN_A_DENIAL, *DEGREES, *topic.name, "longer"} else None
    name = set().union(*topic.full_names)
    after = words[max(i for i, word in enumerate(words) if key_stems([word]) & name) + 1 :]
    # "A bad cough at night" leans to yes. "The cough cleared up" does not.
    is_yes = not key_stems(after) or after[0] in {*english.PREPOSITIONS, *_HOW_OFTEN}
    return True if is_yes else None


def _may_contradict(topic: Topic, clause: list[str], is_yes: bool) -> bool:
    """Whether a clause beside a yes or a no may say the other."""
    if topic.is_negative:  # "No, it doesn't need to" agrees with "Can it live without air?".
        return bool(key_stems(clause)) and is_negated(clause) != is_yes
    if is_yes:  # "Yes, I'm fine."
        return _says_all_is_well(topic, clause) and clause not in (["ok"], ["okay"])
    if is_negated(clause):  # "No, I can't breathe."
        return topic.comes_up_in(clause)
    return topic.comes_up_in(clause) and not _is_well_without_it(topic, clause)


def _agrees_with_yes(topic: Topic, clause: list[str]) -> bool:
    first, *rest = clause
    if first in _HOW_OFTEN | _HOW_MUCH:
        is_now = not is_in_the_past(topic, clause) or first == "since"
        return is_now and not (NEGATIONS | english.DOUBTS).intersection(rest)
    if topic.comes_up_in(clause):  # "Yes, the fever has passed."
        return is_remark(topic, clause) and all(map(topic.is_harmless, clause))
    is_a_phrase = first in english.PREPOSITIONS or (first in ("a", "an") and clause[-1] == "one")
    return is_remark(topic, ["it", "is", *clause] if is_a_phrase else clause)


def _agrees_with_no(topic: Topic, clause: list[str]) -> bool:
    affirmed = [word for word in clause if word not in NEGATIONS]
    if affirmed != clause:
        return len(affirmed) == len(clause) - 1 and is_remark(topic, affirmed)
    if _is_well_without_it(topic, clause):
        return True
    if not key_stems(clause) and clause[-1] not in ("sure", "afraid"):  # "No, I do have it."
        return not (english.AUXILIARIES | DEGREES).intersection(clause) and is_remark(topic, clause)
    return is_remark(topic, ["it", "is", *clause] if clause[0] in english.PREPOSITIONS else clause)


def _is_well_without_it(topic: Topic, clause: list[str]) -> bool:
    """To "Short of breath?", "breathing fine" is no. To "Cranks?", "cranks fine" is not."""
    if not _says_all_is_well(topic, clause) or topic.is_named_in(clause):
        return False
    rest = clause[:-1]
    verbs = {stem(word) for word in topic.name + clause if word.endswith("s")}
    return all(map(topic.is_harmless, rest)) and not key_stems(rest) & verbs


def _says_all_is_well(topic: Topic, clause: list[str]) -> bool:
    is_asked = bool(english.ALL_IS_WELL.intersection(topic.name + topic.question))
    return clause[-1] in english.ALL_IS_WELL and not is_asked and not is_negated(clause)


def _with_comma_restored(clause: list[str]) -> list[list[str]]:
    """Divide "yes I do" and "well no" where a comma belongs. "No fever" stays whole."""
    leads = [i for i, word in enumerate(clause) if len(word) > 1 and english.is_yes_or_no(word)]
    if not leads or not HARMLESS.issuperset(clause[: leads[0]]):
        return [clause]
    lead, *after = clause[leads[0] :]
    may_be_an_adjective = lead in ("no", "positive", "negative", "true", "false", "correct")
    if may_be_an_adjective and after and after[0] not in _AFTER_A_COMMA:
        return [clause]
    if english.ASSENT.fullmatch(" ".join(clause)):
        return [clause]
    return [[lead], after] if after else [[lead]]


def _answers_the_question(topic: Topic, clause: list[str]) -> bool:
    """Whether a clause is "it does", "I don't", or the question's own words as a statement."""
    negations = [i for i, word in enumerate(clause) if word in NEGATIONS]
    own = {*topic.name, *topic.question}
    doubts = english.DOUBTS.intersection(clause) - (own - english.QUESTION_WORDS)
    if len(negations) > 1 or doubts or "?" in clause or is_in_the_past(topic, clause):
        return False
    denied = re.sub(r" at all$", "", " ".join(clause[negations[0] :] if negations else [])).split()
    if any(word in HARMLESS and word not in {*english.IN_A_DENIAL, *own} for word in denied):
        return False  # "not always", "I can't believe it does"
    if key_stems(clause):
        return _restates(topic, clause)
    if topic.is_negative and not topic.question:
        return False
    bare = [w for w in clause if w not in {*NEGATIONS, "one", "any", "some", "indeed", "at", "all"}]
    has_subject = not english.SUBJECTS.isdisjoint(bare[:-1])
    return has_subject and bare[-1] in english.AUXILIARIES


def _restates(topic: Topic, clause: list[str]) -> bool:
    said = key_stems(clause)
    words = re.sub(r"(bit|kind|sort|lots?) of|at all", "", " ".join(clause)).split()
    is_reworded = HARMLESS.intersection(words) - {*topic.name, *topic.question, *_IN_A_STATEMENT}
    if topic.is_negative or is_reworded or not said <= topic.stems:
        return False
    # To "Smoke or sparks?", "sparks" is yes. "No sparks" says nothing of smoke, so it is not no.
    alternatives = english.split(topic.name, "or") if not is_negated(clause) else []
    are_single_words = all(len(each) == 1 for each in alternatives)
    return (are_single_words and said in map(key_stems, alternatives)) or topic.is_named_in(clause)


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
