"""The criteria that look inside formulas: `rounding_tie`, `rounding_case` and `min_max_arm`.

Each obligation asks for a call on which some expression has a given sign, and perhaps a given
remainder. The prover is asked about a copy of the rule in which those expressions have names.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from copy import copy
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from itertools import product
from math import lcm
from typing import NamedTuple, TypeAlias

import numpy as np
from msgspec.structs import replace

from rulec.core import expressions as ex
from rulec.core.extents import extent_of
from rulec.core.rule import Definition, Fold, Output, Rule, Walk
from rulec.core.spelling import spell_expression
from rulec.core.tables import Bound, Bounds, Members
from rulec.core.types import Type
from rulec.evaluate import MissingInput, accepts
from rulec.evaluate.arithmetic import value_of
from rulec.prove import Accepts, Condition, Congruent, Impossible, Space, Unknown
from rulec.rationals import gcd
from rulec.report.finding import Prose, say
from rulec.solve import Budget
from rulec.vectors.circuit import Array
from rulec.vectors.criterion import Criterion, Obligation, Witnesses
from rulec.vectors.differences import step_of
from rulec.vectors.finder import Finder
from rulec.vectors.vector import Key, Vector

_ZERO = Fraction(0)
_PRESENT = Members((ex.Absent(),), negated=True)
_GUESSES = 4
_ARRAYS_TO_CHOOSE = 20
_STEPS_FOR_EXTRAS, _STEPS_FOR_AN_EXTRA = 20_000, 2000
_Ratio: TypeAlias = tuple[int, int]


class _Site(NamedTuple):
    """An expression, where it is written, and what must hold for it to be worked out."""

    expression: ex.Expression
    owner: str
    guards: tuple[Accepts, ...] = ()
    mode: str = ""  # of the rounding that it is the operand of


class _Remainder(NamedTuple):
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


class _Case(NamedTuple):
    what: Prose
    signs: tuple[int, ...]  # any of them will do
    remainder: _Remainder | None = None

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


class _FormulaCriterion(Criterion):
    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self._sites = list(self._obligations())
        self.size = sum(len(cases) for _, cases in self._sites)
        self._unmet = [[(case, case.test()) for case in cases] for _, cases in self._sites]
        self._readers = [_reader(finder, site) for site, _ in self._sites]
        # For each site that has a case to meet, its last value: many calls leave it as it was.
        self._watched: dict[int, _Ratio | None] = dict.fromkeys(range(len(self._sites)))
        self._with_sign = lru_cache(2)(self._find_with_sign)
        self._refuted = [0] * len(self._sites)

    @abstractmethod
    def _obligations(self) -> Iterator[tuple[_Site, list[_Case]]]: ...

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

    def _search(self, number: int, case: _Case) -> Witnesses:
        found = self._find(number, case, self._finder.space.budget)
        self._refuted[number] += isinstance(found, Impossible)
        self._review(number)
        return found

    def _find(self, number: int, case: _Case, budget: Budget) -> Witnesses:
        finder, site = self._finder, self._sites[number][0]
        low, high, _ = extent_of(site.expression, finder.space.words.extents)
        signs = [sign for sign in case.signs if (high if sign > 0 else -low) > 0]
        if case.remainder and not case.remainder.is_among(step_of(finder, site.expression)):
            signs = []
        for key in (key for sign in signs for key in self._guesses(number, sign, case.remainder)):
            vector = finder.vector(key)
            value = None if vector.refusal else self._readers[number](vector)
            if value and case.test()(*value):
                return [vector]
        name = site.expression.name if isinstance(site.expression, ex.Ref) else _name(number)
        verdict: Witnesses = Unknown() if signs and budget.left <= 0 else Impossible([])
        for sign in signs if budget.left > 0 else ():
            space = copy(finder.space if isinstance(site.expression, ex.Ref) else self._named)
            space.budget = budget
            wanted: list[Condition] = [
                Accepts(name, Bounds((Bound(">" if sign > 0 else "<", _ZERO),)))
            ]
            wanted += [case.remainder.condition(name, sign)] if case.remainder else []
            if isinstance(found := finder.find([*site.guards, *wanted], space), list):
                return found
            verdict = found if isinstance(found, Unknown) else verdict
        return verdict

    def _guesses(self, number: int, sign: int, remainder: _Remainder | None) -> Iterator[Key]:
        finder, samples = self._finder, self._finder.samples
        site = self._sites[number][0]
        step, names = samples.circuit.step_of(site.expression), ex.names_in(site.expression)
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
        numeric = [n for n in behind if n in finder.given and finder.given[n].type.is_numeric]
        for name in numeric[:_GUESSES] if len(parents) > 1 else ():
            yield from samples.scan(parents, name, step, is_wanted)

    def _find_with_sign(self, number: int, sign: int) -> Array:
        """One sample for each value, as most of them may be where the expression is flat."""
        space, samples, site = self._finder.space, self._finder.samples, self._sites[number][0]
        region = {name: space.system.numbering(name).accepted(cell) for name, cell in site.guards}
        names = [*ex.names_in(site.expression), *region]
        values = samples.of(samples.circuit.step_of(site.expression))
        found = samples.within(region, not space.per_element.isdisjoint(names))
        shortest = samples.shortest(found & (values * sign > 0))
        samples.circuit.charge(_ARRAYS_TO_CHOOSE, samples.count)
        return np.asarray(shortest[np.sort(np.unique(values[shortest], return_index=True)[1])])

    @cached_property
    def _named(self) -> Space:
        rule, per_element = self._finder.rule, self._finder.space.per_element
        body, last = list(rule.body), []
        for number, (site, _) in enumerate(self._sites):
            added = Definition("define", _name(number), Type("number"), site.expression)
            if per_element.isdisjoint(ex.names_in(site.expression)):
                last += [added] * (not isinstance(site.expression, ex.Ref))
                continue
            for at, walk in enumerate(body):
                if isinstance(walk, Walk) and any(
                    item.name == site.owner for item in (*walk.each, *walk.reductions)
                ):
                    body[at] = replace(walk, each=(*walk.each, added))
        return Space(replace(rule, body=(*body, *last)), self._finder.verdicts)


def _name(number: int) -> str:
    return f"site {number}"  # no rule can write it


def _reader(finder: Finder, site: _Site) -> Callable[[Vector], _Ratio | None]:
    """The site's value in an answered call. None if the call does not work it out."""
    if compiled := finder.runner.compiled:  # it has no fold, so a guard only excludes absence
        compute, bottom = compiled.formula(site.expression)
        return lambda v: None if (top := compute(v.state or [])) is None else (top, bottom)

    def read(vector: Vector) -> _Ratio | None:
        try:
            if all(accepts(cell, vector.values[name]) for name, cell in site.guards):
                value = value_of(site.expression, vector.values)
                return value.as_integer_ratio() if isinstance(value, Fraction) else None
        except MissingInput:  # a field, and the list is empty
            pass
        return None

    return read


