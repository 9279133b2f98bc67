"""Builds core expressions over plain numbers and truth values, leaving out what changes nothing."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeVar

from rulec.core.expressions import (
    OPPOSITE,
    Binary,
    Compare,
    Convert,
    Expression,
    If,
    Literal,
    Number,
    Relation,
    Round,
    Truth,
)
from rulec.core.types import Type
from rulec.front.context.literals import BOOL, NUMBER

T = TypeVar("T")
Term = Expression | Fraction | int

TRUE, FALSE = Literal(Truth(True), BOOL), Literal(Truth(False), BOOL)


def number(value: Fraction | int, type_: Type = NUMBER) -> Literal:
    return Literal(Number(Fraction(value)), type_, value.denominator)


def term(given: Term) -> Expression:
    return number(given) if isinstance(given, Fraction | int) else given


def literal_value(given: Term) -> Fraction | None:
    node = term(given)
    return (
        node.constant.value
        if isinstance(node, Literal) and isinstance(node.constant, Number)
        else None
    )


def scaled(operand: Expression, factor: Fraction | int, type_: Type = NUMBER) -> Expression:
    """Times a positive factor, as a value of this type."""
    if (value := literal_value(operand)) is not None:
        return number(value * factor, type_)
    if isinstance(operand, Convert):
        return Convert(operand.operand, operand.factor * factor, type_)
    return Convert(operand, Fraction(factor), type_)


def plus(a: Term, b: Term) -> Expression:
    x, y = literal_value(a), literal_value(b)
    if x is not None and y is not None:
        return number(x + y)
    return term(b) if x == 0 else term(a) if y == 0 else Binary("+", term(a), term(b))


def minus(a: Term, b: Term) -> Expression:
    x, y = literal_value(a), literal_value(b)
    if x is not None and y is not None:
        return number(x - y)
    return term(a) if y == 0 else Binary("-", term(a), term(b))


def times(a: Term, b: Term) -> Expression:
    x, y = literal_value(a), literal_value(b)
    if x is not None and y is not None:
        return number(x * y)
    return term(b) if x == 1 else term(a) if y == 1 else Binary("*", term(a), term(b))


def whole_part(a: Term, divisor: int) -> Expression:
    """Of the quotient, rounded towards zero."""
    return Round("down", Binary("/", term(a), number(divisor)), number(1))


def compare(a: Term, op: Relation, b: Term) -> Expression:
    return Compare(op, term(a), term(b))


def choose(test: Expression, then: Term, otherwise: Term, type_: Type = NUMBER) -> Expression:
    return (
        term(then)
        if term(then) == term(otherwise)
        else If(test, term(then), term(otherwise), type_)
    )


def both(a: Expression, b: Expression) -> Expression:
    return If(a, b, FALSE, BOOL)


def either(a: Expression, b: Expression) -> Expression:
    return If(a, TRUE, b, BOOL)


def negated(test: Expression) -> Expression:
    if isinstance(test, Compare) and test.op != "=":
        return Compare(OPPOSITE[test.op], test.left, test.right)
    return If(test, FALSE, TRUE, BOOL)


def joined(parts: Sequence[T], join: Callable[[T, T], T]) -> T:
    """By halves, so that many parts make a shallow tree."""
    if len(parts) == 1:
        return parts[0]
    middle = (len(parts) + 1) // 2
    return join(joined(parts[:middle], join), joined(parts[middle:], join))
