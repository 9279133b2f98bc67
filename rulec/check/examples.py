"""Running a rule's examples and scenarios (E019, E107)."""

from collections.abc import Iterator, Mapping

import msgspec

from rulec.diagnostics.finding import Finding, Prose, Span, Witness, say
from rulec.diagnostics.places import Places
from rulec.evaluate import Call, Evaluator, MissingInput, NoRow, Outcome, Refusal
from rulec.evaluate.wire import call_object, outputs_object
from rulec.model.expressions import Constant
from rulec.model.rule import Example, Rule
from rulec.model.spelling import spell_value
from rulec.model.types import Value
from rulec.prove.runs import run_notes, run_witness
from rulec.prove.space import Found


def check_examples(evaluator: Evaluator, places: Places) -> Iterator[Finding]:
    for example, span in zip(evaluator.rule.examples, places.examples, strict=True):
        call = example_call(example)
        if finding := _fault(evaluator.rule, example, Found(call, evaluator.attempt(call)), span):
            yield finding


def check_scenarios(evaluator: Evaluator, places: Places) -> Iterator[Finding]:
    """Each scenario stops at its first fault, since later calls would start from a wrong state."""
    rule = evaluator.rule
    if (machine := rule.machine) is None:
        return
    for scenario, spans in zip(rule.scenarios, places.scenarios, strict=True):
        state: Value = machine.initial
        run: list[Found] = []
        for example, span in zip(scenario.calls, spans, strict=True):
            call = example_call(example)
            call.inputs[machine.carry_in] = state
            run.append(Found(call, evaluator.attempt(call)))
            if finding := _fault(rule, example, run[-1], span):
                witness = msgspec.structs.replace(
                    finding.witness, trace=run_witness(rule, run).trace
                )
                notes = (*finding.notes, *run_notes(rule, machine, run))
                yield msgspec.structs.replace(finding, notes=notes, witness=witness)
                break
            state = run[-1].outcome.outputs[machine.carry_out]


def example_call(example: Example) -> Call:
    return Call(_values(example.inputs), tuple(map(_values, example.elements)))


def _values(constants: Mapping[str, Constant]) -> dict[str, Value]:
    return {name: constant.value for name, constant in constants.items()}


def _fault(rule: Rule, example: Example, found: Found, span: Span) -> Finding | None:
    call, outcome = found
    inputs, expected = call_object(rule, call), _values(example.expected)
    failure = outcome.failures[0] if outcome.failures else None
    if isinstance(failure, Refusal) and failure.kind == "input":
        label = say("not a call that the rule admits")
        note = say("the call is refused, in wire units: {reason}", reason=failure.what)
        return Finding("E019", (span.labelled(label),), (note,), witness=Witness(inputs))
    notes = [_no_answer(failure)] if failure else list(_differences(rule, expected, outcome))
    if not notes:
        return None
    if outcome.trace:
        fired = ", ".join(f"{t}:{label or row}" for t, row, label in dict.fromkeys(outcome.trace))
        notes.append(say("the rows that fired: {rows}", rows=fired))
    actual = outputs_object(rule, outcome.outputs)
    witness = Witness(inputs, outputs=actual, expected=outputs_object(rule, expected))
    span = span.labelled(say("the rule does not give this answer"))
    return Finding("E107", (span,), tuple(notes), witness=witness, rows=outcome.rows)


def _no_answer(failure: Refusal | NoRow | MissingInput) -> Prose:
    if isinstance(failure, NoRow):
        return say("no row of {table} takes this call", table=failure.table)
    if isinstance(failure, MissingInput):
        return say("the answer depends on {name}, which has no column here", name=failure.name)
    return say("the call has no answer: {reason}", reason=failure.what)


def _differences(rule: Rule, expected: Mapping[str, Value], outcome: Outcome) -> Iterator[Prose]:
    for output in rule.outputs:
        actual, wanted = outcome.outputs[output.name], expected[output.name]
        if actual != wanted:
            yield say(
                "{name} is {actual}, not {expected}",
                name=output.name,
                actual=spell_value(actual, output.type),
                expected=spell_value(wanted, output.type),
            )
