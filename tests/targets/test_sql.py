"""The query and the function on PostgreSQL, as a user's own SQL reaches them."""

import json
from datetime import date

import pytest

from rulec.core.types import day_number
from rulec.lower import lower
from rulec.targets import Declined
from rulec.targets.sql.target import SqlTarget
from tests.targets.harness import case_text, checked, generate, prepared_case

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
    prepared = prepared_case(case)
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
    query = sql_of(case_text(case)).rstrip().removesuffix(";")
    done = psql(
        f'CREATE TEMPORARY TABLE "{names["relation"]}" AS SELECT * FROM '
        f'json_to_recordset($calls${json.dumps(given)}$calls$) AS calls ("_id" INT{types});\n'
        f"SELECT to_json(answers) FROM (\n{query}\n) AS answers;"
    )
    assert done.stderr == b""
    for record, line in zip(records, done.stdout.splitlines(), strict=True):
        row = json.loads(line)
        assert row.items() >= columns(program.outputs, names["outputs"], record["observed"]).items()
        won = {each["table"]: row[each["column"]] for each in names["rows"] if row[each["column"]]}
        assert won == {fired["table"]: fired["row"] for fired in record["trace"]}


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


def test_more_inputs_than_a_function_can_take_are_declined():
    inputs = "".join(f"  n{n} : bool contract_only\n" for n in range(101))
    result = checked(f'rule wide\ninputs\n{inputs}outputs\n  s : string\ndefine s : string = ""\n')
    assert generate(result.rule, result.verdicts, "sql") == Declined(
        "a PostgreSQL function takes at most 100 inputs"
    )
