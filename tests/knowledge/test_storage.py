import pickle
import random
import struct
import subprocess
import sys
from array import array
from pathlib import Path

import numpy as np
import pytest
from samples import example, random_tree, rules_of, with_checksum, write

from knowledge import InputError, consult, list_rules, load, save, what_if
from knowledge.learned.tree import LearnedTree
from knowledge.storage import is_pickle, native

FISH = {"no surfacing": {0: "no", 1: {"flippers": {0: "no", 1: "yes"}}}}
PYTHON_2 = (
    b"(dp0\nS'wings'\np1\n(dp2\nI0\nS'\\xe9\\xb1\\xbc'\np3\nsI1\n(dp4\nS'beak'\np5\n"
    b"(dp6\nI0\ng3\nsI1\nS'bird'\np7\nssss."
)


@pytest.mark.parametrize("seed", range(10))
def test_save_then_load_changes_nothing(seed):
    tree = random_tree(seed)
    save(tree, "tree.pkl")
    loaded = load("tree.pkl")
    assert [each.arrays for each in loaded.with_stand_ins()] == [
        each.arrays for each in tree.with_stand_ins()
    ]
    assert rules_of(loaded) == rules_of(tree)
    save(loaded, "again.pkl")
    assert load("again.pkl") == loaded


def test_a_saved_tree_is_plain_data_with_its_wording_and_no_path(lenses):
    save(lenses, "tree.pkl")
    plain = pickle.loads(Path("tree.pkl").read_bytes())
    assert (plain["format"], plain["version"]) == ("expert-shell tree", 7)
    assert "lenses.txt" not in repr(plain)
    assert load("tree.pkl").attribute("astigmatic").question == "Do you have astigmatism?"


def test_format_version_1_still_loads():
    tree = load(Path(__file__).with_name("fixtures") / "penguins-version-1.pkl")
    assert (tree.title, tree.cases, tree.size.leaves) == (
        "Penguins of the Palmer Archipelago",
        344,
        8,
    )
    result = consult(tree, {"flipper_length_mm": 195, "bill_length_mm": 50, "island": "Dream"})
    assert (result.conclusion, round(result.shares["Chinstrap"], 2)) == ("Chinstrap", 0.98)
    assert "black band" in result.advice


@pytest.mark.parametrize("version", [4, 5])
def test_format_versions_4_and_5_still_load(version):
    tree = load(Path(__file__).with_name("fixtures") / f"dosis-version-{version}.pkl")
    cases = [(3, "12,4"), (3, "12,5"), (10, "30"), (40, "70")]
    results = [
        consult(tree, {"Alter (years)": age, "Gewicht": weight, "Saft": "gelb"})
        for age, weight in cases
    ]
    assert [each.conclusion for each in results] == ["wenig", "viel", "mittel", "viel"]
    # With no policy, the row for red juice is in doubt beside the wider row above it.
    assert not consult(tree, {"Alter (years)": 3, "Gewicht": 8, "Saft": "rot"}).decided
    age, weight, juice = map(tree.attribute, ["Alter (years)", "Gewicht", "Saft"])
    assert (age.seams[0], age.unit_is_declared) == ((4, 5), True)
    assert (weight.has_decimal_comma, juice.others_are_declared) == (True, True)


@pytest.mark.parametrize(("version", "imagined"), [(5, 0), (6, 1.25)])
def test_only_format_version_6_has_imagined_cases(version, imagined):
    tree = load(Path(__file__).with_name("fixtures") / f"garden-version-{version}.pkl")
    dry = consult(tree, {"light": "sun", "water": 3})
    assert (dry.shares["wilts"], dry.decided) == (pytest.approx(10 / (11 + imagined)), True)
    unsure = consult(tree, {"light": None, "water": 20, "soil": "clay"})
    assert (unsure.without, unsure.decided) == (("light",), False)


ORDERS = Path(__file__).with_name("fixtures") / "orders-version-7.pkl"


