"""Assertions that rulec says about a random rule what brute force finds."""

import os
from collections import Counter
from contextlib import contextmanager
from random import Random

from rulec.certificate import certify
from rulec.check import check
from rulec.evaluate import Evaluator, NoRow, Refusal
from rulec.evaluate.wire import read_call
from tests.brute_force.meaning import Definition, Gap, Refused
from tests.brute_force.truth import SetTruth, claim_holds, is_admitted, scopes_by_item
from tools import recheck

SET_CODES = {"E101", "E102", "E105", "W105", "W110", "W114", "W117", "W201"}
UNUSED = "W111"  # random rules do not try to use all that they declare


def samples(make_rule, usual_count):
    """Seeded rules. RULEC_SEEDS=5000, or RULEC_SEEDS=1000:5000, chooses other seeds."""
    bounds = os.environ.get("RULEC_SEEDS", str(usual_count)).split(":")
    return ((seed, make_rule(Random(seed))) for seed in range(*map(int, bounds)))


@contextmanager
def reported(seed, rule):
    try:
        yield
    except Exception as failure:
        failure.add_note(f"seed {seed}:\n{rule.text()}")
        raise


def checked_by_rulec(rule):
    return check(rule.text().encode(), read=_no_files)


def _no_files(path):
    raise FileNotFoundError(path)


def with_code(findings, *codes):
    return [finding for finding in findings if finding.code in codes]


def assert_agreement(rule, checked, folder, other_codes=()):
    """Returns labels for what was compared, so that a test can see what its sample holds."""
    scopes = scopes_by_item(rule, rule.calls())
    codes = {finding.code for finding in checked.findings}
    assert codes <= {*SET_CODES, UNUSED, "E112", "E150", "W115", *other_codes}, checked.findings
    if "E150" in codes:
        answers = (_brute_force_answer(rule, *call) for call in rule.calls())
        assert all(isinstance(answer, str) for answer in answers), "a call passes the range"
        return {"E150"}
    _assert_idle_arms_are_idle(rule, checked.findings, scopes)
    derives = [item for item in rule.items if isinstance(item, Definition) and item.claim]
    too_tight = [item for item in derives if not claim_holds(item, scopes[id(item)])]
    assert len(with_code(checked.findings, "E112")) == len(too_tight), "derive ranges"
    if too_tight:
        return {"E112"}
    compared = assert_same_set_verdicts(rule, checked.findings, scopes)
    compared |= assert_same_answers(rule, checked)
    if checked.ok:
        assert_certificate_accepted(rule, checked, folder)
        compared.add("proved")
    return compared


def assert_same_set_verdicts(rule, findings, scopes):
    compared = set()
    for table_set in rule.sets():
        names = {table.name for table in table_set.tables}
        own = [f for f in with_code(findings, *SET_CODES) if f.table in names]
        truth = SetTruth(table_set, scopes[id(table_set)])
        _assert_nothing_false(truth, own)
        exact = table_set.exact and not _rests_on_refused_calls(rule, table_set, truth, own)
        if exact:
            _assert_nothing_more_or_less(truth, own)
        for finding in with_code(own, "E101", "E105", "W105"):
            _assert_witness(rule, table_set, finding, exact)
        compared |= {f.code for f in own} if exact else {"approximate"}
        if with_code(own, "E101", "E105", "W114"):
            break  # what later sets receive from this one is not defined
    return compared


def _assert_idle_arms_are_idle(rule, findings, scopes):
    for finding in with_code(findings, "W115"):
        verdicts = rule.sets()[-1]
        dead = SetTruth(verdicts, scopes[id(verdicts)]).dead
        given = {row.outputs[0].text for id_, row in verdicts.rows().items() if id_ not in dead}
        arm = rule.text().splitlines()[finding.spans[0].line - 1]
        assert arm.split()[0] not in given, "an arm that is taken was called idle"


