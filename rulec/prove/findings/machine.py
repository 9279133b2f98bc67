"""Words what was decided about a machine's runs (E124 to E128, W125 to W127), and shows runs."""

from collections.abc import Iterator, Sequence

from rulec.core.rule import Machine, Rule
from rulec.core.tables import Verdicts
from rulec.evaluate import Call
from rulec.evaluate.spelling import spell_call, spell_fired, spell_values
from rulec.evaluate.wire import call_object, outputs_object
from rulec.origin.spans import Spans
from rulec.origin.written import Origin
from rulec.prove.answers import Found
from rulec.prove.machine.claims import MachineProof, prove_machine
from rulec.prove.space import Space
from rulec.report.finding import Finding, Prose, Span, TracedCall, Witness, say
from rulec.report.progress import working_on
from rulec.solve import OverBudget


def check_machine(
    space: Space, machine: Machine, verdicts: Verdicts, origin: Origin, spans: Spans
) -> tuple[list[Finding], MachineProof | None]:
    assert spans.machine
    try:
        with working_on(say("proving `{name}`", name=machine.name)):
            proof = prove_machine(space, machine)
    except OverBudget:
        span = spans.machine.labelled(say("none of its claims was checked"))
        return [Finding("E128", (span,), (say("Hold fewer inputs, or raise `--budget`."),))], None
    findings = []
    for key, counterexample in proof.unproved.items():
        code, span, broken = _claim(key, spans)
        if counterexample is None:
            findings.append(_undecided(span, broken))
            continue
        rule, (run, held) = space.rule, counterexample
        notes, witness = run_notes(rule, origin, machine, run), run_witness(rule, run)
        if held and not run:
            notes += (say("It holds `{values}`.", values=spell_values(held, space.words.types)),)
            witness = Witness(call_object(rule, Call({machine.carry_in: machine.initial, **held})))
        rows = tuple(run[-1].outcome.written_rows) if run else ()
        findings.append(Finding(code, (span.labelled(broken),), notes, witness=witness, rows=rows))
    return [*findings, *_unreached(machine, proof, verdicts, spans)], proof


def _claim(key: str, spans: Spans) -> tuple[str, Span, Prose]:
    """Its code, its line, and what breaks it."""
    kind, _, number = key.partition(":")
    if kind == "never":
        broken = say("a run goes on to a state that this line forbids")
        return "E126", spans.never[int(number)], broken
    if kind == "once":
        return "E127", spans.once[int(number)], say("two calls of one run give such an answer")
    assert spans.final
    if kind == "final":
        return "E124", spans.final, say("a run leaves a final state")
    return "E125", spans.final, say("a run reaches a state from which it cannot finish")


def _undecided(span: Span, broken: Prose) -> Finding:
    label = say("it is undecided whether {broken}", broken=broken)
    note = say(
        "This can happen when a column is a product, or when a held input is tied to a "
        "rounding or to a list."
    )
    return Finding("W127", (span.labelled(label),), (note,))


def _unreached(
    machine: Machine, proof: MachineProof, verdicts: Verdicts, spans: Spans
) -> Iterator[Finding]:
    reached = {machine.initial, *(move.destination for move in proof.moves)}
    for state, span in spans.states.items():
        if state not in reached:
            label = say(
                "no run from `{initial}` reaches `{state}`", initial=machine.initial, state=state
            )
            yield Finding("W125", (span.labelled(label),))
    dead_rows = set(verdicts.dead_rows)
    for row in proof.unfired:
        if row not in dead_rows:
            span = spans.tables[row.table].rows[row.row].labelled(say("no run fires this row"))
            yield Finding("W126", (span,), table=row.table, row=row.row, rows=(row,))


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
        TracedCall(
            call_object(rule, call),
            outputs_object(rule, outcome.outputs),
            tuple(outcome.written_rows),
        )
        for call, outcome in run
    )
    return Witness(trace[-1].inputs, outputs=trace[-1].outputs, trace=trace) if run else Witness()
