"""A proved rule as later stages get it: without positions or comments."""

from rulec.build.jobs import MODEL, VERDICTS, Job
from rulec.core.codec import from_json
from rulec.core.rule import Rule
from rulec.core.verdicts import Verdicts


def proved_rule(job: Job) -> tuple[Rule, Verdicts]:
    return from_json(job.files[MODEL], Rule), from_json(job.files[VERDICTS], Verdicts)
