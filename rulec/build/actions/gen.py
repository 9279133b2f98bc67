"""Generates one target's folder for a proved rule."""

from rulec.build.actions.proved import Proved, proved_rule
from rulec.build.jobs import Job, Outcome, Result
from rulec.lower import Program, lower
from rulec.targets import Declined, target_files

_latest: tuple[Proved, Program] | None = None  # a rule's targets come one after another


def _lowered(proved: Proved) -> Program:
    global _latest
    if _latest is None or _latest[0] is not proved:
        _latest = proved, lower(*proved)
    return _latest[1]


def run(job: Job) -> Result:
    program = _lowered(proved_rule(job))
    files = target_files(program, job.variant)
    if isinstance(files, Declined):
        return Result(outcome=Outcome(declined=files.reason, alias=program.alias))
    wanted = (file for file in files if job.extras is None or file.extra in (None, *job.extras))
    folder = {file.path: file.content for file in wanted}
    return Result(outputs={job.variant: folder}, outcome=Outcome(alias=program.alias))
