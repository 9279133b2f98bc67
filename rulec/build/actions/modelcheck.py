"""Model-checks the generated Rust against the certificate's tables."""

import msgspec

from rulec.build.jobs import TABLES, Job, Outcome, Result, reported
from rulec.certificate.excerpt import excerpt_of
from rulec.modelcheck.checking import PLAN_SUFFIX, explained, model_check, read_plan
from rulec.modelcheck.results import Broken


def run(job: Job) -> Result:
    """`rulec test` has no certificate, so there the tables come from the plan's rule."""
    assert job.environment is not None
    code = job.folders["rust"]
    plan = read_plan(code[job.alias + PLAN_SUFFIX])
    tables = job.files[TABLES] if TABLES in job.files else excerpt_of(plan.rule)
    try:
        with job.environment() as environment:
            report = model_check(code, plan, tables, environment)
    except Broken as problem:
        return Result(ok=False, message=str(problem))
    result = reported(job, report.ok, msgspec.structs.asdict(report), explained(report))
    return msgspec.structs.replace(result, outcome=Outcome(undecided=report.undecided))
