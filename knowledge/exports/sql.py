"""One SQL expression: a CASE with the steps, over subqueries that read each cell once.

The first subquery takes each cell as text, so that its column may have any type. The second finds
the numbers and lists in those texts. The third gives each input its clean value, or NULL.
"""

from functools import cache

from knowledge.exports.inputs import Input, lowered
from knowledge.exports.program import Program, Step, Test, header, program_for, within
from knowledge.model.tree import Tree
from knowledge.progress import Progress
from knowledge.values.conditions import NotKnown, OneOf
from knowledge.values.marks import ANYTHING_ELSE
from knowledge.values.numerals import read_number

_LONGEST_NAME = 60  # bytes; PostgreSQL and MySQL take little more


class Sql:
    """What SQLite, DuckDB and PostgreSQL share. MySQL refuses it, having no cast to TEXT."""

    engines, quote = "SQLite, DuckDB and PostgreSQL", '"'
    text = "TRIM(CAST({cell} AS TEXT))"
    truth = "CAST({word} AS TEXT)"  # In SQLite, this is 1 or 0.
    between_commas = "',' || {text} || ','"
    # SQLite lowers only A to Z, and cannot nest a REPLACE for each letter of an alphabet.
    lowering = """(WITH RECURSIVE lowering(n, word) AS (SELECT 1, {word} UNION ALL SELECT n + 1,
    REPLACE(word, SUBSTR('{capitals}', n, 1), SUBSTR('{small}', n, 1)) FROM lowering
    WHERE n <= {count}) SELECT word FROM lowering WHERE n > {count})"""
    # Whether a cell's type is text. SQLite sorts numbers before any text. The others give the
    # literal '00' the column's own type, so it stays '00' only in a column of text.
    is_text = """CASE CAST(TRUE AS TEXT) WHEN '1' THEN COALESCE({cell}, {cell}) > '\t0'
    ELSE CAST(COALESCE(NULLIF({cell}, {cell}), '00') AS TEXT) = '00' END"""
    # These engines have no regular expressions in common.
    is_numeral = """TRIM(LTRIM({w}, '-'), '.0123456789') IN ('', 'e+', 'e-')
    AND RTRIM({w}, '0123456789') <> {w} AND LTRIM({w}, '-.') NOT LIKE 'e%'
    AND NOT ({w} LIKE '--%' OR {w} LIKE '%.%.%' OR {w} LIKE '%e%.%' OR {w} LIKE '%e____%')"""

    def __init__(self, program: Program) -> None:
        self.program, self.test = program, cache(self._test)
        self.texts: dict[str, str] = {}  # the names of a subquery's columns, by their expressions
        self.parts: dict[str, str] = {}
        self.names: dict[str, str] = {}  # of the inputs
        for number, each in enumerate(program.inputs, 1):
            is_short = len(each.name.encode()) < _LONGEST_NAME
            self.names[each.name] = self.quoted(each.name if is_short else f"input #{number}")
        self.values = [(self._value(each), self.names[each.name]) for each in program.inputs]

    def expression(self, rank: dict[str, int]) -> str:
        lines = [*map(self._branch, self.program.ordered + self.program.leaves)]
        if key := self.program.key:
            # The rows are in order of outcome, so if the first and last that fit agree, all do.
            ranks = [self._branch(s._replace(outcome=str(rank[s.outcome or ""]))) for s in key]
            lines += ["  WHEN CASE  -- the first row that fits", *ranks]
            lines += ["  END = CASE  -- agrees with the last", *reversed(ranks)]
            lines += ["  END THEN CASE", *map(self._branch, key), "  END"]
        return "\n".join(["(SELECT CASE", *lines, f"END{self.source() if self.values else ''})"])

    def source(self) -> str:
        """An OFFSET keeps an engine from copying a subquery's expressions into each test."""
        values, parts, texts = (
            ",\n".join(f"  {expression} AS {name}" for expression, name in columns)
            for columns in (self.values, self.parts.items(), self.texts.items())
        )
        source = f"(SELECT  -- each cell as text\n{texts}\n) AS texts"
        if parts:
            source = f"(SELECT *,\n{parts}\nFROM {source} LIMIT 1 OFFSET 0) AS parts"
        opening = "\nFROM (SELECT  -- each clean value, or NULL"
        return f"{opening}\n{values}\nFROM {source} LIMIT 1 OFFSET 0) AS clean"

    def literal(self, text: str | None) -> str:
        return "NULL" if text is None else "'" + text.replace("'", "''") + "'"

    def quoted(self, name: str) -> str:
        return self.quote + name.replace(self.quote, self.quote * 2) + self.quote

    def cell(self, each: Input) -> str:
        """SQLite reads an absent column "red" as the text 'red', but refuses cases."red".

        So the table is named wherever the column's name would pass for a clean value.
        """
        words = [word for value, words in each.words.items() if value for word in words]
        is_clean = lowered(each.column) in (*words, *each.items) or each.column in each.exact
        is_numeral = read_number(each.column) is not None
        return ("cases." if is_clean or is_numeral else "") + self.quoted(each.column)

    def cast(self, cell: str, word: str) -> str:
        """SQLite's text has only 15 digits, so there the cell itself is cast to a number.

        PostgreSQL would refuse that cast for an interval, even in a branch that it never takes.
        So there are two columns: "cell #1" is the cell, and "CELL #1" is its text. Asked for
        "CELL #1", PostgreSQL takes the text. The others ignore letter case, and take the cell.
        """
        name = self._named(self.texts, cell, "cell").upper()
        self.texts[f"CAST({cell} AS TEXT)"] = name
        in_sqlite = f"WHEN '1' THEN CAST({name} AS REAL)"
        return f"CASE CAST(TRUE AS TEXT) {in_sqlite} ELSE CAST({word} AS DOUBLE PRECISION) END"

    def _named(self, subquery: dict[str, str], expression: str, kind: str) -> str:
        """Return the name of an expression in a subquery, where it is added if it is new."""
        return subquery.setdefault(expression, self.quoted(f"{kind} #{len(subquery) + 1}"))

    def _branch(self, step: Step) -> str:
        premise = " AND ".join(map(self.test, step.tests)) or "1 = 1"
        premise = f"({premise}) IS NOT FALSE" if step.passes_unknown else premise
        comment = f"  -- {step.support}" if step.support else ""
        return f"  WHEN {premise}\n    THEN {self.literal(step.outcome)}{comment}"

    def _test(self, test: Test) -> str:
        name, condition = self.names[test.name], test.condition
        if isinstance(condition, OneOf):
            return _among(name, [*map(self.literal, condition.values)])
        return f"{name} IS NULL" if isinstance(condition, NotKnown) else within(name, condition)

    def _value(self, each: Input) -> str:
        text, capitals = self.text.format(cell=self.cell(each)), each.capitals
        word = f"LOWER({text})"
        if capitals:
            letters = {"capitals": capitals, "small": lowered(capitals), "count": len(capitals)}
            word = self.lowering.format(word=word, **letters)
        word = self._named(self.texts, word, "word")
        if each.tick:
            is_listed = self._has(self._list(each, word), f",{each.tick},")
            return f"CASE {is_listed} WHEN TRUE THEN 'yes' WHEN FALSE THEN 'no' END"
        matches: list[tuple[str, str | None]] = [
            (f"{self._named(self.texts, text, 'text')} = {self.literal(v)}", v) for v in each.exact
        ]
        for value, words in each.words.items():
            spelled = [*map(self.literal, words)]
            if value and each.takes_1_and_0:
                spelled += [self.truth.format(word=w) for w in ("true", "false") if w in words]
            subject = f"COALESCE({word}, '')" if "" in words else word
            matches.append((_among(subject, spelled), value))
        number = self._number(each, word) if each.numbers or each.is_number else ""
        matches += [(within(number, interval), value) for interval, value in each.numbers]
        if each.barred:
            has_sign = " OR ".join(self._has(word, sign) for sign in each.barred)
            matches.append((f"NOT ({has_sign})", ANYTHING_ELSE))
        lines = [f"WHEN {match} THEN {self.literal(value)}" for match, value in matches]
        lines += [f"ELSE {number}"] if each.is_number else []
        return "CASE " + "\n    ".join(lines) + " END" if matches else number

    def _number(self, each: Input, word: str) -> str:
        is_plain, cell = self.is_numeral.format(w=word), self.cell(each)
        if self.program.has_decimal_commas:
            kind = f"CASE WHEN {self.is_text.format(cell=cell)} THEN 'text' ELSE 'number' END"
            kind = self._named(self.texts, kind, "type")
            is_plain += f" AND NOT ({kind} = 'text' AND {word} LIKE '%.%')"
        number = f"CASE WHEN {is_plain}\n    THEN {self.cast(cell, word)} END"
        return self._named(self.parts, number, "number")

    def _list(self, each: Input, word: str) -> str:
        """A list such as `,a,b,` is clean if it has a known item after each comma but the last."""
        text = f"REPLACE(REPLACE(REPLACE({word}, ';', ','), ', ', ','), ' ,', ',')"
        text = self.between_commas.format(text=text)
        known = (f"CASE WHEN {self._has(text, f',{i},')} THEN 1 ELSE 0 END" for i in each.items)
        commas = f"LENGTH({text}) - LENGTH(REPLACE({text}, ',', ''))"
        is_clean = "\n    + ".join([f"{commas} = 1", *known])
        return self._named(self.parts, f"CASE WHEN {is_clean} THEN {text} END", "list")

    def _has(self, text: str, part: str) -> str:
        return f"(REPLACE({text}, {self.literal(part)}, '') <> {text})"


