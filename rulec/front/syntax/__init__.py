"""Parses the bytes of a rule file into a syntax tree.

Lines and cells are split by hand and parsed one at a time, so one mistake never hides or causes
another, and a cell that a table repeats is parsed once.
"""

from contextlib import suppress

from msgspec import Struct

from rulec.front.syntax.faults import Findings, TooManyFindings
from rulec.front.syntax.limits import MAX_FILE_BYTES
from rulec.front.syntax.lines import read_lines
from rulec.front.syntax.reader import Reader
from rulec.front.syntax.sections import read_file
from rulec.front.syntax.tree import File, Name
from rulec.report.finding import Finding, Span

__all__ = ["MAX_FILE_BYTES", "Parsed", "parse"]


class Parsed(Struct, frozen=True):
    partial: File  # every line and cell that parses, whatever the findings
    findings: tuple[Finding, ...]

    @property
    def tree(self) -> File | None:
        """None after any finding, so that part of a rule is never taken for the whole."""
        return None if self.findings else self.partial


def parse(data: bytes, path: str = "") -> Parsed:
    """`path` becomes the file of every span."""
    file, findings = File(Name("", Span(1, 1, 0, path))), Findings()
    with suppress(TooManyFindings), findings.caught():
        file.lines = read_lines(data, path)
        read_file(Reader(file, findings), file)
    return Parsed(file, findings.in_file_order())