def _rests_on_refused_calls(rule, table_set, truth, findings):
    """Whether a finding lacks a call because the rule refuses every call that would show it."""
    if all(f.witness.call for f in with_code(findings, "E101", "W105", "W114")):
        return False
    admitted = (call for call in rule.calls() if is_admitted(rule, call))
    scopes = scopes_by_item(rule, admitted)[id(table_set)]
    return SetTruth(table_set, scopes).matches != truth.matches


def _rows(finding):
    return tuple((row.table, row.row) for row in finding.rows)


def _pairs(findings, *codes):
    return [_rows(finding) for finding in with_code(findings, *codes)]


def _dead(findings):
    return [(finding.table, finding.row) for finding in with_code(findings, "E102", "W201")]


def _tables(findings, code):
    return Counter(finding.table for finding in with_code(findings, code))


def _assert_nothing_false(truth, findings):
    """Silence is a claim too: that there is no gap, no overlap and no shadow."""
    assert with_code(findings, "E101") or not truth.has_gap, "a gap was missed"
    assert truth.conflicts <= set(_pairs(findings, "E105", "W114")), "an overlap was missed"
    assert not truth.beats & set(_pairs(findings, "E105", "W114")), "ordered rows conflict"
    assert truth.shadows()[0] <= set(_pairs(findings, "W105")), "a shadow was missed"
    assert set(_dead(findings)) <= truth.dead, "a live row was called dead"
    assert _tables(findings, "W110") <= Counter(truth.needless_policies()), "`first` is needed"
    assert _tables(findings, "W117") <= Counter(truth.idle_overrides()), "an override is needed"


def _assert_nothing_more_or_less(truth, findings):
    assert len(with_code(findings, "E101")) == truth.has_gap, "gaps"
    assert sorted(_pairs(findings, "E105")) == sorted(truth.conflicts), "overlaps"
    assert not with_code(findings, "W114"), "a linear overlap was left undecided"
    assert set(_pairs(findings, "W105")) <= truth.shadows()[1], "shadows"
    assert sorted(_dead(findings)) == sorted(truth.dead), "dead rows"
    assert _tables(findings, "W110") == Counter(truth.needless_policies()), "needless policies"
    assert _tables(findings, "W117") == Counter(truth.idle_overrides()), "idle overrides"


def _assert_witness(rule, table_set, finding, exact):
    if finding.witness.call is None:
        assert finding.code != "E105" and not exact, f"{finding.code} has no witness"
        return
    scopes = scopes_by_item(rule, [rule.from_wire(finding.witness.call)])[id(table_set)]
    matches = [set(table_set.matching(scope)) for scope in scopes]
    if finding.code == "E101":
        assert set() in matches, f"{finding.witness.call} is not in a gap"
    else:
        both = set(_rows(finding))
        assert any(both <= match for match in matches), f"{finding.witness.call} misses {both}"


def assert_same_answers(rule, checked):
    """Also for a rule with errors: the first row that matches fires, or none does."""
    evaluator = Evaluator(checked.rule)
    kinds = set()
    for inputs, elements in rule.calls():
        message = rule.to_wire(inputs, elements)
        expected = _brute_force_answer(rule, inputs, elements)
        assert _rulec_answer(evaluator, message) == expected, message
        kinds.add(expected if isinstance(expected, str) else "answered")
    return kinds


def _brute_force_answer(rule, inputs, elements):
    try:
        return rule.run(inputs, elements)
    except Gap:
        return "no row"
    except Refused as refusal:
        return f"refused {refusal}"


def _rulec_answer(evaluator, message):
    try:
        outcome = evaluator.run(read_call(evaluator.rule, message))
    except NoRow:
        return "no row"
    except Refusal as refusal:
        return f"refused {refusal.kind}"
    return outcome.outputs, [(fired.table, fired.row) for fired in outcome.trace]


def assert_certificate_accepted(rule, checked, folder):
    source, certificate = folder / "sample.rule", folder / "certificate.json"
    source.write_text(rule.text())
    certificate.write_bytes(certify(checked.rule, checked.evidence))
    assert recheck.main(["--rule", str(source), str(certificate)]) == 0, "certificate refused"
