"""Each method of search, put first, against brute force. The portfolio would hide it otherwise."""

from collections import Counter
from functools import partial

import pytest

from rulec.solve import Unknown, cp_sat, intervals, portfolio
from tests.brute_force.agreement import assert_agreement, checked_by_rulec, reported, samples
from tests.brute_force.random_rules import random_rule

METHODS = {
    "bisection": (intervals.bisect, {dict, list}),
    "restart": (partial(intervals.bisect, seed=3), {dict, list}),
    "pieces": (intervals.by_pieces, {dict, list}),
    "cp-sat": (cp_sat.find_point, {dict}),
}


@pytest.mark.campaign
@pytest.mark.parametrize("name", METHODS)
def test_a_method_agrees_with_brute_force_and_its_trees_are_accepted(name, monkeypatch, tmp_path):
    method, kinds = METHODS[name]
    given = Counter()

    def watched(cone, budget):
        result = method(cone, budget)
        given[type(result)] += 1
        if isinstance(result, Unknown) and name == "cp-sat":
            assert not isinstance(intervals.bisect(cone, budget), dict), "CP-SAT missed a point"
        return result

    def tries(cone, budget, undecided):
        return [(watched, budget.left / 2), (portfolio._engine, budget.left)]

    monkeypatch.setattr(portfolio, "_GLANCE", 0)
    monkeypatch.setattr(portfolio, "_tries", tries)
    for seed, rule in samples(random_rule, 100):
        with reported(seed, rule):
            assert_agreement(rule, checked_by_rulec(rule), tmp_path)
    assert all(given[kind] > 20 for kind in kinds)
