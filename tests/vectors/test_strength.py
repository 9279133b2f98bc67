"""The vectors catch small faults, and the measure of that notices weak vectors."""

from pathlib import Path

import pytest

from rulec.check import check_file
from rulec.equivalence.checking import Checker
from rulec.lower import lower
from rulec.vectors import build_suite
from tests.targets import harness, large_rules
from tools.strength.enumeration import every_call
from tools.strength.judging import KINDS, judge, judge_checked, mutants, share_missed
from tools.strength.subjects import checked as subject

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
    judged = judge_checked(check_file(RULES / f"{name}.rule"))
    assert [mutant for mutant in judged if mutant.fate == "missed"] == []


@pytest.mark.parametrize("name", ["ordered", "nested"])
def test_no_mutant_of_a_composed_rule_is_missed(name):
    judged = judge_checked(check_file(RULES.parent / f"tests/composition/{name}.rule"), most=20)
    assert [mutant for mutant in judged if mutant.fate == "missed"] == []


@pytest.mark.parametrize("name", ["ledger", "two_folds", "applied_list", "guarded"])
def test_no_mutant_of_a_composed_rule_is_caught_and_not_refuted(name):
    checked = check_file(RULES.parent / f"tests/composition/{name}.rule")
    program = lower(checked.rule, checked.verdicts)
    judged = judge_checked(checked, most=12)
    every = zip(judged, mutants(program, checked.verdicts, most=12), strict=True)
    caught = [mutant for each, (_, _, mutant) in every if each.fate == "caught"]
    checker = Checker(checked.rule, checked.verdicts)
    assert {checker.check(mutant).status for mutant in caught} == {"refuted"}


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
    alone = judge(checked.rule, checked.verdicts, {}, most=25)
    judged = judge_checked(checked, most=25)
    fates = {(one.fate, other.fate) for one, other in zip(alone, judged, strict=True)}
    assert ("missed", "caught") in fates and ("equivalent", "caught") not in fates
    assert {mutant.kind for mutant in judged} == set(KINDS)


@pytest.mark.parametrize("name", ["tax:1", "defines:1", "factors:1", "first:1"])
def test_the_vectors_of_the_shapes_are_strong(name):
    assert share_missed(judge_checked(subject(name), most=40)) == 0


def test_a_total_that_is_read_from_arrays_is_mutated_and_run():
    judged = judge_checked(harness.checked(large_rules.bands(10)[0]), most=10)
    assert "caught" in {mutant.fate for mutant in judged} and share_missed(judged) == 0


@pytest.mark.parametrize(("kind", "count"), [("random", 20), ("fold", 2), ("tally", 4)])
def test_a_mutant_that_differs_on_some_call_is_refuted(kind, count):
    verdicts = set()
    for checked in filter(lambda rule: rule.ok, (subject(f"{kind}:{n}") for n in range(count))):
        program = lower(checked.rule, checked.verdicts)
        checker = Checker(checked.rule, checked.verdicts)
        for _, what, mutant in mutants(program, checked.verdicts, most=15):
            agrees = all(each[1] for each in every_call(program, mutant) if each)
            verdicts.add(status := checker.check(mutant).status)
            assert agrees or status == "refuted", what
    assert verdicts >= {"proved", "refuted"}
