"""Finds vectors: by changing one input of a known call where that will do, else by the prover."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from rulec.core.dataflow import Dataflow
from rulec.core.rule import thresholds
from rulec.core.tables import DefinitionSet, RowId, Verdicts
from rulec.core.types import Value
from rulec.evaluate import Call
from rulec.origin.written import WrittenRule
from rulec.prove import Answer, Condition, Fires, Found, FoundPair, Impossible, Space, Unknown
from rulec.vectors.candidates import any_value
from rulec.vectors.criterion import Witnesses
from rulec.vectors.vector import Vector, answered

_RETRIES = 8  # searches from other starting points, after one ends on a call that will not do


class Finder:
    def __init__(self, rule: WrittenRule, verdicts: Verdicts) -> None:
        self.rule, self.space = rule, Space(rule, verdicts)
        self._dead = set(verdicts.dead_rows)
        self.given = {given.name: given for given in (*rule.inputs, *rule.fields)}
        self.dataflow = Dataflow(rule.items())
        self.thresholds = thresholds(rule)
        self.firing = cache(self._firing)

    def live_rows(self, group: DefinitionSet) -> dict[int, RowId]:
        """By their position in the order in which rows are tried."""
        ids = (RowId(table.name, row.number) for table, row in group.tried())
        return {at: row for at, row in enumerate(ids) if row not in self._dead}

    def scattered(self, seed: object) -> dict[str, Value]:
        """Values to start a search from. Zeros everywhere would hide most faults in arithmetic."""
        chance = random.Random(str(seed))
        return {name: any_value(self.space, given, chance) for name, given in self.given.items()}

    def vector(self, call: Call) -> Vector:
        return Vector(self.space, call)

    def changed(self, vector: Vector, name: str, value: Value) -> Vector:
        """The same call but for one input, or one field of the first element."""
        inputs, elements = vector.call
        if name in inputs:
            return self.vector(Call(inputs | {name: value}, elements))
        return self.vector(
            Call(inputs, (*[e | {name: value} for e in elements[:1]], *elements[1:]))
        )

    def completed(self, call: Call) -> Vector | None:
        """An example's call with values for what it left out, if that leaves it with an answer."""
        spare = self.scattered("example")
        inputs = {given.name: spare[given.name] for given in self.rule.inputs} | call.inputs
        fields = {given.name: spare[given.name] for given in self.rule.fields}
        vector = self.vector(Call(inputs, tuple(fields | element for element in call.elements)))
        return None if vector.refusal else vector

    def find(self, conditions: Sequence[Condition], seed: object) -> Witnesses:
        return self._retried(lambda near: self.space.find(conditions, near), answered, seed)

    def find_pair(
        self,
        sides: tuple[Sequence[Condition], Sequence[Condition]],
        varying: Iterable[str],
        will_do: Callable[[list[Vector]], bool],
        seed: object,
        unequal: str | None = None,
    ) -> Witnesses:
        """Impossible only if it is so for each of the inputs that may differ."""
        verdict: Impossible | Unknown = Impossible([])
        for name in varying:
            result = self._retried(
                lambda near: self.space.find_pair(*sides, name, unequal, near),  # noqa: B023
                lambda pair: answered(pair) and will_do(pair),
                seed,
            )
            if isinstance(result, list):
                return result
            verdict = result if isinstance(result, Unknown) else verdict
        return verdict

    def inputs_behind(self, name: str) -> list[str]:
        """The inputs on which a value depends, with the list standing for its fields."""
        elements, behind = self.rule.elements, self.dataflow.upstream([name])
        inputs = [given.name for given in self.rule.inputs if given.name in behind]
        of_list = [given.name for given in self.rule.fields]
        of_list += [reduction.name for reduction in self.rule.reductions()]
        return [*inputs, elements.name] if elements and behind.intersection(of_list) else inputs

    def _firing(self, row: RowId) -> Witnesses:
        return self.find([Fires(row)], row)

    def _retried(
        self,
        ask: Callable[[dict[str, Value]], Answer | FoundPair],
        will_do: Callable[[list[Vector]], bool],
        seed: object,
    ) -> Witnesses:
        for near in self._starts(seed):
            answer = ask(near)
            if isinstance(answer, Impossible | Unknown):
                return answer
            found = [answer] if isinstance(answer, Found) else answer
            if will_do(vectors := [self.vector(call) for call, _ in found]):
                return vectors
        return Unknown()

    def _starts(self, seed: object) -> Iterator[dict[str, Value]]:
        yield self.scattered(seed)
        yield {}
        yield from (self.scattered((seed, attempt)) for attempt in range(_RETRIES - 2))
