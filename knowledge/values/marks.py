"""The words and signs that mean the same in every table. All are in small letters."""

ANYTHING_ELSE = "anything else"  # stands for every value that a column does not name
BLANK = "(blank)"  # the other value of a column of ticks

YES = ("yes", "y", "true", "t")
NO = ("no", "n", "false", "f")
TICKS = ("x", "×", "✓", "✔", "√")
CROSSES = ("✗", "✘")
OTHER = (ANYTHING_ELSE, "other", "others", "any other", "something else")
NONE_OF_THESE = frozenset({*OTHER, "none", "neither", "none of these", "no", "normal"})

# These always mean that a value is missing.
FORMULA_ERRORS = frozenset({"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"})
FORMULA_ERRORS |= {"#spill!", "#calc!", "#error!", "#nv", "#wert!"}
MISSING_MARKS = FORMULA_ERRORS | {"", "?"}

# Among numbers these mean it too. Among words they may be values.
DASHES = frozenset({"-", "–", "—"})
NOT_APPLICABLE = DASHES | {"--", "n/a", "n.a."}  # as people write it
NO_DATA = frozenset({"na", "nan", "null", "<na>", "\\n", "."})  # as programs write it
NOT_A_NUMBER = NOT_APPLICABLE | NO_DATA
LISTED_LAST = frozenset({ANYTHING_ELSE, BLANK, "other", "unknown", "n/a", "na", "-"})  # in a menu

# What the author of a rule or a key writes in place of a condition.
STARS = frozenset({"*", "＊"})
ANY = frozenset({"any", "either", "anything", "any value", "don't care", "doesn't matter"})
ANY |= {"egal", "beliebig", "peu importe"}
OTHERWISE = frozenset({"otherwise", "else", "otherwise:", "else:", "sonst", "sinon"})
NO_CONDITION = STARS | ANY | OTHERWISE | NOT_APPLICABLE
UNKNOWN = frozenset({"?", "unknown"})
NO_VALUE = MISSING_MARKS | NOT_A_NUMBER | NO_CONDITION | UNKNOWN
DITTO = frozenset({'"', "〃", "”", "''", "ditto", "as above", "same as above"})
