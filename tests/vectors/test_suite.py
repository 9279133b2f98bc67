"""The vector files: their lines are what the evaluator says, and are the same in every process."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from rulec.check import check_file
from rulec.evaluate.runner import answer_lines
from rulec.vectors import build_suite

RULES = Path(__file__).parents[2] / "rules"
SAMPLES = [
    "shipping/storage_booking.rule",
    "shipping/handling_surcharge.rule",
    "pricing/call_charge.rule",
    "pricing/cart_delivery.rule",
    "pricing/coupon_choice.rule",
    "lifecycles/rental_deposit.rule",
]


def suite_of(name):
    checked = check_file(RULES / name)
    files = build_suite(checked.rule, checked.verdicts).items()
    lines = {file.partition(".")[2]: content.decode().splitlines() for file, content in files}
    return checked, lines


@pytest.mark.process
@pytest.mark.parametrize("name", SAMPLES)
def test_a_runner_that_is_the_evaluator_passes(name):
    checked, lines = suite_of(name)

    def answers(ending):
        sent = map(str.encode, lines.get(ending, []))
        return list(answer_lines(checked.rule, checked.verdicts, sent))

    assert answers("jsonl") == lines["expected.jsonl"]
    assert answers("traces.jsonl") == lines.get("traces.expected.jsonl", [])
    stated = [json.loads(line) for line in lines["refused.jsonl"]]
    assert [json.loads(answer) for answer in answers("refused.jsonl")] == [
        {"refused": line["refused"], "error": line["error"]} for line in stated
    ]


@pytest.mark.process
@pytest.mark.parametrize(
    ("name", "faults"),
    [
        ("shipping/storage_booking.rule", ["is no date", "is a day number"]),
        ("billing/partial_refund.rule", ["is not <"]),
        ("pricing/cart_delivery.rule", ["is too long", "is too large", "is an unknown word"]),
        ("pricing/coupon_choice.rule", ["[exclusive, exclusive]", "is missing", "above its range"]),
    ],
)
def test_each_kind_of_fault_is_among_the_refusals(name, faults):
    reasons = [json.loads(line)["why"] for line in suite_of(name)[1]["refused.jsonl"]]
    assert [fault for fault in faults if not any(fault in why for why in reasons)] == []


def test_examples_and_scenarios_are_kept():
    lines = suite_of("lifecycles/rental_deposit.rule")[1]["traces.jsonl"]
    assert sum('"why":"scenario ' in line for line in lines) == 2
    lines = suite_of("pricing/coupon_choice.rule")[1]["jsonl"]
    assert sum('"why":"example ' in line for line in lines) == 5


@pytest.mark.process
def test_the_choice_does_not_depend_on_the_hash_seed(tmp_path):
    def written(seed):
        command = [sys.executable, "-m", "rulec", "vectors", *SAMPLES, "--out", tmp_path / seed]
        subprocess.run(command, cwd=RULES, env=os.environ | {"PYTHONHASHSEED": seed}, check=True)
        return {path.name: path.read_bytes() for path in (tmp_path / seed).iterdir()}

    assert written("1") == written("2") != {}
