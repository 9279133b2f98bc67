"""The vectors catch small faults, and the measure of that notices weak vectors."""

from pathlib import Path

import pytest

from rulec.check import check_file
from rulec.vectors import build_suite
from tools.strength.judging import judge, judge_file, share_missed
from tools.strength.mutants import KINDS

pytestmark = pytest.mark.campaign

RULES = Path(__file__).parents[2] / "rules"


@pytest.mark.parametrize(
    "name",
    [
        "billing/rebooking_fee",  # an inner rounding behind the last one
        "billing/tour_refund",  # a clause that can hide a row's bound
        "employment/uk_student_loan",  # a threshold behind a rate and a rounding
        "finance/loan_to_value",  # a bound that no single input steps over
        "law/eu_flight_compensation",  # falling through a `first` table
        "lifecycles/rental_deposit",  # `down` against `half_down`
        "shipping/storage_booking",  # a comparison that only some rows read
        "tax/us_standard_deduction",  # a table that passes on one of another's values
    ],
)
def test_no_mutant_is_missed(name):
    assert [m for m in judge_file(RULES / f"{name}.rule") if m.fate == "missed"] == []


def test_without_vectors_only_the_equivalent_are_left_out():
    checked = check_file(RULES / "employment/uk_student_loan.rule")
    rule, verdicts = checked.rule, checked.verdicts
    strong = list(judge(rule, verdicts, build_suite(rule, verdicts)))
    weak = list(judge(rule, verdicts, {}))
    assert (share_missed(strong), share_missed(weak)) == (0, 100)
    assert [m.fate == "equivalent" for m in weak] == [m.fate == "equivalent" for m in strong]


@pytest.mark.parametrize("name", ["billing/tour_refund", "law/eu_flight_compensation"])
def test_no_mutant_that_a_vector_catches_is_proved_equivalent(name):
    checked = check_file(RULES / f"{name}.rule")
    alone = judge(checked.rule, checked.verdicts, {})
    judged = judge_file(RULES / f"{name}.rule")
    fates = {(one.fate, other.fate) for one, other in zip(alone, judged, strict=True)}
    assert ("missed", "caught") in fates and ("equivalent", "caught") not in fates
    assert {mutant.kind for mutant in judged} == set(KINDS)
