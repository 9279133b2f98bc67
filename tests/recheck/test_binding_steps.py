"""An `apply` binds only whole counts of a unit or step, say rulec and both re-checkers."""

import hashlib
import json
from fractions import Fraction

import pytest

from rulec.certificate import certify
from rulec.check import check
from rulec.evaluate import Evaluator
from rulec.evaluate.wire import read_call
from rulec.prove import claims
from tests.recheck.support import number, rows, step

pytestmark = pytest.mark.process

NUMBER, MONEY = "number range >=0 <=999", "money[EUR] range >=0EUR <=999EUR"
RATE = "rate[step 3%] range >=0% <=99%"


def defined(type_, expression):
    return f"define bound : {type_} = {expression}"


def chosen(type_, small, large):
    """With `half` among the names that a cell may hold."""
    table = (
        f"table t\n| n | -> bound : {type_} |\n| 0, 2, 4 | {small} |\n| not: 0, 2, 4 | {large} |"
    )
    return f"define half : number = n / 2\n{table}"


def of_each_element(expression):
    return f"elements lines\n  k : number range >=0 <=9\n{defined('number', expression)}"


LANDING = {
    "cancelled": (NUMBER, defined("number", "n * 2 / 2")),
    "rounded": (MONEY, defined("money[EUR]", "up(price * 19%, 1EUR)")),
    "kilograms": (
        NUMBER,
        "table t\n| n | -> load : mass[g] |\n| <5 | 1kg |\n| >=5 | 3000g |\n"
        + defined("number", "load / 1000g"),
    ),
    "coarser rate": (RATE, defined("rate", "n * 6%")),
    "zero rate": (RATE, defined("rate", "0%")),
    "field": (NUMBER, of_each_element("k * 4 / 2")),
}
LANDING_BY_PROOF = {
    "even rows": (NUMBER, chosen("number", "half", "7")),
    "optional": ("number? range >=0 <=999", chosen("number?", "half", "none")),
    "side never taken": (NUMBER, defined("number", "max(n, n / 2)")),
    "triangle": (NUMBER, defined("number", "n * (n + 1) / 2")),
}
MISSING = {
    "half": (NUMBER, defined("number", "n / 2")),
    "share": (MONEY, defined("money[EUR]", "price * 19%")),
    "grams": ("mass[g] range >=0g <=999g", defined("mass[g]", "n * 1g / 3")),
    "finer rate": (RATE, defined("rate[step 3%]", "n * 1%")),
    "finer grid": (RATE, defined("rate", "down(n * 7%, 2%)")),
    "constant": (NUMBER, defined("number", "3 / 2")),
    "rate of a row": (RATE, chosen("rate", "3%", "4%")),
    "odd rows": (NUMBER, chosen("number", "7", "half")),
    "optional": ("number? range >=0 <=999", chosen("number?", "none", "half")),
    "field": (NUMBER, of_each_element("k / 2")),
}


def checked(declared, body):
    callee = f"rule callee\ninputs\n  given : {declared} contract_only\noutputs\n  one : number"
    callee += " round down(1)\nresult one = 1\n"
    text = f"""rule caller
inputs
  n     : number     range >=0 <=10
  price : money[EUR] range >=0EUR <=500EUR
outputs
  total : number round down(1)
{body}
apply a = "callee.rule" sha256:{hashlib.sha256(callee.encode()).hexdigest()[:16]}
  given = bound
result total = 1
"""
    return check(text.encode(), lambda _: callee.encode())


def certificate_of(case):
    result = checked(*case)
    assert result.ok, result.findings
    return json.loads(certify(result.rule, result.evidence))


def certificate_unchecked(case, monkeypatch):
    """From a compiler that does not look at steps."""
    monkeypatch.setattr(claims, "_off_step", lambda *_: None)
    return certificate_of(case)


@pytest.mark.parametrize("case", LANDING.values(), ids=LANDING)
def test_a_value_that_plainly_lands_needs_no_tree(rechecker, case):
    certificate = certificate_of(case)
    assert "step" not in step(certificate, "a:given")["proofs"]
    assert rechecker.on(certificate, None, "--strict").status == 0


@pytest.mark.parametrize("case", LANDING_BY_PROOF.values(), ids=LANDING_BY_PROOF)
def test_any_other_value_that_lands_has_one(rechecker, case):
    certificate = certificate_of(case)
    assert rechecker.on(certificate, None, "--strict").status == 0
    step(certificate, "a:given")["proofs"]["step"] = []
    assert rechecker.on(certificate).check == "tree"


@pytest.mark.parametrize("case", LANDING_BY_PROOF.values(), ids=LANDING_BY_PROOF)
def test_without_its_tree_it_is_not_proved(rechecker, case):
    certificate = certificate_of(case)
    del step(certificate, "a:given")["proofs"]["step"]
    verdict = rechecker.on(certificate, None, "--strict")
    assert verdict.check == "strict"
    [unproved] = [line for line in verdict.reservations if line.startswith("not proved")]
    assert "a:given is on its input's step" in unproved


@pytest.mark.parametrize("case", MISSING.values(), ids=MISSING)
def test_a_value_between_steps_is_shown_by_a_call(case, monkeypatch):
    [error] = [finding for finding in checked(*case).findings if finding.is_error]
    assert error.code == "E043"
    monkeypatch.setattr(claims, "_off_step", lambda *_: None)
    rule = checked(*case).rule
    outcome = Evaluator(rule).run(read_call(rule, error.witness.call))
    value = outcome.element_values.get("lines", [outcome.values])[0]["a:given"]
    assert value % (Fraction(3, 100) if case[0] == RATE else 1)


@pytest.mark.parametrize("case", MISSING.values(), ids=MISSING)
def test_its_certificate_is_refused(rechecker, case, monkeypatch):
    assert rechecker.on(certificate_unchecked(case, monkeypatch)).check == "claim"


def test_the_tree_of_an_even_row_fails_for_an_odd_one(rechecker):
    certificate = certificate_of(LANDING_BY_PROOF["even rows"])
    for row in rows(certificate, "t"):
        row["cells"][0][1][-1] = number(3)
    table = step(certificate, "t")
    table["tree"][0][2] = [[0, 0], [2, 3]]
    table["reach"] = [{"unknown": True}] * 2
    verdict = rechecker.on(certificate)
    assert verdict.check == "absurd" and "a:given" in verdict.out
