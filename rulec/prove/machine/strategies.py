"""Finds strategies: calls that make one move of a machine for all the held values of a class.

A strategy gives each other input a constant, or a formula in the held inputs.
internals/certificate.md specifies the trees that prove it.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rulec import intsets
from rulec.core.rule import Machine, Spread
from rulec.evaluate import Call
from rulec.evaluate.wire import call_object
from rulec.prove.encoding.items import Encoder
from rulec.prove.encoding.model import Model
from rulec.prove.evidence import Strategy
from rulec.prove.machine.classes import HeldClass, single_outputs
from rulec.prove.machine.transitions import Move
from rulec.prove.space import Space
from rulec.solve import Fact, Form, Question, System, Tree, facts, projections, search

# Most questions here are about guesses, so one that is hard to answer is dropped early.
_STEPS, _STEPS_PER_ROW = 15_000, 400


class Obstacle(NamedTuple):
    """A move has no strategy. It may get one on one side of this cut through its class."""

    cut: Fact | None = None
    is_needed: bool = False  # on the other side, the move cannot be made at all


class Strategist:
    def __init__(self, space: Space, machine: Machine) -> None:
        rule = space.rule
        self._space, self._held = space, machine.held
        self._next = single_outputs(rule)[machine.carry_out].value
        self._others = [given.name for given in rule.inputs if given.name not in machine.held]
        numbers = {i.name for i in rule.inputs if i.type.is_ordered and not i.type.optional}
        self._free = [name for name in self._others if name in numbers]
        # The rule's own system would assume the constraints that a strategy must be shown to meet.
        self._inputs = Model()
        Encoder(space.words, self._inputs).add_inputs(rule.inputs)
        rows = sum(len(choice.boxes) for choice in space.system.rows.values())
        self._steps = _STEPS + _STEPS_PER_ROW * rows
        self._answers_without_elements = all(
            tally.range.low <= 0 <= tally.range.high for tally in rule.tallies()
        ) and not any(isinstance(item, Spread) for item in rule.items())

    def constant(self, held: HeldClass, move: Move) -> Strategy | None:
        """The move's own call, if that makes the move with any held values of the class."""
        if move.found is None or not self._answers_without_elements:
            return None
        return self._proved(held, move, move.found.call, {})

    def find(self, held: HeldClass, move: Move) -> Strategy | Obstacle:
        if move.found is None or not self._answers_without_elements:
            return Obstacle()
        sample = move.found.call
        if strategy := self.constant(held, move):
            return strategy
        conditions: list[Fact] = []
        system = self._space.system
        point = search(system, Question(move.region, held.facts), self._space.budget.share())
        if not isinstance(point, dict):
            return Obstacle()
        for projection in projections(system, move.region, point, self._held, self._free):
            if strategy := self._proved(held, move, sample, projection.formulas):
                return strategy
            conditions += projection.conditions
        return self._obstacle(held, move, conditions)

    def _obstacle(self, held: HeldClass, move: Move, conditions: Sequence[Fact]) -> Obstacle:
        cuts = [
            cut
            for cut in dict.fromkeys(conditions)
            if any(name in held.entangled for name, _ in cut.terms) and self._divides(held, cut)
        ]
        for cut in cuts:
            beyond = Question(move.region, [*held.facts, cut.negated()])
            if self._refuted(self._space.system, beyond):
                return Obstacle(cut, is_needed=True)
        return Obstacle(next(iter(cuts), None))

    def _divides(self, held: HeldClass, cut: Fact) -> bool:
        sides = (Question(held.region, [*held.facts, side]) for side in (cut, cut.negated()))
        return not any(self._refuted(self._inputs, side) for side in sides)

    def _proved(
        self, held: HeldClass, move: Move, sample: Call, suggested: Mapping[str, Form]
    ) -> Strategy | None:
        values, formulas = dict(sample.inputs), {}
        for name in (name for name in self._free if name in suggested):
            if (formula := suggested[name]).terms:
                formulas[name] = formula
            else:
                values[name] = self._inputs.numbering(name).value(math.floor(formula.constant))
        fixed = self._inputs.only({n: values[n] for n in self._others if n not in formulas})
        if not all(fixed.values()):
            return None
        chosen = Question({**held.region, **fixed}, [*held.facts, *_rounded_down(formulas)])
        proofs = {}
        for key, system, question in self._ways_to_fail(held, move, formulas, chosen):
            if (tree := self._refuted(system, question)) is None:
                return None
            if key:
                proofs[key] = tree
        written = {name: (dict(form.terms), form.constant) for name, form in formulas.items()}
        return Strategy(
            move.destination, call_object(self._space.rule, Call(values)), written, proofs
        )

    def _ways_to_fail(
        self, held: HeldClass, move: Move, formulas: Mapping[str, Form], chosen: Question
    ) -> Iterator[tuple[str, System, Question]]:
        """Each with the key of its tree, if the certificate needs that."""
        inputs, system = self._inputs, self._space.system
        for name, formula in formulas.items():
            [(low, high)] = inputs.numbering(name).domain
            ends = {"below": facts(formula, "<", low), "above": facts(formula, ">=", high + 1)}
            for end, outside in ends.items():
                yield f"{end}:{name}", inputs, Question(held.region, [*held.facts, *outside])
        for number, constraint in enumerate(self._space.rule.constraints):
            yield f"constraint:{number}", inputs, chosen.also({}, inputs.breaking(constraint))
        for test in (*self._space.rule.conditions(), *self._space.rule.guards()):
            if not (scope := self._space.scope_of(test)).lists:
                untrue = chosen.also(system.only({test.name: False}))
                yield f"condition:{test.name}", system.within(scope), untrue
        for name, runs in move.region.items():
            if name == self._next or name not in inputs.variables:
                elsewhere = {name: intsets.subtract(system.numbering(name).domain, runs)}
                yield "next" if name == self._next else "", system, chosen.also(elsewhere)

    def _refuted(self, system: System, question: Question) -> Tree | None:
        answer = search(system, question, self._space.budget.share(self._steps))
        return answer if isinstance(answer, list) else None


def _rounded_down(formulas: Mapping[str, Form]) -> Iterator[Fact]:
    for name, formula in formulas.items():
        yield from facts(Form.of(name), "<=", formula) + facts(Form.of(name), ">", formula - 1)
