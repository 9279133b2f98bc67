"""Proves that a rule's lowered program is equal to the rule."""

from msgspec.structs import asdict, replace

from rulec.build.actions.lowered import lowered_rule
from rulec.build.jobs import Job, Outcome, Result, reported
from rulec.equivalence.checking import prove_lowering


def run(job: Job) -> Result:
    found = prove_lowering(lowered_rule(job), job.budget)
    result = reported(job, found.status != "refuted", asdict(found), found.explained)
    if found.status != "undecided":
        return result
    claim = f"that its generated code computes it ({found.reason})"
    return replace(
        result, message=found.explained, outcome=Outcome(undecided=1, unguarded=(claim,))
    )
