"""Looks for a call with lists by running the rule, and changing one thing at a time.

It keeps each change that brings the call no further from what is asked. That suits totals of
products and roundings, which take the solver long. It never refutes.
"""

import math
from collections.abc import Mapping
from fractions import Fraction
from random import Random

from rulec import intsets
from rulec.core.expressions import Compare, Expression, If, Ref
from rulec.core.rule import Definition, Input
from rulec.core.types import Value
from rulec.evaluate import Call, MissingInput, Refusal
from rulec.evaluate.arithmetic import value_of
from rulec.evaluate.calls import Values
from rulec.prove.encoding.model import Model, Scope
from rulec.prove.encoding.numbering import Vocabulary
from rulec.prove.replay import Replayer, values_of
from rulec.solve import Budget, OverBudget, Point, Question

_LONGEST = 24  # a list is not grown beyond this
_PATIENCE = 60  # changes that bring nothing, before it starts again
_DEEPEST = 8  # conditions within conditions
_FAR = 100.0  # more than the logarithm of any difference


class Trials:
    def __init__(
        self, words: Vocabulary, system: Model, replayer: Replayer, question: Question, scope: Scope
    ) -> None:
        self._words, self._system, self._replayer = words, system, replayer
        self._question, self._scope, self._random = question, scope, Random(0)
        rule, read = words.rule, words.dataflow.upstream(replayer.names_in(question))
        self._inputs = [given for given in rule.inputs if given.name in read]
        self._lists = [
            each
            for each in rule.lists
            if each.name in scope.lists or any(x.name in read for x in rule.reductions(each.name))
        ]
        self._read = read
        self._paused: tuple[Call, float, int] | None = None
        self._definitions = {x.name: x for x in rule.items() if isinstance(x, Definition)}

    def run(self, start: Call, budget: Budget) -> Call | None:
        """From a call that nothing refuses, or from where it last ran out of steps."""
        if not self._inputs and not self._lists:
            return None
        call, distance, idle = self._paused or (start, math.inf, 0)
        try:
            while distance:
                if idle > _PATIENCE:
                    call, distance, idle = start, math.inf, 0
                changed = self._changed(call)
                while self._random.random() < (0.3 if distance < math.inf else 0.7):
                    changed = self._changed(changed)
                length = sum(map(len, changed.lists.values()))
                budget.spend(20 + len(self._words.positions) * (2 + length))
                now = self._distance(changed)
                idle = 0 if now < distance else idle + 1
                if now <= distance and now < math.inf:
                    call, distance = changed, now
        except OverBudget:
            self._paused = call, distance, idle
            return None
        return self._shortened(call)

    def _shortened(self, call: Call) -> Call:
        for name, elements in call.lists.items():
            for at in reversed(range(len(elements) * (len(elements) <= _LONGEST))):
                own = call.lists[name]
                shorter = Call(call.inputs, {**call.lists, name: own[:at] + own[at + 1 :]})
                call = call if self._distance(shorter) else shorter
        return call

    def _changed(self, call: Call) -> Call:
        random = self._random
        if not self._lists or (self._inputs and random.random() < 0.25):
            return Call(self._with_other(call.inputs, random.choice(self._inputs)), call.lists)
        declared = random.choice(self._lists)
        elements, kind = list(call.lists[declared.name]), random.random()
        fields = [field for field in declared.fields if field.name in self._read] or declared.fields
        at = random.randrange(len(elements) or 1)
        if not elements or (kind < 0.08 and len(elements) < _LONGEST):
            elements.insert(at, {x.name: self._value(x.name, None) for x in declared.fields})
        elif kind < 0.2 and len(elements) < _LONGEST:
            elements += [elements[at]] * min(
                random.choice((1, 1, len(elements))), _LONGEST - len(elements)
            )
        elif kind < 0.3:
            del elements[at]
        elif fields:
            # Half of the time, its repeats change with it.
            old, is_shared = elements[at], random.random() < 0.5
            elements[at] = new = self._with_other(old, random.choice(fields))
            elements = [new if is_shared and each is old else each for each in elements]
        return Call(call.inputs, {**call.lists, declared.name: tuple(elements)})

    def _with_other(self, values: dict[str, Value], given: Input) -> dict[str, Value]:
        return values | {given.name: self._value(given.name, values[given.name])}

    def _value(self, name: str, current: Value) -> Value:
        """One at an end of the range, or a step of any size away from the current one."""
        random, numbering = self._random, self._system.numbering(name)
        runs = numbering.domain
        low, high = runs[0][0], runs[-1][1]
        if not numbering.is_ordered or random.random() < 0.15:
            wanted = random.randint(low, high)
        elif random.random() < 0.15:
            wanted = random.choice((low, high))
        else:
            reach = 1 << random.randint(0, (high - low).bit_length())
            wanted = (numbering.ordinal(current) or 0) + random.randint(-reach, reach)
        return numbering.value(intsets.nearest(runs, wanted))

    def _distance(self, call: Call) -> float:
        outcome = self._replayer.run(call)
        if any(isinstance(failure, Refusal) for failure in outcome.failures):
            return math.inf
        points = self._replayer.points(outcome, self._question, self._scope)
        misses = (self._miss(point, values_of(outcome, element)) for element, point in points)
        return min(misses, default=math.inf)

    def _miss(self, point: Point, values: Mapping[str, Value]) -> float:
        region, missed = self._question.region, list[tuple[int, list[str]]]()
        for name in (name for name in point if name in region):
            missed.append((abs(intsets.nearest(region[name], point[name]) - point[name]), [name]))
        for terms, bound in self._question.facts:
            if all(name in point for name, _ in terms):
                missed.append((sum(w * point[n] for n, w in terms) - bound, [n for n, _ in terms]))
        known = Values(values)
        try:
            return sum(
                1 + math.log(by) + (self._to_flip(names[0], known) if len(names) == 1 else 0)
                for by, names in missed
                if by > 0
            )
        except MissingInput:
            return math.inf

    def _to_flip(self, name: str, values: Values) -> float:
        """How far a value that hangs on a condition is from coming out the other way."""
        if (item := self._definitions.get(name)) is None:
            return 0
        test = item.expression
        if item.type.kind != "bool":
            if not isinstance(test, If):
                return 0
            test = test.test
        return self._to_make(test, not value_of(test, values), values, _DEEPEST)

    def _to_make(self, test: Expression, truth: bool, values: Values, depth: int) -> float:
        if value_of(test, values) == truth:
            return 0
        match test if depth else None:
            case Ref(name) if name in self._definitions:
                return self._to_make(self._definitions[name].expression, truth, values, depth - 1)
            case If(inner, then, otherwise):
                return min(
                    self._to_make(inner, branch, values, depth - 1)
                    + self._to_make(arm, truth, values, depth - 1)
                    for branch, arm in ((True, then), (False, otherwise))
                )
            case Compare(_, left, right):
                a, b = value_of(left, values), value_of(right, values)
                if isinstance(a, Fraction) and isinstance(b, Fraction):
                    return 1 + math.log1p(abs(a - b))
        return _FAR
