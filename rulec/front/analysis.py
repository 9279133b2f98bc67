"""What the front end makes of one file."""

from collections.abc import Callable
from typing import TypeAlias

from msgspec import Struct

from rulec.front.resolve import Module
from rulec.origin.spans import Spans
from rulec.origin.written import SharedFile, WrittenRule
from rulec.report.finding import Finding


class Analysis(Struct, frozen=True):
    """`rule` is always well formed. After an error it holds the parts that could be understood,
    so that the checks on intervals can still report; it is None after a syntax error outside the
    rows of a table, if expanding an `apply` failed, or if there were too many errors to go on.
    """

    rule: WrittenRule | None
    spans: Spans
    findings: tuple[Finding, ...]
    example_findings: tuple[Finding, ...] = ()  # reported after the table proofs
    shared: SharedFile | None = None  # in place of a rule, for a sound file of `enums`


CheckNamed: TypeAlias = Callable[[Module], Analysis]
"""Checks, in full, a file that a rule imports from or applies."""
