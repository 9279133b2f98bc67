"""Faults that no mutant makes, each aimed at something that the proof takes for granted."""

import dataclasses
from fractions import Fraction

import pytest
from msgspec.structs import replace

from rulec.equivalence import checking
from rulec.equivalence.checking import prove_lowering
from rulec.lower import operations as op
from rulec.lower import statements as st
from rulec.lower import without_functions
from tests.equivalence.test_proofs import CART, FEE, lowered, refutation

GUARDED_TABLE = """\
rule packing
inputs
  boxes : number  range >=0 <=100
elements lines
  price : number  range >=0 <=10
outputs
  fee : number  round down(1)
sum total over lines of price  range >=0 <=200
define few : number = boxes + total  range >=0 <=10
table tariff
| boxes    | -> base : number |
| <=5      | 1                |
| >5 <=10  | 2                |
result fee = base + few
"""

PASSED_ON = """\
rule passing
enum zones = near | far
enum speeds = slow | fast
inputs
  zone  : zones
  speed : speeds
  items : number?  range >=0 <=9
  code  : digits[3]
outputs
  band    : speeds
  is_many : bool
  is_low  : bool
  echoed  : digits[3]
table by_zone
| zone | -> band |
| near | slow    |
| far  | fast    |
table by_count
| items | -> is_many |
| none  | false      |
| <5    | false      |
| >=5   | true       |
table by_code
| code    | -> is_low |
| <"100"  | true      |
| >="100" | false     |
define echoed : digits[3] = code
"""

DUE = """\
rule due
inputs
  start : date  range >=2020-01-01 <=2020-12-31
outputs
  days : number  round down(1)
define number_of_month : number = month(start)
table by_month
| number_of_month | -> days |
| <=6             | 30      |
| >6              | 60      |
"""


def with_output(program, name, *values):
    ports = (replace(it, values=values) if it.name == name else it for it in program.outputs)
    return dataclasses.replace(program, outputs=tuple(ports))


def doubt(program):
    found = prove_lowering(program)
    assert found.status == "undecided", found
    return found.reason


def test_a_table_that_runs_ahead_of_the_guard_that_completes_it_is_refuted():
    program = lowered(GUARDED_TABLE)
    assert prove_lowering(program).status == "proved"
    [decide] = (it for it in program.plain_body if isinstance(it, st.Decide))
    rest = (it for it in program.plain_body if it is not decide)
    last = replace(decide.cases[1], condition=op.Between(program.inputs[0].variable, 6, 10))
    program.__dict__["plain_body"] = (replace(decide, cases=(decide.cases[0], last)), *rest)
    assert refutation(program).program == {"fault": "no row of tariff matches"}


@pytest.mark.parametrize("name", ["band", "is_many", "is_low"])
def test_a_value_of_another_type_is_not_proved_though_its_code_is_right(name):
    program = lowered(PASSED_ON)
    assert prove_lowering(program).status == "proved"
    zone, _, items, code = (it.variable for it in program.inputs)
    is_many = op.Compare(">=", items, op.Const(5, op.INT))
    values = {
        "band": zone,
        "is_many": op.All((op.IsPresent(items), is_many)),
        "is_low": op.Compare("<", code, op.Const(100, op.INT)),
    }
    assert "type" in doubt(with_output(program, name, values[name]))


def test_a_variable_that_is_declared_again_is_not_proved():
    """Where the second declaration is skipped, or is of a new variable, the first one counts."""
    program = lowered(FEE)
    fee, weight = op.Variable("fee", op.INT), program.inputs[0].variable
    again = st.If(op.Between(weight, 1, 9), (st.Let(fee, program.outputs[0].value),))
    body = (*program.body, st.Let(fee, op.Const(0, op.INT)), again)
    assert "declared" in doubt(with_output(dataclasses.replace(program, body=body), "fee", fee))


def test_an_output_that_is_no_list_has_one_value():
    program = lowered(FEE)
    absent = op.Const(None, replace(op.INT, optional=True))
    assert "fee" in doubt(with_output(program, "fee", absent, program.outputs[0].value))


def test_a_list_that_is_too_long_is_refused_in_the_rules_words():
    program = lowered(CART + "count n over lines range >=0 <=3\n")
    faulty = dataclasses.replace(program, lists=(replace(program.lists[0], too_long="no"),))
    assert refutation(faulty).program["error"] == "no"


def test_a_fault_in_the_plain_body_without_functions_is_refuted(monkeypatch):
    program = lowered(DUE)
    inline = without_functions(program)
    *rest, decide = inline.plain_body
    inline.__dict__["plain_body"] = (*rest, replace(decide, cases=decide.cases[1:]))
    monkeypatch.setattr(checking, "without_functions", lambda _: inline)
    assert refutation(program).evaluator["observed"] == {"days": 30}


def test_a_hint_that_counts_downwards_hides_no_fault():
    """The hint is true, but whatever orders two terms takes their step to be positive."""
    program = lowered(
        "rule least\ninputs\n  a : number range >=0 <=9\noutputs\n  m : number round down(1)\n"
        "define x : number = a + 1\ndefine y : number = 9 - a\nresult m = min(x, y)\n"
    )
    x, y = (op.Negate(program.values[name].expr) for name in "xy")
    hints = {
        name: replace(program.values[name], expr=expr, low=-10, high=0, step=Fraction(-1))
        for name, expr in (("x", x), ("y", y))
    }
    faulty = with_output(program, "m", op.Negate(op.Arithmetic("min", x, y)))
    assert refutation(dataclasses.replace(faulty, values=hints))


def test_a_hint_that_counts_a_truth_value_in_halves_hides_no_fault():
    program = lowered(
        "rule gate\ninputs\n  a : number range >=0 <=9\noutputs\n  m : number round down(1)\n"
        "define big : bool = a > 4\nresult m = if big then a else 0\n"
    )
    zero, two, halves = op.Const(0, op.INT), op.Const(2, op.INT), op.Variable("halves", op.INT)
    is_big = op.Between(program.inputs[0].variable, 5, 9)
    body = (st.Choose(halves, (st.Option(is_big, two),), zero),)
    hints = {"big": replace(program.values["big"], expr=halves, high=2, step=Fraction(1, 2))}
    always_zero = op.Arithmetic("min", halves, zero)
    faulty = with_output(dataclasses.replace(program, body=body, values=hints), "m", always_zero)
    assert refutation(faulty).evaluator["observed"]["m"] > 4


def test_a_check_that_admits_a_day_past_the_calendar_is_not_proved():
    program = lowered(
        "rule late\ninputs\n  due : date\noutputs\n  is_late : bool\n"
        "result is_late = due < 2030-01-01\n"
    )
    (due,) = program.inputs
    wider = dataclasses.replace(program, inputs=(replace(due, high=due.high + 1),))
    assert prove_lowering(wider).status == "undecided"
