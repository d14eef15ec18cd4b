"""Runs the examples in the README and the manual, each page in an empty folder.

A block under a line such as "`cases.csv`:" is written to that file. In a console block, the lines
after "you" are piped in, and "..." stands for any output.
"""

import doctest
import re
import shlex
from pathlib import Path

import openpyxl
import pytest

from expert_shell.lines.registry import COMMANDS, TRAINING

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCK = re.compile(r"(?:^`([\w.]+)`:\n\n)?^```(\w+)\n(.*?)^```", re.M | re.S)
SHEET = re.compile(r"^The sheet `(\w+)` of `([\w.]+)`:\n\n((?:\|.*\n)+)", re.M)


def text_of(page):
    return PAGES[page].read_text("utf-8")


def write_workbooks(page):
    for name, file, table in SHEET.findall(text_of(page)):
        is_new = not Path(file).exists()
        book = openpyxl.Workbook(write_only=True) if is_new else openpyxl.load_workbook(file)
        sheet = book.create_sheet(name)
        header, _, *rows = table.splitlines()
        for row in [header, *rows]:
            sheet.append([cell.strip() for cell in row.split("|")[1:-1]])
        book.save(file)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if re.search("```(console|pycon)", text_of(page))]
)
def test_examples(page, shell):
    names = {}
    write_workbooks(page)
    for file, language, body in BLOCK.findall(text_of(page)):
        if file:
            Path(file).write_text(body, "utf-8")
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(body, names, page, page, 0)
            assert doctest.DocTestRunner().run(example, clear_globs=False).failed == 0
            names = example.globs
        elif language == "console":
            for command, shown in re.findall(
                r"^\$ expert-shell (.*)\n((?:[^$].*\n|\n)*)", body, re.M
            ):
                typed = re.findall(r"^   you  (.*)", shown, re.M)
                done = shell(*shlex.split(command), typed="\n".join(typed))
                assert done.status == (1 if "A gap:" in shown or "In doubt:" in shown else 0), (
                    done.err
                )
                assert doctest.OutputChecker().check_output(shown, done.out, doctest.ELLIPSIS), (
                    done.out
                )


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_every_command_and_option_is_documented():
    for name, command in COMMANDS.items():
        [row] = re.findall(rf"^\| `{command.name}[ `].*", text_of("commands.md"), re.M)[:1]
        assert all(each.flags[0] in row for each in command.arguments if each.is_option), name
    assert all(f"`{each.flags[0]}" in text_of("tables.md") for each in TRAINING)
