"""The expressions of a lowered program.

Every integer is an int64, and lowering has shown that no operation leaves that range for an
admitted call. Expressions are shallow, have no effects, and never have only constant operands.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, TypeAlias


@dataclass(frozen=True, slots=True)
class ValueType:
    kind: Literal["int", "bool", "string", "enum"]
    enum: str = ""  # the declared name
    optional: bool = False

    @property
    def required(self) -> "ValueType":
        return replace(self, optional=False)


INT = ValueType("int")
BOOL = ValueType("bool")


@dataclass(frozen=True, slots=True, eq=False)
class Variable:
    """Compared by identity. Each target derives a name of its own from the alias."""

    alias: str
    type: ValueType


@dataclass(frozen=True, slots=True)
class Const:
    """An enum value is its declared name. The type is optional exactly when the value is None."""

    value: int | bool | str | None
    type: ValueType


TRUE = Const(True, BOOL)
FALSE = Const(False, BOOL)


IntegerOperator: TypeAlias = Literal["+", "-", "*", "/", "%", "min", "max"]


@dataclass(frozen=True, slots=True)
class Arithmetic:
    """`/` and `%` only ever get a left side >= 0 and a right side > 0.

    There, flooring and truncating division agree, so a language's own integer operators are right.
    """

    op: IntegerOperator
    left: "Expr"
    right: "Expr"
    type: ClassVar[ValueType] = INT


@dataclass(frozen=True, slots=True)
class Negate:
    operand: "Expr"
    type: ClassVar[ValueType] = INT


@dataclass(frozen=True, slots=True)
class Wrap:
    """A present value, as an optional."""

    operand: "Expr"

    @property
    def type(self) -> ValueType:
        return replace(self.operand.type, optional=True)


@dataclass(frozen=True, slots=True)
class Unwrap:
    """The value of an optional. An IsPresent guards it: in an All, an AnyOf, a Choose or an If."""

    operand: Variable

    @property
    def type(self) -> ValueType:
        return self.operand.type.required


class _Condition:
    __slots__ = ()
    type: ClassVar[ValueType] = BOOL


Comparison: TypeAlias = Literal["<", "<=", ">", ">=", "==", "!="]


@dataclass(frozen=True, slots=True)
class Compare(_Condition):
    """Both sides have one type, which is not optional. Only integers are put in order."""

    op: Comparison
    left: "Expr"
    right: "Expr"


@dataclass(frozen=True, slots=True)
class Between(_Condition):
    """Both ends are included."""

    operand: "Expr"
    low: int
    high: int


@dataclass(frozen=True, slots=True)
class Among(_Condition):
    """Equal to one of two or more distinct integers, enum values or strings."""

    operand: "Expr"
    members: tuple[Const, ...]
    negated: bool = False


@dataclass(frozen=True, slots=True)
class StartsWith(_Condition):
    """Begins with one of the prefixes, byte for byte. No prefix is empty."""

    operand: "Expr"
    prefixes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class IsPresent(_Condition):
    operand: Variable
    negated: bool = False


@dataclass(frozen=True, slots=True)
class Not(_Condition):
    operand: "Expr"


@dataclass(frozen=True, slots=True)
class All(_Condition):
    """Two or more conditions, tested from the left until one fails."""

    parts: tuple["Expr", ...]


@dataclass(frozen=True, slots=True)
class AnyOf(_Condition):
    """Two or more conditions, tested from the left until one holds."""

    parts: tuple["Expr", ...]


@dataclass(frozen=True, slots=True)
class NoElements(_Condition):
    """The caller's list is empty."""


SentKind: TypeAlias = Literal["null", "bool", "integer", "number", "string"]


@dataclass(frozen=True, slots=True)
class IsKind(_Condition):
    """What a part of a message is. Only readers have these. An integer is a number; a bool is not.

    A number that is no integer is only ever put in order with a constant.
    """

    operand: Variable
    kind: SentKind


Expr: TypeAlias = (
    Variable | Const | Arithmetic | Negate | Wrap | Unwrap | Compare | Between | Among
    | StartsWith | IsPresent | Not | All | AnyOf | NoElements | IsKind
)  # fmt: skip


def operands(expr: Expr) -> tuple[Expr, ...]:
    match expr:
        case Variable() | Const() | NoElements():
            return ()
        case Arithmetic() | Compare():
            return expr.left, expr.right
        case All() | AnyOf():
            return expr.parts
        case Negate() | Wrap() | Unwrap() | Not():
            return (expr.operand,)
        case Between() | Among() | StartsWith() | IsPresent() | IsKind():
            return (expr.operand,)


def nodes(*roots: Expr) -> Iterator[Expr]:
    """Each of the expressions and all that is inside them, from left to right."""
    pending = list(reversed(roots))
    while pending:
        yield (expr := pending.pop())
        pending += reversed(operands(expr))


def variables_in(*roots: Expr) -> list[Variable]:
    """Each once, in order of appearance."""
    return list(dict.fromkeys(node for node in nodes(*roots) if isinstance(node, Variable)))


def depth(expr: Expr) -> int:
    return max((1 + depth(operand) for operand in operands(expr)), default=0)