@pytest.mark.parametrize(
    ("answers", "conclusion"),
    [
        ({"channel": "anything else"}, "accept"),
        ({"channel": "web", "new customer": "yes", "gift card": "yes"}, "refuse"),
        ({"channel": "web", "new customer": "yes", "gift card": "no", "basket": 900}, "phone"),
        ({"channel": "web", "new customer": "yes", "gift card": "no", "basket": 20}, "ship"),
        ({"channel": "web", "new customer": "no", "gift card": "no"}, "ship"),
    ],
)
def test_format_version_7_has_linked_tables(answers, conclusion):
    """Web orders go to `web`. It needs a sum of 2 for new and 3 for a card, and a learned risk."""
    tree = load(ORDERS)
    kinds = {each.title: each.kind for each in tree.tables}
    assert kinds == {"orders": "rules", "web": "rules", "signs": "rules", "history": "records"}
    result = consult(tree, answers)
    assert (result.question, result.conclusion, result.decided) == (None, conclusion, True)


@pytest.mark.parametrize(
    ("path", "value", "part"),
    [
        (["links", 0, 1, "go to web"], 0, "links"),  # to itself
        (["links", 1, 0, "score"], 0, "links"),  # round in a circle
        (["links", 1, 0, "score"], 4, "links"),
        (["links", 1, 0, "score"], -1, "links"),
        (["links", 1, 0, "score"], 2.0, "links"),
        (["links", 1, 0, "colour"], 2, "links"),
        (["links", 0, 1, "go to town"], 1, "links"),
        (["links", 3], [{}], "layout"),
        (["links"], [], "layout"),
        (["parts"], [], "layout"),
        (["parts", 1], None, "layout"),
        (["parts", 1, "parts"], [], "tables"),
        (["parts", 0, "policy"], "sum", "layout"),  # Its outcomes are not points.
        (["attributes"], [], "attributes"),
    ],
)
def test_damaged_links_are_refused(path, value, part):
    holder = plain = pickle.loads(ORDERS.read_bytes())
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    with pytest.raises(InputError, match=rf"damaged \(bad {part}\)"):
        load(write(with_checksum(pickle.dumps(plain)), "tree.pkl"))


def test_format_version_3_still_loads():
    tree = load(Path(__file__).with_name("fixtures") / "pilze-version-3.pkl")
    result = consult(tree, {"Geruch": "weiß nicht", "Sporen": "hell"})
    assert (result.conclusion, result.decided, result.without) == ("giftig", True, ("Geruch",))
    assert (tree.language.tag, tree.language.page) == ("de", {"back": "Zurück"})


def test_a_tree_of_format_version_2_still_follows_every_branch():
    tree = load(Path(__file__).with_name("fixtures") / "weather-version-2.pkl")
    result = consult(tree, {"outlook": None, "humidity": "normal", "windy": "true"})
    assert (result.question, result.decided) == (None, False)
    assert result.shares["yes"] == pytest.approx(9 / 14)


def test_format_version_2_still_loads():
    tree = load(Path(__file__).with_name("fixtures") / "pump-version-2.pkl")
    answers = {"smoke or sparks": "no", "motor": "running", "noise": "rattling"}
    results = [
        consult(tree, answers | {"pressure": pressure, "hours since service": 100})
        for pressure in (2, 2.5, 3)
    ]
    assert [(each.conclusion, each.details.get("urgency")) for each in results] == [
        ("Clear the intake", "this week"),
        ("Leave it running", "none"),
        ("Clear the intake", "this week"),  # taught
    ]


@pytest.mark.parametrize("protocol", range(6))
@pytest.mark.parametrize("scalars", [False, True])
def test_the_books_dicts_in_every_protocol(protocol, scalars):
    numpy_fish = {
        "no surfacing": {
            np.int64(0): np.str_("no"),
            np.int8(1): {"flippers": {np.float64(0): "no", np.uint16(1): np.str_("yes")}},
        }
    }
    path = write(pickle.dumps(numpy_fish if scalars else FISH, protocol), "storage.txt")
    tree = load(path)
    assert (is_pickle(path), tree.size.leaves, tree.size.depth) == (True, 3, 2)
    assert consult(tree, {"no surfacing": 1, "flippers": 1}).conclusion == "yes"
    assert tree.cases is None
    assert {rule.cases for rule in list_rules(tree)} == {None}


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_python_2_byte_strings(line_end):
    tree = load(write(PYTHON_2.replace(b"\n", line_end), "storage.txt"))
    assert "IF wings = 1 AND beak = 0 THEN 鱼" in rules_of(tree)


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_python_2_strings_share_one_encoding(encoding):
    def string(word):
        return b"S" + repr(word.encode(encoding))[1:].encode() + b"\n"

    branches = b"".join(string(word) + string(outcome) + b"s" for word, outcome in ["女否", "男是"])
    tree = load(write(b"(dp0\n" + string("性别") + b"(dp1\n" + branches + b"s.", "storage.txt"))
    assert rules_of(tree) == ["IF 性别 = 女 THEN 否", "IF 性别 = 男 THEN 是"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "{'fins': {0: 'no', 1: 'sí'}}\n",
        '{\n  "fins": {\n    "0": "no",\n    "1": "sí"\n  }\n}',
        "{u'fins': {np.int64(0): np.str_('no'), np.int64(1): 'sí'}}",
    ],
)
def test_the_books_dicts_as_text(text, encoding):
    path = write(text, "tree.txt", encoding)
    assert is_pickle(path)
    assert rules_of(load(path)) == ["IF fins = 0 THEN no", "IF fins = 1 THEN sí"]


