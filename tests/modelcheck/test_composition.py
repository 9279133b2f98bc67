"""Guards, several lists and passes, spreads and shared enums."""

from pathlib import Path

import pytest

from tests.modelcheck.support import model_checked, refutation, statuses

pytestmark = pytest.mark.toolchain

COMPOSITION = Path(__file__).parent.parent / "composition"
ORDER = """\
rule order
elements goods
  cost  : number  range >=0 <=9
  heavy : bool
elements fees
  fee : number  range >=-5 <=5
outputs
  rank    : number[]  round down(1)
  charges : number    round down(1)
count kinds over goods  range >=0 <=2
count items over fees  range >=0 <=2
sum charges over fees of fee  range >=-6 <=6
table weights
| heavy | -> weight : number |
| true  | cost + 1           |
| false | 1                  |
max most over goods of weight empty 0
define gap : number = most - weight  range <=7
table ranks
| gap      | heavy    | -> rank |
| <=0      | -        | 1       |
| >0 <=7   | -        | 2       |
"""
SHARES = """\
rule shares
inputs
  off : number  range >=0 <=9
elements goods
  cost : number  range >=0 <=9
outputs
  less : number[]  round down(1)
count kinds over goods  range >=0 <=2
define less : number = spread(off, cost)
"""


def test_several_lists_and_passes_are_proved(session):
    report = model_checked(session, ORDER)
    assert statuses(report) == {"order_answers": "proved", "order_certified": "proved"}, report


def test_a_fault_in_a_later_pass_is_refuted_with_both_lists(session):
    report = model_checked(
        session, ORDER, module=("gap <= 0", "gap <= 0 || gap == 5 && charges == -6")
    )
    call = refutation(report, "order_certified").counterexample.call["in"]
    weights = [it["cost"] + 1 if it["heavy"] else 1 for it in call["goods"]]
    assert max(weights) - min(weights) == 5
    assert sum(it["fee"] for it in call["fees"]) == -6


def test_a_spread_is_proved_unless_it_can_divide_by_zero(session):
    assert model_checked(session, SHARES).status == "proved"
    fault = "i64::max(less_weights, 1)", "less_weights - 7"
    found = refutation(model_checked(session, SHARES, module=fault), "shares_answers")
    assert sum(it["cost"] for it in found.counterexample.call["in"]["goods"]) == 7


def test_a_guard_is_assumed_by_later_tables_and_missed_if_it_is_gone(session):
    rule = COMPOSITION / "guarded.rule"
    report = model_checked(session, rule, module=("!(area > 0 && area <= 10000)", "area <= 0"))
    assert statuses(report)["comfort_rows"] == "proved"
    assert "overflow" in refutation(report, "guarded_answers").reason


def test_a_shared_module_is_checked_with_the_rule(session):
    rule = COMPOSITION / "nested.rule"
    assert model_checked(session, rule).status == "proved"
    fault = "common_enums.rs", "    Basic,\n", "    Basic = -1,\n"
    assert model_checked(session, rule, other=fault).status == "refuted"
