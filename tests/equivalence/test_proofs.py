"""Lowering is proved right, in every form of a table, and each fault in it is refuted."""

import dataclasses
import json
from fractions import Fraction
from pathlib import Path

import pytest
from msgspec.structs import replace

from rulec.check import check_file
from rulec.equivalence import smt
from rulec.equivalence.checking import Checker, prove_lowering
from rulec.equivalence.results import Equivalence
from rulec.evaluate.runner import answer_lines
from rulec.lower import integers, lower, rounding
from rulec.lower import operations as op
from tests.brute_force.agreement import checked_by_rulec, reported, samples
from tests.brute_force.composed.agreement import checked_by_rulec as composed_by_rulec
from tests.brute_force.composed.rules import random_composed_rule
from tests.brute_force.formula_rules import random_formula_rule
from tests.brute_force.lists import random_fold_rule, random_tally_rule
from tests.brute_force.random_rules import random_rule
from tests.targets import large_rules
from tests.targets.harness import checked
from tools.corpus import CORPUS
from tools.strength.refuting import tried

COMPOSED = sorted((Path(__file__).parents[1] / "composition").glob("*.rule"))

FEE = """\
rule fee
inputs
  weight : mass[g]  range >=1g <=2000000g
outputs
  fee : money[EUR]  round half_up(1EUR)
table tariff
| weight | -> base : money[EUR] |
| <=2kg  | 4EUR                 |
| >2kg   | 7EUR                 |
result fee = base * (weight / 1kg)
"""

CART = """\
rule cart
elements lines
  price : money[EUR]  range >=0EUR <=10EUR
outputs
  total : money[EUR]  round down(1EUR)
sum total over lines of price  range >=0EUR <=200EUR
"""


def lowered(text):
    result = checked(text)
    return lower(result.rule, result.verdicts)


def status_of(result):
    found = prove_lowering(lower(result.rule, result.verdicts))
    return found.explained or found.status


def refutation(program):
    """The counterexample, which the evaluator must answer as it says."""
    found = prove_lowering(program)
    assert found.status == "refuted", found
    shown = found.counterexample
    [line] = answer_lines(program.rule, program.verdicts, [json.dumps(shown.call).encode()])
    assert json.loads(line).get("observed") == shown.evaluator.get("observed")
    assert shown.program != shown.evaluator
    return shown


@pytest.mark.campaign
@pytest.mark.parametrize("path", [*CORPUS, *COMPOSED], ids=lambda path: path.stem)
def test_a_corpus_rule_is_proved(path):
    assert status_of(check_file(path)) == "proved"


@pytest.mark.campaign
@pytest.mark.parametrize(
    ("make_rule", "count"),
    [(random_rule, 20), (random_fold_rule, 4), (random_tally_rule, 4), (random_formula_rule, 8)],
)
def test_random_rules_are_proved(make_rule, count, layout):
    proved = 0
    for seed, rule in samples(make_rule, count):
        if (result := checked_by_rulec(rule)).ok:
            with reported(seed, rule):
                assert status_of(result) == "proved"
                proved += 1
    assert proved


@pytest.mark.campaign
def test_random_composed_rules_are_proved():
    results = [composed_by_rulec(rule) for _, rule in samples(random_composed_rule, 16)]
    assert {status_of(result) for result in results if result.ok} == {"proved"}


LONG_TABLES = {
    "addresses": lambda: large_rules.addresses(70),
    "bands": lambda: large_rules.bands(10),
    "tree": lambda: large_rules.long_table(40),
    "finders": lambda: large_rules.long_table(90, "first"),
    "prefixes": lambda: large_rules.prefixes(80),
    "grid": lambda: large_rules.price_grid(4),
}


@pytest.mark.campaign
@pytest.mark.parametrize("name", LONG_TABLES)
def test_a_long_table_is_proved_and_its_mutants_are_refuted(name):
    result = checked(LONG_TABLES[name]()[0])
    assert status_of(result) == "proved"
    mutants = list(tried(result, most=5))
    assert "refuted" in {it.status for it in mutants} and not any(it.is_wrong for it in mutants)


