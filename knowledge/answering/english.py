"""Cuts a sentence into words, and knows the small words that carry or change its meaning.

A word that is in none of these lists is never assumed to be harmless beside a value.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from knowledge.text import fold

BREAK = ","  # between two clauses


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


SUBJECTS = _words("i it he she they we there this that my its his her their our the")
LINKING_VERBS = _words(
    "am is are was were be been has have had got do does did can look looks looked seem seems"
    " seemed appear appears feel feels sound sounds show shows showing showed read reads say says"
    " said told measure measures measured weigh weighs weighed make makes making get gets"
)
PREPOSITIONS = _words("in on at for with according because as to of by about from")
DEGREES = _words(
    "very really quite pretty rather fairly somewhat slightly bit little kind kinda sort sorta"
    " completely totally perfectly entirely fully extremely mostly mainly super much all so"
    " lot lots"
)
# These do not change the answer that they stand beside.
HARMLESS = _words(
    "a an some any me mine you your them one ones these those here just simply only still now today"
    " currently moment present right always usually generally definitely certainly clearly surely"
    " obviously absolutely actually honestly indeed probably likely sure unfortunately sadly"
    " afraid think believe guess reckon suppose would choose pick put call answer like"
    " well um umm uh er erm hm hmm oh ah ok okay please thanks thank sorry hi hello hey doctor"
    " out outside again also too both side type person colour color coloured colored shaped"
    " mate sir madam lol lately asking nowadays overall basically"
)
HARMLESS |= SUBJECTS | LINKING_VERBS | PREPOSITIONS | DEGREES
NEGATIONS = _words("not no non never without neither nor")
QUESTION_WORDS = _words("what which who why how where")
# With one of these anywhere, the value that a sentence names may not be its answer.
DOUBTS = _words(
    "if unless whether when assuming either or but though although however almost nearly least"
    " sometimes occasionally partly half semi other else maybe perhaps possibly might may could"
    " should will ago before earlier since once last yesterday tomorrow soon later then yet anymore"
    " longer became hope want wanted expect expected thought wonder unsure uncertain wait claims"
    " supposed supposedly mean means mother mum mom father dad brother sister wife husband partner"
    " son daughter friend neighbour neighbor colleague someone somebody everyone people"
)
# With one of these the opposite may be meant, so the value is not even suggested.
CONTRARIES = _words(
    "! than less more above below over under beyond far opposite unlike except instead barely"
    " hardly scarcely rarely seldom un anti ex free used until previously formerly gone stopped"
    " ceased quit wish doubt doubtful unlikely impossible wrong false untrue mistake mistaken deny"
    " denies denied lack lacks lacking ruled excluded nothing none nobody kidding joking lie lied"
    " pretend"
)
DOUBTS |= CONTRARIES | QUESTION_WORDS
AUXILIARIES = _words("am is are was were do does did has have had can could should would will")
HEDGES = _words(
    "about around round roughly approximately approx circa ca ~ ≈ ish maybe perhaps near somewhere"
    " something exactly precisely"
)
# Only these may come between a negation and what it denies. "Not very high" may still be high.
AFTER_NOT = _words("a an the be have got get any look seem feel on in")
IN_A_DENIAL = AFTER_NOT | SUBJECTS | AUXILIARIES | _words("think one now today currently")
# These mean yes to "Does it start?", and no to "Short of breath?".
ALL_IS_WELL = _words("fine ok okay alright good great normal normally properly easily")
# These can be said of anything, so they do not tell what a sentence is about.
GENERAL = _words(
    "yes no true false none other unknown normal abnormal high low medium average moderate good bad"
    " fine poor big small large long short present absent positive negative reduced raised on off"
    " red green blue yellow white black brown grey gray orange pink purple"
)

EVERYTHING = re.compile(r"any\w*|every\w*|all")  # as "anything but" begins
YES = re.compile(
    r"y|ye+s+|yea+h?|yeh|yah?|ye+p|yup|aye|uh huh|mhm|true|correct|affirmative|positive"
)
NO = re.compile(r"n|no+|nope|nah|naw|nay|uh uh|false|negative|no way|by no means")
# On their own, these are yes too. Before other words, they only lead in.
ASSENT = re.compile(
    r"(?:(?:that is|yes|for|most|very|quite|oh) )?(?:sure|correct|true|definitely"
    r"|certainly|absolutely|indeed|exactly|totally|of course|sure thing|you bet|always|probably"
    r"|likely|much so|no doubt|without a doubt|all the time)|(?:that is|quite) right"
    r"|(?:i )?(?:am |would )?(?:think|believe|guess|reckon|suppose|say|afraid) so"
)
DENIAL = re.compile(
    r"(?:(?:i )?(?:am |would )?(?:think|believe|guess|say|afraid) |(?:of course|definitely"
    r"|certainly|absolutely|probably|sadly|unfortunately) )?(?:not|never|none|neither|nothing)"
    r"(?: really| at all"
    r"| ever| a bit| in the least| today| now| right now| at the moment| currently| any ?more"
    r"| yet)?|not that i (?:know|am aware)(?: of)?|not to my knowledge"
    r"|(?:i )?do not (?:think|believe) so"
    r"|that is (?:wrong|incorrect|not (?:right|true))|not true"
)
DONT_KNOW = re.compile(
    r"\b(?:(?:do|did|would) not (?:really |even |quite )?(?:know|remember|recall)|dunno|idk"
    r"|not (?:really |quite |too |so |very |entirely |exactly |at all |100 % )?(?:sure|certain)"
    r"|not (?:got |have )?(?:a|the|any) (?:clue|idea|foggiest|faintest)(?: idea| clue)?"
    r"|no (?:idea|clue)|(?:can|could) not (?:really )?(?:say|tell|remember|recall|be sure)"
    r"|(?:hard|difficult) to (?:say|tell)|unsure|uncertain|unknown|not known|beats me|forgot"
    r"|forget|forgotten|^pass|^skip|how (?:should|would) i know|who knows"
    r"|(?:not|never) (?:been )?(?:checked|measured|tested|looked)|did not (?:check|measure|look))"
    r"\b(?: what (?:that|it|this) (?:is|means))?"
)
# "Not taken" means "not known" for a number such as a temperature, but "no" for a pill.
NOT_MEASURED = re.compile(r"\b(?:not|never) (?:been )?(?:taken?|weigh(?:ed)?|count(?:ed)?)\b")

# Phrases that add nothing, and whose words would mislead if they were taken one by one.
_FILLERS = re.compile(
    r"\b(?:to be honest|tbh|as far as i (?:know|can tell)|if i (?:remember|recall)(?: rightly| "
    r"correctly| right)?|let me (?:see|think|check)|let us (?:say|see|go with)|more or less|or so"
    r"|or thereabouts|give or take$|i mean|go(?:ing)? (?:with|for)"
    r"|(?<=. )(?:i (?:think|guess|believe|suppose|reckon)|thanks|thank you)$)\b"
)
_REWORDED = [
    (re.compile(pattern), plain)
    for pattern, plain in {
        r"\b(?:can'?t|cannot)\b": "can not",
        r"\bwon'?t(?= be\b)": "will not",
        r"\bwon'?t\b": "does not",
        r"\b(half|quarters?|\d/\d)[ -]full\b|\b(half)[ -]empty\b": r"\1\2",
        r"\bain'?t\b": "is not",
        r"\b(is|are|was|were|do|does|did|has|have|had|could|would|should)n'?t\b": r"\1 not",
        r"\bi'?m\b": "i am",
        r"\blet'?s\b": "let us",
        r"\b(it|he|she|that|there|what)'s\b|\b(that|there|what)s\b": r"\1\2 is",
        r"'re\b": " are",
        r"'ve\b|(?<=\bi)ve\b": " have",
        r"'(?:d|ll)\b": " would",
        r"'s\b": "",
        r"\bper cent\b": "percent",
        r"(?<=\d)( ?[a-z°]{1,3}) ?[-–] ?(?=\d)": r"\1 - ",
        r"(?<=[a-z]{4}) - (?=\d)": " ? ",  # a pause, or a minus sign
        r"\bclose to\b": "about",
        r"(?<=\d) point (?=\d)": ".",
        r"^(yes|yeah|yep|no|nope|nah) (?=(?:i|it|its|he|she|they|my|there)\b)": r"\1, ",
        "\0": " ? ",
        r"(?<=[^\W\d])[-_](?=\w)|(?<=\d)[-_](?=[^\W\d])|_": " ",
        r" [-–—]+ (?=[^\W\d])|(?<!\d)\.\.+|…(?!\d)": " , ",
    }.items()
]
_WORD = re.compile(r"(?:(?<![\w.])\.)?\d+(?:[.,]\d+)*(?:k\b)?|[^\W\d]+|\.\.+|[<>!]=|!(?=\w)|\S")
_ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_ONES += " fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: n for n, word in enumerate(_ONES.split())}
_NUMBERS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_DIGIT = "|".join(_ONES.split()[:10])
_SMALL = rf"(?:(?:{_TENS.replace(' ', '|')})(?: (?:{_DIGIT}))?|{_ONES.replace(' ', '|')})\b"
_HUNDREDS = rf"(?:(?:a|{_SMALL}) hundred(?:(?: and)? {_SMALL})?|{_SMALL})"
_SPELLED = re.compile(
    rf"\b(?:(?:a|{_HUNDREDS}) thousand(?:(?: and)? {_HUNDREDS})?|{_HUNDREDS})"
    rf"(?: point(?: (?:{_DIGIT})\b)+)?"
)


def words_in(text: str) -> list[str]:
    """Return the words, numbers and signs of a text, with BREAK for its punctuation."""
    return [*_words_in(text)]


@lru_cache(maxsize=100_000)  # The names and values of a tree are read for every sentence.
def _words_in(text: str) -> list[str]:
    text = fold(text)
    for pattern, plain in _REWORDED:
        text = pattern.sub(plain, text)
    words = [
        BREAK if word in ".,;:()!" and not (word == "!" and text[0] == "!") else word
        for word in _WORD.findall(text)
        if word not in "\"'"
    ]
    return _trimmed(words)


def is_negated(words: Iterable[str]) -> bool:
    return not NEGATIONS.isdisjoint(words)


def is_yes_or_no(text: str) -> bool:
    return bool(YES.fullmatch(text) or NO.fullmatch(text))


def without_fillers(words: list[str]) -> list[str]:
    return _trimmed(_FILLERS.sub(BREAK, " ".join(words)).split())


def with_figures(words: list[str]) -> list[str]:
    """Write the numbers that are spelled out, such as "thirty nine point five", in figures."""
    text = _SPELLED.sub(_in_figures, " ".join(words))
    text = re.sub(r"(?<![\d.,])(\d+) and a half\b", r"\1.5", text)
    return re.sub(r"\b(?:minus|negative) (?=\d)", "- ", text).split()


def split(words: Iterable[str], divider: str = BREAK) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for word in words:
        if word == divider:
            parts.append([])
        else:
            parts[-1].append(word)
    return [part for part in parts if part]


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """Return what `tears` and `tear` share, or `rattles` and `rattling`."""
    root = re.sub(r"(?<=\w{3})(?:ies|ing|ed|(?<![su])s|y)$", "", word)
    return re.sub(r"(?<=\w{3})e$|(?<=(\w))\1$", "", root)


def _trimmed(words: list[str]) -> list[str]:
    return [word for part in split(words) for word in (BREAK, *part)][1:]


def _in_figures(spelled: re.Match[str]) -> str:
    whole, _, fraction = spelled[0].partition(" point ")
    thousands = rest = 0
    for word in whole.split():
        if word == "thousand":
            thousands, rest = 1000 * (rest or 1), 0
        elif word == "hundred":
            rest = 100 * (rest or 1)
        else:
            rest += _NUMBERS.get(word, 0)
    decimals = "".join(str(_NUMBERS[word]) for word in fraction.split())
    return f"{thousands + rest}.{decimals}".rstrip(".")
