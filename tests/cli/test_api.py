"""`rulec api`, against the files that `rulec gen` writes."""

import hashlib
import json
import re
from functools import cache

import pytest

from rulec.lower import lower
from rulec.targets import TARGETS, Declined, target_files
from rulec.targets.api import describe_api
from tests.cli.support import WITH_GAP
from tests.targets.harness import CASE_NAMES, CASES, case_text, checked

BASKET = """\
rule かご(basket) v3
inputs
  low   : rate[step 0.5%] range >=0% <=10%
  high  : rate[step 0.5%] range >=1% <=20%
constraint low <= high
elements 品(items)
  重さ(weight) : mass[g] range >=0g <=2kg
  cold        : bool
count chilled over 品 where cold = true range >=0 <=7
sum load over 品 of 重さ range >=0g <=9kg
outputs
  fee : money[円] round up(10円)
result fee = chilled * 100円
"""


def described(rulec, path):
    ran = rulec("api", str(path))
    assert (ran.status, ran.err, ran.out.count("\n")) == (0, "", 1)
    return json.loads(ran.out)


def test_rule_and_preconditions(rulec, tmp_path):
    (tmp_path / "a.rule").write_bytes(BASKET.encode())
    api = described(rulec, "a.rule")
    assert list(api)[8:] == list(TARGETS)
    assert dict(list(api.items())[:8]) == {
        "rule": "かご",
        "alias": "basket",
        "version": "3",
        "source_sha256": hashlib.sha256(BASKET.encode()).hexdigest(),
        "sources": [],
        "preconditions": [
            {"kind": "constraint", "left": "low", "op": "<=", "right": "high"},
            {"kind": "sum", "name": "load", "over": "品", "of": "重さ", "max": 9000},
            {"kind": "length", "sequence": "品", "max": 7},
        ],
        "projection": None,
        "machine": None,
    }
    assert api["sql"] is None
    assert api["typescript"]["signature"] == (
        "export function basket(low: Rate, high: Rate, items: readonly Element[]): Yen"
    )
    assert api["ruby"]["params"][1]["range"] == {"min": 2, "max": 40}
    assert api["php"]["outputs"][0]["rounding"] == {"mode": "up", "grid": 10}


def test_machine(rulec):
    assert described(rulec, CASES / "machine.rule")["machine"] == {
        "name": "life",
        "carry": {"in": "現在", "out": "次"},
        "held": ["price"],
        "initial": "新規",
        "final": ["完了", "取消"],
    }


def test_rule_that_fails_check_prints_nothing(rulec, tmp_path):
    (tmp_path / "a.rule").write_text(WITH_GAP)
    ran = rulec("api", "a.rule")
    assert (ran.status, ran.out) == (1, "")
    assert "E101" in ran.err


def listed(inventory, wanted):
    """The strings under every key that `wanted` accepts, at any depth."""
    if isinstance(inventory, list):
        return [text for item in inventory for text in listed(item, wanted)]
    found = []
    for key, value in inventory.items() if isinstance(inventory, dict) else ():
        if wanted(key):
            found += [value] if isinstance(value, str) else value
        else:
            found += listed(value, wanted)
    return found


def squeezed(code):
    """Without what a formatter may add."""
    return re.sub(r",(?=[)}\]])", "", re.sub(r"\s", "", code))


def unfounded(inventory, code):
    """The names and signatures that the code does not have."""
    if not inventory["outputs"][1:]:  # a lone output is returned bare, under no name
        inventory = {**inventory, "outputs": []}
    if "returns" not in inventory:  # without a function, enums are data and have no identifiers
        inventory = {**inventory, "enums": []}
    names = listed(inventory, {"function", "traced", "record", "errors", "alias"}.__contains__)
    assert names
    words = set(re.findall(r"\w+", code))
    signatures = listed(inventory, lambda key: key.endswith("signature"))
    return [
        *(name for name in names if not words.issuperset(re.findall(r"\w+", name))),
        *(signature for signature in signatures if squeezed(signature) not in squeezed(code)),
    ]


@cache
def lowered(case):
    result = checked(case_text(case))
    program = lower(result.rule, result.verdicts)
    return program, describe_api(program, "")


def own_code(files):
    return "\n".join(file.content.decode(errors="replace") for file in files if not file.extra)


@pytest.mark.parametrize("target", TARGETS)
def test_every_listed_name_is_generated(target):
    for program, api in map(lowered, CASE_NAMES):
        files = target_files(program, target)
        assert (api[target] is None) == isinstance(files, Declined)
        if api[target]:
            assert unfounded(api[target], own_code(files)) == [], program.alias


def test_a_renamed_parameter_is_noticed():
    program, api = lowered("machine")
    code = own_code(target_files(program, "ruby")).replace("price", "cost")
    assert {"price", api["ruby"]["signature"]} <= set(unfounded(api["ruby"], code))
