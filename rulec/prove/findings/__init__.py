"""Runs the proofs of `rulec check`, and words what they decided as findings."""

from rulec.prove.findings.claims import check_claims
from rulec.prove.findings.guards import check_guards
from rulec.prove.findings.machine import check_machine, run_notes, run_witness
from rulec.prove.findings.obligations import check_obligations
from rulec.prove.findings.overflow import check_overflow
from rulec.prove.findings.rounding import with_rounding_example
from rulec.prove.findings.tables import check_sets
from rulec.prove.findings.trends import check_trends

__all__ = [
    "check_claims", "check_guards", "check_machine", "check_obligations", "check_overflow",
    "check_sets", "check_trends", "run_notes", "run_witness", "with_rounding_example",
]  # fmt: skip