def _parts(rule: Rule) -> Iterator[_Site]:
    """Each part of each formula, but for constants and those that read what a fold has kept."""
    for item in rule.items():
        wholes = [_Site(item.expression, item.name)] if isinstance(item, Definition) else []
        if isinstance(item, Fold):
            wholes = [_Site(part, item.name) for part in (item.empty, item.exhausted)]
            for arm in item.arms:
                guard = Accepts(item.column, Members((ex.Text(arm.case),)))
                wholes += [_Site(p, item.name, (guard,)) for p in (arm.value, arm.key) if p]
        for whole in wholes:
            for node in dict.fromkeys(ex.subexpressions(whole.expression)):
                if (names := ex.names_in(node)) and ex.ACCUMULATOR not in names:
                    yield whole._replace(expression=node)


def _rounded_outputs(rule: Rule) -> Iterator[tuple[_Site, Fraction]]:
    for output in rule.outputs:
        if isinstance(output, Output) and output.rounding:
            guards = (Accepts(output.value, _PRESENT),) * output.type.optional
            yield (
                _Site(ex.Ref(output.value), output.name, guards, output.rounding.mode),
                output.rounding.grid,
            )


class RoundingTies(_FormulaCriterion):
    name = "rounding_tie"

    def _obligations(self) -> Iterator[tuple[_Site, list[_Case]]]:
        for site, grid in _rounded_outputs(self._finder.rule):
            what = say("{name} is halfway between two steps before rounding", name=site.owner)
            yield site, [_Case(what, (1, -1), _Remainder(grid, grid / 2))]


