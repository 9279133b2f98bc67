"""A run of a machine, as a finding shows it."""

from collections.abc import Sequence

from rulec.diagnostics.finding import Prose, TracedCall, Witness, say
from rulec.evaluate.wire import call_object, outputs_object
from rulec.model.rule import Machine, Rule
from rulec.prove.space import Found
from rulec.prove.subject import spell_call, spell_values


def run_notes(rule: Rule, machine: Machine, run: Sequence[Found]) -> tuple[Prose, ...]:
    types = {output.name: output.type for output in rule.outputs}
    calls = (
        say(
            "call {number}: {call} gives {outputs}",
            number=number,
            call=spell_call(rule, call),
            outputs=spell_values(outcome.outputs, types),
        )
        for number, (call, outcome) in enumerate(run, 1)
    )
    return say("the run starts at {state}", state=machine.initial), *calls


def run_witness(rule: Rule, run: Sequence[Found]) -> Witness:
    trace = tuple(
        TracedCall(call_object(rule, call), outputs_object(rule, outcome.outputs), outcome.rows)
        for call, outcome in run
    )
    return Witness(trace[-1].inputs, outputs=trace[-1].outputs, trace=trace) if run else Witness()
