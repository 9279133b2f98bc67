"""The expressions of a lowered program.

Every integer is an int64, and lowering has shown that no operation leaves that range for an
admitted call. Expressions are shallow, have no effects, and never have only constant operands.
"""

from collections.abc import Iterator
from typing import ClassVar, Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace


class ValueType(Struct, frozen=True):
    kind: Literal["int", "bool", "string", "enum"]
    enum: str = ""  # the declared name
    optional: bool = False
    is_list: bool = False  # of such values, one for each element of one of the caller's lists

    @property
    def required(self) -> "ValueType":
        return replace(self, optional=False)


INT = ValueType("int")
BOOL = ValueType("bool")


class Variable(Struct, frozen=True, eq=False):
    """Compared by identity. Each target derives a name of its own from the alias."""

    alias: str
    type: ValueType


class Const(Struct, frozen=True):
    """An enum value is its declared name. The type is optional exactly when the value is None."""

    value: int | bool | str | None
    type: ValueType


TRUE = Const(True, BOOL)
FALSE = Const(False, BOOL)


IntegerOperator: TypeAlias = Literal["+", "-", "*", "/", "%", "min", "max"]


class Arithmetic(Struct, frozen=True):
    """`/` and `%` only ever get a left side >= 0 and a right side > 0.

    There, flooring and truncating division agree, so a language's own integer operators are right.
    """

    op: IntegerOperator
    left: "Expr"
    right: "Expr"
    type: ClassVar[ValueType] = INT


class Negate(Struct, frozen=True):
    operand: "Expr"
    type: ClassVar[ValueType] = INT


class Magnitude(Struct, frozen=True):
    """The absolute value. The operand is cheap to write twice."""

    operand: "Expr"
    type: ClassVar[ValueType] = INT

    @property
    def as_maximum(self) -> Arithmetic:
        return Arithmetic("max", self.operand, Negate(self.operand))


class Wrap(Struct, frozen=True):
    """A present value, as an optional."""

    operand: "Expr"

    @property
    def type(self) -> ValueType:
        return replace(self.operand.type, optional=True)


class Unwrap(Struct, frozen=True):
    """The value of an optional. An IsPresent guards it: in an All, AnyOf, Choose, If or Case."""

    operand: Variable

    @property
    def type(self) -> ValueType:
        return self.operand.type.required


class Array(Struct, frozen=True, eq=False):
    """Constant integers, which a target declares once. There is at least one."""

    alias: str
    items: tuple[int, ...]
    note: str


class Item(Struct, frozen=True):
    """The array's item at an index, which counts from 0 and is always inside it."""

    array: Array
    operand: Variable
    type: ClassVar[ValueType] = INT


class Rank(Struct, frozen=True):
    """How many items of a rising array are at most the operand."""

    array: Array
    operand: "Expr"
    type: ClassVar[ValueType] = INT


class Position(Struct, frozen=True):
    """Where an enum's value stands among those declared, from 0."""

    operand: "Expr"
    type: ClassVar[ValueType] = INT


class Digits(Struct, frozen=True):
    """The number that a string spells. It is that of an admitted `digits` input."""

    operand: "Expr"
    type: ClassVar[ValueType] = INT


class EmptyList(Struct, frozen=True):
    """It is the value of a Let outside any loop, and gets an item for each element of `over`."""

    type: ValueType
    over: str


class ListItem(Struct, frozen=True):
    """The item at a position, which counts from 0 and is inside the list. It is a Let's value."""

    items: Variable
    position: Variable

    @property
    def type(self) -> ValueType:
        return replace(self.items.type, is_list=False)


class Signature(Struct, frozen=True, eq=False):
    """Names one of the program's functions. It takes integers, and returns one."""

    alias: str
    parameters: tuple[Variable, ...]


class Call(Struct, frozen=True):
    """The function's result, with its parameters bound to the arguments."""

    function: Signature
    arguments: tuple["Expr", ...]
    type: ClassVar[ValueType] = INT


class _Condition(Struct, frozen=True):
    type: ClassVar[ValueType] = BOOL


Comparison: TypeAlias = Literal["<", "<=", ">", ">=", "==", "!="]


class Compare(_Condition, frozen=True):
    """Both sides have one type, which is not optional. Only integers are put in order."""

    op: Comparison
    left: "Expr"
    right: "Expr"


class Between(_Condition, frozen=True):
    """Both ends are included."""

    operand: "Expr"
    low: int
    high: int


class Among(_Condition, frozen=True):
    """Equal to one of two or more distinct integers, enum values or strings."""

    operand: "Expr"
    members: tuple[Const, ...]
    negated: bool = False


class StartsWith(_Condition, frozen=True):
    """Begins with one of the prefixes, byte for byte. No prefix is empty."""

    operand: "Expr"
    prefixes: tuple[str, ...]


class IsPresent(_Condition, frozen=True):
    operand: Variable
    negated: bool = False


class Not(_Condition, frozen=True):
    operand: "Expr"


class All(_Condition, frozen=True):
    """Two or more conditions, tested from the left until one fails."""

    parts: tuple["Expr", ...]


class AnyOf(_Condition, frozen=True):
    """Two or more conditions, tested from the left until one holds."""

    parts: tuple["Expr", ...]


class NoElements(_Condition, frozen=True):
    """One of the caller's lists is empty."""

    over: str


SentKind: TypeAlias = Literal["null", "bool", "integer", "number", "string"]


class IsKind(_Condition, frozen=True):
    """What a part of a message is. Only readers have these. An integer is a number; a bool is not.

    A number that is no integer is only ever put in order with a constant.
    """

    operand: Variable
    kind: SentKind


Expr: TypeAlias = (
    Variable | Const | Arithmetic | Negate | Magnitude | Wrap | Unwrap | Item | Rank | Position
    | Compare | Between | Among | StartsWith | IsPresent | Not | All | AnyOf | NoElements | IsKind
    | Digits | Call | EmptyList | ListItem
)  # fmt: skip


def operands(expr: Expr) -> tuple[Expr, ...]:
    match expr:
        case Variable() | Const() | NoElements() | EmptyList():
            return ()
        case Arithmetic() | Compare():
            return expr.left, expr.right
        case All() | AnyOf():
            return expr.parts
        case ListItem():
            return expr.items, expr.position
        case Call():
            return expr.arguments
        case Negate() | Magnitude() | Wrap() | Unwrap() | Not() | Item() | Rank() | Position():
            return (expr.operand,)
        case Between() | Among() | StartsWith() | IsPresent() | IsKind() | Digits():
            return (expr.operand,)


def nodes(*roots: Expr) -> Iterator[Expr]:
    """Each of the expressions and all that is inside them, from left to right."""
    pending = list(reversed(roots))
    while pending:
        yield (expr := pending.pop())
        pending += reversed(operands(expr))


def distinct_nodes(*roots: Expr) -> list[Expr]:
    """As `nodes`, but each only once. That is far fewer for the rows of a long table."""
    seen, pending = dict[Expr, None](), list(reversed(roots))
    while pending:
        if (expr := pending.pop()) not in seen:
            seen[expr] = None
            pending += reversed(expr.parts if isinstance(expr, All) else operands(expr))
    return list(seen)


def variables_in(*roots: Expr) -> list[Variable]:
    """Each once, in order of appearance."""
    return [node for node in distinct_nodes(*roots) if isinstance(node, Variable)]


def size(expr: Expr) -> int:
    """How many operators it has."""
    return sum(bool(operands(node)) for node in nodes(expr))
