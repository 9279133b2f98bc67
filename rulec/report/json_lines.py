"""Findings as JSON Lines. The keys and their order are an interface: see docs/json.md."""

import json
from collections.abc import Iterable

from rulec.core.tables import RowId
from rulec.report import ledger
from rulec.report.finding import Finding, Span, Witness
from rulec.report.wording import word

FORMAT_VERSION = 2


def compact_line(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")) + "\n"


def severity(code: str) -> str:
    return "error" if code.startswith("E") else "warning"


def render(findings: Iterable[Finding], path: str, lang: str = "en") -> str:
    return "".join(compact_line(_finding(finding, path, lang)) for finding in findings)


def _finding(finding: Finding, path: str, lang: str) -> dict[str, object]:
    first = finding.spans[0] if finding.spans else Span(1, 1, 0)
    position = {"file": path, "line": first.line, "column": first.column}
    return {
        "v": FORMAT_VERSION,
        "severity": severity(finding.code),
        "code": finding.code,
        **position,
        "title": ledger.title(finding.code, lang),
        "notes": [word(note, lang) for note in finding.notes],
        "where": {**position, **_present(table=finding.table, row=finding.row)},
        "spans": [_span(span, lang) for span in finding.spans],
        "witness": _witness(finding.witness),
        "rows": rows_object(finding.rows),
        "fix": _present(kind=finding.fix.kind, text=finding.fix.text),
        **_present(key=finding.key),
    }


def _present(**values: object) -> dict[str, object]:
    return {name: value for name, value in values.items() if value}


def _span(span: Span, lang: str) -> dict[str, object]:
    label = word(span.label, lang) if span.label else ""
    return {"line": span.line, "column": span.column, "length": span.length, "label": label}


def _witness(witness: Witness) -> dict[str, object]:
    return _present(
        inputs=witness.inputs,
        call=witness.call,
        outputs=witness.outputs,
        expected=witness.expected,
        trace=[
            {"inputs": call.inputs, "outputs": call.outputs, "rows": rows_object(call.rows)}
            for call in witness.trace
        ],
    ) | ({} if witness.request is None else {"request": witness.request})


def rows_object(rows: Iterable[RowId]) -> list[dict[str, object]]:
    return [{"table": row.table, "row": row.row} for row in rows]
