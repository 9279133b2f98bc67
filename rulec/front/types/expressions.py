"""Gives each expression its type, and builds it in the core."""

from typing import assert_never, cast, get_args

from msgspec.structs import replace

from rulec.core.expressions import (
    RELATIONS,
    Allocate,
    Binary,
    Compare,
    Expression,
    Function,
    Literal,
    Mode,
    Operator,
    Ref,
    Round,
    number_of,
)
from rulec.core.rule import Constraint
from rulec.core.spelling import spell_type
from rulec.core.types import Type
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Abandoned, Fault, listed, nearest
from rulec.front.syntax.lexer import Token
from rulec.front.syntax.limits import check_depth
from rulec.front.types import literals
from rulec.front.types.compatibility import alike, flagged, why_unlike
from rulec.front.types.conversion import Typed, converted, in_one_unit, is_scalar
from rulec.front.types.literals import BOOL, NUMBER, RATE
from rulec.front.types.scope import Scope
from rulec.report.finding import Prose, say

_FUNCTIONS = {**dict.fromkeys((*get_args(Function), *get_args(Mode)), 2), "allocate": 3}
_WITHOUT_ARITHMETIC = ("date", "temperature", "sound")


def typed_as(scope: Scope, written: tree.Expression, wanted: Type) -> Typed:
    """In the unit of `wanted`, if it converts."""
    found = typed(scope, written)
    if is_scalar(found.type) or (found.type.tax and wanted.tax not in ("", found.type.tax)):
        return found
    found = converted(found, wanted) or found
    check_depth(found.depth, written.span)
    return found


def typed(scope: Scope, written: tree.Expression) -> Typed:
    if isinstance(written, Token):
        if written.is_word:
            return Typed(Ref(written.text), scope.read(written))
        constant = literals.literal(written)
        return Typed(constant, constant.type)
    _check_call(written)
    operands = []
    for operand in written.operands:
        operands.append(typed(scope, operand))
        if operands[-1].type.optional:
            note = say("An optional value may be absent. Decide that case in a table, with `none`.")
            raise Fault("E103", operand.span, say("an optional value cannot be an operand"), note)
    if written.operator.text == "allocate":
        return _allocate(scope, written, *(operand.type for operand in operands))
    result, *others = operands
    for count, other in enumerate(others, 2):
        pair = replace(written, operands=written.operands[count - 2 : count])
        left, right = _agreed(written.operator.text, result, other)
        expression, type_ = _binary(pair, left, right)
        result = Typed(expression, type_, 1 + max(left.depth, right.depth))
        check_depth(result.depth, written.operator.span)
    _check_tested(scope, written, result.expression)
    return result


def _agreed(op: str, left: Typed, right: Typed) -> tuple[Typed, Typed]:
    """The operands in the units that the operator needs. A grid and a divisor stay literals."""
    if op == "*" or not (left.type.is_numeric and right.type.is_numeric):
        return left, right
    if op != "/" and op not in get_args(Mode):
        return in_one_unit(left, right)
    # A temperature's grid is a difference, which would convert in another way.
    if is_scalar(left.type) or left.type.kind == "temperature":
        return left, right
    literal = converted(right, left.type) if isinstance(right.expression, Literal) else None
    if literal and op == "/" and number_of(literal.expression).denominator != 1:
        return converted(left, right.type) or left, right
    return left, literal or right


def _check_tested(scope: Scope, written: tree.Operation, built: Expression) -> None:
    """A literal that an input is compared with must be one of its values."""
    if not isinstance(built, Compare):
        return
    for side, token in zip((built.left, built.right), reversed(written.operands), strict=True):
        if isinstance(side, Ref) and isinstance(token, Token) and token.type == "NUMBER":
            type_ = scope.values[side.name].type
            if type_ and type_.kind != "rate" and token.unit != "%":
                literals.amount(token, type_, scope.is_whole(side.name))


def _check_call(written: tree.Operation) -> None:
    """The faults that show before any type is known."""
    name, count = written.operator.text, len(written.operands)
    if written.operator.type == "WORD" and name not in _FUNCTIONS:
        known = say("The functions are {names}.", names=listed(_FUNCTIONS))
        label = say("no function is named `{name}`", name=name)
        raise Fault("E118", written.operator.span, label, *(nearest(name, _FUNCTIONS) or (known,)))
    wanted = _FUNCTIONS.get(name, count)
    if count < wanted or (count > wanted and name not in get_args(Function)):
        label = say(
            "`{name}` takes {wanted} arguments, not {count}", name=name, wanted=wanted, count=count
        )
        raise Fault("E118", written.span, label)
    if name == "/" and not _is_divisor(divisor := written.operands[1]):
        note = say("Multiply by a percentage instead, or share an amount out with `allocate`.")
        raise Fault("E115", divisor.span, say("a divisor is one positive whole literal"), note)


def _is_divisor(written: tree.Expression) -> bool:
    if not isinstance(written, Token) or written.type != "NUMBER":
        return False
    value = written.number / 100 if written.unit == "%" else written.number
    return value > 0 and value.denominator == 1


