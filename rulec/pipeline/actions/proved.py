"""A proved rule as later stages get it: without positions or comments."""

from rulec.model.codec import from_json
from rulec.model.rule import Rule
from rulec.model.verdicts import Verdicts
from rulec.pipeline.jobs import MODEL, VERDICTS, Job


def proved_rule(job: Job) -> tuple[Rule, Verdicts]:
    return from_json(job.files[MODEL], Rule), from_json(job.files[VERDICTS], Verdicts)
