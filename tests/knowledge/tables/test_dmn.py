import operator
import random
from pathlib import Path
from xml.sax.saxutils import escape

import pytest

from knowledge import InputError
from knowledge.options import Options
from knowledge.reading.dmn import is_dmn
from knowledge.tables.dmn import read_dmn

DMN_13 = "https://www.omg.org/spec/DMN/20191111/MODEL/"


def cell(tag, text, attributes=""):
    return f"<{tag} {attributes}><text>{escape(text)}</text></{tag}>"


def column(name, values="", attributes="", expression=""):
    declared = cell("inputValues", values) if values else ""
    return f"<input {attributes}>{cell('inputExpression', name, expression)}{declared}</input>"


def output(name, values="", default=""):
    inner = cell("outputValues", values) + cell("defaultOutputEntry", default)
    return f'<output name="{name}">{inner}</output>'


def decision(name, inputs, outputs, rows, policy="UNIQUE", requires=()):
    """A column is its name or its XML. A row is its cells, with bars between them."""
    xml = [each if each.startswith("<") else column(each) for each in inputs]
    xml += [each if each.startswith("<") else output(each) for each in outputs]
    tags = ["inputEntry"] * len(inputs) + ["outputEntry"] * len(outputs)
    xml += [f"<rule>{''.join(map(cell, tags, row.split('|')))}</rule>" for row in rows]
    links = "".join(
        f'<informationRequirement><requiredDecision href="#{each}_id"/></informationRequirement>'
        for each in requires
    )
    policy, _, aggregation = policy.partition("/")
    return (
        f'<decision id="{name}_id" name="{name}">{links}<decisionTable hitPolicy="{policy}" '
        f'aggregation="{aggregation}">{"".join(xml)}</decisionTable></decision>'
    )


def written(*parts, name="a.dmn", namespace=DMN_13, before="", encoding="utf-8"):
    camunda = 'xmlns:camunda="http://camunda.org/schema/1.0/dmn"'
    text = f'{before}<definitions xmlns="{namespace}" {camunda}>{"".join(parts)}</definitions>'
    Path(name).write_text(text, encoding)
    return Path(name)


def read(*parts, **options):
    return read_dmn(written(*parts), Options(**options))


def table(*arguments, beside="", **more):
    return read(beside, decision("D", *arguments, **more))["D"]


def fitting(table, **answers):
    return [
        row.number
        for row in table.rows
        if all(condition.holds(answers[name]) for name, condition in row.conditions.items())
    ]


def test_tests_of_numbers_agree_with_python():
    rng = random.Random(1)
    signs = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
    signs |= dict.fromkeys(["", "="], operator.eq)

    def part():
        low, high = sorted(rng.randint(-6, 6) / 2 for _ in range(2))
        sign, opening, closing = rng.choice([*signs]), rng.choice("[(]"), rng.choice("])[")
        above, below = (
            signs[">=" if opening == "[" else ">"],
            signs["<=" if closing == "]" else "<"],
        )
        if rng.random() < 0.5:
            return f"{sign} {low:g}", lambda x: signs[sign](x, low)
        return f"{opening}{low:g}..{high:g}{closing}", lambda x: above(x, low) and below(x, high)

    tests = [([part() for _ in range(rng.randint(1, 3))], rng.random() < 0.3) for _ in range(300)]
    points = [quarter / 4 for quarter in range(-14, 15)]

    def passes(x, parts, is_negated):
        return any(holds(x) for _, holds in parts) != is_negated

    tests = [test for test in tests if any(passes(x, *test) for x in points)]
    cells = [("not({})" if no else "{}").format(",".join(dict(parts))) for parts, no in tests]
    found = table(["x"], ["y"], [f"{each}|1" for each in cells])
    for x in points:
        assert fitting(found, x=x) == [n for n, test in enumerate(tests, 1) if passes(x, *test)]


def test_strings_are_taken_as_written():
    rows = ['"a, b", "say \\"hi\\""|1', 'not("A", "a")|2', '"*", "-", "> 5"|3', "null|4", "-|5"]
    found = table(["x"], ["y"], rows)
    [x] = found.attributes
    assert x.values == ("a, b", 'say "hi"', "A", "a", "*", "-", "> 5", "null", "anything else")
    assert x.others_are_declared
    fits = [[1, 2, 5], [1, 2, 5], [5], [5], [2, 3, 5], [2, 3, 5], [2, 3, 5], [2, 4, 5], [2, 5]]
    assert [fitting(found, x=value) for value in x.values] == fits


