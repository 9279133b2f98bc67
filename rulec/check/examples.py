"""Runs a rule's examples and scenarios (E019, E107)."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

import msgspec

from rulec.core.expressions import Constant, relates
from rulec.core.names import written_name
from rulec.core.rule import Example, Machine, Rule, Scenario
from rulec.core.spelling import spell_range, spell_value
from rulec.core.types import Answer, Value
from rulec.evaluate import Call, Evaluator, MissingInput, NoRow, Outcome, Refusal
from rulec.evaluate.spelling import spell_fired, spell_values
from rulec.evaluate.wire import call_object, outputs_object
from rulec.origin.spans import Spans
from rulec.origin.written import WrittenRule
from rulec.prove import Found
from rulec.prove.findings import run_notes, run_witness
from rulec.report.finding import Finding, Prose, Span, Witness, say


def check_examples(rule: WrittenRule, evaluator: Evaluator, spans: Spans) -> Iterator[Finding]:
    for example, span in zip(rule.examples, spans.examples, strict=True):
        call = example_call(example)
        if finding := _fault(rule, example, Found(call, evaluator.attempt(call)), span):
            yield finding


def check_scenarios(rule: WrittenRule, evaluator: Evaluator, spans: Spans) -> Iterator[Finding]:
    """Each scenario stops at its first fault, since later calls would start from a wrong state."""
    if (machine := rule.machine) is None:
        return
    for scenario, of_calls in zip(rule.scenarios, spans.scenarios, strict=True):
        run: list[Found] = []
        made = run_scenario(machine, scenario, evaluator)
        for example, span, found in zip(scenario.calls, of_calls, made, strict=True):
            run.append(found)
            if finding := _fault(rule, example, found, span):
                witness = msgspec.structs.replace(
                    finding.witness, trace=run_witness(rule, run).trace
                )
                notes = (*finding.notes, *run_notes(rule, rule.origin, machine, run))
                yield msgspec.structs.replace(finding, notes=notes, witness=witness)
                break


def run_scenario(machine: Machine, scenario: Scenario, evaluator: Evaluator) -> Iterator[Found]:
    """Its calls, up to the first that has no answer."""
    state: Value = machine.initial
    for example in scenario.calls:
        call = example_call(example)
        call.inputs[machine.carry_in] = state
        yield Found(call, outcome := evaluator.attempt(call))
        if outcome.failures:
            return
        state = str(outcome.outputs[machine.carry_out])


def example_call(example: Example) -> Call:
    lists = {name: tuple(map(_values, elements)) for name, elements in example.lists.items()}
    return Call(_values(example.inputs), lists)


def _values(constants: Mapping[str, Constant]) -> dict[str, Value]:
    return {name: constant.value for name, constant in constants.items()}


def _expected(example: Example) -> dict[str, Answer]:
    return {
        name: tuple(item.value for item in answer) if isinstance(answer, tuple) else answer.value
        for name, answer in example.expected.items()
    }


def _fault(rule: WrittenRule, example: Example, found: Found, span: Span) -> Finding | None:
    call, outcome = found
    inputs, expected = call_object(rule, call), _expected(example)
    failure = outcome.failures[0] if outcome.failures else None
    if isinstance(failure, Refusal) and failure.kind == "input":
        label = say("not a call that the rule admits")
        reasons = tuple(_not_admitted(rule, call)) or (
            why_unanswered(failure),
            *_guarded(rule, outcome, failure),
        )
        return Finding("E019", (span.labelled(label),), reasons, witness=Witness(inputs))
    notes = [why_unanswered(failure)] if failure else list(_differences(rule, expected, outcome))
    if not notes:
        return None
    if outcome.trace:
        notes.append(say("The rows that fired: {rows}.", rows=spell_fired(rule.origin, outcome)))
    actual = outputs_object(rule, outcome.outputs)
    witness = Witness(inputs, outputs=actual, expected=outputs_object(rule, expected))
    span = span.labelled(say("the rule does not give this answer"))
    fired = tuple(outcome.written_rows)
    return Finding("E107", (span,), tuple(notes), witness=witness, rows=fired)


def _not_admitted(rule: Rule, call: Call) -> Iterator[Prose]:
    """In the units that the example is written in, which a refusal's own text is not."""
    cells = [(given, call.inputs.get(given.name)) for given in rule.inputs]
    elements = (element for listed in call.lists.values() for element in listed)
    cells += [(given, each.get(given.name)) for each in elements for given in rule.fields]
    for given, value in dict.fromkeys(cells):
        limits = given.range
        if limits and isinstance(value, Fraction) and not limits.low <= value <= limits.high:
            yield say(
                "`{name}` is {value}, outside its range `{range}`.",
                name=given.name,
                value=spell_value(value, given.type),
                range=spell_range(limits, given.type),
            )
    types = {given.name: given.type for given in rule.inputs}
    for bond in rule.constraints:
        sides = {name: call.inputs.get(name) for name in (bond.left, bond.right)}
        left, right = sides[bond.left], sides[bond.right]
        if left is not None and right is not None and not relates(left, bond.op, right):
            yield say(
                "`{values}` breaks `constraint {constraint}`.",
                values=spell_values(sides, types),
                constraint=f"{bond.left} {bond.op} {bond.right}",
            )


def _guarded(rule: WrittenRule, outcome: Outcome, failure: Refusal) -> Iterator[Prose]:
    """The value that a guard refused."""
    seen = [outcome.values, *(x for elements in outcome.element_values.values() for x in elements)]
    for guard in (guard for guard in rule.guards() if guard.refusal == failure.what):
        written = rule.origin.guards[guard.name]
        tested = written.unguarded or written.value
        for values in (values for values in seen if values.get(guard.name) is False):
            if tested in values and written.value not in rule.origin.quotients:
                value = spell_value(values[tested], rule.types()[tested])
                yield say("Here `{name}` is {value}.", name=written.value, value=value)
            return


def why_unanswered(failure: Refusal | NoRow | MissingInput) -> Prose:
    if isinstance(failure, NoRow):
        return say("No row of `{table}` takes this call.", table=written_name(failure.table))
    if isinstance(failure, MissingInput):
        return say("The answer depends on `{name}`, which has no column here.", name=failure.name)
    return say("The call is refused: {reason}.", reason=failure.what)


def _differences(rule: Rule, expected: Mapping[str, Answer], outcome: Outcome) -> Iterator[Prose]:
    for output in rule.outputs:
        actual, wanted = outcome.outputs[output.name], expected[output.name]
        if actual != wanted:
            yield say(
                "`{name}` is {actual}, not {expected}.",
                name=output.name,
                actual=spell_value(actual, output.type),
                expected=spell_value(wanted, output.type),
            )
