"""The generated Rust and the certificate's tables to the model checker's verdict."""

import msgspec

from rulec.build.jobs import TABLES, Job, Outcome, Result, reported
from rulec.modelcheck.checking import PLAN_SUFFIX, explained, model_check, read_plan
from rulec.toolchains import ToolchainError


def run(job: Job) -> Result:
    assert job.place is not None
    code = job.folders["rust"]
    plan = read_plan(code[job.alias + PLAN_SUFFIX])
    try:
        with job.place() as place:
            report = model_check(code, plan, job.files[TABLES], place)
    except ToolchainError as error:
        return Result(ok=False, message=str(error))
    result = reported(job, report.ok, msgspec.structs.asdict(report), explained(report))
    return msgspec.structs.replace(result, outcome=Outcome(undecided=report.undecided))
