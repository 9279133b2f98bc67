"""Checks a file and writes its findings, with evidence and verdicts if it is a sound rule."""

from rulec.build.actions.checking import check_rule, rendered
from rulec.build.jobs import EVIDENCE, FINDINGS, VERDICTS, Job, Outcome, Result
from rulec.check import check
from rulec.core.codec import to_json
from rulec.report import json_lines, ledger
from rulec.writing import Content

# Neither stops publishing: generated code guards the first, and the second is no claim of a proof.
_TOLERATED = ("W114", "W204")


def run(job: Job) -> Result:
    checked = check_rule(job, check)
    findings = checked.findings
    outputs: dict[str, Content] = {FINDINGS: json_lines.render(findings, job.path).encode()}
    if checked.ok and not checked.shared:
        outputs |= {EVIDENCE: to_json(checked.evidence), VERDICTS: to_json(checked.verdicts)}
    undecided = [finding for finding in findings if ledger.entry(finding.code).is_undecided]
    outcome = Outcome(
        warnings=sum(not finding.is_error for finding in findings),
        undecided=len(undecided),
        unguarded=tuple(
            f"{finding.code} on line {finding.spans[0].line}"
            for finding in undecided
            if finding.code not in _TOLERATED
        ),
    )
    return Result(checked.ok, outputs, rendered(job, checked), outcome)
