"""Follows printed steps and lists as a reader does, from table to table."""

import re
from decimal import Decimal


class UndecidedError(Exception):
    pass


def conclusion_of(tree, text, cases):
    """Return where each case ends, or None if that is undecided."""
    text = re.sub(r"\\(.)", r"\1", text)
    opening, *sections = re.split(r"\n## (?!\d+\. )(.*)\n", text)
    tables = dict(zip(sections[::2], sections[1::2], strict=True))
    found = []
    for case in cases:
        reader = Reader(tables, {each.prompt: case[each.name] for each in tree.asked})
        try:
            found.append(reader.result(opening) or reader.result_of(sections[0]))
        except UndecidedError:
            found.append(None)
    return found


class Reader:
    def __init__(self, tables, answers):
        self.tables, self.answers, self.results = tables, answers, {}

    def result_of(self, title):
        if title not in self.results:
            self.results[title] = self.result(self.tables[title])
        return self.results[title]

    def result(self, text):
        for premise, then in re.findall(r"^- (.*) → (.*) \(as taught\)$", text, re.M):
            if "These corrections" in text and self.holds(premise):
                return self.end(then)
        if "Begin at step 1" in text:
            return self.steps(text)
        if "☐" in text:
            return self.ticks(text)
        return None if "Begin in the first table" in text else self.end(text.split("\n\n")[-1])

    def steps(self, text):
        then = "Go to 1."
        while number := re.fullmatch(r"Go to (\d+)\.", then):
            question, lines = re.search(rf"^#+ {number[1]}\. (.*)\n([^#]*)", text, re.M).groups()
            lines = re.findall(r"^- (.*) → (.*)", lines, re.M)
            [then] = (end for answers, end in lines if self.holds(f"{question} {answers}"))
        return self.end(then)

    def ticks(self, text):
        lines = re.findall(r"^- ☐ (.*) → (.*) \(row", text, re.M)
        last = [then for premise, then in lines if premise.startswith("Only if")]
        ticked = (then for text, then in lines if not text.startswith("Only") and self.holds(text))
        if "Take the first line that fits. If none does, it" in text:
            return self.end(next(ticked, "Undecided"))
        ticked = [*ticked] or last
        if "add up" in text:
            return f"{sum((Decimal(e.split('**')[1]) for e in ticked), Decimal()).normalize():f}"
        ticked = [*dict.fromkeys(ticked)]
        if not ticked or ("If they disagree" in text and len(ticked) > 1):
            raise UndecidedError
        return "; ".join(map(self.end, ticked))

    def end(self, text):
        if table := re.match(r"Continue in \*\*(.*?)\*\*", text):
            return self.result_of(table[1])
        if outcome := re.match(r"\*\*(?:Conclusion|Result): (.*?)\*\*", text):
            return outcome[1]
        assert "Undecided" in text
        raise UndecidedError

    def holds(self, premise):
        return premise == "In any case" or all(map(self.fits, premise.split(" AND ")))

    def fits(self, clause):
        question, answers = re.fullmatch(r"(.*\?) \*(.*)\*", clause).groups()
        table = re.match(r"Work out .* in \*\*(.*)\*\*", question)
        answer = self.result_of(table[1]) if table else self.answers[question]
        return any(is_met(each, answer) for each in re.split(r"\* or \*|, or ", answers))


def is_met(text, answer):
    if not re.fullmatch(r"-?[\d.]+", str(answer)):
        return text.lower() == answer.lower()
    if text == "any number":
        return True
    x, ends = float(answer), [*map(float, re.findall(r"-?[\d.]+", text))]
    has_low = " to " in text or not re.search("under|or less", text)
    has_high = " to " in text or not re.search("over|or more", text)
    is_above = not has_low or (x > ends[0] if "over" in text else x >= ends[0])
    return is_above and (not has_high or (x < ends[-1] if "under" in text else x <= ends[-1]))
