"""Builds conditions, and folds away whatever in them is constant."""

from collections.abc import Iterable

from rulec.core.expressions import OPPOSITE
from rulec.lower.operations import (
    BOOL,
    FALSE,
    TRUE,
    All,
    Among,
    AnyOf,
    Compare,
    Const,
    Expr,
    IsPresent,
    Not,
    Unwrap,
    Variable,
    Wrap,
)


def truth(holds: bool) -> Const:
    return TRUE if holds else FALSE


def all_of(parts: Iterable[Expr]) -> Expr:
    return _joined(All, parts, neutral=True)


def any_of(parts: Iterable[Expr]) -> Expr:
    return _joined(AnyOf, parts, neutral=False)


def _joined(join: type[All] | type[AnyOf], parts: Iterable[Expr], neutral: bool) -> Expr:
    kept: list[Expr] = []
    for part in parts:
        if isinstance(part, All | AnyOf) and type(part) is join:
            kept += part.parts
        elif not isinstance(part, Const):
            kept.append(part)
        elif part.value != neutral:
            return part
    if len(kept) < 2:
        return kept[0] if kept else truth(neutral)
    return join(tuple(kept))


def negation(condition: Expr) -> Expr:
    match condition:
        case Const(value):
            return truth(not value)
        case Not(operand):
            return operand
        case IsPresent(operand, negated):
            return IsPresent(operand, not negated)
        case Among(operand, members, negated):
            return Among(operand, members, not negated)
        case Compare("==" | "!=" as op, left, right):
            return Compare("!=" if op == "==" else "==", left, right)
        case Compare("<" | "<=" | ">" | ">=" as order, left, right):
            return Compare(OPPOSITE[order], left, right)
        case _:
            return Not(condition)


def equal(left: Expr, right: Expr) -> Expr:
    """For two values of one type, which is not optional."""
    if isinstance(left, Const):
        if isinstance(right, Const):
            return truth(left == right)
        left, right = right, left
    if left == right:
        return TRUE
    if left.type == BOOL and isinstance(right, Const):
        return left if right.value else negation(left)
    return Compare("==", left, right)


def among(operand: Expr, members: Iterable[int | bool | str]) -> Expr:
    constants = tuple(Const(member, operand.type) for member in dict.fromkeys(members))
    if len(constants) < 2:
        return equal(operand, constants[0]) if constants else FALSE
    if isinstance(operand, Const):
        return truth(operand in constants)
    return TRUE if operand.type == BOOL else Among(operand, constants)


def opened(expr: Expr) -> tuple[Expr, Expr]:
    """Whether a value is present, and what it is if so."""
    match expr:
        case Const(None):
            return FALSE, expr
        case Wrap(operand):
            return TRUE, operand
        case Variable() if expr.type.optional:
            return IsPresent(expr), Unwrap(expr)
        case _:
            return TRUE, expr


def different(left: Expr, right: Expr) -> Expr:
    """For two values of one type. Absent differs from everything but absent."""
    (has_left, left), (has_right, right) = opened(left), opened(right)
    one_absent = [all_of([has_left, negation(has_right)]), all_of([negation(has_left), has_right])]
    return any_of([*one_absent, all_of([has_left, has_right, negation(equal(left, right))])])


def conjuncts(condition: Expr) -> tuple[Expr, ...]:
    """The tests that must all hold. TRUE has none."""
    if isinstance(condition, All):
        return condition.parts
    return () if condition == TRUE else (condition,)
