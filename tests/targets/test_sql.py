"""The query and the function on PostgreSQL, as a user's own SQL reaches them."""

import json
import re
import sqlite3
from contextlib import closing
from datetime import date

import pytest

from rulec.core.types import day_number
from rulec.lower import lower
from rulec.run import ROUTES
from rulec.targets.sql.target import SqlTarget
from tests.targets.harness import assert_agrees, case_text, checked, generate, prepared_case
from tests.targets.large_rules import bands
from tests.targets.test_routes import prepared_codes, prepared_large_rule

pytestmark = pytest.mark.toolchain


def sql_of(text, ending=".sql"):
    result = checked(text)
    return generate(result.rule, result.verdicts, "sql")[result.rule.origin.alias + ending].decode()


def as_column(port, value):
    return day_number(date.fromisoformat(value)) if port.kind == "date" and value else value


@pytest.mark.parametrize(
    "case", ["roundings", "wide_integers", "optionals", "hostile_text", "keywords", "japanese"]
)
def test_the_plain_query_runs_on_postgres(psql, case):
    assert_query_agrees(psql, prepared_case(case))


def assert_query_agrees(psql, prepared):
    program = lower(prepared.rule, prepared.verdicts)
    names = SqlTarget(program).inventory()
    expected = prepared.vectors[f"{program.alias}.expected.jsonl"]
    records = list(map(json.loads, expected.splitlines()))

    def columns(ports, described, values):
        pairs = zip(ports, described, strict=True)
        return {entry["alias"]: as_column(port, values[port.name]) for port, entry in pairs}

    given = [
        {"_id": n, **columns(program.inputs, names["params"], record["in"])}
        for n, record in enumerate(records)
    ]
    types = "".join(f', "{entry["alias"]}" {entry["type"]}' for entry in names["params"])
    query = (
        generate(prepared.rule, prepared.verdicts, "sql")[names["module"]]
        .decode()
        .rstrip()
        .removesuffix(";")
    )
    done = psql(
        f'CREATE TEMPORARY TABLE "{names["relation"]}" AS SELECT * FROM '
        f'json_to_recordset($calls${json.dumps(given)}$calls$) AS calls ("_id" INT{types});\n'
        f"SELECT to_json(answers) FROM (\n{query}\n) AS answers;"
    )
    assert done.stderr == b""
    for record, line in zip(records, done.stdout.splitlines(), strict=True):
        row = json.loads(line)
        assert row.items() >= columns(program.outputs, names["outputs"], record["observed"]).items()
        rows = ((it["table"], str(row[it["column"]] or "")) for it in names["rows"])
        won = [(table, int(it)) for table, numbers in rows for it in re.findall(r"\d+", numbers)]
        assert won == [(fired["table"], fired["row"]) for fired in record["trace"]]


def test_the_query_refuses_what_a_cast_would_change_and_widens_small_columns(psql):
    done = psql(
        "CREATE TEMPORARY TABLE wide_integers_input (_id INT, n NUMERIC, m SMALLINT, k INTEGER);\n"
        "INSERT INTO wide_integers_input VALUES (1, 1.5, 0, 0), (2, 9e34, 0, 0), (3, 'NaN', 0, 0),"
        " (4, NULL, 0, 0), (5, 1, 32767, 2147483647);\n"
        "SELECT tens, squared, _input_error IS NULL FROM (\n"
        f"{sql_of(case_text('wide_integers')).rstrip().removesuffix(';')}\n) AS answers;"
    )
    assert done.stdout.decode().split() == ["||f"] * 4 + [f"32770|{(2**31 - 1) ** 2}|t"]


def test_the_function_takes_named_arguments_and_raises_22023(psql):
    function = sql_of(case_text("precedence"), "_function.sql")
    done = psql(
        f"{function}{function}"
        "SELECT fine, discs_row, charge_row FROM "
        "precedence(late => 31, item => 'disc', spare => true, unused => 0);\n"
        "SELECT provolatile, proparallel FROM pg_proc WHERE proname = 'precedence';\n"
        "SELECT * FROM precedence('disc', 41, 0, true);"
    )
    assert done.stdout.split() == [b"973|1|", b"i|s"]
    assert b"22023: late must be an integer from 0 to 40" in done.stderr


