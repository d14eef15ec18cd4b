"""Each export of linked tables, and of the policies all, sum and unique, in its real consumer."""

import pickle
import random
import re
from dataclasses import replace
from pathlib import Path

import pytest
from linked import Protocol, completions, plain
from printed import conclusion_of
from programs import DATABASES, by_clips, by_python

from knowledge import InputError, consult, export, read_table, train
from knowledge.model.tree import Row
from knowledge.values.conditions import OneOf

programs = pytest.mark.parametrize("run", [by_python, *DATABASES])
kinds = pytest.mark.parametrize("linked", [True, False])


def by_reader(tree, cases):
    export(tree, "steps.md")
    return conclusion_of(tree, Path("steps.md").read_text(), cases)


everything = pytest.mark.parametrize("run", [by_python, by_reader, *DATABASES])


def firm(tree, case):
    result = consult(tree, case)
    return result.conclusion if result.decided else None


def rows_disagree(protocol, case):
    """That stops a program, even where the tables that the rows go to agree."""
    values = case | {name: protocol.conclude(case, each) for name, each in protocol.inner.items()}
    for sheet in (each for each in protocol.sheets.values() if each.policy == "unique"):
        outcomes = {
            row.outcome
            for row in sheet.rows
            if row.cells
            and all(values[n] and fits(values[n]) for n, (_, fits) in row.cells.items())
        }
        if len(outcomes) > 1 and any(each.startswith("Go to") for each in outcomes):
            return True
    return False


def tables(**texts):
    """Link some tables. Each is its options, an empty line, and its rows."""
    for place, (name, text) in enumerate(texts.items()):
        options, rows = text.split("\n\n")
        uses = "" if place else f"uses = {[f'{each}.csv' for each in texts][1:]}"
        Path(f"{name}.toml").write_text(f"{options}\n{uses}\n")
        Path(f"{name}.csv").write_text(rows)
    return train(read_table(f"{next(iter(texts))}.csv"))


@kinds
@everything
@pytest.mark.parametrize("seed", range(12))
def test_definite_answers_give_the_evaluators_conclusion(tmp_path, seed, run, linked):
    protocol = Protocol(seed, linked=linked)
    tree = protocol.tree(tmp_path)
    cases = protocol.cases(tree, 60)
    for case, found in zip(cases, run(tree, cases), strict=True):
        expected = protocol.conclude(plain(case))
        assert found in (None, firm(tree, case))
        assert expected is None or found == expected or rows_disagree(protocol, plain(case))


@kinds
@programs
@pytest.mark.parametrize("seed", range(12, 20))
def test_missing_answers_give_no_other_conclusion(tmp_path, seed, run, linked):
    protocol = Protocol(seed, linked=linked)
    tree = protocol.tree(tmp_path)
    cases = protocol.cases(tree, 60, unknown=0.25)
    found = run(tree, cases)
    assert found == by_python(tree, cases)
    for case, conclusion in zip(cases, found, strict=True):
        if conclusion is not None:
            assert conclusion == firm(tree, case)
            assert {protocol.conclude(each) for each in completions(tree, case)} <= {
                conclusion,
                None,
            }


@kinds
@everything
@pytest.mark.parametrize("seed", range(20, 24))
def test_corrections_of_the_whole_and_of_each_part(tmp_path, seed, run, linked):
    protocol = Protocol(seed, linked=linked)
    untaught = protocol.tree(tmp_path)

    def taught(tree):
        choices = [each for each in tree.asked if each.values]
        if not choices:
            return tree
        asked, outcome = protocol.chance.choice(choices), protocol.chance.choice(tree.concluded)
        return replace(tree, lessons=(Row(2, {asked.name: OneOf(asked.values[:1])}, outcome),))

    tree = taught(replace(untaught, parts=(*map(taught, untaught.parts),)) if linked else untaught)
    cases = protocol.cases(tree, 60)
    found = run(tree, cases)
    assert any(found)
    assert found == [each and firm(tree, case) for each, case in zip(found, cases, strict=True)]


BANDS = 'policy = "first"\n\nscore,action\n0-2,Rest\n3-5,Phone\n*,Admit\n'
SCORE = 'policy = "sum"\n\na,b,c,score\nyes,*,*,2\n*,yes,*,0.5\n*,*,yes,4\n'


@programs
def test_a_total_between_two_bands_never_reaches_the_otherwise_row(run):
    answers = ["yes no no", "yes yes no", "no yes yes", "yes no yes", "yes no maybe"]
    cases = [dict(zip("abc", each.split(), strict=True)) for each in answers]
    assert run(tables(bands=BANDS, card=SCORE), cases) == ["Rest", None, "Phone", "Admit", None]


def test_python_takes_a_derived_value_as_given():
    cases = [dict.fromkeys("abc", "no") | {"score": each} for each in (4, None, "?", "fuor")]
    assert by_python(tables(bands=BANDS, card=SCORE), cases) == ["Phone", "Rest", "Rest", None]


@pytest.mark.parametrize("run", DATABASES)
def test_sql_always_works_a_derived_value_out(run):
    case = dict.fromkeys("abc", "no") | {"score": 4}
    assert run(tables(bands=BANDS, card=SCORE), [case]) == ["Rest"]
    assert "never read from a column" in Path("tree.sql").read_text()


