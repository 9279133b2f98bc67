"""Random rules with formulas, dates and policies: verdicts and answers against brute force."""

import re
from random import Random

import pytest

from tests.brute_force import meaning
from tests.brute_force.agreement import checked_by_rulec, reported, samples
from tests.brute_force.formula_agreement import (
    OF_FORMULAS,
    OF_TABLES,
    assert_formulas_agree,
    outcome,
)
from tests.brute_force.formula_rules import random_formula_rule

_CONSTRUCTS = r"""
    \bif\b \band\b \bor\b \bnot\s != /\s[a-z] abs\( mod\( isqrt\( size\( add_months\(
    months_between\( years_between\( year\( month\( day\( weekday\( month_start\( month_end\( 1d
    \d\d:\d\d digits\[ starts_with "B\+" "ab" ,\sstep\s EUR/kg MWh constraint \|\s[<>]=?[a-z]
    \[\] policy\ssum policy\smin policy\smax policy\scollect policy\sgraduated
"""


@pytest.mark.campaign
def test_random_formulas_agree_with_brute_force(tmp_path):
    for seed, rule in samples(random_formula_rule, 60):
        with reported(seed, rule):
            assert_formulas_agree(rule, checked_by_rulec(rule), tmp_path)


@pytest.mark.campaign
def test_each_construct_is_proved_and_each_fault_is_found(tmp_path):
    unproved, unfound = set(_CONSTRUCTS.split()), {*OF_TABLES, *OF_FORMULAS}
    for seed, rule in ((seed, random_formula_rule(Random(seed))) for seed in range(2000)):
        used = {each for each in unproved if re.search(each, rule.text())}
        if used or _proves(rule, *unfound):
            with reported(seed, rule):
                labels = assert_formulas_agree(rule, checked_by_rulec(rule), tmp_path)
            unproved -= used if "proved" in labels else set()
            unfound -= labels
        if not unproved | unfound:
            return
    raise AssertionError(f"no sample has {unproved | unfound}")


def _first_sample(will_do):
    return next(filter(will_do, (random_formula_rule(Random(seed)) for seed in range(2000))))


def _proves(rule, *codes):
    return any(outcome(rule, inputs) in codes for inputs, _ in rule.calls())


def test_the_comparison_notices_a_lost_zero_divisor(tmp_path):
    faulty = _first_sample(lambda rule: _proves(rule, "E132"))
    sound = _first_sample(lambda rule: checked_by_rulec(rule).ok)
    with pytest.raises(AssertionError, match="was missed"):
        assert_formulas_agree(faulty, checked_by_rulec(sound), tmp_path)


def test_the_comparison_notices_a_wrong_answer(tmp_path, monkeypatch):
    rule = _first_sample(lambda rule: "round " in rule.text() and checked_by_rulec(rule).ok)
    monkeypatch.setattr(meaning, "rounded", lambda mode, value, grid: 1000 * grid)
    with pytest.raises(AssertionError, match="and not"):
        assert_formulas_agree(rule, checked_by_rulec(rule), tmp_path)
