"""Generates one target's folder for a proved rule."""

from functools import lru_cache

from rulec.build.jobs import MODEL, VERDICTS, Job, Outcome, Result
from rulec.core.codec import from_json
from rulec.core.tables import Verdicts
from rulec.lower import Program, lower
from rulec.origin.written import WrittenRule
from rulec.targets import Declined, target_files


@lru_cache(maxsize=1)  # a rule's targets come one after another
def _lowered(model: bytes, verdicts: bytes) -> Program:
    return lower(from_json(model, WrittenRule), from_json(verdicts, Verdicts))


def run(job: Job) -> Result:
    program = _lowered(job.files[MODEL], job.files[VERDICTS])
    files = target_files(program, job.variant)
    if isinstance(files, Declined):
        return Result(outcome=Outcome(declined=files.reason, alias=program.alias))
    wanted = (file for file in files if job.extras is None or file.extra in (None, *job.extras))
    folder = {file.path: file.content for file in wanted}
    return Result(outputs={job.variant: folder}, outcome=Outcome(alias=program.alias))
