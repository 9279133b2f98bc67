"""Random rules: rulec's verdicts, witnesses and answers against those of brute force."""

from random import Random

import pytest
from msgspec.structs import replace

from rulec.prove.tables import reach
from rulec.solve import row_index, splitting
from tests.brute_force.agreement import (
    SET_CODES,
    assert_agreement,
    assert_same_set_verdicts,
    checked_by_rulec,
    reported,
    samples,
    with_code,
)
from tests.brute_force.conversions import random_metered_tariff
from tests.brute_force.random_rules import random_rule
from tests.brute_force.truth import scopes_by_item


@pytest.mark.campaign
def test_random_rules_agree_with_brute_force(tmp_path):
    compared = set()
    for seed, rule in samples(random_rule, 300):
        with reported(seed, rule):
            compared |= assert_agreement(rule, checked_by_rulec(rule), tmp_path)
    verdicts = SET_CODES - {"W114"} | {"E112", "approximate", "proved"}
    assert compared >= verdicts | {"answered", "no row", "refused input"}


@pytest.mark.campaign
def test_mixed_units_and_decimals_agree_with_brute_force(tmp_path):
    compared = set()
    for seed, rule in samples(random_metered_tariff, 60):
        with reported(seed, rule):
            compared |= assert_agreement(rule, checked_by_rulec(rule), tmp_path)
    assert compared >= {"E101", "proved", "answered"}


@pytest.mark.campaign
def test_the_methods_for_large_tables_agree_with_brute_force(tmp_path, monkeypatch):
    monkeypatch.setattr(reach, "_FEW_RIVALS", 0)
    monkeypatch.setattr(splitting, "_SAMPLE", 1)
    for name, value in {
        "_LEAST_BLOCK": 2,
        "_MOST_BITS": 40,
        "_BOXES_TO_A_SCAN": 2,
        "_FEW": 1,
    }.items():
        monkeypatch.setattr(row_index, name, value)
    compared = set()
    for seed, rule in samples(random_rule, 150):
        with reported(seed, rule):
            compared |= assert_agreement(rule, checked_by_rulec(rule), tmp_path)
    assert compared >= {"E101", "E102", "E105", "W105", "proved"}


def first_sample_with(code):
    """A rule of one exact set, so that nothing hides or excuses the finding."""
    for seed in range(1489 if code == "W117" else 0, 5000):  # the first W117 is slow to reach
        rule = random_rule(Random(seed))
        if len(rule.sets()) == 1 and rule.sets()[0].exact:
            findings = checked_by_rulec(rule).findings
            if with_code(findings, code):
                return rule, findings
    raise AssertionError(f"no sample has {code}")


@pytest.mark.parametrize("code", ["E101", "E102", "E105", "W105", "W110", "W117"])
@pytest.mark.campaign
def test_the_comparison_notices_a_lost_finding(code):
    rule, findings = first_sample_with(code)
    rest = [finding for finding in findings if finding.code != code]
    with pytest.raises(AssertionError):
        assert_same_set_verdicts(rule, rest, scopes_by_item(rule, rule.calls()))


def test_the_comparison_notices_a_false_witness():
    rule, findings = first_sample_with("E101")
    (table_set,) = rule.sets()
    scopes = scopes_by_item(rule, rule.calls())
    covered = rule.to_wire(next(filter(table_set.matching, scopes[id(table_set)])))
    forged = [
        replace(f, witness=replace(f.witness, call=covered)) if f.code == "E101" else f
        for f in findings
    ]
    with pytest.raises(AssertionError, match="is not in a gap"):
        assert_same_set_verdicts(rule, forged, scopes)
