"""A rule file's bytes → its syntax tree.

Lines and cells are split by hand and parsed one at a time, so one mistake never hides or causes
another, and a cell that a table repeats is parsed once.
"""

from contextlib import suppress
from typing import NamedTuple

from rulec.front.syntax.faults import Findings, TooManyFindings
from rulec.front.syntax.limits import MAX_FILE_BYTES
from rulec.front.syntax.reader import Reader
from rulec.front.syntax.sections import read_file
from rulec.front.syntax.tree import File
from rulec.report.finding import Finding

__all__ = ["MAX_FILE_BYTES", "Parsed", "applied_paths", "parse"]


class Parsed(NamedTuple):
    tree: File | None  # None after any finding
    findings: tuple[Finding, ...]


def parse(data: bytes) -> Parsed:
    findings = Findings()
    with suppress(TooManyFindings), findings.caught():
        file = read_file(Reader(data, findings))
        if not findings:
            return Parsed(file, ())
    return Parsed(None, findings.in_source_order())


def applied_paths(tree: File) -> list[str]:
    """The files that the rule applies, each once, as written."""
    return list(dict.fromkeys(apply.path.unquoted for apply in tree.applies))
