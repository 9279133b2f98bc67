"""Words a value that may not fit in 64 bits (E108), with the rounding that would make it fit."""

from rulec.core.dataflow import names_bound
from rulec.core.names import is_internal, written_name
from rulec.core.rule import RESULT, Constraint, EachOutput, Input, Output
from rulec.core.spelling import spell_value
from rulec.core.types import INT64_MAX
from rulec.origin.spans import Spans
from rulec.origin.written import WrittenRule
from rulec.prove.findings.remedy import Remedy, as_written, best_remedy
from rulec.prove.overflow import Part, Stored, overflows
from rulec.report.finding import Finding, Fix, Prose, Span, say

_MOST_REMEDIES = 3  # each takes many passes over the rule


def check_overflow(rule: WrittenRule, spans: Spans) -> list[Finding]:
    findings: dict[Span, Finding] = {}
    for part, stored in overflows(rule):
        if (span := _span(part, spans)) not in findings:
            remedy = best_remedy(rule, part) if len(findings) < _MOST_REMEDIES else None
            findings[span] = _too_large(span, _size(rule, part, stored), stored, remedy)
    return list(findings.values())


def _name(part: Part) -> str:
    if isinstance(part, Input | Output | EachOutput):
        return part.name
    return part.left if isinstance(part, Constraint) else names_bound(part)[0]


def _span(part: Part, spans: Spans) -> Span:
    if isinstance(part, Output | EachOutput):
        return spans.outputs[part.name]
    own = None if isinstance(part, Constraint) else spans.expressions.get(_name(part))
    return own or spans.values[_name(part)]


def _size(rule: WrittenRule, part: Part, stored: Stored) -> Prose:
    what = stored.what if isinstance(stored.what, str) else as_written(stored.what)
    if what and (what != stored.what or not is_internal(what)):
        return say(
            "`{what}` can need the integer {largest}, and int64 ends at {limit}.",
            what=what,
            largest=stored.largest,
            limit=INT64_MAX,
        )
    owner = written_name(_name(part))
    return say(
        "A step in `{name}` can need the integer {largest}, and int64 ends at {limit}.",
        name=rule.outputs[0].name if owner == RESULT else owner,
        largest=stored.largest,
        limit=INT64_MAX,
    )


def _too_large(span: Span, size: Prose, stored: Stored, remedy: Remedy | None) -> Finding:
    notes, fix = [size], Fix()
    if stored.scale > 1:
        notes.append(say("To stay exact, it is stored multiplied by {scale}.", scale=stored.scale))
    if remedy is None:
        notes.append(
            say("Narrow the ranges of the inputs that it reads, or round an earlier step.")
        )
    else:
        grid = spell_value(remedy.grid, remedy.type)
        fix = Fix("round_earlier", f"half_up({remedy.text}, {grid})")
        notes.append(
            say(
                "It fits if `{place}` in `{name}` is rounded to {grid}, or else with narrower "
                "ranges for the inputs.",
                place=remedy.text,
                name=remedy.definition,
                grid=grid,
            )
        )
        notes += (
            say(
                "That rounding changes `{output}` by at most {amount}.",
                output=output.name,
                amount=spell_value(change, output.type),
            )
            if change is not None
            else say("That rounding can change `{output}` altogether.", output=output.name)
            for output, change in remedy.changes
        )
    return Finding("E108", (span.labelled(say("may not fit in 64 bits")),), tuple(notes), fix=fix)
