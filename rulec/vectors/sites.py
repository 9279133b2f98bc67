"""What the criteria that look inside formulas have in common.

Each obligation asks for a call on which some expression has a given sign, and perhaps a given
remainder. The prover is asked about a copy of the rule in which those expressions have names.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from itertools import islice
from math import lcm
from typing import NamedTuple, TypeAlias

import numpy as np
from msgspec.structs import replace

from rulec.core import expressions as ex
from rulec.core.extents import extent_of
from rulec.core.rule import Definition, Walk
from rulec.core.tables import Bound, Bounds
from rulec.evaluate import MissingInput
from rulec.evaluate.arithmetic import value_of
from rulec.front.context.literals import BOOL, NUMBER
from rulec.front.context.terms import TRUE
from rulec.prove import Accepts, Condition, Congruent, Equals, Fires, Impossible, Space, Unknown
from rulec.rationals import gcd
from rulec.report.finding import Prose
from rulec.solve import Budget
from rulec.vectors.criterion import Criterion, Obligation, Witnesses
from rulec.vectors.differences import step_of
from rulec.vectors.finder import Finder
from rulec.vectors.list_steps import Array
from rulec.vectors.places import Place
from rulec.vectors.vector import Key, Vector

_ZERO = Fraction(0)
_WITH_SIGN = {
    -1: Bounds((Bound("<", _ZERO),)),
    0: Bounds((Bound(">=", _ZERO), Bound("<=", _ZERO))),
    1: Bounds((Bound(">", _ZERO),)),
}
_GUESSES = 4
_ARRAYS_TO_CHOOSE = 20
_Ratio: TypeAlias = tuple[int, int]


class Site(NamedTuple):
    expression: ex.Expression  # a number, which is never absent
    place: Place
    mode: str = ""  # of the rounding that it is the operand of
    is_owed: bool = True  # else its cases are only looked for, as extras


class Remainder(NamedTuple):
    """Of a magnitude: exactly `start`, or with a `width` strictly inside the stretch from there."""

    modulus: Fraction
    start: Fraction
    width: Fraction = _ZERO

    def is_among(self, step: Fraction) -> bool:
        """Whether some multiple of the step leaves it."""
        spacing = gcd([step, self.modulus])
        past = self.start % spacing
        return spacing - past < self.width if self.width else past == 0

    def condition(self, name: str, sign: int) -> Congruent:
        start = self.start if sign > 0 else self.modulus - self.start - self.width
        return Congruent(name, self.modulus, start, self.width or None)


class Case(NamedTuple):
    what: Prose
    signs: tuple[int, ...]  # any of them will do
    remainder: Remainder | None = None

    def test(self) -> Callable[[int, int], bool]:
        """Whether it holds of a numerator and a denominator."""
        signs = self.signs
        if self.remainder is None:
            return lambda top, _: (top > 0) - (top < 0) in signs
        scale = lcm(*(each.denominator for each in self.remainder))
        modulus, start, width = (int(each * scale) for each in self.remainder)

        def holds(top: int, bottom: int) -> bool:
            past = abs(top) * scale % (modulus * bottom) - start * bottom
            is_there = 0 < past < width * bottom if width else past == 0
            return is_there and (top > 0) - (top < 0) in signs

        return holds


class SiteCriterion(Criterion):
    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self._sites = list(self._obligations())
        owed = [cases if site.is_owed else [] for site, cases in self._sites]
        self.size = sum(map(len, owed))
        self._unmet = [[(case, case.test()) for case in cases] for cases in owed]
        self._readers = [_reader(finder, site) for site, _ in self._sites]
        # For each site that has a case to meet, its last value: many calls leave it as it was.
        self._watched: dict[int, _Ratio | None] = dict.fromkeys(range(len(self._sites)))
        self._with_sign = lru_cache(2)(self._find_with_sign)
        self._refuted = [0] * len(self._sites)

    @abstractmethod
    def _obligations(self) -> Iterator[tuple[Site, list[Case]]]: ...

    def observe(self, vector: Vector) -> None:
        for number, last in list(self._watched.items()):
            if (value := self._readers[number](vector)) and value != last:
                cases, self._watched[number] = self._unmet[number], value
                cases[:] = [each for each in cases if not each[1](*value)]
                self._review(number)

    def _review(self, number: int) -> None:
        if len(self._unmet[number]) <= self._refuted[number]:
            self._watched.pop(number, None)

    def unmet(self) -> Iterator[Obligation]:
        for number, cases in enumerate(self._unmet):
            for case, _ in (each for each in list(cases) if each in cases):
                yield Obligation(case.what, partial(self._search, number, case))

    def _search(self, number: int, case: Case) -> Witnesses:
        found = self._find(number, case, self._finder.space.budget)
        self._refuted[number] += isinstance(found, Impossible)
        self._review(number)
        return found

    def _find(self, number: int, case: Case, budget: Budget) -> Witnesses:
        finder, site = self._finder, self._sites[number][0]
        low, high, _ = extent_of(site.expression, finder.space.words.extents)
        signs = [
            sign for sign in case.signs if (low > 0) - (low < 0) <= sign <= (high > 0) - (high < 0)
        ]
        if case.remainder and not case.remainder.is_among(step_of(finder.space, site.expression)):
            signs = []
        for key in (key for sign in signs for key in self._guesses(number, sign, case.remainder)):
            vector = finder.vector(key)
            value = None if vector.refusal else self._readers[number](vector)
            if value and case.test()(*value):
                return [vector]
        if signs and (every := finder.every_answered) is not None:
            read, holds = self._readers[number], case.test()
            meeting = (vector for vector in every if (value := read(vector)) and holds(*value))
            return [*islice(meeting, 1)] or Impossible([])
        name = site.expression.name if isinstance(site.expression, ex.Ref) else _name(number)
        _, guard, rows = site.place
        verdict: Witnesses = Unknown() if signs and budget.left <= 0 else Impossible([])
        for sign in signs if budget.left > 0 else ():
            space = copy(finder.space if name != _name(number) and not guard else self._named)
            space.budget = budget
            wanted: list[Condition] = [Accepts(name, _WITH_SIGN[sign])]
            wanted += [Equals(_guard_name(number), True)] if guard else []
            wanted += [case.remainder.condition(name, sign)] if case.remainder else []
            for fires in [[Fires(row)] for row in rows] or [[]]:
                if isinstance(found := finder.find([*fires, *wanted], space), list):
                    return found
                verdict = found if isinstance(found, Unknown) else verdict
        return verdict

    def _guesses(self, number: int, sign: int, remainder: Remainder | None) -> Iterator[Key]:
        finder, samples = self._finder, self._finder.samples
        site = self._sites[number][0]
        step, names = samples.circuit.probe(site.expression), ex.names_in(site.expression)
        parents = self._with_sign(number, sign)
        if remainder is None:
            yield from map(samples.key, parents[:_GUESSES])
            return
        modulus, start, width = (float(n / samples.circuit.steps[step].unit) for n in remainder)

        def is_wanted(values: Array) -> Array:
            rest = np.abs(np.nan_to_num(values)) % modulus
            is_there = (start < rest) & (rest < start + width) if width else rest == start
            return np.asarray(is_there & (values * sign > 0))

        yield from map(samples.key, parents[is_wanted(samples.of(step)[parents])][:_GUESSES])
        behind = dict.fromkeys(name for each in names for name in finder.behind(each))
        numeric = [n for n in behind if n in finder.given and finder.given[n].type.is_ordered]
        for name in numeric[:_GUESSES] if len(parents) > 1 else ():
            yield from samples.scan(parents, name, step, is_wanted)

    def _find_with_sign(self, number: int, sign: int) -> Array:
        """One sample for each value, as most of them may be where the expression is flat."""
        space, samples, site = self._finder.space, self._finder.samples, self._sites[number][0]
        circuit, (_, guard, rows) = samples.circuit, site.place
        fired = [self._finder.runner.places[row] for row in rows]
        names = [*ex.names_in(site.expression), *ex.names_in(guard or TRUE)]
        names += (grid.group.outputs[0].name for grid, _ in fired)
        found = samples.within({}, next(filter(None, map(space.per_element.get, names)), None))
        if guard:
            found &= samples.of(circuit.probe(guard)) != 0
        if fired:
            found &= np.any(
                [samples.of(circuit.named[g.choice.variable]) == n for g, n in fired], 0
            )
        values = samples.of(circuit.probe(site.expression))
        shortest = samples.shortest(found & (np.sign(values) == sign))
        samples.circuit.charge(_ARRAYS_TO_CHOOSE, samples.count)
        return np.asarray(shortest[np.sort(np.unique(values[shortest], return_index=True)[1])])

    @cached_property
    def _named(self) -> Space:
        rule, per_element = self._finder.rule, self._finder.space.per_element
        body, last = list(rule.body), list[Definition | Walk]()
        # An element keeps its values, so the last walk over its list can read them all.
        walks = {part.over: at for at, part in enumerate(body) if isinstance(part, Walk)}
        for number, (site, _) in enumerate(self._sites):
            guard = site.place.guard
            parts = (_name(number), NUMBER, site.expression), (_guard_name(number), BOOL, guard)
            for name, type_, node in parts:
                if node is None or (isinstance(node, ex.Ref) and node is not guard):
                    continue
                added = Definition("define", name, type_, node)
                over = next(filter(None, map(per_element.get, ex.names_in(node))), None)
                if over is None or over not in walks:
                    last.append(Walk(over, (added,), ()) if over else added)
                    continue
                walk = body[walks[over]]
                assert isinstance(walk, Walk)
                body[walks[over]] = replace(walk, each=(*walk.each, added))
        return Space(replace(rule, body=(*body, *last)), self._finder.verdicts)


def _name(number: int) -> str:
    return f"site {number}"  # no rule can write it


def _guard_name(number: int) -> str:
    return f"guard {number}"


def _reader(finder: Finder, site: Site) -> Callable[[Vector], _Ratio | None]:
    """The site's value in an answered call. None if the call does not work it out."""
    read, places = _value_reader(finder, site), finder.runner.places
    if not site.place.rows:
        return read
    rows = [(grid.number, grid.start + at) for grid, at in (places[row] for row in site.place.rows)]
    return lambda v: read(v) if any(v.winners[grid] == row for grid, row in rows) else None


def _value_reader(finder: Finder, site: Site) -> Callable[[Vector], _Ratio | None]:
    guard = site.place.guard or TRUE
    if compiled := finder.runner.compiled:
        (compute, bottom), holds = (
            compiled.formula(site.expression),
            compiled.formula(guard).compute,
        )
        return lambda v: (compute(v.state), bottom) if v.state and holds(v.state) else None

    def read(vector: Vector) -> _Ratio | None:
        with suppress(MissingInput):  # a field, and the list is empty
            if value_of(guard, vector.values):
                value = value_of(site.expression, vector.values)
                return value.as_integer_ratio() if isinstance(value, Fraction) else None
        return None

    return read
