"""The Swift target as its callers meet it. test_routes.py compares its answers."""

from datetime import date, timedelta

import pytest

from rulec.run import ROUTES
from tests.targets.callers import BOX_FEE, BOX_FEE_RECORD, generated, printed, renamed
from tests.targets.harness import (
    assert_agrees,
    case_text,
    checked,
    generate,
    prepare,
    prepared_case,
    run_files,
)

pytestmark = pytest.mark.toolchain

AWKWARD = ["main", "string", "print", "min", "fired", "box_size", "self", "result"]

CALLER = """
let (fee, trace) = try boxFeeTraced(size: .big, weight: BoxFee.Gram(900))
print(boxFeeRecord(size: .big, weight: .init(900), out: fee, trace: trace, tag: "order:7"))
print(try boxFee(size: BoxFee.BoxSize(rawValue: "big")!, weight: .init(900)).value)
do {
    _ = try boxFee(size: .big, weight: .init(30_001))
} catch let error as BoxFee.RuleError {
    print(error)
}
print(Order.initialState, Order.finalStates == [.done, .cancelled], Order.isFinal(.done))
print(try string(size: .small, weight: String_.Gram(1)).value)
print(try min_(size: .big, weight: Min.Gram(1)).value)
"""


def test_many_rules_in_one_program(session):
    files = generated("swift", BOX_FEE, case_text("machine"), *map(renamed, AWKWARD))
    files["main.swift"] = CALLER.encode()
    swiftc = ["swiftc", "-warnings-as-errors", "-wmo", *files, "-o", "caller"]
    record, *others = printed(session, "swift", files, swiftc, ["./caller"])
    assert record.startswith(BOX_FEE_RECORD[:-1])
    assert others == [
        "500",
        "weight must be an integer from 1 to 30000: 30001",
        "new true true",
        "300",
        "400",
    ]


PITFALLS = """rule pitfalls
enum drink = café | some | none_(none)
inputs
  word  : string
  order : drink?
  day   : date range >=0001-01-01 <=9999-12-31
  n     : number range >=0 <=9
outputs
  kind : number round down(1)
  same : date
define surely : bool = n >= 0
define same : date = day
table words
policy first
| surely | word                    | order | -> kind |
| true   | starts_with "e", "x", "y", "z" | -     | 1       |
| true   | starts_with "\u00e9"    | none_ | 2       |
| true   | starts_with "\u212b"    | none  | 3       |
| true   | -                       | -     | 4       |
"""


def test_strings_dates_and_constants_are_as_the_rule_means_them(session):
    """Swift equates strings that look alike, has no calendar, and warns of a constant test."""
    words = ["e\u0301", "\u00e9", "\u00e9\u0301", "\u212b", "\u00c5", "A\u030a"]
    orders = [None, "none_", "caf\u00e9", "cafe\u0301"]
    years = (1, 4, 100, 400, 1900, 1969, 2000, 2024, 9999)
    days = [str(date(year, 1, 1) + timedelta(n)) for year in years for n in (0, 58, 59, 60, 364)]
    days += [f"2023-{month:02}-{day}" for month in range(14) for day in ("00", "30", "31", "32")]
    days += ["1900-02-29", "2000-02-29", "+024-01-01", "2024-+1-01", "2024-01-01-"]
    call = {"word": "", "order": None, "day": "2024-01-01", "n": 0}
    calls = [call | {"word": word, "order": order} for word in words for order in orders]
    calls += [call | {"day": day} for day in days]
    result = checked(PITFALLS)
    prepared = prepare(result.rule, result.verdicts, {}, calls)
    assert_agrees(session, ROUTES["swift"], prepared)


def test_a_warning_fails_the_route(session):
    prepared = prepared_case("no_inputs")
    files = generate(prepared.rule, prepared.verdicts, "swift")
    files["no_inputs.swift"] += b"func careless() -> Int { var fixed = 1; return fixed }\n"
    result = run_files(session, ROUTES["swift"], prepared, files)
    assert not result.ok
    assert "never mutated" in result.error
