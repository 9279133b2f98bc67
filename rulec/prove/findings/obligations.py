"""Words the ranges (E112, E043) and obligations (E132, E139 and others) that were not proved."""

import math
from fractions import Fraction

from msgspec.structs import replace

from rulec.core.expressions import Literal, Number, Quotient, Ref
from rulec.core.extents import Extent, extent_of
from rulec.core.names import written_name
from rulec.core.rule import Definition, Fold, Range
from rulec.core.spelling import spell_range, spell_value
from rulec.core.types import FIRST_DAY, LAST_DAY, Type
from rulec.evaluate.spelling import spell_call, spell_values
from rulec.evaluate.wire import call_object, wire_value
from rulec.origin.formulas import Operation, spell_formula
from rulec.origin.spans import Spans
from rulec.origin.unexpanded import names_in_formulas
from rulec.origin.written import Obligation, Origin
from rulec.prove.answers import Found
from rulec.prove.claims import Proofs, prove_claims
from rulec.prove.findings.allocate import allocate_finding
from rulec.prove.findings.columns import shown
from rulec.prove.space import Space
from rulec.report.finding import Finding, Fix, Prose, Span, Witness, say
from rulec.report.progress import working_on
from rulec.solve import Unknown


def check_obligations(
    space: Space, origin: Origin, spans: Spans
) -> tuple[list[Finding], dict[str, Proofs]]:
    """With the evidence for each definition and fold that is not a claim."""
    findings: list[Finding] = []
    evidence, unmet = {}, list[str]()
    for item in (item for item in space.rule.items() if isinstance(item, Definition | Fold)):
        if item.name in origin.obligations and origin.obligations[item.name].is_claim:
            continue
        if isinstance(item, Definition) and item.keyword == "derive" and item.claim is None:
            span = spans.values[item.name].labelled(say("a derive must state its range"))
            extent = space.words.extents.get(item.name)
            fix = Fix("add_range", _range_text(extent, item.type)) if extent else Fix()
            findings.append(Finding("E112", (span,), fix=fix))
        with working_on(say("proving `{name}`", name=written_name(item.name))):
            evidence[item.name] = prove_claims(space, item)
        for key, answer in list(evidence[item.name].breaches.items())[:1]:
            # After a division by zero, say, a call's values mean nothing.
            values = space.values_of(answer.outcome) if isinstance(answer, Found) else {}
            if not any(map(values.get, unmet)):
                finding, names = _broken(space, item, key, origin, spans)
                findings.append(_with_example(finding, space, origin, names, answer))
            unmet += [item.name] * (item.name in origin.obligations)
    return findings, evidence


def _broken(
    space: Space, item: Definition | Fold, key: str, origin: Origin, spans: Spans
) -> tuple[Finding, list[str]]:
    """With the names whose values show it."""
    name, span = item.name, spans.claims.get(item.name) or spans.values[item.name]
    if isinstance(item, Fold) or key.startswith("allocate"):
        return allocate_finding(space, item, key, origin, span)
    if obligation := origin.obligations.get(name):
        return _unmet(space, obligation, origin, span), names_in_formulas(obligation.subject)
    if key == "step":
        label = say(
            "`{name}` may not be a multiple of `{step}`, as the applied rule needs",
            name=name,
            step=spell_value(item.type.wire_step, item.type),
        )
        advice = say("Round the value before you bind it, with `down`, `up` or `half_up`.")
        return Finding("E043", (spans.values[name].labelled(label),), (advice,)), [name]
    assert item.claim
    span = span.labelled(_outside(name, item.claim, item.type))
    if name in origin.applied_by:
        return Finding("E043", (span,)), [name]
    fix = Fix("widen_range", _range_text(space.words.extents[name], item.type))
    return Finding("E112", (span,), fix=fix), [name]


def _outside(name: str, claim: Range, type_: Type) -> Prose:
    return say("`{name}` can be outside `{range}`", name=name, range=spell_range(claim, type_))


def _unmet(space: Space, obligation: Obligation, origin: Origin, span: Span) -> Finding:
    text, fix = spell_formula(obligation.subject), Fix()
    notes = [say("Rule that out with a range or a `constraint`, or test for it in an `if`.")]
    match obligation.code:
        case "E043":
            label, notes = say("the applied rule needs `{condition}`", condition=text), []
        case "E108":
            label = say("`{date}` can be outside the years 1 to 9999", date=text)
            notes = [say("Narrow the ranges of the inputs that it reads.")]
        case "E112":
            written, notes = origin.definitions[text], []
            label = say("`{name}` can be outside its range", name=text)
            label = _outside(text, written.claim, written.type) if written.claim else label
            above, below = map(Ref, origin.quotients[text])
            grid = Literal(Number(Fraction(1, 100)), written.type)
            extent = extent_of(Quotient("up", above, below, grid), space.words.extents)
            fix = Fix("widen_range", _range_text(extent, written.type))
        case "E117":
            label = say("`spread` needs `{condition}`", condition=text)
            is_sign = (
                isinstance(obligation.subject, Operation) and obligation.subject.operator != "="
            )
            notes = [
                say("Rule that out with a range, or bound the argument with `max`.")
                if is_sign
                else say("Round the total first: its shares are whole steps, and add up to it.")
            ]
        case "E140" | "E210":
            raise AssertionError("a claim is worded by `check_claims`")
        case "E132":
            label = say("`{divisor}` can be zero", divisor=text)
        case "E139":
            label = say("`{value}` can be negative", value=text)
        case "E211":
            label = say("`{value}` can be negative", value=text)
            notes = [say("Slices start at 0. Slice a value that stops there, by `max`.")]
    return Finding(obligation.code, (span.labelled(label),), tuple(notes), fix=fix)


def _range_text(extent: Extent, type_: Type) -> str:
    """The interval, widened to literals that can be written."""
    low, high, scale = extent
    if type_.kind == "date":
        low, high = (Fraction(min(max(int(end), FIRST_DAY), LAST_DAY)) for end in (low, high))
    is_free_rate = type_.kind == "rate" and type_.step is None
    unit = type_.wire_step / (100 * 10 ** len(str(scale)) if is_free_rate else 1)
    whole = Range(math.floor(low / unit) * unit, math.ceil(high / unit) * unit)
    return f"range {spell_range(whole, type_)}"


def _with_example(
    finding: Finding, space: Space, origin: Origin, names: list[str], answer: Found | Unknown
) -> Finding:
    if not isinstance(answer, Found):
        note = say("A call that shows it was neither found nor ruled out.")
        return replace(finding, notes=(note, *finding.notes))
    values, types = shown(space, origin, names, space.values_of(answer.outcome))
    notes = [say("A call that gives it: `{call}`.", call=spell_call(space.rule, answer.call))]
    if not values.keys() <= answer.call.inputs.keys():
        notes.insert(0, say("For example: `{point}`.", point=spell_values(values, types)))
    inputs = {name: wire_value(value, types[name]) for name, value in values.items()}
    witness = Witness(inputs, call_object(space.rule, answer.call))
    return replace(finding, notes=(*notes, *finding.notes), witness=witness)
