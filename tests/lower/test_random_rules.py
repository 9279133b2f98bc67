"""Lowering keeps a rule's meaning, on every call of random small rules."""

from dataclasses import replace

import pytest
from msgspec import structs

from rulec.lower import answers, lookups, lower, show, totals, trees
from rulec.lower import layout as limits
from rulec.lower.statements import Decide
from tests.brute_force.agreement import checked_by_rulec, reported, samples
from tests.brute_force.formula_rules import random_formula_rule
from tests.brute_force.lists import random_fold_rule, random_tally_rule
from tests.brute_force.random_rules import random_rule
from tests.lower.support import assert_same_answers
from tests.targets.harness import case_text, checked
from tests.targets.large_rules import LARGE_RULES, long_table, prefixes

_NO_GRID = (lookups, "POINTS_FOR_A_ROW", 0)
_ALL_LARGE = (limits, "MAX_WRITTEN_OUT", 0)
LAYOUTS = {
    "inline": [],
    "in functions": [(trees, "MAX_BRANCHES", 2), (trees, "LEAF_ROWS", 1), _NO_GRID],
    "in a grid": [_ALL_LARGE, (totals, "MOST_ADDED", 1)],
    "in a diagram": [_ALL_LARGE, _NO_GRID, (answers, "MOST_NAMINGS", 0)],
}


@pytest.fixture(params=LAYOUTS)
def layout(request, monkeypatch):
    """With limits this low, a small table gets the trees, chains or arrays of a long one."""
    for module, name, value in LAYOUTS[request.param]:
        monkeypatch.setattr(module, name, value)


@pytest.mark.campaign
@pytest.mark.parametrize(
    ("make_rule", "count"),
    [(random_rule, 100), (random_fold_rule, 8), (random_tally_rule, 8), (random_formula_rule, 30)],
)
def test_lowering_agrees_with_the_evaluator(make_rule, count, layout):
    compared = 0
    for seed, rule in samples(make_rule, count):
        if (result := checked_by_rulec(rule)).ok:
            with reported(seed, rule):
                calls = [rule.to_wire(*call) for call in rule.calls()]
                compared += bool(assert_same_answers(result, calls[:: 1 + len(calls) // 400]))
    assert compared >= count // 4


@pytest.mark.parametrize("policy", ["unique", "first"])
def test_a_long_table_has_its_rows_in_small_functions(policy):
    text, calls = long_table(600, policy)
    result = checked(text)
    program = lower(result.rule, result.verdicts)
    leaves = [finder.cases for finder in program.decisions[0].finders if finder.kind == "rows"]
    assert {case.fired.row for cases in leaves for case in cases} == set(range(1, 601))
    assert sum(map(len, leaves)) <= 4 * 600
    assert max(map(len, leaves)) <= trees.MAX_BRANCHES
    assert_same_answers(result, calls, program)


@pytest.mark.parametrize("name", ["price_grid", "staircase", "addresses", "4000_rows"])
def test_a_very_long_table_is_kept_in_arrays(name):
    text, calls = LARGE_RULES[name]()
    result = checked(text)
    program = lower(result.rule, result.verdicts)
    assert program.decisions[0].lookup
    assert_same_answers(result, calls, program)


def test_the_total_of_many_bands_is_read_from_arrays():
    text, calls = LARGE_RULES["bands"]()
    result = checked(text)
    program = lower(result.rule, result.verdicts)
    assert not any(decide.destinations for decide in program.decisions)
    assert not any(isinstance(each, Decide) for each in program.plain_body)
    assert_same_answers(result, calls, program)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.campaign
def test_prefixes_are_matched_and_keep_their_order(seed, layout):
    text, calls = prefixes(300, seed)
    result = checked(text)
    program = lower(result.rule, result.verdicts)
    assert program.matches
    assert_same_answers(result, calls, program)


def test_the_comparison_notices_rows_in_the_wrong_order():
    result = checked(case_text("precedence"))
    program = lower(result.rule, result.verdicts)
    body = [
        structs.replace(s, cases=s.cases[::-1]) if isinstance(s, Decide) else s
        for s in program.body
    ]
    calls = [{"item": "disc", "late": 31, "unused": 0, "spare": True}]
    assert_same_answers(result, calls, program)
    with pytest.raises(AssertionError):
        assert_same_answers(result, calls, replace(program, body=tuple(body)))


def test_a_program_prints_readably():
    result = checked(case_text("roundings"))
    assert "let away_steps: int = (abs(away) + 9) / 10" in show(lower(result.rule, result.verdicts))
