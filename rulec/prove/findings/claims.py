"""What declarations promise about values: a derive's range (E112), the conditions of `allocate`,
and an applied rule's ranges, steps and constraints (E043).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from rulec import intsets
from rulec.core.dataflow import expressions_in
from rulec.core.expressions import Allocate, Expression, subexpressions
from rulec.core.rule import Application, Definition, Fold, Range
from rulec.core.spelling import spell_range, spell_value
from rulec.evaluate.wire import call_object, wire_value
from rulec.intsets import Box
from rulec.prove.space import Answer, Found, Impossible, Space, Unknown
from rulec.prove.tables.rows import spell_call, spell_values
from rulec.report.finding import Finding, Fix, Span, Witness, say
from rulec.report.places import Places
from rulec.solve import Fact, Form, Question, Tree, facts


@dataclass
class ClaimProofs:
    findings: list[Finding] = field(default_factory=list)
    evidence: dict[str, dict[str, Tree]] = field(default_factory=dict)


def prove_claims(space: Space, places: Places) -> ClaimProofs:
    proofs = ClaimProofs()
    for item in space.rule.items():
        if isinstance(item, Fold):
            _prove_fold(space, item, places, proofs)
        if not isinstance(item, Definition):
            continue
        trees = proofs.evidence[item.name] = {}
        if item.keyword == "derive" and item.claim is None:
            proofs.findings.append(_missing_range(space, item, places))
        failures = []
        allocations = _allocate_breaches(space, item.expression)
        for key, fact in (*_range_breaches(space, item), *allocations):
            answer = _ask(space, item, fact)
            if isinstance(answer, Impossible):
                trees[key] = answer.tree
            else:
                failures.append(_broken(space, item, key, answer, places))
        if question := _off_step(space, item):
            answer = space.ask(question, item.name in space.per_element)
            if isinstance(answer, Impossible):
                trees["step"] = answer.tree
            else:
                failures.append(_between_steps(space, item, answer, places))
        proofs.findings += failures[:1]
    for application in space.rule.applications:
        proofs.findings += _callee_constraints(space, application, places)
    return proofs


def _prove_fold(space: Space, fold: Fold, places: Places, proofs: ClaimProofs) -> None:
    """The conditions of each `allocate` hold for every element, whichever arm it takes."""
    trees = proofs.evidence[fold.name] = {}
    for key, fact in _allocate_breaches(space, *expressions_in(fold)):
        answer = space.ask(Question({}, [fact]), of_element=True)
        if not isinstance(answer, Impossible):
            proofs.findings.append(_cannot_allocate(space, places.values[fold.name], answer))
            return
        trees[key] = answer.tree


def _ask(space: Space, item: Definition, fact: Fact) -> Answer:
    return space.ask(Question(_present(space, item), [fact]), item.name in space.per_element)


def _present(space: Space, item: Definition) -> Box:
    return {item.name: space.system.numbering(item.name).present} if item.type.optional else {}


def _off_step(space: Space, item: Definition) -> Question | None:
    """Asks for a bound value between two steps of its input. None if there plainly is none."""
    if item.keyword != "binding" or not item.type.is_ordered:
        return None
    step, (low, high, _) = item.type.wire_step, space.words.extents[item.name]
    if space.system.numbering(item.name).step % step == 0 or (low == high and low % step == 0):
        return None
    count = f"{item.name}#steps"
    region = {**_present(space, item), count: intsets.between(low // step, high // step)}
    rest = space.system.form(item.name) - Form.of(count, step)
    return Question(region, facts(rest, ">", 0) + facts(rest, "<", step), enumerate_factors=True)


def _between_steps(
    space: Space, item: Definition, answer: Found | Unknown, places: Places
) -> Finding:
    label = say(
        "`{name}` may not be a multiple of `{step}`, as the applied rule needs",
        name=item.name,
        step=spell_value(item.type.wire_step, item.type),
    )
    span = places.values[item.name].labelled(label)
    finding = _with_example("E043", space, span, [item.name], answer, Fix())
    advice = say("Round the value before you bind it, with `down`, `up` or `half_up`.")
    return replace(finding, notes=(*finding.notes, advice))


def _range_breaches(space: Space, item: Definition) -> Iterator[tuple[str, Fact]]:
    if item.claim:
        value, extent = space.system.form(item.name), space.words.extents[item.name]
        if extent.low < item.claim.low:
            yield "below", facts(value, "<", item.claim.low)[0]
        if extent.high > item.claim.high:
            yield "above", facts(value, ">", item.claim.high)[0]


def _allocate_breaches(space: Space, *expressions: Expression) -> Iterator[tuple[str, Fact]]:
    calls = (node for e in expressions for node in subexpressions(e) if isinstance(node, Allocate))
    for number, call in enumerate(calls, 1):
        total, part, whole = (
            space.system.form(r.name) for r in (call.total, call.part, call.whole)
        )
        yield f"allocate:{number}:total", facts(total, "<", 0)[0]
        yield f"allocate:{number}:part", facts(part, "<", 0)[0]
        yield f"allocate:{number}:whole", facts(whole, "<=", 0)[0]
        yield f"allocate:{number}:share", facts(part, ">", whole)[0]


def _cannot_allocate(space: Space, span: Span, answer: Found | Unknown) -> Finding:
    label = say("the conditions of `allocate` could not be proved here")
    return _with_example("E117", space, span.labelled(label), [], answer, Fix())


def _broken(
    space: Space, item: Definition, key: str, answer: Found | Unknown, places: Places
) -> Finding:
    span = places.claims.get(item.name) or places.values[item.name]
    if item.claim is None or key.startswith("allocate"):
        return _cannot_allocate(space, span, answer)
    label = say(
        "`{name}` can be outside `{range}`",
        name=item.name,
        range=spell_range(item.claim, item.type),
    )
    if item.applied_by:
        return _with_example("E043", space, span.labelled(label), [item.name], answer, Fix())
    fix = Fix("widen_range", _range_text(space, item))
    return _with_example("E112", space, span.labelled(label), [item.name], answer, fix)


def _missing_range(space: Space, item: Definition, places: Places) -> Finding:
    span = places.values[item.name].labelled(say("a derive must state its range"))
    fix = Fix("add_range", _range_text(space, item)) if item.type.is_ordered else Fix()
    return Finding("E112", (span,), fix=fix)


def _range_text(space: Space, item: Definition) -> str:
    """The interval, widened to literals that can be written."""
    low, high, scale = space.words.extents[item.name]
    unit = item.type.wire_step / (100 * 10 ** len(str(scale)) if _is_free_rate(item) else 1)
    whole = Range(math.floor(low / unit) * unit, math.ceil(high / unit) * unit)
    return f"range {spell_range(whole, item.type)}"


def _is_free_rate(item: Definition) -> bool:
    return item.type.kind == "rate" and item.type.step is None


def _callee_constraints(
    space: Space, application: Application, places: Places
) -> Iterator[Finding]:
    for constraint in application.constraints:
        names = [constraint.left, constraint.right]
        left, right = map(space.system.form, names)
        broken = facts(left, constraint.op, right)[0].negated()
        answer = space.ask(Question({}, [broken]), not space.per_element.isdisjoint(names))
        if not isinstance(answer, Impossible):
            label = say(
                "the applied rule needs `{left} {op} {right}`",
                left=constraint.left,
                op=constraint.op,
                right=constraint.right,
            )
            span = places.applications[application.name].labelled(label)
            yield _with_example("E043", space, span, names, answer, Fix())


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
