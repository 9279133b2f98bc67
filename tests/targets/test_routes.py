"""Every route, against the reference evaluator. A new target or case is picked up by itself."""

import os
from dataclasses import replace
from functools import cache
from itertools import cycle

import pytest

from rulec.check import read_rule
from rulec.core.codec import meaning_digest
from rulec.core.tables import RowId, Verdicts
from rulec.lower import lower
from rulec.run import ROUTES
from rulec.targets import TARGETS, target_files
from tests.targets.harness import (
    CASE_NAMES,
    COMPOSED,
    assert_agrees,
    case_text,
    checked,
    generate,
    prepare,
    prepared_case,
    prepared_composed,
    run_files,
)
from tests.targets.large_rules import LARGE_RULES, codes

pytestmark = pytest.mark.toolchain

every_route = pytest.mark.parametrize("route", ROUTES.values(), ids=ROUTES)


def test_every_target_has_a_route():
    assert {route.target for route in ROUTES.values()} == set(TARGETS)


@every_route
@pytest.mark.parametrize("case", CASE_NAMES)
def test_hard_case(session, route, case):
    assert_agrees(session, route, prepared_case(case))


def composed_pairs():
    """All pairs take minutes. Each route gets `passes`, and one other rule in turn."""
    others = cycle(name for name in COMPOSED if name != "passes")
    for route in ROUTES.values():
        # A column cannot hold a list, so these get rules that have none.
        own = (
            ("guarded", "nested") if route.target in ("sql", "numpy") else ("passes", next(others))
        )
        for case in COMPOSED if os.environ.get("RULEC_EVERY_PAIR") else own:
            yield pytest.param(route, case, id=f"{case}-{route.id}")


@pytest.mark.parametrize(("route", "case"), list(composed_pairs()))
def test_composed_rule(session, route, case):
    assert_agrees(session, route, prepared_composed(case))


@cache
def prepared_large_rule(name):
    text, calls = LARGE_RULES[name]()
    result = checked(text)
    return prepare(result.rule, result.verdicts, {}, calls)


def prepared_codes(cell, lengths):
    text, calls = codes(cell, lengths)
    result = checked(text)
    return prepare(result.rule, result.verdicts, {}, calls)


@every_route
@pytest.mark.parametrize("name", LARGE_RULES)
def test_large_rule(session, route, name):
    assert_agrees(session, route, prepared_large_rule(name))


OVERLAPPING = """rule overlapping
inputs
  n : number range >=0 <=9
  m : number? range >=4 <=6
outputs
  fee : number? round down(1)
table look
| n   | -> fee |
| <=6 | n      |
| >=4 | m      |
"""


@every_route
def test_guard_fires_only_where_an_undecided_pair_disagrees(session, route):
    # The checker would find this overlap, so it is handed over as one that it could not decide.
    rule = read_rule(OVERLAPPING.encode(), None).rule
    verdicts = Verdicts(undecided_pairs=((RowId("look", 1), RowId("look", 2)),))
    calls = [{"n": 5, "m": m} for m in (5, 6, None)]
    prepared = prepare(rule, verdicts, {}, calls)
    assert b'"refused":"contradiction"' in prepared.vectors["overlapping.refused.jsonl"]
    assert b'{"in":{"n":5,"m":5},"observed"' in prepared.vectors["overlapping.expected.jsonl"]
    assert_agrees(session, route, prepared)


def is_text(content):
    return b"\0" not in content


GUARDED = f"{OVERLAPPING}define rest : number = n  range <=4\n"


@pytest.mark.parametrize("route", ["python", "numpy", "sql", "sql-function"])
def test_a_contradiction_comes_before_a_range_below_it(session, route):
    rule = read_rule(GUARDED.encode(), None).rule
    verdicts = Verdicts(undecided_pairs=((RowId("look", 1), RowId("look", 2)),))
    prepared = prepare(rule, verdicts, {}, [{"n": 5, "m": 6}, {"n": 5, "m": 5}])
    refused = prepared.vectors["overlapping.refused.jsonl"]
    assert b'{"n": 5, "m": 6},"refused":"contradiction"' in refused
    assert b"rest must come to" in refused
    assert_agrees(session, ROUTES[route], prepared)


@every_route
def test_planted_fault_is_caught_and_named(session, route):
    prepared = prepared_case("precedence")
    files = generate(prepared.rule, prepared.verdicts, route.target)
    # A compiled file cannot be edited as text, so it comes from a rule with the same fault.
    twin = checked(case_text("precedence").replace("973EURc", "974EURc"))
    program = replace(lower(twin.rule, twin.verdicts), digest=meaning_digest(prepared.rule))
    compiled = {file.path: file.content for file in target_files(program, route.target)}
    faulty = {
        path: content.replace(b"973", b"974") if is_text(content) else compiled[path]
        for path, content in files.items()
    }
    result = run_files(session, route, prepared, faulty)
    assert (result.ok, result.ran) == (False, True)
    assert '"fine":974' in result.first_diff.generated
    assert '"fine":973' in result.first_diff.expected
    assert '"item":"disc"' in result.error
    assert result.error.count("discs row 1") == 2
