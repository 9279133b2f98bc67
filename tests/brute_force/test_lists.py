"""Random folds, counts and sums, on every list of up to three elements."""

import pytest

from tests.brute_force.agreement import assert_agreement, checked_by_rulec, reported, samples
from tests.brute_force.lists import random_fold_rule, random_tally_rule


@pytest.mark.campaign
@pytest.mark.parametrize(
    ("make_rule", "expected"),
    [
        (random_fold_rule, {"proved", "answered", "refused contradiction"}),
        (random_tally_rule, {"proved", "answered", "refused input", "no row"}),
    ],
)
def test_random_list_rules_agree_with_brute_force(make_rule, expected, tmp_path):
    compared = set()
    for seed, rule in samples(make_rule, 30):
        with reported(seed, rule):
            compared |= assert_agreement(rule, checked_by_rulec(rule), tmp_path)
    assert compared >= expected
