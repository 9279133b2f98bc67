"""Machines whose held inputs are tied to other inputs: what is decided, and forged evidence."""

import copy

import pytest

from rulec.check import check
from tests.recheck.forging import forgery
from tests.recheck.support import certified, text_of

pytestmark = pytest.mark.process


def machine(lines, column, closes, least="0"):
    """It closes when the cell `closes` accepts the column."""
    return f"""rule flow
enum stage = open | closed
inputs
  now   : stage
  price : number range >={least} <=1000000
  fee   : number range >=0 <=50
  paid  : number range >=0 <=1000000
{lines}
outputs
  later : stage
table moves
policy first
| now  | {column} | -> later |
| open | {closes} | closed   |
| -    | -        | now      |
machine m over moves
  carry now -> later
  held price, fee
  initial open
  final closed
"""


def gap(expression, *constraints):
    return "\n".join(
        [*(f"constraint {c}" for c in constraints), f"define gap : number = {expression}"]
    )


TRUE = {
    "on the right": machine("constraint paid <= price", "paid", ">=5", least=5),
    "on the left": machine("constraint price <= paid", "paid", ">=5"),
    "some have no call": machine("constraint paid < price", "paid", "<5"),
    "two held in one": machine("constraint fee <= price\nconstraint paid <= fee", "paid", "0"),
    "between two": machine("constraint fee < paid\nconstraint paid < price", "paid", ">0"),
    "paid in full": machine(gap("price - paid", "paid <= price"), "gap", "0"),
    "less a fee": machine(gap("price - fee - paid", "fee <= price"), "gap", "0"),
    "a third": machine(gap("paid - half_up(price / 3, 1)", "paid <= price"), "gap", "0"),
    "a product": machine(gap("price * fee - paid"), "gap", ">=0"),
}
FALSE = {
    "on the right": (machine("constraint paid <= price", "paid", ">=5"), lambda p, f: p < 5),
    "on the left": (machine("constraint price < paid", "paid", "<=700"), lambda p, f: p >= 700),
    "out of range": (machine(gap("price + fee - paid"), "gap", "0"), lambda p, f: p + f > 10**6),
    "two held": (machine(gap("price - fee"), "gap", "not: 7"), lambda p, f: p - f == 7),
    "odd prices": (machine(gap("price - paid * 2"), "gap", "0"), lambda p, f: p % 2),
    "a product": (machine(gap("price * fee"), "gap", "<999"), lambda p, f: p * f >= 999),
}


@pytest.mark.parametrize("text", TRUE.values(), ids=TRUE)
def test_a_true_claim_is_proved(rechecker, text):
    assert rechecker.on(certified(text), text, "--strict").is_plain_success


@pytest.mark.parametrize(("text", "is_stuck"), FALSE.values(), ids=FALSE)
def test_a_false_claim_comes_with_held_values_that_are_stuck(text, is_stuck):
    [error] = [finding for finding in check(text.encode(), None).findings if finding.is_error]
    assert error.code == "E125"
    assert is_stuck(error.witness.inputs["price"], error.witness.inputs["fee"])


def test_moves_that_need_different_held_values_make_no_run(rechecker):
    """Leaving `open` needs a price below the limit, and going back needs one that is not."""
    text = (
        text_of("instalments").split("derive due")[0]
        + """define room : money[EUR] = limit - price
table moves
policy first
| now      | room  | -> later |
| open     | >0EUR | reserved |
| reserved | 0EUR  | open     |
| -        | -     | settled  |
machine order over moves
  carry now -> later
  held price, limit
  initial open
  final settled
  never open after reserved
"""
    )
    certificate = certified(text)
    assert rechecker.on(certificate, text, "--strict").is_plain_success
    for item in certificate["machine"]["classes"]:
        item["cuts"] = [[terms, side, bound + 1] for terms, side, bound in item["cuts"]]
    assert rechecker.on(certificate, text).check in ("absurd", "cases")


def test_the_evidence_for_large_prices_does_not_serve_small_ones(rechecker):
    certificate = certified(TRUE["on the right"])
    certificate["inputs"][1]["range"][0] = "0"
    certificate["machine"]["classes"][0]["held"]["price"][0][0] = 0
    assert rechecker.on(certificate, FALSE["on the right"][0]).check == "absurd"


def running(c):
    return next(item for item in c["machine"]["classes"] if "strategies" in item)


def last_payment(c):
    return running(c)["strategies"]["reserved"]


@forgery("instalments", "classes")
def test_one_side_of_a_cut_is_dropped(c):
    c["machine"]["classes"].remove(running(c))


@forgery("instalments", "classes")
def test_the_sides_of_a_cut_do_not_meet(c):
    running(c)["cuts"][0][2] -= 1


@forgery("instalments", "classes")
def test_a_cut_reads_an_input_that_is_not_held(c):
    for item in c["machine"]["classes"]:
        item["cuts"][0][0]["paid"] = 1


@forgery("instalments", "absurd")
def test_a_class_with_runs_poses_as_one_without(c):
    idle = next(item for item in c["machine"]["classes"] if "strategies" not in item)
    running(c).update(states=copy.deepcopy(idle["states"]), strategies={})


@forgery("instalments", "finish")
def test_a_strategy_is_missing(c):
    del running(c)["strategies"]["reserved"]


@forgery("instalments", "finish")
def test_a_strategy_is_taken_for_one_call(c):
    running(c)["finish"]["reserved"] = running(c)["strategies"].pop("reserved")["call"]


@forgery("instalments", "finish")
def test_a_strategy_starts_elsewhere(c):
    running(c)["strategies"]["open"] = last_payment(c)


@forgery("instalments", "absurd")
def test_a_formula_leaves_its_range(c):
    last_payment(c)["formulas"]["paid"][1] = "1"


@forgery("instalments", "finish")
def test_a_formula_reads_an_input_that_is_not_held(c):
    last_payment(c)["formulas"]["paid"][0]["paid"] = "1"


@forgery("instalments", "finish")
def test_a_constraint_has_no_proof(c):
    del last_payment(c)["proofs"]["constraint:0"]


@forgery("instalments", "scope", lean="absurd")
def test_a_constraint_is_proved_by_assuming_it(c):
    last_payment(c)["proofs"]["constraint:0"] = [["absurd", [[0, 1]], [[3, 1]]]]


@forgery("instalments", "cases")
def test_a_strategy_claims_another_state(c):
    running(c)["strategies"]["open"]["next"] = "settled"
