"""Rules past the limits of a database or of a component, by the routes that have those."""

import json
import random
import sqlite3
from contextlib import closing
from functools import cache

import pytest

from rulec.check import read_rule
from rulec.core.refusals import bad_input
from rulec.core.tables import Verdicts
from rulec.evaluate import Evaluator
from rulec.evaluate.wire import dump, read_call, record_line
from rulec.run import ROUTES
from tests.targets.harness import Prepared, assert_agrees, generate

pytestmark = pytest.mark.toolchain

_FEE = "outputs\n  fee : number round down(1)\n"


def long_enum(count, rng):
    """One table has a row for each value, and gives another value."""
    rows = "".join(f"| v{n} | {n % 97} | v{n * 7 % count} |\n" for n in range(count))
    text = f"enum place = {' | '.join(f'v{n}' for n in range(count))}\ninputs\n  start : place\n"
    text += f"{_FEE}  goal : place\ntable fees\n| start | -> fee | goal |\n{rows}"
    return text, [{"start": f"v{n}"} for n in (0, count - 1, *rng.sample(range(count), 5))]


def wide_row(inputs, outputs, rng):
    text = "inputs\n" + "".join(f"  n{n} : number range >=0 <=9\n" for n in range(inputs))
    text += "outputs\n" + "".join(f"  m{n} : number round down(1)\n" for n in range(outputs))
    text += "".join(
        f"define m{n} : number = n{n} * 10 + n{inputs - 1 - n}\n" for n in range(outputs)
    )
    return text, [{f"n{n}": rng.randrange(10) for n in range(inputs)} for _ in range(3)]


def many_guards(count, rng):
    text = "inputs\n" + "".join(f"  {it} : number range >=0 <={count}\n" for it in "ab")
    text += "".join(
        f"define m{n} : number = a + b + {n} range <={2 * count - 1}\n" for n in range(count)
    )
    return f"{text}{_FEE}result fee = m0\n", [{it: rng.randrange(count // 2) for it in "ab"}]


def long_sum(count, rng):
    rows = "".join(f"| >={n} | <={n * 7 % count} | {n + 1} |\n" for n in range(count))
    text = "inputs\n" + "".join(f"  {it} : number range >=0 <={count}\n" for it in "ab")
    text += f"{_FEE}table points\npolicy sum\n| a | b | -> fee |\n{rows}"
    calls = [{it: rng.randrange(count) for it in "ab"} for _ in range(3)]
    return text, [*calls, {"a": count, "b": 0}, {"a": 0, "b": count}]


RULES = {
    "enum_of_10001": lambda rng: long_enum(10_001, rng),
    "1001_inputs_300_outputs": lambda rng: wide_row(1001, 300, rng),
    "120_guards": lambda rng: many_guards(120, rng),
    "sum_of_1000_rows": lambda rng: long_sum(1000, rng),
}


@cache
def prepared(name):
    """The prover has no bearing on these, and would take longer than all the routes."""
    text, calls = RULES[name](random.Random(1))
    read = read_rule(f"rule large\n{text}".encode(), None)
    assert read.rule, read.findings
    evaluator, admitted = (
        Evaluator(read.rule, Verdicts()),
        [read_call(read.rule, it) for it in calls],
    )
    what = bad_input(read.rule, read.rule.inputs[0])
    lines = {
        "large.refused.jsonl": [dump({"in": {}, "refused": "input", "error": what})],
        "large.jsonl": [json.dumps({"in": call}) for call in calls],
        "large.expected.jsonl": [record_line(read.rule, it, evaluator.run(it)) for it in admitted],
    }
    vectors = {path: "\n".join([*each, ""]).encode() for path, each in lines.items()}
    return Prepared(read.rule, Verdicts(), vectors)


@pytest.mark.parametrize("route", ["sql", "sql-function", "numpy", "wasm"])
@pytest.mark.parametrize("name", RULES)
def test_size_is_no_reason_to_decline(session, name, route):
    assert_agrees(session, ROUTES[route], prepared(name))


def test_sqlite_searches_a_long_enum_by_an_index():
    rule, verdicts, _ = prepared("enum_of_10001")
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE large_input (_id, start TEXT)")
        query = generate(rule, verdicts, "sql")["large.sql"].decode()
        steps = [step for *_, step in database.execute(f"EXPLAIN QUERY PLAN {query}")]
    assert any("AUTOMATIC" in step for step in steps), steps
