"""Runs each exported program in its real consumer. Each returns a conclusion for each case."""

import os
import runpy
import sqlite3
from contextlib import closing
from datetime import timedelta
from itertools import chain
from pathlib import Path

import pytest

from knowledge import export

TYPES = {str: "TEXT", bool: "BOOLEAN", int: "INTEGER", timedelta: "INTERVAL", list: "TEXT[]"}


def by_python(tree, cases):
    export(tree, "tree.py")
    conclude = runpy.run_path("tree.py")["conclude"]
    return [conclude(case) for case in cases]


def by_sqlite(tree, cases, number_type=""):
    with closing(sqlite3.connect(":memory:")) as database:
        return selected(database.cursor(), tree, cases, {float: number_type})


def by_duckdb(tree, cases, number_type="DOUBLE"):
    import duckdb

    with duckdb.connect(config={"threads": 1}) as database:
        return selected(database, tree, cases, TYPES | {float: number_type})


def by_postgresql(tree, cases, number_type="DOUBLE PRECISION"):
    with postgresql() as database:
        return selected(database.cursor(), tree, cases, TYPES | {float: number_type}, "%s")


def by_mariadb(tree, cases, number_type="DOUBLE", dialect="mysql"):
    # Here a REAL is a double.
    types = TYPES | {float: number_type.replace("REAL", "FLOAT")}
    with mariadb() as database:
        return selected(database.cursor(), tree, cases, types, "%s", "`", dialect)


def postgresql():
    folder = server("EXPERT_SHELL_TEST_POSTGRESQL")
    import psycopg

    return psycopg.connect(host=folder, user="tester", dbname="postgres")


def mariadb():
    socket = server("EXPERT_SHELL_TEST_MARIADB")
    import pymysql

    return pymysql.connect(unix_socket=socket, user="root", database="test")


def server(variable):
    """Only a server that was started for the tests is used. One that is named must answer."""
    return os.environ.get(variable) or pytest.skip(f"{variable} names no server")


def selected(cursor, tree, cases, types, mark="?", quote='"', dialect=None):
    """A column has the type of its values or, if they are of several, is text."""
    export(tree, "tree.sql", dialect=dialect)
    columns, cells = ["place INTEGER"], [range(len(cases))]
    for name in dict.fromkeys(attribute.column for attribute in tree.attributes):
        values = [case.get(name) for case in cases]
        kinds = {type(value) for value in values if value is not None}
        if len(kinds) != 1 and str in types:
            kinds, values = {str}, [None if value is None else str(value) for value in values]
        kind = types.get(kinds.pop(), "") if len(kinds) == 1 else ""
        columns.append(f"{quote}{name.replace(quote, quote * 2)}{quote} {kind}")
        cells.append(values)
    cursor.execute(f"CREATE TEMPORARY TABLE cases ({', '.join(columns)})")
    rows = ", ".join([f"({', '.join([mark] * len(columns))})"] * len(cases))
    cursor.execute(f"INSERT INTO cases VALUES {rows}", [*chain(*zip(*cells, strict=True))])
    expression = Path("tree.sql").read_bytes().decode()
    cursor.execute(f"SELECT {expression} FROM cases ORDER BY place")
    return [row[0] for row in cursor.fetchall()]


def by_clips(tree, cases):
    clips = pytest.importorskip("clips")
    export(tree, "tree.clp")
    engine, results = clips.Environment(), []
    engine.load("tree.clp")
    engine.build("(deffunction give (?name ?value) (assert (answer ?name ?value)) TRUE)")
    engine.build(
        "(deffunction told () (bind ?all (create$))"
        " (do-for-all-facts ((?f conclusion)) TRUE (bind ?all (create$ ?all ?f:implied))) ?all)"
    )
    for case in cases:
        engine.reset()
        for name, value in case.items():
            engine.call("give", name, "" if value is None else value)
        engine.run()
        told = engine.call("told")
        assert len(told) <= 1
        results.append(told[0] if told else None)
    return results


PROGRAMS = [by_python, by_sqlite, by_clips]
DATABASES = [by_sqlite, by_duckdb, by_postgresql, by_mariadb]
EVERY_PROGRAM = [by_python, by_clips, *DATABASES]
