"""The questionnaire for a browser that runs no script: definite answers only.

Every state is a section, and every answer a link to another. A style rule shows the section that
the address names. Each address begins with the edition, so it means nothing in any other.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from html import escape

from knowledge.consultation import Consultation
from knowledge.consulting import consultation_of
from knowledge.consulting.corrected import CorrectedConsultation
from knowledge.exports.page.wording import Wording
from knowledge.learned.consultation import LearnedConsultation
from knowledge.learned.tree import (
    SIZEABLE_SHARE,
    Decision,
    LearnedNode,
    LearnedTree,
)
from knowledge.model.attributes import Attribute
from knowledge.model.tree import KEY, Tree
from knowledge.progress import Progress, unwatched
from knowledge.text import amount, percent
from knowledge.values.conditions import Condition, OneOf, both, example_of
from knowledge.written.consultation import RulesConsultation

# Asking each question once can take far more states than a tree has nodes. A link is an effort of
# 10, and 1 more for each answer before it. Where going fork by fork will do, less is spent.
_MOST_EFFORT, _MOST_EFFORT_BEFORE_FORKS = 1_000_000, 60_000
_MOST_NODES_BEFORE_FORKS = 1000
_LONGEST_RULE_SHOWN = 30
EDITION = "<>"  # stands for the edition until that is known. No escaped text holds it.


class Plain:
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
        tree = self.tree
        if not isinstance(tree, LearnedTree) or tree.lessons:
            return self._by_states(_MOST_EFFORT, self.progress)[0]
        if len(tree.arrays.attribute) <= _MOST_NODES_BEFORE_FORKS:
            bodies, is_whole = self._by_states(_MOST_EFFORT_BEFORE_FORKS, unwatched)
            if is_whole:
                return bodies
        return self._by_forks(tree)

    def _by_states(self, most_effort: int, progress: Progress) -> tuple[dict[int, str], bool]:
        """Ask as a consultation does, nearest states first. Also return whether none is left."""
        states, numbers = [consultation_of(self.tree, {})], dict[Hashable, int]()
        bodies, effort, is_whole = dict[int, str](), 0, True
        for number, state in enumerate(states):
            if (attribute := state.question) is None:
                bodies[number] = self._ending(state)
                continue
            if effort > most_effort:
                bodies[number], is_whole = _paragraphs([self.wording.html("needs_script")]), False
                continue
            ways = []
            for atom in attribute.cut_by(state.tests_of(attribute.name)):
                following = state.given(attribute.name, example_of(atom))
                target = numbers.setdefault(following.outlook, len(states))
                if target == len(states):
                    states.append(following)
                ways.append((atom, target))
            bodies[number] = self._question(attribute, ways)
            effort += len(ways) * (10 + len(state.answers))
            progress(min(effort / most_effort, 1))
        return bodies, is_whole

    def _by_forks(self, tree: LearnedTree) -> dict[int, str]:
        """Give each fork a section, so that a question may come again with narrower answers."""
        below, bodies, endings = tree.below, dict[int, str](), dict[Hashable, int]()

        def ending(node: LearnedNode, name: int, is_estimate: bool) -> int:
            decision = node.decision if is_estimate else below.decision[node.index]
            assert decision
            name = endings.setdefault((decision, is_estimate, *node.counts.items()), name)
            if name not in bodies:
                bodies[name] = self._fork_ending(node, decision, is_estimate)
            return name

        if below.prediction[0] and below.decision[0]:
            return {0: self._fork_ending(tree.root, below.decision[0], is_estimate=False)}
        bodies[0], seen = "", 0
        stack: list[tuple[LearnedNode, dict[str, Condition]]] = [(LearnedNode(tree, 0, None), {})]
        while stack:
            node, known = stack.pop()
            assert node.attribute
            name, ways = node.attribute.name, []
            for child in node.children:
                condition = both(known.get(name), child.condition)
                if below.prediction[child.index]:
                    ways.append((condition, ending(child, child.index, is_estimate=False)))
                    continue
                ways.append((condition, child.index))
                is_asked_again = below.attributes[child.index] >> tree.position[name] & 1
                stack.append((child, known | {name: condition} if is_asked_again else known))
            if node.lacks_branch:
                possible = known.get(name, OneOf(node.attribute.values))
                others = [value for value in _values(possible) if node.branch(value) is None]
                ways.append((OneOf(tuple(others)), ending(node, -1 - node.index, is_estimate=True)))
            bodies[node.index] = self._question(node.attribute, ways)
            seen += len(node.children)
            self.progress(seen / len(below.prediction))
        return bodies

    def _question(self, attribute: Attribute, ways: list[tuple[Condition, int]]) -> str:
        if attribute.is_number:
            describe = self.wording.describe
            links = [self._link(to, escape(describe(attribute, each))) for each, to in ways]
        else:
            targets = {value: to for each, to in ways for value in _values(each)}
            labels = self._labels[attribute.name].items()
            links = [self._link(targets[value], text) for value, text in labels if value in targets]
        prompt = escape(self.wording.prompt(attribute))
        return (
            f"<h2>{prompt}</h2>{_paragraphs([escape(attribute.help)])}"
            f"<nav>{''.join(links)}{self._dont_know}</nav>"
        )

    def _ending(self, state: Consultation) -> str:
        say, lines = self.wording.html, []
        conditions: Mapping[str, Condition] = {}
        base = state.base if isinstance(state, CorrectedConsultation) else state
        if isinstance(state, CorrectedConsultation) and state.lesson:
            lines, conditions = [say("taught")], state.lesson.conditions
        elif isinstance(base, LearnedConsultation):
            nodes = [each.node for each in base.endings]
            lines = self._evidence(nodes, base.conclusion, base.decided, base.is_estimate)
            conditions = base.places[0].conditions()
        elif not state.rows:
            lines = [say("no_row" if self.tree.kind == KEY else "no_rule")]
        elif not state.decided:
            lines = [say("could_be"), *map(escape, state.possible)]
            if isinstance(base, RulesConsultation) and (rows := base.disputed_rows):
                lines.append(say("rows_disagree", rows=", ".join(str(row.number) for row in rows)))
        elif len(state.rows) == 1:
            lines, conditions = [say("row", row=state.rows[0].number)], state.rows[0].conditions
        result = self._result(state.conclusion if state.decided else None, state.details, lines)
        if not 0 < len(conditions) <= _LONGEST_RULE_SHOWN:
            return result
        reasons = "".join(map(self._reason, conditions, conditions.values()))
        return f"{result}<h3>{say('why')}</h3><ul>{reasons}</ul>"

    def _reason(self, name: str, condition: Condition) -> str:
        attribute = self.tree.attribute(name)
        answers = escape(self.wording.describe(attribute, condition))
        return (
            f"<li><bdi>{escape(self.wording.prompt(attribute))}</bdi> <b><bdi>{answers}</bdi></b>"
        )

    def _fork_ending(self, node: LearnedNode, decision: Decision, is_estimate: bool) -> str:
        outcome = self.tree.outcomes[decision.outcome]
        lines = self._evidence([node], outcome.name, decision.is_decided, is_estimate)
        if decision.is_decided:
            return self._result(outcome.name, outcome.details, lines)
        return self._result(None, {}, lines)

    def _evidence(
        self, nodes: list[LearnedNode], leader: str, is_firm: bool, is_estimate: bool
    ) -> list[str]:
        say, whole = self.wording.html, sum(node.weight for node in nodes)
        counts: Counter[str] = Counter()
        for node in nodes:
            counts.update(node.counts)
        lines = [] if is_firm else [say("leans", outcome=leader)]
        if is_estimate:
            lines.append(say("estimate"))
        elif nodes[0].tree.has_evidence:
            lines.append(say("cases", part=amount(counts[leader]), whole=amount(whole)))
        return lines + [
            say("could_also", outcome=name, share=percent(count / whole))
            for name, count in counts.most_common()
            if name != leader and count / whole >= SIZEABLE_SHARE - 1e-9
        ]

    def _result(self, outcome: str | None, details: Mapping[str, str], lines: list[str]) -> str:
        if outcome is None:
            return f"<h2>{self.wording.html('undecided')}</h2>{_paragraphs(lines)}"
        facts = [
            f"<bdi>{escape(n)}</bdi>: <bdi>{escape(text)}</bdi>" for n, text in details.items()
        ]
        advice = escape(self.tree.outcome(outcome).advice)
        heading = self.wording.html("conclusion", outcome=outcome)
        return f"<h2>{heading}</h2>{_paragraphs([*facts, advice, *lines])}"

    def _link(self, target: int | str, text: str) -> str:
        return f'<a href="#{EDITION}-{target}">{text}</a>'


def _values(condition: Condition) -> tuple[str, ...]:
    assert isinstance(condition, OneOf)
    return condition.values


def _paragraphs(lines: Iterable[str]) -> str:
    return "".join(f"<p>{line}</p>" for line in lines if line)
