"""The criteria that look inside written formulas: `rounding_tie`, `rounding_case`, `min_max_arm`
and `condition`.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import get_args

import numpy as np

from rulec.core import expressions as ex
from rulec.core.dataflow import Dataflow
from rulec.core.extents import extent_of
from rulec.core.names import is_internal
from rulec.core.rule import Definition, ListOutput
from rulec.core.spelling import spell_value
from rulec.core.tables import numbers_in
from rulec.front.context import terms
from rulec.front.context.conversion import plain
from rulec.front.desugar import arithmetic
from rulec.origin.formulas import Figure, Formula, Operation, spell_formula
from rulec.origin.unexpanded import limits
from rulec.origin.written import WrittenTable
from rulec.report.finding import say
from rulec.vectors.finder import Finder
from rulec.vectors.places import Place
from rulec.vectors.probes import COMPARISONS, Opaque
from rulec.vectors.sites import Case, Remainder, Site, SiteCriterion
from rulec.vectors.vector import Vector

_ZERO = Fraction(0)
_STEPS_FOR_EXTRAS, _STEPS_FOR_AN_EXTRA = 20_000, 2000


def _before_rounding(place: Place, rounding: ex.Expression) -> tuple[Site, Fraction]:
    """What is rounded, and the grid."""
    assert isinstance(rounding, ex.Round | ex.Quotient)
    grid = ex.number_of(rounding.grid)
    if isinstance(rounding, ex.Round):
        return Site(rounding.operand, place, rounding.mode), grid
    # The core has no exact quotient. This is it where it is on a half step, and else lies between
    # the same two half steps.
    modes: tuple[ex.Mode, ...] = "down", "up"
    parts = rounding.dividend, rounding.divisor, terms.number(grid / 2)
    ends = (ex.Quotient(mode, *parts) for mode in modes)
    middle = terms.scaled(ex.Binary("+", *ends), Fraction(1, 2))
    # That a quotient has no tie is often too hard to prove, and no example could settle it.
    return Site(middle, place, rounding.mode, is_owed=False), grid


def _rounded_value(
    finder: Finder, owner: str, name: str, mode: ex.Mode, grid: Fraction
) -> tuple[Site, Fraction]:
    value = finder.probes.of(ex.Ref(name))
    if isinstance(value.expression, ex.Default):  # no case is met by zero
        value = value._replace(expression=ex.Default(value.expression.operand, terms.number(0)))
    rounded = arithmetic.rounded(value, mode, terms.number(grid))
    return _before_rounding(Place(owner), rounded.expression)


def _rounded_outputs(finder: Finder) -> Iterator[tuple[Site, Fraction]]:
    for output in finder.rule.outputs:
        if not isinstance(output, ListOutput) and (to := output.rounding):
            yield _rounded_value(finder, output.name, output.value, to.mode, to.grid)


def _rounded_by_applied_rules(finder: Finder) -> Iterator[tuple[Site, Fraction]]:
    origin = finder.rule.origin
    for item in (item for item in finder.rule.items() if isinstance(item, Definition)):
        if item.name not in origin.definitions and not is_internal(item.name):
            for node in ex.subexpressions(item.expression):
                if isinstance(node, ex.Round) and isinstance(value := node.operand, ex.Ref):
                    grid = ex.number_of(node.grid)
                    yield _rounded_value(finder, item.name, value.name, node.mode, grid)


def _is_present(node: ex.Expression) -> ex.Expression | None:
    """For a number that may be absent, a test that it is not: then no default changes it."""
    if not isinstance(node, ex.Default):
        return None
    return ex.Compare("=", *(ex.Default(node.operand, terms.number(n)) for n in (0, 1)))


def _has_product(whole: ex.Expression) -> bool:
    nodes = (node for node in ex.subexpressions(whole) if isinstance(node, ex.Binary))
    return any(it.op == "*" and ex.names_in(it.left) and ex.names_in(it.right) for it in nodes)


def _named(place: Place, formula: Formula) -> str:
    return f"{place.owner}: {spell_formula(formula)}"


class RoundingTies(SiteCriterion):
    name = "rounding_tie"

    def _obligations(self) -> Iterator[tuple[Site, list[Case]]]:
        for site, grid in _rounded_outputs(self._finder):
            what = say("{name} is halfway between two steps before rounding", name=site.place.owner)
            yield site, [Case(what, (1, -1), Remainder(grid, grid / 2))]


class RoundingCases(SiteCriterion):
    name = "rounding_case"

    def extras(self) -> Iterator[Vector]:
        """Each case with each sign that is seen, and the values next to each edge of a rounding."""
        budget = self._finder.space.budget.part(_STEPS_FOR_EXTRAS)
        for number, (site, cases) in enumerate(self._sites):
            if self._finder.effort.is_spent:
                return
            signs = [sign for sign in (1, -1) if len(self._with_sign(number, sign))]
            assert cases[0].remainder
            grid, circuit = cases[0].remainder.modulus, self._finder.samples.circuit
            step = circuit.steps[circuit.probe(site.expression)].unit
            is_half = site.mode.startswith("half")
            edges = (grid / 2 - step, grid / 2 + step) if is_half else (step, -step, _ZERO)
            wanted = [case.remainder for case in cases if len(signs) > 1 or not site.is_owed]
            wanted += (Remainder(grid, edge % grid) for edge in edges)
            for remainder, sign in product(wanted, signs):
                case = Case(cases[0].what, (sign,), remainder)
                found = self._find(number, case, budget.part(_STEPS_FOR_AN_EXTRA))
                yield from found if isinstance(found, list) else ()

    def _roundings(self) -> Iterator[tuple[Site, Fraction, str]]:
        finder = self._finder
        for place, formula in finder.operations:
            with suppress(Opaque):
                if formula.operator in get_args(ex.Mode):
                    node = finder.probes.of(formula).expression
                    yield *_before_rounding(place, node), _named(place, formula)
        for site, grid in (*_rounded_by_applied_rules(finder), *_rounded_outputs(finder)):
            yield site, grid, site.place.owner

    def _obligations(self) -> Iterator[tuple[Site, list[Case]]]:
        for site, grid, name in self._roundings():
            half = grid / 2
            cases = {
                Remainder(grid, _ZERO, half): say("{name} rounds less than half a step", name=name),
                Remainder(grid, half, half): say("{name} rounds more than half a step", name=name),
                Remainder(2 * grid, half): say("{name} rounds a tie after an even step", name=name),
                Remainder(2 * grid, 3 * half): say(
                    "{name} rounds a tie after an odd step", name=name
                ),
            }
            scale = extent_of(site.expression, self._finder.space.words.extents).scale
            if Fraction(1, scale) % grid:
                yield site, [Case(what, (1, -1), remainder) for remainder, what in cases.items()]


class MinMaxArms(SiteCriterion):
    name = "min_max_arm"

    def _obligations(self) -> Iterator[tuple[Site, list[Case]]]:
        for place, formula in self._finder.operations:
            with suppress(Opaque):
                yield from self._arms(place, formula) if formula.operator in ("min", "max") else ()

    def _arms(self, place: Place, formula: Operation) -> Iterator[tuple[Site, list[Case]]]:
        probes, op, choice = self._finder.probes, formula.operator, _named(place, formula)
        values = [*map(probes.of, formula.operands)]
        for at, arm in enumerate(formula.operands):
            others = probes.extreme("max" if op == "max" else "min", values[:at] + values[at + 1 :])
            what = say("{choice} takes {arm}", choice=choice, arm=spell_formula(arm))
            case = Case(what, (1 if op == "max" else -1,))
            yield Site(probes.excess(values[at], others), place), [case]


class Conditions(SiteCriterion):
    name = "condition"

    def extras(self) -> Iterator[Vector]:
        """The samples nearest to each comparison's boundary, from each side, and on it."""
        finder = self._finder
        for (number, (site, _)), sign in product(enumerate(self._sites), (1, 0, -1)):
            if len(found := self._with_sign(number, sign)):
                values = finder.samples.of(finder.samples.circuit.probe(site.expression))[found]
                yield finder.vector(finder.samples.key(found[np.abs(values).argmin()]))

    def _obligations(self) -> Iterator[tuple[Site, list[Case]]]:
        for place, formula in self._finder.operations:
            with suppress(Opaque):
                yield from self._in_operation(place, formula)
        yield from self._in_columns()

    def _in_operation(self, place: Place, formula: Operation) -> Iterator[tuple[Site, list[Case]]]:
        probes, op, (first, *others) = self._finder.probes, formula.operator, formula.operands
        if op in COMPARISONS and any(map(probes.has_order, formula.operands)):
            yield self._compared(place, first, others[0])
        elif op in COMPARISONS:
            yield self._tested(place, formula)
        elif op in ("if", "and", "or", "not"):  # an operand that is no name has cases of its own
            yield from [self._tested(place, first)] if isinstance(first, ex.Ref) else ()
            if op in ("and", "or") and isinstance(others[0], ex.Ref):
                test = probes.test(first)
                inner = place.under(test if op == "and" else terms.negated(test))
                yield self._tested(inner, others[0])
        elif op in ("abs", "mod"):
            name = _named(place, formula)
            below = Case(say("{name} of a negative value", name=name), (-1,))
            above = Case(say("{name} of a positive value", name=name), (1,))
            yield Site(probes.of(first).expression, place), [below, above]

    def _in_columns(self) -> Iterator[tuple[Site, list[Case]]]:
        """A quotient has no next value, so the limits in its cells count as comparisons."""
        origin = self._finder.rule.origin
        for name, table in origin.tables.items():
            for at, column in enumerate(table.as_read.tables[0].inputs if table.as_read else ()):
                for limit in self._limits(table, at) if column in origin.quotients else ():
                    with suppress(Opaque):
                        place = Place(name, _is_present(self._finder.probes.test(ex.Ref(column))))
                        yield self._compared(place, ex.Ref(column), limit)

    def _limits(self, table: WrittenTable, at: int) -> list[Formula]:
        assert table.as_read
        read = table.as_read.tables[0]
        type_ = plain(self._finder.probes.of(ex.Ref(read.inputs[at])).type)
        numbers = sorted({n for row in read.rows for n in numbers_in(row.cells[at])})
        figures = (Figure(spell_value(n, type_), terms.number(n, type_)) for n in numbers)
        formulas = (each for row in table.rows.values() for _, each in limits(table, row.cells[at]))
        return [*figures, *dict.fromkeys(formulas)]

    def _compared(self, place: Place, left: Formula, right: Formula) -> tuple[Site, list[Case]]:
        probes = self._finder.probes
        excess = probes.excess(probes.of(left), probes.of(right))
        # Whether a product can equal a number is a question of factoring, so it is not owed.
        signs = {"<": -1, ">": 1} if self._multiplies(excess) else {"=": 0, "<": -1, ">": 1}
        cases = [
            Case(say("{test} holds", test=_named(place, Operation(op, (left, right)))), (sign,))
            for op, sign in signs.items()
        ]
        return Site(excess, place), cases

    def _multiplies(self, node: ex.Expression) -> bool:
        """Whether it rests on a product of two values."""
        return _has_product(node) or not self._products.isdisjoint(ex.names_in(node))

    @cached_property
    def _products(self) -> set[str]:
        items = self._finder.rule.items()
        named = (it for it in items if isinstance(it, Definition) and _has_product(it.expression))
        return Dataflow(items, through_tests=False).downstream(it.name for it in named)

    def _tested(self, place: Place, test: Formula) -> tuple[Site, list[Case]]:
        name = _named(place, test)
        holds, fails = say("{test} holds", test=name), say("{test} does not hold", test=name)
        site = Site(terms.choose(self._finder.probes.test(test), 1, -1), place)
        return site, [Case(holds, (1,)), Case(fails, (-1,))]
