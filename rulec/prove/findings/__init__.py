"""Words what the proofs decided as findings."""
