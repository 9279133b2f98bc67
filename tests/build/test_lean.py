"""`recheck:ID:lean`, which runs only on request."""

import json
import os

import pytest

from rulec.toolchains import Resolver, Skip

pytestmark = pytest.mark.process

TASK = "recheck:fee:lean"


@pytest.fixture
def with_lean(built):
    if isinstance(toolchain := Resolver("auto").resolve("lean"), Skip):
        pytest.skip(toolchain.reason)
    built.environment["PATH"] = os.environ["PATH"]
    built.configure(toolchains="auto")
    return built


def test_without_lean_it_is_a_named_skip(built):
    assert built.run("require_all=1")["skipped"] == []
    (skip,) = built.run(TASK)["skipped"]
    assert skip["task"] == TASK and "lean is not on PATH" in skip["reason"]
    assert built.run(TASK, "require_all=1", status=1)["failed"] == [TASK]


@pytest.mark.toolchain
def test_its_verdict_lasts_as_long_as_the_certificate(with_lean):
    result = with_lean.build / "fee/recheck-lean.json"
    assert with_lean.run(TASK)["ran"] == [TASK]
    assert json.loads(result.read_bytes())["verdict"].startswith("ok ")
    assert "recheck.py" in json.loads(result.read_bytes())["not_checked"][0]
    assert with_lean.run("-a", "certificate")["failed"] == []
    assert with_lean.run(TASK)["ran"] == []
    with_lean.append("rules/fee.rule", "# a note\n")
    with_lean.run()
    assert not result.exists()
    assert with_lean.run(TASK)["ran"] == [TASK]
    with_lean.doit("clean")
    assert not result.exists()


@pytest.mark.toolchain
def test_it_refuses_a_false_certificate(with_lean):
    with_lean.copy_rulec()
    with_lean.append(
        "rulec/build/actions/certificate.py",
        """
        def run(job, real=run):
            outputs = real(job).outputs
            false = outputs[CERTIFICATE].replace(b'"covered",0', b'"covered",1')
            return Result(outputs={**outputs, CERTIFICATE: false})
        """,
    )
    report = with_lean.run(TASK, status=1)
    assert report["failed"] == [TASK] and "FAILED [" in report["output"]


@pytest.mark.toolchain
def test_an_edit_to_the_proofs_makes_only_it_stale(with_lean):
    with_lean.copy_rulec()
    with_lean.run("rule", TASK)
    with_lean.append("proofs/Rulec.lean", "-- a note\n")
    statuses = with_lean.statuses()
    assert (statuses[TASK], statuses["rule:fee"]) == ("R", "U")
