"""Recognises a finding in another revision of its file, wherever its lines have moved.

In doubt two findings differ, so a known one may be shown again but a new one is not hidden.
"""

from collections import Counter
from collections.abc import Hashable, Sequence

from rulec.report.excerpt import FileLines
from rulec.report.finding import Finding, Prose


def split_known(
    findings: Sequence[Finding], data: bytes, earlier: Sequence[Finding], earlier_data: bytes
) -> tuple[list[Finding], list[Finding]]:
    """The findings that are new, and those that are not. An earlier finding excuses only one."""
    lines, earlier_lines = FileLines(data), FileLines(earlier_data)
    unmatched = Counter(_identity(finding, earlier_lines) for finding in earlier)
    new: list[Finding] = []
    known: list[Finding] = []
    for finding in findings:
        identity = _identity(finding, lines)
        (known if unmatched[identity] > 0 else new).append(finding)
        unmatched[identity] -= 1
    return new, known


def _identity(finding: Finding, lines: FileLines) -> Hashable:
    if finding.key:
        return finding.code, finding.table, finding.key
    marked = tuple("".join(lines.split(span)[1].split()) for span in finding.spans)
    witness = finding.witness
    values = repr((witness.inputs, witness.outputs, witness.expected))
    prose = (*(span.label for span in finding.spans if span.label), *finding.notes)
    return finding.code, finding.table, marked, values, tuple(map(_unnumbered, prose))


def _unnumbered(prose: Prose) -> Hashable:
    """A bare number in a note is taken for that of a row or a line."""
    values = (
        _unnumbered(value) if isinstance(value, Prose) else value
        for value in prose.values.values()
        if isinstance(value, Prose) or not value.isdigit()
    )
    return prose.template, *values
