"""A bare CASE expression.

Every column is read through its text, so that it may have any type. A REAL that was stored from
37.3 is a little under 37.3, but its text is not.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import chain

from knowledge.exports.flat import CURRENCIES, Cell, Slip, Step, Test, header, program
from knowledge.model.tree import Tree
from knowledge.progress import Progress
from knowledge.values.conditions import Condition, intervals_of
from knowledge.values.numerals import write_number

_DIGITS = "0123456789"
_SIGNS = ("%", *CURRENCIES)


class Sql:
    """What SQLite, DuckDB and PostgreSQL share. MySQL refuses it, having no cast to TEXT."""

    engines = "SQLite, DuckDB and PostgreSQL (for MySQL, export with --dialect mysql)"
    length = "LENGTH"

    def write(self, tree: Tree, progress: Progress) -> str:
        usage = f"For {self.engines}. Use it as SELECT <this> FROM <a table of cases>."
        cells, ordered, exclusive, key = program(tree, progress)
        branch = partial(self._branch, cache(self._test))
        lines = [*header(tree, usage, "the result is NULL", "--"), "CASE"]
        unchecked = {cell for cell in cells if cell.attribute.is_number}
        for step in chain(ordered, exclusive):
            for cell in (test.cell for test in step.tests if test.cell in unchecked):
                unchecked.remove(cell)
                lines.append(self._unless_numeral(cell))
                lines += [self._if_grouped(cell)] if cell.may_be_grouped else []
            lines.append(branch(step))
        if key:
            # The rows are in order of outcome, so if the first and last that fit agree, all do.
            # Their ranks are compared, since a collation may take two names for one.
            ranks = [step._replace(outcome=str(tree.rank[step.outcome or ""])) for step in key]
            first, last, outcome = (
                ["  CASE", *map(branch, steps), "  END"] for steps in (ranks, ranks[::-1], key)
            )
            lines += ["  WHEN", *first, "  =", *last, "  THEN", *outcome]
        return "\n".join([*lines, "END", ""])

    def literal(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def quoted(self, column: str) -> str:
        return '"' + column.replace('"', '""') + '"'

    def joined(self, *texts: str) -> str:
        return f"({' || '.join(texts)})"

    def cast(self, column: str) -> str:
        return f"CAST({self.quoted(column)} AS TEXT)"

    def text(self, column: str, inner_blanks: str = "") -> str:
        """Return a column's text, trimmed. A run of `inner_blanks` becomes one space."""
        text = self.cast(column)
        for blank in inner_blanks.replace(" ", ""):
            text = f"REPLACE({text}, '{blank}', ' ')"
        if inner_blanks:  # Of a run of these pairs, only the outer halves are left.
            text = f"REPLACE(REPLACE(REPLACE({text}, ' ', '⟨⟩'), '⟩⟨', ''), '⟨⟩', ' ')"
        return f"TRIM({text}, ' \t\xa0')"

    def truth(self, word: str) -> str:
        """SQLite holds true and false as 1 and 0."""
        return f"CAST({word.upper()} AS TEXT)"

    def has_digit(self, text: str) -> str:
        return " OR ".join(f"{text} LIKE '%{digit}%'" for digit in _DIGITS)

    def ends_in_digit(self, text: str) -> str:
        return f"RTRIM({text}, '{_DIGITS}') <> {text}"

    def is_numeral(self, text: str) -> str:
        """These engines have no regular expressions in common."""
        is_plain = f"TRIM(LTRIM({text}, '+-'), '{_DIGITS}') IN ('', '.')"
        has_exponent = f"LTRIM(RTRIM({text}, '{_DIGITS}'), '-.{_DIGITS}') IN ('e-', 'e+')"
        begins_well = f"TRIM(SUBSTR({text}, 1, 2), 'e+-') <> ''"
        return f"{self.ends_in_digit(text)} AND {begins_well} AND ({is_plain} OR {has_exponent})"

    def is_grouped(self, text: str) -> str:
        """Whether a numeral's point stands where a thousands mark could."""
        digits = f"LTRIM({text}, '+-') || 'e'"
        shapes = " OR ".join(f"{digits} LIKE '{'_' * whole}.___e%'" for whole in (1, 2, 3))
        return f"{self.ends_in_digit(text)} AND {digits} NOT LIKE '0%'\n   AND ({shapes})"

    def is_text(self, column: str) -> str:
        """These engines share no function that gives a type.

        SQLite sorts numbers before any text. The others give a literal the column's own type.
        """
        name = self.quoted(column)
        in_sqlite = f"WHEN '1' THEN COALESCE({name}, {name}) > '\t0'"
        in_others = f"CAST(COALESCE(NULLIF({name}, {name}), '00') AS TEXT) = '00'"
        return f"CASE {self.truth('true')} {in_sqlite} ELSE {in_others} END"

    def number(self, cell: Cell, text: str) -> str:
        number = f"CAST({text} AS DOUBLE PRECISION)"
        if not cell.attribute.is_number or cell.attribute.unit in CURRENCIES:
            return number
        # SQLite's text has only 15 digits. But its REAL is a double, and its cast skips a %.
        in_sqlite = f"WHEN '1' THEN CAST({self.quoted(cell.name)} AS REAL)"
        return f"CASE {self.truth('true')} {in_sqlite} ELSE {number} END"

    def _branch(self, written: Callable[[Test | Slip], str], step: Step) -> str:
        premise = "\n   AND ".join(map(written, step.tests)) or "1 = 1"
        result = "NULL" if step.outcome is None else self.literal(step.outcome)
        comment = f"  -- {step.remark}" if step.remark else ""
        return f"  WHEN {premise}\n  THEN {result}{comment}"

    def _unless_numeral(self, cell: Cell) -> str:
        """The whole check is long, so it is made once. After it, a last digit is proof enough."""
        text = self._numeral(cell, cell.attribute.unit)
        premise = f"{self.ends_in_digit(text)}\n   AND NOT ({self.is_numeral(text)})"
        return f"  WHEN {premise}\n  THEN NULL  -- this is not a plain number"

    def _if_grouped(self, cell: Cell) -> str:
        text = self._numeral(cell, cell.attribute.unit)
        premise = f"{self.is_text(cell.name)}\n   AND {self.is_grouped(text)}"
        return f"  WHEN {premise}\n  THEN NULL  -- beside decimal commas, 1.500 may be 1500"

    def _test(self, test: Test | Slip) -> str:
        if isinstance(test, Slip):
            return self._slip(test)
        parts = [self._among(test)] if test.words else []
        parts += [self._within(test.cell, unit, numbers) for unit, numbers in test.amounts]
        among = " OR ".join(parts) or "1 = 0"
        if test.is_excluding != test.is_negated:
            return f"({among}) IS NOT TRUE"
        return f"({among})" if len(parts) > 1 else among

    def _among(self, test: Test) -> str:
        cell, words = test.cell, [*map(self.literal, test.words)]
        if cell.attribute.ticked_in:
            return f"{self._tick(cell)} IN ({', '.join(words)})"
        truths = [self.truth(word) for word in ("true", "false") if word in test.words]
        if truths and not {"0", "1"} & {*cell.attribute.values, *cell.marks}:
            words += truths
        text = self.text(cell.name, " " if " " in "".join(test.words) else "")
        text = text if cell.keeps_case else f"LOWER({text})"
        text = f"COALESCE({text}, '')" if "" in test.words else text
        return f"{text} IN ({', '.join(words)})"

    def _within(self, cell: Cell, unit: str, numbers: Condition) -> str:
        text = self._numeral(cell, unit)
        number = self.number(cell, text)
        parts = (
            "\n          AND ".join(f"{number} {sign} {_constant(x)}" for sign, x in part.bounds())
            for part in intervals_of(numbers)
        )
        within = " OR ".join(parts) or "1 = 1"
        is_number = self.ends_in_digit(text) if cell.attribute.is_number else self.is_numeral(text)
        if unit != cell.attribute.unit:
            is_number += f" AND {text} = {self._numeral(cell, cell.attribute.unit)}"
        return f"CASE WHEN {is_number}\n         THEN {within} END"

    def _numeral(self, cell: Cell, unit: str) -> str:
        """A sign is dropped. Any other unit would make every test several lines long."""
        if not cell.attribute.is_number:
            return self.text(cell.name)
        text = self.cast(cell.name)
        return f"TRIM(REPLACE({text}, '{unit}', ''))" if unit in _SIGNS else f"TRIM({text})"

    def _tick(self, cell: Cell) -> str:
        missing, words = cell.as_listed()
        listed = text = self._phrase(cell.attribute.column)
        for separator in (";", ", ", " ,"):
            listed = f"REPLACE({listed}, '{separator}', ',')"
        listed = self.joined("','", listed, "','")
        escaped = (re.sub("[%_!]", r"!\g<0>", word) for word in words)
        patterns = (self.literal(f"%,{word},%") for word in escaped)
        is_listed = " OR ".join(f"{listed} LIKE {each} ESCAPE '!'" for each in patterns)
        is_missing = self._is_one_of(text, missing, cell.attribute.column)
        return f"CASE WHEN {is_missing} THEN '?' WHEN {is_listed} THEN 'yes' ELSE 'no' END"

    def _slip(self, slip: Slip) -> str:
        text = f"LOWER({self.text(slip.cell.name, ' ')})"
        is_alike = self._is_one_of(self._phrase(slip.cell.name), slip.lookalikes, slip.cell.name)
        is_near = "\n    OR ".join(self._is_near(text, name) for name in slip.names) or "1 = 0"
        return f"({is_alike}\n    OR NOT ({self.has_digit(text)}) AND ({is_near}))"

    def _is_near(self, text: str, name: str) -> str:
        letters = [*filter(str.isalnum, name[:100])]
        shared = [str(len(name) - len(letters))]  # What is not looked for counts as shared.
        for letter, times in Counter(letters).items():
            lowered = f"REPLACE({text}, '{letter.upper()}', '{letter}')"
            for count in range(1, times + 1):
                has = f"{text if letter.isascii() else lowered} LIKE '%{f'{letter}%' * count}'"
                shared.append(f"CASE WHEN {has} THEN 1 ELSE 0 END")
        return f"8 * ({' + '.join(shared)}) >= 3 * ({self.length}({text}) + {len(name)})"

    def _phrase(self, column: str) -> str:
        text = self.text(column, " \t\r\n\xa0\u3000")
        return f"LOWER(COALESCE({text}, ''))"

    def _is_one_of(self, text: str, words: Iterable[str], column: str) -> str:
        """Where a table lacks a column, SQLite takes its name for text. That is no answer."""
        own_name = f"LOWER({self.literal(column)})"
        return f"{text} IN ({', '.join([*map(self.literal, words), own_name])})"


