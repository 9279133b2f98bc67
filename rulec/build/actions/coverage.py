"""Audits a rule's vectors."""

from msgspec.structs import asdict

from rulec.build.actions.proved import proved_rule
from rulec.build.jobs import VECTORS, Job, Result, reported
from rulec.vectors import audit

_MOST_SHOWN = 10


def run(job: Job) -> Result:
    coverage = audit(*proved_rule(job), job.folders[VECTORS], budget=job.budget)
    lines = []
    for criterion in coverage.criteria:
        if criterion.missing:
            lines.append(f"{criterion.name}: {criterion.satisfied} of {criterion.total} are met")
            lines += [f"  {miss.what}: {miss.hint}" for miss in criterion.missing[:_MOST_SHOWN]]
    return reported(job, coverage.ok, asdict(coverage), "\n".join(lines))
