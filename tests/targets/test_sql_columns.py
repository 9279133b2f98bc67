"""The SQL against the evaluator, for each input type in columns of every type and collation.

The evaluator is given the value that the column holds, which may not be the one that was inserted.
"""

import json
import re
import sqlite3
from contextlib import closing
from decimal import Decimal
from functools import cache

import pytest

from rulec.core.types import day_text
from rulec.evaluate import Evaluator, Refusal
from rulec.evaluate.wire import read_call, record_line
from tests.targets.harness import checked, generate

pytestmark = pytest.mark.toolchain

TOP = 2**63 - 1
INPUTS = {
    "number": ("number{} range >=-5 <=3000000", "<0", "900", ">=1000"),
    "odd_ends": (f"number{{}} range >=-{2**53 + 3} <={2**53 + 3}", "<0", f"{2**53}", f">{2**53}"),
    "widest": (f"number{{}} range >=0 <={TOP}", "900", f"{TOP}"),
    "date": ("date{} range >=1970-01-01 <=2030-12-31", "<1972-06-19", "1972-06-19"),
    "bool": ("bool{}", "true"),
    "enum": ("zone{}", "near"),
    "string": ("string{}", 'starts_with "BT", "09"', 'starts_with "é", "a "'),
}
TYPES = [*INPUTS, *(f"{name}?" for name in INPUTS)]
NUMBERS = [0, 1, 2, -5, -6, 900, 1000, 100000, 1500000, 3000001, 2**53 + 3, 2**53 + 4, TOP]
FLOATS = [1.0, 900.0, 900.5, 900.0000000000001, 1.5e15, 2.0**53 + 4, -(2.0**53) - 4, 2.0**63, 1e300]
TEXTS = [
    *("", " ", "9e2", " 900", "900 ", "+900", "0900", "900.00", "900.0000000000000000001", "12abc"),
    *("0x384", "1,000", "1e-400", "NaN", "Infinity", "-Infinity", f"{TOP}.5", "1972-06-19", "true"),
    *("false", "near", "Near", "near ", "néar", "far", "BT1", "bt1", "ＢＴ1", "a", "a b", "É", "é"),
]  # fmt: skip
VALUES = [None, *NUMBERS, *FLOATS, *map(str, NUMBERS), *TEXTS]


@cache
def rule_for(type_, name="x"):
    declared, *cells = INPUTS[type_.rstrip("?")]
    cells = ["none"] * type_.endswith("?") + cells + ["-"]
    rows = "".join(f"| {cell} | {n} |\n" for n, cell in enumerate(cells))
    body = f"y : number round down(1)\ntable t\npolicy first\n| {name} | -> y |\n{rows}"
    if type_ == "string?":  # no table can test one
        body = f"y : string?\ntable t\n| -> y |\n| {name} |\n"
    result = checked(
        "rule r\nenum zone = near | far default\n"
        f"inputs\n  {name} : {declared.format('?' * type_.endswith('?'))}\noutputs\n  {body}"
    )
    files = generate(result.rule, result.verdicts, "sql")
    query = files["r.sql"].decode().rstrip().removesuffix(";")
    return result, query, files["r_function.sql"].decode()


def evaluated(type_, stored):
    """The answer, or None for a refusal. A numeral means its number, exactly."""
    kind, value = type_.rstrip("?"), stored
    if kind not in ("enum", "string") and stored is not None and not isinstance(stored, bool):
        if not re.fullmatch(r" *[-+]?[0-9.]+(e[-+]?[0-9]+)? *", str(stored), re.IGNORECASE):
            return None
        if (value := int(Decimal(stored))) != Decimal(stored):
            return None
        if kind == "date":
            value = day_text(value) if 0 <= value < 100_000 else None
        elif kind == "bool":
            value = {0: False, 1: True}.get(value)
        if value is None:
            return None
    result = rule_for(type_)[0]
    try:
        call = read_call(result.rule, {"x": value})
        outcome = Evaluator(result.rule, result.verdicts).run(call)
    except Refusal:
        return None
    return json.loads(record_line(result.rule, call, outcome))["observed"]["y"]


@pytest.mark.parametrize("type_", TYPES)
@pytest.mark.parametrize("collation", ["BINARY", "NOCASE", "RTRIM"])
def test_sqlite(type_, collation):
    for affinity in ("", "TEXT", "INTEGER", "REAL", "NUMERIC", "BLOB"):
        for relation in ("*", f"_id, COALESCE(x, NULL) COLLATE {collation} AS x"):
            with closing(sqlite3.connect(":memory:")) as database:
                database.execute(f'CREATE TABLE t (_id, x {affinity} COLLATE {collation}, "true")')
                database.execute(f"CREATE VIEW r_input AS SELECT {relation} FROM t")
                values = enumerate([*VALUES, b"900", b"1", b"BT1", b""])
                database.executemany("INSERT INTO t VALUES (?, ?, 2)", values)
                stored = [x for (x,) in database.execute("SELECT x FROM t ORDER BY _id")]
                rows = database.execute(rule_for(type_)[1]).fetchall()
            for value, (_, _, answer, _, error) in zip(stored, rows, strict=True):
                assert (answer is None) == (error is not None) or value is None
                may_refuse = isinstance(value, str) and (type_.startswith("bool") or "e" in value)
                if type_.startswith(("enum", "string")) or not (may_refuse and error):
                    assert answer == evaluated(type_, value), (affinity, relation, value)


