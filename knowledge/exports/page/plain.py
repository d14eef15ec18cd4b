"""The questionnaire for a browser that runs no script: definite answers only.

Every question or result is a section, and every answer a link to another. A style rule shows the
section that the address names. Each address begins with the edition, so it means nothing in any
other edition.
"""

import math
from collections.abc import Hashable, Iterable, Iterator
from html import escape

from knowledge.consulting import consultation_of
from knowledge.consulting.graph import forks_of, root_of, unfold
from knowledge.consulting.result import Possible, Result, result_of
from knowledge.exports.page.wording import Wording, isolated
from knowledge.learned.tree import LearnedNode
from knowledge.model.attributes import Attribute
from knowledge.model.tree import Details, Tree
from knowledge.progress import Progress, unwatched
from knowledge.text import percent
from knowledge.values.conditions import Condition, OneOf, both, example_of, intervals_of

# Asking each question once can take far more sections than a tree has nodes, so the effort is
# limited. A link costs 10, and 1 more for each answer before it. A learned tree gives up sooner,
# because it can fall back on its own forks.
_MOST_EFFORT, _MOST_EFFORT_BEFORE_FORKS = 1_000_000, 60_000
# Totals, lists and linked tables have far more states than rows, and each table slows every step.
_MOST_EFFORT_WHEN_COMBINED = 20_000
_MOST_RULES_BEFORE_FORKS = 1000
_LONGEST_RULE_SHOWN = 30
EDITION = "<>"  # stands for the edition until that is known. No escaped text holds it.


