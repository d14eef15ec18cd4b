"""One SQL expression: a CASE with the steps, over subqueries that read each cell once.

The first subquery takes each cell as text, so that its column may have any type. The second finds
the numbers and lists in those texts. The third gives each input its clean value, or NULL.
Where tables are linked, layers follow. Each adds columns, for results that later layers need.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from knowledge.errors import InputError
from knowledge.exports.inputs import Input, lowered
from knowledge.exports.program import (
    Derived,
    Part,
    Program,
    Step,
    Test,
    comment,
    header,
    numeral,
    program_for,
    within,
)
from knowledge.model.tree import JOINT, Tree
from knowledge.progress import Progress
from knowledge.values.conditions import NotKnown, OneOf
from knowledge.values.marks import ANYTHING_ELSE
from knowledge.values.numerals import read_number

_LONGEST_NAME = 60  # bytes; PostgreSQL and MySQL take little more
_LONGEST_CHAIN = 30  # terms in one pair of brackets; each makes an expression a level deeper
_MOST_JOINED = 61  # tables, in MySQL
_REPEATS, _RESULTS, _DERIVED = range(3)  # the layers of the tables at one depth, in order

Columns = list[tuple[str, str]]  # expressions, and their names


class Sql:
    """What SQLite, DuckDB and PostgreSQL share. MySQL refuses it, having no cast to TEXT."""

    engines, quote = "SQLite, DuckDB and PostgreSQL", '"'
    text = "TRIM(CAST({cell} AS TEXT))"
    truth = "CAST({word} AS TEXT)"  # In SQLite, this is 1 or 0.
    between_commas = "',' || {text} || ','"
    number = "CAST({text} AS DOUBLE PRECISION)"
    total = "TRIM(REPLACE(CAST({number} AS TEXT) || ' ', '.0 ', ''))"  # 3.0 is written 3.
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
        derived = [each for some in program.derived.values() for each in some]
        tested: list[Input | Derived] = [*program.inputs, *derived]
        for number, each in enumerate(tested, 1):
            is_short = len(each.name.encode()) < _LONGEST_NAME
            self.names[each.name] = self.quoted(each.name if is_short else f"input #{number}")
        self.numbers = {self.names[each.name] for each in tested if each.is_number}
        self.values = [(self._value(each), self.names[each.name]) for each in program.inputs]
        self.layers = defaultdict[tuple[int, int], Columns](list)

    def expression(self) -> str:
        """Each table is worked out once, in an earlier layer than any table that needs it."""
        depths, results = defaultdict[int, int](int), []
        for index, part in enumerate(self.program.parts):
            depth = depths[index]
            for later in (*part.links.uses.values(), *part.links.goes.values()):
                depths[later] = min(depths[later], depth - 1)
            title = f"  {comment(f'table #{index + 1}: {part.title}', '--')}" * (len(depths) > 1)
            lines = self._part(part, self.layers[depth, _REPEATS], index)
            results.append("\n".join([f"CASE{title}", *lines, "END"]))
            self.layers[depth, _RESULTS] += [(results[-1], self._result(index))] if index else []
            for each in self.program.derived.get(index, ()):
                value = self._derived(each, self._result(index))
                self.layers[depth, _DERIVED].append((value, self.names[each.name]))
        layers = [columns for _, columns in sorted(self.layers.items()) if columns]
        return f"(SELECT {results[0]}{self.source(layers) if self.values or layers else ''})"

    def source(self, layers: list[Columns]) -> str:
        """An OFFSET keeps an engine from copying a subquery's expressions into each test."""
        values, parts, texts = map(_listed, (self.values, self.parts.items(), self.texts.items()))
        source = f"(SELECT  -- each cell as text\n{texts or 1}\n) AS texts"
        if parts:
            source = f"(SELECT *,\n{parts}\nFROM {source} LIMIT 1 OFFSET 0) AS parts"
        opening = "(SELECT  -- each clean value, or NULL"
        source = f"{opening}\n{values or 1}\nFROM {source} LIMIT 1 OFFSET 0)"
        if layers:  # SQLite cannot nest many subqueries, so they are named.
            named = "".join(
                f",\nlayer_{n + 1} AS (SELECT *,\n{_listed(each)}\nFROM layer_{n} LIMIT 1 OFFSET 0)"
                for n, each in enumerate(layers)
            )
            source = f"(WITH layer_0 AS {source}{named}\nSELECT * FROM layer_{len(layers)})"
        return f"\nFROM {source} AS clean"

    def concatenated(self, texts: list[str]) -> str:
        return _chained(texts, "||")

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

    def _part(self, part: Part, repeats: Columns, index: int) -> list[str]:
        def ending(step: Step) -> str:
            later = part.links.goes.get(step.outcome or "")
            return self._branch(step, self._result(later) if later else self.literal(step.outcome))

        lines = [*map(ending, part.taught)]
        if part.rivals:
            lines.append(f"  WHEN {self._compared(part.rivals, '<>')} THEN NULL  -- they disagree")
        lines += map(ending, part.ordered + part.leaves)
        if part.key:
            lines += [f"  WHEN {self._compared(part.key, '=')} THEN CASE"]
            lines += [*map(ending, part.key), "  END"]
        if steps := part.collected:
            result = (
                self._total(steps, part.decimals)
                if part.is_sum
                else self._all(steps, repeats, index)
            )
            if part.otherwise != ("0" if part.is_sum else None):
                none_fits = f"{self._first((step, 0) for step in steps)} IS NULL"
                lines.append(
                    f"  WHEN {none_fits} THEN {self.literal(part.otherwise)}  -- otherwise"
                )
            lines.append(f"  WHEN 1 = 1 THEN {result}")
        return lines

    def _result(self, index: int) -> str:
        return self.quoted(f"table #{index + 1}")

    def _first(self, steps: Iterable[tuple[Step, int]]) -> str:
        """Write the number of the first step that may pass."""
        lines = [self._branch(step._replace(passes_unknown=True), f"'{n}'") for step, n in steps]
        return "\n".join(["CASE  -- the first of these rows that may fit", *lines, "  END"])

    def _compared(self, steps: list[Step], sign: str) -> str:
        """The steps are in order of outcome, so if the first and last that pass agree, all do."""
        ranks: dict[str | None, int] = {}
        ranked = [(step, ranks.setdefault(step.outcome, len(ranks))) for step in steps]
        return f"{self._first(ranked)} {sign} {self._first(reversed(ranked))}"

    def _total(self, steps: list[Step], decimals: int) -> str:
        terms = [self._term(step, numeral(float(step.outcome or 0)), "0.0") for step in steps]
        rounded = f"ROUND({_chained(terms, '+')}, {decimals}) + 0"  # -0.0 becomes 0.
        return self.total.format(number=self.number.format(text=rounded))

    def _all(self, steps: list[Step], repeats: Columns, index: int) -> str:
        """An outcome that several rows have is listed by the first of them that fits."""
        alike = defaultdict[str | None, list[tuple[Step, int]]](list)
        only_if: dict[int, str] = {}
        for place, step in enumerate(steps):
            alike[step.outcome].append((step, place))
        for rows in (rows for rows in alike.values() if len(rows) > 1):
            name = self.quoted(f"first #{index + 1}.{len(repeats) + 1}")
            repeats.append((self._first(rows), name))
            only_if |= {place: f" AND {name} = '{place}'" for _, place in rows}
        terms = [
            self._term(step, self.literal(f"{JOINT}{step.outcome}"), "''", only_if.get(place, ""))
            for place, step in enumerate(steps)
        ]
        return f"NULLIF(SUBSTR({self.concatenated(terms)}, {len(JOINT) + 1}), '')"

    def _term(self, step: Step, hit: str, miss: str, only_if: str = "") -> str:
        """It is NULL where the row may or may not fit, and so is all that it is added to."""
        cases = f"WHEN TRUE THEN {hit} WHEN FALSE THEN {miss} END"
        return f"CASE ({self._premise(step)}{only_if}) {cases}  -- {step.support}\n  "

    def _derived(self, each: Derived, result: str) -> str:
        lines = []
        for outcome, value in each.values.items():
            written = numeral(value) if isinstance(value, float) else self.literal(value)
            lines.append(f"WHEN {result} = {self.literal(outcome)} THEN {written}")
        if each.takes_totals:
            total = self.number.format(text=result)
            lines += [f"WHEN {within(total, seam)} THEN NULL" for seam in each.seams]
            lines.append(f"WHEN 1 = 1 THEN {total}")
        return "CASE " + "\n    ".join(lines) + " END"

    def _premise(self, step: Step) -> str:
        premise = " AND ".join(map(self.test, step.tests)) or "1 = 1"
        return f"({premise}) IS NOT FALSE" if step.passes_unknown else premise

    def _branch(self, step: Step, result: str) -> str:
        support = f"  -- {step.support}" if step.support else ""
        return f"  WHEN {self._premise(step)}\n    THEN {result}{support}"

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
    number = "CAST({text} AS DOUBLE)"
    total = "CONVERT({number} USING utf8mb4)"
    lowering = "{word}"
    is_text = "JSON_ARRAY({cell}) LIKE '[\"%'"
    is_numeral = "{w} REGEXP '^-?[0-9]*[.]?[0-9]+(e[-+]?[0-9][0-9]?)?$'"

    def source(self, layers: list[Columns]) -> str:
        """In MariaDB, only a JSON_TABLE can see the outer row.

        RAND() keeps it from reusing an earlier row's result, as it would for BB and bb.
        """
        numbers = self.numbers | {
            name for name in self.parts.values() if name.startswith("`number")
        }
        text = "TEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin"  # The usual one takes é for e.
        tables: list[str] = []
        for columns in filter(None, (self.texts.items(), self.parts.items(), self.values, *layers)):
            array = ",\n  ".join(expression for expression, _ in columns)
            names = ",\n  ".join(
                f"{name} {'DOUBLE' if name in numbers else text} PATH '$[{place}]'"
                for place, (_, name) in enumerate(columns)
            )
            table = f"JSON_TABLE(JSON_ARRAY(\n  {array}\n), '$' COLUMNS (\n  {names}\n))"
            tables.append(f"{table} AS step_{len(tables) + 1}")
        if len(tables) > _MOST_JOINED:
            raise InputError("MySQL cannot take so long a chain of tables. Export .py.")
        return f"\nFROM {', '.join(tables)} WHERE RAND() < 2"

    def concatenated(self, texts: list[str]) -> str:
        return f"CONCAT({', '.join(texts)})"

    def literal(self, text: str | None) -> str:
        """What a backslash means depends on the server's mode."""
        if text and "\\" in text:
            return f"_utf8mb4 X'{text.encode().hex()}'"
        return super().literal(text)

    def cell(self, each: Input) -> str:
        return self.quoted(each.column)

    def cast(self, cell: str, word: str) -> str:
        return self.number.format(text=word)


