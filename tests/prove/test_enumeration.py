"""Verdicts on rules with guards, lists and claims, against running every short call."""

import os
from collections import Counter

import pytest

from rulec.certificate import certify
from rulec.check import check
from rulec.evaluate import Evaluator, NoRow
from rulec.evaluate.wire import read_call
from rulec.prove import Equals, Found, Impossible, Space
from tests.prove.list_rules import RandomRule
from tests.recheck.support import run_on_bytes

SEEDS = range(*map(int, os.environ.get("RULEC_SEEDS", "16").split(":")))


@pytest.mark.campaign
def test_no_verdict_is_false():
    seen = Counter()
    for seed in SEEDS:
        sample = RandomRule(seed)
        try:
            seen.update(compare(sample))
        except Exception as failure:
            failure.add_note(f"seed {seed}:\n{sample.text}")
            raise
    print(seen)
    assert seen.keys() >= {"gap", "dead row", "true claim", "false claim", "E150", "certified"}
    assert seen["false claim left undecided"] == 0


def compare(sample):
    source = sample.text.encode()
    checked = check(source, read=None, budget=300_000)
    assert checked.rule, checked.findings
    evaluator = Evaluator(checked.rule)
    outcomes = [evaluator.attempt(call) for call in sample.calls()]
    answered = [outcome for outcome in outcomes if not outcome.failures]

    def run(call):
        return evaluator.attempt(read_call(checked.rule, call))

    if closed := with_code(checked, "E150"):
        over = closed[0].notes[0].values.get("list")
        assert not [each for each in answered if not over or each.element_values[over]]
        yield "E150"
        return
    yield from compare_tables(checked, outcomes, run)
    yield from compare_claims(sample, checked, answered, run)
    if checked.ok:
        yield from compare_searches(sample, checked.rule, answered)
        yield from compare_reach(checked, answered, run)
        result = run_on_bytes(certify(checked.rule, checked.evidence), source)
        assert result.status == 0, result
        yield "certified"
    elif not with_code(checked, "E101") and (faults := with_code(checked, "E210", "E102")):
        sample.drop({finding.spans[0].line for finding in faults})
        yield from compare(sample)


def with_code(checked, *codes):
    return [finding for finding in checked.findings if finding.code in codes]


def gap_of(outcome):
    """The table in whose gap the call ends, before anything refuses it."""
    first = outcome.failures[0] if outcome.failures else None
    return first.table if isinstance(first, NoRow) else None


def compare_tables(checked, outcomes, run):
    gaps = with_code(checked, "E101")
    missed = set(map(gap_of, outcomes)) - {None} - {finding.table for finding in gaps}
    assert not missed, "a gap was missed"
    for finding in (finding for finding in gaps if finding.witness.call):
        failures = run(finding.witness.call).failures
        assert any(getattr(each, "table", None) == finding.table for each in failures)
        assert isinstance(failures[0], NoRow), "the witness is refused before its table"
        yield "gap"
    fired = {row for outcome in outcomes if not outcome.failures for row in outcome.trace}
    assert fired.isdisjoint(checked.verdicts.dead_rows), "a live row was called dead"
    yield from ["dead row"] * len(checked.verdicts.dead_rows)


def compare_claims(sample, checked, answered, run):
    findings = {finding.spans[0].line: finding for finding in with_code(checked, "E210", "W210")}
    for line in sample.claims:
        finding, is_true = findings.get(line), all(sample.holds(line, each) for each in answered)
        if finding and finding.code == "E210":
            outcome = run(finding.witness.call)
            assert not outcome.failures and not sample.holds(line, outcome), line
            yield "false claim"
        elif finding:
            yield "undecided" if is_true else "false claim left undecided"
        elif not with_code(checked, "E101"):
            assert is_true, f"the false claim on line {line} was proved"
            yield "true claim"


def compare_searches(sample, rule, answered):
    """What the vectors ask: a call in which a value is exactly so."""
    space = Space(rule, budget=300_000)
    for name in (names[-1] for names in sample.names.values()):
        taken = {space.values_of(outcome).get(name) for outcome in answered}
        for value in map(space.system.numbering(name).value, range(-1, 4)):
            answer = space.find([Equals(name, value)])
            assert not (isinstance(answer, Impossible) and value in taken), (name, value)
            if isinstance(answer, Found):
                assert space.values_of(answer.outcome)[name] == value
            yield f"search: {type(answer).__name__}"


def compare_reach(checked, answered, run):
    fired = {row for outcome in answered for row in outcome.trace}
    for group in checked.rule.sets():
        for row, entry in zip(
            group.row_ids(), checked.evidence.sets[group.name].reach, strict=True
        ):
            if entry.call is not None:
                outcome = run(entry.call)
                assert not outcome.failures and row in outcome.trace, row
            else:
                assert row not in fired, f"no call was found for {row}"
            yield "reached" if entry.call is not None else "not reached"
