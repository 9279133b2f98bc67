"""Looks for a call on which the two sides differ, by running both on lists of set lengths.

An induction that fails gives only a state and an element, which no call may come to.
"""

from collections.abc import Iterator, Mapping

from rulec.equivalence import terms as t
from rulec.equivalence.execution import Execution
from rulec.equivalence.facts import Facts
from rulec.equivalence.meaning import Meaning, Refusal, Scope
from rulec.equivalence.reductions import start
from rulec.equivalence.sides import Problem, Witness, as_sent, same_answer, same_trace
from rulec.equivalence.terms import Term
from rulec.equivalence.values import Value, picked
from rulec.lower import Program
from rulec.lower import operations as op
from rulec.lower import statements as st

_LENGTHS = (1, 2, 0, 3, 4, 6, 12, 24, 48)
_Elements = Mapping[str, list[dict[str, Value]]]


def witnesses(problem: Problem, program: Program, is_traced: bool) -> Iterator[Witness]:
    certificate = problem.certificate
    caps = {over: certificate.longest(over) for over in certificate.lists}
    shapes = (
        tuple(length if cap is None else min(length, cap) for cap in caps.values())
        for length in _LENGTHS
    )
    for shape in dict.fromkeys(shapes):
        inputs = problem.admitted(certificate.inputs)
        elements = {
            over: [problem.admitted(certificate.lists[over]) for _ in range(length)]
            for over, length in zip(caps, shape, strict=True)
        }
        facts = Facts(problem.solver)
        for claim in _claims(problem, program, is_traced, inputs, elements):
            if not isinstance(model := facts.counterexample(claim, is_search=True), str):
                lists = {
                    over: [problem.drawn(certificate.lists[over], it, model) for it in listed]
                    for over, listed in elements.items()
                }
                yield Witness(problem.drawn(certificate.inputs, inputs, model), lists)


def _claims(
    problem: Problem,
    program: Program,
    is_traced: bool,
    inputs: dict[str, Value],
    elements: _Elements,
) -> Iterator[Term]:
    ours, theirs = (
        _Rule(problem, inputs, elements),
        _Program(problem, program, is_traced, inputs, elements),
    )
    refusal = t.first(ours.refusals, 0)
    yield t.equal(refusal, t.first(theirs.refusals, 0))
    is_answered = t.equal(refusal, 0)
    for output, port in zip(problem.certificate.outputs, program.outputs, strict=True):
        answers = []
        for scope in ours.elements[output.over] if output.over else [ours.meaning.scopes[""]]:
            ours.meaning.scopes[output.over] = scope
            answers += ours.meaning.output(output)
        if isinstance(port.column, op.Variable):
            sent = theirs.columns[port.column].items
        else:
            sent = [theirs.value(each, is_answered) for each in port.values]
        yield t.implies(is_answered, t.all_of(*same_answer(output, answers, sent)))
    yield t.implies(is_answered, t.all_of(*same_trace(ours.traces * is_traced, theirs.traces)))
    yield t.all_of(*theirs.kept())


class _Rule:
    def __init__(self, problem: Problem, inputs: dict[str, Value], elements: _Elements) -> None:
        self._certificate, self._codes = problem.certificate, problem.codes
        self.meaning = meaning = Meaning(problem.certificate, problem.wording, problem.codes)
        meaning.scopes[""] = Scope(dict(inputs))
        self.elements = {over: [Scope(dict(it)) for it in elements[over]] for over in elements}
        self.refusals: list[tuple[Term, int]] = []
        self.traces: list[Term] = []
        self._refuse(meaning.of_constraints(), 1)
        for part in self._certificate.agenda:
            if isinstance(part, int):
                self._walk(part)
            else:
                self._refuse(meaning.refusals(part), 1)
                self.traces.append(meaning.trace(part))

    def _refuse(self, refusals: Iterator[Refusal], running: Term) -> None:
        for each in refusals:
            code = self._codes.of_outcome(each.words)
            self.refusals.append((t.all_of(running, each.condition()), code))

    def _walk(self, walk: int) -> None:
        meaning, over, steps = (
            self.meaning,
            self._certificate.passes[walk],
            self._certificate.in_pass(walk),
        )
        states = {step: start(step) for step in steps if step.carries}
        self._refuse(meaning.refusals_before(walk), 1)
        for scope in self.elements[over]:
            meaning.scopes[over], running = scope, t.negation(meaning.has_ended(walk, states))
            meaning.states |= states
            for step in steps:
                self._refuse(meaning.refusals(step), running)
                self.traces.append(t.either(running, meaning.trace(step), 0))
                if step.kind == "spread":
                    meaning.value(step.name)  # while the state is this element's
            states = {step: meaning.advance(step).state for step in states}
        meaning.conclude(states, int(not self.elements[over]))
        self._refuse(meaning.refusals_after(walk), 1)


class _Program(Execution):
    def __init__(
        self,
        problem: Problem,
        program: Program,
        is_traced: bool,
        inputs: dict[str, Value],
        elements: _Elements,
    ) -> None:
        super().__init__(program, problem.codes, is_traced)
        self.refusals: list[tuple[Term, int]] = []
        self._kept: list[Term] = []
        self._elements, self.lengths = elements, {over: len(elements[over]) for over in elements}
        self.variables = as_sent(inputs, program.inputs)
        self.block(program.constraints + program.body)

    def kept(self) -> list[Term]:
        """The promises so far. Each is made only if nothing before it has refused the call."""
        promises, self.promises = self.promises, []
        if promises:
            is_refused = t.any_of(*(condition for condition, _ in self.refusals))
            self._kept += (t.any_of(is_refused, claim) for claim, _ in promises)
        return self._kept

    def refuse(self, condition: Term, words: tuple[str, str]) -> None:
        self.kept()
        self.refusals.append((condition, self.codes.of_outcome(words)))

    def loop(self, loop: st.ForEach) -> None:
        for element in self._elements[loop.over.name]:
            self.variables |= as_sent(element, loop.over.fields)
            self.scoped(loop.body)
        self.running = 1

    def list_item(self, expr: op.ListItem, path: Term) -> Value:
        items, position = self.columns[expr.items].items, self.term(expr.position, path)
        self.promise(path, t.between(position, 0, len(items) - 1), "a list has the item")
        return picked(items or [Value(0)], position)
