"""Reads a proved rule as later stages get it: without positions or comments."""

from rulec.build.jobs import MODEL, VERDICTS, Job
from rulec.core.codec import from_json
from rulec.core.verdicts import Verdicts
from rulec.origin.written import WrittenRule


def proved_rule(job: Job) -> tuple[WrittenRule, Verdicts]:
    return from_json(job.files[MODEL], WrittenRule), from_json(job.files[VERDICTS], Verdicts)
