"""Finds a proved rule's test calls and their expected answers."""

from rulec.build.actions.proved import proved_rule
from rulec.build.jobs import VECTORS, Job, Result
from rulec.vectors import build_suite


def run(job: Job) -> Result:
    return Result(outputs={VECTORS: build_suite(*proved_rule(job), job.budget)})
