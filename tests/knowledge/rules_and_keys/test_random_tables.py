"""Rules and keys with every kind of cell, held against a plain scan and against brute force."""

import itertools
import random

import pytest
from programs import PROGRAMS
from samples import as_csv, write
from written import POLICIES, Scan, as_the_tree_spells, every_case, random_table

from knowledge import classify, consult, list_rules, load, save, what_if
from knowledge.consulting import consultation_of
from knowledge.consulting.graph import nodes_taken, root_of
from knowledge.written import checking

SEEDS = range(15)
TABLES = [*(("rules", policy) for policy in POLICIES), ("key", None)]


class Sample:
    """A random table, and some cases with what should be decided for each."""

    def __init__(self, seed, kind, policy=None, unknown=0.0):
        self.rows, self.tree = random_table(seed, kind, policy, kind == "rules" and seed % 3 > 0)
        self.every = list(every_case(self.tree))
        self.scan = Scan(self.rows, self.every, policy) if kind == "rules" else None
        chance = random.Random(seed)
        picked = chance.sample(self.every, 40 if unknown else 100)
        for row in self.rows:
            picked += chance.choices([case for case in self.every if row.fits(case)], k=3)
        self.cases = [
            {name: None if chance.random() < unknown else answer for name, answer in case.items()}
            for case in picked
        ]
        self.spelled = [as_the_tree_spells(self.tree, case) for case in self.cases]
        self.expected = [self.decided(case) for case in self.cases]

    def completions(self, case):
        known = [(name, answer) for name, answer in case.items() if answer is not None]
        if len(known) == len(case):
            return [case]
        return [each for each in self.every if all(each[n] == answer for n, answer in known)]

    def decided(self, case):
        if self.scan:
            outcomes = set(map(self.scan.outcome, self.completions(case)))
        else:
            fitting = [row for row in self.rows if row.fits(case)]
            cells = (cell for row in fitting for cell in row.cells.items())
            is_checked = any(takes and case[name] is not None for name, (_, takes) in cells)
            outcomes = {row.outcome for row in fitting if is_checked}
        return outcomes.pop() if len(outcomes) == 1 else None


def firm(consultation):
    return consultation.conclusion if consultation.decided else None


def on_request(tree, answers):
    state = consult(tree)
    while state.question:
        assert state.question.name not in state.answers
        state = state.given(state.question.name, answers[state.question.name])
    return state


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("unknown", [0, 0.25])
@pytest.mark.parametrize(("kind", "policy"), TABLES)
def test_a_saved_tree_and_classify_agree_with_the_rows(kind, policy, unknown, seed):
    sample = Sample(seed, kind, policy, unknown)
    save(sample.tree, "tree.pkl")
    tree = load("tree.pkl")
    whole = [consultation_of(tree, case) for case in sample.spelled]
    assert [*map(firm, whole)] == sample.expected

    cells = [["?" if answer is None else answer for answer in c.values()] for c in sample.cases]
    result = classify(tree, write(as_csv([tree.position, *cells]), "cases.csv"))
    assert result.conclusions == [each.conclusion for each in whole]
    assert result.results.decided.tolist() == [each.decided for each in whole]
    assert result.results.questions.tolist() == [len(each.asked) for each in whole]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("unknown", [0, 0.25])
@pytest.mark.parametrize("policy", POLICIES)
def test_rules_ask_all_that_they_need_and_state_only_what_is_sure(policy, unknown, seed):
    sample = Sample(seed, "rules", policy, unknown)
    ends = [on_request(sample.tree, case) for case in sample.spelled]
    assert [*map(firm, ends)] == sample.expected
    for case, end in zip(sample.cases, ends, strict=True):
        heard = [row for each in sample.completions(case) for row in sample.scan.heard(each)]
        said = {row.urgency for row in heard}
        is_sure = end.decided and len(said) == 1
        assert end.details.get("urgency", "") == (said.pop() if is_sure else "")
        assert set(end.possible) == {row.outcome for row in heard}
        if heard and None not in case.values():
            assert end.conclusion == heard[0].outcome


@pytest.mark.parametrize("seed", range(9))
@pytest.mark.parametrize("policy", POLICIES)
def test_the_shell_agrees_with_the_rows(shell, policy, seed):
    sample = Sample(seed, "rules", policy, unknown=0.15)
    write("\n---\n".join(map(as_facts, sample.spelled)), "cases.answers")
    options = ["--policy", policy] if policy else ["--kind", "rules"]
    options += ["--target", "action,urgency"] if sample.tree.details else []
    found = shell("consult", "table.csv", "--answers", "cases.answers", "--json", *options).json
    assert [each["conclusion"] if each["decided"] else None for each in found] == sample.expected


def as_facts(case):
    return "\n".join(f"{name} = {'?' if each is None else each}" for name, each in case.items())


@pytest.mark.parametrize("seed", SEEDS)
def test_a_key_names_every_row_that_fits(seed):
    sample = Sample(seed, "key", unknown=0.2)
    for case, spelled in zip(sample.cases, sample.spelled, strict=True):
        if fitting := {row.outcome for row in sample.rows if row.fits(case)}:
            assert set(on_request(sample.tree, spelled).possible) == fitting


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("policy", ["first", "specific"])
def test_dont_know_lists_the_rules_still_open_in_order(policy, seed):
    sample = Sample(seed, "rules", policy, unknown=0.4)
    for case, spelled in zip(sample.cases, sample.spelled, strict=True):
        heard = [*map(sample.scan.heard, sample.completions(case))]
        expected = [
            row.number
            for top in sample.scan.order
            for row in next((rows for rows in heard if rows[:1] == [top]), [])
        ]
        assert [row.number for row in consultation_of(sample.tree, spelled).rows] == expected


