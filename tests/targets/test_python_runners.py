"""The runners that are written in Python, against `rulec eval` on odd lines and random rules."""

import codecs

import pytest

from rulec.evaluate.runner import answer_lines
from rulec.run import ROUTES, running
from tests.brute_force.agreement import checked_by_rulec, reported, samples
from tests.brute_force.random_rules import random_rule
from tests.targets.harness import (
    assert_agrees,
    case_text,
    checked,
    generate,
    prepare,
    toolchain_or_skip,
    write_files,
)

pytestmark = pytest.mark.process

PAY = '{"in":{"happened":"pay","price":5'
ODD_LINES = [
    codecs.BOM_UTF8 + f'{PAY}}},"step":"next"}}\r'.encode(),
    *(b"", b" \t\r", b"not json", b"[]", b"{}", b'{"in":[]}', b"\xff\xfe", b"[" * 5000),
    f'{PAY},"現在":"新規","more":1}}}}'.encode(),
    f'{PAY}}},"step":"start","state":"nowhere"}}'.encode(),
    b'{"in":{"happened":"cancel","price":5},"step":"next"}',
    b'{"in":{"happened":"pay\\u0000","price":5},"step":"next"}',
    b'{"machine":"meta"}',
    f'{PAY}}},"step":"start","state":"新規"}}'.encode(),  # and no line end
]


@pytest.mark.toolchain
@pytest.mark.parametrize("name", ["python", "numpy", "sql", "sql-function"])
def test_odd_lines_get_the_evaluators_answers(session, name, tmp_path):
    route, result = ROUTES[name], checked(case_text("machine"))
    expected = list(answer_lines(result.rule, result.verdicts, ODD_LINES))
    with session.environment(toolchain_or_skip(route.toolchain)) as environment:
        write_files(environment.folder, generate(result.rule, result.verdicts, route.target))
        done = running.answer(route, "order", environment, b"\n".join(ODD_LINES))
    assert done.ok, done.describe()
    assert done.stdout.decode().splitlines() == expected


@pytest.mark.parametrize("name", ["python", "numpy", "sql"])
def test_random_rules(session, name):
    compared = 0
    for seed, rule in samples(random_rule, 20):
        if (result := checked_by_rulec(rule)).ok:
            with reported(seed, rule):
                prepared = prepare(result.rule, result.verdicts, {})
                assert_agrees(session, ROUTES[name], prepared)
                compared += 1
    assert compared >= 5
