"""Assertions that rulec says about a random rule with formulas what brute force finds."""

import json

from rulec.evaluate.runner import answer_lines
from tests.brute_force.agreement import assert_certificate_accepted, with_code
from tests.brute_force.formula_meaning import Fault
from tests.brute_force.meaning import Definition, Gap, Refused

OF_TABLES = {"E101", "E105"}
OF_FORMULAS = {"E108", "E112", "E132", "E139", "E211"}


def outcome(rule, inputs):
    """The record of a call, or "refused", or the code of the error that it proves."""
    scopes = []
    try:
        answers, trace = rule.run(inputs, watch=lambda item, scope: scopes.append(scope))
    except Refused:
        return "refused"
    except Gap:
        return "E101"
    except Fault as fault:
        return fault.args[0]
    for item in (item for item in rule.items if isinstance(item, Definition) and item.claim):
        if not item.claim[0] <= scopes[0][item.name.text] <= item.claim[1]:
            return "E112"
    sent = {o.name.text: o.name.kind.to_wire(answers[o.name.text]) for o in rule.outputs}
    return sent, trace


def assert_formulas_agree(rule, checked, folder):
    """Returns labels for what was compared, so that a test can see what its sample holds."""
    outcomes = [(inputs, outcome(rule, inputs)) for inputs, _ in rule.calls()]
    due = {each for _, each in outcomes if isinstance(each, str)} - {"refused"}
    errors = [finding for finding in checked.findings if finding.is_error]
    codes = {finding.code for finding in errors}
    if "E115" in codes and any(item.names[0].kind.optional for item in rule.items):
        return {"E115"}  # an optional column cannot pass on a quotient
    assert codes <= {*OF_TABLES, *OF_FORMULAS, "E102", "E109"}, errors
    if due:
        return _assert_faults_are_found(rule, checked, due)
    assert not [error for error in errors if error.witness.call], "a sound call is called faulty"
    fired = {row for _, each in outcomes if each != "refused" for row in each[1]}
    idle = {row for table_set in rule.sets() for row in table_set.rows()} - fired
    dead = {(each.table, each.row) for each in with_code(checked.findings, "E102", "W201")}
    assert dead <= idle, "a live row was called dead"
    if codes - {"E102"}:
        return {f"{code} without a call" for code in codes - {"E102"}}
    assert dead == idle, "a dead row was missed"
    _assert_same_answers(rule, checked, outcomes)
    if codes:
        return codes
    assert_certificate_accepted(rule, checked, folder)
    return {"proved"}


def _assert_faults_are_found(rule, checked, due):
    reported = {finding.code.replace("W114", "E105") for finding in checked.findings}
    # A fault in a table's formula may hide one in its rows, and the other way round.
    is_mixed = due & OF_TABLES and due & OF_FORMULAS
    assert due & reported if is_mixed else due <= reported, f"{due} was missed: {checked.findings}"
    for finding in with_code(checked.findings, *OF_TABLES, *OF_FORMULAS):
        if finding.witness.call:
            shown = outcome(rule, rule.from_wire(finding.witness.call)[0])
            assert isinstance(shown, str) and shown in due, f"{finding.witness.call} is sound"
    return due & reported


def _assert_same_answers(rule, checked, outcomes):
    lines = [json.dumps({"in": rule.to_wire(inputs)}).encode() for inputs, _ in outcomes]
    answers = map(json.loads, answer_lines(checked.rule, checked.verdicts, lines))
    for line, answer, (_, expected) in zip(lines, answers, outcomes, strict=True):
        trace = [(each["table"], each["row"]) for each in answer.get("trace", ())]
        given = "refused" if "refused" in answer else (answer["observed"], trace)
        assert given == expected, f"{line}: {given}, and not {expected}"
