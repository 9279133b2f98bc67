"""Chooses a rule's test calls, and writes them with the evaluator's answers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from io import BytesIO
from itertools import takewhile
from typing import Any, TypeAlias

from rulec.check.examples import example_call
from rulec.core.rule import Machine
from rulec.core.tables import Verdicts
from rulec.core.types import Value
from rulec.evaluate import Call, Refusal
from rulec.evaluate.projections import with_projected
from rulec.evaluate.wire import call_object, dump, record_line
from rulec.origin.written import WrittenRule
from rulec.prove import Found, Impossible
from rulec.report.finding import Prose, say
from rulec.report.progress import working_on
from rulec.report.wording import word
from rulec.solve import DEFAULT_BUDGET
from rulec.vectors import extras, guards
from rulec.vectors.criteria import call_criteria, show
from rulec.vectors.faults import faulty_calls
from rulec.vectors.finder import Finder
from rulec.vectors.lines import Lines
from rulec.vectors.machines import MachineTransitions
from rulec.vectors.messages import faulty_messages, sound_messages
from rulec.vectors.propagation import revealing
from rulec.vectors.several import firing_together
from rulec.vectors.vector import Key, Vector

ENDINGS = ("jsonl", "expected.jsonl", "refused.jsonl", "traces.jsonl", "traces.expected.jsonl")
"""A vector file is named by the rule's alias, a dot and one of these."""

_MOST_VARIED = 1000  # calls from which those with a fault, and messages, are made
_Line: TypeAlias = tuple[str, Callable[[], str]]
"""The ending of a file, and a line of it, which is written only if it is wanted."""

_Answered: TypeAlias = tuple[Vector, str, dict[str, Any] | None]
"""A call that has a line in each of the first two files; why; and its messages, if it has any."""


def build_suite(
    rule: WrittenRule,
    verdicts: Verdicts,
    budget: int = DEFAULT_BUDGET,
    warn: Callable[[str], None] = lambda _: None,
) -> dict[str, bytes]:
    """The files of `vectors/` by name. One that would be empty is left out, but for the calls and
    their answers: when those are empty, they show that the rule answers no call.

    `warn` is told if the budget cut the suite short.
    """
    files = {ending: BytesIO() for ending in ENDINGS}
    calls, records = files["jsonl"].write, files["expected.jsonl"].write
    with working_on(say("choosing vectors")):
        finder = Finder(rule, verdicts, budget)
        lines = Lines(finder)
        for entry in Suite(finder).entries():
            if len(entry) == 3:
                call, record = lines.of(*entry)
                calls(call.encode())
                records(record.encode())
            else:
                files[entry[0]].write(f"{entry[1]()}\n".encode())
    if finder.effort.is_spent:
        warn(
            f"note: the budget ran out, so the vectors of {rule.origin.alias} are cut short; "
            "`rulec coverage` says what they lack, and a larger --budget finds more"
        )
    return {
        f"{rule.origin.alias}.{ending}": files[ending].getvalue()
        for ending in ENDINGS
        if files[ending].tell() or ending in ("jsonl", "expected.jsonl")
    }


