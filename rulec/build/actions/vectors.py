"""Finds a proved rule's test calls and their expected answers."""

from rulec.build.jobs import MODEL, VECTORS, VERDICTS, Job, Result
from rulec.core.codec import from_json
from rulec.core.tables import Verdicts
from rulec.origin.written import WrittenRule
from rulec.vectors import build_suite


def proved_rule(job: Job) -> tuple[WrittenRule, Verdicts]:
    return from_json(job.files[MODEL], WrittenRule), from_json(job.files[VERDICTS], Verdicts)


def run(job: Job) -> Result:
    return Result(outputs={VECTORS: build_suite(*proved_rule(job), job.budget)})