def test_users_text_cannot_end_the_functions_body(psql):
    text = 'rule fence\noutputs\n  s : string\ndefine s : string = "$rule$ $rule1$ $$ :x \\q"\n'
    done = psql(f"{sql_of(text, '_function.sql')}SELECT * FROM fence();")
    assert (done.stdout, done.stderr) == (b"$rule$ $rule1$ $$ :x \\q\n", b"")


DATED = """rule dated v3
inputs
  day  : date range >=2020-01-01 <=2030-12-31
  hour : time? range >=00:00 <=23:59
outputs
  same_day : date
  closes   : time?
define same_day : date = day
table closing
| hour    | -> closes |
| none    | none      |
| <12:00  | hour      |
| >=12:00 | 24:00     |
"""


def test_the_named_function_has_native_dates_and_times(psql):
    calls = ["'09:30'", "'12:00'", "NULL", "'09:30:01'"]
    done = psql(
        f"{sql_of(DATED, '_function.sql')}SET search_path = '';"
        + "".join(
            f"SELECT * FROM public.dated_named(hour => {it}, day => '2024-02-29');" for it in calls
        )
        + "SELECT * FROM public.dated_named('infinity', NULL);"
        + "SELECT * FROM public.dated_named(TIMESTAMP '2024-02-29 23:00', NULL);"
    )
    answers = ["2024-02-29|09:30:00|2", "2024-02-29|24:00:00|3", "2024-02-29||1"]
    assert done.stdout.decode().split() == answers
    errors = re.findall(r"ERROR:  (\w+): (\w+)", done.stderr.decode())
    assert errors == [("22023", "hour"), ("22023", "day"), ("42883", "function")]


def test_a_function_says_which_rule_answers(psql):
    result = checked(DATED)
    done = psql(f"{sql_of(DATED, '_function.sql')}SELECT name, version, digest FROM dated_rule();")
    assert done.stdout.decode() == f"dated|3|{lower(result.rule, result.verdicts).digest}\n"


def test_an_object_of_inputs_must_have_each_and_no_other(psql):
    inputs = "".join(f"  n{n} : bool? contract_only\n" for n in range(101))
    text = f'rule wide\ninputs\n{inputs}outputs\n  s : string\ndefine s : string = "ok"\n'
    good = {f"n{n}": None for n in range(101)}
    calls = [good, good | {"m": 1}, good | {"n7": "true"}, dict(list(good.items())[1:])]
    selects = (f"SELECT * FROM wide('{json.dumps(it)}');" for it in calls)
    done = psql(sql_of(text, "_function.sql") + "".join(selects))
    assert done.stdout == b"ok\n"
    assert re.findall(r"22023: (\w+)", done.stderr.decode()) == ["m", "n7", "n0"]


@pytest.mark.parametrize(
    "name", ["addresses", "prefixes", "4000_rows", "price_grid", "bands", "nested_roundings"]
)
def test_the_query_of_a_large_rule_runs_on_postgres(psql, name):
    assert_query_agrees(psql, prepared_large_rule(name))


@pytest.mark.parametrize("cell", ['"{}"', 'starts_with "{}"'])
def test_the_join_that_finds_a_text_gives_its_answer_too(session, psql, cell):
    prepared = prepared_codes(cell, lengths=(5,))
    query = generate(prepared.rule, prepared.verdicts, "sql")["codes.sql"].decode()
    assert '"field 2"' in query
    assert_agrees(session, ROUTES["sql"], prepared)
    assert_query_agrees(psql, prepared)


def test_sqlite_lists_the_bands_that_fired_only_if_they_are_selected():
    query = sql_of(bands(10)[0]).rstrip().removesuffix(";")
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE bands_input (_id, plan, income)")
        for column, is_listed in (("scale_rows", True), ("tax", False)):
            program = database.execute(f"EXPLAIN SELECT {column} FROM ({query})")
            assert any(",2" in step for step in program) == is_listed
