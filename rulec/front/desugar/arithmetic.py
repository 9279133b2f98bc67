"""Computes with values whose types are known to go together.

A quotient by a value stays exact as a numerator and a positive denominator, until it is rounded.
"""

from fractions import Fraction
from typing import Literal as OneOf

from rulec.core.expressions import (
    Binary,
    Compare,
    Expression,
    Function,
    If,
    Literal,
    Mode,
    Quotient,
    Relation,
    Round,
    names_in,
)
from rulec.core.types import Type
from rulec.front.context.compatibility import flagged
from rulec.front.context.conversion import Typed, is_scalar, plain, product_type
from rulec.front.context.literals import BOOL, NUMBER, RATE
from rulec.front.context.terms import (
    choose,
    compare,
    literal_value,
    minus,
    negated,
    number,
    scaled,
    times,
)
from rulec.front.desugar.enums import ranked
from rulec.front.desugar.expansion import Expansion
from rulec.origin.formulas import Formula


def settled(expansion: Expansion, value: Typed) -> Typed:
    """The same value, with parts that are cheap to repeat."""
    divisor = value.divisor and expansion.once(value.divisor, hint="divisor")
    return Typed(expansion.once(value.expression, plain(value.type)), value.type, divisor)


def _over_one_divisor(expansion: Expansion, a: Typed, b: Typed) -> tuple[Typed, Typed]:
    if a.divisor == b.divisor:
        return a, b
    p, q = (expansion.once(x.divisor or number(1), hint="divisor") for x in (a, b))
    common = times(p, q)
    return _widened(a, q, common), _widened(b, p, common)


def _widened(value: Typed, factor: Expression, divisor: Expression | None) -> Typed:
    if literal_value(factor) == 1:
        return value._replace(divisor=divisor)
    return Typed(Binary("*", value.expression, factor), value.type, divisor)


def added(expansion: Expansion, a: Typed, op: OneOf["+", "-"], b: Typed) -> Typed:
    a, b = _over_one_divisor(expansion, a, b)
    return Typed(Binary(op, a.expression, b.expression), flagged(a.type, b.type), a.divisor)


def compared(expansion: Expansion, a: Typed, op: Relation, b: Typed) -> Expression:
    if op != "=":
        a, b = ranked(expansion.scope, a), ranked(expansion.scope, b)
    a, b = _over_one_divisor(expansion, a, b)
    return Compare(op, a.expression, b.expression)


def chosen(expansion: Expansion, test: Expression, a: Typed, b: Typed) -> Typed:
    type_, divisor = plain(flagged(a.type, b.type)), a.divisor
    if a.divisor != b.divisor:
        test = expansion.once(test, BOOL, "test")
        divisor = choose(test, a.divisor or 1, b.divisor or 1)
    return Typed(If(test, a.expression, b.expression, type_), type_, divisor)


def extreme(expansion: Expansion, op: Function, a: Typed, b: Typed) -> Typed:
    if a.divisor == b.divisor and not a.type.enum:
        return Typed(Binary(op, a.expression, b.expression), flagged(a.type, b.type), a.divisor)
    a, b = settled(expansion, a), settled(expansion, b)
    match op:
        case "min":
            return chosen(expansion, compared(expansion, a, "<=", b), a, b)
        case "max":
            return chosen(expansion, compared(expansion, a, ">=", b), a, b)


def magnitude(expansion: Expansion, value: Typed) -> Typed:
    """The outer `max` changes no value, but keeps the interval from going below zero."""
    x, zero = expansion.once(value.expression, plain(value.type)), number(0, plain(value.type))
    return value._replace(expression=Binary("max", Binary("max", x, Binary("-", zero, x)), zero))


def multiplied(expansion: Expansion, a: Typed, b: Typed) -> Typed:
    divisor = times(a.divisor, b.divisor) if a.divisor and b.divisor else a.divisor or b.divisor
    product: Expression = Binary("*", a.expression, b.expression)
    if is_scalar(a.type) and is_scalar(b.type):
        type_ = NUMBER if a.type.kind == b.type.kind == "number" else RATE
    elif is_scalar(a.type) or is_scalar(b.type):
        type_ = a.type if is_scalar(b.type) else b.type
    else:
        type_, factor = product_type(a.type, 1, b.type, expansion.scope.units)
        product = scaled(Binary("*", a.expression, b.bare), factor, type_)
    if names_in(a.expression) and names_in(b.expression):
        product = expansion.product(product, plain(type_))
    return Typed(product, type_, divisor)


def _quotient_type(expansion: Expansion, a: Type, b: Type) -> tuple[Type, Fraction]:
    return (a, Fraction(1)) if is_scalar(b) else product_type(a, -1, b, expansion.scope.units)


def divided_by_constant(expansion: Expansion, a: Typed, b: Typed, value: Fraction) -> Typed:
    type_, factor = _quotient_type(expansion, a.type, b.type)
    is_direct = is_scalar(b.type) or a.type.unit == b.type.unit
    if is_direct and isinstance(b.expression, Literal) and value > 0 and value.denominator == 1:
        return Typed(Binary("/", a.expression, b.expression), type_, a.divisor)
    dividend = a.expression if value > 0 else minus(0, a.bare)
    return Typed(scaled(dividend, factor / abs(value), plain(type_)), type_, a.divisor)


def divided(expansion: Expansion, a: Typed, b: Typed, subject: Formula) -> Typed:
    """`subject` is the divisor as it was written."""
    type_, factor = _quotient_type(expansion, a.type, b.type)
    below = expansion.once(b.bare, hint="divisor")
    above = _widened(a, b.divisor or number(1), None)
    extent = expansion.scope.extent(below)
    if extent and extent.low >= 0:
        expansion.oblige(compare(below, ">", 0), "E132", subject, is_evident=extent.low > 0)
    else:
        is_evident = extent is not None and extent.high < 0
        expansion.oblige(negated(compare(below, "=", 0)), "E132", subject, is_evident)
        count = expansion.once(above.bare)
        above = Typed(choose(compare(below, "<", 0), minus(0, count), count), NUMBER)
        below = Binary("max", below, minus(0, below))
    is_unchanged = factor == 1 and above.type == type_
    dividend = above.expression if is_unchanged else scaled(above.expression, factor, plain(type_))
    return Typed(dividend, type_, times(a.divisor or 1, below))


def rounded(value: Typed, mode: Mode, grid: Literal) -> Typed:
    if value.divisor is None:
        return Typed(Round(mode, value.expression, grid), value.type)
    return Typed(Quotient(mode, value.expression, value.divisor, grid), value.type)
