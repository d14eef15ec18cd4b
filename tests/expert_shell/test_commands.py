import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document
from samples import as_csv, write

from expert_shell.conversation.session import Feed, Session
from expert_shell.lines.completion import ShellCompleter
from expert_shell.lines.dispatch import respond
from expert_shell.lines.registry import COMMANDS
from expert_shell.output.typesetting import cells, tabulate, wrap

PROGRAM = [sys.executable, "-m", "expert_shell"]


def test_json_stands_alone(shell):
    assert shell("stats", "fish", "--json").json == [
        {
            "leaves": 3,
            "depth": 2,
            "most_questions": 2,
            "mean_questions": 1.6,
            "cases": 5,
            "method": "id3",
            "kind": "records",
        }
    ]
    assert shell("rules", "fish", "--json").json[0][-1] == {
        "if": ["no surfacing = 0"],
        "then": "no",
        "cases": 2,
    }
    assert [*shell("gains", "fish", "--json", "--plot", "g.svg").json[0]] == ["entropy", "gains"]
    assert shell("evaluate", "penguins", "--json").json[0]["baseline"] == pytest.approx(152 / 344)
    assert len(shell("evaluate", "weather", "--curve", "--json").json[0]["curve"]) == 7


def test_an_imported_tree_claims_no_cases(shell):
    write(pickle.dumps({"a": {0: "no", 1: "yes"}}, 0), "storage.txt")
    assert shell("stats", "storage.txt", "--json").json[0]["cases"] is None
    assert "case" not in shell("storage.txt", typed="why / 1 / how / rules / tree").out


def test_rules_by_outcome_and_merged(shell):
    assert shell("rules", "lenses", "--outcome", "SOFT").out.split(". IF")[0] == "2"
    merged = shell("rules", "lenses", "--merge").out.splitlines()
    assert len(merged) == 7
    assert merged[1].endswith("age = young or pre THEN soft (4 of 4 cases)")


def test_tree_says_what_a_depth_hides(shell):
    assert shell("tree", "lenses", "--depth", 1).out.splitlines() == [
        "tearRate?",
        "|- reduced: no lenses (12 of 12 cases)",
        "`- normal: astigmatic? (8 rules not shown)",
    ]


def test_gains_in_a_consultation_are_for_the_current_node(shell):
    assert (
        "Entropy at this point: 1.5546 bits in 12 cases"
        in shell("lenses", typed="2 / gains / quit").out
    )


def test_check(shell):
    write("a,b,o\nx,p,yes\ny,p,no\nx,p,yes\nx,p,maybe\ny,q,no\n")
    done = shell("check", "table.csv")
    assert done.status == 1
    for words in (
        "Rows 2 (yes), 4 (yes) and 5 (maybe) clash",
        "1 of the 4",
        "Never asked: b",
        "concluded: maybe",
    ):
        assert words in done.out
    assert shell("check", "lenses").status == 0


def test_columns_and_the_training_report(shell):
    write(
        as_csv(
            [
                ["id", "t", "c", "o"],
                *(
                    [n, 30 + n * 2 if n > 1 else "", "Ox" if n > 1 else "ox", n > 3]
                    for n in range(1, 7)
                ),
            ]
        )
    )
    out = " ".join(shell("columns", "table.csv").out.split())
    assert (
        "t number 1 34 to 42 c choice 0 Ox o outcome 0 False (3) and True (3) id left out serial"
        in out
    )
    report = shell("train", "table.csv").out
    for words in (
        "6 cases",
        "column o",
        "Left out id (serial numbers)",
        "ox = Ox",
        "id3 (the table is small)",
    ):
        assert words in report


def test_a_starter_profile_changes_nothing_and_keeps_the_options(shell):
    write('x\t"p ""q"""\tyes\ny\tr\tno\nx\tr\tyes\n')
    before = shell("rules", "table.csv", "--names", "a b,c.d").out
    assert shell("profile", "table.csv", "--names", "a b,c.d").status == 0
    assert shell("rules", "table.csv").out == before
    assert shell("profile", "table.csv").status == 2


def test_a_script_goes_on_after_an_error_but_overwrites_nothing(shell):
    shell("train", "lenses", "-o", "old.pkl")
    before = Path("old.pkl").read_bytes()
    write(
        "train fish\r\ntrain nothing.csv\r\nstats --json\r\nsave old.pkl\r\nrun s.txt\r\n",
        "s.txt",
        "utf-8-sig",
    )
    done = shell("run", "s.txt")
    assert (done.status, '"leaves": 3' in done.out, Path("old.pkl").read_bytes()) == (
        2,
        True,
        before,
    )
    assert [line.split(":")[0] for line in done.err.splitlines()] == [
        f"s.txt, line {n}" for n in (2, 4, 5)
    ]


