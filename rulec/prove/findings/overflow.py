"""Words the values that may not fit in 64 bits (E108)."""

from rulec.core.dataflow import names_bound
from rulec.core.rule import Constraint, Input, Output, Rule
from rulec.core.spelling import spell_expression
from rulec.core.types import INT64_MAX
from rulec.origin.spans import Spans
from rulec.prove.overflow import Part, Stored, overflows
from rulec.report.finding import Finding, Span, say


def check_overflow(rule: Rule, spans: Spans) -> list[Finding]:
    return [_finding(_span(part, spans), stored) for part, stored in overflows(rule)]


def _span(part: Part, spans: Spans) -> Span:
    if isinstance(part, Output):
        return spans.outputs[part.name]
    if isinstance(part, Input | Constraint):
        return spans.values[part.name if isinstance(part, Input) else part.left]
    name = names_bound(part)[0]
    return spans.expressions.get(name) or spans.values[name]


def _finding(span: Span, stored: Stored) -> Finding:
    notes = [
        say(
            "`{what}` can need the integer {largest}, and int64 ends at {limit}.",
            what=stored.what if isinstance(stored.what, str) else spell_expression(stored.what),
            largest=stored.largest,
            limit=INT64_MAX,
        )
    ]
    if stored.scale > 1:
        notes.append(say("To stay exact, it is stored multiplied by {scale}.", scale=stored.scale))
    notes.append(say("Narrow the ranges of the inputs that it reads, or round an earlier step."))
    return Finding("E108", (span.labelled(say("may not fit in 64 bits")),), tuple(notes))