@pytest.mark.campaign
def test_a_few_rows_that_list_thousands_of_codes_are_proved():
    cells = (", ".join(map(str, range(first, 9000, 4))) for first in range(2))
    rows = "".join(f"| {cell} | {at} |\n" for at, cell in enumerate([*cells, "-"]))
    ports = "inputs\n  code : number range >=0 <=9000\noutputs\n  zone : number round down(1)\n"
    text = f"rule zones\n{ports}table t\npolicy first\n| code | -> zone |\n{rows}"
    assert lowered(text).decisions[0].lookup
    assert status_of(checked(text)) == "proved"


@pytest.mark.campaign
def test_a_sample_of_the_corpus_mutants():
    paths = [*CORPUS[::10], *COMPOSED[::3]]
    mutants = [mutant for path in paths for mutant in tried(check_file(path), most=6)]
    assert [mutant for mutant in mutants if mutant.is_wrong] == []
    assert sum(mutant.status == "refuted" for mutant in mutants) > 0.8 * len(mutants)


def test_the_vectors_show_up_a_proof_that_passes_everything(monkeypatch):
    monkeypatch.setattr(Checker, "check", lambda *_: Equivalence("proved"))
    wrong = {mutant.what for mutant in tried(checked(CART)) if mutant.is_wrong}
    assert {"low moves by -1", "total: + becomes -"} <= wrong
    assert any(what.endswith("the refuse is lost") for what in wrong)


def test_a_wrong_rounding_is_refuted_at_a_tie(monkeypatch):
    bias = rounding._bias
    monkeypatch.setattr(rounding, "_bias", lambda divisor, _: bias(divisor, "half_down"))
    shown = refutation(lowered(FEE))
    assert shown.program["observed"]["fee"] == shown.evaluator["observed"]["fee"] - 1


def test_an_overflow_is_refuted_though_the_answer_is_right_in_whole_numbers():
    program = lowered(FEE)
    huge, [port] = op.Const(2**50, op.INT), program.outputs
    there_and_back = op.Arithmetic("/", op.Arithmetic("*", port.value, huge), huge)
    faulty = dataclasses.replace(program, outputs=(replace(port, values=(there_and_back,)),))
    assert refutation(faulty).program == {"fault": "a value leaves int64"}


def test_a_fault_in_the_plain_body_alone_is_refuted():
    program = lowered(FEE)
    decide, *rest = program.plain_body
    program.__dict__["plain_body"] = (replace(decide, cases=decide.cases[1:]), *rest)
    assert refutation(program).call["in"]["weight"] <= 2000


def test_a_fault_that_needs_a_long_list_is_refuted(monkeypatch):
    bounded = integers.bounded
    monkeypatch.setattr(
        integers, "bounded", lambda value, ends: bounded(value, [(o, e - 1) for o, e in ends])
    )
    shown = refutation(lowered(CART))
    assert sum(line["price"] for line in shown.call["in"]["lines"]) == 200


def test_a_wrong_input_check_is_refuted():
    program = lowered(FEE)
    faulty = dataclasses.replace(program, inputs=(replace(program.inputs[0], low=0),))
    assert refutation(faulty).call == {"in": {"weight": 0}}


def test_a_false_hint_hides_no_fault():
    """The table's amounts are doubled, and the hint says that they are counted in halves."""
    program = lowered(FEE)
    decide, *rest = program.body
    doubled = [
        replace(it, values=(op.Const(2 * it.values[0].value, op.INT),)) for it in decide.cases
    ]
    hints = {**program.values, "base": program.values["base"].in_steps(Fraction(1, 2))}
    body = (replace(decide, cases=tuple(doubled)), *rest)
    assert refutation(dataclasses.replace(program, body=body, values=hints))
    assert prove_lowering(dataclasses.replace(program, values=hints)).status == "proved"


@pytest.mark.parametrize("is_missing", [False, True])
def test_a_false_invariant_is_not_assumed(is_missing):
    program = lowered(CART)
    carried = {key: hint.within(0, 0) for key, hint in program.carried.items() if not is_missing}
    found = prove_lowering(dataclasses.replace(program, carried=carried))
    assert found.status == "undecided" and "total" in found.reason


def test_what_z3_does_not_decide_is_not_proved(monkeypatch):
    program = lowered(CART)
    assert prove_lowering(program).status == "proved"
    monkeypatch.setattr(smt, "_ATTEMPTS", ((smt._LEAST_WORK, 6),))  # one unit of work
    assert prove_lowering(program).status == "undecided"
