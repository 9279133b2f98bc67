"""Checks `allow` lines."""

from rulec.front.context.scope import Scope
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault
from rulec.origin.written import Allowance
from rulec.report import ledger
from rulec.report.finding import say


def declare_allowances(scope: Scope) -> None:
    file = scope.file
    written = [(line, "") for line in file.allowances]
    written += [(line, table.name.text) for table in file.tables for line in table.allowances]
    for line, table in sorted(written, key=lambda pair: pair[0].span.line):
        with scope.findings.caught():
            _check(line)
            scope.origin.allowances.append(Allowance(line.code.text, line.reason.unquoted, table))
            scope.spans.allowances.append(line.span)


def _check(line: tree.Allowance) -> None:
    code, span = line.code.text, line.code.span
    if (entry := ledger.entries().get(code)) is None:
        raise Fault("E212", span, say("there is no code `{code}`", code=code))
    if code.startswith("E"):
        raise Fault("E212", span, say("an error cannot be allowed"))
    if entry.is_undecided or code == "W205":
        raise Fault("E212", span, say("this warning cannot be allowed"))
    if not line.reason.unquoted.strip():
        raise Fault("E212", line.reason.span, say("say why it is accepted"))