def test_different_outputs_never_merge():
    cells = ["null", '"null"', '""', '" "', '"(empty)"', '"\\"null\\""', '"a"', '"A"', '"a\\nb"']
    found = table(["x"], ["y", "z"], [f"1|{each}|{each}" for each in cells] + ["1||"])
    names = [each.name for each in found.outcomes]
    assert names[:5] == ["null", '"null"', "(empty)", '" "', '"(empty)"']
    assert len(names) == len(cells)
    assert [row.details for row in found.rows] == [*({"z": name} for name in names), {}]
    assert found.rows[-1].outcome == "null"


@pytest.mark.parametrize(
    ("hit_policy", "policy", "order", "outcomes"),
    [
        ("UNIQUE", "unique", "1234", "9 10 2.5 0"),
        ("ANY", "unique", "1234", "9 10 2.5 0"),
        ("FIRST", "first", "1234", "9 10 2.5 0"),
        ("PRIORITY", "first", "2314", "10 2.5 9 0"),
        ("COLLECT", "all", "1234", "9 10 2.5 0"),
        ("RULE ORDER", "all", "1234", "9 10 2.5 0"),
        ("OUTPUT ORDER", "all", "2314", "10 2.5 9 0"),
        ("COLLECT/MIN", "first", "3124", "2.5 9 10 0"),
        ("COLLECT/MAX", "first", "2134", "10 9 2.5 0"),
        ("COLLECT/SUM", "sum", "1234", "9 10 2.5 0"),
        ("COLLECT/COUNT", "sum", "1234", "1 1 1 0"),
    ],
)
def test_hit_policies(hit_policy, policy, order, outcomes):
    outputs = [output("y", "10, 2.5, 9", default="0")]
    found = table(["x"], outputs, ["> 1|9", "-|10.0", "> 3|2.50"], hit_policy)
    assert found.options.policy == policy
    assert "".join(str(row.number) for row in found.rows) == order
    assert [row.outcome for row in found.rows] == outcomes.split()
    assert found.last_resorts == (() if policy == "first" else (4,))


def test_the_leftmost_output_counts_most_for_priority():
    outputs = ["free", output("y", '"b", "a"'), output("z", "true, false")]
    rows = ['1|1|"a"|true', '1|2|"b"|false', '1|3|"b"|true']
    assert fitting(table(["x"], outputs, rows, "PRIORITY"), x=1) == [3, 2, 1]


def test_names_questions_and_types():
    inputs = [
        column("", attributes='camunda:inputVariable="age" label="How old?"'),
        column("Has a car?", attributes='label="Has a car?"'),
        column("person.colour"),
        column("size", '"S", "M", "L"'),
        column("shape", expression='typeRef="tns:tShape"'),
        "unused",
    ]
    colours = cell("allowedValues", '"red", "blue"')
    shapes = cell("typeConstraint", '"flat", "round"')
    types = (
        f'<itemDefinition name="tColour">{colours}'
        '</itemDefinition><itemDefinition name="tPerson"><itemComponent name="colour">'
        "<typeRef>tColour</typeRef></itemComponent></itemDefinition>"
        f'<itemDefinition name="tShape">{shapes}'
        '</itemDefinition><inputData><variable name="person" typeRef="tPerson"/></inputData>'
    )
    found = table(inputs, ["y"], ['1|false|"red"|not("M")|"flat"|-|1'], beside=types)
    assert [(each.name, each.question, each.values) for each in found.attributes] == [
        ("age", "How old?", ()),
        ("Has a car?", "", ("true", "false")),
        ("person.colour", "", ("red", "blue")),
        ("size", "", ("S", "M", "L")),
        ("shape", "", ("flat", "round")),
    ]
    assert found.rows[0].conditions["size"].values == ("S", "L")
    assert [*found.left_out] == ["unused"]


def test_two_columns_can_test_one_input():
    found = table(["x", "x"], ["y"], [">= 1|< 3|1"])
    assert [fitting(found, x=x) for x in (0, 2, 3)] == [[], [1], []]


def test_no_rule_fits_a_number_that_is_not_allowed():
    found = table([column("x", "[0..120]")], [output("y", default="3")], [">= 18|1", "-|2"])
    assert [fitting(found, x=x) for x in (-1, 5, 120, 121)] == [[], [2, 3], [1, 2, 3], []]


