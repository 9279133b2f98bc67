"""Shows a run of a machine in a finding, as notes and as a witness."""

from collections.abc import Sequence

from rulec.core.rule import Machine, Rule
from rulec.evaluate.spelling import spell_call, spell_fired, spell_values
from rulec.evaluate.wire import call_object, outputs_object
from rulec.origin.written import Origin
from rulec.prove.space import Found
from rulec.report.finding import Prose, TracedCall, Witness, say


def run_notes(
    rule: Rule, origin: Origin, machine: Machine, run: Sequence[Found]
) -> tuple[Prose, ...]:
    types = {output.name: output.type for output in rule.outputs}
    notes = [say("The run starts at `{state}`.", state=machine.initial)]
    for number, (call, outcome) in enumerate(run, 1):
        given = spell_call(rule, call)
        if outcome.failures:
            notes.append(say("Call {number}: `{call}` has no answer.", number=number, call=given))
            continue
        note = say(
            "Call {number}: `{call}` gives `{outputs}`, by {rows}.",
            number=number,
            call=given,
            outputs=spell_values(outcome.outputs, types),
            rows=spell_fired(origin, outcome),
        )
        notes.append(note)
    return tuple(notes)


def run_witness(rule: Rule, run: Sequence[Found]) -> Witness:
    trace = tuple(
        TracedCall(call_object(rule, call), outputs_object(rule, outcome.outputs), outcome.rows)
        for call, outcome in run
    )
    return Witness(trace[-1].inputs, outputs=trace[-1].outputs, trace=trace) if run else Witness()
