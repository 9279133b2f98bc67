"""What analysis is given about other files, and what it returns."""

from dataclasses import dataclass

from rulec.origin.spans import Spans
from rulec.origin.written import WrittenRule
from rulec.report.finding import Finding


@dataclass(frozen=True)
class Callee:
    """The file that an `apply` names, already checked."""

    data: bytes | None = None  # None if it could not be read
    unreadable: str = ""  # why not
    applies_others: bool = False  # it is then left unchecked, which also ends any cycle
    errors: tuple[str, ...] = ()  # codes
    rule: WrittenRule | None = None  # set only if it has no error


@dataclass(frozen=True)
class Analysis:
    """`rule` is always well formed. After an error it holds the parts that could be understood,
    so that the checks on intervals can still report; it is None if expanding an `apply` failed,
    or if there were too many errors to go on.
    """

    rule: WrittenRule | None
    spans: Spans
    findings: tuple[Finding, ...]
    example_findings: tuple[Finding, ...] = ()  # reported after the table proofs
