"""Lowers a job's rule. The latest program is kept, as a rule's tasks come one after another."""

from rulec.build.actions.proved import Proved, proved_rule
from rulec.build.jobs import Job
from rulec.lower import Program, lower

_latest: tuple[Proved, Program] | None = None


def lowered_rule(job: Job) -> Program:
    global _latest
    proved = proved_rule(job)
    if _latest is None or _latest[0] is not proved:
        _latest = proved, lower(*proved)
    return _latest[1]