def _binary(written: tree.Operation, left: Typed, right: Typed) -> tuple[Expression, Type]:
    op, a, b = written.operator.text, left.type, right.type
    if op in RELATIONS:
        if not alike(a, b) or not (a.is_ordered or op == "="):
            raise _clash(written, a, b)
        return Compare(op, left.expression, right.expression), BOOL
    if op in get_args(Mode):
        return Round(cast(Mode, op), left.expression, _grid(written, a, right)), a
    operator = cast(Operator, op)
    if _is_arithmetic(operator):
        _check_arithmetic(written, a, b)
    if not (a.is_numeric and b.is_numeric) or (result := _result_type(operator, a, b)) is None:
        raise _clash(written, a, b)
    return Binary(operator, left.expression, right.expression), result


def _is_arithmetic(op: Operator) -> bool:
    """The others only compare, so they apply to temperatures too."""
    match op:
        case "+" | "-" | "*" | "/":
            return True
        case "min" | "max":
            return False


def _result_type(op: Operator, a: Type, b: Type) -> Type | None:
    """None if the operator does not apply to these numeric types."""
    match op:
        case "+" | "-" | "min" | "max":
            return flagged(a, b) if alike(a, b) else None
        case "*" if is_scalar(a) and is_scalar(b):
            return NUMBER if a.kind == b.kind == "number" else RATE
        case "*":
            return a if is_scalar(b) else b if is_scalar(a) else None
        case "/":
            return a if is_scalar(b) else NUMBER if alike(a, b) else None
        case _:
            assert_never(op)


def _check_arithmetic(written: tree.Operation, *types: Type) -> None:
    for operand, type_ in zip(written.operands, types, strict=True):
        if type_.kind in _WITHOUT_ARITHMETIC:
            label = say("`{type}` has no arithmetic", type=spell_type(type_))
            raise Fault("E048", operand.span, label, say("It can only be compared."))


def _grid(written: tree.Operation, rounded: Type, grid: Typed) -> Literal:
    token = written.operands[1]
    if not isinstance(grid.expression, Literal) or not isinstance(token, Token):
        raise Fault("E103", token.span, say("a rounding grid is one literal"))
    both_scalar = is_scalar(rounded) and is_scalar(grid.type)
    if not rounded.is_numeric or not (both_scalar or alike(rounded, grid.type)):
        raise _clash(written, rounded, grid.type)
    literals.positive(token, number_of(grid.expression))
    return grid.expression


def _allocate(scope: Scope, written: tree.Operation, total: Type, part: Type, whole: Type) -> Typed:
    """The declarations must keep the share between 0 and the total."""
    _check_arithmetic(written, total, part, whole)
    names = [_argument(scope, x, is_whole=x is written.operands[2]) for x in written.operands]
    _, low, high = names
    if high not in _at_least(low, scope.constraints):
        if len(scope.constraints) < len(scope.file.constraints):
            raise Abandoned  # the constraint that had a fault may be the missing one
        label = say("nothing says that `{part}` is at most `{whole}`", part=low, whole=high)
        note = say("Add `constraint {part} <= {whole}`.", part=low, whole=high)
        raise Fault("E117", written.span, label, note)
    if not alike(part, whole):
        raise _clash(written, part, whole)
    return Typed(Allocate(*map(Ref, names)), total, 1)


def _argument(scope: Scope, written: tree.Expression, is_whole: bool) -> str:
    if not isinstance(written, Token) or not written.is_word:
        raise Fault("E117", written.span, say("each argument of `allocate` is a name"))
    if written.text in scope.broken:
        raise Abandoned
    if (limits := scope.values[written.text].limits) is None:
        raise Fault("E117", written.span, say("`{name}` has no declared range", name=written.text))
    if limits.low < 0:
        raise Fault("E117", written.span, say("by its range, this can be negative"))
    if is_whole and limits.low == 0 and not limits.low_excluded:
        note = say("It is the divisor, so its range must start above zero.")
        raise Fault("E117", written.span, say("by its range, this can be zero"), note)
    return written.text


def _at_least(name: str, constraints: list[Constraint]) -> set[str]:
    """The values that a chain of constraints keeps at or above this one."""
    above: dict[str, list[str]] = {}
    for constraint in constraints:
        sides = constraint.left, constraint.right
        low, high = sides if constraint.op.startswith("<") else reversed(sides)
        above.setdefault(low, []).append(high)
    reached, frontier = {name}, [name]
    while frontier:
        higher = above.pop(frontier.pop(), [])
        reached.update(higher)
        frontier += higher
    return reached


def _clash(written: tree.Operation, a: Type, b: Type) -> Fault:
    """The last two operands do not go together."""
    op = written.operator.text
    notes: tuple[Prose, ...] = why_unlike(a, b)
    if op == "*" and a.is_numeric and b.is_numeric:
        notes = (say("One side of `*` must be a `number` or a `rate`."),)
    label = say("`{op}` does not apply to `{a}` and `{b}`", op=op, a=spell_type(a), b=spell_type(b))
    fault = Fault("E103", written.operator.span, label, *notes)
    for operand, type_ in zip(written.operands[-2:], (a, b), strict=True):
        fault.also(operand.span, say("this is `{type}`", type=spell_type(type_)))
    return fault