class PlainPage:
    def __init__(self, tree: Tree, wording: Wording, progress: Progress) -> None:
        self.tree, self.wording, self.progress = tree, wording, progress
        self._labels = {
            each.name: {value: escape(label) for value, label in wording.choices(each).items()}
            for each in tree.attributes
        }
        self._dont_know = self._link("unknown", wording.html("dont_know"))

    def html(self) -> str:
        say = self.wording.html
        first, *others = (
            f'<section id="{EDITION}-{name}" tabindex="-1">{body}</section>\n'
            for name, body in self._bodies().items()
        )
        dead_end = f"<h2>{say('no_conclusion')}</h2><p>{say('needs_script')}</p>"
        # The first question comes last, because a style rule can only hide what follows the target.
        return (
            f'{"".join(others)}<section id="{EDITION}-unknown" tabindex="-1">{dead_end}'
            f"</section>\n{first}<nav>{self._link(0, say('again'))}</nav>"
            f'<p class="saved">{say("saved_link")}</p><p>{say("plain")}</p>'
        )

    def _bodies(self) -> dict[int, str]:
        """Return each section's content by its number, the first question's first."""
        root = root_of(self.tree)
        if self.tree.is_collecting or len(self.tree.tables) > 1:
            effort = _MOST_EFFORT_WHEN_COMBINED // len(self.tree.tables)
            return self._by_states(effort, self.progress)[0]
        if not isinstance(root, LearnedNode):
            return self._by_states(_MOST_EFFORT, self.progress)[0]
        if self.tree.rule_count <= _MOST_RULES_BEFORE_FORKS or not root.attribute:
            bodies, is_whole = self._by_states(_MOST_EFFORT_BEFORE_FORKS, unwatched)
            if is_whole:
                return bodies
        return self._by_forks(root)

    def _by_states(self, most_effort: int, progress: Progress) -> tuple[dict[int, str], bool]:
        """Ask as a consultation does, as far as the effort allows. Also return if that is all."""
        root, effort = unfold(self.tree), 0
        out_of_reach = _paragraphs([self.wording.html("needs_script")])
        bodies = {0: out_of_reach if root.attribute else self._result(root.result)}
        for fork in forks_of(root, most=math.inf):
            assert fork.attribute
            if effort > most_effort:
                return bodies, False
            links = [(child.condition, child.index) for child in fork.children]
            bodies[fork.index] = self._question(fork.attribute, links)
            for child in fork.children:
                if child.index not in bodies:
                    body = out_of_reach if child.attribute else self._result(child.result)
                    bodies[child.index] = body
            effort += max(len(links), len(fork.attribute.values)) * (10 + fork.depth)
            progress(min(effort / most_effort, 1))
        return bodies, True

    def _by_forks(self, root: LearnedNode) -> dict[int, str]:
        """Give each fork a section, so that a question may come again with narrower answers."""
        bodies, endings = {0: ""}, dict[Hashable, int]()
        for fork in forks_of(root, self.progress):
            assert fork.attribute
            name, known, links = fork.attribute.name, fork.conditions(), []
            ways = [(both(known.get(name), child.condition), child) for child in fork.children]
            if fork.lacks_branch:
                ways.append((fork.values_without_branch(), fork))
            for condition, node in ways:
                if node.attribute and node is not fork:
                    links.append((condition, node.index))
                    continue
                # Endings that say the same share a section, which therefore shows no rule.
                key = (node is fork, node.conclusion, node.undecided, *node.counts.items())
                if key not in endings:
                    answers = {n: example_of(c) for n, c in (known | {name: condition}).items()}
                    if None in answers.values():  # No answers lead here.
                        continue
                    result = result_of(consultation_of(self.tree, answers))
                    endings[key] = -1 - len(endings)
                    bodies[endings[key]] = self._result(result, with_rule=False)
                links.append((condition, endings[key]))
            bodies[fork.index] = self._question(fork.attribute, links)
        return bodies

    def _question(self, attribute: Attribute, targets: list[tuple[Condition, int]]) -> str:
        """`targets` holds the section that each group of answers leads to."""
        if attribute.is_number:
            ranges = sorted((part, to) for each, to in targets for part in intervals_of(each))
            describe = self.wording.describe
            links = [self._link(to, escape(describe(attribute, part))) for part, to in ranges]
        else:
            by_value = {value: to for each, to in targets for value in _values(each)}
            labels = self._labels[attribute.name].items()
            links = [self._link(by_value[v], label) for v, label in labels if v in by_value]
        prompt = escape(self.wording.prompt(attribute))
        return (
            f"<h2>{prompt}</h2>{_paragraphs([escape(attribute.help)])}"
            f"<nav>{''.join(links)}{self._dont_know}</nav>"
        )

    def _result(self, result: Result, *, with_rule: bool = True) -> str:
        say, rule = self.wording.html, result.evidence.rule
        if result.decided and len(result.hits) > 1:
            heading, lines = say("apply"), [*self._outcomes(result.hits)]
        elif result.decided:
            heading = say("conclusion", outcome=result.label)
            lines = [*self._details(result.details), escape(result.advice)]
        else:
            heading, lines = say("undecided"), [say("could_be")] if result.possible else []
            lines += self._outcomes(result.possible)
        lines += map(self.wording.tell, filter(None, [*result.reasons, result.evidence.sentence]))
        badge = self._badge(result.is_urgent and len(result.hits) < 2)
        body = f"{badge}<h2>{heading}</h2>{_paragraphs(lines)}"
        if with_rule and 0 < len(rule) <= _LONGEST_RULE_SHOWN:
            clauses = "".join(map(self._clause, rule, rule.values()))
            # A key's row also describes what was never asked.
            title = say("description" if result.described else "why", outcome=result.label)
            body += f"<h3>{title}</h3><ul>{clauses}</ul>"
        return body

    def _outcomes(self, outcomes: Iterable[Possible]) -> Iterator[str]:
        for each in outcomes:
            share = f" ({escape(percent(each.share))})" if each.share else ""
            yield f"{self._badge(each.is_urgent)}<b>{isolated(each.label)}</b>{share}"
            yield from (*self._details(each.details), escape(each.advice))

    def _badge(self, is_urgent: bool) -> str:
        return f'<strong class="urgent">{self.wording.html("urgent")}</strong>' if is_urgent else ""

    def _details(self, details: Details) -> Iterator[str]:
        for name, texts in details.items():
            either = self.wording.either([text or self.wording.words["blank"] for text in texts])
            # A line takes its direction from its own letters, and this one has none.
            mark = "&rlm;" if self.wording.is_reversed else ""
            yield f"{mark}{isolated(name)}: {isolated(either)}"

    def _clause(self, name: str, condition: Condition) -> str:
        attribute = self.tree.attribute(name)
        answers = isolated(self.wording.describe(attribute, condition))
        return f"<li>{isolated(self.wording.prompt(attribute))} <b>{answers}</b>"

    def _link(self, target: int | str, text: str) -> str:
        return f'<a href="#{EDITION}-{target}">{text}</a>'


def _values(condition: Condition) -> tuple[str, ...]:
    assert isinstance(condition, OneOf)
    return condition.values


def _paragraphs(lines: Iterable[str]) -> str:
    return "".join(f"<p>{line}</p>" for line in lines if line)
