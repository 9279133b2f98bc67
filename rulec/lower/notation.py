"""Spells expressions as text. Each target overrides the methods where its language differs."""

import json
from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import ClassVar, NamedTuple

from rulec.lower.operations import (
    INT,
    All,
    Among,
    AnyOf,
    Arithmetic,
    Array,
    Between,
    Call,
    Compare,
    Const,
    Descend,
    Digits,
    EmptyList,
    Expr,
    IsKind,
    IsPresent,
    Item,
    ListItem,
    Magnitude,
    Match,
    Negate,
    NoElements,
    Not,
    Pick,
    Position,
    Rank,
    Signature,
    StartsWith,
    Texts,
    Unwrap,
    ValueType,
    Variable,
    Wrap,
    nodes,
)


class Binds(IntEnum):
    """How tightly a piece of code holds together."""

    OR = 1
    AND = 2
    COMPARISON = 3
    SUM = 4
    PRODUCT = 5
    PREFIX = 6
    ATOM = 7


class Code(NamedTuple):
    text: str
    binds: Binds = Binds.ATOM


class Notation:
    """Callable on an expression. The defaults suit the C family, and the program's own printer."""

    AND, OR, NOT = "&&", "||", Code("!", Binds.PREFIX)
    TRUE, FALSE, ABSENT = "true", "false", "null"
    DIVIDE, MIN, MAX = "/", "min({}, {})", "max({}, {})"
    ABS = "abs({})"  # empty if the language has none
    OPERATORS: ClassVar[Mapping[str, str]] = {}  # the comparisons that are not written as in C
    IS_ABSENT, IS_PRESENT = "==", "!="
    NO_ELEMENTS = Code("is_empty({})")
    EMPTY_LIST = "[]"  # with {} for its type
    LIST_ITEM = ""  # like ITEM, if that differs, and with {type} for the item's
    HAS_PREFIX = "{text}.startsWith({prefix})"
    HAS_ANY_PREFIX = ""  # with {text} and {prefixes}, if the language has such a test
    CHAINED_PREFIXES = 0  # so many are tested one by one all the same
    WRAP, UNWRAP = "{}", Code("{0}")
    ITEM, POSITION = "{array}[{0}]", Code("position({0})")
    DESCEND = "{}({})"  # with its function, and the integers of its point
    DIGITS = Code("digits({0})")
    BETWEEN: Code | None = None  # with {0}, {low} and {high}; without it, two comparisons
    KINDS: ClassVar[Mapping[str, Code]] = {}  # the test of each kind, with {0} for the value

    def __init__(self, name_of: Callable[[Variable], str]) -> None:
        self.name_of = name_of
        self._known: dict[Expr, Code] = {}

    def __call__(self, expr: Expr, at_least: Binds = Binds.OR) -> str:
        """The text, in parentheses if it binds less tightly than its context demands."""
        code = self.code(expr)
        return code.text if code.binds >= at_least else f"({code.text})"

    def code(self, expr: Expr) -> Code:
        """A long table repeats its tests. An optional's spelling may depend on where it stands."""
        if isinstance(expr, All):
            return self.all([*map(self.code, expr.parts)])
        if (code := self._known.get(expr)) is None:
            code = self._spelled(expr)
            if isinstance(expr, Const) or not any(node.type.optional for node in nodes(expr)):
                self._known[expr] = code
        return code

    def _spelled(self, expr: Expr) -> Code:
        match expr:
            case Const():
                return self.constant(expr)
            case Variable():
                return Code(self.name_of(expr))
            case Compare():
                return self.compare(expr)
            case All():
                return self.code(expr)
            case AnyOf(parts):
                return self.any([*map(self.code, parts)])
            case Between():
                return self.between(expr)
            case Among():
                return self.among(expr)
            case Arithmetic():
                return self.arithmetic(expr)
            case Negate(operand):
                return Code(f"-{self(operand, Binds.ATOM)}", Binds.PREFIX)
            case Magnitude():
                return self.magnitude(expr)
            case StartsWith():
                return self.starts_with(expr)
            case IsPresent():
                return self.is_present(expr)
            case Not(operand):
                return Code(self.NOT.text + self(operand, Binds.ATOM), self.NOT.binds)
            case Wrap(operand):
                return self.wrap(operand)
            case Unwrap(operand):
                return self.unwrap(operand)
            case Item(array, index):
                return Code(self.ITEM.format(self(index), array=self.array(array)))
            case Rank(array, operand):
                return Code(self.rank(array, operand))
            case Descend(array, point):
                return Code(self.DESCEND.format(self.search(array), ", ".join(map(self, point))))
            case Pick(texts, index):
                return Code(self.ITEM.format(self(index), array=self.array(texts)))
            case Match():
                return self.match(expr)
            case Position(operand):
                return self._applied(self.POSITION, operand, enum=self.positions(operand.type.enum))
            case Digits(operand):
                return self.digits(operand)
            case Call(function, arguments):
                return Code(f"{self.function(function)}({', '.join(map(self, arguments))})")
            case EmptyList(type_):
                return Code(self.EMPTY_LIST.format(self.type(type_)))
            case ListItem(items, position):
                form, item = self.LIST_ITEM or self.ITEM, self.type(expr.type)
                return Code(form.format(self(position), array=self(items), type=item))
            case NoElements(over):
                text, binds = self.NO_ELEMENTS
                return Code(text.format(self.elements(over)), binds)
            case IsKind(operand, kind):
                return self._applied(self.KINDS.get(kind, Code(f"is_{kind}({{0}})")), operand)

    def _applied(self, pattern: Code, operand: Expr, **others: str) -> Code:
        at_least = Binds.SUM if pattern.binds == Binds.COMPARISON else Binds.ATOM
        return Code(pattern.text.format(self(operand, at_least), **others), pattern.binds)

    def constant(self, const: Const) -> Code:
        match const.value:
            case None:
                return Code(self.absent(const.type))
            case bool(holds):
                return Code(self.TRUE if holds else self.FALSE)
            case int(number):
                return Code(self.integer(number), Binds.PREFIX if number < 0 else Binds.ATOM)
            case str(text):
                enum = const.type.enum
                return Code(self.member(enum, text) if enum else self.string(text))

    def absent(self, type_: ValueType) -> str:
        return self.ABSENT

    def integer(self, number: int) -> str:
        return str(number)

    def string(self, text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    def member(self, enum: str, value: str) -> str:
        return f"{enum}.{value}"

    def array(self, array: Array | Texts) -> str:
        return array.alias

    def type(self, type_: ValueType) -> str:
        return (type_.enum or type_.kind) + "?" * type_.optional + "[]" * type_.is_list

    def elements(self, name: str) -> str:
        """The caller's list with this declared name."""
        return name

    def function(self, signature: Signature) -> str:
        return signature.alias

    def rank(self, array: Array, operand: Expr) -> str:
        return f"rank({self.array(array)}, {self(operand)})"

    def search(self, data: Array | Texts) -> str:
        """The function that a Descend or a Match calls."""
        return f"search_{data.alias}"

    def match(self, expr: Match) -> Code:
        return Code(f"{self.search(expr.texts)}({self(expr.operand)})")

    def positions(self, enum: str) -> str:
        """What gives the positions of the enum's values, for {enum} in POSITION."""
        return enum

    def digits(self, operand: Expr) -> Code:
        return self._applied(self.DIGITS, operand)

    def arithmetic(self, expr: Arithmetic) -> Code:
        match expr.op:
            case "min" | "max":
                pattern = self.MIN if expr.op == "min" else self.MAX
                return Code(pattern.format(self(expr.left), self(expr.right)))
            case "+" | "-":
                binds = Binds.SUM
            case "*" | "/" | "%":
                binds = Binds.PRODUCT
        op = self.DIVIDE if expr.op == "/" else expr.op
        # The grouping is kept as it is: another could overflow where this one cannot.
        return Code(f"{self(expr.left, binds)} {op} {self(expr.right, Binds(binds + 1))}", binds)

    def magnitude(self, expr: Magnitude) -> Code:
        return Code(self.ABS.format(self(expr.operand))) if self.ABS else self.code(expr.as_maximum)

    def infix(self, left: Expr, op: str, right: Expr) -> Code:
        symbol = self.OPERATORS.get(op, op)
        return Code(f"{self(left, Binds.SUM)} {symbol} {self(right, Binds.SUM)}", Binds.COMPARISON)

    def compare(self, expr: Compare) -> Code:
        return self.infix(expr.left, expr.op, expr.right)

    def between(self, expr: Between) -> Code:
        if self.BETWEEN is None:
            least, most = Const(expr.low, INT), Const(expr.high, INT)
            tests = Compare(">=", expr.operand, least), Compare("<=", expr.operand, most)
            return self.code(All(tests))
        low, high = self.integer(expr.low), self.integer(expr.high)
        return self._applied(self.BETWEEN, expr.operand, low=low, high=high)

    def among(self, expr: Among) -> Code:
        """A target should override this: a long chain of `||` overwhelms some compilers."""
        members = ", ".join(map(self, expr.members))
        op = "not in" if expr.negated else "in"
        return Code(f"{self(expr.operand, Binds.SUM)} {op} ({members})", Binds.COMPARISON)

    def starts_with(self, expr: StartsWith) -> Code:
        text, prefixes = self(expr.operand), map(self.string, expr.prefixes)
        if self.HAS_ANY_PREFIX and len(expr.prefixes) > self.CHAINED_PREFIXES:
            return Code(self.HAS_ANY_PREFIX.format(text=text, prefixes=", ".join(prefixes)))
        return self.any([Code(self.HAS_PREFIX.format(text=text, prefix=it)) for it in prefixes])

    def is_present(self, expr: IsPresent) -> Code:
        op = self.IS_ABSENT if expr.negated else self.IS_PRESENT
        return self.infix(expr.operand, op, Const(None, expr.operand.type))

    def wrap(self, operand: Expr) -> Code:
        return self.code(operand) if self.WRAP == "{}" else Code(self.WRAP.format(self(operand)))

    def unwrap(self, operand: Variable) -> Code:
        return self._applied(self.UNWRAP, operand)

    def all(self, parts: list[Code]) -> Code:
        return self._joined(parts, self.AND, Binds.AND)

    def any(self, parts: list[Code]) -> Code:
        return self._joined(parts, self.OR, Binds.OR)

    def _joined(self, parts: list[Code], word: str, binds: Binds) -> Code:
        """Where `and` meets `or` there are always parentheses, for the reader's sake."""
        if len(parts) == 1:
            return parts[0]
        loose = Binds.OR if binds is Binds.AND else Binds.AND
        texts = [f"({text})" if tightness == loose else text for text, tightness in parts]
        return Code(f" {word} ".join(texts), binds)
