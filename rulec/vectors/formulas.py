"""The criteria that look inside formulas: `rounding_tie`, `rounding_case` and `min_max_arm`.

Each obligation asks for a call on which some expression has a given sign, and perhaps a given
remainder. The prover is asked about a copy of the rule in which those expressions have names.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from copy import copy
from fractions import Fraction
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from rulec.core import expressions as ex
from rulec.core.extents import extent_of
from rulec.core.rule import Definition, Fold, Rule, Walk
from rulec.core.spelling import spell_expression
from rulec.core.tables import Bound, Bounds, Members
from rulec.core.types import Type
from rulec.evaluate import MissingInput, accepts
from rulec.evaluate.arithmetic import value_of
from rulec.prove import Accepts, Condition, Congruent, Impossible, Space, Unknown
from rulec.report.finding import Prose, say
from rulec.solve import Budget
from rulec.vectors.criterion import Criterion, Obligation, Witnesses
from rulec.vectors.finder import Finder
from rulec.vectors.vector import Vector

_ZERO = Fraction(0)
_PRESENT = Members((ex.Absent(),), negated=True)
_GUESSES = 4
_STEPS_FOR_EXTRAS = 20_000


class _Site(NamedTuple):
    """An expression, where it is written, and what must hold for it to be worked out."""

    expression: ex.Expression
    owner: str
    guards: tuple[Accepts, ...] = ()


class _Remainder(NamedTuple):
    """Of a magnitude: exactly `start`, or with a `width` strictly inside the stretch from there."""

    modulus: Fraction
    start: Fraction
    width: Fraction = _ZERO

    def condition(self, name: str, sign: int) -> Congruent:
        start = self.start if sign > 0 else self.modulus - self.start - self.width
        return Congruent(name, self.modulus, start, self.width or None)


class _Case(NamedTuple):
    what: Prose
    signs: tuple[int, ...]  # any of them will do
    remainder: _Remainder | None = None

    def holds(self, value: Fraction) -> bool:
        if (value.numerator > 0) - (value.numerator < 0) not in self.signs:
            return False
        if self.remainder is None:
            return True
        modulus, start, width = self.remainder
        rest = abs(value) % modulus
        return start < rest < start + width if width else rest == start


class _FormulaCriterion(Criterion):
    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self._sites = list(self._obligations())
        self.size = sum(len(cases) for _, cases in self._sites)
        self._unmet = [list(cases) for _, cases in self._sites]
        self._watched = dict.fromkeys(range(len(self._sites)))
        self._refuted = [0] * len(self._sites)

    @abstractmethod
    def _obligations(self) -> Iterator[tuple[_Site, list[_Case]]]: ...

    def observe(self, vector: Vector) -> None:
        for number in list(self._watched):
            cases = self._unmet[number]
            if len(cases) <= self._refuted[number]:
                del self._watched[number]
            elif (value := _value(self._sites[number][0], vector)) is not None:
                cases[:] = [case for case in cases if not case.holds(value)]

    def unmet(self) -> Iterator[Obligation]:
        for number, cases in enumerate(self._unmet):
            for case in (case for case in list(cases) if case in cases):
                yield Obligation(case.what, partial(self._search, number, case))

    def _search(self, number: int, case: _Case) -> Witnesses:
        found = self._find(number, case, self._finder.space.budget)
        self._refuted[number] += isinstance(found, Impossible)
        return found

    def _find(self, number: int, case: _Case, budget: Budget) -> Witnesses:
        finder, site = self._finder, self._sites[number][0]
        low, high, scale = extent_of(site.expression, finder.space.words.extents)
        signs = [sign for sign in case.signs if (high if sign > 0 else -low) > 0]
        if case.remainder and Fraction(1, scale) % case.remainder.modulus == 0:
            signs = []
        for index in (at for sign in signs for at in self._sampled(site, sign, case.remainder)):
            vector = finder.vector(finder.samples.key(index))
            value = None if vector.refusal else _value(site, vector)
            if value is not None and case.holds(value):
                return [vector]
        name = site.expression.name if isinstance(site.expression, ex.Ref) else _name(number)
        verdict: Witnesses = Impossible([])
        for sign in signs:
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

    def _sampled(self, site: _Site, sign: int, remainder: _Remainder | None) -> Sequence[int]:
        space, samples = self._finder.space, self._finder.samples
        step = samples.circuit.step_of(site.expression)
        names = [*ex.names_in(site.expression), *(guard.name for guard in site.guards)]
        region = {name: space.system.numbering(name).accepted(cell) for name, cell in site.guards}
        found = samples.within(region, not space.per_element.isdisjoint(names))
        found &= samples.of(step) * sign > 0
        if remainder:
            unit = samples.circuit.steps[step].unit
            modulus, start, width = (float(part / unit) for part in remainder)
            rest = np.abs(np.nan_to_num(samples.of(step))) % modulus
            found &= (start < rest) & (rest < start + width) if width else rest == start
        return list(samples.shortest(found)[:_GUESSES])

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


def _value(site: _Site, vector: Vector) -> Fraction | None:
    """None if the call does not work it out."""
    try:
        if all(accepts(cell, vector.values[name]) for name, cell in site.guards):
            value = value_of(site.expression, vector.values)
            return value if isinstance(value, Fraction) else None
    except MissingInput:  # a field, and the list is empty
        pass
    return None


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
        if output.rounding:
            guards = (Accepts(output.value, _PRESENT),) * output.type.optional
            yield _Site(ex.Ref(output.value), output.name, guards), output.rounding.grid


class RoundingTies(_FormulaCriterion):
    name = "rounding_tie"

    def _obligations(self) -> Iterator[tuple[_Site, list[_Case]]]:
        for site, grid in _rounded_outputs(self._finder.rule):
            what = say("{name} is halfway between two steps before rounding", name=site.owner)
            yield site, [_Case(what, (1, -1), _Remainder(grid, grid / 2))]


class RoundingCases(_FormulaCriterion):
    name = "rounding_case"

    def extras(self) -> Iterator[Vector]:
        """Where an expression is seen to take both signs, each case with each of them."""
        budget = self._finder.space.budget.part(_STEPS_FOR_EXTRAS)
        for number, (site, cases) in enumerate(self._sites):
            if all(self._sampled(site, sign, None) for sign in (1, -1)):
                for case in (c._replace(signs=(s,)) for c in cases for s in c.signs):
                    found = self._find(number, case, budget)
                    yield from found if isinstance(found, list) else ()

    def _obligations(self) -> Iterator[tuple[_Site, list[_Case]]]:
        rule = self._finder.rule
        roundings = [
            (
                site._replace(expression=node.operand),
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
