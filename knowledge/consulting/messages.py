"""The catalogue of messages: every sentence of a result, and the exported page's other words.

A profile's `[page]` section replaces them on the page, by key. Profiles and saved trees hold those
keys, so a key and the names in its braces must always be accepted.
"""

import re
from collections.abc import Mapping

from knowledge.errors import InputError
from knowledge.text import listing

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
PAGE_WORDS = {
    # Buttons and answers
    "dont_know": "I don't know",
    "next": "Next",
    "back": "Back",
    "change": "Change",
    "cancel": "Cancel",
    "again": "Start again",
    "print": "Print",
    "search": "Search the choices",
    "yes": "yes",
    "no": "no",
    "anything_else": "anything else",
    "blank": "(blank)",
    "another_way": "Then I will ask another way.",
    # Typed numbers
    "span": "Past cases range from {low} to {high}.",
    "not_a_number": "Type one number.",
    "in_unit": "It must be in {unit}.",
    "ambiguous": "{typed} can be read in two ways. Which do you mean?",
    "far_out": "{answer} is far from the past cases. Is it right?",
    "unusual": "{answer} is unusual. Is it right?",
    "out_of_range": "{answer} cannot be right. The answer must be {range}.",
    "other_unit": "If you meant {unit}, type that after the number.",
    "confirm": "Yes, it is right",
    # The result
    "conclusion": "Conclusion: {outcome}",
    "undecided": "Undecided",
    "urgent": "Urgent",
    "cases": "Past cases like this one that agree: {part} of {whole}.",
    "without": "This was reached with no answer to “{question}”",
    "may_change": "Finding that out could still change it.",
    "about": "about {number}",
    "every_way": "The result is the same whatever the missing answers are.",
    "estimate": "This is an estimate: these answers have not been met together before.",
    "no_counts": "The percentages are rough, since they do not come from past cases.",
    "could_also": "It could also be {outcome} ({share}).",
    "leans": "It leans to {outcome}.",
    "important": "{outcome} comes first because it is the more important not to miss.",
    "disputed": "Asking another way points to {outcome}, but the usual questions would not.",
    "tie": "It is a tie.",
    "could_be": "It could be:",
    "if": "if the answers turn out to be:",
    "otherwise": "otherwise",
    "unless_other": "unless another rule wins",
    "others": "{number} more",
    "find_out": "Finding this out may settle it:",
    "answer_now": "Answer it now",
    "not_counted": "This answer did not affect the result.",
    "always": "To start with",
    "stop": "See how things stand",
    "so_far": "Not finished",
    "may_go_on": "This is not a conclusion. More answers could change it.",
    "go_on": "Go on with the questions",
    "row": "Row {row} of the table.",
    "rows_disagree": "The guidance gives more than one result here, and puts none first.",
    "no_rule": "No rule covers this.",
    "maybe_no_rule": "Once the missing answers are known, there may be no rule that fits.",
    "no_row": "Nothing that is listed fits all of these answers.",
    "nearest": "The nearest:",
    "you_said": "You answered: {answer}",
    "unchecked": "Nothing else fits, but nothing about {outcome} itself was checked.",
    "description": "Check against the description of {outcome}:",
    "taught": "This was taught as a correction.",
    "overruled": "Without that correction, it would be {outcome}.",
    "unless_taught": "It is {outcome}, unless a correction applies.",
    "apply": "These apply:",
    "may_apply": "These may apply:",
    "total_between": "The total is between {low} and {high}.",
    "row_in": "Row {row} of {table}.",
    "in_table": "{name}: {text}",
    "worked_out": "{name} is {value}.",
    "from_cases": "{name} was worked out from past cases, and is {share} sure.",
    # Around the questions
    "answers": "Answers",
    "reference": "Name or reference",
    "date": "Date",
    "edition": "Edition {edition}",
    "private": "Your answers are not sent anywhere.",
    "unknown_address": "This link is not one that the page knows. It may be from another edition.",
    # Without a script
    "plain": "Scripts are off. Use your browser's Back. Its history keeps your answers.",
    "saved_link": "If a saved link brought you here, it is from another edition.",
    "no_conclusion": "No conclusion",
    "needs_script": "To go on from here, open this page in a browser with scripts on.",
    "why": "Because you answered:",
    "or": "{first} or {second}",
    "under": "under {number}",
    "over": "over {number}",
    "at_most": "{number} or less",
    "at_least": "{number} or more",
    "between": "{low} to {high}",
    "any_number": "any number",
}
# A profile's text may have these names in its braces, in place of those that the English has.
_OTHER_NAMES = {"rows_disagree": {"rows"}, "in_table": {"table", "text"}}
# The shell and the printed steps have a few more. An author reads them, so they name attributes,
# rows and tables.
_IN_TEXT = PAGE_WORDS | {
    "estimate": "This is an estimate: the tree has no branch for one of these answers.",
    "no_counts": "There are no case counts, so every branch weighs the same.",
    "rows_disagree": "These rows of the table disagree, and it does not say which wins: {rows}.",
    "no_row": "No row fits all of these answers.",
    "unchecked": "No other row fits, but nothing about {outcome} itself was checked.",
    "overruled": "The table alone points to {outcome}{evidence}.",
    "in_table": "From the table {table}: {text}",
    "without": "This was reached without knowing '{question}'.",
    "overruled_undecided": "The table alone is undecided.",
    "one_of": "It could be {outcomes}.",
    "trial_conclusion": "It would be: {outcome}",
    "trial_undecided": "It would be undecided",
}


class Message:
    """A key of the catalogue, and what fills its braces. `str` gives the English."""

    def __init__(self, key: str, **parts: object) -> None:
        self.key, self.parts = key, parts

    def __str__(self) -> str:
        return _IN_TEXT[self.key].format_map(self.parts)


def page_words(given: Mapping[str, str]) -> dict[str, str]:
    """Return all the words, with a profile's own in their places. A blank changes nothing."""
    words = {key: given.get(key) or usual for key, usual in PAGE_WORDS.items()}
    for key, text in words.items():
        needed = PLACEHOLDER.findall(PAGE_WORDS[key])
        has_stray_brace = re.search("[{}]", PLACEHOLDER.sub("", text))
        found = set(PLACEHOLDER.findall(text))
        if has_stray_brace or found not in (set(needed), _OTHER_NAMES.get(key)):
            names = listing([f"{{{name}}}" for name in needed])
            rule = f"needs {names}, and no other braces" if needed else "takes no braces"
            raise InputError(f'page.{key} {rule}, as in "{PAGE_WORDS[key]}"')
    return words
