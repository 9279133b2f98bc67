"""Model-based projection: generalises one point to a family of points, indexed by some parameters.

The choices that the point takes leave only linear facts. Eliminating every other variable turns
them into conditions on the parameters, and gives a formula for each free variable. Division and
products make both inexact, so they are only suggestions, which a search must confirm.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from rulec import intsets
from rulec.intsets import Box
from rulec.solve.linear import Fact, Form, Point, facts
from rulec.solve.system import Choice, RowChoice, System


class Projection(NamedTuple):
    conditions: list[Fact]
    formulas: dict[str, Form]  # by free variable: its value is this, rounded down


class _Bound(NamedTuple):
    """What one fact says of one variable."""

    limit: Form
    weight: int  # positive for an upper bound

    @property
    def slack(self) -> Fraction:
        """How far the limit can be from the nearest integer that it allows."""
        return 1 - Fraction(1, abs(self.weight))


def projections(
    system: System, region: Box, point: Point, params: Collection[str], free: Sequence[str]
) -> Iterator[Projection]:
    """With each of the `free` variables as low as it can be, and then as high."""
    linear = list(_facts_at(system, region, point, params, free))
    yield from _projected(system, linear, point, params, free)
    # Products are first ignored, then fixed at one value of a factor. The conditions that come of
    # that would cut off the parameters' values one at a time.
    if fixed := list(_fixed_products(system, point, free)):
        for projection in _projected(system, linear + fixed, point, params, free):
            yield projection._replace(conditions=[])


def _projected(
    system: System, known: list[Fact], point: Point, params: Collection[str], free: Sequence[str]
) -> Iterator[Projection]:
    for name in reversed(system.variables):
        if name in point and name not in params and name not in free:
            known = _eliminate(name, known)
    for highest in (False, True):
        conditions, formulas = known, dict[str, Form]()
        for name in (name for name in free if name in point):
            conditions, formula = _choose(name, conditions, point, highest)
            formulas = {other: _substituted(f, name, formula) for other, f in formulas.items()}
            formulas[name] = formula
        yield Projection(conditions, formulas)


def _facts_at(
    system: System, region: Box, point: Point, params: Collection[str], free: Collection[str]
) -> Iterator[Fact]:
    """Facts that hold at the point, and that keep a point in the region and on the same choices."""
    yield from (fact for fact in system.given if _holds(fact, point))
    yield from _around(point, {name: region[name] for name in region if name not in params})
    for name, value in point.items():
        variable = system.variables[name]
        if name in free:
            yield from _around(point, {name: variable.domain})
        elif name not in params and not variable.is_defined:
            yield from facts(Form.of(name), "=", value)
        if variable.choice and variable.choice.variable == name:
            yield from _taken(variable.choice, point)


def _fixed_products(system: System, point: Point, free: Collection[str]) -> Iterator[Fact]:
    for name in point:
        if node := system.variables[name].nonlinear:
            side = int(not set(node.side(0)) <= set(free))
            yield from node.linearised(side, point)
            for factor in node.side(side):
                yield from facts(Form.of(factor), "=", point[factor]) if factor in free else ()


def _taken(choice: Choice, point: Point) -> Iterator[Fact]:
    for index in choice.live({name: intsets.only(value) for name, value in point.items()}):
        box, brought = choice.alternative(index)
        relevant = [fact for fact, _ in brought if all(name in point for name, _ in fact.terms)]
        if all(fact.holds(point) for fact in relevant):
            yield from (*_around(point, box), *relevant)
            if isinstance(choice, RowChoice):
                yield from _missed(choice, index, point)
            return


def _missed(choice: RowChoice, fired: int, point: Point) -> Iterator[Fact]:
    """For each earlier row, that one of its cells goes on refusing."""
    for box in choice.boxes[:fired]:
        refused = [
            {name: intsets.subtract(choice.domains[name], runs)}
            for name, runs in box.items()
            if name in point and not intsets.contains(runs, point[name])
        ]
        yield from _around(point, refused[0]) if refused else ()


def _around(point: Point, box: Box) -> Iterator[Fact]:
    """Keeps each variable in the run of its set that has the point."""
    for name, runs in box.items():
        for low, high in runs:
            if name in point and low <= point[name] <= high:
                yield from facts(Form.of(name), ">=", low) + facts(Form.of(name), "<=", high)


def _holds(fact: Fact, point: Point) -> bool:
    return all(name in point for name, _ in fact.terms) and fact.holds(point)


def _bounds(name: str, known: Iterable[Fact]) -> tuple[list[_Bound], list[Fact]]:
    """The bounds on a variable, and the facts without it."""
    bounds, others = [], []
    for fact in known:
        terms = dict(fact.terms)
        if weight := terms.pop(name, 0):
            rest = Form({other: Fraction(-w) for other, w in terms.items()}, Fraction(fact.bound))
            bounds.append(_Bound(rest * Fraction(1, weight), weight))
        else:
            others.append(fact)
    return bounds, others


def _equation(bounds: Sequence[_Bound]) -> Form | None:
    """What the variable equals, if two of its bounds meet."""
    met = [b for b in bounds if b.weight > 0 and _Bound(b.limit, -b.weight) in bounds]
    return min(met, key=lambda bound: bound.weight).limit if met else None


def _between(known: list[Fact], pairs: Iterable[tuple[Form, Form]]) -> list[Fact]:
    """Adds that each pair is in order."""
    new = (facts(low, "<=", high)[0] for low, high in pairs)
    return [fact for fact in dict.fromkeys((*known, *new)) if fact.terms]


def _within(bounds: Iterable[_Bound], least: Form, most: Form) -> Iterator[tuple[Form, Form]]:
    """The pairs by which each bound allows some value from `least` to `most`."""
    return ((least, b.limit) if b.weight > 0 else (b.limit, most) for b in bounds)


def _eliminate(name: str, known: list[Fact]) -> list[Fact]:
    """A defined variable goes by its equation, or else by Fourier-Motzkin elimination."""
    bounds, others = _bounds(name, known)
    if value := _equation(bounds):
        return _between(others, _within(bounds, value, value))
    pairs = ((a.limit, b.limit) for a in bounds for b in bounds if a.weight < 0 < b.weight)
    return _between(others, pairs)


def _choose(name: str, known: list[Fact], point: Point, highest: bool) -> tuple[list[Fact], Form]:
    """A free variable takes the value of its equation, or else of its tightest bound."""
    bounds, others = _bounds(name, known)
    bounds.sort(key=lambda bound: not bound.limit.terms)  # in a tie, a constant serves fewer values
    if value := _equation(bounds):
        least = most = value
    elif highest:
        uppers = (bound for bound in bounds if bound.weight > 0)
        chosen = min(uppers, key=lambda bound: math.floor(bound.limit.at(point)))
        least, most = chosen.limit - chosen.slack, chosen.limit
    else:
        lowers = (bound for bound in bounds if bound.weight < 0)
        chosen = max(lowers, key=lambda bound: math.ceil(bound.limit.at(point)))
        least, most = chosen.limit, chosen.limit + chosen.slack
    return _between(others, _within(bounds, least, most)), most


def _substituted(form: Form, name: str, formula: Form) -> Form:
    weight = form.terms.get(name, Fraction(0))
    return form + (formula - Form.of(name)) * weight
