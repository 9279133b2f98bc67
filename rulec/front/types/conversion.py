"""Converts a value exactly into another unit of its dimension, with the core's own operations.

A literal is converted as it is read. Any other value is divided by an amount in its own unit, and
multiplied by the same amount in the other. `number` and `rate` are one dimension.
"""

from fractions import Fraction
from typing import NamedTuple

from msgspec.structs import replace

from rulec.core.expressions import (
    ACCUMULATOR,
    Binary,
    Expression,
    Literal,
    Number,
    names_in,
    number_of,
)
from rulec.core.types import Type
from rulec.core.units import UNITS


class Typed(NamedTuple):
    expression: Expression
    type: Type
    depth: int = 0  # of its operations


def is_scalar(type_: Type) -> bool:
    return type_.kind in ("number", "rate")


def in_one_unit(a: Typed, b: Typed) -> tuple[Typed, Typed]:
    """They are left as they are if neither converts. A finer unit keeps the scales small."""
    into_a, into_b = converted(b, a.type), converted(a, b.type)
    if not (into_a and into_b):
        return into_b or a, into_a or b
    if isinstance(a.expression, Literal) != isinstance(b.expression, Literal):
        keeps_a = isinstance(b.expression, Literal)
    else:
        keeps_a = UNITS[a.type.unit].size <= UNITS[b.type.unit].size
    return (a, into_a) if keeps_a else (into_b, b)


def converted(value: Typed, into: Type) -> Typed | None:
    """The value in the unit of `into`, with its own tax flag. None if it cannot be converted."""
    expression, ours, depth = value
    if (ours.kind, ours.unit) == (into.kind, into.unit):
        return value
    source, target = UNITS[ours.unit], UNITS[into.unit]
    is_one_dimension = ours.unit and source.base == target.base
    if ours.optional or not (is_one_dimension or (is_scalar(ours) and is_scalar(into))):
        return None
    theirs = Type(into.kind, into.unit, ours.tax)
    if isinstance(expression, Literal):
        amount = source.convert(number_of(expression), target)
        return Typed(Literal(Number(amount), theirs, amount.denominator), theirs)
    # The core cannot make a rate into a number, or shift a temperature. The accumulator's tax flag
    # depends on the call, so no one factor could keep it.
    if ours.kind in ("rate", "temperature") or ACCUMULATOR in names_in(expression):
        return None
    ratio = source.size / target.size
    divisor = Literal(Number(Fraction(ratio.denominator)), replace(ours, tax=""))
    factor = Literal(Number(Fraction(ratio.numerator)), theirs)
    product = Binary("*", Binary("/", expression, divisor), factor)
    return Typed(product, theirs, depth + 2)
