"""Generates one target's folder for a proved rule."""

from rulec.build.actions.lowered import lowered_rule
from rulec.build.jobs import Job, Outcome, Result
from rulec.targets import Declined, target_files


def run(job: Job) -> Result:
    program = lowered_rule(job)
    files = target_files(program, job.variant)
    if isinstance(files, Declined):
        return Result(outcome=Outcome(declined=files.reason, alias=program.alias))
    wanted = (file for file in files if job.extras is None or file.extra in (None, *job.extras))
    folder = {file.path: file.content for file in wanted}
    return Result(outputs={job.variant: folder}, outcome=Outcome(alias=program.alias))
