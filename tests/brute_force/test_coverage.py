"""The chosen vectors meet exactly the obligations that a suite of every possible call meets."""

import json

import pytest

from rulec.vectors import audit, build_suite
from tests.brute_force.agreement import checked_by_rulec, reported, samples
from tests.brute_force.formula_rules import random_formula_rule
from tests.brute_force.lists import random_fold_rule, random_tally_rule
from tests.brute_force.machines import random_machine_rule
from tests.brute_force.random_rules import random_rule


@pytest.mark.campaign
@pytest.mark.parametrize(
    ("make_rule", "count", "expected"),
    [
        (
            random_rule,
            120,
            {
                "row",
                "boundary_pair",
                "shadow_pair",
                "value_pair",
                "rounding_tie",
                "rounding_case",
                "min_max_arm",
                "longer_string",
            },
        ),
        (random_formula_rule, 16, {"condition", "rounding_case", "boundary_pair"}),
        (random_fold_rule, 12, {"fold_transition"}),
        (random_tally_rule, 12, {"boundary_pair", "total_end"}),
        (random_machine_rule, 40, {"machine_transition"}),
    ],
)
def test_nothing_that_some_call_meets_is_dropped_or_missed(make_rule, count, expected):
    met = set()
    for seed, rule in samples(make_rule, count):
        checked = checked_by_rulec(rule)
        if not checked.ok:
            continue
        with reported(seed, rule):
            suite = build_suite(checked.rule, checked.verdicts)
            chosen = audit(checked.rule, checked.verdicts, suite)
            # The audit ignores a call that is in the wrong one of the two files.
            every_call = "".join(json.dumps({"in": rule.to_wire(*c)}) + "\n" for c in rule.calls())
            for name in (
                f"{checked.rule.origin.alias}.jsonl",
                f"{checked.rule.origin.alias}.refused.jsonl",
            ):
                suite[name] = suite.get(name, b"") + every_call.encode()
            assert chosen.criteria == audit(checked.rule, checked.verdicts, suite).criteria
            met |= {criterion.name for criterion in chosen.criteria if criterion.satisfied}
    assert met >= expected