@pytest.mark.parametrize(("kind", "seams"), [("integer", ((4, 5),)), ("number", ())])
def test_there_is_no_gap_between_whole_numbers(kind, seams):
    inputs = [column("x", expression=f'typeRef="{kind}"')]
    assert table(inputs, ["y"], ["<= 4|1", "[5..8]|2", ">= 10|3"]).attributes[0].seams == seams


RISK = decision("Risk", ["age"], ["level"], ['< 25|"high"', '>= 25|"low"'])
BOTH = decision("Risk", ["age"], ["level", "fee"], ['< 25|"high"|9', '>= 25|"low"|1'])
OTHER = decision("Other", ["z"], ["w"], ["1|1"])


def offer(*inputs, requires=("Risk",)):
    row = "|".join("> 5" if "fee" in name else '"high"' for name in inputs)
    return decision("Offer", inputs, ["offer"], [f'{row}|"no"'], "FIRST", requires)


@pytest.mark.parametrize("name", ["Risk", "Risk_id", "level", "Risk.level"])
def test_a_required_decision_has_the_name_that_its_user_gives_it(name):
    found = read(RISK, OTHER, offer(name))
    assert [(key, each.target) for key, each in found.items()] == [
        ("Offer", "offer"),
        ("Risk", name),
    ]
    [remark] = found["Offer"].remarks
    assert "Other" in remark
    assert "--sheet" in remark


def test_each_output_that_is_used_is_a_table():
    _, level, fee = read(offer("Risk.level", "Risk.fee"), BOTH).values()
    assert (level.target, level.rows[0].outcome) == ("Risk.level", "high")
    assert (fee.target, fee.rows[0].outcome, fee.title) == ("Risk.fee", "9", "Risk (Risk.fee)")


@pytest.mark.parametrize("sheet", ["risk", "Risk_id", "2"])
def test_sheet_names_the_start(sheet):
    assert [*read(offer("level"), RISK, sheet=sheet)] == ["Risk"]


def test_only_a_requirement_links():
    assert [*read(offer("level", requires=()), RISK)] == ["Offer"]
    asked = '<inputData><variable name="level"/></inputData>'
    assert [*read(offer("level"), RISK, asked)] == ["Offer"]
    assert table(["Level"], ["level"], ["1|2"]).target == "level (result)"


@pytest.mark.parametrize(
    "text",
    [
        *["limit", "> limit", "1 + 1", "? > 3", 'date("2020-01-01")', '@"P1D"', "${x}", "'a'"],
        *['< "m"', '"a" "b"', '"a', '"a",', "1,,2", "not()", "[1..b]", "True", '"a" + "b"'],
        *["not(1), not(2)", "12345678901234567891", "1e999", "- 1 -"],
    ],
)
def test_other_expressions_are_refused_by_decision_and_row(text):
    with pytest.raises(InputError, match=r"^D, row 2, x: '"):
        table(["x"], ["y"], ["-|1", f"{text}|1"])
    with pytest.raises(InputError, match=r"^D, row 2, y: '"):
        table(["x"], ["y"], ["1|null", f"1|{text}"])


def one(inputs=("x",), outputs=("y",), rows=("1|1",), policy="UNIQUE"):
    return decision("D", inputs, outputs, rows, policy)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        *(
            ([one([name])], "is not a name")
            for name in ["a + b", "a and b", "f(a)", "a-b", "1", ""]
        ),
        ([one([column("x", expression='expressionLanguage="juel"')])], "written in juel"),
        ([one(rows=["1|1", '"1"|1'])], "row 2, x: This is a string, where a number belongs"),
        ([one(rows=["1|true", '1|"true"'])], "row 2, y: This is a string"),
        ([one(rows=["1|1", "null|1"])], "row 2, x: It takes numbers, not null"),
        ([one([column("x", '"a"')], rows=['"A"|1'])], "row 1, x: It takes a, not A"),
        ([one(rows=["[5..1]|1"])], "row 1, x: No possible answer"),
        ([one([column("x", "[0..9]")], rows=["> 9|1"])], "row 1, x: No possible answer"),
        ([one(rows=["1"])], "row 1: It needs one cell in each column"),
        ([one(rows=[])], "needs rules"),
        ([one(policy="BEST")], "no hit policy 'BEST'"),
        ([one(policy="PRIORITY")], "needs a list of output values"),
        ([one(outputs=[output("y", "2")], policy="PRIORITY")], "row 1, y: This is not among"),
        ([one(rows=["1|1", "1|"], policy="COLLECT/SUM")], "row 2, y: COLLECT SUM needs one number"),
        (['<decision name="D"><literalExpression/></decision>'], "D is not a decision table"),
        ([], "has no decision"),
        ([offer("level")], "requires '#Risk_id', which is not in"),
        ([offer("Risk"), BOTH], "Risk is no output of Risk"),
        ([offer("Risk.size"), RISK], "Risk.size is no output of Risk"),
        ([offer("level"), RISK.replace("age", "level")], "different inputs are called level"),
        ([one(["x", "X"], rows=["1|2|3"])], "different inputs are called X"),
        (
            [offer("level", requires=["Risk", "R"]), RISK, RISK.replace("Risk", "R")],
            "Several decisions give level",
        ),
        (["<a>" * 200], "Too many levels"),
        (["<a>"], "not valid XML"),
        (["&unknown;"], "not valid XML"),
    ],
)
def test_refusals(parts, message):
    with pytest.raises(InputError, match=message):
        read(*parts)


