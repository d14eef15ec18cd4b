"""The real program on a pseudo-terminal."""

import json
import os
import re
from pathlib import Path

import pytest
from samples import as_csv, write
from terminal import CTRL_C, CTRL_D, CTRL_Z, ENTER, TAB, Terminal


def history():
    return re.findall(r"^\+(.*)", Path("state/expert-shell/history").read_text(), re.M)


def test_train_consult_rules_plot_save_and_load():
    with Terminal(rows=80) as terminal:
        terminal.type("train lenses", "9 rules")
        terminal.type("consult", "Is your tear production reduced or normal?")
        terminal.type("reduced", "Conclusion: no lenses (12 of 12 matching cases)")
        terminal.type("rules", "9. IF tearRate = normal")
        terminal.type("plot", "There is no display")
        terminal.type("save tree.pkl", "Saved tree.pkl.")
        terminal.type("lod tree.pkl", "Did you mean 'load'?")
        terminal.type("load tree.pkl", "you load tree.pkl Contact lenses I work out 'lenses'")
        terminal.prompts()
        terminal.child.send(CTRL_D)
        assert terminal.exit_status() == 0
    assert Path("lenses.png").read_bytes().startswith(b"\x89PNG")
    kept = ["train lenses", "consult", "rules", "plot", "save tree.pkl", "load tree.pkl"]
    assert history() == kept


@pytest.mark.parametrize(
    ("lines", "kept"),
    [
        (["new glasses since my stroke", "help I have chest pain", "load of pain"], []),
        (["consult", "new glasses since my stroke", "help I have chest pain"], ["consult"]),
        (["consult", "save me", "new glasses", "/new glasses again", "why"], ["consult"]),
        (["consult", "stats", "/save a.pkl", "age = young"], ["consult", "stats", "/save a.pkl"]),
        (["consult", "new", "teach rest", "save me", "/back"], ["consult"]),
        (["new pets.csv", "save the whales", "train spotting", "rules"], ["new pets.csv"]),
        (["run script.txt"], ["run script.txt"]),
    ],
)
def test_the_history_has_commands_and_nothing_that_may_be_an_answer(lines, kept):
    write("age,o\nnewborn,doctor\nnewborn,doctor\nyoung,rest\nyoung,rest\n", "ages.csv")
    write("stats\n", "script.txt")
    with Terminal(rows=200) as terminal:
        for line in ["train ages.csv", *lines]:
            terminal.type(line, "")
        terminal.prompts()
        terminal.child.send("\x1b[A")  # The arrow key still recalls the line.
        terminal.prompts(lines[-1])
    assert history() == ["train ages.csv", *kept]


def test_the_history_has_no_reply_to_a_grown_trees_guess():
    with Terminal("new", "pets.csv", rows=200) as terminal:
        for line in ("pet", "a cat", "no", "a dog", "Does it bark?", "yes", "no", "/again"):
            terminal.type(line, "")
        terminal.type("yes", "Is that right?")
        terminal.type("save me", "Saved")
        terminal.type("stats", "stats")
        terminal.prompts()
    assert history() == ["stats"]


@pytest.mark.parametrize("stage", [1, 2])
def test_ctrl_c_while_a_workbook_is_written_leaves_nothing(stage):
    """The rows go to one temporary file, and then the workbook's parts go to more."""
    write("outlook,humidity,windy\n" + "sunny,high,false\n" * 40_000, "cases.csv")
    (folder := Path("temporary").absolute()).mkdir()
    arguments = ("classify", "weather", "cases.csv", "-o", "out.xlsx")
    with Terminal(*arguments, TMPDIR=str(folder)) as terminal:
        terminal.wait(lambda: sum(len(files) for *_, files in os.walk(folder)) >= stage, "rows")
        terminal.child.send(CTRL_C)
        assert terminal.exit_status() == 130
    assert "Stopped." in terminal.raw and "Traceback" not in terminal.raw
    assert sorted(path.name for path in Path().rglob("*")) == ["cases.csv", "temporary"]


