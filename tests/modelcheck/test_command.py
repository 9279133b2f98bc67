"""`rulec test --proofs`. The manual's page shows its text."""

import json
from pathlib import Path

import pytest

from tests.modelcheck.support import FEE


@pytest.fixture
def generated(rulec):
    Path("fee.rule").write_text(FEE, "utf-8")
    assert rulec("gen", "fee.rule", "--out", "out", "--target", "rust").status == 0
    return Path("out/rust")


def proofs(rulec, *flags):
    ran = rulec("test", "out", "--proofs", "--format", "json", *flags)
    document = json.loads(ran.out)
    results = [result for result in document["results"] if result["via"] == "proof"]
    return ran.status, results, document["skipped"]


def test_without_an_engine_it_is_a_named_skip(rulec, generated, monkeypatch):
    monkeypatch.setenv("PATH", "")
    status, results, skipped = proofs(rulec, "--toolchains", "host", "--require-all")
    assert (status, results) == (1, [])
    assert skipped[-1].startswith("proof of fee: ")


def test_a_damaged_plan_fails(rulec, generated, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (generated / "fee_proof.json").write_text("{")
    status, [result], _ = proofs(rulec, "--toolchains", "host")
    assert (status, result["ok"]) == (1, False)
    assert "generate it again" in result["error"]
