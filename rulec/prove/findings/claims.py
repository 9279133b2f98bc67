"""Words broken claims about values: int64 (E108), ranges (E112, E043) and `allocate` (E117)."""

import math

from msgspec.structs import replace

from rulec.core.dataflow import names_bound
from rulec.core.rule import Constraint, Definition, Fold, Input, Output, Range, Rule
from rulec.core.spelling import spell_expression, spell_range, spell_value
from rulec.core.types import INT64_MAX
from rulec.evaluate.spelling import spell_call, spell_values
from rulec.evaluate.wire import call_object, wire_value
from rulec.origin.formulas import spell_formula
from rulec.origin.spans import Spans
from rulec.origin.written import Origin
from rulec.prove.claims import broken_assertions, prove_claims
from rulec.prove.overflow import Part, Stored, overflows
from rulec.prove.space import Found, Space
from rulec.report.finding import Finding, Fix, Span, Witness, say
from rulec.report.progress import working_on
from rulec.solve import Tree, Unknown


def check_claims(
    space: Space, origin: Origin, spans: Spans
) -> tuple[list[Finding], dict[str, dict[str, Tree]]]:
    """With the evidence for each definition and fold."""
    findings, evidence = [], {}
    for item in (item for item in space.rule.items() if isinstance(item, Definition | Fold)):
        if isinstance(item, Definition) and item.keyword == "derive" and item.claim is None:
            span = spans.values[item.name].labelled(say("a derive must state its range"))
            fix = Fix("add_range", _range_text(space, item)) if item.type.is_ordered else Fix()
            findings.append(Finding("E112", (span,), fix=fix))
        with working_on(say("proving `{name}`", name=item.name)):
            evidence[item.name], breaches = prove_claims(space, item)
        for key, answer in list(breaches.items())[:1]:
            finding = _broken(space, item, key, origin, spans)
            names = (
                [] if key.startswith("allocate") or item.name in origin.obligations else [item.name]
            )
            findings.append(_with_example(finding, space, names, answer))
    for constraint, answer in broken_assertions(space):
        left, op, right = constraint.left, constraint.op, constraint.right
        label = say("the applied rule needs `{left} {op} {right}`", left=left, op=op, right=right)
        finding = Finding("E043", (spans.constraints[constraint].labelled(label),))
        findings.append(_with_example(finding, space, [left, right], answer))
    return findings, evidence


def _broken(
    space: Space, item: Definition | Fold, key: str, origin: Origin, spans: Spans
) -> Finding:
    name, span = item.name, spans.claims.get(item.name) or spans.values[item.name]
    if obligation := origin.obligations.get(name):
        subject = spell_formula(obligation.subject)
        label = say("`{name}` can be outside `{range}`", name=subject, range="its range")
        return Finding(obligation.code, (span.labelled(label),))
    if key == "step":
        label = say(
            "`{name}` may not be a multiple of `{step}`, as the applied rule needs",
            name=name,
            step=spell_value(item.type.wire_step, item.type),
        )
        advice = say("Round the value before you bind it, with `down`, `up` or `half_up`.")
        return Finding("E043", (spans.values[name].labelled(label),), (advice,))
    if isinstance(item, Fold) or item.claim is None or key.startswith("allocate"):
        label = say("the conditions of `allocate` could not be proved here")
        return Finding("E117", (span.labelled(label),))
    claimed = spell_range(item.claim, item.type)
    span = span.labelled(say("`{name}` can be outside `{range}`", name=name, range=claimed))
    if name in origin.applied_by:
        return Finding("E043", (span,))
    return Finding("E112", (span,), fix=Fix("widen_range", _range_text(space, item)))


def _range_text(space: Space, item: Definition) -> str:
    """The interval, widened to literals that can be written."""
    low, high, scale = space.words.extents[item.name]
    is_free_rate = item.type.kind == "rate" and item.type.step is None
    unit = item.type.wire_step / (100 * 10 ** len(str(scale)) if is_free_rate else 1)
    whole = Range(math.floor(low / unit) * unit, math.ceil(high / unit) * unit)
    return f"range {spell_range(whole, item.type)}"


def _with_example(
    finding: Finding, space: Space, names: list[str], answer: Found | Unknown
) -> Finding:
    if not isinstance(answer, Found):
        note = say("A call that shows it was neither found nor ruled out.")
        return replace(finding, notes=(note, *finding.notes))
    values, types = space.values_of(answer.outcome), space.words.types
    shown = {name: values[name] for name in names if name in values}
    notes = [say("For example: `{point}`.", point=spell_values(shown, types))] if shown else []
    notes.append(say("A call that gives it: `{call}`.", call=spell_call(space.rule, answer.call)))
    inputs = {name: wire_value(value, types[name]) for name, value in shown.items()}
    witness = Witness(inputs, call_object(space.rule, answer.call))
    return replace(finding, notes=(*notes, *finding.notes), witness=witness)


def check_overflow(rule: Rule, spans: Spans) -> list[Finding]:
    return [_too_large(_span(part, spans), stored) for part, stored in overflows(rule)]


def _span(part: Part, spans: Spans) -> Span:
    if isinstance(part, Output):
        return spans.outputs[part.name]
    if isinstance(part, Input | Constraint):
        return spans.values[part.name if isinstance(part, Input) else part.left]
    name = names_bound(part)[0]
    return spans.expressions.get(name) or spans.values[name]


def _too_large(span: Span, stored: Stored) -> Finding:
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
