"""Lowering keeps a rule's meaning, on every call of random small rules."""

from dataclasses import replace

import pytest
from msgspec import structs

from rulec.lower import finders, lower, show
from rulec.lower.statements import Decide
from tests.brute_force.agreement import checked_by_rulec, reported, samples
from tests.brute_force.formula_rules import random_formula_rule
from tests.brute_force.lists import random_fold_rule, random_tally_rule
from tests.brute_force.random_rules import random_rule
from tests.lower.support import assert_same_answers
from tests.targets.harness import case_text, checked
from tests.targets.large_rules import LARGE_RULES, long_table, prefixes


@pytest.fixture(params=["inline", "in functions", "in arrays"])
def layout(request, monkeypatch):
    """With limits this low, a small table gets the trees, chains or arrays of a long one."""
    if request.param == "in functions":
        monkeypatch.setattr(finders, "MAX_BRANCHES", 2)
        monkeypatch.setattr(finders, "LEAF_ROWS", 1)
    if request.param == "in arrays":
        monkeypatch.setattr(finders, "MAX_WRITTEN_OUT", 0)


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
def test_a_long_table_has_each_row_once_in_small_functions(policy):
    text, calls = long_table(600, policy)
    result = checked(text)
    program = lower(result.rule, result.verdicts)
    leaves = [finder.cases for finder in program.decisions[0].finders if finder.kind == "rows"]
    assert sorted(case.fired.row for cases in leaves for case in cases) == list(range(1, 601))
    assert max(map(len, leaves)) <= finders.MAX_BRANCHES
    assert_same_answers(result, calls, program)


@pytest.mark.parametrize("name", ["price_grid", "staircase"])
def test_a_very_long_table_is_kept_in_arrays(name):
    text, calls = LARGE_RULES[name]()
    result = checked(text)
    program = lower(result.rule, result.verdicts)
    assert program.decisions[0].lookup
    assert_same_answers(result, calls, program)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.campaign
def test_prefixes_fork_and_keep_their_order(seed, layout):
    text, calls = prefixes(300, seed)
    result = checked(text)
    program = lower(result.rule, result.verdicts)
    assert any(finder.kind == "fork" for finder in program.decisions[0].finders)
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
