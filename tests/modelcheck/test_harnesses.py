"""What `gen` writes for the model checker, and which engine is given it."""

import pytest

from rulec.certificate import certify
from rulec.certificate.excerpt import excerpt, excerpt_of
from rulec.modelcheck.checking import PLAN_SUFFIX, read_plan
from rulec.modelcheck.results import Broken
from tests.modelcheck.support import FEE
from tests.targets.harness import CASE_NAMES, case_text, checked, generate

SHARE = """\
rule share
inputs
  whole : money[円]  range >=0円 <=100円
  part  : number  range >=0 <=5
  parts : number  range >=5 <=9
constraint part <= parts
outputs
  due : money[円]  round down(1円)
define due : money[円] = allocate(whole, part, parts)
"""


def generated(text):
    result = checked(text)
    code, alias = generate(result.rule, result.verdicts, "rust"), result.rule.origin.alias
    return code[f"{alias}_proof.rs"].decode(), read_plan(code[alias + PLAN_SUFFIX])


def test_a_rule_without_a_harness_says_why():
    proof, plan = generated(SHARE)
    assert plan.no_harness.startswith("allocate")
    assert "No harness, because allocate" in proof and "kani::proof" not in proof


def test_a_harness_states_its_bounds():
    text = FEE.replace("outputs", "elements notes\n  note : string\noutputs")
    text = text.replace("price * 2", "price * odds")
    more = 'define odd : bool = note = "四"\ncount odds over notes where odd  range >=0 <=99\n'
    proof, plan = generated(text.replace("table base", more + "table base"))
    assert plan.bound == "lists of up to 4 elements and strings of up to 4 bytes"
    assert f"Bounded: only {plan.bound} are checked" in proof


@pytest.mark.parametrize("case", CASE_NAMES)
def test_the_command_and_the_task_compare_with_the_same_tables(case):
    result = checked(case_text(case))
    assert excerpt_of(result.rule) == excerpt(certify(result.rule, result.evidence))


@pytest.mark.parametrize("content", [b"", b"[]", b'{"format": 1}'])
def test_a_damaged_plan_is_refused(content):
    with pytest.raises(Broken, match="generate it again"):
        read_plan(content)
