"""Checks a call of each function."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, get_args

from msgspec.structs import replace

from rulec.core.expressions import (
    Literal,
    Mode,
    Ref,
    Remainder,
    Root,
    names_in,
    number_of,
)
from rulec.core.rule import Definition
from rulec.evaluate.arithmetic import value_of
from rulec.front.context import literals
from rulec.front.context.compatibility import alike
from rulec.front.context.conversion import Typed, converted, is_scalar, plain
from rulec.front.context.literals import NUMBER
from rulec.front.context.scope import Scope
from rulec.front.context.terms import compare, joined, number, scaled
from rulec.front.desugar import arithmetic
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Abandoned, Fault, listed, nearest
from rulec.front.syntax.lexer import Token
from rulec.front.syntax.words import DATE_PARTS
from rulec.front.types import dates, shares
from rulec.front.types.cells import no_order
from rulec.front.types.operands import Operands
from rulec.report.finding import Fix, Span, say


def check_call(written: tree.Operation) -> None:
    """The faults that show before any type is known."""
    name, count = written.operator.text, len(written.operands)
    if name not in _FUNCTIONS:
        raise _unknown(written)
    wanted = _FUNCTIONS[name][0]
    if name in dates.WITH_MODE and count > 1 and written.operands[-1].text not in ("down", "up"):
        start = ", ".join(operand.text for operand in written.operands[:2])
        note = say(
            "Where a month lacks the day, `down` takes its last day, and `up` the day after."
        )
        fix = Fix("rewrite_literal", f"{name}({start}, down)")
        raise Fault(
            "E118", written.span, say("this needs `down` or `up` at its end"), note, fix=fix
        )
    if count < wanted or (count > wanted and name not in ("min", "max")):
        label = say(
            "`{name}` takes {wanted} arguments, not {count}", name=name, wanted=wanted, count=count
        )
        raise Fault("E118", written.span, label)


def _unknown(written: tree.Operation) -> Fault:
    name = written.operator.text
    label = say("no function is named `{name}`", name=name)
    match written.operands:
        case [tree.Operation(Token(text="-"), (end, start))] if name in ("years", "months", "days"):
            meant = f"{name}_between({start.text}, {end.text}, up)"
            meant = f"({end.text} - {start.text})" if name == "days" else meant
            note = say("Write `{text}`.", text=meant)
            return Fault("E118", written.span, label, note, fix=Fix("rewrite_literal", meant))
    if name.casefold() in ("sum", "count"):
        note = say(
            "A list is added up on a line of its own: "
            "`sum NAME over LIST of COLUMN range <=HIGH`, or `count NAME over LIST range <=HIGH`."
        )
        return Fault("E118", written.operator.span, label, note)
    known = say("The functions are {names}.", names=listed(_FUNCTIONS))
    close = nearest(_OTHER_NAMES.get(name, name), _FUNCTIONS)
    return Fault("E118", written.operator.span, label, *(close or (known,)))


def call(given: Operands) -> Typed:
    return _FUNCTIONS[given.written.operator.text][1](given)


def size(scope: Scope, written: tree.Expression, heading: Span | None) -> Typed:
    if isinstance(written, Token) and written.is_word and scope.names_a_value(written, heading):
        value = scope.values.get(written.text)
        if collected := scope.origin.collected.get(written.text):
            return Typed(Ref(collected.size), NUMBER)
        if not (value and value.type) or value.type.is_list:
            raise Abandoned
    raise Fault("E103", written.span, say("`size` counts the items of a list, and this is none"))


def _extreme(given: Operands) -> Typed:
    op: Any = given.written.operator.text

    def join(a: Typed, b: Typed) -> Typed:
        a, b = given.agreed(a, b)
        if a.type.enum and not given.expansion.scope.has_order(a.type):
            raise no_order(given.written.operator.span, a.type)
        if not given.expansion.scope.has_order(a.type):
            raise given.clash(a.type, b.type).recoded("E118")
        return arithmetic.extreme(given.expansion, op, a, b)

    return joined(given.values, join)


def _rounded(given: Operands) -> Typed:
    """In the unit of the grid, so that a rounding to days gives whole days."""
    mode: Any = given.written.operator.text
    (value, grid), token = given.values, given.written.operands[1]
    if not isinstance(grid.expression, Literal) or not isinstance(token, Token):
        raise Fault("E103", token.span, say("a rounding grid is one literal"))
    both_scalar = is_scalar(value.type) and is_scalar(grid.type)
    # A temperature's grid is a difference, which would convert in another way.
    if not both_scalar and value.type.kind != "temperature":
        value = converted(value, grid.type, given.expansion.scope.units)
    if not value.type.is_numeric or not (both_scalar or alike(value.type, grid.type)):
        raise given.clash(value.type, grid.type)
    literals.positive(token, number_of(grid.expression))
    return arithmetic.rounded(value, mode, grid.expression)


def _abs(given: Operands) -> Typed:
    given.check_arithmetic()
    return arithmetic.magnitude(given.expansion, given.values[0])


def _mod(given: Operands) -> Typed:
    (value, divisor), scope = given.values, given.expansion.scope
    if not is_scalar(value.type):
        raise given.expected(0, "number")
    if not given.is_whole(value):
        note = say("Round it first, as in `down({text}, 1)`.", text=given.written.operands[0].text)
        raise Fault("E103", given.written.operands[0].span, say("this may not be whole"), note)
    node = divisor.expression
    if isinstance(node, Ref) and isinstance(item := scope.items.get(node.name), Definition):
        node = item.expression
    is_constant = is_scalar(divisor.type) and not divisor.divisor and not names_in(node)
    modulus = value_of(node, {}) if is_constant else None
    if not isinstance(modulus, Fraction) or modulus <= 0 or modulus.denominator != 1:
        label = say("`mod` divides by a positive whole constant")
        raise Fault("E115", given.written.operands[1].span, label)
    return Typed(Remainder(value.bare, int(modulus)), NUMBER)


def _isqrt(given: Operands) -> Typed:
    (value,), (written,) = given.values, given.written.operands
    if not is_scalar(value.type):
        raise given.expected(0, "number")
    expansion = given.expansion.at(written.span)
    value = value._replace(expression=expansion.once(value.expression, plain(value.type)))
    extent = expansion.scope.extent(value.expression)
    is_evident = extent is not None and extent.low >= 0
    expansion.oblige(compare(value.bare, ">=", 0), "E139", given.formula(written), is_evident)
    whole = arithmetic.rounded(value, "down", number(1)) if value.divisor else value
    return Typed(Root(whole.expression), NUMBER)


def _flag(given: Operands) -> Typed:
    flag: Any = given.written.operator.text
    (value,) = given.values
    if value.type.kind != "money":
        raise given.expected(0, "money")
    type_ = replace(plain(value.type), tax=flag)
    return Typed(scaled(value.expression, 1, type_), type_, value.divisor)


# The least number of arguments, and what checks the call.
_FUNCTIONS: dict[str, tuple[int, Callable[[Operands], Typed]]] = {
    **dict.fromkeys(("min", "max"), (2, _extreme)),
    **dict.fromkeys(get_args(Mode), (2, _rounded)),
    "abs": (1, _abs),
    "mod": (2, _mod),
    "isqrt": (1, _isqrt),
    "allocate": (3, shares.allocate),
    "spread": (2, shares.spread),
    **dict.fromkeys(("incl_tax", "excl_tax"), (1, _flag)),
    "size": (1, call),
    **dict.fromkeys(dates.WITH_MODE, (3, dates.call)),
    **dict.fromkeys(DATE_PARTS, (1, dates.call)),
}

FUNCTION_NAMES = tuple(_FUNCTIONS)

_OTHER_NAMES = {
    "round": "half_up", "floor": "down", "trunc": "down", "ceil": "up", "ceiling": "up",
    "sqrt": "isqrt", "len": "size", "length": "size", "count": "size", "age": "years_between",
    "years": "years_between", "months": "months_between",
}  # fmt: skip
