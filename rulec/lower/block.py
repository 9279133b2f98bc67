"""A list of statements under construction, and the values that the rule's names stand for."""

from collections.abc import Callable, Iterable, MutableMapping, Sequence
from fractions import Fraction

from msgspec import Struct
from msgspec.structs import replace

from rulec.core.expressions import Constant, Expression, Number
from rulec.core.types import Type
from rulec.lower import integers
from rulec.lower.integers import Value
from rulec.lower.logic import opened
from rulec.lower.operations import (
    FALSE,
    INT,
    TRUE,
    Const,
    Expr,
    ValueType,
    Variable,
    Wrap,
    size,
)
from rulec.lower.statements import Choose, If, Let, Option, Statement

MOST_OPERATORS = 6
"""Larger expressions are split. SQLite's parser and Swift's type checker give up early."""


def value_type(declared: Type) -> ValueType:
    if declared.kind in ("bool", "string", "enum"):
        return ValueType(declared.kind, declared.enum, declared.optional)
    return ValueType("int", optional=declared.optional)


def constant(given: Constant, type_: ValueType, scale: int = 1) -> Value:
    """A number is counted in steps of 1/scale, or finer where it needs that."""
    if isinstance(given, Number):
        count = given.value * scale
        return integers.integer(count.numerator).in_steps(Fraction(1, scale * count.denominator))
    return Value(Const(given.value, replace(type_, optional=given.value is None)))


def spanning(variable: Expr, values: Iterable[Value], step: Fraction) -> Value:
    """A variable that holds one of the values, all of them counted in that step."""
    present = [value for value in values if opened(value.expr)[0] != FALSE]
    low = min((value.low for value in present), default=0)
    return Value(variable, low, max((value.high for value in present), default=0), step)


class Block(Struct):
    values: MutableMapping[str, Value]
    statements: list[Statement] = []
    outliner: "Callable[[Block, str, Expression], Value | None] | None" = None
    """Lowers an expression to a call, if there is a function for it."""

    def nested(self) -> "Block":
        return Block(self.values, outliner=self.outliner)

    def emit(self, statement: Statement) -> None:
        self.statements.append(statement)

    def emit_if(self, condition: Expr, inner: "Block", note: str = "") -> None:
        if condition != FALSE:
            self.emit(If(condition, tuple(inner.statements), note))

    def let(self, alias: str, value: Value, note: str = "") -> Value:
        variable = Variable(alias, value.expr.type)
        self.emit(Let(variable, value.expr, note))
        return replace(value, expr=variable)

    def variable(self, alias: str, value: Value) -> Variable:
        """A variable that holds the value."""
        expr = value.expr
        if not isinstance(expr, Variable):
            self.emit(Let(expr := Variable(alias, expr.type), value.expr))
        return expr

    def named(self, alias: str, value: Value) -> Value:
        """The value in a form that is cheap to write twice."""
        return self.let(alias, value) if size(value.expr) else value

    def shallow(self, alias: str, value: Value) -> Value:
        """The value in a form that leaves room for one more operator."""
        return self.let(alias, value) if size(value.expr) >= MOST_OPERATORS else value

    def paired(self, alias: str, a: Value, b: Value) -> tuple[Value, Value]:
        """Two values in forms that leave room for an operator between them."""
        while size(a.expr) + size(b.expr) >= MOST_OPERATORS:
            a, b = (
                (self.let(alias, a), b) if size(a.expr) > size(b.expr) else (a, self.let(alias, b))
            )
        return a, b

    def choose(
        self, alias: str, options: Sequence[tuple[Expr, Value]], otherwise: Value, note: str = ""
    ) -> Value:
        """The value of the first option that holds. All have the type and step of `otherwise`."""
        live: list[tuple[Expr, Value]] = []
        for condition, value in options:
            if condition == TRUE:
                otherwise = value
                break
            if condition != FALSE:
                live.append((condition, value))
        while live and live[-1][1].expr == otherwise.expr:
            otherwise = spanning(otherwise.expr, [live.pop()[1], otherwise], otherwise.step)
        if not live:
            return otherwise
        destination = Variable(alias, otherwise.expr.type)
        tried = tuple(Option(condition, value.expr) for condition, value in live)
        self.emit(Choose(destination, tried, otherwise.expr, note))
        return spanning(destination, [*(value for _, value in live), otherwise], otherwise.step)

    def stored(self, alias: str, value: Value, type_: ValueType, step: Fraction) -> Value:
        """The value as a variable of this type and step holds it."""
        present, expr = opened(value.expr)
        if present == FALSE:
            return Value(Const(None, type_), step=step)
        inner = replace(value, expr=expr)
        if expr.type == INT:
            inner = integers.at_step(inner, step)
        if present != TRUE and inner.expr == expr:
            return value.in_steps(step)
        return self.where(alias, present, inner) if type_.optional else inner

    def where(self, alias: str, present: Expr, value: Value) -> Value:
        """An optional: the value where the condition holds, and absent elsewhere."""
        wrapped = replace(value, expr=Wrap(value.expr))
        absent = Value(Const(None, wrapped.expr.type), step=value.step)
        return self.choose(alias, [(present, wrapped)], absent)