class MySql(Sql):
    engines, quote = "MySQL and MariaDB", "`"
    text = "TRIM(CONVERT({cell} USING utf8mb4))"
    truth = "CAST({word} AS CHAR)"
    between_commas = "CONCAT(',', {text}, ',')"
    lowering = "{word}"
    is_text = "JSON_ARRAY({cell}) LIKE '[\"%'"
    is_numeral = "{w} REGEXP '^-?[0-9]*[.]?[0-9]+(e[-+]?[0-9][0-9]?)?$'"

    def source(self) -> str:
        """In MariaDB, only a JSON_TABLE can see the outer row.

        RAND() keeps it from reusing an earlier row's result, as it would for BB and bb.
        """
        numbers = {self.names[each.name] for each in self.program.inputs if each.is_number}
        numbers |= {name for name in self.parts.values() if name.startswith("`number")}
        text = "TEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin"  # The usual one takes é for e.
        tables: list[str] = []
        for columns in filter(None, (self.texts.items(), self.parts.items(), self.values)):
            array = ",\n  ".join(expression for expression, _ in columns)
            names = ",\n  ".join(
                f"{name} {'DOUBLE' if name in numbers else text} PATH '$[{place}]'"
                for place, (_, name) in enumerate(columns)
            )
            table = f"JSON_TABLE(JSON_ARRAY(\n  {array}\n), '$' COLUMNS (\n  {names}\n))"
            tables.append(f"{table} AS step_{len(tables) + 1}")
        return f"\nFROM {', '.join(tables)} WHERE RAND() < 2"

    def literal(self, text: str | None) -> str:
        """What a backslash means depends on the server's mode."""
        if text and "\\" in text:
            return f"_utf8mb4 X'{text.encode().hex()}'"
        return super().literal(text)

    def cell(self, each: Input) -> str:
        return self.quoted(each.column)

    def cast(self, cell: str, word: str) -> str:
        return f"CAST({word} AS DOUBLE)"


DIALECTS: dict[str, type[Sql]] = dict.fromkeys(["sqlite", "duckdb", "postgresql"], Sql)
DIALECTS |= dict.fromkeys(["mysql", "mariadb"], MySql)


def write(tree: Tree, progress: Progress, dialect: type[Sql] = Sql) -> str:
    usage = f"For {dialect.engines}. Use it as SELECT *, <this> FROM cases."
    expression = dialect(program_for(tree, progress)).expression(tree.rank)
    return "\n".join([*header(tree, usage, "--"), expression, ""])


def _among(name: str, texts: list[str]) -> str:
    return f"{name} = {texts[0]}" if len(texts) == 1 else f"{name} IN ({', '.join(texts)})"
