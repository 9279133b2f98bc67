"""Random rules with formulas, dates and policies: verdicts and answers against brute force."""

import re
from random import Random

import pytest

from tests.brute_force import meaning
from tests.brute_force.agreement import checked_by_rulec, reported, samples
from tests.brute_force.formula_agreement import assert_formulas_agree, outcome
from tests.brute_force.formula_rules import random_formula_rule

_CONSTRUCTS = r"""
    \bif\b \band\b \bor\b \bnot\s != /\s[a-z] abs\( mod\( isqrt\( size\( add_months\(
    months_between\( years_between\( year\( month\( day\( weekday\( month_start\( month_end\( 1d
    \d\d:\d\d digits\[ starts_with "B\+" "ab" ,\sstep\s EUR/kg MWh constraint \|\s[<>]=?[a-z]
    \[\] policy\ssum policy\smin policy\smax policy\scollect policy\sgraduated
"""
_COUNT = 150


@pytest.mark.campaign
def test_random_formulas_agree_with_brute_force(tmp_path):
    compared, proved = set(), ""
    for seed, rule in samples(random_formula_rule, _COUNT):
        with reported(seed, rule):
            compared |= (labels := assert_formulas_agree(rule, checked_by_rulec(rule), tmp_path))
        proved += rule.text() * ("proved" in labels)
    assert compared >= {"E101", "E102", "E105", "E108", "E132", "E211"}
    assert [each for each in _CONSTRUCTS.split() if not re.search(each, proved)] == []


def _first_sample(will_do):
    return next(filter(will_do, (random_formula_rule(Random(seed)) for seed in range(2000))))


def _proves(rule, code):
    return any(outcome(rule, inputs) == code for inputs, _ in rule.calls())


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