@pytest.mark.parametrize("columns", [80, 40])
def test_why_back_completion_toolbar_and_ctrl_c(columns):
    with Terminal("lenses", columns=columns, rows=70) as terminal:
        terminal.wait(lambda: "at most 4 left" in terminal.lines[-1], "toolbar")
        assert terminal.lines[-1].startswith(" no lenses 62%")
        terminal.child.send("no" + TAB)
        terminal.prompts("normal")
        terminal.child.send(CTRL_C)  # It clears the line, and the consultation goes on.
        terminal.type("2", "Do you have astigmatism? no yes")
        terminal.wait(lambda: terminal.lines[-1].startswith(" soft 42%"), "new leader")
        terminal.type("why", "which leaves 12 cases. no leads to soft (5) or no lenses (1)")
        terminal.type("back", "you back expert Is your tear production reduced or normal?")
        terminal.prompts()
        terminal.child.send(CTRL_C)
        terminal.sees("Cancelled.")
        terminal.type("stats", "leaves 9")
        assert terminal.lines[-1] == ""


def test_no_color_and_a_history_that_cannot_be_written():
    write("a file, not a folder", "state")
    with Terminal("fish", NO_COLOR="1") as terminal:
        terminal.type("stats", "leaves 3")
        terminal.type("wrong", "not a value")
        assert {cell.fg for row in terminal.screen.buffer.values() for cell in row.values()} == {
            "default"
        }
    with Terminal("fish") as terminal:
        terminal.prompts()
        assert "cyan" in {
            cell.fg for row in terminal.screen.buffer.values() for cell in row.values()
        }


def test_long_work_shows_progress_and_ctrl_c_keeps_the_earlier_tree():
    rows = [["ab"[i == j] for j in range(900)] + [f"o{i}"] for i in range(901)]
    write(as_csv([[f"q{j}" for j in range(900)] + ["o"], *rows]))
    with Terminal() as terminal:
        terminal.type("train fish", "3 rules")
        terminal.type("train table.csv --kind records --method id3", "Training")
        terminal.child.send(CTRL_C)
        terminal.sees("Stopped.")
        terminal.type("stats", "leaves 3")


def test_long_output_is_paged_and_a_long_menu_is_cut():
    write(as_csv([["code", "fix"], *([f"E{n}", f"fix {n}"] for n in range(500))]))
    with Terminal("table.csv", rows=30, PAGER="cat > paged.txt") as terminal:
        terminal.sees("and 476 more")
        terminal.type("E499", "Conclusion: fix 499")
        terminal.type("rules", "you rules")
        terminal.prompts()
    assert len(Path("paged.txt").read_text().splitlines()) == 500


def test_a_pager_that_is_not_there_loses_nothing():
    with Terminal("lenses", rows=8, PAGER="no-such-pager") as terminal:
        terminal.type("tree", "presbyopic: no lenses")


def test_ctrl_c_closes_the_menu_and_keeps_the_answers():
    with Terminal("lenses") as terminal:
        terminal.type("normal", "astigmatism")
        terminal.prompts()
        terminal.child.send(TAB)
        terminal.sees("you no yes")
        terminal.child.send(CTRL_C)
        terminal.type("yes", "short-sighted or long-sighted")


def test_typed_json_can_go_to_a_file():
    with Terminal("consult", "lenses", "--json", redirect="out.json") as terminal:
        terminal.type("reduced", "Conclusion")
        terminal.type("quit", "you quit")
        assert terminal.exit_status() == 0
    assert json.loads(Path("out.json").read_text())["conclusion"] == "no lenses"


def test_a_pager_that_fails_loses_nothing():
    with Terminal("lenses", rows=8, PAGER="false") as terminal:
        terminal.type("tree", "presbyopic: no lenses")


def test_a_dumb_terminal_gets_no_escape_codes():
    with Terminal("lenses", TERM="dumb") as terminal:
        terminal.prompts()
        terminal.child.send("reduced" + ENTER)
        terminal.sees("Conclusion: no lenses")
        terminal.prompts()
        assert "\x1b" not in terminal.raw


def test_ctrl_z_suspends_and_the_consultation_survives():
    with Terminal("lenses", under_shell=True) as terminal:
        terminal.prompts()
        terminal.child.send(CTRL_Z)
        terminal.sees("Stopped")
        terminal.child.sendline("fg")
        terminal.type("reduced", "Conclusion: no lenses")