def test_options_at_the_prompt_do_not_disturb_the_current_tree(shell):
    out = shell(
        typed="train lenses / stats --max-depth 1 --json / stats fish --json / stats --json"
    ).out
    assert [line[:12] for line in out.splitlines()[-3:]] == [f'{{"leaves": {n}' for n in (2, 3, 9)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("trian x", "Did you mean 'train'"),
        ("rules nothing.csv", "nothing.csv: There is no such file"),
        ("rules", "required: SOURCE"),
        ("rules lenses --jsno", "Did you mean '--json'"),
        ("tree lenses --depth -1", "not a whole number"),
        ("train lenses --target lense", "Did you mean 'lenses'"),
        ("train lenses --brevity nan", "brevity"),
        ("train table.csv --encoding rot13", "no encoding"),
        ("train lenses -o nowhere/x.pkl", "folder does not exist"),
        ("train table.csv -o table.csv", "is an input"),
        ("train table.csv -o table.toml", "is an input"),
        ("train lenses -o table.csv", "not a saved tree"),
        ("classify lenses table.csv -o ./table.csv", "is an input"),
        ("classify lenses table.csv -o out.pdf", ".csv, .tsv or .xlsx"),
        ("export tree.pkl -o tree.pkl", "is an input"),
        ("export lenses -o x.doc", ".html"),
        ("plot lenses -o x.gif", ".png"),
        ("gains tree.pkl", "needs the table"),
        ("rules tree.pkl --method id3", "saved tree"),
        ("evaluate table.csv --test table.csv", "training table"),
        ("why", "belongs in a consultation"),
    ],
)
def test_bad_usage_is_one_line_and_loses_nothing(shell, arguments, message):
    table = write("a,result\nyes,1\nno,2\nyes,1\n")
    shell("train", "lenses", "-o", "tree.pkl")
    done = shell(*arguments.split())
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err
    assert table.read_text() == "a,result\nyes,1\nno,2\nyes,1\n"


def test_leaving_names_an_unsaved_tree(shell):
    write("a,result\nx,p\ny,q\nx,p\n")
    assert "not saved" in shell("table.csv", typed="x / teach q").err
    assert "not saved" in shell(typed="train table.csv").err
    assert shell(typed="train table.csv / save tree.pkl").err == ""


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(shell, name):
    assert COMMANDS[name].summary in shell("help", name).out
    assert COMMANDS[name].summary in shell("--help").out


def test_control_characters_never_reach_the_terminal(shell):
    write("\x1b]0;t\x07,o\n\x1b[2Jx,\x9b31m\u202e\ny,q\ny,q\n")
    done = shell(
        "table.csv", typed="why / help / wrong / 1 / how / cases / rules / tree / gains / columns"
    )
    assert "\\x1b[2Jx" in done.out
    assert not set("\x1b\x07\x9b\u202e") & set(done.out + done.err)


def test_a_windows_path_keeps_its_backslashes(shell):
    write("a,o\nx,p\ny,q\nx,p\n", "C:\\new\\my table.csv")
    assert shell(typed='train "C:\\new\\my table.csv" / save C:\\temp\\t.pkl').status == 0
    assert Path("C:\\temp\\t.pkl").exists()


def test_a_closed_pipe():
    write(as_csv([["code", "fix"], *([f"E{n}", f"fix {n}"] for n in range(5000))]))
    with subprocess.Popen(
        [*PROGRAM, "rules", "table.csv"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        assert b"IF code = E0" in child.stdout.readline()
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 0)


def test_an_ascii_locale():
    write("色,o\n红,是\n绿,否\n红,是\n")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    out = subprocess.check_output([*PROGRAM, "table.csv"], input="红\n".encode(), env=ascii_only)
    assert "Conclusion: 是" in out.decode()


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("", ["reduced", "normal"]),
        ("wha", ["whatif"]),
        ("/ba", ["back"]),
        ("e", []),
        ("/h", ["how", "help"]),
        ("rules --o", ["--outcome"]),
        ("rules --outcome n", ['"no lenses"']),
        ("train x --method b", ["brief"]),
        ("train my", ['"my table.csv"']),
        ("consult pen", ["penguins"]),
        ("change a", ["age", "astigmatic"]),
        ("whatif age = pre", ["pre-presbyopic", "presbyopic"]),
        ("tear", ["tearRate = "]),
        ("teach h", ["hard"]),
    ],
)
def test_completion(line, offered):
    write("", "my table.csv")
    session = Session(Feed(), Feed())
    list(respond(session, "consult lenses"))
    completions = ShellCompleter(session).get_completions(Document(line), CompleteEvent())
    assert [each.text for each in completions] == offered


def test_tables_align_wide_characters_and_fit_the_width():
    rows = [["名字", "n"], ["ab", "10"]]
    assert list(tabulate(rows, "<>", None)) == [["名字   n"], ["ab    10"]]
    wide = [[f"{'很长的标题' * 3}{n}" for n in range(9)], [str(n) * 3 for n in range(9)]]
    lines = [line for row in tabulate(wide, "<", 40) for line in row]
    assert max(map(cells, lines)) <= 40
    assert all(str(n) * 3 in " ".join(lines) for n in range(9))
    assert wrap("a long-winded-word", 12) == ["a long-", "winded-word"]


@pytest.mark.parametrize("answers", ["a.txt", "nothing.txt"])
def test_a_replay_at_the_prompt_keeps_the_consultation_in_hand(shell, answers):
    write("reduced\n", "a.txt")
    done = shell("lenses", typed=f"normal / consult --answers {answers} --json / no / young")
    assert "Conclusion: soft" in done.out


@pytest.mark.parametrize("encoding", ["cp1250", "utf-8"])
def test_the_encoding_of_a_table_holds_for_cases_that_are_not_unicode(shell, encoding):
    write("miasto,rozmiar\nŁódź,duży\nŁeba,mały\n", "towns.csv", "cp1250")
    write("miasto\nŁódź\n", "cases.csv", encoding)
    result = shell("classify", "towns.csv", "cases.csv", "--encoding", "cp1250")
    assert "Łódź,duży,1,true" in result.out
