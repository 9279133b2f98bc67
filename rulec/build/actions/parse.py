"""Reads a rule into its model. Warnings are left to `prove`, which finds them all again."""

from rulec.build.actions.checking import check_rule, rendered
from rulec.build.jobs import FINDINGS, MODEL, Job, Result
from rulec.check import read_rule
from rulec.core.codec import to_json
from rulec.report import json_lines


def run(job: Job) -> Result:
    checked = check_rule(job, read_rule)
    if not checked.ok:
        findings = json_lines.render(checked.findings, job.path).encode()  # for the report only
        return Result(False, {FINDINGS: findings}, rendered(job, checked))
    return Result(outputs={MODEL: to_json(checked.rule)})