class MySql(Sql):
    engines = "MySQL and MariaDB"
    length = "CHAR_LENGTH"

    def literal(self, text: str) -> str:
        """What a backslash means depends on the server's mode."""
        return f"_utf8mb4 X'{text.encode().hex()}'" if "\\" in text else super().literal(text)

    def quoted(self, column: str) -> str:
        return "`" + column.replace("`", "``") + "`"

    def joined(self, *texts: str) -> str:
        return f"CONCAT({', '.join(texts)})"

    def cast(self, column: str) -> str:
        """The usual collations take é for e."""
        return f"CONVERT({self.quoted(column)} USING utf8mb4) COLLATE utf8mb4_bin"

    def text(self, column: str, inner_blanks: str = "") -> str:
        return f"TRIM(REGEXP_REPLACE({self.cast(column)}, '[[:space:]]+', ' '))"

    def truth(self, word: str) -> str:
        return "'1'" if word == "true" else "'0'"

    def ends_in_digit(self, text: str) -> str:
        return f"{text} REGEXP '[0-9]$'"

    def is_numeral(self, text: str) -> str:
        return f"{text} REGEXP '^[-+]?[0-9]*[.]?[0-9]+(e[-+]?[0-9]+)?$'"

    def is_grouped(self, text: str) -> str:
        return f"{text} REGEXP '^[-+]?[1-9][0-9]?[0-9]?[.][0-9]{{3}}(e|$)'"

    def is_text(self, column: str) -> str:
        return f"JSON_ARRAY({self.quoted(column)}) LIKE '[\"%'"

    def number(self, cell: Cell, text: str) -> str:
        return f"CAST({text} AS DOUBLE)"


DIALECTS = dict.fromkeys(["sqlite", "duckdb", "postgresql"], Sql())
DIALECTS |= dict.fromkeys(["mysql", "mariadb"], MySql())


def write(tree: Tree, progress: Progress) -> str:
    return Sql().write(tree, progress)


def _constant(number: float) -> str:
    """Without an exponent DuckDB reads a DECIMAL, and a long one does not come back the same."""
    text = write_number(number)
    return f"{text}e0" if len(text) > 15 and "e" not in text else text
