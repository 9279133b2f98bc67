"""Random state machines: claims, shortest traces and reachability against a search of every run."""

import pytest

from rulec.prove.machine import claims
from tests.brute_force.agreement import (
    assert_agreement,
    checked_by_rulec,
    reported,
    samples,
    with_code,
)
from tests.brute_force.machines import CLAIMS, Runs, random_machine_rule

MACHINE_CODES = (*CLAIMS, "W125", "W126", "W127")


@pytest.mark.campaign
@pytest.mark.parametrize("few_classes", [claims._FEW_CLASSES, 0], ids=["apart", "merged"])
def test_random_machines_agree_with_brute_force(tmp_path, monkeypatch, few_classes):
    monkeypatch.setattr(claims, "_FEW_CLASSES", few_classes)
    compared = set()
    for seed, rule in samples(random_machine_rule, 100):
        with reported(seed, rule):
            checked = checked_by_rulec(rule)
            compared |= assert_agreement(rule, checked, tmp_path, MACHINE_CODES)
            if not with_code(checked.findings, "E101"):
                compared |= assert_same_claims(rule, checked.findings)
    verdicts = {*CLAIMS, *(f"no {code}" for code in CLAIMS)}
    assert compared >= {*verdicts, *(f"linked: {v}" for v in verdicts), "W125", "W126", "proved"}


def assert_same_claims(rule, findings):
    runs, machine = Runs(rule), rule.machine
    shortest = shortest_traces(rule, runs, findings)
    states = {spanned_text(rule, finding) for finding in with_code(findings, "W125")}
    rows = {finding.row for finding in with_code(findings, "W126")}
    unreached_states = set(machine.state.domain) - runs.states
    unreached_rows = {number for _, number in rule.sets()[0].rows()} - runs.rows
    codes = {finding.code for finding in findings}
    if not machine.exact:
        assert shortest.keys() == runs.shortest.keys() or "W127" in codes, "a claim passed falsely"
        assert states <= unreached_states and rows <= unreached_rows
        return codes & {"W127"}
    assert shortest == runs.shortest
    assert (states, rows) == (unreached_states, unreached_rows)
    assert "W127" not in codes
    kept = {f"no {code}" for code in CLAIMS if code not in codes}
    return codes | kept | {f"linked: {verdict}" for verdict in codes | kept if machine.is_linked}


def shortest_traces(rule, runs, findings):
    """By code. Each trace is replayed, and must break its claim."""
    lengths = {}
    for finding in with_code(findings, *CLAIMS):
        calls = [rule.from_wire(call.inputs)[0] for call in finding.witness.trace]
        assert finding.code in runs.broken_by(calls, finding.witness.inputs), finding.witness
        lengths[finding.code] = min(len(calls), lengths.get(finding.code, len(calls)))
    return lengths


def spanned_text(rule, finding):
    span = finding.spans[0]
    return rule.text().splitlines()[span.line - 1][span.column - 1 :][: span.length]
