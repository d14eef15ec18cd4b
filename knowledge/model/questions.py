"""Makes a question of a column's name, and a column's name of a question."""

import re

_AUXILIARY = "is|are|was|were|do|does|did|has|have|had|can|could|will|would|should"
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_JOINT = re.compile(r"(?<=[^\W\d_]{2})[-.](?=[^\W\d_]{2})")
_LEAD = re.compile(
    rf"(?i)(?:(?:{_AUXILIARY}) (?:it|he|she|they|you|there|this) (?:have |got )?(?:an?y? )?"
    r"|how many |what (?:is|are) (?:the|its|your|their) |what )"
)
_TAIL = re.compile(rf"(?i) (?:{_AUXILIARY}) (?:it|he|she|they|you|there)(?: have)?$")


def words_of(name: str) -> list[str]:
    """Split `tearRate`, `chest_pain_type` or `Sepal.Length`. `BMI` and `pH` keep their capitals."""
    text = name.rstrip("?")
    if " " not in text:
        text = _JOINT.sub(" ", _HUMP.sub(" ", text.lower() if _is_shouted(text) else text))
        text = re.sub(r"\b[A-Z][a-z]{2,}\b", lambda word: word[0].lower(), text.replace("_", " "))
    return text.replace("_", " ").split() or [name]


def question_for(name: str) -> str:
    """The bare name is English whether it is a noun, a plural or a verb: "Children?"."""
    words, unit = words_of(name), ""
    if len(words) > 1 and words[-1] in ("mm", "cm", "km", "mg", "g", "kg", "ml"):
        unit = f" ({words.pop()})"
    if words[0].islower() and len(name) > 2:
        words[0] = words[0].capitalize()
    return f"{' '.join(words)}{unit}?"


def name_for(question: str) -> str:
    """Return what a question is about: `fur` for "Does it have fur?"."""
    text = question.rstrip("?？ ")
    lead = _LEAD.match(text)
    return _TAIL.sub("", text[lead.end() :]) if lead else text


def is_closed(question: str) -> bool:
    """Whether a question plainly asks for yes or no."""
    return bool(re.match(rf"(?i)(?:{_AUXILIARY}) (?!.* or )", question))


def _is_shouted(name: str) -> bool:
    return name.isupper() and ("_" in name or len(name) > 5)
