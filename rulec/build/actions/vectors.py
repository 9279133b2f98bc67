"""Finds a proved rule's test calls and their expected answers."""

from rulec.build.actions.proved import proved_rule
from rulec.build.jobs import VECTORS, Job, Result
from rulec.vectors import build_suite


def run(job: Job) -> Result:
    notes: list[str] = []
    suite = build_suite(*proved_rule(job), job.budget, notes.append)
    return Result(outputs={VECTORS: suite}, message="\n".join(notes))