DIALECTS: dict[str, type[Sql]] = dict.fromkeys(["sqlite", "duckdb", "postgresql"], Sql)
DIALECTS |= dict.fromkeys(["mysql", "mariadb"], MySql)


def write(tree: Tree, progress: Progress, dialect: type[Sql] = Sql) -> str:
    usage = f"For {dialect.engines}. Use it as SELECT *, <this> FROM cases."
    program = program_for(tree, progress, takes_derived=False)
    if program.derived:
        usage += " A value that a table works out is never read from a column of that name."
    return "\n".join([*header(tree, usage, "--"), dialect(program).expression(), ""])


def _listed(columns: Iterable[tuple[str, str]]) -> str:
    return ",\n".join(f"  {expression} AS {name}" for expression, name in columns)


def _chained(terms: list[str], operator: str) -> str:
    if len(terms) > _LONGEST_CHAIN:
        starts = range(0, len(terms), _LONGEST_CHAIN)
        groups = [_chained(terms[start : start + _LONGEST_CHAIN], operator) for start in starts]
        return _chained(groups, operator)
    return "(\n    " + f"{operator} ".join(terms) + ")"


def _among(name: str, texts: list[str]) -> str:
    return f"{name} = {texts[0]}" if len(texts) == 1 else f"{name} IN ({', '.join(texts)})"
