"""Checks a rule against the documents that it was copied from.

Checking reads only local copies. `fetching`, `pinning` and `outdated` are the `rulec source`
commands, and nothing else imports them or the libraries that they use.
"""

from contextlib import suppress
from dataclasses import dataclass

from rulec.front.resolve import Reader
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Findings, TooManyFindings
from rulec.origin.written import WrittenRule
from rulec.report.finding import Finding


@dataclass(frozen=True)
class Cited:
    """What a rule's sources say of it, and how many amounts and thresholds were compared."""

    findings: tuple[Finding, ...] = ()
    agreed: int = 0
    unplaced: int = 0

    def __add__(self, other: "Cited") -> "Cited":
        counts = self.agreed + other.agreed, self.unplaced + other.unplaced
        return Cited(self.findings + other.findings, *counts)


def check_sources(file: tree.File, rule: WrittenRule | None, read: Reader) -> Cited:
    """Without a `rule`, as after an error in its declarations, only the pins are checked."""
    if not file.sources:
        return Cited()
    from rulec.sources.pins import check_pins  # most rules need none of it

    findings, agreed, unplaced = Findings(), 0, 0
    with suppress(TooManyFindings):
        if (texts := check_pins(file, read, findings)) and rule:
            from rulec.sources.comparison import compare_rows

            faults, agreed, unplaced = compare_rows(file, rule, texts)
            for fault in faults:
                findings.report(fault)
    return Cited(tuple(findings), agreed, unplaced)
