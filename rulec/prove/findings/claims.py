"""Words a `claim` or an output's range that is false (E210, E140) or undecided (W210)."""

from collections.abc import Sequence

from rulec.core.names import written_name
from rulec.core.rule import Definition, EachOutput, Extreme, Fold, Spread
from rulec.core.types import Answer, Type
from rulec.evaluate.arithmetic import number, round_to
from rulec.evaluate.spelling import spell_call, spell_values
from rulec.evaluate.wire import call_object, outputs_object, wire_value
from rulec.origin.formulas import spell_formula
from rulec.origin.spans import Spans
from rulec.origin.unexpanded import names_in_formulas
from rulec.origin.written import Obligation, Origin
from rulec.prove.answers import Found
from rulec.prove.claims import Proofs, prove_claims
from rulec.prove.findings.columns import shown
from rulec.prove.findings.tables import spoiled_by
from rulec.prove.space import Space
from rulec.report.finding import Finding, Span, Witness, say
from rulec.report.progress import working_on
from rulec.solve import Unknown

_SHARE = 1 / 4  # of the budget that is left, for one claim


def check_claims(
    space: Space, origin: Origin, spans: Spans, of_tables: Sequence[Finding]
) -> tuple[list[Finding], dict[str, Proofs]]:
    """With the evidence for each. `of_tables` are the findings of the rule's tables.

    A gap may leave a claim undecided, and a conflict may break it. Those are not reported twice.
    """
    claims = {name: each for name, each in origin.obligations.items() if each.is_claim}
    unsettled = spoiled_by(space, of_tables, "E105") if claims else set()
    has_gap = any(finding.code in ("E101", "E105", "E109") for finding in of_tables)
    findings, evidence = [], {}
    for item in (item for item in space.rule.items() if isinstance(item, Definition)):
        if item.name not in claims or item.name in unsettled:
            continue
        claim, span = claims[item.name], spans.claims[item.name]
        with working_on(say("proving `{name}`", name=spell_formula(claim.subject))):
            own = space.with_budget(space.budget.left * _SHARE)
            evidence[item.name] = proofs = prove_claims(own, item, is_claim=True)
        for answer in proofs.breaches.values():
            if isinstance(answer, Found) and not answer.outcome.failures:
                findings.append(_broken(space, origin, claim, span, answer))
            elif not has_gap:
                findings.append(_undecided(space, item, claim, span, answer))
    return findings, evidence


def _undecided(
    space: Space, item: Definition, claim: Obligation, span: Span, answer: Found | Unknown
) -> Finding:
    label = say(
        "`{condition}` is neither proved nor broken", condition=spell_formula(claim.subject)
    )
    read, notes = space.words.dataflow.upstream([item.name]), []
    loose = (x for x in space.rule.items() if isinstance(x, Extreme | Fold | Spread))
    if names := dict.fromkeys(f"`{written_name(x.name)}`" for x in loose if x.name in read):
        notes.append(
            say(
                "A proof knows little more of {names} than its limits. "
                "A claim about each element may do instead.",
                names=", ".join(names),
            )
        )
    if isinstance(answer, Unknown) and answer.over_budget:
        notes.append(say("The budget ran out, and a larger `--budget` may settle it."))
    return Finding("W210", (span.labelled(label),), tuple(notes))


def _broken(space: Space, origin: Origin, claim: Obligation, span: Span, found: Found) -> Finding:
    rule, names = space.rule, names_in_formulas(claim.subject)
    values, types = _values(space, origin, names, found)
    notes = [say("A call that gives it: `{call}`.", call=spell_call(rule, found.call))]
    if not values.keys() <= found.call.inputs.keys():
        notes.insert(0, say("For example: `{point}`.", point=spell_values(values, types)))
    witness = Witness(
        {n: wire_value(v, types[n]) for n, v in values.items() if not isinstance(v, tuple)},
        call_object(rule, found.call),
        outputs=outputs_object(rule, found.outcome.outputs),
    )
    label = say("`{condition}` can be false", condition=spell_formula(claim.subject))
    return Finding(claim.code, (span.labelled(label),), tuple(notes), witness=witness)


def _values(
    space: Space, origin: Origin, names: Sequence[str], found: Found
) -> tuple[dict[str, Answer], dict[str, Type]]:
    """As the claim reads them: an output's name is its rounded answer."""
    known = space.values_of(found.outcome)
    plain, types = shown(space, origin, names, known)
    values: dict[str, Answer] = dict(plain)
    for output in (output for output in space.rule.outputs if output.name in names):
        answer = found.outcome.outputs[output.name]
        if isinstance(output, EachOutput):
            answer, rounding = known[output.value], output.rounding
            if rounding and answer is not None:
                answer = round_to(number(answer), rounding.mode, rounding.grid)
        values[output.name], types[output.name] = answer, output.type
    return {name: values[name] for name in names if name in values}, types
