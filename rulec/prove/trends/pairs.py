"""Finds two calls that break a trend, with the solver, and runs them in the evaluator."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from random import Random
from typing import NamedTuple

from rulec import intsets
from rulec.core.rule import Input, Output, Trend
from rulec.core.types import Value
from rulec.evaluate import Call
from rulec.intsets import IntSet
from rulec.prove.answers import Found, Impossible
from rulec.prove.encoding.layouts import Layout, Layouts
from rulec.prove.encoding.model import Scope, rounded
from rulec.prove.encoding.patterns import plan
from rulec.prove.space import Space
from rulec.prove.trends.nodes import Linear, Node
from rulec.prove.trends.pieces import Piece
from rulec.solve import Budget, Fact, Form, OverBudget, Question, Unknown, facts, search

_MOST_TRIED = 300  # values between two calls; for more, the solver is asked
_STEPS_FOR_A_QUESTION = 100
_SAMPLES, _SAMPLES_IN_A_LINE = 40, 6
_SAMPLED_VALUES = 2500  # a long rule gets fewer
_FOR_NEIGHBOURS = 200_000  # steps; they are not taken from a budget, since the verdict is known


class Broken(NamedTuple):
    """Two answered calls that break a trend. The second has the greater input."""

    first: Found
    second: Found
    are_neighbours: bool = False  # proved: the claim speaks of no call between them


class Pairing:
    def __init__(self, space: Space, trend: Trend, output: Output) -> None:
        self._space, self._trend, self._output = space, trend, output
        self._sign = 1 if trend.never == "falls" else -1
        self._numbering = space.system.numbering(trend.input)
        self._moving = space.words.dataflow.downstream([trend.input])

    @cached_property
    def _layouts(self) -> Layouts:
        return Layouts(self._space.rule)

    def ask(self, piece: Piece, goal: Node, budget: Budget) -> Broken | Impossible | Unknown:
        """Raises OverBudget."""
        budget.spend(_STEPS_FOR_A_QUESTION)
        rule, differing = self._space.rule, self._trend.input
        relaxed = self._layouts.relaxed(differing)
        share = budget.part(budget.left / 3) if rule.lists else budget
        result = self._search(relaxed, piece, goal, share)
        if not rule.lists or isinstance(result, Impossible):
            return result
        chosen, is_refuted = plan(self._space.words, Scope(), None, differing), True
        for layout in self._layouts.planned(chosen, differing):
            result = self._search(layout, piece, goal, budget.part(budget.left / 2))
            if isinstance(result, Broken):
                return result
            is_refuted &= isinstance(result, Impossible)
        return Impossible([]) if is_refuted and chosen.is_complete else Unknown()

    def _search(
        self, layout: Layout, piece: Piece, goal: Node, budget: Budget
    ) -> Broken | Impossible | Unknown:
        question, system = self._question(layout, piece, goal), layout.system.within(Scope())
        # What the calls share often cancels, and searching it would never end.
        if layout.shared:
            alone = search(system.freeing(layout.shared), question, budget.part(budget.left / 3))
            if isinstance(alone, list):
                return Impossible([])
        if isinstance(result := search(system, question, budget), list):
            return Impossible([])
        point = result.candidate if isinstance(result, Unknown) else result
        if point is not None:
            first, second = (self._run(layout.call(point, side)) for side in (0, 1))
            if first and second and self._breaks(first, second):
                return Broken(first, second)
        return result if isinstance(result, Unknown) else Unknown()

    def _question(self, layout: Layout, piece: Piece, goal: Node) -> Question:
        """With all that the piece knows of the values that the solver has."""
        region: dict[str, IntSet] = {}
        known: list[Fact] = []

        def variables(name: str) -> list[str]:
            owner = self._output.value if name == rounded(self._output.name) else name
            return [name + layout.suffix(owner, side) for side in (0, 1)]

        for node, (before, after, (low, high)) in piece.known.items():
            if node.over:
                continue
            if node.name in layout.system.variables:
                old, new = variables(node.name)
                region[old], region[new] = before, after
                if old != new:
                    rise = Form.of(new) - Form.of(old)
                    known += facts(rise, ">=", low) + facts(rise, "<=", high)
            elif node in piece.limits and isinstance(node.operation, Linear):
                terms, constant, divisor = node.operation.written
                if len(terms) > 1 and all(it.name in layout.system.variables for it, _ in terms):
                    for side, runs in enumerate((before, after)):
                        parts = (Form.of(variables(it.name)[side]) * w for it, w in terms)
                        total = sum(parts, Form()) + constant
                        known += facts(total, ">=", runs[0][0] * divisor)
                        known += facts(total, "<=", runs[-1][1] * divisor)
        for name in variables(self._trend.when) if self._trend.when else ():
            region[name] = intsets.only(1)
        names = [goal.name, self._output.value]  # one rounding keeps order
        for old, new in map(variables, dict.fromkeys(names)):
            known += facts((Form.of(new) - Form.of(old)) * self._sign, "<", 0)
        return Question(region, known, enumerate_factors=True, needs_tree=False)

    @cached_property
    def sampled(self) -> Broken | None:
        """From some random calls. They find what most calls show, where the solver is slow."""
        rule, random, numbering = self._space.rule, Random(0), self._space.system.numbering

        def ordinal(name: str) -> int:
            return intsets.sampled(numbering(name).domain, random)

        def chosen(declared: Sequence[Input]) -> dict[str, Value]:
            return {each.name: numbering(each.name).value(ordinal(each.name)) for each in declared}

        for _ in range(min(_SAMPLES, _SAMPLED_VALUES // len(self._space.words.types))):
            inputs, name = chosen(rule.inputs), self._trend.input
            lists = {
                it.name: tuple(chosen(it.fields) for _ in range(random.randint(1, 3)))
                for it in rule.lists
            }
            places = [ordinal(name) for _ in range(_SAMPLES_IN_A_LINE)]
            near = range(places[0], places[0] + _SAMPLES_IN_A_LINE)
            line = intsets.intersect(intsets.of([*places, *near]), self._numbering.domain)
            values = map(self._numbering.value, intsets.members(line))
            calls = (Call(inputs | {name: value}, lists) for value in values)
            for first, second in pairwise(filter(None, map(self._run, calls))):
                if self._breaks(first, second):
                    return Broken(first, second)
        return None

    def _run(self, call: Call) -> Found | None:
        """None unless the claim speaks of it."""
        outcome, when = self._space.evaluator.attempt(call), self._trend.when
        return (
            None
            if outcome.failures or (when and not outcome.values[when])
            else Found(call, outcome)
        )

    def _place(self, found: Found) -> int:
        return self._numbering.ordinal(found.call.inputs[self._trend.input]) or 0

    def _breaks(self, first: Found, second: Found) -> bool:
        output = self._output
        numbering = self._space.system.numbering(
            rounded(output.name) if output.rounding else output.value
        )
        old, new = (it.outcome.outputs[output.name] for it in (first, second))
        assert not isinstance(old, tuple) and not isinstance(new, tuple)
        rise = (numbering.ordinal(new) or 0) - (numbering.ordinal(old) or 0)
        return self._place(first) < self._place(second) and rise * self._sign < 0

    def closest(self, broken: Broken) -> Broken:
        """Any call between the two breaks the trend with one of them."""
        first, second, _ = broken
        budget = Budget(_FOR_NEIGHBOURS)
        with suppress(OverBudget):
            while middle := next(filter(None, self._between(first, second, budget)), None):
                first, second = (first, middle) if self._breaks(first, middle) else (middle, second)
            return Broken(first, second, are_neighbours=True)
        return Broken(first, second)

    def _between(self, first: Found, second: Found, budget: Budget) -> Iterator[Found | None]:
        """It ends only if it has tried every call that may be answered. Raises OverBudget."""
        name, system = self._trend.input, self._space.system
        left = intsets.between(self._place(first) + 1, self._place(second) - 1)
        shared = {n: v for n, v in first.outcome.values.items() if n not in self._moving}
        box = system.only({n: v for n, v in shared.items() if n in system.variables})
        box |= system.only({self._trend.when: True}) if self._trend.when else {}
        asks = False
        while left:
            budget.spend(len(first.outcome.values) + sum(map(len, first.call.lists.values())))
            at = intsets.nearest(left, (left[0][0] + left[-1][1]) // 2)
            if asks and intsets.size(left) > _MOST_TRIED:
                budget.spend(_STEPS_FOR_A_QUESTION)
                ask = Question(box | {name: left}, hint={name: at}, enumerate_factors=True)
                point = search(system, ask._replace(needs_tree=False), budget.part(budget.left / 4))
                if isinstance(point, list):
                    return
                at = point.get(name, at) if isinstance(point, dict) else at
            inputs = first.call.inputs | {name: self._numbering.value(at)}
            yield self._run(first.call._replace(inputs=inputs))
            left, asks = intsets.subtract(left, intsets.only(at)), True
