"""Columns that would give firm wrong conclusions if they were asked."""

from samples import write

from knowledge import consult, read_table, train


def test_a_column_that_labels_the_otherwise_row_holds_labels():
    rules = "situation,temp,rash,advice\nfever,>=38,*,doctor\nspots,*,yes,nurse\n"
    rules += "chill,<35,no,blanket\nfallback,otherwise,,rest\n"
    tree = train(read_table(write(rules, "rules.csv")))
    assert [each.name for each in tree.asked] == ["temp", "rash"]
    assert consult(tree, {"temp": 37, "rash": "no"}).conclusion == "rest"


def test_a_spreadsheets_day_numbers_are_dates():
    rows = [f"{45000 + n // 2},{n % 3},{'flu' if n > 40 else 'cold'}" for n in range(80)]
    table = read_table(write("\n".join(["visit date,cough,illness", *rows]), "visits.csv"))
    assert [*table.left_out] == ["visit date"]


def test_a_short_keys_names_are_offered_though_one_has_two_rows(shell):
    birds = "Bird,Colour,Size,Habitat\nRobin,red,small,wood\nWren,brown,small,wood\n"
    birds += "Blackbird,black,medium,garden\nBlackbird,brown,medium,garden\n"
    birds += "Crow,black,large,town\nSparrow,brown,small,town\n"
    assert "--target Bird" in shell("rules", write(birds, "birds.csv")).err
