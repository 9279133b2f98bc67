"""The generated Rust and the certificate's tables to the model checker's verdict."""

import msgspec

from rulec.modelcheck.checking import PLAN_SUFFIX, explained, model_check, read_plan
from rulec.pipeline.jobs import Job, Outcome, Result, reported
from rulec.toolchains import ToolchainError


def run(job: Job) -> Result:
    assert job.place is not None
    code, [excerpt] = job.folders["rust"], job.files.values()
    code = {name.removeprefix("rust/"): content for name, content in code.items()}
    [plan] = (read_plan(content) for name, content in code.items() if name.endswith(PLAN_SUFFIX))
    try:
        with job.place() as place:
            report = model_check(code, plan, excerpt, place)
    except ToolchainError as error:
        return Result(ok=False, message=str(error))
    result = reported(job, report.ok, msgspec.structs.asdict(report), explained(report))
    return msgspec.structs.replace(result, outcome=Outcome(undecided=report.undecided))
