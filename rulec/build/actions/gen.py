"""A proved rule to one target's folder."""

from rulec.build.actions.proved import proved_rule
from rulec.build.jobs import Job, Outcome, Result
from rulec.targets import Declined, generate


def run(job: Job) -> Result:
    rule, verdicts = proved_rule(job)
    generated = generate(rule, verdicts, job.variant)
    if isinstance(generated, Declined):
        return Result(outcome=Outcome(declined=generated.reason, alias=rule.origin.alias))
    return Result(outputs={job.variant: generated}, outcome=Outcome(alias=rule.origin.alias))
