"""Rust and Wasm cannot be handed a malformed value, yet must refuse as the evaluator does."""

import itertools
import json

import pytest

from rulec.evaluate.runner import answer_lines
from rulec.run import ROUTES, running
from tests.targets.harness import assert_agrees, case_text, generate, toolchain_or_skip, write_files
from tests.targets.typed_rules import BASKET, TYPED_RULES, prepared_text

pytestmark = pytest.mark.toolchain

typed_routes = pytest.mark.parametrize("route", ["rust", "wasm"])

LINE = {"fragile": True, "code": "é", "note": "", "units": 1, "price": None, "grade": "gold"}
CALL = {"least": 1, "rush": True, "most": 2, "level": None, "day": "2024-02-29", "lines": [LINE]}
FAULTS = [
    *({"least": wrong} for wrong in (10, "1", 3, 2**64 + 1)),
    *({"most": wrong} for wrong in (-1, 2.0)),
    *({"day": wrong} for wrong in ("2023-12-31", "2024-02-30")),
    {"rush": 1},
    {"level": "Gold"},
]
LISTS = [
    *([LINE], {}, [LINE, 1], [LINE] * 6, [{}] * 6, [LINE | {"units": 5}] * 5),
    *(
        [LINE | first, LINE | second]
        for first, second in itertools.permutations([{"units": 0}, {"grade": 0}, {"price": 10}], 2)
    ),
    [LINE | {"fragile": None, "units": 0}],
    [LINE | {"units": 0, "grade": None}],
    [LINE | {"units": 5}] * 4 + [LINE | {"grade": None}],
]


def assert_answers_as_evaluator(session, route, text, lines):
    route, prepared = ROUTES[route], prepared_text(text)
    rule, verdicts = prepared.rule, prepared.verdicts
    with session.environment(toolchain_or_skip(route.toolchain)) as environment:
        write_files(environment.folder, generate(rule, verdicts, route.target))
        for built in running.build(route, rule.origin.alias, environment):
            assert built.ok, built.describe()
        done = running.answer(route, rule.origin.alias, environment, b"\n".join(lines))
    assert done.ok, done.describe()
    expected = list(answer_lines(rule, verdicts, lines))
    assert done.stdout.decode().split("\n") == [*expected, ""]


def calls_with_several_faults():
    for first, second in itertools.combinations([{}, {}, *FAULTS], 2):
        for lines in LISTS if not first else LISTS[:2]:
            yield json.dumps({"in": CALL | first | second | {"lines": lines}}).encode()


def odd_lines():
    good = json.dumps({"in": CALL}).encode()
    yield from (b"", b" \t\r", b"\x0b\x0c", b"null", b"[]", b"{}", b'{"in":[]}', b"\xff", b'"')
    yield from (b"\xef\xbb\xbf" + good, good + b"\r", good + b"x", good + good, b"[" * 100_000)
    yield from (good[:cut] for cut in range(len(good)))
    for least in ("-0", "01", "1.", "-", "+1", "1e", "1E+0", "1,", '1,"least":2', "truex", "[1,]"):
        yield good.replace(b'"least": 1', f'"least": {least}'.encode())
    for code in (r"\x", r"\u00", r"\u+0e9", r"\u0000\/", r"\udc00\ud800", r"\uD83D\uDE00", "\t"):
        yield good.replace(rb"\u00e9", code.encode())
    yield good.replace(b'"rush"', rb'"\ud800":{"a":[[]]},"r\u0075sh"')


@typed_routes
def test_first_of_several_faults_is_refused_and_odd_json_is_read_alike(session, route):
    lines = [*calls_with_several_faults(), *odd_lines()]
    assert_answers_as_evaluator(session, route, BASKET, lines)


@typed_routes
def test_machine_keeps_its_state_across_refusals(session, route):
    def call(happened, **more):
        return json.dumps({"in": {"happened": happened, "price": 5}, **more}).encode()

    lines = [
        call("pay", step="next"),
        call("pay", step="start"),
        call("pay", step="start", state="新規"),
        call("?", step="next"),
        call("pay", step="start", state="?"),
        call("cancel", step="next"),
        call("pay", step="other"),
        b'{"machine":null}',
    ]
    assert_answers_as_evaluator(session, route, case_text("machine"), lines)


@typed_routes
@pytest.mark.parametrize("name", TYPED_RULES)
def test_typed_rule(session, route, name):
    assert_agrees(session, ROUTES[route], prepared_text(TYPED_RULES[name]))