@pytest.mark.parametrize("seed", range(9))
@pytest.mark.parametrize(("kind", "policy"), TABLES)
@pytest.mark.parametrize("program", PROGRAMS)
def test_each_program_agrees_with_the_rows(program, kind, policy, seed):
    sample = Sample(seed, kind, policy)
    assert program(sample.tree, sample.spelled) == sample.expected


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("kind", "policy"), TABLES)
@pytest.mark.parametrize("program", PROGRAMS)
def test_a_missing_value_never_lets_a_program_fall_to_a_wrong_row(program, kind, policy, seed):
    sample = Sample(seed, kind, policy, unknown=0.25)
    pairs = list(zip(program(sample.tree, sample.spelled), sample.expected, strict=True))
    assert any(got for got, _ in pairs)
    assert [pair for pair in pairs if pair[0] not in (None, pair[1])] == []


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("policy", POLICIES)
def test_the_unfolded_tree_agrees_with_the_rows(policy, seed):
    sample = Sample(seed, "rules", policy)
    root = root_of(sample.tree)
    leaves = [nodes_taken(root, case)[-1] for case in sample.spelled]
    assert [None if leaf.undecided else leaf.conclusion for leaf in leaves] == sample.expected


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("policy", POLICIES)
def test_whatif_finds_the_fewest_changes_to_each_outcome(policy, seed):
    sample = Sample(seed, "rules", policy)
    outcomes = [*map(sample.scan.outcome, sample.every)]
    for case, spelled, own in [*zip(sample.cases, sample.spelled, sample.expected, strict=True)][
        :4
    ]:
        fewest = {}
        for other, outcome in zip(sample.every, outcomes, strict=True):
            changes = sum(other[name] != case[name] for name in case)
            fewest[outcome] = min(changes, fewest.get(outcome, changes))
        proposals = what_if(consultation_of(sample.tree, spelled))
        assert {each.outcome: len(each.changes) for each in proposals} == {
            outcome: n for outcome, n in fewest.items() if outcome not in (None, own)
        }
        for each in proposals:
            assert firm(consultation_of(sample.tree, each.answers)) == each.outcome


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("policy", POLICIES)
def test_the_listed_rules_can_be_followed_from_the_top(policy, seed):
    sample = Sample(seed, "rules", policy)
    rules = [*list_rules(sample.tree)]
    for case, spelled in zip(sample.cases, sample.spelled, strict=True):
        fitting = (r for r in rules if all(c.holds(spelled[a.name]) for a, c in r.clauses))
        if rule := next(fitting, None):
            heard = {(row.outcome, row.urgency) for row in sample.scan.heard(case)}
            assert ("undecided" in rule.support) == (sample.scan.outcome(case) is None)
            assert ("also fits" in rule.support) == (len(heard) > 1)
            assert rule.undecided or rule.conclusion == sample.scan.outcome(case)


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("policy", POLICIES)
def test_check_agrees_with_brute_force(policy, seed):
    rows, tree = random_table(seed, "rules", policy, seed % 3 > 0)
    every = list(every_case(tree))
    scan = Scan(rows, every, policy)
    covers, winners = scan.covers, [*map(scan.winner, every)]
    says = {row.number: (row.outcome, row.urgency) for row in rows}
    order = [row.number for row in scan.order]
    # With no policy, a row stands or falls with the top row that it lies inside.
    top = {a: a if policy else next(b for b in order if (a, b) in scan.inside) for a in order}

    def numbers(found):
        return {tuple(row.number for row in each.rows) for each in found}

    def are_tied(a, b):
        return policy != "first" and (covers[a] == covers[b] or top[a] == top[b])

    twins = {tuple(b for b in covers if covers[a] == covers[b] and are_tied(a, b)) for a in order}
    assert numbers(checking.clashes(tree)) == {t for t in twins if len({says[a] for a in t}) > 1}
    assert numbers(checking.doubts(tree)) == {
        (a, b) for a, b in top.items() if says[a] != says[b] and covers[a] != covers[b]
    }

    overlaps = numbers(checking.overlaps(tree, (), in_pairs=True))
    assert {frozenset(pair) for pair in overlaps} == {
        frozenset((a, b))
        for a, b in itertools.combinations(order, 2)
        if says[a][0] != says[b][0] and covers[a] & covers[b]
        if not (are_tied(a, b) or covers[a] <= covers[b])
        if policy or not covers[b] <= covers[a]
    }
    assert all(
        order.index(top[a]) < order.index(top[b]) for a, b in overlaps if policy != "specific"
    )
    grouped = numbers(checking.overlaps(tree, (), in_pairs=False))
    assert {(first, other) for first, *others in grouped for other in others} == overlaps

    hidden = set()
    for a in order:
        heard = {row.number for index in covers[a] for row in scan.heard(every[index])}
        if a not in heard and any(says[b] != says[a] and not covers[b] < covers[a] for b in heard):
            hidden.add(a)
    assert {tree.rows[index].number for index in checking.hidden_rules(tree)} == hidden

    uncovered = [
        c
        for c, row in zip(every, winners, strict=True)
        if not row and c["colour"] != "anything else"
    ]
    gaps, is_complete = checking.gaps(tree)
    assert is_complete
    spelled = (
        as_the_tree_spells(tree, case) for case in every if case["colour"] != "anything else"
    )
    in_a_gap = [
        case
        for case in spelled
        if any(all(each.holds(case[a.name]) for a, each in gap.clauses) for gap in gaps)
    ]
    assert in_a_gap == [as_the_tree_spells(tree, case) for case in uncovered]
