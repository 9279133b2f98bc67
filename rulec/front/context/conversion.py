"""Converts a value exactly into another unit of its dimension, and multiplies units.

`number` and `rate` are one dimension.
"""

from collections import Counter
from fractions import Fraction
from typing import NamedTuple

from msgspec.structs import replace

from rulec.core.expressions import Expression, Literal
from rulec.core.types import Type
from rulec.core.units import Unit, factors_of, find_unit, product_name
from rulec.front.context.literals import NUMBER, Units
from rulec.front.context.terms import minus, plus, scaled


class Typed(NamedTuple):
    expression: Expression
    type: Type
    divisor: Expression | None = None
    """If set, the value is the expression over this number, which is positive if evaluated."""

    @property
    def bare(self) -> Expression:
        """The expression as a plain number."""
        return self.expression if self.type.kind == "number" else scaled(self.expression, 1)


def is_scalar(type_: Type) -> bool:
    return type_.kind in ("number", "rate")


def plain(type_: Type) -> Type:
    """As the type of a value that is computed and always present."""
    return replace(type_, step=None, optional=False, is_list=False)


def _unit(type_: Type, units: Units) -> Unit:
    unit = find_unit(type_.unit, units)
    assert unit, type_
    return unit


def converts(a: Type, b: Type, units: Units) -> bool:
    return a.is_numeric and b.is_numeric and _unit(a, units).base == _unit(b, units).base


def in_one_unit(a: Typed, b: Typed, units: Units) -> tuple[Typed, Typed]:
    """They are left as they are if they do not convert. A literal takes the other's unit."""
    if (a.type.kind, a.type.unit) == (b.type.kind, b.type.unit) or not converts(
        a.type, b.type, units
    ):
        return a, b
    if is_scalar(a.type):
        keeps_a = a.type.kind == "rate"
    elif isinstance(a.expression, Literal) != isinstance(b.expression, Literal):
        keeps_a = isinstance(b.expression, Literal)
    else:
        keeps_a = _unit(a.type, units).size <= _unit(b.type, units).size
    return (a, converted(b, a.type, units)) if keeps_a else (converted(a, b.type, units), b)


def converted(value: Typed, into: Type, units: Units) -> Typed:
    """The value in the unit of `into`, with its own tax flag; unchanged if it cannot be."""
    ours = value.type
    if (ours.kind, ours.unit) == (into.kind, into.unit):
        return value
    if ours.optional or not converts(ours, into, units):
        return value
    source, target = _unit(ours, units), _unit(into, units)
    theirs = Type(into.kind, into.unit, ours.tax if into.kind == "money" else "")
    factor = source.size / target.size
    if source.zero == target.zero:
        return Typed(scaled(value.expression, factor, theirs), theirs, value.divisor)
    shifted = plus(scaled(minus(value.bare, source.zero), factor), target.zero)
    return Typed(scaled(shifted, 1, theirs), theirs)


def product_type(a: Type, power: int, b: Type, units: Units) -> tuple[Type, Fraction]:
    """The type of `a` times `b` to the power of 1 or -1, and the factor that the counts need."""
    powers = Counter(factors_of(a.unit))
    powers.update({name: power * each for name, each in factors_of(b.unit).items()})
    unit = find_unit(product_name(powers), units)
    assert unit
    if not unit.base:
        return NUMBER, unit.size
    # A price for a kilogram times some grams is money, and is best held in the price's unit.
    simple = (find_unit(name, units) for name, each in powers.items() if each > 0)
    held = next((each for each in simple if each and each.base == unit.base), unit)
    tax = (a.tax or b.tax) if held.kind == "money" else ""
    return Type(held.kind, held.name, tax), unit.size / held.size
