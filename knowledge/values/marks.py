"""The words and signs that mean the same in every table. All are in small letters."""

YES = ("yes", "y", "true", "t")
NO = ("no", "n", "false", "f")
