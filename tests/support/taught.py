"""What the tests of teaching share."""

import csv

from knowledge import consult, read_table, train

BEGUN = "animal / cat / no / fish / Does it swim? / yes / no"
PETS = "legs,fur,animal\n4,yes,cat\n2,no,hen\n0,no,snake\n"


def rows_of(name, encoding="utf-8-sig", separator=","):
    with open(name, encoding=encoding, newline="") as file:
        return list(csv.reader(file, delimiter=separator))


def found(table, **answers):
    result = consult(train(read_table(table)), answers)
    return result.conclusion if result.decided and not result.question else None


def turn(terminal, line):
    """Type a line, and return what the expert then says."""
    terminal.prompts()
    start = terminal.screen.cursor.y
    terminal.type(line, "")
    terminal.wait(lambda: terminal.screen.cursor.y > start + 1, "reply")
    terminal.prompts()
    return [each[8:] for each in terminal.lines[start:] if each.startswith("expert")]
