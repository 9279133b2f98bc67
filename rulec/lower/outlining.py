"""Outlining: finds the parts of a rule that are instances of a pattern, and calls a function there.

A function's body is its pattern, lowered like any other expression, and a call replaces only what
is equal to the pattern term for term. So a function adds no meaning of its own. What matches no
pattern is written in place.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import chain, repeat
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple, replace

from rulec.core import expressions as model
from rulec.core.names import is_internal
from rulec.core.transform import map_operands
from rulec.lower import integers
from rulec.lower.block import Block
from rulec.lower.expressions import lower_expression, named_value
from rulec.lower.integers import Value
from rulec.lower.liveness import pruned
from rulec.lower.operations import INT, Call, Const, Signature, Variable
from rulec.lower.statements import Function, declarations

_ONE = Fraction(1)
_Bindings = dict[str, model.Expression]


class Part(Struct, frozen=True):
    """A named value inside a pattern."""

    expression: model.Expression
    note: str = ""


class Pattern(Struct, frozen=True, eq=False):
    alias: str
    note: str
    parameters: tuple[str, ...]
    variables: tuple[str, ...]  # the aliases of those that the body declares, in order
    parts: Mapping[str, Part]  # each after those that it reads
    result: model.Expression
    ranges: Mapping[str, tuple[int, int]]
    """Of each parameter, and of any part. The body relies on them, so a call must stay inside."""


class Outliner:
    """Lowers the instances in one body: the rule's, or a function's."""

    def __init__(
        self, patterns: Sequence[Pattern], functions: dict[Pattern, Function] | None = None
    ) -> None:
        """Each pattern comes after those that are inside it."""
        self._patterns, self._functions = patterns, {} if functions is None else functions
        self._definitions: _Bindings = {}

    @property
    def functions(self) -> list[Function]:
        """Those that have been called, each after those that it calls."""
        return [self._functions[it] for it in self._patterns if it in self._functions]

    def define(self, name: str, expression: model.Expression) -> None:
        """An instance may reach through an internal name, but not through a written one."""
        if is_internal(name):
            self._definitions[name] = expression

    def __call__(self, block: Block, alias: str, expression: model.Expression) -> Value | None:
        for pattern in reversed(self._patterns):
            bound: _Bindings = {}
            if (
                type(expression) is type(pattern.result)
                and self._matches(pattern, pattern.result, expression, bound)
                and (call := self._call(block, alias, pattern, expression, bound))
            ):
                return call
        return None

    def _matches(
        self, pattern: Pattern, wanted: model.Expression, found: model.Expression, bound: _Bindings
    ) -> bool:
        if isinstance(wanted, model.Ref):
            if wanted.name in bound:
                return bound[wanted.name] == found
            bound[wanted.name], part = found, pattern.parts.get(wanted.name)
            return not part or self._matches(pattern, part.expression, found, bound)
        while isinstance(found, model.Ref) and found.name in self._definitions:
            found = self._definitions[found.name]
        found = _unfolded(found, wanted)
        if type(wanted) is not type(found) or _operator(wanted) != _operator(found):
            return False
        pairs = zip(model.operands(wanted), model.operands(found), strict=True)
        return all(self._matches(pattern, *pair, bound) for pair in pairs)

    def _call(
        self, block: Block, alias: str, pattern: Pattern, whole: model.Expression, bound: _Bindings
    ) -> Value | None:
        """The call has the interval that the arithmetic would have in its place."""

        def in_place(expression: model.Expression) -> Value:
            return lower_expression(Block(block.values), alias, expression)

        for name, (low, high) in pattern.ranges.items():
            value = in_place(bound[name])
            if value.step != 1 or not low <= value.low <= value.high <= high:
                return None
        if (value := in_place(whole)).step != 1 or isinstance(value.expr, Const):
            return None
        if pattern not in self._functions:
            self._functions[pattern] = self._function(pattern)
        given = (lower_expression(block, alias, bound[name]) for name in pattern.parameters)
        arguments = tuple(block.shallow(f"{alias}_part", it).expr for it in given)
        return replace(value, expr=Call(self._functions[pattern].signature, arguments))

    def _function(self, pattern: Pattern) -> Function:
        inner = Outliner(self._patterns[: self._patterns.index(pattern)], self._functions)
        parameters = tuple(Variable(name, INT) for name in pattern.parameters)
        values = {it.alias: Value(it, *pattern.ranges[it.alias]) for it in parameters}
        block = Block(values, outliner=inner)
        formulas = (*(part.expression for part in pattern.parts.values()), pattern.result)
        readers = Counter(name for formula in formulas for name in model.names_in(formula))
        for name, part in pattern.parts.items():
            own = block.nested()
            inner.define(name, part.expression)
            value = lower_expression(own, name, part.expression)
            is_call = isinstance(value.expr, Call)
            if readers[name] > 1 or not is_call:
                value = named_value(own, name, value)
            values[name] = value.within(*pattern.ranges.get(name, (value.low, value.high)))
            for at, statement in enumerate(declarations(own.statements)):
                block.emit(replace(statement, note="" if at or is_call else part.note))
        result = integers.at_step(lower_expression(block, "value", pattern.result), _ONE).expr
        body = tuple(declarations(pruned(block.statements, [result])))
        aliases = chain(pattern.variables, repeat("value"))
        new = {it.destination: Variable(next(aliases), it.destination.type) for it in body}
        signature = Signature(pattern.alias, parameters)
        return Function(signature, _renamed(body, new), _renamed(result, new), pattern.note)


def _renamed(node: Any, new: Mapping[Variable, Variable]) -> Any:
    """Statements or an expression, with other variables."""
    if isinstance(node, Variable):
        return new.get(node, node)
    if isinstance(node, tuple):
        return tuple(_renamed(each, new) for each in node)
    if isinstance(node, Struct) and not isinstance(node, Signature):
        return type(node)(*_renamed(astuple(node), new))
    return node


def _operator(node: model.Expression) -> model.Expression:
    """All that the node says but its operands."""
    return map_operands(node, lambda _: model.Ref(""))


def _unfolded(found: model.Expression, wanted: model.Expression) -> model.Expression:
    """A constant as the sum or the product that it may have been folded from."""
    match found, wanted:
        case model.Literal(model.Number(n)), model.Binary("+", _, model.Literal(model.Number(k))):
            return replace(wanted, left=replace(found, constant=model.Number(n - k)))
        case model.Literal(model.Number(n)), model.Binary("*", model.Literal(model.Number(k))):
            factor = replace(found, constant=model.Number(n / k))
            return replace(wanted, right=factor) if n % k == 0 else found
        case _:
            return found