def test_options_cannot_contradict_the_file():
    assert read(one(), policy="unique", kind="rules")
    for option in ({"policy": "first"}, {"kind": "key"}, {"ignore": "x"}, {"target": "x"}):
        with pytest.raises(InputError, match="Leave out --"):
            read(one(), **option)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("entity", ['"text"', 'SYSTEM "own.txt"'])
def test_entities_are_refused(entity, encoding):
    doctype = f"<!DOCTYPE definitions [<!ENTITY e {entity}>]>"
    with pytest.raises(InputError, match="DOCTYPE"):
        read_dmn(written(one(), "&e;", before=doctype, encoding=encoding), Options())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("namespace", [DMN_13, "http://www.omg.org/spec/DMN/20151101/dmn.xsd"])
def test_the_root_element_tells_the_format(namespace, encoding):
    before = '<?xml version="1.0"?>\n<!-- a > b -->\n'
    path = written(one(), name="a.xml", namespace=namespace, before=before, encoding=encoding)
    assert is_dmn(path)
    assert [*read_dmn(path, Options())] == ["D"]


def test_other_xml_is_not_dmn():
    bpmn = "http://www.omg.org/spec/BPMN/20100524/MODEL"
    assert not is_dmn(written(one(), name="a.xml", namespace=bpmn))
    with pytest.raises(InputError, match=r"not a file of DMN 1\.1"):
        read_dmn(written(one(), namespace=bpmn), Options())


def concluded(shell, answers):
    done = shell("consult", "a.dmn", "--json", typed=answers)
    return done.json[-1]["conclusion"] if done.json[-1]["decided"] else None


def test_a_chain_is_consulted(shell):
    rows = ['"high"|> 5|"no"', '-|-|"Go to Risk"']
    written(BOTH, decision("Offer", ["level", "Risk.fee"], ["offer"], rows, "FIRST", ["Risk"]))
    assert concluded(shell, "age = 24") == "no"
    assert concluded(shell, "age = 25") == "Go to Risk"


@pytest.mark.parametrize(
    ("given", "tested"),
    [("gold", "Gold"), ("01", "1"), ("35", "31-40"), ("y", "yes"), ("golf", "gold")],
)
def test_strings_that_look_alike_stay_apart_along_a_chain(shell, given, tested):
    inner = decision("In", ["x"], ["level"], [f'1|"{given}"'])
    rows = [f'"{tested}"|"same"', f'not("{tested}")|"different"']
    written(decision("Out", ["level"], ["y"], rows, requires=["In"]), inner)
    assert concluded(shell, "x = 1") == "different"


def test_a_sum_feeds_bands(shell):
    score = decision("Score", ["a", "b"], ["points"], ["true|-|2", "-|true|3"], "COLLECT/SUM")
    written(
        score, decision("Band", ["Score"], ["y"], ['< 3|"low"', '>= 3|"high"'], "ANY", ["Score"])
    )
    assert concluded(shell, "a = true / b = false") == "low"
    assert concluded(shell, "b = true") == "high"


def test_a_circle_is_refused(shell):
    first = decision("A", ["B"], ["a"], ["1|1"], requires=["B"])
    written(first, decision("B", ["A"], ["b"], ["1|1"], requires=["A"]))
    assert "circle" in shell("rules", "a.dmn").err


def test_a_profile_words_the_questions(shell):
    written(RISK)
    assert shell("profile", "a.dmn").status == 0
    assert concluded(shell, "age = 30") == "low"
    Path("a.toml").write_text('[attributes.age]\nquestion = "Years lived?"')
    assert "Years lived?" in shell("consult", "a.dmn", typed="30").out
