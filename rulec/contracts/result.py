"""What checking a rule against its contracts gives back."""

from dataclasses import dataclass, field
from typing import Any

from rulec.origin.written import WrittenRule
from rulec.report.finding import Finding, Prose


@dataclass
class CheckedContracts:
    rule: WrittenRule  # with its shapes and projections
    findings: list[Finding]  # the analysis's too, since a tied enum turns W111 into E033
    remarks: list[Prose] = field(default_factory=list)
    evidence: list[dict[str, Any]] = field(default_factory=list)
