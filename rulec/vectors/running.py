"""Runs a call: on the compiled rule if that answers it, and otherwise on the evaluator."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from operator import getitem
from typing import Any

from rulec.core.dataflow import expressions_in
from rulec.core.expressions import subexpressions
from rulec.core.rule import Input, Rule
from rulec.core.tables import RowId
from rulec.core.types import Answer, Value
from rulec.evaluate import Call, Outcome, Refusal
from rulec.evaluate.calls import Values
from rulec.evaluate.compiled import CompiledRule, Declined, State, StateValues
from rulec.prove import Space
from rulec.vectors.effort import Effort
from rulec.vectors.grid import Grid
from rulec.vectors.vector import Code, Coding, Key, Memo, Vector

# In steps. The first is for choosing, judging and writing a call, however small the rule.
_FOR_A_CALL, _FOR_A_COMPILED_PART, _FOR_AN_EVALUATED_PART = 4, 0.08, 0.3
_CHECKED = 8  # so many runs are repeated on the evaluator, and then ever fewer


class Runner:
    def __init__(self, space: Space, coding: Coding, grids: Sequence[Grid], effort: Effort) -> None:
        self.coding, self.evaluator, self.grids = coding, space.evaluator, grids
        self.rows = [row for grid in grids for row in grid.ids]
        self.compiled = CompiledRule.of(space.evaluator)
        self._held = [Memo(partial(self._admitted, given)) for given in space.rule.inputs]
        self._effort, (self.parts, self._parts_of_element) = effort, _sizes(space.rule)
        self._cost = _FOR_A_CALL + _FOR_A_COMPILED_PART * self.parts
        self._runs, self._next_checked = 0, 1

    @cached_property
    def places(self) -> dict[RowId, tuple[Grid, int]]:
        return {row: (grid, at) for grid in self.grids for at, row in enumerate(grid.ids)}

    def run(self, key: Key) -> Vector:
        if self.compiled:
            try:
                state = [*map(getitem, self._held, key)]
                vector = _Compiled(self, key, state, self.compiled.run(state))
            except Declined:
                pass
            else:
                self._effort.spend(self._cost)
                self._runs += 1
                if self._runs == self._next_checked:
                    self._check(vector)
                return vector
        self.charge_evaluation(sum(len(key[at]) for at in self.coding.lists.values()))
        return _Evaluated(self, key)

    def charge_evaluation(self, elements: int) -> None:
        parts = self.parts + self._parts_of_element * elements
        self._effort.spend(2 * _FOR_A_CALL + _FOR_AN_EVALUATED_PART * parts)

    def _admitted(self, given: Input, code: Code) -> Any:
        assert self.compiled
        return self.compiled.admitted(given, self.coding.value(given.name, code))

    def _check(self, vector: Vector) -> None:
        self._next_checked += 1 if self._runs < _CHECKED else self._runs
        theirs = _Evaluated(self, vector.key)
        assert theirs.refusal is None and theirs.trace == vector.trace, vector.call
        assert (theirs.values, theirs.outputs) == (vector.values, vector.outputs), vector.call


class _Compiled(Vector):
    __slots__ = ("_runner",)

    def __init__(self, runner: Runner, key: Key, state: State, trace: list[int]) -> None:
        self._runner, self.key, self.state, self.refusal = runner, key, state, None
        self.trace = self.winners = trace

    @property
    def call(self) -> Call:
        return self._runner.coding.call(self.key)

    @property
    def outcome(self) -> Outcome:
        trace = [self._runner.rows[row] for row in self.trace]
        return Outcome(Values(self.values), {}, dict(self.outputs), trace)

    @property
    def values(self) -> Mapping[str, Value]:
        assert self._runner.compiled and self.state is not None
        return StateValues(self._runner.compiled.named, self.state)

    @property
    def outputs(self) -> Mapping[str, Answer]:
        assert self._runner.compiled and self.state is not None
        outputs = self._runner.compiled.outputs.items()
        return {name: formula.answer(formula.compute(self.state)) for name, formula in outputs}


class _Evaluated(Vector):
    __slots__ = ("_call", "_outcome", "_values")

    def __init__(self, runner: Runner, key: Key) -> None:
        self.key, self._call, self.state = key, runner.coding.call(key), None
        self._outcome = outcome = runner.evaluator.attempt(self._call)
        failure = outcome.failures[0] if outcome.failures else None
        assert failure is None or isinstance(failure, Refusal), (failure, self._call)
        self.refusal = failure
        places = [*map(runner.places.__getitem__, outcome.trace)]
        self.trace = [grid.start + at for grid, at in places]
        first = {grid: grid.start + at for grid, at in reversed(places)}
        self.winners = [*map(first.get, runner.grids)]
        self._values = outcome.values
        if outcome.element_values:
            self._values = Values(outcome.values)
            for elements in filter(None, outcome.element_values.values()):
                self._values |= elements[0]

    @property
    def call(self) -> Call:
        return self._call

    @property
    def outcome(self) -> Outcome:
        return self._outcome

    @property
    def values(self) -> Mapping[str, Value]:
        return self._values

    @property
    def outputs(self) -> Mapping[str, Answer]:
        return self._outcome.outputs


def _sizes(rule: Rule) -> tuple[int, int]:
    """How many parts are worked out once in a call, and how many for each element."""
    once, each = 2 * len(rule.inputs) + len(rule.outputs), 2 * len(rule.fields)
    for phase, item in rule.phases():
        parts = sum(1 for whole in expressions_in(item) for _ in subexpressions(whole)) or 8
        once, each = (once, each + parts) if phase in ("each", "walk") else (once + parts, each)
    return once, each
