"""Writes a check's report as the editor's diagnostics and inlay hints."""

from collections.abc import Iterator

from lsprotocol import types as lsp

from rulec.lsp.checking import Report
from rulec.lsp.positions import Positions
from rulec.report import ledger
from rulec.report.display import shorten
from rulec.report.finding import Finding, Prose, Span
from rulec.report.text import WHERE_THE_FIX_GOES
from rulec.report.wording import word

_SOURCE = "rulec"
_FIRST_LINE = Span(1, 1, 200)
_LONGEST_PART = 2000  # characters; a note may quote a name of any length
_Severity = lsp.DiagnosticSeverity


def diagnostics(report: Report, uri: str, at: Positions, lang: str) -> Iterator[lsp.Diagnostic]:
    yield from (diagnostic(finding, uri, at, lang) for finding in report.findings)
    kinds = (report.troubles, _Severity.Error), (report.remarks, _Severity.Information)
    for sentences, severity in kinds:
        for each in sentences:
            yield lsp.Diagnostic(at.range(_FIRST_LINE), word(each, lang), severity, source=_SOURCE)


def place_of(finding: Finding) -> Span:
    return finding.spans[0] if finding.spans else _FIRST_LINE


def diagnostic(finding: Finding, uri: str, at: Positions, lang: str) -> lsp.Diagnostic:
    place = place_of(finding)
    heading = [
        ledger.title(finding.code, lang),
        *([word(place.label, lang)] if place.label else []),
    ]
    parts = [": ".join(heading), *(word(note, lang) for note in finding.notes)]
    if finding.fix.kind != "none":
        parts += filter(None, [word(WHERE_THE_FIX_GOES[finding.fix.kind], lang), finding.fix.text])
    related = [
        lsp.DiagnosticRelatedInformation(lsp.Location(uri, at.range(span)), word(span.label, lang))
        for span in finding.spans[1:]
        if span.label
    ]
    return lsp.Diagnostic(
        at.range(place),
        "\n".join(shorten(part, _LONGEST_PART) for part in parts),
        _Severity.Error if finding.is_error else _Severity.Warning,
        finding.code,
        source=_SOURCE,
        related_information=related or None,
    )


def hints(report: Report, lines: range, at: Positions, lang: str) -> Iterator[lsp.InlayHint]:
    for span, answer in report.answers:
        if span.line in lines:
            label = word(answer, lang) if isinstance(answer, Prose) else answer
            yield lsp.InlayHint(at.end(span), label, padding_left=True)