SETUP = """
SET client_min_messages = warning;
CREATE EXTENSION citext;
CREATE COLLATION loose
  (provider = icu, locale = 'und-u-ks-level1-ka-shifted', deterministic = false);
CREATE COLLATION german (provider = icu, locale = 'de');
CREATE TYPE label AS ENUM ('Near', 'near', 'near ', 'BT1', '900');
CREATE DOMAIN small AS SMALLINT;
CREATE DOMAIN loose_text AS TEXT COLLATE loose;
CREATE DOMAIN flag AS BOOLEAN;
CREATE FUNCTION fill(relation TEXT, type TEXT, given JSON) RETURNS VOID LANGUAGE plpgsql AS $$
DECLARE item RECORD;
BEGIN
  EXECUTE format('CREATE TABLE %I (_id INT, x %s)', relation, type);
  FOR item IN SELECT * FROM json_array_elements_text(given) WITH ORDINALITY LOOP
    BEGIN
      EXECUTE format('INSERT INTO %I VALUES (%s, %L)', relation, item.ordinality, item.value);
    EXCEPTION WHEN data_exception THEN
    END;
  END LOOP;
END $$;
CREATE FUNCTION tried(statement TEXT, OUT result JSON) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE statement INTO result;
EXCEPTION WHEN OTHERS THEN result := to_json(SQLSTATE);
END $$;
"""
NUMERIC = ["smallint", "integer", "bigint", "numeric", "numeric(12, 2)", "real", "float8", "small"]
TEXTUAL = [
    *("text", "varchar(30)", "char(30)", "citext", "loose_text"),
    *("text COLLATE loose", "char(30) COLLATE loose", "text COLLATE german", 'text COLLATE "C"'),
]
COLUMNS = [*NUMERIC, *TEXTUAL, "boolean", "flag", "label", "date", "money", "bytea", "jsonb"]
ANSWERED = {"bool": ["boolean", "flag"], "enum": COLUMNS, "string": TEXTUAL}
WRONG_TYPE = ("42883", "42846")  # no such operator or function; no such cast


@pytest.fixture(scope="module")
def filled(psql):
    """One table for each of COLUMNS, with those of VALUES that it can hold."""
    fills = (f"SELECT fill('t{n}', '{c}', '{json.dumps(VALUES)}');" for n, c in enumerate(COLUMNS))
    assert psql(SETUP + "".join(fills)).stderr == b""
    return psql


@pytest.mark.parametrize("type_", TYPES)
def test_postgres(filled, type_):
    _, query, function = rule_for(type_)
    script = f"DROP FUNCTION IF EXISTS r;\n{function}"
    for n, column in enumerate(COLUMNS):
        exact = "x::float8" if column == "real" else "x"
        call = f"format('SELECT to_json(y) FROM t{n}, r(x) WHERE _id = %s', _id)"
        script += f"""
            DROP VIEW IF EXISTS r_input; CREATE VIEW r_input AS TABLE t{n};
            SELECT jsonb_build_array(
              json_agg({exact}::text ORDER BY _id),
              tried($query$SELECT json_agg(y) FROM (\n{query}\n) AS answers$query$),
              json_agg(tried({call}) ORDER BY _id)
            ) FROM t{n};"""
    done = filled(f"SET client_min_messages = warning;\n{script}")
    assert done.stderr == b""
    for column, line in zip(COLUMNS, done.stdout.splitlines(), strict=True):
        stored, answers, calls = json.loads(line)
        if column not in ANSWERED.get(type_.rstrip("?"), NUMERIC):
            assert answers in WRONG_TYPE, column
            assert set(calls) <= set(WRONG_TYPE), column
            continue
        read = {"real": float, "float8": float}.get(column, str)
        read = json.loads if column in ANSWERED["bool"] else read
        expected = [evaluated(type_, None if value is None else read(value)) for value in stored]
        assert answers == expected, column
        if calls[0] not in WRONG_TYPE:
            assert [None if each == "22023" else each for each in calls] == expected, column
        else:
            assert column not in (TEXTUAL if "enum" in type_ else [*TEXTUAL, *NUMERIC[:3]])


@pytest.mark.parametrize("type_", ["number?", "bool", "enum?", "string"])
@pytest.mark.parametrize(("name", "columns"), [("x", "_id"), ("x", "x"), ("oid", "_id")])
def test_a_missing_column_is_an_error(psql, type_, name, columns):
    query = rule_for(type_, name)[1]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE r_input ({columns})")
        with pytest.raises(sqlite3.OperationalError, match=r"no such column|not present"):
            database.execute(query)
    done = psql(f"CREATE TEMPORARY TABLE r_input ({columns} TEXT);\n{query};")
    assert b"42703" in done.stderr


def test_a_column_named_like_the_rowid_is_read(psql):
    script = (
        "CREATE TEMPORARY TABLE r_input (_id INT, oid INT); INSERT INTO r_input VALUES (1, 900);"
    )
    query = rule_for("number", "oid")[1]
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(script)
        assert database.execute(query).fetchall() == [(1, 900, 1, 2, None)]
    assert psql(f"{script}\n{query};").stdout == b"1|900|1|2|\n"


def test_a_constraint_compares_numbers_that_are_stored_as_text():
    result = checked(
        "rule r\ninputs\n  a : number range >=0 <=100\n  b : number range >=0 <=100\n"
        "constraint a <= b\noutputs\n  y : number round down(1)\nresult y = b - a\n"
    )
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE r_input (_id TEXT, a TEXT, b TEXT)")
        database.execute("INSERT INTO r_input VALUES ('p', 9, 10), ('p', 10, 9), (NULL, 1, 1)")
        rows = database.execute(generate(result.rule, result.verdicts, "sql")["r.sql"].decode())
        assert [(row[0], row[3]) for row in rows] == [(None, 0), ("p", 1), ("p", None)]
