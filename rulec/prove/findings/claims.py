"""Words broken claims about values: ranges (E112), `allocate` (E117) and applied rules (E043)."""

import math

from msgspec.structs import replace

from rulec.core.rule import Definition, Fold, Range
from rulec.core.spelling import spell_range, spell_value
from rulec.evaluate.spelling import spell_call, spell_values
from rulec.evaluate.wire import call_object, wire_value
from rulec.origin.spans import Spans
from rulec.origin.written import Origin
from rulec.prove.claims import broken_assertions, prove_claims
from rulec.prove.space import Found, Space
from rulec.report.finding import Finding, Fix, Span, Witness, say
from rulec.solve import Tree, Unknown


def check_claims(
    space: Space, origin: Origin, spans: Spans
) -> tuple[list[Finding], dict[str, dict[str, Tree]]]:
    """With the evidence for each definition and fold."""
    findings, evidence = [], {}
    for item in (item for item in space.rule.items() if isinstance(item, Definition | Fold)):
        if isinstance(item, Definition) and item.keyword == "derive" and item.claim is None:
            findings.append(_missing_range(space, item, spans))
        evidence[item.name], breaches = prove_claims(space, item)
        for key, answer in list(breaches.items())[:1]:
            findings.append(_broken(space, item, key, answer, origin, spans))
    for constraint, answer in broken_assertions(space):
        left, op, right = constraint.left, constraint.op, constraint.right
        label = say("the applied rule needs `{left} {op} {right}`", left=left, op=op, right=right)
        span = spans.constraints[constraint].labelled(label)
        findings.append(_with_example("E043", space, span, [left, right], answer, Fix()))
    return findings, evidence


def _between_steps(
    space: Space, item: Definition, answer: Found | Unknown, spans: Spans
) -> Finding:
    label = say(
        "`{name}` may not be a multiple of `{step}`, as the applied rule needs",
        name=item.name,
        step=spell_value(item.type.wire_step, item.type),
    )
    span = spans.values[item.name].labelled(label)
    finding = _with_example("E043", space, span, [item.name], answer, Fix())
    advice = say("Round the value before you bind it, with `down`, `up` or `half_up`.")
    return replace(finding, notes=(*finding.notes, advice))


def _broken(
    space: Space,
    item: Definition | Fold,
    key: str,
    answer: Found | Unknown,
    origin: Origin,
    spans: Spans,
) -> Finding:
    if isinstance(item, Definition) and key == "step":
        return _between_steps(space, item, answer, spans)
    span = spans.claims.get(item.name) or spans.values[item.name]
    if isinstance(item, Fold) or item.claim is None or key.startswith("allocate"):
        label = say("the conditions of `allocate` could not be proved here")
        return _with_example("E117", space, span.labelled(label), [], answer, Fix())
    label = say(
        "`{name}` can be outside `{range}`",
        name=item.name,
        range=spell_range(item.claim, item.type),
    )
    if item.name in origin.applied_by:
        return _with_example("E043", space, span.labelled(label), [item.name], answer, Fix())
    fix = Fix("widen_range", _range_text(space, item))
    return _with_example("E112", space, span.labelled(label), [item.name], answer, fix)


def _missing_range(space: Space, item: Definition, spans: Spans) -> Finding:
    span = spans.values[item.name].labelled(say("a derive must state its range"))
    fix = Fix("add_range", _range_text(space, item)) if item.type.is_ordered else Fix()
    return Finding("E112", (span,), fix=fix)


def _range_text(space: Space, item: Definition) -> str:
    """The interval, widened to literals that can be written."""
    low, high, scale = space.words.extents[item.name]
    is_free_rate = item.type.kind == "rate" and item.type.step is None
    unit = item.type.wire_step / (100 * 10 ** len(str(scale)) if is_free_rate else 1)
    whole = Range(math.floor(low / unit) * unit, math.ceil(high / unit) * unit)
    return f"range {spell_range(whole, item.type)}"


def _with_example(
    code: str, space: Space, span: Span, names: list[str], answer: Found | Unknown, fix: Fix
) -> Finding:
    if not isinstance(answer, Found):
        note = say("A call that shows it was neither found nor ruled out.")
        return Finding(code, (span,), (note,), fix=fix)
    values, types = space.values_of(answer.outcome), space.words.types
    shown = {name: values[name] for name in names if name in values}
    notes = [say("For example: `{point}`.", point=spell_values(shown, types))] if shown else []
    notes.append(say("A call that gives it: `{call}`.", call=spell_call(space.rule, answer.call)))
    inputs = {name: wire_value(value, types[name]) for name, value in shown.items()}
    witness = Witness(inputs, call_object(space.rule, answer.call))
    return Finding(code, (span,), tuple(notes), witness=witness, fix=fix)
