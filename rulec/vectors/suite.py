"""Chooses a rule's test calls, and writes them with the evaluator's answers."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from rulec.check.examples import example_call
from rulec.core.rule import Machine, Rule
from rulec.core.tables import Verdicts
from rulec.core.types import Value
from rulec.evaluate import Refusal
from rulec.evaluate.projections import with_projected
from rulec.evaluate.wire import call_object, dump, outputs_object, read_call, record_line
from rulec.origin.written import WrittenRule
from rulec.prove import Found
from rulec.report.wording import word
from rulec.vectors import extras
from rulec.vectors.criteria import call_criteria, show
from rulec.vectors.discontinuities import discontinuities
from rulec.vectors.faults import faulty_calls
from rulec.vectors.finder import Finder
from rulec.vectors.machines import MachineTransitions
from rulec.vectors.messages import faulty_messages, sound_messages
from rulec.vectors.vector import Vector

ENDINGS = ("jsonl", "expected.jsonl", "refused.jsonl", "traces.jsonl", "traces.expected.jsonl")
"""A vector file is named by the rule's alias, a dot and one of these."""


def build_suite(rule: WrittenRule, verdicts: Verdicts) -> dict[str, bytes]:
    """The files of `vectors/` by name. One that would be empty is left out, but for the calls and
    their answers: when those are empty, they show that the rule answers no call.
    """
    finder = Finder(rule, verdicts)
    chosen = _chosen(finder)
    answered = [(why, vector) for why, vector in chosen if vector.refusal is None]
    admitted = [vector for _, vector in answered]
    unanswered = [(why, vector.sent) for why, vector in chosen if vector.refusal]
    faulty = faulty_calls(rule, admitted) if admitted else ()
    lines = {
        "jsonl": [dump({"in": v.sent} | _answer_keys(rule, v, why)) for why, v in answered],
        "expected.jsonl": [record_line(rule, v.call, v.outcome) for v in admitted],
        "refused.jsonl": list(_refused_lines(finder, [*unanswered, *faulty])),
    }
    for ending, line in _message_lines(finder, admitted) if rule.origin.shapes and admitted else ():
        lines[ending].append(line)
    if rule.machine:
        lines |= _trace_files(rule, rule.machine, _traces(finder, rule.machine))
    return {
        f"{rule.origin.alias}.{ending}": "".join(f"{line}\n" for line in listed).encode()
        for ending, listed in lines.items()
        if listed or ending in ("jsonl", "expected.jsonl")
    }


def _chosen(finder: Finder) -> list[tuple[str, Vector]]:
    criteria, chosen = call_criteria(finder), dict[Hashable, tuple[str, Vector]]()

    def keep(why: str, vectors: Iterable[Vector]) -> None:
        for vector in vectors:
            if vector.key not in chosen:
                chosen[vector.key] = why, vector
                show(vector, criteria)

    for number, call in enumerate(map(example_call, finder.rule.examples), 1):
        keep(f"example {number}", filter(None, [finder.completed(call)]))
    for criterion in criteria:
        for what, search in criterion.unmet():
            if isinstance(witnesses := search(), list):
                keep(f"{criterion.name}: {word(what)}", witnesses)
    keep("a comparison or a rounding at its turning point", extras.corners(finder))
    so_far = [vector for _, vector in chosen.values()]
    keep("a row that decides at the end of a cell", extras.cell_ends(finder, so_far))
    keep("a step outside a cell, which a later row takes", extras.near_misses(finder))
    keep("two rows together", extras.row_pairs(finder, so_far))
    keep("an input at which a formula's answer tips over", discontinuities(finder))
    keep("a combination of extreme values", extras.combinations(finder))
    return list(chosen.values())


def _answer_keys(rule: Rule, vector: Vector, why: str) -> dict[str, Any]:
    trace = [f"table {row.table} row {row.row}" for row in vector.outcome.trace]
    return {"out": outputs_object(rule, vector.outcome.outputs), "trace": trace, "why": why}


def _refusal_keys(refusal: Refusal, why: str) -> dict[str, Any]:
    return {"refused": refusal.kind, "error": refusal.what, "why": why}


def _refused_lines(finder: Finder, calls: Iterable[tuple[str, dict[str, Any]]]) -> Iterator[str]:
    for why, sent in {dump(sent): (why, sent) for why, sent in calls}.values():
        if refusal := _outcome(finder, sent)[1]:
            yield dump({"in": sent} | _refusal_keys(refusal, why))


def _message_lines(finder: Finder, admitted: list[Vector]) -> Iterator[tuple[str, str]]:
    """Lines with `from`. Their `in` has every input too, for the targets that do not project."""
    rule, seen = finder.rule, set()
    sound = list(sound_messages(rule, [vector.sent for vector in admitted]))
    calls = [("a message", *pair) for pair in sound]
    answerable = (pair for pair in sound if not _outcome(finder, with_projected(rule, *pair))[1])
    call, messages = max(
        answerable, key=lambda pair: min(len(dump(pair[1])), 300), default=sound[0]
    )
    calls += [(why, call, faulty) for why, faulty in faulty_messages(rule, messages)]
    for why, call, messages in calls:
        line = {"in": with_projected(rule, call, messages), "from": messages}
        if dump(line) in seen:
            continue
        seen.add(dump(line))
        vector, refusal = _outcome(finder, line["in"])
        if refusal:
            yield "refused.jsonl", dump(line | _refusal_keys(refusal, why))
        elif vector:
            yield "jsonl", dump(line | _answer_keys(rule, vector, why))
            yield "expected.jsonl", record_line(rule, vector.call, vector.outcome)


def _outcome(finder: Finder, sent: dict[str, Any]) -> tuple[Vector | None, Refusal | None]:
    try:
        vector = finder.vector(read_call(finder.rule, sent))
    except Refusal as refusal:
        return None, refusal
    return vector, vector.refusal


def _traces(finder: Finder, machine: Machine) -> Iterator[tuple[str, list[Found]]]:
    transitions = MachineTransitions(finder)
    for what, search in transitions.unmet():
        if isinstance(trace := search(), list):
            transitions.observe(trace)
            yield word(what), trace
    for scenario in finder.rule.scenarios:
        state: Value = machine.initial
        trace = []
        for call in map(example_call, scenario.calls):
            given = call.inputs | {machine.carry_in: state}
            vector = finder.completed(call._replace(inputs=given))
            if vector is None:
                break
            trace.append(Found(vector.call, vector.outcome))
            state = vector.outcome.outputs[machine.carry_out]
        if trace:
            yield f"scenario {scenario.name}", trace


def _trace_files(
    rule: WrittenRule, machine: Machine, traces: Iterable[tuple[str, list[Found]]]
) -> dict[str, list[str]]:
    sent = [dump({"machine": "meta", "carry": {"in": machine.carry_in, "out": machine.carry_out}})]
    expected = [dump({"initial": machine.initial, "final": machine.final})]
    for why, trace in traces:
        position = {"step": "start", "state": machine.initial, "why": why}
        for call, outcome in trace:
            inputs = call_object(rule, call)
            del inputs[machine.carry_in]
            sent.append(dump({"in": inputs} | position))
            expected.append(record_line(rule, call, outcome))
            position = {"step": "next"}
    return {"traces.jsonl": sent, "traces.expected.jsonl": expected}
