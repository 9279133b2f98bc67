"""Takes out the warnings that a rule's `allow` lines accept."""

from collections.abc import Sequence

from rulec.core.names import written_name
from rulec.origin.spans import Spans
from rulec.origin.written import Allowance, Origin
from rulec.report.finding import Finding, Fix, say


def without_allowed(
    findings: Sequence[Finding], origin: Origin, spans: Spans, is_whole: bool
) -> tuple[Finding, ...]:
    """Only after a whole check without errors is it known that a line accepts nothing."""
    used, kept = set[Allowance](), []
    for finding in findings:
        accepting = {each for each in origin.allowances if _accepts(each, finding, spans)}
        used |= accepting
        kept += [finding] * (not accepting)
    # An applied rule's lines come after our own, and have no spans.
    for allowance, span in zip(origin.allowances, spans.allowances, strict=False):
        if is_whole and allowance not in used:
            label = say("nothing here draws `{code}`", code=allowance.code)
            kept.append(Finding("W205", (span.labelled(label),), fix=Fix("remove_row")))
    return tuple(kept)


def _accepts(allowance: Allowance, finding: Finding, spans: Spans) -> bool:
    if finding.code != allowance.code:
        return False
    if not allowance.table or allowance.table == written_name(finding.table or ""):
        return True
    lines = spans.lines.get(allowance.table)
    return bool(lines and finding.spans and lines[0] <= finding.spans[0].line <= lines[1])