@pytest.mark.parametrize("rest", ["open('ran', 'w')}}", "'no'", "[1]}}", "{" * 5000])
def test_text_that_is_not_a_tree_is_refused_with_nothing_run(rest):
    with pytest.raises(InputError, match="not a tree"):
        load(write("{'fins': {0: " + rest, "tree.txt"))
    assert not Path("ran").exists()


def test_a_lone_leaf():
    assert rules_of(load(write(pickle.dumps("yes", 0), "leaf.txt"))) == ["ALWAYS yes"]


def hostile():
    shared, cycle = "leaf", {"a": {}}
    for level in range(40):
        shared = {f"q{level}": {0: shared, 1: shared}}
    cycle["a"][0] = cycle
    nested_key = b"\x80\x02})" + b"q\x00h\x00\x86" * 60 + b"K\x01s."
    return {
        "callable": (b"cos\nmkdir\n(S'ran'\ntR.", "would run code"),
        "callable by stack": (b"\x80\x04\x8c\x02os\x8c\x05mkdir\x93\x8c\x03ran\x85R.", "would run"),
        "shared subtrees": (pickle.dumps(shared), "shared"),
        "cycle": (pickle.dumps(cycle), "contains itself"),
        "huge memo": (b"\x80\x02}r\xff\xff\xff\x7f.", "not a tree"),
        "huge string": (b"\x80\x04\x8d" + struct.pack("<Q", 2**60), "cut short"),
        "nested key": (nested_key, "key"),
        "endless marks": (b"\x80\x02" + b"(" * 2_000_000, "Too many"),
        "endless tuples": (b"\x80\x02)" + b"\x85" * 2_000_000, "Too many"),
        "too deep": (
            b"\x80\x02" + b"}U\x01a}K\x00" * 6000 + b"K\x01" + b"ss" * 6000 + b".",
            "levels",
        ),
        "cut short": (pickle.dumps(FISH)[:-9], "cut short"),
        "a list": (pickle.dumps([1, 2]), "not a tree"),
    }


@pytest.mark.parametrize("name", hostile())
def test_hostile_pickles_are_refused_with_nothing_run(name):
    data, message = hostile()[name]
    with pytest.raises(InputError, match=message):
        load(write(data, "tree.pkl"))
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("name", "index", "value"),
    [
        ("attribute", 0, 99),
        ("attribute", 1, 0),
        ("conclusion", 3, -1),
        ("conclusion", 1, 2),
        ("child_start", 1, 0),
        ("value", 0, 7),
        ("value", 0, 1),
        ("count_cases", 0, -1),
        ("count_cases", 0, float("nan")),
        ("count_outcome", 0, 3),
        ("count_start", 1, 0),
        ("expected_cases", 0, -1),
        ("expected_outcome", 0, 3),
        ("expected_start", 1, 0),
        ("doubt", 0, 9),
    ],
)
def test_our_own_arrays_are_validated(lenses, name, index, value):
    plain, column = native.to_plain(lenses), getattr(lenses.arrays, name)
    damaged = array(column.typecode, column)
    damaged[index] = value
    plain["nodes"][name] = damaged.tobytes()
    with pytest.raises(InputError, match=r"damaged \(bad (?!checksum)"):
        load(write(with_checksum(pickle.dumps(plain)), "tree.pkl"))


