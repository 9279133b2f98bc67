"""Finds a point by running the definitions forwards, and changing one input at a time.

It keeps each change that brings the results no further from what is asked. That suits a long sum of
tables, where intervals say little until every input is fixed. It never refutes.
"""

import math
from collections.abc import Iterator
from functools import cache
from random import Random

from rulec import intsets
from rulec.intsets import Box
from rulec.solve.budget import Budget
from rulec.solve.cone import Cone, Linear
from rulec.solve.linear import Point
from rulec.solve.narrowing import Region, by_facts, under
from rulec.solve.nonlinear import Product, Quotient, Root
from rulec.solve.question import Unknown
from rulec.solve.system import Alternative, Choice, RowChoice

_FEW_ROWS = 8  # are quicker to try in turn than to look up
_PATIENCE = 12  # changes to each input that bring nothing, before it starts again elsewhere


def climb(cone: Cone, budget: Budget) -> Point | Unknown:
    """Raises OverBudget, unless it finds a point or has no input to change."""
    return _Climb(cone, budget).run()


class _Climb:
    def __init__(self, cone: Cone, budget: Budget) -> None:
        self._cone, self._budget, self._random = cone, budget, Random(0)
        self._inputs = [name for name in cone.free if not intsets.is_single(cone.region[name])]
        known, variables = set(cone.free), cone.system.variables
        self._defined: list[list[str]] = []  # by constraint
        for scope in cone.scopes:
            self._defined.append([name for name in scope if name not in known])
            known.update(scope)
        self._domains = {name: variables[name].domain for own in self._defined for name in own}
        self._goals = {n: cone.region[n] for n, s in self._domains.items() if cone.region[n] != s}
        asked = zip(cone.constraints, self._defined, strict=True)
        self._facts = [f for c, own in asked if isinstance(c, Linear) and not own for f in c.facts]
        self._edges, self._alternative = cache(self._edges_of), cache(RowChoice.alternative)
        self._affected = cache(self._downstream)

    def run(self) -> Point | Unknown:
        cone = self._cone
        start = {
            n: intsets.nearest(cone.region[n], cone.question.hint.get(n, 0)) for n in cone.free
        }
        point, distance = self._changed({}, start)
        idle = 0
        while distance and self._inputs:
            if idle > _PATIENCE * (2 + len(self._inputs)) or distance == math.inf:
                anywhere = {name: self._anywhere(name) for name in self._inputs}
                (point, distance), idle = self._changed({}, start | anywhere), 0
                continue
            name = self._random.choice(self._inputs)
            moved, now = self._changed(point, {name: self._guess(name, point[name])})
            idle = 0 if now < distance else idle + 1
            if now <= distance:
                point, distance = moved, now
        if distance:
            return Unknown()
        for name in self._inputs:  # those that need not have moved go back
            moved, now = self._changed(point, {name: start[name]})
            point = point if now else moved
        return point if cone.accepts(point) else Unknown()

    def _guess(self, name: str, current: int) -> int:
        runs, kind = self._cone.region[name], self._random.randrange(3)
        if kind == 0 and (edges := self._edges(name)):
            return intsets.nearest(runs, self._random.choice(edges))
        if kind == 1:
            return self._anywhere(name)
        reach = 1 << self._random.randrange((runs[-1][1] - runs[0][0]).bit_length())
        return intsets.nearest(runs, current + self._random.choice((-reach, reach)))

    def _anywhere(self, name: str) -> int:
        return self._random.randint(*self._random.choice(self._cone.region[name]))

    def _edges_of(self, name: str) -> list[int]:
        """The values on both sides of each end of a cell."""
        cells = {runs for table in self._cone.tables for runs in table.columns.get(name, ())}
        return sorted({e for runs in cells for a, b in runs for e in (a - 1, a, b, b + 1)})

    def _downstream(self, name: str) -> list[int]:
        reached, positions = {name}, []
        for at, (scope, own) in enumerate(zip(self._cone.scopes, self._defined, strict=True)):
            if own and not reached.isdisjoint(scope):
                reached.update(own)
                positions.append(at)
        self._budget.spend(len(self._defined) / 15)
        return positions

    def _changed(self, old: Point, inputs: Point) -> tuple[Point, float]:
        """The point with these inputs, and how far it is from what is asked."""
        point, changed = old | inputs, {name for name in inputs if inputs[name] != old.get(name)}
        positions = self._affected(*inputs) if old else range(len(self._defined))
        self._budget.spend(4 + len(point) / 200 + len(positions) / 25 + len(self._facts) / 3)
        for at in positions:
            if (own := self._defined[at]) and not (
                old and changed.isdisjoint(self._cone.scopes[at])
            ):
                if (values := next(self._values(at, point), None)) is None:
                    return point, math.inf
                for name in own:
                    point[name] = values[name][0][0]
                    if point[name] != old.get(name):
                        changed.add(name)
        misses = [abs(intsets.nearest(s, point[n]) - point[n]) for n, s in self._goals.items()]
        misses += (sum(w * point[n] for n, w in terms) - bound for terms, bound in self._facts)
        return point, sum(1 + math.log(miss) for miss in misses if miss > 0)

    def _values(self, at: int, point: Point) -> Iterator[Box]:
        """What a definition can give its own variables."""
        own = self._defined[at]
        match definition := self._cone.constraints[at]:
            case Quotient() | Root() | Product():
                self._budget.spend(6)
                yield {definition.variable: intsets.only(definition.at(point))}
                return
            case Linear():
                alternatives = [Alternative.of({}, tuple(definition.facts))]
            case RowChoice():
                alternatives = [
                    self._alternative(definition, n) for n in self._fired(definition, point)
                ]
                if alternatives and not alternatives[0].facts:
                    yield alternatives[0].box
                    return
            case Choice():
                alternatives = list(definition.alternatives)
        scope = self._cone.scopes[at]
        self._budget.spend(self._cone.costs[at] + len(scope) / 6)
        region = {n: self._domains[n] if n in own else intsets.only(point[n]) for n in scope}
        for alternative in alternatives:
            if (part := under(region, alternative)) and self._settles(part, alternative, own):
                yield part

    def _settles(self, region: Region, alternative: Alternative, own: list[str]) -> bool:
        """Two variables that are defined together can take a few passes to narrow."""
        known = [fact for fact, _ in alternative.facts]
        return all(by_facts(region, known) for _ in range(2 * len(own) - 2))

    def _fired(self, table: RowChoice, point: Point) -> list[int]:
        if len(table.boxes) > _FEW_ROWS:
            self._budget.spend(1 + len(table.domains))
            mask = table.index.meeting({name: intsets.only(point[name]) for name in table.domains})
            return [(mask & -mask).bit_length() - 1] if mask else []
        self._budget.spend(0.5 + len(table.domains) / 10)
        for row, box in enumerate(table.boxes):
            for name, runs in box.items():
                if not intsets.contains(runs, point[name]):
                    break
            else:
                return [row]
        return []
