"""Certificates that rulec wrote at commit ae79b9b, which had fewer kinds of proof, still open."""

from pathlib import Path

import pytest

from tests.recheck.support import RULES

pytestmark = pytest.mark.process

STORED = Path(__file__).with_name("stored")


def verdict_on(rechecker, rule, *options):
    certificate = (STORED / f"{rule.stem}.json").read_bytes()
    beside = [STORED / "per_pair.rule"]
    return rechecker.on_bytes(certificate, rule.read_bytes(), *options, beside=beside)


@pytest.mark.parametrize(
    ("rule", "claims"),
    [
        (STORED / "handshakes.rule", ["first:pairs", "second:pairs"]),
        (RULES / "shares.rule", ["allocate"]),
    ],
)
def test_a_claim_without_its_proof_is_listed(rechecker, rule, claims):
    verdict = verdict_on(rechecker, rule)
    assert verdict.status == 0, verdict
    unproved = [line for line in verdict.reservations if line.startswith("not proved")]
    assert all(claim in line for claim, line in zip(claims, unproved, strict=True))
    assert verdict_on(rechecker, rule, "--strict").check == "strict"


def test_a_false_claim_without_its_proof_is_refused(rechecker):
    verdict = verdict_on(rechecker, STORED / "halves.rule")
    assert verdict.check == "claim" and "second:pairs" in verdict.out
