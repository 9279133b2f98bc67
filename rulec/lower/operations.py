"""The expressions of a lowered program.

Every integer is an int64, and lowering has shown that no operation leaves that range for an
admitted call. Expressions are shallow, have no effects, and never have only constant operands.
"""

from collections.abc import Iterator
from itertools import pairwise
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
STRING = ValueType("string")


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

    @property
    def is_of_codes(self) -> bool:
        """For a Rank: whether it is long, and many of its bands have one value, as postcodes do.

        Then what is ranked is mostly an item, and a map of the items is quicker than a search.
        """
        singles = sum(high - low == 1 for low, high in pairwise(self.items))
        return 4 * singles > len(self.items) > 256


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


class Descend(Struct, frozen=True):
    """Follows a decision diagram, from the node at 0, to a number.

    A node is four items: which integer of the point to test, a limit, and the ways to take below
    that limit and from it on. A way is the index of a later node, or -1 less the result.
    """

    array: Array
    point: tuple[Variable, ...]
    type: ClassVar[ValueType] = INT


class Texts(Struct, frozen=True, eq=False):
    """Distinct strings, or all of an enum's values in their order. A target declares them once."""

    alias: str
    type: ValueType  # of an item
    items: tuple[str, ...]
    note: str

    @property
    def constants(self) -> list[Const]:
        return [Const(item, self.type) for item in self.items]

    @property
    def separator(self) -> str:
        """An ASCII character that is in no item. No rule's text has a line feed."""
        used = set().union(*self.items)
        return next(it for it in " |,;\n" if it not in used)

    @property
    def lines(self) -> list[str]:
        """The items in runs, joined by the separator, as compilers are slow on a long list."""
        count = max(80 // (max(map(len, self.items)) + 1), len(self.items) // 2000 + 1)
        starts, separator = range(0, len(self.items), count), self.separator
        return [separator.join(self.items[at : at + count]) for at in starts]


class Pick(Struct, frozen=True):
    """The item at an index, which counts from 0 and is always inside."""

    texts: Texts
    operand: Variable

    @property
    def type(self) -> ValueType:
        return self.texts.type


class Match(Struct, frozen=True):
    """The number, from 1, of the item that equals a string, or 0. The items are sorted.

    If `by_prefix`, it is that of the longest item with which the string begins, byte for byte.
    """

    texts: Texts
    operand: "Expr"
    by_prefix: bool
    type: ClassVar[ValueType] = INT

    def lengths(self, encoding: str) -> list[int]:
        """Those of its prefixes, in units of an encoding, from the longest. None if it has none."""
        unit = len(" ".encode(encoding))
        found = {len(item.encode(encoding)) // unit for item in self.texts.items}
        return sorted(found, reverse=True) if self.by_prefix else []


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
    | Digits | Call | EmptyList | ListItem | Descend | Pick | Match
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
        case Descend():
            return expr.point
        case Pick() | Match():
            return (expr.operand,)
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
