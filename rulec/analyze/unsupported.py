"""Sources are parsed but not checked, so a rule that has them must not pass."""

from rulec.analyze.scope import Scope
from rulec.diagnostics.finding import Span, say
from rulec.syntax import tree
from rulec.syntax.faults import Fault


def refuse_unsupported(scope: Scope) -> None:
    for construct, spans in _uses(scope.file).items():
        if spans:
            label = say("`{construct}` is not supported yet", construct=construct)
            note = say("Nothing would check it, so remove every use or move it into a comment.")
            scope.findings.report(
                Fault("E203", min(spans, key=lambda span: span.line), label, note)
            )


def _uses(file: tree.File) -> dict[str, list[Span]]:
    rows = [
        row for table in file.tables if isinstance(table, tree.Table) for row in table.grid.rows
    ]
    items = [item for item in file.items if not isinstance(item, tree.Tally)]
    citing = (file.inputs, file.fields, file.outputs, items, rows)
    return {
        "source": [source.name.span for source in file.sources],
        "@": [part.citation.source.span for parts in citing for part in parts if part.citation],
    }
