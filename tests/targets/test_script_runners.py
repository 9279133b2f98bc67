"""JavaScript, Ruby and PHP against `rulec eval`, on JSON, dates and names of every kind."""

import json
import re
from datetime import date, timedelta

import pytest

from rulec.check import read_rule
from rulec.evaluate.runner import answer_lines
from rulec.run import ROUTES
from tests.targets.harness import Prepared, assert_agrees, case_text, checked
from tests.targets.scripts import files_of
from tests.targets.test_python_runners import ODD_LINES
from tests.targets.test_typed_routes import (
    assert_answers_as_evaluator,
    calls_with_several_faults,
    odd_lines,
)
from tests.targets.typed_rules import BASKET

pytestmark = pytest.mark.toolchain

each_route = pytest.mark.parametrize("route", ["javascript", "ruby", "php"])


@each_route
def test_first_of_several_faults_is_refused_and_odd_json_is_read_alike(session, route):
    good = next(calls_with_several_faults())
    extras = (b'"__proto__":1', b'"":{"0":-0.0}', b'"a":TRUE', b'"a":1/**/', b'"a":"\xed\xa0\x80"')
    long_text = good.replace(rb"\u00e9", rb"a\n\ud83d\ude00" * 30_000)
    lines = [*calls_with_several_faults(), *odd_lines(), long_text]
    lines += [b"{" + extra + b"," + good[1:] for extra in extras]
    assert_answers_as_evaluator(session, route, BASKET, lines)


@each_route
def test_machine_keeps_its_state_across_odd_lines(session, route):
    assert_answers_as_evaluator(session, route, case_text("machine"), ODD_LINES)


ANY_DAY = """rule any_day
inputs
  day : date range >=0001-01-01 <=9999-12-31
outputs
  same : date
  old  : bool
define same : date = day
define old : bool = day < 1582-10-15
"""


@each_route
def test_dates_of_every_age(session, route):
    years = (0, 1, 4, 99, 100, 400, 1582, 1900, 1969, 1970, 2000, 2023, 2024, 2100, 9999)
    days = [f"{y:04}-{m:02}-{d:02}" for y in years for m in range(14) for d in (0, 1, 29, 30, 31)]
    days += [str(date(1582, 10, 1) + timedelta(n)) for n in range(20)]
    days += ["2024-01-32", "2024-01-01\n", "２０２４-01-01", "+2024-01-01", "\ud800"]
    lines = [json.dumps({"in": {"day": day}}).encode() for day in days]
    assert_answers_as_evaluator(session, route, ANY_DAY, lines)


def words_of_code(target):
    """Every word of the generated code that the rule language allows as an alias."""
    words = set()
    for case in ("optionals", "tallies", "machine", "hostile_text"):
        code = next(iter(files_of(case, target).values())).decode()
        code = re.sub(r'(?m)^\s*(//|#|/?\*).*|"(\\.|[^"\\\n])*"', "", code)
        words.update(re.findall(r"\b[A-Za-z_]\w*", code, re.ASCII))
    probe = "rule probe\ninputs\n  入({}) : bool\noutputs\n  q0 : bool\nresult q0 = 入\n"
    return [word for word in sorted(words) if read_rule(probe.format(word).encode(), None).rule]


@pytest.mark.parametrize("target", ["typescript", "ruby", "php"])
def test_any_word_of_the_generated_code_can_be_an_alias(session, target):
    words = list(enumerate(words_of_code(target)))
    assert len(words) > 100
    lines = [
        "rule wordy",
        *(f"enum 型{n}({word}) = 値{n}({word}) | other{n}" for n, word in words),
        "inputs",
        *(f"  入{n}({word}) : bool" for n, word in words),
        "  day0 : date range >=2024-01-01 <=2024-01-02\n  text0 : string\n  kind0 : 型0",
        "elements list0\n  n0 : number range >=0 <=1",
        "sum sum0 over list0 of n0 range >=0 <=9",
        "outputs\n  least0 : number round down(1)",
        "result least0 = min(sum0, max(sum0 - 1, 2))",
    ]
    call = {f"入{n}": True for n, _ in words}
    call |= {"day0": "2024-01-01", "text0": "", "kind0": "値0", "list0": [{"n0": 1}]}
    result = checked("\n".join(lines))
    sent = json.dumps({"in": call}).encode()
    (record,) = answer_lines(result.rule, result.verdicts, [sent])
    vectors = {
        "wordy.jsonl": sent,
        "wordy.expected.jsonl": record.encode(),
        "wordy.refused.jsonl": b'{"in":{}}',
    }
    prepared = Prepared(result.rule, result.verdicts, vectors)
    assert_agrees(session, ROUTES[target], prepared)