class RoundingCases(_FormulaCriterion):
    name = "rounding_case"

    def extras(self) -> Iterator[Vector]:
        """Each case with each sign that is seen, and the values next to each edge of a rounding."""
        budget, circuit = (
            self._finder.space.budget.part(_STEPS_FOR_EXTRAS),
            self._finder.samples.circuit,
        )
        for number, (site, cases) in enumerate(self._sites):
            if self._finder.effort.is_spent:
                return
            signs = [sign for sign in (1, -1) if next(self._guesses(number, sign, None), None)]
            assert cases[0].remainder
            grid, step = (
                cases[0].remainder.modulus,
                circuit.steps[circuit.step_of(site.expression)].unit,
            )
            edges = (
                (grid / 2 - step, grid / 2 + step)
                if site.mode.startswith("half")
                else (step, -step, _ZERO)
            )
            wanted = [case.remainder for case in cases if len(signs) > 1]
            wanted += (_Remainder(grid, edge % grid) for edge in edges)
            for remainder, sign in product(wanted, signs):
                found = self._find(
                    number,
                    _Case(cases[0].what, (sign,), remainder),
                    budget.part(_STEPS_FOR_AN_EXTRA),
                )
                yield from found if isinstance(found, list) else ()

    def _obligations(self) -> Iterator[tuple[_Site, list[_Case]]]:
        rule = self._finder.rule
        roundings = [
            (
                site._replace(expression=node.operand, mode=node.mode),
                ex.number_of(node.grid),
                f"{site.owner}: {spell_expression(node)}",
            )
            for site in _parts(rule)
            if isinstance(node := site.expression, ex.Round)
        ]
        roundings += [(site, grid, site.owner) for site, grid in _rounded_outputs(rule)]
        for site, grid, text in roundings:
            half = grid / 2
            cases = {
                _Remainder(grid, _ZERO, half): say(
                    "{name} rounds less than half a step", name=text
                ),
                _Remainder(grid, half, half): say("{name} rounds more than half a step", name=text),
                _Remainder(2 * grid, half): say(
                    "{name} rounds a tie after an even step", name=text
                ),
                _Remainder(2 * grid, 3 * half): say(
                    "{name} rounds a tie after an odd step", name=text
                ),
            }
            if (
                Fraction(1, extent_of(site.expression, self._finder.space.words.extents).scale)
                % grid
            ):
                yield site, [_Case(what, (1, -1), remainder) for remainder, what in cases.items()]


class MinMaxArms(_FormulaCriterion):
    name = "min_max_arm"

    def _obligations(self) -> Iterator[tuple[_Site, list[_Case]]]:
        for site in _parts(self._finder.rule):
            if isinstance(node := site.expression, ex.Binary) and node.op in ("min", "max"):
                sign, choice = (
                    1 if node.op == "max" else -1,
                    f"{site.owner}: {spell_expression(node)}",
                )
                cases = [
                    _Case(
                        say("{choice} takes {arm}", choice=choice, arm=spell_expression(arm)), (s,)
                    )
                    for arm, s in ((node.left, sign), (node.right, -sign))
                ]
                yield site._replace(expression=ex.Binary("-", node.left, node.right)), cases
