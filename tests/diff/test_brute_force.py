"""`diff` on random pairs of rules, against trying every call. RULEC_SEEDS chooses other seeds."""

import os
from collections import Counter

import pytest

from rulec.diff import diff
from rulec.diff.json_form import diff_object
from tests.brute_force.lists import random_fold_rule, random_tally_rule
from tests.brute_force.random_rules import random_rule
from tests.diff.claims import assert_claims
from tests.diff.random_pairs import random_pairs


def reports(make_rule, usual_count):
    bounds = os.environ.get("RULEC_SEEDS", str(usual_count)).split(":")
    for seed in range(*map(int, bounds)):
        for old, new, *versions in random_pairs(make_rule, seed):
            yield seed, diff_object(diff(*versions)), old, new


@pytest.mark.campaign
@pytest.mark.parametrize(
    ("make_rule", "count"), [(random_rule, 120), (random_fold_rule, 15), (random_tally_rule, 15)]
)
def test_every_claim_holds_on_random_pairs(make_rule, count):
    seen = Counter()
    for seed, report, old, new in reports(make_rule, count):
        try:
            seen.update(assert_claims(report, old, new))
        except AssertionError as failure:
            failure.add_note(f"seed {seed}:\n{old.text()}\n{new.text()}\n{report}")
            raise
        seen["pairs"] += 1
    print(seen)
    assert seen["same"] and seen["somewhere"]
    if make_rule is random_rule:
        assert seen["everywhere"] and seen["domain"]
        assert seen["unknown"] < seen["pairs"] / 10


def test_bounds_leave_out_lists_whose_elements_change_too():
    """The seed changes a rounding and a verdict: together they move an answer further."""
    exceptions = []
    for old, new, *versions in random_pairs(random_fold_rule, 1405):
        report = diff_object(diff(*versions))
        assert_claims(report, old, new)
        exceptions += [text for change in report["changes"] for text in change["unless"]]
        for examples in (change["examples"] for change in report["changes"]):
            assert len(set(map(repr, examples))) == len(examples)
    assert "an element of the list gives something else too" in exceptions


def test_the_comparison_notices_a_lost_change_and_a_false_proof():
    _, report, old, new = next(
        entry for entry in reports(random_rule, 100) if entry[1]["changes"] and entry[1]["total"]
    )
    with pytest.raises(AssertionError, match="not listed"):
        assert_claims(report | {"changes": []}, old, new)
    with pytest.raises(AssertionError):
        assert_claims(report | {"same": True}, old, new)
