"""Strings and `digits`, as inputs and in the elements of a list."""

import pytest

from tests.modelcheck.support import model_checked, refutation, statuses

pytestmark = pytest.mark.toolchain

POSTAGE = """\
rule postage
inputs
  town : string
  home : string?
outputs
  fee  : money[円]  round down(1円)
  sent : string
  same : bool
table zones
policy first
| town                        | home   | -> fee |
| "東京"                      | -      | 100円  |
| starts_with "AB", "C", "DE" | "here" | 200円  |
| -                           | -      | 300円  |
table labels
| home     | -> sent  | same        |
| none     | "nobody" | false       |
| not none | town     | town = "AB" |
"""
PARCELS = """\
rule parcels
inputs
  origin : string
elements items
  zip  : digits[2]
  code : string
outputs
  far   : number  round down(1)
  local : number  round down(1)
table reach
policy first
| zip             | code            | -> is_far : bool |
| starts_with "9" | -               | true             |
| -               | starts_with "X" | true             |
| -               | -               | false            |
define is_local : bool = code = origin
count far over items where is_far  range >=0 <=2
count local over items where is_local  range >=0 <=2
"""
ONLY_DIGITS = PARCELS.replace("string", "bool").replace('starts_with "X"', "true")


def test_a_rule_on_strings_holds_to_one_byte_past_its_longest_text(session):
    report = model_checked(session, POSTAGE)
    assert set(statuses(report).values()) == {"bounded"}, report
    assert {harness.reason for harness in report.harnesses} == {"strings of up to 7 bytes"}


def test_a_prefix_test_in_place_of_equality_is_refuted_with_a_whole_character(session):
    report = model_checked(session, POSTAGE, module=('town == "東京"', 'town.starts_with("東京")'))
    found = refutation(report, "postage_certified").counterexample
    assert found.call["in"]["town"][:-1] == "東京"
    assert found.evaluator["observed"]["fee"] == 300


def test_strings_and_digits_in_elements_hold(session):
    report = model_checked(session, PARCELS)
    assert (report.status, report.reason) == ("bounded", "strings of up to 2 bytes"), report


def test_digits_in_elements_need_no_bound(session):
    assert model_checked(session, ONLY_DIGITS).status == "proved"


def test_a_fault_on_one_number_in_an_element_is_refuted(session):
    report = model_checked(
        session, ONLY_DIGITS, module=("zip_number >= 90", "zip_number >= 90 && zip_number != 97")
    )
    found = refutation(report, "parcels_certified").counterexample
    assert "97" in [item["zip"] for item in found.call["in"]["items"]]
    assert found.evaluator["observed"]["far"] >= 1
