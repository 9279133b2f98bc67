"""Runners that must read JSON as typed values before they call the rule, against `rulec eval`."""

import itertools
import json

import pytest

from rulec.evaluate.runner import answer_lines
from rulec.run import ROUTES, running
from tests.targets.harness import checked, generate, toolchain_or_skip, write_files

LIST_RULE = """rule basket
inputs
  low  : number range >=1 <=9
  gift : bool
  high : number range >=1 <=9
  note : string?
constraint low <= high
elements items
  amount : number range >=1 <=9
  due    : date range >=1900-01-01 <=2024-12-31
  large  : bool
outputs
  total : number round down(1)
count bulky over items where large range >=0 <=2
sum total over items of amount range >=0 <=15
"""

ITEM = {"amount": 8, "due": "1969-12-31", "large": True}
ITEMS = [ITEM, ITEM | {"amount": 0}, ITEM | {"large": 1}, ITEM | {"due": "1900-02-29"}, None]
CALL = b'{"in":{"items":[],"low":1,"gift":true,"high":2,"note":%s}%s}'
VALUES = [
    *(rb'"\/\b\u00E9\uD83D\ude00\u0000"', rb'"\ufffd\uFFFD\\ud800"', '"\ufffd"'.encode()),
    *(rb'"\udc00\ud800"', rb'"\ud800\u0041"', rb'"\u+041"', rb'"\u12"', rb'"\x"', b'"\t"', b'"'),
    *(b'"\xff"', b'"\xed\xa0\x80"', b'"\xc0\x80"', b" null\t", b"nul", b"nulll", b"'a'"),
    *(b"-0", b"01", b"+1", b"1.", b".5", b"1e", b"1E+5", b"-", b"[1,]", b"[,1]", b"[ ]", b"{ }"),
    *(b'{"a"}', b'{"a":1,}', b"{1:1}", b'{"a":1 "b":2}', b"NaN", b"[" * 100_000),
]
ODD_LINES = [
    *(CALL % (value, b"") for value in VALUES),
    *(CALL % (b"null", more) for more in (b',"in":1', rb',"\ud800":"\ud800"', b"} {", b',"IN":1')),
    *(b"\xef\xbb\xbf" + CALL % (b"null", b""), CALL % (b"null", b"") + b"\r", b" \t\r", b""),
    *(CALL % (b'null,"low":2', b""), CALL % (rb'null,"l\u006fw":-0', b"")),
    *(b"[]", b"null", b"{}", b'{"in":null}', b'{"in":[]}', b'{"machine":"meta"}', b"\xef\xbb\xbf"),
]


def calls_with_many_faults():
    lists = [None, *(list(each) for n in range(4) for each in itertools.product(ITEMS, repeat=n))]
    for low, gift, high in itertools.product([1, 5, 0, "1"], [True, 1], [2, 10, None]):
        for items in lists if (low, gift, high) == (1, True, 2) else lists[:8]:
            call = {"low": low, "gift": gift, "high": high, "note": None, "items": items}
            yield json.dumps({"in": call}).encode()


MACHINE_RULE = """rule gate
enum position = shut | open | gone
inputs
  push : bool
  now  : position
outputs
  then_ : position
table step
policy first
| now  | push | -> then_ |
| shut | true | open     |
| open | true | gone     |
| -    | -    | now      |
machine life over step
  carry now -> then_
  initial shut
  final gone
"""

NEXT = b'{"in":{"push":true,"now":"shut"},"step":"next"}'
STEPS = [
    *(NEXT, b'{"machine":null}', b'{"in":{"push":true,"now":"shut"},"step":"start"}'),
    *(b'{"in":{"push":false},"step":"start","state":"shut"}', NEXT),
    *(b'{"in":{"push":1},"step":"start","state":"shut"}', NEXT),
    *(b'{"in":{"push":false},"step":"start","state":"ajar"}', NEXT),
    *(b'{"in":{"push":false,"now":"shut"},"step":7}', NEXT),
]


@pytest.mark.toolchain
@pytest.mark.parametrize("route", ["go", "java", "swift"])
@pytest.mark.parametrize(
    ("text", "lines"),
    [(LIST_RULE, [*ODD_LINES, *calls_with_many_faults()]), (MACHINE_RULE, STEPS)],
    ids=["odd_lines_and_many_faults", "broken_traces"],
)
def test_runner_answers_as_the_evaluator_does(session, route, text, lines):
    route, result = ROUTES[route], checked(text)
    with session.environment(toolchain_or_skip(route.toolchain)) as environment:
        write_files(environment.folder, generate(result.rule, result.verdicts, route.target))
        for command in running.build(route, result.rule.origin.alias, environment):
            assert command.ok, command.describe()
        done = running.answer(
            route, result.rule.origin.alias, environment, b"\n".join(lines)
        )  # the last has no line end
    assert done.ok, done.describe()
    expected = answer_lines(result.rule, result.verdicts, lines)
    assert done.stdout.decode().split("\n") == [*expected, ""]