class Suite:
    """Once its entries have been gone through, the criteria know what the suite leaves unmet."""

    def __init__(self, finder: Finder) -> None:
        self._finder, self._chosen = finder, dict[Key, None]()
        self.criteria, self.transitions = call_criteria(finder), MachineTransitions(finder)
        self._watching = [criterion for criterion in self.criteria if criterion.size]
        self.impossible: dict[str, list[Prose]] = defaultdict(list)  # by criterion

    def entries(self) -> Iterator[_Answered | _Line]:
        finder, rule = self._finder, self._finder.rule
        admitted, unanswered = list[Vector](), []
        for why, vector in self._vectors():
            if vector.refusal:
                unanswered.append((why, finder.sent(vector)))
                continue
            yield vector, why, None
            if len(admitted) < _MOST_VARIED:
                admitted.append(vector)
        faulty = faulty_calls(rule, admitted) if admitted else ()
        yield from _refused_lines(finder, [*unanswered, *faulty])
        if rule.origin.shapes and admitted:
            for line, read, refusal, why in _messages(finder, admitted):
                if read:
                    show(read, self._watching)
                if refusal:
                    yield "refused.jsonl", partial(dump, line | _refusal_keys(refusal, why))
                elif read:
                    yield read, why, line
        if rule.machine:
            yield from _trace_lines(rule, rule.machine, self._traces(rule.machine))

    def _vectors(self) -> Iterator[tuple[str, Vector]]:
        finder = self._finder
        for number, call in enumerate(map(example_call, finder.rule.examples), 1):
            yield from self._new(f"example {number}", filter(None, [finder.completed(call)]))
        for criterion in self.criteria:
            for what, search in criterion.unmet():
                if isinstance(witnesses := finder.attempt(search), list):
                    yield from self._new(f"{criterion.name}: {word(what)}", witnesses)
                elif isinstance(witnesses, Impossible):
                    self.impossible[criterion.name].append(what)
        for why, vectors in takewhile(lambda _: not finder.effort.is_spent, self._extras()):
            yield from self._new(why, takewhile(lambda _: not finder.effort.is_spent, vectors))

    def _extras(self) -> Iterator[tuple[str, Iterable[Vector]]]:
        finder = self._finder
        for criterion in self.criteria:
            yield f"{criterion.name}: a neighbouring case", criterion.extras()
        for why, find in (
            ("a value at the edge of a cell", extras.around_cells),
            ("rows fire alone and together", firing_together),
            ("the turn of a month or a year", extras.around_days),
            ("a square, or next to one", extras.around_squares),
            ("a constraint is broken", guards.breaking_constraints),
            ("at a limit on calls, or next to it", guards.around_limits),
            ("lists of several lengths", extras.list_lengths),
            ("nearly a listed string", lambda _: extras.around_strings(finder, [*self._chosen])),
            ("a combination of extreme values", extras.combinations),
            ("a small fault in a formula would show", lambda _: revealing(finder, [*self._chosen])),
            (
                "a later element is refused",
                lambda _: guards.in_later_elements(finder, [*self._chosen]),
            ),
        ):
            yield why, (finder.vector(key) for key in find(finder) if key not in self._chosen)

    def _new(self, why: str, vectors: Iterable[Vector]) -> Iterator[tuple[str, Vector]]:
        for vector in vectors:
            if vector.key not in self._chosen:
                self._chosen[vector.key] = None
                show(vector, self._watching)
                yield why, vector

    def _traces(self, machine: Machine) -> Iterator[tuple[str, list[Found]]]:
        for scenario in self._finder.rule.scenarios:
            state: Value = machine.initial
            trace = []
            for call in map(example_call, scenario.calls):
                given = call.inputs | {machine.carry_in: state}
                vector = self._finder.completed(call._replace(inputs=given))
                if vector is None:
                    break
                trace.append(Found(vector.call, vector.outcome))
                state = str(vector.outcome.outputs[machine.carry_out])
            if trace:
                self.transitions.observe(trace)
                yield f"scenario {scenario.name}", trace
        for what, search in self.transitions.unmet():
            if isinstance(run := self._finder.attempt(search), list):
                self.transitions.observe(run)
                yield word(what), run


def _refusal_keys(refusal: Refusal, why: str) -> dict[str, Any]:
    return {"refused": refusal.kind, "error": refusal.what, "why": why}


def _refused_lines(finder: Finder, calls: Iterable[tuple[str, dict[str, Any]]]) -> Iterator[_Line]:
    for why, sent in {dump(sent): (why, sent) for why, sent in calls}.values():
        if refusal := _outcome(finder, sent)[1]:
            yield "refused.jsonl", partial(dump, {"in": sent} | _refusal_keys(refusal, why))


def _messages(
    finder: Finder, admitted: list[Vector]
) -> Iterator[tuple[dict[str, Any], Vector | None, Refusal | None, str]]:
    """Lines with `from`. Their `in` has every input too, for the targets that do not project."""
    rule, seen = finder.rule, set()
    sound = list(sound_messages(rule, [*map(finder.sent, admitted)]))
    calls = [("a message", *pair) for pair in sound]
    answerable = (pair for pair in sound if not _outcome(finder, with_projected(rule, *pair))[1])
    call, messages = max(
        answerable, key=lambda pair: min(len(dump(pair[1])), 300), default=sound[0]
    )
    calls += [(why, call, faulty) for why, faulty in faulty_messages(rule, messages)]
    for why, call, messages in calls:
        line = {"in": with_projected(rule, call, messages), "from": messages}
        if dump(line) not in seen:
            seen.add(dump(line))
            yield line, *_outcome(finder, line["in"]), why


def _outcome(finder: Finder, sent: dict[str, Any]) -> tuple[Vector | None, Refusal | None]:
    try:
        vector = finder.vector(finder.read(sent))
    except Refusal as refusal:
        return None, refusal
    return vector, vector.refusal


def _trace_lines(
    rule: WrittenRule, machine: Machine, traces: Iterable[tuple[str, list[Found]]]
) -> Iterator[_Line]:
    """Traces share most of their calls, so the lines of each are kept."""
    carry, known = {"in": machine.carry_in, "out": machine.carry_out}, {}
    yield "traces.jsonl", partial(dump, {"machine": "meta", "carry": carry})
    yield (
        "traces.expected.jsonl",
        partial(dump, {"initial": machine.initial, "final": machine.final}),
    )

    def sent(call: Call, position: dict[str, str]) -> str:
        inputs = call_object(rule, call)
        del inputs[machine.carry_in]
        return dump({"in": inputs} | position)

    for why, (first, *rest) in traces:
        start = {"step": "start", "state": machine.initial, "why": why}
        yield "traces.jsonl", partial(sent, first.call, start)
        yield "traces.expected.jsonl", partial(record_line, rule, *first)
        for found in rest:
            if id(found) not in known:
                lines = (
                    partial(sent, found.call, {"step": "next"}),
                    partial(record_line, rule, *found),
                )
                known[id(found)] = [*zip(ENDINGS[-2:], map(cache, lines), strict=True)], found
            yield from known[id(found)][0]