@pytest.mark.parametrize("name", ["weather", "trees"])
def test_a_file_with_any_one_byte_changed_is_refused(name):
    save(example(name)[1], "tree.pkl")
    sound, chance = Path("tree.pkl").read_bytes(), random.Random(name)
    ends = [*range(60), *range(len(sound) - 20, len(sound))]
    for place in [*ends, *chance.sample(range(len(sound)), 300)]:
        data = bytearray(sound)
        data[place] ^= chance.randrange(1, 256)
        with pytest.raises(InputError, match=r"damaged \(bad checksum\)"):
            load(write(bytes(data), "tree.pkl"))


def test_damage_cannot_pass_for_a_version_without_a_checksum(lenses):
    save(lenses, "tree.pkl")
    sound = Path("tree.pkl").read_bytes()
    older = sound.replace(b"version\x94K\x07", b"version\x94K\x04")
    assert pickle.loads(older)["version"] == 4
    for data in (older, *(sound[:-size] for size in range(1, 20))):
        with pytest.raises(InputError, match="damaged"):
            load(write(data, "tree.pkl"))


@pytest.mark.parametrize(
    ("key", "value"),
    [("name", 7), ("values", [None]), ("span", [1]), ("cost", "1"), ("labels", []), ("unti", "")],
)
def test_an_attribute_of_the_wrong_shape_is_refused(lenses, key, value):
    plain = native.to_plain(lenses)
    plain["attributes"][0][key] = value
    with pytest.raises(InputError, match=r"damaged \(bad (?!checksum)"):
        load(write(with_checksum(pickle.dumps(plain)), "tree.pkl"))


def test_a_small_file_cannot_hold_millions_of_words_by_repeating_a_list(lenses):
    plain = native.to_plain(lenses)
    plain["words"] = dict.fromkeys(map(str, range(2000)), ["word"] * 2000)
    with pytest.raises(InputError, match="Too many values"):
        load(write(with_checksum(pickle.dumps(plain)), "tree.pkl"))


def test_a_newer_version_asks_for_an_upgrade(lenses):
    with pytest.raises(InputError, match=r"version 99.*Upgrade"):
        load(write(pickle.dumps(native.to_plain(lenses) | {"version": 99}), "tree.pkl"))


@pytest.mark.filterwarnings("ignore:.*invalid escape sequence")
@pytest.mark.parametrize("seed", range(6))
def test_a_mangled_pickle_works_or_is_refused(seed):
    chance = random.Random(seed)
    sound = [
        pickle.dumps(native.to_plain(example("penguins")[1])),
        PYTHON_2,
        pickle.dumps({"a": {np.int64(1): np.str_("x")}}, 2),
        pickle.dumps(FISH),
        (Path(__file__).with_name("fixtures") / "pump-version-2.pkl").read_bytes(),
        pickle.dumps(native.to_plain(example("trees")[1])),
    ][seed]
    refused = 0
    for _ in range(500):
        data = bytearray(sound)
        for _ in range(chance.randint(1, 3)):
            data[chance.randrange(len(data))] = chance.choice([chance.randrange(256), *sound[:60]])
        try:
            tree = load(write(with_checksum(bytes(data)), "tree.pkl"))
            if isinstance(tree, LearnedTree):
                tree.with_stand_ins()  # Each is checked when it is first needed.
        except InputError:
            refused += 1
            continue
        result = consult(tree, dict.fromkeys(tree.position))
        assert len(rules_of(tree)) == tree.size.leaves + len(tree.lessons)
        proposed = [each.outcome for each in what_if(result)]
        assert len(proposed) == len(set(proposed))
    assert 0 < refused < 500


def test_consulting_a_saved_tree_imports_no_heavy_library(lenses):
    save(lenses, "tree.pkl")
    program = (
        "import sys; from expert_shell.cli import main; main(['tree.pkl']);"
        "print({'numpy', 'pyarrow', 'matplotlib', 'chardet'} & set(sys.modules))"
    )
    typed = "why\n?\n?\n?\n?\nhow\nwhatif\nrules\nstats\n"
    done = subprocess.run(
        [sys.executable, "-c", program], input=typed, capture_output=True, text=True
    )
    assert (done.stdout.splitlines()[-1], done.stderr) == ("set()", "")
