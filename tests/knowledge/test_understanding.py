"""People's own words, through the Python API. The phrasings are model-labelled."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import example, tree_of, write

from knowledge import InputError, classify, consult, load, read_table, save, train
from knowledge.answering.answers import Mixture, read_answer
from knowledge.answering.understanding import Unclear, hear
from knowledge.model.attributes import Attribute
from knowledge.model.tree import Language
from knowledge.values.conditions import EVERY_NUMBER

FURTHER = (
    Attribute("smoker", ("0", "1")),
    Attribute("no surfacing", ("yes", "no")),
    Attribute("temp", span=(35, 41), unit="°C"),
    Attribute("frost", span=(-20, 10)),
    Attribute("weight", span=(40, 150), unit="kg"),
    Attribute("pressure", span=EVERY_NUMBER, unit="bar"),
    Attribute("years", ("<=30", "31...40", ">40")),
    Attribute("breathing", ("normal", "not breathing", "fast or shallow")),
    Attribute("rash", ("none", "mild", "severe", "very severe", "unknown")),
    Attribute("where", ("back", "back pain", "help desk")),
    Attribute("light", ("on", "off", "red")),
    Attribute("blood", ("A", "B", "AB", "A+")),
    Attribute("outlook", ("sunny", "overcast", "rainy")),
    Attribute("month", ("May", "Jun", "Sep")),
    Attribute("fieber", ("yes", "no")),
    Attribute("Short of breath", ("no", "yes")),
    Attribute("Engine cranks", ("0", "1")),
    Attribute("smoke or sparks", ("yes", "no")),
    Attribute("cough", ("yes", "no")),
    Attribute("tested", ("yes", "no")),
    Attribute("gills", ("yes", "no"), question="Can it live without coming to the surface?"),
    Attribute("spots", ("none", "blanching", "non-blanching")),
    Attribute("mood", ("happy", "neutral", "unhappy")),
    Attribute("noise", ("none", "clicking", "grinding")),
    Attribute("fuel level", ("full", "half", "empty", "1/4")),
    Attribute("soil", ("sandy", "clay", "loam")),
    Attribute("sun", ("full sun", "part shade", "full shade")),
    Attribute("legs", ("four", "none")),
    Attribute("battery voltage", span=(10, 14), unit="V"),
    Attribute("mains voltage", span=(200, 250)),
)


class Phrasing(NamedTuple):
    name: str
    text: str
    is_plain: bool
    meaning: str


def phrasings():
    for line in Path(__file__).with_name("phrasings.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            name = line[1:-1]
        elif line and not line.startswith("#"):
            text, arrow, meaning = re.split(" (=>|~>) ", line)
            yield Phrasing(name, text, arrow == "=>", meaning)


PHRASINGS = list(phrasings())


@pytest.fixture(scope="module")
def tree(lenses):
    *first, tears = lenses.attributes
    words = {"yes": ("ja",), "no": ("nein",), "unknown": ("keine Ahnung",)}
    attributes = (*first, replace(tears, words={"normal": ("watery",)}), *FURTHER)
    return replace(lenses, attributes=attributes, language=Language("de", words))


def comparable(answer):
    return dict(answer.shares) if isinstance(answer, Mixture) else answer


def taken(tree, each):
    """Return whether it is taken as it is meant, or None if it is not taken."""
    try:
        answer = consult(tree).answer(each.name, each.text).answers[each.name]
    except InputError:
        return None
    if each.meaning == "nothing":
        return False
    return comparable(answer) == comparable(read_answer(tree.attribute(each.name), each.meaning))


def test_no_phrasing_is_misunderstood(tree):
    assert len(PHRASINGS) >= 150
    assert [each[:2] for each in PHRASINGS if taken(tree, each) is False] == []


def test_plain_phrasings_need_no_second_question(tree):
    assert [each[:2] for each in PHRASINGS if each.is_plain and not taken(tree, each)] == []


def test_the_prompt_takes_no_more_for_the_open_question_than_the_api_does(tree):
    for each in PHRASINGS:
        try:
            facts = hear(tree, tree.attribute(each.name), each.text, is_opening=True).facts
        except InputError:
            assert not each.is_plain, each
            continue
        assert each.name not in facts or taken(tree, each), each
        assert not each.is_plain or [*facts] == [each.name], each


def test_every_refusal_mentions_the_way_to_say_dont_know(tree):
    for each in PHRASINGS:
        if taken(tree, each) is None:
            with pytest.raises(InputError, match=r"(answer|or) \?|Write [0-9.]+ or"):
                consult(tree, {each.name: each.text})


@pytest.mark.parametrize(
    ("name", "text", "question"),
    [
        ("tearRate", "redcued", "'reduced'"),
        ("tearRate", "not really reduced", "'normal'"),
        ("tearRate", "not sure it's reduced", "that you don't know"),
        ("age", "young, presbyopic", "either young or presbyopic"),
        ("astigmatic", "yse", "'yes'"),
        ("temp", "over 39", "over 39 to 41 °C"),
        ("rash", "no", "'none'"),
        ("mood", "not happy", "'unhappy'"),
        ("soil", "heavy clay", "'clay'"),
        ("Short of breath", "only when I climb stairs", "'yes'"),
    ],
)
def test_the_question_back(tree, name, text, question):
    with pytest.raises(Unclear) as raised:
        consult(tree, {name: text})
    assert raised.value.question == f"Did you mean {question}?"


@pytest.mark.parametrize(
    ("source", "text", "facts"),
    [
        ("lenses", "I'm young and my tears are normal", {"age": "young", "tearRate": "normal"}),
        ("lenses", "I'm young", {"age": "young"}),
        ("lenses", "I'm 25 and short sighted", {"prescript": "myope"}),
        ("lenses", "normal, and I'm short sighted", {"tearRate": "normal", "prescript": "myope"}),
        (
            "lenses",
            "Hi, I'm young, short-sighted and I don't have astigmatism",
            {"age": "young", "prescript": "myope", "astigmatic": "no"},
        ),
        ("lenses", "I'm young and I like football", {"age": "young"}),
        ("lenses", "I'm young but not sure about my tears", {"age": "young", "tearRate": None}),
        ("lenses", "I'm young and my tears used to be normal", {"age": "young"}),
        (
            "weather",
            "it's sunny and hot, the humidity is high and it isn't windy",
            {"outlook": "sunny", "temperature": "hot", "humidity": "high", "windy": "false"},
        ),
        (
            "penguins",
            "a male on Biscoe, flipper about 220 mm and it weighs 5000 g",
            {"sex": "male", "island": "Biscoe", "flipper_length_mm": 220, "body_mass_g": 5000},
        ),
        (
            "penguins",
            "the flipper is between 190 and 190.5 mm and the bill depth is 18",
            {"flipper_length_mm": (190, 190.5), "bill_depth_mm": 18},
        ),
        (
            "pump",
            "no smoke or sparks, the motor is running and the pressure is 0.2 bar",
            {"smoke or sparks": "no", "motor": "running", "pressure": 0.2},
        ),
        ("trees", "the bark is smooth and it has berries", {"bark": "smooth", "fruit": "berry"}),
        ("lenses", "my brother is young and has astigmatism", None),
        ("lenses", "if I'm young and my tears are normal", None),
        ("lenses", "I'm young, but not really", None),
        ("lenses", "I'm young and I'm presbyopic", None),
        ("lenses", "young", None),
        ("lenses", "my dog is young and not astigmatic", None),
        ("penguins", "it swam away from Dream", None),
        ("weather", "it's normal", None),
        ("penguins", "the bill is 18 mm", None),
    ],
)
def test_a_description_gives_the_facts_that_it_plainly_holds(source, text, facts):
    _, tree = example(source)
    if facts is None:
        with pytest.raises(InputError):
            hear(tree, consult(tree).question, text, is_opening=True)
    else:
        assert hear(tree, consult(tree).question, text, is_opening=True).facts == facts


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("tearRate", "abnormal|below normal|far from normal|not not reduced|not just reduced"),
        ("Short of breath", "I can't breathe|I can breathe|no, I can't breathe|yes I'm fine"),
        ("Short of breath", "yeah no|ok|fine|right|good"),
        ("smoke or sparks", "no smoke but sparks|no smoke"),
        ("Engine cranks", "it cranks but won't start|no, cranks fine|it won't stop cranking"),
        ("cough", "can't stop coughing|my cough won't go away|the cough cleared up"),
        ("gills", "no it doesn't need to surface|yes it needs to surface"),
        ("noise", "it won't stop clicking|stopped clicking|not only clicking"),
        ("pressure", "bigger than 3|3 or stronger|about 3 or 4 or 5k"),
        ("mood", "I have never been so happy"),
        ("fuel level", "3/4 full|three quarters full|three quarters"),
        ("sun", "no sun|a little sun|sunless|no shade"),
    ],
)
def test_the_opposite_is_not_suggested(tree, name, texts):
    tree = replace(tree, attributes=(tree.attribute(name),))
    for text in texts.split("|"):
        with pytest.raises(InputError) as raised:
            hear(tree, tree.attribute(name), text, is_opening=True)
        assert "Did you mean" not in str(raised.value), text


@pytest.mark.parametrize(
    ("text", "yes", "no", "unread"),
    [
        ("no fever or cough, just aches and itchy eyes", "aches,itchy eyes", "fever,cough", []),
        ("I don't have a fever, cough or itchy eyes", "", "fever,cough,itchy eyes", []),
        ("neither fever nor cough", "", "fever,cough", []),
        ("no fever but a cough", "cough", "fever", []),
        ("a cough and no fever, but can't see my eyes", "cough", "fever", ["can not see my eyes"]),
        ("no fever, no cough, aches", "", "fever,cough", ["aches"]),
        (
            "I have a cough, my dog is old and has a fever and aches",
            "cough",
            "",
            ["my dog is old", "has a fever", "aches"],
        ),
    ],
)
def test_no_part_of_a_description_is_dropped_without_a_word(lenses, text, yes, no, unread):
    names = ("fever", "cough", "aches", "itchy eyes")
    tree = replace(lenses, attributes=tuple(Attribute(name, ("yes", "no")) for name in names))
    facts = dict.fromkeys(yes.split(","), "yes") | dict.fromkeys(no.split(","), "no")
    facts.pop("", None)
    assert hear(tree, None, text, is_opening=True) == (facts, unread)


def test_an_answer_does_not_hide_the_rest_of_its_line(tree):
    heard = hear(tree, tree.attribute("spots"), "no spots, can't stop coughing", is_opening=False)
    assert heard == ({"spots": "none"}, ["can not stop coughing"])


def test_a_negation_is_not_dropped_from_the_rest_of_a_list():
    tree = train(read_table(write("fever,cough,rash,o\nyes,*,*,a\n*,yes,*,b\n*,*,yes,c\n")))
    facts = hear(tree, tree.attribute("rash"), "I don't have a fever, cough", is_opening=True).facts
    assert facts == {"fever": "no"}
    facts = hear(tree, tree.attribute("rash"), "no fever or cough", is_opening=True).facts
    assert facts == {"fever": "no", "cough": "no"}
    facts = hear(
        tree, tree.attribute("rash"), "not sure about fever or cough", is_opening=True
    ).facts
    assert facts == {"fever": None, "cough": None}


PIECES = sorted({word for each in PHRASINGS for word in each.text.split()} | {*"\0,.-+=<%$½²٣"})


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(PIECES), max_size=6).map(" ".join), st.integers(0, 3 + len(FURTHER))
)
def test_any_words_give_an_answer_or_a_clear_error(tree, text, position):
    try:
        facts = hear(tree, tree.attributes[position], text, is_opening=True).facts
    except InputError as error:
        assert str(error)
    else:
        assert consult(tree).with_answers(facts).shares


PROFILE = """
[words]
yes = ["sí"]
no = ["para nada"]
unknown = ["ni idea"]
[attributes.pain]
words = { high = ["agony", "really bad"] }
"""


def test_a_profiles_words_are_saved_with_the_tree_and_do_not_read_cells():
    write(PROFILE, "table.toml")
    table = write("pain,fever,o\n" + "high,1,a\nlow,1,b\nlow,0,c\n" * 2)
    save(train(read_table(table)), "tree.pkl")
    tree = load("tree.pkl")
    assert consult(tree, {"pain": "it's really bad", "fever": "Sí"}).answers == {
        "pain": "high",
        "fever": "1",
    }
    assert consult(tree, {"pain": "ni idea", "fever": "para nada"}).answers == {
        "pain": None,
        "fever": "0",
    }
    cases = write("pain,fever\nagony,yeah\nnot low,sí\n", "cases.csv")
    assert not any(classify(tree, cases).results.decided)


@pytest.mark.parametrize(
    ("profile", "message"),
    [
        ('[attributes.pain]\nwords = { high = ["low"] }', "Two values of pain read 'low'"),
        ('[attributes.pain]\nwords = { hihg = ["x"] }', "Did you mean 'high'"),
        ("[attributes.pain]\nwords = 3", "words must be a table"),
        ('[words]\nyes = ["ja"]\nno = ["Ja"]', "a word for both yes and no"),
    ],
)
def test_words_that_cannot_be_used(profile, message):
    write(profile, "table.toml")
    with pytest.raises(InputError, match=message):
        read_table(write("pain,o\nhigh,a\nlow,b\nlow,b\n"))


@pytest.mark.parametrize(
    "ordered",
    [
        "0|1|2|3|10",
        "15-19|20-24|35-39|100+",
        "<=30|31...40|>40",
        "none|1-6 days|2-4 weeks|over 1 year|unknown",
        "january|april|October",
        "Mon|Tue|Sat|anything else",
        "very low|low|medium|high|vhigh",
        "none|mild|moderate|severe",
        "cool|mild|hot",
        "S|M|L|XL",
        "strongly disagree|disagree|neutral|agree|strongly agree",
        "stage 2|stage 9|stage 10",
    ],
)
def test_natural_order(ordered):
    values = tuple(ordered.split("|"))
    for shuffled in (values[::-1], (*values[1:], values[0])):
        attribute = Attribute("q", shuffled)
        assert (attribute.in_order, attribute.values) == (values, shuffled)


def test_other_values_come_as_the_profile_or_the_file_has_them():
    values = ("red", "high", "blue")
    assert Attribute("q", values).in_order == values
    assert Attribute("q", values, labels={"blue": "b"}).in_order == values
    labels = {"blue": "b", "red": "r", "high": "h"}
    assert Attribute("q", values, labels=labels).in_order == ("blue", "red", "high")


@pytest.mark.parametrize(
    ("name", "values", "prompt"),
    [
        ("tearRate", "ab", "Tear rate?"),
        ("chest_pain_type", "ab", "Chest pain type?"),
        ("Sepal.Length", "ab", "Sepal length?"),
        ("BLOOD_GROUP", "ab", "Blood group?"),
        ("bill_length_mm", "ab", "Bill length (mm)?"),
        ("maxBMI", "ab", "Max BMI?"),
        ("pH", "ab", "pH?"),
        ("hours since service", "ab", "Hours since service?"),
        ("has_fur", ("yes", "no"), "Has fur?"),
        ("x-ray", ("0", "1"), "X-ray?"),
        ("Does it fly?", "ab", "Does it fly?"),
        ("色泽", "ab", "色泽?"),
    ],
)
def test_a_name_becomes_a_question(name, values, prompt):
    assert Attribute(name, tuple(values)).prompt == prompt


@pytest.mark.parametrize(
    ("values", "text", "offer"),
    [
        (("normal", "increased"), "decreased", None),
        (("none", "hypertension"), "hypotension", None),
        (("typical", "none"), "atypical", None),
        (("blue screen", "timeout"), "black screen", None),
        (("normal", "increased"), "incresed", "increased"),
        (("access denied", "timeout"), "acess denied", "access denied"),
        (("reduced", "normal"), "erduced", "reduced"),
    ],
)
def test_only_a_single_slip_is_offered_back(values, text, offer):
    tree = tree_of([["sign", "o"], *zip(values, "pq", strict=True)], header=True)
    with pytest.raises(InputError) as refusal:
        consult(tree, {"sign": text})
    assert getattr(refusal.value, "facts", {}).get("sign") == offer


@pytest.mark.parametrize(
    ("name", "text", "offer"),
    [
        ("age", "6 months", 0.5),
        ("disk (GB)", "5%", None),
        ("weight (kg)", "10, in pounds", None),
    ],
)
def test_a_number_in_another_unit_is_never_offered_back_as_it_is(name, text, offer):
    tree = tree_of(f"{name},o\n< 20,p\n>= 20,q\n", kind="rules")
    with pytest.raises(InputError) as refusal:
        consult(tree, {name: text})
    assert getattr(refusal.value, "facts", {}).get(name) == offer


def test_anywhere_but_leaves_the_other_values():
    tree = tree_of("island,o\nDream,p\nBiscoe,q\n", header=True)
    assert consult(tree, {"island": "anywhere but Dream"}).conclusion == "q"