def test_mysql_refuses_a_chain_that_it_cannot_join():
    sheets = {
        f"sheet{n}": f'policy = "first"\n\nlevel {n + 1},level {n}\np,q\nq,p\n' for n in range(31)
    }
    with pytest.raises(InputError, match="so long a chain"):
        export(tables(**sheets), "tree.sql", dialect="mysql")


@everything
def test_an_undecided_leaf_is_no_answer_to_another_table(run):
    outer = 'policy = "first"\n\nrisk,action\nhigh,Admit\n*,Rest\n'
    inner = 'kind = "records"\n\na,risk\n' + "p,high\nq,low\nr,high\nr,low\n" * 6
    cases = [{"a": each} for each in "pqr"]
    assert run(tables(outer=outer, inner=inner), cases) == ["Admit", "Rest", None]


@everything
def test_totals_are_written_as_the_shell_writes_them(run):
    points = ["0.1", "0.2", "-0.3", "100", "2000000000", "2000000000", "0.125"]
    rows = [
        ",".join([*("yes" if i == n else "*" for i in range(7)), p]) for n, p in enumerate(points)
    ]
    tree = tables(card='policy = "sum"\n\na,b,c,d,e,f,g,points\n' + "\n".join(rows))
    totals = {"": "0", "ab": "0.3", "abc": "0", "c": "-0.3", "d": "100", "ef": "4000000000"}
    totals["dg"] = "100.125"
    cases = [{name: "yes" if name in each else "no" for name in "abcdefg"} for each in totals]
    assert run(tree, cases) == [*totals.values()]


@everything
@pytest.mark.parametrize("policy", ["sum", "all"])
def test_a_long_list(run, policy):
    rows = "".join(f">= {n},{n % 50 + 1}\n" for n in range(1500))
    tree = tables(card=f'policy = "{policy}"\n\nx,points\n{rows}')
    expected = str(30 * 1275) if policy == "sum" else "; ".join(map(str, range(1, 51)))
    assert run(tree, [{"x": 2000.0}]) == [expected]


def chain_of(count):
    """Each table has 100 rules, and uses the next two. So there are thousands of ways down."""
    chance, texts, sheets = random.Random(0), {}, []
    for n in range(count):
        names = [f"level {m}" for m in (n + 1, n + 2) if m < count]
        names += [f"sign {m}" for m in chance.sample(range(30), 8)]
        rows = [
            ({name: chance.choice("pqr") for name in chance.sample(names, 4)}, chance.choice("pqr"))
            for _ in range(99)
        ]
        sheets.append([*rows, ({}, "p")])
        lines = [[*(cells.get(name, "*") for name in names), end] for cells, end in sheets[-1]]
        text = "\n".join(map(",".join, [[*names, f"level {n}"], *lines]))
        texts[f"sheet{n}"] = f'policy = "first"\n\n{text}'
    cases = [{f"sign {m}": chance.choice("pqr") for m in range(30)} for _ in range(30)]
    expected = []
    for values in map(dict, cases):
        for n, rows in reversed([*enumerate(sheets)]):
            values[f"level {n}"] = next(
                end for cells, end in rows if cells.items() <= values.items()
            )
        expected.append(values["level 0"])
    return tables(**texts), cases, expected


@everything
def test_twenty_tables_that_share_inner_ones(run):
    tree, cases, expected = chain_of(20)
    assert run(tree, cases) == expected
    [written] = (*Path().glob("tree.*"), *Path().glob("steps.md"))
    assert written.stat().st_size < 2000 * 500


@kinds
@pytest.mark.parametrize("seed", range(4))
def test_clips_refuses_what_it_cannot_hold(tmp_path, seed, linked):
    protocol = Protocol(seed, linked=linked)
    tree = protocol.tree(tmp_path)
    with pytest.raises(InputError, match=r"Export \.py"):
        by_clips(tree, [])


def test_clips_takes_unique_rows_that_never_collide():
    tree = tables(rules='policy = "unique"\n\na,action\np,Rest\nq,Phone\n')
    assert by_clips(tree, [{"a": "q"}]) == ["Phone"]


@pytest.mark.parametrize("policy", ["sum", "all", "unique", "linked"])
def test_the_graph_and_the_books_dicts(policy):
    rows = "a,b,c,score\nyes,*,*,2\n*,yes,*,1\n*,*,yes,4\nno,no,no,0\n"
    card = f'policy = "{policy.replace("linked", "sum")}"\n\n{rows}'
    tree = tables(bands=BANDS, card=card) if policy == "linked" else tables(card=card)
    export(tree, "tree.pkl")
    export(tree, "tree.dot")
    graph = Path("tree.dot").read_text()
    labels = dict(re.findall(r'(n\d+) \[shape=\w+, label="(.*)"', graph))
    edges = re.findall(r'(n\d+) -> (n\d+) \[label="(.*)"', graph)
    for bits in range(8):
        case = {name: "yes" if bits >> n & 1 else "no" for n, name in enumerate("abc")}
        dicts, node = pickle.loads(Path("tree.pkl").read_bytes()), "n0"
        while isinstance(dicts, dict):
            [(name, branches)] = dicts.items()
            dicts = branches.get(case[name])
        while labels[node] in case:
            [node] = (to for at, to, text in edges if at == node and case[labels[node]] in text)
        drawn = None if "undecided" in labels[node] else labels[node].split("\\n")[0]
        assert dicts == drawn == firm(tree, case)
